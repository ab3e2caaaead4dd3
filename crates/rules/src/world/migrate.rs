//! Fits a world's state to rules that have gained columns or state since it was saved.

use super::World;
use super::history::PastTick;
use crate::catalog::{Catalog, Role, Signature};
use crate::convert::same_name;
use crate::program::Program;
use crate::rule::RelationId;
use crate::store::{Relation, Word};
use crate::{Diagnostic, Result};

/// How a saved relation's facts go to the relation that takes them over.
pub(super) struct Migration {
    pub id: RelationId,
    /// Where each of its columns comes from, unless they are the saved ones in order.
    columns: Option<Vec<Origin>>,
    /// Present if the new columns might be others.
    pub doubt: Option<Diagnostic>,
}

#[derive(Clone, Copy)]
enum Origin {
    Saved(usize),
    Default(Word),
}

impl Migration {
    /// The relation of this name and arity, or else a wider one that the save does not have and
    /// whose new columns have defaults. `names` are those of the saved columns, if they are known.
    pub fn of(
        catalog: &Catalog,
        (name, arity): (&str, usize),
        names: &[String],
        is_saved: impl Fn(&Signature) -> bool,
    ) -> Option<Self> {
        if let Some(id) = catalog.find(name, arity) {
            let places = by_name(&catalog.relations[id], names);
            let columns = places.and_then(|places| origins(&catalog.relations[id], places));
            return Some(Self { id, columns, doubt: None });
        }
        let mut wider = catalog.declared(name).filter(|own| own.arity > arity && !is_saved(own));
        let own = wider.next().filter(|_| wider.next().is_none())?;
        let (places, doubt) = match by_name(own, names) {
            Some(places) => (places, None),
            None => by_default(own, arity),
        };
        Some(Self {
            id: catalog.find(name, own.arity)?,
            columns: Some(origins(own, places)?),
            doubt,
        })
    }

    /// Turns a saved row, or the key of one, into the first `width` columns of its relation. One that
    /// is too short or too long stays as it is.
    pub fn rearrange(&self, row: &mut Vec<Word>, width: usize) {
        let Some(columns) = self.columns.as_ref().map(|columns| &columns[..width]) else { return };
        let saved = columns.iter().filter(|origin| matches!(origin, Origin::Saved(_))).count();
        let word = |origin: &Origin| match *origin {
            Origin::Saved(at) => row.get(at).copied(),
            Origin::Default(word) => Some(word),
        };
        if let Some(words) = columns.iter().map(word).collect::<Option<_>>()
            && saved == row.len()
        {
            *row = words;
        }
    }
}

/// For each column its place among the saved ones, if every saved name is still there.
fn by_name(own: &Signature, names: &[String]) -> Option<Vec<Option<usize>>> {
    let place = |column| names.iter().position(|name| same_name(name, column));
    let places: Vec<_> = own.columns().map(place).collect();
    (!names.is_empty() && places.iter().flatten().count() == names.len()).then_some(places)
}

/// The same without names: the new columns are the last of those that have a default.
fn by_default(own: &Signature, arity: usize) -> (Vec<Option<usize>>, Option<Diagnostic>) {
    let optional = (0..own.arity).filter(|&at| own.columns[at].fallback().is_some());
    let optional: Vec<_> = optional.collect();
    let new = &optional[optional.len().saturating_sub(own.arity - arity)..];
    let mut saved = 0..arity;
    let place = |at: usize| if new.contains(&at) { None } else { saved.next() };
    let doubt = (optional.len() > new.len()).then(|| {
        let names: Vec<_> = new.iter().map(|&at| &*own.columns[at].name).collect();
        let message = format!("`{own}` is taken to have gained `{}`", names.join("` and `"));
        Diagnostic::warning(message).note("the saved columns have other names, or none")
    });
    ((0..own.arity).map(place).collect(), doubt)
}

