//! Simultaneous moves, by regret matching+.
//!
//! Each player mixes its moves by how much it regrets not having made them, going by the mean reward
//! of each joint move. The average of those mixes tends to an equilibrium.

use super::rewards::{self, Reward};
use crate::draw::{Dice, stir};
use crate::trial::Seat;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Up to so many joint moves, regret goes by all of them. Beyond, it goes by the one that was drawn.
const FEW: usize = 64;

/// What stands for a seat's option. The code of a tick is the exclusive or of those.
pub(super) fn code(seat: usize, pick: usize) -> u64 {
    stir(stir(0, seat as u64), pick as u64)
}

#[derive(Clone, Copy, Default)]
struct Mean(f64, u32);

impl Mean {
    fn add(&mut self, value: f64) {
        self.1 = self.1.saturating_add(1);
        self.0 += (value - self.0) / f64::from(self.1);
    }
}

#[derive(Clone, Default)]
struct Move {
    code: u64,
    /// Whatever the others did.
    mean: Mean,
    regret: f64,
    /// Its chance in the present mix, and the sum of those, each weighted by how late it came.
    chance: f64,
    average: f64,
    value: f64,
}

struct Mover {
    seat: usize,
    player: u32,
    moves: Range<usize>,
    drawn: usize,
}

pub(super) struct Mixed {
    movers: Vec<Mover>,
    moves: Vec<Move>,
    /// By the code of a joint move, the mean of each mover.
    joints: FxHashMap<u64, Box<[Mean]>>,
    visits: u64,
}

impl Mixed {
    pub fn new(seats: &[Seat]) -> Self {
        let (mut movers, mut moves) = (Vec::new(), Vec::new());
        for (seat, &Seat { player, count, .. }) in seats.iter().enumerate() {
            if player > 0 && count > 1 {
                let (first, chance) = (moves.len(), 1.0 / f64::from(count));
                let new = |pick| Move { code: code(seat, pick), chance, ..Move::default() };
                moves.extend((0..count as usize).map(new));
                movers.push(Mover { seat, player, moves: first..moves.len(), drawn: first });
            }
        }
        Self { movers, moves, joints: FxHashMap::default(), visits: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.moves[..]) + size_of_val(&self.movers[..])
    }

    /// Sets the number of each seat that has a choice.
    pub fn choose(&mut self, dice: &mut Dice, numbers: &mut [u64]) {
        self.visits += 1;
        for mover in &mut self.movers {
            let moves = &self.moves[mover.moves.clone()];
            // Ever more seldom, any move is tried, so that all means come to be known.
            let explores = dice.share().powi(3) * (self.visits as f64) < 2.0 * moves.len() as f64;
            let pick = match explores {
                true => dice.below(moves.len() as u64) as usize,
                false => pick(moves.iter().map(|it| it.chance), dice.share()),
            };
            (mover.drawn, numbers[mover.seat]) = (mover.moves.start + pick, pick as u64);
        }
        // Taking turns converges sooner than all changing at once.
        self.regret(self.visits as usize % self.movers.len());
    }

    fn regret(&mut self, at: usize) {
        let all = self
            .movers
            .iter()
            .try_fold(1, |all, it| Some(all * it.moves.len()).filter(|&all| all <= FEW));
        let own = self.movers[at].moves.clone();
        self.moves[own.clone()].iter_mut().for_each(|it| it.value = 0.0);
        for mut number in 0..all.map_or(1, |all| all / own.len()) {
            let (mut others, mut chance) = (0, 1.0);
            for other in self.movers.iter().filter(|other| other.moves != own) {
                let place =
                    all.map_or(other.drawn, |_| other.moves.start + number % other.moves.len());
                number /= other.moves.len();
                others ^= self.moves[place].code;
                chance *= all.map_or(1.0, |_| self.moves[place].chance);
            }
            for it in self.moves[own.clone()].iter_mut().filter(|_| chance > 0.0) {
                let mean = self.joints.get(&(others ^ it.code)).map_or(it.mean, |means| means[at]);
                it.value += chance * mean.0;
            }
        }
        let moves = &mut self.moves[own];
        let expected: f64 = moves.iter().map(|it| it.chance * it.value).sum();
        moves.iter_mut().for_each(|it| it.regret = (it.regret + it.value - expected).max(0.0));
        let (total, even) =
            (moves.iter().map(|it| it.regret).sum::<f64>(), 1.0 / moves.len() as f64);
        for it in moves {
            it.chance = if total > 0.0 { it.regret / total } else { even };
            it.average += it.chance * (self.visits as f64).powi(2);
        }
    }

    /// Hears what some numbers have led to, and says how many bytes that took, if there is `room`.
    pub fn learn(&mut self, numbers: &[u64], rewards: &[Reward], room: bool) -> usize {
        let (mut joint, known) = (0, self.joints.len());
        for mover in &self.movers {
            let made = &mut self.moves[mover.moves.start + numbers[mover.seat] as usize];
            made.mean.add(rewards::of(rewards, mover.player).worth);
            joint ^= made.code;
        }
        if room {
            self.joints
                .entry(joint)
                .or_insert_with(|| vec![Mean::default(); self.movers.len()].into());
        }
        for (mean, mover) in self.joints.get_mut(&joint).into_iter().flatten().zip(&self.movers) {
            mean.add(rewards::of(rewards, mover.player).worth);
        }
        (self.joints.len() - known) * (64 + size_of::<Mean>() * self.movers.len())
    }

    /// The move of a seat, drawn from its average mix by a number from 0 to 1.
    pub fn draw(&self, seat: usize, share: f64) -> usize {
        let Some(mover) = self.movers.iter().find(|mover| mover.seat == seat) else { return 0 };
        let moves = &self.moves[mover.moves.clone()];
        let total: f64 = moves.iter().map(|it| it.average).sum();
        pick(moves.iter().map(|it| if total > 0.0 { it.average / total } else { it.chance }), share)
    }
}

/// The place at which some chances add up to more than `share`.
fn pick(chances: impl Iterator<Item = f64>, mut share: f64) -> usize {
    let mut last = 0;
    for (at, chance) in chances.enumerate().filter(|it| it.1 > 0.0) {
        (last, share) = (at, share - chance);
        if share < 0.0 {
            break;
        }
    }
    last
}
