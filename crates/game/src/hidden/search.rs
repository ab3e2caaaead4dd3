//! Tree search over views, for a player who is given nothing else (Cowling and others, 2012).
//!
//! Each trial starts at a position that fits the view. Every player has a node for each of its own
//! views, so none can act on what it has not seen. The `k`th trial of every first move has the same
//! position and dice, so that moves are compared on equal luck.
//!
//! Such a search cannot bluff. So where the game is small, it plays by the equilibrium instead.

use super::belief::Belief;
use super::guide::unless_broken;
use super::observer::{self, Prints};
use super::sample::Sample;
use crate::cascades;
use crate::draw::{self, Dice, stir};
use crate::engine::Engine;
use crate::options::{Effort, Search};
use crate::rules::{Extra, Rules};
use crate::search::rewards::{self, Judge, Rewards};
use crate::setup::Game;
use crate::state::{State, Token, Turn};
use crate::term::Instant;
use crate::trial::{Cast, End, LONGEST_TRIAL, NOISE, Played};
use crate::view::View;
use crate::{Result, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How many standard deviations a move that has been tried once gets for the doubt about it.
const CURIOSITY: f64 = 4.0;
/// Below the first move a script is followed, until a view has come up so often for each of its moves.
const PATIENCE: u32 = 16;
/// A first move has to be so many standard errors better than the script's.
const LOYALTY: f64 = 1.5;

/// The results of some trials.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, result: f64) {
        let off = result - self.mean;
        self.count += 1.0;
        self.mean += off / self.count;
        self.squares += off * (result - self.mean);
    }

    fn deviation(&self) -> f64 {
        (self.squares / (self.count - 1.0).max(1.0)).sqrt()
    }
}

#[derive(Default)]
struct Node {
    /// How often it has come up. Its moves have places in [`Tree::arms`] once that is often enough.
    met: u32,
    arms: Range<usize>,
    all: Sums,
}

#[derive(Default)]
struct Tree {
    places: FxHashMap<(Token, u64), usize>,
    /// The first is the root.
    nodes: Vec<Node>,
    arms: Vec<Sums>,
}

impl Tree {
    fn open(&mut self, node: usize, moves: usize) {
        self.nodes[node].arms = self.arms.len()..self.arms.len() + moves;
        self.arms.resize(self.arms.len() + moves, Sums::default());
    }

    /// The move with the highest upper bound. Among equals, the first from `offset` on.
    fn select(&self, node: usize, offset: usize) -> usize {
        let Node { arms, all, .. } = &self.nodes[node];
        let deviation = all.deviation().max(self.nodes[0].all.deviation() / 4.0).max(1e-150);
        let doubt = CURIOSITY * deviation * libm::log(all.count + 1.0).sqrt();
        let mut best = (0, f64::NEG_INFINITY, 0.0);
        for at in (offset..arms.len()).chain(0..offset) {
            let Sums { count, mean, .. } = self.arms[arms.start + at];
            if count == 0.0 {
                return at;
            }
            let bound = mean + doubt / count.sqrt();
            if bound > best.1 || bound == best.1 && count < best.2 {
                best = (at, bound, count);
            }
        }
        best.0
    }
}

/// The trial in hand.
#[derive(Default)]
struct Trial {
    /// The first move, and every choice that the tree has made: the node, the arm and the player.
    first: usize,
    path: Vec<(usize, usize, u32)>,
    is_in_tree: bool,
    prints: Prints,
    luck: u64,
    played: Played,
    cascading: u64,
    turn: Turn,
    picks: Vec<usize>,
    scores: Vec<(Token, f64)>,
}

