//! What the commands over the rule language share: making a world, playing it and printing it.

pub mod choose;
pub mod options;
pub mod print;
pub mod replay;
pub mod ticks;
