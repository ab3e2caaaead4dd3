//! Plays ticks as a player imagines them, and holds each against that player's view.

use super::observer::{self, Observer, Prints};
use super::particles::{LIGHTEST, Place};
use crate::draw::{self, Dice};
use crate::engine::Engine;
use crate::rules::Rules;
use crate::state::{State, Token, Turn};
use crate::view::{Seen, View};
use crate::{ErrorKind, Result, Value};
use rustc_hash::FxHashMap;

/// How often others are taken to follow `prefer`, where trials do. They may still make any move.
const LOYALTY: f64 = 0.75;

/// The misfits of what is seen and then, if that has none, of what is legal.
type Distance = [usize; 2];
const FITS: Distance = [0, 0];
const FAR: Distance = [usize::MAX; 2];
const MOST_SHOWN: usize = 64;

/// How some ticks have failed to fit.
pub struct Miss {
    nearest: Distance,
    /// Some of what the player would have seen in them.
    pub shown: Vec<Token>,
}

impl Miss {
    /// Less is nearer. Of two that are as far off, the one with fewer wrong ways has less to mend.
    pub fn rank(&self) -> (Distance, usize) {
        (self.nearest, self.shown.len())
    }
}

impl Default for Miss {
    fn default() -> Self {
        Self { nearest: FAR, shown: Vec::new() }
    }
}

/// One tick of the view, as hashes.
#[derive(PartialEq)]
struct Clue {
    did: Option<u64>,
    /// Its items, sorted, and how many of them are legal moves.
    items: Vec<u64>,
    moves: usize,
    /// Every value within what was seen, sorted.
    named: Vec<u64>,
}

impl Clue {
    fn of(seen: &Seen) -> Self {
        let (mut items, mut named) = (Vec::from_iter(observer::items(seen)), Vec::new());
        for value in &seen.sees {
            observer::print_parts(value, &mut |part| named.push(part));
        }
        items.sort_unstable();
        named.sort_unstable();
        Self { did: seen.did.as_ref().map(observer::print), items, moves: seen.legal.len(), named }
    }
}

pub struct Guide {
    /// The hash of the player's name.
    pub player: u64,
    follows: bool,
    /// One for each tick.
    clues: Vec<Clue>,
    /// For each value that they name, the first tick that does.
    firsts: FxHashMap<u64, usize>,
    pub observer: Observer,
    pub dice: Dice,
    /// What the position in hand offers, as far as the player knows. The weights are probabilities.
    pub turn: Turn,
    pub picks: Vec<usize>,
    /// Of the ticks since this was last taken.
    pub miss: Miss,
    /// What the latest climb has come to.
    summit: Vec<(Token, Token)>,
    /// The ticks that it has played.
    pub ticks: u64,
}

/// A play that breaks a declaration would not have gone on, so it fits no view.
pub fn unless_broken<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Violation => Ok(None),
        other => other.map(Some),
    }
}

impl Guide {
    pub fn new(who: &Value, follows: bool, seed: u64) -> Self {
        let (clues, firsts, observer, turn, picks, summit, ticks) = Default::default();
        let (player, dice) = (observer::print(who), Dice::new(seed));
        Self {
            player,
            follows,
            clues,
            firsts,
            observer,
            dice,
            turn,
            picks,
            miss: Miss::default(),
            summit,
            ticks,
        }
    }

    /// Takes up the clues of a view, unless they do not go on from those that it has.
    pub fn extend(&mut self, view: &View) -> bool {
        let clues = Vec::from_iter(view.ticks.iter().map(Clue::of));
        let goes_on = clues.starts_with(&self.clues);
        if goes_on {
            for (tick, clue) in clues.iter().enumerate().skip(self.clues.len()) {
                clue.named.iter().for_each(|&value| _ = self.firsts.entry(value).or_insert(tick));
            }
            self.clues = clues;
        }
        goes_on
    }

    /// The number of ticks of the view.
    pub fn length(&self) -> usize {
        self.clues.len()
    }

    pub fn first_named(&mut self, engine: &Rules, what: Token) -> Option<usize> {
        self.firsts.get(&self.observer.hashes.of(engine, what)).copied()
    }

    pub fn is_named_in(&mut self, engine: &Rules, what: Token, tick: usize) -> bool {
        self.clues[tick].named.binary_search(&self.observer.hashes.of(engine, what)).is_ok()
    }

    /// The start, if that fits.
    pub fn start(&mut self, engine: &mut Rules) -> Result<Option<Place>> {
        self.observer.start(engine, 0)?;
        if self.misfits(engine, 0) == 0 { self.place(engine, &Prints::default()) } else { Ok(None) }
    }

