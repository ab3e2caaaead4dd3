//! Plays the designs of a game, and makes figures and a loss of their plays.

use super::designs::Designs;
use super::event::Event;
use super::space::{Design, Subject};
use super::target::Target;
use super::{Aim, Reached, Tune};
use crate::draw::stir;
use crate::engine::Engine;
use crate::estimate::{self, Estimate, TAIL};
use crate::figures::Simulation;
use crate::lang::drive::Range;
use crate::options::{Backend, Simulate};
use crate::play::label;
use crate::setup::Game;
use crate::simulate::expect_player;
use crate::spread::Spread;
use crate::term::nearest;
use crate::watch::Watch;
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeSet;

/// For fewer plays than this, even finding out whether a circuit pays costs too much.
const FEW_PLAYS: u64 = 10_000;
/// There are figures for so many more seats than the first plays show.
const SPARE_SEATS: usize = 8;
/// A design has a seat if that shows in at least this part of its samples.
const PRESENT: f64 = 0.05;

/// What some plays of a design came to.
struct Summary {
    /// The sum of each player's scores over the number of all plays.
    scores: Vec<(Value, f64)>,
    range: Range,
    unfinished: f64,
    /// Those of each target, and the keys of all measures.
    sums: Vec<[f64; 2]>,
    keys: Vec<(String, Vec<Value>)>,
    /// Those of each event, and the facts of all.
    event_sums: Vec<Vec<(Value, [f64; 2])>>,
    facts: Vec<(String, Vec<Value>)>,
    is_fixed: bool,
}

/// A design's figures are the share of its plays that are unfinished, the sums of each target, and
/// for each place among the seats, its score and whether it has shown, and the sums of each event.
pub struct Trials<'a> {
    game: &'a Game,
    designs: &'a Designs,
    aims: &'a [Aim],
    targets: Vec<Target>,
    events: Vec<Event>,
    pub options: Simulate,
    watch: Watch,
    /// How many places there are, once the first plays have shown who there is.
    places: Option<usize>,
    /// What all plays so far have shown: players in the order of meeting, scores, keys, facts and any chance.
    players: Vec<Value>,
    seen: Range,
    keys: BTreeSet<(String, Vec<Value>)>,
    facts: BTreeSet<(String, Vec<Value>)>,
    has_chance: bool,
    /// Holds those scores, and those that the rules state.
    range: Range,
    /// What the first design that was left out broke.
    pub refusal: Option<Error>,
}

impl<'a> Trials<'a> {
    pub fn new(game: &'a Game, designs: &'a Designs, tune: &'a Tune) -> Result<Self> {
        let (mut targets, mut events) = (Vec::new(), Vec::new());
        for aim in &tune.aims {
            let Aim::Near(name, value) = aim else { continue };
            match Event::read(name, *value, game.world().program()) {
                Some(event) => events.push(event),
                None => targets.push(Target::read(name, *value)),
            }
        }
        let targets = Error::all(targets)?;
        let measures = targets.iter().filter_map(|it| it.measure.clone()).collect();
        let options = Simulate {
            moves: false,
            events: events.iter().map(Event::relation).collect(),
            measures,
            keep: false,
            ..tune.simulate.clone()
        };
        // A name that is wrong should show before any play.
        let ((_, watch), _) = (game.prepare(&options)?, game.prepare(&tune.simulate)?);
        let (places, players, keys, facts, has_chance, refusal) = Default::default();
        let (aims, seen, range) = (&tune.aims[..], Range::NONE, Range::NONE);
        Ok(Self {
            game,
            designs,
            aims,
            targets,
            events,
            options,
            watch,
            places,
            players,
            seen,
            keys,
            facts,
            has_chance,
            range,
            refusal,
        })
    }

