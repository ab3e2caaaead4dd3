//! What the built-in parts of the language mean, for every engine: predicates, aggregates, structures
//! and templates. Arithmetic needs no more than values, and is in [`super::arithmetic`].

mod fold;
mod predicates;
mod random;
mod text;

pub(crate) use fold::{amount, fold, ranking};
pub(crate) use predicates::answers;
pub(crate) use random::{random, roll};

use super::arithmetic::{Failure, Operand};
use super::capped::Capped;
use super::setup::Flow;
use crate::Value;
use crate::rule::Shape;
use crate::settings::Settings;
use crate::store::{Values, View, Word};
use std::fmt::{self, Write};

/// The value of something that has at most one, or why it has no result.
pub(crate) type Answer = Result<Option<Word>, Failure>;

/// The one answer of a predicate that has at most one, or why it has no result.
pub(crate) type Outcome = Result<Option<Word>, &'static str>;

/// Takes one answer.
pub(crate) type Emit<'a, W> = &'a mut dyn FnMut(&mut W, &[Word]) -> Flow;

/// Where an engine keeps its values and counts its work. An error ends the work.
pub(crate) trait Workspace {
    fn values(&self) -> &Values;
    fn settings(&self) -> &Settings;
    fn intern(&mut self, view: View) -> Flow<Word>;
    /// Counts about so many rows visited.
    fn spend(&mut self, rows: usize) -> Flow;
    /// Counts work that visits no row.
    fn surcharge(&mut self, work: i64);
    /// Fails unless so many more bytes fit.
    fn expect_room(&self, bytes: usize) -> Flow;
}

#[inline]
pub(crate) fn word_of(space: &mut impl Workspace, operand: Operand) -> Flow<Word> {
    match operand {
        Operand::Int(int) => Word::small(int).map_or_else(|| space.intern(View::Int(int)), Ok),
        Operand::Float(float) => space.intern(View::float(float)),
        Operand::Other(word) => Ok(word),
    }
}

/// The list of `items` followed by those of `tail`, which is a list.
fn list(space: &mut impl Workspace, items: &[Word], tail: Word) -> Flow<Word> {
    space.spend(items.len())?;
    items.iter().rev().try_fold(tail, |tail, &head| space.intern(View::Cons(head, tail)))
}

/// The structure that has these parts.
#[inline]
pub(crate) fn build(
    space: &mut impl Workspace,
    shape: Shape,
    parts: &[Word],
) -> Flow<Result<Word, Failure>> {
    Ok(Ok(match (shape, parts) {
        (Shape::List, [.., tail]) if !space.values().is_list(*tail) => {
            return Ok(Err(Failure::new(
                "|",
                vec![space.values().export(*tail)],
                "a tail is a list",
            )));
        }
        (Shape::List, [items @ .., tail]) => list(space, items, *tail)?,
        (Shape::Compound(name), _) => space.intern(View::Compound(name, parts))?,
        _ => space.intern(View::Tuple(parts))?,
    }))
}

/// Sets `parts` to those of a value, and says whether it has this shape and so many of them.
#[inline]
pub(crate) fn take_apart(
    values: &Values,
    mut word: Word,
    shape: Shape,
    count: usize,
    parts: &mut Vec<Word>,
) -> bool {
    parts.clear();
    match (shape, values.view(word)) {
        (Shape::Tuple, View::Tuple(found)) => parts.extend(found),
        (Shape::Compound(name), View::Compound(other, found)) if name == other => {
            parts.extend(found);
        }
        (Shape::List, _) => {
            while parts.len() + 1 < count {
                let View::Cons(head, tail) = values.view(word) else { return false };
                parts.push(head);
                word = tail;
            }
            parts.push(word);
        }
        _ => return false,
    }
    parts.len() == count
}

/// The symbol that joins the text of some pieces.
pub(crate) fn template(space: &mut impl Workspace, pieces: &[Word]) -> Flow<Word> {
    let most = usize::try_from(space.settings().room() / 3).unwrap_or(usize::MAX);
    let mut out = Capped { text: String::new(), most };
    for &piece in pieces {
        let spelt = spell(&mut out, &space.values().export(piece));
        // Text can double in every round, which would outrun the occasional check.
        let bytes = if spelt.is_ok() { out.text.len() } else { most.saturating_add(1) };
        space.expect_room(bytes.saturating_mul(3))?;
    }
    space.surcharge(16 * pieces.len() as i64 + out.text.len() as i64 / 4);
    space.spend(out.text.len() / 64)?;
    space.intern(View::Symbol(&out.text))
}

fn spell(out: &mut Capped, value: &Value) -> fmt::Result {
    match value {
        Value::Symbol(symbol) => out.write_str(symbol),
        Value::Tuple(parts) => parts.iter().enumerate().try_for_each(|(at, part)| {
            out.write_str(if at > 0 { "&" } else { "" })?;
            spell(out, part)
        }),
        _ => write!(out, "{value}"),
    }
}
