//! Words as bits, over just the range in which they lie.

use super::Word;

#[derive(Clone, Debug)]
pub(crate) struct Bitmap {
    /// The number of the first block. Block `n` stands for the 64 words from `64 * n`.
    first: u32,
    pub blocks: Box<[u64]>,
}

/// The words that the ones of a block stand for.
#[inline(always)]
pub(super) fn words_of(number: u32, mut block: u64) -> impl Iterator<Item = Word> {
    std::iter::from_fn(move || {
        let word = (block != 0).then(|| Word(number * 64 + block.trailing_zeros()));
        block &= block.wrapping_sub(1);
        word
    })
}

impl Bitmap {
    /// An empty bitmap for the blocks from `low` to `high`. Slack on both sides makes growth in
    /// either direction cheap on average.
    pub fn covering(low: u32, high: u32) -> Self {
        let slack = (high - low) / 4 + 1;
        let first = low.saturating_sub(slack);
        Self { first, blocks: vec![0; (high + slack - first + 1) as usize].into() }
    }

    pub fn first(&self) -> u32 {
        self.first
    }

    #[inline(always)]
    pub fn block(&self, number: u32) -> u64 {
        self.blocks.get(number.wrapping_sub(self.first) as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn block_mut(&mut self, number: u32) -> Option<&mut u64> {
        self.blocks.get_mut(number.wrapping_sub(self.first) as usize)
    }

    /// The blocks that have a one, each with its number.
    #[inline(always)]
    pub fn used(&self) -> impl Iterator<Item = (u32, u64)> {
        (self.first..).zip(self.blocks.iter().copied()).filter(|&(_, block)| block != 0)
    }

    /// The blocks that both have, after the number of the first of them.
    #[inline(always)]
    fn overlap<'a>(&'a self, other: &'a Self) -> (u32, &'a [u64], &'a [u64]) {
        let first = self.first.max(other.first);
        let from =
            |map: &'a Self| map.blocks.get((first - map.first) as usize..).unwrap_or_default();
        let len = from(self).len().min(from(other).len());
        (first, &from(self)[..len], &from(other)[..len])
    }

    /// Without a branch for each block, this compiles to vector instructions.
    pub fn is_subset(&self, other: &Self) -> bool {
        let (first, mine, theirs) = self.overlap(other);
        let (before, rest) =
            self.blocks.split_at(self.blocks.len().min((first - self.first) as usize));
        let outside = before.iter().chain(&rest[mine.len()..]).fold(0, |any, block| any | block);
        mine.iter().zip(theirs).fold(outside, |any, (a, b)| any | a & !b) == 0
    }

    /// Appends the words that are in both.
    pub fn common(&self, other: &Self, found: &mut Vec<Word>) {
        let (first, mine, theirs) = self.overlap(other);
        for (first, (mine, theirs)) in
            (first..).step_by(8).zip(mine.chunks(8).zip(theirs.chunks(8)))
        {
            // Few blocks meet, and eight at a time are ruled out with vector instructions.
            if let (Ok(a), Ok(b)) = (<&[u64; 8]>::try_from(mine), <&[u64; 8]>::try_from(theirs))
                && (0..8).fold(0, |any, at| any | a[at] & b[at]) == 0
            {
                continue;
            }
            let pairs = mine.iter().zip(theirs).rev();
            let meeting = pairs.fold(0, |meeting, (a, b)| 2 * meeting + u64::from(a & b != 0));
            for Word(at) in words_of(0, meeting) {
                found.extend(words_of(first + at, mine[at as usize] & theirs[at as usize]));
            }
        }
    }
}
