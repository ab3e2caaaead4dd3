//! From rules, tables and facts to a world, as the command line makes one.

use crate::battle::Battles;
use crate::facts::{Facts, Roster};
use crate::game::Game;
use crate::lang::{Predicate, Program, ProgramBuilder, Tabular, World};
use crate::table::{Table, read_inputs, share_identifiers};
use crate::{Diagnostic, Error, InputPath, Result, SharedFiles, Source, Value};
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// Rules and tables with every predicate of this crate, before they are compiled.
///
/// Each table declares its relation, so the rules need no `:- dynamic` for it. The
/// [default](Self::default) one has the facts that the rules name with `:- facts`, or else the classic ones.
///
/// ```
/// use ludolog::table::{Header, Table};
/// use ludolog::{Source, bridge::Loader, facts::Facts};
///
/// let bosses = Table::parse(Source::new("boss.csv", "charizard,42"), Header::Absent)?;
/// let (mut world, warnings) = Loader::new(Facts::classic())
///     .source("answer(Best) :- boss(Name, Level), best_pokemon(Name, Level, _, Best).")
///     .tables([bosses])
///     .world()?;
/// assert!(warnings.is_empty() && world.holds("answer", "golem")?);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    builder: ProgramBuilder,
    /// This crate's predicates, unless their facts are those that the rules name; and the host's.
    bundled: Option<Vec<Predicate>>,
    predicates: Vec<Predicate>,
    sources: Vec<Source>,
    tables: Vec<Table>,
}

impl Loader {
    /// Starts with the grid predicates, and the roster, battle and chart predicates over `facts`.
    /// Those of the chart need the feature `solver`.
    pub fn new(facts: Facts) -> Self {
        Self::lazy(move || Ok(facts))
    }

    /// As [`Loader::new`], but `load` runs only when a rule first needs the facts.
    pub fn lazy(load: impl FnOnce() -> Result<Facts> + Send + 'static) -> Self {
        Self { bundled: Some(predicates(load)), ..Self::default() }
    }

    /// Says where the files come from that the rules name. See [`ProgramBuilder::files`].
    pub fn files(self, files: impl Into<SharedFiles>) -> Self {
        Self { builder: self.builder.files(files), ..self }
    }

    /// Adds rules and facts.
    pub fn source(mut self, source: impl Into<Source>) -> Self {
        let source = source.into();
        self.sources.push(source.clone());
        Self { builder: self.builder.source(source), ..self }
    }

    /// Reads a file from where those come that the rules name.
    pub(crate) fn read_file(&self, path: &Path) -> Result<Source> {
        Source::read(self.builder.input(path))
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Says that the caller supplies a relation.
    pub(crate) fn declare(self, name: &str, arity: usize) -> Self {
        Self { builder: self.builder.declare(name, arity), ..self }
    }

    /// Adds host predicates. Each hides any earlier one of the same name and arity.
    pub fn predicates(mut self, predicates: impl IntoIterator<Item = Predicate>) -> Self {
        self.predicates.extend(predicates);
        self
    }

    /// Adds tables. Each hides a predicate of its name and arity.
    pub fn tables(mut self, tables: impl IntoIterator<Item = Table>) -> Self {
        self.tables.extend(tables);
        share_identifiers(&mut self.tables);
        self
    }

    /// Compiles the rules, with the tables' relations declared and their rows left unread.
    pub fn compile(&self) -> Result<Program> {
        let bundled = self.bundled.clone().map_or_else(|| self.predicates_of_rules(), Ok)?;
        let builder = self.builder.clone().inputs(read_inputs);
        let builder = builder.predicates(bundled).predicates(self.predicates.clone());
        let declare =
            |builder: ProgramBuilder, table: &Table| builder.declare(table.name(), table.arity());
        self.tables.iter().fold(builder, declare).compile()
    }

    /// The roster that the rules name with `:- facts`, or else the classic one.
    pub fn roster(&self) -> Result<Roster> {
        Ok(self.named_roster()?.unwrap_or_else(|| Facts::classic().into()))
    }

    fn named_roster(&self) -> Result<Option<Roster>> {
        let Some(named) = self.builder.named_facts() else { return Ok(None) };
        let roster = match named.is_bundled {
            true => Facts::bundled(&named.input.path.to_string_lossy()).map(Roster::from),
            false => Roster::load(named.input),
        };
        roster.map(Some).map_err(|error| error.at(&named.source, named.span))
    }

    /// Its sources and all that they include, as far as those can be read.
    pub(crate) fn all_sources(&self) -> Vec<Source> {
        self.builder.all_sources()
    }

    /// Its tables, and those that the rules name, which are read again.
    pub(crate) fn all_tables(&self) -> Result<Vec<Box<dyn Tabular>>> {
        let mut all = self.builder.clone().inputs(read_inputs).named_tables()?;
        all.extend(self.tables.iter().map(|table| Box::new(table.clone()) as Box<dyn Tabular>));
        Ok(all)
    }

    /// The predicates over the roster that the rules name.
    fn predicates_of_rules(&self) -> Result<Vec<Predicate>> {
        let Some(roster) = self.named_roster()? else {
            return Ok(predicates(|| Ok(Facts::classic())));
        };
        // A roster of names alone has columns, although it makes no facts to fight with.
        let columns = roster.clone();
        let mut all = predicates(move || roster.facts());
        all.extend(super::roster::lazy_predicates(move || Ok(columns)));
        Ok(all)
    }

    /// A game of these rules in which the cells of their roster can [vary](crate::game::Vary), as
    /// `stat(imp, power, 5..7)` or `tag(imp, size, [small, large])`.
    ///
    /// ```
    /// use ludolog::bridge::{Loader, roster};
    /// use ludolog::game::{Game, Simulate, Vary};
    ///
    /// let cards = ludolog::facts::Roster::parse("name,power\nimp,1")?;
    /// let rules = "legal[0](you, go).  score[n](you, K) :- does[n](you, go), stat(imp, power, K).  over[1].";
    /// let loader = Loader::default().predicates(roster::predicates(&cards)).source(rules);
    /// let game = loader.varying(Game::new(&loader.world()?.0)?, move || Ok(cards));
    /// let vary: Vary = "stat(imp, power, 5..7)".parse()?;
    /// let plays = game.varied(&vary, &6.into())?.simulate(&Simulate::new(1))?;
    /// assert_eq!(plays.players[0].score.unwrap().mean, 6.0);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn varying(
        &self,
        game: Game,
        roster: impl FnOnce() -> Result<Roster> + Send + 'static,
    ) -> Game {
        game.with_host(self.with_cells(roster))
    }

