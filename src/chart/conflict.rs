//! Why a question has no answer: entries that cannot hold together, and a sentence about them.

use super::search::{Goal, Stop, find, plainly_infeasible};
use super::system::System;
use super::{Bound, Question, Side};
use crate::Result;
use crate::facts::TypeId;
use crate::lp::Deadline;
use std::cmp::Ordering;
use std::fmt::{self, Display};

/// Entries of a profile whose bounds no combination meets at once. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The entries, in the chart's order. There are none if the question's required types, bans
    /// and size already contradict each other.
    pub entries: Vec<TypeId>,
    /// Whether it was proved that without any one entry the others can be met. Only a limit leaves
    /// this false.
    pub minimal: bool,
    sentence: String,
}

impl Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

impl Question<'_> {
    /// The reason why nothing meets this question, or `None` if something does.
    ///
    /// Fails if a limit is reached before either is proved.
    pub fn conflict(&self) -> Result<Option<Conflict>> {
        let deadline = Deadline::after(self.time_limit);
        let stopped = |stop: Stop| stop.error(deadline);
        let system = self.system(deadline).map_err(stopped)?;
        if find(system.clone(), Goal::Any, deadline).map_err(stopped)?.is_some() {
            return Ok(None);
        }
        let (entries, minimal) = narrow(&system, deadline);
        let sentence = self.explain(&system, &entries);
        Ok(Some(Conflict {
            entries: entries.into_iter().map(TypeId::new).collect(),
            minimal,
            sentence,
        }))
    }

    fn explain(&self, system: &System, entries: &[usize]) -> String {
        if entries.is_empty() {
            return "the required types, the bans and the size contradict each other".to_owned();
        }
        if let [entry] = *entries
            && let Some(reason) =
                self.bounds(entry).iter().find_map(|bound| self.lack(system, entry, bound))
        {
            return reason;
        }
        let (verb, towards) = match self.side {
            Side::Defense => ("takes", "from"),
            Side::Attack => ("deals", "to"),
        };
        let mut groups: Vec<(&[Bound], Vec<String>)> = Vec::new();
        for &entry in entries {
            let name = self.chart.types()[entry].clone();
            match groups.iter_mut().find(|group| group.0 == self.bounds(entry)) {
                Some(group) => group.1.push(name),
                None => groups.push((self.bounds(entry), vec![name])),
            }
        }
        let demands = groups.iter().map(|(bounds, names)| {
            let bounds: Vec<_> = bounds.iter().map(|bound| bound.to_string()).collect();
            format!("{} {towards} {}", list(&bounds, " and "), list(names, " and "))
        });
        let restricted = self.least > 1
            || self.most.is_some()
            || self.required.iter().any(|&count| count > 0)
            || self.allowed.iter().any(Option::is_some);
        format!(
            "no {}combination {verb} {}{}{}",
            if restricted { "allowed " } else { "" },
            list(&demands.collect::<Vec<_>>(), ", and "),
            if entries.len() > 1 { " at once" } else { "" },
            self.ruled_out(system, entries),
        )
    }

    /// A remark on the types that would count in some of these entries, but for a 0 in another.
    fn ruled_out(&self, system: &System, entries: &[usize]) -> String {
        let spoils = |member: usize, entry: usize| {
            let cell = system.table.cell(entry, member);
            cell.is_zero() && self.bounds(entry).iter().any(|b| !b.allows(cell.cmp(b.value())))
        };
        let counts = |member: usize, entry: usize| {
            let cell = system.table.cell(entry, member);
            !cell.is_zero() && cell.against_one().is_ne()
        };
        let missed = (0..system.table.types).filter(|&member| {
            entries.iter().any(|&entry| spoils(member, entry))
                && entries.iter().any(|&entry| counts(member, entry))
        });
        let names: Vec<_> = missed.map(|member| self.chart.types()[member].clone()).collect();
        match names.is_empty() {
            true => String::new(),
            false => format!("; an immunity rules out {}", list(&names, " and ")),
        }
    }

    /// The reason, if a bound needs a weakness, a resistance or an immunity that no type has.
    fn lack(&self, system: &System, entry: usize, bound: &Bound) -> Option<String> {
        let name = &self.chart.types()[entry];
        let allowed = (0..system.table.types).filter(|&member| self.allowed[member] != Some(0));
        let mut cells = allowed.map(|member| system.table.cell(entry, member));
        let nothing = if self.allowed.contains(&Some(0)) { "nothing allowed" } else { "nothing" };
        let one = bound.value().against_one().reverse();
        let (lacking, verb) = if bound.allows(one) {
            return None;
        } else if bound.value().is_zero() {
            let lacking = bound.allows(Ordering::Equal) && !cells.any(|cell| cell.is_zero());
            (lacking, "is immune to")
        } else if one.is_lt() || bound.allows(Ordering::Greater) {
            (cells.all(|cell| cell.against_one().is_le()), "is weak to")
        } else {
            (cells.all(|cell| cell.against_one().is_ge()), "resists")
        };
        lacking.then(|| match self.side {
            Side::Defense => format!("{nothing} {verb} {name}"),
            Side::Attack => format!("{name} {verb} {nothing}"),
        })
    }
}

/// Drops entries from an infeasible system while it stays so, and says whether every test was decided.
fn narrow(system: &System, deadline: Deadline) -> (Vec<usize>, bool) {
    let mut entries: Vec<_> = system.bounds.iter().map(|&(entry, _)| entry).collect();
    entries.dedup();
    // One hard test must not use up the time of all the others.
    let feasible = |entries: &[usize]| {
        let found = find(system.only(entries), Goal::Any, Deadline::after(deadline.left() / 4));
        found.ok().map(|found| found.is_some())
    };
    let anything = feasible(&[]);
    if anything == Some(false) {
        return (Vec::new(), true);
    }
    // A single entry is the easiest reason to act on.
    if let Some(&entry) = entries.iter().find(|&&entry| feasible(&[entry]) == Some(false)) {
        return (vec![entry], anything.is_some());
    }
    // Where tightening alone is a proof, it also finds most of the entries that play no part.
    if plainly_infeasible(system) {
        drop_needless(&mut entries, |others| plainly_infeasible(&system.only(others)));
    }
    let mut minimal = true;
    drop_needless(&mut entries, |others| {
        let verdict = feasible(others);
        minimal &= verdict.is_some();
        verdict == Some(false)
    });
    (entries, minimal)
}

fn drop_needless(entries: &mut Vec<usize>, mut infeasible: impl FnMut(&[usize]) -> bool) {
    for index in (0..entries.len()).rev() {
        let entry = entries.remove(index);
        if !infeasible(entries) {
            entries.insert(index, entry);
        }
    }
}

/// `a, b and c`
fn list(items: &[String], and: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{}{and}{last}", most.join(", ")),
        _ => items.concat(),
    }
}
