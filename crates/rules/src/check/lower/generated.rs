//! The rules that declarations stand for. Everything after `check` treats them as any others.

use super::{Lowering, Setting};
use crate::Source;
use crate::catalog::{Catalog, Parts, Role};
use crate::check::lookups::variable;
use crate::rule::{Atom, Clause, Group, Kind, Reg, RelationId, Rule};
use crate::store::Values;
use crate::term::Span;

/// The rules of a state or of its totals, or the one that looks up a called relation's facts. Its clause gets this
/// number, and for a called relation this place.
pub(in crate::check) fn rules(
    catalog: &mut Catalog,
    values: &mut Values,
    id: RelationId,
    (source, span): (&Source, Span),
    number: usize,
) -> Vec<Rule> {
    let relation = catalog.relations[id].clone();
    let setting = Setting::Rule { timed: relation.is_timed() };
    let mut lowering = Lowering::new(source, catalog, values, setting);
    lowering.start([]);
    lowering.span = span;
    let names = (0..relation.arity).map(|at| relation.columns.get(at).map_or("x", |c| &c.name));
    let row: Vec<_> = names.map(|name| lowering.register(Some(&variable(name)), span)).collect();
    let bodies = match relation.role {
        Role::State(parts) => lowering.state(id, parts, &row, relation.key),
        Role::Total(state) => lowering.total(id, state, &row),
        _ => {
            lowering.read(id, &row);
            vec![std::mem::take(&mut lowering.made)]
        }
    };
    let given = relation.called().map_or(Vec::new(), |called| called.pick(&row, true).collect());
    let head = Atom { relation: id, args: lowering.padded(&row) };
    let clause = lowering.take(format!("`{relation}`"), span).expect("nothing here can be wrong");
    super::rules(Clause { number: Some(number), given, ..clause }, &head, bodies)
}

impl Lowering<'_> {
    /// A state holds what its additions come to, or else what is written, or else what it held
    /// unless that is removed. The host's word silences all three for a key; what the host writes
    /// is given, as an event is.
    fn state(
        &mut self,
        id: RelationId,
        parts: Parts,
        row: &[Reg],
        key: Option<usize>,
    ) -> super::Choices {
        let keyed = &row[..key.unwrap_or(row.len())];
        let (summed, mut bodies) = (parts.counter.map(|counter| counter.summed), Vec::new());
        for source in [parts.written].into_iter().chain(summed) {
            self.read(source, row);
            if self.catalog.relations[id].omits_zero() {
                self.unless_zero(row[keyed.len()]);
            }
            if source == parts.written {
                summed.iter().for_each(|&summed| self.deny(summed, keyed, 1));
                self.deny(parts.touched, keyed, 0);
            }
            bodies.push(std::mem::take(&mut self.made));
        }

        let before = self.catalog.stand_in(id, 1);
        self.read(before, row);
        if key.is_some() {
            self.deny(parts.written, keyed, row.len() - keyed.len());
        }
        summed.iter().for_each(|&summed| self.deny(summed, keyed, 1));
        self.deny(parts.removed, row, 0);
        self.deny(parts.touched, keyed, 0);
        bodies.push(std::mem::take(&mut self.made));
        bodies
    }

    fn padded(&mut self, regs: &[Reg]) -> Vec<Reg> {
        if regs.is_empty() { self.arguments([]) } else { regs.to_vec() }
    }

    pub fn read(&mut self, relation: RelationId, regs: &[Reg]) {
        let args = self.padded(regs);
        self.push(Kind::Atom(Atom { relation, args }));
    }

    /// So many variables `_`.
    pub fn blanks(&mut self, count: usize) -> Vec<Reg> {
        (0..count).map(|_| self.register(Some("_"), self.span)).collect()
    }

    /// No fact starts with `known`, whatever its `open` other columns are.
    pub fn deny(&mut self, relation: RelationId, known: &[Reg], open: usize) {
        let locals = self.blanks(open);
        self.read(relation, &[known, &locals].concat());
        let choices = vec![Vec::from_iter(self.made.pop())];
        self.push(Kind::Not(Group { inputs: known.to_vec(), locals, choices }));
    }
}
