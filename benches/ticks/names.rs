//! Resident memory of a world that makes one name and drops another in every tick.

use crate::common::{Options, table};
use crate::read;
use ludolog::Result;
use ludolog::lang::{Program, World};

const RULES: &str = r#"
    spark[n]("spark_{n}", n).
    spark[n](Name, Born) :- spark[n-1](Name, Born), n - Born < 3.
"#;

pub fn measure(options: &Options) -> Result<String> {
    let marks = if options.small { [2_000, 20_000] } else { [200_000, 2_000_000] };
    let mut world = World::new(&Program::compile(RULES)?);
    let mut rows = Vec::new();
    for ticks in marks {
        while world.step()? + 1 < ticks {}
        let mut sparks: Vec<(String, u64)> = read(&mut world, "spark")?;
        sparks.sort_by_key(|&(_, born)| born);
        let latest = [3, 2, 1].map(|age| (format!("spark_{}", ticks - age), ticks - age));
        assert_eq!(sparks, latest);
        let memory = resident_kib().map_or("not known on this system".into(), |k| k.to_string());
        rows.push(vec![format!("After {ticks} ticks"), memory]);
    }
    Ok(table(&["A new name every tick", "Resident memory, KiB"], &rows))
}

/// The process's own resident pages, leaving out those that map its code.
fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse().ok()
}
