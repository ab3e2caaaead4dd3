//! One position in the tree: how it chooses, what it learns, and what it proves.
//!
//! A visit counts when it is chosen and its reward when that comes, so the trials of a round spread out.

use super::mixed::{Mixed, code};
use super::rewards::{self, Reward, Rewards};
use crate::draw::{self, Dice};
use crate::trial::{Seat, Step};
use rustc_hash::FxHashMap;

/// How far a move that is seldom tried is given the benefit of the doubt, in standard deviations.
const EXPLORATION: f64 = 1.2;
/// For so many visits a node's rewards are taken to be as wide as all that the search has seen.
const PRIOR: f64 = 4.0;
/// A move is proven through dice only if they have at most so many rolls.
const MOST_ROLLS: u64 = 256;
/// A prime. Moves are first tried in steps of this, so that like ones do not come in a row.
const STRIDE: u64 = 2_654_435_761;

/// A move of a player who chooses alone.
#[derive(Default)]
pub(super) struct Arm {
    pub mean: f64,
    /// One over the root of its visits, or 0 once its mean is proven.
    doubt: f32,
    visits: u32,
    pub results: u32,
    /// The node that follows, where no die is rolled.
    next: Option<Box<Node>>,
}

impl Arm {
    pub fn is_proven(&self) -> bool {
        self.doubt == 0.0 && self.visits > 0
    }
}

/// The nodes that follow, by their codes, each with how often the way to it was taken.
type Others = FxHashMap<u64, (u32, Option<Box<Node>>)>;

#[derive(Default)]
pub(super) struct Node {
    seats: Vec<Seat>,
    /// The seat that chooses alone. Where nobody chooses there is one arm, and where several do, none.
    mover: Option<usize>,
    pub arms: Vec<Arm>,
    pub mixed: Option<Box<Mixed>>,
    /// Present unless the arm tells which node follows.
    others: Option<Box<Others>>,
    pub visits: u32,
    /// The arm that is tried first.
    first: u32,
    /// Of the mover's rewards: their number, their mean, and the sum of their squared distances from it.
    results: u32,
    mean: f64,
    squares: f64,
    /// What it is worth under best play.
    pub proof: Option<Rewards>,
    /// What it takes, with all that follows it.
    pub bytes: usize,
}

/// What a trial brings back.
pub(super) struct News<'a> {
    pub numbers: &'a [u64],
    pub rewards: &'a [Reward],
    /// The node after its last step.
    pub node: Option<Node>,
    /// Whether the tree may grow.
    pub room: bool,
}

impl Node {
    /// If it is `seeded`, the same moves can lead to different positions.
    pub fn new(seats: Vec<Seat>, seeded: bool, dice: &mut Dice) -> Self {
        let mut movers = (0..seats.len()).filter(|&at| seats[at].player > 0 && seats[at].count > 1);
        let (mover, several) = (movers.next(), movers.next().is_some());
        let mixed = several.then(|| Box::new(Mixed::new(&seats)));
        let count = if several { 0 } else { mover.map_or(1, |at| seats[at].count) };
        let rolls = seats.iter().any(|seat| seat.player == 0 && seat.count > 1);
        let others = (several || rolls || seeded).then(Box::default);
        let arms = Vec::from_iter((0..count).map(|_| Arm::default()));
        let weights: usize = seats.iter().map(|seat| size_of_val(&seat.weights[..])).sum();
        let bytes =
            size_of::<Self>() + 64 + size_of_val(&arms[..]) + size_of_val(&seats[..]) + weights;
        let bytes = bytes + mixed.as_ref().map_or(0, |mixed| mixed.bytes());
        let (mover, first) = (mover.filter(|_| !several), dice.below(count.into()) as u32);
        Self { seats, mover, arms, mixed, others, first, bytes, ..Self::default() }
    }

    /// One from which no tick follows.
    pub fn last(rewards: &[Reward]) -> Self {
        // The number of rewards differs between engines, so it has no say in when the tree is full.
        Self { proof: Some(rewards.to_vec()), bytes: size_of::<Self>() + 96, ..Self::default() }
    }

