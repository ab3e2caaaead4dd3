//! What a race has shown: which designs are really behind the best, and which knobs matter.

use super::race::{Lead, Race};
use super::space::{Design, Subject};

/// The chance of any false claim of one kind.
const RISK: f64 = 0.05;
/// Fewer degrees of freedom than this show too little of a spread.
const LEAST_FREEDOM: f64 = 7.0;

/// What the plays show of a knob, among designs that differ in nothing else. More is later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It cannot change alone.
    Untried,
    /// Its values gave the very same figures.
    None,
    /// Luck may explain their differences.
    Unclear,
    /// It matters.
    Real,
}

/// Another design of the last race.
pub struct Rival {
    pub design: Design,
    /// Whether luck may explain that it lost.
    pub is_tied: bool,
    /// Its plays in that race.
    pub plays: u64,
}

/// A race that has been run, with draws of its designs' losses from a model, if there is one.
pub struct Verdict<'a> {
    pub subject: &'a dyn Subject,
    pub race: &'a Race,
    pub draws: Vec<Vec<f64>>,
}

impl Verdict<'_> {
    /// For each design that has played, its lead from one of them, and the chance that luck alone gives one as large.
    fn doubts(&self, from: usize) -> Vec<Option<(Lead, f64)>> {
        let leads = Vec::from_iter(
            (0..self.race.designs.len()).map(|at| self.race.lead(self.subject, from, at)),
        );
        let varied = || leads.iter().flatten().filter(|it| !it.is_same);
        let freedom: f64 = varied().map(|it| it.freedom).sum();
        let pooled = varied().map(|it| it.variance * it.freedom).sum::<f64>() / freedom;
        let doubt = |at: usize, lead: Lead| {
            let slack = self.subject.slack(lead.plays);
            let chance = |variance: f64, freedom: f64| {
                let size = lead.size.abs() - slack;
                // Student's t as a normal deviate.
                let square =
                    (freedom - 0.5) * libm::log1p(size * size * lead.plays / variance / freedom);
                if freedom < LEAST_FREEDOM || size <= 0.0 { 1.0 } else { beyond(square.sqrt()) }
            };
            let (mean, variance) =
                moments(&Vec::from_iter(self.draws.iter().map(|it| it[at] - it[from])));
            let believed = if lead.size * mean > 0.0 {
                beyond((mean.abs() - slack) / variance.sqrt())
            } else {
                1.0
            };
            // A lead of few parts shows little of its own luck, so it may go by that of all, if that is greater.
            let shared = chance(lead.variance.max(pooled), freedom.min(64.0));
            chance(lead.variance, lead.freedom).min(shared).min(believed)
        };
        leads
            .iter()
            .enumerate()
            .map(|(at, lead)| lead.map(|lead| (lead, doubt(at, lead))))
            .collect()
    }

    /// All but the winner, the nearest first.
    pub fn rivals(&self) -> Vec<Rival> {
        let (Race { designs, order, .. }, doubts) = (self.race, self.doubts(self.race.order[0]));
        let rival = |&at: &usize| Rival {
            design: designs[at].clone(),
            is_tied: doubts[at].is_none_or(|(lead, doubt)| {
                lead.size <= 0.0 || doubt > RISK / designs.len() as f64
            }),
            plays: self.race.plays(at),
        };
        order[1..].iter().map(rival).collect()
    }

    /// The effect of each knob on one of the designs.
    pub fn effects(&self, centre: usize) -> Vec<Effect> {
        let (designs, doubts) = (&self.race.designs, self.doubts(centre));
        let effect = |knob: usize| {
            let differs = |design: &Design| {
                design
                    .iter()
                    .zip(&designs[centre])
                    .enumerate()
                    .all(|(at, (a, b))| (a != b) == (at == knob))
            };
            let own = Vec::from_iter(
                designs.iter().zip(&doubts).filter(|it| differs(it.0)).filter_map(|it| *it.1),
            );
            // The centre may be the luckiest of them.
            let risk = RISK / (own.len() * (own.len() + 1)) as f64;
            match () {
                () if own.is_empty() => Effect::Untried,
                () if own.iter().all(|it| it.0.is_same) => Effect::None,
                () if own.iter().all(|it| it.1 > risk) => Effect::Unclear,
                () => Effect::Real,
            }
        };
        (0..designs[centre].len()).map(effect).collect()
    }
}

/// The chance that a standard normal number is above this.
fn beyond(deviate: f64) -> f64 {
    libm::erfc(deviate / std::f64::consts::SQRT_2) / 2.0
}

/// The mean and the variance of some numbers.
pub fn moments(numbers: &[f64]) -> (f64, f64) {
    let count = numbers.len() as f64;
    let mean = numbers.iter().sum::<f64>() / count;
    (mean, numbers.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (count - 1.0))
}
