//! What exploring or solving found for each value of a fact. One value's failure leaves the others their rows.

use crate::game::Vary;
use crate::{Error, ErrorKind, Result, Value};
use serde::Serialize;

/// A fact with one of the values, and what was found for it, if anything.
pub type Row<'a, T> = (String, Option<&'a T>);

/// A run for each of the values.
pub struct Varied<'a, T> {
    pub vary: &'a Vary,
    pub runs: Vec<Result<T>>,
}

#[derive(Serialize)]
struct Run<'a, T> {
    value: &'a Value,
    #[serde(flatten)]
    found: Option<&'a T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

impl<T: Serialize> Varied<'_, T> {
    fn each(&self) -> impl Iterator<Item = (&Value, &Result<T>)> {
        self.vary.values().iter().zip(&self.runs)
    }

    /// The rows, unless every run has failed.
    pub fn rows(&self) -> Option<Vec<Row<'_, T>>> {
        let rows = self.each().map(|(value, run)| (self.vary.text(value), run.as_ref().ok()));
        self.runs.iter().any(Result::is_ok).then(|| rows.collect())
    }

    /// A list, in which a failure has the caller's own words for settings.
    pub fn json(&self, reworded: fn(Error) -> Error) -> serde_json::Value {
        serde_json::json!(Vec::from_iter(self.each().map(|(value, run)| {
            let failure = run.as_ref().err().map(|error| {
                let error = reworded(error.clone());
                let first = &error.diagnostics()[0];
                Vec::from_iter([first.message()].into_iter().chain(first.notes())).join("; ")
            });
            Run { value, found: run.as_ref().ok(), failure }
        })))
    }

    /// Fails with the errors, of which like ones are told once. `ended` has that of a run which still has a result.
    pub fn ended(&self, ended: fn(&T) -> Option<Error>) -> Result<()> {
        let mut errors = Vec::<(Error, String, usize)>::new();
        for (value, run) in self.each() {
            let Some(error) = run.as_ref().map_or_else(|error| Some(error.clone()), ended) else {
                continue;
            };
            match errors.iter_mut().find(|known| known.0.to_string() == error.to_string()) {
                Some(known) => known.2 += 1,
                None => errors.push((error, self.vary.text(value), 0)),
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
}
