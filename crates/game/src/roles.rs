//! Holds the positions of a game in GDL to what that language asks of its roles.

use super::engine::Engine;
use super::setup::Game;
use super::state::{Token, Turn};
use crate::lang::gdl::{Flaw, RANDOM};
use crate::{Diagnostic, Value};
use std::collections::BTreeMap;

/// One flaw can show with any number of values, and a few make the point.
const MOST_FLAWS: usize = 10;

pub(super) struct Roles {
    /// None, unless the game is in GDL.
    all: Vec<Value>,
    /// Each with the depth at which it first showed.
    flaws: BTreeMap<Flaw, u64>,
}

impl Roles {
    pub fn of(game: &Game) -> Self {
        let read = || game.world().clone().facts("role/1").and_then(|roles| roles.into_vec()).ok();
        let all = game.names.is_gdl.then(read).flatten();
        Self { all: all.unwrap_or_default(), flaws: BTreeMap::new() }
    }

    /// Looks at a position. `scores` are its own if it is an ending.
    pub fn review(
        &mut self,
        engine: &impl Engine,
        turn: &Turn,
        scores: &[(Token, f64)],
        depth: u64,
    ) {
        if self.all.is_empty() || (!turn.over && turn.choosers.len() == self.all.len()) {
            return;
        }
        let mut note = |flaw| {
            if self.flaws.len() < MOST_FLAWS {
                self.flaws.entry(flaw).or_insert(depth);
            }
        };
        for role in &self.all {
            let is_role = |who: Token| engine.value(who) == *role;
            if !turn.over {
                if !turn.choosers.iter().any(|chooser| is_role(chooser.who)) {
                    note(Flaw::NoMove(role.clone()));
                }
            } else if let Some(&(_, score)) = scores.iter().find(|(who, _)| is_role(*who)) {
                Flaw::of_goal(Value::Int(score as i64)).into_iter().for_each(&mut note);
            } else if role.as_symbol() != Some(RANDOM) {
                note(Flaw::NoGoal(role.clone()));
            }
        }
    }

    /// What was found, unless the text alone showed it.
    pub fn warnings(self, game: &Game) -> impl Iterator<Item = Diagnostic> {
        let known =
            if self.flaws.is_empty() { Vec::new() } else { game.world().program().warnings() };
        let found = self.flaws.into_iter().map(|(flaw, depth)| {
            flaw.warning().note(format!("that is first so in a position at depth {depth}"))
        });
        found.filter(move |warning| known.iter().all(|other| other.message() != warning.message()))
    }
}
