//! What a hidden game must not do, and what it probably did not mean to.

use super::observer::Observer;
use crate::draw::{self, Dice};
use crate::lang::gdl::RANDOM;
use crate::play::label;
use crate::rules::Rules;
use crate::setup::Game;
use crate::state::{State, Turn};
use crate::term::nearest;
use crate::{Diagnostic, Result, Value};
use std::collections::BTreeSet;

/// Random plays look for the players: at least so many, and more while anything seems amiss.
const PLAYS: [u64; 2] = [8, 500];
/// All of them have at most so many ticks, and each so many.
const MOST_TICKS: u64 = 100_000;
const LONGEST: u64 = 2_000;

/// Whom some plays have shown.
#[derive(Default)]
struct Company {
    /// Those who had a move or a score, those who had a choice, and those who were told something.
    players: BTreeSet<Value>,
    choosers: BTreeSet<Value>,
    told: BTreeSet<Value>,
}

impl Company {
    fn strangers(&self) -> impl Iterator<Item = &Value> {
        self.told.difference(&self.players).filter(|who| who.as_symbol() != Some(RANDOM))
    }

    fn untold(&self) -> impl Iterator<Item = &Value> {
        self.choosers.difference(&self.told)
    }

    /// Plays at random, and counts the ticks.
    fn watch(&mut self, engine: &mut Rules, seed: u64, ticks: &mut u64) -> Result<()> {
        let (mut observer, mut dice) = (Observer::default(), Dice::new(seed));
        let (mut turn, mut picks, mut scores) = (Turn::default(), Vec::new(), Vec::new());
        observer.start(engine, seed)?;
        for _ in 0..LONGEST {
            *ticks += 1;
            std::mem::swap(&mut turn, &mut observer.turn);
            self.told.extend(observer.told.sees.iter().map(|it| engine.value(it.0)));
            picks.clear();
            for chooser in &turn.choosers {
                let (who, weights) =
                    (engine.value(chooser.who), &turn.weights[chooser.options.clone()]);
                picks.push(
                    chooser.options.start + draw::weighted(weights, |count| dice.below(count)),
                );
                if !chooser.is_die {
                    self.choosers.extend((weights.len() > 1).then(|| who.clone()));
                    self.players.insert(who);
                }
            }
            if turn.is_last() {
                break;
            }
            observer.play(engine, &turn, &picks)?;
        }
        engine.scores(&mut scores)?;
        self.players.extend(scores.iter().map(|it| engine.value(it.0)));
        Ok(())
    }
}

impl Game {
    /// Fails if a hidden game has a secret that no roll of `chance` has dealt, since whoever plays
    /// it from the start would then know that.
    pub(crate) fn expect_fair_deal(&self) -> Result<()> {
        let Some((source, span)) = self.world().program().hidden() else { return Ok(()) };
        if self.rules.is_seeded() {
            let message =
                "a hidden game that uses `random/3` or `shuffle` cannot be searched or solved";
            let error = source
                .error(span, message)
                .note("a player could not tell what else might have been rolled");
            let fix = "deal by `chance`, one card in each tick: `chance[n](deal(P), C, Left) :- needs[n](P), deck[n](C, Left).`, and read the card as `does[n](deal(P), C)`";
            return Err(error.help(fix).into());
        }
        match self.world().tick() {
            Some(tick @ 1..) => {
                let message = format!(
                    "this hidden game starts at tick {tick} of its world, so no view says what its players know"
                );
                let fix = "make the game of a world at its start, and go on by `Position::after`";
                Err(source.error(span, message).help(fix).into())
            }
            _ => Ok(()),
        }
    }

    /// Warns of what some random plays show to be amiss with `sees`.
    pub(crate) fn check_sees(&self) {
        if !self.names.is_hidden {
            return;
        }
        let (mut engine, mut company) = (Rules::clone(&self.rules), Company::default());
        let (mut plays, mut ticks, mut is_whole) = (0, 0, false);
        while plays < PLAYS[1] && ticks < MOST_TICKS && self.go_on().is_ok() {
            // What goes wrong in a play is for the work itself to report.
            is_whole |= company.watch(&mut engine, plays, &mut ticks).is_ok();
            plays += 1;
            let is_amiss = company.strangers().chain(company.untold()).next().is_some();
            if plays >= PLAYS[0] && !(is_amiss && is_whole) {
                break;
            }
        }
        let place = self.names.sees.and_then(|id| self.world().program().first_clause(id));
        if let Some((source, span)) = place.filter(|_| is_whole && self.go_on().is_ok()) {
            let names = Vec::from_iter(company.players.iter().map(label));
            let mut warnings = Vec::new();
            if let Some(who) = company.strangers().next().map(label) {
                let fix = match nearest(&who, names.iter().map(String::as_str)) {
                    Some(name) => format!("did you mean `{name}`?"),
                    None => format!("the players are `{}`", names.join("`, `")),
                };
                let message = format!("`sees` tells `{who}`, who is no player");
                let note = format!("it has no move and no score in {plays} random plays");
                warnings.push(source.warning(span, message).note(note).help(fix));
            }
            let untold = Vec::from_iter(company.untold().map(label)).join("` or `");
            if let Some((source, span)) =
                self.world().program().hidden().filter(|_| !untold.is_empty())
            {
                let message = format!("`sees` tells `{untold}` nothing in {plays} random plays");
                let fix = "a player knows only its own moves, unless a rule says more, as in `sees[n](Who, did(P, M)) :- does[n](P, M), player(P), player(Who).`";
                warnings.push(Diagnostic::warning(message).at(source, span).help(fix));
            }
            warnings.into_iter().for_each(|warning| self.notify(warning));
        }
    }
}
