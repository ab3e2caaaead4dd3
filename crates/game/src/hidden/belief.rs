//! The positions that fit a view, each with how likely it is: a particle filter, in small steps.
//!
//! It follows the view tick by tick, and keeps of each tick's positions at most its *width*. While
//! they all fit into that it is exact. After that, where most of them die, it [repairs](super::repair)
//! some; where that finds none, it starts again with a greater width; and then it gives up.
//!
//! Invariant: its particles depend on the view and the seed, but not on when it was told or asked.

use super::guide::{Guide, Miss};
use super::particles::{Particle, Place, Population, Step};
use super::repair::{self, Aim};
use crate::rules::Rules;
use crate::state::{State, Token};
use crate::trail::Trail;
use crate::view::View;
use crate::{Result, Value};

/// However narrow it is, it stays exact for so many positions.
const EXACT: usize = 64;
/// Every way to go on is tried while there are at most so many for each place in the width.
const THOROUGH: usize = 8;
/// Beyond that, a tick is taken to be unseen if so many draws fit. Otherwise so many particles show
/// whether just one way does, unless they have more ways than this.
const PROBES: usize = 3;
const SCOUTS: usize = 2;
const MOST_WAYS: usize = 1_024;
/// Repairs go on while less than one in so many places is filled.
const FEW: usize = 8;
/// For each place in the width, the ticks of repairs when few particles are left, and when none is.
const TOP_UP: u64 = 32;
const RESCUE: u64 = 1_024;
/// Each new start is so many times as wide, until its width times its ticks would be more than this.
const WIDENING: usize = 8;
const MOST_WORK: usize = 1 << 20;
/// Nor is one made that would play more ticks than this for each place in the usual width.
const MOST_TICKS: u64 = 16_384;

/// How the ticks that can follow a particle are found.
#[derive(Clone, Copy)]
enum Plan {
    /// Only one has fitted for the others, so that is tried first.
    Known,
    /// Each combination from this one on.
    Each(u32),
    /// So many more draws, out of so many. Draws that do not fit are dropped, or else mended.
    Draw { left: usize, of: usize, mends: bool },
}

/// A tick that fits.
struct Child {
    key: Vec<u8>,
    place: Place,
    done: Box<[(Token, Token)]>,
    odds: f64,
    /// The part of its parent's weight that it gets.
    share: f64,
}

/// What is known of the tick in hand.
#[derive(Default)]
struct Progress {
    /// How many particles have had a child.
    fertile: usize,
    /// Whether any way to go on seems to fit, once that has been probed.
    is_unseen: Option<bool>,
    /// The number of scouts, and the one way that has fitted for all of them.
    scouts: usize,
    known: Option<Box<[(Token, Token)]>>,
    /// How near each particle that has been taken up has come to the view.
    misses: Vec<Miss>,
    /// The particle that the one in hand has replaced.
    replaced: Option<Particle>,
    /// The guide's ticks when repairs began.
    repairs_from: Option<u64>,
}

pub struct Belief {
    pub guide: Guide,
    who: Value,
    seed: u64,
    follows: bool,
    usual_width: usize,
    /// The width of the latest start, and the tick that made that necessary.
    wide: (usize, usize),
    /// How many ticks of the view the particles fit. Without any, it has not started or has given up.
    ticks: usize,
    /// The ticks that it has played since the latest start, without those of repairs.
    spent: u64,
    pub particles: Vec<Particle>,
    /// Whether they are all that fit.
    pub is_exact: bool,
    progress: Progress,
    /// The particle in hand, and its children so far.
    open: Option<(usize, Plan)>,
    brood: Vec<Child>,
    next: Population,
    key_size: usize,
}

impl Belief {
    pub fn new(who: &Value, follows: bool, width: usize, seed: u64) -> Self {
        let (particles, progress, open, brood, next) = Default::default();
        Self {
            guide: Guide::new(who, follows, seed),
            who: who.clone(),
            seed,
            follows,
            usual_width: width,
            wide: (width.max(EXACT), 0),
            ticks: 0,
            spent: 0,
            particles,
            is_exact: true,
            progress,
            open,
            brood,
            next,
            key_size: 0,
        }
    }

    /// Takes up a view. It keeps its work if that goes on from the last.
    pub fn see(&mut self, view: &View) {
        if !self.guide.extend(view) {
            *self = Self::new(&self.who, self.follows, self.usual_width, self.seed);
            self.guide.extend(view);
        }
    }

