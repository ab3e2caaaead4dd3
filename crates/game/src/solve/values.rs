//! One player's value in every position, each after all that it leads to, and the moves that are best.
//!
//! A move that keeps a win need not bring it nearer. So positions that lead to each other also get
//! a *distance*: the ticks until best moves can leave them, while a side that loses puts that off.

use super::cycle::{Bounds, Cycle, Work};
use super::model::Model;
use super::numbers::TOLERANCE;
use crate::lang::graphs::{self, Components};
use crate::setup::Game;
use crate::{Error, Result};

const NONE: u32 = u32::MAX;
/// The distance of a position from which best play never ends.
const NEVER: u32 = u32::MAX;

pub(super) struct Values<'a> {
    game: &'a Game,
    model: Model<'a>,
    player: usize,
    /// The bounds of a position from which the walk did not go on.
    unknown: Bounds,
    pub bounds: Vec<Bounds>,
    /// For each position the first of those with which it was finished, and its distance.
    components: Vec<u32>,
    distances: Vec<u32>,
    has_cycles: bool,
    tolerance: f64,
    cycle: Cycle,
    work: Work,
}

impl<'a> Values<'a> {
    /// Values all that the start leads to, with at most so much work on cycles.
    pub fn of(
        game: &'a Game,
        model: Model<'a>,
        player: usize,
        unknown: Option<Bounds>,
        most: u64,
    ) -> Result<Self> {
        let (survey, count, mut cycle) = (model.survey, model.graph.len(), Cycle::default());
        cycle.draw = survey.draw(player);
        let scores = survey
            .endings()
            .map(|it| survey.score(it, player))
            .chain(unknown.into_iter().flatten());
        let [low, high] =
            scores.fold([cycle.draw; 2], |[low, high], score| [low.min(score), high.max(score)]);
        cycle.spread = (high - low).min(f64::MAX);
        let mut values = Self {
            game,
            model,
            player,
            unknown: [low, high],
            bounds: vec![[0.0; 2]; count],
            components: vec![NONE; count],
            distances: vec![0; count],
            has_cycles: false,
            tolerance: TOLERANCE * survey.scale(),
            cycle,
            work: Work { done: 0, most },
        };
        graphs::finish_from(&mut values, 0, &mut vec![0; count])?;
        Ok(values)
    }

    pub fn spread(&self) -> f64 {
        self.cycle.spread
    }

    /// Whether any moves at all can go on for ever.
    pub fn may_stay(&self) -> bool {
        self.cycle.may_stay
    }

    fn of_move(&self, at: usize, rolls: &[u32]) -> Bounds {
        [0, 1].map(|bound| self.model.mean(at, rolls, |to| self.bounds[to][bound]))
    }

    /// The moves that may keep a position's value: the place of each, its distance, and the least
    /// that it is worth to the mover.
    fn keeping(&self, at: usize) -> impl Iterator<Item = (usize, u32, f64)> {
        let own = move |[low, high]: Bounds| {
            if self.model.is_first(at) { [low, high] } else { [-high, -low] }
        };
        let least = own(self.bounds[at])[0] - self.tolerance;
        let moves = self
            .model
            .moves(at)
            .enumerate()
            .map(move |(number, rolls)| (number, rolls, own(self.of_move(at, rolls))));
        moves
            .filter(move |it| it.2[1] >= least)
            .map(move |(number, rolls, worth)| (number, self.distance(at, rolls), worth[0]))
    }

    fn distance(&self, at: usize, rolls: &[u32]) -> u32 {
        let after = rolls.iter().map(|&to| match self.distances[to as usize] {
            NEVER => NEVER,
            ticks if self.components[to as usize] == self.components[at] => ticks + 1,
            _ => 1,
        });
        after.min().unwrap_or(NEVER)
    }

    /// Whether the mover would rather that the game never ended.
    fn stalls(&self, at: usize) -> bool {
        let ([low, high], draw) = (self.bounds[at], self.cycle.draw);
        if self.model.is_first(at) {
            high < draw - self.tolerance
        } else {
            low > draw + self.tolerance
        }
    }

    /// The places of the best moves of a position, the surest first.
    pub fn best(&self, at: usize) -> Vec<usize> {
        let mut moves = Vec::from_iter(self.keeping(at));
        let nearest = moves.iter().map(|it| it.1).min().unwrap_or(NEVER);
        moves.retain(|it| it.1 <= self.distances[at].max(nearest));
        moves.sort_by(|a, b| b.2.total_cmp(&a.2));
        // Rounding can leave none, and then any will do.
        if moves.is_empty() { vec![0] } else { moves.into_iter().map(|it| it.0).collect() }
    }

