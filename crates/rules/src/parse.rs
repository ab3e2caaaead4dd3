//! The first stage: text to clauses, following includes.
//!
//! A file or library is read once, however many times it is included.

use super::gdl::{self, is_gdl};
use super::inputs::Inputs;
use super::vocabulary::Library;
use crate::term::{self, MAX_DEPTH, Span, Term};
use crate::{Diagnostic, ErrorKind, Source};
use std::collections::HashSet;
use std::path::PathBuf;

/// The rule programs that `:- include(library(NAME)).` can name.
const LIBRARIES: &[(&str, &str)] = &[
    ("actors", include_str!("../library/actors.dl")),
    ("chase", include_str!("../library/chase.dl")),
    ("dungeon", include_str!("../library/dungeon.dl")),
    ("inventory", include_str!("../library/inventory.dl")),
    ("maze", include_str!("../library/maze.dl")),
    ("multipliers", include_str!("../library/multipliers.dl")),
];

/// So many of a relation's facts are terms in any case. Tests use few, to meet many runs.
const FACTS_AS_TERMS: usize = if cfg!(test) { 1 } else { 100 };

/// What was written, in reading order.
#[derive(Default)]
pub(super) struct Syntax {
    /// Every text that was read, the included ones too.
    pub sources: Vec<Source>,
    pub clauses: Vec<(Source, Term)>,
    /// The stretches of plain facts that are not among the clauses.
    pub runs: Vec<(Source, Span)>,
    pub libraries: Vec<Library>,
    pub mistakes: Vec<Diagnostic>,
}

/// The names of the bundled libraries, sorted.
pub fn libraries() -> Vec<&'static str> {
    let mut names = Vec::from_iter(LIBRARIES.iter().map(|(name, _)| *name));
    names.extend(Library::ALL.map(Library::name));
    names.sort_unstable();
    names
}

/// Whether this is the text of a bundled library.
pub fn is_bundled(source: &Source) -> bool {
    source.name().starts_with("library(")
}

/// With `sparing`, long runs of plain facts stay text. Tables are only named, not yet read.
pub(super) fn parse(sources: &[Source], sparing: bool) -> (Syntax, Inputs) {
    let (syntax, inputs, seen, open) = Default::default();
    let mut parser = Parser { sparing, syntax, inputs, seen, open };
    for source in sources {
        // Two texts from memory may share a name, so only real files count as repeats.
        let identity = source.origin().identity().ok();
        if identity.as_ref().is_none_or(|identity| parser.seen.insert(identity.clone())) {
            parser.read(source, identity);
        }
    }
    (parser.syntax, parser.inputs)
}

struct Parser {
    syntax: Syntax,
    inputs: Inputs,
    sparing: bool,
    seen: HashSet<PathBuf>,
    /// The chain of includes being read.
    open: Vec<(Source, Option<PathBuf>)>,
}

impl Parser {
    fn read(&mut self, source: &Source, identity: Option<PathBuf>) {
        let mut runs = Vec::new();
        let (clauses, mistakes) = match is_gdl(source) {
            true => gdl::read(source),
            false => {
                term::read_sparing(source, self.sparing.then_some((FACTS_AS_TERMS, &mut runs)))
            }
        };
        self.syntax.runs.extend(runs.into_iter().map(|run| (source.clone(), run)));
        self.syntax.mistakes.extend(mistakes);
        self.syntax.sources.push(source.clone());
        self.open.push((source.clone(), identity));
        for clause in clauses {
            let (followed, span) = match clause.as_directive().map(|it| (it, it.as_atom())) {
                Some((_, Some(("include" | "use_module", [target])))) => {
                    (self.include(source, target).map(|()| true), target.span)
                }
                Some((other, _)) => (self.inputs.read(source, other), other.span),
                None => (Ok(false), clause.span),
            };
            match followed {
                Ok(true) => {}
                Ok(false) => self.syntax.clauses.push((source.clone(), clause)),
                Err(error) => {
                    self.syntax.mistakes.extend(error.at(source, span).into_diagnostics())
                }
            }
        }
        self.open.pop();
    }

    fn include(&mut self, from: &Source, target: &Term) -> crate::Result<()> {
        if let Some(("library", [name])) = target.as_atom()
            && let Some(library) =
                Library::ALL.into_iter().find(|library| Some(library.name()) == name.as_symbol())
        {
            self.syntax.libraries.push(library);
            return Ok(());
        }
        let (source, identity) = locate(from, target)?;
        if let Some(start) = self.open.iter().position(|(_, open)| open.as_ref() == Some(&identity))
        {
            let chain = self.open[start..].iter().map(|(source, _)| source.name());
            let chain: Vec<_> = chain.chain([self.open[start].0.name()]).collect();
            let error =
                Diagnostic::error("these files include each other").note(chain.join(" -> "));
            return Err(error.help("move what they share into a file of its own").into());
        }
        if self.open.len() > MAX_DEPTH {
            let message = format!("includes are nested beyond the limit of {MAX_DEPTH} levels");
            return Err(Diagnostic::error(message).kind(ErrorKind::Limit).into());
        }
        if self.seen.insert(identity.clone()) {
            self.read(&source, Some(identity));
        }
        Ok(())
    }
}

/// Reads what an include names. A path starts from the folder of the file that it is in.
fn locate(from: &Source, target: &Term) -> crate::Result<(Source, PathBuf)> {
    match target.as_atom() {
        Some(("library", [name])) => {
            let name = name.as_symbol().unwrap_or_default();
            let Some((_, text)) = LIBRARIES.iter().find(|(known, _)| *known == name) else {
                let error = Diagnostic::error("there is no such library");
                return Err(error
                    .help(format!("the libraries are `{}`", libraries().join("`, `")))
                    .into());
            };
            let name = format!("library({name})");
            Ok((Source::new(&name, *text), name.into()))
        }
        Some((path, [])) => {
            let input = from.beside(path);
            Ok((Source::read(input.clone())?, input.identity().unwrap_or(input.path)))
        }
        _ => {
            let error = Diagnostic::error("expected a file name or a library");
            Err(error.help("write `include('other.dl')` or `include(library(actors))`").into())
        }
    }
}
