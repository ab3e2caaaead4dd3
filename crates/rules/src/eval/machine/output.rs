//! Where a rule's matches go: to the round's news, unless the head has them, or to a visitor.

use crate::eval::Match;
use crate::eval::frame::{Frame, with_key};
use crate::rule::{Best, Reg};
use crate::store::{Index, Leaves, Set, Values, Word};
use std::ops::ControlFlow;

type Visitor<'a> = &'a mut dyn FnMut(&Match) -> ControlFlow<()>;

/// Where the last op sends its matches.
pub(in crate::eval) struct Sink<'a> {
    pub out: &'a mut Index,
    pub visit: Option<Visitor<'a>>,
}

/// In a closure, the leaves of the group in hand, and the size of all the other groups as far as it
/// is known.
pub(in crate::eval) struct Reached {
    pub set: Set,
    pub facts: usize,
    pub bytes: usize,
}

pub(in crate::eval) struct Output<'a> {
    pub sink: Sink<'a>,
    /// In a closure, the leaves that are new to the key in hand.
    pub staged: Vec<Word>,
    pub reached: Reached,
    /// Where among the head's groups the last key was found.
    finger: usize,
}

impl<'a> Output<'a> {
    #[inline]
    pub fn new(sink: Sink<'a>) -> Self {
        let reached = Reached { set: Set::EMPTY, facts: 0, bytes: 0 };
        Self { sink, staged: Vec::new(), reached, finger: 0 }
    }

    /// The facts and bytes that it holds, if each new row is stored so many times over.
    pub fn size(&self, copies: usize) -> (usize, usize) {
        let (rows, Reached { set, facts, bytes }) = (&self.sink.out, &self.reached);
        let others = bytes + set.heap_bytes() + size_of_val(&self.staged[..]);
        (rows.len() + facts + set.len(), copies * rows.bytes() + others)
    }

    /// Shows the visitor a match, and says whether it wants no more.
    #[inline]
    pub fn visit(&mut self, found: &Match) -> bool {
        self.sink.visit.as_mut().expect("a plan without a head has a visitor")(found).is_break()
    }

    #[inline(never)]
    pub fn add(&mut self, frame: &mut Frame, key: &[Reg], leaf: Reg) -> bool {
        let (leaf, known) = (frame.regs[leaf], frame.setup.known);
        with_key!(frame, key, |key| {
            if !known
                .and_then(|known| known.find_near(key, &mut self.finger))
                .is_some_and(|set| set.contains(leaf))
            {
                self.sink.out.add(key, leaf);
            }
        });
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add_all(&mut self, frame: &mut Frame, key: &[Reg], leaves: Leaves) {
        let known = frame.setup.known;
        with_key!(frame, key, |key| {
            let except = known
                .and_then(|known| known.find_near(key, &mut self.finger))
                .unwrap_or(Leaves::NONE);
            self.sink.out.add_all(key, leaves, except);
        });
    }

    #[inline(never)]
    pub fn improve(
        &mut self,
        frame: &mut Frame,
        key: &[Reg],
        leaf: Reg,
        best: Best,
        values: &Values,
    ) -> bool {
        let (leaf, known) = (frame.regs[leaf], frame.setup.known);
        with_key!(frame, key, |key| {
            let known = known.and_then(|known| known.find(key));
            if known.and_then(Leaves::only).is_none_or(|old| best.beats(values, leaf, old)) {
                self.sink.out.improve(key, leaf, |old| best.beats(values, leaf, old));
            }
        });
        true
    }

    /// Adds a leaf to the group in hand, and stages it if it is new.
    #[inline(always)]
    pub fn reach(&mut self, leaf: Word) {
        if self.reached.set.insert(leaf) {
            self.staged.push(leaf);
        }
    }

    /// As [`Self::reach`], for a whole set.
    #[inline(always)]
    pub fn reach_set(&mut self, leaves: &Set) {
        self.reached.set.add_new(leaves, &mut self.staged);
    }

    /// As [`Self::reach`], for leaves that may repeat.
    pub fn reach_each(&mut self, leaves: &[Word]) {
        let start = self.staged.len();
        self.staged.extend_from_slice(leaves);
        self.reached.set.keep_new(&mut self.staged, start);
    }
}
