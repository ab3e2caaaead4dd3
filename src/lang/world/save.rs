//! A world's state apart from its rules: saved as RON, restored, or moved to edited rules.
//!
//! The state is what the host added to and removed from the program's timeless facts, the waiting
//! events, and the ticks that are kept. Everything else is derived again.

use super::{Moment, World};
use crate::lang::program::Program;
use crate::lang::rule::RelationId;
use crate::lang::store::{Index, Relation, Word};
use crate::term::{Span, read_goal, read_ron};
use crate::{Diagnostic, Error, Result, Source, Value};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename = "World")]
struct Saved {
    version: u32,
    /// How many ticks have been played.
    ticks: u64,
    seed: u64,
    relations: Vec<SavedRelation>,
}

/// Each row is a list in the rule language, `[hall, 2]`, which keeps every kind of value apart.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedRelation {
    name: String,
    arity: usize,
    timed: bool,
    /// Inserted facts, or for a timed relation the waiting events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    added: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<String>,
    /// The latest tick first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    past: Vec<SavedMoment>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedMoment {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    facts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    given: Vec<String>,
}

impl SavedRelation {
    fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && self.past.iter().all(|m| m.facts.is_empty())
    }
}

/// Enough of any version to tell which it is.
#[derive(Deserialize)]
#[serde(rename = "World")]
struct Versioned {
    version: u32,
}

impl World {
    /// The state as versioned RON, with the seed but without the rules or the other settings.
    /// Equal states give equal text.
    pub fn save(&self) -> String {
        let config = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ");
        ron::ser::to_string_pretty(&self.state(), config)
            .expect("numbers and strings always serialise")
            + "\n"
    }