    /// Whether it has followed the view to its end, or has given up.
    pub fn is_done(&self) -> bool {
        self.ticks == self.guide.length() || self.ticks > 0 && self.particles.is_empty()
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        (self.particles.len() + self.next.all.len()) * self.particle_bytes()
    }

    pub fn particle_bytes(&self) -> usize {
        1_024 + 64 * self.key_size
    }

    fn width(&self) -> usize {
        if self.is_exact || self.ticks <= self.wide.1 { self.wide.0 } else { self.usual_width }
    }

    /// Does the next piece of work: a tick, a mended draw or a repair.
    pub fn step(&mut self, engine: &mut Rules) -> Result<()> {
        if self.ticks == 0 {
            let first = |place| Particle { place, weight: 1.0, way: Trail::EMPTY };
            self.particles = Vec::from_iter(self.guide.start(engine)?.map(first));
            (self.ticks, self.spent, self.is_exact) = (1, 0, true);
        } else if let Some((parent, plan)) = self.open {
            let before = self.guide.ticks;
            self.open = self.try_one(engine, parent, plan)?.map(|plan| (parent, plan));
            if self.progress.repairs_from.is_none() {
                self.spent += self.guide.ticks - before;
            }
            if self.open.is_none() {
                self.adopt(parent, plan);
                let Progress { misses, replaced, .. } = &mut self.progress;
                let [new, old] = [&self.guide.miss, &misses[parent]].map(Miss::rank);
                let is_worse = new.0 > old.0 || new > old && self.guide.dice.below(4) > 0;
                match replaced.take() {
                    Some(old) if is_worse && self.next.all.is_empty() => {
                        self.particles[parent] = old
                    }
                    _ => misses[parent] = std::mem::take(&mut self.guide.miss),
                }
            }
        } else if self.progress.misses.len() < self.particles.len() {
            self.progress.misses.push(Miss::default());
            self.take_up(engine, self.progress.misses.len() - 1)?;
        } else if self.wants_repair() {
            self.repair(engine)?;
        } else {
            self.close();
        }
        Ok(())
    }

    /// Changes a particle, and takes it up again. While none has had a child, that is mostly one
    /// of the nearest, and it is changed back if it ends up further away.
    fn repair(&mut self, engine: &mut Rules) -> Result<()> {
        let (count, is_rescue, dice) =
            (self.particles.len(), self.next.all.is_empty(), &mut self.guide.dice);
        let mut at = dice.below(count as u64) as usize;
        if is_rescue && dice.below(4) > 0 {
            at = (at..count)
                .chain(0..at)
                .min_by_key(|&at| self.progress.misses[at].rank())
                .unwrap_or(at);
        }
        let changed = repair::change(
            &mut self.guide,
            engine,
            &self.particles[at],
            Aim::Next(&self.progress.misses[at].shown),
        )?;
        // Metropolis's rule keeps particles as likely as they were, but any is better than none.
        if let Some((changed, _)) = changed.filter(|it| is_rescue || self.guide.dice.share() < it.1)
        {
            self.progress.replaced = Some(std::mem::replace(&mut self.particles[at], changed));
            self.take_up(engine, at)?;
        }
        Ok(())
    }

    fn take_up(&mut self, engine: &mut Rules, parent: usize) -> Result<()> {
        self.guide.miss = Miss::default();
        engine.restore(&self.particles[parent].place.frame);
        if !self.guide.offer(engine, false)? {
            return Ok(());
        }
        let ways = self.guide.turn.combinations().map_or(usize::MAX, |count| count as usize);
        let (draws, room) = (
            self.width().div_ceil(self.particles.len()),
            THOROUGH * self.width() / self.particles.len(),
        );
        let is_thorough = ways <= if self.is_exact { room } else { draws + 1 };
        if !is_thorough && self.progress.is_unseen.is_none() {
            self.progress.is_unseen = Some(self.probe(engine, parent)?);
        }
        let draw = |mends| Plan::Draw { left: draws, of: draws, mends };
        let plan = match () {
            () if is_thorough => Plan::Each(0),
            () if ways > MOST_WAYS => draw(true),
            () if self.progress.is_unseen == Some(true) => draw(false),
            () if self.progress.scouts >= SCOUTS && self.progress.known.is_some() => Plan::Known,
            () => Plan::Each(0),
        };
        self.is_exact &= matches!(plan, Plan::Each(_));
        self.open = Some((parent, plan));
        Ok(())
    }

    /// Whether some draws all fit, and are not all the same.
    fn probe(&mut self, engine: &mut Rules, parent: usize) -> Result<bool> {
        let mut drawn = Vec::new();
        while drawn.len() < PROBES {
            engine.restore(&self.particles[parent].place.frame);
            self.guide.draw_all();
            if !self.guide.play(engine)? {
                return Ok(false);
            }
            drawn.push(self.guide.picks.clone());
        }
        Ok(drawn.iter().any(|picks| *picks != drawn[0]))
    }

