//! Diagnostics as an editor shows them, with the fixes that it can make.

use super::place::{Edit, Place};
use crate::lang::{gdl::is_gdl, is_bundled};
use crate::term::{Mend, Span, tokens};
use crate::{Diagnostic, Source};
use serde::Serialize;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// What to underline. One that lies in no text file is at the start of the first source.
    pub place: Place,
    /// Whether the rules run in spite of it.
    pub is_warning: bool,
    /// The cause, and then a line for each note and each help.
    pub message: String,
    /// The helps that are edits.
    pub fixes: Vec<Fix>,
}

/// An edit that mends a problem.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The change.
    pub edit: Edit,
}

impl Problem {
    pub(super) fn of(diagnostic: &Diagnostic, roots: &[Source]) -> Self {
        let is_text = |source: &Source| !is_bundled(source) && source.cells().is_none();
        let origin = diagnostic.origin().filter(|(source, _)| is_text(source));
        let mut message = match diagnostic.place().filter(|_| origin.is_none()) {
            Some((file, line, column)) => format!("{file}:{line}:{column}: "),
            None => String::new(),
        };
        message += diagnostic.message();
        message.extend(diagnostic.notes().map(|note| format!("\nnote: {note}")));
        message.extend(diagnostic.fixes().map(|help| format!("\nhelp: {help}")));
        let first = roots.first().map_or("", Source::name);
        let elsewhere = || Place { file: first.to_owned(), ..Place::default() };
        let place = origin.map_or_else(elsewhere, |(source, span)| Place::of(source, *span));
        // A fix is spelt as rules are, which would damage a table or GDL.
        let is_rules = |source: &Source| {
            let name = source.name();
            let is_root = roots.iter().any(|it| it.name() == name);
            !is_gdl(source) && (is_root || name.ends_with(".dl") || name.ends_with(".pl"))
        };
        let rules = origin.filter(|(source, _)| is_rules(source));
        let fixes = diagnostic.mends().filter_map(|mend| Fix::of(mend, rules?)).collect();
        Self { place, is_warning: diagnostic.is_warning(), message, fixes }
    }
}

impl Fix {
    fn of(mend: &Mend, (source, span): &(Source, Span)) -> Option<Self> {
        let (title, span, text) = match mend {
            // It is the number of arguments that is wrong.
            Mend::Respell { written, meant } if written == meant => return None,
            Mend::Respell { written, meant } => {
                let is_it = |token: &Span| {
                    [written.trim_matches('\''), written]
                        .contains(&source.slice(*token).trim_matches(['\'', '"']))
                };
                let token = tokens(source.text(), *span).find(is_it)?;
                let is_spelt = meant == "_" || meant.starts_with('\'');
                let text =
                    if is_spelt { meant.clone() } else { crate::Value::from(&**meant).to_string() };
                (format!("Change to `{text}`"), token, text)
            }
            Mend::Append(text) => {
                (format!("Add `{text}`"), Span { start: span.end, ..*span }, (*text).into())
            }
            Mend::Include(library) => {
                // Below the comment that opens the file.
                let first = tokens(source.text(), Span::new(0, source.text().len())).next()?;
                let text = format!(":- include(library({library})).\n");
                (format!("Include `library({library})`"), Span { end: first.start, ..first }, text)
            }
        };
        Some(Self { title, edit: Edit { place: Place::of(source, span), text } })
    }
}
