//! Every position of a game: the way to its goal, where it gets stuck, and what breaks it.

use super::engine::Engine;
use super::graph::{DEFAULT_POSITIONS, Graph, Stop, Walk};
use super::play::{Play, Violation};
use super::roles::Roles;
use super::rules::Rules;
use super::setup::Game;
use crate::{Error, Result, Source};
use serde::{Serialize, Serializer};

/// What [`Game::explore`] looks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explore {
    /// A rule's body that says where the game is won. Without one, the goal is any ending.
    pub goal: Option<Source>,
    /// The most positions to visit. 2,000,000 by default.
    pub max_positions: u64,
    /// Follows each play for only so many ticks, for a game that is too large to explore whole.
    pub ticks: Option<u64>,
}

impl Default for Explore {
    fn default() -> Self {
        Self { goal: None, max_positions: DEFAULT_POSITIONS, ticks: None }
    }
}

/// What [`Game::explore`] found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// How many positions can be reached.
    pub positions: u64,
    /// How many of them are `over`.
    pub endings: u64,
    /// How many are not over, and offer no move or roll.
    pub dead_ends: u64,
    /// The greatest distance from the start.
    pub depth: u64,
    /// Whether every position was visited. If not, there is a `violation`, or it `stopped`, or a
    /// play goes on beyond [`Explore::ticks`].
    pub complete: bool,
    /// A shortest play to the goal.
    #[serde(serialize_with = "as_object")]
    pub goal: Option<Play>,
    /// Where the goal is out of reach. Only a complete exploration knows.
    pub stuck: Option<Stuck>,
    /// A shortest play that breaks a declaration.
    pub violation: Option<Violation>,
    /// `FILE:LINE` of each rule whose body never held. Called rules and functions are not judged.
    pub unused: Vec<String>,
    /// The limit that was reached, or that the host cancelled.
    #[serde(skip)]
    pub stopped: Option<Error>,
}

fn as_object<S: Serializer>(play: &Option<Play>, serializer: S) -> Result<S::Ok, S::Error> {
    match play {
        Some(play) => serializer.collect_map([("play", play)]),
        None => serializer.serialize_none(),
    }
}

/// The positions from which the goal cannot be reached.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stuck {
    /// How many there are.
    pub positions: u64,
    /// A shortest play into one.
    pub play: Option<Play>,
}

impl Game {
    /// Visits every position, breadth first and through every outcome of chance. It does not go on
    /// from an ending, or from where the goal holds.
    pub fn explore(&self, options: &Explore) -> Result<Exploration> {
        let mut engine = Rules::new(self.world().clone(), self.names, options.goal.as_ref())?;
        self.warn_of_one_seed();
        let most = options.max_positions;
        let found =
            self.walk_circuit(&mut engine, (most, true), |engine| explore(self, engine, options))?;
        found.map_or_else(|| explore(self, &mut engine, options), Ok)
    }
}

fn explore(game: &Game, engine: &mut impl Engine, options: &Explore) -> Result<Exploration> {
    let (mut found, mut goals, mut scores) = (Exploration::default(), Vec::new(), Vec::new());
    let walk = Walk { max_positions: options.max_positions, every_edge: false, watch: true };
    let (mut goes_further, mut roles) = (false, Roles::of(game));
    let (mut graph, stop) = Graph::walk(game, engine, &walk, |engine, turn, at, depth| {
        if turn.over {
            // A mistake in the scores is worth finding too.
            engine.scores(&mut scores)?;
        }
        roles.review(engine, turn, &scores, depth as u64);
        found.endings += u64::from(turn.over);
        found.dead_ends += u64::from(turn.is_last() && !turn.over);
        let reached = engine.goal()?.unwrap_or(turn.over);
        goals.extend(reached.then_some(at as u32));
        let is_furthest = options.ticks == Some(depth as u64);
        goes_further |= is_furthest && !reached && !turn.is_last();
        Ok(!reached && !is_furthest)
    })?;
    (found.positions, found.depth) = (graph.len() as u64, graph.depth() as u64);
    game.warn(roles.warnings(game));
    found.unused = engine.unused();
    found.goal = goals.first().map(|&at| graph.replay(game, engine, at as usize)).transpose()?;
    match stop {
        Some(Stop::Broken(violation)) => found.violation = Some(violation),
        Some(Stop::Cut(error)) => found.stopped = Some(error),
        None if goes_further => {}
        None => {
            let (reversed, mut stuck) = (graph.reverse(), vec![true; graph.len()]);
            for &goal in &goals {
                reversed.flood(goal as usize, |at| std::mem::take(&mut stuck[at]));
            }
            let first = stuck.iter().position(|&stuck| stuck);
            let play = first.map(|at| graph.replay(game, engine, at)).transpose()?;
            let positions = stuck.iter().filter(|&&stuck| stuck).count() as u64;
            (found.stuck, found.complete) = (Some(Stuck { positions, play }), true);
        }
    }
    Ok(found)
}
