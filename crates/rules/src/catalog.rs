//! The names that a program knows: its relations and its host's predicates.

use super::column::Column;
use super::host::Predicate;
use super::rule::{Best, Called, Callee, RelationId, Rule};
use super::store::{Index, Values, Word};
use super::vocabulary::{Builtin, Library};
use crate::term::{Span, Term, nearest};
use crate::{Diagnostic, Result, Source, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

/// One of a program's relations. It prints as `name/arity`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(super) name: Arc<str>,
    pub(super) arity: usize,
    /// Unknown for a relation that is declared but never used.
    pub(super) timed: Option<bool>,
    /// The marked column and its direction.
    pub(super) mark: Option<(usize, Best)>,
    /// Whether the program gives it facts, rules or a declaration.
    pub(super) defined: bool,
    pub(super) derived: bool,
    pub(super) first_use: Option<(Source, Span)>,
    /// For the stand-in that `p[n-k]` reads: `p` and `k`.
    pub(super) earlier: Option<(RelationId, usize)>,
    /// The furthest back that any rule reads it.
    pub(super) lag: usize,
    pub(super) role: Role,
    /// Whether the program says that facts come from outside.
    pub(super) supplied: bool,
    /// Where `:- relation`, `:- state` or `:- never` declares it.
    pub(super) declared_at: Option<(Source, Span)>,
    /// Empty unless it is declared.
    pub(super) columns: Vec<Arc<Column>>,
    /// How many of the first columns decide the others, if not all are needed.
    pub(super) key: Option<usize>,
    /// For the part of a state that holds its additions, the width of the key.
    pub(super) adds: Option<usize>,
    /// For a called relation, whether one call can lead to a chain of calls of any length.
    pub(super) deep: bool,
    /// From a library: why facts from elsewhere belong only in tick 0, and what to do instead.
    pub(super) initial_only: Option<Arc<[String; 2]>>,
}

/// What a relation is for.
#[derive(Clone, Debug)]
pub(super) enum Role {
    Plain,
    /// Its rules are made by `check`; the rules that users write for it fill its parts.
    State(Parts),
    /// One of the parts of this state.
    Part(RelationId),
    /// A step from this state's additions to its values. Its rules are made by `check`.
    Total(RelationId),
    /// It has no rows but those that are given; its rules answer calls.
    Called(Arc<Called>),
    /// The matches of a `never`, whose variables are its columns.
    Constraint,
    /// It holds while the body of any `settle` does.
    Settling,
}

/// The hidden relations that decide a state's next tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parts {
    pub written: RelationId,
    pub removed: RelationId,
    /// The keys on which the host has had its word.
    pub touched: RelationId,
    /// Present if any rule adds to it.
    pub counter: Option<Counter>,
}

/// The hidden relations that add to a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counter {
    /// A key, an amount, and then what tells this match of a rule from all others.
    pub added: RelationId,
    /// A key, and the sum of its amounts.
    pub total: RelationId,
    /// A key, and the value that it comes to.
    pub summed: RelationId,
}

/// A function that is plain arithmetic, and so is written out wherever it is used.
pub(super) struct Formula {
    pub parameters: Vec<String>,
    pub value: Term,
}

impl Signature {
    /// Its name, without the arity.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its number of arguments.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// Whether its facts belong to ticks.
    pub fn is_timed(&self) -> bool {
        self.timed == Some(true)
    }

    /// Whether it has a rule, as opposed to facts alone.
    pub fn is_derived(&self) -> bool {
        self.derived
    }

    /// Whether it is declared with `:- state`, so that its facts stay until they are changed.
    pub fn is_state(&self) -> bool {
        self.parts().is_some()
    }

    /// The names of its columns, if it is declared with `:- relation` or `:- state`.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// For rows whose cells have these names, as a table's have: the cell for each column. It is
    /// `None` where they go in order, because the names are not those of declared columns.
    pub fn arrange(&self, names: &[impl AsRef<str>]) -> Result<Option<Vec<usize>>> {
        if self.columns.len() != names.len() {
            return Ok(None);
        }
        crate::convert::arrange(names, &Vec::from_iter(self.columns()), "cell").map_err(
            |mismatch| {
                crate::Error::input(format!("cannot use these rows for `{self}`: {mismatch}"))
            },
        )
    }

