//! Rows in and out of files: [`table`] reads delimited text, workbooks and JSON, and [`export`]
//! writes them and more. Neither knows what a rule is.

pub mod export;
pub mod table;

use ludolog_syntax::internal as term;
pub use ludolog_syntax::{
    Diagnostic, Disk, Encoding, Entry, Error, ErrorKind, Files, InputPath, Result, Source, Tabular,
    Value,
};
