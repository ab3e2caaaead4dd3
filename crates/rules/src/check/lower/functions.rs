//! Tells arithmetic and functions from plain compounds, and lowers their uses.
//!
//! A function that is nothing but arithmetic on its arguments is written out where it is used.
//! Any other is a call. So is a relation that is read by its key, until `lookups` replaces that.

use super::Lowering;
use crate::catalog::{Catalog, Formula};
use crate::check::declare::{Head, split_tick};
use crate::rule::{Callee, Expr, Kind, Lookup, Reg, RelationId};
use crate::term::{Term, TermKind};
use crate::vocabulary::{CLAMP, Library, Operator};
use rustc_hash::FxHashMap;

/// The most operations and operands that a function may come to when it is written out.
const LARGEST_FORMULA: usize = 200;
/// A larger argument is computed once, instead of wherever the formula uses it.
const LARGEST_REPEATED: usize = 16;

/// What computes a term's value.
#[derive(Clone, Copy)]
pub(super) enum Computation {
    Operator(Operator),
    Clamp,
    Function(RelationId),
    /// A relation that is read as a function of its key.
    Lookup(RelationId),
}

/// How a term is computed, with its operands. Without `own`, the program's functions do not count.
fn computation<'t>(
    catalog: &Catalog,
    term: &'t Term,
    own: bool,
) -> Option<(Computation, &'t [Term])> {
    let (name, operands) = match &split_tick(term).0.kind {
        TermKind::Operator(name, operands) => {
            return Some((Computation::Operator(Operator::named(name, operands.len())?), operands));
        }
        TermKind::Compound(name, operands) => (name, &operands[..]),
        TermKind::Name(name) => (name, &[][..]),
        TermKind::Quoted(name) if matches!(term.kind, TermKind::Timed(..)) => (name, &[][..]),
        _ => return None,
    };
    if let Some(id) = catalog.function(name, operands.len()).filter(|_| own) {
        return Some((Computation::Function(id), operands));
    }
    let math = own && catalog.libraries.contains(&Library::Math);
    let found = match Operator::named(name, operands.len()) {
        _ if matches!(term.kind, TermKind::Timed(..)) => {
            Computation::Lookup(catalog.keyed(name, operands.len())?)
        }
        Some(operator) if name.len() > 2 && (math || !operator.needs_math()) => {
            Computation::Operator(operator)
        }
        None if math && (&**name, operands.len()) == CLAMP => Computation::Clamp,
        _ => return None,
    };
    Some((found, operands))
}

/// Enters the functions that can be written out. `heads` are those of all the program's clauses.
pub(in crate::check) fn find_formulas<'a>(
    catalog: &mut Catalog,
    heads: impl Iterator<Item = &'a Head<'a>>,
) {
    let mut sole: FxHashMap<RelationId, Option<&Head>> = FxHashMap::default();
    for head in heads.filter(|head| head.value.is_some()) {
        sole.entry(head.relation).and_modify(|head| *head = None).or_insert(Some(head));
    }
    let plain = sole.into_values().flatten().filter(|head| head.body.is_none() && !head.timed);
    let mut waiting: Vec<_> =
        plain.filter_map(|head| Some((head.relation, formula(head)?))).collect();
    let mut sizes = FxHashMap::default();
    loop {
        let measured = |(id, formula): &(RelationId, Formula)| {
            let size = size(catalog, &formula.value, &formula.parameters, &sizes)?;
            (size <= LARGEST_FORMULA).then_some((*id, size))
        };
        let found: Vec<_> = waiting.iter().filter_map(measured).collect();
        if found.is_empty() {
            return;
        }
        sizes.extend(found);
        let done = waiting.extract_if(.., |(id, _)| sizes.contains_key(id));
        catalog.formulas.extend(done.map(|(id, formula)| (id, formula.into())));
    }
}

/// A definition whose arguments are distinct variables, each of which its value uses.
fn formula(head: &Head) -> Option<Formula> {
    fn uses(term: &Term, name: &str) -> bool {
        matches!(&term.kind, TermKind::Variable(other) if other == name)
            || term.children().any(|child| uses(child, name))
    }
    let (value, mut parameters) = (head.value?, Vec::new());
    for arg in head.written {
        let TermKind::Variable(name) = &arg.kind else { return None };
        if name == "_" || parameters.contains(name) || !uses(value, name) {
            return None;
        }
        parameters.push(name.clone());
    }
    Some(Formula { parameters, value: value.clone() })
}

