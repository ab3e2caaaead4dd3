//! Chooses the engine that visits every position.
//!
//! Nothing tells in advance how many there are, or whether enough come at a time to fill a
//! circuit's lanes. So compiled ticks set out, and now and then a circuit is granted a part of the
//! work that they have done or are sure to do: to be grounded, and to fall behind them.

use super::attempt::Attempts;
use super::engine::Circuit;
use super::{Backend, Purpose, Setback, worth};
use crate::graph::Job;
use crate::lang::drive::ground::Refusal;
use crate::rules::Rules;
use crate::setup::Game;
use crate::{Error, Result};
use fearless_simd::Level;

/// Each grant is this many times the one before.
const GROWTH: u64 = 4;
/// What it costs to pack a position, look it up and unpack it, in instructions.
const WALKING: u64 = 1_500;
/// A walk of fewer ticks is over before a probe would be.
const FEW_TICKS: u64 = 2_000;
/// The same for one of many varied games, which share their machine code but not a circuit.
const FEW_VARIED_TICKS: u64 = 30_000;

impl Game {
    /// Does a job with `rules`, or with a circuit.
    pub(crate) fn walk<J: Job>(&self, mut rules: Rules, job: &J) -> Result<J::Output> {
        let mut attempts = Attempts::new(self, &mut rules, Purpose::Walk { watch: J::WATCHES });
        if let Some(mut attempts) = attempts.take_if(|_| self.backend == Backend::Circuit) {
            match self.by_circuit(&mut attempts, job, u64::MAX) {
                Ok(done) => return done,
                Err(setback) => attempts.give_up(setback)?,
            }
        }
        let (mut granted, mut overtaken) = (0, None);
        let few = if self.is_varied { FEW_VARIED_TICKS } else { FEW_TICKS };
        let done = job.run(self, &mut rules, &mut |_, ticks, ahead| {
            let Some(tries) = attempts.as_mut().filter(|_| ticks + ahead >= few) else {
                return Ok(());
            };
            let steps = (ticks + ahead).saturating_mul(tries.probe().steps + WALKING);
            let due = (granted * GROWTH).min(tries.most_rows);
            let Some(grant) = worth::grant(steps).filter(|&grant| grant >= due) else {
                return Ok(());
            };
            granted = grant;
            match self.by_circuit(tries, job, grant) {
                Ok(done) => {
                    overtaken = Some(done);
                    return Err(Error::input("a circuit has done the work"));
                }
                Err(Setback::Refused(Refusal::Rows(_)) | Setback::TooSlow)
                    if grant < tries.most_rows => {}
                Err(_) => attempts = None,
            }
            Ok(())
        });
        overtaken.unwrap_or(done)
    }

    fn by_circuit<J: Job>(
        &self,
        attempts: &mut Attempts,
        job: &J,
        granted: u64,
    ) -> Result<Result<J::Output>, Setback> {
        let steps = attempts.probe().steps + WALKING;
        attempts.make(granted, |wiring, names, start, rows| {
            let (mut circuit, mut behind) = (Circuit::new(wiring, names, start, Level::new())?, 0);
            if self.backend == Backend::Auto && !circuit.can_pay(steps - WALKING) {
                return Err(Refusal::Gates.into());
            }
            let done = job.run(self, &mut circuit, &mut |circuit, ticks, _| {
                if self.backend == Backend::Auto {
                    behind = worth::rows_behind(circuit.effort(), ticks * steps);
                }
                if behind > *rows { Err(Error::input("the circuit is too slow")) } else { Ok(()) }
            });
            *rows = rows.checked_sub(behind).ok_or(Setback::TooSlow)?;
            circuit.unless_alarmed(done)
        })
    }
}
