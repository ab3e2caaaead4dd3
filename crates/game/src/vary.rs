//! One stated fact, with each of several values in turn.

use super::explore::{Exploration, Explore};
use super::setup::Game;
use super::solve::{Solution, Solve};
use crate::lang::{World, is_out_of_memory, threads};
use crate::term::{self, Span, Term, TermKind};
use crate::{Diagnostic, Error, Result, Source, Value};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The most values for one fact.
const MAX_VALUES: usize = 1_000;

const USAGE: &str = "write a fact with one range of integers or one list, such as \
    `cost(fireball, 1..9)` or `odds(crit, [0.1, 0.25])`";

/// A fact of which one argument takes several values, such as `cost(fireball, 1..9)`.
///
/// The fact is timeless, or the start of some state. It may be stated in the rules or in a table.
/// Where columns are named, as in `card(smithy, cost: 1..3)`, those left out keep their values.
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
    name: String,
    source: Source,
    atom: Term,
    /// In the order written.
    args: Vec<Argument>,
    values: Vec<Value>,
}

#[derive(Clone, Debug)]
struct Argument {
    column: Option<String>,
    /// The place of its value.
    span: Span,
    /// `None` for the one that varies.
    value: Option<Value>,
}

impl Argument {
    fn or<'a>(&'a self, varied: &'a Value) -> &'a Value {
        self.value.as_ref().unwrap_or(varied)
    }
}

impl std::str::FromStr for Vary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong =
            |why: &str| Diagnostic::error(format!("cannot vary `{text}`: {why}")).help(USAGE);
        let range = text.match_indices("..").find_map(|(at, _)| range_at(text, at));
        let source = Source::new("<vary>", range.as_ref().map_or(text, |range| &range.0));
        let term = term::read_goal(&source).map_err(|_| wrong("it is not such a fact"))?;
        let atom = match &term.kind {
            TermKind::Timed(atom, tick) if matches!(tick.kind, TermKind::Int(0)) => atom,
            _ => &term,
        };
        let (name, written) = atom.as_atom().ok_or_else(|| wrong("it is not such a fact"))?;
        let (mut args, mut values) = (Vec::new(), Vec::new());
        for arg in written {
            let (column, arg) = match &arg.kind {
                TermKind::Operator(":", sides) => {
                    (sides[0].as_symbol().map(str::to_owned), &sides[1])
                }
                _ => (None, arg),
            };
            let varied = match (&arg.kind, &range) {
                (TermKind::Variable(name), Some((_, low, high))) if name == "__Varied" => {
                    Some((*low..=*high).take(MAX_VALUES + 1).map(Value::Int).collect())
                }
                (TermKind::List(..), None) => arg.to_value(&source)?.as_list().map(<[_]>::to_vec),
                _ => None,
            };
            let plain = || {
                arg.to_value(&source).map_err(|_| wrong("its other arguments must be plain values"))
            };
            args.push(Argument {
                column,
                span: arg.span,
                value: varied.is_none().then(plain).transpose()?,
            });
            values.extend(varied);
        }
        match <[Vec<Value>; 1]>::try_from(values) {
            Err(_) => Err(wrong("exactly one argument has to vary").into()),
            Ok([values]) if values.is_empty() => Err(wrong("it has no values").into()),
            Ok([values]) if values.len() > MAX_VALUES => {
                Err(Error::limit(format!("`{text}` is beyond the limit of {MAX_VALUES} values")))
            }
            Ok([values]) => {
                Ok(Self { name: name.to_owned(), source, atom: atom.clone(), args, values })
            }
        }
    }
}

/// The text with a variable in place of the range whose `..` is at `at`, and the range's ends.
fn range_at(text: &str, at: usize) -> Option<(String, i64, i64)> {
    let in_number = |c: char| c.is_ascii_digit() || c == '-' || c == ' ';
    let (before, after) = (&text[..at], text[at + 2..].trim_start_matches('='));
    let (head, tail) = (before.trim_end_matches(in_number), after.trim_start_matches(in_number));
    let [low, high] = [&before[head.len()..], &after[..after.len() - tail.len()]];
    Some((format!("{head} __Varied {tail}"), low.trim().parse().ok()?, high.trim().parse().ok()?))
}

impl Vary {
    /// The values, in the order written.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The fact with one value in it. It has the arguments that were written, without their columns' names.
    pub fn fact(&self, value: &Value) -> Value {
        Value::compound(&self.name, self.args.iter().map(|arg| arg.or(value).clone()))
    }

