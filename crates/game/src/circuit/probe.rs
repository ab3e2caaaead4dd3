//! A few plays by the rules, to see how far numbers go and what a tick costs without a circuit.

use crate::draw::stir;
use crate::engine::Engine;
use crate::lang::drive::Id;
use crate::lang::drive::ground::Bounds;
use crate::rules::Rules;
use crate::state::{State, Turn};
use crate::{ErrorKind, Result};
use std::cell::Cell;

/// How many plays show the bounds, and the most instructions that go into them.
const PLAYS: u64 = 16;
const MOST_STEPS: u64 = 2_000_000;
/// What a tick costs beside its rules, in instructions.
const STEPS_A_TICK: u64 = 300;

pub(super) struct Probe {
    pub bounds: Bounds,
    /// The mean number of ticks in a play, as far as it was followed.
    pub length: f64,
    /// The mean number of instructions in a tick.
    pub steps: u64,
}

impl Probe {
    /// Follows plays for at most `longest` ticks. What it finds depends on nothing but the game and its seed.
    pub fn new(start: &Rules, seed: u64, offers: &[Id], longest: u64, prefers: bool) -> Self {
        let mut bounds = Bounds::new(&start.ticker, offers);
        let (mut rules, mut turn, mut picks) = (start.clone(), Turn::default(), Vec::new());
        rules.ticker.isolate();
        let (mut steps, mut plays, mut ticks) = (0, 0_u64, 0_u64);
        let wanted = if bounds.is_needed() { PLAYS } else { 1 };
        // A play that fails has shown what it can. One that reaches a limit is too costly to repeat.
        let at_limit = Cell::new(false);
        let goes_on = |outcome: Result<()>| {
            outcome.map_err(|error| at_limit.set(error.kind() == ErrorKind::Limit)).is_ok()
        };
        while plays < wanted && !at_limit.get() && steps < MOST_STEPS && rules.start(seed).is_ok() {
            for tick in 0.. {
                let before = rules.ticker.steps();
                let fine = goes_on(rules.turn(&mut turn)) && goes_on(rules.frame().map(drop));
                let mut fine = fine && (!prefers || goes_on(rules.prefer(&mut turn)));
                bounds.observe(&rules.ticker);
                fine &= !turn.is_last() && tick < longest && steps < MOST_STEPS;
                if fine {
                    let combinations = u64::from(turn.combinations().unwrap_or(u32::MAX));
                    turn.combination((stir(plays, tick) % combinations) as u32, &mut picks);
                    fine = goes_on(rules.advance(&turn, &picks));
                }
                steps += rules.ticker.steps().saturating_sub(before) + STEPS_A_TICK;
                ticks += 1;
                if !fine {
                    break;
                }
            }
            plays += 1;
        }
        Self { bounds, length: ticks as f64 / plays.max(1) as f64, steps: steps / ticks.max(1) }
    }
}
