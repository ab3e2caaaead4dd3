//! Shows how rules were evaluated: their plans, and what they cost.

use super::World;
use crate::eval::Budget;
use crate::plan::Plan;
use crate::rule::Rule;
use crate::store::Values;
use std::collections::BTreeMap;
use std::time::Duration;

/// What one rule has cost since profiling was switched on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleProfile {
    /// Where it is written, as `FILE:LINE`.
    pub place: String,
    /// Its head, as written.
    pub head: String,
    /// The time spent planning it and joining its body.
    pub time: Duration,
    /// The rows that it was the first to derive.
    pub rows: usize,
}

impl World {
    /// The strata in order, with the steps of each rule. The text is for people, and may change.
    ///
    /// Plans follow the sizes of the relations, so evaluate or step first.
    pub fn plans(&mut self) -> String {
        let (program, mut text) = (self.program.clone(), String::new());
        let (catalog, mut budget) = (&program.0.catalog, Budget::new(&self.settings, &self.values));
        let written = |rule: &Rule| {
            !rule.looks_up_facts() && catalog.relations[rule.head.relation].earlier.is_none()
        };
        let strata = program
            .0
            .strata
            .iter()
            .enumerate()
            .filter(|(_, stratum)| stratum.all_rules().any(written));
        for (number, (at, stratum)) in (1..).zip(strata) {
            let mut names: Vec<_> =
                stratum.relations.iter().map(|&id| catalog.relations[id].to_string()).collect();
            names.dedup();
            let recursive = if stratum.is_recursive() { " (recursive)" } else { "" };
            text += &format!("stratum {number}{recursive}: {}\n", names.join(", "));
            let mut show = |rule: &Rule, plan: &Plan, values: &Values| {
                let written = rule.clause.quote(rule.clause.span, &[], values);
                text += &format!("  {}: {written}\n", rule.clause.place());
                text += &plan.show(rule, catalog, values, 4);
            };
            for rule in stratum.called.iter().filter(|rule| written(rule)) {
                let plan = self.evaluator(catalog, &mut budget, None).plan_called(rule);
                show(rule, &plan, &self.values);
            }
            for job in stratum.starts.iter().copied().chain(stratum.rules.len()..stratum.jobs.len())
            {
                let rule = &stratum.rules[stratum.jobs[job].rule];
                let plan = self.maintenance.plans(at).get(job).cloned().flatten();
                let plan = plan.unwrap_or_else(|| {
                    let mut evaluator = self.evaluator(catalog, &mut budget, None);
                    let by_key = job >= stratum.rules.len() && evaluator.closes_by_key(stratum);
                    evaluator.plan_job(stratum, job, 1, by_key).into()
                });
                show(rule, &plan, &self.values);
            }
        }
        text
    }

    /// The cost of each rule, in the order written, while [`Settings::profile`] was on.
    ///
    /// [`Settings::profile`]: crate::Settings::profile
    pub fn profile(&self) -> Vec<RuleProfile> {
        let rules = self.program.0.strata.iter().flat_map(|stratum| &stratum.rules);
        let clauses: BTreeMap<_, _> =
            rules.filter_map(|rule| Some((rule.clause.number?, &rule.clause))).collect();
        let describe = |(number, clause): (usize, &std::sync::Arc<crate::rule::Clause>)| {
            let (time, rows) = self.notes.profile.get(&number).copied().unwrap_or_default();
            RuleProfile {
                place: clause.place(),
                head: clause.quote(clause.head_span, &[], &self.values),
                time,
                rows,
            }
        };
        clauses.into_iter().map(describe).collect()
    }
}
