//! Distance fields, enemy chase and dungeon mazes.
//!
//! `(0, 0)` is the top left. Moves go to the four neighbours and are tried in the order
//! +x, −x, +y, −y, which settles every tie.
//!
//! | To | Use |
//! |---|---|
//! | count steps from one tile or several | [`Field`] |
//! | move a game's enemies every frame | [`Chase`] |
//! | play a room kept in a file | [`Room`] |
//! | solve a dungeon, or find how a player can get stuck in it | [`Maze`] |
//! | draw a dungeon and a way through it | [`Maze::write_svg`] |
//!
//! The same systems exist as rule programs to include, or to copy and change:
//! `library(chase)` and `library(maze)`.

mod chase;
mod field;
mod layout;
mod maze;
mod room;
mod svg;
mod text;

pub use chase::{Chase, Move};
pub use field::Field;
pub use layout::{MAX_SIDE, Pos};
pub use maze::{Cell, Maze, Route, Softlock, Verdict};
pub use room::Room;

pub(crate) use maze::unknown_cell;
pub(crate) use room::visibility;
pub(crate) use svg::direction;
pub(crate) use text::ragged;
