//! The rule engine against a naive evaluator and against plain loops, on seeded random input.
//!
//! `LUDOLOG_TEST_SCALE=50 cargo test --test differential` searches fifty times as far.

mod changes;
mod games;
mod goals;
mod graphs;
mod harness;
mod model;
mod multipliers;
mod programs;
mod proofs;
mod shortcuts;
mod ticks;
mod worlds;
