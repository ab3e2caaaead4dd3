//! Turns ordered literals into ops.
//!
//! An atom finds a *set* of values for its leaf variable, and that set stays closed until some
//! op needs one value at a time. Sets found for the same variable meanwhile are intersected, a
//! set that only the head wants is copied whole, and one that nothing wants is never opened.

use super::{Aggregation, CallSite, Narrowing, Op, Plan, Put, Read, Scan, Site, Task};
use crate::rule::{Atom, Best, Callee, Group, Kind, Literal, Reg, Shape};
use crate::settings::{Optimisation, Settings};
use crate::store::{Relation, Route};

pub(super) struct Planner<'a> {
    pub task: &'a Task<'a>,
    pub tables: &'a mut Vec<Relation>,
    pub settings: &'a Settings,
    /// The registers that have a value or a closed set.
    pub bound: Vec<bool>,
    /// While ordering: about how many distinct values each register takes.
    pub variety: Vec<f64>,
    pub plan: Plan,
    pub block: Block,
    /// How many negations and aggregates are around the ops being written.
    depth: usize,
    /// How many times the literal being written is expected to run.
    pub runs: f64,
    pub by_key: bool,
}

/// The sequence of ops being written.
#[derive(Default)]
pub(super) struct Block {
    pub ops: Vec<Op>,
    /// The closed sets: each variable with the reads that found sets for it.
    closed: Vec<(Reg, Vec<usize>)>,
    /// Each register that got its value or set here, with the number of ops by then.
    pub settled: Vec<(Reg, usize)>,
    /// The number of ops up to the last one that can be without a result.
    fallible: usize,
    /// The number of ops up to the last one that is likely to hold in several ways.
    pub looping: usize,
}

impl<'a> Planner<'a> {
    pub fn new(task: &'a Task<'a>, tables: &'a mut Vec<Relation>, settings: &'a Settings) -> Self {
        let (bound, plan, block) = (task.bound.clone(), Plan::default(), Block::default());
        Self {
            task,
            tables,
            settings,
            variety: vec![1.0; bound.len()],
            bound,
            plan,
            block,
            depth: 0,
            runs: 1.0,
            by_key: false,
        }
    }

    pub fn plan(mut self) -> Plan {
        self.body(&self.task.body, self.task.delta);
        match self.task.head {
            Some((head, best)) => self.head(head, best),
            None => {
                self.open_where(|_| true);
                self.block.ops.push(Op::Yield);
            }
        }
        if !self.settings.uses(Optimisation::Replanning) {
            self.plan.cost = f64::INFINITY;
        }
        Plan { ops: self.block.ops, ..self.plan }
    }

    fn body(&mut self, body: &[&Literal], delta: Option<(usize, usize)>) {
        let (order, runs) = (self.order(body, delta), self.runs);
        self.plan.cost += runs * order.cost;
        let mut literals = order.literals.into_iter().peekable();
        while let Some((at, rows)) = literals.next() {
            self.runs = runs * rows;
            let delta = delta.filter(|&(position, _)| position == at).map(|(_, size)| size);
            let bound = std::mem::take(&mut self.bound);
            let fanout = self.plain_fanout(body[at], &bound, false);
            let narrowing = self.narrowing(body, at, &bound, fanout).filter(|_| delta.is_none());
            self.bound = bound;
            if let Some(narrowing) = &narrowing {
                self.open(&narrowing.regs());
            }
            let next = literals.peek().and_then(|&(next, _)| body[next].atom());
            match (body[at].atom(), narrowing) {
                (Some(atom), Some(narrowing)) => self.narrowed(atom, narrowing),
                (Some(atom), None)
                    if delta.is_none() && next.is_some_and(|next| self.forks([atom, next])) =>
                {
                    literals.next();
                    self.fork([atom, next.expect("it forks")]);
                }
                (Some(atom), None) => self.atom(atom, delta),
                (None, narrowing) => self.literal(body[at], narrowing),
            }
            if !self.settings.uses(Optimisation::WholeSets) {
                self.open_where(|_| true);
            }
        }
        self.runs = runs;
    }

    pub fn put(&mut self, reg: Reg) -> Put {
        let test = std::mem::replace(&mut self.bound[reg], true);
        if !test {
            self.block.settled.push((reg, self.block.ops.len() + 1));
        }
        Put { reg, test }
    }

