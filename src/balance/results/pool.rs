//! Makes one result for each pair out of all that a table says of it, in either order.

use super::{Entry, Figure, Found, Games, ROUNDING, pair_key, rounded, slack};
use rustc_hash::FxHashMap;

/// Up to this many pairs whose shares add up to over 1 are slips. With more, each side has given
/// its own figure, as when the first seat has an edge.
const MOST_SLIPS: usize = 2;

/// What each order of a pair comes to. Both are from the side of their own first name.
type Orders = (Entry, Option<Entry>);

/// What shows, beside the results, whether the two orders of a pair can be the same games.
#[derive(Default)]
pub(super) struct Evidence {
    /// The sides are home and away.
    pub has_venues: bool,
    /// Both sides are marked, as `Player 1` and `Player 2` are.
    pub has_seats: bool,
    /// Each result is one game.
    pub is_log: bool,
    /// Losses are counted, and are not just the games that were not won.
    pub has_losses: bool,
    /// For each pair, its two scores in one order less those in the other.
    scores: FxHashMap<[usize; 2], [f64; 2]>,
}

impl Evidence {
    pub fn add_score(&mut self, pair: [usize; 2], [a, b]: [f64; 2]) {
        let sums = self.scores.entry(pair_key(pair)).or_default();
        let [a, b] = if pair == pair_key(pair) { [a, b] } else { [-b, -a] };
        *sums = [sums[0] + a, sums[1] + b];
    }
}

pub(super) fn pool(found: &mut Found) -> Vec<Entry> {
    let mut entries = std::mem::take(&mut found.entries);
    entries.retain(|entry| !matches!(entry.figure, Figure::Games(games) if games.count() == 0.0));
    entries.sort_by_key(|entry| (pair_key(entry.pair), entry.pair));
    let pairs = entries.chunk_by(|a, b| pair_key(a.pair) == pair_key(b.pair)).map(|all| {
        let mut orders = all.chunk_by(|a, b| a.pair == b.pair).map(|order| add_up(order, found));
        (orders.next().expect("a chunk is not empty"), orders.next())
    });
    let pairs: Vec<Orders> = pairs.collect();
    let repeated = repeated(&pairs, &found.evidence);
    if let Some(at) = repeated.iter().position(|&it| it) {
        let (first, count) = (pairs[at].0, repeated.iter().filter(|&&it| it).count());
        let [one, other] = found.names_of(first.pair);
        let mut message = format!(
            "`{one}` against `{other}` and `{other}` against `{one}` are taken for the same games, and count once"
        );
        message.extend((count > 1).then(|| format!("; {count} pairs are like that")));
        found.assume(
            first.span,
            message,
            "if they are different games, give a pair one order only",
        );
    }
    let (mut blank, mut short, mut over) = (Vec::new(), Vec::new(), Vec::new());
    let pooled = pairs.iter().zip(repeated).filter_map(|(&(own, other), is_repeated)| {
        let Some(other) = other else { return Some(own) };
        let figure = match (own.figure, other.figure) {
            (Figure::Games(a), Figure::Games(b)) => {
                let Games { wins, losses, draws } =
                    a + Games { wins: b.losses, losses: b.wins, ..b };
                let times = if is_repeated { 2.0 } else { 1.0 };
                Figure::Games(Games {
                    wins: wins / times,
                    losses: losses / times,
                    draws: draws / times,
                })
            }
            (Figure::Share(0.0), Figure::Share(0.0)) => {
                blank.push([own, other]);
                return None;
            }
            (a, b) => {
                let (a, b) = (a.share(), b.share());
                let gap = a + b - 1.0;
                if gap.abs() <= ROUNDING {
                    return Some(own);
                }
                if gap.abs() > slack(a) + slack(b) + ROUNDING {
                    (if gap < 0.0 { &mut short } else { &mut over }).push([own, other]);
                }
                Figure::Share((1.0 + a - b) / 2.0)
            }
        };
        Some(Entry { figure, ..own })
    });
    let pooled = pooled.collect();
    if over.len() <= MOST_SLIPS {
        for pair in over.drain(..) {
            found.mistake(pair[0].span, format!("{}, which do not add up to 1", both(pair, found)));
        }
    }
    for (pairs, reading) in [
        (blank, "so they are taken never to have met"),
        (short, "and the rest is counted as draws"),
        (over, "which add up to over 1, and are evened out"),
    ] {
        let Some(&first) = pairs.first() else { continue };
        let mut message = format!("{}, {reading}", both(first, found));
        message.extend((pairs.len() > 1).then(|| format!("; {} pairs are like that", pairs.len())));
        found.assume(first[0].span, message, "`wins`, `losses` and `draws` leave no doubt");
    }
    pooled
}

