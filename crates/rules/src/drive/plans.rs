//! A stratum's plans for each size of what it reads.
//!
//! A board fills and is emptied again thousands of times a second. With one plan for each rule,
//! every play would make them all anew, and use those for an empty board on a half-full one.

use crate::eval::Plans;
use crate::store::{Relation, mix};
use crate::strata::Stratum;
use rustc_hash::FxHashMap;

/// The most sets of plans that one stratum keeps. All further sizes share one.
const MOST_KEPT: usize = 256;

/// Which plans are used decides only the speed: evaluation replaces any that does not suit.
#[derive(Clone, Default)]
pub(super) struct PlanShelf {
    kept: FxHashMap<u64, Plans>,
    rest: Plans,
}

impl PlanShelf {
    /// The plans for tables within a factor of two of these sizes.
    pub fn for_sizes(&mut self, stratum: &Stratum, tables: &[Relation]) -> &mut Plans {
        let class = |len: usize| u64::from(len.max(1).ilog2());
        let classes = stratum.reads.iter().map(|id| class(tables[id.0].len()));
        let key = classes.fold(0, |key, class| mix(key ^ (class + 1)));
        if self.kept.len() < MOST_KEPT {
            return self.kept.entry(key).or_default();
        }
        self.kept.get_mut(&key).unwrap_or(&mut self.rest)
    }
}
