//! Ranges for the numbers that rules feed back into themselves.
//!
//! Taken fact by fact, a counter can always go one further, so an over-estimate of it has no end.
//! Such a column is held to the range that plays have shown, and a wire tells when one leaves it.

use crate::compiled::Ticker;
use crate::drive::Id;
use crate::graphs::components;
use crate::rule::{Kind, Literal, RelationId, Rule, TICK};
use crate::store::{Values, View, Word};

/// The least and the greatest. It is empty if they are the wrong way round.
pub(super) type Range = (i64, i64);

const EMPTY: Range = (i64::MAX, i64::MIN);

pub(super) fn hull(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The range of the integers in a value, and how many parts it has.
pub(super) fn integers(word: Word, values: &Values) -> (Range, u64) {
    let (mut range, mut waiting, mut next, mut parts) = (EMPTY, Vec::new(), Some(word), 0);
    while let Some(word) = next {
        match values.view(word) {
            View::Int(int) => range = hull(range, (int, int)),
            View::Cons(head, tail) => waiting.extend([head, tail]),
            View::Tuple(inner) | View::Compound(_, inner) => waiting.extend(inner),
            _ => {}
        }
        (next, parts) = (waiting.pop(), parts + 1);
    }
    (range, parts)
}

pub(super) fn reads_tick(rule: &Rule) -> bool {
    let inner = rule.body.iter().flat_map(Literal::flatten).flat_map(|literal| &literal.regs);
    rule.head.args.iter().chain(inner).any(|&reg| reg == TICK)
}

pub struct Bounds {
    pub(super) columns: Vec<(RelationId, usize)>,
    /// One for each column, and then one for the tick.
    pub(super) ranges: Vec<Range>,
}

/// A way out of the bounds: the number of a range, and the values just beyond one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exit(pub(super) usize, pub(super) Range);

impl Bounds {
    /// Empty ranges. The input of each tick comes from the `offers` of the one before.
    pub fn new(ticker: &Ticker, offers: &[Id]) -> Self {
        let layout = &*ticker.layout;
        let timed = (0..layout.follows.len()).filter(|&at| layout.is_timed(at));
        let rules: Vec<_> = timed.flat_map(|at| layout.stratum(at).all_rules()).collect();
        let earlier = layout.catalog.relations.iter().map(|r| r.earlier.map(|(id, _)| id.0));
        let mut edges: Vec<_> = earlier.map(Vec::from_iter).collect();
        edges[layout.input.0].extend(offers.iter().map(|id| id.0.0));
        for rule in &rules {
            edges[rule.head.relation.0].extend(rule.reads().map(|(id, _)| id.0));
        }
        let (component, mut columns) = (components(&edges), Vec::new());
        for rule in rules {
            let head = rule.head.relation;
            let computes = rule.body.iter().any(|literal| {
                matches!(
                    literal.kind,
                    Kind::Compute { .. } | Kind::Call(..) | Kind::Aggregate { .. }
                )
            });
            let is_listed = layout.catalog.relations[head].called().is_none();
            if is_listed
                && computes
                && rule.reads().any(|(id, _)| component[id.0] == component[head.0])
            {
                let atoms = || rule.body.iter().filter_map(Literal::atom);
                let made = rule.head.args.iter().enumerate().filter(|(_, reg)| {
                    !rule.clause.is_constant(**reg) && atoms().all(|atom| !atom.args.contains(reg))
                });
                columns.extend(made.map(|(column, _)| (head, column)));
            }
        }
        columns.sort_unstable();
        columns.dedup();
        Self { ranges: vec![EMPTY; columns.len() + 1], columns }
    }

    /// Whether any column has a range.
    #[inline]
    pub fn is_needed(&self) -> bool {
        !self.columns.is_empty()
    }

    /// Widens the ranges to take in a ticker's tick.
    pub fn observe(&mut self, ticker: &Ticker) {
        for (&(id, column), range) in self.columns.iter().zip(&mut self.ranges) {
            ticker.each_word(id, column, |word, values| {
                *range = hull(*range, integers(word, values).0)
            });
        }
        let (ticks, tick) = (&mut self.ranges[self.columns.len()], ticker.tick() as i64);
        *ticks = hull(*ticks, (tick, tick + 1));
    }

    /// At least doubles a range towards each exit that was taken.
    pub fn widen(&mut self, mut exits: Vec<Exit>) {
        exits.sort_unstable();
        exits.dedup();
        exits.into_iter().for_each(|exit| self.widen_towards(exit));
    }

    fn widen_towards(&mut self, Exit(at, beyond): Exit) {
        let (low, high) = self.ranges[at];
        let span = high.saturating_sub(low).saturating_add(1);
        self.ranges[at] = match () {
            () if low > high => beyond,
            () if beyond.1 > high => (low, beyond.0.max(high.saturating_add(span))),
            () if beyond.0 < low => (beyond.1.min(low.saturating_sub(span)), high),
            () => (low, high),
        };
    }
}
