//! The rows that a timed relation can ever have, each with its fact.

use super::formulas::Formulas;
use super::net::Wire;
use crate::rule::RelationId;
use crate::store::{Index, Keys, Word};

pub(super) struct PossibleRows {
    /// The relations in which the evaluator finds the possible rows, and the latest of those.
    pub whole: RelationId,
    pub latest: RelationId,
    /// Every row that was mentioned, with its fact, and with its place in `possible` if it has one.
    pub rows: Keys,
    pub facts: Vec<Wire>,
    pub places: Vec<u32>,
    /// The numbers of the rows that can hold, as they came.
    pub possible: Vec<u32>,
    /// How many of those the evaluator has.
    pub published: usize,
    /// The columns that are held within a range, each with its number in the bounds.
    pub bounded: Vec<(usize, usize)>,
    /// The rows that can be derived beyond those.
    pub beyond: Vec<usize>,
}

/// The place of a row that was only denied, and of one beyond the bounds.
pub(super) const UNSEEN: u32 = u32::MAX;
pub(super) const BEYOND: u32 = u32::MAX - 1;

impl PossibleRows {
    pub fn new(width: usize, whole: RelationId, latest: RelationId) -> Self {
        let (facts, places, possible, bounded, beyond) = Default::default();
        let (rows, published) = (Keys::new(width), 0);
        Self { whole, latest, rows, facts, places, possible, published, bounded, beyond }
    }

    /// The number of a row, which need not be possible.
    pub fn mention(&mut self, row: &[Word], formulas: &mut Formulas) -> usize {
        self.rows.find(row).unwrap_or_else(|| {
            self.rows.push(row, []);
            self.facts.push(formulas.fact());
            self.places.push(UNSEEN);
            self.facts.len() - 1
        })
    }

    /// The fact of a row that can hold.
    pub fn allow(&mut self, row: &[Word], formulas: &mut Formulas) -> Wire {
        let number = self.mention(row, formulas);
        if self.places[number] >= BEYOND {
            self.places[number] = self.possible.len() as u32;
            self.possible.push(number as u32);
        }
        self.facts[number]
    }

    /// The possible rows from one place on, with their facts.
    pub fn since(&self, place: usize) -> impl Iterator<Item = (&[Word], Wire)> {
        let numbers = self.possible[place..].iter().map(|&number| number as usize);
        numbers.map(|number| (self.rows.get(number), self.facts[number]))
    }

    /// The possible rows between two places.
    pub fn index_until(&self, from: usize, to: usize) -> Index {
        let mut index = Index::new(self.rows.width(), self.rows.width() - 1);
        self.since(from).take(to - from).for_each(|(row, _)| _ = index.insert(row));
        index
    }
}
