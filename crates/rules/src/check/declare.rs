//! Enters the relations and functions that heads define in the catalog.

use crate::catalog::{Catalog, Counter, Role};
use crate::host::Mode;
use crate::rule::{Best, Called, RelationId};
use crate::term::{Span, Term, TermKind};
use crate::vocabulary::Operator;
use crate::{Diagnostic, ErrorKind, Source};

const MAX_ARITY: usize = 1_000;

/// A clause whose head is understood.
pub(super) struct Head<'a> {
    /// What it derives. For a state, that is one of its parts.
    pub relation: RelationId,
    /// The arguments in brackets.
    pub written: &'a [Term],
    /// What follows a function's `:=`.
    pub value: Option<&'a Term>,
    /// What follows `+=` or `-=`.
    pub amount: Option<Amount<'a>>,
    /// The state whose facts a negated head removes.
    pub removes: Option<RelationId>,
    pub timed: bool,
    pub only_at: Option<u64>,
    pub span: Span,
    pub clause_span: Span,
    pub body: Option<&'a Term>,
}

#[derive(Clone, Copy)]
pub(super) struct Amount<'a> {
    pub state: RelationId,
    pub term: &'a Term,
    pub subtracts: bool,
}

impl<'a> Head<'a> {
    /// A term for each column.
    pub fn args(&self) -> impl Iterator<Item = &'a Term> + use<'a> {
        self.written.iter().chain(self.value).chain(self.amount.map(|amount| amount.term))
    }
}

pub(crate) fn within_arity(arity: usize) -> Result<usize, Diagnostic> {
    if arity > MAX_ARITY {
        let message = format!("this relation is beyond the limit of {MAX_ARITY} arguments");
        return Err(Diagnostic::error(message).kind(ErrorKind::Limit));
    }
    Ok(arity)
}

/// Takes `name[tick](args)` apart. The tick is optional.
pub(super) fn split_tick(term: &Term) -> (&Term, Option<&Term>) {
    if let TermKind::Timed(atom, tick) = &term.kind { (atom, Some(tick)) } else { (term, None) }
}

/// The direction and the operand of `#min(E)` or `#max(E)`.
pub(super) fn mark(term: &Term) -> Option<(Best, &Term)> {
    match &term.kind {
        TermKind::Operator("#min", operand) => Some((Best::Min, &operand[0])),
        TermKind::Operator("#max", operand) => Some((Best::Max, &operand[0])),
        _ => None,
    }
}

/// Notes a use of a relation, with or without a tick, and holds it to its earlier uses.
pub(super) fn note_use(
    catalog: &mut Catalog,
    id: RelationId,
    timed: bool,
    source: &Source,
    span: Span,
) -> Result<(), Diagnostic> {
    let relation = &mut catalog.relations[id];
    let (first_source, first) = relation.first_use.get_or_insert_with(|| (source.clone(), span));
    if *relation.timed.get_or_insert(timed) == timed {
        return Ok(());
    }
    let other = first_source.place(*first);
    if relation.is_state() {
        let error = source.error(span, format!("`{relation}` is state, so it needs a tick"));
        let name = &relation.name;
        return Err(
            error.help(format!("write `{name}[0]` for the start, or `{name}[n]` for any tick"))
        );
    }
    let (here, there) = if timed { ("a tick", "none") } else { ("no tick", "one") };
    let error = source.error(span, format!("`{relation}` has {here} here, but {there} at {other}"));
    Err(error.help(format!("write `{}[n]` everywhere or nowhere", relation.name)))
}

/// Declares what a clause that is no directive defines.
pub(super) fn clause<'a>(
    catalog: &mut Catalog,
    source: &Source,
    clause: &'a Term,
) -> Result<Head<'a>, Diagnostic> {
    let (whole, body) = match &clause.kind {
        TermKind::Operator(":-", sides) => (&sides[0], Some(&sides[1])),
        _ => (clause, None),
    };
    let mut change = None;
    let (head, value, negated) = match &whole.kind {
        TermKind::Operator(":=", sides) => (&sides[0], Some(&sides[1]), false),
        TermKind::Operator(sign @ ("+=" | "-="), sides) => {
            change = Some((*sign, &sides[1]));
            (&sides[0], None, false)
        }
        TermKind::Operator("!", operand) if operand.len() == 1 => (&operand[0], None, true),
        _ => (whole, None, false),
    };
    let (atom, tick) = split_tick(head);
    let Some((name, args)) = atom.as_atom() else {
        let fix = match &head.kind {
            TermKind::Operator("?-", _) => "a goal goes to `World::query`, not in a rule file",
            TermKind::Operator("," | ";", _) => {
                "write one clause for each head, each ending in `.`"
            }
            _ => "a clause starts with the name of a relation, as in `link(hall, vault).`",
        };
        return Err(source.error(head.span, "this cannot be the head of a clause").help_host(fix));
    };
    let arity = within_arity(args.len()).map_err(|error| error.at(source, head.span))?;
    let id = match (value, change) {
        (Some(_), _) => function(catalog, name, arity),
        (_, Some((sign, _))) => counted(catalog, name, arity, sign),
        _ => Ok(catalog.declare(name, arity)),
    };
    let id = id.map_err(|error| error.at(source, head.span))?;
    let amount = change.map(|(sign, term)| Amount { state: id, term, subtracts: sign == "-=" });
    let relation = match (catalog.relations[id].parts(), negated) {
        _ if amount.is_some() => counter(catalog, id).added,
        (Some(parts), true) => parts.removed,
        (Some(parts), false) => parts.written,
        (None, false) => id,
        (None, true) => {
            let message =
                format!("a negated head removes state, and `{}` is none", catalog.relations[id]);
            return Err(source
                .error(whole.span, message)
                .help(format!("declare it with `:- state {name}(…).`")));
        }
    };
    catalog.relations[id].defined = true;
    catalog.relations[id].derived |= body.is_some();
    note_use(catalog, id, tick.is_some(), source, head.span)?;
    note_marks(catalog, id, source, args.iter().chain(value))?;
    let only_at = match tick.map(|tick| (&tick.kind, tick.span)) {
        None => None,
        Some((TermKind::Name(name), _)) if name == "n" => None,
        Some((TermKind::Int(tick @ 0..), _)) => Some(*tick as u64),
        Some((_, span)) => {
            let error = source.error(span, "the tick of a head is `n` or a whole number from 0");
            return Err(error.help("to look ahead, keep `[n]` here and read `[n-1]` in the body"));
        }
    };
    let (timed, span, clause_span) = (tick.is_some(), whole.span, clause.span);
    let (written, removes) = (args, negated.then_some(id));
    Ok(Head { relation, written, value, amount, removes, timed, only_at, span, clause_span, body })
}

