//! A relation's rows, with whatever extra ways into them the plans have asked for.
//!
//! Invariant: every extra index describes the same rows as the primary one. Cloning shares all of
//! them, which is what makes a world cheap to copy.

use super::{Index, Set, Word};
use std::sync::Arc;

/// How many groups, and how many leaves of each, are looked at to judge a column.
const SAMPLE: usize = 128;

/// A way into a relation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Route {
    pub leaf: usize,
    /// For a lookup that knows only part of the key: the known positions. Such a route leads to a
    /// *directory*, an index from those positions to the numbers of the groups that match.
    pub part: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    primary: Arc<Index>,
    /// A directory comes after the index that it describes.
    extra: Vec<(Route, Arc<Index>)>,
    /// The number of rows when the columns were last judged, and their distinct values then.
    spread: Option<(usize, Arc<[f64]>)>,
}

impl Relation {
    pub fn new(primary: impl Into<Arc<Index>>) -> Self {
        Self { primary: primary.into(), extra: Vec::new(), spread: None }
    }

    pub fn rows(&self) -> &Arc<Index> {
        &self.primary
    }

    pub fn len(&self) -> usize {
        self.primary.len()
    }

    /// The number of indexes that each new row goes into.
    pub fn copies(&self) -> usize {
        1 + self.extra.len()
    }

    pub fn bytes(&self) -> usize {
        self.primary.bytes() + self.extra.iter().map(|(_, index)| index.bytes()).sum::<usize>()
    }

    /// The index for a leaf, or with `part` its directory, if it has been built.
    pub fn get(&self, leaf: usize, part: &[usize]) -> Option<&Index> {
        if part.is_empty() && leaf == self.primary.leaf() {
            return Some(&self.primary);
        }
        let found = self.extra.iter().find(|(route, _)| route.leaf == leaf && route.part == part);
        found.map(|(_, index)| &**index)
    }

    /// Builds what a route needs, unless it is there.
    pub fn prepare(&mut self, route: &Route) {
        if self.get(route.leaf, &route.part).is_some() {
            return;
        }
        if self.get(route.leaf, &[]).is_none() {
            let whole = Route { leaf: route.leaf, part: Vec::new() };
            self.extra.push((whole, self.primary.regrouped(route.leaf).into()));
        }
        if !route.part.is_empty() {
            let mut directory = Index::new(route.part.len() + 1, route.part.len());
            let index = self.get(route.leaf, &[]).expect("it was just built");
            list_groups(&mut directory, index, &route.part);
            self.extra.push((route.clone(), directory.into()));
        }
    }

    /// Adds rows. With `replace`, each takes the place of the one row that has its key.
    pub fn absorb(&mut self, rows: &Index, replace: bool) {
        let primary = Arc::make_mut(&mut self.primary);
        if replace {
            primary.absorb_best(rows, |_, _| true);
            self.extra.retain(|(route, _)| route.leaf == rows.leaf());
        } else {
            primary.absorb(rows);
        }
        for at in 0..self.extra.len() {
            let (earlier, [(route, index), ..]) = self.extra.split_at_mut(at) else { break };
            if route.part.is_empty() {
                Arc::make_mut(index).absorb(rows);
            } else {
                let whole = earlier.iter().find(|(r, _)| r.leaf == route.leaf && r.part.is_empty());
                let described = whole.map_or(&self.primary, |(_, index)| index);
                list_groups(Arc::make_mut(index), described, &route.part);
            }
        }
    }

    /// An estimate of the number of distinct values in each column.
    pub fn spread(&mut self) -> Arc<[f64]> {
        let len = self.len();
        self.spread.take_if(|(then, _)| len > 2 * *then);
        self.spread.get_or_insert_with(|| (len, estimate_spread(&self.primary))).1.clone()
    }
}

/// Enters the groups of `index` that `directory` does not list yet.
fn list_groups(directory: &mut Index, index: &Index, part: &[usize]) {
    let mut key = vec![Word::NONE; part.len()];
    for number in directory.len()..index.groups() {
        let (whole, _) = index.group(number);
        if let [position] = *part {
            directory.add(&[whole[position]], Word(number as u32));
        } else {
            key.iter_mut().zip(part).for_each(|(word, &position)| *word = whole[position]);
            directory.add(&key, Word(number as u32));
        }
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