    /// Whether its last column is a `count`, so that a key without a row stands for 0.
    #[doc(hidden)]
    pub fn counts(&self) -> bool {
        self.columns.last().is_some_and(|column| column.is_count())
    }

    pub(super) fn parts(&self) -> Option<Parts> {
        if let Role::State(parts) = self.role { Some(parts) } else { None }
    }

    pub(super) fn called(&self) -> Option<&Arc<Called>> {
        if let Role::Called(called) = &self.role { Some(called) } else { None }
    }

    /// Whether its rules stand for a declaration, and are not the author's.
    pub(super) fn has_generated_rules(&self) -> bool {
        matches!(self.role, Role::State(_) | Role::Total(_))
    }

    /// The column after `->`, if there is just one.
    pub(super) fn value_column(&self) -> Option<&Arc<Column>> {
        self.columns.last().filter(|_| self.key.is_some_and(|key| key + 1 == self.arity))
    }

    /// Whether its value is a `count`, so that a row with 0 there is no fact.
    pub(super) fn omits_zero(&self) -> bool {
        self.value_column().is_some_and(|column| column.is_count())
    }

    /// Whether a row is no fact, because its count is 0.
    pub(super) fn omits(&self, row: &[Word]) -> bool {
        row.last() == Some(&Word::ZERO) && self.omits_zero()
    }

    /// Those of the rows in `words` that are facts.
    pub(super) fn facts_among<'w>(&self, words: &'w [Word]) -> Cow<'w, [Word]> {
        if !self.omits_zero() {
            return words.into();
        }
        words.chunks(self.arity).filter(|row| !self.omits(row)).flatten().copied().collect()
    }

    /// The column whose type is tested once the relation is derived, and not by its rules.
    pub(super) fn tested_late(&self) -> Option<usize> {
        let at = match self.role {
            Role::Total(_) => Some(self.arity - 1),
            _ => self.mark.map(|(at, _)| at),
        };
        at.filter(|&at| at < self.columns.len())
    }

    pub(super) fn is_function(&self) -> bool {
        self.called().is_some_and(|called| called.function)
    }

    /// How many of its columns mean anything to the author.
    pub(super) fn shown_arity(&self) -> usize {
        self.adds.map_or(self.arity, |key| key + 1)
    }

    /// A fact as it is written. An unknown column, which is [`Word::NONE`], shows as `_`.
    pub(super) fn show(&self, row: &[Word], tick: Option<u64>, values: &Values) -> String {
        let show = |&word: &Word| {
            if word == Word::NONE { "_".into() } else { values.export(word).to_string() }
        };
        let mut args: Vec<_> = row[..self.shown_arity()].iter().map(show).collect();
        let value = args.pop_if(|_| self.is_function() || self.adds.is_some());
        let mut text = Value::from(self.name()).to_string();
        text.extend(tick.map(|tick| format!("[{tick}]")));
        text.extend((!args.is_empty()).then(|| format!("({})", args.join(", "))));
        text.extend(value.map(|value| match (self.adds, value.strip_prefix('-')) {
            (None, _) => format!(" = {value}"),
            (_, None) => format!(" += {value}"),
            (_, Some(amount)) => format!(" -= {amount}"),
        }));
        text
    }

    /// The error for two facts that have one key, each with where it came from.
    pub(super) fn clash(
        &self,
        facts: [(Vec<Word>, String); 2],
        tick: Option<u64>,
        values: &Values,
    ) -> Diagnostic {
        let key = &facts[0].0[..self.key.unwrap_or(self.arity - 1)];
        let key: Vec<_> = key.iter().map(|&word| values.export(word).to_string()).collect();
        let key = if key.is_empty() { String::new() } else { format!(" for `{}`", key.join(", ")) };
        let when = tick.map(|tick| format!(" at tick {tick}")).unwrap_or_default();
        let (what, fix) = match self.role {
            Role::Part(_) => (
                "writes",
                "make the rules exclude each other, or let each add its change with `+=` or `-=`",
            ),
            Role::Called(_) => ("values", "keep one of them"),
            _ => (
                "facts",
                "the columns before `->` decide the others; keep one fact, or widen the key",
            ),
        };
        let error = Diagnostic::error(format!("`{self}` has two {what}{key}{when}"));
        let note = |error: Diagnostic, (row, origin): (Vec<Word>, String)| {
            error.note(format!("`{}` {origin}", self.show(&row, tick, values)))
        };
        facts.into_iter().fold(error, note).help(fix)
    }

    pub(super) fn empty(&self) -> Index {
        let width = self.arity.max(1);
        Index::new(width, self.mark.map_or(width - 1, |(column, _)| column))
    }
}

impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.name, self.shown_arity() - usize::from(self.is_function()))
    }
}

#[derive(Clone, Default)]
pub(super) struct Catalog {
    pub relations: Vec<Signature>,
    /// The rules of each called relation and function.
    pub called: FxHashMap<RelationId, Arc<[Rule]>>,
    /// Functions have names of their own.
    pub functions: FxHashMap<Arc<str>, Vec<RelationId>>,
    pub formulas: FxHashMap<RelationId, Arc<Formula>>,
    pub libraries: Vec<Library>,
    /// The relation that holds while the body of any `:- settle` does.
    pub settling: Option<RelationId>,
    /// Where `:- hidden` is first written.
    pub hidden: Option<(Source, Span)>,
    /// Where the host has its files.
    pub files: crate::SharedFiles,
    /// The names of empty tables, which supply the relation of that name at any arity.
    supplied_names: Vec<String>,
    by_name: FxHashMap<Arc<str>, Vec<RelationId>>,
    stand_ins: FxHashMap<(RelationId, usize), RelationId>,
    predicates: Arc<[Predicate]>,
}

impl Catalog {
    pub fn new(predicates: Vec<Predicate>) -> Self {
        Self { predicates: predicates.into(), ..Self::default() }
    }

    /// Whether this thread is inside a call of one of its predicates.
    pub fn is_asking(&self) -> bool {
        crate::host::is_inside_any_of(&self.predicates)
    }

    pub fn ids(&self) -> impl Iterator<Item = RelationId> + use<> {
        (0..self.relations.len()).map(RelationId)
    }

    /// The relations that users can list, which leaves out stand-ins and whatever is hidden or called.
    pub fn named(&self) -> impl Iterator<Item = (RelationId, &Signature)> {
        self.originals().filter(|(_, r)| matches!(r.role, Role::Plain | Role::State(_)))
    }

    /// The relations that a host can give facts to, which are those that a save holds.
    pub fn saved(&self) -> impl Iterator<Item = (RelationId, &Signature)> {
        self.originals().filter(|(_, relation)| match &relation.role {
            Role::Called(called) => !called.function && !relation.is_timed(),
            role => matches!(role, Role::Plain | Role::State(_)),
        })
    }

    /// Every relation but the stand-ins.
    pub fn originals(&self) -> impl Iterator<Item = (RelationId, &Signature)> {
        self.ids().zip(&self.relations).filter(|(_, relation)| relation.earlier.is_none())
    }

    /// The function of this name that takes so many arguments.
    pub fn function(&self, name: &str, arguments: usize) -> Option<RelationId> {
        let all = self.functions.get(name)?;
        all.iter().copied().find(|&id| self.relations[id].arity == arguments + 1)
    }

