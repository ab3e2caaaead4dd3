//! Closes a recursion one key at a time.
//!
//! Where every recursive rule hands the key on unchanged, as `reach(A, C) :- reach(A, B), …` does
//! with `A`, rows with different keys never meet. So each group goes to its fixpoint alone, as one
//! set that stays in the cache and a list of its newest members, and on any thread.

mod graph;
mod runner;

use super::fixpoint::FEW_JOBS;
use super::setup::{Access, Flow, Setup, Stop};
use super::{Evaluator, Plans};
use crate::Result;
use crate::rule::{Literal, Reg, Rule};
use crate::settings::Optimisation;
use crate::store::{Index, Relation, Set, Word};
use crate::strata::Stratum;
use graph::{Graph, Walker};
use runner::Runner;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What a recursive rule has done.
#[derive(Clone, Default)]
pub(super) struct Effort {
    /// The literals that met arithmetic without a result.
    pub failed: Vec<usize>,
    pub work: usize,
    pub rows: usize,
}

/// A thread tells the others of its facts once it has this many.
const UNTOLD: usize = 1_024;

/// With fewer keys than this, few leaves are reached twice.
const MANY_KEYS: usize = 8;

/// The groups that have grown, each with its number.
type Grown = Vec<(u32, Set)>;

struct Closure<'a> {
    /// Each recursive rule, with the registers that it starts with.
    rules: Vec<(Setup<'a>, Vec<Word>)>,
    first: &'a Index,
    graph: Option<Graph>,
    /// The facts and bytes of all the groups.
    size: [AtomicUsize; 2],
}

/// Whether a rule that reads its own relation does so once, for the key of its head. If it has no
/// use for the leaf, it is better off with whole sets.
fn hands_key_on(rule: &Rule, leaf: usize) -> bool {
    let atoms = rule.body.iter().filter_map(Literal::atom);
    let mut own = atoms.filter(|atom| atom.relation == rule.head.relation);
    own.next().is_none_or(|atom| {
        (0..atom.args.len()).all(|at| at == leaf || atom.args[at] == rule.head.args[at])
            && rule.body.iter().filter(|it| it.regs.contains(&atom.args[leaf])).count() > 1
            && own.next().is_none()
            && rule.clause.only_at.is_none()
            && !rule.body.iter().any(Literal::calls)
    })
}

/// Whether a rule that hands its key on does nothing else with it.
fn ignores_key(rule: &Rule, leaf: usize) -> bool {
    let atoms = rule.body.iter().filter_map(Literal::atom);
    atoms.filter(|atom| atom.relation == rule.head.relation).all(|atom| {
        (0..atom.args.len()).filter(|&at| at != leaf).map(|at| atom.args[at]).all(|reg| {
            let once = |args: &[Reg]| args.iter().filter(|&&arg| arg == reg).count() == 1;
            !rule.clause.bound()[reg]
                && once(&atom.args)
                && once(&rule.head.args)
                && rule.body.iter().filter(|it| it.regs.contains(&reg)).count() == 1
        })
    })
}

impl Evaluator<'_> {
    /// Whether a recursive stratum can be closed one key at a time.
    pub fn closes_by_key(&self, stratum: &Stratum) -> bool {
        let ([id], [], []) = (&stratum.relations[..], &stratum.repeats[..], &stratum.phases[..])
        else {
            return false;
        };
        let (leaf, settings) = (self.tables[*id].rows().leaf(), &self.budget.settings);
        settings.uses(Optimisation::KeyByKey)
            && settings.uses(Optimisation::SemiNaive)
            && (1..=FEW_JOBS).contains(&stratum.wakes[0].len())
            && self.catalog.relations[*id].mark.is_none()
            && stratum.rules.iter().all(|rule| hands_key_on(rule, leaf))
    }

    /// Makes such a stratum's table from its `first` rows. It gives the number of each recursive
    /// rule, with what it did.
    pub(super) fn close_by_key(
        &mut self,
        stratum: &Stratum,
        plans: &mut Plans,
        mut first: Index,
    ) -> Result<Vec<(usize, Effort)>> {
        let (id, mut ready) = (stratum.relations[0], Vec::new());
        for &job in stratum.wakes[0].iter().filter(|_| !first.is_empty()) {
            // The plan is not made again as the rows grow, so it expects as many as it could meet.
            let number = stratum.jobs[job].rule;
            let reads = stratum.rules[number].body.iter().filter_map(Literal::atom);
            let size = reads.map(|it| self.tables[it.relation].len()).fold(first.len(), usize::max);
            plans[job].take_if(|plan| !plan.is_by_key() || !plan.suits(self.tables, size));
            let plan = plans[job]
                .get_or_insert_with(|| self.plan_job(stratum, job, size, true).into())
                .clone();
            ready.push((number, self.prepare(&plan, &stratum.rules[number].clause)?, plan));
        }
        let (tables, budget) = (&*self.tables, &*self.budget);
        let rules = ready.iter().map(|(number, regs, plan)| {
            let clause = &stratum.rules[*number].clause;
            (Setup::new(plan, clause, tables, budget, None, None), regs.clone())
        });
        let size = [first.len(), first.bytes()].map(AtomicUsize::new);
        let mut closure = Closure { rules: rules.collect(), first: &first, graph: None, size };
        let many = if budget.settings.uses(Optimisation::SmallJobsInline) { MANY_KEYS } else { 1 };
        let shares_steps = budget.settings.uses(Optimisation::SharedSteps)
            && first.groups() >= many
            && stratum.rules.iter().all(|rule| ignores_key(rule, first.leaf()));
        let mut efforts = Vec::new();
        if shares_steps {
            Stop::settle(closure.explore(Access::Own(self.values)).map(|done| efforts = done))?;
        }
        let (mut grown, mut all) = (Grown::new(), Some(0..first.groups()));
        let flow = match closure.share_out(self.values, &mut grown) {
            _ if first.is_empty() => Ok(Vec::new()),
            None => {
                grown.clear();
                closure.size = [first.len(), first.bytes()].map(AtomicUsize::new);
                closure.close(Access::Own(self.values), &mut grown, |_| all.take())
            }
            Some(flow) => flow,
        };
        Stop::settle(flow.map(|done| efforts.extend(done)))?;
        closure.rules.iter().try_for_each(|rule| budget.check_charged(rule.0.clause, 0))?;
        first.grow_groups(grown);
        self.budget.facts += first.len();
        self.budget.bytes += first.bytes();
        self.tables[id] = Relation::new(first);
        Ok(ready.iter().map(|rule| rule.0).cycle().zip(efforts).collect())
    }
}