    /// Whether the moves that are `chosen` can lead to where play never ends.
    pub fn is_endless(&self, chosen: Model) -> bool {
        if !self.distances.contains(&NEVER) {
            return false;
        }
        let (mut seen, mut waiting) = (vec![false; self.bounds.len()], vec![0]);
        while let Some(at) = waiting.pop() {
            if self.distances[at as usize] == NEVER {
                return true;
            }
            waiting.extend(
                chosen
                    .after(at as usize)
                    .iter()
                    .filter(|&&to| !std::mem::replace(&mut seen[to as usize], true)),
            );
        }
        false
    }

    fn finish_alone(&mut self, at: usize) {
        let (node, pick) = (
            self.model.survey.nodes[at],
            if self.model.is_first(at) { f64::max } else { f64::min },
        );
        let own = if node.is_last {
            [self.model.survey.score(node.scores, self.player); 2]
        } else {
            self.unknown
        };
        let moves = self.model.moves(at).map(|rolls| self.of_move(at, rolls));
        self.bounds[at] = moves.reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]).unwrap_or(own);
        if self.has_cycles {
            self.distances[at] = self.keeping(at).map(|it| it.1).min().unwrap_or(0);
        }
    }

    fn finish_cycle(&mut self, members: &[usize]) -> Result<()> {
        let Self { game, model, bounds, components, distances, cycle, .. } = self;
        let rolls = members.iter().map(|&at| model.after(at).len()).sum();
        game.fit(
            model.graph.memory() + model.survey.memory() + Cycle::bytes(members.len(), rolls),
        )?;
        // Until they have distances, those hold their places.
        (0..).zip(members).for_each(|(place, &at)| distances[at] = place);
        cycle.clear();
        for &at in members {
            cycle.add_position(model.is_first(at));
            for rolls in model.moves(at) {
                let place = |&to: &u32| match components[to as usize] == components[at] {
                    true => Ok(distances[to as usize] as usize),
                    false => Err(bounds[to as usize]),
                };
                cycle.add_move(rolls.iter().map(place).zip(model.odds(at).iter().copied()));
            }
        }
        cycle.solve(game, &mut self.work)?;
        members
            .iter()
            .zip(&cycle.bounds)
            .for_each(|(&at, &own)| (bounds[at], distances[at]) = (own, NEVER));
        self.measure(members)
    }

    /// Gives the positions of a cycle their distances.
    fn measure(&mut self, members: &[usize]) -> Result<()> {
        let (mut keeping, mut ends) = (Vec::new(), vec![0]);
        for &at in members {
            keeping.extend(self.keeping(at).map(|it| it.0 as u32));
            ends.push(keeping.len());
        }
        let (count, mut has_changed, mut is_backwards) = (members.len(), true, false);
        while std::mem::take(&mut has_changed) {
            self.game.go_on()?;
            for place in
                (0..count).map(|place| if is_backwards { count - 1 - place } else { place })
            {
                let (at, own) = (members[place], &keeping[ends[place]..ends[place + 1]]);
                let all = own
                    .iter()
                    .filter_map(|&number| self.model.moves(at).nth(number as usize))
                    .map(|rolls| self.distance(at, rolls));
                let distance = if self.stalls(at) { all.max() } else { all.min() }.unwrap_or(NEVER);
                has_changed |= std::mem::replace(&mut self.distances[at], distance) != distance;
            }
            is_backwards = !is_backwards;
        }
        Ok(())
    }
}

impl Components for Values<'_> {
    type Error = Error;

    fn successors(&self, node: usize, nodes: &mut Vec<usize>) {
        nodes.extend(
            self.model
                .after(node)
                .iter()
                .map(|&to| to as usize)
                .filter(|&to| !self.is_finished(to)),
        );
    }

    fn is_finished(&self, node: usize) -> bool {
        self.components[node] != NONE
    }

    fn finish(&mut self, members: &[usize], is_cycle: bool) -> Result<()> {
        members.iter().for_each(|&at| self.components[at] = members[0] as u32);
        self.has_cycles |= is_cycle;
        if is_cycle {
            return self.finish_cycle(members);
        }
        self.finish_alone(members[0]);
        Ok(())
    }
}
