//! Combinations of any number of types: exact profiles, and exact searches for the best ones.
//!
//! Floating point only guides the searches. A combination is returned after exact multiplication
//! has confirmed it, and a part of the search is skipped after integer arithmetic has emptied it.
//! A search that cannot finish says so.
//!
//! ```
//! use ludolog::chart::Question;
//! use ludolog::facts::Chart;
//!
//! let chart = Chart::gen2();
//! let wall = Question::named(&chart, "solid-defense")?.solve()?.expect("there is one");
//! assert_eq!(wall.display(&chart).to_string(), "ghost+dark");
//!
//! let glass = Question::named(&chart, "worst-defense")?;
//! let conflict = glass.conflict()?.expect("there is no such combination");
//! assert_eq!(conflict.to_string(), "nothing is weak to normal");
//! # Ok::<(), ludolog::Error>(())
//! ```

mod bound;
mod combination;
mod conflict;
mod emit;
mod fraction;
mod powers;
mod profile;
mod question;
mod region;
mod search;
mod system;
mod top;

pub use bound::Bound;
pub use combination::Combination;
pub use conflict::Conflict;
pub use fraction::Fraction;
pub(crate) use profile::SideView;
pub use profile::{Side, profile};
pub use question::{Combinations, Question};
pub use top::{Best, Top};

/// The most members of a combination.
const MAX_SIZE: u32 = 100_000;
