//! A copy of a relation for lookups that leave several columns open.
//!
//! The open columns of the rows that share a key lie side by side, so a lookup reads one run of
//! memory. A run that fills up moves to the end with twice the room.

use super::{Index, Keys, Word, with_width};

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    known: Vec<usize>,
    open: Vec<usize>,
    /// After each key: where its run starts, its length and its room, all in rows.
    keys: Keys<3>,
    cells: Vec<Word>,
}

impl Listing {
    /// Lists `rows` by the `known` columns. Counting first gives each run exactly its room.
    pub fn new(rows: &Index, known: &[usize]) -> Self {
        let open = (0..rows.width()).filter(|column| !known.contains(column)).collect();
        let mut listing =
            Self { known: known.to_vec(), open, keys: Keys::new(known.len()), cells: Vec::new() };
        let (mut key, mut numbers) =
            (vec![Word::NONE; known.len()], Vec::with_capacity(rows.len()));
        rows.for_each_row(|row| {
            let number = listing.number(row, &mut key);
            listing.keys.extra_mut(number)[2].0 += 1;
            numbers.push(number as u32);
        });
        let mut end = 0;
        for number in 0..listing.keys.len() {
            let [start, _, room] = listing.keys.extra_mut(number);
            (start.0, end) = (end, end + room.0);
        }
        listing.cells = vec![Word::NONE; rows.len() * listing.open.len()];
        let mut numbers = numbers.into_iter();
        rows.for_each_row(|row| {
            listing.append(numbers.next().expect("the same rows") as usize, row)
        });
        listing
    }

    /// The columns that a lookup gives.
    pub fn known(&self) -> &[usize] {
        &self.known
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of::<Word>() * self.cells.capacity()
    }

    /// The open columns of each row that has this key, one row after another.
    #[inline(always)]
    pub fn find(&self, key: &[Word]) -> &[Word] {
        let Some(number) = self.keys.find(key) else { return &[] };
        let [start, len, _] = self.keys.extra(number).map(|word| word.0 as usize * self.open.len());
        &self.cells[start..start + len]
    }

    /// Adds rows that are not listed yet.
    pub fn absorb(&mut self, rows: &Index) {
        let mut key = vec![Word::NONE; self.known.len()];
        rows.for_each_row(|row| {
            let number = self.number(row, &mut key);
            let ([start, len, room], width) = (self.keys.extra_mut(number), self.open.len());
            if len == room {
                let (from, end) = (start.0 as usize * width, self.cells.len());
                (start.0, room.0) = ((end / width) as u32, (2 * room.0).max(1));
                self.cells.extend_from_within(from..from + len.0 as usize * width);
                self.cells.resize(end + room.0 as usize * width, Word::NONE);
            }
            self.append(number, row);
        });
    }

    /// The number of a row's key, which is added if it is new.
    #[inline(always)]
    fn number(&mut self, row: &[Word], key: &mut [Word]) -> usize {
        key.iter_mut().zip(&self.known).for_each(|(word, &column)| *word = row[column]);
        with_width!(
            key,
            self.keys.find(key).unwrap_or_else(|| {
                self.keys.push(key, [Word(0); 3]);
                self.keys.len() - 1
            })
        )
    }

    #[inline(always)]
    fn append(&mut self, number: usize, row: &[Word]) {
        let [start, len, _] = self.keys.extra_mut(number);
        let cells = &mut self.cells[(start.0 + len.0) as usize * self.open.len()..];
        cells.iter_mut().zip(&self.open).for_each(|(cell, &column)| *cell = row[column]);
        len.0 += 1;
    }
}
