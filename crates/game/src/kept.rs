//! The plays of a simulation that are worth a look: the shortest, the longest and an unfinished one.

use crate::play::{Play, label};
use crate::{Result, Value};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What a play keeps repeating is read from so many of its last ticks.
pub(super) const TAIL: usize = 200;
const MOST_REPEATS: usize = 8;

/// A play that a simulation has kept. Of equals it is the first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kept {
    /// One of [`Kept::NAMES`].
    pub name: &'static str,
    /// Its number, from 1.
    pub number: u64,
    /// Its moves and rolls.
    pub play: Play,
}

impl Kept {
    /// What a play may be kept as.
    pub const NAMES: [&'static str; 3] = ["shortest", "longest", "unfinished"];
}

/// The moves that an unfinished play kept making. That is how an endless combination shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Repeats {
    /// The number of the play, from 1.
    pub play: u64,
    /// How many of its last ticks were looked at.
    pub ticks: u64,
    /// Who made which move how often in those, the most frequent first.
    #[serde(serialize_with = "as_moves")]
    pub moves: Vec<(Value, Value, u64)>,
}

fn as_moves<S: serde::Serializer>(moves: &[(Value, Value, u64)], to: S) -> Result<S::Ok, S::Error> {
    let one =
        |(who, what, times): &_| serde_json::json!({"player": who, "move": what, "times": times});
    to.collect_seq(moves.iter().map(one))
}

impl std::fmt::Display for Repeats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let one =
            |(who, what, times): &(_, Value, _)| format!("{}: {what} ({times} times)", label(who));
        let (Self { play, ticks, .. }, moves) =
            (self, Vec::from_iter(self.moves.iter().map(one)).join(", "));
        write!(f, "In its last {ticks} ticks, play {play} kept repeating {moves}.")
    }
}

/// What a play may be kept for.
#[derive(Clone, Copy)]
pub(super) enum Trait {
    Short(u64),
    Long(u64),
    Unfinished { is_stuck: bool },
}

impl Trait {
    /// Its place, and a rank of which the least is kept.
    fn rank(self) -> (usize, u64) {
        match self {
            Self::Short(length) => (0, length),
            Self::Long(length) => (1, !length),
            Self::Unfinished { is_stuck } => (2, is_stuck.into()),
        }
    }
}

/// For each trait, the rank and the number of the best play so far, with the play if it is known.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Notable([Option<Entry>; 3]);

type Entry = ((u64, u64), Option<Play>);

impl Notable {
    /// Says whether a play is the best so far.
    #[inline]
    pub fn offer(&mut self, found: Trait, number: u64) -> bool {
        let (at, rank) = found.rank();
        let is_best = self.0[at].as_ref().is_none_or(|old| (rank, number) < old.0);
        if is_best {
            self.0[at] = Some(((rank, number), None));
        }
        is_best
    }

    /// Is given that play.
    pub fn give(&mut self, found: Trait, play: Play) {
        self.0[found.rank().0].as_mut().expect("it was offered").1 = Some(play);
    }

    pub fn merge(&mut self, other: Self) {
        for (own, more) in self.0.iter_mut().zip(other.0) {
            *own = own.take().into_iter().chain(more).min_by_key(|entry| entry.0);
        }
    }

    /// Has those plays played again that are known only by their numbers: all, or an unfinished one.
    pub fn fetch(&mut self, all: bool, replay: impl Fn(u64) -> Result<Play>) -> Result<()> {
        for ((_, number), play) in self.0[if all { 0 } else { 2 }..].iter_mut().flatten() {
            if play.is_none() {
                *play = Some(replay(*number)?);
            }
        }
        Ok(())
    }

    pub fn finish(self, keeps: bool) -> (Vec<Kept>, Option<Repeats>) {
        let too_long = self.0[2].as_ref().filter(|entry| entry.0.0 == 0);
        let repeats = too_long.and_then(|((_, number), play)| repeats(play.as_ref()?, number + 1));
        let kept = Kept::NAMES.into_iter().zip(self.0).filter(|_| keeps);
        let kept = kept.filter_map(|(name, entry)| {
            let ((_, number), play) = entry?;
            Some(Kept { name, number: number + 1, play: play? })
        });
        (kept.collect(), repeats)
    }
}

/// The moves and rolls that come up again and again at the end of a play.
fn repeats(play: &Play, number: u64) -> Option<Repeats> {
    let (tail, mut counts) =
        (&play.ticks[play.ticks.len().saturating_sub(TAIL)..], BTreeMap::new());
    // What was done only on the way into the circle is no part of it.
    let late = &tail[tail.len() / 2..];
    tail.iter().flatten().for_each(|done| *counts.entry(done).or_insert(0) += 1);
    counts.retain(|done, times| *times > 2 && late.iter().flatten().any(|other| other == *done));
    let mut moves = Vec::from_iter(
        counts.into_iter().map(|((who, what), times)| (who.clone(), what.clone(), times)),
    );
    moves.sort_by_key(|it| Reverse(it.2));
    moves.truncate(MOST_REPEATS);
    (!moves.is_empty()).then_some(Repeats { play: number, ticks: tail.len() as u64, moves })
}
