//! Finds the jobs that a delta sets off, among thousands of rules with constants in their bodies.

use crate::store::{Index, Word};
use crate::strata::Stratum;
use rustc_hash::FxHashMap;
use std::rc::Rc;

type ByConstants = FxHashMap<Vec<Word>, Vec<usize>>;

/// The jobs of one relation, by the constants in the atom that reads its delta.
pub(super) struct Wakes {
    /// For each set of columns in which some atom has its constants, the jobs by those.
    patterns: Vec<(Vec<usize>, ByConstants)>,
}

impl Wakes {
    pub fn new(stratum: &Stratum, relation: usize) -> Self {
        let mut patterns: FxHashMap<Vec<usize>, ByConstants> = FxHashMap::default();
        for &number in &stratum.wakes[relation] {
            let job = &stratum.jobs[number];
            let rule = &stratum.rules[job.rule];
            let atom = job.delta.and_then(|at| rule.body[at].atom()).expect("it reads a delta");
            let args =
                atom.args.iter().enumerate().filter(|(_, reg)| rule.clause.is_constant(**reg));
            let (columns, key) = args.map(|(at, &reg)| (at, rule.clause.initial[reg])).unzip();
            patterns.entry(columns).or_default().entry(key).or_default().push(number);
        }
        Self { patterns: patterns.into_iter().collect() }
    }

    /// Each job that some new row can match, in order, with just the rows that can if it has
    /// constants. So a large delta is not read once for each rule.
    pub fn jobs(&self, delta: &Index) -> Vec<(usize, Option<Rc<Index>>)> {
        let (mut due, mut key) = (Vec::new(), Vec::new());
        for (columns, jobs) in &self.patterns {
            if columns.is_empty() {
                due.extend(jobs.values().flatten().map(|&job| (job, None)));
                continue;
            }
            let mut parts: FxHashMap<usize, (&[usize], Index)> = FxHashMap::default();
            delta.for_each_row(|row| {
                key.clear();
                key.extend(columns.iter().map(|&column| row[column]));
                if let Some(jobs) = jobs.get(&key) {
                    let none = || (&jobs[..], Index::new(delta.width(), delta.leaf()));
                    parts.entry(jobs[0]).or_insert_with(none).1.insert(row);
                }
            });
            for (jobs, rows) in parts.into_values() {
                let rows = Rc::new(rows);
                due.extend(jobs.iter().map(|&job| (job, Some(rows.clone()))));
            }
        }
        due.sort_unstable_by_key(|&(job, _)| job);
        due
    }
}
