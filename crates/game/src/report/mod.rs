//! The report on a simulation: one HTML page that needs nothing beside it.
//!
//! Invariant: users' text reaches the page only as JSON, and the script only ever shows it as text.

use super::estimate::Estimate;
use super::figures::Simulation;
use super::play::label;
use serde_json::{Value, json};

/// A page with each player's score and wins, the lengths of the plays and the moves, as charts.
/// With several runs, it also compares them.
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
}

impl Report {
    /// A report of no runs so far.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), files: String::new(), runs: Vec::new() }
    }

    /// Says what was played: the files of the game, as they were named.
    pub fn files(&mut self, files: impl Into<String>) -> &mut Self {
        self.files = files.into();
        self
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
            "verdict": run.verdict(),
            "gap": run.gap(),
            "meanLength": run.length.as_ref().map(|length| length.mean),
            "lengths": run.length.as_ref().map_or(&[][..], |length| &length.counts),
            "players": Vec::from_iter(players),
            "moves": Vec::from_iter(moves),
        }));
        self
    }

    /// The page.
    pub fn html(&self) -> String {
        // With no `<` in it, nothing in the data can end its element.
        let data = json!({ "title": self.title, "files": self.files, "runs": self.runs })
            .to_string()
            .replace('<', "\\u003c");
        include_str!("page.html")
            .replacen("/* style */", include_str!("page.css"), 1)
            .replacen("/* script */", include_str!("page.js"), 1)
            .replacen("\"DATA\"", &data, 1)
    }
}
