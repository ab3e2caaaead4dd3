//! What a walk over every position asks of whatever plays a game, beyond its [`State`].
//!
//! Two engines for one game offer the same moves in the same order, and tell the same positions
//! apart. Their tokens and their keys are their own.

use crate::state::{State, Turn};
use crate::{Diagnostic, Result, Value};

/// The heading of `prefer` among the [parts](Engine::parts) of a position.
pub(super) const SCRIPT: &str = "prefer[n]";

/// A state that can start again, and go to a position by its key.
pub(super) trait Engine: State {
    /// Goes to the start. A new seed for `random/3` may make all tokens, frames and keys void.
    fn start(&mut self, seed: u64) -> Result<()>;
    /// Changes the weights of the players' moves to those of `prefer`, which may all be 0. A circuit has none.
    fn prefer(&mut self, _: &mut Turn) -> Result<()> {
        Ok(())
    }
    /// All that tells its position from others, with `prefer` or without: headings, and rows. A circuit has none.
    fn parts(&mut self, _prefer: bool) -> Result<Vec<(String, Vec<Vec<Value>>)>> {
        Ok(Vec::new())
    }
    /// Whether the goal holds, or `None` if there is none.
    fn goal(&mut self) -> Result<Option<bool>>;

    /// The first half of [`State::apply`]: plays a tick, and checks the declarations that depend on
    /// more than the new position.
    fn advance(&mut self, turn: &Turn, picks: &[usize]) -> Result<()>;
    /// Checks the other declarations, which need no second look in a known position.
    fn confirm(&mut self) -> Result<()>;
    /// Hears of packed positions that will never be read, in case it puts that check off until then.
    fn abandon<'a>(&mut self, _: impl Iterator<Item = &'a [u8]> + Clone) {}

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
    /// Goes to a packed position, as tick number `tick`. Only what is observed can be read there.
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
    /// Ignores the switch that cancels from now on, so that what was found can still be replayed.
    fn stop_listening(&mut self);
    fn take_warnings(&mut self) -> Vec<Diagnostic>;
}
