//! What `run` shows beside the facts: counts, the plan and the profile.

use crate::Result;
use crate::cli::shared::Format;
use crate::export::{self, Cell, Column, Kind, RowWriter};
use crate::lang::World;
use crate::output::{self, Chosen};
use serde_json::json;
use std::io::Write;

/// Writes `NAME<TAB>ROWS` for each relation.
pub(super) fn counts(out: &mut impl Write, world: &mut World, chosen: &[Chosen]) -> Result<()> {
    chosen.iter().try_for_each(|Chosen { key, label, .. }| {
        Ok(writeln!(out, "{label}\t{}", world.facts::<()>(key)?.len())?)
    })
}

pub(super) fn plan(out: &mut impl Write, world: &mut World, format: Format) -> Result<()> {
    Ok(match format {
        Format::Json => writeln!(out, "{}", json!({ "plan": world.plans() })),
        _ => write!(out, "{}", world.plans()),
    }?)
}

/// Writes the cost of each rule, the slowest first.
pub(super) fn profile(out: &mut impl Write, world: &World, format: Format) -> Result<()> {
    let mut rules = world.profile();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.time));
    if format == Format::Json {
        return Ok(writeln!(out, "{}", output::json::profile(&rules))?);
    }
    let columns =
        [("ms", Kind::Float), ("rows", Kind::Int), ("place", Kind::Symbol), ("head", Kind::Symbol)];
    let columns = columns.map(|(name, kind)| Column::new(name, kind));
    let mut table = RowWriter::new(out, export::Format::Text, "profile", &columns)?;
    for rule in &rules {
        let time = format!("{:.3}", rule.time.as_secs_f64() * 1e3);
        let rows = Cell::Int(rule.rows as i64);
        table.row(&[(&time).into(), rows, (&rule.place).into(), (&rule.head).into()])?;
    }
    table.finish().map(drop)
}
