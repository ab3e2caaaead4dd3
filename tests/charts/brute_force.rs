//! The searches against trying everything, in arithmetic that shares no code with them.

use crate::{chart, smallest};
use fastrand::Rng;
use ludolog::chart::{Combination, Question, Side, Top};
use ludolog::facts::{Chart, TypeId};
use num_rational::Ratio;

type Exact = Ratio<u128>;

/// Brute force goes up to this size.
const REACH: u32 = 6;

/// Multipliers from which a chart is drawn: one base, another base, and mixtures.
const PALETTES: [&[(u128, u128)]; 4] = [
    &[(0, 1), (1, 2), (1, 2), (1, 1), (1, 1), (2, 1), (2, 1), (4, 1), (1, 4)],
    &[(0, 1), (5, 8), (5, 8), (1, 1), (1, 1), (8, 5), (8, 5)],
    &[(0, 1), (1, 2), (1, 2), (1, 1), (1, 1), (3, 2), (3, 1), (3, 4), (2, 1)],
    &[(0, 1), (1, 2), (5, 8), (1, 1), (2, 1), (8, 5)],
];

const LIMITS: [(u128, u128); 8] = [(1, 1), (1, 1), (1, 2), (2, 1), (3, 4), (8, 5), (1, 4), (0, 1)];

struct Game {
    chart: Chart,
    side: Side,
    /// A row for each entry of a profile.
    cells: Vec<Vec<Exact>>,
}

impl Game {
    fn random(rng: &mut Rng) -> Self {
        let (types, palette) = (rng.usize(1..=5), rng.choice(PALETTES).unwrap());
        let mut cell = |_| Exact::from(*rng.choice(palette).unwrap());
        let cells: Vec<Vec<_>> = (0..types).map(|_| (0..types).map(&mut cell).collect()).collect();
        let side = if rng.bool() { Side::Defense } else { Side::Attack };
        let float = |row: usize, column: usize| {
            let cell = if side == Side::Defense { cells[row][column] } else { cells[column][row] };
            *cell.numer() as f64 / *cell.denom() as f64
        };
        let rows: Vec<Vec<_>> =
            (0..types).map(|r| (0..types).map(|c| float(r, c)).collect()).collect();
        Self { chart: chart(&rows), side, cells }
    }

    /// The counts of every combination of one size.
    fn all(&self, size: u32) -> Vec<Vec<u32>> {
        let mut all = vec![vec![]];
        for member in 1..=self.cells.len() {
            let extend = |counts: Vec<u32>| {
                let left = size - counts.iter().sum::<u32>();
                let least = if member == self.cells.len() { left } else { 0 };
                (least..=left).rev().map(move |count| [&counts[..], &[count]].concat())
            };
            all = all.into_iter().flat_map(extend).collect();
        }
        all
    }

    fn entry(&self, entry: usize, counts: &[u32]) -> Exact {
        self.cells[entry].iter().zip(counts).map(|(cell, &count)| cell.pow(count as i32)).product()
    }

    fn combination(&self, counts: &[u32]) -> Combination {
        Combination::new(self.chart.type_ids().zip(counts.iter().copied())).unwrap()
    }

    fn id(&self, index: usize) -> TypeId {
        self.chart.type_ids().nth(index).unwrap()
    }
}

#[derive(Clone, Debug)]
struct Wish {
    bounds: Vec<(usize, &'static str, Exact)>,
    required: Option<usize>,
    banned: Option<usize>,
    distinct: bool,
    least: u32,
}

impl Wish {
    fn random(rng: &mut Rng, types: usize) -> Self {
        let bound = |rng: &mut Rng| {
            let sign = rng.choice(["<=", "<=", "<=", ">=", ">=", "=", "<", ">"]).unwrap();
            (sign, Exact::from(rng.choice(LIMITS).unwrap()))
        };
        let (general, mixed) = (bound(rng), rng.u8(0..3) == 0);
        let mut bounds = Vec::new();
        for entry in 0..types {
            for _ in 0..if mixed { rng.choice([0, 1, 1, 2]).unwrap() } else { 1 } {
                let (sign, limit) = if mixed { bound(rng) } else { general };
                bounds.push((entry, sign, limit));
            }
        }
        let mut member = || (rng.u8(0..6) == 0).then(|| rng.usize(0..types));
        let (required, banned) = (member(), member());
        let least = rng.choice([1, 1, 1, 1, 2, 5]).unwrap();
        Self { bounds, required, banned, distinct: rng.u8(0..8) == 0, least }
    }

