//! Reads RON with errors that show their place.

use super::{Diagnostic, Result, Source, Span};
use serde::Deserialize;

/// Parses a whole RON text. An optional field may be written without `Some`.
#[doc(hidden)]
pub fn read_ron<'a, T: Deserialize<'a>>(source: &'a Source) -> Result<T> {
    let options =
        ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
    options.from_str(source.text()).map_err(|error| diagnose(source, &error).into())
}

fn diagnose(source: &Source, error: &ron::error::SpannedError) -> Diagnostic {
    let offset = |position: ron::error::Position| {
        let mut lines = source.text().split_inclusive('\n');
        let before: usize = lines.by_ref().take(position.line - 1).map(str::len).sum();
        let line = lines.next().unwrap_or_default();
        before + line.chars().take(position.col - 1).map(char::len_utf8).sum::<usize>()
    };
    let (start, end) = (offset(error.span.start), offset(error.span.end));
    let covered = source.slice(Span::new(start, end));
    let span = Span::new(start + covered.len() - covered.trim_start().len(), end);
    match &error.code {
        ron::Error::NoSuchStructField { expected, found, .. } => source
            .error(span, format!("there is no field `{found}` here"))
            .suggest(found, expected.iter().copied())
            .note(format!("the fields are `{}`", expected.join("`, `"))),
        other => {
            let mut message = other.to_string();
            if let Some(first) = message.get_mut(..1) {
                first.make_ascii_lowercase();
            }
            source.error(span, message)
        }
    }
}
