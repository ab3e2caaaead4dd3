//! Orders the facts of a cycle so that each can be derived from facts that come before it.
//!
//! Without that, one removed edge puts all that lies beyond it in doubt. Ranks take more memory than
//! the facts do, so a stratum gets them only once it has turned out to need them.

use super::{Change, DeltaRules, Kept, Output, Side, Update, filtered};
use crate::Result;
use crate::eval::Evaluator;
use crate::rule::Literal;
use crate::store::{Index, Word};
use crate::strata::Stratum;
use std::sync::Arc;

/// For each of a stratum's relations, each row followed by its rank.
///
/// Invariant: every row is given, or has a derivation whose recursive premises all rank lower.
#[derive(Clone)]
pub(crate) struct Ranks(Vec<Arc<Index>>);

/// A rank is held as a word's own bits, and is never taken for a value.
fn word(rank: i64) -> Word {
    Word(rank as u32)
}

impl Ranks {
    /// No ranks yet, for relations of these widths.
    pub fn new(widths: impl Iterator<Item = usize>) -> Self {
        Self(widths.map(|width| Index::new(width + 1, width).into()).collect())
    }

    /// Ranks the rows that a derivation finds in its `round`.
    pub fn witness(&mut self, at: usize, rows: &Index, round: i64) {
        let ranks = Arc::make_mut(&mut self.0[at]);
        rows.for_each_row(|row| ranks.improve(row, word(round), |_| false));
    }

    pub(super) fn of(&self, at: usize, row: &[Word]) -> Option<i64> {
        self.0[at].find(row)?.only().map(|rank| rank.0.into())
    }

    /// Adds rows that are each followed by a rank.
    pub(super) fn add(&mut self, at: usize, ranked: &Index) {
        Index::edit(&mut self.0[at], ranked.len(), |ranks| {
            ranked.for_each_row(|row| _ = ranks.insert(row))
        });
    }

    pub(super) fn remove(&mut self, at: usize, rows: &Index) {
        if !rows.is_empty() {
            Index::edit(&mut self.0[at], rows.len(), |ranks| {
                rows.for_each_row(|row| {
                    let rank = ranks.find(row).and_then(|rank| rank.only());
                    ranks.remove(&[row, rank.as_slice()].concat());
                });
            });
        }
    }
}

impl Evaluator<'_> {
    /// Keeps the ranks that a fresh derivation gave, if they are sound. Under a mark they need not
    /// be, since a row may have come from one that was beaten later.
    pub fn keep_ranks(
        &mut self,
        stratum: &Stratum,
        delta_rules: &DeltaRules,
        given: &Vec<Arc<Index>>,
        kept: &mut Kept,
        ranks: Ranks,
    ) {
        kept.ranks = Some(ranks);
        if stratum.relations.iter().all(|&id| self.catalog.relations[id].mark.is_none()) {
            return;
        }
        let change = Change { inputs: &mut Vec::new(), edits: &[], given };
        let mut update = Update::new(self, stratum, delta_rules, change, kept);
        let sound = (0..stratum.relations.len()).all(|at| {
            let (rows, ranks) =
                (update.table(at).clone(), update.kept.ranks.as_mut().expect("they were just set"));
            ranks.0[at] =
                filtered(&ranks.0[at], |ranked| rows.contains(&ranked[..rows.width()])).into();
            update.unsupported(at, &rows).is_ok_and(|rows| rows.is_empty())
        });
        kept.ranks.take_if(|_| !sound);
    }
}

impl Update<'_, '_> {
    /// Those of a table's `rows` that are not given and have no derivation from lower ranks.
    pub(super) fn unsupported(&mut self, at: usize, rows: &Index) -> Result<Index> {
        let least = self.least_ranks(at, rows)?;
        let own = |row: &[Word]| {
            self.kept.ranks.as_ref().and_then(|ranks| ranks.of(at, row)).unwrap_or(0)
        };
        Ok(filtered(rows, |row| {
            least
                .find(row)
                .and_then(|rank| rank.only())
                .is_none_or(|rank| i64::from(rank.0) > own(row))
        }))
    }

    /// Each of `rows` that can be derived now, followed by the least rank that it could have. Without
    /// ranks, only those that need no recursive premise.
    pub(super) fn least_ranks(&mut self, at: usize, rows: &Index) -> Result<Index> {
        let (stratum, delta_rules) = (self.stratum, self.delta_rules);
        let premises = |job: usize| {
            let atoms =
                stratum.rules[delta_rules.jobs[job].rule].body.iter().filter_map(Literal::atom);
            atoms.filter_map(|atom| Some((stratum.position(atom.relation)?, &atom.args[..])))
        };
        let given = &self.change.given[stratum.relations[at]];
        let mut basic = filtered(rows, |row| given.contains(row));
        for &job in delta_rules.confirms[at].iter().filter(|&&job| premises(job).next().is_none()) {
            self.derive(job, Side::New, rows, Output::All, &mut basic)?;
        }
        let mut least = Index::new(rows.width() + 1, rows.width());
        basic.for_each_row(|row| least.add(row, word(0)));
        let Some(ranks) = self.kept.ranks.take() else { return Ok(least) };
        let (rest, mut row) = (rows.without(&basic), Vec::new());
        let mut recursive =
            delta_rules.confirms[at].iter().filter(|&&job| premises(job).next().is_some());
        let outcome = recursive.try_for_each(|&job| {
            let (head, premises) =
                (&stratum.rules[delta_rules.jobs[job].rule].head, Vec::from_iter(premises(job)));
            self.visit(job, &rest, |found| {
                let mut rank = 0;
                for &(own, args) in &premises {
                    row.clear();
                    row.extend(args.iter().map(|&reg| found.regs[reg]));
                    rank = rank.max(1 + ranks.of(own, &row).expect("every row has a rank"));
                }
                row.clear();
                row.extend(head.args.iter().map(|&reg| found.regs[reg]));
                least.improve(&row, word(rank), |old| word(rank).0 < old.0);
            })
        });
        self.kept.ranks = Some(ranks);
        // Ranks can creep upwards for ever. Giving up numbers them afresh.
        let worn = least.words().any(|word| word.0 == Word::UNUSED - 1);
        outcome.and_then(|()| {
            if worn { Err(crate::Error::limit("the ranks are used up")) } else { Ok(least) }
        })
    }
}
