//! What an editor asks about rules, answered as plain data. Nothing here fails on a mistake in them.
//!
//! ```
//! use ludolog::editor::{Analysis, Point};
//! use ludolog::{Source, bridge::Loader};
//!
//! let rules = Source::new("a.dl", "door(hall, vault).\nroom(R) :- dor(R, _).");
//! let analysis = Analysis::new(Loader::default(), [rules]);
//! assert_eq!(analysis.problems()[0].fixes[0].edit.text, "door");
//! let door = analysis.name_at("a.dl", Point { line: 0, character: 1 }).unwrap();
//! assert_eq!(analysis.hover(&door).facts, ["door(hall, vault)"]);
//! ```

mod analysis;
mod complete;
mod format;
mod hover;
mod index;
mod place;
mod problems;
mod rename;

pub use analysis::Analysis;
pub use complete::{Completion, CompletionKind};
pub use format::format;
pub use hover::Hover;
pub use index::Name;
pub use place::{Edit, Place, Point};
pub use problems::{Fix, Problem};
