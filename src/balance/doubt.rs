//! How far a share may be from the truth: by luck, by plays that did not end, or because its pair
//! never met.
//!
//! Invariant: a share that was counted or estimated has an error above 0.

use super::{Matchups, ROUNDING};
use crate::Diagnostic;
use crate::facts::SpeciesId;

/// The 97.5% point of the normal distribution.
pub(super) const ERRORS_95: f64 = 1.959_964;

/// The games between two entrants, from the side of the first. Counts that come from a rate need
/// not be whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Games {
    pub wins: f64,
    pub losses: f64,
    pub draws: f64,
}

impl Games {
    pub fn count(self) -> f64 {
        self.wins + self.losses + self.draws
    }

    /// A draw is half a win.
    pub fn share(self) -> f64 {
        (self.wins + self.draws / 2.0) / self.count()
    }

    /// The standard error of the share. Draws add none but that of how many they are.
    pub fn error(self) -> f64 {
        let decided = self.wins + self.losses;
        if decided == 0.0 {
            return part_error(0.0, self.count()) / 2.0;
        }
        let of_decided = part_error(self.wins, decided);
        if self.draws == 0.0 {
            return of_decided;
        }
        let lead = ((self.wins / decided - 0.5).abs() + of_decided).min(0.5);
        libm::hypot(of_decided * decided / self.count(), lead * part_error(decided, self.count()))
    }
}

impl std::ops::Add for Games {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            losses: self.losses + other.losses,
            draws: self.draws + other.draws,
        }
    }
}

/// The standard error of `part / count`, made wide enough for few games and for clean sweeps: the
/// usual 95% bounds then hold Wilson's, with his correction for continuity.
fn part_error(part: f64, count: f64) -> f64 {
    let (larger, square) = (part.max(count - part), ERRORS_95 * ERRORS_95);
    let reduced = (larger - 0.5).max(0.0);
    let reach = ERRORS_95 * (reduced * (1.0 - reduced / count) + square / 4.0).sqrt();
    let low = (reduced + square / 2.0 - reach) / (count + square);
    let middling = (larger + 2.0) / (count + 4.0);
    (middling * (1.0 - middling) / count).sqrt().max((larger / count - low) / ERRORS_95)
}

/// What is uncertain about the share of one pair. It is the same from both sides.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Doubt {
    pub error: f32,
    /// The part of the plays that did not end.
    pub unfinished: f32,
    pub is_estimated: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Doubts {
    /// Each entrant's with those before it.
    pairs: Vec<Doubt>,
    /// How many standard errors hold all of one entrant's shares at once, 19 times in 20.
    row_errors: f64,
}

/// The point that a normal variable passes with this chance. It has the same bits everywhere.
fn normal_point(chance: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        middle if libm::erfc(middle / std::f64::consts::SQRT_2) > 2.0 * chance => (middle, high),
        middle => (low, middle),
    };
    (0..40).fold((0.0, 10.0), halve).1
}

impl Matchups {
    /// Marks the shares as sampled, each with this standard error. A difference that chance could
    /// explain is then no sure win, no dominance and no flip.
    #[must_use]
    pub fn with_errors(self, mut error: impl FnMut(SpeciesId, SpeciesId) -> f64) -> Self {
        self.with_doubts(|a, b| Doubt { error: error(a, b) as f32, ..Doubt::default() })
    }

    /// `doubt` is asked about each pair once, with the earlier entrant first.
    pub(crate) fn with_doubts(self, mut doubt: impl FnMut(SpeciesId, SpeciesId) -> Doubt) -> Self {
        let pairs = self.ids().flat_map(|b| self.ids().take(b.index()).map(move |a| (a, b)));
        let pairs = pairs.map(|(a, b)| doubt(a, b)).collect();
        let row_errors = normal_point(0.025 / (self.totals.len() - 1).max(1) as f64);
        Self { doubts: Some(Doubts { pairs, row_errors }), ..self }
    }

    pub(crate) fn with_warnings(self, warnings: Vec<Diagnostic>) -> Self {
        Self { warnings, ..self }
    }

    /// What was assumed, estimated or cut short to get these shares.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Whether the shares come with errors, because they were sampled, counted or estimated.
    pub fn is_sampled(&self) -> bool {
        self.doubts.is_some()
    }

