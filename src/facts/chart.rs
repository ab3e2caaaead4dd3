//! The type chart.

use super::TypeId;
use super::multiplier::Multiplier;
use super::names::Names;
use crate::Result;
use std::sync::Arc;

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

impl Chart {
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
