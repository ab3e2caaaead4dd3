//! A game for two in sequence form, and what a strategy can be answered with.
//!
//! A *sequence* is a side's own choices on the way to some point, and is known by the last of them.
//! Number 0 is the empty one. A *plan* gives each sequence the chance that its side makes all of it.
//! The first side makes the payoff greatest, and the second makes it least.

use std::ops::Range;

/// A view in which a side has a choice.
pub struct Choice {
    /// The sequence that leads there. It belongs to an earlier choice.
    pub before: u32,
    /// One for each move.
    pub sequences: Range<u32>,
}

impl Choice {
    #[inline]
    pub fn own(&self) -> Range<usize> {
        self.sequences.start as usize..self.sequences.end as usize
    }
}

#[derive(Default)]
pub struct Side {
    pub choices: Vec<Choice>,
    /// For each sequence, where its entries end.
    ends: Vec<u32>,
    /// A sequence of the other side, and what this one gains in the plays that end with the two.
    others: Vec<u32>,
    gains: Vec<f64>,
}

impl Side {
    pub fn sequences(&self) -> usize {
        self.choices.last().map_or(1, |last| last.sequences.end as usize)
    }

    pub fn entries(&self) -> usize {
        self.gains.len()
    }

    /// Takes its own sequence, the other's and its gain for each ending.
    pub fn set_gains(&mut self, mut endings: Vec<(u32, u32, f64)>) {
        // The sort is stable, so that floats are summed in the order of the plays.
        endings.sort_by_key(|it| (it.0, it.1));
        let mut alike = endings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).peekable();
        for sequence in 0..self.sequences() as u32 {
            while let Some(all) = alike.next_if(|all| all[0].0 == sequence) {
                let gain: f64 = all.iter().map(|it| it.2).sum();
                if gain != 0.0 {
                    self.others.push(all[0].1);
                    self.gains.push(gain);
                }
            }
            self.ends.push(self.gains.len() as u32);
        }
    }

    /// Sets `gains` to what each sequence gains by itself, against a plan of the other side.
    pub fn gains(&self, other: &[f64], gains: &mut Vec<f64>) {
        let mut start = 0;
        gains.clear();
        gains.extend(self.ends.iter().map(|&end| {
            let own = std::mem::replace(&mut start, end as usize)..end as usize;
            let entries = self.others[own.clone()].iter().zip(&self.gains[own]);
            entries.map(|(&at, gain)| other[at as usize] * gain).sum::<f64>()
        }));
    }

    /// Adds to each gain what best play gains after its sequence. The first is then the best answer's.
    pub fn answer(&self, gains: &mut [f64]) {
        for choice in self.choices.iter().rev() {
            gains[choice.before as usize] +=
                gains[choice.own()].iter().copied().fold(f64::MIN, f64::max);
        }
    }

    /// Each move's share in its view, from weights. Where they are all 0, the shares are equal.
    pub fn shares(&self, weights: &[f64]) -> Vec<f64> {
        let mut shares = weights.to_vec();
        self.choices.iter().for_each(|choice| normalise(&mut shares[choice.own()]));
        shares
    }

    /// Sets `plan` to that of some shares.
    pub fn plan(&self, shares: &[f64], plan: &mut Vec<f64>) {
        plan.resize(shares.len(), 1.0);
        for choice in &self.choices {
            let reach = plan[choice.before as usize];
            plan[choice.own()]
                .iter_mut()
                .zip(&shares[choice.own()])
                .for_each(|(own, share)| *own = reach * share);
        }
    }
}

#[inline]
pub fn normalise(weights: &mut [f64]) {
    let total: f64 = weights.iter().sum();
    match total > 0.0 {
        true => weights.iter_mut().for_each(|weight| *weight /= total),
        false => weights.fill(1.0 / weights.len() as f64),
    }
}

/// Both sides' shares, and the least and the most that the payoff can be made against them.
#[derive(Clone)]
pub struct Profile {
    pub shares: [Vec<f64>; 2],
    pub plans: [Vec<f64>; 2],
    pub bounds: [f64; 2],
}

impl Profile {
    pub fn of(sides: &[Side; 2], weights: [&[f64]; 2]) -> Self {
        let shares = [0, 1].map(|at| sides[at].shares(weights[at]));
        let (mut plans, mut gains) = ([Vec::new(), Vec::new()], Vec::new());
        (0..2).for_each(|at| sides[at].plan(&shares[at], &mut plans[at]));
        let [most, least] = [0, 1].map(|at| {
            sides[at].gains(&plans[1 - at], &mut gains);
            sides[at].answer(&mut gains);
            gains[0]
        });
        Self { shares, plans, bounds: [-least, most] }
    }

    pub fn exploitability(&self) -> f64 {
        (self.bounds[1] - self.bounds[0]).max(0.0)
    }
}