    fn question<'a>(&self, game: &'a Game) -> Question<'a> {
        let mut question = Question::new(&game.chart, game.side);
        for (entry, sign, limit) in &self.bounds {
            question.bound(game.id(*entry), format!("{sign}{limit}").parse().unwrap());
        }
        self.required.map(|member| question.require(game.id(member), 1));
        self.banned.map(|member| question.ban(game.id(member)));
        self.distinct.then(|| question.distinct());
        question.size(self.least..);
        question
    }

    /// Every combination of one size that meets this, in sorted order.
    fn met(&self, game: &Game, size: u32) -> Vec<Combination> {
        let meets = |counts: &Vec<u32>| {
            size >= self.least
                && self.required.is_none_or(|member| counts[member] > 0)
                && self.banned.is_none_or(|member| counts[member] == 0)
                && !(self.distinct && counts.iter().any(|&count| count > 1))
                && self.bounds.iter().all(|(entry, sign, limit)| {
                    sign.contains(
                        ["<", "=", ">"][(game.entry(*entry, counts).cmp(limit) as i8 + 1) as usize],
                    )
                })
        };
        game.all(size).into_iter().filter(meets).map(|counts| game.combination(&counts)).collect()
    }

    fn only(&self, entries: impl Fn(usize) -> bool) -> Self {
        let bounds = self.bounds.iter().copied().filter(|bound| entries(bound.0)).collect();
        Self { bounds, ..self.clone() }
    }
}

#[test]
fn questions_agree_with_brute_force() {
    let (mut several_members, mut several_entries) = (0, 0);
    for seed in 0..900 {
        let mut rng = Rng::with_seed(seed);
        let game = Game::random(&mut rng);
        let wish = Wish::random(&mut rng, game.cells.len());
        let question = wish.question(&game);
        let found = smallest(&question);
        let expected = (1..=REACH).find(|&size| !wish.met(&game, size).is_empty());
        assert_eq!(found.filter(|&size| size <= REACH), expected, "seed {seed}");
        for size in [expected.unwrap_or(1), REACH] {
            let mut listed: Vec<_> = question.combinations(size).map(Result::unwrap).collect();
            listed.sort();
            assert_eq!(listed, wish.met(&game, size), "seed {seed}");
        }
        several_members += usize::from(expected > Some(wish.least));
        let Some(conflict) = question.conflict().unwrap() else {
            assert!(found.is_some(), "seed {seed}");
            continue;
        };
        assert!(found.is_none() && conflict.minimal, "seed {seed}");
        let core = wish.only(|entry| conflict.entries.contains(&game.id(entry)));
        assert!((1..=REACH).all(|size| core.met(&game, size).is_empty()), "seed {seed}");
        for spared in &conflict.entries {
            let others = core.only(|entry| entry != spared.index());
            assert!(smallest(&others.question(&game)).is_some(), "seed {seed}");
        }
        several_entries += usize::from(conflict.entries.len() > 1);
    }
    assert!(several_members > 40 && several_entries > 40, "{several_members} {several_entries}");
}

#[test]
fn top_scores_agree_with_brute_force() {
    let mut ties = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (game, size, distinct) = (Game::random(&mut rng), rng.u32(1..=REACH), rng.bool());
        let score = |counts: &[u32]| -> Exact {
            (0..counts.len()).map(|entry| game.entry(entry, counts).pow(2)).sum()
        };
        let mut all = game.all(size);
        all.retain(|counts| !distinct || counts.iter().all(|&count| count <= 1));
        let scores = all.iter().map(|counts| score(counts));
        let expected = if game.side == Side::Defense { scores.min() } else { scores.max() };
        all.retain(|counts| Some(score(counts)) == expected);
        let mut top = Top::new(&game.chart, game.side, size);
        distinct.then(|| top.distinct());
        let found = top.solve().ok().map(|best| (best.score.to_string(), best.combinations));
        let winners = all.iter().map(|counts| game.combination(counts)).collect();
        assert_eq!(found, expected.map(|score| (score.to_string(), winners)), "seed {seed}");
        ties += usize::from(all.len() > 1);
    }
    assert!(ties > 15, "{ties}");
}
