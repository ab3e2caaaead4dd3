//! Linear and mixed-integer programs with named variables, and lp_solve's LP format.
//!
//! Answers here are floating-point, within the usual tolerances. The exact search for type
//! combinations is in [`chart`](crate::chart).
//!
//! ```
//! use ludolog::lp::{Model, Status};
//!
//! let mut farm = Model::new();
//! farm.maximize([("wheat", 143.0), ("barley", 60.0)])
//!     .constrain("money", [("wheat", 120.0), ("barley", 210.0)], ..=15000.0)
//!     .constrain("storage", [("wheat", 110.0), ("barley", 30.0)], ..=4000.0)
//!     .constrain("land", [("wheat", 1.0), ("barley", 1.0)], ..=75.0);
//! let plan = farm.solve()?;
//! assert_eq!((plan.status, plan.objective), (Status::Optimal, Some(6315.625)));
//! assert_eq!(plan.value("wheat"), Some(21.875));
//! # Ok::<(), ludolog::Error>(())
//! ```

mod deadline;
mod lexer;
mod model;
mod reader;
mod solve;
mod statement;
mod writer;

pub(crate) use deadline::{Deadline, TIME_LIMIT};
pub use model::Model;
pub use solve::{Solution, Status};
