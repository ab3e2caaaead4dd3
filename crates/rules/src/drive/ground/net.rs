//! Gates, each made once.
//!
//! Invariant: a gate comes after all that it reads, but for the feedback of a [`Cycle`].

use rustc_hash::FxHashMap;
use std::ops::{Not, Range};

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn of(gate: usize) -> Self {
        Self((gate as u32) << 1)
    }

    #[inline]
    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Wire {
    type Output = Self;
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// Set from outside. Gate 0 is one that stays false.
    Input,
    All(Box<[Wire]>),
    /// Whether one or three hold. None is negated.
    Odd([Wire; 3]),
    /// Whether two or three hold. At most one is negated.
    Most([Wire; 3]),
    /// False at first, and then what this wire was in the last round of its cycle.
    Feedback(Wire),
}

impl Gate {
    pub fn reads(&self) -> &[Wire] {
        match self {
            Self::Input => &[],
            Self::All(wires) => wires,
            Self::Odd(wires) | Self::Most(wires) => wires,
            Self::Feedback(wire) => std::slice::from_ref(wire),
        }
    }
}

/// Gates that run again and again until their feedback stays as it is.
pub type Cycle = Range<usize>;

/// A whole number from 0 up, the lowest bit first.
#[derive(Clone, Default)]
pub struct Number {
    pub bits: Vec<Wire>,
    pub most: u64,
}

impl Number {
    /// `value` where the wire holds, and 0 elsewhere.
    pub fn when(wire: Wire, value: u64) -> Self {
        let bit = |at: u32| if value >> at & 1 == 1 { wire } else { Wire::FALSE };
        Self { bits: (0..width(value)).map(bit).collect(), most: value }
    }

    pub fn bit(&self, at: usize) -> Wire {
        self.bits.get(at).copied().unwrap_or(Wire::FALSE)
    }
}

fn width(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// What adders are made of.
pub trait Adder {
    fn odd(&mut self, wires: [Wire; 3]) -> Wire;
    fn most(&mut self, wires: [Wire; 3]) -> Wire;

    fn add(&mut self, a: &Number, b: &Number, mut carry: Wire) -> Number {
        let most = a.most + b.most + u64::from(carry != Wire::FALSE);
        let bits = (0..width(most) as usize).map(|at| {
            let column = [a.bit(at), b.bit(at), carry];
            carry = self.most(column);
            self.odd(column)
        });
        Number { bits: bits.collect(), most }
    }

    fn sum(&mut self, numbers: &[Number]) -> Number {
        let (carry, rest) = match numbers {
            [] => return Number::default(),
            [only] => return only.clone(),
            [first, rest @ ..] if first.most == 1 => (first.bit(0), rest),
            _ => (Wire::FALSE, numbers),
        };
        let (left, right) = rest.split_at(rest.len() / 2);
        let (left, right) = (self.sum(left), self.sum(right));
        self.add(&left, &right, carry)
    }
}

pub struct Net {
    pub gates: Vec<Gate>,
    pub cycles: Vec<Cycle>,
    known: FxHashMap<Gate, Wire>,
}

impl Net {
    pub(super) fn new() -> Self {
        Self { gates: vec![Gate::Input], cycles: Vec::new(), known: FxHashMap::default() }
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire::of(self.gates.len() - 1)
    }

    fn shared(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            Wire::of(self.gates.len() - 1)
        })
    }

    pub fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        match tidied(wires.into_iter().collect()) {
            None => Wire::FALSE,
            Some(wires) if wires.len() < 2 => wires.first().copied().unwrap_or(Wire::TRUE),
            Some(wires) => self.shared(Gate::All(wires.into())),
        }
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        !self.all(wires.into_iter().map(Wire::not))
    }

    /// Whether all the wires of any term hold. What terms have in common is tested once.
    pub fn any_term(&mut self, terms: Vec<Vec<Wire>>) -> Wire {
        let mut terms: Vec<_> = terms.into_iter().filter_map(tidied).collect();
        terms.sort_unstable();
        terms.dedup();
        self.factored(terms, 0)
    }

    fn factored(&mut self, mut terms: Vec<Vec<Wire>>, depth: usize) -> Wire {
        const DEEPEST: usize = 32;
        if terms.len() == 1 || terms.iter().any(Vec::is_empty) {
            return self.all(terms.into_iter().min_by_key(Vec::len).expect("there is a term"));
        }
        let mut uses = FxHashMap::<Wire, usize>::default();
        terms.iter().flatten().for_each(|&wire| *uses.entry(wire).or_default() += 1);
        let commonest = |term: &Vec<Wire>| term.iter().map(|wire| (uses[wire], *wire)).max();
        terms.sort_by_cached_key(commonest);
        let mut choices = Vec::new();
        for group in terms.chunk_by(|a, b| depth < DEEPEST && commonest(a) == commonest(b)) {
            let mut common = group[0].clone();
            if group.len() > 1 {
                common.retain(|wire| group.iter().all(|term| term.binary_search(wire).is_ok()));
                let own = |term: &Vec<Wire>| {
                    term.iter().copied().filter(|wire| !common.contains(wire)).collect()
                };
                let rest = self.factored(group.iter().map(own).collect(), depth + 1);
                common.push(rest);
            }
            choices.push(self.all(common));
        }
        self.any(choices)
    }

    /// Whether two or more hold.
    pub fn several(&mut self, wires: &[Wire]) -> Wire {
        let (mut one, mut pairs) = (Wire::FALSE, Vec::new());
        for &wire in wires {
            pairs.push(self.all([one, wire]));
            one = self.any([one, wire]);
        }
        self.any(pairs)
    }
}

/// The wires of a conjunction in order, unless it cannot hold.
fn tidied(mut wires: Vec<Wire>) -> Option<Vec<Wire>> {
    wires.retain(|&wire| wire != Wire::TRUE);
    wires.sort_unstable();
    wires.dedup();
    let never = wires.first() == Some(&Wire::FALSE) || wires.windows(2).any(|w| w[0] == !w[1]);
    (!never).then_some(wires)
}

impl Adder for Net {
    fn odd(&mut self, wires: [Wire; 3]) -> Wire {
        let negate = wires.iter().fold(false, |negate, wire| negate ^ wire.is_negated());
        let mut plain = wires.map(|wire| Wire::of(wire.gate()));
        plain.sort_unstable();
        let wire = match plain {
            [a, b, other] | [other, a, b] if a == b => other,
            _ => self.shared(Gate::Odd(plain)),
        };
        wire.negated_if(negate)
    }

    fn most(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        match wires {
            [a, b, _] | [_, a, b] if a == b => a,
            [a, b, other] | [other, a, b] if a == !b => other,
            [Wire::FALSE, a, b] => self.all([a, b]),
            [Wire::TRUE, a, b] => self.any([a, b]),
            _ => {
                let negate = wires.iter().filter(|wire| wire.is_negated()).count() > 1;
                self.shared(Gate::Most(wires.map(|w| w.negated_if(negate)))).negated_if(negate)
            }
        }
    }
}