    /// Plays a design with each of some sets of dice.
    fn summaries(
        &self,
        game: &Game,
        design: &[usize],
        dice: std::ops::Range<u64>,
        plays: u64,
    ) -> Result<Vec<Summary>> {
        let (world, options) =
            (self.designs.world(game, design)?, Simulate { plays, ..self.options.clone() });
        let mut game = game.with_world(&world)?;
        game.is_varied = true;
        if options.kinds().any(|kind| kind.search().is_some()) {
            game.check_players(&options)?;
        } else if game.backend == Backend::Auto && plays < FEW_PLAYS {
            game.backend = Backend::Rules;
        }
        let (mut rules, watch) = game.prepare(&options)?;
        if !rules.is_seeded() {
            // Its copies then share the timeless relations and the start. One that fails does so again.
            rules.start(game.settings().seed).ok();
        }
        let is_fixed = !self.has_chance && game.goes_one_way(&options).unwrap_or(false);
        let summary = |dice| {
            let seed = stir(stir(game.settings().seed, u64::MAX), dice) >> 11;
            let game = game.with_settings(|settings| settings.seed = seed);
            let (_, (mut tally, failure)) =
                game.count_plays((&mut rules.clone(), &watch), &options, None)?;
            if let Some(failure) = failure {
                let number = failure.number + 1;
                return Err(match failure.error.kind() {
                    ErrorKind::Violation => {
                        failure.error.note(&format!("in play {number} with the seed {seed}"))
                    }
                    _ => failure.error,
                });
            }
            tally.movers.iter().for_each(|who| _ = tally.scores.admit(who));
            let (seats, finished) = (&tally.scores.seats, tally.scores.plays as f64 / plays as f64);
            let score =
                |scores: &Spread| estimate::mean(&scores.samples()).unwrap_or(0.0) * finished;
            let keys = tally
                .sightings
                .measures
                .keys()
                .map(|(at, key)| (watch.measures[*at].name.clone(), key.clone()));
            let facts = tally.sightings.events.keys();
            Ok(Summary {
                scores: seats.iter().map(|seat| (seat.who.clone(), score(&seat.scores))).collect(),
                range: seats.iter().map(|seat| seat.scores.range()).fold(Range::NONE, Range::join),
                unfinished: 1.0 - finished,
                sums: self.targets.iter().map(|target| target.sums(&tally, &watch)).collect(),
                keys: keys.collect(),
                event_sums: self.events.iter().map(|event| event.sums(&tally, &watch)).collect(),
                facts: facts
                    .map(|(at, row)| (watch.events[*at].name.clone(), row.clone()))
                    .collect(),
                is_fixed,
            })
        };
        dice.map(summary).collect()
    }

    /// Takes in what some plays have shown.
    fn note(&mut self, Summary { scores, range, keys, facts, is_fixed, .. }: &Summary) {
        for (who, _) in scores {
            if !self.players.contains(who) {
                self.range = self.range.join(self.game.score_range(who));
                self.players.push(who.clone());
            }
        }
        (self.seen, self.range) = (self.seen.join(*range), self.range.join(*range));
        self.keys.extend(keys.iter().cloned());
        self.facts.extend(facts.iter().cloned());
        self.has_chance |= !is_fixed;
    }

    /// How many seats matter. A player may show only later, but a near miss of a name is a slip.
    fn find_places(&mut self) -> Result<usize> {
        match self.aims.iter().find(|aim| !matches!(aim, Aim::Near(..))) {
            Some(Aim::For(who)) => {
                let names = Vec::from_iter(self.players.iter().map(label));
                if nearest(&label(who), names.iter().map(String::as_str)).is_some()
                    && !label(who).ends_with(char::is_numeric)
                {
                    expect_player(who, &self.players)?;
                }
                self.range = self.range.join(self.game.score_range(who));
                Ok(1)
            }
            None if self.events.is_empty() => Ok(0),
            _ => Ok(self.players.len() + SPARE_SEATS),
        }
    }

    /// The score that an unfinished play counts as.
    fn worst(&self) -> f64 {
        self.range.low.min(0.0)
    }

    /// Fails if all the plays have not shown what the aims name, and otherwise gives the seats that
    /// count in fresh plays even if they do not show there.
    pub fn seats(&self) -> Result<Vec<Value>> {
        self.targets.iter().try_for_each(|target| target.expect_among(&self.keys))?;
        self.events.iter().try_for_each(|event| event.expect_among(&self.facts, &self.players))?;
        let error = match self.aims.iter().find(|aim| !matches!(aim, Aim::Near(..))) {
            Some(Aim::For(who)) if !self.players.is_empty() => {
                return expect_player(who, &self.players).map(|()| vec![who.clone()]);
            }
            Some(Aim::For(who)) => {
                Diagnostic::error(format!("no play gave `{}` a move or a score", label(who)))
            }
            Some(_) if self.players.len() < 2 => Diagnostic::error(
                "no two players had a move or a score, so there are no seats to even",
            ),
            None if self.events.is_empty() => return Ok(Vec::new()),
            _ if self.players.len() <= 2 => return Ok(self.players.clone()),
            _ => return Ok(self.events.iter().filter_map(|event| event.who.clone()).collect()),
        };
        Err(error.help("a player has `legal[n](Who, Move)` or `score[n](Who, N)`; one who rarely scores needs more plays").into())
    }

