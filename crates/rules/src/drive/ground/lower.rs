//! Timed rules to pieces: joins in which every timed literal is one row, held or denied.
//!
//! A negation or an aggregate over timed facts gets tables of its own. What is timeless stays as it
//! is, for the evaluator.

use super::bounds::reads_tick;
use super::fold::{Fold, Folding};
use super::net::Wire;
use super::{Grounder, Outcome, Refusal};
use crate::plan::Plan;
use crate::rule::{
    Atom, Callee, Clause, Group, Kind, Literal, Reg, Register, RelationId, Rule, TICK, schedule,
};
use crate::store::Word;
use crate::vocabulary::Function;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Holds,
    Denied,
    /// It only supplies the values for which an inner body is asked.
    Guides,
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub table: usize,
    pub lag: usize,
    pub sign: Sign,
}

/// A literal. If it has a `read`, it is an atom, and its `regs` are the row.
#[derive(Clone)]
pub(super) struct Item {
    pub literal: Literal,
    pub read: Option<Read>,
}

impl Item {
    /// Its table, if it is joined with that.
    pub fn joins(&self) -> Option<usize> {
        self.read.filter(|read| read.sign != Sign::Denied).map(|read| read.table)
    }
}

pub(super) struct Piece {
    pub clause: Arc<Clause>,
    pub stratum: usize,
    pub head: (usize, Vec<Reg>),
    pub body: Vec<Item>,
    /// The fact that says that its clause has fired, if that is watched.
    pub fired: Option<Wire>,
    /// For each item, how many of its rows have been joined, and the plan for more.
    pub seen: Vec<usize>,
    pub plans: Vec<Option<Plan>>,
    /// The literals that met arithmetic without a result.
    pub failed: Vec<usize>,
}

/// The rule in hand. Its clause has three more registers, and the tick is a variable there.
pub(super) struct Scope {
    pub clause: Arc<Clause>,
    stratum: usize,
    zero: Reg,
    /// It never gets a value.
    blank: Reg,
}

impl Scope {
    fn new(old: &Clause, stratum: usize) -> Self {
        let (mut initial, mut registers) = (old.initial.clone(), old.registers.clone());
        let only_at = old.only_at.and_then(|tick| Word::small(tick as i64));
        let zero = initial.len();
        initial.extend([Word::ZERO, Word::NONE, only_at.unwrap_or(Word::ZERO)]);
        initial[TICK] = Word::NONE;
        registers.resize(initial.len(), Register { name: None, span: old.span });
        let clause = Clause { initial, registers, given: Vec::new(), ..old.clone() };
        Self { clause: clause.into(), stratum, zero, blank: zero + 1 }
    }

    /// A row has at least one column.
    pub fn padded(&self, regs: &[Reg]) -> Vec<Reg> {
        if regs.is_empty() { vec![self.zero] } else { regs.to_vec() }
    }

    /// The registers that some items bind, if all of those can run.
    pub fn binds<'a>(&self, items: impl Iterator<Item = &'a Literal> + Clone) -> Option<Vec<bool>> {
        let mut bound = self.clause.bound();
        (schedule(items.clone(), &mut bound, |_| true).len() == items.count()).then_some(bound)
    }

    pub fn refuse<T>(&self, what: &str) -> Outcome<T> {
        Err(Refusal::Rules(format!("the rule at {} {what}", self.clause.place())))
    }
}

/// Makes the tick an input of each negation and aggregate that reads it.
fn pass_tick(literal: &mut Literal) {
    literal.choices_mut().iter_mut().flatten().for_each(pass_tick);
    if !literal.regs.contains(&TICK) && literal.flatten().iter().any(|l| l.regs.contains(&TICK)) {
        literal.edit(|kind| {
            if let Kind::Not(group) | Kind::Aggregate { group, .. } = kind {
                group.inputs.push(TICK);
            }
        });
    }
}

