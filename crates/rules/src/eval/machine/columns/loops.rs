//! Loops on columns: each turn of each match becomes a match of the next batch.

use super::batch::{Column, Matches};
use super::{Answers, FULL, LONG, largest};
use crate::eval::machine::Machine;
use crate::eval::setup::Flow;
use crate::plan::{Op, Put};
use crate::rule::Reg;
use crate::store::{Leaves, Word};

/// A loop: where the words of each turn go, the read whose leaves it finds, and what follows.
#[derive(Clone, Copy)]
pub(in crate::eval) struct Loop<'p, 'a>(pub &'p [Put], pub usize, pub &'a [Op]);

/// For each turn, its match. The turns of the matches from `first` on have words up to their `ends`.
pub(super) fn owners(first: u32, ends: &[u32], width: usize) -> Vec<u32> {
    let turns = |end: u32| if width == 1 { end } else { end / width as u32 } as usize;
    // Marking the ends and adding them up needs no branch on a match's number of turns.
    let mut rows = vec![0; ends.last().map_or(0, |&end| turns(end)) + 1];
    ends.iter().for_each(|&end| rows[turns(end)] += 1);
    rows.pop();
    rows.iter_mut().fold(first, |row, mark| {
        *mark += row;
        *mark
    });
    rows
}

impl<'a> Machine<'a> {
    /// Runs a long loop. Each turn has words for its puts and, in a scan, leaves.
    #[inline(never)]
    pub fn long_loop<W: AsRef<[Word]>>(
        &mut self,
        around: Loop<'_, 'a>,
        mut turns: impl Iterator<Item = (W, Option<Leaves<'a>>)>,
    ) -> Flow {
        // The first batches are small, in case whoever takes the matches wants only a few.
        let all = self.frame.setup.plan.loose.is_some() || self.output.sink.visit.is_none();
        let mut size = if all { FULL } else { LONG };
        let (width, mut words) = (around.0.len(), Vec::new());
        loop {
            let (mut sets, mut count) = (Vec::new(), 0);
            size = size.min(turns.size_hint().1.unwrap_or(size));
            words.resize(size * width, Word::NONE);
            for (row, leaves) in turns.by_ref().take(size) {
                let places = words[count * width..][..width].iter_mut();
                // A few words are not worth a call to copy them.
                match (row.as_ref(), width) {
                    (row, 1..=4) => places.zip(row).take(4).for_each(|(to, &word)| *to = word),
                    (row, _) => places.into_slice().copy_from_slice(row),
                }
                if let Some(leaves) = leaves {
                    sets.reserve(size - count);
                    sets.push(leaves);
                }
                count += 1;
            }
            if count == 0 {
                return Ok(());
            }
            let mut next = Matches { len: count, ..Matches::default() };
            next.found.extend((!sets.is_empty()).then_some((around.1, sets)));
            self.take_turns(next, &words[..count * width], around, &mut None)?;
            size = FULL.min(4 * size);
        }
    }

    /// Runs what follows a loop, for matches that each have a row of `words` for its puts.
    fn take_turns(
        &mut self,
        mut matches: Matches<'a>,
        words: &[Word],
        Loop(puts, _, rest): Loop<'_, 'a>,
        answers: &mut Option<&mut Answers>,
    ) -> Flow {
        self.spend(matches.len)?;
        let column =
            |at| Column::Words(words.chunks_exact(puts.len()).map(|row| row[at]).collect());
        self.put_columns(&mut matches, puts, (0..puts.len()).map(column).collect())?;
        self.run_all(matches, rest, answers)
    }

    /// Runs a loop for every match. `append` adds the words of one's turns, and gives its work.
    #[inline(always)]
    fn loop_all(
        &mut self,
        matches: &Matches<'a>,
        around: Loop<'_, 'a>,
        answers: &mut Option<&mut Answers>,
        append: impl Fn(usize, &mut Vec<Word>) -> usize,
    ) -> Flow {
        let (width, mut row) = (around.0.len(), 0);
        let (mut words, mut ends) = (Vec::with_capacity(width * (FULL + 32)), Vec::new());
        while row < matches.len {
            let (first, mut work) = (row, 0);
            while row < matches.len && words.len() <= FULL * width {
                work += append(row, &mut words);
                ends.push(words.len() as u32);
                row += 1;
            }
            self.spend(work)?;
            if let Some(answers) = answers.as_mut().filter(|_| words.len() > FULL * width) {
                answers.refused = true;
                break;
            }
            let rows = owners(first as u32, &ends, width);
            for (rows, words) in rows.chunks(2 * FULL).zip(words.chunks(2 * FULL * width)) {
                self.take_turns(matches.picked(rows), words, around, answers)?;
            }
            words.clear();
            ends.clear();
        }
        Ok(())
    }

    /// Loops over the rows that a listing has for each match's key.
    pub(super) fn lookup_all(
        &mut self,
        mut matches: Matches<'a>,
        key: &[Reg],
        around @ Loop(open, read, rest): Loop<'_, 'a>,
        answers: &mut Option<&mut Answers>,
    ) -> Flow {
        let runs = self.frame.listing(read).find_all(&self.keys(&mut matches, key)?, matches.len);
        if runs.iter().all(|run| run.len() == open.len()) {
            self.spend(matches.len)?;
            let column = |at| Column::Words(runs.iter().map(|run| run[at]).collect());
            self.put_columns(&mut matches, open, (0..open.len()).map(column).collect())?;
            return self.run_all(matches, rest, answers);
        }
        // The runs come into the cache together.
        let first = |run: &&[Word]| run.first().map_or(0, |word| word.0);
        std::hint::black_box(runs.iter().map(first).fold(0, |all, word| all ^ word));
        self.loop_all(&matches, around, answers, |row, words| {
            words.extend_from_slice(runs[row]);
            0
        })
    }

    /// Loops over the leaves that all of some reads found.
    pub(super) fn each_all(
        &mut self,
        mut matches: Matches<'a>,
        (reg, reads): (Reg, &[usize]),
        rest: &'a [Op],
        answers: &mut Option<&mut Answers>,
    ) -> Flow {
        let puts = [Put { reg, test: false }];
        let sets: Vec<_> = reads.iter().map(|&read| self.take_leaves(&mut matches, read)).collect();
        let around = Loop(&puts, reads[0], rest);
        if let [sets] = &sets[..] {
            let leaves = Vec::from_iter(sets.iter().map(|set| set.only().unwrap_or(Word::NONE)));
            if !leaves.contains(&Word::NONE) {
                matches.columns.push((reg, Column::Words(leaves)));
                return self.run_all(matches, rest, answers);
            }
            std::hint::black_box(largest(sets));
            return self.loop_all(&matches, around, answers, |row, words| {
                sets[row].append_to(words);
                0
            });
        }
        sets.iter().for_each(|sets| _ = std::hint::black_box(largest(sets)));
        let common =
            |row: usize, words: &mut _| Leaves::common(sets.iter().map(|it| it[row]), words);
        self.loop_all(&matches, around, answers, common)
    }

    /// What a read found for each match. Nothing looks at a set again once it has been opened.
    pub(super) fn take_leaves(&self, matches: &mut Matches<'a>, read: usize) -> Vec<Leaves<'a>> {
        match matches.found.iter().position(|(own, _)| *own == read) {
            Some(at) => matches.found.swap_remove(at).1,
            None => vec![self.frame.leaves(read); matches.len],
        }
    }
}
