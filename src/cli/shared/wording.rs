//! Puts the library's advice in the words of the command line: a flag for each setting, and a
//! command for each method.

use crate::{Diagnostic, Error};
use std::fmt::{Arguments, Display};

/// What the library says, and what the program says in its place.
const WORDS: &[(&str, &str)] = &[
    ("`n`, or raise `Settings::max_memory`", "`n`, or raise `--max-memory`"),
    ("raise `max_positions`", "raise `--max-positions`"),
    ("raise `Settings::max_depth`", "raise `--max-depth` (in Rust, `Settings::max_depth`)"),
    ("raise `Settings::max_facts`", "raise `--max-facts` (in Rust, `Settings::max_facts`)"),
    ("raise `Settings::max_memory`", "raise `--max-memory` (in Rust, `Settings::max_memory`)"),
    ("raise `Settings::max_rounds`", "raise `--max-rounds` (in Rust, `Settings::max_rounds`)"),
    ("raise `Settings::max_time`", "raise `--max-time` (in Rust, `Settings::max_time`)"),
    ("raise `Settings::max_work`", "raise `--max-work` (in Rust, `Settings::max_work`)"),
    ("`Settings::lenient`", "`--lenient`"),
    ("`Maze::set_max_states`", "`--max-states` or `Maze::set_max_states`"),
    ("`Solve::players`", "`--player WHO=random`"),
    ("`Solve::ticks`", "`--ticks`"),
    ("`Solve::within`", "`--within`"),
    ("`Header::Present`", "`--header`"),
    ("the `Encoding` utf-16le", "`--encoding utf-16le`"),
    (
        "its `Encoding`, such as windows-1252",
        "`--encoding LABEL`, such as `--encoding windows-1252`",
    ),
    ("leave out the `Encoding`", "leave out `--encoding`"),
    ("`Player::Search`", "`--player WHO=search:N`"),
    ("`Tune::vary`", "`--vary`"),
    ("`Game::tune`", "`game tune`"),
    ("`Game::explore`", "`game explore`"),
    ("`Game::simulate`", "`game simulate`"),
    ("`Game::replay`", "`ludolog run` or `ludolog why`"),
    ("`World::advance_to`", "`--ticks`"),
    ("`World::load_table`", "`--input`"),
    ("`World::query`", "`ludolog query`"),
    ("`World::facts` after each step", "`run --print`"),
];

/// What `solve` and a search say of a game that is not hidden.
pub const ALL_IS_SEEN: &str =
    "note: every player sees everything here; a game with secrets needs `:- hidden.`";

/// An error in the words of the command line.
pub fn reworded(error: Error) -> Error {
    error.reword(WORDS)
}

/// Something to tell the user.
pub trait Message {
    /// As the program prints it.
    fn worded(&self) -> impl Display;
}

impl Message for Diagnostic {
    fn worded(&self) -> impl Display {
        self.clone().reword(WORDS)
    }
}

impl Message for Error {
    fn worded(&self) -> impl Display {
        self.clone().reword(WORDS)
    }
}

impl Message for &str {
    fn worded(&self) -> impl Display {
        self
    }
}

impl Message for Arguments<'_> {
    fn worded(&self) -> impl Display {
        self
    }
}
