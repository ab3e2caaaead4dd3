//! Holds all the work on a game to one limit on memory.
//!
//! Each thread gets an equal share, and work that outgrows one is done again with larger ones. So
//! threads need no common count, and what fits on one fits on any number.

use super::engine::Engine;
use super::setup::Game;
use crate::lang::threads;
use crate::{Diagnostic, Error, Result};

/// At first the threads get only one of so many parts between them. The allocator keeps much of
/// what a thread has freed, and that is lost to a play which then has the whole limit to itself.
const CAUTION: usize = 8;

impl Game {
    /// How many threads its work may use, if that has only so many `parts`.
    pub(super) fn threads(&self, parts: u64) -> usize {
        threads::available((self.settings().threads as u64).min(parts) as usize)
    }

    /// Gives `work` a game whose limit on memory is the share of each of its threads, which are at
    /// most `most`, until that is done in a way for which no share is `to_blame`.
    pub(super) fn in_shares<T>(
        &self,
        most: u64,
        mut work: impl FnMut(&Self) -> T,
        to_blame: impl Fn(&T) -> bool,
    ) -> T {
        let mut threads = self.threads(most);
        let mut shares = if threads > 1 { CAUTION * threads } else { 1 };
        loop {
            let done = work(&self.with_settings(|settings| {
                settings.threads = threads;
                settings.share_memory(shares);
            }));
            if shares == 1 || !to_blame(&done) {
                return done;
            }
            shares /= 2;
            threads = threads.min(shares);
        }
    }

    /// Fails unless so many bytes fit beside an engine's own, and leaves its ticks the rest.
    #[inline]
    pub(super) fn keep(&self, engine: &mut impl Engine, bytes: usize) -> Result<()> {
        let (settings, kept) =
            (self.settings(), (engine.memory() as u64).saturating_add(bytes as u64));
        // A tick always has an eighth, so that no small rule is blamed for what is kept.
        let room = settings.room();
        engine.reserve(settings.reserved + kept.min(room - room / 8));
        self.fit(usize::try_from(kept).unwrap_or(usize::MAX))
    }

    /// Fails unless so many bytes fit.
    #[inline]
    pub(super) fn fit(&self, bytes: usize) -> Result<()> {
        if bytes as u64 > self.settings().room() {
            return Err(beyond(
                format!("{} bytes of memory", self.settings().max_memory),
                "Settings::max_memory",
            ));
        }
        Ok(())
    }
}

/// The error for a game that has outgrown a limit.
pub(super) fn beyond(limit: String, setting: &'static str) -> Error {
    let error = Diagnostic::error(format!("the game goes beyond the limit of {limit}"));
    let fix = format!("bound what grows, such as a counter or a use of `n`, or raise `{setting}`");
    error.limited_by(setting).help_host(fix).into()
}
