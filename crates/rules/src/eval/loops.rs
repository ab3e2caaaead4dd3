//! The ops that hold in several ways. A long loop that gains by it goes to [`super::columns`].

use super::columns::Loop;
use super::machine::Machine;
use super::setup::Flow;
use crate::plan::{Op, Put, Scan};
use crate::rule::Reg;
use crate::store::{Leaves, Set, Word};
use std::ops::Range;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn scan(&mut self, scan: &Scan, groups: Range<usize>, rest: &'a [Op]) -> Flow {
        let index = self.index(scan.read);
        if groups.len() >= self.long && self.pays(rest) {
            let turns = groups.map(|group| index.group(group)).map(|(key, set)| (key, Some(set)));
            return self.long_loop(Loop(&scan.key, scan.read, rest), turns);
        }
        for (key, leaves) in groups.map(|group| index.group(group)) {
            self.spend(1)?;
            self.set_leaves(scan.read, leaves);
            if self.put_all(&scan.key, key) {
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
            if self.put_all(open, row) {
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
            self.regs[reg] = leaf;
            self.run(rest)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn intersect(&mut self, reg: Reg, reads: &[usize], rest: &'a [Op]) -> Flow {
        let start = self.common.len();
        let sets = reads.iter().map(|&read| self.cursors[read].leaves);
        let work = Leaves::common(sets, &mut self.common);
        let flow = self.spend(work).and_then(|()| {
            (start..self.common.len()).try_for_each(|at| {
                self.regs[reg] = self.common[at];
                self.run(rest)
            })
        });
        self.common.truncate(start);
        flow
    }
}
