//! The plain values that facts are made of, and their limits.

/// The highest level.
pub const MAX_LEVEL: u32 = 1_000_000_000;
/// The highest base stat, and the most that a level can add to one.
pub const MAX_STAT: u32 = 1_000_000;
/// The most species in one set of facts.
pub const MAX_SPECIES: usize = 100_000;
/// The most types in one chart.
pub const MAX_TYPES: usize = 256;
/// The most distinct typings among the species, whatever the order of their two types.
pub const MAX_TYPINGS: usize = 2_000;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($repr:ty)) => {
        $(#[$doc])*
        ///
        /// Ids are ordered as their file is, and mean something only to the facts that gave them out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($repr);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                debug_assert!(<$repr>::try_from(index).is_ok());
                Self(index as $repr)
            }

            /// The position in file order, from 0.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A species of some [`Facts`](super::Facts).
    SpeciesId(u32)
}
id! {
    /// A type of some [`Chart`](super::Chart).
    TypeId(u16)
}
id! {
    /// A trainer of some [`Facts`](super::Facts).
    TrainerId(u32)
}

/// One type, or two distinct types in the order in which they were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Typing(
    /// A single type is stored twice.
    [TypeId; 2],
);

impl Typing {
    /// A second type that equals the first counts as none.
    pub fn new(first: TypeId, second: Option<TypeId>) -> Self {
        Self([first, second.unwrap_or(first)])
    }

    /// The first type.
    pub fn first(self) -> TypeId {
        self.0[0]
    }

    /// The second type, if there is one.
    pub fn second(self) -> Option<TypeId> {
        (self.0[0] != self.0[1]).then_some(self.0[1])
    }

    /// The one or two types.
    pub fn types(&self) -> &[TypeId] {
        &self.0[..1 + usize::from(self.second().is_some())]
    }

    /// The same types in the chart's order, so that typings which fight alike are equal.
    pub(crate) fn sorted(self) -> Self {
        Self([self.0[0].min(self.0[1]), self.0[0].max(self.0[1])])
    }
}

/// The three stats: a species' at level 0, or what a level adds to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stats {
    /// Hit points.
    pub hp: u32,
    /// Raises the damage dealt.
    pub attack: u32,
    /// Lowers the damage taken.
    pub defense: u32,
}

impl Stats {
    /// Hp, Attack and Defense, in that order.
    pub const fn new(hp: u32, attack: u32, defense: u32) -> Self {
        Self { hp, attack, defense }
    }
}

/// A kind of creature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Species {
    /// The name, as written.
    pub name: String,
    /// Its one or two types.
    pub typing: Typing,
    /// Its stats at level 0. Hp and Defense are at least 1.
    pub stats: Stats,
}

/// One step of evolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evolution {
    /// The species that evolves.
    pub from: SpeciesId,
    /// What it becomes.
    pub to: SpeciesId,
    /// The lowest level at which it does.
    pub level: u32,
}

/// A trainer and their team.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trainer {
    /// The name, as written.
    pub name: String,
    /// The team, in fighting order.
    pub team: Vec<Member>,
}

/// One slot of a team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The species, before any evolution.
    pub species: SpeciesId,
    /// Its level.
    pub level: u32,
}

/// How stats grow, and the constants of the damage formula.
///
/// Damage is `((damage_scale * level) * (attack / defense)) * multiplier + damage_base`.
/// Within the allowed ranges Hp stays below 2⁵³ and damage is finite and at least 1, so every fight
/// ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mechanics {
    /// What a level adds, each from 0 to [`MAX_STAT`]. By default 2 Hp, 1 Attack and 1 Defense.
    pub growth: Stats,
    /// From 0 to 1,000,000; by default 0.5.
    pub damage_scale: f64,
    /// From 1 to 1,000,000; by default 1.
    pub damage_base: f64,
}

impl Default for Mechanics {
    fn default() -> Self {
        Self { growth: Stats::new(2, 1, 1), damage_scale: 0.5, damage_base: 1.0 }
    }
}
