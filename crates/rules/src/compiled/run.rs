//! Runs instructions, in safe Rust and on any processor. Machine code has this as its plain twin.

use super::code::header::{END, START};
use super::code::{Code, FLOAT, FUEL, Op, Probe};
use super::memory::bucket;
use super::services::{Core, Outcome, Setup};
use crate::store::Word;

/// From `row` on along its bucket, the first row that has the probe's key, or 0.
#[inline(always)]
fn along(cells: &[u32], code: &Code, probe: &Probe, mut row: u32) -> u32 {
    let next = code.tables[probe.table as usize].width + probe.index;
    let has = |row: u32, &(column, word): &(u32, u32)| {
        cells[(row + column) as usize] == cells[word as usize]
    };
    while row != 0 && !probe.key.iter().all(|part| has(row, part)) {
        row = cells[(row + next) as usize];
    }
    row
}

/// A word's row in the table of parts if that has a tag, and otherwise 0.
#[inline(always)]
fn parts(cells: &[u32], code: &Code, word: Word, tag: u32) -> u32 {
    let table = &code.tables[code.parts as usize];
    let row =
        word.entry().map(|entry| cells[(table.at + START) as usize] + entry as u32 * table.width);
    row.filter(|&row| cells[row as usize] == tag).unwrap_or(0)
}

/// The number of a small integer or of a float.
fn real(cells: &[u32], code: &Code, word: Word) -> Option<f64> {
    word.as_small().map(|int| int as f64).or_else(|| {
        let row = Some(parts(cells, code, word, FLOAT) as usize).filter(|&row| row > 0)?;
        Some(f64::from_bits(u64::from(cells[row + 1]) | u64::from(cells[row + 2]) << 32))
    })
}

