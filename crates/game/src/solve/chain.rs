//! The exact mean of a Markov chain that always ends, by taking out one position after another.
//!
//! No chance is ever subtracted from another, so a rare way out loses no digits.

use std::collections::BTreeMap;

/// It gives up at so many entries.
const MOST_ENTRIES: usize = 4_000_000;
/// What an entry costs, in the work of a sweep.
const WORK_AN_ENTRY: u64 = 16;

/// One position: its chance to leave, what it gains at once on average, and where else it goes.
pub(super) type Row<'a> = (f64, f64, &'a [(u32, f64)]);

/// The total gain from each position, unless that takes more than the work that is `left`.
pub(super) fn means<'a>(rows: impl Iterator<Item = Row<'a>>, left: &mut u64) -> Option<Vec<f64>> {
    // Each of these leads only to later positions.
    let (mut done, mut entries) = (Vec::<(f64, f64, Vec<(u32, f64)>)>::new(), 0);
    for (at, (mut leaves, mut gain, rolls)) in (0..).zip(rows) {
        let mut chances = BTreeMap::<u32, f64>::new();
        rolls.iter().for_each(|&(to, chance)| *chances.entry(to).or_default() += chance);
        while let Some(first) = chances.first_entry().filter(|first| *first.key() < at) {
            let (earlier, chance) = (&done[*first.key() as usize], first.remove());
            (leaves, gain) = (leaves + chance * earlier.0, gain + chance * earlier.1);
            earlier
                .2
                .iter()
                .for_each(|&(to, then)| *chances.entry(to).or_default() += chance * then);
            *left = left.checked_sub(WORK_AN_ENTRY * (1 + earlier.2.len() as u64))?;
        }
        chances.remove(&at);
        let total = leaves + chances.values().sum::<f64>();
        entries += chances.len();
        if entries > MOST_ENTRIES || total < f64::MIN_POSITIVE {
            return None;
        }
        done.push((
            leaves / total,
            gain / total,
            chances.into_iter().map(|(to, chance)| (to, chance / total)).collect(),
        ));
    }
    let mut means = vec![0.0; done.len()];
    for (at, (_, gain, rolls)) in done.iter().enumerate().rev() {
        means[at] =
            rolls.iter().fold(*gain, |sum, &(to, chance)| sum + chance * means[to as usize]);
    }
    Some(means)
}
