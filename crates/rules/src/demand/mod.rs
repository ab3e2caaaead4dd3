//! Rewrites a goal so that only what its constants lead to is derived.
//!
//! This is the magic-sets method. For each way in which a relation is read with some arguments
//! known, there is a *wanted* relation of those arguments, and a copy of the rules that is guarded
//! by it. Where the known arguments are fixed and the recursion is linear, it is [`factor`]ed instead.
//!
//! A relation that is read with nothing known is *opened*: its own rules are rewritten from their
//! constants and small relations. All of it is wanted, with all the warnings on the way, so
//! below it only rules that cannot warn are restricted.
//!
//! A [wide](Breadth::Wide) rewriting starts from every finished relation instead, whatever its
//! size, and factors with one start for each row. It restricts only what can [grow](grows).
//!
//! Whatever is marked or timed is left whole. What a negation or an aggregate reads is left whole
//! or has copies of its own, which keeps the result stratified. Only existing values are ever
//! passed down, which keeps it finite.

mod factor;

use super::catalog::Catalog;
use super::check::Checked;
use super::rule::{Atom, Callee, Kind, Literal, Reg, RelationId, Rule, TICK, schedule};
use super::strata::Stratum;
use super::vocabulary::Builtin;
use crate::term::Span;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Beyond this many copies of relations, the rest are evaluated whole.
const MOST_COPIES: usize = 200;
/// A relation of at most this many rows restricts what it is joined with.
const SMALL: usize = 256;
/// How many relations deep a constant or a small relation is looked for.
const DEPTH: usize = 16;

/// What may restrict a relation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    /// Constants and small relations, which nearly always pays.
    Narrow,
    /// The same, where no rule is [unguarded](Demand::unguarded).
    Guarded,
    /// Any relation, which can cost more than it saves.
    Wide,
}

/// A goal's rules, rewritten.
#[derive(Default)]
pub(super) struct Demand {
    pub rules: Vec<Rule>,
    /// Each new relation that is to start with another's given facts.
    pub given: Vec<(RelationId, RelationId)>,
    /// The relations that were opened.
    pub opened: Vec<RelationId>,
    /// The clauses whose arithmetic runs before their recursive atom is known to hold, so that a failure may not count.
    pub unguarded: Vec<usize>,
}

/// Rewrites a goal's rules, if that restricts anything. `size` is that of a relation which needs
/// no evaluating.
pub(super) fn restrict(
    rules: &[Rule],
    catalog: &mut Catalog,
    program: &Checked,
    size: &dyn Fn(RelationId) -> Option<usize>,
    breadth: Breadth,
) -> Option<Demand> {
    let (copies, verdicts, pending, demand) = Default::default();
    let wide = breadth == Breadth::Wide;
    let growing = if wide { growing(program, size) } else { Vec::new() };
    let mut rewriter = Rewriter {
        program,
        catalog,
        size,
        breadth,
        growing,
        copies,
        verdicts,
        pending,
        demand,
        scopes: 1,
    };
    for rule in rules {
        let constant =
            |literal: &Literal| literal.regs.iter().any(|&reg| rule.clause.is_constant(reg));
        let has_constant = rule.body.iter().flat_map(Literal::flatten).any(constant);
        rewriter.pending.push((rule.clone(), if has_constant && !wide { ASKED } else { OPENED }));
    }
    while let Some((rule, scope)) = rewriter.pending.pop() {
        let rule = rewriter.rewrite(rule, scope, Vec::new());
        rewriter.demand.rules.push(rule);
    }
    Some(rewriter.demand).filter(|demand| !demand.given.is_empty())
}

/// Whether a stratum can have more rows than what it reads, and could do without some of them.
pub(super) fn grows(stratum: &Stratum) -> bool {
    let multiplies = |rule: &Rule| {
        let atoms = || rule.body.iter().filter_map(Literal::atom);
        let has = |atom: &Atom, reg: &Reg| atom.args.contains(reg) || rule.clause.is_constant(*reg);
        atoms().count() > 1 && !atoms().any(|atom| rule.head.args.iter().all(|reg| has(atom, reg)))
    };
    stratum.rules.iter().any(multiplies)
        && stratum.all_rules().flat_map(|rule| &rule.body).all(is_silent)
}