    /// A world that goes on exactly as the saved one would have under these rules.
    /// It is an error if the save holds facts for which the rules have no place.
    ///
    /// ```
    /// use ludolog::lang::{Program, World};
    ///
    /// let program = Program::compile("age[0](0). age[n](A + 1) :- age[n-1](A).")?;
    /// let mut world = World::new(&program);
    /// world.step()?;
    /// let mut restored = World::restore(&program, world.save())?;
    /// restored.step()?;
    /// assert_eq!(restored.facts::<u32>("age")?.next().transpose()?, Some(1));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn restore(program: &Program, saved: impl Into<Source>) -> Result<Self> {
        let source = saved.into();
        let place = |text: &str| {
            source.text().find(text).map_or(Span::default(), |at| Span::new(at, at + text.len()))
        };
        let damaged = |error: Error| error.note("this is not a whole saved world");
        let Versioned { version } = read_ron(&source).map_err(damaged)?;
        if version != VERSION {
            let message =
                format!("this world was saved in format {version}, and only {VERSION} is known");
            return Err(source.error(place("version"), message).help("use a newer ludolog").into());
        }
        let saved: Saved = read_ron(&source).map_err(damaged)?;
        if saved.ticks > i64::MAX as u64 / 2 {
            return Err(source.error(place("ticks"), "no world has played this many ticks").into());
        }
        let mut seen = std::collections::HashSet::new();
        for SavedRelation { name, arity, past, .. } in &saved.relations {
            let fault = match seen.insert((name, arity)) {
                false => "is saved twice",
                true if past.len() as u64 > saved.ticks => "has more ticks than were played",
                true => continue,
            };
            let message = format!("`{name}/{arity}` {fault}");
            return Err(source.error(place(&format!("{name:?}")), message).into());
        }
        let mut world = Self::new(program);
        let strays = world.load(&saved).map_err(|(text, error)| error.at(&source, place(&text)))?;
        let refuse = |stray: &SavedRelation| {
            let (name, tick) = (&stray.name, if stray.timed { "[n]" } else { "" });
            let message =
                format!("the rules have no place for the saved `{name}{tick}/{}`", stray.arity);
            let fix =
                format!("to open it all the same, add `:- dynamic {name}{tick}/{}.`", stray.arity);
            source.error(place(&format!("{name:?}")), message).help(fix)
        };
        Error::check(strays.into_iter().map(refuse).collect()).map(|_| world)
    }

    /// Goes on under edited rules, with the same inserted facts, ticks and settings.
    ///
    /// The latest tick stays as it was played, and the new rules apply from the next. Facts of a
    /// relation that is gone are dropped with a [warning](Self::take_warnings). Ticks that the old
    /// rules did not keep read as empty.
    pub fn set_program(&mut self, program: &Program) -> Result<()> {
        let (mut world, saved) = (Self::new(program), self.state());
        world.settings = self.settings.clone();
        let strays = world.load(&saved).map_err(|(_, error)| error)?;
        world.notes.warnings = self.take_warnings();
        world.notes.warnings.extend(strays.into_iter().map(
            |SavedRelation { name, arity, .. }| {
                Diagnostic::warning(format!(
                    "the new rules have no place for `{name}/{arity}`; its facts are dropped"
                ))
            },
        ));
        *self = world;
        Ok(())
    }

    fn state(&self) -> Saved {
        let describe = |(id, relation): (RelationId, &crate::lang::Signature)| {
            let text = |rows: Arc<Index>| {
                let mut rows = self.sorted::<()>(id, rows);
                std::iter::from_fn(|| Some(Value::List(rows.next_row()?.into()).to_string()))
                    .collect()
            };
            let (given, stated) = (&self.given[id], &self.program.0.given[id]);
            let moment = |m: &Moment| SavedMoment {
                facts: text(m.table.rows().clone()),
                given: text(m.given.clone()),
            };
            let saved = SavedRelation {
                name: relation.name().to_owned(),
                arity: relation.arity,
                timed: relation.is_timed(),
                added: text(given.without(stated).into()),
                removed: text(stated.without(given).into()),
                past: self.past[id].iter().map(moment).collect(),
            };
            (relation.is_timed() || !saved.is_empty()).then_some(saved)
        };
        let mut relations: Vec<_> = self.catalog().named().filter_map(describe).collect();
        relations.sort_by(|a, b| (&a.name, a.arity).cmp(&(&b.name, b.arity)));
        Saved { version: VERSION, ticks: self.played, seed: self.settings.seed, relations }
    }

    /// Puts a state into a new world. Gives the relations that have facts but no place in it, or
    /// an error with the text of the row that caused it.
    fn load<'s>(&mut self, saved: &'s Saved) -> Result<Vec<&'s SavedRelation>, (String, Error)> {
        (self.played, self.settings.seed) = (saved.ticks, saved.seed);
        let mut strays = Vec::new();
        for relation in &saved.relations {
            let id = self.catalog().find(&relation.name, relation.arity);
            let Some(id) =
                id.filter(|&id| self.catalog().relations[id].is_timed() == relation.timed)
            else {
                strays.extend((!relation.is_empty()).then_some(relation));
                continue;
            };
            let (added, removed) =
                (self.read_rows(id, &relation.added)?, self.read_rows(id, &relation.removed)?);
            let given = self.given_mut(id);
            *given = given.without(&removed);
            given.absorb(&added);
            for SavedMoment { facts, given } in relation.past.iter().filter(|_| relation.timed) {
                let table = Relation::new(self.read_rows(id, facts)?);
                let given = self.read_rows(id, given)?.into();
                self.past[id].push_back(Moment { table, given });
            }
        }
        self.show_latest();
        Ok(strays)
    }

    fn read_rows(&mut self, id: RelationId, rows: &[String]) -> Result<Index, (String, Error)> {
        let relation = self.catalog().relations[id].clone();
        let (mut index, mut words) = (relation.empty(), Vec::<Word>::new());
        for text in rows {
            let source = Source::from(text.as_str());
            let row = read_goal(&source).and_then(|term| term.to_value(&source)).ok();
            let unreadable = || Error::input(format!("this is not a row of `{relation}`"));
            let row = row.as_ref().and_then(Value::as_list).ok_or_else(unreadable);
            words.clear();
            row.and_then(|row| self.import(relation.name(), relation.arity, row, &mut words))
                .map_err(|error| (format!("{text:?}"), error))?;
            index.insert(&words);
        }
        Ok(index)
    }
}
