//! Lowers a body: atoms, comparisons, negations, aggregates, and choices multiplied out.

use super::slips::is_number;
use super::{Choices, Lowering, Setting};
use crate::check::declare::{note_use, split_tick, within_arity};
use crate::check::lint::is_math;
use crate::habits::refused;
use crate::host::Mode;
use crate::rule::{Atom, Callee, Comparison, Group, Kind, Literal, Reg, RelationId};
use crate::store::Word;
use crate::term::{Span, Term, TermKind};
use crate::vocabulary::Function;
use crate::{Diagnostic, ErrorKind};

const MAX_CHOICES: usize = 1_024;
/// Evaluation recurses once or twice for each literal. A call takes nearly 5 KB of stack in a
/// debug build, and a new thread has 2 MiB.
const MAX_LITERALS: usize = 300;
const MAX_LAG: u64 = 1_000_000;

/// What a negation denies.
pub(in crate::check) fn negated(term: &Term) -> Option<&Term> {
    match &term.kind {
        TermKind::Operator("!", operand) => operand.first(),
        TermKind::Compound(name, operand) if name == "not" && operand.len() == 1 => operand.first(),
        _ => None,
    }
}

pub(super) fn comparison(term: &Term) -> Option<(Comparison, &Term, &Term)> {
    let TermKind::Operator(sign, sides) = &term.kind else { return None };
    let (_, comparison) = Comparison::SIGNS.iter().find(|(known, _)| known == sign)?;
    Some((*comparison, &sides[0], &sides[1]))
}

