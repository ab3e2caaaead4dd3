//! The lazy answers of `pokemon_fight`, played one row of opponents at a time.

use super::batch::Endings;
use super::{Battles, Fight, given_or_all};
use crate::facts::SpeciesId;
use std::ops::Range;

pub(super) struct Pairings<'a> {
    battles: &'a Battles,
    /// Whether the hero is the second side, so that each fight is reported turned round.
    turned: bool,
    /// The hero's level, then the opponents'.
    levels: [u32; 2],
    /// The heroes whose rows are still to be played.
    heroes: Range<usize>,
    hero: SpeciesId,
    /// The species that the row starts with.
    first_opponent: usize,
    row: Endings,
    unreported: Range<usize>,
}

impl<'a> Pairings<'a> {
    pub fn new(battles: &'a Battles, given: [Option<SpeciesId>; 2], levels: [u32; 2]) -> Self {
        let turned = matches!(given, [None, Some(_)]);
        let hero = given[usize::from(turned)];
        let mut pairings = Self {
            battles,
            turned,
            levels: if turned { [levels[1], levels[0]] } else { levels },
            heroes: given_or_all(hero.map(SpeciesId::index), battles.facts().species().len()),
            hero: SpeciesId::new(0),
            first_opponent: 0,
            row: Endings::default(),
            unreported: 0..0,
        };
        match given {
            [None, None] => battles.derive_all_multipliers(),
            [Some(one), Some(two)] => {
                let Fight { hp, rounds, .. } = battles.play([one, two], levels);
                pairings.row.duels.hp = hp.map(|hp| vec![hp]);
                pairings.row.rounds = vec![rounds.cast_signed()];
                (pairings.hero, pairings.first_opponent) = (one, two.index());
                (pairings.heroes, pairings.unreported) = (0..0, 0..1);
            }
            _ => {}
        }
        pairings
    }

    /// Plays the next hero's row, if there is one.
    #[cold]
    fn refill(&mut self) -> Option<()> {
        self.hero = SpeciesId::new(self.heroes.next()?);
        let pool = self.battles.everyone();
        self.battles.batch(self.hero, self.levels, pool).simulate(&mut self.row);
        if self.turned {
            self.row.duels.hp.reverse();
        }
        self.unreported = 0..pool.members().len();
        Some(())
    }

    #[inline]
    fn report(&self, at: usize, hp: [f64; 2], rounds: i64) -> Fight {
        let opponent = SpeciesId::new(self.first_opponent + at);
        let species = if self.turned { [opponent, self.hero] } else { [self.hero, opponent] };
        Fight { species, hp, rounds: rounds.cast_unsigned() }
    }
}

impl Iterator for Pairings<'_> {
    type Item = Fight;

    #[inline]
    fn next(&mut self) -> Option<Fight> {
        if self.unreported.is_empty() {
            self.refill()?;
        }
        let (at, hp) = (self.unreported.next()?, &self.row.duels.hp);
        Some(self.report(at, [hp[0][at], hp[1][at]], self.row.rounds[at]))
    }

    /// A plain loop over each row, which the compiler can turn into vector code.
    #[inline]
    fn fold<T, F: FnMut(T, Fight) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            let (hp, rounds, range) =
                (&self.row.duels.hp, &self.row.rounds, self.unreported.clone());
            let hp = hp[0][range.clone()].iter().zip(&hp[1][range.clone()]);
            for (((&one, &two), &rounds), at) in hp.zip(&rounds[range.clone()]).zip(range) {
                total = add(total, self.report(at, [one, two], rounds));
            }
            if self.refill().is_none() {
                return total;
            }
        }
    }
}
