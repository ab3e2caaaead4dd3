//! What the faces for other languages share, so that each only converts values and errors.
//!
//! A face hands over named [`Options`] as JSON, and gets back what the command line prints.
//!
//! ```
//! use ludolog::host::{Options, Verb, playtest};
//!
//! let game = ludolog::game::Game::compile("legal[n](you, rest). over[n] :- does[n](you, rest).")?;
//! let found = playtest(&game, Verb::Simulate, Options::parse(r#"{"plays": 5, "seed": 1}"#)?, false)?;
//! assert_eq!(found.json["plays"], 5);
//! # Ok::<(), ludolog::Error>(())
//! ```

mod moves;
mod options;
mod playtest;
mod predicate;
mod rows;
mod rules;
pub(crate) mod runs;
mod seats;

pub use moves::{Done, after, replay};
pub use options::{Options, seconds};
pub use playtest::{Findings, Verb, playtest};
pub use predicate::{Answers, outside_predicates, predicate};
pub use rows::{Part, Rows, arrangement};
pub use rules::{Rules, nested};
pub(crate) use seats::read_policy;

use crate::game::{Search, Vary};
use crate::{Error, Result, Value};

/// For [`Error::reword`]: the library's settings and methods as the faces spell them.
pub const WORDS: &[(&str, &str)] = &[
    ("`Settings::", "`"),
    ("`Solve::", "`"),
    ("`Tune::", "`"),
    ("`Player::Search`", "`search:N`"),
    ("`World::load_table`", "`:- input`"),
    ("`World::advance_to`", "`step`"),
    ("`World::", "`"),
    ("`Position::", "`"),
    ("`Game::", "`"),
];

/// A name or a move as it is typed. What is no value is taken as the text of a symbol.
pub fn value_of(text: &str) -> Value {
    Value::parse(text.trim()).unwrap_or_else(|_| text.trim().into())
}

/// The search that a text such as `search:500,depth=40` names, or else the usual one.
pub fn search(text: Option<&str>) -> Result<Search> {
    text.map_or(Ok(Search::default()), str::parse)
}

/// All the combinations of some facts to vary, if there are any.
pub(crate) fn combined(texts: &[String]) -> Result<Option<Vary>> {
    joined(Error::all(texts.iter().map(|text| text.parse()))?)
}

/// As [`combined`], for facts that have been read.
pub(crate) fn joined(all: Vec<Vary>) -> Result<Option<Vary>> {
    let mut all = all.into_iter();
    all.next().map(|first| all.try_fold(first, Vary::and)).transpose()
}
