//! Sorts rows into the total order without looking into their values, which the same few words would
//! have done again in every tick.

use crate::store::{Values, View, Word};

/// The place in the total order of some words that are no numbers.
#[derive(Clone, Default)]
pub(super) struct Ranks {
    /// By entry. Ranks start above every small integer, and 0 is none.
    of: Vec<u32>,
    ranked: Vec<Word>,
    /// The words that were met without a rank, and how many rows were sorted the slow way because of them.
    waiting: Vec<Word>,
    slow_rows: usize,
}

impl Ranks {
    /// A number that orders a word among all that have one, or 0.
    #[inline(always)]
    fn rank(&self, word: Word) -> u32 {
        word.entry().map_or(word.0 + 1, |entry| self.of.get(entry).copied().unwrap_or(0))
    }

    /// Puts into `words`, sorted, the first `N` columns of the rows in `cells`, which are at least one.
    pub fn sort<const N: usize>(
        &mut self,
        values: &Values,
        cells: &[u32],
        stride: usize,
        words: &mut Vec<Word>,
    ) {
        let mut rest = cells;
        while let Some(row) = rest.split_off(..stride).and_then(<[_]>::first_chunk::<N>) {
            words.extend_from_slice(&row.map(Word));
        }
        let rows = words.as_chunks_mut::<N>().0;
        let is_sorted = match rows.len() {
            1 => true,
            ..=4 => self.count_out::<N, 4>(rows),
            5..=8 => self.count_out::<N, 8>(rows),
            9..=16 => self.count_out::<N, 16>(rows),
            17..=32 => self.count_out::<N, 32>(rows),
            33..=64 => self.count_out::<N, 64>(rows),
            _ => false,
        };
        if !is_sorted {
            self.compare_out(values, rows);
        }
    }

    /// Puts each row after as many as come before it, which takes no branch. It can do that where the
    /// first column is the same in all, and the ranks in the second differ.
    #[inline]
    fn count_out<const N: usize, const MOST: usize>(&self, rows: &mut [[Word; N]]) -> bool {
        let (mut keys, mut sorted, mut can) = ([i32::MAX; MOST], [[Word(0); N]; MOST], true);
        for (key, row) in keys.iter_mut().zip(&*rows) {
            let rank = self.rank(row[1]);
            (*key, can) = ((rank ^ 1 << 31) as i32, can & (rank > 0) & (row[0] == rows[0][0]));
        }
        let mut taken = 0_u64;
        for (&key, &row) in keys.iter().zip(&*rows) {
            let place =
                keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize % MOST;
            (sorted[place], taken) = (row, taken | 1 << place);
        }
        can &= taken == u64::MAX >> (64 - rows.len());
        if can {
            rows.iter_mut().zip(sorted).for_each(|(row, own)| *row = own);
        }
        can
    }

    fn compare_out<const N: usize>(&mut self, values: &Values, rows: &mut [[Word; N]]) {
        let mut is_ranked = true;
        rows.sort_unstable_by(|a, b| {
            let column = (0..N).find(|&column| a[column] != b[column]).unwrap_or(0);
            let [x, y] = [a[column], b[column]].map(|word| self.rank(word));
            is_ranked &= x > 0 && y > 0;
            if x > 0 && y > 0 { x.cmp(&y) } else { values.compare(a[column], b[column]) }
        });
        if !is_ranked {
            self.meet(values, rows.iter().flat_map(|row| [row[0], row[1]]));
        }
    }

    /// Ranks all words afresh, once going without has cost about as much.
    #[cold]
    fn meet(&mut self, values: &Values, words: impl Iterator<Item = Word>) {
        for word in words {
            self.slow_rows += 1;
            if self.rank(word) == 0 && !matches!(values.view(word), View::Int(_) | View::Float(_)) {
                self.waiting.push(word);
            }
        }
        if self.waiting.is_empty() || self.slow_rows < self.ranked.len() {
            return;
        }
        self.ranked.append(&mut self.waiting);
        self.ranked.sort_by(|a, b| values.compare(*a, *b));
        self.ranked.dedup();
        self.of.resize(values.len(), 0);
        for (rank, word) in (FIRST..).zip(&self.ranked) {
            self.of[word.entry().expect("it is no number")] = rank;
        }
        self.slow_rows = 0;
    }
}

/// The rank of the first word that is no number.
const FIRST: u32 = Word::NIL.0 + 1;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::random_value;

    #[test]
    fn rows_come_out_as_comparing_their_values_sorts_them() {
        let (mut rng, mut values, mut ranks) =
            (fastrand::Rng::with_seed(3), Values::default(), Ranks::default());
        let mut known = vec![Word::ZERO, Word::NIL, Word(0), Word(Word::NIL.0 - 1)];
        for turn in 0..3_000 {
            if turn % 50 == 0 {
                known.push(values.import(&random_value(&mut rng, 1)).unwrap());
            }
            let (first, mut word) =
                (rng.bool().then_some(Word::NIL), || known[rng.usize(..known.len())]);
            let rows = Vec::from_iter(
                (0..1 + turn % 70).map(|_| [first.unwrap_or_else(&mut word), word(), word()]),
            );
            let mut seen = std::collections::HashSet::new();
            let mut plain =
                Vec::from_iter(rows.into_iter().filter(|row| turn % 3 == 0 || seen.insert(row[1])));
            let (cells, mut words) = (
                Vec::from_iter(plain.iter().flat_map(|&[a, b, c]| [a.0, b.0, c.0, 9])),
                Vec::new(),
            );
            plain.sort_by(|a, b| values.compare_rows(a, b));
            ranks.sort::<3>(&values, &cells, 4, &mut words);
            assert_eq!(words, plain.concat());
        }
        assert!(ranks.ranked.len() > 20);
    }
}
