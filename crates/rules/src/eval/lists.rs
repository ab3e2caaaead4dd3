//! Long lists that are walked again and again, unrolled so that an item is found by its position or
//! its value.

use crate::store::{Values, Word};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// All are forgotten when they have this many items together.
const MOST_ITEMS: usize = 1 << 22;

/// The long lists that have been walked.
#[derive(Default)]
pub(super) struct Unrolled(Mutex<Walked>);

#[derive(Default)]
struct Walked {
    /// The items that were passed so far, and the array once there is one.
    lists: FxHashMap<Word, (usize, Option<Arc<Array>>)>,
    items: usize,
}

pub(super) struct Array {
    pub items: Vec<Word>,
    /// Each item's word with its position, sorted.
    places: OnceLock<Vec<(u32, u32)>>,
}

impl Unrolled {
    fn lock(&self) -> MutexGuard<'_, Walked> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A list's items, if it has been unrolled.
    pub fn get(&self, list: Word) -> Option<Arc<Array>> {
        self.lock().lists.get(&list)?.1.clone()
    }

    /// Notes a walk past so many items, and unrolls the list once they add up to more than `patience`.
    pub fn count(&self, list: Word, passed: usize, patience: usize, values: &Values) {
        let mut walked = self.lock();
        if walked.items + 8 * walked.lists.len() > MOST_ITEMS {
            *walked = Walked::default();
        }
        let (total, array) = walked.lists.entry(list).or_default();
        *total += passed;
        if *total > patience && array.is_none() {
            let items: Vec<_> = values.items(list).collect();
            let count = items.len();
            *array = Some(Array { items, places: OnceLock::new() }.into());
            walked.items += count;
        }
    }
}

impl Array {
    pub fn positions(&self, item: Word) -> impl Iterator<Item = usize> {
        let places = self.places.get_or_init(|| {
            let mut places: Vec<_> = self.items.iter().map(|word| word.0).zip(0..).collect();
            places.sort_unstable();
            places
        });
        let from = &places[places.partition_point(|place| place.0 < item.0)..];
        from.iter().take_while(move |place| place.0 == item.0).map(|place| place.1 as usize)
    }
}
