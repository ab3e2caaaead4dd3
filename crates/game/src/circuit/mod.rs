//! A game as a Boolean circuit, where it has one. Compiled ticks are its plain twin.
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
mod searches;
mod stepper;
#[cfg(test)]
mod tests;
mod trials;
mod walk;
mod watch;
mod worth;

use super::names::Names;
use super::options::{Backend, Player, Simulate};
use super::plays::Failure;
use super::rules::Rules;
use super::setup::Game;
use super::tally::Tally;
use super::watch::Watch;
use super::worker::Job;
use crate::Result;
use crate::lang::drive::ground::{Exit, Refusal, Wiring};
use attempt::Attempts;
use fearless_simd::Level;
use stepper::{Shows, Stepper};

/// Fewer plays than this leave too many of a circuit's lanes empty.
const FEW_PLAYS: u64 = 64;

/// Why a circuit did not finish its work.
enum Setback {
    Refused(Refusal),
    Exits(Vec<Exit>),
    Alarm,
    /// For so few positions at a time, it is slower than the rules.
    TooSlow,
}

impl From<Refusal> for Setback {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// What a circuit is wanted for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Plays(&'a Simulate, &'a Watch),
    Trials { follows: bool },
    Walk { watch: bool },
}

impl Game {
    /// Says what plays the game when it is explored, solved or simulated.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Plays as [`play_all`](super::plays::play_all) does, unless that is left to `rules`.
    pub(super) fn simulate_circuit(
        &self,
        rules: &mut Rules,
        options: &Simulate,
        watch: &Watch,
    ) -> Result<Option<(Tally, Option<Failure>)>> {
        self.simulate_with(rules, options, watch, Level::new())
    }

    fn simulate_with(
        &self,
        rules: &mut Rules,
        options: &Simulate,
        watch: &Watch,
        level: Level,
    ) -> Result<Option<(Tally, Option<Failure>)>> {
        let is_auto = self.backend == Backend::Auto;
        let thinks = options.kinds().any(|kind| !matches!(kind, Player::Random | Player::Rules));
        if thinks || is_auto && options.plays < FEW_PLAYS || self.settings().profile {
            return Ok(None);
        }
        let Some(mut attempts) = Attempts::new(self, rules, Purpose::Plays(options, watch)) else {
            return Ok(None);
        };
        let probe::Probe { length, steps, .. } = *attempts.probe();
        let grant = worth::grant((options.plays as f64 * length * steps as f64) as u64);
        let Some(granted) = (if is_auto { grant } else { Some(u64::MAX) }) else { return Ok(None) };
        let work = |wiring: Wiring, names: Names, engine: &Rules, _: &mut u64| {
            let shows = if options.moves { Shows::Moves } else { Shows::Nothing };
            let lanes = Stepper::new(
                wiring,
                names,
                |seat| options.player(&seat.who) == Player::Rules,
                shows,
                watch,
            )?;
            let plays = options.plays.min(bits::LANES as u64);
            if is_auto && !worth::lanes_pay(lanes.size(), plays, steps) {
                return Err(Setback::TooSlow);
            }
            lanes::play(&lanes, self, &Job { engine, options, watch, gates: &[None, None] }, level)
        };
        attempts
            .make(granted, work)
            .map(Some)
            .or_else(|setback| attempts.give_up(setback).map(|()| None))
    }
}
