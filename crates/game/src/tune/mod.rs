//! Searches the designs of a game for the one that best meets some aims.
//!
//! `search` knows only knobs and figures; `designs` makes games of the first, and `trials` the second
//! of their plays. Invariant: the plays that choose a design are not those that measure it.

mod designs;
mod event;
mod model;
mod race;
pub(crate) mod search;
pub(crate) mod space;
mod target;
mod trials;
pub(crate) mod verdict;

use crate::estimate::Estimate;
use crate::figures::Simulation;
use crate::options::Simulate;
use crate::setup::Game;
use crate::vary::{Change, Vary};
use crate::{Error, Result, Value};
use designs::Designs;
use serde::Serialize;
use trials::Trials;
use verdict::Effect;

/// One in so many plays is kept for measuring the choice.
const FRESH: u64 = 5;
/// With fewer plays than this, nothing can be compared.
const LEAST_PLAYS: u64 = 10;

/// What a design should bring about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The best mean score for a player. An unfinished play counts as the worst.
    For(Value),
    /// The least gap between the mean scores of the best seat and the worst.
    Even,
    /// A mean near a value: that of `length`, of a measure such as `gold`, or of one key, as in `gold(ann)`.
    /// Or the [`effect`](crate::EventFigures::effect) of an event's whole fact, as in `drew(ann, ogre)` or `drew(_, ogre)`.
    Near(String, f64),
}

impl std::fmt::Display for Aim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::For(who) => write!(f, "score({who})"),
            Self::Even => f.write_str("gap"),
            Self::Near(name, _) => f.write_str(name),
        }
    }
}

/// What [`Game::tune`] searches, and for what.
///
/// The knobs are the varied facts, and those of `option(Knob, Value)`, for each of which the rules
/// are told one `chosen(Knob, Value)`. A design that breaks a timeless `never` is left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tune {
    /// How the game is played. Its `plays` are the most in all.
    pub simulate: Simulate,
    /// Facts whose values are knobs.
    pub vary: Vec<Vary>,
    /// One [`Aim::For`], or any others. Their misses add up: each as a part of its value, and the gap
    /// and an effect as a part of the range of the scores.
    pub aims: Vec<Aim>,
}

impl Tune {
    /// For one aim, within so many plays by random players.
    pub fn new(aim: Aim, plays: u64) -> Self {
        Self { simulate: Simulate::new(plays), vary: Vec::new(), aims: vec![aim] }
    }
}

/// What [`Game::tune`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// Each knob with its best value.
    pub chosen: Vec<(Value, Value)>,
    /// The figure of the first aim, from fresh plays.
    #[serde(flatten)]
    pub figure: Estimate,
    /// How many plays were played in all.
    pub plays: u64,
    /// The figure of each aim.
    pub aims: Vec<Reached>,
    /// The choice as the lines of a rule file: the facts of `chosen`, and the varied ones.
    #[serde(skip)]
    pub clauses: Vec<String>,
    /// The same, as changes to what the game states.
    #[serde(skip)]
    #[doc(hidden)]
    pub changes: Vec<Change>,
    /// The other designs of the last comparison, the nearest first.
    #[serde(rename = "ties", serialize_with = "as_ties")]
    pub contenders: Vec<Contender>,
    /// The knobs whose values all gave the very same figures.
    pub idle: Vec<Value>,
    /// Those for which luck may explain all the differences.
    pub unclear: Vec<Value>,
    /// How many designs were played.
    pub tried: u64,
    /// Whether every allowed design was in the last comparison.
    pub complete: bool,
    /// The fresh plays of the choice.
    pub fresh: Simulation,
}

/// How near fresh plays came to an aim.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reached {
    /// The aim, as it prints.
    pub aim: String,
    /// The value that was asked for, if one was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
    /// The mean score, the gap, the length, the measure or the effect.
    #[serde(flatten)]
    pub figure: Estimate,
    /// Whether that is the effect of an event.
    #[serde(skip)]
    pub is_effect: bool,
}

