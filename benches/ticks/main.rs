//! What a tick costs, in time and in memory. `docs/performance.md` gives the method.

mod actors;
#[path = "../common/mod.rs"]
mod common;
mod names;
mod skirmish;

use common::{Options, cpu_time};
use ludolog::Result;
use ludolog::lang::World;
use serde::de::DeserializeOwned;

fn main() -> Result<()> {
    let options = Options::from_args();
    let mut parts = Vec::new();
    // Memory comes first: pages that another case had freed would hide growth.
    let memory = options.wants("names").then(|| names::measure(&options)).transpose()?;
    if options.wants("skirmish") {
        parts.push(skirmish::compare(&options)?);
    }
    if options.wants("actors") {
        parts.push(actors::compare(&options)?);
    }
    parts.extend(memory);
    options.publish("ticks", &parts.join("\n"));
    Ok(())
}

/// The processor time of each tick, in microseconds.
#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = cpu_time();
        let answer = std::hint::black_box(work());
        self.0.push((cpu_time() - start).as_secs_f64() * 1e6);
        answer
    }

    fn after(mut self, ticks: usize) -> Self {
        Self(self.0.split_off(ticks))
    }

    fn plus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a + b).collect())
    }

    fn percentile(&self, rank: usize) -> f64 {
        let mut times = self.0.clone();
        times.sort_by(f64::total_cmp);
        times[(times.len() * rank).div_ceil(100) - 1]
    }
}

fn read<T: DeserializeOwned>(world: &mut World, relation: &str) -> Result<Vec<T>> {
    world.facts(relation)?.into_vec()
}
