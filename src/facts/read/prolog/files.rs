//! Follows the directives that load one Prolog file from another.

use super::clauses::{Clause, Clauses, with_depths};
use crate::facts::place::At;
use crate::facts::problems::Problems;
use crate::facts::read::optional;
use crate::term::foreign::Kind;
use crate::{InputPath, Source};
use rustc_hash::FxHashSet;
use std::path::PathBuf;

/// The goals whose first argument names a file, or a list of files. A list alone does so too.
const LOADERS: [&str; 7] =
    ["include", "consult", "reconsult", "ensure_loaded", "load_files", "use_module", "reexport"];

/// A file that another loads, under its canonical path.
pub(super) type File = (PathBuf, Source);

/// The files that a directive loads, as written. Libraries hold no game, and are not among them.
pub(super) fn named_by<'s>(source: &'s Source, clause: &Clause) -> Vec<At<'s, String>> {
    let [neck, goals @ ..] = &clause.tokens[..] else { return Vec::new() };
    let mut files = Vec::new();
    if ![":-", "?-"].contains(&neck.text) {
        return files;
    }
    let mut depths = with_depths(goals).map(|(depth, _)| depth);
    for goal in goals.split(|token| depths.next() == Some(0) && token.text == ",") {
        let mut targets = match goal {
            [open, ..] if open.text == "[" => goal,
            [name, open, rest @ ..] if LOADERS.contains(&name.text) && open.text == "(" => rest,
            [name, rest @ ..] if LOADERS.contains(&name.text) => rest,
            _ => continue,
        };
        let mut depths = with_depths(targets).map(|(depth, _)| depth);
        targets =
            targets.split(|t| depths.next() == Some(0) && t.text == ",").next().unwrap_or_default();
        let mut depths = with_depths(targets).map(|(depth, _)| depth);
        for target in
            targets.split(|token| depths.next() <= Some(1) && [",", "[", "]"].contains(&token.text))
        {
            // A path may be written without quotes, as `data/species`.
            let parts =
                target.iter().filter(|token| token.text != ")").map(|token| match &token.kind {
                    Kind::Quoted(text) => text.as_deref(),
                    Kind::Name | Kind::Symbol => Some(token.text),
                    _ => None,
                });
            let path = parts.collect::<Option<String>>().filter(|path| !path.is_empty());
            files.extend(path.map(|path| At::new(path, source, target[0].span)));
        }
    }
    files
}

/// Where a file that `from` names is: from the folder of `from`, with `.pl` if that exists.
pub(super) fn locate(from: &Source, name: &str) -> InputPath {
    let with_extension =
        ["pl", "prolog"].map(|extension| from.beside(&format!("{name}.{extension}")));
    with_extension.into_iter().find(InputPath::is_file).unwrap_or_else(|| from.beside(name))
}

/// Every file that `root` loads, directly or not, once each.
pub(super) fn gather(root: &Source, problems: &mut Problems) -> Vec<File> {
    let mut seen: FxHashSet<_> = root.origin().identity().into_iter().collect();
    let (mut files, mut waiting) = (Vec::new(), vec![root.clone()]);
    while let Some(source) = waiting.pop() {
        for name in Clauses::new(&source).flat_map(|clause| named_by(&source, &clause)) {
            let file = locate(&source, &name.value);
            match file.identity() {
                Ok(identity) if seen.insert(identity.clone()) => {
                    let Some(found) = optional::read(file, problems) else {
                        continue;
                    };
                    waiting.push(found.clone());
                    files.push((identity, found));
                }
                Ok(_) => {}
                Err(error) => {
                    let message = format!("left out `{}`: {error}", file.path.display());
                    problems.warn(name.warning(message));
                }
            }
        }
    }
    files
}
