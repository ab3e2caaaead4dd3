//! The engine that plays all the positions of one game, and what it has offered in them.

use super::rules::Rules;
use super::state::{State, Turn};
use crate::{Result, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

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

pub(super) struct Shared {
    pub engine: Rules,
    turn: Turn,
    /// By their hashes. Most positions offer what another has, and values are slow to make.
    offers: FxHashMap<u64, Arc<Offer>>,
    options: usize,
}

impl Shared {
    pub fn new(engine: Rules) -> Self {
        Self { engine, turn: Turn::default(), offers: FxHashMap::default(), options: 0 }
    }

    /// What the engine's position offers.
    pub fn offer(&mut self) -> Result<Arc<Offer>> {
        let Self { engine, turn, offers, options } = self;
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
