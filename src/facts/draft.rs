//! Facts as they were written: names unresolved, numbers unchecked, each with its place.
//!
//! Every reader and the builder produce a [`Draft`], and only validation turns one into facts. A
//! reader that cannot make out a part reports it and puts something harmless there, so that one
//! mistake hides no other.

use super::Chart;
use super::columns::Column;
use super::multiplier::Multiplier;
use super::place::{At, Name, Number};
use super::problems::Problems;
use crate::Source;

#[derive(Clone, Debug, Default)]
pub(super) struct Draft<'s> {
    /// The file as a whole, for what is missing from it.
    pub origin: Option<&'s Source>,
    /// `None` stands for `gen6`.
    pub chart: Option<ChartDraft<'s>>,
    pub species: Vec<SpeciesDraft<'s>>,
    /// The source's columns, each with a cell for each of `species`.
    pub columns: Vec<Column>,
    pub evolutions: Vec<EvolutionDraft<'s>>,
    pub trainers: Vec<TrainerDraft<'s>>,
    pub mechanics: MechanicsDraft<'s>,
    pub problems: Problems,
}

#[derive(Clone, Debug)]
pub(super) enum ChartDraft<'s> {
    Ready(Chart),
    Written {
        types: At<'s, Vec<Name<'s>>>,
        rows: Vec<ChartRow<'s>>,
    },
    /// A chart whose rows are the defending types.
    Transposed(Box<ChartDraft<'s>>),
    /// The reader has said why there is no chart, so no type can be called unknown.
    Unreadable,
}

impl<'s> ChartDraft<'s> {
    /// The names of the types, where they were written out.
    pub(super) fn written_types(&self) -> &[Name<'s>] {
        match self {
            Self::Written { types, .. } => &types.value,
            Self::Transposed(chart) => chart.written_types(),
            Self::Ready(_) | Self::Unreadable => &[],
        }
    }

    /// A chart whose types are those of its rows, in their order.
    pub(super) fn of_rows<T>(place: &At<'s, T>, rows: Vec<ChartRow<'s>>) -> Self {
        let types = place.with(rows.iter().map(|row| row.attacking.clone()).collect());
        Self::Written { types, rows }
    }
}

#[derive(Clone, Debug)]
pub(super) struct ChartRow<'s> {
    pub attacking: Name<'s>,
    pub cells: Cells<'s>,
}

#[derive(Clone, Debug)]
pub(super) enum Cells<'s> {
    /// One for each type, in order.
    All(Vec<At<'s, Multiplier>>),
    /// By defending type; the rest are 1.
    Named(Vec<(Name<'s>, At<'s, Multiplier>)>),
}

#[derive(Clone, Debug)]
pub(super) struct SpeciesDraft<'s> {
    pub name: Name<'s>,
    /// `None` if the reader could not make them out.
    pub types: Option<Vec<Name<'s>>>,
    /// Hp, Attack and Defense.
    pub stats: [Number<'s>; 3],
}

#[derive(Clone, Debug)]
pub(super) struct EvolutionDraft<'s> {
    pub from: Name<'s>,
    pub to: Name<'s>,
    pub level: Number<'s>,
}

#[derive(Clone, Debug)]
pub(super) struct TrainerDraft<'s> {
    pub name: Name<'s>,
    pub team: Vec<(Name<'s>, Number<'s>)>,
}

/// The settings that differ from the defaults.
#[derive(Clone, Debug, Default)]
pub(super) struct MechanicsDraft<'s> {
    /// Hp, Attack and Defense.
    pub growth: [Option<Number<'s>>; 3],
    pub damage_scale: Option<Number<'s>>,
    pub damage_base: Option<Number<'s>>,
}
