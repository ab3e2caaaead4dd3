//! A world's rows as facts, in the spelling of a rule file.

use super::{Chosen, Rows};
use crate::Result;
use crate::export::spell;
use crate::lang::World;
use std::io::Write;

/// Writes relations as facts that a rule file can hold.
pub fn facts<'a>(
    out: &mut impl Write,
    world: &mut World,
    chosen: impl IntoIterator<Item = &'a Chosen>,
) -> Result<()> {
    for Chosen { relation, key, .. } in chosen {
        let tick = world.tick().filter(|_| relation.is_timed());
        atoms(out, world.facts(key)?, relation.name(), tick, ["", ".\n"])?;
    }
    Ok(())
}

/// Writes what appeared and vanished in the latest tick, if anything did, and says whether it did.
pub fn changes(out: &mut impl Write, world: &World, chosen: &[Chosen]) -> Result<bool> {
    let mut changed = false;
    for sign in ["  + ", "  - "] {
        for Chosen { relation, key, .. } in chosen.iter().filter(|c| c.relation.is_timed()) {
            let rows = if sign == "  + " { world.appeared(key)? } else { world.vanished(key)? };
            if rows.len() > 0 && !std::mem::replace(&mut changed, true) {
                writeln!(out, "tick {}", world.tick().unwrap_or(0))?;
            }
            atoms(out, rows, relation.name(), None, [sign, "\n"])?;
        }
    }
    Ok(changed)
}

/// Writes each row as an atom of `name`, at a tick if one is given, between `before` and `after`.
fn atoms(
    out: &mut impl Write,
    mut rows: Rows,
    name: &str,
    tick: Option<u64>,
    [before, after]: [&str; 2],
) -> Result<()> {
    let mut bytes = before.as_bytes().to_vec();
    spell::term(&mut bytes, name.into());
    tick.iter().try_for_each(|tick| write!(bytes, "[{tick}]"))?;
    let start = bytes.len();
    while let Some(row) = rows.next_row() {
        bytes.truncate(start);
        for (column, value) in row.iter().enumerate() {
            bytes.extend_from_slice(if column == 0 { b"(" } else { b", " });
            spell::term(&mut bytes, value.into());
        }
        bytes.extend((!row.is_empty()).then_some(b')'));
        bytes.extend_from_slice(after.as_bytes());
        out.write_all(&bytes)?;
    }
    Ok(())
}
