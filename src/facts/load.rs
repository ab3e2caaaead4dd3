//! Where charts and rosters come from: the bundled ones, Rust values, text and files.

use super::draft::{Cells, ChartDraft, ChartRow};
use super::place::At;
use super::problems::Problems;
use super::{Chart, Roster, read, validate};
use crate::{Diagnostic, InputPath, Result, Source};
use std::sync::LazyLock;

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
}

impl Roster {
    /// Reads whatever [`Facts::load`](super::Facts::load) does, and any table that has a column of names.
    pub fn load(path: impl Into<InputPath>) -> Result<Self> {
        read::open(&path.into())?.roster()
    }

    /// Reads a table, RON or Prolog facts that are already in memory.
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        read::open_text(source.into()).roster()
    }
}