    fn player(&self) -> u32 {
        self.mover.map_or(0, |at| self.seats[at].player)
    }

    /// Chooses a tick, and adds its numbers. `width` is that of the rewards in the whole search.
    pub fn choose(&mut self, width: f64, dice: &mut Dice, numbers: &mut Vec<u64>) -> Step {
        let (first, mut arm, mut all) = (numbers.len(), 0, 0);
        numbers.resize(first + self.seats.len(), 0);
        match &mut self.mixed {
            Some(mixed) => mixed.choose(dice, &mut numbers[first..]),
            None => arm = self.pull(width),
        }
        self.visits = self.visits.saturating_add(1);
        if let Some(at) = self.mover {
            numbers[first + at] = arm as u64;
        }
        if self.others.is_some() {
            for (at, (seat, number)) in self.seats.iter().zip(&mut numbers[first..]).enumerate() {
                let mut pick = *number as usize;
                if seat.player == 0 && seat.count > 1 {
                    pick = draw::weighted(&seat.weights, |count| {
                        *number = dice.below(count);
                        *number
                    });
                }
                all ^= code(at, pick);
            }
        }
        Step { code: all, arm: arm as u32, first: first as u32 }
    }

    /// That of the mover's rewards.
    pub fn variance(&self, width: f64) -> f64 {
        (self.squares + PRIOR * width * width / 4.0) / (f64::from(self.results) + PRIOR)
    }

    /// An arm that was never tried, or else the one with the highest hope.
    fn pull(&mut self, width: f64) -> usize {
        let (count, visits) = (self.arms.len() as u64, u64::from(self.visits));
        let mut best = 0;
        if visits < count {
            best = ((u64::from(self.first) + visits * (STRIDE % count)) % count) as usize;
            self.arms[best].mean = self.mean;
        } else if count > 1 {
            // The bits of a float are nearly its logarithm.
            let log = f64::from((visits as f32).to_bits()) / f64::from(1 << 23) - 127.0;
            let (bonus, mut most) =
                (EXPLORATION * (self.variance(width) * log).sqrt(), (f64::NEG_INFINITY, 0.0));
            // Only the root is searched once it is proven, and then for a sooner win.
            for (at, arm) in self.arms.iter().enumerate() {
                let hope = (arm.mean + bonus * f64::from(arm.doubt), arm.doubt);
                if hope > most && (arm.doubt > 0.0 || self.proof.is_none()) {
                    (best, most) = (at, hope);
                }
            }
        }
        let arm = &mut self.arms[best];
        let is_proven = arm.is_proven();
        arm.visits = arm.visits.saturating_add(1);
        arm.doubt = if is_proven { 0.0 } else { (arm.visits as f32).sqrt().recip() };
        best
    }

    /// The node after a step, or else how often that step was taken before.
    pub fn next(&mut self, step: Step) -> Result<&mut Self, u32> {
        match &mut self.others {
            Some(others) => match others.get_mut(&step.code) {
                Some((seen, next)) => next.as_deref_mut().ok_or(*seen),
                None => Err(0),
            },
            None => {
                let arm = &mut self.arms[step.arm as usize];
                arm.next.as_deref_mut().ok_or(arm.visits - 1)
            }
        }
    }

    /// The node after a tick in which each seat took the option at its place in `picks`.
    pub fn into_next(mut self, picks: &[u32]) -> Option<Box<Self>> {
        let all =
            picks.iter().enumerate().fold(0, |all, (at, &pick)| all ^ code(at, pick as usize));
        match self.others {
            Some(mut others) => others.remove(&all)?.1,
            None => self.arms.get_mut(self.mover.map_or(0, |at| picks[at] as usize))?.next.take(),
        }
    }

