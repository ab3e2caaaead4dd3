//! Random games that are lists of positions, and plain ways to work out their values.

use fastrand::Rng;
use std::fmt::Write;

pub const PLAYERS: [&str; 2] = ["a", "b"];

/// `a` scores 0 to 4 and `b` the rest, so a play that never ends is worth 2.
pub const DRAW: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Move {
    /// Its weight in `prefer`, and where it leads on heads and on tails.
    pub weight: u32,
    pub to: [usize; 2],
}

#[derive(Clone, Debug)]
pub enum Spot {
    End(f64),
    /// Who moves, the weight of heads against 1 for tails, and the moves.
    Turn(usize, u32, Vec<Move>),
}

#[derive(Clone, Debug)]
pub struct Tiny(pub Vec<Spot>);

/// For each position, the chance of each of its moves.
pub type Mixes = Vec<Vec<f64>>;

impl Tiny {
    /// Its last three positions are endings, and both players move somewhere.
    pub fn new(
        rng: &mut Rng,
        count: usize,
        widest: usize,
        has_chance: bool,
        has_cycles: bool,
    ) -> Self {
        let turn = |at: usize| {
            let to = |rng: &mut Rng| {
                if has_cycles {
                    rng.usize(..count + 3)
                } else {
                    rng.usize(at + 1..(count + 3).min(at + 9))
                }
            };
            let mut moves = Vec::from_iter((0..rng.usize(1..=widest)).map(|_| {
                let heads = to(rng);
                Move {
                    weight: rng.u32(..3),
                    to: [heads, if has_chance && rng.bool() { to(rng) } else { heads }],
                }
            }));
            if at == 0 {
                moves.push(Move { weight: 1, to: [1; 2] });
            }
            Spot::Turn(
                if at < 2 { at } else { rng.usize(..2) },
                if has_chance { rng.u32(1..4) } else { 0 },
                moves,
            )
        };
        let mut spots = Vec::from_iter((0..count).map(turn));
        spots.extend((0..3).map(|_| Spot::End(rng.u32(..5).into())));
        Self(spots)
    }

    /// The same game from another position.
    pub fn rules(&self, start: usize) -> String {
        let mut text = format!(
            ":- state at(-> spot).  at[0]({start}).  :- dynamic heads/2.
            legal[n](P, M) :- at[n](S), move(S, P, M, _, _, _).
            prefer[n](P, M, W) :- at[n](S), move(S, P, M, W, _, _).
            chance[n](coin, heads, W) :- at[n](S), heads(S, W).  chance[n](coin, tails, 1).
            at[n](T) :- at[n-1](S), does[n](P, M), move(S, P, M, _, T, _), does[n](coin, heads).
            at[n](T) :- at[n-1](S), does[n](P, M), move(S, P, M, _, _, T), does[n](coin, tails).
            over[n] :- at[n](S), end(S, _, _).
            score[n](a, A) :- at[n](S), end(S, A, _).  score[n](b, B) :- at[n](S), end(S, _, B).\n"
        );
        for (at, spot) in self.0.iter().enumerate() {
            match spot {
                Spot::End(score) => writeln!(text, "end({at}, {score}, {}).", 4.0 - score).unwrap(),
                Spot::Turn(who, heads, moves) => {
                    writeln!(text, "heads({at}, {heads}).").unwrap();
                    for (number, Move { weight, to: [x, y] }) in moves.iter().enumerate() {
                        writeln!(
                            text,
                            "move({at}, {}, {number}, {weight}, {x}, {y}).",
                            PLAYERS[*who]
                        )
                        .unwrap();
                    }
                }
            }
        }
        text
    }

    /// Whether any play ends. If none does, the scores show no sum to share.
    pub fn can_end(&self) -> bool {
        let mut reached = vec![0];
        for at in 0.. {
            match reached.get(at).map(|&at| &self.0[at]) {
                Some(Spot::Turn(.., moves)) => {
                    for to in moves.iter().flat_map(|it| it.to) {
                        reached.extend((!reached.contains(&to)).then_some(to));
                    }
                }
                last => return last.is_some(),
            }
        }
        unreachable!()
    }

