//! ludolog for C, and for all that can load a C library. It converts values and errors, and leaves
//! the rest to [`ludolog::host`].
//!
//! Handles are numbers in a table, so no mistake with one is undefined. What the caller must get
//! right is only that a pointer which is not null is valid for the call, as the header says; `raw`
//! and the few `unsafe` blocks that give it a length rest on that.

#![allow(unsafe_code, reason = "C hands over pointers")]
#![allow(clippy::missing_safety_doc, reason = "the one condition heads the header")]

// The header has its functions in the order of these groups.
mod errors;
mod handles;
mod raw;
mod values;

mod program;
mod world;

mod game;
mod position;
