//! Builds facts from Rust.

use super::draft::{ChartDraft, Draft, EvolutionDraft, MechanicsDraft, SpeciesDraft, TrainerDraft};
use super::place::{At, Name, Number};
use super::{Chart, Facts, Stats, validate};
use crate::Result;

/// Collects facts in any order, and checks them as a file's are checked.
///
/// ```
/// use ludolog::facts::{Chart, Facts, Stats};
/// let mut builder = Facts::builder();
/// builder
///     .chart(Chart::new(&["light", "dark"], &[[1.0, 2.0], [0.5, 1.0]])?)
///     .species("wisp", ["light"], Stats::new(30, 40, 20))
///     .species("eclipse", ["light", "dark"], Stats::new(80, 90, 60))
///     .evolution("wisp", "eclipse", 20)
///     .trainer("keeper", [("wisp", 25)]);
/// assert_eq!(builder.build()?.species().len(), 2);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FactsBuilder(Draft<'static>);

impl FactsBuilder {
    /// Sets the chart, which is otherwise [`Chart::gen6`].
    pub fn chart(&mut self, chart: Chart) -> &mut Self {
        self.0.chart = Some(ChartDraft::Ready(chart));
        self
    }

    /// Adds a species with one or two types and its stats at level 0.
    pub fn species(
        &mut self,
        name: impl AsRef<str>,
        types: impl IntoIterator<Item = impl AsRef<str>>,
        stats: Stats,
    ) -> &mut Self {
        let types = Some(types.into_iter().map(owned).collect());
        self.0.species.push(SpeciesDraft { name: owned(name), types, stats: numbers(stats) });
        self
    }

    /// Adds one step of evolution, taken from `level` on.
    pub fn evolution(
        &mut self,
        from: impl AsRef<str>,
        to: impl AsRef<str>,
        level: u32,
    ) -> &mut Self {
        let level = At::nowhere(level.into());
        self.0.evolutions.push(EvolutionDraft { from: owned(from), to: owned(to), level });
        self
    }

    /// Adds a trainer, whose team is species and their levels in fighting order.
    pub fn trainer(
        &mut self,
        name: impl AsRef<str>,
        team: impl IntoIterator<Item = (impl AsRef<str>, u32)>,
    ) -> &mut Self {
        let team = team.into_iter().map(|(name, level)| (owned(name), At::nowhere(level.into())));
        self.0.trainers.push(TrainerDraft { name: owned(name), team: team.collect() });
        self
    }

    /// Sets what a level adds to each stat; see [`Mechanics`](super::Mechanics).
    pub fn growth(&mut self, growth: Stats) -> &mut Self {
        self.0.mechanics.growth = numbers(growth).map(Some);
        self
    }

    /// Sets the two constants of the damage formula; see [`Mechanics`](super::Mechanics).
    pub fn damage(&mut self, scale: f64, base: f64) -> &mut Self {
        let MechanicsDraft { damage_scale, damage_base, .. } = &mut self.0.mechanics;
        (*damage_scale, *damage_base) = (Some(At::nowhere(scale)), Some(At::nowhere(base)));
        self
    }

    /// The facts so far, or every mistake in them.
    pub fn build(&self) -> Result<Facts> {
        validate::facts(self.0.clone())
    }
}

fn owned(name: impl AsRef<str>) -> Name<'static> {
    At::nowhere(name.as_ref().to_owned().into())
}

fn numbers(stats: Stats) -> [Number<'static>; 3] {
    [stats.hp, stats.attack, stats.defense].map(|stat| At::nowhere(stat.into()))
}
