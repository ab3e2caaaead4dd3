//! A relation's rows, with whatever extra ways into them the plans have asked for.
//!
//! Invariant: every extra index describes the same rows as the primary one. Cloning shares all of
//! them, which is what makes a world cheap to copy.

use super::{Delta, Index, Listing, Set, Sorted, Values, View, Word};
use std::sync::Arc;

/// How many groups, and how many leaves of each, are looked at to judge a column.
const SAMPLE: usize = 128;

/// A way into a relation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Through the index that has this column as its leaf.
    Leaf(usize),
    /// Through the listing by these columns.
    Listed(Vec<usize>),
}

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    primary: Arc<Index>,
    regrouped: Vec<Arc<Index>>,
    listings: Vec<Arc<Listing>>,
    sorted: Vec<Arc<Sorted>>,
    /// The number of rows when the columns were last judged, and their distinct values then.
    spread: Option<(usize, Arc<[f64]>)>,
    /// Once it is asked for: the sum of the rows' hashes.
    sum: Option<u64>,
    /// Once it is asked for: the columns that may hold a number which is no small integer, as bits.
    /// The last bit stands for all further columns.
    irregular: Option<u64>,
    /// Likewise, those that may hold anything but small integers.
    mixed: Option<u64>,
}

impl Relation {
    pub fn new(primary: impl Into<Arc<Index>>) -> Self {
        Self {
            primary: primary.into(),
            regrouped: Vec::new(),
            listings: Vec::new(),
            sorted: Vec::new(),
            spread: None,
            sum: None,
            irregular: None,
            mixed: None,
        }
    }

    /// Becomes a new relation of these rows, in the room that it has.
    pub fn reset(&mut self, rows: Index) {
        match Arc::get_mut(&mut self.primary) {
            Some(own) => *own = rows,
            None => self.primary = rows.into(),
        }
        let Self { primary: _, regrouped, listings, sorted, spread, sum, irregular, mixed } = self;
        regrouped.clear();
        listings.clear();
        sorted.clear();
        (*spread, *sum, *irregular, *mixed) = (None, None, None, None);
    }

    pub fn rows(&self) -> &Arc<Index> {
        &self.primary
    }

    pub fn len(&self) -> usize {
        self.primary.len()
    }

    /// The number of places that each new row goes into.
    pub fn copies(&self) -> usize {
        1 + self.regrouped.len() + self.listings.len()
    }

    pub fn bytes(&self) -> usize {
        let extra = self.regrouped.iter().map(|index| index.bytes());
        let extra = extra.chain(self.sorted.iter().map(|sorted| sorted.bytes()));
        self.primary.bytes() + extra.chain(self.listings.iter().map(|l| l.bytes())).sum::<usize>()
    }

    pub fn index(&self, leaf: usize) -> Option<&Index> {
        let mut all = std::iter::once(&self.primary).chain(&self.regrouped);
        all.find(|index| index.leaf() == leaf).map(|index| &**index)
    }

