//! A world's state apart from its rules: saved as RON, restored, or moved to edited rules.
//!
//! The state is what the host added to and removed from the program's timeless facts, the waiting
//! events, and the ticks that are kept. Everything else is derived again.

use super::World;
use super::history::PastTick;
use super::incoming::HostRows;
use super::migrate::Migration;
use super::verify::clashes;
use crate::Signature;
use crate::program::Program;
use crate::rule::RelationId;
use crate::store::{Index, Relation, Word};
use crate::term::{Span, read_goal, read_ron};
use crate::{Diagnostic, Error, Result, Source, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Version 2 adds what waits for a state, and says which relations can be dropped without loss.
/// Version 3 adds the names of columns, where some have defaults. A save without them is of version 2.
const VERSION: u32 = 3;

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    columns: Vec<String>,
    timed: bool,
    /// Whether rules derived all its facts and no later tick reads them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    spare: bool,
    /// Inserted facts, or for a timed relation the waiting events or edits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    added: Vec<String>,
    /// Stated facts that were removed, or for a state the keys that are waiting to be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<String>,
    /// For a state, a table's rows that are waiting to be written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    written: Vec<String>,
    /// The latest tick first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    past: Vec<SavedTick>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTick {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    facts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    given: Vec<String>,
}

impl SavedRelation {
    fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && self.written.is_empty()
            && self.past.iter().all(|m| m.facts.is_empty())
    }
}

/// Enough of any version to tell which it is.
#[derive(Deserialize)]
#[serde(rename = "World")]
struct Versioned {
    version: u32,
}

/// The saved relations that have facts but no place in a world, and the states that a save lacks.
type Unmatched<'s> = (Vec<&'s SavedRelation>, Vec<RelationId>);

impl World {
    /// The state as versioned RON, with the seed but without the rules or the other settings.
    /// Equal states give equal text.
    pub fn save(&self) -> String {
        let config = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ");
        // With defaults on both sides, only names can tell which column later rules have added.
        let has_default = |own: &Signature| own.columns.iter().any(|it| it.fallback().is_some());
        ron::ser::to_string_pretty(&self.state(has_default), config)
            .expect("numbers and strings always serialise")
            + "\n"
    }

    /// A world that goes on exactly as the saved one would have under these rules.
    ///
    /// The rules may be newer than the save. New state starts from its rules for tick 0, which read
    /// the other state as it stands, and a new column from its default.
    ///
    /// A saved relation for which the rules have no place is dropped with a
    /// [warning](Self::take_warnings) if rules derived it and no later tick read it. To lose any
    /// other is an error, as is any loss from a save of version 1, which does not say which is which.
    ///
    /// ```
    /// use ludolog_rules::{Program, World};
    ///
    /// let program = Program::compile("age[0](0). age[n](A + 1) :- age[n-1](A).")?;
    /// let mut world = World::new(&program);
    /// world.step()?;
    /// let mut restored = World::restore(&program, world.save())?;
    /// restored.step()?;
    /// assert_eq!(restored.facts::<u32>("age")?.next().transpose()?, Some(1));
    /// # Ok::<(), ludolog_rules::Error>(())
    /// ```
    pub fn restore(program: &Program, saved: impl Into<Source>) -> Result<Self> {
        Self::open(program, &saved.into(), false)
    }

    /// As [`restore`](Self::restore), but whatever the rules have no place for is dropped with a warning.
    pub fn restore_dropping(program: &Program, saved: impl Into<Source>) -> Result<Self> {
        Self::open(program, &saved.into(), true)
    }

