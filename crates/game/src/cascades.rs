//! Cascades: the ticks that `:- settle` lets pass by themselves, and that count for no play's length.

use crate::lang::Program;
use crate::{Diagnostic, Error, ErrorKind, Value};
use std::collections::{BTreeMap, VecDeque};

/// A cascade that is still going after so many ticks is taken never to settle.
pub(super) const LONGEST: u64 = 10_000;

/// The error for a cascade that has gone on for [`LONGEST`] ticks.
pub(super) fn too_long(program: &Program) -> Error {
    never_settles(program, format!("it is still going after {LONGEST} ticks"))
}

/// So many of the last ticks of such a cascade are looked at for what repeats, and so many facts are named.
pub(super) const WATCHED: u64 = 100;
const MOST_NAMED: usize = 8;

/// Adds the facts that keep coming back in some ticks, each of which is a sorted list of them.
pub(super) fn with_repeats(error: Error, ticks: &[Vec<Value>]) -> Error {
    let mut comings = BTreeMap::<_, u32>::new();
    for (before, now) in ticks.iter().zip(ticks.iter().skip(1)) {
        let new = now.iter().filter(|fact| before.binary_search(fact).is_err());
        new.for_each(|fact| *comings.entry(fact).or_default() += 1);
    }
    let facts =
        Vec::from_iter(comings.iter().filter(|it| *it.1 > 1).map(|it| format!("`{}`", it.0)));
    let more = if facts.len() > MOST_NAMED { ", and more" } else { "" };
    match &facts[..facts.len().min(MOST_NAMED)] {
        [] => error,
        named => error.note(&format!("these keep coming back: {}{more}", named.join(", "))),
    }
}

/// The error for a cascade whose positions all lead to each other.
pub(super) fn circular(program: &Program) -> Error {
    never_settles(program, "it goes round in a circle".into())
}

fn never_settles(program: &Program, sign: String) -> Error {
    let error =
        Diagnostic::error("this cascade never settles").kind(ErrorKind::Violation).note(sign);
    let error =
        error.help("let each of its ticks change what this reads, until that no longer holds");
    match program.settling().and_then(|id| program.first_clause(id)) {
        Some((source, span)) => error.at(source, span).into(),
        None => error.into(),
    }
}

/// The order in which a walk visits the positions of a game that has cascades.
///
/// At each distance from the start, every cascade is followed to its end before anyone moves. So
/// positions are still found nearest first, although those at one distance are visited out of turn.
#[derive(Default)]
pub(super) struct Order {
    /// For each position as it was found: its ticks from the start, and where its cascade began.
    found: Vec<(u32, u32)>,
    /// The positions in the order of their visits, each with whether it settles.
    visits: Vec<(u32, bool)>,
    /// How many have been looked at, and those of them that wait for the cascades.
    seen: usize,
    waiting: VecDeque<u32>,
    /// Whether it is their turn.
    moving: bool,
    pub depth: usize,
}

impl Order {
    /// Notes a new position, and the one that it follows with whether that settles.
    pub fn add(&mut self, origin: Option<(usize, bool)>) {
        let own = self.found.len() as u32;
        self.found.push(origin.map_or((0, own), |(from, settles)| {
            let (ticks, first) = self.found[from];
            (ticks + 1, if settles { first } else { own })
        }));
    }

    /// The position to look at next.
    pub fn next(&mut self) -> Option<usize> {
        if self.moving && self.waiting.is_empty() {
            (self.moving, self.depth) = (false, self.depth + 1);
        }
        self.moving |= self.seen == self.found.len();
        if self.moving {
            return self.waiting.pop_front().map(|at| at as usize);
        }
        self.seen += 1;
        Some(self.seen - 1)
    }

    /// The positions that come after the one in hand, as far as they are known.
    pub fn coming(&self) -> impl Iterator<Item = usize> {
        let waiting = self.waiting.iter().take(if self.moving { usize::MAX } else { 0 });
        let unseen = if self.moving { 0..0 } else { self.seen..self.found.len() };
        waiting.map(|&at| at as usize).chain(unseen)
    }

    /// Says whether the position in hand is visited now. Otherwise it waits.
    pub fn admits(&mut self, at: usize, settles: bool) -> bool {
        if settles || self.moving {
            self.visits.push((at as u32, settles));
        } else {
            self.waiting.push_back(at as u32);
        }
        settles || self.moving
    }

    /// How many ticks a position is from the start, those of cascades included.
    pub fn ticks(&self, at: usize) -> u64 {
        self.found[at].0.into()
    }

    /// Where the cascade of a position began, if it has lasted too long by then.
    pub fn overdue(&self, at: usize) -> Option<usize> {
        let first = self.found[at].1 as usize;
        (self.ticks(at) - self.ticks(first) >= LONGEST).then_some(first)
    }

    /// The number, as it was found, of the position of a visit.
    pub fn found_as(&self, visit: usize) -> usize {
        self.visits[visit].0 as usize
    }

    /// Whether the position of a visit settles.
    pub fn settles(&self, visit: usize) -> bool {
        self.visits[visit].1
    }

    /// Gives positions the numbers of their visits, once all have had one.
    pub fn renumber(&self, positions: &mut [u32]) {
        let mut numbers = vec![0; self.visits.len()];
        (0..).zip(&self.visits).for_each(|(visit, &(at, _))| numbers[at as usize] = visit);
        positions.iter_mut().for_each(|at| *at = numbers[*at as usize]);
    }

    /// The first visit from which a cascade cannot come to an end. `after` gives those that follow one.
    pub fn first_trapped<'a>(&self, after: impl Fn(usize) -> &'a [u32]) -> Option<usize> {
        let settles = |at: usize| self.visits[at].1 && !after(at).is_empty();
        let mut trapped: Vec<_> = (0..self.visits.len()).map(settles).collect();
        let from_cascades = (0..trapped.len()).filter(|&at| trapped[at]);
        let mut edges: Vec<_> =
            from_cascades.flat_map(|at| after(at).iter().map(move |&to| (to, at as u32))).collect();
        edges.sort_unstable();
        let mut free: Vec<_> =
            edges.iter().map(|edge| edge.0).filter(|&to| !trapped[to as usize]).collect();
        free.dedup();
        while let Some(to) = free.pop() {
            let into = edges[edges.partition_point(|edge| edge.0 < to)..].iter();
            let sources = into.take_while(|edge| edge.0 == to).map(|edge| edge.1);
            free.extend(sources.filter(|&from| std::mem::take(&mut trapped[from as usize])));
        }
        trapped.iter().position(|&trapped| trapped)
    }

    pub fn memory(&self) -> usize {
        24 * self.found.len()
    }
}