/// One player's search through a play of a hidden game.
pub struct Guesser {
    who: Value,
    options: Search,
    follows: bool,
    estimate: Option<Extra>,
    seed: u64,
    belief: Belief,
    cast: Cast,
    numbers: FxHashMap<Token, u32>,
    judge: Judge,
    rewards: Rewards,
    /// For the move in hand: the most ticks of the play and of a trial, and its own seed.
    limit: u64,
    longest: u64,
    luck: u64,
    /// The key of its view in a book, and the move that a book has given.
    page: u64,
    booked: Option<usize>,
    /// The positions of its trials, once the belief has any.
    sample: Option<Sample>,
    /// For each first move whether the script has it, and the result of each of its trials.
    moves: Vec<(bool, Vec<f64>)>,
    tree: Tree,
    trial: Trial,
    is_playing: bool,
    pub trials: u64,
    /// The bytes that its owner keeps beside it.
    pub beside: usize,
}

impl Guesser {
    /// One for a play of at most `limit` ticks. It must always be given the same engine.
    pub fn new(
        game: &Game,
        engine: &mut Rules,
        who: &Value,
        options: Search,
        (seed, limit): (u64, u64),
    ) -> Result<Self> {
        game.expect_fair_deal()?;
        let (follows, estimate) =
            (game.is_followed(&options), game.read_estimate(engine, &options)?);
        let width = match options.effort {
            Effort::Trials(trials) => trials / 4,
            Effort::Time(time) => time.as_micros() as u64 / 2_048,
        };
        let (seed, mut judge) = (stir(seed, draw::chooser_key(who)), Judge::default());
        judge.begin(game, estimate, who);
        let (cast, numbers, rewards, sample, moves, tree, trial) = Default::default();
        Ok(Self {
            who: who.clone(),
            options,
            follows,
            estimate,
            seed,
            belief: Belief::new(who, follows, width.clamp(8, 1_024) as usize, seed),
            cast,
            numbers,
            judge,
            rewards,
            limit,
            longest: 0,
            luck: 0,
            page: 0,
            booked: None,
            sample,
            moves,
            tree,
            trial,
            is_playing: false,
            trials: 0,
            beside: 0,
        })
    }

    /// Starts on the move at the end of a view.
    pub fn see(&mut self, view: &View) {
        self.belief.see(view);
        self.luck = stir(self.seed, view.ticks.len() as u64);
        self.moves = vec![(false, Vec::new()); view.moves().len()];
        self.tree = Tree { nodes: vec![Node::default()], ..Tree::default() };
        self.tree.open(0, self.moves.len());
        let print = view.ticks.iter().flat_map(observer::items).fold(0, u64::wrapping_add);
        (self.page, self.booked, self.sample) =
            (stir(observer::print(&self.who), print), None, None);
        (self.is_playing, self.trials) = (false, 0);
    }

    pub fn bytes(&self) -> usize {
        let Tree { nodes, arms, .. } = &self.tree;
        self.belief.bytes()
            + 128 * nodes.len()
            + 48 * arms.len()
            + 16 * self.trials as usize
            + self.sample.as_ref().map_or(0, Sample::bytes)
    }

    /// Whether it has neither a book nor a position that fits the view.
    pub fn is_blind(&self) -> bool {
        self.booked.is_none() && (!self.belief.is_done() || self.belief.particles.is_empty())
    }

    /// Whether it has a book, or has given up looking for such a position.
    pub fn is_settled(&self) -> bool {
        self.booked.is_some() || self.belief.is_done() && self.belief.particles.is_empty()
    }

    /// Searches some more.
    pub fn spend(&mut self, game: &Game, engine: &mut Rules, effort: Effort) -> Result<()> {
        let (goal, clock) = match effort {
            Effort::Trials(trials) => (self.trials.saturating_add(trials), None),
            Effort::Time(time) => (u64::MAX, Some((Instant::now(), time))),
        };
        let is_late = || clock.is_some_and(|(started, time)| started.elapsed() >= time);
        if let Some(shares) = game
            .book(&self.options, clock.is_none())?
            .as_ref()
            .and_then(|book| book.get(&self.page))
        {
            self.booked = Some(draw::weighted(shares, |count| Dice::new(self.luck).below(count)));
        }
        while self.trials < goal && !self.is_settled() && !is_late() {
            if self.is_playing {
                self.is_playing = false;
                match unless_broken(self.tick(engine))?.unwrap_or(End::Broken) {
                    End::Unplayed => self.is_playing = true,
                    end => self.learn(game, engine, end),
                }
                game.go_on()?;
                continue;
            }
            game.go_on()?;
            game.keep(engine, self.beside + self.bytes())?;
            match () {
                () if !self.belief.is_done() => self.belief.step(engine)?,
                () if self.sample.is_none() => self.prepare(engine)?,
                () => self.begin(engine)?,
            }
        }
        Ok(())
    }

