//! Chooses the engine that visits every position.
//!
//! Nothing tells in advance how many there are, or whether enough come at a time to fill a
//! circuit's lanes. So the rule engine sets out, and now and then a circuit is granted as much work
//! as that has done or is sure to do: to be grounded, and to fall behind it. Neither wastes more than a constant factor.

use super::attempt::Attempts;
use super::engine::Circuit;
use super::{Backend, LEAST_ROWS, OPS_A_ROW, Purpose, Setback};
use crate::graph::Job;
use crate::lang::drive::ground::Refusal;
use crate::rules::Rules;
use crate::setup::Game;
use crate::{Error, Result};
use fearless_simd::Level;

/// Each grant is this many times the one before.
const GROWTH: u64 = 4;
/// A tick of a walk costs this many ticks of a play, since positions are packed and looked up.
const WALKING: u64 = 2;
/// Nobody needs to know what did a walk that is worth fewer rows than this.
const LONG: u64 = 800_000;

impl Game {
    /// Does a job with `rules`, or with a circuit.
    pub(crate) fn walk<J: Job>(&self, mut rules: Rules, job: &J) -> Result<J::Output> {
        let Some(mut attempts) =
            Attempts::new(self, &mut rules, Purpose::Walk { watch: J::WATCHES })
        else {
            return job.run(self, &mut rules, &mut |_, _, _| Ok(()));
        };
        let tick_cost = WALKING * attempts.probe.tick_cost.max(1);
        let mut granted = if self.backend == Backend::Auto { LEAST_ROWS } else { u64::MAX };
        let mut setback = match self.by_circuit(&mut attempts, job, granted) {
            Ok(done) => return done,
            Err(setback) if self.backend == Backend::Auto => Some(setback),
            Err(setback) => attempts.give_up(setback, granted).map(|()| None)?,
        };
        let mut overtaken = None;
        let done = job.run(self, &mut rules, &mut |_, ticks, ahead| {
            let worth = (ticks + ahead).saturating_mul(tick_cost);
            let wants_more = |it: &mut Setback| {
                let lacks_rows =
                    matches!(it, Setback::Refused(Refusal::Rows(_)) | Setback::TooLarge);
                lacks_rows && granted < attempts.most_rows
            };
            if setback.as_mut().is_some_and(wants_more) {
                if worth >= granted.saturating_mul(GROWTH).min(attempts.most_rows) {
                    granted = worth;
                    match self.by_circuit(&mut attempts, job, granted) {
                        Ok(done) => overtaken = Some(done),
                        Err(again) => setback = Some(again),
                    }
                }
            } else if let Some(last) = setback.take_if(|_| worth >= LONG) {
                attempts.give_up(last, granted)?;
            }
            if overtaken.is_some() {
                Err(Error::input("a circuit has done the work"))
            } else {
                Ok(())
            }
        });
        overtaken.unwrap_or(done)
    }

    fn by_circuit<J: Job>(
        &self,
        attempts: &mut Attempts,
        job: &J,
        granted: u64,
    ) -> Result<Result<J::Output>, Setback> {
        let tick_cost = WALKING * attempts.probe.tick_cost;
        attempts.make(granted, |wiring, names, start, rows| {
            let (mut circuit, mut behind) = (Circuit::new(wiring, names, start, Level::new())?, 0);
            let done = job.run(self, &mut circuit, &mut |circuit, ticks, _| {
                if self.backend == Backend::Auto {
                    behind = (circuit.effort() / OPS_A_ROW).saturating_sub(ticks * tick_cost);
                }
                if behind > *rows { Err(Error::input("the circuit is too slow")) } else { Ok(()) }
            });
            *rows = rows.checked_sub(behind).ok_or(Setback::TooLarge)?;
            circuit.unless_alarmed(done)
        })
    }
}
