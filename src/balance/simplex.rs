//! Solves a small symmetric game by the simplex method, on a dense tableau.
//!
//! A game's matrix has hardly any zeros, which is the worst case for the sparse solver of
//! [`lp`](crate::lp). The caller checks the answer, so nothing here needs to be trusted.

use crate::Result;

/// Smaller entries are not pivoted on.
const LEAST_PIVOT: f64 = 1e-8;

/// Smaller gains are rounding.
const LEAST_GAIN: f64 = 1e-12;

/// The most by which a bound is raised to break ties, and so the most that this can cost a mix.
const NUDGE: f64 = 1e-10;

/// The weights of an equilibrium of the game in which pick `i` scores `payoff(i, j)` against `j`.
///
/// With 1 added to every payoff, it maximises a total of weights against which no pick scores
/// more than 1. The game is symmetric, so the prices of those bounds are an equilibrium too; and
/// unlike the weights, they stay feasible when the bounds are nudged.
pub(super) fn solve(
    size: usize,
    payoff: impl Fn(usize, usize) -> f64,
    go_on: impl Fn() -> Result<()>,
) -> Result<Vec<f64>> {
    let mut tableau = Tableau::new(size, payoff);
    while let Some((row, column)) = tableau.choose_pivot() {
        go_on()?;
        tableau.pivot(row, column);
    }
    let mut prices = vec![0.0; size];
    for (bound, &price) in tableau.across.iter().zip(&tableau.rows[size]) {
        if let Some(pick) = *bound {
            prices[pick] = price;
        }
    }
    Ok(prices)
}

struct Tableau {
    /// A row for each basic variable and then the objective; in each, a cell for each other
    /// variable and then the bound.
    rows: Vec<Vec<f64>>,
    /// For each row and each column: whose bound's slack it is, or `None` for a weight.
    down: Vec<Option<usize>>,
    across: Vec<Option<usize>>,
    /// The squared length of each column, which shows the steepest edge.
    lengths: Vec<f64>,
}

impl Tableau {
    fn new(size: usize, payoff: impl Fn(usize, usize) -> f64) -> Self {
        let row = |pick: usize| {
            // Multiples of an irrational number spread evenly, and never repeat.
            let bound = 1.0 + NUDGE * (pick as f64 * std::f64::consts::SQRT_2).fract();
            (0..size).map(|other| payoff(pick, other) + 1.0).chain([bound]).collect()
        };
        let objective = std::iter::repeat_n(-1.0, size).chain([0.0]).collect();
        let rows = (0..size).map(row).chain([objective]).collect();
        Self {
            rows,
            down: (0..size).map(Some).collect(),
            across: vec![None; size],
            lengths: vec![1.0; size],
        }
    }

    /// The steepest edge that gains, and the first bound along it. Nothing, at the optimum.
    fn choose_pivot(&self) -> Option<(usize, usize)> {
        let size = self.down.len();
        let (bounds, costs) = (&self.rows[..size], &self.rows[size]);
        let slope = |&column: &usize| costs[column] * costs[column] / self.lengths[column];
        let gaining = (0..size).filter(|&column| costs[column] < -LEAST_GAIN);
        let column = gaining.max_by(|a, b| slope(a).total_cmp(&slope(b)))?;
        let reach = |&row: &usize| bounds[row][size].max(0.0) / bounds[row][column];
        let limiting = (0..size).filter(|&row| bounds[row][column] > LEAST_PIVOT);
        Some((limiting.min_by(|a, b| reach(a).total_cmp(&reach(b)))?, column))
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let mut lead = std::mem::take(&mut self.rows[row]);
        let pivot = std::mem::replace(&mut lead[column], 1.0);
        lead.iter_mut().for_each(|cell| *cell /= pivot);
        self.lengths.iter_mut().zip(&lead).for_each(|(length, cell)| *length = 1.0 + cell * cell);
        for other in self.rows.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[column]);
            other.iter_mut().zip(&lead).for_each(|(cell, lead)| *cell -= factor * lead);
            self.lengths.iter_mut().zip(other).for_each(|(length, cell)| *length += *cell * *cell);
        }
        self.rows[row] = lead;
        std::mem::swap(&mut self.down[row], &mut self.across[column]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pick_beats_the_answer_however_degenerate_the_game() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..600 {
            let size = random.usize(1..if round % 100 == 0 { 120 } else { 30 });
            // Picks of one kind are twins, and some games are mostly draws or perfectly regular.
            let (kinds, draws, regular) =
                (random.usize(1..=size), random.f64() - 0.3, round % 7 == 0);
            let cell = |_| if random.f64() < draws { 0.0 } else { [-1.0, 1.0][random.usize(..2)] };
            let cells: Vec<f64> = (0..kinds * kinds).map(cell).collect();
            let raw = |a: usize, b: usize| {
                cells[if regular { (kinds + a - b) % kinds } else { a * kinds + b }]
            };
            let payoff = |a: usize, b: usize| {
                (raw(a % kinds, b % kinds) - raw(b % kinds, a % kinds)).clamp(-1.0, 1.0)
            };
            let mix = solve(size, payoff, || Ok(())).unwrap();
            assert!(
                (mix.iter().sum::<f64>() - 1.0).abs() < 1e-9 && mix.iter().all(|&w| w > -1e-11)
            );
            for pick in 0..size {
                let score: f64 =
                    mix.iter().enumerate().map(|(other, w)| w * payoff(pick, other)).sum();
                assert!(score < 1e-9, "round {round}: {score}");
            }
        }
    }
}