    /// Reads off the particles what all trials share.
    fn prepare(&mut self, engine: &mut Rules) -> Result<()> {
        let (particles, turn) = (&self.belief.particles, &mut self.trial.turn);
        let length = particles[0].way.back().filter(|it| !it.0.settles).count() as u64;
        let left = self.limit.saturating_sub(length);
        self.longest = self.options.depth.unwrap_or(LONGEST_TRIAL).min(left).max(1);
        engine.restore(&particles[0].place.frame);
        engine.turn(turn)?;
        if self.follows
            && unless_broken(engine.prefer(turn))?.is_some()
            && let Some(own) = turn.choosers.iter().find(|it| engine.value(it.who) == self.who)
        {
            let weights = &turn.weights[own.options.clone()];
            self.moves.iter_mut().zip(weights).for_each(|(own, &weight)| own.0 = weight > 0.0);
        }
        self.sample = Some(Sample::new(&self.belief, self.luck));
        Ok(())
    }

    fn begin(&mut self, engine: &mut Rules) -> Result<()> {
        let trial = &mut self.trial;
        trial.first = self.tree.select(0, (self.luck % self.moves.len() as u64) as usize);
        let number = self.moves[trial.first].1.len() as u64;
        let sample = self.sample.as_mut().expect("it is prepared");
        let place = sample.place(&mut self.belief.guide, engine, number as usize)?;
        engine.restore(&place.frame);
        trial.prints.clone_from(&place.prints);
        trial.path.clear();
        (trial.luck, trial.played.ticks, trial.cascading) = (stir(self.luck, number), 0, 0);
        (trial.is_in_tree, self.is_playing) = (true, true);
        Ok(())
    }

    /// Plays a tick of the trial in hand, unless that has come to its end.
    fn tick(&mut self, engine: &mut Rules) -> Result<End> {
        let Self { trial, tree, belief, cast, numbers, .. } = self;
        let (observer, turn, ticks) =
            (&mut belief.guide.observer, &mut trial.turn, trial.played.ticks);
        engine.turn(turn)?;
        let is_cut = match turn.settles {
            true => trial.cascading == cascades::LONGEST,
            false => ticks - trial.cascading >= self.longest,
        };
        if turn.is_last() || is_cut {
            match self.estimate.filter(|_| !turn.is_last()) {
                Some(estimate) => engine.estimates(estimate, &mut trial.scores)?,
                None => engine.scores(&mut trial.scores)?,
            }
            return Ok(if turn.is_last() { End::Last } else { End::Cut });
        }
        let mut dice = Dice::new(stir(trial.luck, ticks));
        let mut prefers = self.follows && dice.below(1 << NOISE) > 0;
        let was_in_tree = trial.is_in_tree;
        trial.picks.clear();
        for at in 0..turn.choosers.len() {
            let (who, options) = (turn.choosers[at].who, turn.choosers[at].options.clone());
            let is_choice = options.len() > 1 && !turn.choosers[at].is_die;
            let mut pick = (options.len() == 1).then_some(0);
            if is_choice && was_in_tree {
                let is_root = ticks == 0 && observer.hashes.of(engine, who) == belief.guide.player;
                let key = (who, trial.prints.of(who));
                let node =
                    if is_root { 0 } else { *tree.places.entry(key).or_insert(tree.nodes.len()) };
                tree.nodes.resize_with(tree.nodes.len().max(node + 1), Node::default);
                let own = &mut tree.nodes[node];
                let patience = if self.follows { PATIENCE * options.len() as u32 } else { 1 };
                own.met = own.met.saturating_add(1);
                if own.arms.is_empty() && own.met > patience {
                    tree.open(node, options.len());
                }
                if tree.nodes[node].arms.len() == options.len() {
                    let offset = (stir(trial.luck, key.1) % options.len() as u64) as usize;
                    let arm = if is_root { trial.first } else { tree.select(node, offset) };
                    let player =
                        *numbers.entry(who).or_insert_with(|| cast.number(&engine.value(who)));
                    trial.path.push((node, tree.nodes[node].arms.start + arm, player));
                    pick = Some(arm);
                } else {
                    trial.is_in_tree = false;
                }
            }
            if is_choice && pick.is_none() && std::mem::take(&mut prefers) {
                engine.prefer(turn)?;
            }
            let draw = || draw::weighted(&turn.weights[options.clone()], |count| dice.below(count));
            trial.picks.push(options.start + pick.unwrap_or_else(draw));
        }
        (trial.played.ticks, trial.cascading) =
            (ticks + 1, trial.cascading + u64::from(turn.settles));
        if trial.is_in_tree {
            observer.play(engine, turn, &trial.picks)?;
            observer.add_to(engine, &mut trial.prints);
        } else {
            engine.apply(turn, &trial.picks)?;
        }
        Ok(End::Unplayed)
    }

