//! Puts arguments that name their columns, as in `card(cost: K)`, in the declared order.
//!
//! This rewrites terms, so nothing after it knows of names.

use super::lint::SUGGESTIONS;
use super::lower::negated;
use crate::catalog::{Catalog, Signature};
use crate::convert::same_name;
use crate::store::Values;
use crate::term::{Span, Term, TermKind};
use crate::{Diagnostic, Source};

/// Where an atom stands, which decides the columns that it has and what fills the rest.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// In a body or a removal: the rest are `_`.
    Pattern,
    /// In a head: the rest have their defaults.
    Row,
    /// Before `+=`, or as a value: as in a head, but without the column after `->`.
    Key,
}

struct Arranger<'a> {
    catalog: &'a Catalog,
    values: &'a Values,
    source: &'a Source,
    /// How many mistakes the clauses before this one have.
    earlier: usize,
    mistakes: Vec<Diagnostic>,
}

pub(super) fn arrange_clause(
    catalog: &Catalog,
    values: &Values,
    source: &Source,
    clause: &mut Term,
    earlier: usize,
) -> Result<(), Vec<Diagnostic>> {
    let mut arranger = Arranger { catalog, values, source, earlier, mistakes: Vec::new() };
    match &mut clause.kind {
        TermKind::Operator(":-", sides) => match &mut sides[..] {
            [head, body] => {
                arranger.head(head);
                arranger.body(body);
            }
            [Term { kind: TermKind::Operator("never" | "settle", body), .. }] => {
                arranger.body(&mut body[0]);
            }
            _ => {}
        },
        _ => arranger.head(clause),
    }
    arranger.finish()
}

pub(crate) fn arrange_body(
    catalog: &Catalog,
    values: &Values,
    source: &Source,
    body: &mut Term,
) -> Result<(), Vec<Diagnostic>> {
    let mut arranger = Arranger { catalog, values, source, earlier: 0, mistakes: Vec::new() };
    arranger.body(body);
    arranger.finish()
}

/// The column that an argument names, with the name's place and the value.
fn named(arg: &Term) -> Option<(&str, Span, &Term)> {
    let TermKind::Operator(":", sides) = &arg.kind else { return None };
    Some((sides[0].as_symbol()?, sides[0].span, &sides[1]))
}

