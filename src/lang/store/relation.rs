//! A relation's rows, with whatever extra ways into them the plans have asked for.
//!
//! Invariant: every extra index describes the same rows as the primary one. Cloning shares all of
//! them, which is what makes a world cheap to copy.

use super::{Index, Listing, Set};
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
    /// The number of rows when the columns were last judged, and their distinct values then.
    spread: Option<(usize, Arc<[f64]>)>,
}

impl Relation {
    pub fn new(primary: impl Into<Arc<Index>>) -> Self {
        Self { primary: primary.into(), regrouped: Vec::new(), listings: Vec::new(), spread: None }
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
        self.primary.bytes() + extra.chain(self.listings.iter().map(|l| l.bytes())).sum::<usize>()
    }

    pub fn index(&self, leaf: usize) -> Option<&Index> {
        let mut all = std::iter::once(&self.primary).chain(&self.regrouped);
        all.find(|index| index.leaf() == leaf).map(|index| &**index)
    }

    pub fn listing(&self, known: &[usize]) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.known() == known).map(|listing| &**listing)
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

    /// Adds rows, all of which are new. With `replace`, each takes the place of the one row that
    /// has its key; the other ways in keep that row too, so they must be dropped in the end.
    pub fn absorb(&mut self, rows: &Index, replace: bool) {
        let primary = Arc::make_mut(&mut self.primary);
        if replace {
            primary.absorb_best(rows, |_, _| true)
        } else {
            primary.absorb(rows)
        }
        self.regrouped.iter_mut().for_each(|index| Arc::make_mut(index).absorb(rows));
        self.listings.iter_mut().for_each(|listing| Arc::make_mut(listing).absorb(rows));
    }

    /// An estimate of the number of distinct values in each column.
    pub fn spread(&mut self) -> Arc<[f64]> {
        let len = self.len();
        self.spread.take_if(|(then, _)| len > 2 * *then);
        self.spread.get_or_insert_with(|| (len, estimate_spread(&self.primary))).1.clone()
    }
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
