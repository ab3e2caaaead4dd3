//! The state of one running plan: its registers, its place in each relation, and its memos.

use super::meaning::take_apart;
use super::memo::Memo;
use super::setup::Setup;
use crate::plan::Put;
use crate::rule::{Reg, Shape};
use crate::settings::Optimisation;
use crate::store::{Index, Leaves, Listing, Route, Values, Word};
use std::ops::Range;

/// A read of the plan, resolved.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    index: &'a Index,
    listing: Option<&'a Listing>,
    /// The leaves that it found last.
    leaves: Leaves<'a>,
}

/// What a machine holds for one plan. A call sets the caller's aside, and runs its own rules'.
pub(super) struct Frame<'a> {
    pub setup: &'a Setup<'a>,
    pub regs: Vec<Word>,
    pub memos: Vec<Memo>,
    cursors: Vec<Cursor<'a>>,
    /// Room for a key, or for the parts of a structure.
    pub scratch: Vec<Word>,
    /// The literals that met arithmetic without a result.
    pub failed: Vec<usize>,
}

/// Evaluates an expression with the values of some registers as a slice. Each common length gets
/// its own copy of the expression, in which hashing and comparing are unrolled.
macro_rules! with_key {
    ($frame:ident, $regs:expr, |$key:ident| $use_key:expr) => {{
        let regs = &$frame.regs;
        match $regs[..] {
            [] => {
                let $key: &[Word] = &[];
                $use_key
            }
            [a] => {
                let $key = &[regs[a]];
                $use_key
            }
            [a, b] => {
                let $key = &[regs[a], regs[b]];
                $use_key
            }
            _ => {
                $frame.scratch.clear();
                $frame.scratch.extend($regs.iter().map(|&reg| regs[reg]));
                let $key = &$frame.scratch[..];
                $use_key
            }
        }
    }};
}

pub(super) use with_key;

impl<'a> Frame<'a> {
    #[inline]
    pub fn new(setup: &'a Setup<'a>, regs: Vec<Word>) -> Self {
        let cursors = setup.plan.reads.iter().map(|read| {
            let table = &setup.tables[read.atom.relation];
            let (index, listing) = match (&read.route, setup.delta) {
                (_, Some(delta)) if read.delta => (delta, None),
                (Route::Leaf(leaf), _) => (table.index(*leaf).expect("it was prepared"), None),
                (Route::Listed(known), _) => (&**table.rows(), table.listing(known)),
            };
            Cursor { index, listing, leaves: Leaves::NONE }
        });
        let mut memos = Vec::new();
        memos.resize_with(setup.plan.memos, Memo::default);
        Self {
            setup,
            regs,
            memos,
            cursors: cursors.collect(),
            scratch: Vec::new(),
            failed: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn put(&mut self, put: Put, word: Word) -> bool {
        let reg = &mut self.regs[put.reg];
        if !put.test {
            *reg = word;
        }
        *reg == word
    }

    #[inline(always)]
    pub fn put_all(&mut self, puts: &[Put], words: &[Word]) -> bool {
        puts.iter().zip(words).all(|(&put, &word)| self.put(put, word))
    }

    #[inline(always)]
    pub fn index(&self, read: usize) -> &'a Index {
        self.cursors[read].index
    }

    #[inline(always)]
    pub fn listing(&self, read: usize) -> &'a Listing {
        self.cursors[read].listing.expect("it was prepared")
    }

    /// The leaves that a read found last.
    #[inline(always)]
    pub fn leaves(&self, read: usize) -> Leaves<'a> {
        self.cursors[read].leaves
    }

    #[inline(always)]
    pub fn set_leaves(&mut self, read: usize, leaves: Leaves<'a>) {
        self.cursors[read].leaves = leaves;
    }

    // A debug build gives each inlined copy its own stack, which a long body cannot afford.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(&mut self, read: usize, key: &[Reg]) -> Option<Leaves<'a>> {
        let index = self.cursors[read].index;
        with_key!(self, key, |key| index.find(key))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn listed(&mut self, read: usize, key: &[Reg]) -> &'a [Word] {
        let listing = self.listing(read);
        with_key!(self, key, |key| listing.find(key))
    }

    /// The number of rows that a read has for a key.
    #[inline(never)]
    pub fn count(&mut self, read: usize, key: &[Reg]) -> usize {
        match self.cursors[read].listing {
            Some(_) => self.listed(read, key).len() / (self.index(read).width() - key.len()),
            None => self.find(read, key).map_or(0, Leaves::len),
        }
    }

    /// What an op has answered for the values of these registers, if that is remembered.
    pub fn recall(
        &mut self,
        memo: usize,
        inputs: impl Iterator<Item = Reg>,
    ) -> Option<Range<usize>> {
        let wanted = self.setup.budget.settings.uses(Optimisation::Memo);
        self.memos[memo].recall(inputs.map(|reg| self.regs[reg]), wanted)
    }

    /// Takes a structure apart, and says whether it has this shape and these parts.
    pub fn split(&mut self, whole: Reg, shape: Shape, parts: &[Put], values: &Values) -> bool {
        take_apart(values, self.regs[whole], shape, parts.len(), &mut self.scratch)
            && (0..parts.len()).all(|at| self.put(parts[at], self.scratch[at]))
    }
}
