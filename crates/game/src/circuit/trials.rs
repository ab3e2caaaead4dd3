//! Plays the trials of a search side by side. All start at one position, and end in their own time.

use super::bits::{Lanes, Wide, each_one};
use super::board::Alarms;
use super::code::Machine;
use super::stepper::Stepper;
use super::worth;
use crate::cascades;
use crate::draw::Stream;
use crate::trial::{self, Cast, End, Gates, NARROW, Round, Runner, Seat, Step, Trial};
use fearless_simd::{Level, dispatch};
use std::sync::Arc;

pub(super) struct Trials {
    pub stepper: Stepper,
    /// Whether players follow `prefer`.
    pub follows: bool,
    /// The instructions of a tick without a circuit.
    pub steps: u64,
    pub level: Level,
}

impl Gates for Trials {
    fn runner(self: Arc<Self>) -> Box<dyn Runner> {
        let position = self.stepper.latches.iter().map(|latch| latch.first).collect();
        Box::new(Both { position, narrow: Run::new(&self.stepper), wide: None, gates: self })
    }
}

struct Both {
    gates: Arc<Trials>,
    /// The latches at the position that trials start from.
    position: Vec<bool>,
    narrow: Run<u64>,
    wide: Option<Box<Run<Wide>>>,
}

impl Runner for Both {
    fn cost(&self, lanes: usize) -> [u64; 2] {
        [worth::of_lanes(self.gates.stepper.size(), lanes > NARROW), self.gates.steps]
    }

    fn pass(&mut self, numbers: &[u64]) -> bool {
        let steps = vec![Step { code: 0, arm: 0, first: 0 }];
        let trials = vec![Trial { steps, numbers: numbers.to_vec(), ..Trial::default() }];
        let played = vec![Default::default()];
        let mut round = Round { seed: 0, longest: 1, trials, count: 1, copies: 1, played };
        self.narrow.begin(&self.gates.stepper, &self.position, &round);
        let goes_on = self.narrow.tick(&self.gates, 0, &mut round, &mut Cast::default());
        for (holds, latch) in self.position.iter_mut().zip(&self.gates.stepper.latches) {
            *holds = self.narrow.machine.get(latch.wire) & 1 == 1;
        }
        goes_on
    }

    fn tick(&mut self, tick: u64, round: &mut Round, cast: &mut Cast) -> bool {
        let Self { gates, position, narrow, wide } = self;
        if round.lanes() <= NARROW {
            return narrow.work(gates, position, tick, round, cast);
        }
        let wide = wide.get_or_insert_with(|| Box::new(Run::new(&gates.stepper)));
        dispatch!(gates.level, _ => wide.work(gates, position, tick, round, cast))
    }
}

struct Run<B> {
    machine: Machine<B>,
    scorer: Machine<B>,
    /// The lanes that go on, and those whose ticks the tree has chosen so far.
    active: B,
    chosen: B,
    /// The first lane of each trial, and of each that wants to grow.
    firsts: B,
    growing: B,
    /// For each number of steps, the lanes that have so many.
    leaving: Vec<B>,
    /// For each trial the numbers that it has used, and for each lane its ticks in cascades.
    used: Vec<usize>,
    cascading: Vec<u64>,
    planes: Vec<[B; 3]>,
}

/// The lanes in which any of some alarms is raised.
#[inline(always)]
fn alarmed<B: Lanes>(alarms: &Alarms, machine: &Machine<B>) -> B {
    let mut lanes = B::splat(false);
    for alarm in alarms {
        lanes = lanes | machine.get(alarm.0);
    }
    lanes
}

impl<B: Lanes> Run<B> {
    fn new(stepper: &Stepper) -> Self {
        let (machine, scorer) = (Machine::new(&stepper.code), Machine::new(&stepper.scorer));
        let [active, chosen, firsts, growing] = [B::splat(false); 4];
        let (leaving, used, cascading, planes) = Default::default();
        Self { machine, scorer, active, chosen, firsts, growing, leaving, used, cascading, planes }
    }

    #[inline(always)]
    fn work(
        &mut self,
        gates: &Trials,
        position: &[bool],
        tick: u64,
        round: &mut Round,
        cast: &mut Cast,
    ) -> bool {
        if tick == 0 {
            self.begin(&gates.stepper, position, round);
        }
        let is_over = !self.tick(gates, tick, round, cast);
        if is_over {
            self.score(&gates.stepper, round, cast);
        }
        is_over
    }

    #[inline(always)]
    fn begin(&mut self, stepper: &Stepper, position: &[bool], round: &Round) {
        for (latch, &holds) in stepper.latches.iter().zip(position) {
            self.machine.set(latch.wire, B::splat(holds));
        }
        [self.active, self.firsts, self.growing] = [B::splat(false); 3];
        self.leaving.clear();
        for (at, trial) in round.trials[..round.count].iter().enumerate() {
            let (lane, steps) = (at * round.copies, trial.steps.len());
            self.leaving.resize(self.leaving.len().max(steps + 1), B::splat(false));
            self.leaving[steps].raise(lane, round.copies);
            self.active.raise(lane, round.copies);
            self.firsts.raise(lane, 1);
            if trial.grows {
                self.growing.raise(lane, 1);
            }
        }
        self.chosen = self.active;
        self.used.clear();
        self.used.resize(round.count, 0);
        self.cascading.clear();
        self.cascading.resize(round.lanes(), 0);
    }

