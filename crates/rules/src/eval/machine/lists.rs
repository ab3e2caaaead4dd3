//! The ops for `member`, `nth0`, `nth1` and `length`, which walk a list or look into its array.

use super::Machine;
use crate::eval::lists::Array;
use crate::eval::setup::Flow;
use crate::plan::{CallSite, Op};
use crate::settings::Optimisation;
use crate::store::{Set, View, Word};
use crate::vocabulary::Builtin;
use std::sync::Arc;

/// A list with no more parts than this is always walked.
const SHORT: usize = 32;
/// A list is unrolled once its walks add up to this many times its parts.
const WALKS: usize = 2;

impl<'a> Machine<'a> {
    /// How many items may be passed before a list is unrolled, if it ever is.
    fn patience(&self, list: Word) -> Option<usize> {
        let (settings, parts) = (&self.frame.setup.budget.settings, self.values.parts(list));
        match settings.uses(Optimisation::SmallJobsInline) {
            _ if !settings.uses(Optimisation::UnrolledLists) => None,
            true => (parts > SHORT).then_some(WALKS * parts),
            false => Some(0),
        }
    }

    fn array(&self, list: Word) -> Option<Arc<Array>> {
        self.patience(list)?;
        self.frame.setup.budget.lists.get(list)
    }

    fn walked(&self, list: Word, passed: usize) {
        if let Some(patience) = self.patience(list) {
            self.frame.setup.budget.lists.count(list, passed, patience, &self.values);
        }
    }

    pub fn length(&mut self, list: Word) -> Flow<usize> {
        if let Some(array) = self.array(list) {
            return Ok(array.items.len());
        }
        let length = self.values.items(list).count();
        self.walked(list, length);
        self.spend(length / 4).map(|()| length)
    }

    /// `member`, `nth0` and `nth1`. An item that is in the list twice is one answer of `member`.
    pub fn items(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let (list, first) =
            (self.frame.regs[call.args[1].reg], i64::from(builtin == Builtin::Nth1));
        let item_at = if builtin == Builtin::Member { 0 } else { 2 };
        let mut seen = Set::EMPTY;
        // Runs the rest if this is an answer, and says whether there can be no more.
        let mut offer = |me: &mut Self, position: usize, item: Word| -> Flow<bool> {
            me.spend(1)?;
            let holds = if builtin == Builtin::Member {
                me.frame.put(call.args[0], item) && seen.insert(item)
            } else {
                let index = me.intern(View::Int(position as i64 + first))?;
                me.frame.put(call.args[0], index) && me.frame.put(call.args[2], item)
            };
            if holds {
                me.run(rest)?;
            }
            Ok(call.known[0]
                && (holds || (item_at > 0 && me.position(call, first) == Some(position))))
        };
        let searches = call.known[0] || call.known[item_at];
        if let Some(array) = searches.then(|| self.array(list)).flatten() {
            if call.known[0] && item_at > 0 {
                let at = self.position(call, first).filter(|&at| at < array.items.len());
                return at.map_or(Ok(()), |at| offer(self, at, array.items[at]).map(drop));
            }
            let item = self.frame.regs[call.args[item_at].reg];
            let most = if item_at == 0 { 1 } else { usize::MAX };
            return array
                .positions(item)
                .take(most)
                .try_for_each(|at| offer(self, at, item).map(drop));
        }
        let (mut after, mut passed, mut done) = (list, 0, Ok(false));
        while let (Ok(false), View::Cons(item, tail)) = (&done, self.values.view(after)) {
            (done, after, passed) = (offer(self, passed, item), tail, passed + 1);
        }
        if searches {
            self.walked(list, passed);
        }
        done.map(drop)
    }

    /// The position that a known index means.
    fn position(&self, call: &CallSite, first: i64) -> Option<usize> {
        usize::try_from(self.frame.regs[call.args[0].reg].as_small()? - first).ok()
    }
}
