//! The play to a goal that costs least, and of those the shortest, by Dijkstra's algorithm.

use super::engine::Engine;
use super::graph::{self, Origin};
use super::known::Known;
use super::memory::beyond;
use super::play::Play;
use super::rules::{Extra, Rules};
use super::setup::Game;
use super::state::{State, Turn};
use super::ways;
use crate::Result;
use ordered_float::OrderedFloat;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// So many positions are reported at a time.
const REPORTED: usize = 64;

/// The cost of a way, and then its ticks without those of cascades.
type Label = (OrderedFloat<f64>, u32);

struct Spot {
    label: Label,
    /// With those of cascades.
    ticks: u32,
    origin: Origin,
    /// Once it has been left, its place among those that have.
    left: Option<u32>,
}

#[derive(Default)]
pub(super) struct Cheapest {
    known: Known,
    spots: Vec<Spot>,
    /// For each position that has been left, where its edges start: those that were as good as any then.
    firsts: Vec<usize>,
    edges: Vec<(u32, Label)>,
    goals: Vec<usize>,
    pub endings: u64,
    pub dead_ends: u64,
    pub depth: u64,
}

/// A sum of decimals without the rounding that its order has caused, so that equal costs are equal.
fn even(sum: f64) -> OrderedFloat<f64> {
    if sum.fract() == 0.0 || !(1e-280..1e12).contains(&sum) {
        return OrderedFloat(sum);
    }
    let scale = libm::exp10(12.0 - libm::log10(sum).floor());
    OrderedFloat((sum * scale).round() / scale)
}

impl Cheapest {
    pub fn positions(&self) -> u64 {
        self.spots.len() as u64
    }

    /// Goes on until all the cheapest plays are known.
    pub fn search(
        &mut self,
        game: &Game,
        engine: &mut Rules,
        cost: Extra,
        most: u64,
    ) -> Result<()> {
        let (mut turn, mut picks, mut bytes) = (Turn::default(), Vec::new(), Vec::new());
        engine.start(game.settings().seed)?;
        let (first_tick, label) = (engine.tick(), (even(engine.cost(cost)?), 0));
        engine.key(&mut bytes);
        self.known.add(&bytes);
        self.spots.push(Spot { label, ticks: 0, origin: (0, 0), left: None });
        let mut waiting = BinaryHeap::from([Reverse((label, 0))]);
        while let Some(Reverse((label, from))) = waiting.pop() {
            game.go_on()?;
            let Spot { ticks, left: None, .. } = self.spots[from] else { continue };
            if self.goals.first().is_some_and(|&goal| self.spots[goal].label < label) {
                break;
            }
            self.spots[from].left = Some(self.firsts.len() as u32);
            self.firsts.push(self.edges.len());
            if self.firsts.len().is_multiple_of(REPORTED) {
                game.report(REPORTED as u64);
            }
            if from > 0 {
                engine.unpack(self.known.get(from), first_tick + u64::from(ticks));
            }
            engine.turn(&mut turn)?;
            self.endings += u64::from(turn.over);
            self.dead_ends += u64::from(turn.is_last() && !turn.over);
            self.depth = self.depth.max(label.1.into());
            if engine.goal()?.unwrap_or(turn.over) {
                self.goals.push(from);
                continue;
            } else if turn.is_last() || !self.goals.is_empty() && !turn.settles {
                continue;
            }
            let frame = engine.frame()?;
            for number in 0..graph::combinations(&turn)? {
                game.go_on()?;
                game.keep(
                    engine,
                    self.known.memory()
                        + 64 * self.spots.len()
                        + 24 * (self.edges.len() + waiting.len()),
                )?;
                engine.restore(&frame);
                turn.combination(number, &mut picks);
                engine.apply(&turn, &picks)?;
                let label =
                    (even(label.0.0 + engine.cost(cost)?), label.1 + u32::from(!turn.settles));
                let spot =
                    Spot { label, ticks: ticks + 1, origin: (from as u32, number), left: None };
                engine.key(&mut bytes);
                let to = match self.known.find(&bytes).map(|to| to as usize) {
                    Some(to) if self.spots[to].label < label => continue,
                    Some(to) if self.spots[to].label == label => to,
                    Some(to) => {
                        self.spots[to] = spot;
                        waiting.push(Reverse((label, to)));
                        to
                    }
                    None if self.positions() >= most => {
                        return Err(beyond(format!("{most} positions"), "max_positions"));
                    }
                    None => {
                        waiting.push(Reverse((label, self.spots.len())));
                        self.spots.push(spot);
                        self.known.add(&bytes) as usize
                    }
                };
                self.edges.push((to as u32, label));
            }
        }
        Ok(())
    }

    /// A cheapest play, its cost, and how many there are.
    pub fn goal(
        &self,
        game: &Game,
        engine: &mut Rules,
    ) -> Result<Option<(Play, f64, Option<u64>)>> {
        let Some(&goal) = self.goals.first() else { return Ok(None) };
        let steps = |from: usize| {
            let own = self.spots[from].left.map_or(0..0, |at| {
                self.firsts[at as usize]
                    ..self.firsts.get(at as usize + 1).copied().unwrap_or(self.edges.len())
            });
            self.edges[own]
                .iter()
                .filter(|edge| self.spots[edge.0 as usize].label == edge.1)
                .map(|edge| (edge.0 as usize, 1))
        };
        let ways = ways::count(self.spots.len(), self.goals.iter().copied(), steps);
        let play = graph::replay(game, engine, |at| self.spots[at].origin, goal, None)?;
        Ok(Some((play, self.spots[goal].label.0.0, ways)))
    }
}
