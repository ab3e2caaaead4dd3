//! The ops that end a rule: they add to the round's news whatever the head does not have yet.

use super::machine::{Machine, with_key};
use super::setup::Flow;
use crate::plan::Op;
use crate::rule::{Best, Reg};
use crate::store::{Leaves, Word};

/// A set with more leaves than this is added as a set, even in a batch.
pub(super) const LARGE_SET: usize = 16;
/// A batch adds its leaves once it has this many, so that it stays in the cache.
const FULL_BATCH: usize = 4_096;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn add(&mut self, key: &[Reg], leaf: Reg) -> bool {
        let (leaf, known) = (self.regs[leaf], self.setup.known);
        with_key!(self, key, |key| {
            if !known
                .and_then(|known| known.find_near(key, &mut self.finger))
                .is_some_and(|set| set.contains(leaf))
            {
                self.sink.out.add(key, leaf);
            }
        });
        true
    }

    #[inline(never)]
    pub fn add_all(&mut self, key: &[Reg], leaves: Leaves) -> Flow {
        let known = self.setup.known;
        with_key!(self, key, |key| {
            let except = known
                .and_then(|known| known.find_near(key, &mut self.finger))
                .unwrap_or(Leaves::NONE);
            self.sink.out.add_all(key, leaves, except);
        });
        self.spend_on_set(leaves)
    }

    #[inline(never)]
    pub fn improve(&mut self, key: &[Reg], leaf: Reg, best: Best) -> bool {
        let (leaf, values) = (self.regs[leaf], &*self.values);
        with_key!(self, key, |key| {
            let known = self.setup.known.and_then(|known| known.find(key));
            if known.and_then(Leaves::only).is_none_or(|old| best.beats(values, leaf, old)) {
                self.sink.out.improve(key, leaf, |old| best.beats(values, leaf, old));
            }
        });
        true
    }

    #[inline(never)]
    pub fn batch(&mut self, key: &[Reg], ops: &'a [Op]) -> Flow {
        self.run(ops)?;
        self.flush(key);
        Ok(())
    }

    #[inline(always)]
    pub fn stage(&mut self, key: &[Reg], leaves: Leaves) -> Flow {
        if leaves.len() > LARGE_SET {
            return self.add_all(key, leaves);
        }
        leaves.append_to(&mut self.staged);
        if self.staged.len() >= FULL_BATCH {
            self.flush(key);
        }
        Ok(())
    }

    #[inline(never)]
    fn flush(&mut self, key: &[Reg]) {
        if self.staged.is_empty() {
            return;
        }
        let known = self.setup.known;
        with_key!(self, key, |key| {
            let except = known
                .and_then(|known| known.find_near(key, &mut self.finger))
                .unwrap_or(Leaves::NONE);
            self.sink.out.add_each(key, &mut self.staged, except);
        });
    }
}