fn both([own, other]: [Entry; 2], found: &Found) -> String {
    let ([one, two], [a, b]) = (found.names_of(own.pair), [own, other].map(|it| it.figure.share()));
    let [a, b] = [a, b].map(rounded);
    format!("`{one}` has {a} against `{two}`, and `{two}` has {b} against `{one}`")
}

/// Games add up. A share may only be repeated.
fn add_up(order: &[Entry], found: &mut Found) -> Entry {
    let mut sum = order[0];
    for entry in &order[1..] {
        match (sum.figure, entry.figure) {
            (Figure::Games(a), Figure::Games(b)) => sum.figure = Figure::Games(a + b),
            (a, b) if (a.share() - b.share()).abs() <= ROUNDING => {}
            (a, b) => {
                let ([one, other], a, b) = (found.names_of(entry.pair), a.share(), b.share());
                let message = format!("`{one}` has two shares against `{other}`: {a} and {b}");
                let error = found.source.error(entry.span, message);
                found.report(error.help("with a column `games`, the rows of a pair are pooled"));
                break;
            }
        }
    }
    sum
}

/// For each pair, whether the table tells the same games from both sides, as most sites do. To
/// count those twice would change no share, but would shrink every error.
fn repeated(pairs: &[Orders], evidence: &Evidence) -> Vec<bool> {
    let counted =
        Vec::from_iter(pairs.iter().map(|(own, other)| match (own.figure, (*other)?.figure) {
            (Figure::Games(a), Figure::Games(b)) => Some([a, b]),
            _ => None,
        }));
    let are_equal = |a: f64, b: f64| (a - b).abs() < 1e-6;
    // Where only wins and games are given, draws are lost to both sides. Then only the numbers of
    // games tell, by agreeing within each pair and not between pairs.
    let mut sizes = counted.iter().flatten().map(|[a, _]| a.count());
    let sizes_tell = sizes.next().is_some_and(|first| sizes.any(|it| !are_equal(it, first)));
    let are_same = |[a, b]: [Games; 2]| {
        let gap = a.share() + b.share() - 1.0;
        let may_hide_draws = sizes_tell && a.draws + b.draws == 0.0 && a.count() >= 10.0;
        are_equal(a.count(), b.count())
            && match evidence.has_losses || evidence.is_log {
                true => are_equal(a.wins, b.losses) && are_equal(a.losses, b.wins),
                false => gap < 0.0101 && (gap > -0.0101 || may_hide_draws),
            }
    };
    let same = Vec::from_iter(counted.iter().map(|both| both.is_some_and(are_same)));
    let count = same.iter().filter(|&&it| it).count();
    let is_mirror = !evidence.has_venues
        && evidence.scores.values().flatten().all(|&rest| are_equal(rest, 0.0))
        && match evidence.is_log {
            // Single games mirror each other by chance.
            true => !evidence.has_seats && count == pairs.len(),
            false => 4 * count >= 3 * counted.iter().flatten().count(),
        };
    same.into_iter().map(|it| it && is_mirror).collect()
}