    pub fn open_where(&mut self, wanted: impl Fn(&(Reg, Vec<usize>)) -> bool) {
        for (reg, reads) in self.block.closed.extract_if(.., |closed| wanted(closed)) {
            self.block.ops.push(Op::Each { reg, reads });
            self.block.settled.push((reg, self.block.ops.len()));
            self.block.looping = self.block.ops.len();
        }
    }

    fn push_loop(&mut self, op: Op) {
        self.block.ops.push(op);
        self.block.looping = self.block.ops.len();
    }

    /// Opens the sets of `regs`, and every intersection, since one of those may well be empty.
    pub fn open(&mut self, regs: &[Reg]) {
        self.open_where(|(_, reads)| reads.len() > 1);
        self.open_where(|(reg, _)| regs.contains(reg));
    }

    /// Adds a read, and gives its number and its key.
    fn read(&mut self, atom: &Atom, route: Route, delta: Option<usize>) -> (usize, Vec<Reg>) {
        let key = match &route {
            Route::Leaf(leaf) => [&atom.args[..*leaf], &atom.args[leaf + 1..]].concat(),
            Route::Listed(known) => known.iter().map(|&column| atom.args[column]).collect(),
        };
        let size = delta.unwrap_or(self.tables[atom.relation].len());
        let (atom, delta) = (atom.clone(), delta.is_some());
        self.plan.reads.push(Read { atom, delta, route, size, narrow: None });
        (self.plan.reads.len() - 1, key)
    }

    pub fn atom(&mut self, atom: &Atom, delta: Option<usize>) {
        let mut known: Vec<_> = atom.args.iter().map(|&reg| self.bound[reg]).collect();
        let all_known = known.iter().all(|&known| known);
        if all_known && delta.is_none() {
            return self.test(atom);
        }
        self.open(&atom.args);
        if delta.is_some() {
            // A delta is read once, so it is never worth an index.
            known.fill(false);
        }
        let route = self.tables[atom.relation].route(&known);
        let (read, key) = self.read(atom, route.clone(), delta);
        let Route::Leaf(column) = route else {
            let open = atom.args.iter().zip(&known).filter(|(_, known)| !**known);
            let open = open.map(|(&reg, _)| self.put(reg)).collect();
            return self.push_loop(Op::Lookup { read, key, open });
        };
        if self.by_key && delta.is_some() {
            let key = key.iter().map(|&reg| self.put(reg)).collect();
            let leaf = self.put(atom.args[column]);
            return self.push_loop(Op::Newest { read, key, leaf });
        } else if key.is_empty() || known.contains(&true) {
            self.block.ops.push(Op::Find { read, key });
        } else {
            let key = key.iter().map(|&reg| self.put(reg)).collect();
            self.push_loop(Op::Scan(Scan { read, key }));
        }
        let leaf = atom.args[column];
        let index = self.tables[atom.relation].index(column);
        if self.bound[leaf] {
            self.block.ops.push(Op::Has { read, leaf });
        } else if index
            .is_some_and(|index| index.groups() > 1 && 4 * index.len() <= 5 * index.groups())
        {
            // Where most keys have one leaf, nothing is gained by keeping it as a set.
            self.put(leaf);
            self.block.ops.push(Op::Each { reg: leaf, reads: vec![read] });
        } else {
            self.bound[leaf] = true;
            self.block.settled.push((leaf, self.block.ops.len()));
            self.block.closed.push((leaf, vec![read]));
        }
    }

    /// An atom that binds nothing: an intersection if one of its variables is still a set.
    fn test(&mut self, atom: &Atom) {
        let relation = &self.tables[atom.relation];
        let closed_at = |column: usize| {
            let reg = atom.args[column];
            let once = atom.args.iter().filter(|&&other| other == reg).count() == 1;
            let closed = self.block.closed.iter().find(|(closed, _)| *closed == reg);
            let Some((_, reads)) = closed.filter(|_| once) else { return false };
            // An estimate knows nothing of hubs, at which only an intersection follows the output.
            let most = || self.runs * self.skew(reads[0]);
            relation.index(column).is_some() || most() > 4.0 * relation.len() as f64
        };
        let mut columns = std::iter::once(relation.rows().leaf()).chain(0..atom.args.len());
        let Some(leaf) = columns.find(|&column| closed_at(column)) else {
            return self.probe(atom, true);
        };
        let (read, key) = self.read(atom, Route::Leaf(leaf), None);
        self.open_where(|(reg, _)| key.contains(reg));
        self.block.ops.push(Op::Find { read, key });
        let closed = self.block.closed.iter_mut().find(|(reg, _)| *reg == atom.args[leaf]);
        closed.expect("it was found closed").1.push(read);
    }

