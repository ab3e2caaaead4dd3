//! What a simulation found, as data and in words.

use super::estimate::{Estimate, rounded};
use super::kept::{Kept, Repeats};
use super::options::Player;
use super::play::{ByPlayer, Violation};
use super::watch::{EventFigures, MeasureFigures};
use crate::{Error, Result, Value};
use ordered_float::OrderedFloat;
use serde::{Serialize, Serializer};
use std::cmp::Reverse;

/// A verdict spells out so many edges.
const MOST_EDGES: usize = 12;

/// What [`Game::simulate`](super::Game::simulate) found. Scores, lengths and moves are those of
/// the plays that finished. A share is a count over all the `plays`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Simulation {
    /// How many plays were played.
    pub plays: u64,
    /// How many of them reached a dead end, or the most ticks.
    pub unfinished: u64,
    /// How many of those reached a dead end.
    #[serde(skip)]
    pub dead_ends: u64,
    /// How many ended with a shared highest score.
    pub draws: u64,
    /// How many ticks they took.
    pub length: Option<Length>,
    /// What played them.
    pub engine: &'static str,
    /// Everyone who had a legal move or a score, in the total order.
    #[serde(serialize_with = "by_player")]
    pub players: Vec<PlayerFigures>,
    /// The lead of the best seat over the next, real or not.
    #[serde(skip)]
    pub edge: Option<Edge>,
    /// That over the worst.
    #[serde(skip)]
    pub(super) widest: Option<Edge>,
    /// Of all pairs of seats, those in which one really leads, the best seat first. A fair game has
    /// any at most one time in twenty, also in all the runs of a [`Vary`](super::Vary) together.
    pub edges: Vec<Edge>,
    /// An outcome with less than this chance may not have come up. It is 0 if nothing was random.
    pub unseen: f64,
    /// The seed that gives these plays.
    #[serde(skip)]
    pub seed: u64,
    /// The most ticks that a play was given.
    #[serde(skip)]
    pub ticks: u64,
    /// How the searches of a hidden game fared, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guesses: Option<Guesses>,
    /// Each player's moves in the total order, if they were counted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<MoveFigures>,
    /// The relation that told time and length, unless the ticks did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// Each fact of the [events](super::Simulate::events) that held in any play, finished or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventFigures>,
    /// Those of them that begin with a player, pooled over the seats. Each seat of a play counts
    /// as one play, and the first column is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pooled: Vec<EventFigures>,
    /// Each key of the [measures](super::Simulate::measures), in all plays.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub measures: Vec<MeasureFigures>,
    /// What the first play that went on too long kept doing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeats>,
    /// The plays that were [kept](super::Simulate::keep).
    #[serde(skip)]
    pub kept: Vec<Kept>,
    /// What each rule has cost, the costliest first, if the world's settings ask for a
    /// [`profile`](ludolog_rules::Settings::profile).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub profile: Vec<super::RuleShare>,
    /// The first play that breaks a declaration. With one, no play is counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
    /// The limit that was reached, or that the host cancelled. The figures cover the plays so far.
    #[serde(skip)]
    pub stopped: Option<Error>,
}

impl Simulation {
    /// This, if all plays were played. Otherwise, why they were not.
    pub fn finished(mut self) -> Result<Self> {
        let broken = self.violation.take().map(|violation| violation.error);
        broken.or(self.stopped.take()).map_or(Ok(self), Err)
    }

    /// Says in a few sentences which edges are real, and what the plays may have missed.
    pub fn verdict(&self) -> Vec<String> {
        [self.leads(), vec![self.missed()]].concat()
    }

    /// A sentence for each real edge, or else one for the widest lead.
    #[doc(hidden)]
    pub fn leads(&self) -> Vec<String> {
        let edges = self.edges.iter().chain(self.widest.iter().filter(|_| self.edges.is_empty()));
        let mut lines = Vec::from_iter(edges.take(MOST_EDGES).map(Edge::to_string));
        if self.edges.len() > MOST_EDGES {
            lines.push(format!("{} more edges are real.", self.edges.len() - MOST_EDGES));
        }
        lines
    }

    #[doc(hidden)]
    pub fn missed(&self) -> String {
        match 1.0 / self.unseen {
            f64::INFINITY => "Nothing was left to chance, so every play is the same.".into(),
            ..2.0 => "So few plays may miss even a likely outcome.".into(),
            odds => format!(
                "An outcome rarer than 1 in {} plays may not have come up.",
                rounded(odds.floor())
            ),
        }
    }

    /// How far the best seat is ahead of the worst, if each unfinished play widened that.
    pub(super) fn gap(&self) -> Option<f64> {
        self.widest.as_ref().map(|edge| edge.at_worst.unwrap_or(edge.lead.mean))
    }

    /// The moves, from the highest lower bound of a lead down. Those never made come last.
    pub fn ranked_moves(&self) -> Vec<&MoveFigures> {
        let mut moves = Vec::from_iter(&self.moves);
        moves.sort_by_key(|one| Reverse(one.lead.map(|lead| OrderedFloat(lead.low))));
        moves
    }