    /// What compiles these rules again, with other values in some cells of their roster.
    pub(crate) fn with_cells<R: FnOnce() -> Result<Roster> + Send + 'static>(
        &self,
        roster: R,
    ) -> impl Fn(&[Value]) -> Result<Program> + Send + Sync + use<R> {
        let (loader, roster) = (self.clone(), LazyLock::new(roster));
        move |cells| {
            let mut roster = LazyLock::force(&roster).clone()?;
            cells.iter().try_for_each(|cell| super::roster::set(&mut roster, cell))?;
            let columns = super::roster::predicates(&roster);
            let bundled = Some(predicates(move || roster.facts()));
            Self { bundled, ..loader.clone() }.predicates(columns).compile()
        }
    }

    /// The game of a [`world`](Self::world) of these rules, in which the cells of the roster that
    /// they name can vary.
    pub fn game(&self, world: &World) -> Result<Game> {
        let loader = self.clone();
        Ok(self.varying(Game::new(world)?, move || loader.roster()))
    }

    /// A world before its first tick that holds the tables' rows, and any warnings about those.
    pub fn world(&self) -> Result<(World, Vec<Diagnostic>)> {
        let mut world = World::new(&self.compile()?);
        let warnings = Error::all(self.tables.iter().map(|table| world.load_table(table)))?;
        Ok((world, warnings.concat()))
    }
}

/// Reads a game from its rule file, with the tables, the roster and all else that the rules name.
///
/// A [`Loader`] takes several files, or predicates of your own.
///
/// ```
/// use ludolog::{InMemory, InputPath};
///
/// let rules = ":- input('door.csv').  legal[0](you, D) :- door(D).  over[n] :- does[n](_, _).";
/// let files = InMemory::from_iter([("rules.dl", rules), ("door.csv", "left\nright")]);
/// let game = ludolog::game::load(InputPath::from("rules.dl").within(files))?;
/// assert_eq!(game.start()?.moves("you").len(), 2);
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn load_game(path: impl Into<InputPath>) -> Result<Game> {
    let loader = Loader::default().source(Source::read(path)?);
    loader.game(&World::new(&loader.compile()?))
}

/// Every bridge's predicates. The facts are loaded when one of them first needs them.
pub(crate) fn predicates(load: impl FnOnce() -> Result<Facts> + Send + 'static) -> Vec<Predicate> {
    let loaded = Arc::new(LazyLock::new(load));
    let facts = move || LazyLock::force(&loaded).clone();
    let mut predicates = Vec::from_iter(super::grid::predicates());
    #[cfg(feature = "solver")]
    {
        let facts = facts.clone();
        predicates.extend(super::chart::lazy_predicates(move || Ok(facts()?.chart().clone())));
    }
    let columns = facts.clone();
    predicates.extend(super::roster::lazy_predicates(move || columns().map(Into::into)));
    predicates.extend(super::battle::lazy_predicates(move || facts().map(Battles::new)));
    predicates
}
