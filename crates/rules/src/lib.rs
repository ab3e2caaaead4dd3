//! Datalog in Prolog's spelling, loaded at run time.
//!
//! Compile a [`Program`] once, make a [`World`] from it, put facts in and read answers out:
//!
//! ```
//! use ludolog_rules::{Program, World};
//!
//! let program = Program::compile(
//!     "reach(A, B) :- link(A, B).
//!      reach(A, C) :- reach(A, B), link(B, C).",
//! )?;
//! let mut world = World::new(&program);
//! world.extend("link", [("hall", "stairs"), ("stairs", "vault")])?;
//! let rooms: Vec<String> = world.query("reach(hall, Room)")?.into_vec()?;
//! assert_eq!(rooms, ["stairs", "vault"]);
//! # Ok::<(), ludolog_rules::Error>(())
//! ```
//!
//! Rules with ticks, such as `burning[n](B) :- burning[n-1](B)`, advance with [`World::step`].
//! A [`Predicate`] lets rules call the host's own functions. This crate knows no game.
//! It is all that a shipped game needs, and `ludolog` offers it as `ludolog::lang`.
//!
//! # Rust values as facts
//!
//! A row is a tuple, a struct or a `Vec` with one item for each column. Anything else is a row of
//! one column. Within a column:
//!
//! | Rust | In the rules |
//! |---|---|
//! | integers, floats | `3`, `2.5` |
//! | `String`, `char`, `bool` | a symbol: `hall`, `true` |
//! | `None`, `Some(x)` | `null`, `x` |
//! | `Vec<T>`; a map | `[a, b]`; `[<key, value>]`, sorted |
//! | a set in [`Sorted`] | a sorted list |
//! | tuples, arrays | `<1, 2>` |
//! | `Pos { x: 1, y: 2 }`, `Item::FireBall`, `Item::Key(3)` | `pos(1, 2)`, `fire_ball`, `key(3)` |
//! | a newtype struct | what it wraps |
//! | [`Value`] | any value, as it is |

// The stages, in order.
mod parse;

mod check;

mod plan;

mod eval;

mod advance;
mod builder;
mod catalog;
mod column;
#[doc(hidden)]
pub mod compiled;
mod convert;
mod demand;
#[doc(hidden)]
pub mod drive;
#[doc(hidden)]
pub mod gdl;
#[doc(hidden)]
pub mod graphs;
mod habits;
mod host;
mod inputs;
mod layout;
mod levels;
mod places;
mod program;
mod rule;
mod session;
mod settings;
mod spellings;
mod store;
mod strata;
#[doc(hidden)]
pub mod threads;
mod vocabulary;
mod why;
mod world;

pub use builder::ProgramBuilder;
pub use catalog::Signature;
pub use convert::Sorted;
pub use host::{Call, Predicate};
use ludolog_syntax::internal as term;
pub use ludolog_syntax::{
    Diagnostic, Disk, Encoding, Entry, Error, ErrorKind, Files, InMemory, InputPath, Result,
    SharedFiles, Source, TableReader, Tabular, Value,
};
pub use program::Program;
pub use session::{Intent, Session};
#[doc(hidden)]
pub use settings::Optimisation;
pub use settings::{Cancel, Settings};
pub use why::{Explanation, Reason, Step, Unmet};
pub use world::{Access, Answers, Difference, Handle, Row, Rows, RuleProfile, World};

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::eval::is_out_of_memory;
    pub use crate::host::is_inside_predicate;
    pub use crate::inputs::NamedFacts;
    pub use crate::parse::{is_bundled, libraries};
    pub use crate::world::Domain;
    pub use crate::{compiled, drive, gdl, graphs, threads};
}
