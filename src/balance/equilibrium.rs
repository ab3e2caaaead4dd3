//! The mix of species that no pick beats on average.
//!
//! The payoff is twice the share less 1, so the game is symmetric and its value is 0. Few species are in
//! the mix, so the linear program covers only some candidates; whoever beats their mix joins them,
//! until nobody does. That last test, against every pure pick, is the proof of the answer.

use super::{Matchups, rounded, simplex};
use crate::facts::SpeciesId;
use crate::lang::Cancel;
use crate::lp::Deadline;
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::time::Duration;

/// An average score no larger than this is rounding, not an advantage.
const TOLERANCE: f64 = 1e-9;

/// The fewest candidates that a round may add, if that many beat the mix.
const LEAST_BATCH: usize = 8;

/// One species' part in an equilibrium.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The species.
    pub species: SpeciesId,
    /// How often to pick it. The shares add up to 1.
    pub share: f64,
    /// Its average score against the mix, from -1 (always loses) to 0 (holds its own).
    pub score: f64,
}

impl Matchups {
    /// The mix that no pick beats on average, where the payoff is `2 * share - 1`: 1 for a sure win.
    ///
    /// Every species is listed: the largest share first, then the best score, then file order. No
    /// score is above 0 by more than 10⁻⁹. If several mixes qualify this is one of them, and always
    /// the same one. Running out of time is an error.
    ///
    /// ```
    /// # use ludolog::{balance::Matchups, battle::Battles, facts::Facts};
    /// let matchups = Matchups::new(&Battles::new(Facts::classic()), 50)?;
    /// let mix = matchups.equilibrium(std::time::Duration::from_secs(60))?;
    /// assert!(mix[0].share > 0.0 && mix.iter().all(|pick| pick.score <= 0.0));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn equilibrium(&self, time_limit: Duration) -> Result<Vec<Share>> {
        self.equilibrium_until(time_limit, &Cancel::default())
    }

    /// The same, with a switch that stops it.
    pub fn equilibrium_until(&self, time_limit: Duration, cancel: &Cancel) -> Result<Vec<Share>> {
        let deadline = Deadline::after(time_limit);
        let go_on = || {
            if cancel.is_cancelled() {
                let error = Diagnostic::error("the solver was cancelled");
                return Err(error.kind(ErrorKind::Cancelled).into());
            }
            if deadline.passed() { Err(deadline.error()) } else { Ok(()) }
        };
        let mut candidates = vec![self.best_first[0]];
        loop {
            let mix = self.solve(&candidates, go_on)?;
            let mut all = self.against(&mix);
            all.sort_by(|a, b| b.score.total_cmp(&a.score));
            if all[0].score <= TOLERANCE {
                return Ok(tidied(all));
            }
            let better =
                all.iter().take_while(|pick| pick.score > TOLERANCE).map(|pick| pick.species);
            let batch = LEAST_BATCH.max(candidates.len() / 2);
            let new: Vec<_> =
                better.filter(|pick| !candidates.contains(pick)).take(batch).collect();
            if new.is_empty() {
                return Err(Error::limit(
                    "no equilibrium was found within the solver's precision, 1e-9",
                ));
            }
            candidates.extend(new);
        }
    }

    fn payoff(&self, species: SpeciesId, opponent: SpeciesId) -> f64 {
        2.0 * self.share(species, opponent) - 1.0
    }

    /// The equilibrium among `candidates` alone.
    fn solve(
        &self,
        candidates: &[SpeciesId],
        go_on: impl Fn() -> Result<()>,
    ) -> Result<Vec<(SpeciesId, f64)>> {
        let payoff = |pick: usize, other: usize| self.payoff(candidates[pick], candidates[other]);
        let weights = simplex::solve(candidates.len(), payoff, go_on)?;
        Ok(candidates.iter().copied().zip(weights).filter(|&(_, weight)| weight > 1e-12).collect())
    }

    /// Every species' share of `mix`, and its score against it.
    fn against(&self, mix: &[(SpeciesId, f64)]) -> Vec<Share> {
        let total: f64 = mix.iter().map(|(_, weight)| weight).sum();
        let scored = (0..self.best_first.len()).map(SpeciesId::new).map(|species| {
            let score: f64 =
                mix.iter().map(|&(other, weight)| weight * self.payoff(species, other)).sum();
            Share { species, share: 0.0, score: score / total }
        });
        let mut all: Vec<_> = scored.collect();
        mix.iter().for_each(|&(species, weight)| all[species.index()].share = weight / total);
        all
    }
}

/// Rounds off the solver's noise, so that equal shares are equal and tie in file order.
fn tidied(mut all: Vec<Share>) -> Vec<Share> {
    for pick in &mut all {
        pick.share = rounded(pick.share);
        pick.score = if pick.score < -TOLERANCE { rounded(pick.score) } else { 0.0 };
    }
    all.sort_by(|a, b| {
        b.share
            .total_cmp(&a.share)
            .then(b.score.total_cmp(&a.score))
            .then(a.species.cmp(&b.species))
    });
    all
}
