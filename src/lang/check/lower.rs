//! Turns one clause into a fact or into flat rules, giving each variable its register.
//!
//! A variable belongs to the outermost scope in which it is written directly. Each aggregate and
//! each negation opens a scope. `body` and `arguments` hold the rest of this translation.

use super::checked::Fact;
use super::declare::{Head, mark};
use crate::lang::catalog::Catalog;
use crate::lang::rule::{Atom, Clause, Kind, Literal, Reg, Register, Rule, TICK};
use crate::lang::store::{Values, Word};
use crate::term::{Piece, Span, Term, TermKind};
use crate::{Diagnostic, Source};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The literals of each choice in a body.
pub(super) type Choices = Vec<Vec<Literal>>;

#[derive(Clone, Copy)]
pub(super) enum Setting {
    Rule { timed: bool },
    Goal { timed: bool, now: Option<u64> },
}

pub(super) enum Lowered {
    Fact(Fact),
    Rules(Vec<Rule>),
}

pub(super) struct Lowering<'a> {
    pub source: &'a Source,
    pub catalog: &'a mut Catalog,
    pub values: &'a mut Values,
    pub setting: Setting,
    pub mistakes: Vec<Diagnostic>,
    pub registers: Vec<Register>,
    pub initial: Vec<Word>,
    /// The literals made for the written literal in hand, whose place is `span`.
    pub made: Vec<Literal>,
    pub span: Span,
    pub in_head: bool,
    in_scope: FxHashMap<String, Reg>,
    mentions: Vec<(Span, Reg)>,
    literals: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(
        source: &'a Source,
        catalog: &'a mut Catalog,
        values: &'a mut Values,
        setting: Setting,
    ) -> Self {
        Self {
            source,
            catalog,
            values,
            setting,
            mistakes: Vec::new(),
            registers: Vec::new(),
            initial: Vec::new(),
            made: Vec::new(),
            span: Span::default(),
            in_head: false,
            in_scope: FxHashMap::default(),
            mentions: Vec::new(),
            literals: 0,
        }
    }

    pub fn clause(mut self, head: &Head, number: usize) -> Result<Lowered, Vec<Diagnostic>> {
        if head.body.is_none()
            && (!head.timed || head.only_at.is_some())
            && let Some(mut row) = self.ground_all(head.args)
        {
            row.extend(head.args.is_empty().then_some(Word::ZERO));
            let (source, span) = (self.source.clone(), head.span);
            let (relation, tick, row) = (head.relation, head.only_at, row.into());
            let fact = Lowered::Fact(Fact { relation, tick, row, source, span });
            return if self.mistakes.is_empty() { Ok(fact) } else { Err(self.mistakes) };
        }
        self.start(head.args.iter().chain(head.body));
        let choices = head.body.map_or_else(|| vec![Vec::new()], |body| self.body(body));
        (self.span, self.in_head) = (head.span, true);
        let unmarked = head.args.iter().map(|arg| mark(arg).map_or(arg, |(_, value)| value));
        let args = self.arguments(unmarked);
        let made = std::mem::take(&mut self.made);
        let choices = self.conjoin(choices, vec![made], head.clause_span);
        let label = format!("the rule for `{}`", self.catalog.relations[head.relation]);
        let (head_span, only_at) = (head.span, head.only_at);
        let clause = Clause {
            head_span,
            only_at,
            number: Some(number),
            ..self.take(label, head.clause_span)?
        };
        Ok(Lowered::Rules(rules(clause, &Atom { relation: head.relation, args }, choices)))
    }

    /// The rules of a goal, for a relation that is added last, and the names of its columns.
    pub fn goal(mut self, body: &Term) -> Result<(Vec<Rule>, Vec<String>), Vec<Diagnostic>> {
        let own = self.start([body]);
        let choices = self.body(body);
        self.mentions.sort();
        let (mut args, mut variables) = (Vec::new(), Vec::new());
        for &(_, reg) in self.mentions.iter().filter(|(_, reg)| own.contains(reg)) {
            let name = self.registers[reg].name.clone().unwrap_or_default();
            if !name.starts_with('_') && !args.contains(&reg) {
                args.push(reg);
                variables.push(name);
            }
        }
        let relation = self.catalog.add_unnamed("goal", args.len());
        if args.is_empty() {
            args = self.arguments([]);
        }
        let clause = self.take("the goal".to_owned(), body.span)?;
        Ok((rules(clause, &Atom { relation, args }, choices), variables))
    }

    fn start<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> std::ops::Range<Reg> {
        self.constant(Word::ZERO, Span::default());
        self.open_scope(terms)
    }

    fn take(mut self, label: String, span: Span) -> Result<Clause, Vec<Diagnostic>> {
        self.mentions.sort();
        let Self { source, mistakes, registers, initial, mentions, .. } = self;
        let (source, head_span, number, only_at) = (source.clone(), span, None, None);
        let clause = Clause {
            source,
            span,
            head_span,
            label,
            number,
            only_at,
            registers,
            initial,
            mentions,
        };
        if mistakes.is_empty() { Ok(clause) } else { Err(mistakes) }
    }

    /// Gives registers to the new variables that are written directly in `terms`.
    pub fn open_scope<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
    ) -> std::ops::Range<Reg> {
        let first = self.registers.len();
        terms.into_iter().for_each(|term| self.enter_variables(term, false));
        first..self.registers.len()
    }

    pub fn close_scope(&mut self, own: std::ops::Range<Reg>) {
        for name in self.registers[own].iter().filter_map(|register| register.name.as_ref()) {
            self.in_scope.remove(name);
        }
    }

    fn enter_variables(&mut self, term: &Term, negated: bool) {
        let mut enter = |name: &str| {
            // In `!p(X, _Y)`, `X` has to come from outside, while `_Y` may be the negation's own.
            if name != "_"
                && !(negated && name.starts_with('_'))
                && !self.in_scope.contains_key(name)
            {
                let reg = self.register(Some(name), term.span);
                self.in_scope.insert(name.to_owned(), reg);
            }
        };
        match &term.kind {
            TermKind::Variable(name) => enter(name),
            TermKind::Template(pieces) => pieces.iter().for_each(|piece| match piece {
                Piece::Hole(name) if name != "n" => enter(name),
                _ => {}
            }),
            TermKind::Aggregate(..) => {}
            _ => match super::body::negated(term) {
                Some(Term { kind: TermKind::Operator("," | ";", _), .. }) => {}
                Some(inner) => self.enter_variables(inner, true),
                None => term.children().for_each(|child| self.enter_variables(child, negated)),
            },
        }
    }

    pub fn register(&mut self, name: Option<&str>, span: Span) -> Reg {
        self.registers.push(Register { name: name.map(str::to_owned), span });
        self.initial.push(Word::NONE);
        self.registers.len() - 1
    }

    pub fn constant(&mut self, word: Word, span: Span) -> Reg {
        let reg = self.register(None, span);
        self.initial[reg] = word;
        reg
    }

    /// The register of a variable, or of the tick for the name `n`.
    pub fn variable(&mut self, name: &str, span: Span) -> Reg {
        let reg = match self.in_scope.get(name) {
            _ if name == "n" => TICK,
            Some(&reg) => reg,
            None => return self.register(Some(name), span),
        };
        self.mentions.push((span, reg));
        reg
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.setting, Setting::Rule { timed: true } | Setting::Goal { timed: true, .. })
    }

    pub fn push(&mut self, kind: Kind) {
        self.made.push(Literal::new(kind, self.literals, self.span, self.in_head));
        self.literals += 1;
    }

    pub fn reject(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        self.mistakes.push(self.source.error(span, message).help(fix));
    }
}

fn rules(clause: Clause, head: &Atom, choices: Choices) -> Vec<Rule> {
    let clause = Arc::new(clause);
    choices
        .into_iter()
        .map(|body| Rule { clause: clause.clone(), head: head.clone(), body })
        .collect()
}
