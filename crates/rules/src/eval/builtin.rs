//! The built-in predicates. An argument of the wrong kind just has no answer, but a float where
//! an integer belongs is arithmetic without a result.

use super::arithmetic::{Failure, NOT_AN_INTEGER};
use super::machine::Machine;
use super::setup::Flow;
use crate::Value;
use crate::plan::{CallSite, Op};
use crate::store::{View, Word};
use crate::vocabulary::Builtin;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn builtin(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let word = |at: usize| self.regs[call.args[at].reg];
        let int = |at: usize| {
            if let View::Int(int) = self.values.view(word(at)) { Some(int) } else { None }
        };
        let last = *call.args.last().expect("every built-in predicate has arguments");
        let counts = match builtin {
            Builtin::Between => 0..2,
            Builtin::Random => 1..2,
            _ => 0..0,
        };
        if counts.clone().any(|at| matches!(self.values.view(word(at)), View::Float(_))) {
            let given = (0..counts.end).map(|at| self.values.export(word(at))).collect();
            let failure = Failure::new(builtin.name(), given, NOT_AN_INTEGER);
            return if self.fail(call.site, failure) { self.run(rest) } else { Ok(()) };
        }
        let answer = match builtin {
            _ if builtin.library().is_some() => return self.library(builtin, call, rest),
            _ if call.site.failing => None,
            Builtin::Between => {
                let endless =
                    || matches!(self.values.view(word(1)), View::Symbol("inf" | "infinite"));
                let high = int(1).or_else(|| endless().then_some(i64::MAX));
                let (Some(low), Some(high)) = (int(0), high) else { return Ok(()) };
                if call.known[2] {
                    int(2).filter(|number| (low..=high).contains(number)).map(|_| word(2))
                } else {
                    let (low, high) = self.within(low, high, &call.limits);
                    return (low..=high).try_for_each(|number| {
                        self.spend(1)?;
                        self.regs[last.reg] = self.intern(View::Int(number))?;
                        self.run(rest)
                    });
                }
            }
            Builtin::Member | Builtin::Nth0 => return self.items(builtin, call, rest),
            Builtin::Length if self.values.is_list(word(0)) => {
                let length = self.length(word(0))?;
                Some(self.intern(View::Int(length as i64))?)
            }
            Builtin::Length => None,
            Builtin::X | Builtin::Y | Builtin::Z => match self.values.view(word(0)) {
                View::Tuple(parts) => parts.get(builtin as usize - Builtin::X as usize).copied(),
                _ => None,
            },
            Builtin::Random => {
                let Some(count @ 1..) = int(1) else { return Ok(()) };
                let bits = self.roll(word(0));
                Some(self.intern(View::Int(below(bits, count as u64) as i64))?)
            }
            _ => unreachable!("the others are in libraries"),
        };
        if answer.is_some_and(|word| self.put(last, word)) { self.run(rest) } else { Ok(()) }
    }

    /// The random bits of a key.
    pub fn roll(&mut self, key: Word) -> u64 {
        self.surcharge(8 * self.values.parts(key) as i64);
        stir_value(self.setup.budget.settings.seed, &self.values.export(key))
    }
}

/// Random bits as a number below `count`.
pub(super) fn below(bits: u64, count: u64) -> u64 {
    ((u128::from(bits) * u128::from(count)) >> 64) as u64
}

/// One step of SplitMix64. Saved worlds go on identically only while this and
/// [`stir_value`] stay exactly as they are.
pub(super) fn stir(state: u64, input: u64) -> u64 {
    let z = (state ^ input).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

fn stir_value(state: u64, value: &Value) -> u64 {
    let start = |kind: u64, size: u64| stir(stir(stir(state, 0), kind), size);
    let text = |state, text: &str| text.bytes().fold(state, |state, byte| stir(state, byte.into()));
    match value {
        Value::Int(int) => start(1, *int as u64),
        Value::Float(float) => start(2, float.to_bits()),
        Value::Symbol(symbol) => text(start(3, symbol.len() as u64), symbol),
        Value::List(items) => items.iter().fold(start(4, items.len() as u64), stir_value),
        Value::Tuple(parts) => parts.iter().fold(start(5, parts.len() as u64), stir_value),
        Value::Compound(name, args) => {
            args.iter().fold(text(start(6, args.len() as u64), name), stir_value)
        }
    }
}
