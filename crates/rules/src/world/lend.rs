//! What a world does for compiled ticks, which play in its place and use its values and its engine.

use super::World;
use crate::rule::RelationId;
use crate::{Diagnostic, Result, check};

impl World {
    /// Does all that a step does before its first timed stratum, which read these relations. From now
    /// on it reclaims values only when it is told to.
    pub(crate) fn ready_for(&mut self, reads: impl IntoIterator<Item = RelationId>) -> Result<()> {
        self.collect_at = usize::MAX;
        let (mut budget, program) = (self.begin(), self.program.clone());
        self.refresh(reads, &mut budget)?;
        for (id, _) in program.0.catalog.originals().filter(|(_, relation)| relation.is_timed()) {
            if !std::mem::replace(&mut self.accounted[id], true) {
                check::undefined(&program.0.catalog, id, &mut self.notes.warnings);
            }
        }
        Ok(())
    }

    /// Takes over another's warnings that are still waiting. Its own are not repeated among those.
    pub(crate) fn keep_warnings_of(&mut self, other: &mut Self) {
        let own = self.take_warnings();
        self.notes = std::mem::take(&mut other.notes);
        own.into_iter().for_each(|found| self.notes.once(format!("{:?}", found.place()), found));
    }

    /// Fails with a broken declaration, unless the settings say to play on.
    pub(crate) fn violation(&mut self, found: Diagnostic) -> Result<()> {
        self.notes.violation(found, &self.settings)
    }
}
