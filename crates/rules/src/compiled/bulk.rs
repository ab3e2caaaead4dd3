//! Has the bulk engine derive a stratum, when its instructions have bailed.
//!
//! That engine words every fault and holds every limit. It is also quicker for some large joins, so a
//! stratum's fuel is about what it would take there, and none where that has proved to be less.

use super::code::{Code, DEPTH, FUEL};
use super::memory::Memory;
use super::services::{Core, Setup};
use crate::catalog::Role;
use crate::drive::Layout;
use crate::eval::{Budget, Spent};
use crate::rule::RelationId;
use crate::settings::Settings;
use crate::store::{Index, Relation, Word};
use crate::{Result, World};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The fuel that a stratum gets at first.
const FIRST_FUEL: u64 = 40_000;
/// A row that the bulk engine visits takes as long as so many turns of a loop.
const TURNS_A_ROW: u64 = 8;
/// Even the interpreter on a slow machine takes less than a second for so many.
const TURNS_A_SECOND: f64 = 2e6;
/// A stratum that is left to it is tried again after so many ticks.
const RETRY: u8 = 64;

/// The rows that timed relations are given, by the program or by the host, each at its tick.
pub(super) type Given = BTreeMap<(RelationId, u64), Arc<Index>>;

/// The most fuel for which all the strata of a tick together are far from every limit, and a switch
/// that cancels is soon seen.
fn most_fuel(settings: &Settings, code: &Code) -> u64 {
    let Settings { max_work, max_facts, max_rounds, max_time, .. } = *settings;
    let strata = code.allowances.iter().flatten().count().max(8) as u64;
    let turns = max_time.map_or(u64::MAX, |time| (time.as_secs_f64() * TURNS_A_SECOND) as u64);
    let shared = [max_work / 8, max_facts / 2, turns, settings.room() / 64].map(|all| all / strata);
    shared.into_iter().fold((max_rounds / 2).min(1 << 22), u64::min)
}

pub(super) fn first_fuel(settings: &Settings, code: &Code) -> u32 {
    most_fuel(settings, code).min(FIRST_FUEL) as u32
}

/// Derives a stratum from a world's tables, and holds it to its declarations.
pub(super) fn derive(
    world: &mut World,
    layout: &Layout,
    at: usize,
    (tick, spent): (u64, Spent),
    given: impl Fn(RelationId) -> Option<Arc<Index>>,
) -> Result<Budget> {
    let (stratum, catalog) = (layout.stratum(at), &layout.catalog);
    let given = |id: RelationId| given(id).unwrap_or_else(|| catalog.relations[id].empty().into());
    let mut budget = Budget::after(spent, &world.settings, &world.values);
    let mut evaluator = world.evaluator(catalog, &mut budget, Some(tick));
    evaluator.calls.begin(catalog.relations.len());
    evaluator.stratum(stratum, &mut Vec::new(), given, None)?;
    for &id in &stratum.relations {
        if layout.goal == Some(id) && world.tables[id].len() > 0 {
            // Only whether it has a row counts.
            let mut rows = catalog.relations[id].empty();
            rows.insert(&vec![Word::ZERO; rows.width()]);
            world.tables[id] = Relation::new(rows);
        } else if catalog.relations[id].declared_at.is_some() {
            // A message tells stated facts from derived ones by these, and the host's word silences a clash.
            let touched = match catalog.relations[id].role {
                Role::Part(state) => catalog.relations[state].parts().map(|parts| parts.touched),
                _ => None,
            };
            touched.into_iter().chain([id]).for_each(|id| world.given[id] = given(id));
            world.verify(id, &mut budget, Some(tick))?;
        }
    }
    Ok(budget)
}

impl Core {
    /// A timed relation's rows as the bulk engine holds them.
    pub(super) fn exported(&self, setup: Setup, id: RelationId) -> Relation {
        let (mut rows, mut words) = (setup.layout.catalog.relations[id].empty(), Vec::new());
        self.memory.read(&setup.code.tables[setup.schedule.table(id) as usize], &mut words);
        if setup.layout.goal == Some(id) && !words.is_empty() {
            words.resize(rows.width(), Word::ZERO);
        }
        rows.extend(&words);
        Relation::new(rows)
    }

    /// Replaces a table's rows by those of the world's table for a relation.
    pub(super) fn import(&mut self, setup: Setup, id: RelationId) -> Result<()> {
        let table = &setup.code.tables[setup.schedule.table(id) as usize];
        let rows = self.world.tables[id].rows();
        self.expect_to_fit(Memory::bytes_for(table, rows.len()))?;
        self.memory.prepare(table, rows.len());
        rows.for_each_row(|row| self.memory.append(table, |_, column| row[column].0));
        Ok(())
    }

    /// Fails unless the cells fit with so many bytes more, in the limit on memory and in their addresses.
    #[inline]
    pub(super) fn expect_to_fit(&self, more: u64) -> Result<()> {
        let settings = &self.world.settings;
        if self.memory.bytes() as u64 + more > settings.max_memory.clamp(1 << 20, 4 << 30) {
            return Err(crate::eval::out_of_memory(settings.max_memory.min(4 << 30)));
        }
        Ok(())
    }

    /// Gives the world's tables all that a stratum reads in this tick, and says how many rows those are.
    pub(super) fn export_reads(&mut self, setup: Setup, at: usize) -> usize {
        let Setup { layout, schedule, .. } = setup;
        let reads = schedule.reads[at].iter().copied();
        let timed = reads.filter(|&id| layout.is_timed(layout.stratum_of[id]));
        let export = |id: RelationId| {
            self.world.tables[id] = self.exported(setup, id);
            self.world.tables[id].len()
        };
        timed.map(export).sum()
    }

    pub(super) fn delegate(&mut self, setup: Setup, at: usize) -> Result<()> {
        let Setup { layout, code, .. } = setup;
        self.gathered = Default::default();
        self.memory[DEPTH] = Word::ZERO.0;
        let (is_spent, mut rows) = (self.memory[FUEL] == 0, self.export_reads(setup, at));
        let input =
            (layout.stratum_of[layout.input] == at).then(|| self.exported(setup, layout.input));
        let (all, tick) = (self.given.clone(), self.tick);
        let given = |id| input.as_ref().map(Relation::rows).or(all.get(&(id, tick))).cloned();
        let spent = self.spent.unwrap_or_default();
        let budget = derive(&mut self.world, layout, at, (tick, spent), given)?;
        self.spent = Some(budget.spent());
        for &id in &layout.stratum(at).relations {
            rows += self.world.tables[id].len();
            self.import(setup, id)?;
        }
        self.ask_unfired(setup, at)?;
        let cost =
            TURNS_A_ROW * (budget.work() + rows + 64 * layout.stratum(at).rules.len()) as u64;
        self.steps += 4 * cost;
        self.profile.add_stratum(layout.stratum(at), 4 * cost, &self.world.settings);
        if let Some(slot) = code.allowances[at].filter(|_| is_spent) {
            let (had, most) = (u64::from(self.memory[slot]), most_fuel(&self.world.settings, code));
            self.handed_over[at] = (self.handed_over[at] + 1) % RETRY;
            let tries = if had == 0 { self.handed_over[at] == 0 } else { had < cost.min(most) };
            self.memory[slot] = if tries { cost.max(2 * had).min(most) as u32 } else { 0 };
        }
        Ok(())
    }
}
