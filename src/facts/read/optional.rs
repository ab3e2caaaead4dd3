//! Files that a source draws in without the user having named them.
//!
//! Invariant: such a file never stops a source that loads without it. It is left out, with a
//! warning that gives its first mistake.

use crate::facts::problems::Problems;
use crate::{Diagnostic, Entry, Error, InputPath, Result, Source};
use std::fmt::Display;

/// The text of a file, or nothing once a warning says why.
pub(super) fn read(input: InputPath, problems: &mut Problems) -> Option<Source> {
    let path = input.path.clone();
    // A pipe or a device might never end.
    let source = match input.entry() {
        Some(Entry::Folder | Entry::Stream) => Err(Error::input("it is not a plain file")),
        _ => Source::read(input),
    };
    let warning = |cause| left_out(path.display(), cause).with_notes_of(cause);
    source.as_ref().map_err(|error| problems.warn(warning(&error.diagnostics()[0]))).ok().cloned()
}

/// What `load` makes of as many of `files` as it can take. If it fails even with none, the
/// mistakes are those that it found with all.
pub(super) fn settle<K, T>(
    mut files: Vec<(K, Source)>,
    problems: &Problems,
    load: impl Fn(&[(K, Source)], Problems) -> Result<T>,
) -> Result<T> {
    let (mut problems, mut first) = (problems.clone(), None);
    loop {
        let error = match load(&files, problems.clone()) {
            Ok(loaded) => return Ok(loaded),
            Err(error) if files.is_empty() => return Err(first.unwrap_or(error)),
            Err(error) => error,
        };
        let mistakes = error.diagnostics().iter().filter(|found| !found.is_warning());
        let own = |source: &Source| {
            mistakes.clone().find(|m| m.reading_order().is_some_and(|at| at.0 == source.name()))
        };
        // A mistake elsewhere, such as a type that a chart lacks, may be the fault of any of them.
        let blameless = files.iter().all(|(_, source)| own(source).is_none());
        let shared = mistakes.clone().next().filter(|_| blameless);
        files.retain(|(_, source)| {
            let cause = own(source).or(shared);
            cause.inspect(|cause| problems.warn(left_out(source.name(), cause))).is_none()
        });
        first.get_or_insert(error);
    }
}

fn left_out(file: impl Display, cause: &Diagnostic) -> Diagnostic {
    let place = cause.place().map(|(name, line, column)| format!("{name}:{line}:{column}: "));
    Diagnostic::warning(format!("left out `{file}`, because the facts do not load with it"))
        .note(format!("{}{}", place.unwrap_or_default(), cause.message()))
}
