//! The predicates of `library(text)`, which spell and read numbers as SWI-Prolog does.

use super::{Emit, Workspace};
use crate::Value;
use crate::eval::setup::Flow;
use crate::store::{View, Word};
use crate::vocabulary::Builtin;

/// The characters of a symbol, or of a number.
fn text_of(space: &mut impl Workspace, word: Word) -> Flow<Option<String>> {
    let text = match space.values().view(word) {
        View::Symbol(text) => Some(text.to_owned()),
        other => spelt(other),
    };
    let Some(text) = text else { return Ok(None) };
    // Text can double in every round, which would outrun the occasional check.
    space.expect_room(4 * text.len())?;
    space.spend(text.len() / 16)?;
    Ok(Some(text))
}

/// Gives a row with `view` in one place.
fn give<W: Workspace>(
    space: &mut W,
    row: &mut [Word],
    at: usize,
    view: View,
    emit: Emit<W>,
) -> Flow {
    row[at] = space.intern(view)?;
    emit(space, row)
}

/// Gives a row that ends in a text and, if that is only tested, one with the number that has this text.
fn give_text<W: Workspace>(
    space: &mut W,
    row: &mut [Word],
    text: &str,
    is_tested: bool,
    emit: Emit<W>,
) -> Flow {
    let last = row.len() - 1;
    give(space, row, last, View::Symbol(text), emit)?;
    match is_tested.then(|| number(text)).flatten() {
        Some(number) if spelt(number).as_deref() == Some(text) => {
            give(space, row, last, number, emit)
        }
        _ => Ok(()),
    }
}

pub(super) fn answers<W: Workspace>(
    space: &mut W,
    builtin: Builtin,
    row: &mut [Word],
    is_tested: bool,
    emit: Emit<W>,
) -> Flow {
    let given = row[usize::from(builtin == Builtin::NumberAtom)];
    let is_symbol = matches!(space.values().view(given), View::Symbol(_));
    let Some(text) = text_of(space, given)? else { return Ok(()) };
    let text = match builtin {
        Builtin::SubAtom => return parts_of_text(space, &text, row, is_tested, emit),
        Builtin::AtomLength => {
            return give(space, row, 1, View::Int(text.chars().count() as i64), emit);
        }
        Builtin::AtomNumber if is_symbol && let Some(number) = number(&text) => {
            return give(space, row, 1, number, emit);
        }
        Builtin::NumberAtom if !is_symbol => return give(space, row, 0, View::Symbol(&text), emit),
        Builtin::AtomNumber | Builtin::NumberAtom => None,
        Builtin::AtomConcat => text_of(space, row[1])?.map(|back| text + &back),
        Builtin::UpcaseAtom => Some(recased(&text, char::to_uppercase)),
        _ => Some(recased(&text, char::to_lowercase)),
    };
    text.map_or(Ok(()), |text| give_text(space, row, &text, is_tested, emit))
}

/// `sub_atom`. What is known narrows the search.
fn parts_of_text<W: Workspace>(
    space: &mut W,
    text: &str,
    row: &mut [Word],
    is_tested: bool,
    emit: Emit<W>,
) -> Flow {
    let edges: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let size = edges.len() as i64 - 1;
    let [before, length, after] = [1, 2, 3].map(|at| row[at].as_small());
    let part = (row[4] != Word::NONE).then(|| match space.values().view(row[4]) {
        View::Symbol(part) => part.to_owned(),
        other => spelt(other).unwrap_or_default(),
    });
    let length = length.or(part.as_ref().map(|part| part.chars().count() as i64));
    let before = before.or(length.zip(after).map(|(length, after)| size - length - after));
    let among = |one: Option<i64>, most: i64| match one {
        Some(one) => one.max(0)..=one.min(most),
        None => 0..=most,
    };
    for start in among(before, size) {
        for length in among(length.or(after.map(|after| size - start - after)), size - start) {
            space.spend(1 + length as usize / 16)?;
            let piece = &text[edges[start as usize]..edges[(start + length) as usize]];
            if part.as_ref().is_none_or(|part| part == piece) {
                for (at, int) in (1..).zip([start, length, size - start - length]) {
                    row[at] = space.intern(View::Int(int))?;
                }
                give_text(space, row, piece, is_tested, emit)?;
            }
        }
    }
    Ok(())
}

/// As in Prolog, each character changes by itself, and stays if it would become several.
fn recased<I: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> I) -> String {
    let one = |letter| Some(change(letter)).filter(|all| all.len() == 1)?.next();
    text.chars().map(|letter| one(letter).unwrap_or(letter)).collect()
}

/// A number's text.
fn spelt(number: View) -> Option<String> {
    match number {
        View::Int(int) => Some(int.to_string()),
        View::Float(float) if float.0.abs() < 1e15 => Some(Value::Float(float.0).to_string()),
        View::Float(float) => {
            let short = format!("{:e}", float.0);
            Some(short.replace('e', if short.contains('.') { "e+" } else { ".0e+" }))
        }
        _ => None,
    }
}

/// The number that all of `text` spells.
fn number(text: &str) -> Option<View<'static>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let magnitude = match (unsigned.split_at_checked(2), unsigned.split_once('\'')) {
        (Some(("0x", rest)), _) => digits(rest, 16),
        (Some(("0o", rest)), _) => digits(rest, 8),
        (Some(("0b", rest)), _) => digits(rest, 2),
        (Some(("0'", "''")), _) => Some('\''.into()),
        (Some(("0'", letter)), _) => letter.parse::<char>().ok().map(u64::from),
        (_, Some((radix, rest))) => match digits(radix, 10)? {
            radix @ 2..=36 => digits(rest, radix as u32),
            _ => None,
        },
        _ if unsigned.contains(['.', 'e', 'E']) => {
            let mut parts = unsigned.split(['e', 'E']).next()?.split('.');
            let plain =
                parts.all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit()));
            return text.parse().ok().filter(|it: &f64| plain && it.is_finite()).map(View::float);
        }
        _ => digits(unsigned, 10),
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    i64::try_from(sign * i128::from(magnitude?)).ok().map(View::Int)
}

/// The value of digits, which may be in groups, as in `1_000` or `1 000`.
fn digits(text: &str, radix: u32) -> Option<u64> {
    let text = text.replace("_ ", "_");
    text.split(['_', ' ']).all(|group| !group.is_empty()).then_some(())?;
    text.chars().filter(|letter| !matches!(letter, '_' | ' ')).try_fold(0_u64, |value, digit| {
        value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into())
    })
}
