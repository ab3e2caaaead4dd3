//! A play: what was done in each tick, as a rule file or as JSON.

use super::engine::Engine;
use super::state::Token;
use crate::lang::drive::is_arithmetic;
use crate::term::write_symbol;
use crate::{Error, Value};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::fmt::{self, Display, Write};

/// The moves and rolls of each tick from a game's start.
///
/// It prints as a rule file, which replays it beside the game's rules. In JSON it is a list with an
/// object for each tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// For each tick, who did what: the players and then the dice.
    pub ticks: Vec<Vec<(Value, Value)>>,
    /// The number of the tick before the first of those.
    pub start: u64,
    /// The seed that it needs, if the rules use `random/3`.
    pub seed: Option<u64>,
    /// How many of its ticks belong to cascades.
    #[doc(hidden)]
    pub cascading: u64,
    /// The names and arities that the game's rules read as functions.
    pub(super) computed: Vec<(String, usize)>,
}

impl Play {
    /// A play of these ticks from tick 0, for [`Game::replay`](crate::Game::replay).
    pub fn new(ticks: Vec<Vec<(Value, Value)>>) -> Self {
        Self { ticks, ..Self::default() }
    }

    /// The number of its ticks, without those of cascades.
    pub fn length(&self) -> u64 {
        (self.ticks.len() as u64).saturating_sub(self.cascading)
    }

    pub(super) fn push(
        &mut self,
        engine: &impl Engine,
        done: impl Iterator<Item = (Token, Token)>,
    ) {
        self.ticks.push(done.map(|(who, what)| (engine.value(who), engine.value(what))).collect());
    }

    /// A value as a timed fact holds it. There is no way to write one that would be read as a call.
    #[doc(hidden)]
    pub fn spelt(&self, value: &Value) -> Option<String> {
        let all = |parts: &[Value]| {
            Some(parts.iter().map(|part| self.spelt(part)).collect::<Option<Vec<_>>>()?.join(", "))
        };
        let is_call = |name: &str, arity| {
            is_arithmetic(name, arity)
                || self.computed.iter().any(|it| (&*it.0, it.1) == (name, arity))
        };
        let mut text = String::new();
        match value {
            // Without quotes, it would be the tick or a function's value.
            Value::Symbol(name) if &**name == "n" || is_call(name, 0) => match value.to_string() {
                quoted if quoted.starts_with('\'') => text.write_str(&quoted),
                bare => write!(text, "'{bare}'"),
            },
            Value::List(items) => write!(text, "[{}]", all(items)?),
            Value::Tuple(parts) => write!(text, "<{}>", all(parts)?),
            Value::Compound(name, args) if is_call(name, args.len()) => return None,
            Value::Compound(name, args) => {
                write_symbol(&mut text, name).ok()?;
                write!(text, "({})", all(args)?)
            }
            _ => write!(text, "{value}"),
        }
        .ok()?;
        Some(text)
    }
}

impl Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.ticks.iter().all(Vec::is_empty) {
            return writeln!(f, ":- dynamic does[n]/2.");
        }
        for (tick, done) in (self.start + 1..).zip(&self.ticks) {
            for (who, what) in done {
                if let (Some(who), Some(what)) = (self.spelt(who), self.spelt(what)) {
                    writeln!(f, "does[{tick}]({who}, {what}).")?;
                    continue;
                }
                // Such a move can only be picked out by its text.
                let [who, what] = [who, what].map(|value| match value {
                    Value::Symbol(_) => self.spelt(value).expect("a symbol can be written"),
                    _ => Value::from(value.to_string()).to_string(),
                });
                writeln!(
                    f,
                    "does[{tick}](W, M) :- legal[n-1](W, M), \"{{W}}\" == {who}, \"{{M}}\" == {what}."
                )?;
            }
        }
        Ok(())
    }
}

/// A player as the key of a JSON object, or as the command line names one.
#[doc(hidden)]
pub fn label(who: &Value) -> String {
    who.as_symbol().map_or_else(|| who.to_string(), str::to_owned)
}

/// Pairs that make a JSON object with a key for each player.
pub(super) struct ByPlayer<I>(pub I);

impl<'a, V: Serialize, I: Iterator<Item = (&'a Value, V)> + Clone> Serialize for ByPlayer<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone().map(|(who, value)| (label(who), value)))
    }
}

impl Serialize for Play {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ticks = self.ticks.iter();
        serializer
            .collect_seq(ticks.map(|done| ByPlayer(done.iter().map(|(who, what)| (who, what)))))
    }
}

/// A play that breaks a `never`, a key or a type in its last tick, or meets arithmetic without a
/// result there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Violation {
    /// What is broken, and where.
    pub error: Error,
    /// The way there.
    pub play: Play,
}

impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let first = &self.error.diagnostics()[0];
        let place = first.place().map(|(file, line, column)| format!("{file}:{line}:{column}: "));
        let mut fields = serializer.serialize_struct("Violation", 3)?;
        fields.serialize_field("message", &(place.unwrap_or_default() + first.message()))?;
        fields.serialize_field("play", &self.play)?;
        self.play.seed.iter().try_for_each(|seed| fields.serialize_field("seed", seed))?;
        fields.end()
    }
}