    #[inline]
    pub(super) fn doubt(&self, one: SpeciesId, other: SpeciesId) -> Doubt {
        let (earlier, later) = (one.min(other).index(), one.max(other).index());
        let doubts = self.doubts.as_ref().filter(|_| one != other);
        doubts.map_or_else(Doubt::default, |all| all.pairs[later * (later - 1) / 2 + earlier])
    }

    /// The standard error of a share that was sampled; 0 for one that is exact.
    pub fn error(&self, species: SpeciesId, opponent: SpeciesId) -> f64 {
        self.doubt(species, opponent).error.into()
    }

    /// The part of a pair's plays that did not end. Each counts as half a win in the share.
    pub fn unfinished(&self, species: SpeciesId, opponent: SpeciesId) -> f64 {
        self.doubt(species, opponent).unfinished.into()
    }

    /// Whether the pair never met, so that its share is estimated from the other results.
    pub fn is_estimated(&self, species: SpeciesId, opponent: SpeciesId) -> bool {
        self.doubt(species, opponent).is_estimated
    }

    /// The lowest and the highest that a share may be, however its unfinished plays would end.
    /// The bounds of all of one entrant's shares hold at once with 95% confidence.
    pub fn bounds(&self, species: SpeciesId, opponent: SpeciesId) -> [f64; 2] {
        around(self.share(species, opponent), self.margin(species, opponent))
    }

    pub(super) fn margin(&self, species: SpeciesId, opponent: SpeciesId) -> f64 {
        let errors = self.doubts.as_ref().map_or(0.0, |doubts| doubts.row_errors);
        errors * self.error(species, opponent) + self.unfinished(species, opponent) / 2.0
    }

    /// Whether the matchup's result is shown: its share is exact, or the pair met and ½ is outside
    /// its [bounds](Self::bounds).
    pub fn is_sure(&self, species: SpeciesId, opponent: SpeciesId) -> bool {
        let margin = self.margin(species, opponent);
        !self.is_estimated(species, opponent)
            && (margin == 0.0 || (self.share(species, opponent) - 0.5).abs() > margin + ROUNDING)
    }

    /// How many standard errors a difference must pass, so that chance gives one such in a whole
    /// row of the table less than once in twenty times. A normal tail is below `exp(-z²/2) / 2`.
    pub(super) fn sure_errors(&self) -> f64 {
        // An upper bound on the logarithm that has the same bits everywhere.
        let log = f64::from((20 * self.totals.len()).ilog2() + 1) * std::f64::consts::LN_2;
        (2.0 * log).sqrt()
    }
}

/// How far two shares may differ by so many standard errors of luck, and by unfinished plays.
pub(super) fn allowance(doubts: [Doubt; 2], errors: f64) -> f64 {
    let [a, b] = doubts.map(|doubt| f64::from(doubt.error));
    errors * (a * a + b * b).sqrt() + f64::from(doubts[0].unfinished + doubts[1].unfinished) / 2.0
}

/// Bounds on a share or a score.
pub(super) fn around(middle: f64, margin: f64) -> [f64; 2] {
    [(middle - margin).max(0.0), (middle + margin).min(1.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Summed exactly over every count of wins, losses and draws.
    #[test]
    fn bounds_hold_the_true_share_at_every_size() {
        let factorial = |n: u32| libm::lgamma(f64::from(n) + 1.0);
        for [win, draw] in [[0.5, 1e-12], [0.9, 1e-12], [0.25, 0.5], [0.05, 0.9], [0.6, 0.3_f64]] {
            for count in (1..40).chain([100, 200]) {
                let mut missed = 0.0;
                for (w, l) in (0..=count).flat_map(|w| (0..=count - w).map(move |l| (w, l))) {
                    let all = [w, l, count - w - l];
                    let [wins, losses, draws] = all.map(f64::from);
                    let games = Games { wins, losses, draws };
                    assert!(games.error() > 0.0);
                    if (games.share() - win - draw / 2.0).abs() > ERRORS_95 * games.error() {
                        let ways = factorial(count) - all.map(factorial).iter().sum::<f64>();
                        let rest = losses * (1.0 - win - draw).ln() + draws * draw.ln();
                        missed += (ways + wins * win.ln() + rest).exp();
                    }
                }
                assert!(missed <= 0.05, "{win}, {draw}, {count}: {missed}");
            }
        }
        let many = Games { wins: 6_000.0, losses: 4_000.0, draws: 0.0 };
        assert!((many.error() / 0.24e-4_f64.sqrt() - 1.0).abs() < 0.01);
        assert!((normal_point(0.025) - ERRORS_95).abs() < 1e-6);
    }
}
