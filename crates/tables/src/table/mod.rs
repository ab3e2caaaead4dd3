//! Tables as people save them, read as the rows of relations.
//!
//! A file `NAME.csv`, `NAME.tsv` or `NAME.facts` is a [`Table`] for the relation `NAME`. What a
//! column means is the caller's business.
//!
//! A workbook or JSON never passes through delimited text: its `Source` holds typed cells with their
//! places, and `Rows` hands out either kind.

mod book;
mod delimited;
mod dialect;
mod folder;
mod heading;
mod identifiers;
mod numbers;
mod patch;
mod relation;
mod rows;
mod spelling;

pub use folder::{read_folder, read_inputs};
pub use relation::{Header, Table};

pub(crate) use internal::*;

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use super::book::{Book, Lists};
    pub use super::delimited::looks_like_formula;
    pub use super::heading::{is_own_name, join_headings, snake_case};
    pub use super::identifiers::{is_padded, twin_decimals};
    pub use super::patch::{Content, Edit, can_patch, patch};
    pub use super::relation::share_identifiers;
    pub use super::rows::Rows;
    pub use super::spelling::{is_ambiguous, number, plain_number};
    pub use crate::term::Cell;
}
