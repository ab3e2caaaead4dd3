//! Turns the counts of a simulation into figures that claim no more than the plays show.
//!
//! A sample cannot show a score that it has missed, so bounds go by the range that the rules allow.
//! Floats are summed in the total order.

mod watched;

use super::engine::Engine;
use super::estimate::{self, Estimate, Sample, TAIL};
use super::figures::{Edge, Guesses, Length, MoveFigures, PlayerFigures, Simulation};
use super::options::{Player, Simulate};
use super::rules::Rules;
use super::setup::Game;
use super::spread::Spread;
use super::state::{State, Turn};
use super::tally::{MoveCounts, Tally};
use super::watch::Watch;
use crate::lang::drive::Range;
use crate::{Result, Value};
use ordered_float::OrderedFloat;

/// One player's finished plays.
struct Seat<'a> {
    who: &'a Value,
    scores: &'a Spread,
    /// Holds those scores, and all that the rules show it could have.
    range: Range,
}

struct Judge {
    finished: u64,
    unfinished: u64,
    /// Whether the game can go only one way, so that every figure is exact.
    is_fixed: bool,
}

impl Game {
    pub(super) fn judge(
        &self,
        mut tally: Tally,
        options: &Simulate,
        watch: &Watch,
        engine: &'static str,
    ) -> Simulation {
        tally.movers.iter().chain(&options.seats).for_each(|who| _ = tally.scores.admit(who));
        let (board, unfinished) = (&tally.scores, tally.too_long + tally.dead_ends);
        let is_alike = board.seats.iter().all(|seat| seat.scores.samples().len() == 1)
            && tally.lengths.len() == 1
            && unfinished == 0;
        let is_fixed = is_alike && self.goes_one_way(options).unwrap_or(false);
        let judge = Judge { finished: board.plays, unfinished, is_fixed };
        let seats = Vec::from_iter(board.seats.iter().map(|seat| {
            let range = seat.scores.range().join(self.score_range(&seat.who));
            Seat { who: &seat.who, scores: &seat.scores, range }
        }));
        let (wins, draws) = board.results();
        let players = Vec::from_iter(seats.iter().zip(wins).map(|(seat, wins)| {
            let samples = seat.scores.samples();
            PlayerFigures {
                who: seat.who.clone(),
                kind: options.player(seat.who),
                wins,
                below_zero: samples.iter().filter(|it| it.0 < 0.0).map(|it| it.1).sum(),
                score: judge.estimate(&samples, judge.ends(seat.range), 0, TAIL),
            }
        }));

        let mut ranked = Vec::from_iter(0..seats.len());
        ranked.sort_by_key(|&at| players[at].score.map(|score| OrderedFloat(-score.mean)));
        let pairs = (0..ranked.len()).flat_map(|a| (a + 1..ranked.len()).map(move |b| (a, b)));
        // The pairs of all runs share the chance of a false edge.
        let tail = TAIL / pairs.clone().count() as f64 / self.runs as f64;
        let last = seats.len().saturating_sub(1);
        let (mut edge, mut widest, mut edges) = (None, None, Vec::new());
        for (a, b) in pairs {
            let leads = board.leads(ranked[a], ranked[b]);
            let Some(found) = judge.edge(&seats[ranked[a]], &seats[ranked[b]], &leads, tail) else {
                break;
            };
            edge.get_or_insert_with(|| found.clone());
            if (a, b) == (0, last) {
                widest = Some(found.clone());
            }
            if found.lead.low > 0.0 {
                edges.push(found);
            }
        }

        let counts = Vec::from_iter(tally.lengths);
        let lengths = Vec::from_iter(counts.iter().map(|&(ticks, plays)| (ticks as f64, plays)));
        let length = estimate::mean(&lengths).map(|mean| Length {
            mean,
            min: counts[0].0,
            max: counts[counts.len() - 1].0,
            counts,
        });
        let moves = tally.moves.into_iter().map(|((who, choice), counts)| {
            judge.of_move(&seats[seats.partition_point(|seat| *seat.who < who)], choice, &counts)
        });
        let (plays, [searched, blind]) = (judge.finished + unfinished, tally.guesses);
        let (events, pooled) = judge.events(watch, &tally.sightings, &seats);
        let measures = judge.measures(self, watch, tally.sightings);
        let (kept, repeats) = tally.notable.finish(options.keep);
        Simulation {
            plays,
            unfinished,
            dead_ends: tally.dead_ends,
            draws,
            length,
            engine,
            players,
            edge,
            widest,
            edges,
            unseen: if is_fixed { 0.0 } else { estimate::unseen(plays) },
            seed: self.settings().seed,
            ticks: options.ticks,
            guesses: Some(Guesses { moves: searched, blind }).filter(|_| searched > 0),
            moves: moves.collect(),
            clock: watch.clock.as_ref().map(|clock| clock.name.clone()),
            events,
            pooled,
            measures,
            repeats,
            kept,
            profile: tally.profile.shares(self.world().program()),
            violation: None,
            stopped: None,
        }
    }

