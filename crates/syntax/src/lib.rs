//! Values, source text and diagnostics: what every other crate of ludolog speaks in.
//!
//! All text comes in through [`Source`], all rules and rooms through one reader, and all bad
//! input leaves as an [`Error`]. Nothing here knows what a fact or a rule means.

mod cells;
mod deserialize;
mod diagnostic;
mod encoding;
mod files;
mod input;
mod lexer;
mod reader;
mod ron;
mod source;
mod suggest;
mod syntax;
mod tabular;
mod value;

pub use diagnostic::{Diagnostic, Error, ErrorKind, Result};
pub use encoding::Encoding;
pub use files::{Disk, Entry, Files, InMemory, SharedFiles};
pub use input::InputPath;
pub use source::Source;
pub use tabular::{TableReader, Tabular};
pub use value::Value;

use internal::*;

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cells::{CellKind, Cells, Layout, cell_name};
    pub use crate::deserialize::OWN;
    pub use crate::diagnostic::Mend;
    pub use crate::lexer::{foreign, tokens};
    pub use crate::reader::{KEYWORDS, PlainFacts, Scalar, read, read_goal, read_sparing};
    pub use crate::ron::read_ron;
    pub use crate::source::Span;
    pub use crate::suggest::nearest;
    pub use crate::syntax::{Piece, Term, TermKind};
    pub use crate::tabular::{Cell, CellNumbers, Row};
    #[cfg(any(test, feature = "testing"))]
    pub use crate::value::random_value;
    pub use crate::value::{MAX_DEPTH, compare_int_float, write_float, write_symbol};

    /// The clock. It is the standard one, except in WebAssembly, where that panics.
    #[cfg(not(target_family = "wasm"))]
    #[expect(clippy::disallowed_types, reason = "this is its one name")]
    pub type Instant = std::time::Instant;
    #[cfg(target_family = "wasm")]
    pub use web_time::Instant;
}
