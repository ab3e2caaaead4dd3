//! What the page needs for each pair, as short text. `script/data.js` reads it back.

use super::super::matchups::Storage;
use crate::Result;
use crate::balance::Matchups;
use crate::facts::SpeciesId;

/// Above this many entrants, the order of each one's counters would outweigh the rest of the page.
const MOST_ORDERED: usize = 2_000;

/// Each entrant with each of those before it.
fn pairs(matchups: &Matchups) -> impl Iterator<Item = (SpeciesId, SpeciesId)> + Clone {
    matchups.ids().flat_map(|id| matchups.ids().take(id.index()).map(move |earlier| (id, earlier)))
}

/// A number below 4,096 as two characters, none of which JSON or HTML would escape.
fn two_digits(number: usize) -> [char; 2] {
    [number / 64, number % 64]
        .map(|digit| char::from(if digit == 29 { b'>' } else { b'?' + digit as u8 }))
}

/// Only all and none become 1,000 and 0.
fn thousandths(part: f64) -> usize {
    let step = (part * 1000.0).round() as usize;
    if part > 0.0 && part < 1.0 { step.clamp(1, 999) } else { step.min(1000) }
}

/// The shares, in this many steps from 0 to 1. Two steps go three to a character, in base 3.
pub(super) fn shares(matchups: &Matchups) -> (u32, String) {
    let shares = pairs(matchups).map(|(id, earlier)| matchups.share(id, earlier));
    let is_decided = || {
        matches!(matchups.table, Storage::Decided(_))
            || shares.clone().all(|share| (2.0 * share).fract() == 0.0)
    };
    if !matchups.is_sampled() && is_decided() {
        let mut digits = shares.map(|share| (2.0 * share) as u8);
        let next = || {
            Some(digits.next()? + 3 * digits.next().unwrap_or(0) + 9 * digits.next().unwrap_or(0))
        };
        return (2, std::iter::from_fn(next).map(|code| char::from(b'@' + code)).collect());
    }
    // The narrowest win is still a win.
    let steps = shares.map(|share| match thousandths(share) {
        500 => 500 + usize::from(share > 0.5) - usize::from(share < 0.5),
        step => step,
    });
    (1000, steps.flat_map(two_digits).collect())
}

/// Five characters for each pair, unless all are exact: its margin, its unfinished part, and
/// whether it is `s`ure, `u`nsure or `e`stimated.
pub(super) fn doubts(matchups: &Matchups) -> Option<String> {
    let each = |(a, b)| {
        let kind = match (matchups.is_estimated(a, b), matchups.is_sure(a, b)) {
            (true, _) => 'e',
            (_, true) => 's',
            _ => 'u',
        };
        // Rounded up, a margin never makes bounds narrower.
        let margin = (matchups.margin(a, b) * 1000.0).ceil() / 1000.0;
        let parts = [margin, matchups.unfinished(a, b)];
        parts.map(thousandths).into_iter().flat_map(two_digits).chain([kind])
    };
    matchups.is_sampled().then(|| pairs(matchups).flat_map(each).collect())
}

/// The ids of each entrant's counters, in their order.
pub(super) fn counters(
    matchups: &Matchups,
    counters: impl Fn(SpeciesId) -> Result<Vec<SpeciesId>>,
) -> Result<Option<Vec<String>>> {
    let each = |enemy| Ok(counters(enemy)?.iter().flat_map(|id| two_digits(id.index())).collect());
    (matchups.ids().len() <= MOST_ORDERED).then(|| matchups.ids().map(each).collect()).transpose()
}
