//! A question as linear inequalities over the counts of its members.
//!
//! Invariant: every combination that meets the question meets every rule. The converse holds too,
//! except for rules whose logarithms are rounded, so [`System::accepts`] has the last word.
//! No number stands in for the logarithm of 0: an immunity is a ban, a demand or an escape.

use super::bound::simplified;
use super::powers::{self, LOG_BITS};
use super::profile::SideView;
use super::region::{Region, Row};
use super::{Bound, Combination, Fraction};
use crate::lp::Deadline;
use num_integer::Integer;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::sync::Arc;

/// Powers are compared exactly with a bound while they have at most this many bits.
const AFFORDABLE_BITS: u128 = 1 << 16;

/// How far inside a strict bound a floating-point solver keeps a base-2 logarithm.
const STRICT_MARGIN: f64 = 1e-5;

#[derive(Clone)]
pub(super) struct System {
    pub table: Arc<SideView>,
    /// Each bound with its entry.
    pub bounds: Vec<(usize, Bound)>,
    pub rules: Vec<Rule>,
    /// The counts and sizes that the question allows.
    pub region: Region,
}

/// An inequality that must hold unless an immune type is present.
#[derive(Clone)]
pub(super) struct Rule {
    pub entry: usize,
    pub row: Row,
    pub immune: Vec<usize>,
    /// The bound on a product of which this is the logarithm, if it is one.
    pub origin: Option<Arc<Origin>>,
}

impl Rule {
    /// The limit for a floating-point solver, which could not otherwise tell `<` from `<=` where
    /// logarithms are rounded. It may shut out combinations, so no proof may rest on it.
    pub(super) fn guiding_limit(&self) -> i64 {
        let hidden = self.origin.as_deref().filter(|origin| origin.strict && origin.rounded);
        self.row.limit - hidden.map_or(0, |origin| (STRICT_MARGIN / origin.unit) as i64)
    }
}

/// The product of an entry's multipliers, or of their reciprocals, is at most `limit`.
pub(super) struct Origin {
    pub inverted: bool,
    pub limit: Fraction,
    pub strict: bool,
    /// The base-2 logarithm that a coefficient of 1 stands for, roughly.
    pub unit: f64,
    /// Whether the coefficients are rounded down, because the multipliers share no base.
    pub rounded: bool,
}

/// A row over the distinct multipliers of an entry. Entries with the same ones share it.
struct Pattern {
    row: Row,
    origin: Option<Arc<Origin>>,
}

impl System {
    /// The rules for the bounds of each entry. Returns `None` if the time runs out first.
    pub(super) fn new<'a>(
        table: SideView,
        bounds_of: impl Fn(usize) -> &'a [Bound],
        region: Region,
        deadline: Deadline,
    ) -> Option<Self> {
        let (mut bounds, mut rules) = (Vec::new(), Vec::new());
        let mut known: FxHashMap<(Vec<usize>, Bound), Vec<Pattern>> = FxHashMap::default();
        let zero: Vec<_> = table.values.iter().map(Fraction::is_zero).collect();
        for entry in 0..table.types {
            let cells = table.row(entry);
            let zeros: Vec<_> = (0..table.types).filter(|&member| zero[cells[member]]).collect();
            let mut distinct: Vec<_> = cells.iter().copied().filter(|&cell| !zero[cell]).collect();
            distinct.sort_unstable();
            distinct.dedup();
            for bound in &simplified(bounds_of(entry)) {
                bounds.push((entry, bound.clone()));
                let mut add = |row, immune, origin| rules.push(Rule { entry, row, immune, origin });
                let count_zeros = |sign: i64, limit: i64| {
                    Row::new(
                        cells.iter().map(|&cell| sign * i64::from(zero[cell])).collect(),
                        limit,
                    )
                };
                let zero_meets = bound.allows(Fraction::from(0).cmp(bound.value()));
                if !zero_meets && !zeros.is_empty() {
                    add(count_zeros(1, 0), Vec::new(), None);
                }
                if bound.value().is_zero() {
                    if !bound.allows(Ordering::Greater) {
                        add(count_zeros(-i64::from(zero_meets), -1), Vec::new(), None);
                    }
                    continue;
                }
                let shared = known.entry((distinct.clone(), bound.clone())).or_insert_with(|| {
                    patterns(
                        distinct.iter().map(|&cell| table.values[cell].clone()).collect(),
                        bound,
                    )
                });
                for Pattern { row, origin } in shared {
                    let of =
                        |cell| distinct.binary_search(cell).map_or(0, |at| row.coefficients[at]);
                    let immune = if zero_meets { zeros.clone() } else { Vec::new() };
                    add(
                        Row::new(cells.iter().map(of).collect(), row.limit),
                        immune,
                        origin.clone(),
                    );
                }
            }
            if deadline.passed() {
                return None;
            }
        }
        Some(Self { table: Arc::new(table), bounds, rules, region })
    }

    /// This system with the bounds of some entries only.
    pub(super) fn only(&self, entries: &[usize]) -> Self {
        Self {
            table: self.table.clone(),
            bounds: self.bounds.iter().filter(|pair| entries.contains(&pair.0)).cloned().collect(),
            rules: self
                .rules
                .iter()
                .filter(|rule| entries.contains(&rule.entry))
                .cloned()
                .collect(),
            region: self.region.clone(),
        }
    }

    /// Whether a combination's profile meets every bound, by exact multiplication.
    pub(super) fn accepts(&self, combination: &Combination) -> bool {
        self.bounds.iter().all(|(entry, bound)| {
            let factors = self.table.factors(*entry, combination.members());
            bound.allows(Fraction::compare_product(&factors, bound.value()))
        })
    }
}

