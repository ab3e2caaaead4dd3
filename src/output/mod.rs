//! Results as the command line writes them: as facts, as tables in any format, and as [`json`].
//!
//! ```
//! use ludolog::lang::{Program, World};
//!
//! let mut world = World::new(&Program::compile("at(imp, pos(1, 2)).")?);
//! let mut out = Vec::new();
//! ludolog::output::json::write_answers(&mut out, world.query("at(Who, Where)")?)?;
//! assert_eq!(out, br#"[{"Who":"imp","Where":{"functor":"pos","args":[1,2]}}]"#);
//! # Ok::<(), ludolog::Error>(())
//! ```

mod choose;
mod facts;
pub(crate) mod game;
pub mod json;
mod rows;

pub use choose::{Chosen, choose};
pub use facts::{changes, facts};
pub use rows::{Rows, answers, columns, copy};

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
