//! Text with a bound on its length, for values whose shared parts make them huge to print.

use std::fmt::{self, Display, Write};

/// The most bytes of one value that a message shows.
const BRIEF: usize = 200;

/// Takes text until it holds `most` bytes, and then fails.
pub(super) struct Capped {
    pub text: String,
    pub most: usize,
}

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let taken = text.floor_char_boundary(self.most - self.text.len());
        self.text.push_str(&text[..taken]);
        if taken == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// A value as a message shows it.
pub(super) fn brief(value: impl Display) -> String {
    let mut out = Capped { text: String::new(), most: BRIEF };
    if write!(out, "{value}").is_ok() { out.text } else { out.text + "…" }
}
