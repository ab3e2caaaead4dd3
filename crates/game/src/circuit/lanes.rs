//! Plays a different play in every bit of a wire.
//!
//! A step runs the gates of the position, draws, and runs the gates of the move. A lane whose play
//! has ended starts its next one instead.

use super::Setback;
use super::bits::{Bits, LANES, Lanes, WORDS, Wide, each_one};
use super::board::Alarms;
use super::code::Machine;
use super::endings::Endings;
use super::stepper::Stepper;
use super::watch::Watcher;
use crate::cascades;
use crate::kept::Trait;
use crate::lang::drive::ground::{Exit, Latch, Wire};
use crate::lang::threads;
use crate::options::Simulate;
use crate::plays::{Failure, play_one};
use crate::setup::{Game, locked};
use crate::tally::Tally;
use crate::watch::grown;
use crate::worker::Job;
use fearless_simd::{Level, dispatch};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// When a cascade has had so many ticks, the rule engine is asked whether its play fails. One that
/// never settles often counts something up, and a circuit for all those numbers would be vast.
const PATIENCE: u64 = 64;

/// What the threads share.
struct Shared<'a> {
    game: &'a Game,
    job: &'a Job<'a>,
    options: &'a Simulate,
    lanes: u64,
    /// No play from this number on is needed.
    bound: AtomicU64,
    exits: Mutex<Vec<Exit>>,
    /// The first play that raised any other alarm, and the step at which it began.
    suspect: Mutex<Option<(u64, u64)>>,
}

/// Plays every lane. Of the plays that fail, it gives the first.
pub(super) fn play(
    circuit: &Stepper,
    game: &Game,
    job: &Job,
    level: Level,
) -> Result<(Tally, Option<Failure>), Setback> {
    let options = job.options;
    let (lanes, next_group) = (game.lanes(options.plays), AtomicU64::new(0));
    let (bound, exits, suspect) = (options.plays.into(), Mutex::default(), Mutex::default());
    let shared = Shared { game, job, options, lanes, bound, exits, suspect };
    let groups = lanes.div_ceil(LANES as u64);
    let machines = circuit.code.machine_bytes::<Wide>() + circuit.scorer.machine_bytes::<Wide>();
    let fitting = game.settings().room() / machines as u64;
    let results = threads::run(game.threads(groups.min(fitting)), || {
        let mut worker = Worker::new(circuit, &shared);
        let is_needed =
            |&group: &u64| group < groups && group * (LANES as u64) < shared.bound.load(Relaxed);
        let mut own =
            std::iter::repeat_with(|| next_group.fetch_add(1, Relaxed)).take_while(is_needed);
        let outcome = own.try_for_each(|group| dispatch!(level, _ => worker.play(group)));
        (worker.finish(), outcome.err())
    });
    let exits = std::mem::take(&mut *locked(&shared.exits));
    if !exits.is_empty() {
        return Err(Setback::Exits(exits));
    }
    let (tallies, errors): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let failure = match (errors.into_iter().flatten().next(), *locked(&shared.suspect)) {
        (Some(error), _) => Some(Failure::of_run(error)),
        (None, Some((number, step))) => {
            let failure = play_one(game, job, number, step);
            Some(failure.ok_or(Setback::Alarm)?)
        }
        (None, None) => None,
    };
    Ok((tallies.into_iter().fold(Tally::default(), Tally::merged), failure))
}

/// The play in one lane: its number, and the step at which it began.
type Begun = (u64, u64);

/// One thread's machine, and what it has seen.
struct Worker<'a> {
    circuit: &'a Stepper,
    shared: &'a Shared<'a>,
    machine: Machine<Wide>,
    endings: Endings<'a>,
    watcher: Option<Watcher<'a>>,
    /// For each lane the play in hand, and the one before it.
    plays: Vec<[Begun; 2]>,
    /// For each lane, the step from which the length of its play counts. A tick of a cascade puts that off.
    starts: Vec<u64>,
    /// For each lane, the first and the last step of its latest cascade.
    cascades: Vec<[u64; 2]>,
    /// [`PATIENCE`], or more once such a cascade has been found to settle.
    patience: u64,
    planes: Vec<[Wide; 3]>,
    /// For each seat, whether it has had an option.
    met: Vec<bool>,
    /// For each seat, in how many ticks each wire of its script held.
    scripts: Vec<[u64; 2]>,
    lengths: Vec<u64>,
    tally: Tally,
}

impl<'a> Worker<'a> {
    fn new(circuit: &'a Stepper, shared: &'a Shared<'a>) -> Self {
        let Stepper { board, scorer, latches, code, .. } = circuit;
        let (machine, met) = (Machine::new(code), vec![false; board.seats.len()]);
        let endings = Endings::new(board, scorer, latches, shared.options.moves);
        let (plays, starts, cascades, planes, lengths, tally) = Default::default();
        let scripts = vec![[0; 2]; board.seats.len()];
        Self {
            circuit,
            shared,
            machine,
            endings,
            watcher: Watcher::new(&circuit.watched),
            plays,
            starts,
            cascades,
            patience: PATIENCE,
            planes,
            met,
            scripts,
            lengths,
            tally,
        }
    }

