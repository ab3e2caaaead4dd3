//! What more than one family of commands needs. Nothing here knows a command.

pub mod arguments;
pub mod cells;
mod context;
mod facts;
mod memory;
mod output;
pub mod progress;
mod reads;
mod roster;
mod targets;
pub mod time_limit;
mod walk;
pub mod watch;
pub mod wording;
pub mod world;

pub(super) use cells::quoted;
pub(super) use context::{Context, Format};
pub(super) use wording::reworded;
