//! What is read off any table of shares, against plain loops.

use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::balance::{Comparison, Matchups};
use ludolog::facts::Roster;
use std::collections::BTreeSet;

fn roster(size: usize) -> Roster {
    Roster::of_names((0..size).map(|at| format!("e{at}"))).unwrap()
}

/// Shares in tenths that mostly follow a strength, so that there are ties and dominance.
fn tenths(random: &mut Rng, size: usize) -> Vec<Vec<i32>> {
    let strengths = Vec::from_iter((0..size).map(|_| random.i32(0..4)));
    let mut cells = vec![vec![5; size]; size];
    for (a, b) in (0..size).flat_map(|a| (0..a).map(move |b| (a, b))) {
        cells[a][b] = 5 + strengths[a] - strengths[b] + [0, 0, 0, 0, 2, -2][random.usize(..6)];
        cells[b][a] = 10 - cells[a][b];
    }
    cells
}

fn of_tenths(roster: &Roster, cells: &[Vec<i32>]) -> Matchups {
    Matchups::from_fn(roster, |a, b| f64::from(cells[a.index()][b.index()]) / 10.0).unwrap()
}

#[test]
fn rankings_dominance_and_flips_agree_with_whole_numbers() {
    let (mut random, mut dominances, mut all_flips) = (Rng::with_seed(1), 0, 0);
    for size in (2..12).cycle().take(100) {
        let (roster, [cells, later]) = (roster(size), [(); 2].map(|()| tenths(&mut random, size)));
        let matchups = of_tenths(&roster, &cells);
        let mut order = Vec::from_iter(0..size);
        order.sort_by_key(|&at| -cells[at].iter().sum::<i32>());
        assert_eq!(Vec::from_iter(matchups.ranking().iter().map(|r| r.species.index())), order);
        for (record, row) in matchups.records(None).iter().zip(&cells) {
            let mean = f64::from(row.iter().sum::<i32>() - 5) / 10.0 / (size - 1) as f64;
            assert!((record.score - mean).abs() < 1e-11);
            assert_eq!(record.wins, row.iter().filter(|&&share| share > 5).count() as u64);
            assert_eq!(record.draws + 1, row.iter().filter(|&&share| share == 5).count() as u64);
            let covers = |by: &usize| cells[*by].iter().zip(row).all(|(a, b)| a >= b);
            let expected = (0..size).filter(|&by| by != record.species.index()).filter(covers);
            let found =
                BTreeSet::from_iter(matchups.dominators(record.species).map(|d| d.by.index()));
            assert_eq!(found, expected.collect());
            dominances += found.len();
        }
        #[cfg(feature = "solver")]
        for row in &cells {
            let mix = matchups.equilibrium(std::time::Duration::from_secs(60)).unwrap();
            let payoff = |pick: &ludolog::balance::Share| {
                pick.share * f64::from(row[pick.species.index()] - 5)
            };
            assert!(mix.iter().map(payoff).sum::<f64>() < 1e-7);
        }
        let tables = [Ok([matchups, of_tenths(&roster, &later)])];
        let found = Comparison::new([&roster; 2], tables, usize::MAX).unwrap();
        let pairs = (0..size).flat_map(|a| (0..size).map(move |b| (a, b)));
        let gains = pairs.filter(|&(a, b)| later[a][b].cmp(&5) > cells[a][b].cmp(&5));
        let flips = found.flips.iter().map(|flip| (flip.species.index(), flip.opponent.index()));
        assert_eq!(BTreeSet::from_iter(flips), gains.collect());
        all_flips += found.flipped;
    }
    assert!(dominances > 100 && all_flips > 100, "{dominances}, {all_flips}");
}

#[test]
fn a_share_out_of_range_and_too_many_entrants_are_refused() {
    for share in [-0.1, 1.5, f64::NAN] {
        let error = Matchups::from_fn(&roster(2), |_, _| share).unwrap_err().to_string();
        assert_eq!(
            error,
            format!("error: the share of `e0` against `e1` is {share}, not from 0 to 1")
        );
    }
    assert_eq!(Matchups::from_fn(&roster(5_001), |_, _| 0.5).unwrap_err().kind(), ErrorKind::Limit);
}
