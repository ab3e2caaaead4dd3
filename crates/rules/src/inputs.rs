//! The data that rules name with `:- input`, `:- grid` and `:- facts`.
//!
//! Tables and grids are read when the rules are compiled, and their rows become the program's own
//! facts. So every world has them, and a save does not. The facts of `:- facts` are the host's to read.

use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, InputPath, Result, Source, TableReader, Tabular};

/// What the directives of a program have named.
#[derive(Default)]
pub(super) struct Inputs {
    /// Each `input`, with whether it has a header, and with its place.
    unread: Vec<((InputPath, bool), (Source, Span))>,
    /// Each with the place of its directive.
    pub tables: Vec<(Box<dyn Tabular>, Source, Span)>,
    pub grids: Vec<Grid>,
    pub facts: Option<NamedFacts>,
}

pub(super) struct Grid {
    pub relation: String,
    pub text: Source,
    pub directive: (Source, Span),
}

/// What `:- facts` says.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct NamedFacts {
    /// A path from where the rules were read, or else the name of a bundled roster.
    pub input: InputPath,
    pub is_bundled: bool,
    pub source: Source,
    pub span: Span,
}

impl Inputs {
    /// Reads what a directive names, and says whether it is one of these three.
    pub fn read(&mut self, source: &Source, directive: &Term) -> Result<bool> {
        let Some((name @ ("input" | "grid" | "facts"), args)) = directive.as_atom() else {
            return Ok(false);
        };
        let texts = args.iter().map(Term::as_symbol).collect::<Option<Vec<_>>>();
        let place = (source.clone(), directive.span);
        let misspelt =
            |usage| source.error(directive.span, "expected the name of a file").help(usage);
        match (name, texts.as_deref().unwrap_or_default()) {
            ("input", [path] | [path, "header"]) => {
                self.unread.push(((source.beside(path), args.len() > 1), place));
            }
            ("grid", [relation, path]) => {
                let text = Source::read(source.beside(path))?;
                self.grids.push(Grid { relation: (*relation).to_owned(), text, directive: place });
            }
            ("facts", [path]) => {
                let is_bundled = matches!(args[0].kind, TermKind::Name(_));
                let input =
                    if is_bundled { source.origin().with_path(path) } else { source.beside(path) };
                let identity = |it: &InputPath| it.identity().unwrap_or_else(|_| it.path.clone());
                if let Some(first) =
                    self.facts.as_ref().filter(|it| identity(&it.input) != identity(&input))
                {
                    let message =
                        format!("other facts are named at {}", first.source.place(first.span));
                    return Err(Diagnostic::error(message).help("a program has one roster").into());
                }
                self.facts = Some(NamedFacts { input, is_bundled, source: place.0, span: place.1 });
            }
            ("input", _) => {
                Err(misspelt("write `input('cards.csv')`, or `input('cards.csv', header)`"))?
            }
            ("grid", _) => Err(misspelt("write `grid(tile, 'levels.txt')`"))?,
            _ => Err(misspelt(
                "write `facts('units.csv')`, or `facts(national)` for a bundled roster",
            ))?,
        }
        Ok(true)
    }

    /// Reads the tables that the directives have named, and returns the mistakes.
    pub fn read_tables(&mut self, reader: Option<TableReader>) -> Vec<Diagnostic> {
        let (inputs, places): (Vec<_>, Vec<_>) = self.unread.drain(..).unzip();
        let missing = |_| {
            let fix = "compile these rules with `bridge::Loader`, or give `table::read_inputs` to `ProgramBuilder::inputs`";
            Err(Diagnostic::error("nothing is there to read this table").help(fix).into())
        };
        let found = match reader {
            Some(read) => read(&inputs),
            None => inputs.iter().map(missing).collect(),
        };
        let mut mistakes = Vec::new();
        for (tables, (source, span)) in found.into_iter().zip(places) {
            match tables {
                Ok(tables) => {
                    self.tables.extend(tables.into_iter().map(|it| (it, source.clone(), span)))
                }
                Err(error) => mistakes.extend(error.at(&source, span).into_diagnostics()),
            }
        }
        mistakes
    }
}
