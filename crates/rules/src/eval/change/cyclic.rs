//! Finishes the update of a recursive stratum: takes out what has lost its support, puts back what
//! can be derived another way, and then derives what is new.
//!
//! A fact may seem to be supported by facts that rest on it. So support counts only if it has no
//! recursive premise, or, where there are [`Ranks`](super::Ranks), only premises of lower rank.

use super::{Output, Side, Update, filtered};
use crate::Result;
use crate::store::{Delta, Index};
use std::collections::BTreeMap;

impl Update<'_, '_> {
    pub(super) fn cyclic(&mut self) -> Result<Option<Vec<Delta>>> {
        let count = self.stratum.relations.len();
        let doubted = self.affected(Side::Old, Output::All)?;
        // A best value can rest on one that it went on to beat, which only ranks rule out.
        let marked = (0..count).any(|at| self.mark(at).is_some());
        if marked && self.kept.ranks.is_none() && doubted.iter().any(|rows| !rows.is_empty()) {
            return Ok(None);
        }
        let mut total: Vec<_> = (0..count).map(|at| Delta::none(self.table(at))).collect();
        self.take_out(doubted, &mut total)?;
        let mut news = self.affected(Side::New, Output::Novel)?;
        for (at, (Delta { removed, .. }, news)) in total.iter().zip(&mut news).enumerate() {
            self.rederive(at, removed, Output::Novel, news)?;
        }
        self.put_in(news, &mut total)?;
        Ok(Some(total))
    }

    /// Removes the doubted rows that have no support, with all that rested on them, lowest rank first.
    fn take_out(&mut self, mut doubted: Vec<Index>, total: &mut [Delta]) -> Result<()> {
        let (mut queue, mut floor) = (BTreeMap::<_, Index>::new(), 0);
        loop {
            for (at, rows) in doubted.iter().enumerate() {
                rows.for_each_row(|row| {
                    let rank = self.kept.ranks.as_ref().map_or(Some(0), |ranks| ranks.of(at, row));
                    if let Some(rank) =
                        rank.filter(|&rank| rank >= floor && self.table(at).contains(row))
                    {
                        queue.entry((rank, at)).or_insert_with(|| self.empty(at)).insert(row);
                    }
                });
            }
            let Some(((rank, at), rows)) = queue.pop_first() else { return Ok(()) };
            floor = rank + i64::from(self.kept.ranks.is_some());
            let gone = self.unsupported(at, &rows)?;
            doubted = self.empties();
            self.follow(at, &gone, Output::All, &mut doubted)?;
            self.record(at, Delta { added: self.empty(at).into(), removed: gone.into() }, total)?;
        }
    }

    /// Adds the news, and what follows from them, round by round.
    fn put_in(&mut self, mut news: Vec<Index>, total: &mut [Delta]) -> Result<()> {
        // What was derived from a value that has been beaten since.
        let mut doubted = self.empties();
        for round in 1.. {
            let mut changes = Vec::new();
            for (at, added) in news.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                let mut removed = self.empty(at);
                for (key, _) in added.each_group().filter(|_| self.mark(at).is_some()) {
                    self.table(at)
                        .find(key)
                        .and_then(|old| old.only())
                        .into_iter()
                        .for_each(|old| removed.add(key, old));
                }
                let ranks =
                    self.kept.ranks.is_some().then(|| self.least_ranks(at, &added)).transpose()?;
                if ranks.is_some() {
                    self.follow(at, &removed, Output::All, &mut doubted)?;
                }
                changes.push((at, Delta { added: added.into(), removed: removed.into() }, ranks));
            }
            if changes.is_empty() {
                break;
            }
            for (at, delta, ranks) in &changes {
                self.record(*at, delta.clone(), total)?;
                self.kept.ranks.iter_mut().zip(ranks).for_each(|(all, ranks)| all.add(*at, ranks));
            }
            self.evaluator.budget.check_rounds(&self.stratum.rules[0].clause, round)?;
            news = self.empties();
            changes.iter().try_for_each(|(at, delta, _)| {
                self.follow(*at, &delta.added, Output::Novel, &mut news)
            })?;
        }
        for (at, rows) in doubted.iter().enumerate() {
            let standing = filtered(rows, |row| self.table(at).contains(row));
            if self.kept.ranks.is_some() && !self.unsupported(at, &standing)?.is_empty() {
                self.kept.ranks = None;
            }
        }
        Ok(())
    }

    /// Derives what follows in one step from some rows of one of the stratum's own relations.
    fn follow(&mut self, at: usize, rows: &Index, output: Output, out: &mut [Index]) -> Result<()> {
        let delta_rules = self.delta_rules;
        delta_rules.wakes[at].iter().try_for_each(|&job| {
            self.derive(job, Side::New, rows, output, &mut out[delta_rules.jobs[job].head])
        })
    }

    fn record(&mut self, at: usize, delta: Delta, total: &mut [Delta]) -> Result<()> {
        total[at].then(&delta);
        self.kept.ranks.iter_mut().for_each(|ranks| ranks.remove(at, &delta.removed));
        self.apply(at, &delta)
    }
}