    fn open(program: &Program, source: &Source, dropping: bool) -> Result<Self> {
        let place = |text: &str| {
            source.text().find(text).map_or(Span::default(), |at| Span::new(at, at + text.len()))
        };
        let damaged = |error: Error| error.note("this is not a whole saved world");
        let Versioned { version } = read_ron(source).map_err(damaged)?;
        if !(1..=VERSION).contains(&version) {
            let message = format!(
                "this world was saved in format {version}, and only those up to {VERSION} are known"
            );
            return Err(source.error(place("version"), message).help("use a newer ludolog").into());
        }
        let saved: Saved = read_ron(source).map_err(damaged)?;
        if saved.ticks > i64::MAX as u64 / 2 {
            return Err(source.error(place("ticks"), "no world has played this many ticks").into());
        }
        let mut seen = std::collections::HashSet::new();
        for SavedRelation { name, arity, columns, past, .. } in &saved.relations {
            let fault = match seen.insert((name, arity)) {
                false => "is saved twice",
                true if ![0, *arity].contains(&columns.len()) => "has another number of columns",
                true if past.len() as u64 > saved.ticks => "has more ticks than were played",
                true => continue,
            };
            let message = format!("`{name}/{arity}` {fault}");
            return Err(source.error(place(&format!("{name:?}")), message).into());
        }
        let mut world = Self::new(program);
        let (strays, new) =
            world.load(&saved).map_err(|(text, error)| error.at(source, place(&text)))?;
        let refuse = |stray: &SavedRelation| {
            let (name, tick) = (&stray.name, if stray.timed { "[n]" } else { "" });
            let message =
                format!("the rules have no place for the saved `{name}{tick}/{}`", stray.arity);
            let place = place(&format!("{name:?}"));
            if dropping || (stray.spare && version > 1) {
                return source.warning(place, message + ", so its facts are dropped");
            }
            let fix = match program.0.catalog.declared(name).find(|own| own.arity > stray.arity) {
                Some(own) => format!("to keep it, give each new column of `{own}` a default"),
                None => format!("to keep it, add `:- dynamic {name}{tick}/{}.`", stray.arity),
            };
            source
                .error(place, message)
                .help(fix)
                .note("`World::restore_dropping` opens the save without it")
        };
        world.notes.warnings.extend(Error::check(strays.into_iter().map(refuse).collect())?);
        world.start_new_state(&new).map(|()| world)
    }

