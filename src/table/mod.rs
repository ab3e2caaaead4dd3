//! Tables as people save them, read as the rows of relations.
//!
//! A file `NAME.csv`, `NAME.tsv` or `NAME.facts` is a [`Table`] for the relation `NAME`:
//!
//! ```
//! use ludolog::lang::{Program, World};
//! use ludolog::table::{self, Header};
//! # let folder = tempfile::tempdir()?;
//! # std::fs::write(folder.path().join("link.csv"), "from;to\nhall;vault\n")?;
//!
//! let mut world = World::new(&Program::compile("room(R) :- link(_, R).")?);
//! for table in table::read_folder(&folder, Header::Present)? {
//!     let warnings = world.load_table(&table)?;
//!     assert!(warnings.is_empty());
//! }
//! assert!(world.holds("room", "vault")?);
//! # Ok::<(), ludolog::Error>(())
//! ```
//!
//! [`bridge::Loader`](crate::bridge::Loader) also declares the tables' relations, as the command
//! line does. What a column means is the caller's business.

mod book;
mod delimited;
mod dialect;
mod folder;
mod heading;
mod identifiers;
mod numbers;
#[cfg(feature = "cli")]
mod patch;
mod relation;
mod rows;
mod spelling;

pub use folder::read_folder;
pub use relation::{Header, Table};

pub(crate) use book::{Book, Lists};
pub(crate) use delimited::looks_like_formula;
pub(crate) use heading::is_own_name;
pub(crate) use heading::{join_headings, snake_case};
pub(crate) use identifiers::{is_padded, twin_decimals};
#[cfg(feature = "cli")]
pub(crate) use patch::{Edit, can_patch, patch};
pub(crate) use relation::share_identifiers;
pub(crate) use rows::{Cell, Rows};
pub(crate) use spelling::{is_ambiguous, number, plain_number};

pub(crate) use relation::Row;
