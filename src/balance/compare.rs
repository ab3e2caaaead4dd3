//! What changed between two versions: in the roster's cells, and in the matchups.

use super::doubt::allowance;
use super::versions::{Biggest, Flipped, Versions};
use super::{Matchups, Record};
use crate::facts::{Column, Roster, SpeciesId, is_type};
use crate::{Result, Value};
use std::cmp::Ordering;

/// One cell of a roster, before and after.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Whose cell it is, by the new version's id.
    pub species: SpeciesId,
    /// The column's name.
    pub column: String,
    /// What it held, unless it was blank.
    pub old: Option<Value>,
    /// What it holds now.
    pub new: Option<Value>,
}

/// The cells that differ, of the entrants and the columns that both rosters have, in file order.
pub fn changes(old: &Roster, new: &Roster) -> Vec<Change> {
    let shared = new.columns().iter().filter_map(|now| Some([old.column(&now.name).ok()?, now]));
    let shared: Vec<_> = shared.collect();
    // Of the columns that say the same, the last is the one that was written.
    let is_repeat = |&[was, now]: &[&Column; 2]| {
        let twins = new.twins(&now.name).unwrap_or_default();
        let mut later = shared.iter().skip_while(|other| other[1].name != now.name).skip(1);
        let is_twin = |other: &Column| twins.iter().any(|&at| new.columns()[at].name == other.name);
        let is_standard = now.implied && is_type(&now.heading);
        (now.name == "type" && (was.implied || now.implied))
            || later.any(|[a, b]| {
                is_twin(b) || (is_standard && is_type(&b.heading) && !a.implied && !b.implied)
            })
    };
    let columns: Vec<_> = shared.iter().filter(|pair| !is_repeat(pair)).collect();
    let cells = Versions::new([old, new])
        .shared
        .into_iter()
        .flat_map(|ids| columns.iter().map(move |c| (ids, c)));
    let changed = cells.filter_map(|(ids, columns)| {
        let [old, new] = [0, 1].map(|side| &columns[side].cells[ids[side].index()]);
        let is_same = match (old, new) {
            (Some(Value::Symbol(a)), Some(Value::Symbol(b))) if is_type(&columns[1].heading) => {
                a.to_lowercase() == b.to_lowercase()
            }
            _ => old == new,
        };
        let column = || columns[1].name.clone();
        (!is_same).then(|| Change {
            species: ids[1],
            column: column(),
            old: old.clone(),
            new: new.clone(),
        })
    });
    changed.collect()
}

/// One entrant's place in the old and the new ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The entrant, by the new version's id.
    pub species: SpeciesId,
    /// Its old and new rank, from 1. Equal scores share a rank.
    pub ranks: [usize; 2],
    /// Its old and new record.
    pub records: [Record; 2],
}

/// A matchup that went from one of loss, draw and win to another, from the side that gained. A
/// result that is not [sure](Matchups::is_sure) stands where a draw does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reversal {
    /// The entrant that now does better, by the new version's id.
    pub species: SpeciesId,
    /// The one that now does worse.
    pub opponent: SpeciesId,
    /// Which of the pairs of tables it is from, counting from 0.
    pub round: usize,
    /// Its old and new share.
    pub shares: [f64; 2],
    /// Their standard errors.
    pub errors: [f64; 2],
    /// Whether the old and the new result are sure.
    pub are_sure: [bool; 2],
}

impl Flipped for Reversal {
    fn has_draw(&self) -> bool {
        self.shares.contains(&0.5) || self.are_sure.contains(&false)
    }

    fn swing(&self) -> f64 {
        super::rounded(self.shares[1] - self.shares[0])
    }

    fn place(&self) -> (SpeciesId, SpeciesId, usize) {
        (self.species, self.opponent, self.round)
    }
}

/// The differences between the matchups of an old and a new version, biggest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Each entrant of both versions, the longest move in rank first.
    pub moves: Vec<Move>,
    /// The biggest flips: a loss that became a win before one to or from a draw, then by how far
    /// the share swung. A swing that luck or unfinished plays could explain is none, and nor is
    /// one of a pair that never met.
    pub flips: Vec<Reversal>,
    /// How many matchups flipped, whether or not they are in `flips`.
    pub flipped: u64,
    /// The entrants that only the new version has, by its ids.
    pub added: Vec<SpeciesId>,
    /// The entrants that only the old version has, by its ids.
    pub removed: Vec<SpeciesId>,
}

impl Comparison {
    /// Compares an old and a new roster by one or more pairs of tables, such as one for each level.
    ///
    /// Only the biggest `most_flips` flips are kept; having to keep over 10 million is an error.
    ///
    /// ```
    /// use ludolog::balance::{Comparison, Matchups};
    /// let roster = ludolog::facts::Roster::of_names(["imp", "ogre"])?;
    /// let [old, new] = [0.25, 0.75].map(|share| Matchups::from_fn(&roster, |_, _| share));
    /// let found = Comparison::new([&roster, &roster], [Ok([old?, new?])], 10)?;
    /// assert_eq!(found.flips[0].shares, [0.25, 0.75]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn new(
        rosters: [&Roster; 2],
        rounds: impl IntoIterator<Item = Result<[Matchups; 2]>>,
        most_flips: usize,
    ) -> Result<Self> {
        let versions = Versions::new(rosters);
        let (mut biggest, mut records) = (Biggest::new(most_flips), [Vec::new(), Vec::new()]);
        for (round, tables) in rounds.into_iter().enumerate() {
            let tables = tables?;
            records
                .iter_mut()
                .zip(&tables)
                .for_each(|(all, t)| Record::add_all(all, t.records(None)));
            let sure = tables[1].sure_errors();
            for (at, &one) in versions.shared.iter().enumerate() {
                let others = versions.shared[at + 1..].iter();
                biggest
                    .add(others.filter_map(|&other| flip(&tables, [one, other], round, sure)))?;
            }
        }
        let scores = records.each_ref().map(|all| all.iter().map(|record| record.score).collect());
        let moves = if records[0].is_empty() { Vec::new() } else { versions.moves(scores) };
        let moves = Vec::from_iter(moves.into_iter().map(|(ids, ranks)| Move {
            species: ids[1],
            ranks,
            records: [0, 1].map(|side| records[side][ids[side].index()]),
        }));
        let ((flips, flipped), Versions { added, removed, .. }) = (biggest.finish(), versions);
        Ok(Self { moves, flips, flipped, added, removed })
    }
}

fn flip(
    tables: &[Matchups; 2],
    mut pair: [[SpeciesId; 2]; 2],
    round: usize,
    sure: f64,
) -> Option<Reversal> {
    let are_sure = [0, 1].map(|side| tables[side].is_sure(pair[0][side], pair[1][side]));
    let [old, new] = [0, 1].map(|side| match are_sure[side] {
        true => tables[side].result(pair[0][side], pair[1][side]),
        false => Ordering::Equal,
    });
    match new.cmp(&old) {
        Ordering::Equal => return None,
        Ordering::Less => pair.reverse(),
        Ordering::Greater => {}
    }
    let shares = [0, 1].map(|side| tables[side].share(pair[0][side], pair[1][side]));
    let doubts = [0, 1].map(|side| tables[side].doubt(pair[0][side], pair[1][side]));
    let is_real = shares[1] - shares[0] > allowance(doubts, sure)
        && doubts.iter().all(|doubt| !doubt.is_estimated);
    let errors = doubts.map(|doubt| doubt.error.into());
    let [species, opponent] = pair.map(|ids| ids[1]);
    is_real.then_some(Reversal { species, opponent, round, shares, errors, are_sure })
}
