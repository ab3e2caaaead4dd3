//! The batch path: one species against a whole pool, a vector of opponents at a time.
//!
//! Invariant: every answer has the bits that [`Duel::strike`](super::duel::Duel::strike) gives
//! round by round, on every instruction set. Estimates only decide which fights need not be
//! played. Choosing whom to fight, and on which thread, is the callers' business.
//!
//! Whatever is generic over `Simd` is `#[inline(always)]`, so that it is compiled inside
//! `dispatch!` with that instruction set switched on.

mod estimate;
mod pool;
mod simulate;

pub(super) use estimate::Leads;
pub(super) use pool::{Batch, Pool};
pub(super) use simulate::Endings;

/// The vector instructions that a batch uses.
pub(super) type Instructions = fearless_simd::Level;