impl Core {
    /// Runs a routine, and says whether it has succeeded. It adds its instructions to `self.steps`.
    pub(super) fn interpret<const PROFILES: bool>(&mut self, setup: Setup, routine: u32) -> bool {
        let (code, own) = (setup.code, &setup.code.routines[routine as usize]);
        let (ops, mut next, mut steps) = (&own.ops[..], 0, 0);
        let mut cells = &mut self.memory.0[..];
        macro_rules! cell {
            ($at:expr) => {
                cells[($at) as usize]
            };
        }
        macro_rules! jump_if {
            ($test:expr, $label:expr) => {
                if $test {
                    next = $label as usize;
                    continue;
                }
            };
        }
        macro_rules! burn {
            ($label:expr) => {
                if let Some(label) = $label {
                    jump_if!(cell!(FUEL) == 0, label);
                    cell!(FUEL) -= 1;
                }
            };
        }
        let succeeded = loop {
            if PROFILES {
                self.profile.add(own.origins[next], code.weight(&ops[next]));
            }
            let op = &ops[next];
            (next, steps) = (next + 1, steps + 1);
            match *op {
                Op::Jump(label) => next = label as usize,
                Op::Copy { to, from } => cell!(to) = cell!(from),
                Op::Branch { a, b, wanted, then } => {
                    jump_if!((cell!(a) == cell!(b)) == wanted, then)
                }
                Op::Compare { test, a, b, fail, slow } => {
                    let (a, b) = (cell!(a), cell!(b));
                    jump_if!(Word(a | b).as_small().is_none(), slow);
                    jump_if!(!test.holds(a, b), fail);
                }
                Op::CompareReal { test, a, b, fail, slow } => {
                    let [a, b] = [a, b].map(|slot| real(cells, code, Word(cell!(slot))));
                    match a.zip(b) {
                        Some((a, b)) => jump_if!(!test.holds(a, b), fail),
                        None => next = slow as usize,
                    }
                }
                Op::Integer { operation, to, a, b, slow } => {
                    let operands = Word(cell!(a)).as_small().zip(Word(cell!(b)).as_small());
                    let result = operands.and_then(|(a, b)| operation.operator().on_integers(a, b));
                    match result.and_then(Word::small) {
                        Some(word) => cell!(to) = word.0,
                        None => next = slow as usize,
                    }
                }
                Op::Load { to, row, column } => cell!(to) = cell!(cell!(row) + column),
                Op::Expect { row, column, word, fail } => {
                    jump_if!(cell!(cell!(row) + column) != cell!(word), fail);
                }
                Op::Store { row, column, from } => cell!(cell!(row) + column) = cell!(from),
                Op::Scan { table, row, end, empty } => {
                    let at = code.tables[table as usize].at;
                    let (first, last) = (cell!(at + START), cell!(at + END));
                    jump_if!(first == last, empty);
                    (cell!(row), cell!(end)) = (first, last);
                }
                Op::Next { table, row, end, again, burn } => {
                    cell!(row) += code.tables[table as usize].stride();
                    if cell!(row) != cell!(end) {
                        burn!(burn);
                        next = again as usize;
                    }
                }
                Op::Resume { table, row, done, finished } => {
                    let table = &code.tables[table as usize];
                    cell!(row) = cell!(table.at + START) + cell!(done);
                    jump_if!(cell!(row) == cell!(table.at + END), finished);
                    cell!(done) += table.stride();
                }
                Op::Seek { ref probe, missing } => {
                    let key = probe.key.iter().map(|&(_, word)| cell!(word));
                    let first = bucket(cells, &code.tables[probe.table as usize], probe.index, key);
                    let row = along(cells, code, probe, cells[first]);
                    jump_if!(row == 0, missing);
                    cell!(probe.row) = row;
                }
                Op::SeekNext { ref probe, again, burn } => {
                    let link =
                        cell!(probe.row) + code.tables[probe.table as usize].width + probe.index;
                    let row = along(cells, code, probe, cell!(link));
                    if row != 0 {
                        burn!(burn);
                        (cell!(probe.row), next) = (row, again as usize);
                    }
                }
                Op::Append { table, ref words } => {
                    self.memory.append(&code.tables[table as usize], |me, at| me[words[at]]);
                    cells = &mut self.memory.0;
                }
                Op::Clear { table, empty } => {
                    let table = &code.tables[table as usize];
                    jump_if!(cell!(table.at + START) == cell!(table.at + END), empty);
                    self.memory.clear(table);
                    cells = &mut self.memory.0;
                }
                Op::Split { whole, tag, row, fail } => {
                    let found = parts(cells, code, Word(cell!(whole)), tag);
                    jump_if!(found == 0, fail);
                    cell!(row) = found;
                }
                Op::Raise { flags, bits } => cell!(flags) |= bits,
                Op::Lower { flags, bit, clear } => {
                    jump_if!(cell!(flags) & bit == 0, clear);
                    cell!(flags) &= !bit;
                }
                Op::Burn(label) => burn!(Some(label)),
                Op::Call { routine, fail } => {
                    let succeeded = self.call::<PROFILES>(setup, routine);
                    cells = &mut self.memory.0;
                    jump_if!(!succeeded, fail);
                }
                Op::Serve { service, ref inputs, to, fail, bail } => {
                    let outcome = self.serve(setup, service, inputs, to);
                    cells = &mut self.memory.0;
                    jump_if!(outcome == Outcome::Fails, fail);
                    jump_if!(outcome == Outcome::Bails, bail);
                }
                Op::Return(succeeded) => break succeeded,
            }
        };
        self.steps += steps;
        succeeded
    }

    /// Runs a routine for another, which may be itself.
    fn call<const PROFILES: bool>(&mut self, setup: Setup, routine: u32) -> bool {
        let saved = &setup.code.routines[routine as usize].saved;
        self.saved.extend(saved.iter().map(|&slot| self.memory[slot]));
        let succeeded = self.interpret::<PROFILES>(setup, routine);
        let first = self.saved.len() - saved.len();
        saved
            .iter()
            .zip(self.saved.drain(first..))
            .for_each(|(&slot, old)| self.memory[slot] = old);
        succeeded
    }
}
