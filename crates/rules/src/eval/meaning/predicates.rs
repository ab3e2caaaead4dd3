//! The built-in predicates, but for `between`, which each engine makes a loop of.
//!
//! An argument of the wrong kind just has no answer. Each predicate lists whole rows, and the engine
//! drops those that disagree with what is known. So giving a `?` argument only narrows the answers.

use super::random::{bits_of, pick, random, shuffle};
use super::{Emit, Outcome, Workspace, list, text, word_of};
use crate::eval::arithmetic::{Failure, Operand};
use crate::eval::setup::Flow;
use crate::store::{View, Word};
use crate::vocabulary::{Builtin, Library, Operator};

/// Gives each answer for the arguments in `row`, of which the open ones are [`Word::NONE`]. `member`
/// gives an item as often as the list has it. `tests_text` is the literal's.
#[inline]
pub(crate) fn answers<W: Workspace>(
    space: &mut W,
    builtin: Builtin,
    row: &mut [Word],
    tests_text: bool,
    emit: Emit<W>,
) -> Flow<Result<(), Failure>> {
    let outcome = match builtin {
        Builtin::Member | Builtin::Nth0 | Builtin::Nth1 => {
            return items(space, builtin, row, emit).map(Ok);
        }
        Builtin::Select => return select(space, row, emit).map(Ok),
        Builtin::X | Builtin::Y | Builtin::Z => Ok(match space.values().view(row[0]) {
            View::Tuple(parts) => parts.get(builtin as usize - Builtin::X as usize).copied(),
            _ => None,
        }),
        Builtin::Random => {
            let bits = bits_of(space, row[0]);
            random(space, bits, row[1])?
        }
        _ if builtin.library() == Some(Library::Text) => {
            return text::answers(space, builtin, row, tests_text, emit).map(Ok);
        }
        _ => on_list(space, builtin, row)?,
    };
    let last = row.len() - 1;
    match outcome {
        Ok(Some(word)) => row[if builtin == Builtin::Memberchk { 0 } else { last }] = word,
        Ok(None) => return Ok(Ok(())),
        Err(reason) => {
            let given = row[..last].iter().map(|&word| space.values().export(word));
            return Ok(Err(Failure::new(builtin.name(), given.collect(), reason)));
        }
    }
    emit(space, row).map(Ok)
}

fn on_list(space: &mut impl Workspace, builtin: Builtin, args: &[Word]) -> Flow<Outcome> {
    let second = matches!(builtin, Builtin::Pick | Builtin::Shuffle | Builtin::Memberchk);
    let whole = args[usize::from(second)];
    if !space.values().is_list(whole) {
        return Ok(Ok(None));
    }
    let mut items: Vec<_> = space.values().items(whole).collect();
    space.spend(items.len())?;
    let mut tail = Word::NIL;
    match builtin {
        Builtin::Length => return Ok(Ok(Some(space.intern(View::Int(items.len() as i64))?))),
        Builtin::Last => return Ok(Ok(items.last().copied())),
        Builtin::Memberchk => return Ok(Ok(items.into_iter().find(|&item| item == args[0]))),
        Builtin::Pick => {
            let bits = bits_of(space, args[0]);
            return Ok(pick(space.values(), bits, &items));
        }
        Builtin::SumList => {
            let add = |sum, &item| Operator::Add.apply(sum, Operand::of(item, space.values()));
            return match items.iter().try_fold(Operand::Int(0), add) {
                Ok(sum) => Ok(Ok(Some(word_of(space, sum)?))),
                Err(reason) => Ok(Err(reason)),
            };
        }
        Builtin::Append if !space.values().is_list(args[1]) => return Ok(Ok(None)),
        Builtin::Append => tail = args[1],
        Builtin::Reverse => items.reverse(),
        Builtin::Msort => items.sort_unstable_by(|&a, &b| space.values().compare(a, b)),
        Builtin::Shuffle => shuffle(bits_of(space, args[0]), &mut items),
        _ => unreachable!("the others take no list"),
    }
    Ok(Ok(Some(list(space, &items, tail)?)))
}

/// `member`, `nth0` and `nth1`.
fn items<W: Workspace>(space: &mut W, builtin: Builtin, row: &mut [Word], emit: Emit<W>) -> Flow {
    let (mut rest, mut index) = (row[1], i64::from(builtin == Builtin::Nth1));
    while let View::Cons(item, tail) = space.values().view(rest) {
        space.spend(1)?;
        match row {
            [own, _] => *own = item,
            _ => (row[0], row[2]) = (space.intern(View::Int(index))?, item),
        }
        emit(space, row)?;
        (rest, index) = (tail, index + 1);
    }
    Ok(())
}

/// `select`, which has an answer for each position in the list.
fn select<W: Workspace>(space: &mut W, row: &[Word], emit: Emit<W>) -> Flow {
    let (mut before, mut after) = (Vec::new(), row[1]);
    while let View::Cons(item, tail) = space.values().view(after) {
        space.spend(1)?;
        // Taking out either of two equal neighbours leaves the same list.
        if before.last() != Some(&item) && [item, Word::NONE].contains(&row[0]) {
            let others = list(space, &before, tail)?;
            emit(space, &[item, row[1], others])?;
        }
        before.push(item);
        after = tail;
    }
    Ok(())
}