/// A bound on the size of a term once it is written out, if it is plain arithmetic.
fn size(
    catalog: &Catalog,
    term: &Term,
    parameters: &[String],
    known: &FxHashMap<RelationId, usize>,
) -> Option<usize> {
    match &term.kind {
        TermKind::Int(_) | TermKind::Float(_) => return Some(1),
        TermKind::Variable(name) => return parameters.contains(name).then_some(1),
        TermKind::Timed(..) => return None,
        _ => {}
    }
    let (computation, operands) = computation(catalog, term, true)?;
    let sizes = operands.iter().map(|operand| size(catalog, operand, parameters, known));
    let sizes = sizes.collect::<Option<Vec<_>>>()?;
    let size = match computation {
        Computation::Function(id) => 1 + known.get(&id)? * sizes.into_iter().max().unwrap_or(1),
        _ => 2 + sizes.into_iter().sum::<usize>(),
    };
    (size <= LARGEST_FORMULA).then_some(size)
}

impl Lowering<'_> {
    /// A bundled library means what it says, whatever functions the program defines.
    pub(super) fn computation<'t>(&self, term: &'t Term) -> Option<(Computation, &'t [Term])> {
        let is_tick = self.is_timed() && matches!(&term.kind, TermKind::Name(name) if name == "n");
        computation(self.catalog, term, !self.bundled).filter(|_| !is_tick && !self.gdl)
    }

    pub fn is_computed(&self, term: &Term) -> bool {
        self.computation(term).is_some()
    }

    /// The function that a term calls, unless that is written out.
    pub fn called_by(&self, term: &Term) -> Option<RelationId> {
        let (Computation::Function(id) | Computation::Lookup(id)) = self.computation(term)?.0
        else {
            return None;
        };
        let timed = matches!(term.kind, TermKind::Timed(..));
        (timed || !self.catalog.formulas.contains_key(&id)).then_some(id)
    }

    /// Whether a term uses one of the program's functions, be it called or written out.
    pub fn has_function(&self, term: &Term) -> bool {
        matches!(
            self.computation(term),
            Some((Computation::Function(_) | Computation::Lookup(_), _))
        ) || term.children().any(|child| self.has_function(child))
    }

    pub fn expr(&mut self, term: &Term) -> Expr {
        let computation = self.computation(term).filter(|_| self.called_by(term).is_none());
        let Some((computation, terms)) = computation else { return Expr::Reg(self.argument(term)) };
        let mut operands = Vec::new();
        for term in terms {
            if !matches!(computation, Computation::Function(_)) {
                self.expect_number(term);
            }
            let expr = self.expr(term);
            let large =
                matches!(computation, Computation::Function(_)) && expr.size() > LARGEST_REPEATED;
            operands.push(if large {
                let result = self.register(None, term.span);
                self.push(Kind::Compute { result, expr });
                Expr::Reg(result)
            } else {
                expr
            });
        }
        self.apply(computation, operands)
    }

    fn apply(&mut self, computation: Computation, operands: Vec<Expr>) -> Expr {
        let binary =
            |operator, a: &Expr, b: &Expr| Expr::Binary(operator, [a.clone(), b.clone()].into());
        match (computation, &operands[..]) {
            (Computation::Function(id), _) => {
                let formula = self.catalog.formulas[&id].clone();
                self.write_out(&formula.value, &formula.parameters, &operands)
            }
            (Computation::Clamp, [value, low, high]) => {
                binary(Operator::Max, &binary(Operator::Min, value, high), low)
            }
            (Computation::Operator(operator), [operand]) => {
                Expr::Unary(operator, operand.clone().into())
            }
            (Computation::Operator(operator), [left, right]) => binary(operator, left, right),
            _ => unreachable!("it was found by its number of operands"),
        }
    }

    fn write_out(&mut self, term: &Term, parameters: &[String], values: &[Expr]) -> Expr {
        if let TermKind::Variable(name) = &term.kind {
            let at = parameters.iter().position(|parameter| parameter == name);
            return values[at.expect("a formula has no other variables")].clone();
        }
        let Some((computation, terms)) = computation(self.catalog, term, true) else {
            // The formula may be in another file, so the number takes the place of its use.
            return Expr::Reg(self.argument(&Term::new(term.kind.clone(), self.span)));
        };
        let operands = terms.iter().map(|term| self.write_out(term, parameters, values)).collect();
        self.apply(computation, operands)
    }

    /// Makes the literals that give `result` the value of a function's call.
    pub fn call_function(&mut self, id: RelationId, term: &Term, result: Reg) {
        let ((atom, tick), first) = (split_tick(term), self.literals);
        let id = match self.at_tick(id, tick) {
            Ok(id) => id,
            Err(mistake) => return self.mistakes.push(mistake.at(self.source, term.span)),
        };
        let (mut args, called) = match self.catalog.relations[id].called().cloned() {
            Some(called) => (atom.children().map(|arg| self.argument(arg)).collect(), called),
            None => {
                let key = atom.as_atom().map_or(&[][..], |(_, key)| key);
                let key = self.pattern(id, key);
                self.lookups.push(Lookup { span: term.span, found: self.literals, missing: None });
                (key, crate::check::lookups::as_function(self.catalog, id).into())
            }
        };
        args.push(result);
        self.push(Kind::Call(Callee::Rules(called), args));
        self.calls.push(first..self.literals);
    }
}
