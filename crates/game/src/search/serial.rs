//! Plays a lane of a round by compiled ticks. It is the plain twin of a circuit's lanes.

use crate::cascades;
use crate::draw::{self, BLOCK, Stream, stir};
use crate::engine::Engine;
use crate::lang::compiled::Frame;
use crate::rules::{Extra, Rules};
use crate::state::{State, Token, Turn};
use crate::trial::{self, Cast, End, Played, Round, Seat, Trial};
use crate::{ErrorKind, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

#[derive(Default)]
pub(super) struct Serial {
    /// Whether players follow `prefer`, and what is read when a trial is cut short.
    pub follows: bool,
    pub estimate: Option<Extra>,
    /// For the lane in hand: its ticks, those of them in cascades, and the numbers that it has used.
    pub ticks: u64,
    cascading: u64,
    used: usize,
    /// The key of each chooser, and the number of each player, under the engine's present tokens.
    keys: FxHashMap<Token, u64>,
    players: FxHashMap<Token, u32>,
    turn: Turn,
    picks: Vec<usize>,
    scores: Vec<(Token, f64)>,
    bytes: Vec<u8>,
}

/// Where a lane is played.
pub(super) struct Stage<'a> {
    pub engine: &'a mut Rules,
    pub root: &'a Frame,
    pub cast: &'a mut Cast,
}

fn player(players: &mut FxHashMap<Token, u32>, stage: &mut Stage, who: Token) -> u32 {
    *players.entry(who).or_insert_with(|| stage.cast.number(&stage.engine.value(who)))
}

impl Serial {
    /// Forgets the lane in hand, and the engine's tokens.
    pub fn reset(&mut self) {
        self.ticks = 0;
        self.keys.clear();
        self.players.clear();
    }

    /// Who chooses in a turn.
    pub fn seats(&mut self, stage: &mut Stage, turn: &Turn) -> Vec<Seat> {
        let seats = turn.choosers.iter().map(|chooser| {
            let count = chooser.options.len() as u32;
            match chooser.is_die {
                true => Seat {
                    player: 0,
                    count,
                    weights: turn.weights[chooser.options.clone()].to_vec(),
                },
                false => Seat {
                    player: player(&mut self.players, stage, chooser.who),
                    count,
                    weights: Vec::new(),
                },
            }
        });
        seats.collect()
    }

    /// Plays a tick of a lane. A trial that asks is handed to `descend`. After an error the lane starts again.
    pub fn tick(
        &mut self,
        stage: &mut Stage,
        round: &mut Round,
        lane: usize,
        descend: impl FnOnce(&mut Trial),
    ) -> Result<()> {
        let mut turn = std::mem::take(&mut self.turn);
        let end = self.play(stage, round, lane, &mut turn, descend);
        self.turn = turn;
        let Played { end: own, ticks, scores } = &mut round.played[lane];
        match end {
            Ok(End::Unplayed) => return Ok(()),
            Ok(end) => *own = end,
            Err(error) if error.kind() == ErrorKind::Violation => {
                *own = End::Broken;
                self.scores.clear();
            }
            Err(error) => {
                self.ticks = 0;
                return Err(error);
            }
        }
        *ticks = std::mem::take(&mut self.ticks);
        scores.clear();
        scores.extend(
            self.scores.iter().map(|&(who, score)| (player(&mut self.players, stage, who), score)),
        );
        Ok(())
    }

    fn play(
        &mut self,
        stage: &mut Stage,
        round: &mut Round,
        lane: usize,
        turn: &mut Turn,
        descend: impl FnOnce(&mut Trial),
    ) -> Result<End> {
        let (trial, lane) = (&mut round.trials[lane / round.copies], lane as u64);
        if self.ticks == 0 {
            stage.engine.restore(stage.root);
            if stage.engine.ticker.rolls_later() {
                stage.engine.ticker.reseed(stir(round.seed, lane));
            }
            (self.cascading, self.used) = (0, 0);
        }
        stage.engine.turn(turn)?;
        let is_cut = match turn.settles {
            true => self.cascading == cascades::LONGEST,
            false => self.ticks - self.cascading >= round.longest,
        };
        if turn.is_last() {
            return stage.engine.scores(&mut self.scores).map(|()| End::Last);
        } else if is_cut {
            match self.estimate {
                Some(estimate) => stage.engine.estimates(estimate, &mut self.scores)?,
                None => stage.engine.scores(&mut self.scores)?,
            }
            return Ok(End::Cut);
        }
        if trial.asks && self.ticks == trial.steps.len() as u64 {
            // Under another seed, one position may offer other moves.
            stage.engine.key(&mut self.bytes);
            let weights = Vec::from_iter(turn.weights.iter().map(|weight| weight.to_bits()));
            let seen =
                FxBuildHasher.hash_one((&self.bytes, &turn.choosers, &turn.options, weights));
            trial.steps.last_mut().expect("it has asked").code ^= stir(seen, 0);
            descend(trial);
        }
        if trial.grows && self.ticks == trial.steps.len() as u64 {
            trial.found = Some(self.seats(stage, turn));
        }
        let stream = Stream::new(round.seed, lane / BLOCK);
        let is_chosen = self.ticks < trial.steps.len() as u64;
        let mut prefers = self.follows
            && !is_chosen
            && trial::noise(stream, self.ticks) >> (lane % BLOCK) & 1 == 0;
        self.picks.clear();
        for at in 0..turn.choosers.len() {
            let (who, options) = (turn.choosers[at].who, turn.choosers[at].options.clone());
            if options.len() > 1 && !turn.choosers[at].is_die && std::mem::take(&mut prefers) {
                stage.engine.prefer(turn)?;
            }
            let number = |count| match is_chosen {
                true => trial.numbers.get(self.used + at).map_or(0, |number| number % count),
                false => {
                    let key = self
                        .keys
                        .entry(who)
                        .or_insert_with(|| draw::chooser_key(&stage.engine.value(who)));
                    stream.at(self.ticks, *key).below(lane, count)
                }
            };
            let pick = if options.len() > 1 {
                draw::weighted(&turn.weights[options.clone()], number)
            } else {
                0
            };
            self.picks.push(options.start + pick);
        }
        self.used += turn.choosers.len();
        (self.ticks, self.cascading) = (self.ticks + 1, self.cascading + u64::from(turn.settles));
        stage.engine.apply(turn, &self.picks).map(|()| End::Unplayed)
    }
}
