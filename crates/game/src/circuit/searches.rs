//! Decides when the trials of a search get a circuit.

use super::attempt::Attempts;
use super::stepper::{Shows, Stepper};
use super::trials::Trials;
use super::{Purpose, Setback, worth};
use crate::Result;
use crate::options::{Backend, Effort, Search, Simulate};
use crate::rules::Rules;
use crate::setup::Game;
use crate::trial::{Gates, WIDE};
use fearless_simd::Level;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// With fewer trials for a move, too many of a circuit's lanes stay empty.
const FEW_TRIALS: u64 = 100;
/// Opponents play so many ticks before a circuit is first tried, and this many times as much before the next.
const FEW_TICKS: u64 = 10_000;
const GROWTH: u64 = 4;
/// Another thread may spend so many times as long on it as the one that searches would.
const ASIDE: f64 = 8.0;
/// About how many instructions run in a second.
const STEPS_A_SECOND: f64 = 3e9;

impl Game {
    /// A circuit for trials, if it repays so many instructions, given those of a tick and the ticks of a play.
    fn trial_gates(
        &self,
        rules: &mut Rules,
        follows: bool,
        work: impl Fn(f64, f64) -> f64,
    ) -> Result<Option<Arc<dyn Gates>>> {
        let Some(mut attempts) = Attempts::new(self, rules, Purpose::Trials { follows }) else {
            return Ok(None);
        };
        let (length, steps) = (attempts.probe().length, attempts.probe().steps);
        let is_auto = self.backend == Backend::Auto;
        let grant =
            if is_auto { worth::grant(work(steps as f64, length) as u64) } else { Some(u64::MAX) };
        let Some(granted) = grant else { return Ok(None) };
        let made = attempts.make(granted, |wiring, names, _, _| {
            let stepper =
                Stepper::new(wiring, names, |_| follows, Shows::Trials, &Default::default())?;
            if is_auto && !worth::lanes_pay(2 * stepper.size(), WIDE as u64, steps) {
                return Err(Setback::TooSlow);
            }
            Ok(Arc::new(Trials { stepper, follows, steps, level: Level::new() }))
        });
        match made {
            Ok(gates) => Ok(Some(gates)),
            Err(setback) => attempts.give_up(setback).map(|()| None),
        }
    }

    /// The circuits for the searches of a simulation: for random trials, and for those that follow `prefer`.
    pub(crate) fn gates_for(
        &self,
        rules: &mut Rules,
        options: &Simulate,
    ) -> Result<[Option<Arc<dyn Gates>>; 2]> {
        let mut all = [None, None];
        for (follows, gates) in [false, true].into_iter().zip(&mut all) {
            let is_served = |search: &Search| match search.effort {
                _ if search.estimate.is_some() || self.is_followed(search) != follows => false,
                Effort::Trials(trials) => trials >= FEW_TRIALS || self.backend == Backend::Circuit,
                Effort::Time(_) => true,
            };
            let searches =
                Vec::from_iter(options.kinds().filter_map(|kind| kind.search()).filter(is_served));
            let work = |steps, length: f64| {
                let each = searches.iter().map(|search| match search.effort {
                    Effort::Trials(trials) => {
                        trials as f64
                            * steps
                            * search.depth.map_or(length / 2.0, |it| length.min(it as f64))
                    }
                    Effort::Time(time) => time.as_secs_f64() * STEPS_A_SECOND,
                });
                each.sum::<f64>() * options.plays as f64 * length / 2.0
            };
            if !searches.is_empty() && !self.settings().profile {
                *gates = self.trial_gates(rules, follows, work)?;
            }
        }
        Ok(all)
    }

    /// Hears that an opponent has played so many more ticks without a circuit, and now and then tries
    /// to make one: here if it `may_pause`, or else on another thread, if there are any.
    pub(crate) fn earn_gates(&self, follows: bool, ticks: u64, may_pause: bool) {
        let stock = &self.stock[usize::from(follows)];
        let ticks = stock.ticks.fetch_add(ticks, Relaxed) + ticks;
        let is_due = ticks >= FEW_TICKS.max(GROWTH.saturating_mul(stock.tried_at.load(Relaxed)));
        if !is_due || !(may_pause || cfg!(feature = "threads")) || stock.is_busy.swap(true, Relaxed)
        {
            return;
        }
        stock.tried_at.store(ticks, Relaxed);
        if may_pause {
            return self.stock_gates(follows, ticks as f64);
        }
        let game = self.clone();
        // Where the system has no thread to give, the search does without.
        _ = std::thread::Builder::new()
            .spawn(move || game.stock_gates(follows, ASIDE * ticks as f64));
    }

    fn stock_gates(&self, follows: bool, ticks: f64) {
        let stock = &self.stock[usize::from(follows)];
        let gates =
            self.trial_gates(&mut Rules::clone(&self.rules), follows, |steps, _| steps * ticks);
        gates.into_iter().flatten().for_each(|gates| _ = stock.gates.set(gates));
        stock.is_busy.store(false, Relaxed);
    }

    /// Makes now the [circuit](crate::Backend) that its opponents would come by later, and says whether there is one.
    ///
    /// That can take seconds, so call it while a level loads. Without the feature `threads`, as in
    /// WebAssembly, it is the only way in which [`Opponent::think`](crate::Opponent::think) gets one.
    /// A hidden game has no circuit, but a small one is solved, which `think` never stops to do.
    pub fn prepare_search(&self, search: &Search) -> bool {
        if self.is_hidden() {
            return matches!(self.book(search, true), Ok(Some(_)));
        }
        let follows = self.is_followed(search);
        let stock = &self.stock[usize::from(follows)];
        if stock.gates.get().is_none() && search.estimate.is_none() {
            self.stock_gates(follows, f64::MAX);
        }
        stock.gates.get().is_some() && search.estimate.is_none()
    }
}
