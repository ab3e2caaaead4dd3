//! The ops that take structures apart, build them, and fill in templates.

use super::machine::Machine;
use super::meaning;
use super::setup::Flow;
use crate::plan::{Put, Site};
use crate::rule::{Reg, Shape};
use crate::store::{Values, View, Word};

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
        let built = meaning::build(self, shape, &words)?;
        self.scratch = words;
        match built {
            Ok(word) => self.regs[whole] = word,
            Err(failure) => return Ok(site.is_some_and(|site| self.fail(site, failure))),
        }
        Ok(site.is_none_or(|site| !site.failing))
    }

    pub fn template(&mut self, result: Put, pieces: &[Reg]) -> Flow<bool> {
        let pieces = Vec::from_iter(pieces.iter().map(|&piece| self.regs[piece]));
        meaning::template(self, &pieces).map(|word| self.put(result, word))
    }
}
