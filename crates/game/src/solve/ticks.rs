//! Values for a game that is cut off after so many ticks, worked out for one tick more at a time.

use super::model::Model;
use super::numbers::TOLERANCE;
use crate::Result;
use crate::setup::Game;

/// For each position a row: each player's score, and then the share of plays that are cut off.
struct Rows<'a> {
    model: Model<'a>,
    width: usize,
    values: Vec<f64>,
    scale: f64,
    outcome: Vec<f64>,
}

/// The row of the start, and the places of the first moves that keep it.
pub(super) fn solve(game: &Game, model: Model, ticks: u64) -> Result<(Vec<f64>, Vec<usize>)> {
    let (survey, players) = (model.survey, model.survey.players.len());
    let values = survey.nodes.iter().flat_map(|node| {
        (0..players)
            .map(|player| survey.score(node.scores, player))
            .chain([f64::from(!node.is_last)])
    });
    let (values, outcome) = (values.collect(), vec![0.0; players + 1]);
    let mut rows = Rows { model, width: players + 1, values, scale: survey.scale(), outcome };
    rows.settle(game, model.graph.len())?;
    let mut next = Vec::new();
    // A tick of a cascade takes none of them.
    for left in 1..ticks.saturating_add(survey.nodes[0].settles.into()) {
        game.go_on()?;
        let reached = model.graph.within(usize::try_from(ticks - left).unwrap_or(usize::MAX));
        next.resize(reached * rows.width, 0.0);
        next.chunks_mut(rows.width).enumerate().for_each(|(at, row)| rows.best(at, row));
        // Once only rounding is left, further ticks change nothing.
        if next.chunks(rows.width).enumerate().all(|(at, row)| rows.is_alike(at, row)) {
            break;
        }
        rows.values[..next.len()].copy_from_slice(&next);
        rows.settle(game, reached)?;
    }
    let mut value = vec![0.0; rows.width];
    rows.best(0, &mut value);
    let mut keeps = |rolls| {
        rows.look(0, rolls);
        rows.lead(0, &value) - rows.lead(0, &rows.outcome) <= TOLERANCE * rows.scale
    };
    let best = model.moves(0).enumerate().filter(|it| keeps(it.1)).map(|it| it.0).collect();
    Ok((value, best))
}

impl Rows<'_> {
    /// Sets `outcome` to the row after a move.
    fn look(&mut self, at: usize, rolls: &[u32]) {
        let (values, width) = (&self.values, self.width);
        for (part, mean) in self.outcome.iter_mut().enumerate() {
            *mean = self.model.mean(at, rolls, |to| values[to * width + part]);
        }
    }

    /// What the mover makes greatest. Scores that stand need have no constant sum.
    fn lead(&self, at: usize, row: &[f64]) -> f64 {
        match self.model.survey.sides[..] {
            [a, b] if self.model.is_first(at) => row[a] - row[b],
            [a, b] => row[b] - row[a],
            [only] => row[only],
            _ => 0.0,
        }
    }

    /// Sets `row` to a position's, from the rows of those that follow it.
    fn best(&mut self, at: usize, row: &mut [f64]) {
        row.copy_from_slice(&self.values[at * self.width..][..self.width]);
        for (number, rolls) in self.model.moves(at).enumerate() {
            self.look(at, rolls);
            // Of two moves that are worth the same, the one is taken that ends more plays.
            let cut = self.width - 1;
            let ends_more = row[..cut] == self.outcome[..cut] && self.outcome[cut] < row[cut];
            if number == 0 || ends_more || self.lead(at, &self.outcome) > self.lead(at, row) {
                row.copy_from_slice(&self.outcome);
            }
        }
    }

    /// Whether a row differs from a position's only by rounding.
    fn is_alike(&self, at: usize, row: &[f64]) -> bool {
        row.iter().zip(&self.values[at * self.width..]).enumerate().all(|(part, (a, b))| {
            (a - b).abs()
                <= 16.0 * f64::EPSILON * if part + 1 == self.width { 1.0 } else { self.scale }
        })
    }

    /// Gives the cascades among the first positions the values of where they end. With dice they
    /// can repeat, so this goes over them until only rounding is left.
    fn settle(&mut self, game: &Game, count: usize) -> Result<()> {
        let (mut changed, mut row) = (game.names.settle.is_some(), vec![0.0; self.width]);
        let nodes = &self.model.survey.nodes;
        while std::mem::take(&mut changed) {
            game.go_on()?;
            for at in (0..count).rev().filter(|&at| nodes[at].settles) {
                self.best(at, &mut row);
                changed |= !self.is_alike(at, &row);
                self.values[at * self.width..][..self.width].copy_from_slice(&row);
            }
        }
        Ok(())
    }
}
