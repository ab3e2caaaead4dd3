//! How far a share may be from the truth: by luck, by plays that did not end, or because its pair
//! never met.
//!
//! Invariant: a share that was counted or estimated has an error above 0.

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
    pub pairs: Vec<Doubt>,
    /// How many standard errors hold all of one entrant's shares at once, 19 times in 20.
    pub row_errors: f64,
}

/// The point that a normal variable passes with this chance. It has the same bits everywhere.
pub(super) fn normal_point(chance: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        middle if libm::erfc(middle / std::f64::consts::SQRT_2) > 2.0 * chance => (middle, high),
        middle => (low, middle),
    };
    (0..40).fold((0.0, 10.0), halve).1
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
