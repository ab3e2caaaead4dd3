//! The data that rules name with `:- input`, `:- grid` and `:- facts`.
//!
//! Tables and grids are read when the rules are compiled, and their rows become the program's own
//! facts. So every world has them, and a save does not. The facts of `:- facts` are the host's to read.

use super::catalog::Catalog;
use super::check::{Checked, Fact, Listed, within_arity};
use super::store::{Values, View};
use super::{Program, World, levels};
use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, Error, InputPath, Result, Source, TableReader, Tabular};
use std::sync::Arc;

/// What the directives of a program have named.
#[derive(Default)]
pub(super) struct Inputs {
    /// Each `input`, with whether it has a header, and with its place.
    unread: Vec<((InputPath, bool), (Source, Span))>,
    /// Each with the place of its directive.
    tables: Vec<(Box<dyn Tabular>, Source, Span)>,
    grids: Vec<Grid>,
    pub facts: Option<NamedFacts>,
}

struct Grid {
    relation: String,
    text: Source,
    directive: (Source, Span),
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

    /// Says that the tables and grids supply their relations.
    pub fn declare(&self, catalog: &mut Catalog) -> Vec<Diagnostic> {
        let tables = self.tables.iter().map(|(table, source, span)| {
            let arity = table.arity().map(within_arity).transpose();
            arity.map(|arity| catalog.supply(table.name(), arity)).map_err(|e| e.at(source, *span))
        });
        let mistakes = tables.filter_map(Result::err).collect();
        self.grids.iter().for_each(|grid| catalog.supply(&grid.relation, Some(4)));
        mistakes
    }

    /// The facts of the grids.
    pub fn tiles(&self, catalog: &Catalog, values: &mut Values) -> Result<Vec<Listed>> {
        Error::all(self.grids.iter().map(|grid| grid.facts(catalog, values)))
    }

    /// Gives a program the rows of the tables. Those of a timed relation are facts of tick 0.
    pub fn load(self, checked: Checked) -> Result<Checked> {
        if self.tables.is_empty() {
            return Ok(checked);
        }
        let (tables, places): (Vec<_>, Vec<_>) =
            self.tables.into_iter().map(|(table, source, span)| (table, (source, span))).unzip();
        let mut world = World::new(&Program(Arc::new(checked)));
        let warnings = Error::all(tables.iter().map(|table| world.load_tabular(&**table)))?;
        let (program, values, given) = world.into_given();
        let mut checked = Arc::into_inner(program.0).expect("its only world is gone");
        for (id, rows) in checked.catalog.ids().zip(given) {
            let relation = &checked.catalog.relations[id];
            if !relation.is_timed() {
                checked.given[id] = rows;
            } else if let Some(at) = tables.iter().position(|table| table.name() == relation.name())
            {
                let (source, span) = &places[at];
                rows.for_each_row(|row| {
                    let (row, source) = (row.into(), source.clone());
                    checked.facts.push(Fact {
                        relation: id,
                        tick: Some(0),
                        row,
                        source,
                        span: *span,
                    });
                });
            }
        }
        checked.facts.sort_by_key(|fact| fact.tick);
        checked.warnings.extend(warnings.concat());
        Ok(Checked { values, ..checked })
    }
}

impl Grid {
    fn facts(&self, catalog: &Catalog, values: &mut Values) -> Result<Listed> {
        let id = catalog.find(&self.relation, 4).expect("it was declared");
        let (relation, (source, span)) = (&catalog.relations[id], &self.directive);
        if relation.is_timed() {
            let error = source.error(*span, format!("a grid has no ticks, and `{relation}` has"));
            let fix =
                "give the grid a name of its own, and start the state from it in a rule for `[0]`";
            return Err(error.help(fix).into());
        }
        let (mut words, mut spans) = (Vec::new(), Vec::new());
        for levels::Tile { level, x, y, text, span } in levels::read(&self.text)? {
            let takes = |view| {
                relation.columns.get(3).is_none_or(|it| it.kind.admit(view, values).is_some())
            };
            // A digit is a character like any other, unless its column takes only numbers.
            let digit = text.parse().ok().filter(|_| !takes(View::Symbol(text))).map(View::Int);
            let place = [level, x, y].map(|number| View::Int(number as i64));
            for (at, view) in
                place.into_iter().chain([digit.unwrap_or(View::Symbol(text))]).enumerate()
            {
                let word = values.intern(view)?;
                words.push(match relation.columns.get(at) {
                    None => word,
                    Some(column) => column.admit(word, values)?.ok_or_else(|| {
                        self.text.error(span, column.refusal(values.export(word)))
                    })?,
                });
            }
            spans.push(span);
        }
        Ok(Listed { relation: id, source: self.text.clone(), words, spans })
    }
}
