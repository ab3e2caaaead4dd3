//! Random numbers, which depend only on a key and the seed.
//!
//! Saved worlds go on identically only while every draw here stays exactly as it is.

use super::{Outcome, Workspace};
use crate::eval::arithmetic::{NOT_AN_INTEGER, Operand};
use crate::eval::setup::Flow;
use crate::store::{Values, View, Word};

/// One step of SplitMix64.
fn stir(state: u64, input: u64) -> u64 {
    let z = (state ^ input).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The random bits of a key under a seed.
pub(crate) fn roll(values: &Values, seed: u64, key: View) -> u64 {
    let start = |kind: u64, size: u64| stir(stir(stir(seed, 0), kind), size);
    let text = |state, text: &str| text.bytes().fold(state, |state, byte| stir(state, byte.into()));
    let part = |state, word: Word| roll(values, state, values.view(word));
    match key {
        View::Int(int) => start(1, int as u64),
        View::Float(float) => start(2, float.0.to_bits()),
        View::Symbol(symbol) => text(start(3, symbol.len() as u64), symbol),
        View::Nil => start(4, 0),
        View::Cons(head, tail) => {
            let items = || [head].into_iter().chain(values.items(tail));
            items().fold(start(4, items().count() as u64), part)
        }
        View::Tuple(parts) => parts.iter().copied().fold(start(5, parts.len() as u64), part),
        View::Compound(name, args) => {
            let View::Symbol(name) = values.view(name) else { unreachable!("a name is a symbol") };
            args.iter().copied().fold(text(start(6, args.len() as u64), name), part)
        }
    }
}

pub(super) fn bits_of(space: &mut impl Workspace, key: Word) -> u64 {
    space.surcharge(8 * space.values().parts(key) as i64);
    roll(space.values(), space.settings().seed, space.values().view(key))
}

/// Random bits as a number below `count`.
fn below(bits: u64, count: u64) -> u64 {
    ((u128::from(bits) * u128::from(count)) >> 64) as u64
}

/// What `random/3` makes of a key's bits. A float for a count has no result.
pub(crate) fn random(space: &mut impl Workspace, bits: u64, count: Word) -> Flow<Outcome> {
    match space.values().view(count) {
        View::Int(count @ 1..) => {
            Ok(Ok(Some(space.intern(View::Int(below(bits, count as u64) as i64))?)))
        }
        View::Float(_) => Ok(Err(NOT_AN_INTEGER)),
        _ => Ok(Ok(None)),
    }
}

/// Fisher and Yates's shuffle.
pub(super) fn shuffle(bits: u64, items: &mut [Word]) {
    for last in (1..items.len()).rev() {
        items.swap(last, below(stir(bits, last as u64), last as u64 + 1) as usize);
    }
}

/// One of the `<Item, Weight>` pairs' items, in proportion to its weight.
pub(super) fn pick(values: &Values, bits: u64, pairs: &[Word]) -> Outcome {
    let weigh = |&pair: &Word| match values.view(pair) {
        View::Tuple(&[item, weight]) => {
            Some((item, Operand::of(weight, values).float().filter(|w| *w >= 0.0)?))
        }
        _ => None,
    };
    let pairs = pairs.iter().map(weigh).collect::<Option<Vec<_>>>();
    let mut pairs = pairs.ok_or("it needs `<Item, Weight>` pairs with weights from 0")?;
    pairs.retain(|&(_, weight)| weight > 0.0);
    let total = pairs.iter().fold(0.0, |total, (_, weight)| total + weight);
    Operand::finite(total)?;
    let mut left = (bits >> 11) as f64 / (1_u64 << 53) as f64 * total;
    let hit = pairs.iter().find(|(_, weight)| {
        left -= weight;
        left < 0.0
    });
    Ok(hit.or(pairs.last()).map(|&(item, _)| item))
}