    /// Tries one way to go on from a particle, and gives the plan for the rest.
    fn try_one(&mut self, engine: &mut Rules, parent: usize, plan: Plan) -> Result<Option<Plan>> {
        let (guide, from) = (&mut self.guide, &self.particles[parent].place);
        engine.restore(&from.frame);
        let (fits, rest) = match plan {
            Plan::Known => {
                let (turn, known) = (&guide.turn, self.progress.known.iter().flatten());
                let picks = turn.choosers.iter().zip(known).filter_map(|(chooser, done)| {
                    chooser.options.clone().find(|&at| (chooser.who, turn.options[at]) == *done)
                });
                guide.picks.clear();
                guide.picks.extend(picks);
                let fits = guide.picks.len() == turn.choosers.len() && guide.play(engine)?;
                (fits, (!fits).then_some(Plan::Each(0)))
            }
            Plan::Each(number) => {
                guide.turn.combination(number, &mut guide.picks);
                let is_last = guide.turn.combinations() == Some(number + 1);
                (guide.play(engine)?, (!is_last).then_some(Plan::Each(number + 1)))
            }
            Plan::Draw { left, of, mends } => {
                let fits = if mends {
                    guide.climb(engine, from)?
                } else {
                    guide.draw_all();
                    guide.play(engine)?
                };
                (fits, (left > 1).then_some(Plan::Draw { left: left - 1, of, mends }))
            }
        };
        if fits && let Some(place) = guide.place(engine, &from.prints)? {
            let (mut key, odds) = (Vec::new(), guide.odds());
            engine.key(&mut key);
            self.key_size = key.len();
            let share = if let Plan::Draw { of, .. } = plan { 1.0 / of as f64 } else { odds };
            self.brood.push(Child {
                key,
                place,
                done: guide.observer.told.done[..].into(),
                odds,
                share,
            });
        }
        Ok(rest)
    }

    /// Adds a particle's children to the next tick's.
    fn adopt(&mut self, parent: usize, plan: Plan) {
        let (width, progress) = (self.width(), &mut self.progress);
        let Some(first) = self.brood.first() else { return };
        progress.fertile += 1;
        if matches!(plan, Plan::Each(_)) {
            if progress.scouts == 0 {
                progress.known = Some(first.done.clone());
            }
            progress.scouts += 1;
            progress.known.take_if(|known| *known != first.done || self.brood.len() > 1);
        }
        let is_loose = self.brood.len() > 1 || matches!(plan, Plan::Draw { .. });
        let (parent, settles) = (&self.particles[parent], self.guide.turn.settles);
        for Child { key, place, done, odds, share } in self.brood.drain(..) {
            let step = Step {
                done,
                odds,
                settles,
                is_loose,
                from: is_loose.then(|| parent.place.clone()),
            };
            let child =
                Particle { place, weight: parent.weight * share, way: parent.way.with(step) };
            self.next.add(key, child, &mut self.guide.dice);
        }
        if self.next.all.len() > 2 * THOROUGH * width {
            self.is_exact &= self.next.thin(2 * width, &mut self.guide.dice);
        }
    }

    fn wants_repair(&mut self) -> bool {
        let (width, found) = (self.usual_width, self.next.all.len());
        let has_withered = 3 * self.progress.fertile < 2 * self.particles.len();
        if self.is_exact || self.progress.repairs_from.is_none() && !has_withered {
            return false;
        }
        let spent = self.guide.ticks - *self.progress.repairs_from.get_or_insert(self.guide.ticks);
        FEW * found < width
            && spent
                < if found == 0 { RESCUE * width.max(EXACT) as u64 } else { TOP_UP * width as u64 }
    }

    /// Goes on to the next tick, or back to the start.
    fn close(&mut self) {
        let (width, wider) = (self.width(), WIDENING * self.wide.0);
        let may_retry = !self.is_exact
            && wider * self.ticks <= MOST_WORK
            && WIDENING as u64 * self.spent <= MOST_TICKS * self.usual_width.max(EXACT) as u64;
        self.is_exact &= self.next.thin(width, &mut self.guide.dice);
        (self.particles, self.progress) = (self.next.take(), Progress::default());
        self.ticks += 1;
        if self.particles.is_empty() && may_retry {
            (self.wide, self.ticks) = ((wider, self.ticks), 0);
        }
    }
}
