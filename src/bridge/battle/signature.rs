//! What a battle relation's arguments are, and the values that pass through them.

use crate::battle::{Battles, Criterion};
use crate::facts::{Facts, SpeciesId, TrainerId, TypeId, Typing};
use crate::{Result, Value};

/// A relation or predicate over the facts.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub name: &'static str,
    pub arguments: &'static [Argument],
    /// Emits whole rows in file order. They agree with every argument that is given, except those
    /// of mode [`Mode::Out`], which are the caller's to compare.
    pub answer: fn(&Battles, Given, Emit) -> Result<()>,
}

/// Takes one row. An error stops the answers.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(&[Datum]) -> Result<()>;

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub name: &'static str,
    pub mode: Mode,
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Must be given.
    In,
    /// Narrows the work if it is given, and ranges over all names if not.
    Open,
    /// A result.
    Out,
}

/// The values that an argument can have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Species,
    Type,
    Trainer,
    Level,
    Count,
    Int,
    Float,
    Criterion,
    /// A list of one or two distinct types.
    Typing,
    List(&'static Sort),
    /// `[Name, Hp, Attack, Defense]`
    Entry,
}

/// A value of some [`Sort`], with its names resolved.
#[derive(Clone, PartialEq)]
pub(crate) enum Datum {
    Species(SpeciesId),
    Type(TypeId),
    Trainer(TrainerId),
    Int(u64),
    Float(f64),
    Criterion(Criterion),
    Typing(Typing),
    List(Vec<Datum>),
}

/// How a goal spells each criterion.
pub(super) const CRITERIA: [(&str, Criterion); 3] =
    [("h", Criterion::Hp), ("a", Criterion::Attack), ("d", Criterion::Defense)];

impl Datum {
    /// The name, if this is a species, a type or a trainer.
    #[inline]
    pub fn name<'f>(&self, facts: &'f Facts) -> Option<&'f str> {
        match *self {
            Self::Species(id) => Some(&facts[id].name),
            Self::Type(id) => Some(facts.chart().name(id)),
            Self::Trainer(id) => Some(&facts[id].name),
            Self::Criterion(chosen) => CRITERIA.iter().find(|c| c.1 == chosen).map(|c| c.0),
            _ => None,
        }
    }

    pub fn to_value(&self, facts: &Facts) -> Value {
        match self {
            &Self::Int(int) => Value::Int(int.cast_signed()),
            &Self::Float(float) => Value::Float(float),
            Self::Typing(typing) => {
                Value::list(typing.types().iter().map(|&kind| facts.chart().name(kind).into()))
            }
            Self::List(items) => Value::list(items.iter().map(|item| item.to_value(facts))),
            named => named.name(facts).expect("the other sorts are names").into(),
        }
    }
}

/// The arguments of one call, each of its declared sort, or `None` where it is open.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a>(pub &'a [Option<Datum>]);

const SIGNATURE: &str = "a call follows its signature";

macro_rules! open_arguments {
    ($($method:ident: $variant:ident($type:ty)),*) => {$(
        pub fn $method(self, at: usize) -> Option<$type> {
            if let Some(Datum::$variant(value)) = self.0[at] { Some(value) } else { None }
        }
    )*};
}

impl<'a> Given<'a> {
    open_arguments!(
        species: Species(SpeciesId),
        kind: Type(TypeId),
        trainer: Trainer(TrainerId),
        typing: Typing(Typing)
    );

    pub fn count(self, at: usize) -> u64 {
        let Some(Datum::Int(count)) = self.0[at] else { unreachable!("{SIGNATURE}") };
        count
    }

    pub fn level(self, at: usize) -> u32 {
        self.count(at).try_into().expect(SIGNATURE)
    }

    pub fn criterion(self, at: usize) -> Criterion {
        let Some(Datum::Criterion(criterion)) = self.0[at] else { unreachable!("{SIGNATURE}") };
        criterion
    }

    pub fn types(self, at: usize) -> Vec<TypeId> {
        let kind = |item: &Datum| if let &Datum::Type(id) = item { Some(id) } else { None };
        self.list(at).iter().map(|item| kind(item).expect(SIGNATURE)).collect()
    }

    pub fn names(self, at: usize) -> impl Iterator<Item = SpeciesId> {
        let species = |item: &Datum| if let &Datum::Species(id) = item { Some(id) } else { None };
        self.list(at).iter().map(move |item| species(item).expect(SIGNATURE))
    }

    /// An argument of mode [`Mode::In`], to repeat in an answer.
    pub fn echo(self, at: usize) -> Datum {
        self.0[at].clone().expect(SIGNATURE)
    }

    fn list(self, at: usize) -> &'a [Datum] {
        let Some(Datum::List(items)) = &self.0[at] else { unreachable!("{SIGNATURE}") };
        items
    }
}
