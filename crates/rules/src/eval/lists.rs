//! `member`, `nth0`, `nth1` and `length`. A long list that is walked again and again is unrolled
//! into a table, where an item is found by its position or its value.

use super::machine::Machine;
use super::setup::Flow;
use crate::plan::{CallSite, Op};
use crate::settings::Optimisation;
use crate::store::{Set, Values, View, Word};
use crate::vocabulary::Builtin;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// A list with no more parts than this is always walked.
const SHORT: usize = 32;
/// A list is unrolled once its walks add up to this many times its parts.
const WALKS: usize = 2;
/// All are forgotten when they have this many items together.
const MOST_ITEMS: usize = 1 << 22;

/// The long lists that have been walked.
#[derive(Default)]
pub(super) struct Unrolled(Mutex<Walked>);

#[derive(Default)]
struct Walked {
    /// The items that were passed so far, and the table once there is one.
    lists: FxHashMap<Word, (usize, Option<Arc<Table>>)>,
    items: usize,
}

struct Table {
    items: Vec<Word>,
    /// Each item's word with its position, sorted.
    places: OnceLock<Vec<(u32, u32)>>,
}

impl Unrolled {
    fn lock(&self) -> MutexGuard<'_, Walked> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count(&self, list: Word, passed: usize, patience: usize, values: &Values) {
        let mut walked = self.lock();
        if walked.items + 8 * walked.lists.len() > MOST_ITEMS {
            *walked = Walked::default();
        }
        let (total, table) = walked.lists.entry(list).or_default();
        *total += passed;
        if *total > patience && table.is_none() {
            let items: Vec<_> = values.items(list).collect();
            let count = items.len();
            *table = Some(Table { items, places: OnceLock::new() }.into());
            walked.items += count;
        }
    }
}

impl Table {
    fn positions(&self, item: Word) -> impl Iterator<Item = usize> {
        let places = self.places.get_or_init(|| {
            let mut places: Vec<_> = self.items.iter().map(|word| word.0).zip(0..).collect();
            places.sort_unstable();
            places
        });
        let from = &places[places.partition_point(|place| place.0 < item.0)..];
        from.iter().take_while(move |place| place.0 == item.0).map(|place| place.1 as usize)
    }
}

impl<'a> Machine<'a> {
    /// How many items may be passed before a list is unrolled, if it ever is.
    fn patience(&self, list: Word) -> Option<usize> {
        let (settings, parts) = (&self.setup.budget.settings, self.values.parts(list));
        match settings.uses(Optimisation::SmallJobsInline) {
            _ if !settings.uses(Optimisation::UnrolledLists) => None,
            true => (parts > SHORT).then_some(WALKS * parts),
            false => Some(0),
        }
    }

    fn table(&self, list: Word) -> Option<Arc<Table>> {
        self.patience(list)?;
        self.setup.budget.lists.lock().lists.get(&list)?.1.clone()
    }

    fn walked(&self, list: Word, passed: usize) {
        if let Some(patience) = self.patience(list) {
            self.setup.budget.lists.count(list, passed, patience, &self.values);
        }
    }

    pub fn length(&mut self, list: Word) -> Flow<usize> {
        if let Some(table) = self.table(list) {
            return Ok(table.items.len());
        }
        let length = self.values.items(list).count();
        self.walked(list, length);
        self.spend(length / 4).map(|()| length)
    }

    /// `member`, `nth0` and `nth1`. An item that is in the list twice is one answer of `member`.
    pub fn items(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let (list, first) = (self.regs[call.args[1].reg], i64::from(builtin == Builtin::Nth1));
        let item_at = if builtin == Builtin::Member { 0 } else { 2 };
        let mut seen = Set::EMPTY;
        // Runs the rest if this is an answer, and says whether there can be no more.
        let mut offer = |me: &mut Self, position: usize, item: Word| -> Flow<bool> {
            me.spend(1)?;
            let holds = if builtin == Builtin::Member {
                me.put(call.args[0], item) && seen.insert(item)
            } else {
                let index = me.intern(View::Int(position as i64 + first))?;
                me.put(call.args[0], index) && me.put(call.args[2], item)
            };
            if holds {
                me.run(rest)?;
            }
            Ok(call.known[0]
                && (holds || (item_at > 0 && me.position(call, first) == Some(position))))
        };
        let searches = call.known[0] || call.known[item_at];
        if let Some(table) = searches.then(|| self.table(list)).flatten() {
            if call.known[0] && item_at > 0 {
                let at = self.position(call, first).filter(|&at| at < table.items.len());
                return at.map_or(Ok(()), |at| offer(self, at, table.items[at]).map(drop));
            }
            let item = self.regs[call.args[item_at].reg];
            let most = if item_at == 0 { 1 } else { usize::MAX };
            return table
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
        usize::try_from(self.regs[call.args[0].reg].as_small()? - first).ok()
    }
}