    /// How many times larger than usual the set that a read finds can be.
    fn skew(&self, read: usize) -> f64 {
        let Read { atom, route, .. } = &self.plan.reads[read];
        let table = &self.tables[atom.relation];
        match route {
            Route::Leaf(leaf) if let Some(index) = table.index(*leaf) => {
                (index.largest() * index.groups()) as f64 / index.len().max(1) as f64
            }
            // The work that is expected will build one index already, so it can pay for another.
            _ => table.len() as f64,
        }
    }

    fn probe(&mut self, atom: &Atom, wanted: bool) {
        self.open(&atom.args);
        let leaf = self.tables[atom.relation].rows().leaf();
        let (read, key) = self.read(atom, Route::Leaf(leaf), None);
        self.block.ops.push(Op::Probe { read, key, leaf: atom.args[leaf], wanted });
    }

    fn literal(&mut self, literal: &Literal, narrowing: Option<Narrowing>) {
        self.open(&literal.regs);
        let failing = self.task.failing.contains(&literal.id);
        let site = Site { literal: literal.id, span: literal.span, failing };
        let result =
            |me: &mut Self, reg| if failing { Put { reg, test: true } } else { me.put(reg) };
        let op = match &literal.kind {
            Kind::Atom(_) => unreachable!("atoms are planned apart"),
            Kind::Same(a, b) if a == b => return,
            Kind::Same(a, b) => {
                let (from, to) = if self.bound[*a] { (*a, *b) } else { (*b, *a) };
                Op::Copy { from, to: self.put(to) }
            }
            Kind::Structure { whole, shape, parts } if self.bound[*whole] => {
                let parts = parts.iter().map(|&part| self.put(part)).collect();
                Op::Split { whole: *whole, shape: *shape, parts }
            }
            Kind::Structure { whole, shape, parts } => {
                let site = (literal.in_head && *shape == Shape::List).then_some(site);
                Op::Build {
                    whole: result(self, *whole).reg,
                    shape: *shape,
                    parts: parts.clone(),
                    site,
                }
            }
            Kind::Compute { result: reg, expr } => {
                Op::Compute { result: result(self, *reg), expr: expr.clone(), site }
            }
            Kind::Template { result, pieces } => {
                Op::Template { result: self.put(*result), pieces: pieces.clone() }
            }
            Kind::Compare(comparison, left, right) => Op::Compare {
                comparison: *comparison,
                left: left.clone(),
                right: right.clone(),
                site,
            },
            Kind::Call(callee, args) => {
                let op = self.call(
                    callee,
                    args,
                    site,
                    narrowing.filter(|_| !failing),
                    literal.tests_text,
                );
                self.push_loop(op);
                if literal.fallible() {
                    self.block.fallible = self.block.ops.len();
                } else if literal.may_fail(self.task.clause) {
                    // `between` fails before its first turn, so it need only be reached.
                    self.block.fallible = self.block.ops.len() - 1;
                }
                return;
            }
            Kind::Not(group) => match self.lone_row(group) {
                Some(atom) => return self.probe(atom, false),
                None => {
                    let choices = self.choices(group, |me| {
                        me.open(&[]);
                        if literal.may_fail(me.task.clause) { Op::Note } else { Op::Found }
                    });
                    Op::Exists { wanted: false, choices }
                }
            },
            Kind::Aggregate { result: reg, function, value, by, group } => {
                let choices = self.choices(group, |me| {
                    me.open_where(|_| true);
                    let locals = group.locals.iter().map(|&reg| me.bound[reg].then_some(reg));
                    Op::Gather {
                        value: *value,
                        by: *by,
                        identity: (group.choices.len() > 1).then(|| locals.collect()),
                    }
                });
                let (function, inputs, memo) = (*function, group.inputs.clone(), self.memo());
                let ordered = self.ordered(group, *value, *by);
                let result = result(self, *reg);
                Op::Aggregate(Box::new(Aggregation {
                    function,
                    keyed: by.is_some(),
                    inputs,
                    choices,
                    ordered,
                    result,
                    site,
                    memo,
                }))
            }
        };
        self.block.ops.push(op);
        if literal.may_fail(self.task.clause) {
            self.block.fallible = self.block.ops.len();
        }
    }

