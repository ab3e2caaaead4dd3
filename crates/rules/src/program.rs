//! A checked program.

use super::catalog::Signature;
use super::check::{self, Checked};
use super::spellings::Spellings;
use super::vocabulary::{CLAMP, Library, OPERATORS};
use crate::term::Term;
use crate::{Diagnostic, Error, Result, Source};
use std::sync::Arc;

/// Rules that are known to be safe and stratified. Cloning is cheap, and worlds share it.
#[derive(Clone)]
pub struct Program(pub(super) Arc<Checked>);

impl Program {
    /// Every relation that the program mentions, but for the called ones, which have no listing.
    pub fn relations(&self) -> impl Iterator<Item = &Signature> {
        self.0.catalog.named().map(|(_, relation)| relation)
    }

    /// The relation called `name` or `name/arity`, or an error that suggests the nearest.
    pub fn relation(&self, name: &str) -> Result<&Signature> {
        Ok(&self.0.catalog.relations[self.0.catalog.listed(name, None)?])
    }

    /// The relation that rows of some width are for, where its name may have several arities.
    #[doc(hidden)]
    pub fn relation_for(&self, name: &str, width: usize) -> Result<&Signature> {
        Ok(&self.0.catalog.relations[self.0.catalog.resolve(name, Some(width))?])
    }

    /// Succeeds if the program has a relation of this `name/arity`, plain or called.
    #[doc(hidden)]
    pub fn mention(&self, name: &str) -> Result<()> {
        self.0.catalog.resolve(name, None).map(drop)
    }

    /// Gives an atom that names some of its columns an argument for each, with `_` for the others.
    #[doc(hidden)]
    pub fn arrange_columns(&self, source: &Source, atom: &mut Term) -> Result<()> {
        let mistakes = check::arrange_body(&self.0.catalog, &self.0.values, source, atom).err();
        Error::check(mistakes.unwrap_or_default()).map(drop)
    }

    /// A file among those that it was [given](crate::ProgramBuilder::files), or else on the disk.
    #[doc(hidden)]
    pub fn input(&self, path: &str) -> crate::InputPath {
        crate::InputPath::from(path).within(self.0.catalog.files.clone())
    }

    /// Whether this thread is inside a call of one of its host predicates.
    #[doc(hidden)]
    pub fn is_asking(&self) -> bool {
        self.0.catalog.is_asking()
    }

    /// The signatures of all that can be called: predicates, called relations and functions.
    #[doc(hidden)]
    pub fn predicates(&self) -> Vec<String> {
        let catalog = &self.0.catalog;
        let called = catalog.originals().filter_map(|(_, relation)| relation.called());
        let own = called.map(|called| called.signature.clone());
        catalog.callees().map(|callee| callee.signature().to_owned()).chain(own).collect()
    }

    /// The names and arities of the built-in functions that it can use.
    #[doc(hidden)]
    pub fn arithmetic(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let has_math = self.0.catalog.libraries.contains(&Library::Math);
        let known = OPERATORS.into_iter().filter(move |it| has_math || !it.2.needs_math());
        let named = known.map(|it| (it.0, it.1)).chain(has_math.then_some(CLAMP));
        named.filter(|(name, _)| name.starts_with(char::is_alphabetic) && *name != "mod")
    }

    /// What is legal but probably a slip: relations that nothing defines, variables used once, and
    /// values that cannot be what was meant. A new [`World`](super::World) also reports the last.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings_supplying(None)
    }

    /// The warnings for a host that supplies the relation of this name and arity.
    #[doc(hidden)]
    pub fn warnings_supplying(&self, relation: Option<(&str, usize)>) -> Vec<Diagnostic> {
        let Checked { catalog, strata, .. } = &*self.0;
        let supplied = relation.and_then(|(name, arity)| catalog.find(name, arity));
        let mut warnings = Vec::new();
        for id in catalog.ids().filter(|&id| Some(id) != supplied) {
            check::undefined(catalog, id, &mut warnings);
        }
        warnings.extend(check::singletons(strata.iter().flat_map(|stratum| stratum.all_rules())));
        warnings.extend(self.0.warnings.iter().chain(&self.0.hints).cloned());
        Spellings::default().review(&mut self.0.values.clone(), &mut warnings);
        warnings.sort_by(|a, b| a.reading_order().cmp(&b.reading_order()));
        warnings
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.relations().map(Signature::to_string)).finish()
    }
}
