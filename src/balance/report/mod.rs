//! The balance report: one HTML page that needs nothing beside it.
//!
//! Invariant: users' text reaches the page only as JSON, and the script only ever shows it as text.

use super::{Matchups, ranks};
use crate::Result;
use crate::battle::{Battles, Outcome, Standing};
use crate::facts::{Facts, SpeciesId};
use crate::lp::TIME_LIMIT;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::time::Duration;

/// Above this many species, win rates are sampled at fewer levels.
const MANY_SPECIES: usize = 250;

/// A page with the ranking, a heat map of matchups, the type chart, win rate by level, the
/// equilibrium and the dominated species.
///
/// ```
/// use ludolog::{balance::Report, battle::Battles, facts::Facts};
/// let page = Report::new().title("My game").level(30).html(&Battles::new(Facts::classic()))?;
/// assert!(page.starts_with("<!doctype html>"));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    level: u32,
    time_limit: Duration,
}

impl Default for Report {
    fn default() -> Self {
        Self::new()
    }
}

impl Report {
    /// A report at level 50, with no title.
    pub fn new() -> Self {
        Self { title: String::new(), level: 50, time_limit: TIME_LIMIT }
    }

    /// Names the game in the heading.
    pub fn title(&mut self, title: impl Into<String>) -> &mut Self {
        self.title = title.into();
        self
    }

    /// Sets the level of every fight, but for the chart of win rate by level.
    pub fn level(&mut self, level: u32) -> &mut Self {
        self.level = level;
        self
    }

    /// Bounds the search for the equilibrium, which is otherwise 60 s.
    pub fn time_limit(&mut self, limit: Duration) -> &mut Self {
        self.time_limit = limit;
        self
    }

    /// The page. It has the limits of [`Matchups::new`] and [`Matchups::equilibrium`].
    pub fn html(&self, battles: &Battles) -> Result<String> {
        // With no `<` in it, nothing in the data can end its element.
        let data = self.data(battles)?.to_string().replace('<', "\\u003c");
        let (page, style, script) =
            (include_str!("page.html"), include_str!("page.css"), include_str!("page.js"));
        Ok(page
            .replacen("/* style */", style, 1)
            .replacen("/* script */", script, 1)
            .replacen("\"DATA\"", &data, 1))
    }

    /// What `page.js` calls `Data`. Species are named by their position in the file.
    fn data(&self, battles: &Battles) -> Result<Value> {
        let (facts, chart) = (battles.facts(), battles.facts().chart());
        let matchups = Matchups::new(battles, self.level)?;
        let mut mix = matchups.equilibrium(self.time_limit)?;
        mix.sort_by_key(|pick| pick.species);
        let at_level = |level| battles.standings(level..=level, None, &|_| ());
        let standings = at_level(self.level)?;
        let species = standings.iter().zip(ranks(&standings)).zip(mix).map(|((standing, rank), pick)| {
            let (species, Standing { wins, losses, draws, .. }) = (&facts[standing.species], standing);
            json!({
                "name": species.name,
                "types": Vec::from_iter(species.typing.types().iter().map(|id| id.index())),
                "hp": species.stats.hp, "attack": species.stats.attack, "defense": species.stats.defense,
                "rank": rank, "wins": wins, "losses": losses, "draws": draws,
                "share": pick.share, "score": pick.score,
            })
        });
        let levels = self.levels(facts);
        let wins_at = |&level| Ok(at_level(level)?.iter().map(|standing| standing.wins).collect());
        let dominated = matchups.dominated().map(|found| {
            json!({ "id": found.species.index(), "by": found.by.index(), "better": found.better_against })
        });
        let cells = |attacking| {
            chart.type_ids().map(|defending| chart.multiplier(attacking, defending)).collect()
        };
        Ok(json!({
            "title": self.title,
            "level": self.level,
            "types": chart.types(),
            "chart": chart.type_ids().map(cells).collect::<Vec<Vec<f64>>>(),
            "species": Vec::from_iter(species),
            "outcomes": packed(&matchups, facts),
            "levels": levels,
            "winsByLevel": levels.iter().map(wins_at).collect::<Result<Vec<Vec<u64>>>>()?,
            "dominated": Vec::from_iter(dominated),
        }))
    }

    /// Level 1, the report's own, and even steps up to that or to 100.
    fn levels(&self, facts: &Facts) -> Vec<u32> {
        let steps = if facts.species().len() > MANY_SPECIES { 20 } else { 100 };
        let even = (1..=steps).map(|step| (u64::from(self.level.max(100)) * step / steps) as u32);
        BTreeSet::from_iter(even.chain([1, self.level])).into_iter().collect()
    }
}

/// Each species' outcomes against those before it, as digits of base 3, three to a character.
fn packed(matchups: &Matchups, facts: &Facts) -> String {
    let digit = |species, earlier| match matchups.outcome(species, SpeciesId::new(earlier)) {
        Outcome::Loss => 0,
        Outcome::Draw => 1,
        Outcome::Win => 2,
    };
    let mut digits =
        facts.species_ids().flat_map(|id| (0..id.index()).map(move |earlier| digit(id, earlier)));
    let mut next = || {
        Some(
            b'@' + digits.next()? + 3 * digits.next().unwrap_or(0) + 9 * digits.next().unwrap_or(0),
        )
    };
    std::iter::from_fn(&mut next).map(char::from).collect()
}
