//! The encoding that a file is said to have, and the one place where bytes become text.
//!
//! Nothing is guessed: a byte-order mark decides, and without one the caller does.

use super::Error;
use encoding_rs::{DecoderResult, UTF_8};
use std::borrow::Cow;
use std::fmt;

/// The encoding of text that has no byte-order mark: UTF-8 by default.
///
/// It is parsed from a [label](https://encoding.spec.whatwg.org/#names-and-labels), such as
/// `windows-1252`, `shift_jis` or `utf-16le`.
///
/// ```
/// use ludolog_syntax::{Encoding, Source};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("units.csv");
/// std::fs::write(&path, b"name,power\nZo\xe9,3")?;
/// assert!(Source::read(&path).is_err());
/// let western: Encoding = "windows-1252".parse()?;
/// assert_eq!(Source::read(western.of(&path))?.text(), "name,power\nZoé,3");
/// # Ok::<(), ludolog_syntax::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// Why bytes are not text in an encoding.
pub(super) enum Misfit {
    /// Some bytes mean nothing in `encoding`. They follow the text `before`.
    Bytes { encoding: Encoding, before: String },
    /// They are UTF-8, and the other encoding would garble them.
    Utf8,
}

impl Encoding {
    /// The text, in which U+FFFD stands for what does not fit; and why that is so, if it is.
    pub(super) fn decode(self, bytes: Vec<u8>) -> (String, Option<Misfit>) {
        let (text, used, damaged) = self.0.decode(&bytes);
        if matches!(text, Cow::Borrowed(whole) if whole.len() == bytes.len()) {
            return (String::from_utf8(bytes).expect("they were lent as text"), None);
        }
        // One encoding is given for all files, and so may be given for one that it is not meant for.
        if used != UTF_8
            && let Ok(text) = str::from_utf8(&bytes)
            && !text.is_ascii()
            && used.is_ascii_compatible()
        {
            return (text.to_owned(), Some(Misfit::Utf8));
        }
        let misfit = || Misfit::Bytes { encoding: Self(used), before: self.sound_start(&bytes) };
        (text.into_owned(), damaged.then(misfit))
    }

    /// The text up to the first bytes that do not fit.
    fn sound_start(self, bytes: &[u8]) -> String {
        let mut decoder = self.0.new_decoder();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (end, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
        debug_assert!(matches!(end, DecoderResult::Malformed(..)));
        text
    }

    /// As much as can be made out, for a look at a file that may be anything.
    #[doc(hidden)]
    pub fn skim(self, bytes: Vec<u8>) -> String {
        self.decode(bytes).0
    }

    /// The encoding that `bytes` are in: this one, unless their byte-order mark names another.
    #[doc(hidden)]
    pub fn unless_marked(self, bytes: &[u8]) -> Self {
        encoding_rs::Encoding::for_bom(bytes).map_or(self, |(encoding, _)| Self(encoding))
    }

    /// The text with any byte-order mark still in it, so that [`Self::encode`] gives the bytes back.
    #[doc(hidden)]
    pub fn verbatim(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode_without_bom_handling(bytes).0
    }

    #[doc(hidden)]
    pub fn encode(self, text: &str) -> Vec<u8> {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        match self.0 {
            own if own == encoding_rs::UTF_16LE => utf16(u16::to_le_bytes),
            own if own == encoding_rs::UTF_16BE => utf16(u16::to_be_bytes),
            own => own.encode(text).0.into_owned(),
        }
    }

    /// Whether each byte 10 in text that starts so ends a line, as it does in all but UTF-16.
    #[doc(hidden)]
    pub fn has_plain_lines(self, start: &[u8]) -> bool {
        self.unless_marked(start).0.is_ascii_compatible()
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl std::str::FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self, Error> {
        let unknown = || {
            Error::input(format!(
                "`{label}` is not a known encoding, such as windows-1252, shift_jis or utf-16le"
            ))
        };
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or_else(unknown)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}
