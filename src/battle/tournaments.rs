//! Trainers' lineups, and the tournaments between them.

use super::{Battles, Fight, Outcome, given_or_all};
use crate::facts::{SpeciesId, TrainerId};
use crate::{Diagnostic, Result};

/// A team member as it enters a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entrant {
    /// Whose team it is on.
    pub trainer: TrainerId,
    /// Its place in the fighting order, from 1.
    pub slot: usize,
    /// The species that the team lists.
    pub species: SpeciesId,
    /// What that has become at its level.
    pub evolved: SpeciesId,
    /// Its level.
    pub level: u32,
}

/// One slot's fight in a tournament.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bout {
    /// The fight between the evolved species.
    pub fight: Fight,
    /// Their levels.
    pub levels: [u32; 2],
    /// Who takes the bout: the first trainer, if it is drawn.
    pub winner: TrainerId,
}

/// Two trainers' teams, fought slot against slot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tournament {
    /// The two sides.
    pub trainers: [TrainerId; 2],
    /// One bout for each slot.
    pub bouts: Vec<Bout>,
}

impl Battles {
    /// Each trainer's team, evolved as far as its levels allow.
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let last = battles.trainer_lineup(facts.find_trainer("ash")?).last().unwrap();
    /// assert_eq!((last.slot, &*facts[last.evolved].name, last.level), (4, "blastoise", 50));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn trainer_lineup(
        &self,
        trainer: impl Into<Option<TrainerId>>,
    ) -> impl Iterator<Item = Entrant> {
        let (facts, lineups) = (self.facts(), self.shared.evolutions.lineups(self.facts()));
        self.trainers(trainer.into()).flat_map(move |trainer| {
            let members = facts[trainer].team.iter().zip(&lineups[trainer.index()]);
            (1..).zip(members).map(move |(slot, (member, &evolved))| {
                let (species, level) = (member.species, member.level);
                Entrant { trainer, slot, species, evolved, level }
            })
        })
    }

    /// The tournament of each pair of trainers whose teams are the same size.
    ///
    /// If both are given and their teams differ in size, that is an error; see [`Self::bouts`].
    ///
    /// ```
    /// # let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    /// let facts = battles.facts();
    /// let (ash, misty) = (facts.find_trainer("ash")?, facts.find_trainer("misty")?);
    /// let tournament = battles.pokemon_tournament(ash, misty)?.next().unwrap();
    /// assert!(tournament.bouts.iter().map(|bout| bout.winner).eq([ash, ash, misty, ash]));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn pokemon_tournament(
        &self,
        one: impl Into<Option<TrainerId>>,
        two: impl Into<Option<TrainerId>>,
    ) -> Result<impl Iterator<Item = Tournament>> {
        let (one, two) = (one.into(), two.into());
        if let Some(mismatch) = one.zip(two).and_then(|(one, two)| self.unequal_teams(one, two)) {
            return Err(mismatch.into());
        }
        let size = |trainer: TrainerId| self.facts()[trainer].team.len();
        Ok(self.trainers(one).flat_map(move |one| {
            let rivals = self.trainers(two).filter(move |&two| size(one) == size(two));
            rivals.map(move |two| Tournament {
                trainers: [one, two],
                bouts: self.bouts(one, two).collect(),
            })
        }))
    }

    /// The bouts in the slots that both teams have.
    pub fn bouts(&self, one: TrainerId, two: TrainerId) -> impl Iterator<Item = Bout> {
        self.trainer_lineup(one).zip(self.trainer_lineup(two)).map(move |(first, second)| {
            let levels = [first.level, second.level];
            let fight = self.play([first.evolved, second.evolved], levels);
            Bout { fight, levels, winner: if fight.outcome() == Outcome::Loss { two } else { one } }
        })
    }

    /// Why these two cannot hold a tournament, if they cannot.
    pub(crate) fn unequal_teams(&self, one: TrainerId, two: TrainerId) -> Option<Diagnostic> {
        let (one, two) = (&self.facts()[one], &self.facts()[two]);
        let (first, second) = (one.team.len(), two.team.len());
        (first != second).then(|| {
            let sizes = format!("`{}` has {first} and `{}` has {second}", one.name, two.name);
            Diagnostic::error(format!("a tournament needs teams of one size, but {sizes}"))
        })
    }

    /// The given trainer, or all of them.
    pub(super) fn trainers(&self, given: Option<TrainerId>) -> impl Iterator<Item = TrainerId> {
        given_or_all(given.map(TrainerId::index), self.facts().trainers().len()).map(TrainerId::new)
    }
}
