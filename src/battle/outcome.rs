//! How a fight ends.

use crate::facts::SpeciesId;

/// How a fight ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fight {
    /// The two sides.
    pub species: [SpeciesId; 2],
    /// The Hp that each has left; for at least one it is 0 or less.
    pub hp: [f64; 2],
    /// How many times both struck.
    pub rounds: u64,
}

/// The result of a fight for its first side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// It has less Hp left.
    Loss,
    /// Both have the same Hp left.
    Draw,
    /// It has more Hp left, even if both are down.
    Win,
}

impl Outcome {
    pub(crate) fn of_lead(lead: f64) -> Self {
        [Self::Loss, Self::Draw, Self::Win][usize::from(lead >= 0.0) + usize::from(lead > 0.0)]
    }
}

impl Fight {
    /// The result for the first side.
    pub fn outcome(&self) -> Outcome {
        Outcome::of_lead(self.hp[0] - self.hp[1])
    }
}
