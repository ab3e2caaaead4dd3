//! Chooses a move in every lane at once, as `draw` lays down.
//!
//! A tree of adders sums the weights. A number is drawn below the sum, and then goes down the tree.
//! Each lane is at one node of each level, so a level needs only one comparison.

use super::bits::{Lanes, WORDS};
use super::board::{Amounts, Seat};
use super::code::Machine;
use crate::draw::{self, Source};
use crate::lang::drive::ground::{Adder, Net, Number, Wire};

/// The wires by which one seat chooses.
pub(super) struct Choice {
    key: u64,
    /// Whether it has an option.
    pub any: Wire,
    /// The sum of its weights, and the inputs for a number below that.
    pub total: Vec<Wire>,
    pub drawn: Vec<Wire>,
    /// For each offer, whether it is taken.
    pub taken: Vec<Wire>,
    /// Whether its weights are beyond these gates.
    pub alarm: Wire,
    /// For a scripted player: whether it has several moves, and whether `prefer` then names any.
    pub script: Option<[Wire; 2]>,
}

impl Choice {
    /// `weighted` says whether the seat goes by the weights of its offers. A player does not where `loose` holds.
    pub fn new(net: &mut Net, seat: &Seat, weighted: bool, loose: Wire) -> Self {
        let (mut leaves, alarm) = match weighted {
            true => weights(net, seat),
            false => (vec![Number::default(); seat.offers.len()], Wire::FALSE),
        };
        for bit in leaves.iter_mut().flat_map(|leaf| &mut leaf.bits).filter(|_| !seat.is_die) {
            *bit = net.all([*bit, !loose]);
        }
        let alike = !net.any(leaves.iter().flat_map(|leaf| leaf.bits.clone()));
        let script = (weighted && !seat.is_die).then(|| {
            let several = net.several(&Vec::from_iter(seat.offers.iter().map(|offer| offer.wire)));
            [several, net.all([several, !alike])]
        });
        for (leaf, offer) in leaves.iter_mut().zip(&seat.offers).filter(|_| !seat.is_die) {
            let one = Number::when(net.all([alike, offer.wire]), 1);
            *leaf = either(net, &[leaf.clone(), one]);
        }
        let mut levels = vec![leaves];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            let pair = |pair: &[Number]| match pair {
                [left, right] => net.add(left, right, Wire::FALSE),
                _ => pair[0].clone(),
            };
            levels.push(level.chunks(2).map(pair).collect());
        }
        let total = levels.pop().and_then(|mut root| root.pop()).expect("a seat has an offer");
        let drawn: Vec<_> = (0..bits_below(total.most)).map(|_| net.input()).collect();
        let any = net.any(total.bits.iter().copied());
        let (mut taken, mut rest) = (vec![any], Number { bits: drawn.clone(), most: total.most });
        for level in levels.iter().rev() {
            let most = level.iter().map(|node| node.most).max().unwrap_or(0);
            let (mut goes_right, mut difference) = (Wire::TRUE, Vec::new());
            for bit in 0..rest.bits.len().max(bits_below(most + 1)) {
                let terms = taken.iter().zip(level.iter().step_by(2));
                let left =
                    net.any_term(terms.map(|(&here, left)| vec![here, left.bit(bit)]).collect());
                let column = [rest.bit(bit), !left, goes_right];
                difference.push(net.odd(column));
                goes_right = net.most(column);
            }
            let bits = (0..bits_below(most)).map(|bit| {
                net.any_term(vec![
                    vec![goes_right, difference[bit]],
                    vec![!goes_right, rest.bit(bit)],
                ])
            });
            rest = Number { bits: bits.collect(), most };
            let child =
                |at: usize| net.all([taken[at / 2], goes_right.negated_if(at.is_multiple_of(2))]);
            taken = (0..level.len()).map(child).collect();
        }
        Self {
            key: draw::chooser_key(&seat.who),
            any,
            total: total.bits,
            drawn,
            taken,
            alarm,
            script,
        }
    }

    /// Sets the number that is drawn in some lanes, whose first block has the given number.
    #[inline(always)]
    pub fn draw<B: Lanes>(
        &self,
        machine: &mut Machine<B>,
        lanes: B,
        [seed, block, step]: [u64; 3],
        planes: &mut Vec<[B; 3]>,
    ) {
        // For each bit: that of the greatest number, where it is needed, and that of the number.
        planes.clear();
        let (mut borrow, mut waiting) = (B::splat(true), B::splat(false));
        let lanes = lanes & machine.get(self.any);
        for &wire in &self.total[..self.drawn.len()] {
            let bit = machine.get(wire);
            planes.push([(bit ^ borrow) & lanes, B::splat(false), B::splat(false)]);
            borrow = borrow & !bit;
        }
        for [greatest, needed, _] in planes.iter_mut().rev() {
            waiting = waiting | *greatest;
            *needed = waiting;
        }
        let used = planes.iter().take_while(|plane| plane[1].any()).count();
        let mut sources = [Source::new(seed, block, step, self.key); WORDS];
        for (at, source) in sources.iter_mut().enumerate().take(lanes.words().len()) {
            *source = Source::new(seed, block + at as u64, step, self.key);
        }
        let mut attempt = 0;
        while waiting.any() {
            let mut above = B::splat(false);
            for (position, [greatest, needed, number]) in planes[..used].iter_mut().enumerate() {
                let mut bit = B::splat(false);
                for (word, source) in bit.words_mut().iter_mut().zip(&sources) {
                    *word = source.word(attempt, position as u32);
                }
                bit = bit & *needed;
                above = bit & !*greatest | above & !(bit ^ *greatest);
                *number = *number & !waiting | bit & waiting;
            }
            (waiting, attempt) = (waiting & above, attempt + 1);
        }
        for (&input, plane) in self.drawn.iter().zip(&*planes) {
            machine.set(input, plane[2]);
        }
    }
}

