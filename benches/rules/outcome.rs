//! The engines, and what one run of one of them costs and answers.

#![allow(clippy::disallowed_types, reason = "it never runs as WebAssembly")]

use crate::common::{cpu_time, peak};
use crate::workloads::Digest;
use serde::{Deserialize, Serialize};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Engine {
    Ludolog { threads: usize },
    Ascent,
    Crepe,
    Datafrog,
    DuckDb,
    Swi,
    Clingo,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub megabytes: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Outcome {
    Ran(Cost, Digest),
    /// The engine has no natural way to say these rules.
    Unsupported,
    TimedOut,
}

/// Times loading and evaluating. The answer is digested afterwards, outside the measurement.
pub fn timed<T>(work: impl FnOnce() -> T, digest: impl FnOnce(T) -> Digest) -> Outcome {
    // Making the input may have taken more memory than is in use now.
    std::fs::write("/proc/self/clear_refs", "5").ok();
    let (cpu, wall) = (cpu_time(), Instant::now());
    let result = work();
    let (cpu, wall) = ((cpu_time() - cpu).as_secs_f64(), wall.elapsed().as_secs_f64());
    let megabytes = peak().map_or(f64::NAN, |bytes| bytes as f64 / (1024.0 * 1024.0));
    Outcome::Ran(Cost { cpu, wall, megabytes }, digest(result))
}