impl Lowering<'_> {
    pub fn body(&mut self, term: &Term) -> Choices {
        match &term.kind {
            TermKind::Operator("," | "->", parts) => {
                parts.iter().fold(vec![Vec::new()], |before, part| {
                    let next = self.body(part);
                    self.conjoin(before, next, term.span)
                })
            }
            TermKind::Operator(";", parts) => self.alternatives(parts, term.span),
            _ => {
                let made = std::mem::take(&mut self.made);
                let span = std::mem::replace(&mut self.span, term.span);
                self.literal(term);
                self.span = span;
                vec![std::mem::replace(&mut self.made, made)]
            }
        }
    }

    /// Every choice of `left` followed by every choice of `right`.
    pub fn conjoin(&mut self, mut left: Choices, right: Choices, span: Span) -> Choices {
        let size = |body: &Vec<Literal>| body.iter().map(|l| l.flatten().len()).sum::<usize>();
        let longest = |choices: &Choices| choices.iter().map(size).max().unwrap_or(0);
        let beyond = if left.len() * right.len() > MAX_CHOICES {
            format!("{MAX_CHOICES} combinations of choices")
        } else if longest(&left) + longest(&right) > MAX_LITERALS {
            format!("{MAX_LITERALS} literals and structures")
        } else if let [only] = &right[..] {
            left.iter_mut().for_each(|body| body.extend_from_slice(only));
            return left;
        } else {
            return left.iter().flat_map(|a| right.iter().map(|b| [&a[..], b].concat())).collect();
        };
        let error = self.source.error(span, format!("this is beyond the limit of {beyond}"));
        self.mistakes.push(error.kind(ErrorKind::Limit).help("move a part into a rule of its own"));
        vec![Vec::new()]
    }

    fn literal(&mut self, term: &Term) {
        if let Some(inner) = negated(term) {
            return self.negation(inner);
        }
        if let Some((comparison, left, right)) = comparison(term) {
            return self.compare(comparison, left, right);
        }
        if let Some((condition, test)) = self.as_forall(term) {
            return self.forall(condition, test);
        }
        let (atom, tick) = split_tick(term);
        match (&term.kind, atom.as_atom()) {
            (TermKind::Operator(sign @ ("=" | "is"), sides), _) => {
                let computed = |(name, args): (&str, &[Term])| {
                    is_math(name, args.len()) && args.iter().all(is_number)
                };
                if *sign == "is" || sides[1].as_atom().is_some_and(computed) {
                    self.expect_number(&sides[1]);
                }
                self.equate(&sides[0], &sides[1]);
            }
            (_, Some((name, args))) => self.atom(name, args, tick).unwrap_or_else(|mistake| {
                self.mistakes.push(mistake.at(self.source, term.span));
            }),
            (TermKind::Operator(name, _), _) if refused(name).is_some() => {
                self.mistakes.extend(refused(name).map(|error| error.at(self.source, term.span)));
            }
            (TermKind::Operator(":=", _), _) => {
                self.reject(term.span, "a function cannot be defined here", "write `X = Value`");
            }
            (TermKind::Operator(sign @ ("+=" | "-="), _), _) => {
                let fix = "make it the head of a rule, as in `gold[n](P) += 1 :- Body.`";
                self.reject(term.span, format!("`{sign}` cannot stand in a body"), fix);
            }
            (TermKind::Operator(":-", _), _) => {
                self.reject(term.span, "a rule cannot stand here", "only a body can");
            }
            _ => self.reject(
                term.span,
                "this is a value, not a condition",
                "compare it, as in `X > 0`",
            ),
        }
    }

    /// The two sides of `forall(C, T)`, unless the program has a relation or a predicate of that name.
    pub fn as_forall<'t>(&self, term: &'t Term) -> Option<(&'t Term, &'t Term)> {
        let Some(("forall", [condition, test])) = term.as_atom() else { return None };
        let own =
            self.catalog.find("forall", 2).is_some_and(|id| self.catalog.relations[id].defined);
        (!own && self.catalog.callee("forall", 2).is_none()).then_some((condition, test))
    }

    fn compare(&mut self, comparison: Comparison, left: &Term, right: &Term) {
        for (side, other) in [(left, right), (right, left)] {
            if is_number(other) || (self.is_computed(other) && self.called_by(other).is_none()) {
                self.expect_number(side);
            }
        }
        let kind = Kind::Compare(comparison, self.expr(left), self.expr(right));
        self.push(kind);
    }

    fn atom(&mut self, name: &str, args: &[Term], tick: Option<&Term>) -> Result<(), Diagnostic> {
        let arity = within_arity(args.len())?;
        let own = self.catalog.find(name, arity);
        if own.is_none_or(|id| !self.catalog.relations[id].defined) && tick.is_none() && !self.gdl {
            if let Some(callee) = self.catalog.callee(name, arity) {
                let args = args.iter().map(|arg| self.argument(arg)).collect();
                self.push(Kind::Call(callee, args));
                return Ok(());
            }
            match (name, args) {
                ("true", []) => return Ok(()),
                ("fail" | "false", []) => {
                    let [a, b] = [Word::ZERO, Word::NIL].map(|word| self.constant(word, self.span));
                    self.push(Kind::Same(a, b));
                    return Ok(());
                }
                _ => refused(name).map_or(Ok(()), Err)?,
            }
        }
        let id = match (self.setting, own) {
            (_, Some(id)) => id,
            (Setting::Rule { .. }, None) => self.catalog.declare(name, arity),
            (Setting::Goal { .. }, None) => {
                let error = Diagnostic::error(format!("there is no relation `{name}/{arity}`"));
                return Err(self.catalog.suggest(error, name, Some(arity), |_| true));
            }
        };
        let relation = self.at_tick(id, tick)?;
        self.expect_no_zero(id, args);
        let kind = match self.catalog.relations[relation].called().cloned() {
            None => Kind::Atom(Atom { relation, args: self.pattern(relation, args) }),
            Some(called) => {
                let columns = self.catalog.relations[relation].columns.clone();
                let argument = |(at, term)| match columns.get(at) {
                    Some(column) if called.modes[at] == Mode::Given => {
                        self.fitted(term, column, &[], true)
                    }
                    Some(column) => self.matched(term, column),
                    None => self.argument(term),
                };
                let args = args.iter().enumerate().map(argument).collect();
                Kind::Call(Callee::Rules(called), args)
            }
        };
        self.push(kind);
        Ok(())
    }

    /// The relation that holds what `id` does at the tick that is written.
    pub fn at_tick(
        &mut self,
        id: RelationId,
        tick: Option<&Term>,
    ) -> Result<RelationId, Diagnostic> {
        let lag = match self.setting {
            Setting::Rule { timed } => {
                note_use(self.catalog, id, tick.is_some(), self.source, self.span)?;
                if tick.is_some() && !timed {
                    let error =
                        Diagnostic::error("a rule without a tick cannot read a timed relation");
                    return Err(error.help("give its head a tick, `[n]`"));
                }
                tick.map_or(Ok(0), |tick| self.lag(tick, self.only_at.map(|own| own + 1)))?
            }
            Setting::Goal { now, .. } => self.lag_in_goal(id, tick, now)?,
        };
        Ok(if lag == 0 { id } else { self.catalog.stand_in(id, lag) })
    }

    /// In a goal the tick is optional, and may be a number.
    fn lag_in_goal(
        &self,
        id: RelationId,
        tick: Option<&Term>,
        now: Option<u64>,
    ) -> Result<usize, Diagnostic> {
        let relation = &self.catalog.relations[id];
        match tick {
            None => Ok(0),
            Some(tick) if relation.is_timed() => self.lag(tick, Some(now.map_or(0, |now| now + 1))),
            Some(tick) => Err(self.source.error(tick.span, format!("`{relation}` has no ticks"))),
        }
    }

    /// How many ticks back an atom looks. `played` is the number of ticks so far, where that is
    /// known: in a goal, and in a rule for one tick.
    fn lag(&self, tick: &Term, played: Option<u64>) -> Result<usize, Diagnostic> {
        let is_n = |term: &Term| matches!(&term.kind, TermKind::Name(name) if name == "n");
        let error = |message: &str| self.source.error(tick.span, message);
        let lag = match (&tick.kind, played) {
            _ if is_n(tick) => Some(0),
            (TermKind::Operator("+", sides), _) if sides.iter().any(is_n) => {
                let fix = "read `[n]` or `[n-1]`; a rule can only look back";
                return Err(error("this reads the future").help(fix));
            }
            (TermKind::Operator("-", sides), _) => match &sides[..] {
                [n, Term { kind: TermKind::Int(lag @ 1..), .. }] if is_n(n) => Some(*lag as u64),
                _ => None,
            },
            (TermKind::Int(fixed @ 0..), Some(played)) => {
                match played.checked_sub(*fixed as u64 + 1) {
                    None if self.only_at.is_some() => {
                        let fix = "a rule can read only its own tick and those before";
                        return Err(error("this reads the future").help(fix));
                    }
                    None => return Err(error(&format!("tick {fixed} has not been played yet"))),
                    lag => lag,
                }
            }
            _ => None,
        };
        match lag {
            Some(lag @ ..=MAX_LAG) => Ok(lag as usize),
            Some(_) => Err(error(&format!("this looks back beyond the limit of {MAX_LAG} ticks"))
                .kind(ErrorKind::Limit)),
            None if matches!(self.setting, Setting::Goal { .. }) => Err(error(
                "a tick in a goal is a number, `n`, or `n-k` for a number `k` from 1",
            )
            .help_host(
                "a goal reads one tick at a time; `World::facts` after each step shows them all",
            )),
            None if played.is_some() => {
                Err(error("a tick here is a number, `n`, or `n-k` for a number `k` from 1")
                    .help("to read this rule's own tick, write `[n]`"))
            }
            None => Err(error("a tick in a body is `n`, or `n-k` for a number `k` from 1")
                .help("to keep something from one tick, carry it on: `p[n] :- p[n-1]`")),
        }
    }

    pub fn negation(&mut self, inner: &Term) {
        if let Some((comparison, left, right)) = comparison(inner) {
            return self.compare(comparison.negated(), left, right);
        }
        let scope = self.open_scope([inner]);
        let mut choices = match &inner.kind {
            // Each side gets a register of its own, so that its arithmetic can move out below.
            TermKind::Operator("=" | "is", sides) => {
                let made = std::mem::take(&mut self.made);
                let same = Kind::Same(self.argument(&sides[0]), self.argument(&sides[1]));
                self.push(same);
                vec![std::mem::replace(&mut self.made, made)]
            }
            _ => self.body(inner),
        };
        // Arithmetic without a result yields no fact; it must not make a negated atom true. Nor
        // must a function without a value, unless `\+ _ = f(X)` asks just that.
        let mut outside = Vec::new();
        let anything =
            |side: &Term| matches!(&side.kind, TermKind::Variable(name) if name.starts_with('_'));
        let asks =
            matches!(&inner.kind, TermKind::Operator("=", sides) if sides.iter().any(anything));
        let (calls, asks) = (self.calls.clone(), asks && self.has_function(inner));
        if !asks && !matches!(inner.kind, TermKind::Operator("," | ";" | "->", _)) {
            for mut literal in std::mem::take(&mut choices[0]) {
                let unnamed = |&reg: &Reg| {
                    self.registers[reg].name.is_none() && self.initial[reg] == Word::NONE
                };
                let made_inside = |reg: &Reg| unnamed(reg) && !outside.contains(reg);
                if calls.iter().any(|ids| ids.contains(&literal.id))
                    || (matches!(literal.kind, Kind::Compute { .. })
                        && !literal.needs.iter().any(made_inside))
                {
                    literal.span = self.span;
                    outside.extend(literal.regs.iter().copied().filter(unnamed));
                    self.made.push(literal);
                } else {
                    choices[0].push(literal);
                }
            }
        }
        let group = self.group(choices, scope, &outside);
        self.push(Kind::Not(group));
    }

    pub fn aggregate(
        &mut self,
        name: &str,
        value: Option<&Term>,
        body: &Term,
        result: Reg,
        span: Span,
    ) {
        let function = Function::named(name);
        let (whole, (value, by)) = (
            value,
            match value.map(|value| &value.kind) {
                Some(TermKind::Operator("by", sides)) => (sides.first(), sides.last()),
                _ => (value, None),
            },
        );
        if let Some(by) = by.filter(|_| matches!(function, Function::Sum | Function::Mean)) {
            self.reject(
                by.span,
                format!("`{name}` has no order"),
                "`by` goes with `min`, `max` and `list`",
            );
        }
        match (function, value) {
            (Function::Count, Some(value)) => {
                self.reject(
                    value.span,
                    "`count` counts matches, and takes no value",
                    "write `count : { Body }`",
                );
            }
            (Function::Count, None) | (_, Some(_)) => {}
            (_, None) => {
                self.reject(
                    span,
                    format!("`{name}` needs a value"),
                    format!("write `{name} X : {{ Body }}`"),
                );
            }
        }
        let (in_head, first) = (std::mem::take(&mut self.in_head), self.registers.len());
        whole.iter().for_each(|value| self.enter_variables(value, false, false));
        let scope = first..self.open_scope([body]).end;
        let choices = self.body(body);
        let outer = std::mem::take(&mut self.made);
        let value = self.arguments(value)[0];
        // The value is among the literals even when it is a bare variable, so it has to be bound.
        self.push(Kind::Same(value, value));
        let by = by.map(|by| self.argument(by));
        by.iter().for_each(|&by| self.push(Kind::Same(by, by)));
        let made = std::mem::replace(&mut self.made, outer);
        let choices = self.conjoin(choices, vec![made], span);
        let group = self.group(choices, scope, &[]);
        self.in_head = in_head;
        self.push(Kind::Aggregate { result, function, value, by, group });
    }

    /// Closes a scope. Registers from before it are inputs, and so are those in `outside`.
    pub fn group(
        &mut self,
        choices: Choices,
        scope: std::ops::Range<Reg>,
        outside: &[Reg],
    ) -> Group {
        let mut regs: Vec<Reg> = choices.iter().flatten().flat_map(|l| l.regs.clone()).collect();
        regs.sort_unstable();
        regs.dedup();
        regs.retain(|&reg| self.initial[reg] == Word::NONE);
        let (inputs, mut locals): (Vec<_>, Vec<_>) =
            regs.into_iter().partition(|reg| *reg < scope.start || outside.contains(reg));
        locals.retain(|&reg| self.registers[reg].name.is_some());
        self.close_scope(scope);
        Group { inputs, locals, choices }
    }
}
