//! The third stage: a rule to the ops that evaluate it. It cannot fail.
//!
//! Plans are made while the program runs, from the sizes that the relations have then, and are
//! made again when those sizes have changed a lot. `order` picks the join order, and `ops`
//! picks the indexes and decides when to open each set of leaves. `narrow` turns arithmetic
//! and comparisons into lookups, `solve` the equations among them, and `ordered` does the like for
//! aggregates. A lookup that is narrowed keeps every row for which the body holds or warns.

mod forks;
mod narrow;
mod ops;
mod order;
mod ordered;
mod print;
mod solve;

pub(super) use narrow::{Limit, NODES, Narrowing, Node, SortKey};
pub(super) use ordered::Ordered;

use super::host::Predicate;
use super::rule::{Atom, Best, Called, Clause, Comparison, Expr, Literal, Reg, RelationId, Shape};
use super::settings::Settings;
use super::store::{Relation, Route};
use super::vocabulary::{Builtin, Function};
use crate::term::Span;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A plan is made again after a run that took this many times the work expected, and this much more.
const OVERRUN: (f64, f64) = (16.0, 20_000.0);

/// What is to be planned.
pub(super) struct Task<'a> {
    pub clause: &'a Clause,
    pub body: Vec<&'a Literal>,
    /// The registers that have values from the start.
    pub bound: Vec<bool>,
    /// The position in `body` of the atom that reads the delta, and the delta's size.
    pub delta: Option<(usize, usize)>,
    /// Where matches go; without a head, each is handed to the caller.
    pub head: Option<(&'a Atom, Option<Best>)>,
    /// Literals that are to hold when their arithmetic has no result, instead of when it has one.
    pub failing: &'a [usize],
    /// Whether an index on a relation would be used often enough for its cost not to matter.
    pub lasting: &'a dyn Fn(RelationId) -> bool,
}

pub(super) fn plan(task: &Task, tables: &mut Vec<Relation>, settings: &Settings) -> Plan {
    ops::Planner::new(task, tables, settings).plan()
}

/// As [`plan`], for a rule that is given one key's newest leaves in place of a delta.
pub(super) fn plan_by_key(task: &Task, tables: &mut Vec<Relation>, settings: &Settings) -> Plan {
    let mut planner = ops::Planner::new(task, tables, settings);
    planner.by_key = true;
    planner.plan()
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub ops: Vec<Op>,
    pub reads: Vec<Read>,
    /// How many ops remember their answers.
    pub memos: usize,
    /// The called relations and functions that its ops call.
    pub calls: Vec<RelationId>,
    /// If the caller reads only some registers: those that need words, and one more whose floats do not.
    pub loose: Option<(Vec<Reg>, Reg)>,
    /// The work that one run is expected to take.
    cost: f64,
    overran: AtomicBool,
}

impl Plan {
    pub fn is_by_key(&self) -> bool {
        matches!(self.ops.first(), Some(Op::Newest { .. }))
    }

    /// Takes note of how much work a run took.
    pub fn took(&self, work: usize) {
        if work as f64 > OVERRUN.0 * self.cost + OVERRUN.1 {
            self.overran.store(true, Ordering::Relaxed);
        }
    }

    /// Whether the sizes and the work are still near enough to those that this was planned for.
    pub fn suits(&self, tables: &[Relation], delta: usize) -> bool {
        let near = |a: usize, b: usize| a <= 4 * b + 16;
        !self.overran.load(Ordering::Relaxed)
            && self.reads.iter().all(|read| {
                let now = tables[read.atom.relation.0].len();
                if read.delta {
                    near(delta, read.size)
                } else {
                    near(now, read.size) && near(read.size, now)
                }
            })
    }
}

/// An atom with its way in. Its number in the plan also names the set of leaves that it finds.
#[derive(Debug)]
pub(super) struct Read {
    pub atom: Atom,
    pub delta: bool,
    pub route: Route,
    pub size: usize,
    pub narrow: Option<Arc<Narrow>>,
}

/// A quicker way to an atom's rows than the ops that follow it.
#[derive(Debug)]
pub(super) struct Narrow {
    pub read: usize,
    pub by: Narrowing,
    /// The name of the sorted copy that it reads.
    pub name: Arc<str>,
    pub row: Vec<Put>,
    /// How many ops it stands for. They run until the copy is worth building or, if columns are
    /// solved for, whenever those have a solution in integers.
    pub plain: usize,
}

/// Where a value goes: into a register, or, if that has a value already, into a test against it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Put {
    pub reg: Reg,
    pub test: bool,
}