    /// What each move of a position is worth to `a`, given the values of all positions.
    pub fn outcomes(&self, at: usize, values: &[f64]) -> Vec<f64> {
        let Spot::Turn(_, heads, moves) = &self.0[at] else { return Vec::new() };
        let heads = f64::from(*heads);
        moves
            .iter()
            .map(|it| (heads * values[it.to[0]] + values[it.to[1]]) / (heads + 1.0))
            .collect()
    }

    /// Value iteration from a draw. Without cycles that is minimax. With them it is right if no
    /// score is below a draw, so that nobody gains by the horizon.
    pub fn iterated(&self, rounds: usize) -> Vec<f64> {
        let mut values = vec![DRAW; self.0.len()];
        for at in (0..rounds).flat_map(|_| (0..self.0.len()).rev()) {
            values[at] = match &self.0[at] {
                Spot::End(score) => *score,
                Spot::Turn(who, ..) => self
                    .outcomes(at, &values)
                    .into_iter()
                    .reduce([f64::max, f64::min][*who])
                    .unwrap(),
            };
        }
        values
    }

    /// The mean score of `a`, by squaring the matrix of steps until all that ends has ended.
    pub fn mean(&self, mixes: &Mixes) -> f64 {
        let count = self.0.len();
        let mut steps = vec![vec![0.0; count]; count];
        for (at, spot) in self.0.iter().enumerate() {
            let Spot::Turn(_, heads, moves) = spot else {
                steps[at][at] = 1.0;
                continue;
            };
            for (Move { to, .. }, chance) in moves.iter().zip(&mixes[at]) {
                steps[at][to[0]] += chance * f64::from(*heads) / f64::from(heads + 1);
                steps[at][to[1]] += chance / f64::from(heads + 1);
            }
        }
        for _ in 0..44 {
            let row = |row: &Vec<f64>| {
                (0..count).map(|to| (0..count).map(|by| row[by] * steps[by][to]).sum()).collect()
            };
            steps = steps.iter().map(row).collect();
            for row in &mut steps {
                let total: f64 = row.iter().sum();
                row.iter_mut().for_each(|chance| *chance /= total);
            }
        }
        let worth = |spot: &Spot| if let Spot::End(score) = spot { *score } else { DRAW };
        self.0.iter().zip(&steps[0]).map(|(spot, chance)| chance * worth(spot)).sum()
    }

    /// Every way to complete `mixes` by one move in each position of a player.
    pub fn plans(&self, player: usize, mixes: &Mixes) -> Vec<Mixes> {
        let mut plans = vec![mixes.clone()];
        for (at, spot) in self.0.iter().enumerate() {
            if let Spot::Turn(who, _, moves) = spot
                && *who == player
            {
                let each = plans
                    .iter()
                    .flat_map(|plan| (0..moves.len()).map(move |pick| (plan.clone(), pick)));
                plans = Vec::from_iter(each.map(|(mut plan, pick)| {
                    plan[at] = (0..moves.len()).map(|other| f64::from(other == pick)).collect();
                    plan
                }));
            }
        }
        plans
    }

    /// The mean score of `a` by its best plan against the best answer.
    pub fn value(&self) -> f64 {
        let answer =
            |plan| self.plans(1, &plan).iter().map(|both| self.mean(both)).fold(4.0, f64::min);
        self.plans(0, &self.mixes(false)).into_iter().map(answer).fold(0.0, f64::max)
    }

    /// How `random` players choose, or `rules` players.
    pub fn mixes(&self, by_script: bool) -> Mixes {
        let mix = |spot: &Spot| {
            let Spot::Turn(.., moves) = spot else { return Vec::new() };
            let is_even = !by_script || moves.iter().all(|it| it.weight == 0);
            let weights =
                Vec::from_iter(moves.iter().map(|it| if is_even { 1.0 } else { it.weight.into() }));
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
        };
        self.0.iter().map(mix).collect()
    }
}

/// How many random games a test plays: so many, times `LUDOLOG_TEST_SCALE`.
pub fn scaled(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("LUDOLOG_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}
