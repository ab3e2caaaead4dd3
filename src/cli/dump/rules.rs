//! `dump` of a program's relations.

use super::destination::Destination;
use crate::Result;
use crate::lang::World;
use crate::output::{self, Chosen, choose};

/// Writes the named relation, or every one. A timed relation is written as of the last tick.
pub(super) fn write(
    world: &mut World,
    name: Option<&str>,
    ticks: u64,
    destination: &Destination,
) -> Result<()> {
    // One file holds one relation, so a name with several arities is an error.
    name.map(|name| world.program().relation(name)).transpose()?;
    let chosen = choose(world.program(), name.as_slice(), |_| true)?;
    let stems: Vec<_> = chosen.iter().map(|chosen| file_stem(&chosen.label)).collect();
    destination.prepare(stems.iter().map(String::as_str))?;
    if chosen.iter().any(|chosen| chosen.relation.is_timed()) {
        world.advance_to(ticks)?;
    }
    for (Chosen { relation, key, .. }, stem) in chosen.into_iter().zip(stems) {
        let rows = world.facts(&key)?;
        let unnamed =
            (relation.columns().len() + 1..=relation.arity()).map(|at| format!("arg{at}"));
        let names: Vec<_> = relation.columns().map(str::to_owned).chain(unnamed).collect();
        let columns = output::columns(&names, &rows, destination.format());
        destination.write(relation.name(), &stem, &columns, |writer| output::copy(rows, writer))?;
    }
    Ok(())
}

/// A name that is safe as a file's and differs for each relation: `link`, or `link-2` for `link/2`.
fn file_stem(label: &str) -> String {
    let spell = |c: char| match c {
        '/' => "-".to_owned(),
        c if c.is_alphanumeric() || c == '_' => c.to_string(),
        c => format!("%{:02x}", u32::from(c)),
    };
    label.chars().map(spell).collect()
}
