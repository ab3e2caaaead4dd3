//! Finds an equilibrium by counterfactual regret minimisation, with the sides taking turns.
//!
//! Old regrets are discounted (Brown and Sandholm, 2019), and a little of the latest is expected to
//! come again (Farina and others, 2021). Discounting alone is twice as slow on Goofspiel, and full
//! prediction is several times slower on Leduc and Liar's Dice.

use super::form::{Profile, Side, normalise};

/// What is kept of a negative regret in each round.
const FORGIVING: f64 = 0.5;
/// How much of the latest regret is expected again.
const PREDICTION: f64 = 0.1;

/// What one side has learnt.
struct Learner {
    regrets: Vec<f64>,
    shares: Vec<f64>,
    plan: Vec<f64>,
    /// The weighted sum of all its plans.
    sum: Vec<f64>,
}

pub struct Regrets<'a> {
    sides: &'a [Side; 2],
    learners: [Learner; 2],
    gains: Vec<f64>,
    pub rounds: u64,
}

impl<'a> Regrets<'a> {
    pub fn new(sides: &'a [Side; 2]) -> Self {
        let learners = sides.each_ref().map(|side| {
            let (zeros, mut plan) = (vec![0.0; side.sequences()], Vec::new());
            let shares = side.shares(&zeros);
            side.plan(&shares, &mut plan);
            Learner { regrets: zeros.clone(), shares, plan, sum: zeros }
        });
        Self { sides, learners, gains: Vec::new(), rounds: 0 }
    }

    pub fn round(&mut self) {
        self.rounds += 1;
        let t = self.rounds as f64;
        // What is kept of a positive regret, and the weight of this round in the mean.
        let (kept, weight) = (1.0 - 1.0 / (t * t.sqrt() + 1.0), t * t * t);
        for (at, side) in self.sides.iter().enumerate() {
            side.gains(&self.learners[1 - at].plan, &mut self.gains);
            let Learner { regrets, shares, plan, sum } = &mut self.learners[at];
            for choice in side.choices.iter().rev() {
                let (gains, shares) = (&self.gains[choice.own()], &mut shares[choice.own()]);
                let mean: f64 = gains.iter().zip(&*shares).map(|(gain, share)| gain * share).sum();
                for ((regret, share), gain) in
                    regrets[choice.own()].iter_mut().zip(&mut *shares).zip(gains)
                {
                    *regret += gain - mean;
                    *regret *= if *regret > 0.0 { kept } else { FORGIVING };
                    *share = (*regret + PREDICTION * (gain - mean)).max(0.0);
                }
                normalise(shares);
                self.gains[choice.before as usize] += mean;
            }
            side.plan(shares, plan);
            sum.iter_mut().zip(&*plan).for_each(|(sum, own)| *sum += weight * own);
        }
    }

    /// The mean of all rounds.
    pub fn profile(&self) -> Profile {
        Profile::of(self.sides, self.learners.each_ref().map(|learner| &learner.sum[..]))
    }
}
