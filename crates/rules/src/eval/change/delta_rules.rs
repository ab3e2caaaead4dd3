//! The joins by which a change passes through one stratum. They follow from its rules alone.
//!
//! Each is a rule's own body, *seeded* with a few rows that it reads first. A change inside a
//! negation or an aggregate first becomes a *slot*: the values of the variables that it shares with
//! the body around it. That body is then seeded with the slot, so only touched groups are recomputed.
//! Where only arithmetic ties the two, as for a unit's neighbours, atoms of that body help to fill the slot.

use super::clock::Clock;
use crate::catalog::Catalog;
use crate::rule::{Atom, Callee, Comparison, Kind, Literal, Reg, RelationId, Rule, TICK, schedule};
use crate::store::{Index, Relation, Word};
use crate::strata::Stratum;

/// Where seeds come from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Input(RelationId),
    Slot(usize),
}

pub(super) enum Seed {
    /// The atom at this position reads the seeds in place of its relation.
    At(usize),
    /// An atom that the rule does not have reads them.
    Extra(Literal),
    /// Any seed at all makes the rule run whole.
    Whole,
}

pub(super) struct Job {
    pub rule: usize,
    /// The position of the rule's head among the stratum's relations.
    pub head: usize,
    pub seed: Seed,
    /// What runs in place of the rule: the inside of one of its groups, with a slot for its head.
    pub inner: Option<Rule>,
}

/// Takes a change out of a negation or an aggregate.
pub(super) struct Link {
    pub from: Origin,
    pub job: usize,
    pub to: usize,
    /// Whether a match that is gained inside can only lose one outside.
    pub opposite: bool,
    /// Where the job would only pick these columns of its seeds, which needs no plan.
    pub columns: Option<Vec<usize>>,
}

#[derive(Default)]
pub(crate) struct DeltaRules {
    /// The number of the first slot's table, and an empty table for each.
    pub(super) first_slot: usize,
    pub(super) slots: Vec<Relation>,
    pub(super) jobs: Vec<Job>,
    /// Each comes after those that fill the slot that it reads.
    pub(super) links: Vec<Link>,
    /// The jobs that take a change to a head.
    pub(super) finals: Vec<(Origin, usize)>,
    pub(super) clocks: Vec<Clock>,
    /// For each of the stratum's relations, the jobs that its own rows set off; those that derive
    /// given rows of it; and those that derive whatever has a given key, if it is marked.
    pub(super) wakes: Vec<Vec<usize>>,
    pub(super) confirms: Vec<Vec<usize>>,
    pub(super) regroups: Vec<Vec<usize>>,
}

impl DeltaRules {
    /// Those of a stratum, unless it can only be derived afresh. Their slots are numbered from `first_slot`.
    pub fn of(stratum: &Stratum, catalog: &Catalog, first_slot: usize) -> Option<Self> {
        // Halfway through, a cycle has rows that belong to neither state, and a call on one may not end.
        let calls = || stratum.rules.iter().flat_map(|rule| &rule.body).any(Literal::calls);
        if !stratum.phases.is_empty()
            || !stratum.called.is_empty()
            || (stratum.is_recursive() && calls())
        {
            return None;
        }
        let lists = vec![Vec::new(); stratum.relations.len()];
        let (wakes, confirms, regroups) = (lists.clone(), lists.clone(), lists);
        let mut delta_rules = Self { first_slot, wakes, confirms, regroups, ..Self::default() };
        for (number, rule) in stratum.rules.iter().enumerate() {
            let head =
                stratum.position(rule.head.relation).expect("a rule is in its head's stratum");
            Writer { delta_rules: &mut delta_rules, stratum, rule, number, head }.write(catalog);
        }
        Some(delta_rules)
    }
}

/// Adds the jobs of one rule.
struct Writer<'a> {
    delta_rules: &'a mut DeltaRules,
    stratum: &'a Stratum,
    rule: &'a Rule,
    number: usize,
    head: usize,
}