    /// Plays all the plays of a group of lanes.
    #[inline(always)]
    fn play(&mut self, group: u64) -> crate::Result<()> {
        let (circuit, Shared { game, options, lanes, bound, .. }) = (self.circuit, self.shared);
        let (first, mut active) = (group * LANES as u64, Wide::NONE);
        self.plays = (first..first + LANES as u64).map(|number| [(number, 0); 2]).collect();
        (self.starts, self.cascades) = (vec![0; LANES], vec![[u64::MAX; 2]; LANES]);
        (first..*lanes).take(LANES).for_each(|lane| active.flip((lane - first) as usize));
        for latch in &circuit.latches {
            self.machine.set(latch.wire, Wide::splat(latch.first));
        }
        self.watcher.iter_mut().for_each(Watcher::begin);
        // No play can be too long before step `due`.
        let (mut step, mut due, mut outcome) = (0, options.ticks, Ok(()));
        while active.any() && bound.load(Relaxed) > 0 && outcome.is_ok() {
            self.machine.run(0);
            active = active
                & !self.shared.alarmed(
                    &circuit.board.alarms,
                    &self.machine,
                    active,
                    &self.plays,
                    0,
                );
            let mut settles = active & self.machine.get(circuit.board.settles);
            if settles.any() {
                let endless = self.follow_cascades(step, settles);
                (active, settles) = (active & !endless, settles & !endless);
            }
            let over = active & self.machine.get(circuit.board.over);
            let mut goes_on = Wide::NONE;
            for (choice, met) in circuit.choices.iter().zip(&mut self.met) {
                let chooses = active & !over & self.machine.get(choice.any);
                (goes_on, *met) = (goes_on | chooses, *met || chooses.any());
            }
            goes_on = goes_on | settles;
            let stuck = active & !over & !goes_on;
            if stuck.any() {
                each_one(&stuck.0, |lane| self.add_unfinished(true, lane));
            }
            if step >= due {
                due = self.stop_long_plays(step, &mut goes_on, settles);
            }
            let stopped = active & !goes_on;
            if let Some(watcher) = &mut self.watcher {
                let lanes = [active, settles, stopped];
                let wrong = watcher.see(&self.machine, lanes, step, &self.starts);
                each_one(&wrong.0, |lane| self.shared.note(None, self.plays[lane][0]));
            }
            if stopped.any() {
                self.end(over, stopped);
                self.add_lengths(over, step);
                let bound = bound.load(Relaxed);
                each_one(&stopped.0, |lane| {
                    let [current, before] = &mut self.plays[lane];
                    *before =
                        std::mem::replace(current, (current.0.saturating_add(*lanes), step + 1));
                    self.starts[lane] = step + 1;
                    if current.0 >= bound {
                        active.flip(lane);
                    }
                });
                if options.moves {
                    self.score(stopped);
                }
                game.report(stopped.count());
            }
            active =
                active & !self.advance(goes_on, [game.settings().seed, group * WORDS as u64, step]);
            (step, outcome) = (step + 1, game.go_on());
        }
        self.score(Wide::splat(true));
        outcome
    }

    /// Counts the lengths of the plays that are over.
    #[inline(always)]
    fn add_lengths(&mut self, over: Wide, step: u64) {
        let clock = self.watcher.as_ref().and_then(Watcher::times);
        if clock.is_some() || self.shared.options.keep {
            return each_one(&over.0, |lane| {
                let length = clock.map_or(step - self.starts[lane], |times| times[lane]);
                self.tally.add_length(length, 1);
                for found in [Trait::Short(length), Trait::Long(length)] {
                    self.tally.notable.offer(found, self.plays[lane][0].0);
                }
            });
        }
        each_one(&over.0, |lane| {
            *grown(&mut self.lengths, (step - self.starts[lane]) as usize) += 1
        });
    }

    fn add_unfinished(&mut self, is_stuck: bool, lane: usize) {
        self.tally.add_unfinished(is_stuck, 1);
        self.tally.notable.offer(Trait::Unfinished { is_stuck }, self.plays[lane][0].0);
    }

    /// Counts a tick of a cascade in some lanes, and gives those that need not be followed further.
    fn follow_cascades(&mut self, step: u64, settles: Wide) -> Wide {
        let mut endless = Wide::NONE;
        each_one(&settles.0, |lane| {
            let [first, last] = &mut self.cascades[lane];
            if step.checked_sub(1) != Some(std::mem::replace(last, step)) {
                *first = step;
            }
            self.starts[lane] += 1;
            let (age, play) = (step - *first, self.plays[lane][0]);
            if age < self.patience {
                return;
            }
            if age == cascades::LONGEST || self.shared.is_lost(play) {
                endless.flip(lane);
                self.shared.note(None, play);
            } else {
                self.patience = (4 * age).min(cascades::LONGEST);
            }
        });
        endless
    }