    /// The pooled events and then the others, each from the highest lower bound of an effect down. Those
    /// without one come last, the earliest first.
    pub fn ranked_events(&self) -> Vec<&EventFigures> {
        let mut events = Vec::from_iter(self.pooled.iter().chain(&self.events));
        let low = |one: &EventFigures| one.effect.map(|effect| OrderedFloat(effect.low));
        events.sort_by_key(|one| (!one.is_pooled, Reverse(low(one)), OrderedFloat(one.first.mean)));
        events
    }

    /// The figures of one player.
    pub fn player(&self, who: impl Into<Value>) -> Option<&PlayerFigures> {
        let who = who.into();
        self.players.iter().find(|player| player.who == who)
    }
}

fn by_player<S: Serializer>(players: &[PlayerFigures], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Figures {
        wins: u64,
        mean: Option<f64>,
        low: Option<f64>,
        high: Option<f64>,
    }
    let figures = |&PlayerFigures { wins, score, .. }: &PlayerFigures| {
        let part = |of: fn(Estimate) -> f64| score.map(of);
        Figures { wins, mean: part(|s| s.mean), low: part(|s| s.low), high: part(|s| s.high) }
    };
    ByPlayer(players.iter().map(|player| (&player.who, figures(player)))).serialize(serializer)
}

/// How often the searching players of a hidden game found positions that fit their views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Guesses {
    /// Their choices among several moves.
    pub moves: u64,
    /// Those for which they found none in time, and so moved at random.
    pub blind: u64,
}

/// The lengths of the finished plays, in ticks or by their clock.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Length {
    /// Their mean.
    pub mean: f64,
    /// The shortest.
    pub min: u64,
    /// The longest.
    pub max: u64,
    /// Each length that came up, in order, with its number of plays.
    #[serde(skip)]
    pub counts: Vec<(u64, u64)>,
}

/// How one player did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerFigures {
    /// The player.
    pub who: Value,
    /// How it chose.
    pub kind: Player,
    /// How often its score was the highest alone. A lone player needs more than 0.
    pub wins: u64,
    /// How often its score was below 0, which is that of a seat that takes no part.
    #[doc(hidden)]
    pub below_zero: u64,
    /// Its mean score, if any play finished.
    pub score: Option<Estimate>,
}

/// How far one player's score is ahead of another's, play by play.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The player with the higher mean score.
    #[serde(rename = "player")]
    pub who: Value,
    /// The other.
    pub over: Value,
    /// The difference in the plays that finished. Its bounds hold for all pairs of seats at once,
    /// however the unfinished plays would have ended. The edge is real if the lower is above 0.
    #[serde(flatten, serialize_with = "as_lead")]
    pub lead: Estimate,
    /// Whether the two had the same score in each finished play.
    #[serde(skip)]
    pub(super) is_level: bool,
    /// The greatest that the difference could be with the unfinished plays, if there are any.
    #[serde(skip)]
    pub(super) at_worst: Option<f64>,
}

fn as_lead<S: Serializer>(
    lead: &(impl Into<Option<Estimate>> + Copy),
    to: S,
) -> Result<S::Ok, S::Error> {
    let part = |of: fn(Estimate) -> f64| (*lead).into().map(of);
    to.collect_map([
        ("lead", part(|it| it.mean)),
        ("low", part(|it| it.low)),
        ("high", part(|it| it.high)),
    ])
}

/// Says in a sentence whether the edge is real.
impl std::fmt::Display for Edge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { who, over, lead, .. }, [mean, low, high]) = (self, self.lead.figures());
        let (play, doubt) = match self.at_worst {
            Some(_) => ("finished play", "which luck or the unfinished plays could reverse"),
            None => ("play", "which may be luck"),
        };
        let bounds = if lead.low < lead.high {
            format!(" (95% bounds {low} to {high})")
        } else {
            String::new()
        };
        if !lead.low.is_finite() && self.at_worst.is_some() {
            let doubt = "and the rules do not show how much the unfinished plays could score";
            write!(f, "No edge shows: {who} leads {over} by {mean} a {play}, {doubt}.")
        } else if !lead.low.is_finite() {
            write!(f, "Too few plays finished to compare {who} with {over}.")
        } else if lead.low > 0.0 {
            write!(f, "{who} has a real edge over {over}: {mean} a {play}{bounds}.")
        } else if self.is_level {
            write!(f, "{who} and {over} scored the same in every {play}{bounds}.")
        } else {
            write!(f, "No edge shows: {who} leads {over} by {mean} a {play}, {doubt}{bounds}.")
        }
    }
}

/// How one player's move fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveFigures {
    /// The player.
    #[serde(rename = "player")]
    pub who: Value,
    /// The move.
    #[serde(rename = "move")]
    pub choice: Value,
    /// In how many ticks it was legal.
    pub offered: u64,
    /// In how many it was made.
    pub chosen: u64,
    /// The player's mean score in the plays in which it was made.
    pub mean: Option<f64>,
    /// How many plays those are.
    pub plays: u64,
    /// That mean, less the player's over all finished plays.
    #[serde(flatten, serialize_with = "as_lead")]
    pub lead: Option<Estimate>,
}
