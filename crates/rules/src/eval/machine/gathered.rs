//! The matches that aggregates have gathered and not yet folded.

use crate::eval::ordered::Keyed;
use crate::rule::Reg;
use crate::store::{Keys, Word};
use crate::vocabulary::Function;

/// The matches of the aggregates that are running. The innermost one's values come last.
#[derive(Default)]
pub(super) struct Gathered {
    pub values: Vec<Word>,
    /// The matches of the innermost one that is being sorted.
    pub keyed: Vec<Keyed>,
    innermost: Open,
}

#[derive(Default)]
pub(super) struct Open {
    function: Function,
    count: usize,
    seen: Option<Keys>,
}

impl Gathered {
    pub fn bytes(&self) -> usize {
        size_of::<Word>() * self.values.capacity()
            + size_of_val(&self.keyed[..])
            + self.innermost.seen.as_ref().map_or(0, Keys::bytes)
    }

    /// Starts on the matches of an aggregate, and gives what was open around it.
    #[inline]
    pub fn open(&mut self, function: Function) -> Open {
        std::mem::replace(&mut self.innermost, Open { function, count: 0, seen: None })
    }

    /// Goes back to the `outer` aggregate, and gives the number of the inner one's matches.
    #[inline]
    pub fn close(&mut self, outer: Open) -> usize {
        std::mem::replace(&mut self.innermost, outer).count
    }

    pub fn add(
        &mut self,
        regs: &[Word],
        value: Reg,
        by: Option<Reg>,
        identity: Option<&[Option<Reg>]>,
    ) {
        if let Some(identity) = identity {
            let key: Vec<_> =
                identity.iter().map(|reg| reg.map_or(Word::NONE, |reg| regs[reg])).collect();
            if !self.innermost.seen.get_or_insert_with(|| Keys::new(key.len())).insert(&key) {
                return;
            }
        }
        self.innermost.count += 1;
        if self.innermost.function != Function::Count {
            self.values.extend(by.map(|by| regs[by]));
            self.values.push(regs[value]);
        }
    }
}