    /// How near fresh plays came to each aim.
    pub fn reached(&self, fresh: &Simulation) -> Result<Vec<Reached>> {
        let mut targets = self.targets.iter();
        let reached = |aim: &Aim| {
            if let Aim::Near(name, value) = aim
                && let Some(event) = self.events.iter().find(|event| event.text == *name)
            {
                let missing = || {
                    Diagnostic::error(format!(
                        "`{name}` has no effect to measure in the best design"
                    ))
                    .help("some plays must end with it, and some without it")
                };
                let figure = event.figure(fresh).ok_or_else(missing)?;
                return Ok(Reached {
                    aim: name.clone(),
                    target: Some(*value),
                    figure,
                    is_effect: true,
                });
            }
            let target = matches!(aim, Aim::Near(..)).then(|| targets.next()).flatten();
            let figure = match (aim, target) {
                (_, Some(target)) => target.figure(fresh, &self.watch),
                (Aim::For(who), _) => {
                    fresh.player(who.clone()).and_then(|it| self.with_unfinished(it.score?, fresh))
                }
                // The bounds of the widest lead hold for all pairs at once.
                _ => fresh
                    .widest
                    .as_ref()
                    .map(|edge| Estimate { low: edge.lead.low.max(0.0), ..edge.lead }),
            };
            let missing = || match fresh.length {
                None if target.is_none_or(|it| it.measure.is_none()) => {
                    Diagnostic::error("no play of the best design came to an end")
                        .help("say when the game is `over`, or give a play more ticks")
                }
                _ => Diagnostic::error(format!(
                    "no play of the best design ended with a value for `{aim}`"
                )),
            };
            Ok(Reached {
                aim: aim.to_string(),
                target: target.map(|it| it.value),
                figure: figure.ok_or_else(missing)?,
                is_effect: false,
            })
        };
        Error::all(self.aims.iter().map(reached))
    }

    /// The mean score of all plays, given that of those which finished.
    fn with_unfinished(&self, score: Estimate, fresh: &Simulation) -> Option<Estimate> {
        if fresh.unfinished == 0 {
            return Some(score);
        }
        let finished = estimate::share(fresh.plays - fresh.unfinished, fresh.plays);
        let share = Estimate::of(&finished, [0.0, 1.0], 0, TAIL)?;
        let mixed = |score: f64, share: f64| self.worst() + (score - self.worst()) * share;
        let low = mixed(score.low, share.low).min(mixed(score.low, share.high));
        Some(Estimate {
            mean: mixed(score.mean, share.mean),
            low,
            high: mixed(score.high, share.high),
        })
    }
}

