//! Which rules the work of compiled ticks goes into. It counts instructions, and reads no clock.

use super::code::{Code, Op};
use super::services::Service;
use crate::Program;
use crate::settings::Settings;
use crate::strata::Stratum;
use std::collections::BTreeMap;

/// The work so far, for each clause.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile(Vec<u64>);

/// What one rule has cost in a simulation.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct RuleShare {
    /// `FILE:LINE` of the rule, or of the declaration of a state whose changes these are.
    pub place: String,
    /// Its head, as it is written.
    pub rule: String,
    /// Its part of all the work, from 0 to 1.
    pub share: f64,
}

impl Code {
    /// About how many plain instructions take as long as one.
    pub(super) fn weight(&self, op: &Op) -> u64 {
        match op {
            Op::Serve { service, .. } => match self.services[*service as usize] {
                Service::Ask(_) | Service::Build(_) | Service::Template => 100,
                Service::Evaluate(_) | Service::Roll(_) | Service::Fold { .. } => 40,
                _ => 15,
            },
            Op::Append { .. } | Op::Seek { .. } | Op::Call { .. } => 3,
            _ => 1,
        }
    }
}

impl Profile {
    pub(super) fn add(&mut self, clause: Option<u32>, work: u64) {
        let Some(at) = clause.map(|number| number as usize) else { return };
        if at >= self.0.len() {
            self.0.resize(at + 1, 0);
        }
        self.0[at] += work;
    }

    /// Shares the bulk engine's work on a stratum among its rules.
    pub(super) fn add_stratum(&mut self, stratum: &Stratum, work: u64, settings: &Settings) {
        for rule in stratum.rules.iter().filter(|_| settings.profile) {
            self.add(rule.clause.number.map(|it| it as u32), work / stratum.rules.len() as u64);
        }
    }

    /// Adds the work of another.
    pub fn merge(&mut self, other: &Self) {
        (0..).zip(&other.0).for_each(|(clause, &work)| self.add(Some(clause), work));
    }

    /// The rules that have done any work, the costliest first.
    pub fn shares(&self, program: &Program) -> Vec<RuleShare> {
        let (checked, mut found) = (&*program.0, BTreeMap::new());
        let rules = checked.strata.iter().flat_map(Stratum::all_rules);
        let rules = BTreeMap::from_iter(rules.filter_map(|rule| Some((rule.clause.number?, rule))));
        for (number, rule) in rules {
            let (clause, relation) = (&rule.clause, &checked.catalog.relations[rule.head.relation]);
            let head = match relation.has_generated_rules() {
                true => format!(":- state {}", relation.name()),
                false => clause.quote(clause.head_span, &[], &checked.values),
            };
            *found.entry((clause.place(), head)).or_insert(0) += self.0.get(number).unwrap_or(&0);
        }
        let total = found.values().sum::<u64>() as f64;
        let found = found.into_iter().filter(|it| it.1 > 0);
        let mut shares = Vec::from_iter(found.map(|((place, rule), work)| RuleShare {
            place,
            rule,
            share: work as f64 / total,
        }));
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        shares
    }
}
