//! Lowers a head: a fact's row, a rule's arguments held to their columns, or a removal's pattern.

use super::{Choices, Lowering};
use crate::catalog::Role;
use crate::check::checked::Fact;
use crate::check::declare::{Head, mark};
use crate::column::{Column, Type};
use crate::host::Mode;
use crate::rule::{Atom, Expr, Kind, Literal, Reg, RelationId, schedule};
use crate::store::Word;
use crate::term::{Span, Term, TermKind};
use std::sync::Arc;

impl Lowering<'_> {
    /// The fact that a clause is, if it has no body and nothing to compute.
    pub fn fact(&mut self, head: &Head) -> Option<Fact> {
        let relation = &self.catalog.relations[head.relation];
        let lasting = !head.timed || (head.only_at.is_some() && relation.called().is_none());
        if head.body.is_some() || head.removes.is_some() || head.amount.is_some() || !lasting {
            return None;
        }
        let mut row: Vec<_> = head.args().map(|arg| self.ground(arg)).collect::<Option<_>>()?;
        let columns = self.catalog.relations[head.relation].columns.clone();
        for ((word, column), term) in row.iter_mut().zip(&columns).zip(head.written) {
            *word = self.admit(column, *word, term.span);
        }
        row.extend(row.is_empty().then_some(Word::ZERO));
        let (source, span) = (self.source.clone(), head.span);
        Some(Fact { relation: head.relation, tick: head.only_at, row: row.into(), source, span })
    }

    /// The registers of the head of a rule that has these bodies.
    pub fn head(&mut self, head: &Head, bodies: &Choices) -> Vec<Reg> {
        self.span = head.span;
        if let Some(state) = head.removes {
            // What is removed is what matches among the facts of the tick before.
            let (relation, args) =
                (self.catalog.stand_in(state, 1), self.pattern(state, head.written));
            self.push(Kind::Atom(Atom { relation, args: args.clone() }));
            return args;
        }
        self.in_head = true;
        if let Some(amount) = head.amount {
            let args = self.addition(head.written, amount, bodies);
            self.in_head = false;
            return args;
        }
        let relation = self.catalog.relations[head.relation].clone();
        let mut args = Vec::new();
        for (at, arg) in head.args().enumerate() {
            self.in_value = at == head.written.len();
            let term = mark(arg).map_or(arg, |(_, value)| value);
            let given = relation.called().is_some_and(|called| called.modes[at] == Mode::Given);
            let marked = relation.mark.is_some_and(|(column, _)| column == at);
            // A value that is beaten later must not be an error, so the world checks those that stand.
            let waits = |column: &Column| {
                marked && column.kind != Type::Float && relation.called().is_none()
            };
            args.push(match relation.columns.get(at) {
                Some(column) if given => self.matched(term, column),
                Some(column) if !waits(column) => self.fitted(term, column, bodies, marked),
                _ => self.argument(term),
            });
            self.given.extend(given.then_some(args[at]));
        }
        // To a state, a count of 0 is still a write.
        if relation.omits_zero() && matches!(relation.role, Role::Plain) {
            self.unless_zero(args[args.len() - 1]);
        }
        (self.in_head, self.in_value) = (false, false);
        if args.is_empty() { self.arguments([]) } else { args }
    }

    /// The register of a value that has to fit a column. With `apart` it is a register of its own.
    pub fn fitted(
        &mut self,
        term: &Term,
        column: &Arc<Column>,
        bodies: &[Vec<Literal>],
        apart: bool,
    ) -> Reg {
        if column.kind == Type::Any {
            return self.argument(term);
        }
        let value = self.expr(term);
        let result = match value {
            Expr::Reg(reg) if self.is_constant(reg) => {
                let word = self.admit(column, self.initial[reg], term.span);
                return self.constant(word, term.span);
            }
            Expr::Reg(reg)
                if !bodies.is_empty() && bodies.iter().all(|b| self.assures(b, reg, column)) =>
            {
                return reg;
            }
            Expr::Reg(reg) if column.kind != Type::Float && !apart => reg,
            _ => self.register(None, term.span),
        };
        // In a body, the literals of one atom share its place.
        let span = self.span;
        self.span = if self.in_head { term.span } else { span };
        self.push(Kind::Compute { result, expr: Expr::Fit(column.clone(), value.into()) });
        self.span = span;
        result
    }

    /// Whether a body takes a register's value from a column whose values all fit `column`.
    pub fn assures(&self, body: &[Literal], reg: Reg, column: &Column) -> bool {
        body.iter().filter_map(Literal::atom).any(|atom| {
            let relation = &self.catalog.relations[atom.relation];
            let mut sources = atom.args.iter().zip(&relation.columns);
            relation.mark.is_none()
                && sources.any(|(&arg, source)| arg == reg && column.kind.includes(&source.kind))
        })
    }

    fn admit(&mut self, column: &Column, word: Word, span: Span) -> Word {
        let admitted = column.admit(word, self.values).ok().flatten();
        if admitted.is_none() {
            let error = self.source.error(span, column.refusal(self.values.export(word)));
            self.mistakes.push(crate::check::lint::suggest_member(
                error,
                column,
                word,
                self.values,
            ));
        }
        admitted.unwrap_or(word)
    }

    /// Rejects the variables of a removal that only its own pattern would bind.
    pub fn check_removal(&mut self, head: &Head, bodies: &Choices) {
        for body in bodies {
            let mut bound = self.bound();
            schedule(body.iter().filter(|literal| literal.span != head.span), &mut bound, |_| true);
            for (span, reg) in self.mentions.clone() {
                let name = self.registers[reg].name.clone().filter(|name| !name.starts_with('_'));
                if let Some(name) = name.filter(|_| !bound[reg] && head.span.to(span) == head.span)
                {
                    let message = format!(
                        "`{name}` is in this removal, but nothing in the body gives it a value"
                    );
                    self.reject(span, message, "write `_` to remove the facts with any value here");
                }
            }
        }
    }

    /// The registers of an atom that reads a relation.
    pub fn pattern(&mut self, id: RelationId, terms: &[Term]) -> Vec<Reg> {
        let columns = self.catalog.relations[id].columns.clone();
        if columns.is_empty() {
            return self.arguments(terms);
        }
        terms.iter().zip(&columns).map(|(term, column)| self.matched(term, column)).collect()
    }

    /// The register of what is looked for in a column. Among floats, a number is read as a float.
    pub fn matched(&mut self, term: &Term, column: &Column) -> Reg {
        match term.kind {
            TermKind::Int(int) if column.kind == Type::Float => {
                self.argument(&Term::new(TermKind::Float(int as f64), term.span))
            }
            _ if column.kind == Type::Float && self.is_computed(term) => {
                let float = crate::vocabulary::Operator::Float;
                let (expr, result) =
                    (Expr::Unary(float, self.expr(term).into()), self.register(None, term.span));
                self.push(Kind::Compute { result, expr });
                result
            }
            _ => self.argument(term),
        }
    }
}