    /// Every relation that these rules read, or that the rules which they call do.
    pub fn read_by<'r>(&self, rules: impl IntoIterator<Item = &'r Rule>) -> Vec<RelationId> {
        let mut reads: Vec<_> = rules.into_iter().flat_map(Rule::reads).map(|(id, _)| id).collect();
        let called = self.reached(reads.clone()).into_iter().flat_map(|id| self.called[&id].iter());
        reads.extend(called.flat_map(Rule::reads).map(|(id, _)| id));
        reads
    }

    /// The called relations that a call of any of `first` can lead to, those included.
    pub fn reached(&self, first: impl IntoIterator<Item = RelationId>) -> Vec<RelationId> {
        let (mut waiting, mut reached) = (Vec::from_iter(first), std::collections::BTreeSet::new());
        while let Some(id) = waiting.pop() {
            if let Some(rules) = self.called.get(&id).filter(|_| reached.insert(id)) {
                waiting.extend(rules.iter().flat_map(Rule::reads).map(|(read, _)| read));
            }
        }
        reached.into_iter().collect()
    }

    pub fn find(&self, name: &str, arity: usize) -> Option<RelationId> {
        self.by_name.get(name)?.iter().copied().find(|&id| self.relations[id].arity == arity)
    }

    /// The declared relations of this name.
    pub fn declared(&self, name: &str) -> impl Iterator<Item = &Signature> {
        let all = self.by_name.get(name).into_iter().flatten().map(|&id| &self.relations[id]);
        all.filter(|relation| relation.declared_at.is_some())
    }

    /// The relation of this name that has one column after a key of this width.
    pub fn keyed(&self, name: &str, key: usize) -> Option<RelationId> {
        self.find(name, key + 1).filter(|&id| self.relations[id].value_column().is_some())
    }

    /// Adds a timed relation that belongs to a state.
    pub fn add_part(&mut self, state: RelationId, arity: usize, role: Role) -> RelationId {
        let id = self.add_unnamed(&self.relations[state].name.clone(), arity);
        let part = &mut self.relations[id];
        (part.timed, part.defined, part.role) = (Some(true), true, role);
        id
    }

    /// The relation of this name and arity, which is added if it is new.
    pub fn declare(&mut self, name: &str, arity: usize) -> RelationId {
        self.find(name, arity).unwrap_or_else(|| {
            let id = self.add_unnamed(name, arity);
            let (supplied, new) =
                (self.supplied_names.iter().any(|it| it == name), &mut self.relations[id]);
            (new.defined, new.supplied) = (supplied, supplied);
            self.by_name.entry(new.name.clone()).or_default().push(id);
            id
        })
    }

    /// Says that facts of a relation come from outside the rules, before those are read.
    pub fn supply(&mut self, name: &str, arity: Option<usize>) {
        let Some(arity) = arity else { return self.supplied_names.push(name.to_owned()) };
        let id = self.declare(name, arity);
        (self.relations[id].defined, self.relations[id].supplied) = (true, true);
    }

    /// Whether the host has any predicates.
    pub fn has_host(&self) -> bool {
        !self.predicates.is_empty()
    }

    /// Adds a relation that no name leads to.
    pub fn add_unnamed(&mut self, label: &str, arity: usize) -> RelationId {
        self.relations.push(Signature {
            name: label.into(),
            arity,
            timed: None,
            mark: None,
            defined: false,
            derived: false,
            first_use: None,
            earlier: None,
            lag: 0,
            role: Role::Plain,
            supplied: false,
            declared_at: None,
            columns: Vec::new(),
            key: None,
            adds: None,
            deep: false,
            initial_only: None,
        });
        RelationId(self.relations.len() - 1)
    }

    /// The relation that holds what `id` held `lag` ticks ago. Evaluation sees only relations, and
    /// the world fills this one in before each tick.
    pub fn stand_in(&mut self, id: RelationId, lag: usize) -> RelationId {
        *self.stand_ins.entry((id, lag)).or_insert_with(|| {
            self.relations[id].lag = self.relations[id].lag.max(lag);
            let new = RelationId(self.relations.len());
            let original = self.relations[id].clone();
            let role = original.called().map_or(Role::Plain, |called| {
                Role::Called(Called { relation: new, ..Called::clone(called) }.into())
            });
            self.relations.push(Signature {
                earlier: Some((id, lag)),
                role,
                key: None,
                ..original
            });
            new
        })
    }

    /// The host's predicates, the latest first, and then the built-in ones.
    pub fn callees(&self) -> impl Iterator<Item = Callee> {
        let hosts = self.predicates.iter().rev().cloned().map(Callee::Host);
        let known =
            |builtin: &Builtin| builtin.library().is_none_or(|l| self.libraries.contains(&l));
        hosts.chain(Builtin::all().filter(known).map(Callee::Builtin))
    }

    pub fn callee(&self, name: &str, arity: usize) -> Option<Callee> {
        self.callees().find(|callee| callee.name() == name && callee.modes().len() == arity)
    }

    /// The relation that a host means by `name` or `name/arity`, perhaps for a row of some width.
    pub fn resolve(&self, name: &str, width: Option<usize>) -> Result<RelationId> {
        let split = name.rsplit_once('/').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        let (name, arity) = split.map_or((name, None), |(name, arity)| (name, Some(arity)));
        let all = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let found = match (arity.or(width), all) {
            (Some(arity), _) => self.find(name, arity),
            (None, [only]) => Some(*only),
            (None, []) => None,
            (None, [first, ..]) => {
                let error = Diagnostic::error(format!("several relations are named `{name}`"));
                return Err(error
                    .help(format!("add the arity: `{}`", self.relations[*first]))
                    .into());
            }
        };
        found.ok_or_else(|| {
            let shown = arity.or(width).map_or(name.to_owned(), |arity| format!("{name}/{arity}"));
            let error = Diagnostic::error(format!("the rules have no relation `{shown}`"));
            self.suggest(error, name, arity.or(width), |_| true).into()
        })
    }

    /// As [`Self::resolve`], for a relation whose facts are to be read.
    pub fn listed(&self, name: &str, width: Option<usize>) -> Result<RelationId> {
        let id = self.resolve(name, width)?;
        let Some(called) = self.relations[id].called() else { return Ok(id) };
        let error =
            Diagnostic::error(format!("`{}` is called, so it has no listing", self.relations[id]));
        Err(error.help(format!("ask a goal that calls it as `{}`", called.signature)).into())
    }

    /// The library that has a predicate, unless the program includes it.
    fn missing_library(&self, name: &str, arity: usize) -> Option<Library> {
        let same = |builtin: &Builtin| (builtin.name(), builtin.modes().len()) == (name, arity);
        let library = Builtin::all().find(same).and_then(Builtin::library);
        library.filter(|library| !self.libraries.contains(library))
    }

    /// What to write for a name that is no relation, but means something elsewhere.
    pub fn instead_of(&self, name: &str, arity: usize) -> Option<String> {
        let library = self.missing_library(name, arity);
        let habit =
            super::habits::predicate(name, arity).filter(|_| self.callee(name, arity).is_none());
        match (habit, library) {
            (Some(habit), Some(library)) => Some(format!("{habit}; {}", library.advice(name))),
            (Some(habit), None) => Some(habit.to_owned()),
            (None, Some(library)) => Some(library.advice(name)),
            (None, None) => (self.functions.contains_key(name))
                .then(|| format!("`{name}` is a function: write `Value = {name}(…)`")),
        }
    }

    /// Adds the nearest name, or the same name at another arity, among the `eligible` relations.
    pub fn suggest(
        &self,
        diagnostic: Diagnostic,
        name: &str,
        arity: Option<usize>,
        eligible: impl Fn(RelationId) -> bool,
    ) -> Diagnostic {
        let callees: Vec<_> = self.callees().collect();
        if let Some(advice) = arity.and_then(|arity| self.instead_of(name, arity)) {
            return match arity.and_then(|arity| self.missing_library(name, arity)) {
                Some(library) => {
                    diagnostic.mend(advice, crate::term::Mend::Include(library.name()))
                }
                None => diagnostic.help(advice),
            };
        }
        let relations = self.originals().filter(|&(id, r)| self.find(&r.name, r.arity) == Some(id));
        let relations = relations.filter(|(id, _)| eligible(*id));
        let mut known: Vec<_> = relations.map(|(_, r)| (r.name(), r.arity)).collect();
        known.extend(callees.iter().map(|callee| (callee.name(), callee.modes().len())));
        known.sort_by_key(|&(_, other)| Some(other) != arity);
        let near = nearest(name, known.iter().map(|&(name, _)| name));
        match known.iter().find(|(name, _)| Some(*name) == near) {
            Some((near, other)) if *near == name && Some(*other) == arity => diagnostic
                .help(format!("a predicate has that name; `:- dynamic {near}/{other}.` hides it")),
            Some(&(near, other)) => diagnostic.meant(name, near, Some(other)),
            None => diagnostic,
        }
    }
}
