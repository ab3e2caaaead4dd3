//! The designs that a search may try, and the ways from one to another.

use crate::Result;
use crate::draw::Dice;
use rustc_hash::FxHashMap;

/// A space of at most so many designs is listed whole.
const LISTED: u64 = 1 << 16;
/// In a larger one, so many are drawn in the hope of an allowed one.
pub const DRAWS: u64 = 100_000;
/// So many changes are tried for one that is allowed.
const TRIES: usize = 16;

/// For each knob, the place of its value.
pub type Design = Vec<usize>;

/// What a search knows of a knob.
#[derive(Clone, Copy)]
pub struct Knob {
    /// How many values it has.
    pub size: usize,
    /// Whether values that stand near each other are likely to do alike.
    pub is_ordered: bool,
}

/// What is searched.
pub trait Subject {
    /// Whether a design may be chosen.
    fn is_allowed(&mut self, _design: &[usize]) -> Result<bool> {
        Ok(true)
    }

    /// For each design and each of some sets of dice, the means of its figures over so many plays.
    fn play(
        &mut self,
        designs: &[&Design],
        dice: std::ops::Range<u64>,
        plays: u64,
    ) -> Result<Vec<Vec<Vec<f64>>>>;

    /// How bad a design with these figures is.
    fn loss(&self, figures: &[f64]) -> f64;

    /// How much of a difference in that an outcome could explain which so many plays have missed.
    fn slack(&self, _plays: f64) -> f64 {
        0.0
    }
}

pub struct Space<'a> {
    pub subject: &'a mut dyn Subject,
    pub knobs: &'a [Knob],
    pub dice: Dice,
    known: FxHashMap<Design, bool>,
}

/// How many designs some knobs make, or `u64::MAX`.
pub fn size(knobs: &[Knob]) -> u64 {
    knobs.iter().fold(1, |count, knob| count.saturating_mul(knob.size as u64))
}

/// Whether a search looks at every design to see if it is allowed.
pub fn is_listed(knobs: &[Knob]) -> bool {
    size(knobs) <= LISTED
}

impl<'a> Space<'a> {
    pub fn new(subject: &'a mut dyn Subject, knobs: &'a [Knob], seed: u64) -> Self {
        Self { subject, knobs, dice: Dice::new(seed), known: FxHashMap::default() }
    }

    pub fn is_allowed(&mut self, design: &Design) -> Result<bool> {
        if !self.known.contains_key(design) {
            self.known.insert(design.clone(), self.subject.is_allowed(design)?);
        }
        Ok(self.known[design])
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.dice.below(count as u64) as usize
    }

    /// Allowed designs in no order: all, if the space is listed, and otherwise up to so many.
    pub fn survey(&mut self, wanted: usize) -> Result<Vec<Design>> {
        let (mut found, is_listed) = (Vec::new(), is_listed(self.knobs));
        for number in 0..if is_listed { size(self.knobs) } else { DRAWS } {
            let design = if is_listed { self.numbered(number) } else { self.drawn(number) };
            if self.subject.is_allowed(&design)? && (is_listed || !found.contains(&design)) {
                found.push(design);
            }
            // Where allowed ones are rare, changing them is the quicker way to more.
            if !is_listed && (found.len() == wanted || number > DRAWS / 50 && !found.is_empty()) {
                break;
            }
        }
        for at in (0..4 * wanted).take_while(|_| !is_listed) {
            let Some(from) = found.get(at % found.len().max(1)).filter(|_| found.len() < wanted)
            else {
                break;
            };
            let design = self.wandered(from.clone(), 4 * self.knobs.len())?;
            if !found.contains(&design) {
                found.push(design);
            }
        }
        self.dice.shuffle(&mut found);
        Ok(found)
    }

    fn numbered(&self, mut number: u64) -> Design {
        let digit = |knob: &Knob| {
            let rest = number / knob.size as u64;
            (std::mem::replace(&mut number, rest) % knob.size as u64) as usize
        };
        self.knobs.iter().map(digit).collect()
    }

    /// The first draws are even. Then some lean to one end, as a small deck of many cards does, and
    /// some take no value twice, as an order does.
    fn drawn(&mut self, number: u64) -> Design {
        let (style, lean) = (if number < 256 { 0 } else { number % 4 }, 1 + self.below(16));
        let mut design = Design::new();
        for knob in self.knobs {
            let draws = Vec::from_iter((0..lean).map(|_| self.below(knob.size)));
            let unused = (draws[0]..knob.size).chain(0..draws[0]).find(|it| !design.contains(it));
            design.push(
                match style {
                    1 => draws.iter().copied().min(),
                    2 => draws.iter().copied().max(),
                    3 => unused,
                    _ => None,
                }
                .unwrap_or(draws[0]),
            );
        }
        design
    }

    /// A design after one small change, allowed or not. Two knobs may swap or trade, which keeps
    /// an order an order and a deck its size.
    pub fn changed(&mut self, design: &Design) -> Design {
        let (mut new, count) = (design.clone(), self.knobs.len());
        let [a, b] = [self.below(count), self.below(count)];
        let (Knob { size, is_ordered }, other) = (self.knobs[a], self.knobs[b]);
        match self.below(6) {
            0 if a != b && size == other.size => new.swap(a, b),
            1 if a != b && new[a] + 1 < size && new[b] > 0 => {
                (new[a], new[b]) = (new[a] + 1, new[b] - 1)
            }
            2..5 if is_ordered => {
                let reach = 1 << self.below(size.ilog2().max(1) as usize);
                let step = 1 + self.below(reach);
                let is_up = new[a] == 0 || new[a] + 1 < size && self.below(2) == 0;
                new[a] =
                    if is_up { (new[a] + step).min(size - 1) } else { new[a].saturating_sub(step) };
            }
            _ => new[a] = (new[a] + 1 + self.below(size.max(2) - 1)) % size,
        }
        new
    }

    /// A design after so many changes, each to an allowed one.
    pub fn wandered(&mut self, mut design: Design, changes: usize) -> Result<Design> {
        for _ in 0..changes {
            for _ in 0..TRIES {
                let new = self.changed(&design);
                if self.is_allowed(&new)? {
                    design = new;
                    break;
                }
            }
        }
        Ok(design)
    }

    /// Up to so many allowed designs that differ from one in a single knob, for each knob: of
    /// ordered values the next ones and the two ends come first.
    pub fn neighbours(&mut self, design: &Design, most: usize) -> Result<Vec<Design>> {
        let mut all = Vec::new();
        for (at, knob) in self.knobs.iter().enumerate() {
            let (own, last, first) = (design[at], knob.size - 1, all.len());
            let mut values = vec![own.saturating_sub(1), (own + 1).min(last), 0, last];
            if knob.is_ordered {
                let steps = (1..=knob.size.ilog2()).map(|power| 1 << power);
                values.extend(
                    steps.flat_map(|step| [own.saturating_sub(step), (own + step).min(last)]),
                );
            } else {
                values = Vec::from_iter(0..knob.size);
                self.dice.shuffle(&mut values);
            }
            for value in values {
                let mut new = design.clone();
                new[at] = value;
                let is_wanted =
                    all.len() - first < most && value != own && !all[first..].contains(&new);
                if is_wanted && self.is_allowed(&new)? {
                    all.push(new);
                }
            }
        }
        Ok(all)
    }
}
