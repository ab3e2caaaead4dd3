//! Reads from an estimate which corner the exact method should try first.
//!
//! The tolerances here affect only how many pivots follow, never the answer.

use super::simplex::Preference;
use crate::model::Interval;
use crate::program::{Estimate, Imposed, Program};

/// A difference this small, beside the terms that made it, is round-off.
const ROUND_OFF: f64 = 1e-10;

/// A preference for each column, and then for each row's sum.
pub(super) fn preferences(
    program: &Program,
    imposed: &Imposed,
    estimate: Option<&Estimate>,
) -> Vec<Preference> {
    let Some(Estimate { point, prices }) = estimate else {
        let columns = program.columns.iter().map(|_| Preference { rank: None, high: false });
        let rows = program.rows.iter().map(|_| Preference { rank: Some(0), high: false });
        return columns.chain(rows).collect();
    };
    let costs = program.columns.iter().map(|column| column.cost.float().abs());
    let noise = costs.fold(0.0, f64::max) * ROUND_OFF / 100.0;
    let columns = program.ranges(imposed).into_iter().zip(program.reduced_costs(prices, true));
    let columns = columns.zip(point).map(|((range, (reduced, size)), &value)| {
        let priced = reduced.abs() > ROUND_OFF * size + noise;
        preference(&range, value, value.abs(), (!priced).then_some(1))
    });
    let rows = program.rows.iter().zip(prices).map(|(row, price)| {
        let terms = row.terms.iter().map(|(index, by)| by.float() * point[*index]);
        let priced = row.terms.iter().any(|term| (price * term.1.float()).abs() > noise);
        // A priced row is the last resort for filling the basis.
        let rank = if priced { 2 } else { 1 };
        preference(&row.range, terms.clone().sum(), terms.map(f64::abs).sum(), Some(rank))
    });
    columns.chain(rows).collect()
}

/// What lies between its bounds must be in the basis, and what lies at one has `rank`.
fn preference(range: &Interval, value: f64, size: f64, rank: Option<u8>) -> Preference {
    let (above, below) = (value - range.low.float(), range.high.float() - value);
    let inside = above.min(below) > ROUND_OFF * (size + 0.01);
    Preference { rank: if inside { Some(0) } else { rank }, high: below < above }
}
