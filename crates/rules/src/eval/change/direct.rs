//! Finishes the update of a stratum without recursion, which has one relation.

use super::{Output, Side, Update, filtered};
use crate::Result;
use crate::store::{Delta, Index};

impl Update<'_, '_> {
    pub(super) fn direct(&mut self) -> Result<Delta> {
        let table = self.table(0).clone();
        let doubted =
            filtered(&self.affected(Side::Old, Output::All)?.remove(0), |row| table.contains(row));
        let (added, removed) = match self.mark(0) {
            None => {
                let mut found = self.affected(Side::New, Output::All)?.remove(0);
                self.rederive(0, &doubted, Output::All, &mut found)?;
                (found.without(&table), doubted.without(&found))
            }
            Some((_, best)) => {
                let mut found = self.affected(Side::New, Output::Best)?.remove(0);
                self.rederive(0, &doubted, Output::Best, &mut found)?;
                let (mut added, mut removed): (Index, _) = (self.empty(0), doubted.without(&found));
                for (key, new) in
                    found.each_group().filter_map(|(key, new)| Some((key, new.only()?)))
                {
                    let old = table.find(key).and_then(|old| old.only());
                    let replaces = |old| {
                        best.beats(self.evaluator.values, new, old) || removed.find(key).is_some()
                    };
                    if old.is_none_or(replaces) {
                        added.add(key, new);
                        old.into_iter().for_each(|old| removed.add(key, old));
                    }
                }
                (added, removed)
            }
        };
        let delta = Delta { added: added.into(), removed: removed.into() };
        drop(table);
        self.apply(0, &delta)?;
        Ok(delta)
    }

    /// Changes one of the stratum's own tables.
    pub(super) fn apply(&mut self, at: usize, delta: &Delta) -> Result<()> {
        let evaluator = &mut *self.evaluator;
        if delta.len() > 0 {
            evaluator.tables[self.stratum.relations[at]].apply(delta, evaluator.values);
        }
        evaluator.budget.facts += delta.added.len();
        evaluator.budget.bytes += delta.added.bytes();
        evaluator.budget.spend(delta.len());
        let clause = self.stratum.rules.first().map(|rule| &rule.clause);
        clause.map_or(Ok(()), |clause| evaluator.budget.check_size(clause, evaluator.values, 0, 0))
    }
}
