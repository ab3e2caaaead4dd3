//! What is worked out about a timed program for callers that play very many of its ticks: what a moment
//! consists of, its gates, the range of its numbers, and its likely slips.
//!
//! What the relations mean is the caller's business.

pub mod ground;
mod layout;
mod lookups;
mod range;
mod slips;

pub use super::store::Word;
pub use layout::Layout;
pub use lookups::{Id, is_arithmetic};
pub use range::Range;
