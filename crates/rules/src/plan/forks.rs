//! Writes ops that choose, as they run, between two ways to the same matches.
//!
//! Both ways lie in the sequence of ops, and the choice passes over one of them.

use super::ops::Planner;
use super::{Narrow, Narrowing, Op, Put};
use crate::rule::{Atom, Reg};
use crate::settings::Optimisation;
use std::sync::Arc;

/// A key is a hub if it has this many times the rows that are expected of one.
const HUB: f64 = 16.0;

impl Planner<'_> {
    /// Writes the plain way to an atom's rows, and before it the narrow way that can replace it.
    pub fn narrowed(&mut self, atom: &Atom, mut by: Narrowing) {
        self.open(&atom.args);
        let table = &mut self.tables[atom.relation];
        if !self.settings.uses(Optimisation::Solving)
            || !by.solved.iter().all(|solved| table.judge_integers(solved.column))
        {
            by.solved.clear();
        }
        let put = |(column, &reg): (usize, &Reg)| Put {
            reg,
            test: self.bound[reg] || atom.args[..column].contains(&reg),
        };
        let row = atom.args.iter().enumerate().map(put).collect();
        let (start, read) = (self.block.ops.len(), self.plan.reads.len());
        by.solved.iter().for_each(|solved| _ = self.put(solved.reg));
        self.atom(atom, None);
        self.open(&atom.args);
        let plain = self.block.ops.len() - start;
        let narrow = Arc::new(Narrow { read, name: by.name(), by, row, plain });
        self.plan.reads[read].narrow = Some(narrow.clone());
        self.block.ops.insert(start, Op::Narrow(narrow));
        self.keep_together(start);
    }

    /// Whether two atoms close a cycle at a hub, where an intersection of sets cannot do that.
    pub fn forks(&mut self, atoms: [&Atom; 2]) -> bool {
        let known = atoms.map(|atom| Vec::from_iter(atom.args.iter().map(|&reg| self.bound[reg])));
        let open = |known: &Vec<bool>| known.iter().filter(|known| !**known).count();
        let varies = |reg: &Reg| self.bound[*reg] && !self.task.clause.is_constant(*reg);
        if !self.settings.uses(Optimisation::Forks)
            || known.iter().all(|known| open(known) < 2)
            || !atoms.iter().all(|atom| atom.args.iter().any(varies))
            || !atoms[0].args.iter().any(|reg| !self.bound[*reg] && atoms[1].args.contains(reg))
        {
            return false;
        }
        let (other, table) =
            (self.tables[atoms[1].relation].len(), &mut self.tables[atoms[0].relation]);
        let (largest, usual) = table.rows_a_key(&table.route(&known[0]));
        let pays = self.runs * largest > HUB * (table.len() + other) as f64;
        (largest > HUB * usual && pays) || !self.settings.uses(Optimisation::SmallJobsInline)
    }

    /// Writes two atoms in both orders. Each match so far starts with the one that has fewer rows.
    pub fn fork(&mut self, [a, b]: [&Atom; 2]) {
        let regs = [&a.args[..], &b.args].concat();
        self.open(&regs);
        let (start, bound) = (self.block.ops.len(), self.bound.clone());
        let [(one, first), (other, second)] = [[a, b], [b, a]].map(|atoms| {
            self.bound.clone_from(&bound);
            let (from, read) = (self.block.ops.len(), self.plan.reads.len());
            let key = atoms[0].args.iter().copied().filter(|&reg| bound[reg]).collect();
            atoms.into_iter().for_each(|atom| self.atom(atom, None));
            self.open(&regs);
            ((read, key), self.block.ops.len() - from)
        });
        self.block.ops.insert(start + first, Op::Skip(second));
        self.block.ops.insert(start, Op::Fork { ways: Box::new([one, other]), first: first + 1 });
        self.keep_together(start);
    }

    /// Makes the ops from `start` on stay together, whatever the head does with the rest.
    fn keep_together(&mut self, start: usize) {
        let end = self.block.ops.len();
        self.block
            .settled
            .iter_mut()
            .filter(|(_, ops)| *ops > start)
            .for_each(|(_, ops)| *ops = end);
        self.block.looping = end;
    }
}
