//! Runs ops over many matches at once, a column at a time.
//!
//! A long loop hands its matches over in batches. Each op is then one tight loop, in which the
//! processor can wait for many lookups together and numbers need no words. At an op that cannot
//! run so, or whose arithmetic fails for some match, the matches go on one by one from there.

mod batch;
mod calls;
mod heads;
mod loops;
mod numbers;
mod worth;

pub(super) use loops::Loop;

use super::Machine;
use crate::eval::Match;
use crate::eval::setup::{Flow, Stop};
use crate::plan::{Op, Put};
use crate::rule::{Comparison, Expr, Reg};
use crate::store::{Leaves, Word};
use batch::{Column, Matches};
use numbers::Numbers;
use std::borrow::Cow;

/// A loop is long from this many turns on.
pub(super) const LONG: usize = 48;
/// The most matches in a batch, so that its columns stay in the cache.
const FULL: usize = 512;

/// What the rules of a call have given: for some of the callers, the columns of their answers.
struct Answers {
    depth: usize,
    parts: Vec<(Vec<u32>, Vec<Column>)>,
    /// Whether some match would have had to go on alone.
    refused: bool,
}

/// Reads the size of each set, so that they come into the cache together, and gives the greatest.
fn largest(sets: &[Leaves]) -> usize {
    sets.iter().fold(0, |largest, set| largest.max(set.len()))
}

impl<'a> Machine<'a> {
    fn run_all(
        &mut self,
        mut matches: Matches<'a>,
        mut ops: &'a [Op],
        answers: &mut Option<&mut Answers>,
    ) -> Flow {
        while let ([op, rest @ ..], 1..) = (ops, matches.len) {
            // A loop that is the same for all of many matches goes around them, and needs no column.
            let around_all = 3 * matches.len >= self.long && answers.is_none();
            match op {
                Op::Lookup { read, key, open } => {
                    return self.lookup_all(matches, key, Loop(open, *read, rest), answers);
                }
                Op::Scan(scan) if around_all && scan.key.iter().all(|put| !put.test) => {
                    let index = self.frame.index(scan.read);
                    return (0..index.groups()).map(|at| index.group(at)).try_for_each(
                        |(key, set)| {
                            self.spend(matches.len)?;
                            self.frame.put_all(&scan.key, key);
                            self.frame.set_leaves(scan.read, set);
                            self.run_all(matches.clone(), rest, answers)
                        },
                    );
                }
                Op::Each { reg, reads } => match (&reads[..], self.frame.leaves(reads[0])) {
                    (&[read], set)
                        if let (None, Some(leaf)) = (matches.leaves(read), set.only()) =>
                    {
                        self.frame.regs[*reg] = leaf;
                    }
                    (&[read], set) if around_all && matches.leaves(read).is_none() => {
                        return set.iter().try_for_each(|leaf| {
                            self.spend(matches.len)?;
                            self.frame.regs[*reg] = leaf;
                            self.run_all(matches.clone(), rest, answers)
                        });
                    }
                    _ => return self.each_all(matches, (*reg, reads), rest, answers),
                },
                _ if self.step_all(&mut matches, op, answers)? => {}
                _ => match answers {
                    Some(answers) => {
                        answers.refused = true;
                        break;
                    }
                    None => return self.one_by_one(matches, ops),
                },
            }
            ops = rest;
        }
        Ok(())
    }

    /// Runs an op that holds in at most one way, and says whether it could.
    #[inline(never)]
    fn step_all(
        &mut self,
        matches: &mut Matches<'a>,
        op: &'a Op,
        answers: &mut Option<&mut Answers>,
    ) -> Flow<bool> {
        let numbers = Numbers { matches, regs: &self.frame.regs, values: &self.values };
        match op {
            Op::Compute { result, expr, site } if !site.failing => {
                let Some(column) = numbers.evaluate(expr) else { return Ok(false) };
                self.put_columns(matches, &[*result], vec![column])?;
            }
            Op::Compare { comparison, left, right, site } if !site.failing => {
                let words = |expr: &Expr| match expr {
                    Expr::Reg(reg) => matches
                        .column(*reg)
                        .is_none_or(|it| matches!(it, Column::Words(_)))
                        .then_some(*reg),
                    _ => None,
                };
                let holds = match (comparison, words(left), words(right)) {
                    (Comparison::Identical | Comparison::Different, Some(a), Some(b)) => {
                        let (pairs, same) =
                            (self.keys(matches, &[a, b])?, *comparison == Comparison::Identical);
                        Some(pairs.as_chunks().0.iter().map(|[a, b]| (a == b) == same).collect())
                    }
                    _ => numbers.compare(*comparison, left, right),
                };
                let Some(holds) = holds else { return Ok(false) };
                matches.retain(&holds);
            }
            Op::Copy { from, to } => {
                let column = self.column(matches, *from);
                self.put_columns(matches, &[*to], vec![column])?;
            }
            Op::Find { read, key } if !matches.has_any(key) => match self.frame.find(*read, key) {
                Some(leaves) => self.frame.set_leaves(*read, leaves),
                None => *matches = Matches::default(),
            },
            Op::Find { read, key } => {
                let (index, keys) = (self.frame.index(*read), self.keys(matches, key)?);
                let sets = index.find_all(&keys, matches.len);
                let found = Vec::from_iter(sets.iter().map(|set| set.len() > 0));
                matches.found.push((*read, sets));
                matches.retain(&found);
            }
            Op::Has { read, leaf } => {
                let leaves = self.keys(matches, &[*leaf])?;
                let (sets, shared) = (matches.leaves(*read), self.frame.leaves(*read));
                let has =
                    |(row, leaf)| sets.map_or(shared, |sets: &[Leaves]| sets[row]).contains(leaf);
                matches.retain(&Vec::from_iter(leaves.into_iter().enumerate().map(has)));
            }
            Op::Probe { read, key, leaf, wanted } => {
                let (index, keys) = (self.frame.index(*read), self.keys(matches, key)?);
                let leaves = self.keys(matches, &[*leaf])?;
                let sets = index.find_all(&keys, matches.len);
                if index.is_large() {
                    std::hint::black_box(largest(&sets));
                }
                let holds =
                    sets.iter().zip(leaves).map(|(set, leaf)| set.contains(leaf) == *wanted);
                matches.retain(&Vec::from_iter(holds));
            }
            Op::Call { called, inputs, outputs, site, .. } if !site.failing => {
                let depth = answers.as_ref().map_or(0, |answers| answers.depth);
                return self.call_all(matches, called, (inputs, outputs), depth);
            }
            Op::Answer(regs) if answers.is_some() => {
                let columns = regs.iter().map(|&reg| self.column(matches, reg)).collect();
                let part = (std::mem::take(&mut matches.origins), columns);
                answers.as_mut().expect("it is there").parts.push(part);
            }
            _ => return self.head_all(matches, op),
        }
        Ok(true)
    }

