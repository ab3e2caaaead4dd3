//! Lowers if-then-else and `forall` to choices and negations.
//!
//! Which of a condition's variables are its own in the other branch depends on the whole body. So
//! a clause that has a conditional is lowered twice: first to find that out, and then in earnest.

use super::{Choices, Lowering};
use crate::rule::{Callee, Kind, Literal, Reg, schedule};
use crate::term::{Span, Term, TermKind};
use crate::vocabulary::Builtin;
use std::ops::Range;

/// One `(C -> T ; E)`.
#[derive(Default)]
pub(super) struct Conditional {
    /// The literal that denies `C`.
    denial: Option<usize>,
    /// The literals of `E`.
    otherwise: Range<usize>,
    span: Span,
    /// The conditions among its branches.
    tests: Vec<Span>,
}

impl Lowering<'_> {
    /// The choices of `A ; B ; …`, where one with `->` shuts out those after it.
    pub fn alternatives(&mut self, parts: &[Term], span: Span) -> Choices {
        let (mut choices, mut denials, mut opened) = (Vec::new(), vec![Vec::new()], Vec::new());
        for (at, part) in parts.iter().enumerate() {
            let branch = self.body(part);
            choices.extend(self.conjoin(denials.clone(), branch, span));
            if let TermKind::Operator("->", sides) = &part.kind
                && at + 1 < parts.len()
                && self.mistakes.is_empty()
            {
                opened.push(self.conditionals.len());
                let denial = self.deny_condition(&sides[0], span);
                denials = self.conjoin(denials, vec![denial], span);
            }
        }
        let test = |part: &Term| match &part.kind {
            TermKind::Operator("->", sides) => Some(sides[0].span),
            _ => None,
        };
        for number in opened {
            self.conditionals[number].otherwise.end = self.literals;
            self.conditionals[number].tests = parts.iter().filter_map(test).collect();
        }
        self.conjoin(vec![Vec::new()], choices, span)
    }

    fn deny_condition(&mut self, condition: &Term, whole: Span) -> Vec<Literal> {
        let number = self.conditionals.len();
        self.conditionals.push(Conditional::default());
        let own = self.own.get(number).cloned().unwrap_or_default();
        let hidden: Vec<_> =
            own.iter().filter_map(|name| self.in_scope.remove_entry(name)).collect();
        let (made, span) = (std::mem::take(&mut self.made), self.span);
        let (mentions, warnings) = (self.mentions.len(), self.warnings.len());
        self.span = condition.span;
        // The other branch is taken whenever the condition has no match. Only a lone comparison
        // without functions is denied as `\+` denies it, and needs its arithmetic to have a result.
        let conjunction =
            Term::new(TermKind::Operator(",", vec![condition.clone()]), condition.span);
        let plain = super::body::comparison(condition).is_some() && !self.has_function(condition);
        self.negation(if plain { condition } else { &conjunction });
        self.mentions.truncate(mentions);
        self.warnings.truncate(warnings);
        self.in_scope.extend(hidden);
        self.span = span;
        let denial = std::mem::replace(&mut self.made, made);
        self.denials.extend(denial.iter().map(|literal| literal.id));
        let (denial_id, otherwise) = (denial.last().map(|l| l.id), self.literals..self.literals);
        self.conditionals[number] =
            Conditional { denial: denial_id, otherwise, span: whole, tests: Vec::new() };
        denial
    }

    /// `forall(C, T)`: no match of `C` fails `T`.
    pub fn forall(&mut self, condition: &Term, test: &Term) {
        let scope = self.open_scope([condition]);
        let matches = self.body(condition);
        let outer = std::mem::take(&mut self.made);
        self.negation(test);
        let failure = std::mem::replace(&mut self.made, outer);
        let choices = self.conjoin(matches, vec![failure], self.span);
        let group = self.group(choices, scope, &[]);
        self.push(Kind::Not(group));
    }

    /// Finds the variables that are a condition's own, for each conditional in these bodies:
    /// those to which neither the rest of the body nor an atom of the other branch gives a value.
    pub fn find_own(&mut self, bodies: &[Vec<Literal>], bound: &[bool]) {
        self.own.resize(self.conditionals.len(), Vec::new());
        let mut seen = std::collections::BTreeSet::new();
        for literal in bodies.iter().flatten().filter(|literal| seen.insert(literal.id)) {
            let Some(group) = literal.group() else { continue };
            let number = self.conditionals.iter().position(|c| c.denial == Some(literal.id));
            let otherwise =
                number.map_or(0..0, |number| self.conditionals[number].otherwise.clone());
            let around = bodies.iter().filter(|body| body.iter().any(|l| l.id == literal.id));
            let bound_by = |counts: &dyn Fn(&Literal) -> bool| {
                around.clone().fold(vec![true; bound.len()], |always, body| {
                    let mut here = bound.to_vec();
                    schedule(body.iter().filter(|literal| counts(literal)), &mut here, |_| true);
                    always.iter().zip(here).map(|(&a, b)| a && b).collect()
                })
            };
            let outside = bound_by(&|l| !otherwise.contains(&l.id));
            let given = bound_by(&|l| {
                !otherwise.contains(&l.id) || l.read().is_some() && !self.gives_value(l)
            });
            if let Some(number) = number {
                let own = group.inputs.iter().filter(|&&reg| !given[reg]);
                self.own[number] =
                    own.filter_map(|&reg| self.registers[reg].name.clone()).collect();
                let branch = around.flatten().filter(|literal| otherwise.contains(&literal.id));
                for &reg in group.inputs.iter().filter(|&&reg| given[reg]) {
                    self.doubt(number, reg, outside[reg], branch.clone());
                }
            }
            self.find_own(&group.choices, &given);
        }
    }

    fn gives_value(&self, literal: &Literal) -> bool {
        literal.called().is_some_and(|called| called.function)
    }

    /// Warns where a variable is not the condition's own although it was probably meant to be.
    fn doubt<'l>(
        &mut self,
        number: usize,
        reg: Reg,
        outside: bool,
        mut branch: impl Iterator<Item = &'l Literal>,
    ) {
        let (whole, Some(name)) = (self.conditionals[number].span, &self.registers[reg].name)
        else {
            return;
        };
        let is_test = |span: Span| {
            self.conditionals.iter().flat_map(|it| &it.tests).any(|&test| test.to(span) == test)
        };
        let assigns = |literal: &Literal| match literal.kind {
            Kind::Same(left, _) => {
                left == reg && !is_test(literal.span) && !self.is_input(reg, whole)
            }
            _ => false,
        };
        let elsewhere = self.mentions.iter().any(|&(span, r)| r == reg && whole.to(span) != whole);
        let (message, fix) = if outside && branch.any(assigns) {
            (
                format!("`{name}` gets its value outside these branches, so both can hold"),
                format!(
                    "to choose its value here, write `(Condition(V) -> {name} = V ; …)` with a new `V`"
                ),
            )
        } else if !outside && !elsewhere {
            (
                format!(
                    "the other branch gives `{name}` a value, so only that one value is denied"
                ),
                "give the two branches variables of their own".to_owned(),
            )
        } else {
            return;
        };
        self.doubts.push(self.source.warning(whole, message).help(fix));
    }

    /// Whether a variable is written in the body before the conditional, as an input would be. A
    /// function's value comes after its body, and after its arguments.
    fn is_input(&self, reg: Reg, whole: Span) -> bool {
        let in_body = |span: Span| span.start >= self.body_start;
        let before = |span: Span| match in_body(whole) {
            true => in_body(span) && span.end <= whole.start,
            false => in_body(span) || span.end <= whole.start,
        };
        self.given.contains(&reg) || self.mentions.iter().any(|&(span, r)| r == reg && before(span))
    }
}

