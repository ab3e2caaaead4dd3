//! A world of the user's rules that sees a roster, and follows changes to it.
//!
//! `stat/3`, `tag/3` and `level/1` are relations here and not host predicates, so that joins over
//! them are planned and indexed, and so that one cell can change.

use super::slips;
use crate::battle::Battles;
use crate::bridge::{Loader, battle};
use crate::facts::{Chart, Roster, SpeciesId};
use crate::lang::{Settings, World};
use crate::{Diagnostic, Result, Value};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The battle predicates that read only names, types and the chart.
const OF_TYPES: [&str; 5] = [
    "pokemon_types",
    "type_chart_attack",
    "single_type_multiplier",
    "type_multiplier",
    "pokemon_type_multiplier",
];

pub(super) struct RosterWorld {
    pub roster: Roster,
    /// Rows that the rules can read, although they are no entrants.
    extras: Option<Roster>,
    pub level: u32,
    settings: Settings,
    warnings: Vec<Diagnostic>,
    /// Whether the rules mention `level/1`.
    pub reads_level: bool,
    loader: Loader,
    world: Option<World>,
    /// Whether a predicate has read the chart, and whether one has read Hp, Attack or Defense.
    called: [Arc<AtomicBool>; 2],
    /// Whether those three have changed since the battle predicates were made.
    is_stale: bool,
}

impl RosterWorld {
    /// Compiles the rules. `declared` are further relations that the caller will fill.
    pub fn new(
        roster: Roster,
        loader: Loader,
        level: u32,
        declared: &[(&str, usize)],
    ) -> Result<Self> {
        let own = [("stat", 3), ("tag", 3)].into_iter().chain(declared.iter().copied());
        let loader = own.fold(loader, |loader, (name, arity)| loader.declare(name, arity));
        let program = loader.compile()?;
        let reads_level = program.relation("level/1").is_ok();
        let warnings = slips::find(&roster, loader.sources())?;
        // Rules that state their own level keep it.
        let states_level = slips::defines(loader.sources(), "level", 1);
        let loader = if reads_level && !states_level { loader.declare("level", 1) } else { loader };
        let (settings, called) = Default::default();
        let reads_level = reads_level && !states_level;
        Ok(Self {
            roster,
            extras: None,
            level,
            settings,
            warnings,
            reads_level,
            loader,
            world: None,
            called,
            is_stale: false,
        })
    }

    /// The world, made anew if it has been dropped. `fill` then adds the caller's relations.
    pub fn world(
        &mut self,
        fill: impl FnOnce(&mut World, &Roster) -> Result<()>,
    ) -> Result<(&mut World, &Roster)> {
        if self.world.is_none() {
            let mut world = self.load()?;
            fill(&mut world, &self.roster)?;
            self.world = Some(world);
        }
        Ok((self.world.as_mut().expect("just made"), &self.roster))
    }

    fn load(&mut self) -> Result<World> {
        let predicates = |typed: bool| {
            let (roster, called) = (self.roster.clone(), self.called[usize::from(!typed)].clone());
            let mut all = battle::lazy_predicates(move || {
                called.store(true, Relaxed);
                if typed { roster.typed() } else { roster.facts() }.map(Battles::new)
            });
            all.retain(|predicate| OF_TYPES.contains(&predicate.name()) == typed);
            all
        };
        let loader = self.loader.clone().predicates(predicates(true)).predicates(predicates(false));
        let (mut world, warnings) = loader.world()?;
        self.note(warnings);
        self.is_stale = false;
        *world.settings_mut() = self.settings.clone();
        for roster in self.extras.iter().chain([&self.roster]) {
            let cells = roster.columns().iter().flat_map(|column| {
                let row = move |id: SpeciesId| {
                    let values = column.values(id.index()).iter();
                    values.map(move |value| (roster.name(id), &column.name, value))
                };
                roster.ids().flat_map(row)
            });
            let (stats, tags): (Vec<_>, Vec<_>) =
                cells.partition(|cell| cell.2.as_number().is_some());
            world.extend("stat/3", stats)?;
            world.extend("tag/3", tags)?;
        }
        if self.reads_level {
            world.insert("level/1", self.level)?;
        }
        Ok(world)
    }

