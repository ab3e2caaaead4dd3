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
//! | show results as the command line does, or offer its REPL | [`output`], [`repl`] |
//! | format rules, or show their mistakes in an editor | [`editor`] |
//! | bind ludolog to another language | [`host`] |
//! | write rows as CSV, JSON, Parquet and more | [`export::RowWriter`] |
//!
//! # What holds everywhere
//!
//! - Bad input and a reached limit are an [`Error`], which lists every mistake with its place and
//!   has an [`ErrorKind`]. "No answer" and "no path" are answers, not errors.
//! - `parse` and `compile` take text or a [`Source`]; [`Source::read`] gets one from a file.
//!   `load` takes a path, because facts may be spread over several files. Files are UTF-8, unless a
//!   byte-order mark or an [`Encoding`] says otherwise. They come from the disk, unless an
//!   [`InputPath`] names other [`Files`].
//! - Ids, such as [`facts::SpeciesId`], are indexes into the facts or chart that gave them. With
//!   any other they name the wrong thing, or panic as an index out of bounds does.
//! - The same input gives the same answers in the same order, on any number of threads.
//!
//! # Features
//!
//! All are on by default. A game that only runs rules can depend on [`ludolog_rules`] alone.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | The `ludolog` program. It turns on `solver`. |
//! | `native` | Machine code for the rules of a game that is played much. Without it they are interpreted. |
//! | `parquet` | Parquet output. |
//! | `solver` | The modules `chart` and `lp`, and the equilibrium and the report in `balance`. |
//! | `threads` | More than one thread for batches of fights and for large rules. |
//! | `workbooks` | Reading `.xlsx` and `.ods`, and writing `.xlsx`. |

// Some of the library is there for the program alone. The full build still finds what nobody uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod balance;
pub mod battle;
pub mod bridge;
#[cfg(feature = "solver")]
pub mod chart;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod editor;
pub mod facts;
pub mod grid;
pub mod host;
pub mod output;
mod relations;
pub mod repl;

use ludolog_syntax::internal as term;
pub use ludolog_syntax::{
    Diagnostic, Disk, Encoding, Entry, Error, ErrorKind, Files, InMemory, InputPath, Result,
    SharedFiles, Source, Value,
};

/// Writes relations as text, CSV, TSV, JSON, RON, Prolog, Parquet or a workbook.
///
/// [`ludolog_tables::export`] has an example.
pub mod export {
    pub(crate) use ludolog_tables::export::internal::*;
    pub use ludolog_tables::export::{Cell, Column, Format, Kind, OutputFile, RowWriter};
}

/// Any timed rule program as a game: its positions, its best play, and many plays of it.
///
/// [`ludolog_game`] has an example, and the names that the rules of a game use.
pub mod game {
    pub use crate::bridge::loader::load_game as load;
    pub(crate) use ludolog_game::internal::*;
    pub use ludolog_game::{
        Aim, Backend, Bar, Choice, Chooser, Contender, Edge, Effort, Estimate, EventFigures,
        Exploration, Explore, Game, Guesses, Heading, Kept, Length, MeasureFigures, Moment,
        MoveFigures, Opponent, Play, Player, PlayerFigures, Policy, Position, Quantiles, Reached,
        Record, Repeats, Report, RuleShare, Search, Seen, Simulate, Simulation, Solution, Solve,
        State, Stuck, Token, Tune, Tuned, Turn, Vary, View, Violation, test,
    };
}

/// Datalog in Prolog's spelling, loaded at run time.
///
/// [`ludolog_rules`] has an example, and says how Rust values become facts.
pub mod lang {
    #[doc(hidden)]
    pub use ludolog_rules::Optimisation;
    pub(crate) use ludolog_rules::internal::*;
    pub use ludolog_rules::{
        Access, Answers, Call, Cancel, Difference, Explanation, Handle, Intent, Predicate, Program,
        ProgramBuilder, Reason, Row, Rows, RuleProfile, Session, Settings, Signature, Sorted, Step,
        TableReader, Tabular, Unmet, World,
    };
}

/// Linear and mixed-integer programs with named variables, and lp_solve's LP format.
///
/// [`ludolog_lp`] has an example.
#[cfg(feature = "solver")]
pub mod lp {
    pub(crate) use ludolog_lp::internal::*;
    pub use ludolog_lp::{Model, Solution, Status};
}

/// Tables as people save them, read as the rows of relations.
///
/// A file `NAME.csv`, `NAME.tsv` or `NAME.facts` is a [`Table`](table::Table) for the relation `NAME`:
///
/// ```
/// use ludolog::lang::{Program, World};
/// use ludolog::table::{self, Header};
/// # let folder = tempfile::tempdir()?;
/// # std::fs::write(folder.path().join("link.csv"), "from;to\nhall;vault\n")?;
///
/// let mut world = World::new(&Program::compile("room(R) :- link(_, R).")?);
/// for table in table::read_folder(&folder, Header::Present)? {
///     let warnings = world.load_table(&table)?;
///     assert!(warnings.is_empty());
/// }
/// assert!(world.holds("room", "vault")?);
/// # Ok::<(), ludolog::Error>(())
/// ```
///
/// [`bridge::Loader`] also declares the tables' relations, as the command
/// line does. What a column means is the caller's business.
pub mod table {
    pub(crate) use ludolog_tables::table::internal::*;
    pub use ludolog_tables::table::{Header, Table, read_folder, read_inputs};
}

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
    #[doc = include_str!("../docs/players.md")]
    mod players {}
    #[doc = include_str!("../docs/stepping.md")]
    mod stepping {}
}