    /// Plays a tick, and says whether any lane goes on.
    #[inline(always)]
    fn tick(&mut self, gates: &Trials, tick: u64, round: &mut Round, cast: &mut Cast) -> bool {
        let stepper = &gates.stepper;
        let leaving = self.leaving.get(tick as usize).copied().unwrap_or(B::splat(false));
        self.chosen = self.chosen & !leaving;
        if gates.follows {
            let mut loose = self.chosen;
            for (block, lanes) in (0..).zip(loose.words_mut()) {
                *lanes |= trial::noise(Stream::new(round.seed, block), tick);
            }
            self.machine.set(stepper.loose, loose);
        }
        self.machine.run(0);
        let active = self.active & !alarmed(&stepper.board.alarms, &self.machine);
        let settles = active & self.machine.get(stepper.board.settles);
        let mut goes_on = settles;
        for choice in &stepper.choices {
            goes_on = goes_on | self.machine.get(choice.any);
        }
        goes_on = goes_on & active & !self.machine.get(stepper.board.over);
        let mut stop =
            |lane: usize, end| (round.played[lane].end, round.played[lane].ticks) = (end, tick);
        each_one((active & !goes_on).words(), |lane| stop(lane, End::Last));
        if tick >= round.longest {
            each_one((goes_on & !settles).words(), |lane| {
                if tick - self.cascading[lane] >= round.longest {
                    stop(lane, End::Cut);
                    goes_on.flip(lane);
                }
            });
        }
        each_one(settles.words(), |lane| {
            self.cascading[lane] += 1;
            if self.cascading[lane] > cascades::LONGEST {
                goes_on.flip(lane);
            }
        });
        if !goes_on.any() {
            return false;
        }
        if (leaving & self.growing & goes_on).any() {
            self.tell_seats(stepper, leaving & self.growing & goes_on, round, cast);
        }
        for choice in &stepper.choices {
            choice.draw(
                &mut self.machine,
                goes_on & !self.chosen,
                [round.seed, 0, tick],
                &mut self.planes,
            );
            let told = goes_on & self.chosen & self.firsts & self.machine.get(choice.any);
            each_one(told.words(), |lane| {
                let at = lane >> round.copies.trailing_zeros();
                let number = round.trials[at].numbers.get(self.used[at]).copied().unwrap_or(0);
                self.used[at] += 1;
                each_one(&[number], |bit| {
                    let input = choice.drawn.get(bit).map(|&input| self.machine.input(input));
                    input.into_iter().for_each(|lanes| lanes.raise(lane, round.copies));
                });
            });
        }
        self.machine.set(stepper.goes_on, goes_on);
        self.machine.run(1);
        self.active = goes_on & !alarmed(&stepper.move_alarms, &self.machine);
        for latch in &stepper.latches {
            let (next, now) = (self.machine.get(latch.next), self.machine.get(latch.wire));
            self.machine.set(latch.wire, next & goes_on | now & !goes_on);
        }
        self.active.any()
    }

    /// Tells the trials of some lanes who chooses there.
    #[inline(always)]
    fn tell_seats(&self, stepper: &Stepper, lanes: B, round: &mut Round, cast: &mut Cast) {
        let (trials, shift) = (&mut round.trials, round.copies.trailing_zeros());
        each_one(lanes.words(), |lane| trials[lane >> shift].found = Some(Vec::new()));
        for (seat, choice) in stepper.board.seats.iter().zip(&stepper.choices) {
            let lanes = lanes & self.machine.get(choice.any);
            if !lanes.any() {
                continue;
            }
            let player = if seat.is_die { 0 } else { cast.number(&seat.who) };
            each_one(lanes.words(), |lane| {
                let seats = trials[lane >> shift].found.get_or_insert_default();
                seats.reserve_exact(1);
                seats.push(Seat { player, count: 0, weights: Vec::new() });
            });
            for offer in &seat.offers {
                let moved = [(0.0, offer.wire)];
                for &(weight, wire) in if seat.is_die { &offer.weights[..] } else { &moved } {
                    each_one((lanes & self.machine.get(wire)).words(), |lane| {
                        if let Some([.., own]) = trials[lane >> shift].found.as_deref_mut() {
                            own.count += 1;
                            own.weights.extend(seat.is_die.then_some(weight));
                        }
                    });
                }
            }
        }
    }

    /// Reads the scores of all lanes, which have stayed where they stopped.
    #[inline(always)]
    fn score(&mut self, stepper: &Stepper, round: &mut Round, cast: &mut Cast) {
        for latch in &stepper.latches {
            self.scorer.set(latch.wire, self.machine.get(latch.wire));
        }
        self.scorer.run(0);
        let mut lanes = B::splat(false);
        for (lane, played) in round.played[..round.count * round.copies].iter_mut().enumerate() {
            played.scores.clear();
            lanes.raise(lane, 1);
        }
        let faulty = lanes & alarmed(&stepper.board.score_alarms, &self.scorer);
        each_one(faulty.words(), |lane| round.played[lane].end = End::Unplayed);
        for (who, amounts) in &stepper.board.scores {
            let player = cast.number(who);
            for &(score, wire) in amounts {
                each_one((lanes & self.scorer.get(wire)).words(), |lane| {
                    round.played[lane].scores.push((player, score))
                });
            }
        }
    }
}
