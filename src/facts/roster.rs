//! The entrants of any game, with whatever columns their source has.

use super::columns::{self, Column, FIGHT_STATS, number_cell};
use super::names::Names;
use super::{Facts, MAX_STAT, SpeciesId, Stats};
use crate::table::snake_case;
use crate::{Diagnostic, Error, Result, Value};
use std::sync::Arc;

/// Named entrants, such as species, cards or ships, with a number or a text in each column.
///
/// Unlike [`Facts`], it needs only names. A column is known by its heading in lower snake case.
///
/// ```
/// let roster = ludolog::facts::Roster::parse("Ship,Top Speed,Class\nWasp,31,scout\nOx,12,hauler")?;
/// let wasp = roster.find("wasp")?;
/// assert_eq!(roster.stat(wasp, "top_speed"), Some(31.0));
/// assert_eq!(roster.tag(wasp, "class"), Some("scout"));
/// assert!(roster.facts().is_err(), "ships have no Hp or types");
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Roster {
    /// The heading of the names, if they come from a table.
    pub(super) heading: Option<String>,
    pub(super) names: Arc<Names>,
    pub(super) columns: Vec<Column>,
    /// With the stats as they were read; those of `columns` count.
    facts: Result<Facts>,
    /// The types and the chart. Without `facts`, its stats are stand-ins.
    typed: Result<Facts>,
    warnings: Vec<Diagnostic>,
}

