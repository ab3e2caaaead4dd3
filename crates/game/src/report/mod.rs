//! The report on a simulation: one HTML page that needs nothing beside it.
//!
//! Invariant: users' text reaches the page only as JSON, and the script only ever shows it as text.

mod steps;

use super::estimate::Estimate;
use super::figures::Simulation;
use super::kept::Kept;
use super::play::label;
use super::setup::Game;
use super::vary::Vary;
use crate::Result;
use serde_json::{Value, json};

/// The modules of the page's script, each of which imports only from those before it.
const SCRIPT: [&str; 8] = [
    include_str!("script/data.js"),
    include_str!("script/marks.js"),
    include_str!("script/summary.js"),
    include_str!("script/tables.js"),
    include_str!("script/measures.js"),
    include_str!("script/plays.js"),
    include_str!("script/runs.js"),
    include_str!("script/start.js"),
];

/// A page with each player's score and wins, the lengths of the plays, the moves, the events and the
/// measures, as charts. With several runs, it also compares them.
///
/// ```
/// use ludolog_game::{Game, Report, Simulate};
///
/// let game = Game::compile("legal[n](you, rest). over[n] :- does[n](you, rest).")?;
/// let page = Report::new("Resting").run("", &game.simulate(&Simulate::new(5))?).html();
/// assert!(page.starts_with("<!doctype html>"));
/// # Ok::<(), ludolog_game::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    files: String,
    runs: Vec<Value>,
    knobs: Vec<Value>,
}

impl Report {
    /// A report of no runs so far.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), files: String::new(), runs: Vec::new(), knobs: Vec::new() }
    }

    /// Says what was played: the files of the game, as they were named.
    pub fn files(&mut self, files: impl Into<String>) -> &mut Self {
        self.files = files.into();
        self
    }

    /// Says that the runs are those of the values of a [`Vary`], in order. Two facts make a heat map.
    pub fn varied(&mut self, vary: &Vary) -> &mut Self {
        let knob = |(name, values): (_, &[_])| json!({ "name": name, "values": Vec::from_iter(values.iter().map(label)) });
        self.knobs = vary.knobs().map(knob).collect();
        self
    }

    /// Adds a play of some game to the latest run, to be stepped through.
    pub fn play(&mut self, game: &Game, kept: &Kept) -> Result<&mut Self> {
        if let Some(plays) = self.runs.last_mut().and_then(|run| run["kept"].as_array_mut()) {
            let (steps, ticks) = (steps::of(game, &kept.play)?, kept.play.ticks.len());
            plays.push(
                json!({ "name": kept.name, "number": kept.number, "ticks": ticks, "steps": steps }),
            );
        }
        Ok(self)
    }

    /// Adds a run. Its name tells it from the others, such as the fact that was varied.
    pub fn run(&mut self, name: &str, run: &Simulation) -> &mut Self {
        // An infinite bound becomes `null`.
        let bounded = |it: Estimate| json!({ "mean": it.mean, "low": it.low, "high": it.high, "texts": it.figures() });
        let players = run.players.iter().map(|player| {
            json!({
                "name": label(&player.who), "kind": player.kind.to_string(),
                "wins": player.wins, "score": player.score.map(bounded),
            })
        });
        let moves = run.ranked_moves().into_iter().map(|one| {
            json!({
                "player": label(&one.who), "move": label(&one.choice),
                "offered": one.offered, "chosen": one.chosen, "plays": one.plays,
                "mean": one.mean, "lead": one.lead.map(bounded),
            })
        });
        let events = run.ranked_events().into_iter().map(|one| {
            json!({
                "name": one.name(), "pooled": one.is_pooled, "plays": one.plays, "share": one.share.mean,
                "first": one.first.mean, "firsts": one.first_quantiles.0, "times": one.times,
                "with": one.with.map(bounded), "without": one.without.map(bounded), "effect": one.effect.map(bounded),
            })
        });
        let measures = run.measures.iter().map(|one| {
            json!({
                "name": one.fact().to_string(), "plays": one.plays, "value": one.value.map(bounded),
                "bars": Vec::from_iter(one.histogram.iter().map(|bar| (bar.from, bar.to, bar.plays))),
                "series": Vec::from_iter(one.series.iter().map(|it| (it.at, it.plays, it.mean, it.quantiles.0))),
            })
        });
        let mut verdict = run.verdict();
        verdict.splice(..0, run.repeats.iter().map(ToString::to_string));
        self.runs.push(json!({
            "name": name,
            // A number in JavaScript would lose the last digits.
            "seed": run.seed.to_string(),
            "ticks": run.ticks,
            "plays": run.plays,
            "unfinished": run.unfinished,
            "deadEnds": run.dead_ends,
            "draws": run.draws,
            "partial": run.stopped.is_some(),
            "verdict": verdict,
            "clock": run.clock,
            "gap": run.gap(),
            "meanLength": run.length.as_ref().map(|length| length.mean),
            "lengths": run.length.as_ref().map_or(&[][..], |length| &length.counts),
            "players": Vec::from_iter(players),
            "moves": Vec::from_iter(moves),
            "events": Vec::from_iter(events),
            "measures": Vec::from_iter(measures),
            "kept": [],
        }));
        self
    }

    /// The page.
    pub fn html(&self) -> String {
        // With no `<` in it, nothing in the data can end its element.
        let data = json!({ "title": self.title, "files": self.files, "runs": self.runs, "knobs": self.knobs })
            .to_string()
            .replace('<', "\\u003c");
        include_str!("page.html")
            .replacen("/* style */", include_str!("page.css"), 1)
            .replacen("/* script */", &one_script(&SCRIPT), 1)
            .replacen("\"DATA\"", &data, 1)
    }
}

/// Some modules as one script: they share a scope, so their imports and exports can go.
#[doc(hidden)]
pub fn one_script(modules: &[&str]) -> String {
    let (mut script, mut in_import) = (String::new(), false);
    for line in modules.iter().flat_map(|module| module.split_inclusive('\n')) {
        in_import |= line.starts_with("import ");
        script.extend((!in_import).then(|| line.trim_start_matches("export ")));
        in_import &= !line.contains(';');
    }
    script
}
