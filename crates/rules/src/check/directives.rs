//! Enters what directives declare in the catalog. They are read before any clause.

use super::declare::{note_use, split_tick, within_arity};
use crate::catalog::{Catalog, Parts, Role};
use crate::column::{COUNT, Column, Type};
use crate::host::Mode;
use crate::parse::is_bundled;
use crate::rule::{Called, RelationId};
use crate::store::{Values, Word};
use crate::term::{KEYWORDS, Term, TermKind};
use crate::{Diagnostic, Source};
use std::sync::Arc;

type Outcome<T = ()> = Result<T, Diagnostic>;

const TYPES: [(&str, Type); 6] = [
    ("int", Type::Int),
    (COUNT, Type::COUNT),
    ("float", Type::Float),
    ("number", Type::Number),
    ("symbol", Type::Symbol),
    ("any", Type::Any),
];

pub(super) struct Directives<'a> {
    pub catalog: &'a mut Catalog,
    pub values: &'a mut Values,
    pub source: &'a Source,
}

impl Directives<'_> {
    /// Acts on what follows `:-`, and gives the mistakes in it.
    pub fn read(&mut self, goal: &Term) -> Vec<Diagnostic> {
        let mut each = |items: &[Term], read: fn(&mut Self, &Term) -> Outcome| {
            items.iter().filter_map(|item| read(self, item).err()).collect()
        };
        match (&goal.kind, goal.as_atom()) {
            (TermKind::Operator("relation", items), _) => {
                each(items, |me, item| me.relation(item)?.1)
            }
            (TermKind::Operator("state", items), _) => each(items, Self::state),
            (TermKind::Operator("mode", items), _) => each(items, Self::mode),
            (_, Some(("dynamic", items))) => each(items, Self::dynamic),
            (_, Some(("hidden", []))) => {
                self.catalog.hidden.get_or_insert_with(|| (self.source.clone(), goal.span));
                Vec::new()
            }
            // Every relation is tabled already, and its clauses may stand anywhere.
            (_, Some(("discontiguous" | "multifile" | "table", _)))
            | (TermKind::Operator("never" | "settle" | "expect", _), _) => Vec::new(),
            (_, Some(("initial_only", [item, reason, fix]))) if is_bundled(self.source) => {
                let advice = [reason, fix].map(|text| text.as_symbol().unwrap_or("").to_owned());
                let id = self.indicated(item).expect("a bundled library is sound");
                self.catalog.relations[id].initial_only = Some(advice.into());
                Vec::new()
            }
            (_, found) => {
                let fix = match found {
                    Some((word, _)) if KEYWORDS.contains(&word) => {
                        format!("put a space after `{word}`, and no brackets around what follows")
                    }
                    _ => "the directives are `include`, `input`, `facts`, `grid`, `relation`, \
                          `state`, `mode`, `never`, `settle`, `hidden`, `expect` and `dynamic`"
                        .to_owned(),
                };
                let message = "this directive is not part of the rule language";
                vec![self.source.error(goal.span, message).help(fix)]
            }
        }
    }

    fn dynamic(&mut self, item: &Term) -> Outcome {
        if let TermKind::List(items, None) | TermKind::Operator(",", items) = &item.kind {
            return items.iter().try_for_each(|item| self.dynamic(item));
        }
        self.indicated(item).map(|id| self.catalog.relations[id].supplied = true)
    }

    /// Declares the relation that `name/arity` or `name[n]/arity` stands for.
    fn indicated(&mut self, item: &Term) -> Outcome<RelationId> {
        if let TermKind::Operator("/", sides) = &item.kind
            && let (name, tick) = split_tick(&sides[0])
            && let (Some(name), TermKind::Int(arity @ 0..)) = (name.as_symbol(), &sides[1].kind)
        {
            return self.declare(item, name, *arity as usize, tick);
        }
        Err(self.source.error(item.span, "expected `name/arity` or `name[n]/arity`"))
    }

    fn declare(
        &mut self,
        item: &Term,
        name: &str,
        arity: usize,
        tick: Option<&Term>,
    ) -> Outcome<RelationId> {
        let arity = within_arity(arity).map_err(|error| error.at(self.source, item.span))?;
        let id = self.catalog.declare(name, arity);
        self.catalog.relations[id].defined = true;
        tick.map_or(Ok(id), |_| {
            note_use(self.catalog, id, true, self.source, item.span).map(|()| id)
        })
    }

    /// Takes `name[n](items)` apart.
    fn parts<'t>(&self, item: &'t Term) -> Outcome<(&'t str, &'t [Term], Option<&'t Term>)> {
        let (atom, tick) = split_tick(item);
        if let Some(tick) = tick.filter(|tick| tick.as_symbol() != Some("n")) {
            return Err(self.source.error(tick.span, "the tick of a declaration is `n`"));
        }
        let (name, items) = atom.as_atom().expect("the reader makes it a compound");
        Ok((name, items, tick))
    }

    /// Gives the relation, and the first mistake in its columns. Such a mistake leaves it declared,
    /// so that its uses get no errors of their own.
    fn relation(&mut self, item: &Term) -> Outcome<(RelationId, Outcome)> {
        let (name, items, tick) = self.parts(item)?;
        let is_arrow = |item: &&Term| matches!(item.kind, TermKind::Operator("->", _));
        let written: Vec<_> = items.iter().filter(|item| !is_arrow(item)).collect();
        let id = self.declare(item, name, written.len(), tick)?;
        let relation = &self.catalog.relations[id];
        if let Some((source, span)) = &relation.declared_at {
            let message = format!("`{relation}` is already declared at {}", source.place(*span));
            return Err(self.source.error(item.span, message).help("keep one of the declarations"));
        } else if let Some(second) = items.iter().filter(is_arrow).nth(1) {
            return Err(self.source.error(second.span, "a relation has one key, and so one `->`"));
        }
        let (owner, mut columns) = (relation.to_string(), Vec::<Arc<Column>>::new());
        let mut outcome = Ok(());
        for term in written {
            let (name, _) = split(split(term, "=").0, ":");
            let mut column = Column {
                name: name.as_symbol().unwrap_or_default().to_owned(),
                kind: Type::Any,
                written: "any".to_owned(),
                owner: owner.clone(),
                default: None,
            };
            outcome = outcome.and(self.describe(&mut column, term));
            if columns.iter().any(|other| crate::convert::same_name(&other.name, &column.name)) {
                let message = format!("`{owner}` already has a column `{}`", column.name);
                outcome = outcome.and(Err(self.source.error(term.span, message)));
            }
            columns.push(column.into());
        }
        let relation = &mut self.catalog.relations[id];
        relation.key =
            items.iter().position(|item| is_arrow(&item)).filter(|&at| at < columns.len());
        (relation.columns, relation.supplied) = (columns, true);
        relation.declared_at = Some((self.source.clone(), item.span));
        let count = relation.value_column().filter(|column| column.is_count());
        if count.is_some_and(|count| count.fallback() != Some(Word::ZERO)) {
            let message = "a `count` of 0 is no fact, so a missing one cannot be anything else";
            let fix = "write the first values for tick `[0]`, or use a range such as `0..99`";
            let error = self.source.error(items[items.len() - 1].span, message).help(fix);
            outcome = outcome.and(Err(error));
            let count = relation.columns.last_mut().and_then(Arc::get_mut);
            count.expect("the column is new").default = None;
        }
        self.fits_calls(id, item).map(|()| (id, outcome))
    }

    /// Gives a column the type and the default that are written for it.
    fn describe(&mut self, column: &mut Column, term: &Term) -> Outcome {
        let (typed, default) = split(term, "=");
        if let (_, Some(kind)) = split(typed, ":") {
            column.kind = self.kind(kind)?;
            self.source.slice(kind.span).clone_into(&mut column.written);
        }
        if let Some(term) = default {
            let word = self.word(term)?;
            let Ok(admitted @ Some(_)) = column.admit(word, self.values) else {
                let error = self.source.error(term.span, column.refusal(self.values.export(word)));
                return Err(super::suggest_member(error, column, word, self.values));
            };
            column.default = admitted;
        }
        Ok(())
    }

    fn word(&mut self, term: &Term) -> Outcome<Word> {
        let word = self.values.import(&term.to_value(self.source)?);
        word.map_err(|error| error.at(self.source, term.span).into_diagnostics().remove(0))
    }

    fn kind(&mut self, term: &Term) -> Outcome<Type> {
        let source = self.source;
        let error = |message: &str| source.error(term.span, message);
        match &term.kind {
            TermKind::Operator("..", ends) => match (&ends[0].kind, &ends[1].kind) {
                (&TermKind::Int(low), &TermKind::Int(high)) if low <= high => {
                    Ok(Type::Range(low, high))
                }
                _ => Err(error("a range is two integers, the lower first, such as `0..9`")),
            },
            TermKind::List(items, None) if !items.is_empty() => {
                items.iter().map(|item| self.word(item)).collect::<Outcome<_>>().map(Type::OneOf)
            }
            _ => match TYPES.iter().find(|(name, _)| Some(*name) == term.as_symbol()) {
                Some((_, kind)) => Ok(kind.clone()),
                None => Err(error("this is not a type").help(
                    "the types are `int`, `count`, `float`, `number`, `symbol`, `any`, a range \
                     such as `0..9`, and a list of values such as `[north, south]`",
                )),
            },
        }
    }

    fn state(&mut self, item: &Term) -> Outcome {
        let (id, outcome) = self.relation(item)?;
        note_use(self.catalog, id, true, self.source, item.span)?;
        let state = self.catalog.relations[id].clone();
        if state.called().is_some() {
            return Err(self
                .source
                .error(item.span, format!("`{state}` is called, so it is no state")));
        }
        let arities = [state.arity, state.arity, state.key.unwrap_or(state.arity)];
        let [written, removed, touched] =
            arities.map(|arity| self.catalog.add_part(id, arity, Role::Part(id)));
        let writes = &mut self.catalog.relations[written];
        (writes.columns, writes.key, writes.declared_at) =
            (state.columns, state.key, state.declared_at);
        let state = &mut self.catalog.relations[id];
        let parts = Parts { written, removed, touched, counter: None };
        (state.role, state.derived) = (Role::State(parts), true);
        // The host may edit any state, but its values mostly come from the rules.
        state.supplied = false;
        outcome
    }

    fn mode(&mut self, item: &Term) -> Outcome {
        let (name, items, tick) = self.parts(item)?;
        let id = self.declare(item, name, items.len(), tick)?;
        let relation = &mut self.catalog.relations[id];
        let error = |message: String| self.source.error(item.span, message);
        let given = |item: &Term| matches!(item.kind, TermKind::Operator("+", _));
        if !items.iter().any(given) {
            let fix = "mark with `+` what each call gives; without one, no `mode` is needed";
            return Err(error(format!("`{relation}` has no `+` argument")).help(fix));
        } else if relation.is_state() {
            return Err(error(format!("`{relation}` is state, so it cannot be called")));
        } else if relation.called().is_some() {
            let fix = "give each way to call it a name of its own";
            return Err(error(format!("`{relation}` already has a mode")).help(fix));
        }
        let modes = items.iter().map(|item| if given(item) { Mode::Given } else { Mode::Result });
        let (name, signature) = (name.to_owned(), self.source.slice(item.span).to_owned());
        let called =
            Called { relation: id, name, signature, modes: modes.collect(), function: false };
        relation.role = Role::Called(called.into());
        self.fits_calls(id, item)
    }

    fn fits_calls(&self, id: RelationId, item: &Term) -> Outcome {
        let relation = &self.catalog.relations[id];
        if relation.called().is_some() && relation.key.is_some() {
            let error =
                self.source.error(item.span, format!("`{relation}` has both a mode and a key"));
            return Err(error.help("for at most one answer to a call, define a function with `:=`"));
        }
        Ok(())
    }
}

/// The two sides of an operator, or else the whole term alone.
fn split<'t>(term: &'t Term, operator: &str) -> (&'t Term, Option<&'t Term>) {
    match &term.kind {
        TermKind::Operator(sign, sides) if *sign == operator => (&sides[0], Some(&sides[1])),
        _ => (term, None),
    }
}
