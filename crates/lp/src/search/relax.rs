//! Gets a region's relaxation, and checks an estimate that it is infeasible or unbounded.

use super::branch::TOLERANCE;
use super::region::Region;
use super::{Done, Node, Search};
use crate::exact::{Exact, Stop, Verdict};
use crate::guide::{NoEstimate, Relaxation};
use crate::program::{Estimate, Imposed, Program};
use num_rational::BigRational;
use num_traits::Signed;
use std::rc::Rc;

impl Search<'_> {
    /// Whether a relaxation's optimum seems to show that its region holds nothing better.
    pub(super) fn seems_no_better(&self, point: &[f64]) -> bool {
        let doubt = if self.step.is_some() { 1e-9 } else { -1e-9 } * self.cutoff.abs().max(1e-3);
        self.program.cost_at(point) > self.cutoff + doubt
    }

    /// The relaxation of a region, by mending that of the region around it where that is possible.
    pub(super) fn relax(&mut self, node: &mut Node) -> Result<Rc<Relaxation>, NoEstimate> {
        let imposed = node.region.imposed(&self.program);
        let afresh = || Relaxation::new(&self.program, &imposed, self.deadline).map(Rc::new);
        let fresh = |relaxed: &Rc<Relaxation>| relaxed.added <= 16 + self.program.rows.len();
        let Some(mut relaxed) = node.relaxed.take().filter(fresh) else { return afresh() };
        let before = self.program.cost_at(&relaxed.estimate.point);
        for _ in 0..imposed.len() {
            let point = &relaxed.estimate.point;
            let out = |at: usize| (imposed[at].0 - point[at]).max(point[at] - imposed[at].1);
            let worst = (0..imposed.len()).max_by(|&a, &b| out(a).total_cmp(&out(b)));
            let worst = worst.filter(|&at| out(at) > TOLERANCE && !self.seems_no_better(point));
            let Some(column) = worst else { break };
            relaxed = match Rc::unwrap_or_clone(relaxed).moved(column, imposed[column]) {
                Ok(moved) => Rc::new(moved),
                Err(NoEstimate::Infeasible) => return Err(NoEstimate::Infeasible),
                Err(_) => return afresh(),
            };
        }
        if let Some((column, upwards, push)) = node.made_by.take().filter(|by| by.2 > TOLERANCE) {
            let rise = self.program.cost_at(&relaxed.estimate.point) - before;
            self.history.record(column, upwards, rise / push);
        }
        Ok(relaxed)
    }

    /// Proves a region empty. If it is not, this may give a point in its relaxation instead.
    pub(super) fn refute(&self, region: &mut Region) -> Result<Option<Estimate>, Done> {
        let elastic = self.elastic.get_or_init(|| self.program.elastic());
        let imposed = region.imposed(&self.program);
        let Ok(Relaxation { mut estimate, .. }) = Relaxation::new(elastic, &imposed, self.deadline)
        else {
            return Ok(None);
        };
        if self.tame {
            region.price(&self.program, &estimate.prices, None)?;
        }
        if self
            .least_cost(elastic, &imposed, Some(&estimate))?
            .is_some_and(|cost| cost.is_positive())
        {
            return Err(Done::Empty);
        }
        estimate.point.truncate(self.program.columns.len());
        estimate.prices.fill(0.0);
        Ok(Some(estimate))
    }

    /// Whether the cost falls without end from any solution in a region.
    pub(super) fn has_ray(&self, region: &Region) -> Result<bool, Stop> {
        let rays = self.program.rays(&region.imposed(&self.program));
        let relaxed = Relaxation::new(&rays, &[], self.deadline).ok();
        let cost =
            self.least_cost(&rays, &[], relaxed.as_ref().map(|relaxed| &relaxed.estimate))?;
        Ok(cost.is_some_and(|cost| cost.is_negative()))
    }

    fn least_cost(
        &self,
        program: &Program,
        imposed: &Imposed,
        estimate: Option<&Estimate>,
    ) -> Result<Option<BigRational>, Stop> {
        let verdict = Exact::new(program).solve(program, imposed, estimate, self.deadline)?;
        Ok(if let Verdict::Optimal(corner) = verdict { Some(corner.cost) } else { None })
    }
}
