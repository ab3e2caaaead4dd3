//! One program as an editor sees it. Only its problems are found at once; the rest waits to be asked for.

use super::complete::{self, Completion};
use super::hover::{self, Hover};
use super::index::{Index, Name, Role, Use};
use super::place::{Edit, Place, Point};
use super::problems::Problem;
use super::rename;
use crate::bridge::Loader;
use crate::lang::{Program, World, is_bundled};
use crate::{Diagnostic, Result, Source, game};
use std::cell::OnceCell;

/// An editor is told of only so many problems.
const MOST_PROBLEMS: usize = 500;

/// What is known of some rules and all that they include, whatever mistakes they have.
pub struct Analysis {
    /// Without the sources.
    loader: Loader,
    roots: Vec<Source>,
    problems: Vec<Problem>,
    world: Option<World>,
    index: OnceCell<Index>,
    imported: OnceCell<Program>,
}

fn with(loader: &Loader, sources: impl IntoIterator<Item = Source>) -> Loader {
    sources.into_iter().fold(loader.clone(), Loader::source)
}

impl Analysis {
    /// Checks sources as one program, as `ludolog check` does. The loader says where files come from.
    pub fn new(loader: Loader, sources: impl IntoIterator<Item = Source>) -> Self {
        let roots = Vec::from_iter(sources);
        let (world, diagnostics) = match with(&loader, roots.clone()).world() {
            Ok((world, of_tables)) => {
                let warnings = [game::warnings(&world), of_tables].concat();
                (Some(world), warnings)
            }
            Err(error) => (None, error.into_diagnostics()),
        };
        let shown = |it: Diagnostic| Problem::of(&it.reword(crate::host::WORDS), &roots);
        let problems = diagnostics.into_iter().take(MOST_PROBLEMS).map(shown).collect();
        Self { loader, roots, problems, world, index: OnceCell::new(), imported: OnceCell::new() }
    }

    /// The errors and warnings, of which there are at most 500.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The names of the files that some sources consist of, with those that they include, and
    /// without checking any.
    pub fn files(loader: &Loader, sources: impl IntoIterator<Item = Source>) -> Vec<String> {
        let all = with(loader, sources).all_sources();
        all.iter().filter(|it| !is_bundled(it)).map(|it| it.name().to_owned()).collect()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(with(&self.loader, self.roots.clone()).all_sources()))
    }

    /// A program of only the libraries and tables, which stands while the rules have an error.
    fn imported(&self) -> &Program {
        self.imported.get_or_init(|| {
            let Index { sources, imports, .. } = self.index();
            let own = sources.iter().zip(imports).filter(|(source, _)| !is_bundled(source));
            let own = own.map(|(source, text)| {
                Source::new(source.name(), text).within(source.origin().files)
            });
            let compiled = with(&self.loader, own).compile().or_else(|_| Program::compile(""));
            compiled.expect("no rules have no mistake")
        })
    }

    fn program(&self) -> &Program {
        self.world.as_ref().map_or_else(|| self.imported(), World::program)
    }

    fn locate(&self, file: &str, point: Point) -> Option<(usize, usize)> {
        let source = self.index().sources.iter().position(|it| it.name() == file)?;
        Some((source, point.offset(self.index().sources[source].text())))
    }

    /// The places of some uses, but for those in a bundled library, which has no file.
    fn places<'a>(&self, uses: impl Iterator<Item = &'a Use>) -> Vec<Place> {
        let (uses, sources) = (Vec::from_iter(uses), &self.index().sources);
        let by_source = uses.chunk_by(|a, b| a.source == b.source);
        by_source
            .filter(|own| !is_bundled(&sources[own[0].source]))
            .flat_map(|own| Place::all(&sources[own[0].source], own.iter().map(|it| it.span)))
            .collect()
    }

    /// The name that a point is in or beside.
    pub fn name_at(&self, file: &str, point: Point) -> Option<Name> {
        let (source, offset) = self.locate(file, point)?;
        let is_there = |it: &&Use| {
            it.source == source && (it.span.start..=it.span.end).contains(&(offset as u32))
        };
        self.index().uses.iter().rfind(is_there).map(|it| it.name.clone())
    }

    /// Where a name is declared; failing that, its facts and rules; and for a variable, its first use.
    pub fn definitions(&self, name: &Name) -> Vec<Place> {
        let uses = || self.index().of(name);
        match name {
            Name::File(file) => vec![Place { file: file.clone(), ..Place::default() }],
            Name::Variable(..) => self.places(uses().take(1)),
            _ => {
                let best = uses().map(|it| it.role).min().filter(|role| *role != Role::Reads);
                self.places(uses().filter(|it| Some(it.role) == best))
            }
        }
    }

    /// Every place where a name is written.
    pub fn references(&self, name: &Name) -> Vec<Place> {
        self.places(self.index().of(name))
    }

    /// What to show of a name. Its facts are derived within a small limit on work.
    pub fn hover(&self, name: &Name) -> Hover {
        hover::of(name, self.index(), self.program(), self.world.as_ref())
    }

    /// What can be written at a point. The editor narrows that by what has been typed.
    pub fn completions(&self, file: &str, point: Point) -> Vec<Completion> {
        let before =
            |(source, offset): (usize, usize)| &self.index().sources[source].text()[..offset];
        let mut all = self
            .locate(file, point)
            .map_or(Vec::new(), |at| complete::after(before(at), self.index(), self.program()));
        // A half-typed word is a relation too, which nothing else mentions.
        if let Some(own @ Name::Relation(word, arity)) = &self.name_at(file, point)
            && self.index().of(own).count() == 1
            && !self.imported().relations().any(|it| it.name() == word)
        {
            all.retain(|it| it.label != *word || it.detail != format!("/{arity}"));
        }
        all
    }

    /// The edits that give a relation, a function or a variable a new name. The error says why
    /// that would change what the rules mean.
    pub fn rename(&self, name: &Name, new: &str) -> Result<Vec<Edit>> {
        rename::check(name, new, self.index(), self.program())?;
        Ok(self
            .references(name)
            .into_iter()
            .map(|place| Edit { place, text: new.into() })
            .collect())
    }
}

impl std::fmt::Debug for Analysis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Analysis").field("problems", &self.problems).finish_non_exhaustive()
    }
}