/// For each stratum, whether it is unfinished and [`grows`], or reads one that is so.
fn growing(program: &Checked, size: &dyn Fn(RelationId) -> Option<usize>) -> Vec<bool> {
    let mut found = vec![false; program.strata.len()];
    for (at, stratum) in program.strata.iter().enumerate() {
        found[at] = size(stratum.relations[0]).is_none()
            && (grows(stratum) || stratum.reads.iter().any(|&id| found[program.stratum_of[id]]));
    }
    found
}

/// Copies are shared within a scope. Each but the first is under something that is wanted whole.
type Scope = usize;
const ASKED: Scope = 0;
const OPENED: Scope = 1;

/// What is worked out once for a relation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Silent,
    Anchored,
    Gains,
}

struct Rewriter<'a> {
    program: &'a Checked,
    catalog: &'a mut Catalog,
    size: &'a dyn Fn(RelationId) -> Option<usize>,
    breadth: Breadth,
    /// If it is wide, the strata that are worth rewriting.
    growing: Vec<bool>,
    /// For a relation and its known columns: its copy, and what is wanted of that.
    copies: FxHashMap<(Scope, RelationId, Vec<bool>), (RelationId, RelationId)>,
    verdicts: FxHashMap<(Question, RelationId), bool>,
    pending: Vec<(Rule, Scope)>,
    demand: Demand,
    scopes: Scope,
}

/// The arguments in the known columns, or in the others.
fn pick(args: &[Reg], known: &[bool], wanted: bool) -> Vec<Reg> {
    args.iter().zip(known).filter(|(_, known)| **known == wanted).map(|(&reg, _)| reg).collect()
}

fn literal(relation: RelationId, args: Vec<Reg>) -> Literal {
    Literal::new(Kind::Atom(Atom { relation, args }), usize::MAX, Span::default(), false)
}

/// A rule that shares the registers of another.
fn derived(from: &Rule, relation: RelationId, args: Vec<Reg>, body: Vec<Literal>) -> Rule {
    Rule { clause: from.clause.clone(), head: Atom { relation, args }, body }
}

impl<'a> Rewriter<'a> {
    fn is_wide(&self) -> bool {
        self.breadth == Breadth::Wide
    }

