//! What [`tune`](super::tune()) asks of a source of shares.

use super::{Matchups, Record};
use crate::Result;
use crate::facts::{Roster, SpeciesId};

/// A roster, and a way of deciding its matchups that can be asked again after a change.
pub trait Contest {
    /// The entrants, as they stand now.
    fn roster(&self) -> &Roster;

    /// Every pair's share.
    fn matchups(&mut self) -> Result<Matchups>;

    /// One entrant's share against each entrant, in file order, with ½ against itself.
    fn shares(&mut self, entrant: SpeciesId) -> Result<Vec<f64>>;

    /// One entrant's record against all the others. A source that samples adds its error.
    fn record(&mut self, entrant: SpeciesId) -> Result<Record> {
        Ok(Record::of_row(entrant, &self.shares(entrant)?))
    }

    /// For a source that samples: the record of one entrant, or else those of all in file order,
    /// from a sample that no other answer has used. An exact source has none.
    fn fresh_records(&mut self, _entrant: Option<SpeciesId>) -> Result<Option<Vec<Record>>> {
        Ok(None)
    }

    /// For a source that samples: how many plays a pair has in each seating.
    #[doc(hidden)]
    fn plays(&self) -> Option<u64> {
        None
    }

    /// For such a source: an entrant's record from so many plays, of the dice that have this number.
    /// No other answer uses those dice.
    #[doc(hidden)]
    fn sampled_record(&mut self, entrant: SpeciesId, _dice: u64, _plays: u64) -> Result<Record> {
        self.record(entrant)
    }

    /// Changes a number of the roster. Later answers follow it.
    fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()>;
}
