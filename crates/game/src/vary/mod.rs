//! Stated facts, with each of several values in turn.

mod axis;
mod edits;

pub(super) use axis::Axis;
pub use edits::Change;
pub(super) use edits::Edits;

use super::explore::{Exploration, Explore};
use super::setup::{Game, Host};
use super::solve::{Solution, Solve};
use crate::lang::{Program, World, is_out_of_memory, threads};
use crate::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The most combinations of the values of several facts.
const MOST_COMBINATIONS: usize = 10_000;

/// A fact of which one argument takes several values, such as `cost(fireball, 1..9)`.
///
/// The fact is timeless, or the start of some state. It may be stated in the rules or in a table.
/// Where columns are named, as in `card(smithy, cost: 1..3)`, those left out keep their values, and
/// so does any that is written `_`.
///
/// ```
/// use ludolog_game::{Game, Simulate, Vary};
///
/// let game = Game::compile(
///     "prize(gold, 1).  legal[n](you, dig).  over[n] :- does[n](you, dig).
///      score[n](you, Worth) :- prize(gold, Worth).",
/// )?;
/// let vary: Vary = "prize(gold, [5, 50])".parse()?;
/// let plays = game.varied(&vary, &vary.values()[1])?.simulate(&Simulate::new(10))?;
/// assert_eq!(plays.players[0].score.unwrap().mean, 50.0);
/// # Ok::<(), ludolog_game::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vary {
    pub(super) axes: Vec<Axis>,
    values: Vec<Value>,
}

impl std::str::FromStr for Vary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let axis: Axis = text.parse()?;
        Ok(Self { values: axis.values.clone(), axes: vec![axis] })
    }
}

impl Vary {
    /// Every combination of this and another. A value is then a list, with an item for each fact.
    pub fn and(mut self, other: Self) -> Result<Self> {
        if self.values.len() * other.values.len() > MOST_COMBINATIONS {
            let message = format!(
                "the varied facts are beyond the limit of {MOST_COMBINATIONS} combinations"
            );
            let error = Diagnostic::error(message).kind(ErrorKind::Limit);
            return Err(error.help_host("`Game::tune` searches among any number").into());
        }
        let pairs = self.values.iter().flat_map(|a| other.values.iter().map(move |b| (a, b)));
        self.values =
            pairs.map(|(a, b)| Value::list([self.parts(a), other.parts(b)].concat())).collect();
        self.axes.extend(other.axes);
        Ok(self)
    }

    /// The values, in the order written.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// For each fact a name, such as `cost(fireball)`, and its own values.
    pub fn knobs(&self) -> impl Iterator<Item = (String, &[Value])> {
        self.axes.iter().map(|axis| (axis.knob(), &axis.values[..]))
    }

    /// Each fact's part of a value.
    pub fn parts<'a>(&self, value: &'a Value) -> &'a [Value] {
        value.as_list().filter(|_| self.axes.len() > 1).unwrap_or(std::slice::from_ref(value))
    }

    /// The fact with one value in it, or a list of several. It has the arguments that were written,
    /// without their columns' names.
    pub fn fact(&self, value: &Value) -> Value {
        let facts =
            Vec::from_iter(self.axes.iter().zip(self.parts(value)).map(|(axis, it)| axis.fact(it)));
        <[Value; 1]>::try_from(facts).map_or_else(Value::list, |[only]| only)
    }

    /// The facts as they were written, with one value in them.
    pub fn text(&self, value: &Value) -> String {
        let facts =
            self.axes.iter().zip(self.parts(value)).map(|(axis, it)| axis.spelt(&it.to_string()));
        Vec::from_iter(facts).join(", ")
    }

    /// For each fact, the text of a `Vary` that has only its part of a value.
    #[doc(hidden)]
    pub fn pinned(&self, value: &Value) -> Vec<String> {
        self.axes.iter().zip(self.parts(value)).map(|(axis, it)| axis.pinned(it)).collect()
    }

    /// A copy of any world with one value in place of what varies. `host` is that of [`Game::with_host`].
    #[doc(hidden)]
    pub fn apply(&self, world: &World, host: Option<&Host>, value: &Value) -> Result<World> {
        let (parts, count) = (self.parts(value), self.axes.len());
        if parts.len() != count {
            return Err(Error::input(format!("`{value}` is not a list of {count} values")));
        }
        Edits::new(world, host, &self.axes)?.world(world, host, parts)
    }
}

impl Game {
    /// Lets the facts of host predicates vary. `host` is given some, and compiles the same rules with
    /// predicates that answer so.
    #[doc(hidden)]
    #[must_use]
    pub fn with_host(
        mut self,
        host: impl Fn(&[Value]) -> Result<Program> + Send + Sync + 'static,
    ) -> Self {
        self.host = Some(Arc::new(host));
        self
    }

    /// Explores the game with each value in turn, several at a time on its threads.
    pub fn explore_each(&self, vary: &Vary, options: &Explore) -> Vec<Result<Exploration>> {
        let work = |game: &Self, value: &_| game.varied(vary, value)?.explore(options);
        self.each(vary.values(), work, |found| found.stopped.as_ref())
    }

    /// Solves the game with each value in turn, several at a time on its threads.
    pub fn solve_each(&self, vary: &Vary, options: &Solve) -> Vec<Result<Solution>> {
        self.each(vary.values(), |game, value| game.varied(vary, value)?.solve(options), |_| None)
    }

    /// Threads share the limit on memory, and work that outgrows its share is done again with all of it.
    pub(super) fn each<V: Sync, T: Send>(
        &self,
        values: &[V],
        work: impl Fn(&Self, &V) -> Result<T> + Sync,
        stopped: fn(&T) -> Option<&Error>,
    ) -> Vec<Result<T>> {
        let next = AtomicUsize::new(0);
        let threads = self.threads(values.len() as u64);
        let shared = self.with_settings(|settings| {
            if threads > 1 {
                settings.threads = 1;
                settings.share_memory(threads);
            }
        });
        let run = |game: &Self, at: usize| self.go_on().and_then(|()| work(game, &values[at]));
        let parts = threads::run(threads, || {
            let own = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&at| at < values.len());
            Vec::from_iter(own.map(|at| (at, run(&shared, at))))
        });
        let done =
            BTreeMap::from_iter(parts.into_iter().flatten()).into_iter().map(|(at, done)| {
                let is_starved =
                    done.as_ref().map_or_else(Some, stopped).is_some_and(is_out_of_memory);
                if is_starved && threads > 1 { run(self, at) } else { done }
            });
        done.collect()
    }

    /// This game with one value in place of what varies. Its edges share the chance of a false one
    /// with those of the other values, and each of its plays rolls the same dice as with those.
    pub fn varied(&self, vary: &Vary, value: &Value) -> Result<Self> {
        let mut game =
            self.with_world(&vary.apply(self.world(), self.host.as_deref(), value)?)?;
        (game.is_varied, game.runs) = (true, self.runs.saturating_mul(vary.values.len()));
        Ok(game)
    }
}
