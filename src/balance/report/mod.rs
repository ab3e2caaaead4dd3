//! The balance report: one HTML page that needs nothing beside it.
//!
//! Invariant: users' text reaches the page only as JSON, and the script only ever shows it as text.

mod packing;

use super::{Matchups, ranks};
use crate::facts::{Chart, Column, Roster, SpeciesId, is_type};
use crate::lp::TIME_LIMIT;
use crate::{Diagnostic, Result, Value};
use serde_json::{Value as Json, json};
use std::time::Duration;

/// The modules of the page's script, each of which imports only from those before it.
const SCRIPT: [&str; 7] = [
    include_str!("script/data.js"),
    include_str!("script/view.js"),
    include_str!("script/table.js"),
    include_str!("script/ranking.js"),
    include_str!("script/charts.js"),
    include_str!("script/map.js"),
    include_str!("script/start.js"),
];

/// How many of the roster's columns the page holds.
const MOST_COLUMNS: usize = 30;

/// A page with the ranking, a heat map of matchups, the equilibrium and the dominated entrants;
/// and for the bundled fight, the type chart and win rate by level.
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
    level: Option<u32>,
    time_limit: Duration,
    noun: Option<String>,
    origin: Option<String>,
    chart: Option<Chart>,
}

/// What only the bundled fight adds.
pub(crate) struct Fought<'a> {
    pub chart: &'a Chart,
    pub levels: Vec<u32>,
    pub wins_by_level: Vec<Vec<u64>>,
    /// Those that beat an entrant, in the order of the command.
    pub counters: &'a dyn Fn(SpeciesId) -> Result<Vec<SpeciesId>>,
}

impl Default for Report {
    fn default() -> Self {
        Self::new()
    }
}

impl Report {
    /// A report with no title.
    pub fn new() -> Self {
        let (title, level, noun, origin, chart) = Default::default();
        Self { title, level, time_limit: TIME_LIMIT, noun, origin, chart }
    }

    /// Names the game in the heading.
    pub fn title(&mut self, title: impl Into<String>) -> &mut Self {
        self.title = title.into();
        self
    }

    /// Sets the level of the bundled fight, which is otherwise 50. For other matchups, it only
    /// has the page say what their level was.
    pub fn level(&mut self, level: u32) -> &mut Self {
        self.level = Some(level);
        self
    }

    /// Bounds the search for the equilibrium, which is otherwise 60 s.
    pub fn time_limit(&mut self, limit: Duration) -> &mut Self {
        self.time_limit = limit;
        self
    }

    /// Says what an entrant is: `ship`, or with its plural, `mouse/mice`. Otherwise that is taken
    /// from the heading of the roster's names.
    pub fn noun(&mut self, noun: impl Into<String>) -> &mut Self {
        self.noun = Some(noun.into());
        self
    }

    /// Says where the shares come from, to end the sentence "Shares come from …".
    pub fn origin(&mut self, origin: impl Into<String>) -> &mut Self {
        self.origin = Some(origin.into());
        self
    }

    /// Shows a type chart beside matchups that are not those of the bundled fight.
    pub fn chart(&mut self, chart: Chart) -> &mut Self {
        self.chart = Some(chart);
        self
    }

    /// The page for any matchups of `roster`. It has the limits of [`Matchups::equilibrium`].
    pub fn html_of(&self, roster: &Roster, matchups: &Matchups) -> Result<String> {
        self.page(roster, matchups, None)
    }

    pub(crate) fn fight_level(&self) -> u32 {
        self.level.unwrap_or(50)
    }

    pub(crate) fn page(
        &self,
        roster: &Roster,
        matchups: &Matchups,
        fought: Option<&Fought>,
    ) -> Result<String> {
        // With no `<` in it, nothing in the data can end its element.
        let data = self.data(roster, matchups, fought)?.to_string().replace('<', "\\u003c");
        Ok(include_str!("page.html")
            .replacen("/* style */", include_str!("page.css"), 1)
            .replacen("/* script */", &crate::game::one_script(&SCRIPT), 1)
            .replacen("\"DATA\"", &data, 1))
    }

    /// What the script calls `Data`. Entrants are named by their position in the file.
    fn data(&self, roster: &Roster, matchups: &Matchups, fought: Option<&Fought>) -> Result<Json> {
        let mut mix = matchups.equilibrium(self.time_limit)?;
        mix.sort_by_key(|pick| pick.species);
        let (records, chart) =
            (matchups.records(None), fought.map(|f| f.chart).or(self.chart.as_ref()));
        let merits = records.iter().map(|r| if fought.is_some() { r.wins as f64 } else { r.score });
        let typed = roster.typed().ok().filter(|_| chart.is_some());
        let is_shown =
            |column: &&Column| !(column.implied || (typed.is_some() && is_type(&column.heading)));
        let columns: Vec<_> = roster.columns().iter().filter(is_shown).take(MOST_COLUMNS).collect();
        let entrants = records.iter().zip(ranks(merits)).zip(mix).map(|((record, rank), pick)| {
            let id = record.species;
            let types = typed.iter().flat_map(|facts| facts[id].typing.types()).map(|t| t.index());
            json!({
                "name": roster.name(id), "types": Vec::from_iter(types),
                "cells": Vec::from_iter(columns.iter().map(|column| cell(column, id))),
                "rank": rank, "wins": record.wins, "losses": record.losses, "draws": record.draws,
                "score": record.score, "pick": pick.share, "edge": pick.score,
                "bounds": record.bounds(), "unsure": record.unsure, "estimated": record.estimated,
                "unfinished": record.unfinished,
            })
        });
        let dominated = matchups.dominated().map(|found| {
            let better = matchups.better_against_others(found);
            json!({ "id": found.species.index(), "by": found.by.index(), "better": better })
        });
        let multipliers = |chart: &Chart| -> Vec<Vec<f64>> {
            let row = |row| chart.type_ids().map(|column| chart.multiplier(row, column)).collect();
            chart.type_ids().map(row).collect()
        };
        let (steps, shares) = packing::shares(matchups);
        let counters = packing::counters(matchups, |enemy| match fought {
            Some(fought) => (fought.counters)(enemy),
            None => Ok(matchups.counters(enemy)),
        })?;
        Ok(json!({
            "title": self.title,
            "nouns": roster.nouns(self.noun.as_deref()),
            "fight": fought.is_some(),
            "origin": self.origin,
            "level": fought.map(|_| self.fight_level()).or(self.level),
            "types": chart.map_or(&[][..], Chart::types),
            "chart": chart.map_or(Vec::new(), multipliers),
            "columns": Vec::from_iter(columns.iter().map(|column| &column.heading)),
            "entrants": Vec::from_iter(entrants),
            "steps": steps,
            "shares": shares,
            "doubts": packing::doubts(matchups),
            "counters": counters,
            "notes": Vec::from_iter(matchups.warnings().iter().map(Diagnostic::message)),
            "levels": fought.map_or(&[][..], |fought| &fought.levels),
            "winsByLevel": fought.map_or(&[][..], |fought| &fought.wins_by_level),
            "dominated": Vec::from_iter(dominated),
        }))
    }
}

fn cell(column: &Column, entrant: SpeciesId) -> Json {
    match &column.cells[entrant.index()] {
        Some(Value::Symbol(text)) => json!(text),
        number => json!(number.as_ref().and_then(Value::as_number)),
    }
}
