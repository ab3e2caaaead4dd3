//! The positions that the trials of one move start from.
//!
//! They are drawn from a belief. Unless that is exact, its few particles are changed as they are
//! drawn, by Metropolis's rule, for as long as that takes only a part of the work.

use super::belief::Belief;
use super::guide::Guide;
use super::particles::{Particle, Place};
use super::repair::{self, Aim};
use crate::Result;
use crate::draw::Dice;
use crate::rules::Rules;

/// After so many positions they repeat.
const MOST: usize = 4_096;
/// The most changes that are tried for one position.
const TRIES: usize = 4;
/// The ticks that changes may take for each tick of a trial.
const CREDIT: f64 = 0.25;

pub struct Sample {
    particles: Vec<Particle>,
    /// The running sum of their weights.
    sums: Vec<f64>,
    is_exact: bool,
    particle_bytes: usize,
    luck: u64,
    dice: Dice,
    places: Vec<Place>,
    /// The ticks that changes may still take.
    credit: f64,
}

impl Sample {
    pub fn new(belief: &Belief, luck: u64) -> Self {
        let (particles, is_exact, particle_bytes) =
            (belief.particles.clone(), belief.is_exact, belief.particle_bytes());
        let sums = particles.iter().scan(0.0, |sum, it| {
            *sum += it.weight;
            Some(*sum)
        });
        let (sums, dice, places) = (sums.collect(), Dice::new(!luck), Vec::new());
        Self { particles, sums, is_exact, particle_bytes, luck, dice, places, credit: 0.0 }
    }

    pub fn bytes(&self) -> usize {
        self.places.len() * self.particle_bytes / 4
    }

    /// Hears of the ticks of a trial.
    pub fn earn(&mut self, ticks: u64) {
        self.credit += CREDIT * ticks as f64;
    }

    fn draw(&self, number: usize) -> usize {
        // Steps of the golden ratio spread any number of draws evenly over the weights.
        let point = self.luck.wrapping_add((number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        self.sums
            .partition_point(|&sum| sum <= point as f64 / u64::MAX as f64)
            .min(self.sums.len() - 1)
    }

    /// The position with a number. Each is first asked for after the one before.
    pub fn place(
        &mut self,
        guide: &mut Guide,
        engine: &mut Rules,
        number: usize,
    ) -> Result<&Place> {
        let at = self.draw(number);
        if self.is_exact {
            return Ok(&self.particles[at].place);
        } else if number == self.places.len() && number < MOST {
            // The belief's own dice must not depend on how much was searched.
            std::mem::swap(&mut guide.dice, &mut self.dice);
            let varied = self.vary(guide, engine, at);
            std::mem::swap(&mut guide.dice, &mut self.dice);
            self.places.push(varied.map(|()| self.particles[at].place.clone())?);
        }
        Ok(&self.places[number % MOST])
    }

    fn vary(&mut self, guide: &mut Guide, engine: &mut Rules, at: usize) -> Result<()> {
        for _ in 0..TRIES {
            if self.credit <= 0.0 {
                break;
            }
            let before = guide.ticks;
            let changed = repair::change(guide, engine, &self.particles[at], Aim::Variety);
            self.credit -= (std::mem::replace(&mut guide.ticks, before) - before) as f64;
            if let Some((changed, _)) = changed?.filter(|it| guide.dice.share() < it.1) {
                self.particles[at] = changed;
            }
        }
        Ok(())
    }
}