impl Subject for Trials<'_> {
    fn is_allowed(&mut self, design: &[usize]) -> Result<bool> {
        if !self.game.world().program().has_timeless_constraint() {
            return Ok(true);
        }
        self.game.go_on()?;
        let mut world = self.designs.world(self.game, design)?;
        (world.settings_mut().lenient, world.settings_mut().threads) = (false, 1);
        match world.evaluate() {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::Violation => {
                self.refusal.get_or_insert_with(|| self.designs.blame(design, error));
                Ok(false)
            }
            Err(error) => Err(self.designs.blame(design, error)),
        }
    }

    fn play(
        &mut self,
        designs: &[&Design],
        dice: std::ops::Range<u64>,
        plays: u64,
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        // A few designs are split by their dice, so that every thread has work.
        let (parts, threads) = (dice.end - dice.start, self.game.threads(u64::MAX) as u64);
        let size = parts.div_ceil(if threads > 1 {
            (4 * threads).div_ceil(designs.len() as u64)
        } else {
            1
        });
        let pieces =
            || dice.clone().step_by(size as usize).map(|first| first..dice.end.min(first + size));
        let jobs = Vec::from_iter(
            designs.iter().flat_map(|design| pieces().map(move |dice| (design, dice))),
        );
        let work = |game: &Game, (design, dice): &(&&Design, std::ops::Range<u64>)| {
            self.summaries(game, design, dice.clone(), plays)
                .map_err(|error| self.designs.blame(design, error))
        };
        let played =
            self.game.each(&jobs, work, |_| None).into_iter().collect::<Result<Vec<_>>>()?;
        let played = Vec::from_iter(played.into_iter().flatten());
        played.iter().for_each(|summary| self.note(summary));
        let places = self.places.map_or_else(|| self.find_places(), Ok)?;
        self.places = Some(places);
        let figures = |Summary { scores, unfinished, sums, event_sums, .. }: &Summary| {
            let seat = |at: usize| {
                let who =
                    if let [Aim::For(who)] = self.aims { Some(who) } else { self.players.get(at) };
                let score = scores.iter().find(|it| Some(&it.0) == who);
                let events = event_sums.iter().map(move |sums| {
                    sums.iter().find(|it| Some(&it.0) == who).map_or([0.0; 2], |it| it.1)
                });
                [score.map_or([0.0; 2], |it| [it.1, 1.0])].into_iter().chain(events)
            };
            let pairs = sums.iter().copied().chain((0..places).flat_map(seat));
            Vec::from_iter([*unfinished].into_iter().chain(pairs.flatten()))
        };
        Ok(played.chunks(parts as usize).map(|own| own.iter().map(figures).collect()).collect())
    }

    fn loss(&self, figures: &[f64]) -> f64 {
        let (unfinished, (sums, seats)) = (
            figures[0].clamp(0.0, 1.0),
            figures[1..].as_chunks::<2>().0.split_at(self.targets.len()),
        );
        let width =
            Some(self.range.high - self.range.low).filter(|&width| width > 0.0).unwrap_or(1.0);
        if let [Aim::For(_)] = self.aims {
            // A design that never ends should not tie with one that loses.
            return -(seats[0][0] + unfinished * (self.worst() - width / 1_024.0));
        }
        let seats = seats.chunks(1 + self.events.len());
        // A design may have fewer seats than another. But if only one has shown, the others have lost.
        let is_present = |seat: &[[f64; 2]]| seat[0][1] > PRESENT;
        let present = Vec::from_iter(seats.clone().filter(|it| is_present(it)).map(|it| it[0][0]));
        let scores = present.iter().copied().chain((present.len() < 2).then_some(0.0));
        let Range { low, high, .. } = scores.fold(Range::NONE, Range::with);
        let gap = if self.aims.contains(&Aim::Even) { high - low } else { 0.0 };
        let effect_miss = |(at, event): (usize, &Event)| {
            let (mut with, mut all) = ([0.0; 2], [0.0; 2]);
            for (seat, who) in seats.clone().zip(&self.players).filter(|it| event.is_of(it.1)) {
                let [sum, share] = seat[1 + at];
                if is_present(seat) || self.players.len() <= 2 || event.who.as_ref() == Some(who) {
                    with = [with[0] + sum, with[1] + share];
                    all = [all[0] + seat[0][0], all[1] + 1.0 - unfinished];
                }
            }
            event.miss(with, all)
        };
        let effects: f64 = self.events.iter().enumerate().map(effect_miss).sum();
        let misses: f64 =
            self.targets.iter().zip(sums).map(|(target, &sums)| target.miss(sums)).sum();
        // A measure has a value in any play, but a score and a length need an end.
        let needs_end = seats.len() > 0 || self.targets.iter().any(|it| it.measure.is_none());
        (gap + effects) / width + misses + if needs_end { 2.0 * unfinished } else { 0.0 }
    }

    /// The rules may state scores beyond those that have come up, as a jackpot is.
    fn slack(&self, plays: f64) -> f64 {
        let beyond = (self.range.high - self.seen.high).max(self.seen.low - self.range.low);
        let unit =
            if let [Aim::For(_)] = self.aims { 1.0 } else { self.range.high - self.range.low };
        let matters = self.has_chance && self.places != Some(0) && beyond > 0.0;
        if matters { beyond / unit * estimate::unseen(plays as u64) } else { 0.0 }
    }
}