    pub fn listing(&self, known: &[usize]) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.known() == known).map(|listing| &**listing)
    }

    #[inline]
    pub fn sorted(&self, name: &Arc<str>) -> Option<&Sorted> {
        let named =
            |sorted: &&Arc<Sorted>| Arc::ptr_eq(sorted.name(), name) || sorted.name() == name;
        self.sorted.iter().find(named).map(|sorted| &**sorted)
    }

    /// Makes a place for a sorted copy, and gives the copy if it has rows to take in.
    pub fn prepare_sorted(&mut self, name: &Arc<str>) -> Option<&mut Sorted> {
        let Some(at) = self.sorted.iter().position(|sorted| sorted.name() == name) else {
            self.sorted.push(Sorted::new(name.clone()).into());
            return None;
        };
        self.sorted[at].is_behind().then(|| Arc::make_mut(&mut self.sorted[at]))
    }

    /// The way in when the `known` columns have values.
    pub fn route(&self, known: &[bool]) -> Route {
        let columns = |wanted| (0..known.len()).filter(move |&column| known[column] == wanted);
        match (columns(false).count(), columns(false).next()) {
            (1, Some(open)) => Route::Leaf(open),
            (2.., _) if known.contains(&true) => Route::Listed(columns(true).collect()),
            _ => Route::Leaf(self.primary.leaf()),
        }
    }

    pub fn has(&self, route: &Route) -> bool {
        match route {
            Route::Leaf(leaf) => self.index(*leaf).is_some(),
            Route::Listed(known) => self.listing(known).is_some(),
        }
    }

    /// Builds what a route needs, unless it is there.
    pub fn prepare(&mut self, route: &Route) {
        match route {
            _ if self.has(route) => {}
            Route::Leaf(leaf) => self.regrouped.push(self.primary.regrouped(*leaf).into()),
            Route::Listed(known) => self.listings.push(Listing::new(&self.primary, known).into()),
        }
    }

    /// The most rows that one key of a route has, and about the mean.
    pub fn rows_a_key(&mut self, route: &Route) -> (f64, f64) {
        self.prepare(route);
        let (largest, keys) = match route {
            Route::Leaf(leaf) => self.index(*leaf).map(|index| (index.largest(), index.groups())),
            Route::Listed(known) => self.listing(known).map(Listing::largest_and_keys),
        }
        .expect("it was just prepared");
        (largest as f64, self.len() as f64 / keys.max(1) as f64)
    }

    /// Adds rows, all of which are new. With `replace`, each takes the place of the one row that
    /// has its key; the other ways in keep that row too, so they must be dropped in the end.
    pub fn absorb(&mut self, rows: &Index, replace: bool) {
        (self.sum, self.irregular) = (None, None);
        self.mixed.iter_mut().for_each(|columns| *columns |= mixed(rows));
        let primary = Arc::make_mut(&mut self.primary);
        if replace {
            primary.absorb_best(rows, |_, _| true)
        } else {
            primary.absorb(rows)
        }
        self.regrouped.iter_mut().for_each(|index| Arc::make_mut(index).absorb(rows));
        self.listings.iter_mut().for_each(|listing| Arc::make_mut(listing).absorb(rows));
        for sorted in &mut self.sorted {
            let none = Index::new(rows.width(), rows.leaf());
            Arc::make_mut(sorted).follow(rows, &none, self.primary.len());
        }
    }

    /// Makes a change at the cost of its size, in every way in. Clones stay as they are.
    pub fn apply(&mut self, delta: &Delta, values: &Values) {
        delta.apply(&mut self.primary);
        self.follow(self.primary.clone(), delta, values);
    }

    /// As [`Self::apply`], where the changed `rows` exist already.
    pub fn follow(&mut self, rows: Arc<Index>, delta: &Delta, values: &Values) {
        if delta.len() == 0 {
            return;
        }
        self.primary = rows;
        self.regrouped.iter_mut().for_each(|index| delta.apply(index));
        self.listings.iter_mut().for_each(|listing| Listing::apply(listing, delta, &self.primary));
        for sorted in &mut self.sorted {
            Arc::make_mut(sorted).follow(&delta.added, &delta.removed, self.primary.len());
        }
        if let Some(sum) = &mut self.sum {
            *sum =
                sum.wrapping_add(values.sum(&delta.added)).wrapping_sub(values.sum(&delta.removed));
        }
        self.irregular.iter_mut().for_each(|columns| *columns |= irregular(&delta.added, values));
        self.mixed.iter_mut().for_each(|columns| *columns |= mixed(&delta.added));
    }

    /// Joins the layers that no older version needs any more.
    pub fn settle(&mut self) {
        std::iter::once(&mut self.primary).chain(&mut self.regrouped).for_each(Index::settle);
    }

    /// As [`Self::settle`], for primary rows that are also held in `given`. Any `spare` rows stand in meanwhile.
    pub fn settle_with(&mut self, given: &mut Arc<Index>, spare: &Arc<Index>) {
        if Arc::ptr_eq(&self.primary, given) && Arc::strong_count(given) == 2 {
            self.primary = spare.clone();
            Index::settle(given);
            self.primary = given.clone();
        }
    }

    /// Joins the layers of every way in, before many lookups.
    pub fn flatten(&mut self) {
        std::iter::once(&mut self.primary).chain(&mut self.regrouped).for_each(Index::prefer_flat);
        self.listings.iter_mut().for_each(Listing::flatten);
    }

    /// Builds the ways in that another version has, and works out what was asked of that one.
    pub fn imitate(&mut self, other: &Self, values: &Values) {
        other.regrouped.iter().for_each(|index| self.prepare(&Route::Leaf(index.leaf())));
        for listing in &other.listings {
            if self.listing(listing.known()).is_none() {
                self.prepare(&Route::Listed(listing.known().to_vec()));
            }
        }
        if other.irregular.is_some() {
            self.is_regular(0, values);
        }
        if other.mixed.is_some() {
            self.judge_integers(0);
        }
        self.spread = self.spread.take().or_else(|| other.spread.clone());
    }

    /// Takes over the sorted copies that only an `old` version has, which `delta` turned into this.
    pub fn inherit_sorted(&mut self, old: &Self, delta: &Delta) {
        for sorted in old.sorted.iter().filter(|sorted| sorted.built().is_some()) {
            if self.sorted(sorted.name()).and_then(Sorted::built).is_none() {
                let mut copy = Sorted::clone(sorted);
                copy.follow(&delta.added, &delta.removed, self.len());
                self.sorted.retain(|own| own.name() != copy.name());
                self.sorted.push(copy.into());
            }
        }
    }

    /// The sum of the rows' hashes.
    pub fn sum(&mut self, values: &Values) -> u64 {
        *self.sum.get_or_insert_with(|| values.sum(&self.primary))
    }

    /// Whether it is certain that every number in a column is a small integer.
    pub fn is_regular(&mut self, column: usize, values: &Values) -> bool {
        *self.irregular.get_or_insert_with(|| irregular(&self.primary, values)) >> column.min(63)
            & 1
            == 0
    }

    /// As [`Self::has_integers`], looking at the rows if that has not been done.
    pub fn judge_integers(&mut self, column: usize) -> bool {
        self.mixed.get_or_insert_with(|| mixed(&self.primary));
        self.has_integers(column)
    }

    /// Whether a column is known to hold only small integers.
    #[inline]
    pub fn has_integers(&self, column: usize) -> bool {
        self.mixed.is_some_and(|columns| columns >> column.min(63) & 1 == 0)
    }

    /// An estimate of the number of distinct values in each column.
    pub fn spread(&mut self) -> Arc<[f64]> {
        let len = self.len();
        self.spread.take_if(|(then, _)| len > 2 * *then);
        self.spread.get_or_insert_with(|| (len, estimate_spread(self.primary.bulk()))).1.clone()
    }
}

