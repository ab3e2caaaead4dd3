//! Finds an equilibrium by counterfactual regret minimisation, with the sides taking turns.

use super::form::{Profile, Side, normalise};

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
    p: [f64; 4],
}

impl<'a> Regrets<'a> {
    pub fn new(sides: &'a [Side; 2]) -> Self {
        let learners = sides.each_ref().map(|side| {
            let (zeros, mut plan) = (vec![0.0; side.sequences()], Vec::new());
            let shares = side.shares(&zeros);
            side.plan(&shares, &mut plan);
            Learner { regrets: zeros.clone(), shares, plan, sum: zeros }
        });
        let p = std::env::var("CFR").unwrap_or("1.5 -9 0 4".into());
        let p = Vec::from_iter(p.split(' ').map(|it| it.parse::<f64>().unwrap()));
        Self { sides, learners, gains: Vec::new(), rounds: 0, p: p.try_into().unwrap() }
    }

    pub fn round(&mut self) {
        self.rounds += 1;
        let t = self.rounds as f64;
        let fade = |power: f64| if power < -5.0 { 0.0 } else { 1.0 - 1.0 / (t.powf(power) + 1.0) };
        let (up, down, foresight, weight) =
            (fade(self.p[0]), fade(self.p[1]), self.p[2], t.powf(self.p[3]));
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
                    *regret *= if *regret > 0.0 { up } else { down };
                    *share = (*regret + foresight * (gain - mean)).max(0.0);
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
