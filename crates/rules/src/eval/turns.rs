//! Passes on values that keep improving in the order of their dependencies.
//!
//! In a longest path the best values are no safer than the rest, and each can be raised once in
//! every round. When that is seen to happen, improved values wait until every key has been reached.
//! Then the rules say which key feeds which, and a key's turn comes after those of all that feed
//! it. Every row that is not beaten gets its turn, so the order changes no answer.

use super::Evaluator;
use crate::Result;
use crate::graphs::components;
use crate::rule::{Literal, Reg};
use crate::store::{Index, Keys, Word};
use crate::strata::Stratum;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// With more links than this for each key, and this many more, the keys are left without ranks.
const MOST_LINKS: (usize, usize) = (16, 1 << 22);

/// The keys of a marked relation, and the rows that wait for their turn.
pub(super) struct Turns {
    /// Each key with its rank, once it has one.
    keys: Keys<1>,
    ranked: bool,
    /// By rank: each row as its key and then its value.
    waiting: BTreeMap<u32, Vec<Word>>,
}

impl Turns {
    /// Starts with some rows that wait already.
    pub fn new(table: &Index, waiting: Vec<Word>) -> Self {
        let mut keys = Keys::new(table.width() - 1);
        (0..table.groups()).for_each(|group| keys.push(table.group(group).0, [Word(0)]));
        Self { keys, ranked: false, waiting: BTreeMap::from([(0, waiting)]) }
    }

    /// All the rows that wait.
    pub fn take_waiting(&mut self) -> Vec<Word> {
        std::mem::take(&mut self.waiting).into_values().flatten().collect()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn is_ranked(&self) -> bool {
        self.ranked
    }

    /// Makes a row wait, unless its key is new. A new key has the first rank.
    fn holds_back(&mut self, key: &[Word], value: Word) -> bool {
        let Some(number) = self.keys.find(key) else {
            self.keys.push(key, [Word(0)]);
            return false;
        };
        let [Word(rank)] = self.keys.extra(number);
        self.waiting.entry(rank).or_default().extend(key.iter().copied().chain([value]));
        true
    }
}

impl Evaluator<'_> {
    /// Takes in a round's new rows, and leaves in their place those whose turn it is.
    pub(super) fn take_turn(
        &mut self,
        turns: &mut Turns,
        stratum: &Stratum,
        delta: &mut Index,
    ) -> Result<()> {
        let mut fresh = Vec::new();
        for (key, leaves) in (0..delta.groups()).map(|group| delta.group(group)) {
            let value = leaves.only().expect("a key has one value");
            if !turns.holds_back(key, value) {
                fresh.extend(key.iter().copied().chain([value]));
            }
        }
        if fresh.is_empty() && !std::mem::replace(&mut turns.ranked, true) {
            self.rank(&mut turns.keys, stratum)?;
            for row in turns.take_waiting().chunks(delta.width()) {
                turns.holds_back(&row[..row.len() - 1], row[row.len() - 1]);
            }
        }
        delta.clear();
        let table = self.tables[stratum.relations[0]].rows();
        loop {
            for (&value, key) in fresh.chunks(delta.width()).filter_map(<[Word]>::split_last) {
                if table.find(key).is_some_and(|current| current.contains(value)) {
                    delta.add(key, value);
                }
            }
            match delta.is_empty().then(|| turns.waiting.pop_first()).flatten() {
                Some((_, rows)) => fresh = rows,
                None => return Ok(()),
            }
        }
    }

    /// Gives each key a higher rank than those that feed it, except within a cycle.
    fn rank(&mut self, keys: &mut Keys<1>, stratum: &Stratum) -> Result<()> {
        let (id, mut feeders) = (stratum.relations[0], vec![Vec::new(); keys.len()]);
        let (leaf, mut key) = (self.tables[id].rows().leaf(), Vec::new());
        let mut room = MOST_LINKS.0 * keys.len() + MOST_LINKS.1;
        for rule in &stratum.rules {
            let atoms = rule.body.iter().filter_map(Literal::atom);
            let own: Vec<_> = atoms.filter(|atom| atom.relation == id).collect();
            if own.is_empty() || rule.clause.only_at.is_some_and(|tick| self.tick != Some(tick)) {
                continue;
            }
            let plan = self.plan_matches(&rule.clause, rule.body.iter().collect(), &[], &[]);
            self.matches(&plan, &rule.clause, &[], |found| {
                let mut number = |args: &[Reg]| {
                    key.clear();
                    key.extend(
                        args[..leaf].iter().chain(&args[leaf + 1..]).map(|&r| found.regs[r]),
                    );
                    keys.find(&key)
                };
                if let Some(fed) = number(&rule.head.args) {
                    feeders[fed].extend(own.iter().filter_map(|atom| number(&atom.args)));
                }
                room = room.saturating_sub(own.len());
                if room == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        if room == 0 {
            return Ok(());
        }
        let component = components(&feeders);
        let (mut order, mut ranks) = ((0..keys.len()).collect::<Vec<_>>(), vec![0; keys.len()]);
        order.sort_unstable_by_key(|&key| component[key]);
        for key in order {
            let own = component[key];
            for feeder in feeders[key].iter().map(|&feeder| component[feeder]).filter(|&c| c != own)
            {
                ranks[own] = ranks[own].max(ranks[feeder] + 1);
            }
        }
        (0..keys.len()).for_each(|key| *keys.extra_mut(key) = [Word(ranks[component[key]])]);
        Ok(())
    }
}
