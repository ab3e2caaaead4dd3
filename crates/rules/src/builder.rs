//! How a host asks for a program: the stages in order, from its sources to the rows of its tables.

use super::catalog::Catalog;
use super::check::{self, Checked, Fact, check};
use super::host::Predicate;
use super::inputs::{Inputs, NamedFacts};
use super::parse::{Syntax, parse};
use super::program::Program;
use super::world::World;
use crate::{Error, Result, SharedFiles, Source, TableReader};
use std::sync::Arc;

impl Program {
    /// Compiles one text or [`Source`]. The error holds every mistake in it.
    pub fn compile(source: impl Into<Source>) -> Result<Self> {
        Self::builder().source(source).compile()
    }

    /// Starts a program that has several sources, or host predicates.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }
}

/// The parts of a [`Program`], before they are compiled.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ProgramBuilder {
    sources: Vec<Source>,
    predicates: Vec<Predicate>,
    declared: Vec<(String, Option<usize>)>,
    files: Option<SharedFiles>,
    tables: Option<TableReader>,
}

impl ProgramBuilder {
    /// Adds rules and facts.
    pub fn source(mut self, source: impl Into<Source>) -> Self {
        self.sources.push(source.into());
        self
    }

    /// Adds host predicates. Each hides any earlier one of the same name and arity.
    pub fn predicates(mut self, predicates: impl IntoIterator<Item = Predicate>) -> Self {
        self.predicates.extend(predicates);
        self
    }

    /// Says that the host supplies a relation, as `:- dynamic name/arity.` does in the text.
    /// Without an arity, it supplies whatever has that name.
    #[doc(hidden)]
    pub fn declare(mut self, name: &str, arity: impl Into<Option<usize>>) -> Self {
        self.declared.push((name.to_owned(), arity.into()));
        self
    }

    /// Says where the files come from that the rules name. By default they come from where
    /// each source was read, and for plain text from the [`Disk`](crate::Disk).
    ///
    /// ```
    /// use ludolog_rules::{InMemory, Program, World};
    ///
    /// let files = InMemory::from_iter([("data/costs.dl", "cost(imp, 2). cost(ogre, 5).")]);
    /// let rules = ":- include('data/costs.dl').  cheap(Unit) :- cost(Unit, Gold), Gold < 3.";
    /// let program = Program::builder().files(files).source(rules).compile()?;
    /// assert!(World::new(&program).holds("cheap", "imp")?);
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn files(self, files: impl Into<SharedFiles>) -> Self {
        Self { files: Some(files.into()), ..self }
    }

    /// Says what reads the tables of `:- input`, which is an error without it. `table::read_inputs`
    /// does, from `ludolog` or `ludolog-tables`.
    pub fn inputs(self, reader: TableReader) -> Self {
        Self { tables: Some(reader), ..self }
    }

    /// A path among the files that the rules can name.
    #[doc(hidden)]
    pub fn input(&self, path: &std::path::Path) -> crate::InputPath {
        crate::InputPath::from(path).within(self.files.clone().unwrap_or_default())
    }

    /// Its sources, each with the files that it may name.
    fn placed(&self) -> Vec<Source> {
        let placed = |source: &Source| match &self.files {
            Some(files) => source.within(files.clone()),
            None => source.clone(),
        };
        self.sources.iter().map(placed).collect()
    }

    fn parse(&self, sparing: bool) -> (Syntax, Inputs) {
        parse(&self.placed(), sparing)
    }

    /// Whether a word stands anywhere in its sources, which is quicker to find out than parsing them.
    fn mentions(&self, word: &str) -> bool {
        self.sources.iter().any(|source| source.text().contains(word))
    }

    fn may_include(&self) -> bool {
        self.mentions("include") || self.mentions("use_module")
    }

    /// What the rules say with `:- facts`. Any mistake in them is left to [`Self::compile`].
    #[doc(hidden)]
    pub fn named_facts(&self) -> Option<NamedFacts> {
        (self.mentions("facts") || self.may_include()).then(|| self.parse(true).1.facts)?
    }

    /// Its sources and all that they include, as far as those can be read.
    #[doc(hidden)]
    pub fn all_sources(&self) -> Vec<Source> {
        if self.may_include() { self.parse(true).0.sources } else { self.placed() }
    }

    /// The tables that the rules name with `:- input`.
    #[doc(hidden)]
    pub fn named_tables(&self) -> Result<Vec<Box<dyn crate::Tabular>>> {
        let (_, mut inputs) = self.parse(true);
        Error::check(inputs.read_tables(self.tables))?;
        Ok(inputs.tables.into_iter().map(|(table, ..)| table).collect())
    }