fn origins(own: &Signature, places: Vec<Option<usize>>) -> Option<Vec<Origin>> {
    let origin = |(at, place): (usize, Option<usize>)| {
        place.map(Origin::Saved).or_else(|| own.columns[at].fallback().map(Origin::Default))
    };
    places.into_iter().enumerate().map(origin).collect()
}

/// Whether a warning has its place in the declaration of a state, or in one of the rules for it.
fn is_about(program: &Program, state: RelationId, warning: &Diagnostic) -> bool {
    let relations = &program.0.catalog.relations;
    let rules = program.0.strata.iter().flat_map(|stratum| &stratum.rules).filter(|rule| {
        let head = rule.head.relation;
        head == state || matches!(relations[head].role, Role::Part(id) if id == state)
    });
    let mut places = rules.map(|rule| (rule.clause.source.name(), rule.clause.span));
    warning
        .reading_order()
        .is_some_and(|(file, at)| places.any(|it| it.0 == file && it.1.to(at) == it.1))
}

impl World {
    /// Gives the latest tick what the `new` states would hold at a tick 0 in which all other state
    /// is as it is now.
    pub(super) fn start_new_state(&mut self, new: &[RelationId]) -> Result<()> {
        if new.is_empty() || self.history.played == 0 {
            return Ok(());
        }
        let (program, mut start) = (self.program.clone(), self.first_tick_with(new)?);
        let concerns = |warning: &Diagnostic| new.iter().any(|&id| is_about(&program, id, warning));
        self.notes.warnings.extend(start.take_warnings().into_iter().filter(concerns));
        for &id in new {
            let (relation, mut words) = (&program.0.catalog.relations[id], Vec::new());
            start.tables[id].rows().for_each_row(|row| words.extend_from_slice(row));
            for word in &mut words {
                *word = self.values.import(&start.values.export(*word))?;
            }
            let has_default = relation.value_column().is_some_and(|it| it.fallback().is_some());
            if words.is_empty() && !has_default {
                let (source, span) = relation.declared_at.as_ref().expect("a state is declared");
                let warning =
                    source.warning(*span, format!("`{relation}` is new, and starts empty"));
                let fix = format!(
                    "if it should not, add it together with its rules for `{}[0]`",
                    relation.name
                );
                self.notes.warnings.push(warning.help(fix));
            }
            let mut rows = relation.empty();
            rows.extend(&words);
            let (table, given) = (Relation::new(rows), program.0.given[id].clone());
            self.history.push_latest(id, PastTick::new(table, given, None), usize::MAX);
        }
        self.show_latest();
        Ok(())
    }

    /// A world at tick 0, in which the host has held every state but the `new` ones to what it is here.
    fn first_tick_with(&self, new: &[RelationId]) -> Result<Self> {
        let (catalog, mut before) = (self.catalog(), Self::new(&self.program));
        (before.values, before.settings) = (self.values.clone(), self.settings.clone());
        // This tick was never played, so what the old state breaks in it stops nothing.
        (before.settings.lenient, before.settings.strict) = (true, false);
        // Its words have to stay those of this world.
        before.collect_at = usize::MAX;
        before.notes.warnings.clear();
        let mut old = Vec::new();
        for (id, relation) in catalog.saved() {
            if !relation.is_timed() {
                *before.given_mut(id) = (*self.given[id]).clone();
            } else if relation.is_state() && !new.contains(&id) {
                self.tables[id].rows().for_each_row(|row| before.add_rows(id, row));
                old.push((id, relation.key.unwrap_or(relation.arity)));
            }
        }
        // Tick 0 also writes facts that have gone since. Each round takes those away.
        loop {
            let (mut start, mut settled) = (before.clone(), true);
            start.step()?;
            before.values = start.values.clone();
            for &(id, key) in &old {
                start.tables[id].rows().without(self.tables[id].rows()).for_each_row(|row| {
                    settled &= !before.writes.remove(id, &row[..key]);
                });
            }
            if settled {
                return Ok(start);
            }
        }
    }
}
