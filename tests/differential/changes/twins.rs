//! Two worlds that are told the same things. One follows its changes, and the other never does.

use crate::harness::{Tally, Verdict, rows, same};
use crate::model::generate::pick;
use crate::model::tree::Row;
use fastrand::Rng;
use ludolog::lang::{Cancel, Optimisation, Program, Settings, World};
use ludolog::{ErrorKind, Result, Value};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::time::Duration;

pub struct Twins<'a> {
    /// The same rules, compiled twice.
    programs: [Program; 2],
    worlds: [World; 2],
    snapshots: Vec<[World; 2]>,
    rng: Rng,
    /// Makes a row that the host might give, with its relation.
    row: &'a dyn Fn(&mut Rng) -> (String, Row),
    inserted: Vec<(String, Row)>,
    /// Whether the rules have outgrown the limits, after which nothing is compared.
    runaway: bool,
}

impl<'a> Twins<'a> {
    /// With `insist`, every change is followed, however small the world is.
    pub fn new(
        programs: [Program; 2],
        mut rng: Rng,
        row: &'a dyn Fn(&mut Rng) -> (String, Row),
        insist: bool,
    ) -> Self {
        let mut settings = Settings::default();
        (settings.max_rounds, settings.max_facts, settings.max_memory) = (500, 30_000, 1 << 23);
        // Inserted rows can give `between` a range without end.
        settings.max_time = Some(Duration::from_secs(5));
        (settings.lenient, settings.history) = (rng.bool(), rng.usize(..2));
        let mut worlds = [0, 1].map(|_| World::new(&programs[0]));
        worlds.iter_mut().for_each(|world| *world.settings_mut() = settings.clone());
        let disabled = &mut worlds[0].settings_mut().disabled;
        disabled.extend(insist.then_some(Optimisation::SmallJobsInline));
        disabled.extend((rng.u8(..3) == 0).then_some(Optimisation::Summaries));
        worlds[1].settings_mut().disabled.push(Optimisation::Updates);
        Self {
            programs,
            worlds,
            snapshots: Vec::new(),
            rng,
            row,
            inserted: Vec::new(),
            runaway: false,
        }
    }

    /// Gives the worlds some rows, and then does so many random things to them.
    pub fn play(mut self, rows: usize, turns: usize, tally: &mut Tally) -> Verdict {
        (0..rows).try_for_each(|_| self.insert(1))?;
        let mut last = 0;
        for turn in 0..turns {
            let acted = self.act(tally).and_then(|()| self.compare());
            if self.runaway {
                return Ok(());
            }
            acted.map_err(|error| format!("{error}\nin turn {turn}"))?;
            tally.add("changed", std::mem::replace(&mut last, self.worlds[0].checksum()) != last);
        }
        tally.add("finished", true);
        tally.add("less work", self.worlds[0].work() < self.worlds[1].work());
        Ok(())
    }