    /// Whether a play leaves nothing to chance.
    pub(super) fn goes_one_way(&self, options: &Simulate) -> Result<bool> {
        let (mut rules, mut turn) = (Rules::clone(&self.rules), Turn::default());
        if rules.is_seeded() {
            return Ok(false);
        }
        rules.start(self.settings().seed)?;
        for _ in 0..options.ticks {
            rules.turn(&mut turn)?;
            if turn.is_last() {
                break;
            }
            let mut picks = Vec::new();
            for chooser in turn.choosers.clone() {
                let mut own = Vec::from_iter(chooser.options);
                let kind = options.player(&rules.value(chooser.who));
                if own.len() > 1 && !chooser.is_die && kind == Player::Rules {
                    rules.prefer(&mut turn)?;
                    own.retain(|&at| turn.weights[at] > 0.0);
                }
                if let Some(policy) =
                    kind.policy(&options.policies)?.filter(|_| own.len() > 1 && !chooser.is_die)
                {
                    let (who, moves) = (
                        rules.value(chooser.who),
                        Vec::from_iter(own.iter().map(|&at| rules.value(turn.options[at]))),
                    );
                    own = vec![own[policy.pick(&mut rules, &who, &moves)?]];
                }
                let [only] = own[..] else { return Ok(false) };
                picks.push(only);
            }
            rules.advance(&turn, &picks)?;
        }
        Ok(true)
    }
}

/// How far a number is taken to go beyond a range that may not be all: by the range's width, and
/// by more after few plays.
fn room(Range { low, high, is_open }: Range, plays: u64) -> f64 {
    let beyond = 1.0 + 16.0 / (plays as f64 - 1.0);
    match high - low {
        0.0 => low.abs().max(1.0) * beyond,
        width if is_open => width * beyond,
        _ => 0.0,
    }
}

/// The least and the greatest that a number is taken to be able to be, after so many plays.
pub(super) fn ends(range: Range, plays: u64) -> [f64; 2] {
    [range.low - room(range, plays), range.high + room(range, plays)]
}

impl Judge {
    fn estimate(
        &self,
        samples: &[Sample],
        ends: [f64; 2],
        missing: u64,
        tail: f64,
    ) -> Option<Estimate> {
        match self.is_fixed {
            true => estimate::mean(samples).map(|mean| Estimate { mean, low: mean, high: mean }),
            false => Estimate::of(samples, ends, missing, tail),
        }
    }

    fn ends(&self, range: Range) -> [f64; 2] {
        ends(range, self.finished)
    }

    fn edge(&self, ahead: &Seat, behind: &Seat, leads: &[Sample], tail: f64) -> Option<Edge> {
        // Either player is taken to be able to score what the other can.
        let both = ahead.range.join(behind.range);
        // The plays that finished say nothing of how far a longer one can score.
        let room = if both.is_open && self.unfinished > 0 {
            f64::INFINITY
        } else {
            room(both, self.finished)
        };
        let most = both.high - both.low + room;
        let lead = self.estimate(leads, [-most, most], self.unfinished, tail)?;
        let unfinished = self.unfinished as f64 / (self.finished + self.unfinished) as f64;
        Some(Edge {
            who: ahead.who.clone(),
            over: behind.who.clone(),
            lead,
            is_level: leads.iter().all(|lead| lead.0 == 0.0),
            at_worst: (unfinished > 0.0).then_some(lead.mean + (most - lead.mean) * unfinished),
        })
    }

    fn of_move(&self, seat: &Seat, choice: Value, counts: &MoveCounts) -> MoveFigures {
        let (plays, with) = (counts.scores.count(), counts.scores.samples());
        MoveFigures {
            who: seat.who.clone(),
            choice,
            offered: counts.offered,
            chosen: counts.chosen,
            mean: estimate::mean(&with),
            plays,
            lead: self.lead(seat, &counts.scores, plays),
        }
    }

    /// A move's lead is the share of the plays without it, times the difference between those with
    /// it and those without. The errors of the three are independent, so their squares add up.
    fn lead(&self, seat: &Seat, made: &Spread, plays: u64) -> Option<Estimate> {
        let (ends, others) = (self.ends(seat.range), self.finished - plays);
        let with = self.estimate(&made.samples(), ends, 0, TAIL)?;
        let share = self.estimate(&estimate::share(others, self.finished), [0.0, 1.0], 0, TAIL)?;
        let Some(without) = self.estimate(&seat.scores.samples_without(made), ends, 0, TAIL) else {
            let margin = if self.is_fixed { 0.0 } else { share.high * (ends[1] - ends[0]) };
            return Some(Estimate { mean: 0.0, low: 0.0 - margin, high: margin });
        };
        let difference = with.mean - without.mean;
        let mean = share.mean * difference;
        let [down, up] = [share.low, share.high].map(|end| (end - share.mean) * difference);
        let margin = |a: f64, b: f64, c: f64| libm::hypot(share.mean * libm::hypot(a, b), c);
        Some(Estimate {
            mean,
            low: mean - margin(with.mean - with.low, without.high - without.mean, down.min(up)),
            high: mean + margin(with.high - with.mean, without.mean - without.low, down.max(up)),
        })
    }
}