fn irregular(rows: &Index, values: &Values) -> u64 {
    columns_with(rows, |word| {
        word.as_small().is_none() && matches!(values.view(word), View::Int(_) | View::Float(_))
    })
}

fn mixed(rows: &Index) -> u64 {
    columns_with(rows, |word| word.as_small().is_none())
}

/// The columns that have an `odd` word, as bits.
fn columns_with(rows: &Index, odd: impl Fn(Word) -> bool) -> u64 {
    let mut columns = 0;
    rows.for_each_row(|row| {
        for (column, &word) in row.iter().enumerate() {
            columns |= u64::from(odd(word)) << column.min(63);
        }
    });
    columns
}

fn estimate_spread(index: &Index) -> Arc<[f64]> {
    let groups = index.groups();
    // Scattered rather than evenly spaced, because input often repeats with some period.
    let pick = |n: usize| {
        if groups <= SAMPLE { n } else { (n as u64 * 2_654_435_761 % groups as u64) as usize }
    };
    let sample = || (0..groups.min(SAMPLE)).map(|n| index.group(pick(n)));
    let column = |column: usize| {
        let (mut seen, mut draws) = (Set::EMPTY, 0);
        let see = |word| {
            seen.insert(word);
            draws += 1;
        };
        let (population, at_least) = if column == index.leaf() {
            let each = (2 * SAMPLE).div_ceil(groups.clamp(1, SAMPLE));
            sample().flat_map(|(_, set)| set.iter().take(each)).for_each(see);
            (index.len(), sample().map(|(_, set)| set.len()).max().unwrap_or(0))
        } else {
            let position = column - usize::from(column > index.leaf());
            sample().map(|(key, _)| key[position]).for_each(see);
            (groups, 0)
        };
        // Among d equally likely values, n draws repeat about n² / 2d times while repeats are rare.
        let (distinct, repeats) = (seen.len() as f64, (draws - seen.len()) as f64);
        let unseen = distinct * distinct / (2.0 * repeats);
        (distinct + unseen).min(population as f64).max(at_least.max(1) as f64)
    };
    (0..index.width()).map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    type Plain = BTreeSet<Vec<u32>>;

    fn words(row: &[u32]) -> Vec<Word> {
        row.iter().copied().map(Word).collect()
    }

    /// Reads a version by lookups first, since going through it leaves a flat copy.
    fn assert_holds(version: &mut Relation, expected: &Plain, probes: &Plain, values: &Values) {
        for index in std::iter::once(&version.primary).chain(&version.regrouped) {
            assert_eq!(index.len(), expected.len());
            probes
                .iter()
                .for_each(|row| assert_eq!(index.contains(&words(row)), expected.contains(row)));
            assert_eq!(index.each_group().count(), index.groups());
            assert_eq!(
                index.each_group().map(|(_, leaves)| leaves.len()).sum::<usize>(),
                expected.len()
            );
        }
        for (listing, probe) in
            version.listings.iter().flat_map(|l| probes.iter().map(move |p| (l, p)))
        {
            let found = listing.find(&[Word(probe[0])]).chunks(probe.len() - 1);
            let mut found: Vec<Vec<_>> =
                found.map(|row| row.iter().map(|word| word.0).collect()).collect();
            found.sort();
            assert!(
                found
                    .iter()
                    .eq(expected.iter().filter(|row| row[0] == probe[0]).map(|row| &row[1..]))
            );
        }
        let mut rows = Plain::new();
        Index::clone(&version.primary)
            .for_each_row(|row| _ = rows.insert(row.iter().map(|w| w.0).collect()));
        assert_eq!(&rows, expected);
        let sum =
            rows.iter().fold(0_u64, |sum, row| sum.wrapping_add(values.row_digest(&words(row))));
        assert_eq!(version.sum(values), sum);
    }

    #[test]
    fn every_version_keeps_its_rows_whatever_is_changed_later() {
        let (mut rng, values, mut layered) = (fastrand::Rng::with_seed(8), Values::default(), 0);
        for _ in 0..25 {
            let width = rng.usize(1..4);
            let ranges: Vec<_> = (0..width).map(|_| [4, 90, 90, 1 << 30][rng.usize(..4)]).collect();
            let mut first = Relation::new(Index::new(width, rng.usize(..width)));
            first.prepare(&Route::Leaf(rng.usize(..width)));
            (width > 1).then(|| first.prepare(&Route::Listed(vec![0])));
            let mut versions = vec![(first, Plain::new())];
            for _ in 0..150 {
                let from = versions.len()
                    - 1
                    - rng.usize(..versions.len()) * usize::from(rng.u8(..8) == 0);
                let ((mut next, mut plain), mut probes) = (versions[from].clone(), Plain::new());
                let mut delta = Delta::none(next.rows());
                for _ in 0..[1, 2, 3, 30][rng.usize(..4)] {
                    let row: Vec<_> = ranges.iter().map(|&range| rng.u32(..range)).collect();
                    let row = plain
                        .range(row.clone()..)
                        .next()
                        .filter(|_| rng.u8(..5) < 2)
                        .cloned()
                        .unwrap_or(row);
                    delta.note(&words(&row), !plain.remove(&row) && plain.insert(row.clone()));
                    probes.insert(row);
                }
                next.apply(&delta, &values);
                layered += usize::from(!std::ptr::eq(next.primary.bulk(), &*next.primary));
                assert_holds(&mut next, &plain, &probes, &values);
                let (old, rows) = &mut versions[from];
                assert_holds(old, rows, &probes, &values);
                if rng.u8(..8) == 0 {
                    let found = Delta::between(old.rows(), next.rows(), delta.len()).unwrap();
                    assert_eq!(
                        (found.added.len(), found.removed.len()),
                        (delta.added.len(), delta.removed.len())
                    );
                    assert!(
                        delta.len() == 0
                            || Delta::between(old.rows(), next.rows(), delta.len() - 1).is_none()
                    );
                }
                versions.push((next, plain));
                versions.drain(..versions.len().saturating_sub(rng.usize(1..6)));
            }
        }
        assert!(layered > 500, "{layered}");
    }
}
