//! Branch and bound in which floating point only guides.
//!
//! Invariant: the open regions hold every solution that is better than the best so far. A region is
//! dropped only on a proof, from [`region`] or from [`Exact`], and only [`Exact`] gives solutions.

mod branch;
mod region;
mod relax;

use super::Deadline;
use super::exact::{Corner, Exact, Stop, Verdict};
use super::guide::{FloatSearch, NoEstimate, Relaxation};
use super::model::OrderedSet;
use super::number::{LARGEST_WHOLE, Number, common_step};
use super::program::{Estimate, Program};
use branch::{History, Split, TOLERANCE};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};
use region::{Empty, Region};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// microlp's search and this one take turns of this many nodes.
const TURN: u64 = 10_000;

/// Open regions keep relaxations of about this many terms in all, which bounds the memory.
const WARM_TERMS: usize = 1 << 21;

/// What a search found.
pub(super) enum Outcome {
    /// The optimum, or `None` if there is no solution.
    Settled(Option<Corner>),
    Unbounded,
    /// The best solution so far.
    Stopped(Stop, Option<Corner>),
}

pub(super) fn search(program: Program, sets: &[OrderedSet], deadline: Deadline) -> Outcome {
    let region = Region::new(&program);
    Search::new(program, sets, deadline).run(region)
}

#[derive(Clone)]
struct Node {
    region: Region,
    /// The relaxation of a region around this one.
    relaxed: Option<Rc<Relaxation>>,
    /// How many splits have left a column more than one value, since the node last waited.
    depth: usize,
    /// The column that was pushed to make this, whether upwards, and how far.
    made_by: Option<(usize, bool, f64)>,
}

impl Node {
    fn new(region: Region) -> Self {
        Self { region, relaxed: None, depth: 0, made_by: None }
    }
}

/// Why a region needs no more thought.
enum Done {
    Empty,
    Unbounded,
    Stopped(Stop),
}

impl From<Empty> for Done {
    fn from(_: Empty) -> Self {
        Self::Empty
    }
}

impl From<Stop> for Done {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

struct Search<'a> {
    program: Program,
    sets: &'a [OrderedSet],
    deadline: Deadline,
    integers: usize,
    /// How many open regions may keep a relaxation.
    warm: usize,
    /// Whether proofs in floats may be used.
    tame: bool,
    /// What every cost is a multiple of, if only integers have a cost.
    step: Option<BigRational>,
    exact: OnceCell<Exact>,
    elastic: OnceCell<Program>,
    history: History,
    /// The last is next.
    open: VecDeque<Node>,
    best: Option<Corner>,
    /// No better solution costs more than this.
    cutoff: f64,
}

impl<'a> Search<'a> {
    fn new(program: Program, sets: &'a [OrderedSet], deadline: Deadline) -> Self {
        let columns = &program.columns;
        let whole = columns.iter().all(|column| column.integer || column.cost.is_zero());
        let terms = program.rows.iter().map(|row| row.terms.len()).sum::<usize>() + columns.len();
        Self {
            sets,
            deadline,
            integers: columns.iter().filter(|column| column.integer).count(),
            warm: WARM_TERMS / (terms + 100),
            tame: region::is_tame(&program),
            step: whole.then(|| common_step(columns.iter().map(|column| &column.cost))).flatten(),
            exact: OnceCell::new(),
            elastic: OnceCell::new(),
            history: History::new(columns.len()),
            open: VecDeque::new(),
            best: None,
            cutoff: f64::INFINITY,
            program,
        }
    }

    fn run(mut self, mut root: Region) -> Outcome {
        let imposed = root.imposed(&self.program);
        let has_integers = self.integers > 0;
        let mut float_search =
            has_integers.then(|| FloatSearch::new(&self.program, &imposed, TURN, self.deadline));
        if has_integers && self.tame && self.strengthen(&mut root).is_err() {
            return Outcome::Settled(None);
        }
        self.open.push_back(Node::new(root.clone()));
        let mut unsure = None;
        for visits in 0.. {
            if let Some(float_search) = float_search.as_mut().filter(|_| visits % TURN == 0) {
                if visits > 0 {
                    float_search.advance(TURN, self.deadline);
                }
                self.open.extend(float_search.point().and_then(|point| self.around(&root, &point)));
            }
            let Some(node) = self.open.pop_back() else { break };
            match self.visit(node) {
                Ok(()) | Err(Done::Empty) => {}
                Err(Done::Unbounded) => return Outcome::Unbounded,
                Err(Done::Stopped(Stop::Time)) => return Outcome::Stopped(Stop::Time, self.best),
                Err(Done::Stopped(stop)) => unsure = Some(stop),
            }
            if self.best.is_some() && self.program.columns.iter().all(|at| at.cost.is_zero()) {
                return Outcome::Settled(self.best);
            }
        }
        match unsure {
            Some(stop) => Outcome::Stopped(stop, self.best),
            None => Outcome::Settled(self.best),
        }
    }

    /// Replaces rows by others that have the same solutions in `root`, and fewer in fractions.
    fn strengthen(&mut self, root: &mut Region) -> Result<(), Empty> {
        root.propagate(&self.program, f64::INFINITY)?;
        for index in 0..self.program.rows.len() {
            if let Some(row) = root.without_excess(&self.program, &self.program.rows[index]) {
                self.program.rows[index] = row;
            }
        }
        self.tame = region::is_tame(&self.program);
        Ok(())
    }

