//! Every position of a game: the way to its goal, where it gets stuck, and what breaks it.

use super::engine::Engine;
use super::graph::{DEFAULT_POSITIONS, Graph, Job, Pace, Stop, Visited, Walk};
use super::play::{Play, Violation};
use super::roles::Roles;
use super::rules::Rules;
use super::setup::Game;
use crate::{Error, Result, Source};
use serde::ser::SerializeMap;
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
#[derive(Clone, Debug, Default)]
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
    /// A shortest play to the goal. The ticks of cascades count for no distance.
    pub goal: Option<Play>,
    /// Where the goal is out of reach. Only a complete exploration knows.
    pub stuck: Option<Stuck>,
    /// A shortest play that breaks a declaration.
    pub violation: Option<Violation>,
    /// `FILE:LINE` of each rule whose body never held. Called rules and functions are not judged.
    /// After a `violation`, or if it `stopped`, none is: this is then empty, and `null` in JSON.
    pub unused: Vec<String>,
    /// The limit that was reached, or that the host cancelled.
    pub stopped: Option<Error>,
}

impl Serialize for Exploration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Goal<'a> {
            play: &'a Play,
            length: u64,
        }
        let goal = self.goal.as_ref().map(|play| Goal { play, length: play.length() });
        let is_judged = self.violation.is_none() && self.stopped.is_none();
        let mut map = serializer.serialize_map(Some(9))?;
        map.serialize_entry("positions", &self.positions)?;
        map.serialize_entry("endings", &self.endings)?;
        map.serialize_entry("dead_ends", &self.dead_ends)?;
        map.serialize_entry("depth", &self.depth)?;
        map.serialize_entry("complete", &self.complete)?;
        map.serialize_entry("goal", &goal)?;
        map.serialize_entry("stuck", &self.stuck)?;
        map.serialize_entry("violation", &self.violation)?;
        map.serialize_entry("unused", &is_judged.then_some(&self.unused))?;
        map.end()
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
        let engine = Rules::new(self.world().clone(), self.names, options.goal.as_ref())?;
        self.warn_of_one_seed();
        self.walk(engine, options)
    }
}

impl Job for Explore {
    type Output = Exploration;
    const WATCHES: bool = true;

    fn run<E: Engine>(&self, game: &Game, engine: &mut E, pace: Pace<E>) -> Result<Exploration> {
        let walk = Walk {
            max_positions: self.max_positions,
            every_edge: false,
            watch: Self::WATCHES,
            pace,
        };
        explore(game, engine, walk, self)
    }
}

fn explore<E: Engine>(
    game: &Game,
    engine: &mut E,
    walk: Walk<E>,
    options: &Explore,
) -> Result<Exploration> {
    let (mut found, mut goals, mut scores) = (Exploration::default(), Vec::new(), Vec::new());
    let (mut goes_further, mut roles) = (false, Roles::of(game));
    let (mut graph, stop) = Graph::walk(game, engine, walk, |engine, turn, at, depth| {
        if turn.over {
            // A mistake in the scores is worth finding too.
            engine.scores(&mut scores)?;
        }
        roles.review(engine, turn, &scores, depth as u64);
        found.endings += u64::from(turn.over);
        found.dead_ends += u64::from(turn.is_last() && !turn.over);
        let reached = engine.goal()?.unwrap_or(turn.over);
        goals.extend(reached.then_some(at as u32));
        let is_furthest = options.ticks == Some(depth as u64) && !turn.settles;
        goes_further |= is_furthest && !reached && !turn.is_last();
        Ok(Visited { goes_on: !reached && !is_furthest, kept: size_of_val(&goals[..]) })
    })?;
    (found.positions, found.depth) = (graph.len() as u64, graph.depth() as u64);
    game.warn(roles.warnings(game));
    let unused = engine.unused();
    found.goal = goals.first().map(|&at| graph.replay(game, engine, at as usize)).transpose()?;
    match stop {
        Some(Stop::Broken(violation)) => found.violation = Some(violation),
        Some(Stop::Cut(error)) => found.stopped = Some(error),
        None if goes_further => found.unused = unused,
        None => {
            let reversed = match graph.reverse(game, engine, size_of_val(&goals[..])) {
                Ok(reversed) => reversed,
                Err(error) => return Ok(Exploration { stopped: Some(error), ..found }),
            };
            let mut stuck = vec![true; graph.len()];
            found.unused = unused;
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
