//! Guesses a figure of any design from the plays of others: a Gaussian process.
//!
//! Two designs are taken to do the more alike, the more of their knobs are equal or near. Plays on
//! the same dice share some of their luck. How much of each is fitted to the plays.
//! Floats are summed in a fixed order.

use super::space::{Design, Knob};

/// The values that each parameter can take. Variances are in units of that between designs.
const GRID: [&[f64]; 5] = [
    // How much of the likeness of two designs one knob can take away. Little means that effects add up.
    &[0.03, 0.1, 0.25, 0.5, 0.9],
    // Over what part of its values an ordered knob stays alike.
    &[0.04, 0.1, 0.25, 0.5, 1.0, 2.0],
    // The variance of a design's own luck in a usual sample, and that of the dice as a multiple.
    &[1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0],
    &[0.0, 1.0, 8.0, 64.0],
    // The variance of what a design has of its own.
    &[1e-4, 0.003, 0.03, 0.3],
];
const FIRST_GUESS: [usize; 5] = [1, 3, 7, 0, 1];
/// The variance of what all designs share.
const LEVEL: f64 = 4.0;

/// Some plays of a design.
pub struct Sample {
    pub design: Design,
    pub dice: u64,
    /// Their number, in usual samples.
    pub weight: f64,
    pub figures: Vec<f64>,
}

#[derive(Clone)]
pub struct Model {
    figure: usize,
    places: [usize; 5],
    /// For each knob, the likeness of two values by their distance.
    likeness: Vec<Vec<f64>>,
    /// That of designs which have nothing in common.
    floor: f64,
    /// The Cholesky factor of the samples' covariances, and each sample's part in a guess.
    factor: Vec<Vec<f64>>,
    weights: Vec<f64>,
    level: f64,
    variance: f64,
    /// The logarithm of the samples' likelihood, but for a constant.
    fit: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len().min(b.len());
    let ((fours, rest), (others, more)) =
        (a[..count].as_chunks::<4>(), b[..count].as_chunks::<4>());
    let add = |s: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| {
        [s[0] + a[0] * b[0], s[1] + a[1] * b[1], s[2] + a[2] * b[2], s[3] + a[3] * b[3]]
    };
    let sums = fours.iter().zip(others).fold([0.0; 4], add);
    rest.iter().zip(more).fold(sums.iter().sum(), |sum, (a, b)| sum + a * b)
}

/// Solves `factor * x = values` for a lower triangle, in place.
fn solve(factor: &[Vec<f64>], values: &mut [f64]) {
    for (at, row) in factor.iter().enumerate() {
        values[at] = (values[at] - dot(row, &values[..at])) / row[at];
    }
}

/// Adds to a Cholesky factor the row for these covariances, of which the last is a variance.
fn extend(factor: &mut Vec<Vec<f64>>, mut row: Vec<f64>) {
    let at = factor.len();
    solve(factor, &mut row);
    row[at] = (row[at] - dot(&row[..at], &row[..at])).max(1e-10).sqrt();
    factor.push(row);
}

impl Model {
    pub fn new(knobs: &[Knob], figure: usize) -> Self {
        Self::with(knobs, figure, FIRST_GUESS)
    }

    fn with(knobs: &[Knob], figure: usize, places: [usize; 5]) -> Self {
        let [part, reach] = [0, 1].map(|at| GRID[at][places[at]]);
        let of_knob = |knob: &Knob| {
            Vec::from_iter((0..knob.size).map(|distance| {
                // Matérn's function of order 5/2.
                let far = 5_f64.sqrt() * distance as f64 / (reach * (knob.size.max(2) - 1) as f64);
                let near = (1.0 + far + far * far / 3.0) * libm::exp(-far);
                1.0 - part + part * if knob.is_ordered || distance == 0 { near } else { 0.0 }
            }))
        };
        let (likeness, (factor, weights)) =
            (knobs.iter().map(of_knob).collect(), Default::default());
        let floor = libm::pow(1.0 - part, knobs.len() as f64);
        Self {
            figure,
            places,
            likeness,
            floor,
            factor,
            weights,
            level: 0.0,
            variance: 0.0,
            fit: 0.0,
        }
    }

    fn parameter(&self, at: usize) -> f64 {
        GRID[at][self.places[at]]
    }

    fn covariance(&self, a: &[usize], b: &[usize]) -> f64 {
        let (mut likeness, mut is_same) = (1.0, true);
        for ((own, &a), &b) in self.likeness.iter().zip(a).zip(b) {
            (likeness, is_same) = (likeness * own[a.abs_diff(b)], is_same & (a == b));
        }
        let own = if is_same { self.parameter(4) } else { 0.0 };
        LEVEL + (likeness - self.floor) / (1.0 - self.floor) + own
    }

