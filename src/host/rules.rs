//! Rules as a face compiles them: with every predicate of this crate, as the command line does.

use crate::bridge::Loader;
use crate::game::Game;
use crate::lang::{Predicate, Program, World};
use crate::term::MAX_DEPTH;
use crate::{Error, InMemory, InputPath, Result, SharedFiles, Source};
use std::sync::Arc;

/// A program, with what it was compiled from. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Rules(Program, Arc<Loader>);

impl Rules {
    /// Compiles some sources as one program. Each is a name, with its text unless that is to be read.
    /// With `files`, the rules reach those and not the disk.
    pub fn compile(
        sources: Vec<(String, Option<String>)>,
        files: Option<InMemory>,
        predicates: Vec<Predicate>,
    ) -> Result<Self> {
        let loader = Self::loader(sources, files)?.predicates(predicates);
        Ok(Self(loader.compile()?, loader.into()))
    }

    /// The same sources, not yet compiled.
    pub fn loader(
        sources: Vec<(String, Option<String>)>,
        files: Option<InMemory>,
    ) -> Result<Loader> {
        let files = files.map(SharedFiles::from).unwrap_or_default();
        let sources = Error::all(sources.into_iter().map(|(name, text)| match text {
            Some(text) => Ok(Source::new(name, text)),
            None => Source::read(InputPath::from(name).within(files.clone())),
        }))?;
        Ok(sources.into_iter().fold(Loader::default().files(files), Loader::source))
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.0
    }

    /// The game of a world of these rules.
    pub fn game(&self, world: &World) -> Result<Game> {
        self.1.game(world)
    }
}

/// The depth inside a list, tuple or compound that is at `depth`. A host's own value may be nested
/// without end, so a face asks this on its way down.
pub fn nested(depth: usize) -> Result<usize> {
    let too_deep =
        || Error::limit(format!("a value is nested beyond the limit of {MAX_DEPTH} levels"));
    Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH).ok_or_else(too_deep)
}