    fn call(
        &mut self,
        callee: &Callee,
        args: &[Reg],
        site: Site,
        by: Option<Narrowing>,
        tests_text: bool,
    ) -> Op {
        let limits = by.map_or(Vec::new(), |by| by.limits);
        let known = args.iter().map(|&reg| self.bound[reg]).collect();
        let put = |&reg: &Reg| if site.failing { Put { reg, test: true } } else { self.put(reg) };
        let call =
            CallSite { known, limits, tests_text, args: args.iter().map(put).collect(), site };
        match callee.clone() {
            Callee::Builtin(builtin) => Op::Builtin(builtin, call),
            Callee::Host(predicate) => {
                Op::Host { predicate, call, span: site.span, memo: self.memo() }
            }
            Callee::Rules(called) => {
                self.plan.calls.push(called.relation);
                let inputs = called.pick(args, true).collect();
                let outputs = called.pick(&call.args, false).collect();
                Op::Call { called, inputs, outputs, site, whole: self.depth > 0 }
            }
        }
    }

    fn memo(&mut self) -> usize {
        self.plan.memos += 1;
        self.plan.memos - 1
    }

    /// The atom of a group that is nothing but one whole row.
    fn lone_row<'g>(&self, group: &'g Group) -> Option<&'g Atom> {
        let [choice] = &group.choices[..] else { return None };
        let [literal] = &choice[..] else { return None };
        literal.atom().filter(|atom| atom.args.iter().all(|&reg| self.bound[reg]))
    }

    fn choices(&mut self, group: &Group, ending: impl Fn(&mut Self) -> Op) -> Vec<Vec<Op>> {
        let plan = |choice: &Vec<Literal>| self.nested(&choice.iter().collect::<Vec<_>>(), &ending);
        group.choices.iter().map(plan).collect()
    }

    /// The ops for a body inside a negation or an aggregate.
    pub fn nested(&mut self, body: &[&Literal], ending: impl Fn(&mut Self) -> Op) -> Vec<Op> {
        let (outer, bound) = (std::mem::take(&mut self.block), self.bound.clone());
        self.depth += 1;
        self.body(body, None);
        self.depth -= 1;
        let last = ending(self);
        self.block.ops.push(last);
        self.bound = bound;
        std::mem::replace(&mut self.block, outer).ops
    }

    fn head(&mut self, head: &Atom, best: Option<Best>) {
        let mut key = head.args.clone();
        let leaf = key.remove(self.tables[head.relation].rows().leaf());
        self.open(if best.is_some() { &head.args } else { &key });
        let closed =
            self.block.closed.iter().find(|(reg, _)| *reg == leaf).map(|(_, reads)| reads[0]);

        let settled = self.block.settled.iter().filter(|(reg, _)| head.args.contains(reg));
        let known = settled.map(|&(_, ops)| ops).fold(self.block.fallible, usize::max);
        // A plan by key starts with its loop.
        let (known, ops) = (known.max(self.by_key.into()), &mut self.block.ops);
        // Once the head is known, further matches would only derive the same row again.
        if self.settings.uses(Optimisation::FirstMatch) && self.block.looping > known {
            let mut rest = ops.split_off(known);
            rest.push(Op::Found);
            ops.push(Op::Exists { wanted: true, choices: vec![rest] });
        }
        if self.by_key {
            return ops.push(closed.map_or(Op::Reach(leaf), Op::ReachAll));
        }
        ops.push(match (best, closed) {
            (Some(best), _) => Op::Improve { key, leaf, best },
            (None, Some(read)) => Op::AddAll { key, read },
            (None, None) => Op::Add { key, leaf },
        });
    }
}