    /// The sources that say `:- expect`, or may have been meant to, the included ones too.
    #[doc(hidden)]
    pub fn testing_sources(&self) -> Vec<Source> {
        let (syntax, _) = self.parse(true);
        let expects = |(_, clause): &&(Source, crate::term::Term)| {
            let written = |it: &crate::term::Term| match &it.kind {
                crate::term::TermKind::Operator(word, _) => *word == "expect",
                _ => it.as_atom().is_some_and(|atom| atom.0 == "expect"),
            };
            clause.as_directive().is_some_and(written)
        };
        let garbled = self
            .sources
            .iter()
            .filter(|it| !syntax.mistakes.is_empty() && it.text().contains("expect"));
        syntax.clauses.iter().filter(expects).map(|it| &it.0).chain(garbled).cloned().collect()
    }

    /// Reads and checks everything. The error holds every mistake.
    pub fn compile(self) -> Result<Program> {
        self.predicates.iter().try_for_each(Predicate::validate)?;
        let mut catalog = Catalog::new(self.predicates.clone());
        catalog.files = self.files.clone().unwrap_or_default();
        for (name, arity) in &self.declared {
            catalog.supply(name, arity.map(check::within_arity).transpose()?);
        }
        let attempt = |sparing, catalog| {
            let (mut syntax, mut inputs) = self.parse(sparing);
            syntax.mistakes.extend(inputs.read_tables(self.tables));
            check(syntax, &inputs, catalog)?.map(|it| load_tables(inputs, it)).transpose()
        };
        let checked = match attempt(true, catalog.clone())? {
            Some(checked) => checked,
            None => attempt(false, catalog)?.expect("all facts are clauses"),
        };
        Ok(Program(Arc::new(checked)))
    }
}

/// Gives a program the rows of the tables. Those of a timed relation are facts of tick 0.
fn load_tables(inputs: Inputs, checked: Checked) -> Result<Checked> {
    if inputs.tables.is_empty() {
        return Ok(checked);
    }
    let (tables, places): (Vec<_>, Vec<_>) =
        inputs.tables.into_iter().map(|(table, source, span)| (table, (source, span))).unzip();
    let mut world = World::new(&Program(Arc::new(checked)));
    let warnings = Error::all(tables.iter().map(|table| world.load_tabular(&**table)))?;
    let (program, values, given) = world.into_given();
    let mut checked = Arc::into_inner(program.0).expect("its only world is gone");
    for (id, rows) in checked.catalog.ids().zip(given) {
        let relation = &checked.catalog.relations[id];
        if !relation.is_timed() {
            checked.given[id] = rows;
        } else if let Some(at) = tables.iter().position(|table| table.name() == relation.name()) {
            let (source, span) = &places[at];
            rows.for_each_row(|row| {
                let (row, source) = (row.into(), source.clone());
                checked.facts.push(Fact { relation: id, tick: Some(0), row, source, span: *span });
            });
        }
    }
    checked.facts.sort_by_key(|fact| fact.tick);
    checked.warnings.extend(warnings.concat());
    Ok(Checked { values, ..checked })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    /// The messages, or else each fact with its proof.
    fn outcome(program: Result<Program>) -> String {
        let Ok(program) = program else { return program.unwrap_err().to_string() };
        let (mut world, mut text) = (World::new(&program), format!("{:?}", program.warnings()));
        for relation in program.relations().filter(|relation| relation.arity() == 2) {
            for row in
                world.facts::<(Value, Value)>(&relation.to_string()).unwrap().into_vec().unwrap()
            {
                let why = world.why(format!("{}({}, {})", relation.name(), row.0, row.1));
                text += &format!("{row:?} {}\n", why.map_or(String::new(), |why| why.to_string()));
            }
        }
        text
    }

    #[test]
    fn runs_of_facts_mean_what_their_clauses_do() {
        let openings = [
            "",
            "",
            "",
            ":- relation p(k -> v).",
            ":- relation q(k, v: float).",
            "a := 7.",
            "p[0](1, 1).",
        ];
        let values =
            ["1", "2", "-3", "2.5", "-0.0", "a", "n", "'b c'", "\"d\"", "count", "mod", "is"];
        let oddities = [
            "- 3",
            "not",
            "table",
            "1e999",
            "9223372036854775808",
            "<1>",
            "X",
            "1 + 1",
            "1) :- q(1",
        ];
        let (mut random, mut listed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..600 {
            let mut text = format!("{}\n", random.choice(openings).unwrap());
            for _ in 0..random.usize(2..7) {
                let [a, b] = [0; 2].map(|_| {
                    let among = if random.u32(..25) == 0 { &oddities[..] } else { &values };
                    *random.choice(among).unwrap()
                });
                let end = random.choice([".\n", ".\n", ". % note\n", " .\n"]).unwrap();
                text += &format!("{}({a}, {b}){end}", random.choice(["p", "q"]).unwrap());
            }
            let (syntax, inputs) = parse(&[Source::from(&text)], false);
            let plain = check(syntax, &inputs, Catalog::default());
            let plain = plain.map(|checked| Program(checked.unwrap().into()));
            let quick = Program::compile(&text);
            listed += usize::from(quick.as_ref().is_ok_and(|program| !program.0.listed.is_empty()));
            assert_eq!(outcome(quick), outcome(plain), "{text}");
        }
        assert!(listed > 200, "{listed}");
    }
}
