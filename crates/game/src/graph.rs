//! Visits every position once, breadth first, and keeps the moves between them.
//!
//! Positions are numbered as they are found, so the first that has a property is a nearest one.
//! In a game with cascades, callers know them by the order of their visits, of which the same is true.
//! Each costs its packed bytes, about 35 more, and 4 for each move out of it.

use super::cascades::{self, Order};
use super::engine::Engine;
use super::known::{Known, part};
use super::memory::beyond;
use super::play::{Play, Violation};
use super::setup::Game;
use super::state::Turn;
use super::ways;
use crate::{Diagnostic, Error, ErrorKind, Result};

/// The most positions that are visited unless the caller says otherwise.
pub(super) const DEFAULT_POSITIONS: u64 = 2_000_000;

/// The most combinations of moves and rolls in one position.
pub(super) const MAX_COMBINATIONS: u32 = 10_000_000;

/// So many positions are reported at a time.
const REPORTED: usize = 64;

/// How a walk is made.
pub(super) struct Walk<'a, E> {
    pub max_positions: u64,
    /// Whether a position keeps an edge for each combination, or one for each position that follows.
    pub every_edge: bool,
    /// Whether to look out for rules that never fire.
    pub watch: bool,
    pub pace: Pace<'a, E>,
}

/// Is told at each position how many ticks a walk has played, and about how many more it will play
/// at this distance from the start. Its error is the walk's.
pub(super) type Pace<'a, E> = &'a mut dyn FnMut(&E, u64, u64) -> Result<()>;

/// Work that visits every position, with whichever engine.
pub(super) trait Job {
    type Output;
    /// Whether it looks out for rules that never fire.
    const WATCHES: bool;

    fn run<E: Engine>(&self, game: &Game, engine: &mut E, pace: Pace<E>) -> Result<Self::Output>;
}

/// What a visitor says of a position.
pub(super) struct Visited {
    /// Whether to go on from there.
    pub goes_on: bool,
    /// The bytes that it needs for all that it has seen.
    pub kept: usize,
}

/// Why a walk ended early.
pub(super) enum Stop {
    Broken(Violation),
    /// A limit was reached, or the host cancelled.
    Cut(Error),
}

/// The position that one was first reached from, and by which combination.
pub(super) type Origin = (u32, u32);

#[derive(Default)]
pub(super) struct Graph {
    known: Known,
    origins: Vec<Origin>,
    /// The edges of the positions that have been left, and where those of each end.
    edges: Vec<u32>,
    edge_ends: Vec<usize>,
    /// The edges that stand for several combinations, each with how many.
    repeats: Vec<(usize, u32)>,
    /// Once every position that was found has been visited: below which distance none is missing.
    whole: Option<usize>,
    /// The first position at each distance from the start.
    levels: Vec<usize>,
    /// Present if the game has cascades.
    order: Option<Order>,
}

impl Graph {
    /// Calls `visit` at each position, with its number and distance. Unless the walk is to `watch`,
    /// that may change the turn, and so a broken declaration comes with no play.
    /// The engine keeps the words of the graph, so that it can [`replay`](Self::replay).
    pub fn walk<E: Engine>(
        game: &Game,
        engine: &mut E,
        mut walk: Walk<E>,
        mut visit: impl FnMut(&mut E, &mut Turn, usize, usize) -> Result<Visited>,
    ) -> Result<(Self, Option<Stop>)> {
        let (mut graph, mut last) = (Self::default(), None);
        let filled = graph.fill(game, engine, &mut walk, &mut visit, &mut last);
        engine.reserve(game.settings().reserved);
        if let (Some((from, _)), Ok(())) = (last, game.go_on()) {
            engine.abandon((from + 1..graph.len()).map(|at| graph.known.get(at)));
        }
        let stop = match filled {
            Ok(()) => None,
            Err(error) => Some(match error.kind() {
                ErrorKind::Limit | ErrorKind::Cancelled => Stop::Cut(error),
                ErrorKind::Violation => {
                    let play = match last.filter(|_| walk.watch) {
                        Some((from, step)) => {
                            replay(game, engine, |at| graph.origins[at], from, step)?
                        }
                        None => game.empty_play(0, game.settings().seed),
                    };
                    Stop::Broken(Violation { error, play })
                }
                _ => return Err(error),
            }),
        };
        game.warn(engine.take_warnings());
        Ok((graph, stop))
    }