/// A slot's number, and the registers whose values it holds.
type Slot = (usize, Vec<Reg>);

impl Writer<'_> {
    fn write(&mut self, catalog: &Catalog) {
        let (stratum, rule) = (self.stratum, self.rule);
        let mut slots = Vec::new();
        for (at, literal) in rule.body.iter().enumerate() {
            slots.extend(self.watch(literal, &rule.body));
            let Some(atom) = literal.atom() else { continue };
            let job = self.job(Seed::At(at), None);
            match stratum.position(atom.relation) {
                Some(own) => self.delta_rules.wakes[own].push(job),
                None => self.delta_rules.finals.push((Origin::Input(atom.relation), job)),
            }
        }
        let mut slot = |regs: &[Reg]| {
            slots.push(self.slot(regs));
            slots[slots.len() - 1].0
        };
        let clock = Clock::of(rule, catalog, &mut slot);
        self.delta_rules.clocks.extend(clock);
        for slot in slots {
            let job = self.job(self.seed(&slot), None);
            self.delta_rules.finals.push((Origin::Slot(slot.0), job));
        }
        let job = self.job(Seed::Extra(self.literal(rule.head.clone())), None);
        self.delta_rules.confirms[self.head].push(job);
        if let Some((column, _)) =
            catalog.relations.get(rule.head.relation.0).and_then(|head| head.mark)
        {
            let key =
                self.slot(&[&rule.head.args[..column], &rule.head.args[column + 1..]].concat());
            let job = self.job(self.seed(&key), None);
            self.delta_rules.regroups[self.head].push(job);
        }
    }

    /// Links each change inside a negation or an aggregate to a slot, and gives those slots.
    fn watch(&mut self, literal: &Literal, around: &[Literal]) -> Vec<Slot> {
        let (mut slots, Some(group)) = (Vec::<Slot>::new(), literal.group()) else {
            return Vec::new();
        };
        // Arithmetic without a result has to be met in the new state, whichever way the change goes.
        let opposite = matches!(literal.kind, Kind::Not(_)) && !literal.may_fail(&self.rule.clause);
        for choice in &group.choices {
            for inner in choice {
                let origins = self
                    .watch(inner, choice)
                    .into_iter()
                    .map(|slot| (Origin::Slot(slot.0), Some(slot)));
                let own = inner.atom().map(|atom| (Origin::Input(atom.relation), None));
                for (from, slot) in origins.chain(own) {
                    let seeded = slot.as_ref().map_or(&[][..], |slot| &slot.1);
                    let (body, bound) = self.tracing(choice, seeded, &group.inputs, around);
                    let regs: Vec<_> =
                        group.inputs.iter().copied().filter(|&reg| bound[reg]).collect();
                    let known = slots.iter().find(|slot| slot.1 == regs).map(|slot| slot.0);
                    let to = known.unwrap_or_else(|| {
                        slots.push(self.slot(&regs));
                        slots[slots.len() - 1].0
                    });
                    let seed = match &slot {
                        Some(slot) => self.seed(slot),
                        None => Seed::At(
                            body.iter()
                                .position(|l| l.id == inner.id)
                                .expect("an atom is always ready"),
                        ),
                    };
                    let columns = self.picked(&body, &regs).filter(|_| slot.is_none());
                    let head = self.atom(&(to, regs));
                    let job =
                        self.job(seed, Some(Rule { clause: self.rule.clause.clone(), head, body }));
                    self.delta_rules.links.push(Link { from, job, to, opposite, columns });
                }
            }
        }
        slots
    }

    /// What leads from a change in a choice to its group's `inputs`, and what that binds. It takes
    /// atoms from `around` the group if arithmetic in the choice then narrows them down. That loses no
    /// group: one that has those atoms in only one state is found through their own change.
    fn tracing(
        &self,
        choice: &[Literal],
        seeded: &[Reg],
        inputs: &[Reg],
        around: &[Literal],
    ) -> (Vec<Literal>, Vec<bool>) {
        let known = |bound: &[bool]| inputs.iter().filter(|&&reg| bound[reg]).count();
        let is_pattern = |literal: &&Literal| {
            matches!(literal.kind, Kind::Structure { .. } | Kind::Same(..)) && !literal.in_head
        };
        let is_input = |literal: &&Literal| {
            literal.atom().is_some_and(|atom| self.stratum.position(atom.relation).is_none())
        };
        let alone = self.positive(choice, seeded);
        let mut literals: Vec<_> =
            choice.iter().chain(around.iter().filter(is_pattern)).cloned().collect();
        let mut joined = alone.clone();
        for atom in around.iter().filter(is_input).filter(|_| known(&alone.1) < inputs.len()) {
            literals.push(atom.clone());
            let wider = self.positive(&literals, seeded);
            if known(&wider.1) > known(&joined.1) {
                joined = wider;
            } else {
                literals.pop();
            }
        }
        let narrows = |body: &[Literal]| {
            let narrows = |literal: &&Literal| match literal.kind {
                Kind::Compare(Comparison::Different | Comparison::Unequal, ..) => false,
                ref kind => matches!(kind, Kind::Compute { .. } | Kind::Compare(..)),
            };
            body.iter().filter(narrows).count()
        };
        if narrows(&joined.0) > narrows(&alone.0) { joined } else { alone }
    }

    /// Those literals of a choice that can run without the body around it, and what they bind.
    /// Leaving one out only makes more groups count as touched.
    fn positive(&self, choice: &[Literal], seeded: &[Reg]) -> (Vec<Literal>, Vec<bool>) {
        let plain = |literal: &&Literal| {
            literal.group().is_none()
                && !matches!(literal.kind, Kind::Call(Callee::Rules(_) | Callee::Host(_), _))
        };
        let mut bound = self.rule.clause.bound();
        seeded.iter().for_each(|&reg| bound[reg] = true);
        (
            schedule(choice.iter().filter(plain), &mut bound, |_| true)
                .into_iter()
                .cloned()
                .collect(),
            bound,
        )
    }

    /// Where `regs` are in a body that is one atom of distinct variables.
    fn picked(&self, body: &[Literal], regs: &[Reg]) -> Option<Vec<usize>> {
        let mut literals =
            body.iter().filter(|literal| !matches!(literal.kind, Kind::Same(a, b) if a == b));
        let args = &literals
            .next()?
            .atom()
            .filter(|_| literals.next().is_none() && !regs.is_empty())?
            .args;
        let column = |reg: &Reg| args.iter().position(|arg| arg == reg);
        let plain = |(at, reg): (usize, &Reg)| {
            column(reg) == Some(at) && self.rule.clause.initial[*reg] == Word::NONE
        };
        args.iter().enumerate().all(plain).then(|| regs.iter().map(column).collect())?
    }

    fn slot(&mut self, regs: &[Reg]) -> Slot {
        let width = regs.len().max(1);
        self.delta_rules.slots.push(Relation::new(Index::new(width, width - 1)));
        (self.delta_rules.slots.len() - 1, regs.to_vec())
    }

    /// A slot without registers only tells whether it is empty, so any value will do for it.
    fn atom(&self, (slot, regs): &Slot) -> Atom {
        let args = if regs.is_empty() { vec![TICK] } else { regs.clone() };
        Atom { relation: RelationId(self.delta_rules.first_slot + slot), args }
    }

    fn seed(&self, slot: &Slot) -> Seed {
        if slot.1.is_empty() { Seed::Whole } else { Seed::Extra(self.literal(self.atom(slot))) }
    }

    fn literal(&self, atom: Atom) -> Literal {
        Literal::new(Kind::Atom(atom), usize::MAX, self.rule.clause.head_span, false)
    }

    fn job(&mut self, seed: Seed, inner: Option<Rule>) -> usize {
        self.delta_rules.jobs.push(Job { rule: self.number, head: self.head, seed, inner });
        self.delta_rules.jobs.len() - 1
    }
}
