//! One fight, reduced to four numbers: the plain loop, and an exact jump through long fights.
//!
//! Invariant: Hp starts in `1..2^50` and damage is finite and at least 1, which the limits on
//! facts and levels guarantee. Every subtraction therefore lowers Hp, and every fight ends.

/// Rounds played one by one before jumping, which costs about as much as this many.
pub(super) const SHORT_FIGHT: u64 = 256;

/// Both sides' Hp, and what each loses in a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Duel {
    pub hp: [f64; 2],
    pub loss: [f64; 2],
}

impl Duel {
    pub fn is_over(&self) -> bool {
        self.hp[0] <= 0.0 || self.hp[1] <= 0.0
    }

    /// Plays one round. This is the definition that every other path must match bit for bit.
    pub fn strike(&mut self) {
        self.hp[0] -= self.loss[0];
        self.hp[1] -= self.loss[1];
    }

    /// The Hp left at the end, and the number of rounds until then.
    #[inline]
    pub fn finish(mut self) -> ([f64; 2], u64) {
        for rounds in 0..SHORT_FIGHT {
            if self.is_over() {
                return (self.hp, rounds);
            }
            self.strike();
        }
        let (hp, rounds) = self.jump(u64::MAX);
        (hp, SHORT_FIGHT + rounds)
    }

    /// As [`Self::finish`], but for at most `limit` rounds, and in logarithmic time.
    #[cold]
    pub fn jump(self, limit: u64) -> ([f64; 2], u64) {
        let Self { hp, loss } = self;
        let (first, first_falls) = subtract_until_down(hp[0], loss[0], limit);
        let (second, rounds) = subtract_until_down(hp[1], loss[1], first_falls);
        let first = if rounds < first_falls {
            subtract_until_down(hp[0], loss[0], rounds).0
        } else {
            first
        };
        ([first, second], rounds)
    }
}

/// Subtracts `loss` until `hp` is 0 or less or `limit` rounds have passed; returns Hp and rounds.
///
/// Between two powers of two, floats are evenly spaced and their bits count the spaces, so each
/// subtraction rounds to the same number of spaces. The exception is a `loss` that ends in exactly
/// half a space, where the result goes to the even neighbour: but after one such round Hp is even,
/// and from then on the step is constant too. Hence one real round before each leap.
fn subtract_until_down(mut hp: f64, loss: f64, limit: u64) -> (f64, u64) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let sign_and_exponent = |x: f64| x.to_bits() >> FRACTION_BITS;
    let mut rounds = 0;
    while hp > 0.0 && rounds < limit {
        let before = hp;
        hp -= loss;
        rounds += 1;
        let after = hp - loss;
        if sign_and_exponent(before) == sign_and_exponent(after) {
            let step = hp.to_bits() - after.to_bits();
            // Stop short of the power of two: a result that rounds to it may come from below it,
            // where the spacing is finer.
            let room = (hp.to_bits() % (1 << FRACTION_BITS)).saturating_sub(1);
            let leap = (room / step).min(limit - rounds);
            hp = f64::from_bits(hp.to_bits() - leap * step);
            rounds += leap;
        }
    }
    (hp, rounds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_agrees(duel: Duel) {
        let (mut plain, mut rounds) = (duel, 0);
        while !plain.is_over() {
            plain.strike();
            rounds += 1;
        }
        for (hp, fast_rounds) in [duel.jump(u64::MAX), duel.finish()] {
            let expected = (plain.hp.map(f64::to_bits), rounds);
            assert_eq!((hp.map(f64::to_bits), fast_rounds), expected, "{duel:?}");
        }
    }

    #[test]
    fn jumps_match_the_plain_loop() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let magnitude = rng.u32(1..=50);
            let hp = [(); 2].map(|()| rng.u64(1..1 << magnitude) as f64);
            let loss = hp.map(|hp| {
                let loss = (hp / (rng.f64() * 3000.0 + 0.5)).max(1.0 + rng.f64());
                // A short fraction ends in exactly half a space between some two powers of two.
                f64::from_bits(loss.to_bits() & (u64::MAX << rng.u32(0..14)))
            });
            assert_agrees(Duel { hp, loss });
        }
    }

    #[test]
    fn jumps_round_ties_to_even_and_cross_powers_of_two() {
        for hp in (1020..1030).chain(2040..2056).map(f64::from) {
            for quarter_spaces in 0..16 {
                let loss = 1.0 + f64::from(quarter_spaces) * 256.0 * f64::EPSILON;
                assert_agrees(Duel { hp: [hp, 5000.0], loss: [loss, loss] });
            }
        }
    }

    #[test]
    fn a_fight_of_a_quadrillion_rounds_ends() {
        let duel = Duel { hp: [1e15 + 7.0, 1e15], loss: [1.0, 1.0] };
        assert_eq!(duel.finish(), ([7.0, 0.0], 1_000_000_000_000_000));
    }
}
