//! Works out, once for a program, what a moment consists of and what each relation needs.
//!
//! Two moments are the same when they agree on the *observed* relations and on all that a later
//! tick can read. Of those, only the *stored* ones are needed to tell: the others follow from them.

use super::lookups::Id;
use crate::catalog::{Catalog, Role, Signature};
use crate::check;
use crate::column::Type;
use crate::rule::{Callee, Kind, Literal, RelationId, Rule, TICK};
use crate::store::Values;
use crate::strata::{Stratum, stratify};
use crate::term::read_goal;
use crate::{Program, World};
use crate::{Result, Source};

/// How a program's ticks are played and packed.
pub struct Layout {
    pub(crate) program: Program,
    /// The program's, with the relations of the goal.
    pub(crate) catalog: Catalog,
    /// The goal's strata, which are numbered after the program's.
    extra: Vec<Stratum>,
    pub(crate) stratum_of: Vec<usize>,
    /// The relation that is given anew in each tick.
    pub(crate) input: RelationId,
    /// Only whether it has a row counts.
    pub(crate) goal: Option<RelationId>,
    /// For each timed stratum, the timed strata that it reads.
    pub(crate) needs: Vec<Vec<usize>>,
    /// For each stratum, whether it follows from the stored relations of its own tick.
    pub(crate) follows: Vec<bool>,
    /// For each stratum, whether it depends on the tick's number or on the seed.
    restless: Vec<bool>,
    /// The relations that a later tick reads, each with how far back at most.
    pub(crate) lagged: Vec<(RelationId, usize)>,
    pub(crate) stored: Vec<RelationId>,
    /// The timed strata that can break a constraint, a key or a type.
    pub(crate) guards: Vec<usize>,
    /// From this tick on, all ticks are alike.
    pub(crate) settled: u64,
    /// Whether any timeless rule, and any timed one, depends on the seed.
    pub(crate) seeded: [bool; 2],
    /// Whether one does that a tick after the first can run.
    pub(crate) rolls_later: bool,
}

impl Layout {
    /// A goal's constants become values of `world`, so tickers have to start from that.
    pub fn new(
        world: &mut World,
        input: Id,
        observed: &[Id],
        goal: Option<&Source>,
    ) -> Result<Self> {
        let program = world.program().clone();
        let (catalog, extra, goal) = with_goal(&program, &mut world.values, goal)?;
        let strata = program.0.strata.len() + extra.len();
        let mut layout = Self {
            stratum_of: vec![0; catalog.relations.len()],
            input: input.0,
            goal,
            needs: Vec::new(),
            restless: Vec::new(),
            follows: vec![false; strata],
            lagged: Vec::new(),
            stored: Vec::new(),
            guards: Vec::new(),
            settled: program.0.facts.last().and_then(|fact| fact.tick).unwrap_or(0),
            seeded: [false; 2],
            rolls_later: false,
            program,
            catalog,
            extra,
        };
        for at in 0..strata {
            layout
                .stratum(at)
                .relations
                .clone()
                .into_iter()
                .for_each(|id| layout.stratum_of[id] = at);
        }
        let lagged = layout.catalog.originals().filter(|(_, r)| r.lag > 0 && r.called().is_none());
        layout.lagged = lagged.map(|(id, relation)| (id, relation.lag)).collect();
        let mut counted = vec![false; layout.catalog.relations.len()];
        let lagged = layout.lagged.iter().map(|&(id, _)| id);
        lagged.chain(observed.iter().map(|id| id.0)).chain(goal).for_each(|id| counted[id] = true);
        let mut stated = vec![false; counted.len()];
        for fact in layout.program.0.facts.iter().filter(|fact| fact.tick.is_some()) {
            stated[fact.relation] = true;
        }
        // What the host gives at the start is not derived either.
        for (id, relation) in layout.program.0.catalog.originals() {
            let given = world.history.of(id).front().map_or(&world.given[id], |past| &past.given);
            stated[id] |= relation.is_timed() && !given.is_empty();
        }
        (0..strata).for_each(|at| layout.enter(at, &counted, &stated));
        Ok(layout)
    }

