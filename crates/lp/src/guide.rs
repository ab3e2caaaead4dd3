//! Floating-point answers, from microlp. They guide the search, and prove nothing.

use super::Deadline;
use super::model::Interval;
use super::program::{Estimate, Imposed, Program};
use microlp::{
    ComparisonOp, Constraint, OptimizationDirection, Problem, ResumeOptions, Solution,
    SolveOptions, SolveOutcome, Variable,
};
use std::rc::Rc;

/// microlp takes a variable's bound of this size for no bound at all.
const HUGE_BOUND: f64 = (1u64 << 52) as f64;

/// Why there is no estimate.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NoEstimate {
    Infeasible,
    Unbounded,
    Unknown,
}

/// Where a program's parts stand in microlp's problem.
struct Layout {
    columns: Vec<Variable>,
    /// Each finite side of a row.
    sides: Vec<(usize, Constraint)>,
    rows: usize,
}

fn problem(program: &Program, imposed: &Imposed, integers: bool) -> (Problem, Layout) {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let (mut columns, mut sides) = (Vec::new(), Vec::new());
    for (column, range) in program.columns.iter().zip(program.ranges(imposed)) {
        let ends = (range.low.float(), range.high.float());
        let huge = |end: f64| end.is_finite() && end.abs() >= HUGE_BOUND;
        let as_row = huge(ends.0) || huge(ends.1) || range.is_empty();
        let ends = if as_row { (f64::NEG_INFINITY, f64::INFINITY) } else { ends };
        let whole = integers && column.integer;
        let add = if whole { Problem::add_integer_var } else { Problem::add_var };
        let variable = add(&mut problem, column.cost.float(), ends);
        columns.push(variable);
        if as_row {
            add_row(&mut problem, &[(variable, 1.0)], &range);
        }
    }
    for (index, row) in program.rows.iter().enumerate() {
        let terms: Vec<_> = row.terms.iter().map(|(at, by)| (columns[*at], by.float())).collect();
        sides.extend(add_row(&mut problem, &terms, &row.range).into_iter().map(|at| (index, at)));
    }
    (problem, Layout { columns, sides, rows: program.rows.len() })
}

fn add_row(problem: &mut Problem, terms: &[(Variable, f64)], range: &Interval) -> Vec<Constraint> {
    let (low, high) = (range.low.float(), range.high.float());
    let sides: &[_] = match low == high {
        true => &[(ComparisonOp::Eq, low)],
        false => &[(ComparisonOp::Ge, low), (ComparisonOp::Le, high)],
    };
    let finite = sides.iter().filter(|side| side.1.is_finite());
    finite.map(|&(comparison, end)| problem.add_constraint(terms, comparison, end)).collect()
}

/// The optimum of a program when integers may be fractions.
#[derive(Clone)]
pub(super) struct Relaxation {
    solution: Solution,
    layout: Rc<Layout>,
    /// How many bounds have been added as rows since the first solve.
    pub added: usize,
    pub estimate: Estimate,
}

impl Relaxation {
    pub(super) fn new(
        program: &Program,
        imposed: &Imposed,
        deadline: Deadline,
    ) -> Result<Self, NoEstimate> {
        let (problem, layout) = problem(program, imposed, false);
        let mut options = SolveOptions::default();
        options.time_limit = Some(deadline.left());
        options.presolve = !program.columns.iter().any(|column| column.integer);
        Self::read(problem.solve_with(options), Rc::new(layout), 0)
    }

    /// This relaxation with one column moved into a range that it has left.
    pub(super) fn moved(self, column: usize, (low, high): (f64, f64)) -> Result<Self, NoEstimate> {
        let Self { solution, layout, added, estimate } = self;
        let variable = layout.columns[column];
        if low == high {
            return Self::read(solution.fix_var(variable, low), layout, added);
        }
        let below = estimate.point[column] < low;
        let (side, end) = if below { (ComparisonOp::Ge, low) } else { (ComparisonOp::Le, high) };
        let outcome = solution.add_constraint([(variable, 1.0)], side, end);
        Self::read(outcome.map(|pair| pair.0), layout, added + 1)
    }

    fn read(
        outcome: Result<SolveOutcome, microlp::Error>,
        layout: Rc<Layout>,
        added: usize,
    ) -> Result<Self, NoEstimate> {
        let solution = match outcome {
            Ok(outcome) => outcome.into_solution().map_err(|_| NoEstimate::Unknown)?,
            Err(microlp::Error::Infeasible) => return Err(NoEstimate::Infeasible),
            Err(microlp::Error::Unbounded) => return Err(NoEstimate::Unbounded),
            Err(_) => return Err(NoEstimate::Unknown),
        };
        let mut prices = vec![0.0; layout.rows];
        for &(row, side) in &layout.sides {
            prices[row] += solution.dual(side).unwrap_or(0.0);
        }
        let point = solution.iter().map(|(_, value)| value).collect();
        Ok(Self { solution, layout, added, estimate: Estimate { point, prices } })
    }
}

/// microlp's own search for whole solutions, run a few nodes at a time.
pub(super) struct FloatSearch(Option<SolveOutcome>);

impl FloatSearch {
    /// Runs the first `nodes` nodes.
    pub(super) fn new(
        program: &Program,
        imposed: &Imposed,
        nodes: u64,
        deadline: Deadline,
    ) -> Self {
        let mut options = SolveOptions::default();
        (options.node_limit, options.time_limit) = (Some(nodes), Self::time(deadline));
        Self(problem(program, imposed, true).0.solve_with(options).ok())
    }

    /// Runs `nodes` more, unless the search is over.
    pub(super) fn advance(&mut self, nodes: u64, deadline: Deadline) {
        let mut options = ResumeOptions::default();
        (options.node_limit, options.time_limit) = (Some(nodes), Self::time(deadline));
        let unfinished = self.0.take().filter(|outcome| !outcome.is_optimal());
        self.0 = unfinished.and_then(|outcome| outcome.resume_with(options).ok());
    }

    /// The best point so far.
    pub(super) fn point(&self) -> Option<Vec<f64>> {
        Some(self.0.as_ref()?.solution()?.iter().map(|(_, value)| value).collect())
    }

    /// Some time is kept back to confirm what was found.
    fn time(deadline: Deadline) -> Option<std::time::Duration> {
        Some(deadline.left() / 4 * 3)
    }
}
