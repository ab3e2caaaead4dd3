//! Deals the plays of a simulation to threads, which play them by compiled ticks.

use super::log::{self, Headings, Page, Reader};
use super::play::Play;
use super::setup::Game;
use super::tally::Tally;
use super::worker::{Job, Worker};
use crate::lang::threads;
use crate::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// For a log, so many plays are played between one handing over and the next.
const WAVE: u64 = 4_096;

/// The play that ended a simulation, by its number.
pub(super) struct Failure {
    pub number: u64,
    /// The step of its lane at which it began.
    pub step: u64,
    pub error: Error,
    pub play: Play,
}

impl Failure {
    /// One that is the fault of no play.
    pub fn of_run(error: Error) -> Self {
        Self { number: 0, step: 0, error, play: Play::default() }
    }
}

/// A log that is being written: its headings, who takes its rows, and how many it has taken.
struct Log<'a, 'b>(&'a Headings, &'a mut Reader<'b>, u64);

/// Plays every lane, one play at a time. Of the plays that fail, it gives the first.
pub(super) fn play_all(
    game: &Game,
    job: &Job,
    log: Option<&mut Reader>,
) -> (Tally, Option<Failure>) {
    let is_starved = |failure: &Failure| crate::lang::is_out_of_memory(&failure.error);
    let fits_alone = |&Failure { number, step, .. }: &Failure| {
        !play_one(game, job, number, step).is_some_and(|it| is_starved(&it))
    };
    let headings = Headings::default();
    let mut log = log.map(|reader| Log(&headings, reader, 0));
    let play = |game: &Game| play_lanes(game, job, log.as_mut());
    game.in_shares(job.options.plays, play, |played| {
        played.1.as_ref().filter(|it| is_starved(it)).is_some_and(fits_alone)
    })
}

fn play_lanes(game: &Game, job: &Job, mut log: Option<&mut Log>) -> (Tally, Option<Failure>) {
    let (plays, headings) = (job.options.plays, log.as_ref().map(|log| log.0));
    let (lanes, wave) = (game.lanes(plays), if log.is_some() { WAVE } else { plays.max(1) });
    // The step of each lane, where one goes on in a later wave.
    let steps = Vec::from_iter(
        (0..lanes).take_while(|_| wave < plays && lanes < plays).map(|_| AtomicU64::new(0)),
    );
    // No play from this number on is needed.
    let bound = AtomicU64::new(plays);
    let new = |_| (Worker::new(game, job, headings.map(Page::new)), None::<Failure>);
    let mut workers = Vec::from_iter((0..game.threads(lanes)).map(new));
    let mut start = 0;
    while start < bound.load(Relaxed) {
        let (end, next) = (plays.min(start.saturating_add(wave)), AtomicU64::new(start));
        let (own, others) = workers.split_first_mut().expect("there is a thread");
        threads::each(own, others, |(worker, failure)| {
            let firsts = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for first in firsts
                .take_while(|&first| first - start < lanes && first < bound.load(Relaxed).min(end))
            {
                let (lane, kept) = (first % lanes, steps.get((first % lanes) as usize));
                let mut step = kept.map_or(0, |step| step.load(Relaxed));
                let numbers = (first..end).step_by(usize::try_from(lanes).unwrap_or(usize::MAX));
                for number in numbers.take_while(|&number| number < bound.load(Relaxed)) {
                    let begun = step;
                    if let Err(error) = worker.play(number, lane, &mut step) {
                        let cancelled = error.kind() == ErrorKind::Cancelled;
                        bound.fetch_min(if cancelled { 0 } else { number }, Relaxed);
                        let play = worker.record(number, usize::MAX);
                        *failure = Some(Failure { number, step: begun, error, play });
                    }
                }
                kept.iter().for_each(|kept| kept.store(step, Relaxed));
            }
        });
        if let Some(Log(_, reader, taken)) = &mut log {
            let mut pages = Vec::from_iter(workers.iter_mut().filter_map(|it| it.0.page.as_mut()));
            if let Err(error) = log::hand_over(&mut pages, taken, reader) {
                workers[0].1 = Some(Failure::of_run(error));
                break;
            }
        }
        start = end;
    }
    let (tallies, failures): (Vec<_>, Vec<_>) =
        workers.into_iter().map(|it| (it.0.finish(), it.1)).unzip();
    let first = failures.into_iter().flatten().min_by_key(|failure| failure.number);
    (tallies.into_iter().reduce(Tally::merged).expect("there is a thread"), first)
}

/// Plays one play, which begins at a given step of its lane, to see whether it fails.
pub(super) fn play_one(game: &Game, job: &Job, number: u64, step: u64) -> Option<Failure> {
    let (mut worker, mut now) = (Worker::new(game, job, None), step);
    let error = worker.play(number, number % game.lanes(job.options.plays), &mut now).err()?;
    Some(Failure { number, step, error, play: worker.record(number, usize::MAX) })
}

/// The play that has a number. The plays before it in its lane are played too.
pub(super) fn replay(game: &Game, job: &Job, number: u64) -> Result<Play> {
    let (game, lanes, mut step) = (game.quiet(), game.lanes(job.options.plays), 0);
    let mut worker = Worker::new(&game, job, None);
    for round in 0..=number / lanes {
        worker.play(round * lanes + number % lanes, number % lanes, &mut step)?;
    }
    Ok(worker.record(number, usize::MAX))
}
