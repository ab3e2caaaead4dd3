//! The ops that end a rule, for many matches at once.

use super::batch::Matches;
use super::largest;
use super::loops::owners;
use crate::eval::machine::Machine;
use crate::eval::setup::Flow;
use crate::plan::Op;
use crate::rule::Best;
use crate::store::{Leaves, Values, Word, with_width};

/// A set with more leaves than this is quicker to add as a set.
const LARGE_SET: usize = 16;

impl<'a> Machine<'a> {
    /// Runs an op that gives the head its rows, and says whether it could.
    pub(super) fn head_all(&mut self, matches: &mut Matches<'a>, op: &Op) -> Flow<bool> {
        let small = |read| matches.leaves(read).is_some_and(|sets| largest(sets) <= LARGE_SET);
        match op {
            Op::Add { key, leaf } | Op::Improve { key, leaf, .. } => {
                let (keys, leaves) = (self.keys(matches, key)?, self.keys(matches, &[*leaf])?);
                let best = if let Op::Improve { best, .. } = op { Some(*best) } else { None };
                self.add_rows(&keys, &leaves, best);
            }
            Op::AddAll { key, read } if self.head_is_large() && small(*read) => {
                let (leaves, ends) = joined(&self.take_leaves(matches, *read));
                if leaves.len() > matches.len {
                    *matches = matches.picked(&owners(0, &ends, 1));
                }
                let keys = self.keys(matches, key)?;
                self.add_rows(&keys, &leaves, None);
            }
            Op::Reach(leaf) => {
                let leaves = self.keys(matches, &[*leaf])?;
                self.output.reach_each(&leaves);
            }
            Op::ReachAll(read) if matches.leaves(*read).is_some() => {
                let mut sets = self.take_leaves(matches, *read);
                if largest(&sets) > LARGE_SET {
                    let mut large = sets.extract_if(.., |set| set.len() > LARGE_SET);
                    large.try_for_each(|set| self.reach(set))?;
                }
                self.output.reach_each(&joined(&sets).0);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds a row for each leaf and its key, unless the head has that row or a `best` one.
    fn add_rows(&mut self, keys: &[Word], leaves: &[Word], best: Option<Best>) {
        let (values, out, len) = (&*self.values, &mut *self.output.sink.out, leaves.len());
        let mut fresh = Vec::from_iter(0..len as u32);
        if let Some(known) = self.frame.setup.known {
            let sets = known.find_all(keys, len);
            if best.is_none() && known.is_large() {
                std::hint::black_box(largest(&sets));
            }
            let mut kept = 0;
            for (row, (set, &leaf)) in (0..).zip(sets.into_iter().zip(leaves)) {
                fresh[kept] = row;
                kept += usize::from(match best {
                    Some(best) => improves(best, values, leaf, set),
                    None => !set.contains(leaf),
                });
            }
            fresh.truncate(kept);
        }
        out.warm(keys);
        let width = keys.len() / len;
        for row in fresh.into_iter().map(|row| row as usize) {
            let (key, leaf) = (&keys[row * width..][..width], leaves[row]);
            match best {
                Some(best) => {
                    with_width!(key, out.improve(key, leaf, |old| best.beats(values, leaf, old)))
                }
                None => with_width!(key, out.add(key, leaf)),
            }
        }
    }
}

/// Whether a key has no value yet, or one that `new` beats. Small integers need no branch for that.
#[inline(always)]
fn improves(best: Best, values: &Values, new: Word, old: Leaves) -> bool {
    let Word(word) = old.only().unwrap_or(Word::NONE);
    // No value at all is the highest word, and the lowest once 1 is added.
    let above = word.wrapping_add(1);
    match (Word(new.0 | above).as_small(), best) {
        (Some(_), Best::Min) => new.0 < word,
        (Some(_), Best::Max) => new.0 >= above,
        (None, _) => old.only().is_none_or(|old| best.beats(values, new, old)),
    }
}

/// The leaves of one set after another, and where those of each end.
fn joined(sets: &[Leaves]) -> (Vec<Word>, Vec<u32>) {
    let mut leaves = Vec::with_capacity(4 * sets.len() + LARGE_SET);
    let ends = sets.iter().map(|set| {
        set.append_evenly(&mut leaves);
        leaves.len() as u32
    });
    let ends = ends.collect();
    (leaves, ends)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::View;

    #[test]
    fn improving_follows_the_order_of_values() {
        let mut values = Values::default();
        let ints = [-1 << 30, 0, 1 << 30].into_iter().flat_map(|edge| edge - 2..=edge + 2);
        let views = ints.map(View::Int).chain([View::float(0.5), View::Symbol("a")]);
        let words = Vec::from_iter(views.map(|view| values.intern(view).unwrap()));
        for (best, new) in words.iter().flat_map(|&new| [(Best::Min, new), (Best::Max, new)]) {
            assert!(improves(best, &values, new, Leaves::NONE));
            for &old in &words {
                let plain = best.beats(&values, new, old);
                assert_eq!(improves(best, &values, new, Leaves::one(old)), plain);
            }
        }
    }
}