/// The rows that hold a product of positive `factors` to a positive bound.
fn patterns(mut factors: Vec<Fraction>, bound: &Bound) -> Vec<Pattern> {
    let mut limit = bound.value().clone();
    if let Bound::Exactly(_) = bound {
        let equation = |base| {
            let exponents: Vec<_> = factors.iter().map(|of| powers::exponent(of, &base)).collect();
            let (shared, total) = (gcd(&exponents), powers::exponent(&limit, &base));
            [1, -1].map(|sign| {
                let coefficients = exponents.iter().map(|each| sign * each / shared).collect();
                Pattern {
                    row: Row::new(coefficients, (sign * total).div_euclid(shared)),
                    origin: None,
                }
            })
        };
        let bases = powers::coprime_base(factors.iter().chain([&limit]));
        return bases.into_iter().flat_map(equation).collect();
    }
    let inverted = bound.allows(Ordering::Greater);
    if inverted {
        factors.iter_mut().chain([&mut limit]).for_each(|value| *value = value.inverse());
    }
    let (row, origin) = logarithms(&factors, limit, !bound.allows(Ordering::Equal));
    vec![Pattern { row, origin: Some(Arc::new(Origin { inverted, ..origin })) }]
}

fn gcd(numbers: &[i64]) -> i64 {
    numbers.iter().fold(0, |shared: i64, number| shared.gcd(number)).max(1)
}

/// The row for "the product of powers of these positive factors is at most (or below) `limit`".
pub(super) fn logarithms(factors: &[Fraction], limit: Fraction, strict: bool) -> (Row, Origin) {
    let base = powers::common_base(factors);
    let whole = base.and_then(|base| Some((greatest_power(&base, &limit, strict)?, base)));
    let (row, unit) = match &whole {
        Some((power, base)) => {
            let coefficients = factors.iter().map(|of| powers::power_of(of, base)).collect();
            (Row::new(coefficients, *power), powers::rough_log2(base))
        }
        None => {
            // Counts are never negative, so lowering a coefficient shuts nothing out.
            let logs: Vec<_> = factors.iter().map(|factor| powers::log2(factor).0).collect();
            let (row, shift) = Row::narrowed(&logs, powers::log2(&limit).1 - i128::from(strict));
            (row, (1u128 << shift) as f64 / (1u64 << LOG_BITS) as f64)
        }
    };
    (row, Origin { inverted: false, limit, strict, unit, rounded: whole.is_none() })
}

/// The greatest power of `base` that is at most (or below) `limit`, if that is cheap to settle.
fn greatest_power(base: &Fraction, limit: &Fraction, strict: bool) -> Option<i64> {
    let ((base_low, base_high), (_, high)) = (powers::log2(base), powers::log2(limit));
    let mut power = high.checked_div_euclid(if high < 0 { base_high } else { base_low })?;
    while power.unsigned_abs() * u128::from(base.bits()) <= AFFORDABLE_BITS {
        let order = Fraction(base.0.pow(power as i32)).cmp(limit);
        if order.is_lt() || order.is_eq() && !strict {
            return Some(power as i64);
        }
        power -= 1;
    }
    None
}
