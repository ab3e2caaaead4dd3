//! The instructions that timed rules become.
//!
//! All that they read and write is one array of 32-bit cells. It begins with the slots, which hold
//! constants, a routine's locals and a few globals. A header for each table follows, and then the
//! tables' rows and buckets. A row is known by the address of its first cell.

use super::services::Service;
use super::sizes::Sizes;
use super::tiers::Tier;
use crate::rule::{RelationId, Shape};
use crate::vocabulary::Operator;
use rustc_hash::FxHashMap;

/// The address of a cell that instructions name.
pub type Slot = u32;
/// The number of an instruction.
pub type Label = u32;
/// A position in [`Code::tables`].
pub type TableId = u32;

/// The tick's number, as a word. Address 0 stays unused, so that it can mean "no row".
pub(super) const TICK: Slot = 1;
/// How many more turns of a loop the stratum in hand may take.
pub const FUEL: Slot = 2;
/// How many recursive calls are open, and the most that may be, as words.
pub(super) const DEPTH: Slot = 3;
pub(super) const DEEPEST: Slot = 4;
/// Where a function leaves its value.
pub(super) const RESULT: Slot = 5;
/// The first cell of the flags.
pub(super) const FLAGS: Slot = 6;

/// The cells of a table's header: the addresses of its first row, of the end of its rows and of the
/// end of its room; by how much a hash is shifted; and the address of each index's buckets.
pub mod header {
    /// The first row.
    pub const START: u32 = 0;
    /// The end of the rows.
    pub const END: u32 = 1;
    /// The end of the room for rows.
    pub const LIMIT: u32 = 2;
    /// How far right a hash is shifted to give a bucket's number.
    pub const SHIFT: u32 = 3;
    /// The first index's buckets. Those of the others follow, both here and in memory.
    pub const BUCKETS: u32 = 4;
    /// The shift of a table that has never grown.
    pub const FIRST_SHIFT: u32 = 28;
}

/// A key's hash is the wrapping sum of its words, each times the factor for its position.
#[inline(always)]
pub fn factor(position: usize) -> u32 {
    const FACTORS: [u32; 4] = [0x9e37_79b1, 0x6a09_e667, 0xbb67_ae85, 0x3c6e_f373];
    FACTORS[position % 4].wrapping_add(0x2545_f492_u32.wrapping_mul((position / 4) as u32))
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// It never changes.
    Constant,
    /// One routine writes it before reading it, and no other sees it.
    Local,
    /// Anything else.
    Global,
}

/// The shape of a table. A row has its columns, and then for each index the next row in its bucket.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The address of its header.
    pub at: u32,
    /// The number of columns.
    pub width: u32,
    /// The columns of each index.
    pub indexes: Vec<Box<[u32]>>,
    /// Whether any instruction names it.
    pub(super) is_used: bool,
}

impl Table {
    /// The number of cells in a row.
    #[inline(always)]
    pub fn stride(&self) -> u32 {
        self.width + self.indexes.len() as u32
    }
}

/// An operation on two small integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the operator of its name")]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Quotient,
    Modulo,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
}

impl Operation {
    const OPERATORS: [(Self, Operator); 10] = [
        (Self::Add, Operator::Add),
        (Self::Subtract, Operator::Subtract),
        (Self::Multiply, Operator::Multiply),
        (Self::Quotient, Operator::Quotient),
        (Self::Modulo, Operator::Modulo),
        (Self::Min, Operator::Min),
        (Self::Max, Operator::Max),
        (Self::BitAnd, Operator::BitAnd),
        (Self::BitOr, Operator::BitOr),
        (Self::BitXor, Operator::BitXor),
    ];

    pub(super) fn of(operator: Operator) -> Option<Self> {
        Self::OPERATORS.iter().find(|pair| pair.1 == operator).map(|pair| pair.0)
    }

    #[inline(always)]
    pub(super) fn operator(self) -> Operator {
        Self::OPERATORS[self as usize].1
    }
}

/// A test of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the comparison of its name")]
pub enum Test {
    Less,
    AtMost,
    Equal,
    Unequal,
}

impl Test {
    #[inline(always)]
    pub(super) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Equal => a == b,
            Self::Unequal => a != b,
        }
    }
}

/// A way along one bucket of an index, to the rows that have a key.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The table.
    pub table: TableId,
    /// The number of its index.
    pub index: u32,
    /// Each column of the index, with the word that it must have.
    pub key: Box<[(u32, Slot)]>,
    /// The row in hand.
    pub row: Slot,
}