    /// `last` is kept at the position in hand, with the combination that is being tried there.
    fn fill<E: Engine>(
        &mut self,
        game: &Game,
        engine: &mut E,
        walk: &mut Walk<E>,
        visit: &mut impl FnMut(&mut E, &mut Turn, usize, usize) -> Result<Visited>,
        last: &mut Option<(usize, Option<u32>)>,
    ) -> Result<()> {
        let (mut turn, mut picks, mut bytes) = (Turn::default(), Vec::new(), Vec::new());
        let most = walk.max_positions.clamp(1, u32::MAX.into()) as usize;
        engine.start(game.settings().seed)?;
        if walk.watch {
            engine.watch()?;
        }
        engine.key(&mut bytes);
        self.order = game.names.settle.map(|_| Order::default());
        self.add(&bytes, (0, 0), 0);
        self.order.iter_mut().for_each(|order| order.add(None));
        let (first_tick, mut depth, mut limit, mut own) = (engine.tick(), 0, None, Vec::new());
        let (mut ticks, mut whole) = (0, usize::MAX);
        while let Some(from) = self.next() {
            game.go_on()?;
            *last = Some((from, None));
            let tick = match &self.order {
                Some(order) => {
                    depth = order.depth;
                    let coming = [from].into_iter().chain(order.coming());
                    engine.prefetch(coming.map(|at| self.known.get(at)));
                    order.ticks(from)
                }
                None => {
                    depth += usize::from(self.levels.get(depth + 1) == Some(&from));
                    engine.prefetch((from..self.len()).map(|at| self.known.get(at)));
                    depth as u64
                }
            };
            if from > 0 {
                engine.unpack(self.known.get(from), first_tick + tick);
            }
            engine.turn(&mut turn)?;
            if let Some(order) = &mut self.order {
                if !order.admits(from, turn.settles) {
                    continue;
                } else if let Some(first) = order.overdue(from).filter(|_| turn.settles) {
                    *last = Some((first, None));
                    return Err(cascades::too_long(game.world().program()));
                }
            }
            let visits = self.edge_ends.len();
            // Past a limit, the positions that were found are still looked at.
            let Visited { goes_on, kept } = visit(engine, &mut turn, visits, depth)?;
            let leaves = goes_on && !turn.is_last() && limit.is_none();
            let (mut count, first_edge) =
                (if leaves { combinations(&turn)? } else { 0 }, self.edges.len());
            if leaves
                && let Err(error) = game.keep(engine, self.memory() + kept + 4 * count as usize)
            {
                (limit, count) = (Some(error), 0);
            }
            let ahead = (self.within(depth) - from) as u64 * u64::from(count);
            (walk.pace)(engine, ticks, ahead.min((most - self.len()) as u64))?;
            ticks += u64::from(count);
            let frame = (count > 0).then(|| engine.frame()).transpose()?;
            for number in 0..count {
                game.go_on()?;
                *last = Some((from, Some(number)));
                if !engine.recall(number)? {
                    frame.iter().filter(|_| number > 0).for_each(|frame| engine.restore(frame));
                    turn.combination(number, &mut picks);
                    engine.advance(&turn, &picks)?;
                    engine.key(&mut bytes);
                } else if let Some(keys) = engine.coming() {
                    self.known.prefetch(keys);
                }
                let known = self.known.find(engine.recalled().unwrap_or(&bytes));
                if known.is_none() {
                    limit = match self.len() < most {
                        true => game.keep(engine, self.memory() + kept).err(),
                        false => Some(beyond(format!("{most} positions"), "max_positions")),
                    };
                    if limit.is_some() {
                        break;
                    }
                    engine.confirm()?;
                }
                engine.notice(known.is_none())?;
                let (key, origin) = (engine.recalled().unwrap_or(&bytes), (from as u32, number));
                let to = known.unwrap_or_else(|| {
                    self.order.iter_mut().for_each(|order| order.add(Some((from, turn.settles))));
                    self.add(key, origin, depth + usize::from(!turn.settles))
                });
                self.edges.push(to);
            }
            if limit.is_some() && goes_on && !turn.is_last() {
                self.edges.truncate(first_edge);
                whole = whole.min(depth + usize::from(!turn.settles));
            } else if !walk.every_edge {
                own.clear();
                own.extend(self.edges.drain(first_edge..));
                own.sort_unstable();
                for same in own.chunk_by(u32::eq) {
                    if same.len() > 1 {
                        self.repeats.push((self.edges.len(), same.len() as u32));
                    }
                    self.edges.push(same[0]);
                }
            }
            self.edge_ends.push(self.edges.len());
            if (visits + 1).is_multiple_of(REPORTED) {
                game.report(REPORTED as u64);
            }
        }
        game.report((self.len() % REPORTED) as u64);
        self.order.iter().for_each(|order| order.renumber(&mut self.edges));
        self.whole = Some(whole);
        limit.map_or(Ok(()), Err)?;
        let Some(order) = &self.order else { return Ok(()) };
        let Some(trapped) = order.first_trapped(|at| self.after(at)) else { return Ok(()) };
        *last = Some((order.found_as(trapped), None));
        Err(cascades::circular(game.world().program()))
    }

