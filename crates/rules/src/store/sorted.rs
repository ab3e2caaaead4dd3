//! A copy of a relation in the order of computed keys, for lookups by ranges.
//!
//! Rows are spread over buckets by a hash, and sorted within each by their keys. A search gives
//! every row whose keys are in range or [`ODD`], and may give others, so the caller tests them all.
//! New rows form runs of their own, which merge as they grow, so a row is sorted O(log n) times.
//! A removed row stays in its run and is passed over: each row is followed by the *age* at which
//! it came, and a table has the age at which it last went.
//!
//! It is built only once lookups without it have cost more than building it would.

use super::{Index, Keys, Word};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// The most keys that a row has.
pub(crate) const LEVELS: usize = 4;
/// A key that is in every range.
pub(crate) const ODD: u64 = u64::MAX;
/// So few rows are quicker to test than to search.
const FEW: usize = 8;

/// The least and the greatest key on each level.
pub(crate) type Extent = [[u64; 2]; LEVELS];

/// Gives a row's hash and fills in its keys, unless the row is to be left out.
pub(crate) type Keying<'a> = &'a mut dyn FnMut(&[Word], &mut [u64]) -> Option<u32>;

#[derive(Debug)]
pub(crate) struct Sorted {
    /// Says how the keys are computed. Plans that agree on this share the copy.
    name: Arc<str>,
    /// The work of the lookups that have done without it.
    missed: AtomicUsize,
    runs: OnceLock<Runs>,
    /// Rows that the relation has gained since the runs were brought up to date.
    pending: Vec<Word>,
    age: Word,
    gone: Keys<1>,
}

impl Clone for Sorted {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            missed: self.missed.load(Ordering::Relaxed).into(),
            runs: self.runs.clone(),
            pending: self.pending.clone(),
            age: self.age,
            gone: self.gone.clone(),
        }
    }
}

impl Sorted {
    pub fn new(name: Arc<str>) -> Self {
        let (missed, runs, pending, gone) = Default::default();
        Self { name, missed, runs, pending, age: Word(0), gone }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    pub fn bytes(&self) -> usize {
        let runs = self.runs.get().into_iter().flat_map(|runs| &runs.sorted);
        runs.map(|run| run.bytes()).sum::<usize>()
            + size_of_val(&self.pending[..])
            + self.gone.bytes()
    }

    #[inline]
    pub fn built(&self) -> Option<&Runs> {
        self.runs.get()
    }

    /// Counts the work of a lookup that did without this, and gives the total.
    pub fn miss(&self, work: usize) -> usize {
        self.missed.fetch_add(work, Ordering::Relaxed) + work
    }

    /// Sorts the relation's rows, unless another thread has. Without `hashed` there is one bucket.
    pub fn build(&self, rows: &Index, levels: usize, hashed: bool, keying: Keying) -> &Runs {
        self.runs.get_or_init(|| {
            let loose = Run { width: rows.width() + 1, levels, ..Run::default() };
            let mut runs = Runs { sorted: Vec::new(), loose, hashed, extent: [[ODD, 0]; LEVELS] };
            rows.for_each_row(|row| runs.push(row, self.age, keying));
            runs.settle();
            runs
        })
    }

    /// Notes a change, after which the relation has `len` rows. After many it starts again.
    pub fn follow(&mut self, added: &Index, removed: &Index, len: usize) {
        if self.built().is_none() {
            return;
        }
        let pending = self.pending.len() / (added.width() + 1) + added.len();
        if self.age.0 == u32::MAX
            || (pending + 8 * (self.gone.len() + removed.len())) > len + 8 * FEW
        {
            *self = Self::new(self.name.clone());
            return;
        }
        if !removed.is_empty() {
            if self.gone.len() == 0 {
                self.gone = Keys::new(removed.width());
            }
            self.age.0 += 1;
            removed.for_each_row(|row| match self.gone.find(row) {
                Some(number) => *self.gone.extra_mut(number) = [self.age],
                None => self.gone.push(row, [self.age]),
            });
        }
        added.for_each_row(|row| self.pending.extend(row.iter().copied().chain([self.age])));
    }

    /// Visits the rows that have this hash and keys within `wanted`, each once.
    #[inline]
    pub fn search<E>(
        &self,
        hash: u32,
        wanted: &Extent,
        mut visit: impl FnMut(&[Word]) -> Result<(), E>,
    ) -> Result<(), E> {
        let runs = self.built().expect("it was built");
        let visit =
            &mut |aged: &[Word]| live(&self.gone, aged).map_or(Ok(()), |(row, _)| visit(row));
        for run in &runs.sorted {
            let bucket = hash as usize & (run.starts.len() - 2);
            let rows = run.starts[bucket] as usize..run.starts[bucket + 1] as usize;
            run.search(rows, 0, wanted, visit)?;
        }
        runs.loose.filter(0..runs.loose.len(), 0, wanted, visit)
    }

    pub fn is_behind(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Takes in the rows that were noted.
    pub fn catch_up(&mut self, keying: Keying) {
        let Some(runs) = self.runs.get_mut() else { return };
        // The values of a row that has gone may have been reclaimed.
        let rows = self.pending.chunks(runs.loose.width).filter_map(|aged| live(&self.gone, aged));
        rows.for_each(|(row, age)| runs.push(row, age, keying));
        self.pending.clear();
        runs.settle();
    }
}

/// A stored row and its age, unless it has gone since.
#[inline(always)]
fn live<'a>(gone: &Keys<1>, aged: &'a [Word]) -> Option<(&'a [Word], Word)> {
    let (&age, row) = aged.split_last()?;
    let went = if gone.len() == 0 { None } else { gone.find(row) };
    went.is_none_or(|number| gone.extra(number)[0].0 <= age.0).then_some((row, age))
}

#[derive(Clone, Debug)]
pub(crate) struct Runs {
    /// Each is more than twice as long as the next.
    sorted: Vec<Arc<Run>>,
    /// The last few rows, in no order.
    loose: Run,
    hashed: bool,
    extent: Extent,
}

impl Runs {
    /// The extent of the keys that are not odd.
    pub fn extent(&self) -> &Extent {
        &self.extent
    }