/// Settles how each predicate of `library(text)` is used, so that no plan can. It turns round an
/// `atom_number` whose text nothing else gives, and marks a text that something else does give.
pub(super) fn orient(bodies: &mut [Vec<Literal>], bound: &[bool]) {
    let reads = |l: &Literal| matches!(l.kind, Kind::Call(Callee::Builtin(Builtin::AtomNumber), _));
    let spells = |l: &Literal| {
        use Builtin::{AtomConcat, DowncaseAtom, SubAtom, UpcaseAtom};
        matches!(
            l.kind,
            Kind::Call(Callee::Builtin(AtomConcat | SubAtom | UpcaseAtom | DowncaseAtom), _)
        )
    };
    let has_text = |body: &&mut Vec<Literal>| {
        body.iter().flat_map(Literal::flatten).any(|l| reads(l) || spells(l))
    };
    for body in bodies.iter_mut().filter(has_text) {
        let (start, mut bound) = (bound, bound.to_vec());
        loop {
            schedule(&*body, &mut bound, |_| true);
            let stuck = |l: &&mut Literal| reads(l) && !bound[l.regs[0]] && bound[l.regs[1]];
            let Some(literal) = body.iter_mut().find(stuck) else { break };
            let args = literal.regs[..2].to_vec();
            literal.edit(|kind| *kind = Kind::Call(Callee::Builtin(Builtin::NumberAtom), args));
        }
        for at in 0..body.len() {
            if let (true, Kind::Call(_, args)) = (spells(&body[at]), &body[at].kind) {
                let (text, id, mut given) = (args[args.len() - 1], body[at].id, start.to_vec());
                schedule(&*body, &mut given, |other| other.id != id && !other.tests_text);
                body[at].tests_text = given[text];
            }
        }
        body.iter_mut().for_each(|literal| orient(literal.choices_mut(), &bound));
    }
}