impl Roster {
    /// Entrants with no columns. The names must be distinct.
    pub fn of_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut list = Names::new("entrant");
        for name in names {
            let twice = |_| Error::input(format!("`{}` is given twice", name.as_ref()));
            list.add(name.as_ref()).map_err(twice)?;
        }
        if list.list().is_empty() {
            return Err(Error::input("there are no entrants"));
        }
        let lacking = Err(Error::input("this roster has only names"));
        Ok(Self::new(None, list, Vec::new(), [lacking.clone(), lacking], Vec::new()))
    }

    /// Adds the standard columns that `facts` and `typed` imply.
    pub(super) fn new(
        heading: Option<String>,
        names: Names,
        mut columns: Vec<Column>,
        [facts, typed]: [Result<Facts>; 2],
        mut warnings: Vec<Diagnostic>,
    ) -> Self {
        let types = typed.iter().flat_map(|all| columns::of_types(all.species(), all.chart()));
        let stats = facts.iter().flat_map(|all| columns::of_stats(all.species()));
        let mut standard: Vec<_> = types.chain(stats).collect();
        standard.retain(|new| columns.iter().all(|column| column.name != new.name));
        standard.iter_mut().for_each(|column| column.implied |= heading.is_some());
        columns.splice(0..0, standard);
        if let Ok(facts) = &facts {
            warnings.splice(0..0, facts.warnings().iter().cloned());
        }
        Self { heading, names: Arc::new(names), columns, facts, typed, warnings }
    }

    /// The names, in file order. There is at least one.
    pub fn names(&self) -> &[String] {
        self.names.list()
    }

    /// The id of each entrant, in file order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = SpeciesId> + Clone + use<> {
        (0..self.names().len()).map(SpeciesId::new)
    }

    /// An entrant's name, as written.
    pub fn name(&self, entrant: SpeciesId) -> &str {
        &self.names()[entrant.index()]
    }

    /// The entrant of this name, in any case. The error suggests the nearest name.
    pub fn find(&self, name: &str) -> Result<SpeciesId> {
        self.names.find(name).map(SpeciesId::new)
    }

    /// The same as [`Self::find`], without the cost of explaining a failure.
    pub(crate) fn get(&self, name: &str) -> Option<SpeciesId> {
        self.names.get(name).map(SpeciesId::new)
    }

    /// The names of the columns.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// The number in an entrant's cell, if it holds one.
    pub fn stat(&self, entrant: SpeciesId, column: &str) -> Option<f64> {
        self.columns[self.position(column)?].number(entrant.index())
    }

    /// The text in an entrant's cell, if it holds any.
    pub fn tag(&self, entrant: SpeciesId, column: &str) -> Option<&str> {
        match self.columns[self.position(column)?].values(entrant.index()) {
            [Value::Symbol(text), ..] => Some(text),
            _ => None,
        }
    }

    /// Puts a number in an entrant's cell.
    pub fn set_stat(&mut self, entrant: SpeciesId, column: &str, value: f64) -> Result<()> {
        if !value.is_finite() {
            return Err(Error::input(format!("`{column}` cannot be {value}")));
        }
        for twin in self.twins(column)? {
            self.columns[twin].cells[entrant.index()] = Some(number_cell(value));
        }
        Ok(())
    }

    /// Puts a text in an entrant's cell. Types are fixed when a roster is read.
    pub(crate) fn set_tag(&mut self, entrant: SpeciesId, column: &str, text: &str) -> Result<()> {
        let (at, old) = (self.twins(column)?[0], self.tag(entrant, column));
        if self
            .typed
            .as_ref()
            .is_ok_and(|facts| old.is_some_and(|old| facts.chart().get_type(old).is_some()))
        {
            return Err(Error::input(format!(
                "`{column}` holds a type of the chart, which cannot change"
            )));
        }
        self.columns[at].cells[entrant.index()] = Some(text.into());
        Ok(())
    }

    /// The roster as the bundled fight sees it, or the reasons why it cannot.
    pub fn facts(&self) -> Result<Facts> {
        let facts = self.facts.clone()?;
        let stats = self.ids().map(|id| self.fight_stats(id)).collect::<Result<Vec<_>>>()?;
        Ok(facts.with_stats(&stats))
    }

    /// What was doubtful in the source.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The same roster under [the inverse chart](super::Chart::inverse).
    pub fn inverse(&self) -> Self {
        let [facts, typed] = [&self.facts, &self.typed].map(|f| f.clone().map(|f| f.inverse()));
        Self { facts, typed, ..self.clone() }
    }

    /// Facts with the right names, types and chart, whose stats must not be used.
    pub(crate) fn typed(&self) -> Result<Facts> {
        self.typed.clone()
    }

    /// The heading of the names, if they come from a table.
    pub(crate) fn heading(&self) -> Option<&str> {
        self.heading.as_deref()
    }

    /// What one entrant is called, and several: as `given` says, or else as the heading does.
    #[cfg(feature = "solver")]
    pub(crate) fn nouns(&self, given: Option<&str>) -> [String; 2] {
        let heading = snake_case(self.heading().unwrap_or_default());
        let words = heading.split('_').filter(|word| !["name", "names", "id"].contains(word));
        let one = match (given, Vec::from_iter(words).join(" ")) {
            (Some(given), _) => given.trim().to_owned(),
            (_, heading) if !heading.is_empty() => heading,
            _ if self.heading.is_none() && self.facts.is_ok() => "species".to_owned(),
            _ => "entrant".to_owned(),
        };
        if let Some((one, many)) = one.split_once('/') {
            return [one, many].map(str::to_owned);
        }
        let ends = |endings: &[&str]| endings.iter().any(|ending| one.ends_with(ending));
        let many = match () {
            () if ends(&["ss", "x", "ch", "sh", "hero"]) && !ends(&["mech"]) => format!("{one}es"),
            () if ends(&["s", "mon", "craft"]) => one.clone(),
            () if ends(&["y"]) && !ends(&["ay", "ey", "oy"]) => {
                format!("{}ies", &one[..one.len() - 1])
            }
            () => format!("{one}s"),
        };
        [one, many]
    }

    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column of this name or heading. The error suggests the nearest.
    pub(crate) fn column(&self, name: &str) -> Result<&Column> {
        self.position(name).map(|at| &self.columns[at]).ok_or_else(|| self.no_column(name).into())
    }

    pub(crate) fn no_column(&self, name: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("the roster has no column `{name}`"));
        let names: Vec<_> = self.column_names().collect();
        error.suggest(&snake_case(name), self.column_names()).note(match names.is_empty() {
            true => "it has only names".to_owned(),
            false => format!("its columns are `{}`", names.join("`, `")),
        })
    }

    fn position(&self, name: &str) -> Option<usize> {
        let find = |name: &str| self.columns.iter().position(|column| column.name == name);
        find(name).or_else(|| find(&snake_case(name)))
    }

    /// The positions of a column and of its other names, as `attack` is another name for `atk`.
    pub(crate) fn twins(&self, name: &str) -> Result<Vec<usize>> {
        let own = self.column(name)?;
        let stat = super::fight_stat(&own.heading).filter(|_| self.facts.is_ok());
        let is_twin = |other: &Column| {
            std::ptr::eq(own, other)
                || (stat.is_some()
                    && super::fight_stat(&other.heading) == stat
                    && other.cells == own.cells)
        };
        Ok((0..self.columns.len()).filter(|&at| is_twin(&self.columns[at])).collect())
    }

    /// Whether a change to this column changes the Hp, Attack or Defense of the bundled fight.
    pub(crate) fn is_fight_stat(&self, name: &str) -> bool {
        let mut twins = self.twins(name).unwrap_or_default().into_iter();
        self.facts.is_ok() && twins.any(|at| FIGHT_STATS.contains(&&*self.columns[at].name))
    }

    /// An entrant's Hp, Attack and Defense as they stand now.
    pub(crate) fn fight_stats(&self, entrant: SpeciesId) -> Result<Stats> {
        let read = self.facts.as_ref().map_err(Error::clone)?[entrant].stats;
        let stat = |name: &str, least: u32, read: u32| match self.stat(entrant, name) {
            None => Ok(read),
            Some(value)
                if (least..=MAX_STAT).contains(&(value as u32))
                    && value == f64::from(value as u32) =>
            {
                Ok(value as u32)
            }
            Some(value) => Err(Error::input(format!(
                "the `{name}` of `{}` must be a whole number from {least} to 1,000,000, not {value}",
                self.name(entrant)
            ))),
        };
        let (hp, attack) = (stat("hp", 1, read.hp)?, stat("attack", 0, read.attack)?);
        Ok(Stats { hp, attack, defense: stat("defense", 1, read.defense)? })
    }

    /// These entrants, which are distinct and at least one, in this order.
    pub(crate) fn select(&self, kept: &[SpeciesId]) -> Self {
        let kept: Vec<_> = kept.iter().map(|id| id.index()).collect();
        let select = |facts: &Result<Facts>| facts.clone().map(|facts| facts.select(&kept));
        Self {
            heading: self.heading.clone(),
            names: Arc::new(self.names.select(&kept)),
            columns: self.columns.iter().map(|column| column.select(&kept)).collect(),
            facts: select(&self.facts),
            typed: select(&self.typed),
            warnings: self.warnings.clone(),
        }
    }
}

impl From<Facts> for Roster {
    fn from(facts: Facts) -> Self {
        let (names, columns) = (facts.lists.species_names.clone(), facts.columns.to_vec());
        Self::new(None, names, columns, [Ok(facts.clone()), Ok(facts)], Vec::new())
    }
}