    fn stratum(&self, id: RelationId) -> &'a Stratum {
        &self.program.strata[self.program.stratum_of[id]]
    }

    fn rules_of(&self, id: RelationId) -> impl Iterator<Item = &'a Rule> + use<'a> {
        self.stratum(id).rules.iter().filter(move |rule| rule.head.relation == id)
    }

    fn copyable(&self, id: RelationId) -> bool {
        let plain = |id: &RelationId| self.catalog.relations[*id].mark.is_none();
        id.0 < self.program.given.len()
            && self.catalog.relations[id].derived
            && self.stratum(id).phases.is_empty()
            && !self.catalog.relations[id].is_timed()
            && (self.size)(id).is_none()
            && (!self.is_wide() || self.growing[self.program.stratum_of[id]])
            && self.stratum(id).relations.iter().all(plain)
            && self.demand.given.len() < MOST_COPIES
    }

    fn restrictable(&mut self, id: RelationId, scope: Scope) -> bool {
        self.copyable(id)
            && self.catalog.relations[id].arity > 0
            && (scope == ASKED || self.ask(Question::Silent, id, 0))
    }

    fn ask(&mut self, question: Question, id: RelationId, depth: usize) -> bool {
        if let Some(&verdict) = self.verdicts.get(&(question, id)) {
            return verdict;
        }
        let open = |me: &Self| depth < DEPTH && me.copyable(id) && !me.stratum(id).is_recursive();
        let verdict = match question {
            Question::Silent => {
                self.stratum(id).all_rules().flat_map(|rule| &rule.body).all(is_silent)
            }
            Question::Anchored if self.is_wide() && !self.restrictable(id, OPENED) => true,
            Question::Anchored => match (self.size)(id) {
                Some(size) => size <= SMALL,
                None => open(self) && self.rules_of(id).all(|rule| self.has_anchor(rule, depth)),
            },
            Question::Gains => open(self) && self.rules_of(id).any(|rule| self.gains(rule, depth)),
        };
        self.verdicts.insert((question, id), verdict);
        verdict
    }

    /// Whether a rule has an atom with a constant, or one of a relation that is likely to be small.
    fn has_anchor(&mut self, rule: &Rule, depth: usize) -> bool {
        let fixed = self.fixed_by(rule, &rule.body, ASKED).0;
        rule.body.iter().filter_map(Literal::atom).any(|atom| {
            atom.args.iter().any(|&reg| fixed[reg])
                || self.ask(Question::Anchored, atom.relation, depth + 1)
        })
    }

    /// Whether rewriting a rule, with nothing known about its head, might restrict anything.
    fn gains(&mut self, rule: &Rule, depth: usize) -> bool {
        let anchored = self.has_anchor(rule, depth);
        let atoms = rule.body.iter().flat_map(Literal::flatten).filter_map(Literal::atom);
        atoms.into_iter().any(|atom| {
            let known = anchored || atom.args.iter().any(|&reg| rule.clause.is_constant(reg));
            let large = !self.ask(Question::Anchored, atom.relation, depth + 1);
            ((self.is_wide() || (known && large)) && self.restrictable(atom.relation, OPENED))
                || self.ask(Question::Gains, atom.relation, depth + 1)
        })
    }

    /// Passes what is known along a body, and redirects each atom that gains by it. `passed` is what
    /// holds around the body.
    fn rewrite(&mut self, mut rule: Rule, scope: Scope, mut passed: Vec<Literal>) -> Rule {
        let mut bound = rule.clause.bound();
        passed.iter().flat_map(|literal| &literal.regs).for_each(|&reg| bound[reg] = true);
        let mut waiting: Vec<_> = (0..rule.body.len()).collect();
        while let Some(at) = self.next_to_pass(&rule, &waiting, &bound, scope) {
            waiting.retain(|&other| other != at);
            if let Some(atom) = rule.body[at].atom().cloned() {
                let known: Vec<_> = atom.args.iter().map(|&reg| bound[reg]).collect();
                let leads = scope == ASKED
                    || self.is_wide()
                    || known.contains(&true)
                    || self.anchors(&rule.body[at]);
                if known.contains(&true) && self.restrictable(atom.relation, scope) {
                    rule.body[at] = self.redirect(&rule, &atom, &known, &passed, scope);
                } else if self.ask(Question::Gains, atom.relation, 0) {
                    rule.body[at] = literal(self.open(atom.relation), atom.args);
                }
                if !leads {
                    continue;
                }
            }
            rule.body[at].regs.iter().for_each(|&reg| bound[reg] = true);
            passed.push(rule.body[at].clone());
        }
        let (is_goal, around) = (rule.clause.number.is_none(), self.around(&rule, &passed));
        for choice in rule.body.iter_mut().flat_map(Literal::choices_mut) {
            // Nothing reads the goal, so what its negations and aggregates want cannot close a cycle.
            self.scopes += 1;
            let scope = if is_goal && scope == ASKED { scope } else { self.scopes };
            let (clause, head) = (rule.clause.clone(), rule.head.clone());
            let inner = Rule { clause, head, body: choice.clone() };
            *choice = self.rewrite(inner, scope, around.clone()).body;
        }
        rule
    }

    /// What may restrict the insides of a rule's negations and aggregates: the program's own
    /// relations, which close no cycle. Where those fail, a negation may be wrong, so it must guard no call.
    fn around(&self, rule: &Rule, passed: &[Literal]) -> Vec<Literal> {
        if !self.is_wide() || rule.body.iter().any(Literal::calls) {
            return Vec::new();
        }
        let is_whole = |atom: &Atom| atom.relation.0 < self.program.given.len();
        let usable = passed.iter().filter(|it| it.atom().is_none_or(is_whole) && !it.fallible());
        schedule(usable, &mut rule.clause.bound(), |_| true).into_iter().cloned().collect()
    }

    /// A literal's number of rows, where that decides between equals.
    fn rows(&self, literal: &Literal) -> usize {
        let atom = literal.atom().filter(|_| self.is_wide());
        atom.and_then(|atom| (self.size)(atom.relation)).unwrap_or(usize::MAX)
    }

    /// Whether an atom is worth passing on although nothing is known about it.
    fn anchors(&mut self, literal: &Literal) -> bool {
        let small = |atom: &Atom| self.ask(Question::Anchored, atom.relation, 0);
        literal.id == usize::MAX || literal.atom().is_some_and(small)
    }

    /// A guard first, then tests, then the atom about which most is known.
    fn next_to_pass(
        &mut self,
        rule: &Rule,
        waiting: &[usize],
        bound: &[bool],
        scope: Scope,
    ) -> Option<usize> {
        let rows: Vec<_> = rule.body.iter().map(|literal| Reverse(self.rows(literal))).collect();
        let mut promise = |literal: &Literal| match &literal.kind {
            Kind::Atom(_) if literal.id == usize::MAX => Some(usize::MAX),
            Kind::Atom(atom) => {
                let known = atom.args.iter().filter(|&&reg| bound[reg]).count();
                let anchors = scope != ASKED && self.anchors(literal);
                Some(
                    4 * known
                        + 2 * usize::from(anchors)
                        + usize::from(!self.copyable(atom.relation)),
                )
            }
            Kind::Structure { whole, .. } => bound[*whole].then_some(usize::MAX - 1),
            Kind::Same(..)
            | Kind::Compare(..)
            | Kind::Call(Callee::Builtin(Builtin::Member), _) => {
                (literal.ready(bound) && !literal.fallible()).then_some(usize::MAX - 1)
            }
            _ => None,
        };
        waiting
            .iter()
            .rev()
            .filter_map(|&at| Some((at, promise(&rule.body[at])?)))
            .max_by_key(|e| (e.1, rows[e.0]))
            .map(|e| e.0)
    }

    /// The copy of a relation whose rules are rewritten with nothing known.
    fn open(&mut self, id: RelationId) -> RelationId {
        if let Some(&(copy, _)) = self.copies.get(&(OPENED, id, Vec::new())) {
            return copy;
        }
        let copy = self.add(id, self.catalog.relations[id].arity);
        self.copies.insert((OPENED, id, Vec::new()), (copy, copy));
        self.demand.given.push((copy, id));
        self.demand.opened.push(id);
        // A negation may read this copy, so nothing else may add to what it wants.
        self.scopes += 1;
        for rule in self.rules_of(id) {
            let rule = derived(rule, copy, rule.head.args.clone(), rule.body.clone());
            self.pending.push((rule, self.scopes));
        }
        copy
    }

    fn redirect(
        &mut self,
        from: &Rule,
        atom: &Atom,
        known: &[bool],
        passed: &[Literal],
        scope: Scope,
    ) -> Literal {
        let (id, wanted_args) = (atom.relation, pick(&atom.args, known, true));
        let (fixed, fixing) = self.fixed_by(from, passed, scope);
        let constant: Vec<_> = atom.args.iter().map(|&reg| fixed[reg]).collect();
        if let Some(answers) = self.factored(from, atom, &constant, &fixing, false, scope) {
            return answers;
        }
        if self.is_wide()
            && let Some(answers) = self.factored(from, atom, known, passed, true, scope)
        {
            return answers;
        }
        let (copy, wanted) = match self.copies.get(&(scope, id, known.to_vec())) {
            Some(&pair) => pair,
            None => {
                let (copy, wanted) = (self.add(id, known.len()), self.add(id, wanted_args.len()));
                self.copies.insert((scope, id, known.to_vec()), (copy, wanted));
                // Given facts are true whether or not they are wanted.
                self.demand.given.push((copy, id));
                for rule in self.rules_of(id) {
                    let guard = literal(wanted, pick(&rule.head.args, known, true));
                    let body = [&[guard], &rule.body[..]].concat();
                    self.pending.push((derived(rule, copy, rule.head.args.clone(), body), scope));
                }
                (copy, wanted)
            }
        };
        self.demand.rules.push(derived(from, wanted, wanted_args, passed.to_vec()));
        literal(copy, atom.args.clone())
    }

    fn add(&mut self, like: RelationId, arity: usize) -> RelationId {
        let name = self.catalog.relations[like].name.clone();
        self.catalog.add_unnamed(&name, arity)
    }

    /// The registers that can have only one value, and the literals that give them that: constants,
    /// what is equated with them and, under something opened, the row of a relation that has one.
    fn fixed_by(
        &self,
        rule: &Rule,
        literals: &[Literal],
        scope: Scope,
    ) -> (Vec<bool>, Vec<Literal>) {
        let mut fixed = rule.clause.bound();
        fixed[TICK] = false;
        let fixes = |literal: &&Literal| match &literal.kind {
            Kind::Atom(atom) => scope != ASKED && (self.size)(atom.relation) == Some(1),
            kind => matches!(kind, Kind::Same(..)),
        };
        let fixing = schedule(literals.iter().filter(fixes), &mut fixed, |_| true);
        (fixed, fixing.into_iter().cloned().collect())
    }
}

/// Whether a literal can give neither a warning nor an error.
fn is_silent(literal: &Literal) -> bool {
    let calls = |literal: &&Literal| match &literal.kind {
        Kind::Call(callee, _) => !matches!(callee, Callee::Builtin(Builtin::Member)),
        _ => false,
    };
    !literal.fallible() && !literal.flatten().iter().any(calls)
}
