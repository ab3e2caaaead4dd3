//! The predicates of `library(lists)`, `library(random)` and `library(text)`.
//!
//! Each lists the values of its open arguments, and the op drops those that disagree with what
//! is known. So giving a `?` argument only narrows the answers, whatever order a plan has.

use super::arithmetic::{Failure, Operand};
use super::builtin::{below, stir};
use super::machine::Machine;
use super::setup::Flow;
use crate::lang::plan::{CallSite, Op};
use crate::lang::store::{View, Word};
use crate::lang::vocabulary::{Builtin, Library, Operator};
use crate::term::{self, TermKind};
use crate::{Source, Value};

/// The one answer of a predicate that has at most one, or why it has no result.
type Outcome = Result<Option<Word>, &'static str>;

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn library(&mut self, builtin: Builtin, call: &CallSite, rest: &'a [Op]) -> Flow {
        let args: Vec<_> = call.args.iter().map(|put| self.regs[put.reg]).collect();
        let outcome = match builtin {
            Builtin::Nth1 => return self.items(builtin, call, rest),
            Builtin::Select => return self.select(call, args[1], rest),
            Builtin::SubAtom => return self.parts_of_text(call, args[0], rest),
            _ if builtin.library() == Some(Library::Text) => Ok(self.on_text(builtin, &args)?),
            _ => self.on_list(builtin, &args)?,
        };
        let result = match builtin {
            Builtin::Memberchk | Builtin::NumberAtom => call.args[0],
            _ => call.args[args.len() - 1],
        };
        let holds = match outcome {
            Ok(answer) => !call.site.failing && answer.is_some_and(|word| self.put(result, word)),
            Err(reason) => {
                let given = args[..args.len() - 1].iter().map(|&word| self.values.export(word));
                let failure = Failure::new(builtin.name(), given.collect(), reason);
                self.fail(call.site, failure)
            }
        };
        if holds { self.run(rest) } else { Ok(()) }
    }

    fn on_list(&mut self, builtin: Builtin, args: &[Word]) -> Flow<Outcome> {
        let second = matches!(builtin, Builtin::Pick | Builtin::Shuffle | Builtin::Memberchk);
        let list = args[usize::from(second)];
        if !self.values.is_list(list) {
            return Ok(Ok(None));
        }
        let mut items: Vec<_> = self.values.items(list).collect();
        self.spend(items.len())?;
        let mut tail = Word::NIL;
        match builtin {
            Builtin::Last => return Ok(Ok(items.last().copied())),
            Builtin::Memberchk => return Ok(Ok(items.into_iter().find(|&item| item == args[0]))),
            Builtin::Pick => return Ok(self.pick(args[0], &items)),
            Builtin::SumList => {
                let add = |sum, &item| Operator::Add.apply(sum, Operand::of(item, &self.values));
                return match items.iter().try_fold(Operand::Int(0), add) {
                    Ok(sum) => Ok(Ok(Some(self.operand(sum)?))),
                    Err(reason) => Ok(Err(reason)),
                };
            }
            Builtin::Append if !self.values.is_list(args[1]) => return Ok(Ok(None)),
            Builtin::Append => tail = args[1],
            Builtin::Reverse => items.reverse(),
            Builtin::Msort => items.sort_unstable_by(|&a, &b| self.values.compare(a, b)),
            _ => {
                // Fisher and Yates's shuffle. Saved games depend on these exact draws.
                let bits = self.roll(args[0]);
                for last in (1..items.len()).rev() {
                    items.swap(last, below(stir(bits, last as u64), last as u64 + 1) as usize);
                }
            }
        }
        Ok(Ok(Some(self.list(&items, tail)?)))
    }

    /// One of the `<Item, Weight>` pairs' items, in proportion to its weight.
    fn pick(&mut self, key: Word, pairs: &[Word]) -> Outcome {
        let weigh = |&pair: &Word| match self.values.view(pair) {
            View::Tuple(&[item, weight]) => {
                Some((item, Operand::of(weight, &self.values).float().filter(|w| *w >= 0.0)?))
            }
            _ => None,
        };
        let pairs = pairs.iter().map(weigh).collect::<Option<Vec<_>>>();
        let mut pairs = pairs.ok_or("it needs `<Item, Weight>` pairs with weights from 0")?;
        pairs.retain(|&(_, weight)| weight > 0.0);
        let total = pairs.iter().fold(0.0, |total, (_, weight)| total + weight);
        Operand::finite(total)?;
        let mut left = (self.roll(key) >> 11) as f64 / (1_u64 << 53) as f64 * total;
        let hit = pairs.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        Ok(hit.or(pairs.last()).map(|&(item, _)| item))
    }

    /// `select`, which has an answer for each position in the list.
    fn select(&mut self, call: &CallSite, list: Word, rest: &'a [Op]) -> Flow {
        let (mut before, mut after) = (Vec::new(), list);
        while let View::Cons(item, tail) = self.values.view(after) {
            self.spend(1)?;
            // Taking out either of two equal neighbours leaves the same list.
            let holds = before.last() != Some(&item) && self.put(call.args[0], item) && {
                let others = self.list(&before, tail)?;
                self.put(call.args[2], others)
            };
            if holds {
                self.run(rest)?;
            }
            before.push(item);
            after = tail;
        }
        Ok(())
    }

    /// The characters of a symbol, or of a number as it prints.
    fn text(&mut self, word: Word) -> Flow<Option<String>> {
        let text = match self.values.view(word) {
            View::Symbol(text) => text.to_owned(),
            View::Int(_) | View::Float(_) => self.values.export(word).to_string(),
            _ => return Ok(None),
        };
        // Text can double in every round, which would outrun the occasional check.
        self.setup.budget.check_size(self.setup.clause, &self.values, 0, 4 * text.len())?;
        self.spend(text.len() / 16)?;
        Ok(Some(text))
    }

    fn on_text(&mut self, builtin: Builtin, args: &[Word]) -> Flow<Option<Word>> {
        let given = args[usize::from(builtin == Builtin::NumberAtom)];
        let is_symbol = matches!(self.values.view(given), View::Symbol(_));
        let Some(text) = self.text(given)? else { return Ok(None) };
        let text = match builtin {
            Builtin::AtomLength => {
                return self.intern(View::Int(text.chars().count() as i64)).map(Some);
            }
            Builtin::AtomNumber => {
                return match number(&text).filter(|_| is_symbol) {
                    Some(Value::Int(int)) => self.intern(View::Int(int)).map(Some),
                    Some(Value::Float(float)) => self.intern(View::float(float)).map(Some),
                    _ => Ok(None),
                };
            }
            Builtin::NumberAtom => Some(text).filter(|_| !is_symbol),
            Builtin::AtomConcat => self.text(args[1])?.map(|back| text + &back),
            Builtin::UpcaseAtom => Some(recased(&text, char::to_uppercase)),
            _ => Some(recased(&text, char::to_lowercase)),
        };
        text.map(|text| self.intern(View::Symbol(&text))).transpose()
    }

    /// `sub_atom`. What is known narrows the search, and the op tests it again.
    fn parts_of_text(&mut self, call: &CallSite, whole: Word, rest: &'a [Op]) -> Flow {
        let Some(text) = self.text(whole)? else { return Ok(()) };
        let edges: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let size = edges.len() as i64 - 1;
        let known = |at: usize| call.known[at].then(|| self.regs[call.args[at].reg]);
        let [before, length, after] = [1, 2, 3].map(|at| known(at).and_then(Word::as_small));
        let part = known(4).map(|word| match self.values.view(word) {
            View::Symbol(part) => part.to_owned(),
            _ => String::new(),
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
                for (view, &put) in
                    views.into_iter().chain([View::Symbol(piece)]).zip(&call.args[1..])
                {
                    holds = holds && self.intern(view).map(|word| self.put(put, word))?;
                }
                if holds {
                    self.run(rest)?;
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

/// The number that all of `text` spells in a rule file.
fn number(text: &str) -> Option<Value> {
    let plain = text.ends_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "+-.eE".contains(c));
    match plain.then(|| term::read_goal(&Source::from(text)))?.ok()?.kind {
        TermKind::Int(int) => Some(Value::Int(int)),
        TermKind::Float(float) => Some(Value::Float(float)),
        _ => None,
    }
}