    /// Goes on under edited rules, with the same inserted facts, ticks and settings.
    ///
    /// The latest tick stays as it was played, and the new rules apply from the next. New state and
    /// new columns start as they do in [`restore`](Self::restore). Facts of a
    /// relation that is gone are dropped with a [warning](Self::take_warnings). Ticks that the old
    /// rules did not keep read as empty.
    pub fn set_program(&mut self, program: &Program) -> Result<()> {
        let (mut world, saved) = (Self::new(program), self.state(|_| true));
        world.settings = self.settings.clone();
        let (strays, new) = world.load(&saved).map_err(|(_, error)| error)?;
        world.start_new_state(&new)?;
        let old: Vec<_> = self.program.0.warnings.iter().map(Diagnostic::to_string).collect();
        world.notes.warnings.retain(|warning| !old.contains(&warning.to_string()));
        world.notes.warnings.splice(..0, self.take_warnings());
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

    /// The state, with the names of the columns of each relation that is `named`.
    fn state(&self, named: impl Fn(&Signature) -> bool) -> Saved {
        let describe = |(id, relation): (RelationId, &Signature)| {
            let text = |rows: Arc<Index>| {
                let mut rows = self.sorted::<()>(id, rows);
                std::iter::from_fn(|| Some(Value::List(rows.next_row()?.into()).to_string()))
                    .collect()
            };
            let (given, stated) = (&self.given[id], &self.program.0.given[id]);
            let past = |m: &PastTick| SavedTick {
                facts: text(m.table.rows().clone()),
                given: text(m.given.clone()),
            };
            let mut saved = SavedRelation {
                name: relation.name().to_owned(),
                arity: relation.arity,
                columns: relation
                    .columns()
                    .filter(|_| named(relation))
                    .map(str::to_owned)
                    .collect(),
                timed: relation.is_timed(),
                spare: relation.is_timed()
                    && relation.lag == 0
                    && given.is_empty()
                    && self.history.of(id).iter().all(|past| past.given.is_empty()),
                added: text(given.without(stated).into()),
                removed: text(stated.without(given).into()),
                written: relation
                    .parts()
                    .map_or(Vec::new(), |parts| text(self.given[parts.written].clone())),
                past: self.history.of(id).iter().map(past).collect(),
            };
            let list =
                |words: &[Word]| Value::list(words.iter().map(|&word| self.values.export(word)));
            let edits = self.writes.of(id);
            let edits: BTreeMap<_, _> = edits.map(|(key, row)| (list(key), row)).collect();
            for (key, row) in edits {
                match row {
                    Some(row) => saved.added.push(list(&row[..relation.arity]).to_string()),
                    None => saved.removed.push(key.to_string()),
                }
            }
            (relation.is_timed() || !saved.is_empty()).then_some(saved)
        };
        let mut relations: Vec<_> = self.catalog().saved().filter_map(describe).collect();
        relations.sort_by(|a, b| (&a.name, a.arity).cmp(&(&b.name, b.arity)));
        let version = if relations.iter().all(|it| it.columns.is_empty()) { 2 } else { VERSION };
        Saved { version, ticks: self.history.played, seed: self.settings.seed, relations }
    }

    /// Puts a state into a new world. An error comes with the text of the row that caused it.
    fn load<'s>(&mut self, saved: &'s Saved) -> Result<Unmatched<'s>, (String, Error)> {
        (self.history.played, self.settings.seed) = (saved.ticks, saved.seed);
        let states = self.catalog().named().filter(|(_, own)| own.is_state());
        let (mut strays, mut new) = (Vec::new(), Vec::from_iter(states.map(|(id, _)| id)));
        let is_saved = |own: &Signature| {
            saved.relations.iter().any(|it| (&*it.name, it.arity) == (own.name(), own.arity))
        };
        for relation in &saved.relations {
            let SavedRelation { name, arity, columns, .. } = relation;
            let migration = Migration::of(self.catalog(), (name, *arity), columns, is_saved);
            let fits = |own: &Signature| {
                own.is_timed() == relation.timed && !(relation.timed && own.called().is_some())
            };
            let Some(migration) =
                &migration.filter(|migration| fits(&self.catalog().relations[migration.id]))
            else {
                strays.extend((!relation.is_empty()).then_some(relation));
                continue;
            };
            let (id, own) = (migration.id, self.catalog().relations[migration.id].clone());
            new.retain(|&other| other != id);
            self.notes.warnings.extend(migration.doubt.clone().filter(|_| !relation.is_empty()));
            if own.is_state() {
                let key = own.key.unwrap_or(own.arity);
                for text in &relation.removed {
                    let words = self.read_row(migration, key, text)?;
                    self.writes.remove(id, &words[..key]);
                }
            } else if !relation.timed {
                let removed = self.read_rows(migration, &relation.removed)?;
                let given = self.given_mut(id);
                *given = given.without(&removed);
            }
            self.given_mut(id);
            for text in &relation.added {
                let words = self.read_row(migration, own.arity, text)?;
                self.add_rows(id, &words);
            }
            let written = self.read_rows(migration, &relation.written)?;
            self.given_mut(own.parts().map_or(id, |parts| parts.written)).absorb(&written);
            for SavedTick { facts, given } in relation.past.iter().filter(|_| relation.timed) {
                let mut rows = self.read_rows(migration, facts)?;
                if own.omits_zero() {
                    let all = rows.clone();
                    all.for_each_row(|row| _ = own.omits(row) && rows.remove(row));
                }
                let table = Relation::new(rows);
                let latest = own.key.filter(|_| own.is_state() && self.history.of(id).is_empty());
                if let Some(rows) =
                    latest.and_then(|key| clashes(table.rows(), key, &self.values).pop())
                {
                    let facts =
                        [0, 1].map(|at| (rows[at].clone(), "is in the saved world".to_owned()));
                    return Err((
                        format!("{:?}", relation.name),
                        own.clash(facts, None, &self.values).into(),
                    ));
                }
                let given = self.read_rows(migration, given)?.into();
                self.history.push_earliest(id, PastTick::new(table, given, None));
            }
        }
        self.show_latest();
        Ok((strays, new))
    }

    fn read_rows(
        &mut self,
        migration: &Migration,
        rows: &[String],
    ) -> Result<Index, (String, Error)> {
        let relation = &self.catalog().relations[migration.id];
        let (mut index, arity) = (relation.empty(), relation.arity);
        for text in rows {
            index.insert(&self.read_row(migration, arity, text)?);
        }
        Ok(index)
    }

    /// The words of a relation's first `width` columns.
    fn read_row(
        &mut self,
        migration: &Migration,
        width: usize,
        text: &str,
    ) -> Result<Vec<Word>, (String, Error)> {
        let (program, source) = (self.program.clone(), Source::from(text));
        let (relation, mut row) = (&program.0.catalog.relations[migration.id], HostRows::default());
        let read = match read_goal(&source).and_then(|term| term.to_value(&source)) {
            Ok(Value::List(values)) => values
                .iter()
                .try_for_each(|value| self.values.import(value).map(|word| row.words.push(word)))
                .and_then(|()| {
                    migration.rearrange(&mut row.words, width);
                    self.admit(migration.id, relation.name(), width, &mut row)
                }),
            _ => Err(Error::input(format!("this is not a row of `{relation}`"))),
        };
        match read {
            Ok(None) => Ok(row.words),
            Ok(Some(misfit)) => Err((format!("{text:?}"), Error::input(misfit.message()))),
            Err(error) => Err((format!("{text:?}"), error)),
        }
    }
}
