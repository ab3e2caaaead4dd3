//! What `explore` and `solve` print for `--vary`. One value's failure leaves the others their rows.

use super::setup;
use crate::cli::shared::Context;
use crate::cli::shared::wording::reworded;
use crate::game::Vary;
use crate::{Error, ErrorKind, Result, Value};
use serde::Serialize;
use std::io::Write;

/// A fact with one of the values, and what was found for it, if anything.
pub type Row<'a, T> = (String, Option<&'a T>);

#[derive(Serialize)]
struct Run<'a, T> {
    value: &'a Value,
    #[serde(flatten)]
    found: Option<&'a T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

/// Prints the runs, and gives their errors. `ended` has that of a run which still has a result.
pub fn report<T: Serialize>(
    context: &Context,
    vary: &Vary,
    runs: Vec<Result<T>>,
    ended: impl Fn(&T) -> Option<Error>,
    text: impl FnOnce(&[Row<T>], &mut dyn Write) -> Result<()>,
) -> Result<()> {
    let each = || vary.values().iter().zip(&runs);
    let rows = Vec::from_iter(each().map(|(value, run)| (vary.text(value), run.as_ref().ok())));
    if rows.iter().any(|row| row.1.is_some()) {
        let json = Vec::from_iter(each().map(|(value, run)| {
            let failure = run.as_ref().err().map(|error| {
                let error = reworded(error.clone());
                let first = &error.diagnostics()[0];
                Vec::from_iter([first.message()].into_iter().chain(first.notes())).join("; ")
            });
            Run { value, found: run.as_ref().ok(), failure }
        }));
        setup::print(context, &json, |out| text(&rows, out))?;
    }
    // Like errors are told once.
    let mut errors = Vec::<(Error, &str, usize)>::new();
    for (run, (name, _)) in runs.iter().zip(&rows) {
        let Some(error) = run.as_ref().map_or_else(|error| Some(error.clone()), &ended) else {
            continue;
        };
        match errors.iter_mut().find(|known| known.0.to_string() == error.to_string()) {
            Some(known) => known.2 += 1,
            None => errors.push((error, name, 0)),
        }
    }
    errors.sort_by_key(|known| {
        (known.0.kind() != ErrorKind::Cancelled, known.0.kind() == ErrorKind::Limit)
    });
    let told = errors.into_iter().map(|(error, name, more)| match more {
        0 => Err::<(), _>(error.note(&format!("with `{name}`"))),
        _ => Err(error.note(&format!("with `{name}`, and with {more} more of the values"))),
    });
    Error::all(told).map(drop)
}
