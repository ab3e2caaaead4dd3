//! Spends plays on the designs that may be the best.
//!
//! Where the plays suffice for every design, all [race](super::race). Otherwise a [model](super::model)
//! picks each generation by Thompson sampling, and then its favourites race with their neighbours.
//!
//! Invariant: it spends no more plays than it is given, and one seed gives one search.

use super::model::{Model, Sample};
use super::race::{self, Purse, Race};
use super::space::{self, Design, Knob, Space, Subject};
use super::verdict::{Effect, Rival, Verdict, moments};
use crate::Result;

/// So few designs always race, and no more than the second ever do.
const FEW: usize = 12;
const MOST_RACING: usize = 20_000;
/// The designs that share their dice, and the fewest and most such generations.
const GENERATION: usize = 12;
const GENERATIONS: [usize; 2] = [10, 36];
/// The percentage of the plays that the generations get.
const MODELLED: u64 = 65;
/// A generation is picked from so many designs, which stem from so many of the best.
const POOL: usize = 96;
const ELITE: usize = 8;
/// About so many neighbours of the best join its race.
const NEIGHBOURS: usize = 32;
/// One in so many of that race's plays is kept for the neighbours of another winner.
const SPARE: u64 = 8;
/// So many draws from a model show how sure it is.
const DRAWS: usize = 256;

pub struct Found {
    pub best: Design,
    /// The nearest first.
    pub rivals: Vec<Rival>,
    pub effects: Vec<Effect>,
    /// Whether every allowed design ran in the last race.
    pub is_whole: bool,
    /// How many designs have played, and how many plays.
    pub tried: usize,
    pub plays: u64,
}

struct Search<'a> {
    space: Space<'a>,
    purse: Purse,
    budget: u64,
    /// The plays of a usual sample.
    usual: u64,
    samples: Vec<Sample>,
    /// One for each figure, if the search goes by them.
    models: Vec<Model>,
}

/// The design with the least loss that so many plays can find, unless it finds none that is allowed.
pub fn search(
    subject: &mut dyn Subject,
    knobs: &[Knob],
    budget: u64,
    seed: u64,
) -> Result<Option<Found>> {
    let mut space = Space::new(subject, knobs, seed);
    let (mut designs, is_listed) = (space.survey(2 * GENERATION)?, space::is_listed(knobs));
    if designs.is_empty() {
        return Ok(None);
    }
    let wealth: usize =
        knobs.iter().map(|it| if it.is_ordered { 3 } else { it.size.min(24) / 2 + 1 }).sum();
    let affordable = (budget / 100 * MODELLED).min(1 << 20) as usize / GENERATION;
    let generations = (6 + wealth).clamp(GENERATIONS[0], GENERATIONS[1]).min(affordable);
    let usual = budget / 100 * MODELLED / (generations.max(1) * GENERATION) as u64;
    let (purse, samples, models) = Default::default();
    let mut search = Search { space, purse, budget, usual, samples, models };
    let has_shape = knobs
        .iter()
        .filter(|it| it.size > 1)
        .map(|it| 1 + usize::from(it.is_ordered))
        .sum::<usize>()
        > 1;
    if designs.len() > FEW && has_shape && generations > 3 {
        let enough = search.begin(&designs[..GENERATION])?;
        let whole = designs.len() as f64 * race::rounds(designs.len()) as f64 * enough;
        // Where all do alike, there is nothing to learn but by trying every one.
        let whole = if search.is_flat() { 2.0 * designs.len() as f64 } else { whole };
        if !is_listed || designs.len() > MOST_RACING || whole > search.left() as f64 {
            search.learn(&designs[GENERATION..], generations - 2)?;
            return search.finish(enough).map(Some);
        }
    }
    if let [only] = &designs[..] {
        // It has no rival, but the subject learns from its plays.
        search.purse.play(search.space.subject, &[only], 1, budget.div_ceil(2))?;
    }
    let all = designs.len();
    designs.truncate((search.left() / 2).clamp(1, MOST_RACING as u64) as usize);
    designs.sort();
    let race = Race::new(designs, search.left()).run(search.space.subject, &mut search.purse)?;
    let is_whole = is_listed && race.designs.len() == all;
    Ok(Some(search.judge(&race, race.order[0], is_whole)))
}

