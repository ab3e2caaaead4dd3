//! The ops that take structures apart, build them, and fill in templates.

use super::arithmetic::Failure;
use super::capped::Capped;
use super::machine::Machine;
use super::setup::Flow;
use crate::Value;
use crate::plan::{Put, Site};
use crate::rule::{Reg, Shape};
use crate::store::{Values, View, Word};
use std::fmt::{self, Write};

/// Sets `parts` to those of a value, and says whether it has this shape and so many of them.
#[inline]
pub(super) fn take_apart(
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

impl Machine<'_> {
    pub fn split(&mut self, whole: Reg, shape: Shape, parts: &[Put]) -> bool {
        take_apart(&self.values, self.regs[whole], shape, parts.len(), &mut self.scratch)
            && (0..parts.len()).all(|at| self.put(parts[at], self.scratch[at]))
    }

    pub fn build(
        &mut self,
        whole: Reg,
        shape: Shape,
        parts: &[Reg],
        site: Option<Site>,
    ) -> Flow<bool> {
        let mut words = std::mem::take(&mut self.scratch);
        words.clear();
        words.extend(parts.iter().map(|&part| self.regs[part]));
        self.regs[whole] = match (shape, &words[..]) {
            (Shape::List, [.., tail]) if !self.values.is_list(*tail) => {
                let failure =
                    Failure::new("|", vec![self.values.export(*tail)], "a tail is a list");
                return Ok(site.is_some_and(|site| self.fail(site, failure)));
            }
            (Shape::List, [items @ .., tail]) => self.list(items, *tail)?,
            (Shape::Compound(name), _) => self.intern(View::Compound(name, &words))?,
            _ => self.intern(View::Tuple(&words))?,
        };
        self.scratch = words;
        Ok(site.is_none_or(|site| !site.failing))
    }

    pub fn list(&mut self, items: &[Word], tail: Word) -> Flow<Word> {
        self.spend(items.len())?;
        items.iter().rev().try_fold(tail, |tail, &head| self.intern(View::Cons(head, tail)))
    }

    pub fn template(&mut self, result: Put, pieces: &[Reg]) -> Flow<bool> {
        let most = usize::try_from(self.setup.budget.settings.room() / 3).unwrap_or(usize::MAX);
        let mut out = Capped { text: String::new(), most };
        for &piece in pieces {
            let spelt = spell(&mut out, &self.values.export(self.regs[piece]));
            // Text can double in every round, which would outrun the occasional check.
            let bytes = if spelt.is_ok() { out.text.len() } else { most.saturating_add(1) };
            self.setup.budget.check_size(
                self.setup.clause,
                &self.values,
                0,
                bytes.saturating_mul(3),
            )?;
        }
        self.surcharge(16 * pieces.len() as i64 + out.text.len() as i64 / 4);
        self.spend(out.text.len() / 64)?;
        self.intern(View::Symbol(&out.text)).map(|word| self.put(result, word))
    }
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