    fn push(&mut self, row: &[Word], age: Word, keying: Keying) {
        let keys = &mut [ODD; LEVELS][..self.loose.levels];
        let Some(hash) = keying(row, keys) else { return };
        for (&key, [least, greatest]) in keys.iter().zip(&mut self.extent) {
            if key != ODD {
                (*least, *greatest) = (key.min(*least), key.max(*greatest));
            }
        }
        self.loose.hashes.push(hash);
        self.loose.keys.extend_from_slice(keys);
        self.loose.rows.extend(row.iter().copied().chain([age]));
    }

    fn settle(&mut self) {
        if self.loose.len() <= FEW {
            return;
        }
        let mut all = Run { width: self.loose.width, levels: self.loose.levels, ..Run::default() };
        std::mem::swap(&mut all, &mut self.loose);
        while let Some(run) = self.sorted.pop_if(|run| run.len() <= 2 * all.len()) {
            all.hashes.extend(&run.hashes);
            all.keys.extend(&run.keys);
            all.rows.extend(&run.rows);
        }
        let buckets = if self.hashed { all.len().next_power_of_two() } else { 1 };
        self.sorted.push(all.sorted(buckets).into());
    }
}

#[derive(Clone, Debug, Default)]
struct Run {
    width: usize,
    levels: usize,
    /// Where each of a power of two buckets starts, and where the last one ends.
    starts: Vec<u32>,
    hashes: Vec<u32>,
    keys: Vec<u64>,
    rows: Vec<Word>,
}

impl Run {
    fn len(&self) -> usize {
        self.hashes.len()
    }

    fn bytes(&self) -> usize {
        4 * (self.starts.len() + self.hashes.len() + self.rows.len()) + 8 * self.keys.len()
    }

