//! Every position of a game: the way to its goal, where it gets stuck, and what breaks it.

use super::cheapest::Cheapest;
use super::engine::Engine;
use super::graph::{DEFAULT_POSITIONS, Graph, Job, Pace, Stop, Visited, Walk};
use super::names;
use super::play::{Play, Violation};
use super::roles::Roles;
use super::rules::Rules;
use super::setup::Game;
use crate::{Error, ErrorKind, Result, Source};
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
    /// Whether to stop as soon as the shortest plays to the goal are known.
    pub first: bool,
    /// Makes the shortest play that with the least total of `NAME[n](Amount)`, and of those the
    /// one with the fewest ticks. It does not go with `ticks`.
    pub cost: Option<String>,
}

impl Default for Explore {
    fn default() -> Self {
        Self { goal: None, max_positions: DEFAULT_POSITIONS, ticks: None, first: false, cost: None }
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
    /// play goes on beyond [`Explore::ticks`] or the [first](Explore::first) goal.
    pub complete: bool,
    /// A shortest play to the goal. The ticks of cascades count for no distance.
    pub goal: Option<Play>,
    /// How many shortest plays there are, up to `u64::MAX`, so 1 means that the solution is unique.
    /// It is not known if the work stopped too soon, or if a cascade on the way can go round.
    pub ways: Option<u64>,
    /// The total of [`Explore::cost`] in such a play.
    pub cost: Option<f64>,
    /// Where the goal is out of reach. Only a complete exploration knows.
    pub stuck: Option<Stuck>,
    /// A shortest play that breaks a declaration.
    pub violation: Option<Violation>,
    /// `FILE:LINE` of each rule whose body never held. Called rules and functions are not judged.
    /// After a `violation`, at the first goal or if it `stopped`, none is: this is then empty, and `null` in JSON.
    pub unused: Vec<String>,
    is_judged: bool,
    /// The limit that was reached, or that the host cancelled.
    pub stopped: Option<Error>,
}

impl Serialize for Exploration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Goal<'a> {
            play: &'a Play,
            length: u64,
            ways: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            cost: Option<f64>,
        }
        let goal = self.goal.as_ref().map(|play| Goal {
            play,
            length: play.length(),
            ways: self.ways,
            cost: self.cost,
        });
        let mut map = serializer.serialize_map(Some(9))?;
        map.serialize_entry("positions", &self.positions)?;
        map.serialize_entry("endings", &self.endings)?;
        map.serialize_entry("dead_ends", &self.dead_ends)?;
        map.serialize_entry("depth", &self.depth)?;
        map.serialize_entry("complete", &self.complete)?;
        map.serialize_entry("goal", &goal)?;
        map.serialize_entry("stuck", &self.stuck)?;
        map.serialize_entry("violation", &self.violation)?;
        map.serialize_entry("unused", &self.is_judged.then_some(&self.unused))?;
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
        let all = (options.ticks.unwrap_or(u64::MAX), options.max_positions);
        self.check_sees();
        self.check_scripts(&|_| true, Some(all).filter(|_| !options.first));
        let Some(cost) = &options.cost else { return self.walk(engine, options) };
        if options.ticks.is_some() {
            return Err(Error::usage(
                "a cost does not go with a limit on ticks; to look only as far as the cheapest play, use `Explore::first`",
            ));
        }
        let cheapest = self.cheapest(engine.clone(), cost, options.max_positions)?;
        if options.first && (cheapest.goal.is_some() || cheapest.stopped.is_some()) {
            return Ok(cheapest);
        }
        let found = self.walk(engine, &Explore { first: false, ..options.clone() })?;
        let Exploration { goal, ways, cost, stopped, .. } = cheapest;
        Ok(Exploration { goal, ways, cost, stopped: found.stopped.clone().or(stopped), ..found })
    }

    /// A broken declaration on the way is left to the walk, which finds the shortest play to it.
    fn cheapest(&self, mut engine: Rules, cost: &str, most: u64) -> Result<Exploration> {
        let kind: names::Kind = ("a cost", |arity| arity > 0, "Amount");
        let cost = engine.read_also(names::named(self.world().program(), cost, kind)?.0)?;
        let mut search = Cheapest::default();
        let outcome = search.search(self, &mut engine, cost, most.min(u32::MAX.into()));
        let Cheapest { endings, dead_ends, depth, .. } = search;
        let mut found = Exploration {
            positions: search.positions(),
            endings,
            dead_ends,
            depth,
            ..Exploration::default()
        };
        match outcome.as_ref().map_err(Error::kind) {
            Ok(()) | Err(ErrorKind::Violation) => {}
            Err(ErrorKind::Limit | ErrorKind::Cancelled) => found.stopped = outcome.clone().err(),
            Err(_) => outcome.clone()?,
        }
        if let Some((play, cost, ways)) =
            search.goal(self, &mut engine)?.filter(|_| outcome.is_ok() || found.stopped.is_some())
        {
            (found.goal, found.cost, found.ways) =
                (Some(play), Some(cost), ways.filter(|_| outcome.is_ok()));
        }
        self.warn(engine.take_warnings());
        Ok(found)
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
    let (mut goes_further, mut roles, mut nearest) = (false, Roles::of(game), None);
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
        nearest = nearest.or(reached.then_some(depth));
        // A cascade at the distance of the goal can be another way to it.
        let is_past = options.first && nearest.is_some_and(|goal| depth > goal || !turn.settles);
        let is_furthest = is_past || options.ticks == Some(depth as u64) && !turn.settles;
        goes_further |= is_furthest && !reached && !turn.is_last();
        Ok(Visited { goes_on: !reached && !is_furthest, kept: size_of_val(&goals[..]) })
    })?;
    (found.positions, found.depth) = (graph.len() as u64, graph.depth() as u64);
    game.warn(roles.warnings(game));
    let unused = engine.unused();
    found.goal = goals.first().map(|&at| graph.replay(game, engine, at as usize)).transpose()?;
    let known = nearest.filter(|&depth| graph.is_whole_to(depth));
    found.ways = known.and_then(|depth| graph.ways(&goals, depth));
    match stop {
        Some(Stop::Cut(_)) if options.first && known.is_some() => {}
        None if options.first && known.is_some() && goes_further => {}
        Some(Stop::Broken(violation)) => found.violation = Some(violation),
        Some(Stop::Cut(error)) => found.stopped = Some(error),
        None if goes_further => (found.unused, found.is_judged) = (unused, true),
        None => {
            let reversed = match graph.reverse(game, engine, size_of_val(&goals[..])) {
                Ok(reversed) => reversed,
                Err(error) => return Ok(Exploration { stopped: Some(error), ..found }),
            };
            let mut stuck = vec![true; graph.len()];
            (found.unused, found.is_judged) = (unused, true);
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
