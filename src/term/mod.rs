//! Values, source text and diagnostics: what every other module speaks in.
//!
//! All text comes in through [`Source`], all rules and rooms through [`read`], and all bad
//! input leaves as an [`Error`]. Nothing here knows what a fact or a rule means.

mod cells;
mod diagnostic;
mod encoding;
mod lexer;
mod reader;
#[cfg(feature = "cli")]
pub(crate) mod reads;
mod ron;
mod source;
mod suggest;
mod syntax;
mod value;

/// The clock. It is the standard one, except in WebAssembly, where that panics.
#[expect(clippy::disallowed_types, reason = "natively the two are one type")]
pub(crate) type Instant = web_time::Instant;

pub(crate) use cells::{CellKind, Cells, Layout, cell_name};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Result};
pub use encoding::{Encoding, InputPath};
pub(crate) use reader::{KEYWORDS, PlainFacts, Scalar, read, read_goal, read_sparing};
pub(crate) use ron::read_ron;
pub use source::Source;
pub(crate) use source::Span;
pub(crate) use suggest::nearest;
pub(crate) use syntax::{Piece, Term, TermKind};
pub use value::Value;
#[cfg(test)]
pub(crate) use value::random_value;
pub(crate) use value::{MAX_DEPTH, compare_int_float, write_float, write_symbol};
