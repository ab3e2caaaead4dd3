//! What a table says of its own doubts: each share's error and bounds, and which results are sure.

use super::doubt::{Doubt, Doubts, around, normal_point};
use super::{Matchups, ROUNDING};
use crate::Diagnostic;
use crate::facts::SpeciesId;

impl Matchups {
    /// Marks the shares as sampled. A difference that chance could explain is then no sure win, no
    /// dominance and no flip. `doubt` is asked about each pair once, with the earlier entrant first.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::balance::Comparison;
    use crate::facts::Roster;

    #[test]
    fn a_difference_that_chance_explains_is_no_dominance_and_no_flip() {
        let roster = Roster::of_names(["imp", "ogre"]).unwrap();
        let sampled = |share, error| {
            Matchups::from_fn(&roster, |_, _| share)
                .unwrap()
                .with_doubts(|_, _| Doubt { error, ..Doubt::default() })
        };
        for (error, count) in [(0.05, 0), (0.001, 1)] {
            assert_eq!(sampled(0.53, error).dominated().count(), count);
            let tables = [Ok([sampled(0.47, error), sampled(0.53, error)])];
            assert_eq!(Comparison::new([&roster; 2], tables, 9).unwrap().flipped, count as u64);
        }
    }
}
