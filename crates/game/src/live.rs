//! The engine that plays all the positions of one game, and what it has offered in them.

use super::rules::Rules;
use super::state::{State, Token, Turn};
use crate::lang::compiled::Frame;
use crate::{Result, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

/// Offers are forgotten once they have so many options together.
const MOST_OPTIONS: usize = 1 << 16;

/// What one player can do in a position, or what one die can roll.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The player or the die.
    pub who: Value,
    /// The moves or outcomes, in the total order.
    pub options: Vec<Value>,
    /// For a die, the weight of each outcome.
    pub weights: Option<Vec<f64>>,
}

/// What a position offers, in tokens and in values.
pub(super) struct Offer {
    pub turn: Turn,
    pub choices: Vec<Choice>,
}

/// A position, as one that keeps some of the engine's values alive.
pub(super) trait Holder: Send + Sync {
    fn frame(&self) -> &Frame;
    /// Adds its tokens, and those of the ticks before it whose addresses have not been `met`.
    fn tokens(&self, met: &mut FxHashSet<usize>, tokens: &mut Vec<Token>);
}

pub(super) struct Shared {
    pub engine: Rules,
    /// Every position that a host may still have.
    holders: Vec<Weak<dyn Holder>>,
    turn: Turn,
    /// By their hashes. Most positions offer what another has, and values are slow to make.
    offers: FxHashMap<u64, Arc<Offer>>,
    options: usize,
}

impl Shared {
    pub fn new(engine: Rules) -> Self {
        let (holders, turn, offers, options) = Default::default();
        Self { engine, holders, turn, offers, options }
    }

    /// Hears of a new position, and now and then frees the values that no position has any more.
    /// The engine is then at none.
    pub fn hold(&mut self, position: Weak<dyn Holder>) -> Result<()> {
        if self.holders.len() == self.holders.capacity() {
            self.holders.retain(|holder| holder.strong_count() > 0);
            self.holders.reserve(self.holders.len());
        }
        self.holders.push(position);
        if !self.engine.ticker.has_garbage() {
            return Ok(());
        }
        (self.offers, self.options) = Default::default();
        let alive = Vec::from_iter(self.holders.iter().filter_map(Weak::upgrade));
        let (mut met, mut tokens) = Default::default();
        alive.iter().for_each(|holder| holder.tokens(&mut met, &mut tokens));
        self.engine.reclaim(alive.iter().map(|holder| holder.frame()), tokens.into_iter())
    }

    /// What the engine's position offers.
    pub fn offer(&mut self) -> Result<Arc<Offer>> {
        let Self { engine, turn, offers, options, .. } = self;
        engine.turn(turn)?;
        let hash = FxBuildHasher.hash_one((&turn.choosers, &turn.options, turn.over));
        if let Some(known) = offers.get(&hash).filter(|known| known.turn == *turn) {
            return Ok(known.clone());
        }
        if *options > MOST_OPTIONS {
            (*offers, *options) = Default::default();
        }
        let choices = turn.choosers.iter().map(|chooser| Choice {
            who: engine.value(chooser.who),
            options: turn.options[chooser.options.clone()]
                .iter()
                .map(|&it| engine.value(it))
                .collect(),
            weights: chooser.is_die.then(|| turn.weights[chooser.options.clone()].to_vec()),
        });
        let offer = Arc::new(Offer { choices: choices.collect(), turn: turn.clone() });
        *options += 1 + turn.options.len();
        offers.insert(hash, offer.clone());
        Ok(offer)
    }
}
