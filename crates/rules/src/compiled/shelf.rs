//! The code that tickers of one program share, and when one of them lowers it again.
//!
//! Code depends on no fact, so games that differ only in their facts share it too, machine code and all.

use super::code::Code;
use super::lower::lower;
use super::schedule::{Demands, Schedule};
use super::sizes::{Samples, Sizes};
use crate::World;
use crate::drive::Layout;
use crate::rule::RelationId;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Sizes are reviewed after this many ticks, and then each time that the ticks have grown by [`GROWTH`].
const FIRST_REVIEW: u64 = 8;
const GROWTH: u64 = 8;
/// How many ticks are looked at for one review.
const SAMPLES: u64 = 32;
/// So many ticks say as much about sizes as any more do.
const ENOUGH: u64 = 4_096;
/// A program keeps so many shelves.
const MOST_SHELVES: usize = 64;

fn locked<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Shelf {
    pub schedule: Schedule,
    /// The latest.
    code: Mutex<Option<Arc<Code>>>,
}

/// What a layout without a goal depends on besides its program.
type Key = (RelationId, Vec<RelationId>, Vec<bool>);

/// A program's shelves, the one that was last asked for last.
#[derive(Default)]
pub(crate) struct Shelves(Mutex<Vec<(Key, Arc<Shelf>)>>);

impl Shelf {
    pub fn of(layout: &Layout, demands: Demands) -> Arc<Self> {
        // A goal's constants are words of one world.
        if layout.goal.is_some() {
            return Self::private(layout, demands);
        }
        let key = (layout.input, layout.stored.clone(), layout.follows.clone());
        let mut shelves = locked(&layout.program.0.shelves.0);
        let known = shelves.iter().position(|it| it.0 == key && it.1.schedule.demands == demands);
        let latest = match known {
            Some(at) => shelves.remove(at),
            None => (key, Self::private(layout, demands)),
        };
        if shelves.len() == MOST_SHELVES {
            shelves.remove(0);
        }
        shelves.push_mut(latest).1.clone()
    }

    pub fn private(layout: &Layout, demands: Demands) -> Arc<Self> {
        Arc::new(Self { schedule: Schedule::new(layout, demands), code: None.into() })
    }

    /// The latest code. If there is none, it is lowered for a world's timeless tables.
    pub fn code(&self, layout: &Layout, world: &mut World) -> Arc<Code> {
        let mut code = locked(&self.code);
        let first = || {
            let sizes = Sizes::guessed(layout, &self.schedule, world);
            Arc::new(lower(layout, &self.schedule, &world.values, sizes))
        };
        code.get_or_insert_with(first).clone()
    }

    /// The code for sizes that have been seen: the latest, unless they speak against that.
    pub fn revised(&self, layout: &Layout, world: &World, seen: Sizes) -> Arc<Code> {
        let mut code = locked(&self.code);
        code.take_if(|code| {
            let is_guess = code.sizes.ticks == 0;
            seen.ticks >= code.sizes.ticks.min(ENOUGH) && (is_guess || code.sizes.differ(&seen))
        });
        code.get_or_insert_with(|| lower(layout, &self.schedule, &world.values, seen).into())
            .clone()
    }
}

/// When a ticker looks at the sizes of its tables.
#[derive(Clone)]
pub(super) struct Survey {
    pub ticks: u64,
    /// The ticks of the next look, and of the next review.
    pub look: u64,
    pub review: u64,
    pub samples: Samples,
}

impl Default for Survey {
    fn default() -> Self {
        Self { ticks: 0, look: 1, review: FIRST_REVIEW, samples: Samples::default() }
    }
}

impl Survey {
    /// Sets the next look, and says whether a review is due.
    pub fn looked(&mut self) -> bool {
        let is_due = self.ticks >= self.review;
        self.review *= if is_due { GROWTH } else { 1 };
        // Uneven steps, because games go round in turns.
        let step = (self.review / SAMPLES).min(ENOUGH);
        self.look = self.ticks + 1 + step / 2 + crate::store::mix(self.ticks) % (step + 1);
        is_due
    }
}

#[cfg(test)]
mod tests {
    use crate::compiled::Ticker;
    use crate::drive::Layout;
    use crate::{Program, World};

    #[test]
    fn tickers_from_every_tick_of_a_world_share_their_code() {
        let rules = ":- dynamic does[n]/2, wind[n]/1.  felt[n](X) :- wind[n-1](X), does[n](_, _).";
        let program = Program::compile(rules).unwrap();
        let (mut world, input) = (World::new(&program), program.find("does", 2).unwrap().0);
        for tick in 0..10 {
            world.insert("wind", tick).unwrap();
            world.step().unwrap();
            let layout = Layout::new(&mut world, input, &[], None).unwrap();
            Ticker::new(layout.into(), world.clone().into(), &[]);
        }
        // One is that of tick 0.
        assert_eq!(super::locked(&program.0.shelves.0).len(), 2);
    }
}
