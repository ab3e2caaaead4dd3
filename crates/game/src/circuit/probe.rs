//! A few plays by the rule engine, to see how far numbers go and what a circuit is worth.

use super::Purpose;
use crate::draw::stir;
use crate::engine::{Engine, Turn};
use crate::lang::drive::Id;
use crate::lang::drive::ground::Bounds;
use crate::rules::Rules;
use crate::simulate::Player;
use crate::{ErrorKind, Result};
use std::cell::Cell;

/// How many plays show the bounds, and the most work that goes into them.
const PLAYS: u64 = 16;
const MOST_WORK: u64 = 30_000;
/// The most ticks of a play that is to size up a walk.
const LONGEST: u64 = 64;

pub(super) struct Probe {
    pub bounds: Bounds,
    /// About how long the rule engine would take for a simulation, in the time that grounding takes for a row.
    pub cost: u64,
    /// The same for one tick.
    pub tick_cost: u64,
}

impl Probe {
    pub fn new(start: &Rules, offers: &[Id], purpose: Purpose, prefers: bool) -> Self {
        let mut bounds = Bounds::new(&start.stepper, offers);
        let (mut rules, mut turn, mut picks) = (start.clone(), Turn::default(), Vec::new());
        let longest = if let Purpose::Plays(options) = purpose { options.ticks } else { LONGEST };
        // The work so far, and the plays and ticks that it went into.
        let (mut work, mut plays, mut ticks) = (0, 0_u64, 0_u64);
        let wanted = if bounds.is_needed() { PLAYS } else { u64::from(!start.is_seeded()) };
        // A play that fails has shown what it can. One that reaches a limit is too costly to repeat.
        let at_limit = Cell::new(false);
        let goes_on = |outcome: Result<()>| {
            outcome.map_err(|error| at_limit.set(error.kind() == ErrorKind::Limit)).is_ok()
        };
        while plays < wanted && !at_limit.get() && work < MOST_WORK && rules.start(0).is_ok() {
            for tick in 0.. {
                let fine = goes_on(rules.turn(&mut turn)) && goes_on(rules.frame().map(drop));
                let fine = fine && (!prefers || goes_on(rules.prefer(&mut turn)));
                (work, ticks) = (work + 1 + bounds.observe(&rules.stepper), ticks + 1);
                if !fine || turn.is_last() || tick == longest || work >= MOST_WORK {
                    break;
                }
                let combinations = turn.combinations().unwrap_or(u32::MAX);
                turn.combination((stir(plays, tick) % u64::from(combinations)) as u32, &mut picks);
                if !goes_on(rules.advance(&turn, &picks)) {
                    break;
                }
            }
            plays += 1;
        }
        let (plays, ticks) = (plays.max(1) as f64, ticks.max(1) as f64);
        let needed = match purpose {
            Purpose::Walk { .. } => 0.0,
            Purpose::Plays(options) => {
                let trials = |kind| if let Player::Search(trials) = kind { trials } else { 0 };
                let trials = options.kinds().map(trials).max().unwrap_or(0) as f64;
                options.plays as f64 * ticks / plays * (1.0 + trials * ticks / plays / 4.0)
            }
        };
        Self { bounds, cost: (needed * work as f64 / ticks) as u64, tick_cost: work / ticks as u64 }
    }
}