    /// Enters a stratum, after all that it reads.
    fn enter(&mut self, at: usize, counted: &[bool], stated: &[bool]) {
        let (stratum, timed) = (self.stratum(at), self.is_timed(at));
        let signature = |id: &RelationId| &self.catalog.relations[*id];
        let rolls = |rule: &&Rule| {
            literals(rule).any(|literal| {
                matches!(literal.kind, Kind::Call(Callee::Builtin(builtin), _) if builtin.is_seeded())
            })
        };
        let seeded = stratum.all_rules().any(|rule| rolls(&rule));
        let runs_later =
            timed || stratum.relations.iter().any(|id| signature(id).called().is_some());
        let rolls_later = runs_later
            && stratum.all_rules().filter(rolls).any(|rule| rule.clause.only_at != Some(0));
        let reads_tick = |rule: &Rule| {
            let inner = literals(rule).flat_map(|literal| &literal.regs);
            rule.head.args.iter().chain(inner).any(|&reg| reg == TICK)
        };
        // No table remembers a call at an earlier tick. So the tick's number has to tell for how long
        // such a call can still reach a rule for one tick, or the time before tick 0.
        let unsettled = |rule: &Rule| {
            let lag = signature(&rule.head.relation).earlier.map_or(0, |(_, lag)| lag as u64);
            match rule.clause.only_at {
                None if timed && reads_tick(rule) => u64::MAX,
                None => lag.saturating_sub(1),
                Some(tick) => tick.saturating_add(lag),
            }
        };
        let settled = stratum.all_rules().map(unsettled).fold(self.settled, u64::max);
        let reads = stratum.reads.iter().filter(|id| timed && self.is_timed(self.stratum_of[**id]));
        let known = |id: &RelationId| counted[id.0] || self.follows[self.stratum_of[*id]];
        let from_outside = |id: &RelationId| {
            let relation = signature(id);
            let held = relation.earlier.is_some() || matches!(relation.role, Role::Part(_));
            *id == self.input || stated[id.0] || held || relation.supplied && !relation.derived
        };
        let follows = reads.clone().all(known)
            && !stratum.relations.iter().any(from_outside)
            && stratum.all_rules().all(|rule| rule.clause.only_at.is_none());
        let may_roll = |id: &RelationId| signature(id).called().is_some() && self.seeded[0];
        let restless =
            seeded || stratum.reads.iter().any(may_roll) || stratum.all_rules().any(reads_tick);
        let declares = |relation: &Signature| {
            let typed = relation.columns.iter().any(|column| column.kind != Type::Any);
            (typed || relation.key.is_some() || matches!(relation.role, Role::Constraint))
                && relation.earlier.is_none()
                && relation.called().is_none()
        };
        let guards = timed && stratum.relations.iter().map(signature).any(declares);
        let mut needs: Vec<_> = reads.map(|&id| self.stratum_of[id]).collect();
        needs.sort_unstable();
        needs.dedup();
        let stored = stratum.relations.iter().filter(|id| counted[id.0] && !follows);
        self.stored.extend(stored.copied().collect::<Vec<_>>());
        self.guards.extend(guards.then_some(at));
        self.needs.push(needs);
        self.restless.push(restless);
        (self.follows[at], self.settled) = (follows, settled);
        self.seeded[usize::from(timed)] |= seeded;
        self.rolls_later |= rolls_later;
    }

    pub(crate) fn stratum(&self, at: usize) -> &Stratum {
        let own = &self.program.0.strata;
        own.get(at).unwrap_or_else(|| &self.extra[at - own.len()])
    }

    pub(crate) fn is_timed(&self, at: usize) -> bool {
        let own = self.program.0.strata.get(at);
        own.is_none_or(|stratum| self.catalog.relations[stratum.relations[0]].is_timed())
    }

    pub(crate) fn is_restless(&self, at: usize) -> bool {
        self.restless[at]
    }

    /// The relation that has a row where the goal holds.
    pub fn goal(&self) -> Option<Id> {
        self.goal.map(Id)
    }

    /// Whether any rule depends on the seed.
    pub fn is_seeded(&self) -> bool {
        self.seeded.contains(&true)
    }
}

fn literals(rule: &Rule) -> impl Iterator<Item = &Literal> {
    rule.body.iter().flat_map(Literal::flatten)
}

fn with_goal(
    program: &Program,
    values: &mut Values,
    goal: Option<&Source>,
) -> Result<(Catalog, Vec<Stratum>, Option<RelationId>)> {
    let own = &program.0.catalog;
    let Some(source) = goal else { return Ok((own.clone(), Vec::new(), None)) };
    let goal = (source, read_goal(source)?);
    let check::Goal { catalog, relation, mut rules, .. } = check::goal(goal, own, values, None)?;
    let added = catalog.ids().skip(own.relations.len());
    rules.extend(added.filter_map(|id| catalog.called.get(&id)).flat_map(|rules| rules.to_vec()));
    let strata = stratify(&catalog, own.relations.len(), rules);
    Ok((catalog, strata, Some(relation)))
}
