//! What a plan is run with, and how a run ends early.

use super::budget::Budget;
use crate::Error;
use crate::plan::Plan;
use crate::rule::{Clause, RelationId};
use crate::store::{Index, Relation, Values};

/// Why the ops did not run to their end.
pub(crate) enum Stop {
    /// A match was all that was wanted.
    Found,
    /// A value has to be interned, and this thread may not.
    NeedsValues,
    Failed(Box<Error>),
}

pub(crate) type Flow<T = ()> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl Stop {
    pub fn settle(flow: Flow) -> crate::Result<()> {
        if let Err(Self::Failed(error)) = flow { Err(*error) } else { Ok(()) }
    }
}

pub(super) enum Access<'a> {
    Own(&'a mut Values),
    Shared(&'a Values),
}

impl Access<'_> {
    /// The same access, for a shorter time.
    pub fn again(&mut self) -> Access<'_> {
        match self {
            Self::Own(values) => Access::Own(values),
            Self::Shared(values) => Access::Shared(values),
        }
    }
}

impl std::ops::Deref for Access<'_> {
    type Target = Values;

    #[inline(always)]
    fn deref(&self) -> &Values {
        match self {
            Self::Own(values) => values,
            Self::Shared(values) => values,
        }
    }
}

/// What all the threads that run one plan share.
pub(super) struct Setup<'a> {
    pub plan: &'a Plan,
    pub clause: &'a Clause,
    pub tables: &'a Vec<Relation>,
    pub delta: Option<&'a Index>,
    /// The rows that the head has already, if there can be any.
    pub known: Option<&'a Index>,
    pub budget: &'a Budget,
    /// How many times over the new rows will be stored.
    pub weight: usize,
    /// Among how many threads the memory that is left is shared.
    pub threads: usize,
}

impl<'a> Setup<'a> {
    /// `growing` is the head, if it may have some of the rows already.
    pub fn new(
        plan: &'a Plan,
        clause: &'a Clause,
        tables: &'a Vec<Relation>,
        budget: &'a Budget,
        delta: Option<&'a Index>,
        growing: Option<RelationId>,
    ) -> Self {
        let head = growing.map(|id| &tables[id]);
        let (known, weight) =
            (head.map(|head| &**head.rows()), 1 + head.map_or(0, Relation::copies));
        Self { plan, clause, tables, delta, known, budget, weight, threads: 1 }
    }
}
