//! The tree of a search. It knows no engine: a trial tells it who chooses in a new position.

use super::node::{Arm, News, Node};
use super::rewards::{self, Reward};
use crate::draw::{Dice, stir};
use crate::trial::{Seat, Trial};
use ordered_float::OrderedFloat;

/// It stops growing at so many bytes or ticks, and trials go on.
const MOST_BYTES: usize = 128 << 20;
const DEEPEST: usize = 256;
/// A position gets a node when it has been reached so often before. A script plays better than a
/// node that has just begun to try each move, so it is left in charge for longer.
const PATIENCE: u32 = 1;
const PATIENCE_WITH_A_SCRIPT: u32 = 8;

/// A script's move is made unless another has done better by so many standard errors.
const LOYALTY: f64 = 1.5;

#[derive(Default)]
pub(super) struct Tree {
    root: Option<Box<Node>>,
    /// Whether `random/3` has a say in what follows a tick. Then nothing is proven or kept.
    pub is_seeded: bool,
    has_script: bool,
    dice: Dice,
    /// The player who searches, the least and the greatest of its rewards, and the width of its scores.
    player: u32,
    range: Option<[f64; 2]>,
    width: f64,
    /// The root's moves that the player's script might make.
    pub scripted: Vec<usize>,
    /// The root's visits when it was first seen to be proven.
    proven_at: Option<u32>,
}

impl Tree {
    pub fn new(is_seeded: bool, has_script: bool) -> Self {
        Self { is_seeded, has_script, ..Self::default() }
    }

    /// Starts to search for one of these seats, whose scores are known to differ by `width`.
    pub fn begin(&mut self, seats: Vec<Seat>, seat: usize, width: f64, seed: u64) {
        (self.player, self.width, self.dice, self.proven_at) =
            (seats[seat].player, width, Dice::new(seed), None);
        self.root.get_or_insert_with(|| Box::new(Node::new(seats, self.is_seeded, &mut self.dice)));
    }

    fn root(&self) -> &Node {
        self.root.as_ref().expect("the search has begun")
    }

    /// Keeps what follows a tick of the real play.
    pub fn pass(&mut self, picks: &[u32]) {
        self.root =
            self.root.take().filter(|_| !self.is_seeded).and_then(|root| root.into_next(picks));
    }

    pub fn bytes(&self) -> usize {
        self.root.as_ref().map_or(0, |root| root.bytes)
    }

    /// How far the player's rewards can differ.
    fn width(&self) -> f64 {
        self.range.map_or(0.0, |[low, high]| high - low).max(self.width)
    }

    pub fn visits(&self) -> u64 {
        self.root().visits.into()
    }

    /// Whether more trials could change nothing. After a win is proven, a sooner one is looked for
    /// for as long again.
    pub fn is_settled(&self) -> bool {
        let root = self.root();
        let is_late = |at: u32| root.visits / 2 >= at.saturating_add(root.arms.len() as u32);
        root.proof.is_some()
            && (self.proven_at.is_some_and(is_late) || root.arms.iter().all(Arm::is_proven))
    }

    /// Adds steps to a trial until it leaves the tree or has to ask. If it comes to a proven node,
    /// this gives its rewards.
    pub fn descend(&mut self, trial: &mut Trial) -> Option<&[Reward]> {
        let width = self.width();
        let mut node = &mut **self.root.as_mut().expect("the search has begun");
        let room = node.bytes < MOST_BYTES;
        if node.proof.is_some() {
            self.proven_at.get_or_insert(node.visits);
        }
        for at in 0.. {
            if at == trial.steps.len() {
                if at > 0 && node.proof.is_some() {
                    return node.proof.as_deref();
                }
                trial.steps.push(node.choose(width, &mut self.dice, &mut trial.numbers));
                trial.asks = self.is_seeded;
                if trial.asks {
                    break;
                }
            }
            node = match node.next(trial.steps[at]) {
                Ok(next) => next,
                Err(seen) => {
                    let patience = if self.has_script { PATIENCE_WITH_A_SCRIPT } else { PATIENCE };
                    (trial.asks, trial.grows) = (false, room && seen >= patience && at < DEEPEST);
                    break;
                }
            };
        }
        None
    }

    /// Hears what a trial was worth. It `is_last` if no tick can follow its steps.
    pub fn learn(&mut self, trial: &mut Trial, rewards: &[Reward], is_last: bool) {
        let worth = rewards::of(rewards, self.player).worth;
        let [low, high] = self.range.unwrap_or([worth; 2]);
        self.range = Some([low.min(worth), high.max(worth)]);
        let node = match trial.found.take() {
            Some(seats) => Some(Node::new(seats, self.is_seeded, &mut self.dice)),
            None => (is_last && !self.is_seeded).then(|| Node::last(rewards)),
        };
        let root = self.root.as_mut().expect("the search has begun");
        let room = root.bytes < MOST_BYTES;
        root.learn(&trial.steps, &mut News { numbers: &trial.numbers, rewards, node, room });
    }

    /// The place of the best move so far among those of a seat. Between equals the seed decides.
    pub fn best(&self, seat: usize, seed: u64) -> usize {
        let root = self.root();
        if let Some(mixed) = &root.mixed {
            return mixed.draw(seat, Dice::new(!seed).share());
        }
        let open = || (0..root.arms.len()).filter(|&at| !root.arms[at].is_proven());
        // A mean is trusted if it has at least half as many trials as any.
        let most = open().map(|at| root.arms[at].results).max().unwrap_or(0);
        let trusted = open().filter(|&at| root.arms[at].results >= most.div_ceil(2));
        let rank = |&at: &usize| (OrderedFloat(root.arms[at].mean), stir(!seed, at as u64));
        let best = trusted.max_by_key(rank).map(|best| {
            let is_near = |&at: &usize| {
                let [own, other] = [at, best].map(|at| &root.arms[at]);
                let share = 1.0 / f64::from(own.results) + 1.0 / f64::from(other.results);
                let error = (root.variance(self.width()) * share).sqrt();
                !own.is_proven() && (own.results == 0 || other.mean - own.mean <= LOYALTY * error)
            };
            self.scripted.iter().copied().filter(is_near).max_by_key(rank).unwrap_or(best)
        });
        match (root.best_proven(), best.filter(|_| root.proof.is_none())) {
            (Some(proven), Some(best))
                if most > 0 && root.arms[proven].mean > root.arms[best].mean =>
            {
                proven
            }
            (proven, best) => best.or(proven).unwrap_or(0),
        }
    }
}
