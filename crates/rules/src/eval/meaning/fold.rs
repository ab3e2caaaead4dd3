//! What an aggregate makes of its matches.
//!
//! [`fold`] is the definition. The quicker ways, which keep totals or best matches or make gates of
//! them, add up each match's [`amount`] and order matches by [`ranking`].

use super::{Answer, Workspace, list, word_of};
use crate::eval::arithmetic::{Failure, NOT_A_NUMBER, OVERFLOW, Operand};
use crate::eval::setup::Flow;
use crate::store::{Values, Word};
use crate::vocabulary::Function;
use std::cmp::Ordering;

/// The answer for `count` matches. `items` has the value of each, after its key if it is `keyed`. They
/// are not needed for a count, nor for a sum or a mean of integers whose total is `known`.
pub(crate) fn fold(
    space: &mut impl Workspace,
    function: Function,
    keyed: bool,
    items: &mut [Word],
    count: usize,
    known: Option<i128>,
) -> Flow<Answer> {
    let values = space.values();
    let order = |a: &Word, b: &Word| values.compare(*a, *b);
    let answer = match function {
        _ if keyed => {
            let pairs = items.as_chunks_mut().0;
            let ranking = |a: &[Word; 2], b: &[Word; 2]| ranking(function, a, b, values);
            if function == Function::List {
                pairs.sort_unstable_by(ranking);
                let items: Vec<_> = pairs.iter().map(|[_, value]| *value).collect();
                Some(list(space, &items, Word::NIL)?)
            } else {
                pairs.iter().copied().min_by(ranking).map(|[_, value]| value)
            }
        }
        Function::Count => Some(word_of(space, Operand::Int(count as i64))?),
        Function::Min => items.iter().copied().min_by(order),
        Function::Max => items.iter().copied().max_by(order),
        Function::Mean if count == 0 => None,
        Function::Sum | Function::Mean => match total(function, items, count, known, values) {
            Ok(total) => Some(word_of(space, total)?),
            Err(failure) => return Ok(Err(failure)),
        },
        Function::List => {
            items.sort_unstable_by(order);
            Some(list(space, items, Word::NIL)?)
        }
    };
    Ok(Ok(answer))
}

/// What a match with this value adds to a count, a sum or a mean, if it is an integer. Only such
/// totals are the same in any order.
#[inline]
pub(crate) fn amount(function: Function, value: Word, values: &Values) -> Option<i128> {
    if function == Function::Count {
        return Some(1);
    }
    if let Operand::Int(int) = Operand::of(value, values) { Some(int.into()) } else { None }
}

/// Orders pairs of a key and a value, the wanted one first. A tie goes to the first value,
/// whichever end of the keys is wanted.
#[inline]
pub(crate) fn ranking(
    function: Function,
    &[k, x]: &[Word; 2],
    &[l, y]: &[Word; 2],
    values: &Values,
) -> Ordering {
    let keys = if function == Function::Max { values.compare(l, k) } else { values.compare(k, l) };
    keys.then_with(|| values.compare(x, y))
}

/// A sum or a mean of `count` values: the items, unless they are integers of a `known` total.
/// Integers add exactly; once there is a float, all add as floats, in order.
fn total(
    function: Function,
    items: &mut [Word],
    count: usize,
    known: Option<i128>,
    values: &Values,
) -> Result<Operand, Failure> {
    let fail = |operands, reason| Failure::new(function.name(), operands, reason);
    let integer = |&word: &Word| amount(Function::Sum, word, values);
    let sum = match known.or_else(|| items.iter().map(integer).sum()) {
        Some(sum) if function == Function::Sum => {
            return i64::try_from(sum).map(Operand::Int).map_err(|_| fail(vec![], OVERFLOW));
        }
        Some(sum) => sum as f64,
        None => {
            items.sort_unstable_by(|a, b| values.compare(*a, *b));
            items.iter().try_fold(0.0, |sum, &word| match Operand::of(word, values).float() {
                Some(float) => Ok(sum + float),
                None => Err(fail(vec![values.export(word)], NOT_A_NUMBER)),
            })?
        }
    };
    let divisor = if function == Function::Mean { count as f64 } else { 1.0 };
    Operand::finite(sum / divisor).map_err(|reason| fail(vec![], reason))
}
