//! Makes one result for each pair out of all that a table says of it, in either order.

use super::{Entry, Figure, Found, Games, ROUNDING, pair_key, rounded, slack};

/// Up to this many pairs whose shares add up to over 1 are slips. With more, each side has given
/// its own figure, as when the first seat has an edge.
const MOST_SLIPS: usize = 2;

/// What each order of a pair comes to. Both are from the side of their own first name.
type Orders = (Entry, Option<Entry>);

pub(super) fn pool(found: &mut Found) -> Vec<Entry> {
    let mut entries = std::mem::take(&mut found.entries);
    entries.retain(|entry| !matches!(entry.figure, Figure::Games(games) if games.count() == 0.0));
    entries.sort_by_key(|entry| (pair_key(entry.pair), entry.pair));
    let pairs = entries.chunk_by(|a, b| pair_key(a.pair) == pair_key(b.pair)).map(|all| {
        let mut orders = all.chunk_by(|a, b| a.pair == b.pair).map(|order| add_up(order, found));
        (orders.next().expect("a chunk is not empty"), orders.next())
    });
    let pairs: Vec<Orders> = pairs.collect();
    let is_repeated = repeats_games(&pairs);
    let (mut blank, mut short, mut over) = (Vec::new(), Vec::new(), Vec::new());
    let pooled = pairs.iter().filter_map(|&(own, other)| {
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

/// Whether the table tells the same games from both sides, as most sites do. To count those twice
/// would change no share, but would shrink every error.
fn repeats_games(pairs: &[Orders]) -> bool {
    let counted = pairs.iter().filter_map(|(own, other)| match (own.figure, (*other)?.figure) {
        (Figure::Games(a), Figure::Games(b)) => Some([a, b]),
        _ => None,
    });
    let are_same = |[a, b]: &[Games; 2]| {
        // Where only wins and games are given, draws are lost to both sides.
        let may_hide_draws = a.draws + b.draws == 0.0 && a.count() >= 10.0;
        let gap = a.share() + b.share() - 1.0;
        (a.count() - b.count()).abs() < 1e-6 && gap < 0.0101 && (gap > -0.0101 || may_hide_draws)
    };
    4 * counted.clone().filter(are_same).count() >= 3 * counted.count()
}