    /// The fact as it was written, with one value in it.
    pub fn text(&self, value: &Value) -> String {
        self.spelt(&value.to_string())
    }

    fn spelt(&self, varied: &str) -> String {
        let args = Vec::from_iter(self.args.iter().map(|Argument { column, value, .. }| {
            let column = column.as_ref().map(|column| format!("{column}: ")).unwrap_or_default();
            column + &value.as_ref().map_or(varied.into(), Value::to_string)
        }));
        format!("{}({})", Value::from(&*self.name), args.join(", "))
    }

    /// For each column of the relation, the argument that was written for it.
    fn columns(&self, world: &World) -> Result<Vec<Option<&Argument>>> {
        let mut atom = self.atom.clone();
        world.program().arrange_columns(&self.source, &mut atom)?;
        Ok(atom.children().map(|it| self.args.iter().find(|arg| arg.span == it.span)).collect())
    }

    /// The one fact of a world that this stands for.
    fn original(
        &self,
        world: &World,
        relation: &str,
        columns: &[Option<&Argument>],
    ) -> Result<Vec<Value>> {
        let mut world = world.clone();
        let signature = world.program().relation(relation)?;
        if signature.is_timed() && !signature.is_state() {
            let error = Diagnostic::error(format!("`{relation}` has ticks, and is not state"));
            return Err(error
                .help("state the value in a fact without a tick, and vary that")
                .into());
        } else if signature.is_state() && world.tick().is_none() {
            world.settings_mut().lenient = true;
            world.step()?;
        }
        let same = |(arg, value): (&Option<&Argument>, &Value)| {
            let equal = |arg: &Value| arg.as_number().is_some_and(|n| Some(n) == value.as_number());
            arg.and_then(|arg| arg.value.as_ref()).is_none_or(|arg| arg == value || equal(arg))
        };
        let (mut rows, mut found) = (world.facts::<()>(relation)?, Vec::new());
        while let Some(row) = rows.next_row() {
            if columns.iter().zip(row).all(same) {
                found.push(row.to_vec());
            }
        }
        let shown = self.spelt("_");
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => Err(Error::input(format!("no fact matches `{shown}`, so there is none to vary"))),
            count => Err(Error::input(format!("{count} facts match `{shown}`; only one can vary"))),
        }
    }
}

impl Game {
    /// Explores the game with each value in turn, several at a time on its threads.
    pub fn explore_each(&self, vary: &Vary, options: &Explore) -> Vec<Result<Exploration>> {
        self.each(vary, |game| game.explore(options), |found| found.stopped.as_ref())
    }

    /// Solves the game with each value in turn, several at a time on its threads.
    pub fn solve_each(&self, vary: &Vary, options: &Solve) -> Vec<Result<Solution>> {
        self.each(vary, |game| game.solve(options), |_| None)
    }

    /// Threads share the limit on memory, and work that outgrows its share is done again with all of it.
    fn each<T: Send>(
        &self,
        vary: &Vary,
        work: impl Fn(&Self) -> Result<T> + Sync,
        stopped: fn(&T) -> Option<&Error>,
    ) -> Vec<Result<T>> {
        let (values, next) = (vary.values(), AtomicUsize::new(0));
        let threads = self.threads(values.len() as u64);
        let shared = self.with_settings(|settings| {
            if threads > 1 {
                settings.threads = 1;
                settings.share_memory(threads);
            }
        });
        let run = |game: &Self, at: usize| {
            self.go_on().and_then(|()| work(&game.varied(vary, &values[at])?))
        };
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

    /// This game with one value in place of the fact that varies. Its edges share the chance of
    /// a false one with those of the other values.
    pub fn varied(&self, vary: &Vary, value: &Value) -> Result<Self> {
        let (mut world, columns) = (self.world().clone(), vary.columns(self.world())?);
        let relation = format!("{}/{}", vary.name, columns.len());
        let original = vary.original(&world, &relation, &columns)?;
        if !world.remove(&relation, &original)? && !world.program().relation(&relation)?.is_state()
        {
            let fact = Value::compound(&vary.name, original);
            let error =
                Diagnostic::error(format!("`{fact}` is derived by a rule, so it cannot vary"));
            return Err(error.help("vary a fact that the rule reads").into());
        }
        let row =
            columns.iter().zip(&original).map(|(arg, old)| arg.map_or(old, |it| it.or(value)));
        world.insert(&relation, Vec::from_iter(row))?;
        let mut game = self.with_world(&world)?;
        game.runs = self.runs.saturating_mul(vary.values.len());
        Ok(game)
    }
}
