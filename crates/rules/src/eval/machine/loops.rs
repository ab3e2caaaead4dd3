//! The ops that hold in several ways. A long loop that gains by it goes to [`super::columns`].

use super::Machine;
use super::columns::Loop;
use crate::eval::narrow::{build, hash, put_solved, wanted};
use crate::eval::setup::Flow;
use crate::plan::{Narrow, Op, Put, Scan};
use crate::rule::Reg;
use crate::settings::Optimisation;
use crate::store::{Leaves, Set, Word};
use std::ops::Range;

/// Sorting a row costs about as much as visiting this many.
const SORTING: usize = 4;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn scan(&mut self, scan: &Scan, groups: Range<usize>, rest: &'a [Op]) -> Flow {
        let index = self.frame.index(scan.read);
        if groups.len() >= self.long && self.pays(rest) {
            let turns = groups.map(|group| index.group(group)).map(|(key, set)| (key, Some(set)));
            return self.long_loop(Loop(&scan.key, scan.read, rest), turns);
        }
        for (key, leaves) in groups.map(|group| index.group(group)) {
            self.spend(1)?;
            self.frame.set_leaves(scan.read, leaves);
            if self.frame.put_all(&scan.key, key) {
                self.run(rest)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn each_row(&mut self, open: &[Put], mut rows: &[Word], rest: &'a [Op]) -> Flow {
        if rows.len() >= self.long.saturating_mul(open.len()) && self.pays(rest) {
            return self
                .long_loop(Loop(open, 0, rest), rows.chunks(open.len()).map(|row| (row, None)));
        }
        while let Some((row, later)) = rows.split_at_checked(open.len()) {
            self.spend(1)?;
            if self.frame.put_all(open, row) {
                self.run(rest)?;
            }
            rows = later;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn each(&mut self, reg: Reg, set: &Set, rest: &'a [Op]) -> Flow {
        if set.len() >= self.long && self.pays(rest) {
            let around = Loop(&[Put { reg, test: false }], 0, rest);
            return self.long_loop(around, set.iter().map(|leaf| ([leaf], None)));
        }
        for leaf in set.iter() {
            self.spend(1)?;
            self.frame.regs[reg] = leaf;
            self.run(rest)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn intersect(&mut self, reg: Reg, reads: &[usize], rest: &'a [Op]) -> Flow {
        let start = self.common.len();
        let sets = reads.iter().map(|&read| self.frame.leaves(read));
        let work = Leaves::common(sets, &mut self.common);
        let flow = self.spend(work).and_then(|()| {
            (start..self.common.len()).try_for_each(|at| {
                self.frame.regs[reg] = self.common[at];
                self.run(rest)
            })
        });
        self.common.truncate(start);
        flow
    }

    #[inline(never)]
    pub fn narrow(&mut self, narrow: &'a Narrow, rest: &'a [Op]) -> Flow {
        let setup = self.frame.setup;
        let table = &setup.tables[setup.plan.reads[narrow.read].atom.relation];
        let solved = &narrow.by.solved;
        if !solved.is_empty() && solved.iter().all(|solved| table.has_integers(solved.column)) {
            match put_solved(narrow, &mut self.frame.regs) {
                Some(true) => return self.run(rest),
                Some(false) => return Ok(()),
                None => {}
            }
        }
        let sorted = table.sorted(&narrow.name).expect("it was prepared");
        let (sort_key, runs) = (&narrow.by.sort_key, sorted.built());
        let patient =
            || solved.is_empty() && setup.budget.settings.uses(Optimisation::SmallJobsInline);
        if runs.is_none() && patient() && sorted.miss(0) < SORTING * table.len() {
            let before = self.meter.spent();
            let flow = self.run(rest);
            sorted.miss(self.meter.spent() - before);
            return flow;
        }
        let runs = runs.unwrap_or_else(|| build(sorted, table, sort_key, &self.values));
        let (hash, wanted) = (
            hash(narrow.by.key.iter().map(|&reg| self.frame.regs[reg])),
            wanted(narrow, runs, &self.frame.regs, &self.values),
        );
        self.spend(4)?;
        sorted.search(hash, &wanted, |row| {
            self.spend(1)?;
            if self.frame.put_all(&narrow.row, row) {
                self.run(&rest[narrow.plain..])
            } else {
                Ok(())
            }
        })
    }
}
