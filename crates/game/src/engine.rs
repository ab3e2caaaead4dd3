//! What exploring, solving and searching ask of whatever plays a game.
//!
//! Two engines for one game offer the same moves in the same order, and tell the same positions
//! apart. Their tokens and their packed bytes are their own.

use crate::lang::compiled::Profile;
use crate::{Diagnostic, Result, Value};
use std::ops::Range;

/// An engine's name for a value: a player, a die, a move or an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Token(pub u32);

/// A player who has a move, or a die that is rolled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Chooser {
    pub who: Token,
    pub is_die: bool,
    /// Its places in [`Turn::options`], at least one.
    pub options: Range<usize>,
}

/// What a position offers. An ending offers nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Turn {
    pub over: bool,
    /// Whether a cascade goes on. Then no player chooses, and a tick follows even without dice.
    pub settles: bool,
    /// The players and then the dice, each in the total order.
    pub choosers: Vec<Chooser>,
    /// The moves or outcomes of each chooser, in the total order.
    pub options: Vec<Token>,
    /// One for each option: more than 0 for an outcome, and 1 for a move.
    pub weights: Vec<f64>,
}

impl Turn {
    /// Makes it offer nothing.
    #[inline]
    pub fn clear(&mut self) {
        (self.over, self.settles) = (false, false);
        self.choosers.clear();
        self.options.clear();
        self.weights.clear();
    }

    /// Whether no tick can follow: this is an ending or a dead end.
    pub fn is_last(&self) -> bool {
        self.choosers.is_empty() && !self.settles
    }

    /// The number of ways to pick an option for each chooser, unless it is too large to count.
    pub fn combinations(&self) -> Option<u32> {
        let mut counts = self.choosers.iter().map(|chooser| u32::try_from(chooser.options.len()));
        counts.try_fold(1_u32, |product, count| product.checked_mul(count.ok()?))
    }

    /// Sets `picks` to one of the combinations. The last chooser's option changes fastest.
    pub fn combination(&self, number: u32, picks: &mut Vec<usize>) {
        let mut rest = number as usize;
        picks.clear();
        for Chooser { options, .. } in self.choosers.iter().rev() {
            // Dividing is slow, and mostly needless.
            let count = options.len();
            let (more, own) = if rest < count { (0, rest) } else { (rest / count, rest % count) };
            picks.push(options.start + own);
            rest = more;
        }
        picks.reverse();
    }

    /// Who does what, when each chooser takes the option at its place in `picks`.
    pub fn done(&self, picks: &[usize]) -> impl Iterator<Item = (Token, Token)> {
        self.choosers.iter().zip(picks).map(|(chooser, &pick)| (chooser.who, self.options[pick]))
    }
}

/// A game at one position. After an error it is at none, until it starts, restores or unpacks.
pub(super) trait Engine: Clone + Send {
    /// A position with all that can be read in it.
    type Frame: Clone + Send;

    /// Goes to the start. A new seed for `random/3` may make all tokens, frames and bytes void.
    fn start(&mut self, seed: u64) -> Result<()>;
    /// A number that changes whenever they do become void.
    fn generation(&self) -> u64 {
        0
    }
    /// Changes the seed for the ticks to come.
    fn reseed(&mut self, seed: u64);
    /// The number of the current tick.
    fn tick(&self) -> u64;

    fn turn(&mut self, turn: &mut Turn) -> Result<()>;
    /// Changes the weights of the players' moves to those of `prefer`, which may all be 0.
    fn prefer(&mut self, turn: &mut Turn) -> Result<()>;
    /// The scores as they stand, in the total order of the players who have one.
    fn scores(&mut self, scores: &mut Vec<(Token, f64)>) -> Result<()>;
    /// Whether the goal holds, or `None` if there is none.
    fn goal(&mut self) -> Result<Option<bool>>;
    fn value(&self, token: Token) -> Value;

    /// Plays a tick, and checks the declarations that depend on more than the new position.
    fn advance(&mut self, turn: &Turn, picks: &[usize]) -> Result<()>;
    /// Checks the other declarations, which need no second look in a known position.
    fn confirm(&mut self) -> Result<()>;
    /// Hears of packed positions that will never be read, in case it puts that check off until then.
    fn abandon<'a>(&mut self, _: impl Iterator<Item = &'a [u8]> + Clone) {}

    fn frame(&mut self) -> Result<Self::Frame>;
    fn restore(&mut self, frame: &Self::Frame);
    /// Replaces `bytes` by some that are equal exactly when positions are.
    fn pack(&mut self, bytes: &mut Vec<u8>);
    /// Hears of the packed positions that will be unpacked next, in order.
    fn prefetch<'a>(&mut self, _: impl Iterator<Item = &'a [u8]>) {}
    /// Looks up the position after a combination, if it can without leaving this one. It answers
    /// alike for every combination of a position.
    fn recall(&mut self, _combination: u32) -> Result<bool> {
        Ok(false)
    }
    /// That position, packed, if it could.
    fn recalled(&self) -> Option<&[u8]> {
        None
    }
    /// The positions that it has worked out for [`recall`](Self::recall) since it was last asked.
    fn coming(&mut self) -> Option<impl Iterator<Item = &[u8]>> {
        None::<std::iter::Empty<_>>
    }
    /// Goes to a packed position, as tick number `tick`. It has no `prefer`.
    fn unpack(&mut self, bytes: &[u8], tick: u64);

    /// At the start, begins to look out for rules that never fire.
    fn watch(&mut self) -> Result<()>;
    /// Notes the rules that have just fired, on the way into a position that may be `new`.
    fn notice(&mut self, new: bool) -> Result<()>;
    /// `FILE:LINE` of each rule that has not fired.
    fn unused(&self) -> Vec<String>;

    /// The memory that its tokens and bytes have come to need.
    fn memory(&self) -> usize;
    /// Leaves its ticks so many bytes less than the limit on memory.
    fn reserve(&mut self, _bytes: u64) {}
    /// Frees that memory at the next start, which makes all tokens, frames and bytes void.
    fn forget(&mut self);
    /// Ignores the switch that cancels from now on, so that what was found can still be replayed.
    fn stop_listening(&mut self);
    fn take_warnings(&mut self) -> Vec<Diagnostic>;
    /// The work of each rule since it was last asked, if the settings ask for a profile.
    fn take_profile(&mut self) -> Profile {
        Profile::default()
    }
}