    /// Reads what the engine's position offers, and says whether the view can go on from there.
    /// If it `has_played` the tick that led there, it knows that already.
    pub fn offer(&mut self, engine: &mut Rules, has_played: bool) -> Result<bool> {
        let Self { turn, observer, .. } = self;
        match has_played {
            true => std::mem::swap(turn, &mut observer.turn),
            false => engine.turn(turn)?,
        }
        let mut own = None;
        let mut has_rival = false;
        for (at, player) in turn.choosers.iter().enumerate().filter(|it| !it.1.is_die) {
            match observer.hashes.of(engine, player.who) == self.player {
                true => own = Some(at),
                false => has_rival |= player.options.len() > 1,
            }
        }
        if self.follows && has_rival && unless_broken(engine.prefer(turn))?.is_none() {
            return Ok(false);
        }
        for chooser in &turn.choosers {
            let weights = &mut turn.weights[chooser.options.clone()];
            let (count, most) = (weights.len() as f64, weights.iter().copied().fold(0.0, f64::max));
            if weights.iter().all(|&it| it == most) {
                weights.fill(1.0 / count);
                continue;
            }
            let total: f64 = weights.iter().map(|it| it / most).sum();
            let trust = if chooser.is_die { 1.0 } else { LOYALTY };
            weights
                .iter_mut()
                .for_each(|it| *it = trust * *it / most / total + (1.0 - trust) / count);
        }
        match (own, self.clues[engine.tick() as usize + 1].did) {
            (Some(own), Some(did)) => {
                let options = &mut turn.choosers[own].options;
                let is_done = |at: &usize| observer.hashes.of(engine, turn.options[*at]) == did;
                let Some(at) = options.clone().find(is_done) else { return Ok(false) };
                (*options, turn.weights[at]) = (at..at + 1, 1.0);
                Ok(true)
            }
            (None, None) => Ok(!turn.is_last()),
            _ => Ok(false),
        }
    }

    /// An option of one chooser, by the weights.
    pub fn draw(&mut self, chooser: usize) -> usize {
        let options = self.turn.choosers[chooser].options.clone();
        options.start + draw::weighted(&self.turn.weights[options], |count| self.dice.below(count))
    }

    pub fn draw_all(&mut self) {
        self.picks.clear();
        for chooser in 0..self.turn.choosers.len() {
            let pick = self.draw(chooser);
            self.picks.push(pick);
        }
    }

    /// How likely the picks are.
    pub fn odds(&self) -> f64 {
        self.picks.iter().map(|&pick| self.turn.weights[pick]).product::<f64>().max(LIGHTEST)
    }

    /// Counts the items of the latest tick that are too many or missing, if so many are yet to come.
    fn misfits(&mut self, engine: &Rules, coming: usize) -> usize {
        let wanted = &self.clues[engine.tick() as usize].items;
        let mut count = wanted.len() - coming;
        self.observer.each_of(engine, self.player, |item| match wanted.binary_search(&item) {
            Ok(_) => count = count.saturating_sub(1),
            Err(_) => count += 1,
        });
        count
    }

    /// Plays the picks, and says how far the tick is from the view.
    fn distance(&mut self, engine: &mut Rules) -> Result<Distance> {
        self.ticks += 1;
        let distance = self.observer.advance(engine, &self.turn, &self.picks).and_then(|()| {
            match self.misfits(engine, self.clues[engine.tick() as usize].moves) {
                0 => self.observer.read_turn(engine).map(|()| [0, self.misfits(engine, 0)]),
                count => Ok([count, 0]),
            }
        });
        let distance = unless_broken(distance)?.unwrap_or(FAR);
        self.miss.nearest = self.miss.nearest.min(distance);
        if distance[0] > 0 && distance != FAR {
            let Observer { told, hashes, .. } = &mut self.observer;
            let own = told.sees.iter().filter(|it| hashes.of(engine, it.0) == self.player);
            self.miss.shown.extend(own.map(|it| it.1).take(MOST_SHOWN - self.miss.shown.len()));
        }
        Ok(distance)
    }

    /// Plays the picks, and says whether the tick fits.
    pub fn play(&mut self, engine: &mut Rules) -> Result<bool> {
        Ok(self.distance(engine)? == FITS)
    }

    /// Draws picks, and changes them one at a time while that brings the tick nearer to the view.
    /// It says whether it has come to one that fits.
    pub fn climb(&mut self, engine: &mut Rules, from: &Place) -> Result<bool> {
        self.draw_all();
        let mut order = Vec::from_iter(0..self.picks.len());
        self.dice.shuffle(&mut order);
        engine.restore(&from.frame);
        let (mut least, mut before) = (self.distance(engine)?, None);
        while least != FITS && before.replace(least) != Some(least) {
            for &chooser in &order {
                let mut options = Vec::from_iter(self.turn.choosers[chooser].options.clone());
                self.dice.shuffle(&mut options);
                // A roll that is seen is the same for every particle.
                let who = self.turn.choosers[chooser].who;
                let last = self.summit.iter().find(|it| it.0 == who).map(|it| it.1);
                let known = options.iter().position(|&at| Some(self.turn.options[at]) == last);
                options.swap(0, known.unwrap_or(0));
                for option in options {
                    let old = std::mem::replace(&mut self.picks[chooser], option);
                    engine.restore(&from.frame);
                    match if old == option { least } else { self.distance(engine)? } {
                        FITS => {
                            self.summit.clone_from(&self.observer.told.done);
                            return Ok(true);
                        }
                        distance if distance < least => least = distance,
                        _ => self.picks[chooser] = old,
                    }
                }
            }
        }
        Ok(least == FITS)
    }

    /// The tick that has just been played, after one with these prints.
    pub fn place(&mut self, engine: &mut Rules, before: &Prints) -> Result<Option<Place>> {
        let mut prints = before.clone();
        self.observer.add_to(engine, &mut prints);
        Ok(unless_broken(engine.frame())?.map(|frame| Place { frame, prints }))
    }
}
