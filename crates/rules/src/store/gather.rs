//! Sorts many rows into runs by some of their columns, by counting.
//!
//! Each pass is a short loop over one small array, where placing row after row would wait for
//! memory several times each.

use super::{Keys, Word, for_keys};

/// How many rows are handled together, so that they stay in the cache.
pub(super) const BATCH: usize = if cfg!(test) { 8 } else { 512 };

/// The `open` columns of rows, side by side for each key.
pub(super) struct Gathered {
    pub cells: Vec<Word>,
    /// For each key's number, the row at which its run ends.
    pub ends: Vec<u32>,
}

/// Numbers the `known` columns of `len` rows in `keys`, which are empty, and gathers the others.
/// `feed` hands over the rows in batches, in the same order each time.
pub(super) fn gather<const EXTRA: usize>(
    keys: &mut Keys<EXTRA>,
    (known, open): (&[usize], &[usize]),
    len: usize,
    feed: impl Fn(&mut dyn FnMut(&[Word])),
) -> Gathered {
    let width = known.len() + open.len();
    let (mut places, mut batch) = (Vec::with_capacity(len), Vec::new());
    feed(&mut |rows| {
        batch.resize(rows.len() / width * known.len(), Word::NONE);
        for (at, &column) in known.iter().enumerate() {
            let pairs = batch.chunks_exact_mut(known.len()).zip(rows.chunks_exact(width));
            pairs.for_each(|(key, row)| key[at] = row[column]);
        }
        if known.len() > 1 || !keys.is_direct() {
            keys.warm(&batch, known.len());
        }
        for_keys!(key in &batch, rows.len() / width, known.len() => {
            let found = keys.find_or_push(key, [Word(0); EXTRA]);
            places.push(found.unwrap_or(keys.len() - 1) as u32);
        });
    });
    let (mut ends, mut total) = (vec![0; keys.len()], 0);
    places.iter().for_each(|&number| ends[number as usize] += 1);
    ends.iter_mut().for_each(|end| (*end, total) = (total, total + *end));
    for place in &mut places {
        let end = &mut ends[*place as usize];
        (*place, *end) = (*end, *end + 1);
    }
    let (mut cells, mut done) = (vec![Word(0); len * open.len()], 0);
    feed(&mut |rows| {
        for (at, &column) in open.iter().enumerate() {
            for (row, &place) in rows.chunks_exact(width).zip(&places[done..]) {
                cells[place as usize * open.len() + at] = row[column];
            }
        }
        done += rows.len() / width;
    });
    Gathered { cells, ends }
}