    fn learn(&mut self, game: &Game, engine: &Rules, end: End) {
        let Self { trial, tree, cast, numbers, .. } = self;
        let scores = trial.scores.iter().filter(|_| end != End::Broken).map(|&(who, score)| {
            (*numbers.entry(who).or_insert_with(|| cast.number(&engine.value(who))), score)
        });
        trial.played.scores.clear();
        trial.played.scores.extend(scores);
        trial.played.end = end;
        self.judge.judge(game, cast, std::slice::from_ref(&trial.played), 0, &mut self.rewards);
        for &(node, arm, player) in &trial.path {
            let worth = rewards::of(&self.rewards, player).worth;
            tree.nodes[node].all.add(worth);
            tree.arms[arm].add(worth);
            if node == 0 {
                self.moves[arm].1.push(worth);
            }
        }
        self.trials += 1;
        self.sample.iter_mut().for_each(|sample| sample.earn(trial.played.ticks));
    }

    /// The place of the best move so far. Without a trial, the seed draws one.
    pub fn best(&self) -> usize {
        if let Some(booked) = self.booked {
            return booked;
        }
        let (count, arms) = (self.moves.len(), &self.tree.arms);
        let order = (0..count).map(|at| (at + (self.luck % count as u64) as usize) % count);
        // How far one move is ahead of another in the trials that both have had, and the error of that.
        let lead = |a: usize, b: usize| {
            let mut sums = Sums::default();
            self.moves[a].1.iter().zip(&self.moves[b].1).for_each(|(a, b)| sums.add(a - b));
            let error =
                if sums.count > 3.0 { sums.deviation() / sums.count.sqrt() } else { f64::INFINITY };
            (sums.mean, error)
        };
        let best_of = |wanted: &dyn Fn(usize) -> bool| {
            let own = order.clone().filter(|&at| wanted(at));
            let most = own.clone().map(|at| arms[at].count).fold(0.0, f64::max);
            own.filter(|&at| 2.0 * arms[at].count >= most)
                .reduce(|a, b| if lead(b, a).0 > 0.0 { b } else { a })
        };
        let best = best_of(&|_| true).unwrap_or(0);
        match best_of(&|at| self.moves[at].0).map(|scripted| (scripted, lead(best, scripted))) {
            Some((scripted, (lead, error))) if lead <= LOYALTY * error => scripted,
            _ => best,
        }
    }
}
