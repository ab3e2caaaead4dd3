//! Tells whether two worlds are in the same state, and where they are not.
//!
//! The state is what a save holds, less any ticks that are kept only for `Settings::history`.

use super::World;
use crate::Signature;
use crate::Value;
use crate::rule::RelationId;
use crate::store::{Index, Word, blend, text_digest};
use std::collections::BTreeSet;

/// A fact that one of two worlds has and the other lacks. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Difference {
    /// The tick at which it holds or for which it waits. A timeless fact has none.
    pub tick: Option<u64>,
    /// Its relation, as `name/arity`. The number of ticks played and the seed are `ticks` and `seed`.
    pub relation: String,
    /// Its arguments, or for a state's fact that waits to be removed, its key.
    pub row: Vec<Value>,
    /// Whether the world that was asked has it, as opposed to the other.
    pub here: bool,
    part: Part,
}

/// The ways in which a row can be in a world's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Setting,
    Inserted,
    Removed,
    Written,
    Given,
    Holds,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.relation.rsplit_once('/').map_or(&*self.relation, |(name, _)| name);
        let args: Vec<_> = self.row.iter().map(Value::to_string).collect();
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        let tick = self.tick.map(|tick| format!("[{tick}]")).unwrap_or_default();
        let how = match self.part {
            Part::Setting | Part::Holds => "holds",
            Part::Inserted | Part::Written => "is inserted",
            Part::Removed => "is removed",
            Part::Given => "was given",
        };
        let world = if self.here { "this" } else { "the other" };
        write!(f, "{}{tick}{args} {how} only in {world} world", Value::from(name))
    }
}

/// How many of a timed relation's latest ticks are part of the state.
fn ticks_kept(relation: &Signature) -> usize {
    relation.lag.max(1) + 1
}

impl World {
    /// A hash of the state: the inserted and removed facts, the waiting events and edits, the latest
    /// ticks, their number and the seed. Under the same rules, equal states give equal sums on every
    /// platform, however they came about. After the first call it costs what has changed.
    ///
    /// ```
    /// use ludolog_rules::{Program, World};
    ///
    /// let program = Program::compile(":- state hp(unit -> points). hp[0](rat, 9).")?;
    /// let mut host = World::new(&program);
    /// host.step()?;
    /// let mut guest = host.clone();
    /// assert_eq!(host.checksum(), guest.checksum());
    /// guest.insert("hp", ("rat", 99))?;
    /// assert_ne!(host.checksum(), guest.checksum());
    /// let found = host.differences(&guest);
    /// assert_eq!(found[0].to_string(), "hp[1](rat, 99) is inserted only in the other world");
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn checksum(&mut self) -> u64 {
        let program = self.program.clone();
        let mut total = blend(self.history.played, self.settings.seed);
        for (id, relation) in program.0.catalog.saved() {
            let name = blend(text_digest(relation.name()), relation.arity as u64);
            // What is empty adds nothing, and the order of the relations does not matter.
            let mut add = |part: usize, sum: u64| {
                total = total.wrapping_add(if sum == 0 {
                    0
                } else {
                    blend(blend(name, part as u64), sum)
                });
            };
            let (values, given) = (&self.values, &self.given[id]);
            if !relation.is_timed() {
                let afresh = || values.sum(given).wrapping_sub(values.sum(&program.0.given[id]));
                add(0, *self.sums[id].get_or_insert_with(afresh));
                continue;
            }
            let mut waiting = 0_u64;
            self.waiting(id, &mut |part, row| {
                waiting = waiting.wrapping_add(blend(part as u64, values.row_digest(row)))
            });
            add(1, waiting);
            for age in 0..self.history.of(id).len().min(ticks_kept(relation)) {
                add(2 + age, self.history.sum(id, age, &mut self.tables[id], values));
            }
        }
        total
    }

    /// Shows each row of a timed relation that waits for the next tick.
    fn waiting(&self, id: RelationId, visit: &mut dyn FnMut(Part, &[Word])) {
        let relation = &self.catalog().relations[id];
        self.given[id].for_each_row(|row| visit(Part::Inserted, &row[..relation.arity]));
        if let Some(parts) = relation.parts() {
            self.given[parts.written]
                .for_each_row(|row| visit(Part::Written, &row[..relation.arity]));
        }
        for (key, row) in self.writes.of(id) {
            match row {
                Some(row) => visit(Part::Inserted, &row[..relation.arity]),
                None => visit(Part::Removed, key),
            }
        }
    }

    /// Where the states of two worlds differ: timeless facts first, and then tick by tick, so the
    /// cause of a desync tends to come before its effects. It looks at every fact. For a world on
    /// another machine, [restore](Self::restore) its [save](Self::save).
    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        let (ours, theirs) = (self.listing(), other.listing());
        let here = ours.difference(&theirs).map(|found| Difference { here: true, ..found.clone() });
        let mut all: Vec<_> = here.chain(theirs.difference(&ours).cloned()).collect();
        all.sort_by(|a, b| (a.tick, a.part).cmp(&(b.tick, b.part)).then_with(|| a.cmp(b)));
        all
    }

    /// Everything that the checksum covers.
    fn listing(&self) -> BTreeSet<Difference> {
        let entry = |relation: String, part, tick, row| Difference {
            tick,
            relation,
            row,
            here: false,
            part,
        };
        let number = |number: u64| {
            vec![number.try_into().map_or_else(|_| number.to_string().into(), Value::Int)]
        };
        let settings = [("ticks", self.history.played), ("seed", self.settings.seed)];
        let mut all = BTreeSet::from(
            settings.map(|(name, n)| entry(name.to_owned(), Part::Setting, None, number(n))),
        );
        for (id, relation) in self.catalog().saved() {
            let mut add = |part: Part, tick: Option<u64>, row: &[Word]| {
                let row =
                    row.iter().take(relation.arity).map(|&word| self.values.export(word)).collect();
                all.insert(entry(relation.to_string(), part, tick, row));
            };
            if relation.is_timed() {
                self.waiting(id, &mut |part, row| add(part, Some(self.history.played), row));
            }
            let mut add_all =
                |part, tick, rows: &Index| rows.for_each_row(|row| add(part, tick, row));
            if !relation.is_timed() {
                let (given, stated) = (&self.given[id], &self.program.0.given[id]);
                add_all(Part::Inserted, None, &given.without(stated));
                add_all(Part::Removed, None, &stated.without(given));
            }
            for (past, tick) in self
                .history
                .of(id)
                .iter()
                .take(ticks_kept(relation))
                .zip((0..self.history.played).rev())
            {
                add_all(Part::Holds, Some(tick), past.table.rows());
                add_all(Part::Given, Some(tick), &past.given);
            }
        }
        all
    }
}
