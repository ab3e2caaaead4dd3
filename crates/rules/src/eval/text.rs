//! The predicates of `library(text)`, which spell and read numbers as SWI-Prolog does.

use super::machine::Machine;
use super::setup::Flow;
use crate::Value;
use crate::plan::{CallSite, Op};
use crate::store::{View, Word};
use crate::vocabulary::Builtin;

impl<'a> Machine<'a> {
    /// The characters of a symbol, or of a number.
    fn text(&mut self, word: Word) -> Flow<Option<String>> {
        let text = match self.values.view(word) {
            View::Symbol(text) => Some(text.to_owned()),
            other => spelt(other),
        };
        let Some(text) = text else { return Ok(None) };
        // Text can double in every round, which would outrun the occasional check.
        self.setup.budget.check_size(self.setup.clause, &self.values, 0, 4 * text.len())?;
        self.spend(text.len() / 16)?;
        Ok(Some(text))
    }

    /// Goes on with `view` in one of a call's arguments.
    fn give(&mut self, call: &CallSite, at: usize, view: View, rest: &'a [Op]) -> Flow {
        let word = self.intern(view)?;
        if self.put(call.args[at], word) { self.run(rest) } else { Ok(()) }
    }

    /// Goes on with a text in a call's last argument and, if that is only tested, with the number that has this text.
    fn give_text(&mut self, call: &CallSite, text: &str, rest: &'a [Op]) -> Flow {
        let last = call.args.len() - 1;
        self.give(call, last, View::Symbol(text), rest)?;
        match call.tests_text.then(|| number(text)).flatten() {
            Some(number) if spelt(number).as_deref() == Some(text) => {
                self.give(call, last, number, rest)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn on_text(
        &mut self,
        builtin: Builtin,
        call: &CallSite,
        args: &[Word],
        rest: &'a [Op],
    ) -> Flow {
        let given = args[usize::from(builtin == Builtin::NumberAtom)];
        let is_symbol = matches!(self.values.view(given), View::Symbol(_));
        let Some(text) = self.text(given)? else { return Ok(()) };
        let text = match builtin {
            Builtin::AtomLength => {
                return self.give(call, 1, View::Int(text.chars().count() as i64), rest);
            }
            Builtin::AtomNumber if is_symbol && let Some(number) = number(&text) => {
                return self.give(call, 1, number, rest);
            }
            Builtin::NumberAtom if !is_symbol => {
                return self.give(call, 0, View::Symbol(&text), rest);
            }
            Builtin::AtomNumber | Builtin::NumberAtom => None,
            Builtin::AtomConcat => self.text(args[1])?.map(|back| text + &back),
            Builtin::UpcaseAtom => Some(recased(&text, char::to_uppercase)),
            _ => Some(recased(&text, char::to_lowercase)),
        };
        text.map_or(Ok(()), |text| self.give_text(call, &text, rest))
    }

    /// `sub_atom`. What is known narrows the search, and the op tests it again.
    pub(super) fn parts_of_text(&mut self, call: &CallSite, whole: Word, rest: &'a [Op]) -> Flow {
        let Some(text) = self.text(whole)? else { return Ok(()) };
        let edges: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let size = edges.len() as i64 - 1;
        let known = |at: usize| call.known[at].then(|| self.regs[call.args[at].reg]);
        let [before, length, after] = [1, 2, 3].map(|at| known(at).and_then(Word::as_small));
        let part = known(4).map(|word| match self.values.view(word) {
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
                self.spend(1 + length as usize / 16)?;
                let piece = &text[edges[start as usize]..edges[(start + length) as usize]];
                if part.as_ref().is_some_and(|part| part != piece) {
                    continue;
                }
                let views = [start, length, size - start - length].map(View::Int);
                let mut holds = true;
                for (view, &put) in views.into_iter().zip(&call.args[1..]) {
                    holds = holds && self.intern(view).map(|word| self.put(put, word))?;
                }
                if holds {
                    self.give_text(call, piece, rest)?;
                }
            }
        }
        Ok(())
    }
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
