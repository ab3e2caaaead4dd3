//! Times on the command line, and the limit that the solvers share.

use crate::Error;
use std::time::Duration;

#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TimeLimit {
    /// How long the solver may run, or `none`; after that the status is `limit`
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub time_limit: Duration,
}

/// Reads a number of seconds, or `none` for no limit.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let given = || Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let seconds = (text == "none").then_some(Duration::MAX).or_else(given);
    seconds.ok_or("expected a number of seconds, such as 0.5 or 600, or `none`")
}

/// Adds the fix to an error that says the time ran out. It is no row of `wording.rs`, because
/// rules can call a solver under commands that have no such flag.
pub fn suggest_more_time(error: Error) -> Error {
    match error.diagnostics() {
        [only] if only.setting() == Some("time_limit") => {
            only.clone().help("raise it with `--time-limit SECONDS`").into()
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read() {
        assert_eq!(seconds("0.5"), Ok(Duration::from_millis(500)));
        assert_eq!(seconds("none"), Ok(Duration::MAX));
        assert!(["-1", "inf", "NaN", "soon"].iter().all(|text| seconds(text).is_err()));
    }
}