/// A design that lost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contender {
    /// Its value for each knob.
    pub chosen: Vec<(Value, Value)>,
    /// Whether the plays cannot tell it from the best.
    pub is_tied: bool,
    /// Its plays in the last comparison.
    pub plays: u64,
}

fn as_ties<S: serde::Serializer>(all: &[Contender], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(all.iter().filter(|it| it.is_tied).map(|it| &it.chosen))
}

impl Game {
    /// What the designs with each knob's first value and with its last would change. This plays nothing.
    #[doc(hidden)]
    pub fn outermost_changes(&self, options: &Tune) -> Result<[Vec<Change>; 2]> {
        let designs = Designs::new(self, &options.vary)?;
        let last = Vec::from_iter(designs.knobs().iter().map(|knob| knob.size - 1));
        Ok([vec![0; last.len()], last].map(|design| designs.changes(&design)))
    }

    /// Searches for the design that best meets some aims, and measures it on fresh plays. The result
    /// depends on the world's seed, but not on its threads.
    ///
    /// ```
    /// use ludolog_game::{Aim, Game, Tune};
    ///
    /// let game = Game::compile(
    ///     "option(bet, Face) :- between(2, 12, Face).
    ///      chance[0](die(D), Face, 1) :- between(1, 2, D), between(1, 6, Face).  over[1].
    ///      score[n](you, 1) :- does[n](die(1), A), does[n](die(2), B), chosen(bet, A + B).",
    /// )?;
    /// let found = game.tune(&Tune::new(Aim::For("you".into()), 40_000))?;
    /// assert_eq!(found.clauses, ["chosen(bet, 7)."]);
    /// # Ok::<(), ludolog_game::Error>(())
    /// ```
    pub fn tune(&self, options: &Tune) -> Result<Tuned> {
        let (plays, aims) = (options.simulate.plays, &options.aims);
        if aims.is_empty() || aims.len() > 1 && aims.iter().any(|aim| matches!(aim, Aim::For(_))) {
            return Err(Error::input(
                "tuning takes one player to play for, or else any other aims",
            ));
        } else if plays < LEAST_PLAYS {
            return Err(Error::input(format!("tuning needs at least {LEAST_PLAYS} plays")));
        }
        let designs = Designs::new(self, &options.vary)?;
        let (mut trials, knobs) = (Trials::new(self, &designs, options)?, designs.knobs());
        let found =
            search::search(&mut trials, &knobs, plays - plays / FRESH, self.settings().seed)?;
        let Some(found) = found else { return Err(designs.all_forbidden(trials.refusal)) };

        let mut simulate = Simulate { seats: trials.seats()?, ..trials.options.clone() };
        (simulate.plays, simulate.keep) =
            ((plays - found.plays).min(plays / 2), options.simulate.keep);
        simulate.moves = options.simulate.moves;
        simulate.events.extend_from_slice(&options.simulate.events);
        simulate.measures.extend_from_slice(&options.simulate.measures);
        let fresh = self
            .with_world(&designs.world(self, &found.best)?)
            .and_then(|game| game.simulate(&simulate));
        let fresh = fresh
            .and_then(Simulation::finished)
            .map_err(|error| designs.blame(&found.best, error))?;
        let aims = trials.reached(&fresh)?;
        let with = |effect| {
            let knobs = designs.chosen(&found.best).into_iter().zip(&found.effects);
            knobs.filter(|it| *it.1 == effect).map(|it| it.0.0).collect()
        };
        let contenders = found.rivals.iter().map(|rival| Contender {
            chosen: designs.chosen(&rival.design),
            is_tied: rival.is_tied,
            plays: rival.plays,
        });
        Ok(Tuned {
            chosen: designs.chosen(&found.best),
            figure: aims[0].figure,
            plays: found.plays + fresh.plays,
            aims,
            clauses: designs.clauses(self, &found.best),
            changes: designs.changes(&found.best),
            contenders: contenders.collect(),
            idle: with(Effect::None),
            unclear: with(Effect::Unclear),
            tried: found.tried as u64,
            complete: found.is_whole,
            fresh,
        })
    }
}
