//! Lowers reading and writing a table, and chooses its indexes on the way.

use super::Lowerer;
use crate::catalog::Role;
use crate::compiled::code::{Label, Op, Probe, Slot, Table, TableId};
use crate::compiled::schedule::Held;
use crate::compiled::sizes::Size;
use crate::drive::Layout;
use crate::rule::Best;
use crate::store::Word;

/// So many rows are quicker to look through than to index.
pub(super) const FEW: f64 = 4.0;
/// The same for a column that changes in place, where an index makes each write a removal.
const FEW_VALUES: f64 = 12.0;

/// What is known of a table besides its shape.
pub(super) struct Traits {
    pub size: Size,
    /// The columns that decide the others.
    pub key: Vec<u32>,
    pub mark: Option<(u32, Best)>,
    /// Whether its rows outlive a tick, so that an index on it costs little.
    pub is_lasting: bool,
    pub is_state: bool,
}

impl Traits {
    pub fn of(layout: &Layout, held: &Held, size: Size) -> Self {
        let relations = &layout.catalog.relations;
        let own = &relations[held.relation];
        let relation = own.earlier.map_or(own, |(original, _)| &relations[original]);
        let key = match relation.role {
            _ if relation.arity == 0 || layout.goal == Some(held.relation) => 0,
            // Each player makes one move.
            _ if layout.input == held.relation && relation.key != Some(0) => 1,
            Role::Total(_) => relation.arity - 1,
            // A lenient world leaves a clash among the facts of a called relation to its calls.
            Role::Called(_) => held.width,
            _ => relation.key.filter(|_| relation.declared_at.is_some()).unwrap_or(held.width),
        };
        let mark = relation.mark.map(|(column, best)| (column as u32, best));
        let key = match mark {
            Some((marked, _)) => {
                (0..held.width as u32).filter(|&column| column != marked).collect()
            }
            None => (0..key as u32).collect(),
        };
        Self {
            size,
            key,
            mark,
            is_lasting: !held.is_timed || own.is_state(),
            is_state: own.is_state(),
        }
    }

    /// For a table that may grow to any size, whose first `key` columns decide the others.
    pub fn lasting(width: usize, key: Option<usize>) -> Self {
        let size = Size { rows: 1e3, crowd: 1e3, distinct: vec![1.0; width] };
        let key = (0..key.unwrap_or(width) as u32).collect();
        Self { size, key, mark: None, is_lasting: true, is_state: false }
    }
}

/// A loop over some of a table's rows, whose body is being lowered.
pub(super) struct Cursor {
    pub row: Slot,
    /// Where to go for the next row. Without a `step` there is none.
    pub next: Label,
    pub step: Option<Op>,
}