impl Closure<'_> {
    /// Closes the groups that `take` gives, which is told the work so far.
    fn close(
        &self,
        mut values: Access,
        grown: &mut Grown,
        mut take: impl FnMut(usize) -> Option<Range<usize>>,
    ) -> Flow<Vec<Effort>> {
        let mut unused = Index::default();
        let mut runner = Runner::new(&self.rules, values.again(), &mut unused);
        let mut walker = self.graph.as_ref().map(Walker::new);
        let Setup { budget, clause, .. } = self.rules[0].0;
        budget.check_size(clause, &runner.machine.values, self.first.len(), 0)?;
        let (mut told, mut untold) = (self.size.each_ref().map(|size| size.load(Relaxed)), [0, 0]);
        while let Some(groups) = take(runner.machine.meter.spent()) {
            for group in groups {
                let (key, leaves) = self.first.group(group);
                runner.machine.output.reached.facts = told[0] + untold[0] - leaves.len();
                runner.machine.output.reached.bytes = told[1] + untold[1];
                let walked = walker.as_mut().map_or(Ok(None), |it| it.close(group, &mut runner))?;
                let set = walked.map_or_else(|| runner.close(key, leaves), Ok)?;
                if set.len() > leaves.len() {
                    untold[0] += set.len() - leaves.len();
                    untold[1] += set.heap_bytes() + size_of::<Set>();
                    grown.push((group as u32, set));
                }
                if untold[0] >= UNTOLD {
                    told =
                        [0, 1].map(|at| self.size[at].fetch_add(untold[at], Relaxed) + untold[at]);
                    untold = [0, 0];
                }
            }
        }
        Ok(runner.finish())
    }

    /// Works out the graph, where that pays. It gives what the rules did for it, which is no fact yet.
    fn explore(&mut self, mut values: Access) -> Flow<Vec<Effort>> {
        let mut unused = Index::default();
        let mut runner = Runner::new(&self.rules, values.again(), &mut unused);
        self.graph = Graph::explore(&mut runner, self.first)?;
        Ok(runner.finish().into_iter().map(|effort| Effort { rows: 0, ..effort }).collect())
    }

    /// Closes every group with the help of other threads, if there are any. It gives the efforts
    /// of all the rules for one thread after another.
    #[cfg(feature = "threads")]
    fn share_out(
        &self,
        values: &crate::store::Values,
        grown: &mut Grown,
    ) -> Option<Flow<Vec<Effort>>> {
        let (budget, groups) = (self.rules.first()?.0.budget, self.first.groups());
        let settings = &budget.settings;
        if settings.threads.min(groups) < 2 {
            return None;
        }
        budget.on_threads(|| {
            let (others, flow) = super::chunks::share(
                settings,
                groups,
                grown,
                |_| Vec::new(),
                |grown, chunks| {
                    self.close(Access::Shared(values), grown, |spent| chunks.take(spent))
                },
            );
            grown.extend(others.into_iter().flatten());
            (!matches!(flow, Err(Stop::NeedsValues))).then(|| flow.map(|efforts| efforts.concat()))
        })
    }

    #[cfg(not(feature = "threads"))]
    fn share_out(&self, _: &crate::store::Values, _: &mut Grown) -> Option<Flow<Vec<Effort>>> {
        None
    }
}