impl Grounder<'_> {
    pub fn lower(&mut self, rule: &Rule, stratum: usize, fired: Option<Wire>) -> Outcome<()> {
        let (scope, mut items) = (Scope::new(&rule.clause, stratum), Vec::new());
        let mut body = rule.body.clone();
        body.iter_mut().for_each(pass_tick);
        if let Some(called) = self.layout.catalog.relations[rule.head.relation].called() {
            items.push(self.calls_of(&scope, rule, called)?);
        }
        if reads_tick(rule) {
            items.push(self.item(&scope, self.clock, &[TICK], Sign::Holds));
        }
        if rule.clause.only_at.is_some() {
            items.push(self.item(&scope, self.clock, &[scope.blank + 1], Sign::Holds));
        }
        let items = self.items(&scope, &body, items)?;
        let args = match self.layout.goal == Some(rule.head.relation) {
            true => vec![scope.zero; rule.head.args.len()],
            false => rule.head.args.clone(),
        };
        self.split(&scope, (self.derived_in(rule.head.relation), args), items, fired);
        Ok(())
    }

    pub fn item(&self, scope: &Scope, table: usize, args: &[Reg], sign: Sign) -> Item {
        let atom = Atom { relation: self.tables[table].whole, args: scope.padded(args) };
        let mut literal = Literal::new(Kind::Atom(atom), usize::MAX, scope.clause.span, false);
        if sign == Sign::Denied {
            literal.needs = literal.regs.clone();
        }
        Item { literal, read: Some(Read { table, lag: 0, sign }) }
    }

    pub fn piece(&mut self, scope: &Scope, head: (usize, Vec<Reg>), body: Vec<Item>) -> &mut Piece {
        self.pieces.push_mut(Piece {
            clause: scope.clause.clone(),
            stratum: scope.stratum,
            fired: None,
            seen: Vec::new(),
            plans: body.iter().map(|_| None).collect(),
            failed: Vec::new(),
            head,
            body,
        })
    }

    fn is_timed(&self, id: RelationId) -> bool {
        self.layout.is_timed(self.layout.stratum_of[id])
    }

    fn atom(&self, scope: &Scope, atom: &Atom, sign: Sign) -> Item {
        let (id, lag) =
            self.layout.catalog.relations[atom.relation].earlier.unwrap_or((atom.relation, 0));
        // Within its own recursion, a marked relation has the values that are beaten later too.
        let inside = lag == 0 && self.layout.stratum_of[id] == scope.stratum;
        let table = if inside { self.derived_in(id) } else { self.table_of(id) };
        Item { read: Some(Read { table, lag, sign }), ..self.item(scope, table, &atom.args, sign) }
    }

    /// Adds the items of a body to those that it starts with.
    fn items(
        &mut self,
        scope: &Scope,
        body: &[Literal],
        mut items: Vec<Item>,
    ) -> Outcome<Vec<Item>> {
        let mut groups = Vec::new();
        for literal in body {
            let mut reads = literal.flatten().into_iter().filter_map(Literal::read);
            match &literal.kind {
                _ if !reads.any(|(id, _)| self.is_timed(id)) => {
                    items.push(Item { literal: literal.clone(), read: None });
                }
                Kind::Atom(atom) => items.push(self.atom(scope, atom, Sign::Holds)),
                _ => groups.push(literal),
            }
        }
        while !groups.is_empty() {
            let mut bound = scope.clause.bound();
            schedule(items.iter().map(|item| &item.literal), &mut bound, |_| true);
            let Some(next) = groups.iter().position(|literal| literal.ready(&bound)) else {
                return scope.refuse("cannot be taken apart");
            };
            let literal = groups.remove(next);
            let item = match &literal.kind {
                Kind::Call(Callee::Rules(called), args) => self.call(scope, called, args, &items),
                _ => self.group(scope, literal, &items)?,
            };
            items.push(item);
        }
        Ok(items)
    }

    /// The item that stands for a negation or an aggregate, whose inputs come from `around`.
    fn group(&mut self, scope: &Scope, literal: &Literal, around: &[Item]) -> Outcome<Item> {
        let group = literal.group().expect("only a group has literals inside");
        let mut inputs = group.inputs.clone();
        inputs.retain(|&reg| !scope.clause.is_constant(reg));
        inputs.sort_unstable();
        inputs.dedup();
        let (key, mut domain) = (scope.padded(&inputs), None);
        let mut guide = |me: &mut Self| {
            *domain.get_or_insert_with(|| {
                let table = me.table(key.len());
                me.domain(scope, (table, key.clone()), around);
                table
            })
        };
        let mut inner = |me: &mut Self, choice: &[Literal]| {
            let stands = scope.binds(choice.iter()).is_some_and(|b| inputs.iter().all(|&r| b[r]));
            let guided = !inputs.is_empty() && (!stands || choice.iter().any(Literal::fallible));
            let table = guided.then(|| guide(me));
            let first = table.map(|table| me.item(scope, table, &key, Sign::Guides));
            me.items(scope, choice, Vec::from_iter(first))
        };
        let Kind::Aggregate { result, function, value, by, .. } = literal.kind else {
            if let Some(atom) =
                lone_row(group, |reg| inputs.contains(&reg) || scope.clause.is_constant(reg))
            {
                return Ok(self.atom(scope, atom, Sign::Denied));
            }
            let table = self.table(key.len());
            for choice in &group.choices {
                let body = inner(self, choice)?;
                self.split(scope, (table, key.clone()), body, None);
            }
            return Ok(self.item(scope, table, &key, Sign::Denied));
        };
        if !function.adds() && !function.picks() {
            return scope.refuse(&format!("takes a `{}` of facts that change", function.name()));
        }
        let value = if function == Function::Count { scope.zero } else { value };
        let members = self.table(key.len() + 2 + group.locals.len());
        for choice in &group.choices {
            let body = inner(self, choice)?;
            let Some(bound) = scope.binds(body.iter().map(|item| &item.literal)) else {
                return scope.refuse("cannot be taken apart");
            };
            let locals = group.locals.iter().map(|&reg| if bound[reg] { reg } else { scope.blank });
            let row = key.iter().copied().chain([value, by.unwrap_or(value)]).chain(locals);
            self.piece(scope, (members, row.collect()), body);
        }
        let (keys, results) = (guide(self), self.table(key.len() + 1));
        let folding = Folding::Aggregate { function, keys, place: scope.clause.place() };
        self.folds.push(Fold { folding, members, results, seen: 0 });
        Ok(self.item(scope, results, &[&key[..], &[result]].concat(), Sign::Holds))
    }

    /// Adds to a table the values that `key` can have, from just enough of a body.
    pub fn domain(&mut self, scope: &Scope, (table, key): (usize, Vec<Reg>), around: &[Item]) {
        let (mut bound, mut waiting, mut body) =
            (scope.clause.bound(), around.to_vec(), Vec::new());
        waiting.sort_by_key(|item| item.literal.in_head);
        while key.iter().any(|&reg| !bound[reg]) {
            let next = waiting.iter().position(|item| item.literal.ready(&bound));
            let item = waiting.remove(next.expect("the group is ready"));
            item.literal.regs.iter().for_each(|&reg| bound[reg] = true);
            body.push(item);
        }
        waiting.retain(|Item { literal, .. }| {
            !literal.fallible() && literal.regs.iter().all(|&r| bound[r])
        });
        body.append(&mut waiting);
        self.split(scope, (table, key), body, None);
    }
}

/// The atom of a group that is nothing but one row of known values.
fn lone_row(group: &Group, known: impl Fn(Reg) -> bool) -> Option<&Atom> {
    let [choice] = &group.choices[..] else { return None };
    let [literal] = &choice[..] else { return None };
    literal.atom().filter(|atom| atom.args.iter().all(|&reg| known(reg)))
}
