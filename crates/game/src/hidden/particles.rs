//! Positions with weights, each with one way in which a play could have come to it.

use super::observer::Prints;
use crate::draw::Dice;
use crate::lang::compiled::Frame;
use crate::state::Token;
use crate::trail::Trail;
use rustc_hash::FxHashMap;

/// A position, and what each player has seen on the way to it.
#[derive(Clone)]
pub struct Place {
    pub frame: Frame,
    pub prints: Prints,
}

/// A tick of that way.
pub struct Step {
    pub done: Box<[(Token, Token)]>,
    /// How likely that was.
    pub odds: f64,
    pub settles: bool,
    /// Whether the view would have allowed something else to be done.
    pub is_loose: bool,
    /// Where it began, if that is kept. It is for the first loose step of a way.
    pub from: Option<Place>,
}

#[derive(Clone)]
pub struct Particle {
    pub place: Place,
    pub weight: f64,
    pub way: Trail<Step>,
}

/// The particles of one tick, with one for each position.
#[derive(Default)]
pub struct Population {
    pub all: Vec<Particle>,
    places: FxHashMap<Vec<u8>, usize>,
}

impl Population {
    /// Adds a particle, whose position has this key. Of two ways there, one is kept by their weights.
    pub fn add(&mut self, key: Vec<u8>, particle: Particle, dice: &mut Dice) {
        let at = *self.places.entry(key).or_insert(self.all.len());
        let Some(known) = self.all.get_mut(at) else { return self.all.push(particle) };
        let weight = known.weight + particle.weight;
        if dice.share() * weight < particle.weight {
            *known = particle;
        }
        known.weight = weight;
    }

    /// Shuffles them, and keeps at most `most`. It says whether that was all.
    ///
    /// No position's expected weight changes (Fearnhead and Clifford, 2003): those above a bar
    /// stay as they are, and of the others one stays for each bar's worth of weight.
    pub fn thin(&mut self, most: usize, dice: &mut Dice) -> bool {
        self.places.clear();
        dice.shuffle(&mut self.all);
        if self.all.len() <= most {
            return true;
        }
        let mut weights = Vec::from_iter(self.all.iter().map(|it| it.weight));
        weights.sort_unstable_by(f64::total_cmp);
        // Summing from the lightest up loses none of them in rounding.
        let sums = Vec::from_iter(weights.iter().scan(0.0, |sum, it| {
            *sum += it;
            Some(*sum)
        }));
        let mut bars = (0..most).map(|heavy| {
            let last = weights.len() - 1 - heavy;
            (weights[last], sums[last] / (most - heavy) as f64)
        });
        let bar = bars.clone().find(|(heaviest, bar)| heaviest < bar).or(bars.next_back());
        let bar = bar.expect("some stay").1;
        let mut due = dice.share() * bar;
        self.all.retain_mut(|particle| {
            if particle.weight >= bar {
                return true;
            }
            due -= std::mem::replace(&mut particle.weight, bar);
            let stays = due < 0.0;
            due += if stays { bar } else { 0.0 };
            stays
        });
        false
    }

    /// Gives them up, with weights whose sum is 1.
    pub fn take(&mut self) -> Vec<Particle> {
        let total: f64 = self.all.iter().map(|it| it.weight).sum();
        for particle in &mut self.all {
            particle.weight = (particle.weight / total).max(LIGHTEST);
        }
        std::mem::take(self).all
    }
}

/// No weight, and no odds of a tick, are less, so that their products never round to 0.
pub const LIGHTEST: f64 = 1e-100;