/// The function of this name and number of arguments, which is added if it is new.
fn function(catalog: &mut Catalog, name: &str, arity: usize) -> Result<RelationId, Diagnostic> {
    if Operator::named(name, arity).is_some_and(|operator| !operator.needs_math()) {
        let error = Diagnostic::error(format!("`{name}/{arity}` is built in"));
        return Err(error.help("give this function another name"));
    }
    Ok(catalog.function(name, arity).unwrap_or_else(|| {
        let relation = catalog.add_unnamed(name, arity + 1);
        let modes = std::iter::repeat_n(Mode::Given, arity).chain([Mode::Result]).collect();
        let signature = format!("{name}({}) := Value", vec!["+"; arity].join(", "));
        let called = Called { relation, name: name.to_owned(), signature, modes, function: true };
        catalog.relations[relation].role = Role::Called(called.into());
        catalog.functions.entry(name.into()).or_default().push(relation);
        relation
    }))
}

fn note_marks<'t>(
    catalog: &mut Catalog,
    id: RelationId,
    source: &Source,
    args: impl Iterator<Item = &'t Term>,
) -> Result<(), Diagnostic> {
    let relation = &mut catalog.relations[id];
    for (column, arg) in args.enumerate() {
        let Some((best, _)) = mark(arg) else { continue };
        if relation.is_state() {
            let error =
                source.error(arg.span, format!("`{relation}` is state, so it takes no mark"));
            return Err(error.help("choose among the writes in the body: `V = min E : { Body }`"));
        } else if relation.called().is_some_and(|called| called.modes[column] == Mode::Given) {
            return Err(
                source.error(arg.span, "a mark cannot stand on an argument that calls give")
            );
        }
        let (first_column, first) = *relation.mark.get_or_insert((column, best));
        if (first_column, first) != (column, best) {
            let (name, number) = (first.name(), first_column + 1);
            let message = format!("`{relation}` already keeps the `{name}` of argument {number}");
            let fix = "a relation has one marked column and one direction; use a second relation";
            return Err(source.error(arg.span, message).help(fix));
        }
    }
    Ok(())
}

/// The state that `name(KEY) += …` adds to, where the key has this width.
fn counted(
    catalog: &Catalog,
    name: &str,
    key: usize,
    sign: &str,
) -> Result<RelationId, Diagnostic> {
    if let Some(id) = catalog.keyed(name, key).filter(|&id| catalog.relations[id].is_state()) {
        return Ok(id);
    }
    let Some(state) = catalog.declared(name).find(|relation| relation.is_state()) else {
        let error = Diagnostic::error(format!("`{sign}` changes a state, and `{name}` is none"));
        let states = catalog.named().filter(|(_, relation)| relation.is_state());
        let key = ["who", "what"].into_iter().take(key).chain(std::iter::repeat("…")).take(key);
        let key = key.collect::<Vec<_>>().join(", ") + " -> amount";
        return Err(match crate::term::nearest(name, states.map(|(_, state)| state.name())) {
            Some(near) => error.meant(name, near, None),
            None => error.help(format!("declare it with `:- state {name}({}).`", key.trim())),
        });
    };
    Err(match state.value_column() {
        Some(column) => {
            let message = format!("before `{sign}` stands the key of `{state}`, and nothing else");
            let (head, name) = (super::lookups::spelling(state), &column.name);
            Diagnostic::error(message)
                .help(format!("write `{head} {sign} …` to change its `{name}`"))
        }
        None => {
            let message = format!("`{sign}` needs one column after `->`, and `{state}` has");
            let count = state.key.map_or("no `->`".into(), |key| (state.arity - key).to_string());
            Diagnostic::error(format!("{message} {count}")).help(
                "keep each number in a state of its own, as in `:- state hp(unit -> points).`",
            )
        }
    })
}

/// The relations that add to a state, which are made if they are new.
fn counter(catalog: &mut Catalog, id: RelationId) -> Counter {
    let state = catalog.relations[id].clone();
    let mut parts = state.parts().expect("only a state is added to");
    let counter = *parts.counter.get_or_insert_with(|| {
        let [added, total, summed] = [Role::Part(id), Role::Total(id), Role::Total(id)]
            .map(|role| catalog.add_part(id, state.arity, role));
        catalog.relations[added].adds = state.key;
        let result = &mut catalog.relations[summed];
        (result.columns, result.declared_at) = (state.columns, state.declared_at);
        Counter { added, total, summed }
    });
    catalog.relations[id].role = Role::State(parts);
    counter
}
