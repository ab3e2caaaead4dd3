//! Compiled ticks: plays a timed program from any moment, for callers that visit very many.
//!
//! A [`World`](crate::World) is built for a million rows, and derives all of a tick. A [`Ticker`] is
//! built for a million ticks of a few rows each, and derives only what is asked for:
//!
//! 1. `schedule` decides when each stratum runs, and which tables a position consists of.
//! 2. `lower` makes instructions of the rules, for the `sizes` that tables have had so far.
//! 3. `run` interprets those over one array, the `memory`. `services` do what has no instruction.
//! 4. `tiers` hands a routine that runs often to a [`Compiler`], if the caller has one.
//!
//! A stepped world is the plain twin. Where the instructions cannot be sure to agree with it, `bulk`
//! has its engine derive that stratum, so every message and every limit is that engine's.

mod bulk;
mod code;
mod frame;
mod lower;
mod memory;
mod pack;
mod profile;
mod ranks;
mod reading;
mod reclaim;
mod run;
mod schedule;
mod services;
mod shelf;
mod sizes;
mod start;
mod ticker;
mod tiers;
mod watch;

pub use code::{
    Code, FLOAT, FUEL, Label, Op, Operation, Probe, Routine, Slot, Table, TableId, Test, Use,
};
pub use code::{factor, header};
pub use frame::Frame;
pub use profile::{Profile, RuleShare};
pub use reading::Reader;
pub use services::{Core, Outcome, Setup};
pub(crate) use shelf::Shelves;
pub(crate) use start::Snapshot;
pub use ticker::Ticker;
pub use tiers::{Compiler, Native};
pub use watch::Unfired;
