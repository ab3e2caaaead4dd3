//! Turns each relation of the catalog into a host predicate, and goals' values into ids.

use super::signature::{Argument, CRITERIA};
use super::{Datum, Given, Mode, Relation, Sort, catalog};
use crate::battle::{Battles, check_level};
use crate::facts::{Facts, Typing};
use crate::lang::{Call, Predicate};
use crate::{Error, Result, Value};
use std::sync::{Arc, LazyLock};

/// The stored relations, the derived ones and the battle predicates, for rules to call.
///
/// ```
/// use ludolog::lang::{Program, World};
/// use ludolog::{battle::Battles, bridge, facts::Facts};
///
/// let predicates = bridge::battle::predicates(&Battles::new(Facts::classic()));
/// let program = Program::builder().predicates(predicates).compile()?;
/// let mut world = World::new(&program);
/// let best = world.query::<String>("best_pokemon(charizard, 42, _, Best)")?.next();
/// assert_eq!(best.transpose()?.as_deref(), Some("golem"));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn predicates(battles: &Battles) -> Vec<Predicate> {
    let battles = battles.clone();
    lazy_predicates(move || Ok(battles))
}

/// As [`predicates`], but `load` runs only when one of them is first called.
pub(crate) fn lazy_predicates(
    load: impl FnOnce() -> Result<Battles> + Send + 'static,
) -> Vec<Predicate> {
    let battles = Arc::new(LazyLock::new(load));
    let predicate = |relation: &'static Relation| {
        let battles = Arc::clone(&battles);
        Predicate::new(&signature(relation), move |call| {
            answer(relation, LazyLock::force(&battles).as_ref().map_err(Error::clone)?, call)
        })
    };
    catalog().map(predicate).collect()
}

/// A result that holds names is declared `?`, so that a misspelt one can be seen and reported.
fn signature(relation: &Relation) -> String {
    let argument = |Argument { name, mode, sort }: &Argument| {
        let mark = match (mode, sort) {
            (Mode::In, _) => '+',
            (_, Sort::Int | Sort::Float | Sort::List(Sort::Int | Sort::Float)) => '-',
            _ => '?',
        };
        let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        format!("{mark}{}", words.collect::<String>())
    };
    let arguments: Vec<_> = relation.arguments.iter().map(argument).collect();
    format!("{}({})", relation.name, arguments.join(", "))
}

fn answer(relation: &Relation, battles: &Battles, call: &mut Call) -> Result<()> {
    let facts = battles.facts();
    let read = |(at, argument): (usize, &Argument)| {
        let reader = Reader { facts, suggests: call.is_written(at) };
        let datum = call.value(at).map(|value| reader.read(value, argument.sort));
        datum.transpose().map_err(|error| call.blame(at, error))
    };
    let given: Vec<_> = relation.arguments.iter().enumerate().map(read).collect::<Result<_>>()?;
    if let [Some(Datum::Trainer(one)), Some(Datum::Trainer(two)), ..] = given[..]
        && call.is_written(0)
        && let Some(mismatch) = battles.unequal_teams(one, two)
    {
        return Err(call.blame(1, mismatch.into()));
    }
    (relation.answer)(battles, Given(&given), &mut |row| {
        if given.iter().zip(row).any(|(given, found)| given.as_ref().is_some_and(|g| g != found)) {
            return Ok(());
        }
        call.answer_values(row.iter().map(|datum| datum.to_value(facts)))
    })
}

/// Resolves the names in one argument.
struct Reader<'a> {
    facts: &'a Facts,
    /// Whether an error will be shown, and so is worth a search for the nearest name.
    suggests: bool,
}

impl Reader<'_> {
    fn read(&self, value: &Value, sort: Sort) -> Result<Datum> {
        let (facts, chart) = (self.facts, self.facts.chart());
        let datum = match (sort, value) {
            (Sort::Species, Value::Symbol(name)) => {
                self.name(facts.get_species(name), || facts.find_species(name))?.map(Datum::Species)
            }
            (Sort::Trainer, Value::Symbol(name)) => {
                self.name(facts.get_trainer(name), || facts.find_trainer(name))?.map(Datum::Trainer)
            }
            (Sort::Type, Value::Symbol(name)) => {
                self.name(chart.get_type(name), || chart.find_type(name))?.map(Datum::Type)
            }
            (Sort::Criterion, Value::Symbol(name)) => {
                CRITERIA.iter().find(|known| known.0 == &**name).map(|c| Datum::Criterion(c.1))
            }
            (Sort::Level, _) => {
                whole(value).map(check_level).transpose()?.map(|l| Datum::Int(l.into()))
            }
            (Sort::Count | Sort::Int, _) => whole(value).map(Datum::Int),
            (Sort::Typing, Value::List(items)) => match self.read_all(items, Sort::Type)?[..] {
                [Datum::Type(only)] => Some(Datum::Typing(Typing::new(only, None))),
                [Datum::Type(first), Datum::Type(second)] if first != second => {
                    Some(Datum::Typing(Typing::new(first, Some(second))))
                }
                _ => None,
            },
            (Sort::List(&sort), Value::List(items)) => {
                Some(Datum::List(self.read_all(items, sort)?))
            }
            (Sort::Entry, Value::List(items)) if items.len() == 4 => {
                let name = vec![self.read(&items[0], Sort::Species)?];
                Some(Datum::List([name, self.read_all(&items[1..], Sort::Int)?].concat()))
            }
            _ => None,
        };
        datum.ok_or_else(|| Error::input(format!("expected {}, found `{value}`", expected(sort))))
    }

    fn read_all(&self, items: &[Value], sort: Sort) -> Result<Vec<Datum>> {
        items.iter().map(|item| self.read(item, sort)).collect()
    }

    fn name<T>(&self, known: Option<T>, explain: impl Fn() -> Result<T>) -> Result<Option<T>> {
        if known.is_none() && self.suggests { explain().map(Some) } else { Ok(known) }
    }
}

/// A whole number from 0, however it is written.
fn whole(value: &Value) -> Option<u64> {
    match *value {
        Value::Int(int) => int.try_into().ok(),
        Value::Float(float) => (float >= 0.0 && float.fract() == 0.0).then_some(float as u64),
        _ => None,
    }
}

fn expected(sort: Sort) -> &'static str {
    match sort {
        Sort::Species => "a species",
        Sort::Type => "a type",
        Sort::Trainer => "a trainer",
        Sort::Level => "a level (a whole number from 0)",
        Sort::Count | Sort::Int => "a whole number from 0",
        Sort::Float => "a number",
        Sort::Criterion => "`h`, `a` or `d`",
        Sort::Typing => "a list of one or two distinct types",
        Sort::List(_) => "a list",
        Sort::Entry => "`[Name, Hp, Attack, Defense]`",
    }
}