    fn one_by_one(&mut self, mut matches: Matches<'a>, ops: &'a [Op]) -> Flow {
        // A number that nothing reads any more needs no word.
        let read = match (ops, &self.frame.setup.plan.loose) {
            ([Op::Yield], Some((read, loose))) => {
                if !read.contains(loose) && matches.column(*loose).is_some_and(Column::is_numbers) {
                    return self.yield_all(matches, read, *loose);
                }
                Some((read, loose))
            }
            _ => None,
        };
        let mut columns = Vec::new();
        for (reg, column) in std::mem::take(&mut matches.columns) {
            if read.is_none_or(|(read, last)| read.contains(&reg) || *last == reg) {
                columns.push((reg, self.interned(column)?));
            }
        }
        (0..matches.len).try_for_each(|row| {
            columns.iter().for_each(|(reg, words)| self.frame.regs[*reg] = words[row]);
            matches.found.iter().for_each(|(read, sets)| self.frame.set_leaves(*read, sets[row]));
            self.run(ops)
        })
    }

    /// Shows the visitor all the matches at once.
    fn yield_all(&mut self, mut matches: Matches, read: &[Reg], loose: Reg) -> Flow {
        let at = matches.columns.iter().position(|(reg, _)| *reg == loose).expect("it has one");
        let numbers = &*Column::floats(Cow::Owned(matches.columns.swap_remove(at).1));
        let columns = read.iter().map(|&reg| self.keys(&mut matches, &[reg]));
        let columns = columns.collect::<Flow<Vec<_>>>()?;
        let (many, failures) = (Some((&columns[..], numbers)), &Default::default());
        let found = Match { regs: &self.frame.regs, values: &self.values, many, failures };
        if self.output.visit(&found) { Err(Stop::Found) } else { Ok(()) }
    }

    fn column(&self, matches: &Matches, reg: Reg) -> Column {
        let same = || Column::Words(vec![self.frame.regs[reg]; matches.len]);
        matches.column(reg).cloned().unwrap_or_else(same)
    }

    fn interned(&mut self, column: Column) -> Flow<Vec<Word>> {
        let len = match column {
            Column::Words(words) => return Ok(words),
            Column::Ints(ints) if ints.iter().all(|&int| Word::small(int).is_some()) => {
                return Ok(ints
                    .iter()
                    .map(|&int| Word::small(int).unwrap_or(Word::NONE))
                    .collect());
            }
            Column::Ints(ref ints) => ints.len(),
            Column::Floats(ref floats) => floats.len(),
            Column::Mixed(ref operands) => operands.len(),
        };
        (0..len).map(|row| self.operand(column.get(row, &self.values))).collect()
    }

    /// The words of some registers, one match after another.
    fn keys(&mut self, matches: &mut Matches, regs: &[Reg]) -> Flow<Vec<Word>> {
        if let [reg] = *regs {
            match matches.column(reg) {
                Some(Column::Words(words)) => return Ok(words.clone()),
                None => return Ok(vec![self.frame.regs[reg]; matches.len]),
                Some(_) => {}
            }
        }
        let mut keys = vec![Word::NONE; regs.len() * matches.len];
        for (at, &reg) in regs.iter().enumerate() {
            let places = keys.chunks_exact_mut(regs.len()).map(|key| &mut key[at]);
            match matches.columns.iter_mut().find(|(own, _)| *own == reg) {
                Some((_, column)) => {
                    let words = self.interned(std::mem::replace(column, Column::Words(vec![])))?;
                    places.zip(&words).for_each(|(place, &word)| *place = word);
                    *column = Column::Words(words);
                }
                None => places.for_each(|place| *place = self.frame.regs[reg]),
            }
        }
        Ok(keys)
    }

    /// Gives each column to its register, or keeps only the matches in which the two agree.
    fn put_columns(
        &mut self,
        matches: &mut Matches<'a>,
        puts: &[Put],
        columns: Vec<Column>,
    ) -> Flow {
        let mut agree: Option<Vec<bool>> = None;
        for (put, column) in puts.iter().zip(columns) {
            if put.test {
                let (old, new) = (self.keys(matches, &[put.reg])?, self.interned(column)?);
                let agree = agree.get_or_insert_with(|| vec![true; matches.len]);
                agree.iter_mut().zip(old.iter().zip(&new)).for_each(|(all, (a, b))| *all &= a == b);
            } else {
                matches.columns.push((put.reg, column));
            }
        }
        agree.iter().for_each(|agree| matches.retain(agree));
        Ok(())
    }
}