/// One instruction. Unless it jumps, the next one follows.
///
/// One that *burns* takes 1 from [`FUEL`] for each turn of its loop, or goes there if none is left.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each instruction's line says what its fields are")]
pub enum Op {
    /// Goes on elsewhere.
    Jump(Label),
    /// Sets a slot.
    Copy { to: Slot, from: Slot },
    /// Jumps if it is `wanted` that two cells are the same.
    Branch { a: Slot, b: Slot, wanted: bool, then: Label },
    /// Tests two words. It jumps to `slow` unless both are small integers.
    Compare { test: Test, a: Slot, b: Slot, fail: Label, slow: Label },
    /// The same, where each may also be a float.
    CompareReal { test: Test, a: Slot, b: Slot, fail: Label, slow: Label },
    /// Calculates. It jumps to `slow` unless both words and the result are small integers.
    Integer { operation: Operation, to: Slot, a: Slot, b: Slot, slow: Label },
    /// Reads a column of a row.
    Load { to: Slot, row: Slot, column: u32 },
    /// Jumps unless a column of a row has a word.
    Expect { row: Slot, column: u32, word: Slot, fail: Label },
    /// Writes a column of a row, which no index has.
    Store { row: Slot, column: u32, from: Slot },
    /// Sets `row` to a table's first, and `end` to the end of its rows.
    Scan { table: TableId, row: Slot, end: Slot, empty: Label },
    /// Moves to the next row, and jumps if there is one.
    Next { table: TableId, row: Slot, end: Slot, again: Label, burn: Option<Label> },
    /// Sets `row` to the one that is `done` cells from the first, and counts it as done.
    Resume { table: TableId, row: Slot, done: Slot, finished: Label },
    /// Finds the first row that has a key.
    Seek { probe: Probe, missing: Label },
    /// Finds the next, and jumps if there is one.
    SeekNext { probe: Probe, again: Label, burn: Option<Label> },
    /// Adds a row. If the table has to move for that, its old rows stay readable.
    Append { table: TableId, words: Box<[Slot]> },
    /// Removes all rows, and jumps if there were none.
    Clear { table: TableId, empty: Label },
    /// Sets `row` to a word's row in the table of parts, or jumps if that does not begin with `tag`.
    Split { whole: Slot, tag: u32, row: Slot, fail: Label },
    /// Sets some bits of a cell.
    Raise { flags: Slot, bits: u32 },
    /// Clears a bit, or jumps if it was clear.
    Lower { flags: Slot, bit: u32, clear: Label },
    /// Burns, and does nothing else.
    Burn(Label),
    /// Runs a routine, and jumps if that fails.
    Call { routine: u32, fail: Label },
    /// Has [`Core::serve`](super::Core::serve) do a service, which reads `inputs` and may write `to`.
    Serve { service: u32, inputs: Box<[Slot]>, to: Slot, fail: Label, bail: Label },
    /// Ends the routine, and says whether it has succeeded.
    Return(bool),
}

impl Op {
    /// Visits each place that it may jump to.
    pub fn each_label(&mut self, mut visit: impl FnMut(&mut Label)) {
        match self {
            Self::Jump(one)
            | Self::Branch { then: one, .. }
            | Self::Integer { slow: one, .. }
            | Self::Expect { fail: one, .. }
            | Self::Scan { empty: one, .. }
            | Self::Resume { finished: one, .. }
            | Self::Seek { missing: one, .. }
            | Self::Clear { empty: one, .. }
            | Self::Split { fail: one, .. }
            | Self::Lower { clear: one, .. }
            | Self::Burn(one)
            | Self::Call { fail: one, .. } => visit(one),
            Self::Compare { fail: one, slow: other, .. }
            | Self::CompareReal { fail: one, slow: other, .. }
            | Self::Serve { fail: one, bail: other, .. } => {
                [one, other].into_iter().for_each(visit)
            }
            Self::Next { again, burn, .. } | Self::SeekNext { again, burn, .. } => {
                burn.iter_mut().chain([again]).for_each(visit);
            }
            Self::Copy { .. }
            | Self::Load { .. }
            | Self::Store { .. }
            | Self::Append { .. }
            | Self::Raise { .. }
            | Self::Return(_) => {}
        }
    }
}

/// Instructions that run from their first to a [`Op::Return`].
#[derive(Default)]
pub struct Routine {
    /// Its labels count from the first of these.
    pub ops: Vec<Op>,
    /// From this one on, they seldom run.
    pub cold: usize,
    /// For each, the number of the clause that it comes from.
    pub(super) origins: Vec<Option<u32>>,
    /// Its locals, if it may be running already when it is called.
    pub(super) saved: Vec<Slot>,
    pub(super) tier: Tier,
}

/// The first cell of a row in the table of parts, for a value that no rule takes apart.
pub(super) const OTHER: u32 = 0;
/// The same for a symbol.
pub(super) const SYMBOL: u32 = 1;
/// The same for a float, whose bits follow, the lower half first.
pub const FLOAT: u32 = 2;
/// The same for the first of the patterns.
pub(super) const FIRST_PATTERN: u32 = 3;

/// A program's timed rules, lowered for tables of some sizes. Other sizes change only its speed.
#[derive(Default)]
pub struct Code {
    /// The first are those of the schedule.
    pub routines: Vec<Routine>,
    /// The first are those of the schedule.
    pub tables: Vec<Table>,
    /// The table that has a row for each word that is no small integer: its tag, and then its parts.
    pub parts: TableId,
    /// What each slot is for, and what it holds at first.
    pub slots: Vec<(Use, u32)>,
    pub(super) services: Vec<Service>,
    /// The shapes that rules take apart, each with its number of parts.
    pub(super) patterns: Vec<(Shape, usize)>,
    /// For each stratum that several routines derive, the one that they call for that.
    pub(super) routine_of: Vec<Option<u32>>,
    /// For each stratum, the fuel that it gets.
    pub(super) allowances: Vec<Option<Slot>>,
    /// For each clause that is watched, a slot that is no longer 0 once it has fired.
    pub(super) fired: FxHashMap<usize, Slot>,
    /// The tables of answers that hold for one tick, and of those that hold for good.
    pub(super) timed_answers: Vec<TableId>,
    pub(super) lasting_answers: Vec<TableId>,
    /// For each relation that is given rows, a table of them, each after its tick.
    pub(super) stated: Vec<(RelationId, TableId)>,
    pub(super) sizes: Sizes,
}

impl Code {
    /// A routine, and then all that it can call.
    pub fn reached(&self, first: u32) -> Vec<u32> {
        let (mut found, mut seen) = (vec![first], 0);
        while let Some(&caller) = found.get(seen) {
            for op in &self.routines[caller as usize].ops {
                if let Op::Call { routine, .. } = op
                    && !found.contains(routine)
                {
                    found.push(*routine);
                }
            }
            seen += 1;
        }
        found
    }
}
