//! One run of one engine, in a process of its own so that its peak memory is its own.

use crate::common::cpu_time;
use crate::workloads::{Digest, WORKLOADS, Workload};
use crate::{ascent_peer, crepe_peer, datafrog_peer, ours, outside};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Set in a child process, to the run that it is to make.
const REQUEST: &str = "LUDOLOG_BENCH_RUN";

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
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    Outcome::Ran(Cost { cpu, wall, megabytes: peak.unwrap_or(f64::NAN) / 1024.0 }, digest(result))
}

/// The best of several runs.
pub fn measure(engine: Engine, workload: &Workload, size: i64, runs: usize) -> Outcome {
    let request = serde_json::to_string(&(engine, workload.name, size)).expect("plain data");
    let run = |_| {
        let mut command =
            std::process::Command::new(std::env::current_exe().expect("this program"));
        let output = command.env(REQUEST, &request).output().expect("this program starts");
        assert!(output.status.success(), "{request}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).expect("the child reports its outcome")
    };
    let better = |a, b| match (a, b) {
        (Outcome::Ran(a, digest), Outcome::Ran(b, _)) => {
            let megabytes = a.megabytes.min(b.megabytes);
            Outcome::Ran(
                Cost { cpu: a.cpu.min(b.cpu), wall: a.wall.min(b.wall), megabytes },
                digest,
            )
        }
        _ => a,
    };
    (0..runs).map(run).reduce(better).expect("at least one run")
}

/// If this process is such a child, makes its run and says so.
pub fn serve() -> bool {
    let Ok(request) = std::env::var(REQUEST) else { return false };
    let (engine, name, size): (Engine, String, i64) =
        serde_json::from_str(&request).expect("a request");
    let workload = WORKLOADS.iter().find(|workload| workload.name == name).expect("a workload");
    let input = workload.input(size);
    let outcome = match engine {
        Engine::Ludolog { threads } => ours::run(workload, &input, threads),
        Engine::Ascent => ascent_peer::run(workload, &input),
        Engine::Crepe => crepe_peer::run(workload, &input),
        Engine::Datafrog => datafrog_peer::run(workload, &input),
        Engine::DuckDb | Engine::Swi | Engine::Clingo => outside::run(engine, workload, input),
    };
    println!("{}", serde_json::to_string(&outcome).expect("plain data"));
    true
}
