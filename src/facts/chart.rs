//! The type chart.

use super::draft::{At, Cells, ChartDraft, ChartRow};
use super::multiplier::Multiplier;
use super::names::Names;
use super::problems::Problems;
use super::{TypeId, read, validate};
use crate::{Diagnostic, InputPath, Result, Source};
use std::sync::{Arc, LazyLock};

/// The multiplier of every attacking type against every defending type. Cloning is cheap.
///
/// ```
/// let chart = ludolog::facts::Chart::gen6();
/// let (water, fire) = (chart.find_type("Water")?, chart.find_type("fire")?);
/// assert_eq!(chart.multiplier(water, fire), 2.0);
/// assert_eq!(chart.inverse().multiplier(water, fire), 0.5);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub(super) names: Arc<Names>,
    /// A row for each attacking type.
    pub(super) cells: Arc<[Multiplier]>,
}

macro_rules! bundled {
    ($file:literal) => {{
        static CHART: LazyLock<Chart> = LazyLock::new(|| {
            let source = Source::new($file, include_str!(concat!("../../facts/", $file)));
            read::chart(&source).expect("the bundled charts are valid").0
        });
        CHART.clone()
    }};
}

impl Chart {
    /// The names of the bundled charts.
    pub(crate) const BUNDLED: [&str; 3] = ["gen1", "gen2", "gen6"];

    /// The 15 types of generation 1.
    pub fn gen1() -> Self {
        bundled!("gen1.ron")
    }

    /// The 17 types of generations 2 to 5.
    pub fn gen2() -> Self {
        bundled!("gen2.ron")
    }

    /// The 18 types of generation 6 and later.
    pub fn gen6() -> Self {
        bundled!("gen6.ron")
    }

    /// The bundled chart of this name.
    pub(crate) fn bundled(name: &str) -> Option<Self> {
        let index = Self::BUNDLED.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some([Self::gen1, Self::gen2, Self::gen6][index]())
    }

    /// A chart with a row for each attacking type, rows and cells both in the order of `types`.
    ///
    /// ```
    /// let chart = ludolog::facts::Chart::new(&["light", "dark"], &[[1.0, 2.0], [0.5, 1.0]])?;
    /// assert_eq!(chart.types(), ["light", "dark"]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn new(types: &[impl AsRef<str>], rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        let mut problems = Problems::default();
        if rows.len() > types.len() {
            let (rows, types) = (rows.len(), types.len());
            problems.add(Diagnostic::error(format!("{rows} rows are too many for {types} types")));
        }
        let types: Vec<_> = types.iter().map(|name| At::nowhere(name.as_ref().into())).collect();
        let rows = types.iter().zip(rows).map(|(attacking, row)| ChartRow {
            attacking: At::clone(attacking),
            cells: Cells::All(row.as_ref().iter().map(|&m| At::nowhere(m.into())).collect()),
        });
        let draft = ChartDraft::Written { rows: rows.collect(), types: At::nowhere(types) };
        Ok(validate::chart_alone(draft, problems)?.0)
    }

    /// Reads a chart table, or the chart of anything that [`Facts::load`](super::Facts::load) reads.
    ///
    /// A table has a header of defending types after one corner cell, then a row for each
    /// attacking type, unless the corner says otherwise, as `Defender \ Attacker` does.
    pub fn load(path: impl Into<InputPath>) -> Result<Self> {
        Ok(Self::load_with_warnings(path)?.0)
    }

    /// As [`Self::load`], with what was left out of the source or was doubtful in it.
    pub fn load_with_warnings(path: impl Into<InputPath>) -> Result<(Self, Vec<Diagnostic>)> {
        read::chart_at(&path.into())
    }

    /// The names of the types, in the order of the columns.
    pub fn types(&self) -> &[String] {
        self.names.list()
    }

    /// Every type, in the order of the columns.
    pub fn type_ids(&self) -> impl ExactSizeIterator<Item = TypeId> + Clone + use<> {
        (0..self.types().len()).map(TypeId::new)
    }

    /// The name of a type.
    pub fn name(&self, id: TypeId) -> &str {
        &self.types()[id.index()]
    }

    /// The type of this name, in any case. The error suggests the nearest name.
    pub fn find_type(&self, name: &str) -> Result<TypeId> {
        self.names.find(name).map(TypeId::new)
    }

    /// The same as [`Self::find_type`], without the cost of explaining a failure.
    pub(crate) fn get_type(&self, name: &str) -> Option<TypeId> {
        self.names.get(name).map(TypeId::new)
    }

    /// One cell: finite, and at least 0.
    pub fn multiplier(&self, attacking: TypeId, defending: TypeId) -> f64 {
        self.cell(attacking, defending).value
    }

    /// One cell, exactly: a plain decimal such as `0.625`, or a fraction of two such as `1/3`.
    pub(crate) fn written(&self, attacking: TypeId, defending: TypeId) -> &str {
        &self.cell(attacking, defending).written
    }

    /// Swaps weaknesses and resistances: a cell becomes its reciprocal, and an immunity becomes 2.
    pub fn inverse(&self) -> Self {
        Self {
            names: self.names.clone(),
            cells: self.cells.iter().map(Multiplier::inverse).collect(),
        }
    }

    /// Swaps the attacker and the defender of every cell.
    pub(super) fn transposed(&self) -> Self {
        let row = |a| self.type_ids().map(move |d| self.cell(d, a).clone());
        Self { names: self.names.clone(), cells: self.type_ids().flat_map(row).collect() }
    }

    fn cell(&self, attacking: TypeId, defending: TypeId) -> &Multiplier {
        let size = self.types().len();
        &self.cells[attacking.index() * size..][..size][defending.index()]
    }
}