impl Search<'_> {
    fn left(&self) -> u64 {
        self.budget - self.purse.spent
    }

    /// Whether every design so far has done just as the first on the same dice.
    fn is_flat(&self) -> bool {
        self.samples
            .chunk_by(|a, b| a.dice == b.dice)
            .all(|own| own.iter().all(|it| it.figures == own[0].figures))
    }

    fn play(&mut self, designs: &[Design]) -> Result<()> {
        let played =
            self.purse.play(self.space.subject, &Vec::from_iter(designs), 1, self.usual)?;
        for (design, figures) in designs.iter().cloned().zip(played.into_iter().flatten()) {
            self.samples.push(Sample { design, dice: self.purse.dice, weight: 1.0, figures });
        }
        Ok(())
    }

    /// Plays some designs twice, and says how many plays make their luck small beside their differences.
    fn begin(&mut self, designs: &[Design]) -> Result<f64> {
        self.play(designs)?;
        self.play(designs)?;
        let losses =
            Vec::from_iter(self.samples.iter().map(|it| self.space.subject.loss(&it.figures)));
        let (first, second) = losses.split_at(designs.len());
        let [both, luck] = [1.0, -1.0].map(|sign| {
            moments(&Vec::from_iter(first.iter().zip(second).map(|(a, b)| a + sign * b))).1 / 2.0
        });
        // Luck that makes no difference between them yet may only be too rare to have come up.
        let is_fixed = first == second && both > 0.0;
        let enough = 64.0 * self.usual as f64 * luck / ((both - luck) / 2.0).max(0.0);
        Ok(if is_fixed {
            2.0
        } else if enough.is_nan() {
            self.usual as f64 / 16.0
        } else {
            enough
        }
        .max(2.0))
    }

    /// The loss that the models expect of a design.
    fn expected(&self, design: &[usize]) -> f64 {
        let figures = self.models.iter().map(|model| model.mean(&self.samples, design));
        self.space.subject.loss(&Vec::from_iter(figures))
    }

    fn update(&mut self, refits: bool) {
        for model in &mut self.models {
            model.learn(&self.samples);
            if refits {
                model.refit(self.space.knobs, &self.samples);
            }
        }
    }

    /// Plays so many generations, of which the first is given.
    fn learn(&mut self, first: &[Design], generations: usize) -> Result<()> {
        let figures = 0..self.samples[0].figures.len();
        self.models = figures.map(|figure| Model::new(self.space.knobs, figure)).collect();
        self.play(&first[..first.len().min(GENERATION)])?;
        for generation in 1..generations {
            if self.is_flat() {
                let far = 8 * self.space.knobs.len();
                let from = Vec::from_iter(
                    self.samples.iter().rev().take(GENERATION).map(|it| it.design.clone()),
                );
                let others = from.into_iter().map(|design| self.space.wandered(design, far));
                let others = others.collect::<Result<Vec<_>>>()?;
                self.play(&others)?;
                continue;
            }
            self.update(generation < 3 || [4, 7, 11, 16, 23].contains(&generation));
            let (pool, mut picked) = (self.pool(first)?, Vec::new());
            for losses in self.draw(&pool, GENERATION) {
                let open = pool.iter().zip(losses).filter(|it| !picked.contains(it.0));
                picked.extend(open.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0.clone()));
            }
            self.play(&picked)?;
        }
        self.update(true);
        Ok(())
    }

    /// So many draws of the losses of some designs, by what the models believe.
    fn draw(&mut self, designs: &[Design], draws: usize) -> Vec<Vec<f64>> {
        let beliefs =
            Vec::from_iter(self.models.iter().map(|it| it.belief(&self.samples, designs)));
        let one = |_| {
            let figures = Vec::from_iter(beliefs.iter().map(|belief| {
                belief.draw(&Vec::from_iter(designs.iter().map(|_| self.space.dice.normal())))
            }));
            let own = |at: usize| Vec::from_iter(figures.iter().map(|figure| figure[at]));
            Vec::from_iter((0..designs.len()).map(|at| self.space.subject.loss(&own(at))))
        };
        (0..draws).map(one).collect()
    }

    /// The designs that the models expect most of: those that have played, and one that they lead to.
    fn elite(&mut self) -> Result<Vec<Design>> {
        let mut ranked =
            Vec::from_iter(self.samples.iter().map(|it| (self.expected(&it.design), &it.design)));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        ranked.dedup();
        let mut elite = Vec::from_iter(ranked.into_iter().take(ELITE).map(|it| it.1.clone()));
        let top = self.climbed(elite[0].clone(), 16 * self.space.knobs.len().min(24))?;
        if !elite.contains(&top) {
            elite.insert(0, top);
        }
        Ok(elite)
    }

    /// A design after those of so many changes that the models expect to help.
    fn climbed(&mut self, mut design: Design, changes: usize) -> Result<Design> {
        let mut loss = self.expected(&design);
        for _ in 0..changes {
            let new = self.space.changed(&design);
            let expected = self.expected(&new);
            if expected < loss && self.space.is_allowed(&new)? {
                (design, loss) = (new, expected);
            }
        }
        Ok(design)
    }

    /// Distinct designs that may be worth playing: the elite, their changes, and some `others`.
    fn pool(&mut self, others: &[Design]) -> Result<Vec<Design>> {
        let (elite, knobs) = (self.elite()?, self.space.knobs.len().min(24));
        let mut pool = elite.clone();
        while pool.len() < POOL {
            let [from, changes, climbs] =
                [elite.len(), knobs, 2 * knobs].map(|it| self.space.below(it));
            let design = match self.space.below(8) {
                0 if !others.is_empty() => others[self.space.below(others.len())].clone(),
                _ => elite[self.space.below(from + 1)].clone(),
            };
            let design = self.space.wandered(design, 1 + changes)?;
            pool.push(self.climbed(design, climbs)?);
        }
        pool.sort();
        pool.dedup();
        Ok(pool)
    }

    /// Races the models' favourites. While `enough` plays for each are cheap, it first moves on to
    /// any neighbour that wins by the plays alone.
    fn finish(mut self, enough: f64) -> Result<Found> {
        let (mut elite, knobs) = (self.elite()?, self.space.knobs.len());
        loop {
            let mut designs = elite.clone();
            designs.extend(self.space.neighbours(&elite[0], 16)?);
            for _ in 0..8 * knobs {
                designs.push(self.space.wandered(elite[0].clone(), 2)?);
            }
            let designs = distinct(designs);
            let cost = 16.0 * enough * designs.len() as f64;
            if 4.0 * cost > self.left() as f64 {
                break;
            }
            let race = Race::new(designs, cost as u64).run(self.space.subject, &mut self.purse)?;
            self.models.clear();
            if race.order[0] == 0 {
                break;
            }
            elite =
                Vec::from_iter(race.order.iter().take(ELITE).map(|&at| race.designs[at].clone()));
        }
        let neighbours = self.space.neighbours(&elite[0], (NEIGHBOURS / knobs).max(2))?;
        let mut designs = distinct([elite, neighbours].concat());
        let plays = self.left() - self.left() / SPARE;
        designs.truncate((plays / 2).max(1) as usize);
        let mut race = Race::new(designs, plays);
        if self.models.is_empty() {
            race = race.run(self.space.subject, &mut self.purse)?;
        }
        while let Some((parts, plays)) = race.round(self.space.subject, &mut self.purse)? {
            let weight = (parts as u64 * plays) as f64 / self.usual as f64;
            for &at in race.running() {
                let figures = race.figures(at, race.played(at) - parts..race.played(at));
                let (design, dice) = (race.designs[at].clone(), self.purse.dice);
                self.samples.push(Sample { design, dice, weight, figures });
            }
            self.update(race::rounds(race.running().len()) == 2);
            race.halve(|race, at| self.expected(&race.designs[at]));
        }
        let mut found = self.judge(&race, 0, false);
        if race.order[0] > 0 {
            self.check_knobs(&mut found)?;
        }
        Ok(found)
    }

    /// A knob that did nothing for one design may matter for the winner, so that plays its own neighbours.
    fn check_knobs(&mut self, found: &mut Found) -> Result<()> {
        let mut designs = self.space.neighbours(&found.best, 4)?;
        let is_in_doubt = |design: &Design| {
            design
                .iter()
                .zip(&found.best)
                .zip(&found.effects)
                .any(|((a, b), effect)| a != b && *effect != Effect::Real)
        };
        designs.retain(is_in_doubt);
        designs.insert(0, found.best.clone());
        let race = Race::new(designs, self.left()).run(self.space.subject, &mut self.purse)?;
        let effects =
            Verdict { subject: self.space.subject, race: &race, draws: Vec::new() }.effects(0);
        for (old, new) in found.effects.iter_mut().zip(effects) {
            *old = if new == Effect::Untried && *old != Effect::Real { new } else { new.max(*old) };
        }
        found.plays = self.purse.spent;
        Ok(())
    }

    /// What a race has shown. Its `centre` is the design whose neighbours have run.
    fn judge(&mut self, race: &Race, centre: usize, is_whole: bool) -> Found {
        let draws =
            if self.models.is_empty() { Vec::new() } else { self.draw(&race.designs, DRAWS) };
        let verdict = Verdict { subject: self.space.subject, race, draws };
        let tried = self.samples.iter().map(|it| &it.design).chain(&race.designs);
        Found {
            best: race.designs[race.order[0]].clone(),
            rivals: verdict.rivals(),
            effects: verdict.effects(centre),
            is_whole,
            tried: distinct(tried.cloned().collect()).len(),
            plays: self.purse.spent,
        }
    }
}

/// Some designs in their order, without the repeats.
fn distinct(mut designs: Vec<Design>) -> Vec<Design> {
    let mut seen = rustc_hash::FxHashSet::default();
    designs.retain(|design| seen.insert(design.clone()));
    designs
}