impl Lowerer<'_> {
    pub(super) fn table(&mut self, width: usize, traits: Traits) -> TableId {
        self.traits.push(traits);
        self.code.tables.push(Table { width: width as u32, ..Table::default() });
        self.code.tables.len() as TableId - 1
    }

    /// The number of a table's index on these columns, which is made if it is new.
    pub(super) fn index(&mut self, table: TableId, columns: &[u32]) -> u32 {
        let indexes = &mut self.code.tables[table as usize].indexes;
        indexes.iter().position(|index| **index == *columns).unwrap_or_else(|| {
            indexes.push(columns.into());
            indexes.len() - 1
        }) as u32
    }

    /// The index by which to find the rows that have the `known` columns, unless all are to be read.
    fn route(&mut self, table: TableId, known: &[u32], writes: bool) -> Option<u32> {
        let Traits { size, key, mark, is_lasting, is_state } = &self.traits[table as usize];
        let indexes = &self.code.tables[table as usize].indexes;
        let has = |columns: &[u32]| columns.iter().all(|column| known.contains(column));
        let mut wanted = if has(key) { key.clone() } else { known.to_vec() };
        wanted.retain(|&column| mark.is_none_or(|(marked, _)| marked != column));
        // A state's writes cannot bail, so they must not depend on its being as small as it was.
        if wanted.is_empty() || (size.crowd <= FEW && !(writes && *is_state)) {
            return None;
        }
        let rows = |columns: &[u32]| {
            columns.iter().fold(size.crowd, |rows, &column| rows / size.distinct[column as usize])
        };
        let serves =
            |index: &[u32]| *index == wanted || (has(index) && !writes && rows(index) <= 2.0);
        if let Some(found) = indexes.iter().position(|index| serves(index)) {
            return Some(found as u32);
        }
        let pays = match *is_state && wanted.iter().any(|column| !key.contains(column)) {
            true => size.crowd > FEW_VALUES,
            false => writes || *is_lasting || self.out.turns > 2.0,
        };
        pays.then(|| self.index(table, &wanted))
    }

    /// Starts a loop over the rows that have some words. `writes` says that it is for adding one.
    pub(super) fn search(
        &mut self,
        table: TableId,
        known: &[(u32, Slot)],
        writes: bool,
        fail: Label,
    ) -> Cursor {
        self.code.tables[table as usize].is_used = true;
        let route = self.route(table, &Vec::from_iter(known.iter().map(|part| part.0)), writes);
        let indexed =
            route.map_or(&[][..], |at| &self.code.tables[table as usize].indexes[at as usize]);
        let (key, rest): (Vec<_>, Vec<_>) =
            known.iter().partition(|part| indexed.contains(&part.0));
        let is_one = self.traits[table as usize].key.iter().all(|column| indexed.contains(column));
        let row = self.local();
        let (again, next) = (self.out.label(), if is_one { fail } else { self.out.label() });
        let burn = if is_one { None } else { self.out.fuel_of_loop() };
        let step = match route {
            Some(index) => {
                let probe = Probe { table, index, key: key.into(), row };
                self.out.push(Op::Seek { probe: probe.clone(), missing: fail });
                Op::SeekNext { probe, again, burn }
            }
            None => {
                let end = self.local();
                self.out.push(Op::Scan { table, row, end, empty: fail });
                Op::Next { table, row, end, again, burn }
            }
        };
        self.out.place(again);
        for (column, word) in rest {
            self.out.push(Op::Expect { row, column, word, fail: next });
        }
        Cursor { row, next, step: (!is_one).then_some(step) }
    }

    /// Ends a loop at its first row that has come this far.
    pub(super) fn settle_on(&mut self, Cursor { row, next, step }: Cursor, fail: Label) -> Slot {
        if let Some(step) = step {
            let found = self.out.label();
            self.out.jump(found);
            self.out.place(next);
            self.out.push(step);
            self.out.jump(fail);
            self.out.place(found);
        }
        row
    }

    /// Finds the row whose key is that of `words`.
    pub(super) fn find(&mut self, table: TableId, words: &[Slot], missing: Label) -> Slot {
        let key =
            self.traits[table as usize].key.iter().map(|&column| (column, words[column as usize]));
        let cursor = self.search(table, &Vec::from_iter(key), true, missing);
        self.settle_on(cursor, missing)
    }

    pub(super) fn if_empty(&mut self, table: TableId, empty: Label) {
        let [row, end] = self.scope(|me| [me.local(), me.local()]);
        self.out.push(Op::Scan { table, row, end, empty });
    }

    pub(super) fn load(&mut self, row: Slot, column: u32) -> Slot {
        let to = self.local();
        self.out.push(Op::Load { to, row, column });
        to
    }

    /// Lowers `visit` for each row that has the `known` words. It gets the columns after those, and
    /// where to go for the next row.
    pub(super) fn each_row(
        &mut self,
        table: TableId,
        known: &[Slot],
        visit: impl FnOnce(&mut Self, &[Slot], Label),
    ) {
        self.scope(|me| {
            let done = me.out.label();
            let cursor =
                me.search(table, &Vec::from_iter((0..).zip(known.iter().copied())), false, done);
            let columns = known.len() as u32..me.code.tables[table as usize].width;
            let words = Vec::from_iter(columns.map(|column| me.load(cursor.row, column)));
            visit(me, &words, cursor.next);
            if let Some(step) = cursor.step {
                me.out.place(cursor.next);
                me.out.push(step);
            }
            me.out.place(done);
        });
    }

    /// The columns of a row that are not of its table's key.
    pub(super) fn beyond_key(&self, table: TableId, words: &[Slot]) -> Vec<(u32, Slot)> {
        let key = &self.traits[table as usize].key;
        (0..).zip(words.iter().copied()).filter(|part| !key.contains(&part.0)).collect()
    }

    /// Adds a row, or improves a marked one, and then also adds it to `queue`. Otherwise it jumps to
    /// `old`. A second row for one key bails.
    pub(super) fn insert(
        &mut self,
        table: TableId,
        words: &[Slot],
        queue: Option<TableId>,
        old: Label,
    ) {
        let [missing, added] = [(); 2].map(|()| self.out.label());
        let row = self.find(table, words, missing);
        if let Some((column, best)) = self.traits[table as usize].mark {
            let (from, held) = (words[column as usize], self.load(row, column));
            self.precedes(if best == Best::Min { [from, held] } else { [held, from] }, old);
            self.out.push(Op::Store { row, column, from });
            self.out.jump(added);
        } else {
            for (column, word) in self.beyond_key(table, words) {
                self.out.push(Op::Expect { row, column, word, fail: self.out.bail });
            }
            self.out.jump(old);
        }
        self.out.place(missing);
        self.out.push(Op::Append { table, words: words.into() });
        self.out.place(added);
        queue
            .into_iter()
            .for_each(|table| self.out.push(Op::Append { table, words: words.into() }));
    }

    /// A table for [`remembered`](Self::remembered), whose answers hold for good.
    pub(super) fn memo(&mut self, inputs: usize) -> TableId {
        let table = self.table(inputs + 1, Traits::lasting(inputs + 1, Some(inputs)));
        self.code.lasting_answers.push(table);
        table
    }

    /// The word that a table has for some inputs. If it has none, `make` puts one in the slot that it gets.
    pub(super) fn remembered(
        &mut self,
        table: TableId,
        inputs: &[Slot],
        make: impl FnOnce(&mut Self, Slot),
    ) -> Slot {
        let missing = self.out.label();
        let row = self.find(table, inputs, missing);
        let (word, found) = (self.load(row, inputs.len() as u32), self.out.here());
        self.aside(missing, |me| {
            make(me, word);
            me.out.push(Op::Append { table, words: [inputs, &[word]].concat().into() });
            me.out.jump(found);
        });
        word
    }

    /// Jumps if a slot says that there is no value.
    pub(super) fn unless_none(&mut self, word: Slot, fail: Label) {
        let none = self.constant(Word::NONE);
        self.out.jump_if_same(word, none, fail);
    }

    /// The states that have an index on a column beyond their key.
    pub(super) fn rewritten_states(&self) -> Vec<TableId> {
        let all = (0..).zip(self.code.tables.iter().zip(&self.traits));
        let is_rewritten = |table: &Table, traits: &Traits| {
            traits.is_state && table.indexes.iter().flatten().any(|it| !traits.key.contains(it))
        };
        all.filter(|(_, (table, traits))| is_rewritten(table, traits)).map(|it| it.0).collect()
    }
}