    /// Does the same to both, and holds the outcomes equal.
    fn both<T: PartialEq + Debug>(
        &mut self,
        what: &str,
        work: impl Fn(&mut World) -> Result<T>,
    ) -> Verdict<Option<T>> {
        let [ours, plain] = self.worlds.each_mut().map(work);
        self.runaway |= plain.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit);
        let [ours, plain] = [ours, plain].map(|outcome| outcome.map_err(|error| error.to_string()));
        // Where values grow without end, either world may be the first to run out of these.
        let is_spent = |error: &String| error.contains("max_time") || error.contains("max_memory");
        self.runaway |= ours.as_ref().is_err_and(is_spent);
        same(what, &ours, &plain).map(|()| ours.ok())
    }

    fn insert(&mut self, most: usize) -> Verdict {
        let (name, first) = (self.row)(&mut self.rng);
        let more = (1..most).map(|_| (self.row)(&mut self.rng)).filter(|(other, _)| *other == name);
        let all: Vec<_> = more.map(|(_, row)| row).chain([first]).collect();
        self.inserted.extend(all.iter().map(|row| (name.clone(), row.clone())));
        self.both("insert", |world| world.extend(&name, &all)).map(drop)
    }

    fn act(&mut self, tally: &mut Tally) -> Verdict {
        for _ in 0..self.rng.usize(1..5) {
            let (name, row) = match self.rng.usize(..2 * self.inserted.len().max(1)) {
                at if at < self.inserted.len() => self.inserted.swap_remove(at),
                _ => (self.row)(&mut self.rng),
            };
            match self.rng.u32(..60) {
                0 if row.len() < 2 => _ = self.both("clear", |world| world.clear(&name))?,
                1 => self.insert(30)?,
                2..28 => {
                    self.inserted.push((name, row));
                    self.insert(1)?;
                }
                _ => tally.add(
                    "removed",
                    self.both("remove", |world| world.remove(&name, &row))? == Some(true),
                ),
            }
        }
        let (program, seed) = (pick(&mut self.rng, &self.programs), self.rng.u64(..3));
        match self.rng.u32(..24) {
            0..3 => self.snapshots.push(self.worlds.clone()),
            3 | 4 if !self.snapshots.is_empty() => {
                self.worlds = pick(&mut self.rng, &self.snapshots);
                tally.add("rollback", true);
            }
            5 => {
                let (saved, sum) = (self.worlds[0].save(), self.worlds[0].checksum());
                for world in &mut self.worlds {
                    let settings = world.settings().clone();
                    *world = World::restore(&program, &saved)?;
                    *world.settings_mut() = settings;
                }
                same("checksum: after a restore", self.worlds[0].checksum(), sum)?;
                tally.add("restore", true);
            }
            6 => tally.add(
                "new rules",
                self.both("new rules", |world| world.set_program(&program))?.is_some(),
            ),
            7 | 8 => self.stumble(tally)?,
            9 => self.worlds.iter_mut().for_each(|world| world.settings_mut().seed = seed),
            10 => {
                // Enough unused values that the next question reclaims them.
                let (name, mut row) = (self.row)(&mut self.rng);
                row.iter_mut()
                    .take(1)
                    .for_each(|value| *value = Value::from(seed.to_string().repeat(300_000)));
                self.both("litter", |world| world.holds(&name, &row))?;
            }
            _ => {}
        }
        if self.rng.u8(..4) > 0 && self.both("step", World::step)?.is_none() {
            // Whatever broke the rules would break them again.
            self.worlds.iter_mut().for_each(|world| world.settings_mut().lenient = true);
        }
        Ok(())
    }

    /// Tries a step that is likely to fail halfway, and goes back to before it if it does not.
    fn stumble(&mut self, tally: &mut Tally) -> Verdict {
        let (world, cancel) = (&mut self.worlds[0], Cancel::default());
        let (mut before, settings) = (world.clone(), world.settings().clone());
        cancel.cancel();
        match self.rng.u32(..3) {
            0 => world.settings_mut().cancel = Some(cancel),
            _ => world.settings_mut().max_facts = self.rng.u64(..4),
        }
        if world.step().is_ok() {
            *world = before;
            return Ok(());
        }
        *world.settings_mut() = settings;
        tally.add("failed step", true);
        same("checksum: after a failed step", world.checksum(), before.checksum())?;
        same("save: after a failed step", world.save(), before.save())?;
        // It may have derived timeless relations, whose warnings the other world has yet to meet.
        self.both("evaluate", World::evaluate).map(drop)
    }

    /// Reads some of the relations, so that the others gather a backlog.
    fn compare(&mut self) -> Verdict {
        let all = self.rng.u8(..3) == 0;
        for relation in self.programs[0].clone().relations() {
            let name = relation.to_string();
            if relation.is_timed() {
                self.both(&format!("appeared: {name}"), |world| {
                    world.appeared::<Row>(&name)?.into_vec()
                })?;
                self.both(&format!("vanished: {name}"), |world| {
                    world.vanished::<Row>(&name)?.into_vec()
                })?;
            } else if !all && self.rng.u8(..3) > 0 {
                continue;
            }
            // Unsorted first, since sorting joins the layers.
            let unsorted = self.both(&format!("rows: {name}"), |world| {
                let handle = world.program().handle(&name)?;
                let rows = world.relation(&handle)?.rows()?;
                Ok((
                    rows.len(),
                    rows.iter().map(|row| row.read()).collect::<Result<BTreeSet<Row>>>()?,
                ))
            })?;
            if all && let Some((count, unsorted)) = unsorted {
                let sorted = rows(&mut self.worlds[0], &name)?;
                same(
                    &format!("facts: {name}"),
                    (count, Vec::from_iter(unsorted)),
                    (sorted.len(), sorted),
                )?;
            }
        }
        self.both("checksum", |world| Ok(world.checksum()))?;
        if all {
            same("differences", self.worlds[0].differences(&self.worlds[1]), Vec::new())?;
        }
        // Which values a warning quotes depends on nothing but the facts, so the whole text is the same.
        self.both("warnings", |world| {
            let warnings =
                world.take_warnings().into_iter().filter(|w| w.message().contains("has no result"));
            Ok(warnings.map(|warning| warning.to_string()).collect::<BTreeSet<_>>())
        })
        .map(drop)
    }
}
