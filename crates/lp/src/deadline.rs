//! The time limit that every solver obeys.

use crate::term::Instant;
use crate::{Diagnostic, Error};
use std::time::Duration;

/// How long a solver runs unless it is told otherwise.
#[doc(hidden)]
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A time limit that has started to run.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self { start: Instant::now(), limit }
    }

    pub fn left(self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }

    #[inline]
    pub fn passed(self) -> bool {
        self.left().is_zero()
    }

    /// The error for work that this deadline cut short.
    pub fn error(self) -> Error {
        let message =
            format!("the solver reached its time limit of {} s", self.limit.as_secs_f64());
        Diagnostic::error(message).limited_by("time_limit").into()
    }
}
