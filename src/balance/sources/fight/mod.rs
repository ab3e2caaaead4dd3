//! The bundled fight as a source of shares, and the advice that needs its Hp or its types.

mod coverage;
mod diff;
mod team;

pub use coverage::{Coverage, TypeCoverage, coverage};
pub use diff::{Diff, Flip, RankMove, diff};
pub use team::{Pick, choose_team, counters};

use crate::balance::{Contest, Decided, Matchups};
use crate::battle::{Battles, Outcome, Tunable, check_level};
use crate::facts::{Roster, SpeciesId};
use crate::{Diagnostic, Result};
use std::cmp::Ordering;

/// How many rows are fought before they are packed into bits.
const ROWS_AT_ONCE: usize = 512;

impl Matchups {
    /// Has every pair fight at `level`, unevolved. More than
    /// [`MAX_MATCHUP_SPECIES`](crate::balance::MAX_MATCHUP_SPECIES) species are an error.
    pub fn new(battles: &Battles, level: u32) -> Result<Self> {
        let (level, all) = (check_level(level)?, Vec::from_iter(battles.facts().species_ids()));
        let mut table = Decided::new(all.len())?;
        for rows in all.chunks(ROWS_AT_ONCE) {
            for row in battles.outcomes(level, rows, &all)?.chunks(all.len()) {
                table.push(row, Outcome::Win, Outcome::Loss);
            }
        }
        Ok(table.finish())
    }

    /// How the matchup ends for `species`. It draws with itself.
    pub fn outcome(&self, species: SpeciesId, opponent: SpeciesId) -> Outcome {
        match self.result(species, opponent) {
            Ordering::Greater => Outcome::Win,
            Ordering::Equal => Outcome::Draw,
            Ordering::Less => Outcome::Loss,
        }
    }
}

#[cfg(feature = "solver")]
impl crate::balance::Report {
    /// The page for the bundled fight. It has the limits of [`Matchups::new`] and
    /// [`Matchups::equilibrium`].
    pub fn html(&self, battles: &Battles) -> Result<String> {
        /// Above this many species, win rates are sampled at fewer levels.
        const MANY_SPECIES: usize = 250;
        let (facts, level) = (battles.facts(), self.fight_level());
        let matchups = Matchups::new(battles, level)?;
        // Level 1, the report's own, and even steps up to that or to 100.
        let steps = if facts.species().len() > MANY_SPECIES { 20 } else { 100 };
        let even = (1..=steps).map(|step| (u64::from(level.max(100)) * step / steps) as u32);
        let levels = Vec::from_iter(std::collections::BTreeSet::from_iter(even.chain([1, level])));
        let wins_at = |&level| {
            Ok(battles.standings(level..=level, None, &|_| ())?.iter().map(|s| s.wins).collect())
        };
        let wins_by_level = levels.iter().map(wins_at).collect::<Result<_>>()?;
        let counters =
            &|enemy| Ok(counters(battles, enemy, level)?.iter().map(|it| it.species[0]).collect());
        let fought =
            crate::balance::Fought { chart: facts.chart(), levels, wins_by_level, counters };
        self.page(&facts.clone().into(), &matchups, Some(&fought))
    }
}

/// The bundled fight at one level, unevolved, as something to [tune](crate::balance::tune()).
#[derive(Debug)]
pub struct BundledFight {
    roster: Roster,
    level: u32,
    fights: Tunable,
}

impl BundledFight {
    /// The roster must have types, Hp, Attack and Defense.
    pub fn new(roster: Roster, level: u32) -> Result<Self> {
        let fights = Tunable::new(Battles::new(roster.facts()?), check_level(level)?);
        Ok(Self { roster, level, fights })
    }
}

impl Contest for BundledFight {
    fn roster(&self) -> &Roster {
        &self.roster
    }

    fn matchups(&mut self) -> Result<Matchups> {
        Matchups::new(&Battles::new(self.roster.facts()?), self.level)
    }

    fn shares(&mut self, entrant: SpeciesId) -> Result<Vec<f64>> {
        let share = |outcome| match outcome {
            Outcome::Win => 1.0,
            Outcome::Draw => 0.5,
            Outcome::Loss => 0.0,
        };
        Ok(self.fights.outcomes(entrant).map(share).collect())
    }

    fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        let old = self.roster.column(column)?.number(entrant.index());
        if !self.roster.is_fight_stat(column) {
            let error = Diagnostic::error(format!("the bundled fight does not read `{column}`"));
            return Err(error
                .help("it reads `hp`, `attack` and `defense`; a formula can read any")
                .into());
        }
        self.roster.set_stat(entrant, column, value)?;
        let stats = self.roster.fight_stats(entrant).inspect_err(|_| {
            old.and_then(|old| self.roster.set_stat(entrant, column, old).ok());
        });
        stats.map(|stats| self.fights.set_stats(entrant, stats))
    }
}