/// How many bits the numbers below `count` have.
fn bits_below(count: u64) -> usize {
    (u64::BITS - count.saturating_sub(1).leading_zeros()) as usize
}

/// The one of some numbers that is not 0.
fn either(net: &mut Net, numbers: &[Number]) -> Number {
    let most = numbers.iter().map(|number| number.most).max().unwrap_or(0);
    let bit = |at| net.any(numbers.iter().map(|number| number.bit(at)));
    Number { bits: (0..bits_below(most + 1)).map(bit).collect(), most }
}

/// The [`draw::whole_weights`] of a seat's offers, and the alarm for fractions that add up.
fn weights(net: &mut Net, seat: &Seat) -> (Vec<Number>, Wire) {
    let stays =
        |weight: f64| draw::whole_weights(&[weight]).next().map(|w| w as f64) == Some(weight);
    let adds = |weights: &Amounts| {
        weights.iter().all(|w| stays(w.0)) && stays(weights.iter().map(|w| w.0).sum())
    };
    if seat.offers.iter().all(|offer| adds(&offer.weights)) {
        let leaves = seat.offers.iter().map(|offer| {
            let parts =
                offer.weights.iter().map(|&(weight, wire)| Number::when(wire, weight as u64));
            let parts = Vec::from_iter(parts);
            if seat.is_die { either(net, &parts) } else { net.sum(&parts) }
        });
        return (leaves.collect(), Wire::FALSE);
    }
    // The scale depends on the greatest weight, so each that can be the greatest is a case.
    const MOST_CASES: usize = 64;
    let mut all: Amounts = seat.offers.iter().flat_map(|offer| offer.weights.clone()).collect();
    all.retain(|weight| weight.0 > 0.0);
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let scaled = net.any(all.iter().filter(|w| !stays(w.0)).map(|w| w.1));
    let (mut cases, mut none_greater) = (Amounts::new(), scaled);
    for same in all.chunk_by(|a, b| a.0 == b.0).take(MOST_CASES) {
        let present = net.any(same.iter().map(|weight| weight.1));
        cases.push((same[0].0, net.all([none_greater, present])));
        none_greater = net.all([none_greater, !present]);
    }
    let mut alarms = vec![none_greater];
    let leaves = seat.offers.iter().map(|offer| {
        alarms.push(net.several(&Vec::from_iter(offer.weights.iter().map(|weight| weight.1))));
        let mut numbers = Vec::new();
        for &(weight, wire) in &offer.weights {
            numbers.extend(
                stays(weight).then(|| Number::when(net.all([wire, !scaled]), weight as u64)),
            );
            for &(greatest, case) in cases.iter().filter(|case| case.0 >= weight) {
                let whole = draw::whole_weights(&[weight, greatest, greatest.min(0.5)]).next();
                numbers.push(Number::when(net.all([wire, case]), whole.unwrap_or(0)));
            }
        }
        either(net, &numbers)
    });
    (leaves.collect(), net.any(alarms))
}
