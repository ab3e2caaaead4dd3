//! The effect that an aim names: a player's mean score with one fact of an event, less that without it.

use super::target::{NO_SHARE, VERY_FAR};
use crate::estimate::{self, Estimate};
use crate::figures::Simulation;
use crate::lang::Program;
use crate::tally::Tally;
use crate::term::{self, Term, TermKind};
use crate::watch::{EventFigures, Watch, fact, pooled_name};
use crate::{Diagnostic, Result, Source, Value};
use std::collections::BTreeSet;

pub struct Event {
    pub text: String,
    name: String,
    /// Its first column, unless the seats are pooled, and the others.
    pub who: Option<Value>,
    rest: Vec<Value>,
    value: f64,
}

impl Event {
    /// The event that a text names, if it is a whole fact. A key of a measure is one column short.
    pub fn read(text: &str, value: f64, program: &Program) -> Option<Self> {
        let source = Source::new("<aim>", text);
        let term = term::read_goal(&source).ok()?;
        let (name, args @ [first, rest @ ..]) = term.as_atom()? else { return None };
        let has = |arity| program.find(name, arity).is_some_and(|it| it.1.is_timed());
        let plain = |term: &Term| term.to_value(&source).ok();
        let who = match &first.kind {
            TermKind::Variable(name) if name == "_" => None,
            _ if has(args.len()) && !has(args.len() + 1) => Some(plain(first)?),
            _ => return None,
        };
        let rest = rest.iter().map(plain).collect::<Option<_>>()?;
        value.is_finite().then(|| Self { text: text.into(), name: name.into(), who, rest, value })
    }

    /// What is to be watched.
    pub fn relation(&self) -> String {
        format!("{}/{}", self.name, self.rest.len() + 1)
    }

    /// The first column of a fact that it covers.
    fn player<'a>(&self, relation: &str, row: &'a [Value]) -> Option<&'a Value> {
        let (who, rest) = row.split_first()?;
        (relation == self.name && rest == self.rest && self.is_of(who)).then_some(who)
    }

    pub fn is_of(&self, who: &Value) -> bool {
        self.who.as_ref().is_none_or(|own| own == who)
    }

    /// For each player that had it, the sum of its scores in those finished plays, and their number,
    /// each over the number of all plays.
    pub fn sums(&self, tally: &Tally, watch: &Watch) -> Vec<(Value, [f64; 2])> {
        let sums = tally.sightings.events.iter().filter_map(|((at, row), counts)| {
            let who = self.player(&watch.events[*at].name, row)?;
            let share = counts.scores.count() as f64 / tally.plays() as f64;
            Some((who.clone(), [estimate::mean(&counts.scores.samples())? * share, share]))
        });
        sums.collect()
    }

    /// How far it is missed, given such sums of the plays `with` it and of `all` that finished.
    pub fn miss(&self, with: [f64; 2], all: [f64; 2]) -> f64 {
        let without = [all[0] - with[0], all[1] - with[1]];
        match with[1].min(without[1]) > NO_SHARE {
            true => (with[0] / with[1] - without[0] / without[1] - self.value).abs(),
            false => VERY_FAR,
        }
    }

    /// Fails unless it is among the facts that any design has had, for one of the players.
    pub fn expect_among(
        &self,
        facts: &BTreeSet<(String, Vec<Value>)>,
        players: &[Value],
    ) -> Result<()> {
        let own = Vec::from_iter(facts.iter().filter_map(|(name, row)| self.player(name, row)));
        if own.iter().any(|who| players.contains(who)) {
            return Ok(());
        } else if let Some(who) = own.first() {
            let error = Diagnostic::error(format!(
                "`{}` has no effect on a score: `{who}` is no player",
                self.text
            ));
            return Err(error
                .help("an event's first column is the player whose score counts")
                .into());
        }
        let spelt = |(name, row): &(String, Vec<Value>)| match self.who {
            Some(_) => fact(name, row).to_string(),
            None => pooled_name(name, &row[1..]),
        };
        let names = Vec::from_iter(facts.iter().map(spelt));
        let error = Diagnostic::error(format!("no play had `{}`", self.text));
        Err(error.suggest(&self.text, names.iter().map(String::as_str)).into())
    }

    /// Its effect, as a simulation gives it. One seat has nothing to be pooled with.
    pub fn figure(&self, found: &Simulation) -> Option<Estimate> {
        let is_pool = |it: &&EventFigures| it.relation == self.name && it.row == self.rest;
        let is_own = |it: &&EventFigures| self.player(&it.relation, &it.row).is_some();
        match self.who.is_none() && found.players.len() > 1 {
            true => found.pooled.iter().find(is_pool)?.effect,
            false => found.events.iter().filter(is_own).find_map(|it| it.effect),
        }
    }
}
