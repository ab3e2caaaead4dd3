//! Applies every rule to every fact until nothing changes.
//!
//! It plays on after a violation, as a lenient world does, and notes the tick.
//! Whatever gives `None` has given up: the program is too large for this, or is not safe.

use super::primitives::{aggregate, arithmetic};
pub use super::search::derive;
use super::search::{Calls, Open};
use super::tree::{Program, Role, Row, Rule, Term};
use ludolog::Value;
use std::collections::{BTreeMap, BTreeSet};

/// A relation, and a tick if it is timed.
pub type When = (usize, Option<u64>);
pub type Fact = (When, Row);
pub type Tables = BTreeMap<When, BTreeSet<Row>>;

/// What is added to each key of the one state of a level.
type Amounts = BTreeMap<Row, Vec<Value>>;

const MOST_ROWS: usize = 60;
const LONGEST_VALUE: usize = 120;

/// What a program means.
#[derive(Default)]
pub struct Model {
    /// The facts of the relations that have a listing.
    pub tables: Tables,
    /// The answers to each call whose arguments are from the domain.
    pub calls: BTreeMap<Fact, BTreeSet<Row>>,
    /// The rules that derive something.
    pub fired: BTreeSet<usize>,
    /// The rules that meet arithmetic without a result, each with the first tick at which it does.
    /// Called rules are left out.
    pub warned: BTreeMap<usize, Option<u64>>,
    /// The ticks at which a `never`, a key or a type is broken, each with which of these it is.
    pub broken: BTreeSet<(Option<u64>, &'static str)>,
    /// Whether some call of a function has two values. That counts only if the engine makes it.
    pub ambiguous: bool,
}

impl Model {
    /// Evaluates the timeless relations, and the timed ones for so many ticks.
    pub fn of(program: &Program, ticks: u64) -> Option<Self> {
        let mut model = Self::default();
        let levels: BTreeSet<_> = program.relations.iter().map(|relation| relation.level).collect();
        for tick in [None].into_iter().chain((0..ticks).map(Some)) {
            levels.iter().try_for_each(|&level| model.level(program, level, tick))?;
        }
        model.tables.retain(|when, _| program.relations[when.0].is_listed());
        Some(model)
    }

    fn level(&mut self, program: &Program, level: usize, tick: Option<u64>) -> Option<()> {
        let due = |&id: &usize| {
            let relation = &program.relations[id];
            relation.level == level && relation.timed == tick.is_some()
        };
        let (called, others): (Vec<_>, Vec<_>) = (0..program.relations.len())
            .filter(due)
            .partition(|&id| program.relations[id].given().is_some());
        let mut rows: Tables = others.iter().map(|&id| ((id, tick), BTreeSet::new())).collect();
        let layered = others.iter().any(|&id| program.relations[id].role == Role::Layered);
        for last in if layered { 0..3 } else { 0..1 } {
            let waits = |rule: &Rule| {
                layered
                    && !rule.body.is_empty()
                    && matches!(rule.args[0], Term::Constant(Value::Int(phase)) if phase > last)
            };
            self.fixpoint(
                program,
                &mut rows,
                |rule| others.contains(&rule.relation) && !waits(rule),
                tick,
            )?;
        }
        for ((id, _), rows) in rows {
            let relation = &program.relations[id];
            let free = |row: &&Row| !edits(program, id, tick).contains_key(relation.key_of(row));
            let keys =
                BTreeSet::from_iter(rows.iter().filter(free).map(|row| relation.key_of(row)));
            self.broken
                .extend((keys.len() < rows.iter().filter(free).count()).then_some((tick, "key")));
            self.broken.extend(
                (relation.role == Role::Constraint && !rows.is_empty()).then_some((tick, "never")),
            );
        }
        called.into_iter().try_for_each(|id| self.call_all(program, (id, tick)))
    }

    /// Adds to `derived` what the `due` rules give, until that is nothing new.
    fn fixpoint(
        &mut self,
        program: &Program,
        derived: &mut Tables,
        due: impl Fn(&Rule) -> bool,
        tick: Option<u64>,
    ) -> Option<()> {
        let (mut removed, mut added) = (BTreeSet::new(), Amounts::new());
        for round in 0..16 {
            let next: Tables = derived
                .iter()
                .map(|(&when, rows)| (when, self.standing(program, when, rows, &removed, &added)))
                .collect();
            self.tables.extend(next);
            let calls = Calls::new(program, &self.tables);
            let before = (derived.clone(), removed.len(), std::mem::take(&mut added));
            let mut warned = Vec::new();
            for (at, rule) in program.rules.iter().enumerate().filter(|(_, rule)| due(rule)) {
                // What a state carries on must be known before its writes read it.
                if round == 0
                    && program.relations[rule.relation].role == Role::State
                    && !rule.removes
                {
                    continue;
                }
                let (found, failed) = calls.derive(rule, tick, &[], &Open::default())?;
                self.fired.extend((!found.is_empty()).then_some(at));
                warned.extend(failed.then_some(at));
                for (mut row, _) in found {
                    let (relation, amount) =
                        (&program.relations[rule.relation], row.pop_if(|_| rule.sign.is_some()));
                    match relation.admit(&row) {
                        _ if rule.removes => removed.insert(row),
                        Some(key) if let Some(amount) = amount => {
                            added.entry(key).or_default().push(amount);
                            true
                        }
                        // To a state, a count of 0 is still a write.
                        Some(row) if relation.omits(&row) && relation.role != Role::State => false,
                        Some(row) => derived.get_mut(&(rule.relation, tick))?.insert(row),
                        None => self.broken.insert((tick, "type")),
                    };
                }
            }
            self.ambiguous |= calls.clashed.get();
            for (&(id, _), rows) in &mut *derived {
                keep_best(program, id, rows);
                (!too_large(rows)).then_some(())?;
            }
            if round > 0 && (&*derived, removed.len(), &added) == (&before.0, before.1, &before.2) {
                warned.into_iter().for_each(|at| _ = self.warned.entry(at).or_insert(tick));
                return Some(());
            }
        }
        None
    }

