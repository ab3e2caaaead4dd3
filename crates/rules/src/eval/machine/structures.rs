//! The ops that build structures and fill in templates.

use super::Machine;
use crate::eval::meaning;
use crate::eval::setup::Flow;
use crate::plan::{Put, Site};
use crate::rule::{Reg, Shape};

impl Machine<'_> {
    pub fn build(
        &mut self,
        whole: Reg,
        shape: Shape,
        parts: &[Reg],
        site: Option<Site>,
    ) -> Flow<bool> {
        let mut words = std::mem::take(&mut self.frame.scratch);
        words.clear();
        words.extend(parts.iter().map(|&part| self.frame.regs[part]));
        let built = meaning::build(self, shape, &words)?;
        self.frame.scratch = words;
        match built {
            Ok(word) => self.frame.regs[whole] = word,
            Err(failure) => return Ok(site.is_some_and(|site| self.fail(site, failure))),
        }
        Ok(site.is_none_or(|site| !site.failing))
    }

    pub fn template(&mut self, result: Put, pieces: &[Reg]) -> Flow<bool> {
        let pieces = Vec::from_iter(pieces.iter().map(|&piece| self.frame.regs[piece]));
        meaning::template(self, &pieces).map(|word| self.frame.put(result, word))
    }
}