    /// Takes the plays that have had their ticks out of those that go on, and says when the next is due.
    fn stop_long_plays(&mut self, step: u64, goes_on: &mut Wide, settles: Wide) -> u64 {
        let (ticks, mut oldest) = (self.shared.options.ticks, step + 1);
        each_one(&settles.0, |lane| oldest = oldest.min(self.starts[lane]));
        each_one(&(*goes_on & !settles).0, |lane| match self.starts[lane] {
            began if step - began < ticks => oldest = oldest.min(began),
            _ => {
                goes_on.flip(lane);
                self.add_unfinished(false, lane);
            }
        });
        oldest.saturating_add(ticks)
    }

    /// Puts aside the positions that are `over`. What waits in a lane is always its play before.
    #[inline(always)]
    fn end(&mut self, over: Wide, stopped: Wide) {
        if (self.endings.waiting & stopped).any() {
            self.score(Wide::NONE);
        }
        self.endings.put_aside(&self.machine, over);
        if let Some(watcher) = &mut self.watcher {
            watcher.put_aside(over, stopped);
        }
    }

    /// Scores the positions that wait, and forgets the moves of the lanes that `stopped`.
    #[inline(always)]
    fn score(&mut self, stopped: Wide) {
        let (alarms, endings) = (&self.circuit.board.score_alarms, &mut self.endings);
        endings.scorer.run(0);
        self.shared.alarmed(alarms, &endings.scorer, endings.waiting, &self.plays, 1);
        if self.shared.options.moves {
            endings.credit_moves(stopped);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.credit(&endings.scorer, endings.waiting);
        }
        endings.count();
    }

    /// Plays a tick in some lanes, and puts the others at the start. Gives those that are alarmed.
    #[inline(always)]
    fn advance(&mut self, goes_on: Wide, moment: [u64; 3]) -> Wide {
        let (circuit, machine) = (self.circuit, &mut self.machine);
        for (choice, counts) in circuit.choices.iter().zip(&mut self.scripts) {
            for (count, &wire) in counts.iter_mut().zip(choice.script.iter().flatten()) {
                *count += (machine.get(wire) & goes_on).count();
            }
            choice.draw(machine, goes_on, moment, &mut self.planes);
        }
        machine.set(circuit.goes_on, goes_on);
        machine.run(1);
        if self.shared.options.moves {
            self.endings.note_moves(machine, &circuit.taken, goes_on);
        }
        let alarmed = self.shared.alarmed(&circuit.move_alarms, machine, goes_on, &self.plays, 0);
        for &Latch { wire, first, next } in &circuit.latches {
            machine.set(wire, machine.get(next) & goes_on | Wide::splat(first) & !goes_on);
        }
        alarmed
    }

    fn finish(mut self) -> Tally {
        let seats = self.circuit.board.seats.iter().zip(self.met);
        seats
            .filter(|(seat, met)| *met && !seat.is_die)
            .for_each(|(seat, _)| self.tally.meet(seat.who.clone()));
        let scripts = self.circuit.board.seats.iter().zip(self.scripts).filter(|it| it.1[0] > 0);
        scripts.for_each(|(seat, counts)| self.tally.add_choices(seat.who.clone(), counts));
        let lengths = (0..).zip(self.lengths).filter(|&(_, plays)| plays > 0);
        lengths.for_each(|(ticks, plays)| self.tally.add_length(ticks, plays));
        self.tally.sightings = self.watcher.map(Watcher::finish).unwrap_or_default();
        self.endings.add_to(&mut self.tally);
        self.tally
    }
}

impl Shared<'_> {
    /// Notes the alarms that hold in some lanes, about their plays of some age, and gives those lanes.
    #[inline(always)]
    fn alarmed(
        &self,
        alarms: &Alarms,
        machine: &Machine<Wide>,
        lanes: Wide,
        plays: &[[Begun; 2]],
        age: usize,
    ) -> Wide {
        let mut all = Wide::NONE;
        for &(wire, exit) in alarms.iter().filter(|alarm| alarm.0 != Wire::FALSE) {
            let own = machine.get(wire) & lanes;
            if own.any() {
                all = all | own;
                each_one(&own.0, |lane| self.note(exit, plays[lane][age]));
            }
        }
        all
    }

    /// Whether a play fails, or comes after one that does.
    #[cold]
    fn is_lost(&self, (number, step): Begun) -> bool {
        number >= self.bound.load(Relaxed) || play_one(self.game, self.job, number, step).is_some()
    }

    #[cold]
    fn note(&self, exit: Option<Exit>, play: Begun) {
        self.bound.fetch_min(if exit.is_some() { 0 } else { play.0 + 1 }, Relaxed);
        locked(&self.exits).extend(exit);
        let mut suspect = locked(&self.suspect);
        *suspect = Some(suspect.map_or(play, |other| other.min(play)));
    }
}
