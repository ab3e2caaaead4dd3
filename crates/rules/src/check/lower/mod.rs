//! Turns one clause into a fact or into flat rules, giving each variable its register.
//!
//! A variable belongs to the outermost scope in which it is written directly. Each aggregate and
//! each negation opens a scope.

mod arguments;
mod body;
mod conditionals;
mod counters;
mod functions;
mod generated;
mod heads;
mod slips;

pub(super) use arguments::mentions_ticks;
pub(super) use body::negated;
pub(super) use counters::tell_apart;
pub(super) use functions::find_formulas;
pub(super) use generated::rules as generated_rules;

use super::checked::Fact;
use super::declare::Head;
use crate::catalog::{Catalog, Role};
use crate::column::Column;
use crate::parse::is_bundled;
use crate::rule::{Atom, Clause, Kind, Literal, Lookup, Reg, Register, Rule, TICK, schedule};
use crate::store::{Values, Word};
use crate::term::{Piece, Span, Term, TermKind};
use crate::{Diagnostic, Source};
use conditionals::{Conditional, orient};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The literals of each choice in a body.
type Choices = Vec<Vec<Literal>>;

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
    /// Whether the clause is a bundled library's.
    pub bundled: bool,
    /// Whether it is GDL, which has no arithmetic and no predicates.
    pub gdl: bool,
    pub mistakes: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub registers: Vec<Register>,
    pub initial: Vec<Word>,
    /// The literals made for the written literal in hand, whose place is `span`.
    pub made: Vec<Literal>,
    pub span: Span,
    pub in_head: bool,
    /// Whether a function's value is being lowered, which unlike the rest of a head may aggregate.
    pub in_value: bool,
    pub in_scope: FxHashMap<String, Reg>,
    pub mentions: Vec<(Span, Reg)>,
    /// How many literals have been made.
    pub literals: usize,
    /// The registers that a call gives.
    pub given: Vec<Reg>,
    /// The literals of each use of a function, with those of its arguments.
    pub calls: Vec<Range<usize>>,
    pub body_start: u32,
    /// The one tick at which the clause applies, if its head names one.
    pub only_at: Option<u64>,
    conditionals: Vec<Conditional>,
    /// The literals that deny a condition.
    pub denials: Vec<usize>,
    pub lookups: Vec<Lookup>,
    /// For each conditional, the variables that are its condition's own, and any doubts about that.
    pub own: Vec<Vec<String>>,
    pub doubts: Vec<Diagnostic>,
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
            bundled: is_bundled(source),
            gdl: crate::gdl::is_gdl(source),
            mistakes: Vec::new(),
            warnings: Vec::new(),
            registers: Vec::new(),
            initial: Vec::new(),
            made: Vec::new(),
            span: Span::default(),
            in_head: false,
            in_value: false,
            in_scope: FxHashMap::default(),
            mentions: Vec::new(),
            literals: 0,
            given: Vec::new(),
            calls: Vec::new(),
            body_start: 0,
            only_at: None,
            conditionals: Vec::new(),
            denials: Vec::new(),
            lookups: Vec::new(),
            own: Vec::new(),
            doubts: Vec::new(),
        }
    }

    pub fn clause(&mut self, head: &Head, number: usize) -> Result<Lowered, Vec<Diagnostic>> {
        self.expect_initial(head);
        self.expect_whole_row(head);
        if let Some(fact) = self.fact(head) {
            let relation = &self.catalog.relations[fact.relation];
            let omitted = relation.omits(&fact.row) && matches!(relation.role, Role::Plain);
            let lowered = if omitted { Lowered::Rules(Vec::new()) } else { Lowered::Fact(fact) };
            return self.sound().map(|()| lowered);
        }
        (self.body_start, self.only_at) = (head.span.end, head.only_at);
        let (choices, args) = self.translate(|me| {
            head.args().for_each(|arg| {
                me.expect_no_pair(arg, head.body.is_none() && head.value.is_none())
            });
            head.body.iter().for_each(|body| me.expect_no_pair(body, false));
            me.start([]);
            head.args().for_each(|arg| me.enter_variables(arg, false, false));
            me.open_scope(head.body);
            let bodies = head.body.map_or_else(|| vec![Vec::new()], |body| me.body(body));
            let args = me.head(head, &bodies);
            let made = std::mem::take(&mut me.made);
            (me.conjoin(bodies, vec![made], head.clause_span), args)
        });
        if head.removes.is_some() {
            self.check_removal(head, &choices);
        }
        let label = format!("the rule for `{}`", self.catalog.relations[head.relation]);
        let (head_span, only_at, number) = (head.span, head.only_at, Some(number));
        let clause = Clause { head_span, only_at, number, ..self.take(label, head.clause_span)? };
        Ok(Lowered::Rules(rules(clause, &Atom { relation: head.relation, args }, choices)))
    }

    /// The rules of a goal, for a relation that is added last, and the names of its columns.
    pub fn goal(&mut self, body: &Term) -> Result<(Vec<Rule>, Vec<String>), Vec<Diagnostic>> {
        let known = self.catalog.relations.len();
        let (choices, shown) = self.question(body);
        self.sound()?;
        super::calls::look_back(self.catalog, known).map_err(|mistake| vec![mistake])?;
        let (head, variables) = self.answer("goal", &shown);
        let clause = self.take("the goal".to_owned(), body.span)?;
        Ok((rules(clause, &head, choices), variables))
    }

    /// The rules of `:- never Body.`, for a new relation that holds its matches.
    pub fn constraint(
        &mut self,
        body: &Term,
        span: Span,
        number: usize,
    ) -> Result<Lowered, Vec<Diagnostic>> {
        let (choices, mut shown) = self.question(body);
        for choice in &choices {
            let mut bound = self.bound();
            schedule(choice, &mut bound, |_| true);
            shown.retain(|&reg| bound[reg]);
        }
        let (head, variables) = self.answer("never", &shown);
        let timed = Some(self.is_timed());
        let relation = &mut self.catalog.relations[head.relation];
        (relation.role, relation.defined, relation.timed) = (Role::Constraint, true, timed);
        relation.columns = variables.into_iter().map(|name| Column::plain(name).into()).collect();
        relation.declared_at = Some((self.source.clone(), span));
        // The report of a match uses each of these once more.
        self.mentions.extend(shown.iter().map(|&reg| (Span::default(), reg)));
        let clause = self.take("this constraint".to_owned(), span)?;
        Ok(Lowered::Rules(rules(Clause { number: Some(number), ..clause }, &head, choices)))
    }

    /// The rules of `:- settle Body.`, for the relation that holds while any such body does.
    pub fn cascade(
        &mut self,
        body: &Term,
        span: Span,
        number: usize,
    ) -> Result<Lowered, Vec<Diagnostic>> {
        if !self.is_timed() {
            let fix = "read the timed relation that says when something is still happening, \
                       as in `:- settle falling[n](_).`";
            self.reject(body.span, "this has no tick, so it would hold always or never", fix);
        }
        let (choices, _) = self.question(body);
        let relation =
            self.catalog.settling.unwrap_or_else(|| self.catalog.add_unnamed("settle", 0));
        self.catalog.settling = Some(relation);
        let settling = &mut self.catalog.relations[relation];
        (settling.role, settling.defined, settling.timed) = (Role::Settling, true, Some(true));
        let head = Atom { relation, args: self.arguments([]) };
        let clause = self.take("this `settle`".to_owned(), span)?;
        Ok(Lowered::Rules(rules(Clause { number: Some(number), ..clause }, &head, choices)))
    }

    /// A body without a head, and the variables that its answers show, in order of appearance.
    fn question(&mut self, body: &Term) -> (Choices, Vec<Reg>) {
        let (choices, own) = self.translate(|me| {
            me.expect_no_pair(body, false);
            let own = me.start([body]);
            (me.body(body), own)
        });
        self.mentions.sort();
        let mut shown = Vec::new();
        for &(_, reg) in self.mentions.iter().filter(|(_, reg)| own.contains(reg)) {
            let name = self.registers[reg].name.as_ref();
            let hidden = name.is_none_or(|name| name.starts_with('_'))
                // What only a condition binds has no value in the other branch.
                || (name.is_some_and(|name| self.own.iter().flatten().any(|own| own == name))
                    && !choices.iter().all(|choice| choice.iter().any(|l| l.regs.contains(&reg))));
            shown.extend((!hidden && !shown.contains(&reg)).then_some(reg));
        }
        (choices, shown)
    }

    /// A new relation with a column for each of these variables, and their names.
    fn answer(&mut self, label: &str, shown: &[Reg]) -> (Atom, Vec<String>) {
        let names = shown.iter().filter_map(|&reg| self.registers[reg].name.clone()).collect();
        let relation = self.catalog.add_unnamed(label, shown.len());
        let args = if shown.is_empty() { self.arguments([]) } else { shown.to_vec() };
        (Atom { relation, args }, names)
    }

    /// Lowers a clause with `work`, and once more if it has conditionals.
    fn translate<T>(&mut self, work: impl Fn(&mut Self) -> (Choices, T)) -> (Choices, T) {
        let (mut first, warnings) = (true, self.warnings.len());
        loop {
            let (mut choices, rest) = work(self);
            orient(&mut choices, &self.bound());
            if !std::mem::take(&mut first)
                || self.conditionals.is_empty()
                || !self.mistakes.is_empty()
            {
                self.warnings.append(&mut self.doubts);
                return (choices, rest);
            }
            self.find_own(&choices, &self.bound());
            self.warnings.truncate(warnings);
            self.lookups.clear();
            (self.registers, self.initial, self.in_scope, self.mentions) = Default::default();
            (self.literals, self.given, self.calls, self.conditionals, self.denials) =
                Default::default();
        }
    }

    pub fn start<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> Range<Reg> {
        self.constant(Word::ZERO, Span::default());
        self.open_scope(terms)
    }

    /// Which registers have values from the start.
    pub fn bound(&self) -> Vec<bool> {
        (0..self.initial.len())
            .map(|reg| self.initial[reg] != Word::NONE || self.given.contains(&reg))
            .collect()
    }

    pub fn is_constant(&self, reg: Reg) -> bool {
        reg != TICK && self.initial[reg] != Word::NONE
    }

    fn sound(&mut self) -> Result<(), Vec<Diagnostic>> {
        if self.mistakes.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.mistakes)) }
    }

    pub fn take(&mut self, label: String, span: Span) -> Result<Clause, Vec<Diagnostic>> {
        use std::mem::take;
        self.mentions.sort();
        self.sound().map(|()| Clause {
            source: self.source.clone(),
            span,
            head_span: span,
            label,
            number: None,
            only_at: None,
            registers: take(&mut self.registers),
            initial: take(&mut self.initial),
            given: take(&mut self.given),
            denials: take(&mut self.denials),
            lookups: take(&mut self.lookups),
            mentions: take(&mut self.mentions),
        })
    }

    /// Gives registers to the new variables that are written directly in `terms`.
    pub fn open_scope<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> Range<Reg> {
        let first = self.registers.len();
        terms.into_iter().for_each(|term| self.enter_variables(term, false, true));
        first..self.registers.len()
    }

    pub fn close_scope(&mut self, own: Range<Reg>) {
        for name in self.registers[own].iter().filter_map(|register| register.name.as_ref()) {
            self.in_scope.remove(name);
        }
    }

    /// `literal` says that the term stands where a literal does.
    pub fn enter_variables(&mut self, term: &Term, negated: bool, literal: bool) {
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
            _ if literal && self.as_forall(term).is_some() => {}
            _ => match body::negated(term) {
                Some(Term { kind: TermKind::Operator("," | ";" | "->", _), .. }) => {}
                Some(inner) => self.enter_variables(inner, true, literal),
                None => {
                    let literal =
                        literal && matches!(term.kind, TermKind::Operator("," | ";" | "->", _));
                    term.children().for_each(|child| self.enter_variables(child, negated, literal));
                }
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
