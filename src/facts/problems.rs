//! Collects the mistakes in a source, and counts what could not be carried over from it.

use super::names::Names;
use super::place::{At, Name};
use crate::{Diagnostic, Error, Result};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// How many names may be compared in all, for suggestions. Each takes a pass over the known ones.
const MOST_COMPARISONS: usize = 1_000_000;

/// How many mistakes are kept. A file with more is the wrong file.
const MOST_MISTAKES: usize = 10_000;

/// How many warnings are kept, besides the one that counts what was left out.
const MOST_WARNINGS: usize = 100;

/// Something in a source that facts cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LeftOut {
    Evolutions,
    Forms,
    Clauses,
    Repeats,
    Lines,
    Rows,
    Columns,
    Files,
    Sheets,
}

impl LeftOut {
    fn counted(self, count: usize) -> String {
        let [one, many] = match self {
            Self::Evolutions => {
                ["evolution that is not by level alone", "evolutions that are not by level alone"]
            }
            Self::Forms => ["alternate form", "alternate forms"],
            Self::Clauses => {
                ["clause that is not a fact of the game", "clauses that are not facts of the game"]
            }
            Self::Repeats => ["entry that a repeat overrides", "entries that a repeat overrides"],
            Self::Lines => ["line that the game ignores", "lines that the game ignores"],
            Self::Rows => ["row of notes or totals", "rows of notes or totals"],
            Self::Columns => ["other column about evolution", "other columns about evolution"],
            Self::Files => ["other file", "other files"],
            Self::Sheets => ["other sheet", "other sheets"],
        };
        format!("{count} {}", if count == 1 { one } else { many })
    }
}

/// The mistakes found so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Problems {
    mistakes: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    unknown_names: usize,
    /// Words in text that could not be read. Their absence from the draft is no new mistake.
    unread: FxHashSet<String>,
    /// How many there are of each, and where the first is.
    left_out: BTreeMap<LeftOut, (usize, String)>,
}

impl Problems {
    pub(super) fn add(&mut self, mistake: Diagnostic) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(mistake);
        }
    }

    /// Notes something doubtful that does not stop the source from loading.
    pub(super) fn warn(&mut self, warning: Diagnostic) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => self.warnings.push(Diagnostic::warning(format!(
                "only the first {MOST_WARNINGS} warnings were kept"
            ))),
            _ => {}
        }
    }

    /// The value, or nothing once its mistake is noted.
    pub(super) fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    pub(super) fn has_errors(&self) -> bool {
        !self.mistakes.is_empty()
    }

    /// Counts something for the one warning. `thing` is shown if it has no place.
    pub(super) fn leave_out(&mut self, what: LeftOut, thing: &At<impl AsRef<str>>) {
        let first = || (0, thing.line().unwrap_or_else(|| thing.value.as_ref().to_owned()));
        self.left_out.entry(what).or_insert_with(first).0 += 1;
    }

    /// Notes that whatever `text` defines is missing from the draft.
    pub(super) fn skipped(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.unread.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
    }

    pub(super) fn was_skipped(&self, name: &str) -> bool {
        self.unread.contains(name)
    }

    /// The number of `name`, or nothing once that is reported.
    pub(super) fn resolve(&mut self, names: &Names, name: &Name) -> Option<usize> {
        let found = names.get(&name.value);
        if found.is_none() && !self.was_skipped(&name.value) {
            self.unknown_names += 1;
            let advice = self.unknown_names * names.list().len() <= MOST_COMPARISONS;
            self.add(name.locate(names.not_found(&name.value, advice)));
        }
        found
    }

    /// Every mistake, in reading order; or, if there is none, the warnings.
    pub(super) fn finish(mut self) -> Result<Vec<Diagnostic>> {
        self.mistakes.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
        if self.mistakes.len() == MOST_MISTAKES {
            let message = format!("only the first {MOST_MISTAKES} mistakes were kept");
            self.mistakes.push(Diagnostic::error(message));
        }
        if self.has_errors() {
            // A warning may hold the cause of a mistake, such as a file that was passed over.
            self.mistakes.extend(self.warnings);
            return Error::check(self.mistakes);
        }
        let parts = self.left_out.into_iter().map(|(what, (count, first))| {
            format!("{} ({}{first})", what.counted(count), if count == 1 { "" } else { "first: " })
        });
        let parts = parts.reduce(|all, part| format!("{all} and {part}"));
        let counted = parts.map(|parts| Diagnostic::warning(format!("left out {parts}")));
        Ok(counted.into_iter().chain(self.warnings).collect())
    }
}
