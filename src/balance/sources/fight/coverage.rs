//! The gaps in a team's types.

use crate::battle::Battles;
use crate::facts::{SpeciesId, TypeId};
use std::cmp::Reverse;

/// How a team fares against each type of the chart, in the chart's order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// One entry for each type.
    pub types: Vec<TypeCoverage>,
}

/// How a team fares against one type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeCoverage {
    /// The type.
    pub id: TypeId,
    /// The largest multiplier that any member's type has against it.
    pub best_hit: f64,
    /// How many members take more than 1 from it.
    pub weak: usize,
    /// How many members take less than 1 from it.
    pub resistant: usize,
    /// How many gaps a new member of this type alone would close, less those that it would open.
    ///
    /// A gap is a type that nobody hits hard, or a weak member that no resistant one makes up for.
    pub help: i64,
}

impl Coverage {
    /// The types against which no member has a multiplier over 1.
    pub fn cannot_hit_hard(&self) -> impl Iterator<Item = TypeId> {
        self.types.iter().filter(|entry| entry.best_hit <= 1.0).map(|entry| entry.id)
    }

    /// The types that more members are weak to than resist.
    pub fn weak_to(&self) -> impl Iterator<Item = TypeId> {
        self.types.iter().filter(|entry| entry.weak > entry.resistant).map(|entry| entry.id)
    }

    /// The type that would [help](TypeCoverage::help) most, if any would. The first takes a tie.
    pub fn best_addition(&self) -> Option<TypeId> {
        let helpful = self.types.iter().filter(|entry| entry.help > 0);
        helpful.min_by_key(|entry| Reverse(entry.help)).map(|entry| entry.id)
    }
}

impl TypeCoverage {
    /// The gaps that this type finds, once a member that deals and takes these multipliers has joined.
    fn gaps(&self, dealt: f64, taken: f64) -> i64 {
        let (weak, resistant) =
            (self.weak + usize::from(taken > 1.0), self.resistant + usize::from(taken < 1.0));
        i64::from(self.best_hit.max(dealt) <= 1.0) + weak.saturating_sub(resistant) as i64
    }
}

/// What `team` cannot hit hard, what it is weak to, and the type that would help most.
///
/// ```
/// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
/// let facts = battles.facts();
/// let coverage = ludolog::balance::coverage(&battles, &[facts.find_species("pikachu")?]);
/// assert!(coverage.weak_to().eq([facts.chart().find_type("ground")?]));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn coverage(battles: &Battles, team: &[SpeciesId]) -> Coverage {
    let (facts, chart) = (battles.facts(), battles.facts().chart());
    let blank = |id| TypeCoverage { id, best_hit: 0.0, weak: 0, resistant: 0, help: 0 };
    let mut types: Vec<_> = chart.type_ids().map(blank).collect();
    for typing in team.iter().map(|&member| facts[member].typing) {
        for (entry, (id, taken)) in types.iter_mut().zip(battles.type_multiplier(None, typing)) {
            let dealt = typing.types().iter().map(|&own| chart.multiplier(own, id));
            entry.best_hit = dealt.fold(entry.best_hit, f64::max);
            entry.weak += usize::from(taken > 1.0);
            entry.resistant += usize::from(taken < 1.0);
        }
    }
    for added in chart.type_ids() {
        let closed = |entry: &TypeCoverage| {
            entry.gaps(1.0, 1.0)
                - entry.gaps(chart.multiplier(added, entry.id), chart.multiplier(entry.id, added))
        };
        types[added.index()].help = types.iter().map(closed).sum();
    }
    Coverage { types }
}
