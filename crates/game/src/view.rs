//! All that one player knows of a play.

use super::rules::Rules;
use super::state::{State, Token, Turn};
use crate::{Result, Value};
use serde::Serialize;
use std::fmt::{self, Display};

/// All that a player knows of a play, besides the rules and the timeless facts.
///
/// [`Position::view`](crate::Position::view) gives one. It holds no secret, so a server can send
/// it to its player, and [`Game::opponent`](crate::Game::opponent) needs nothing else. It prints
/// as facts: `sees[1](card(king)) legal[2](bet, check) does[3](bet)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The player.
    #[serde(rename = "player")]
    pub who: Value,
    /// Every tick from the start.
    pub ticks: Vec<Seen>,
}

/// What a player knows of one tick.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Seen {
    /// Its number.
    pub tick: u64,
    /// The player's own move into it.
    pub did: Option<Value>,
    /// What `sees` tells the player, in the total order. In a game that is not hidden, that is
    /// `did(Who, Move)` for each roll, and for each move of another.
    pub sees: Vec<Value>,
    /// What the player may do next, in the total order.
    pub legal: Vec<Value>,
}

/// What all players are told of one tick, each part as pairs of a player and a value.
#[derive(Clone, Default)]
pub(super) struct Told {
    pub tick: u64,
    pub done: Vec<(Token, Token)>,
    pub sees: Vec<(Token, Token)>,
    pub legal: Vec<(Token, Token)>,
}

impl Told {
    /// Reads an engine's tick, which offers `turn`. What was `done` is left to the caller.
    #[inline]
    pub fn read(&mut self, engine: &mut Rules, turn: &Turn) -> Result<()> {
        self.tick = engine.tick();
        self.offer(turn);
        engine.sees(&mut self.sees)
    }

    #[inline]
    pub fn offer(&mut self, turn: &Turn) {
        self.legal.clear();
        for player in turn.choosers.iter().filter(|it| !it.is_die) {
            let moves = turn.options[player.options.clone()].iter();
            self.legal.extend(moves.map(|&it| (player.who, it)));
        }
    }
}

impl View {
    pub(super) fn new(who: Value) -> Self {
        Self { who, ticks: Vec::new() }
    }

    /// The player's legal moves in the latest tick.
    pub fn moves(&self) -> &[Value] {
        self.ticks.last().map_or(&[], |seen| &seen.legal)
    }

    /// Adds the player's part of a tick.
    pub(super) fn add(&mut self, engine: &Rules, told: &Told) {
        let is_own = |pair: &&(Token, Token)| engine.value(pair.0) == self.who;
        let own = |pairs: &[(Token, Token)]| {
            Vec::from_iter(pairs.iter().filter(is_own).map(|pair| engine.value(pair.1)))
        };
        let mut sees = own(&told.sees);
        if !engine.is_hidden() {
            let others = told.done.iter().filter(|pair| !is_own(pair));
            let did = |&(who, what)| Value::compound("did", [who, what].map(|it| engine.value(it)));
            sees.extend(others.map(did));
        }
        sees.sort();
        let (did, legal) = (own(&told.done).pop(), own(&told.legal));
        self.ticks.push(Seen { tick: told.tick, did, sees, legal });
    }
}

impl Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut facts = Vec::new();
        for Seen { tick, did, sees, legal } in &self.ticks {
            facts.extend(did.iter().map(|what| format!("does[{tick}]({what})")));
            facts.extend(sees.iter().map(|what| format!("sees[{tick}]({what})")));
            if !legal.is_empty() {
                let moves = Vec::from_iter(legal.iter().map(Value::to_string));
                facts.push(format!("legal[{tick}]({})", moves.join(", ")));
            }
        }
        f.write_str(&facts.join(" "))
    }
}