/// A place where arithmetic can be without a result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub literal: usize,
    pub span: Span,
    pub failing: bool,
}

/// Loops over the groups of an index.
#[derive(Debug)]
pub(super) struct Scan {
    pub read: usize,
    pub key: Vec<Put>,
}

#[derive(Debug)]
pub(super) struct CallSite {
    pub args: Vec<Put>,
    /// Which arguments have values before the call.
    pub known: Vec<bool>,
    /// For `between`, what other literals demand of the number.
    pub limits: Vec<Limit>,
    /// As [`Literal::tests_text`].
    pub tests_text: bool,
    pub site: Site,
}

#[derive(Debug)]
pub(super) struct Aggregation {
    pub function: Function,
    /// Whether each match has a key to order it by.
    pub keyed: bool,
    pub inputs: Vec<Reg>,
    /// Each ends in [`Op::Gather`].
    pub choices: Vec<Vec<Op>>,
    pub ordered: Option<Ordered>,
    pub result: Put,
    pub site: Site,
    pub memo: usize,
}

/// One operation. The ops after it run once for each way in which it holds.
#[derive(Debug)]
#[repr(u8)]
pub(super) enum Op {
    Scan(Scan),
    /// Starts a plan by key: loops over the newest leaves of the key in hand.
    Newest {
        read: usize,
        key: Vec<Put>,
        leaf: Put,
    },
    /// Loops over the rows that a listing has for a key.
    Lookup {
        read: usize,
        key: Vec<Reg>,
        open: Vec<Put>,
    },
    Narrow(Arc<Narrow>),
    /// Passes over the `first` ops, if the second of two reads has fewer rows for its key.
    Fork {
        ways: Box<[(usize, Vec<Reg>); 2]>,
        first: usize,
    },
    /// Passes over so many ops.
    Skip(usize),
    /// Finds the set of leaves for a whole key.
    Find {
        read: usize,
        key: Vec<Reg>,
    },
    /// Loops over the leaves that all of these reads found.
    Each {
        reg: Reg,
        reads: Vec<usize>,
    },
    /// Tests that a leaf is among those that a read found.
    Has {
        read: usize,
        leaf: Reg,
    },
    /// Tests whether a whole row is there.
    Probe {
        read: usize,
        key: Vec<Reg>,
        leaf: Reg,
        wanted: bool,
    },
    Copy {
        from: Reg,
        to: Put,
    },
    Split {
        whole: Reg,
        shape: Shape,
        parts: Vec<Put>,
    },
    Build {
        whole: Reg,
        shape: Shape,
        parts: Vec<Reg>,
        site: Option<Site>,
    },
    Compute {
        result: Put,
        expr: Expr,
        site: Site,
    },
    Template {
        result: Put,
        pieces: Vec<Reg>,
    },
    Compare {
        comparison: Comparison,
        left: Expr,
        right: Expr,
        site: Site,
    },
    Builtin(Builtin, CallSite),
    Host {
        predicate: Predicate,
        call: CallSite,
        span: Span,
        memo: usize,
    },
    /// Loops over the answers of a called relation or a function.
    Call {
        called: Arc<Called>,
        inputs: Vec<Reg>,
        outputs: Vec<Put>,
        site: Site,
        /// Whether it is in a negation or an aggregate, and so needs all the answers at once.
        whole: bool,
    },
    /// Tests whether any of the choices reaches its [`Op::Found`].
    Exists {
        wanted: bool,
        choices: Vec<Vec<Op>>,
    },
    Aggregate(Box<Aggregation>),

    // Every sequence of ops ends in one of these.
    Add {
        key: Vec<Reg>,
        leaf: Reg,
    },
    /// Adds a row for each leaf that a read found.
    AddAll {
        key: Vec<Reg>,
        read: usize,
    },
    /// In a plan by key: adds a leaf to the key in hand.
    Reach(Reg),
    /// Likewise, the leaves that a read found.
    ReachAll(usize),
    Improve {
        key: Vec<Reg>,
        leaf: Reg,
        best: Best,
    },
    Found,
    /// Like `Found`, but the search goes on, so that its order cannot hide failed arithmetic.
    Note,
    /// `identity` tells matches apart where two choices could give the same one.
    Gather {
        value: Reg,
        by: Option<Reg>,
        identity: Option<Vec<Option<Reg>>>,
    },
    /// Adds a match to those that are to be sorted by a key.
    GatherKeyed {
        key: Expr,
        value: Reg,
        by: Option<Reg>,
    },
    /// Gives these registers as an answer to the call in hand.
    Answer(Vec<Reg>),
    Yield,
}