    /// Takes in the samples, of which it may have seen the first.
    pub fn learn(&mut self, samples: &[Sample]) {
        (self.level, self.variance) = (samples[0].figures[self.figure], 0.0);
        if samples.iter().all(|it| it.figures[self.figure] == self.level) {
            return;
        }
        let [luck, shared] = [2, 3].map(|at| self.parameter(at));
        for (at, new) in samples.iter().enumerate().skip(self.factor.len()) {
            let mut row = Vec::from_iter(samples[..=at].iter().map(|old| {
                let dice = if old.dice == new.dice { luck * shared / new.weight } else { 0.0 };
                self.covariance(&old.design, &new.design) + dice
            }));
            row[at] += luck / new.weight;
            extend(&mut self.factor, row);
        }
        let count = samples.len() as f64;
        self.level = samples.iter().map(|it| it.figures[self.figure]).sum::<f64>() / count;
        let mut weights =
            Vec::from_iter(samples.iter().map(|it| it.figures[self.figure] - self.level));
        solve(&self.factor, &mut weights);
        self.variance = dot(&weights, &weights) / count;
        let volume: f64 = self.factor.iter().map(|row| libm::log(row[row.len() - 1])).sum();
        self.fit = -volume - count / 2.0 * libm::log(self.variance);
        for (at, row) in self.factor.iter().enumerate().rev() {
            weights[at] /= row[at];
            let own = weights[at];
            weights[..at].iter_mut().zip(row).for_each(|(weight, cell)| *weight -= own * cell);
        }
        self.weights = weights;
    }

    /// Moves each parameter for as long as that makes the samples, which it has learnt, likelier.
    pub fn refit(&mut self, knobs: &[Knob], samples: &[Sample]) {
        for at in [2, 3, 0, 1, 4]
            .into_iter()
            .filter(|&at| at != 1 || knobs.iter().any(|it| it.is_ordered))
        {
            let first = self.places[at];
            for step in [-1, 1] {
                while let Some(place) = self.places[at].checked_add_signed(step)
                    && place < GRID[at].len()
                    && (step < 0 || self.places[at] >= first)
                    && self.variance > 0.0
                {
                    let mut places = self.places;
                    places[at] = place;
                    let mut other = Self::with(knobs, self.figure, places);
                    other.learn(samples);
                    // A slight gain is no reason to leave the first guess.
                    if other.fit < self.fit + 0.25 {
                        break;
                    }
                    *self = other;
                }
            }
        }
    }

    /// The likeliest figure of a design.
    pub fn mean(&self, samples: &[Sample], design: &[usize]) -> f64 {
        let each = samples.iter().zip(&self.weights).filter(|_| self.variance > 0.0);
        each.fold(self.level, |sum, (sample, weight)| {
            sum + weight * self.covariance(&sample.design, design)
        })
    }

    /// What it believes of the figures of several designs together.
    pub fn belief(&self, samples: &[Sample], designs: &[Design]) -> Belief {
        let means = Vec::from_iter(designs.iter().map(|design| self.mean(samples, design)));
        let (mut factor, mut known) = (Vec::new(), Vec::new());
        for design in designs.iter().filter(|_| self.variance > 0.0) {
            let mut own =
                Vec::from_iter(samples.iter().map(|it| self.covariance(&it.design, design)));
            solve(&self.factor, &mut own);
            known.push(own);
            let left = |(other, seen): (&Design, &Vec<f64>)| {
                self.covariance(other, design) - dot(seen, &known[known.len() - 1])
            };
            let mut row = Vec::from_iter(designs.iter().zip(&known).map(left));
            row[known.len() - 1] += 1e-8;
            extend(&mut factor, row);
        }
        Belief { means, factor, deviation: self.variance.sqrt() }
    }
}

/// A normal distribution of one figure for each of some designs.
pub struct Belief {
    pub means: Vec<f64>,
    factor: Vec<Vec<f64>>,
    deviation: f64,
}

impl Belief {
    /// The figures for one standard normal number for each design.
    pub fn draw(&self, normals: &[f64]) -> Vec<f64> {
        let off =
            |at: usize| self.factor.get(at).map_or(0.0, |row| self.deviation * dot(row, normals));
        self.means.iter().enumerate().map(|(at, mean)| mean + off(at)).collect()
    }
}