    /// The part of a region in which the integers are those nearest to a point.
    fn around(&self, region: &Region, point: &[f64]) -> Option<Node> {
        let mut region = region.clone();
        for (at, value) in point.iter().enumerate().filter(|at| self.program.columns[at.0].integer)
        {
            region.narrow(at, value.round(), value.round()).ok()?;
        }
        Some(Node::new(region))
    }

    /// Settles a region, or opens its two halves.
    fn visit(&mut self, mut node: Node) -> Result<(), Done> {
        if self.deadline.passed() {
            return Err(Stop::Time.into());
        } else if self.tame && (self.integers > 0 || !self.sets.is_empty()) {
            node.region.propagate(&self.program, self.cutoff)?;
        }
        let estimate = match self.relax(&mut node) {
            Ok(relaxed) => {
                let Estimate { point, prices } = &relaxed.estimate;
                if self.tame && self.cutoff.is_finite() {
                    node.region.price(&self.program, prices, Some(self.cutoff))?;
                }
                let live = |at: usize| point[at].abs() > TOLERANCE && !node.region.is_zero(at);
                let split = (self.history.split(&self.program, &node.region, point))
                    .or_else(|| self.sets.iter().find_map(|set| set.split(live)))
                    .filter(|_| !self.seems_no_better(point));
                let estimate = split.is_none().then(|| relaxed.estimate.clone());
                node.relaxed = Some(relaxed);
                if let Some(split) = split {
                    self.divide(node, split);
                    return Ok(());
                }
                estimate
            }
            Err(NoEstimate::Infeasible) => self.refute(&mut node.region)?,
            Err(NoEstimate::Unbounded) if self.has_ray(&node.region)? => {
                return self.follow_ray(node);
            }
            Err(_) => None,
        };
        let exact = self.exact.get_or_init(|| Exact::new(&self.program));
        let imposed = node.region.imposed(&self.program);
        match exact.solve(&self.program, &imposed, estimate.as_ref(), self.deadline)? {
            Verdict::Optimal(corner) => self.judge(node, corner),
            Verdict::Infeasible => Ok(()),
            Verdict::Unbounded => self.follow_ray(node),
        }
    }

    /// Settles a region that has a ray. A ray of fractions has a multiple in whole numbers, so one
    /// solution makes the model unbounded, once the sets can no longer be broken.
    fn follow_ray(&mut self, node: Node) -> Result<(), Done> {
        if let Some(split) =
            self.sets.iter().find_map(|set| set.split(|at| !node.region.is_zero(at)))
        {
            self.divide(node, split);
            return Ok(());
        }
        match Search::new(self.program.costless(), &[], self.deadline).run(node.region) {
            Outcome::Settled(None) => Ok(()),
            Outcome::Stopped(stop, _) => Err(stop.into()),
            _ => Err(Done::Unbounded),
        }
    }

    /// Takes the exact optimum of a region's relaxation for a solution, or splits it off.
    fn judge(&mut self, node: Node, corner: Corner) -> Result<(), Done> {
        let Corner { values, cost } = &corner;
        let beaten = |best: &Corner| match &self.step {
            Some(step) => cost + step > best.cost,
            None => *cost >= best.cost,
        };
        if self.best.as_ref().is_some_and(beaten) {
            return Ok(());
        }
        let integers = (0..values.over.len()).filter(|&at| self.program.columns[at].integer);
        let mut fractional = integers.filter(|&at| !(&values.over[at] % &values.under).is_zero());
        if let Some(column) = fractional.next() {
            let floor = values.over[column].div_floor(&values.under).to_f64();
            let floor = floor.filter(|floor| floor.abs() < LARGEST_WHOLE).ok_or(Stop::Precision)?;
            self.divide(node, Split::Integer { column, floor, part: values.float(column) - floor });
        } else if let Some(split) =
            self.sets.iter().find_map(|set| set.split(|at| !values.is_zero(at)))
        {
            self.divide(node, split);
        } else {
            let cutoff = self.step.as_ref().map_or_else(|| cost.clone(), |step| cost - step);
            // A cutoff too near to 0, or too large, would not be tame.
            let cutoff = Number::from(cutoff).enclosure().1 + 1e-80;
            self.cutoff = if cutoff.abs() < 1e200 { cutoff } else { f64::INFINITY };
            self.best = Some(corner);
        }
        Ok(())
    }

    fn divide(&mut self, node: Node, split: Split<'_>) {
        for second in [true, false] {
            let mut half = node.clone();
            let narrowed = match split {
                Split::Integer { column, floor, part } => {
                    let upwards = (part > 0.5) != second;
                    let (low, high) = half.region.0[column];
                    let (low, high) = if upwards { (floor + 1.0, high) } else { (low, floor) };
                    half.made_by = Some((column, upwards, if upwards { 1.0 - part } else { part }));
                    half.depth += usize::from(low < high);
                    half.region.narrow(column, low, high)
                }
                Split::Set(runs) => runs[usize::from(!second)]
                    .iter()
                    .try_for_each(|&at| half.region.narrow(at, 0.0, 0.0)),
            };
            if narrowed.is_err() {
                continue;
            } else if half.depth > 32 + 2 * self.integers {
                // Integers without bounds could be followed downwards for ever, so this one waits.
                self.open.push_front(Node::new(half.region));
                continue;
            } else if second && self.open.len() > self.warm {
                half.relaxed = None;
            }
            self.open.push_back(half);
        }
    }
}