    /// Hears of a trial that took these steps from here. It says how many bytes that added, and
    /// whether its proof has changed.
    pub fn learn(&mut self, steps: &[Step], news: &mut News) -> (usize, bool) {
        let Some((&step, rest)) = steps.split_first() else { return (0, false) };
        let (mut added, mut is_proven) = (0, false);
        let next = match &mut self.others {
            None => Some(&mut self.arms[step.arm as usize].next),
            Some(others) => {
                if news.room && !others.contains_key(&step.code) {
                    others.insert(step.code, (0, None));
                    added += 48;
                }
                others.get_mut(&step.code).map(|(seen, next)| {
                    *seen = seen.saturating_add(1);
                    next
                })
            }
        };
        match next {
            Some(Some(next)) => {
                let (more, has_changed) = next.learn(rest, news);
                (added, is_proven) = (added + more, has_changed);
            }
            Some(next) if let Some(node) = news.node.take().filter(|_| news.room) => {
                (added, is_proven) = (added + node.bytes, node.proof.is_some());
                *next = Some(Box::new(node));
            }
            _ => {}
        }
        if let Some(mixed) = &mut self.mixed {
            added += mixed.learn(&news.numbers[step.first as usize..], news.rewards, news.room);
            self.bytes += added;
            return (added, false);
        }
        let worth = rewards::of(news.rewards, self.player()).worth;
        let (arm, before) = (&mut self.arms[step.arm as usize], self.mean);
        (arm.results, self.results) =
            (arm.results.saturating_add(1), self.results.saturating_add(1));
        if !arm.is_proven() {
            arm.mean = if arm.results == 1 {
                worth
            } else {
                arm.mean + (worth - arm.mean) / f64::from(arm.results)
            };
        }
        self.mean += (worth - before) / f64::from(self.results);
        self.squares += (worth - before) * (worth - self.mean);
        self.bytes += added;
        (added, is_proven && self.prove(step.arm as usize))
    }

    /// Hears that a node after an arm has a new proof, and says whether its own has changed.
    fn prove(&mut self, arm: usize) -> bool {
        let (Some(proof), player) = (self.proof_of(arm), self.player()) else { return false };
        (self.arms[arm].mean, self.arms[arm].doubt) = (rewards::of(&proof, player).worth, 0.0);
        let best = self.best_proven().expect("one is proven");
        let proof = if best == arm { Some(proof) } else { self.proof_of(best) };
        let is_sure = |proof: &Rewards| {
            rewards::of(proof, player).is_top || self.arms.iter().all(Arm::is_proven)
        };
        let Some(proof) = proof.filter(is_sure) else { return false };
        self.proof = Some(proof);
        true
    }

    pub fn best_proven(&self) -> Option<usize> {
        let count = self.arms.len();
        let proven = (0..count)
            .map(|at| (at + self.first as usize) % count)
            .filter(|&at| self.arms[at].is_proven());
        proven.reduce(|a, b| if self.arms[b].mean > self.arms[a].mean { b } else { a })
    }

    /// What an arm is worth, if all the nodes that can follow it are proven.
    fn proof_of(&self, arm: usize) -> Option<Rewards> {
        let Some(others) = &self.others else { return self.arms[arm].next.as_ref()?.proof.clone() };
        let dice = self.seats.iter().filter(|seat| seat.player == 0);
        let rolls = dice.fold(1, |rolls: u64, die| rolls.saturating_mul(die.count.into()));
        let mut mean = vec![Reward { worth: 0.0, is_top: true }];
        for mut roll in 0..Some(rolls).filter(|&rolls| rolls <= MOST_ROLLS)? as usize {
            let (mut all, mut chance) = (0, 1.0);
            for (at, seat) in self.seats.iter().enumerate() {
                let mut pick = if self.mover == Some(at) { arm } else { 0 };
                if seat.player == 0 {
                    (pick, roll) = (roll % seat.weights.len(), roll / seat.weights.len());
                    chance /=
                        seat.weights.iter().map(|weight| weight / seat.weights[pick]).sum::<f64>();
                }
                all ^= code(at, pick);
            }
            let proof = others.get(&all)?.1.as_ref()?.proof.as_ref()?;
            mean.resize(mean.len().max(proof.len()), mean[0]);
            for (player, mean) in (0..).zip(&mut mean) {
                let Reward { worth, is_top } = rewards::of(proof, player);
                *mean =
                    Reward { worth: mean.worth + chance * worth, is_top: mean.is_top && is_top };
            }
        }
        Some(mean)
    }
}