    /// The position to look at next.
    fn next(&mut self) -> Option<usize> {
        match &mut self.order {
            Some(order) => order.next(),
            None => Some(self.edge_ends.len()).filter(|&at| at < self.len()),
        }
    }

    pub fn memory(&self) -> usize {
        let order = self.order.as_ref().map_or(0, Order::memory);
        let edges = 4 * self.edges.len() + 16 * self.repeats.len();
        order + self.known.memory() + 16 * self.len() + 8 * self.levels.len() + edges
    }

    fn add(&mut self, bytes: &[u8], origin: Origin, depth: usize) -> u32 {
        self.levels.extend((depth == self.levels.len()).then_some(self.len()));
        self.origins.push(origin);
        self.known.add(bytes)
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// The greatest distance from the start.
    pub fn depth(&self) -> usize {
        self.levels.len().saturating_sub(1)
    }

    /// How many positions are no further from the start than this.
    pub fn within(&self, depth: usize) -> usize {
        self.levels.get(depth.saturating_add(1)).copied().unwrap_or(self.len())
    }

    /// Whether every position that was found has been visited, as it is also at a limit on their number.
    pub fn is_looked_at(&self) -> bool {
        self.whole.is_some()
    }

    /// Whether all the positions up to some distance are known, with all the ways to them.
    pub fn is_whole_to(&self, depth: usize) -> bool {
        self.whole.is_some_and(|whole| depth < whole)
    }

    /// The number of shortest plays to the `goals` at a distance up to which it is whole.
    pub fn ways(&self, goals: &[u32], depth: usize) -> Option<u64> {
        let count = self.within(depth);
        let steps = |from: usize| {
            let level = self.levels.partition_point(|&first| first <= from) - 1;
            let settles = self.order.as_ref().is_some_and(|order| order.settles(from));
            let least = if settles { self.levels[level] } else { self.within(level) };
            let first = self.edge_ends[from] - self.after(from).len();
            let edges = (first..)
                .zip(self.after(from))
                .filter(move |edge| (least..count).contains(&(*edge.1 as usize)));
            edges.map(|(at, &to)| {
                let repeat = self.repeats.binary_search_by_key(&at, |repeat| repeat.0);
                (to as usize, repeat.map_or(1, |at| self.repeats[at].1.into()))
            })
        };
        ways::count(count, goals.iter().map(|&at| at as usize).filter(|&at| at < count), steps)
    }

    /// Whether any of the positions that it has looked at can repeat.
    pub fn has_cycles(&self) -> bool {
        ways::count(self.len(), 0..self.len(), |at| {
            self.after(at).iter().map(|&to| (to as usize, 1))
        })
        .is_none()
    }

    /// Frees the positions themselves.
    pub fn forget_keys(&mut self) {
        self.known.free();
    }

    /// The positions that follow one that has been visited.
    pub fn after(&self, at: usize) -> &[u32] {
        part(&self.edges, &self.edge_ends, at)
    }

    /// Frees the positions themselves, and gives the edges turned round, if they fit beside so many
    /// bytes that the caller has `kept`.
    pub fn reverse(
        &mut self,
        game: &Game,
        engine: &mut impl Engine,
        kept: usize,
    ) -> Result<Reversed> {
        self.forget_keys();
        game.keep(engine, kept + 32 * self.len() + 8 * self.edges.len())?;
        engine.reserve(game.settings().reserved);
        let mut ends = vec![0; self.len()];
        self.edges.iter().for_each(|&to| ends[to as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut edges = vec![0; self.edges.len()];
        for (from, &to) in
            (0..self.len()).flat_map(|at| self.after(at).iter().map(move |to| (at, to)))
        {
            edges[ends[to as usize]] = from as u32;
            ends[to as usize] += 1;
        }
        Ok(Reversed { edges, ends })
    }

    /// A shortest play into a position.
    pub fn replay(&self, game: &Game, engine: &mut impl Engine, to: usize) -> Result<Play> {
        replay(
            game,
            engine,
            |at| self.origins[at],
            self.order.as_ref().map_or(to, |it| it.found_as(to)),
            None,
        )
    }
}

/// The play into a position as it was found, and `then` one more combination, which is not played.
pub(super) fn replay(
    game: &Game,
    engine: &mut impl Engine,
    origin: impl Fn(usize) -> Origin,
    mut to: usize,
    then: Option<u32>,
) -> Result<Play> {
    let mut numbers = Vec::from_iter(then);
    while to > 0 {
        numbers.push(origin(to).1);
        to = origin(to).0 as usize;
    }
    engine.stop_listening();
    engine.start(game.settings().seed)?;
    let mut play = game.empty_play(engine.tick(), game.settings().seed);
    let (mut turn, mut picks) = (Turn::default(), Vec::new());
    while let Some(number) = numbers.pop() {
        engine.turn(&mut turn)?;
        turn.combination(number, &mut picks);
        play.push(engine, turn.done(&picks));
        play.cascading += u64::from(turn.settles);
        if !numbers.is_empty() {
            engine.advance(&turn, &picks)?;
        }
    }
    Ok(play)
}

/// The number of a turn's combinations, unless they are too many to go through.
pub(super) fn combinations(turn: &Turn) -> Result<u32> {
    turn.combinations().filter(|&count| count <= MAX_COMBINATIONS).ok_or_else(|| {
        let limit = format!("the limit of {MAX_COMBINATIONS} combinations of moves and rolls");
        let error = Diagnostic::error(format!("one position goes beyond {limit}"));
        error.kind(ErrorKind::Limit).help("spread them over several ticks").into()
    })
}

/// For each position, those that lead to it.
pub(super) struct Reversed {
    edges: Vec<u32>,
    ends: Vec<usize>,
}

impl Reversed {
    /// Goes backwards from a position, through all that `claim` takes as new.
    pub fn flood(&self, from: usize, mut claim: impl FnMut(usize) -> bool) {
        let mut waiting = Vec::from_iter(claim(from).then_some(from as u32));
        while let Some(at) = waiting.pop() {
            let before = part(&self.edges, &self.ends, at as usize).iter();
            waiting.extend(before.filter(|&&other| claim(other as usize)));
        }
    }
}
