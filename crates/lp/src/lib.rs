//! Linear and mixed-integer programs with named variables, and lp_solve's LP format.
//!
//! Floating point only guides the solver. Every status and every solution is proved in exact
//! arithmetic, where a float stands for the decimal that it prints as: `0.1` is one tenth.
//!
//! ```
//! use ludolog_lp::{Model, Status};
//!
//! let mut farm = Model::new();
//! farm.maximize([("wheat", 143.0), ("barley", 60.0)])
//!     .constrain("money", [("wheat", 120.0), ("barley", 210.0)], ..=15000.0)
//!     .constrain("storage", [("wheat", 110.0), ("barley", 30.0)], ..=4000.0)
//!     .constrain("land", [("wheat", 1.0), ("barley", 1.0)], ..=75.0);
//! let plan = farm.solve()?;
//! assert_eq!((plan.status, plan.objective), (Status::Optimal, Some(6315.625)));
//! assert_eq!(plan.value("wheat"), Some(21.875));
//! # Ok::<(), ludolog_lp::Error>(())
//! ```

mod deadline;
mod exact;
mod guide;
mod lexer;
mod model;
mod number;
mod program;
mod reader;
mod search;
mod solve;
mod statement;
mod writer;

use ludolog_syntax::internal as term;
pub use ludolog_syntax::{Diagnostic, Error, ErrorKind, Result, Source};
pub use model::Model;
pub use solve::{Solution, Status};

use internal::*;

/// What the other crates of ludolog need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::deadline::{Deadline, TIME_LIMIT};
}