    #[inline(always)]
    fn keys(&self, row: usize) -> &[u64] {
        &self.keys[row * self.levels..][..self.levels]
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[Word] {
        &self.rows[row * self.width..][..self.width]
    }

    fn sorted(&self, buckets: usize) -> Self {
        let bucket = |row: usize| self.hashes[row] as usize & (buckets - 1);
        let mut starts = vec![0_u32; buckets + 1];
        (0..self.len()).for_each(|row| starts[bucket(row)] += 1);
        (1..=buckets).for_each(|at| starts[at] += starts[at - 1]);
        // The first key goes along, so that most comparisons need look no further.
        let mut order = vec![(0, 0); self.len()];
        for row in (0..self.len()).rev() {
            starts[bucket(row)] -= 1;
            order[starts[bucket(row)] as usize] = (self.keys(row).first().map_or(0, |k| *k), row);
        }
        for ends in starts.windows(2).filter(|_| self.levels > 0) {
            order[ends[0] as usize..ends[1] as usize].sort_unstable_by(|a, b| {
                a.0.cmp(&b.0).then_with(|| self.keys(a.1)[1..].cmp(&self.keys(b.1)[1..]))
            });
        }
        let order = || order.iter().map(|&(_, row)| row);
        let (mut keys, mut rows) =
            (Vec::with_capacity(self.keys.len()), Vec::with_capacity(self.rows.len()));
        for row in order() {
            keys.extend(self.keys(row).iter().copied());
            rows.extend(self.row(row).iter().copied());
        }
        Self { starts, hashes: order().map(|row| self.hashes[row]).collect(), keys, rows, ..*self }
    }

    /// The first of `rows` whose key on a level is not `before`.
    #[inline(always)]
    fn first(&self, rows: Range<usize>, level: usize, before: impl Fn(u64) -> bool) -> usize {
        let (mut start, mut len) = (rows.start, rows.len());
        while len > 1 {
            let middle = start + len / 2;
            let passed = before(self.keys[middle * self.levels + level]);
            start = std::hint::select_unpredictable(passed, middle, start);
            len -= len / 2;
        }
        start + usize::from(len == 1 && before(self.keys[start * self.levels + level]))
    }

    /// Searches rows that have the same keys above `level`.
    fn search<E>(
        &self,
        mut rows: Range<usize>,
        level: usize,
        wanted: &Extent,
        visit: &mut impl FnMut(&[Word]) -> Result<(), E>,
    ) -> Result<(), E> {
        if level == self.levels || rows.len() <= FEW {
            return self.filter(rows, level, wanted, visit);
        }
        let key = |row: usize| self.keys[row * self.levels + level];
        if key(rows.end - 1) == ODD {
            let odd = self.first(rows.clone(), level, |key| key < ODD);
            self.search(odd..rows.end, level + 1, wanted, visit)?;
            rows.end = odd;
        }
        let [low, high] = wanted[level];
        if rows.is_empty() || key(rows.end - 1) < low {
            return Ok(());
        }
        let mut row = self.first(rows.clone(), level, |key| key < low);
        while row < rows.end && key(row) <= high {
            let (start, this) = (row, key(row));
            if level + 1 < self.levels && row + FEW < rows.end && key(row + FEW) == this {
                row = self.first(row..rows.end, level, |key| key <= this);
                self.search(start..row, level + 1, wanted, visit)?;
            } else {
                row += 1;
                self.filter(start..row, level + 1, wanted, visit)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn filter<E>(
        &self,
        rows: Range<usize>,
        level: usize,
        wanted: &Extent,
        visit: &mut impl FnMut(&[Word]) -> Result<(), E>,
    ) -> Result<(), E> {
        for row in rows {
            let mut keys = self.keys(row).iter().zip(wanted).skip(level);
            if keys.all(|(&key, &[low, high])| low <= key && (key <= high || key == ODD)) {
                visit(self.row(row))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_agrees_with_a_filter_as_rows_come_and_go() {
        let (mut rng, mut found_in_all) = (fastrand::Rng::with_seed(8), 0);
        for _ in 0..200 {
            let (levels, hashed, range) =
                (rng.usize(..=3), rng.bool(), [3, 12, 200][rng.usize(..3)]);
            let key = |word: Word| if word.0 == 1 { ODD } else { word.0.into() };
            let keying = &mut |row: &[Word], keys: &mut [u64]| {
                keys.iter_mut().zip(&row[1..]).for_each(|(place, &word)| *place = key(word));
                (row[0].0 != 2).then_some(if hashed { row[0].0 } else { 0 })
            };
            let (mut all, mut sorted) = (Index::new(4, 3), Sorted::new("".into()));
            sorted.build(&all, levels, hashed, keying);
            for _ in 0..12 {
                let (mut new, mut old) = (all.emptied(0), all.emptied(0));
                all.for_each_row(|row| _ = rng.u32(..40) == 0 && old.insert(row));
                for _ in 0..[1, 5, 90][rng.usize(..3)] {
                    let row = [4, range, range, range].map(|range| Word(rng.u32(..range)));
                    _ = all.insert(&row) && new.insert(&row);
                }
                old.for_each_row(|row| _ = all.remove(row));
                sorted.follow(&new, &old, all.len());
                sorted.build(&all, levels, hashed, keying);
                sorted.catch_up(keying);
                let wanted = [(); LEVELS].map(|()| [(); 2].map(|()| rng.u64(..u64::from(range))));
                let hash = if hashed { rng.u32(..4) } else { 0 };
                let within = |row: &[Word]| {
                    let mut keys = row[1..=levels].iter().map(|&word| key(word)).zip(wanted);
                    keys.all(|(key, [low, high])| key == ODD || (low..=high).contains(&key))
                };
                let mut found = all.emptied(0);
                let visit = &mut |row: &[Word]| {
                    (within(row) && all.contains(row) && found.insert(row)).then_some(()).ok_or(())
                };
                sorted.search(hash, &wanted, visit).unwrap();
                all.for_each_row(|row| {
                    let due = row[0].0 != 2 && (!hashed || row[0].0 == hash) && within(row);
                    assert!(!due || found.contains(row));
                });
                found_in_all += found.len();
            }
        }
        assert!(found_in_all > 10_000);
    }
}
