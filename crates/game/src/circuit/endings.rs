//! Counts how the plays in the lanes end.
//!
//! Scores can cost more gates than all the rest, and some lane ends in nearly every step. So a last
//! position is put aside, and all are scored together when a lane needs its place again.

use super::bits::{Bits, Wide};
use super::board::Board;
use super::code::{Code, Machine};
use crate::lang::drive::ground::{Latch, Wire};
use crate::tally::Tally;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A count in each lane, the lowest bit first.
#[derive(Clone, Default)]
struct Counter(Vec<Wide>);

impl Counter {
    #[inline(always)]
    fn add(&mut self, mut carry: Wide) {
        for plane in &mut self.0 {
            (*plane, carry) = (*plane ^ carry, *plane & carry);
        }
        self.0.extend(carry.any().then_some(carry));
    }

    /// The lanes whose count is not 0.
    #[inline(always)]
    fn any(&self) -> Wide {
        let mut any = Wide::NONE;
        for &plane in &self.0 {
            any = any | plane;
        }
        any
    }

    #[inline(always)]
    fn total(&self, lanes: Wide) -> u64 {
        let mut total = 0;
        for (at, &plane) in self.0.iter().enumerate() {
            total += (plane & lanes).count() << at;
        }
        total
    }
}

pub(super) struct Endings<'a> {
    board: &'a Board,
    pub scorer: Machine<Wide>,
    /// The latches that scores depend on, and the lanes that have a position put aside in them.
    latches: Vec<Wire>,
    pub waiting: Wide,
    /// How often each list of scores came up. A score is its place, or one past the last for none.
    outcomes: FxHashMap<Vec<usize>, u64>,
    /// For each offer, how often it was made and taken: in the play in hand, and by final score,
    /// with the plays in which it was taken.
    counters: Vec<[Counter; 2]>,
    moves: FxHashMap<(usize, u64), [u64; 3]>,
}

impl<'a> Endings<'a> {
    pub fn new(
        board: &'a Board,
        scorer: &Arc<Code>,
        latches: &[Latch],
        counts_moves: bool,
    ) -> Self {
        let moves = board.offers().filter(|(seat, _)| counts_moves && !seat.is_die).count();
        Self {
            board,
            scorer: Machine::new(scorer),
            latches: latches
                .iter()
                .map(|latch| latch.wire)
                .filter(|&wire| scorer.reads(wire))
                .collect(),
            waiting: Wide::NONE,
            outcomes: FxHashMap::default(),
            counters: vec![Default::default(); moves],
            moves: FxHashMap::default(),
        }
    }

    /// Keeps the positions of some lanes, none of which has one waiting.
    #[inline(always)]
    pub fn put_aside(&mut self, machine: &Machine<Wide>, lanes: Wide) {
        for &latch in &self.latches {
            self.scorer.set(latch, self.scorer.get(latch) & !lanes | machine.get(latch) & lanes);
        }
        self.waiting = self.waiting | lanes;
    }

    /// Counts the positions that wait, once the scorer has run.
    pub fn count(&mut self) {
        let scores = &self.board.scores;
        let mut parts = vec![(Vec::new(), std::mem::replace(&mut self.waiting, Wide::NONE))];
        while let Some((known, mut lanes)) = parts.pop() {
            let Some((_, amounts)) = scores.get(known.len()) else {
                *self.outcomes.entry(known).or_default() += lanes.count();
                continue;
            };
            for at in 0..=amounts.len() {
                let own = amounts.get(at).map_or(lanes, |amount| lanes & self.scorer.get(amount.1));
                parts.extend(own.any().then(|| ([&known[..], &[at]].concat(), own)));
                lanes = lanes & !own;
            }
        }
    }

    /// Counts what the lanes that go on were offered and took.
    #[inline(always)]
    pub fn note_moves(&mut self, machine: &Machine<Wide>, taken: &[Wire], lanes: Wide) {
        for ((counters, (_, offer)), &taken) in
            self.counters.iter_mut().zip(self.board.offers()).zip(taken)
        {
            let offered = machine.get(offer.wire) & lanes;
            if offered.any() {
                counters[0].add(offered);
                counters[1].add(machine.get(taken) & lanes);
            }
        }
    }

    /// Credits the moves of the positions that wait, once the scorer has run, and clears the counts
    /// of all the lanes that `stopped`.
    #[inline(always)]
    pub fn credit_moves(&mut self, stopped: Wide) {
        let mut first = 0;
        for seat in self.board.seats.iter().filter(|seat| !seat.is_die) {
            let own = self.board.scores.iter().find(|score| score.0 == seat.who);
            let (amounts, mut left) = (own.map_or(&[][..], |own| &own.1), self.waiting);
            for &(score, wire) in amounts.iter().chain(&[(0.0, Wire::TRUE)]) {
                let lanes = if wire == Wire::TRUE { left } else { left & self.scorer.get(wire) };
                left = left & !lanes;
                for at in (first..first + seat.offers.len()).take_while(|_| lanes.any()) {
                    let [offered, taken] = &self.counters[at];
                    let offered = offered.total(lanes);
                    if offered > 0 {
                        let (taken, plays) = (taken.total(lanes), (taken.any() & lanes).count());
                        let sums = self.moves.entry((at, score.to_bits())).or_default();
                        *sums = [sums[0] + offered, sums[1] + taken, sums[2] + plays];
                    }
                }
            }
            first += seat.offers.len();
        }
        for plane in self.counters.iter_mut().flatten().flat_map(|counter| &mut counter.0) {
            *plane = *plane & !stopped;
        }
    }

    pub fn add_to(self, tally: &mut Tally) {
        for (outcome, plays) in self.outcomes.into_iter().filter(|(_, plays)| *plays > 0) {
            let scores = self.board.scores.iter().zip(outcome);
            let scores = scores.filter_map(|((who, own), at)| Some((who.clone(), own.get(at)?.0)));
            tally.scores.add(&Vec::from_iter(scores), plays);
        }
        let offers = Vec::from_iter(self.board.offers());
        for ((at, score), counts) in self.moves {
            let (seat, offer) = offers[at];
            tally.add_move(seat.who.clone(), offer.what.clone(), counts, f64::from_bits(score));
        }
    }
}
