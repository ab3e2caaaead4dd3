//! Games with secrets: the positions that fit a view, a search over them, and checks on the rules.
//!
//! Invariant: nothing that chooses a move here is given a position. It gets a [`View`](crate::View)
//! and a seed, and uses its engine only to play from the start.

mod belief;
mod checks;
mod guide;
pub mod observer;
mod particles;
mod peeks;
mod repair;
mod sample;
pub mod search;
#[cfg(test)]
mod tests;
