//! Runs that are long enough to time, and means that must agree.

use crate::common::best_cpu;
use ludolog::Result;
use ludolog::game::Simulation;

/// So many plays in so many seconds, and what they found.
pub struct Run<T> {
    pub plays: u64,
    pub seconds: f64,
    pub found: T,
}

impl<T> Run<T> {
    pub fn plays_a_second(&self) -> f64 {
        self.plays as f64 / self.seconds
    }
}

/// Gives `work` more and more plays, until its processor time comes near the `goal`.
pub fn timed<T>(goal: f64, mut work: impl FnMut(u64) -> Result<T>) -> Result<Run<T>> {
    let (mut plays, mut before) = (1, (0, 0.0));
    loop {
        let (seconds, found) = best_cpu(1, || work(plays));
        let found = found?;
        if seconds > 0.6 * goal {
            return Ok(Run { plays, seconds, found });
        }
        // Compiling is paid once, so the last two runs say what a further play costs.
        let each = (seconds - before.1).max(0.0) / (plays - before.0) as f64;
        before = (plays, seconds);
        plays += ((goal - seconds) / each).min(100.0 * plays as f64).ceil() as u64;
    }
}

/// The mean of so many values.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub count: u64,
    pub mean: f64,
    /// Their standard deviation, or 0 if it is not known.
    pub spread: f64,
}

impl Sample {
    pub fn new(count: u64, mean: f64) -> Self {
        Self { count, mean, spread: 0.0 }
    }

    /// Of values, each with how often it came up.
    pub fn of(counts: impl Iterator<Item = (u64, u64)> + Clone) -> Self {
        let count = counts.clone().map(|(_, times)| times).sum();
        let mean_of = |part: &dyn Fn(f64) -> f64| {
            let parts = counts.clone().map(|(value, times)| part(value as f64) * times as f64);
            parts.sum::<f64>() / count as f64
        };
        let mean = mean_of(&|value| value);
        Self { count, mean, spread: mean_of(&|value| (value - mean).powi(2)).sqrt() }
    }

    pub fn lengths(found: &Simulation) -> Self {
        Self::of(found.length.as_ref().expect("every play ends").counts.iter().copied())
    }

    /// Fails if the means are more than five standard errors apart. Where no spread is known from
    /// 30 values or more, they may differ by a factor of four.
    #[track_caller]
    pub fn assert_agrees(self, other: Self, what: &str) {
        let is_known = |it: Self| it.count >= 30 && it.spread > 0.0;
        let allowed = if is_known(self) || is_known(other) {
            let share = 1.0 / self.count as f64 + 1.0 / other.count as f64;
            5.0 * self.spread.max(other.spread) * share.sqrt()
        } else {
            3.0 * self.mean.min(other.mean)
        };
        assert!((self.mean - other.mean).abs() <= allowed, "{what}: {self:?} and {other:?}");
    }
}
