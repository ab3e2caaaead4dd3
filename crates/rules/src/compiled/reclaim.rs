//! Frees the values that no frame needs any more, for a ticker that plays on without ever starting afresh.

use super::frame::Frame;
use super::ticker::Ticker;
use crate::Result;
use crate::store::Word;

/// Values are first reclaimed after so many bytes, or after a part of the limit on memory.
const FIRST_BYTES: u64 = 4 << 20;

impl Ticker {
    /// Whether enough values have been made to pay for [reclaiming](Self::reclaim).
    #[inline]
    pub fn has_garbage(&self) -> bool {
        let world = &self.core.world;
        let spare = FIRST_BYTES.min(world.settings.room() / 16) as usize;
        world.values.bytes() >= self.kept_bytes + spare
    }

    /// Keeps the values of these frames and words, of its start and of all that it has packed. Every
    /// other frame and word becomes void, and it is at no tick until it is restored.
    pub fn reclaim<'f>(
        &mut self,
        frames: impl Iterator<Item = &'f Frame>,
        words: impl Iterator<Item = Word>,
    ) -> Result<()> {
        let mut roots = Vec::from_iter(frames.flat_map(Frame::words).chain(words));
        roots.extend(self.start.iter().flat_map(|(_, frame)| frame.words()));
        roots.extend(self.core.given.values().flat_map(|rows| rows.words()));
        roots.extend(self.dictionary.words());
        self.kept_bytes = self.core.world.reclaim(roots.into_iter());
        self.ranks = Default::default();
        let fired = self.fired();
        self.install(self.code.clone()).map(|()| self.keep_fired(&fired))
    }
}
