//! A Datalog-style relational engine for game rules.
//!
//! Write rules as text, hand them your game's own values as facts, and read typed answers:
//!
//! ```
//! use ludolog::lang::{Program, World};
//!
//! let program = Program::compile(
//!     "burning[n](Room) :- spark[n](Room).
//!      burning[n](Room) :- burning[n-1](Room).
//!      burning[n](Next) :- burning[n-1](Room), door(Room, Next).",
//! )?;
//! let mut world = World::new(&program);
//! world.extend("door", [("hall", "stairs"), ("stairs", "vault")])?;
//! world.insert("spark", "hall")?;
//! world.step()?;
//! world.step()?;
//! assert_eq!(world.appeared::<String>("burning")?.into_vec()?, ["stairs"]);
//! assert!(!world.holds("burning", "vault")?);
//! # Ok::<(), ludolog::Error>(())
//! ```
//!
//! Battles, type charts and grids are built in as plain Rust, and need no rules:
//!
//! ```
//! use ludolog::battle::{Battles, Outcome};
//! use ludolog::facts::Facts;
//!
//! let battles = Battles::new(Facts::classic());
//! let pikachu = battles.facts().find_species("pikachu")?;
//! let ekans = battles.facts().find_species("ekans")?;
//! assert_eq!(battles.fight(pikachu, 15, ekans, 12)?.outcome(), Outcome::Win);
//! # Ok::<(), ludolog::Error>(())
//! ```
//!
//! # Where to start
//!
//! | To | Start at |
//! |---|---|
//! | run your own rules, tick by tick, and ask why | [`lang::Program`], [`lang::World`] |
//! | explore, solve and simulate a game, or give it an opponent | [`game::Game`] |
//! | load tables as relations | [`table`], [`bridge::Loader`] |
//! | load species, a type chart and trainers | [`facts::Facts`] |
//! | play fights, tournaments and rankings | [`battle::Battles`] |
//! | find what is too strong, or what a patch changed | [`balance`] |
//! | search for type combinations, exactly | `chart::Question` |
//! | solve a linear program | `lp::Model` |
//! | move enemies, or solve a dungeon | [`grid::Chase`], [`grid::Maze`] |
//! | call battles, charts and grids from rules | [`bridge`] |
//! | write rows as CSV, JSON, Parquet and more | [`export::RowWriter`] |
//!
//! # What holds everywhere
//!
//! - Bad input and a reached limit are an [`Error`], which lists every mistake with its place and
//!   has an [`ErrorKind`]. "No answer" and "no path" are answers, not errors.
//! - `parse` and `compile` take text or a [`Source`]; [`Source::read`] gets one from a file.
//!   `load` takes a path, because facts may be spread over several files. Files are UTF-8, unless a
//!   byte-order mark or an [`Encoding`] says otherwise.
//! - Ids, such as [`facts::SpeciesId`], are indexes into the facts or chart that gave them. With
//!   any other they name the wrong thing, or panic as an index out of bounds does.
//! - The same input gives the same answers in the same order, on any number of threads.
//!
//! # Features
//!
//! All are on by default. A game that only runs rules wants `default-features = false`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | The `ludolog` program. It turns on `solver`. |
//! | `parquet` | Parquet output. |
//! | `solver` | The modules `chart` and `lp`, and the equilibrium and the report in `balance`. |
//! | `threads` | More than one thread for batches of fights and for large rules. |
//! | `workbooks` | Reading `.xlsx` and `.ods`, and writing `.xlsx`. |

/// What is too strong, what is useless, what a patch changed, and what to change next.
///
/// All of it is read off [`Matchups`](balance::Matchups): each entrant's share against each other.
/// Those come from a [`Formula`](balance::Formula), from the simulated plays of a
/// [`Playoff`](balance::Playoff), from [`Results`](balance::Results) of real play, from any
/// function, or from the fights of [`battle`]:
///
/// ```
/// use ludolog::{balance::Matchups, battle::Battles, facts::Facts};
///
/// let battles = Battles::new(Facts::classic());
/// let magikarp = battles.facts().find_species("magikarp")?;
/// let matchups = Matchups::new(&battles, 50)?;
/// assert!(matchups.dominated().any(|found| found.species == magikarp));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub mod balance {
    pub use crate::bridge::balance::*;
    pub use crate::shares::*;
}
pub mod battle;
pub mod bridge;
#[cfg(feature = "solver")]
pub mod chart;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod export;
pub mod facts;
pub mod game;
pub mod grid;
pub mod lang;
#[cfg(feature = "solver")]
pub mod lp;
mod relations;
#[path = "balance/mod.rs"]
mod shares;
pub mod table;
mod term;

pub use term::{Diagnostic, Encoding, Error, ErrorKind, InputPath, Result, Source, Value};

/// Runs the `rust` blocks of the manual as doctests.
#[cfg(all(doctest, feature = "solver"))]
#[allow(rustdoc::invalid_codeblock_attributes, reason = "tests/docs.rs reads `file=NAME`")]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/balance.md")]
    mod balance {}
    #[doc = include_str!("../docs/battles.md")]
    mod battles {}
    #[doc = include_str!("../docs/embedding.md")]
    mod embedding {}
    #[doc = include_str!("../docs/facts.md")]
    mod facts {}
    #[doc = include_str!("../docs/frames.md")]
    mod frames {}
    #[doc = include_str!("../docs/grids.md")]
    mod grids {}
    #[doc = include_str!("../docs/playtest.md")]
    mod playtest {}
    #[doc = include_str!("../docs/lp.md")]
    mod lp {}
    #[doc = include_str!("../docs/stepping.md")]
    mod stepping {}
    #[doc = include_str!("../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../docs/types.md")]
    mod types {}
}
