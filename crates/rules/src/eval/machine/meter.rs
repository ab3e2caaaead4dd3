//! Counts the work of one machine, and says when it is time to look at the limits.

use crate::eval::budget::{Budget, FUEL};
use std::sync::atomic::Ordering;

/// Making a machine counts as visiting so many rows.
const SETTING_UP: isize = 8;

pub(in crate::eval) struct Meter {
    /// The work left before the next look at the limits, and all that has been allowed so far.
    fuel: isize,
    granted: i64,
    /// How much more than the rows visited is to be charged.
    surcharge: i64,
}

impl Meter {
    #[inline]
    pub fn new(budget: &Budget) -> Self {
        Self {
            fuel: budget.fuel() - SETTING_UP,
            granted: budget.fuel() as i64,
            // A job is charged for that once, however many threads run it.
            surcharge: -SETTING_UP as i64,
        }
    }

    /// Counts rows visited, and says whether a look at the limits is due.
    #[inline(always)]
    pub fn spend(&mut self, rows: usize) -> bool {
        self.fuel -= rows as isize;
        self.fuel < 0
    }

    /// Charges for work that visits no row, or with less than 0 gives some back.
    #[inline(always)]
    pub fn surcharge(&mut self, work: i64) {
        self.surcharge += work;
    }

    /// Allows the work up to the next look, and gives that since the last.
    pub fn refill(&mut self) -> usize {
        let work = FUEL - std::mem::replace(&mut self.fuel, FUEL);
        self.granted += work as i64;
        work as usize
    }

    /// About how many rows have been visited.
    #[inline]
    pub fn spent(&self) -> usize {
        (self.granted - self.fuel as i64).max(0).try_into().unwrap_or(usize::MAX)
    }

    /// The work that is to be charged at the end.
    #[inline]
    pub fn owed(&self) -> u64 {
        (self.granted - self.fuel as i64 + self.surcharge).max(0) as u64
    }

    /// Hands all that it has counted to the budget.
    #[inline]
    pub fn settle(&self, budget: &Budget) {
        budget.fuel.store(self.fuel, Ordering::Relaxed);
        budget.spend(self.spent());
        budget.charge(self.owed());
    }
}