impl Arranger<'_> {
    fn finish(self) -> Result<(), Vec<Diagnostic>> {
        if self.mistakes.is_empty() { Ok(()) } else { Err(self.mistakes) }
    }

    fn head(&mut self, head: &mut Term) {
        match &mut head.kind {
            TermKind::Operator("!", atom) => atom.iter_mut().for_each(|it| self.body(it)),
            TermKind::Operator("+=" | "-=", sides) => {
                self.atom(&mut sides[0], Place::Key);
                self.value(&mut sides[1]);
            }
            TermKind::Operator(..) => head.children_mut().for_each(|part| self.value(part)),
            _ => self.atom(head, Place::Row),
        }
    }

    fn body(&mut self, term: &mut Term) {
        let joins = matches!(term.kind, TermKind::Operator("," | ";" | "->", _))
            || matches!(term.as_atom(), Some(("forall", args @ [_, _])) if args.iter().all(|arg| named(arg).is_none()));
        if joins || negated(term).is_some() {
            term.children_mut().for_each(|part| self.body(part));
        } else if let TermKind::Compound(..) | TermKind::Timed(..) = term.kind {
            self.atom(term, Place::Pattern);
        } else {
            self.value(term);
        }
    }

    fn value(&mut self, term: &mut Term) {
        match &mut term.kind {
            TermKind::Timed(..) => self.atom(term, Place::Key),
            TermKind::Aggregate(_, value, body) => {
                value.iter_mut().for_each(|value| self.value(value));
                self.body(body);
            }
            TermKind::Operator(":", sides) => {
                let error = self.source.error(sides[0].span, "a value has no named columns");
                let fix = "only an atom of a declared relation has; give the parts in order";
                self.mistakes.push(error.help(fix));
            }
            _ => term.children_mut().for_each(|part| self.value(part)),
        }
    }

    fn atom(&mut self, term: &mut Term, place: Place) {
        let span = term.span;
        let atom = if let TermKind::Timed(atom, _) = &mut term.kind { atom } else { term };
        if let TermKind::Compound(name, args) = &mut atom.kind
            && args.iter().any(|arg| named(arg).is_some())
        {
            match self.in_order(name, args, place, span) {
                Ok(ordered) => *args = ordered,
                Err(mistake) => return self.mistakes.push(mistake),
            }
        }
        atom.children_mut().for_each(|arg| self.value(arg));
    }

    /// An argument for each column. Those without a name come first, and fill the first columns.
    fn in_order(
        &self,
        name: &str,
        args: &[Term],
        place: Place,
        span: Span,
    ) -> Result<Vec<Term>, Diagnostic> {
        let relation = self.relation(name, args, span)?;
        let keyed = place == Place::Key && relation.value_column().is_some();
        let mut slots: Vec<Option<&Term>> = vec![None; relation.arity - usize::from(keyed)];
        let unnamed = args.iter().take_while(|arg| named(arg).is_none()).count();
        for (at, arg) in args.iter().enumerate() {
            let error = |message: String| self.source.error(arg.span, message);
            let (at, value) = match named(arg) {
                Some((label, _, value)) => {
                    (column(relation, label).expect("it was found so"), value)
                }
                None if at < unnamed => (at, arg),
                None => {
                    let error = error("this has no column's name, but follows one that has".into());
                    return Err(error.help("name it too, or put it before those with names"));
                }
            };
            let column = relation.columns().nth(at);
            match (slots.get_mut(at), column) {
                (Some(slot @ None), _) => *slot = Some(value),
                (Some(_), Some(column)) => {
                    return Err(error(format!("the column `{column}` is given twice")));
                }
                (_, Some(column)) => {
                    let message =
                        format!("`{column}` is the value of `{relation}`, not part of its key");
                    return Err(error(message).help("leave it out here"));
                }
                _ => return Err(error(format!("`{relation}` has no column left for this"))),
            }
        }
        let lacking = slots.iter().zip(&relation.columns);
        let lacking = lacking.filter(|(slot, column)| slot.is_none() && column.default.is_none());
        let lacking: Vec<_> = lacking.map(|(_, column)| &*column.name).collect();
        if place != Place::Pattern && !lacking.is_empty() {
            let message = format!("this gives `{relation}` no `{}`", lacking.join("` and no `"));
            let fix = format!("add `{0}: …`, or declare a default, as in `{0} = 0`", lacking[0]);
            return Err(self.source.error(span, message).help(fix));
        }
        let fill = |(slot, column): (Option<&Term>, &std::sync::Arc<crate::column::Column>)| match (
            slot,
            column.default.filter(|_| place != Place::Pattern),
        ) {
            (Some(term), _) => term.clone(),
            (_, Some(default)) => Term::of_value(&self.values.export(default), span),
            _ => Term::new(TermKind::Variable("_".into()), span),
        };
        Ok(slots.into_iter().zip(&relation.columns).map(fill).collect())
    }

    /// The declared relation of this name that has every column named.
    fn relation(&self, name: &str, args: &[Term], span: Span) -> Result<&Signature, Diagnostic> {
        let lacks = |relation: &Signature| {
            args.iter().filter_map(named).find(|(label, ..)| column(relation, label).is_none())
        };
        let mut fitting = self.catalog.declared(name).filter(|relation| lacks(relation).is_none());
        match (fitting.next(), fitting.next(), self.catalog.declared(name).next()) {
            (Some(only), None, _) => Ok(only),
            (Some(one), Some(other), _) => {
                let message = format!("both `{one}` and `{other}` have these columns");
                Err(self.source.error(span, message).help("give one of them another name"))
            }
            (None, _, Some(relation)) => {
                let (label, span, _) = lacks(relation).expect("it does not fit");
                let error =
                    self.source.error(span, format!("`{relation}` has no column `{label}`"));
                let columns = relation.columns().collect::<Vec<_>>().join("`, `");
                Err(error.note(format!("it has `{columns}`")).suggest(label, relation.columns()))
            }
            (None, _, None) => {
                let message = format!("`{name}` is not declared, so its columns have no names");
                let declared = self.catalog.named().filter(|(_, it)| it.declared_at.is_some());
                let error = self.source.error(span, message);
                let may_be_misspelt = self.earlier + self.mistakes.len() < SUGGESTIONS
                    && !self.catalog.named().any(|(_, it)| it.name() == name && it.defined);
                let near = || crate::term::nearest(name, declared.map(|(_, it)| it.name()));
                Err(match may_be_misspelt.then(near).flatten() {
                    Some(near) => error.meant(name, near, None),
                    None => {
                        error.help(format!("name them all once, with `:- relation {name}(…).`"))
                    }
                })
            }
        }
    }
}

fn column(relation: &Signature, label: &str) -> Option<usize> {
    relation.columns().position(|column| same_name(column, label))
}
