//! A game as a Boolean circuit, where it has one. The rule engine is its plain twin.
//!
//! A circuit is exact until one of its alarms is raised. If a number has left its bounds, those are
//! widened and the work starts again. Any other alarm is for the rule engine to explain.

mod attempt;
mod batch;
mod bits;
mod board;
mod choose;
mod code;
mod endings;
mod engine;
mod lanes;
mod layout;
mod probe;
#[cfg(test)]
mod tests;
mod walk;

use super::rules::{Names, Rules};
use super::setup::Game;
use super::simulate::{Failure, Player, Simulate, play_all};
use super::tally::Tally;
use crate::lang::drive::ground::{Exit, Refusal, Wiring};
use crate::{Error, Result};
use attempt::Attempts;
use engine::Circuit;
use fearless_simd::Level;

/// So many rows are granted even to the shortest work.
const LEAST_ROWS: u64 = 50_000;
/// About how many operations on single bits take as long as a row.
const OPS_A_ROW: u64 = 200;

/// What plays a game. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A circuit, if the game has one that is worth building for the work in hand.
    #[default]
    Auto,
    /// The rule engine.
    Rules,
    /// A circuit, however short the work. A game that has none is an error.
    Circuit,
}

/// Reads `auto`, `rules` or `circuit`.
impl std::str::FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.trim().to_lowercase() {
            "auto" => Ok(Self::Auto),
            "rules" => Ok(Self::Rules),
            "circuit" => Ok(Self::Circuit),
            _ => Err(Error::input(format!(
                "`{text}` is no engine; they are `auto`, `rules` and `circuit`"
            ))),
        }
    }
}

/// Why a circuit did not finish its work.
enum Setback {
    Refused(Refusal),
    Exits(Vec<Exit>),
    Alarm,
    /// For so few positions at a time, it is slower than the rules.
    TooLarge,
}

impl From<Refusal> for Setback {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// What a circuit is wanted for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Plays(&'a Simulate),
    Walk { watch: bool },
}

impl Game {
    /// Says what plays the game when it is explored, solved or simulated.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Plays as [`play_all`] does, unless that is left to `rules`.
    pub(super) fn simulate_circuit(
        &self,
        rules: &mut Rules,
        options: &Simulate,
    ) -> Result<Option<(Tally, Option<Failure>)>> {
        self.simulate_with(rules, options, Level::new())
    }

    fn simulate_with(
        &self,
        rules: &mut Rules,
        options: &Simulate,
        level: Level,
    ) -> Result<Option<(Tally, Option<Failure>)>> {
        let Some(mut attempts) = Attempts::new(self, rules, Purpose::Plays(options)) else {
            return Ok(None);
        };
        let (is_auto, tick_cost) = (self.backend == Backend::Auto, attempts.probe.tick_cost);
        let work = |wiring: Wiring, names: Names, start: &Rules, _: &mut u64| {
            if options.kinds().any(|kind| matches!(kind, Player::Search(_))) {
                let circuit = Circuit::new(wiring, names, start, level)?;
                if is_auto && circuit.size() > OPS_A_ROW * tick_cost {
                    return Err(Setback::TooLarge);
                }
                circuit.unless_alarmed(play_all(self, circuit.clone(), options))
            } else {
                lanes::Lanes::new(wiring, names, options)?.play(self, options, level)
            }
        };
        let granted = if is_auto { attempts.probe.cost.max(LEAST_ROWS) } else { u64::MAX };
        match attempts.make(granted, work) {
            Ok(played) => Ok(Some(played)),
            Err(setback) => attempts.give_up(setback, granted).map(|()| None),
        }
    }
}
