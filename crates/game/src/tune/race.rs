//! Finds the best of some designs by halving: all play the same dice, and the better half goes on.

use super::space::{Design, Subject};
use crate::Result;

/// A round is played in parts, whose differences show its luck: about so many for all its designs,
/// and from two to so many for each.
const PARTS: u64 = 512;
const MOST_PARTS: u64 = 16;

/// Hands out dice that have not been used, and counts the plays.
#[derive(Default)]
pub struct Purse {
    pub dice: u64,
    pub spent: u64,
}

impl Purse {
    /// For each design the figures of so many parts, each of so many plays.
    pub fn play(
        &mut self,
        subject: &mut dyn Subject,
        designs: &[&Design],
        parts: u64,
        plays: u64,
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        self.dice += parts;
        self.spent += designs.len() as u64 * parts * plays;
        subject.play(designs, self.dice - parts..self.dice, plays)
    }
}

pub struct Race {
    pub designs: Vec<Design>,
    /// For each design, the figures of the parts that it has played. Those are the first of all.
    parts: Vec<Vec<Vec<f64>>>,
    /// The plays in each part.
    plays: Vec<f64>,
    /// The places of the designs. Those that are still running come first, the best first.
    pub order: Vec<usize>,
    running: usize,
    left: u64,
}

/// How one design did against another, in the parts that both have played.
#[derive(Clone, Copy)]
pub struct Lead {
    /// By how much its loss is less.
    pub size: f64,
    pub is_same: bool,
    /// The variance of that in one play, with its degrees of freedom, and the plays.
    pub variance: f64,
    pub freedom: f64,
    pub plays: f64,
}

/// How many rounds leave one of so many designs.
pub fn rounds(designs: usize) -> u64 {
    designs.next_power_of_two().ilog2().into()
}

impl Race {
    /// One that may spend so many plays.
    pub fn new(designs: Vec<Design>, plays: u64) -> Self {
        let count = designs.len();
        let (parts, order) = (vec![Vec::new(); count], Vec::from_iter(0..count));
        Self { designs, parts, plays: Vec::new(), order, running: count, left: plays }
    }

    pub fn running(&self) -> &[usize] {
        &self.order[..self.running]
    }

    /// Plays a round, if one is left, and gives the number of its parts and of the plays in each.
    pub fn round(
        &mut self,
        subject: &mut dyn Subject,
        purse: &mut Purse,
    ) -> Result<Option<(usize, u64)>> {
        let count = self.running as u64;
        if count < 2 || self.left < count {
            return Ok(None);
        }
        let each = (self.left / rounds(self.running) / count).max(1);
        let parts = (PARTS / count).clamp(2, MOST_PARTS).min(each);
        let designs = Vec::from_iter(self.running().iter().map(|&at| &self.designs[at]));
        let played = purse.play(subject, &designs, parts, each / parts)?;
        self.order.iter().zip(played).for_each(|(&at, more)| self.parts[at].extend(more));
        self.plays.extend((0..parts).map(|_| (each / parts) as f64));
        self.left -= count * parts * (each / parts);
        Ok(Some((parts as usize, each / parts)))
    }

    /// Keeps the half with the least losses. Among equals the order stays.
    pub fn halve(&mut self, loss: impl Fn(&Self, usize) -> f64) {
        let mut ranked = Vec::from_iter(self.running().iter().map(|&at| (loss(self, at), at)));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.order.iter_mut().zip(ranked).for_each(|(place, (_, at))| *place = at);
        self.running = self.running.div_ceil(2);
    }

    /// Runs to its end, by the plays alone.
    pub fn run(mut self, subject: &mut dyn Subject, purse: &mut Purse) -> Result<Self> {
        while self.round(subject, purse)?.is_some() {
            self.halve(|race, at| subject.loss(&race.figures(at, 0..race.played(at))));
        }
        Ok(self)
    }

    /// How many parts a design has played.
    pub fn played(&self, at: usize) -> usize {
        self.parts[at].len()
    }

    /// How many plays those are.
    pub fn plays(&self, at: usize) -> u64 {
        self.plays[..self.played(at)].iter().sum::<f64>() as u64
    }

    /// A design's mean figures in some parts.
    pub fn figures(&self, at: usize, parts: std::ops::Range<usize>) -> Vec<f64> {
        let (own, plays) = (&self.parts[at][parts.clone()], &self.plays[parts]);
        let total = plays.iter().sum::<f64>();
        // Equal parts give exactly their own value.
        let mean = |(figure, &first): (usize, &f64)| {
            first
                + own
                    .iter()
                    .zip(plays)
                    .map(|(part, plays)| (part[figure] - first) * (plays / total))
                    .sum::<f64>()
        };
        own.first().into_iter().flatten().enumerate().map(mean).collect()
    }

    /// The loss of a design's first parts, and how far each of those pulls on it.
    fn pulls(&self, subject: &dyn Subject, at: usize, parts: usize) -> (f64, Vec<f64>) {
        const STEP: f64 = 1.0 / 1_024.0;
        let means = self.figures(at, 0..parts);
        let loss = subject.loss(&means);
        let pull = |part: &Vec<f64>| {
            let moved = means.iter().zip(part).map(|(mean, own)| mean + STEP * (own - mean));
            (subject.loss(&Vec::from_iter(moved)) - loss) / STEP
        };
        (loss, self.parts[at][..parts].iter().map(pull).collect())
    }

    /// How far `a` is ahead of `b`, if both have played.
    pub fn lead(&self, subject: &dyn Subject, a: usize, b: usize) -> Option<Lead> {
        let parts = Some(self.played(a).min(self.played(b))).filter(|&parts| parts > 0)?;
        let [own, other] = [a, b].map(|at| self.pulls(subject, at, parts));
        let squares =
            (own.1.iter().zip(&other.1).zip(&self.plays)).map(|((a, b), n)| (a - b) * (a - b) * n);
        let freedom = parts as f64 - 1.0;
        Some(Lead {
            size: other.0 - own.0,
            is_same: self.parts[a][..parts] == self.parts[b][..parts],
            variance: squares.sum::<f64>() / freedom.max(1.0),
            freedom,
            plays: self.plays[..parts].iter().sum(),
        })
    }
}