    /// For each key the host's word, or else the first row derived, or else what a state carries.
    /// Amounts go onto whichever of the last two there is, or else onto the default.
    fn standing(
        &mut self,
        program: &Program,
        (id, tick): When,
        derived: &BTreeSet<Row>,
        removed: &BTreeSet<Row>,
        added: &Amounts,
    ) -> BTreeSet<Row> {
        let (relation, mut rows) = (&program.relations[id], edits(program, id, tick));
        let before =
            tick.filter(|_| relation.role == Role::State).and_then(|tick| tick.checked_sub(1));
        let carried =
            before.iter().flat_map(|&tick| self.tables[&(id, Some(tick))].difference(removed));
        for row in derived.iter().chain(carried) {
            rows.entry(relation.key_of(row)).or_insert(Some(row));
        }
        let mut rows: BTreeSet<_> = rows.into_values().flatten().cloned().collect();
        for (key, amounts) in
            added.iter().filter(|(key, _)| !edits(program, id, tick).contains_key(&key[..]))
        {
            let old = rows.iter().find(|row| row.starts_with(key)).cloned();
            let zero = relation.value_type().and_then(|kind| kind.admit(&Value::Int(0)));
            let base =
                old.as_ref().and_then(|row| row.last().cloned()).or(relation.fallback()).or(zero);
            let sum = aggregate("sum", amounts.clone()).flatten();
            let Some(total) = base.zip(sum).and_then(|(base, sum)| arithmetic("+", &[base, sum]))
            else {
                continue;
            };
            match relation.admit(&[&key[..], &[total]].concat()) {
                Some(new) => {
                    old.iter().for_each(|old| _ = rows.remove(old));
                    rows.insert(new)
                }
                None => self.broken.insert((tick, "type")),
            };
        }
        rows.retain(|row| !relation.omits(row));
        rows
    }

    fn call_all(&mut self, program: &Program, when: When) -> Option<()> {
        let mut inputs = vec![Row::new()];
        for _ in 0..program.relations[when.0].given()? {
            let longer = |row: &Row| {
                Vec::from_iter(
                    program.domain.iter().map(|v| [row, std::slice::from_ref(v)].concat()),
                )
            };
            inputs = inputs.iter().flat_map(longer).collect();
        }
        let calls = Calls::new(program, &self.tables);
        for given in inputs {
            let rows = calls.solve(&(when, given.clone()))?;
            for (at, rule) in
                program.rules.iter().enumerate().filter(|(_, rule)| rule.relation == when.0)
            {
                if !rows.is_empty()
                    && !self.fired.contains(&at)
                    && !calls.derive(rule, when.1, &given, &Open::default())?.0.is_empty()
                {
                    self.fired.insert(at);
                }
            }
            self.calls.insert((when, given), rows);
        }
        self.ambiguous |= calls.clashed.get();
        Some(())
    }
}

/// The host's last word on each key.
fn edits(program: &Program, id: usize, tick: Option<u64>) -> BTreeMap<&[Value], Option<&Row>> {
    let own = program.edits.iter().filter(|edit| (edit.relation, Some(edit.tick)) == (id, tick));
    let mut last = BTreeMap::new();
    own.for_each(|edit| _ = last.insert(&edit.key[..], edit.row.as_ref()));
    last
}

pub fn too_large(rows: &BTreeSet<Row>) -> bool {
    let long = |v: &Value| v.as_number().is_none() && v.to_string().len() > LONGEST_VALUE;
    rows.len() > MOST_ROWS || rows.iter().flatten().any(long)
}

pub fn keep_best(program: &Program, id: usize, rows: &mut BTreeSet<Row>) {
    let written = program.rules.iter().any(|rule| rule.relation == id && rule.marked);
    let Some((column, best)) = program.relations[id].mark.filter(|_| written) else { return };
    let beats = |a: &Row, b: &Row| {
        (0..a.len()).all(|at| (a[at] == b[at]) == (at != column))
            && (a[column] < b[column]) == (best == "min")
    };
    let all = rows.clone();
    rows.retain(|row| !all.iter().any(|other| beats(other, row)));
}