    /// Whether the latest answers stand. They do not if a battle predicate was first called after
    /// a change that it could not see, and the question must then be put again.
    pub fn confirm(&mut self) -> bool {
        let is_wrong = self.is_stale && self.called[1].load(Relaxed);
        if is_wrong {
            self.reset();
        }
        !is_wrong
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        self.reset();
        &mut self.settings
    }

    pub fn set_extras(&mut self, whole: &Roster) {
        let entrants = rustc_hash::FxHashSet::from_iter(self.roster.names());
        let others = whole.ids().filter(|id| !entrants.contains(&whole.names()[id.index()]));
        let others = Vec::from_iter(others);
        self.extras = (!others.is_empty()).then(|| whole.select(&others));
        // A name that only those rows have is no slip.
        let slips = |roster| slips::find(roster, self.loader.sources()).unwrap_or_default();
        let (before, now) = (slips(&self.roster), slips(whole));
        let among =
            |all: &[Diagnostic], it: &Diagnostic| all.iter().any(|a| a.place() == it.place());
        self.warnings.retain(|it| !among(&before, it) || among(&now, it));
        self.reset();
    }

    pub fn set_level(&mut self, level: u32) {
        if std::mem::replace(&mut self.level, level) != level && self.reads_level {
            self.reset();
        }
    }

    /// Has the next question start from a new world.
    fn reset(&mut self) {
        let warnings = self.world.take().map(|mut world| world.take_warnings());
        self.note(warnings.unwrap_or_default());
    }

    /// Keeps one warning for each place in the rules.
    pub fn note(&mut self, warnings: Vec<Diagnostic>) {
        for new in warnings {
            let is_same = |old: &Diagnostic| {
                old.place() == new.place()
                    && (new.place().is_some() || old.message() == new.message())
            };
            if !self.warnings.iter().any(is_same) {
                self.warnings.push(new);
            }
        }
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let warnings = self.world.as_mut().map(World::take_warnings);
        self.note(warnings.unwrap_or_default());
        std::mem::take(&mut self.warnings)
    }

    pub fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        let cells = |roster: &Roster, twins: &[usize]| -> Vec<(String, Value)> {
            let columns = twins.iter().map(|&at| &roster.columns()[at]);
            columns
                .filter_map(|c| Some((c.name.clone(), c.cells[entrant.index()].clone()?)))
                .collect()
        };
        let twins = self.roster.twins(column)?;
        let old = cells(&self.roster, &twins);
        self.roster.set_stat(entrant, column, value)?;
        // The battle predicates hold the roster that they were made with.
        let is_held = self.called[1].load(Relaxed) && self.roster.is_fight_stat(column);
        self.is_stale |= self.roster.is_fight_stat(column);
        if is_held || old.iter().any(|cell| cell.1.as_number().is_none()) {
            self.reset();
        }
        let (Some(world), name) = (&mut self.world, self.roster.name(entrant)) else {
            return Ok(());
        };
        for (column, value) in old {
            world.remove("stat/3", (name, column, value))?;
        }
        let new = cells(&self.roster, &twins).into_iter();
        world.extend("stat/3", new.map(|(column, value)| (name, column, value)))
    }

    /// The type chart, if the rules have asked about it.
    pub fn chart(&self) -> Option<Chart> {
        let is_used = self.called.iter().any(|called| called.load(Relaxed));
        self.roster.typed().ok().filter(|_| is_used).map(|facts| facts.chart().clone())
    }

    /// Adds to an error about a pair the blank cell that may be its cause.
    pub fn blame_blanks(&self, pair: [usize; 2], error: Diagnostic) -> Diagnostic {
        let read = slips::stats_read(self.loader.sources());
        let columns = self.roster.columns().iter().filter(|column| read.contains(&column.name));
        let mut cells = columns.flat_map(|column| pair.map(|entrant| (column, entrant)));
        let Some((column, entrant)) = cells.find(|(column, at)| column.number(*at).is_none())
        else {
            return error;
        };
        let (name, heading) = (&self.roster.names()[entrant], &column.heading);
        error.note(match &column.cells[entrant] {
            Some(Value::Symbol(text)) => {
                format!("the `{heading}` of `{name}` is `{text}`, not a number")
            }
            _ => format!("the `{heading}` of `{name}` is blank"),
        })
    }
}
