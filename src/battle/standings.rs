//! Who wins, over many fights at equal levels. No Hp is reported, so few fights are played.

use super::batch::Leads;
use super::{Battles, Outcome, check_level};
use crate::Result;
use crate::facts::SpeciesId;
use crate::lang::threads;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

/// About how many fights make one step of work for a thread.
const FIGHTS_PER_STEP: usize = 1 << 15;

/// One species' record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Whose record this is.
    pub species: SpeciesId,
    /// Fights that it ended with more Hp.
    pub wins: u64,
    /// Fights that it ended with less.
    pub losses: u64,
    /// Fights that it ended with the same.
    pub draws: u64,
}

impl Standing {
    /// Most wins first, ties in file order.
    pub(crate) fn sort(standings: &mut [Self]) {
        standings.sort_unstable_by_key(|standing| (Reverse(standing.wins), standing.species));
    }
}

impl Battles {
    /// Has each species fight every other once at each level, unevolved. Most wins come first,
    /// and ties in file order.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let top = battles.rank(41..=50)?[0];
    /// assert_eq!(battles.facts()[top.species].name, "gyarados");
    /// assert_eq!(top.wins + top.losses + top.draws, 69 * 10);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn rank(&self, levels: RangeInclusive<u32>) -> Result<Vec<Standing>> {
        let mut standings = self.standings(levels, None, &|_| ())?;
        Standing::sort(&mut standings);
        Ok(standings)
    }

    /// As [`Self::rank`], but each species fights only `opponents`, each once, and never itself.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let id = |name| battles.facts().find_species(name);
    /// let top = battles.rank_against(50..=50, &[id("onix")?, id("golem")?])?[0];
    /// assert_eq!(top.wins, 2);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn rank_against(
        &self,
        levels: RangeInclusive<u32>,
        opponents: &[SpeciesId],
    ) -> Result<Vec<Standing>> {
        let mut standings = self.standings(levels, Some(opponents), &|_| ())?;
        Standing::sort(&mut standings);
        Ok(standings)
    }

    /// Every species' record, in file order, against `opponents` or else against everyone.
    ///
    /// `progress` is called after each step of the work, with the number of steps in all.
    pub(crate) fn standings(
        &self,
        levels: RangeInclusive<u32>,
        opponents: Option<&[SpeciesId]>,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Vec<Standing>> {
        let (lowest, highest) = (*levels.start(), check_level(*levels.end())?);
        let level_count = (u64::from(highest) + 1).saturating_sub(lowest.into());
        let count = self.facts().species().len();
        let mut heroes = opponents.map_or_else(|| self.species(None).collect(), <[_]>::to_vec);
        heroes.sort_unstable();
        heroes.dedup();
        self.prepare_for(&heroes);

        let groups: Vec<_> = heroes.chunks(heroes_per_step(count)).collect();
        let steps = groups.len() as u64 * level_count;
        let add_step = |mut tally: Tally, step: u64| {
            // Levels run fastest, so that a group's multipliers stay in the cache.
            let level = lowest + (step % level_count) as u32;
            for &hero in groups[(step / level_count) as usize] {
                // In a round robin one fight serves both sides, so a hero meets only those after it.
                let first = if opponents.is_none() { hero.index() + 1 } else { 0 };
                let batch = self.batch(hero, [level; 2], self.everyone());
                let Tally { wins, losses, buffer } = &mut tally;
                let [won, lost] = batch.tally(first, buffer, wins, losses);
                if opponents.is_none() {
                    wins[hero.index()] += won;
                    losses[hero.index()] += lost;
                }
            }
            progress(steps);
            tally
        };
        let tallies = threads::totals(steps, || Tally::new(count), add_step);
        let tally = tallies.into_iter().reduce(Tally::merge).expect("the caller has one");

        let standings = self.species(None).map(|species| {
            let met = heroes.len() - usize::from(heroes.binary_search(&species).is_ok());
            let (wins, losses) = (tally.wins[species.index()], tally.losses[species.index()]);
            Standing { species, wins, losses, draws: met as u64 * level_count - wins - losses }
        });
        Ok(standings.collect())
    }

    /// The outcome for each of `rows` (the slower) against each of `columns`, all at `level`.
    pub(crate) fn outcomes(
        &self,
        level: u32,
        rows: &[SpeciesId],
        columns: &[SpeciesId],
    ) -> Result<Vec<Outcome>> {
        let (level, pool) = (check_level(level)?, self.pool(columns.to_vec()));
        self.prepare_for(rows);
        let groups: Vec<_> = rows.chunks(heroes_per_step(columns.len())).collect();
        let parts = threads::map(&groups, |group| {
            let mut part = Vec::with_capacity(group.len() * columns.len());
            let mut buffer = Leads::default();
            for &hero in *group {
                let leads = self.batch(hero, [level; 2], &pool).leads(0, &mut buffer);
                part.extend(leads.iter().copied().map(Outcome::of_lead));
            }
            part
        });
        Ok(parts.concat())
    }

    /// Derives all multipliers at once, if that is quicker than deriving these heroes' rows.
    fn prepare_for(&self, heroes: &[SpeciesId]) {
        if heroes.len() * 8 > self.shared.multipliers.typing_count() {
            self.derive_all_multipliers();
        }
    }
}

fn heroes_per_step(opponents: usize) -> usize {
    FIGHTS_PER_STEP.div_ceil(opponents.max(1))
}

/// Wins and losses by species, and a thread's scratch space.
struct Tally {
    wins: Vec<u64>,
    losses: Vec<u64>,
    buffer: Leads,
}

impl Tally {
    fn new(species: usize) -> Self {
        Self { wins: vec![0; species], losses: vec![0; species], buffer: Leads::default() }
    }

    fn merge(mut self, other: Self) -> Self {
        let totals = self.wins.iter_mut().chain(&mut self.losses);
        totals.zip(other.wins.iter().chain(&other.losses)).for_each(|(total, more)| *total += more);
        self
    }
}
