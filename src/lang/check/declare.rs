//! Enters heads and `:- dynamic` declarations in the catalog.

use crate::lang::catalog::Catalog;
use crate::lang::rule::{Best, RelationId};
use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, ErrorKind, Source};

const MAX_ARITY: usize = 1_000;

/// A clause whose head is understood.
pub(super) struct Head<'a> {
    pub relation: RelationId,
    pub args: &'a [Term],
    pub timed: bool,
    pub only_at: Option<u64>,
    pub span: Span,
    pub clause_span: Span,
    pub body: Option<&'a Term>,
}

pub(in crate::lang) fn within_arity(arity: usize) -> Result<usize, Diagnostic> {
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
    let (here, there) = if timed { ("a tick", "none") } else { ("no tick", "one") };
    let error = source.error(span, format!("`{relation}` has {here} here, but {there} at {other}"));
    Err(error.help(format!("write `{}[n]` everywhere or nowhere", relation.name)))
}

/// Declares what a clause defines. A directive has no head.
pub(super) fn clause<'a>(
    catalog: &mut Catalog,
    source: &Source,
    clause: &'a Term,
) -> Result<Option<Head<'a>>, Diagnostic> {
    if let Some(goal) = clause.as_directive() {
        return directive(catalog, source, goal).map(|()| None);
    }
    let (head, body) = match &clause.kind {
        TermKind::Operator(":-", sides) => (&sides[0], Some(&sides[1])),
        _ => (clause, None),
    };
    let (atom, tick) = split_tick(head);
    let Some((name, args)) = atom.as_atom() else {
        let fix = match &head.kind {
            TermKind::Operator("?-", _) => "a goal goes to `ludolog query`, not in a rule file",
            TermKind::Operator("," | ";", _) => {
                "write one clause for each head, each ending in `.`"
            }
            _ => "a clause starts with the name of a relation, as in `link(hall, vault).`",
        };
        return Err(source.error(head.span, "this cannot be the head of a clause").help(fix));
    };
    let arity = within_arity(args.len()).map_err(|error| error.at(source, head.span))?;
    let relation = catalog.declare(name, arity);
    catalog.relations[relation].defined = true;
    catalog.relations[relation].derived |= body.is_some();
    note_use(catalog, relation, tick.is_some(), source, head.span)?;
    note_marks(catalog, relation, source, args)?;
    let only_at = match tick.map(|tick| (&tick.kind, tick.span)) {
        None => None,
        Some((TermKind::Name(name), _)) if name == "n" => None,
        Some((TermKind::Int(tick @ 0..), _)) => Some(*tick as u64),
        Some((_, span)) => {
            let error = source.error(span, "the tick of a head is `n` or a whole number from 0");
            return Err(error.help("to look ahead, keep `[n]` here and read `[n-1]` in the body"));
        }
    };
    let (timed, span, clause_span) = (tick.is_some(), head.span, clause.span);
    Ok(Some(Head { relation, args, timed, only_at, span, clause_span, body }))
}

fn note_marks(
    catalog: &mut Catalog,
    id: RelationId,
    source: &Source,
    args: &[Term],
) -> Result<(), Diagnostic> {
    let relation = &mut catalog.relations[id];
    for (column, arg) in args.iter().enumerate() {
        let Some((best, _)) = mark(arg) else { continue };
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

fn directive(catalog: &mut Catalog, source: &Source, goal: &Term) -> Result<(), Diagnostic> {
    match goal.as_atom() {
        Some(("dynamic", items)) => {
            items.iter().try_for_each(|item| dynamic(catalog, source, item))
        }
        // Every relation is tabled already, and its clauses may stand anywhere.
        Some(("discontiguous" | "multifile" | "table", _)) => Ok(()),
        _ => Err(source
            .error(goal.span, "this directive is not part of the rule language")
            .help("the directives are `:- include('file.dl').` and `:- dynamic name/2.`")),
    }
}

fn dynamic(catalog: &mut Catalog, source: &Source, item: &Term) -> Result<(), Diagnostic> {
    let malformed = || source.error(item.span, "expected `name/arity` or `name[n]/arity`");
    match &item.kind {
        TermKind::List(items, None) | TermKind::Operator(",", items) => {
            items.iter().try_for_each(|item| dynamic(catalog, source, item))
        }
        TermKind::Operator("/", sides) => {
            let (name, tick) = split_tick(&sides[0]);
            let (Some(name), TermKind::Int(arity @ 0..)) = (name.as_symbol(), &sides[1].kind)
            else {
                return Err(malformed());
            };
            let arity =
                within_arity(*arity as usize).map_err(|error| error.at(source, item.span))?;
            let id = catalog.declare(name, arity);
            catalog.relations[id].defined = true;
            tick.map_or(Ok(()), |_| note_use(catalog, id, true, source, item.span))
        }
        _ => Err(malformed()),
    }
}
