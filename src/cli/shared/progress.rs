//! A progress bar on standard error, shown only on a terminal and only once work proves long.

use crate::term::Instant;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::Once;
use std::time::Duration;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// A bar that any thread may advance. It is erased when dropped.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
    shown: Once,
}

impl Progress {
    pub fn new(doing: &str) -> Self {
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}%, {eta} left");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::hidden().with_style(style).with_message(doing.to_owned());
        Self { bar, started: Instant::now(), shown: Once::new() }
    }

    /// Counts one step of `steps` in all.
    pub fn step(&self, steps: u64) {
        self.bar.inc(1);
        if self.started.elapsed() > PATIENCE {
            self.shown.call_once(|| {
                self.bar.set_length(steps);
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
