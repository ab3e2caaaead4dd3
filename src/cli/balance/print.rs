//! What several balance commands print alike.

use crate::Result;
use crate::balance::Change;
use crate::cli::shared::Context;
use crate::export::{Cell, Format};
use crate::facts::Roster;
use std::io::Write;

/// Adds a conclusion under a table, if that is for people.
pub(super) fn conclude(context: &Context, conclusion: &str) -> Result<()> {
    if context.row_format()? != Format::Text {
        return Ok(());
    }
    say(context, &format!("\n{conclusion}\n"))
}

pub(super) fn say(context: &Context, text: &str) -> Result<()> {
    context.print(|out| Ok(out.write_all(text.as_bytes())?))
}

/// The name, the column, and the old and the new value, which may be blank.
pub(super) fn change_cells<'a>(change: &'a Change, roster: &'a Roster) -> [Cell<'a>; 4] {
    let [old, new] =
        [&change.old, &change.new].map(|cell| cell.as_ref().map_or("".into(), Cell::Value));
    [roster.name(change.species).into(), (&change.column).into(), old, new]
}
