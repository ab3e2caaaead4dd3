//! Passes on the best values of a marked relation first.
//!
//! A poor value is likely to be beaten, and then all that was derived from it was wasted. So of a
//! large delta only the best part goes into the next round, much as in Dijkstra's algorithm. Every
//! row that is not beaten gets its turn, so the order changes no answer. Where values get better
//! along the rules instead, the agenda hands over to [`Turns`].

use super::Evaluator;
use super::turns::Turns;
use crate::Result;
use crate::catalog::Catalog;
use crate::rule::{Best, Callee, Kind, Literal};
use crate::settings::{Optimisation, Settings};
use crate::store::{Index, Values, Word};
use crate::strata::Stratum;

/// Fewer rows than this all go at once.
const LARGE: usize = 256;
/// About one in this many waiting rows goes into a round.
const SHARE: usize = 8;
const SAMPLE: usize = 64;
/// Nothing waits longer than this many rounds, which bounds what a bad order can cost.
const PATIENCE: usize = 128;
/// Keys are ranked once this many rows have been passed on for each.
const CHURN: usize = 4;

pub(super) struct Agenda {
    best: Best,
    large: usize,
    /// Each row as its key and then its value.
    waiting: Vec<Word>,
    /// The best value of the last round.
    floor: Option<Word>,
    /// Whether values have only got worse along the rules. If not, as in a longest path, the best
    /// ones are no safer than the rest.
    worsening: bool,
    rounds: usize,
    /// The rows passed on since the keys were last ranked, and how many for each key are too many.
    passed: usize,
    churn: Option<usize>,
    turns: Option<Turns>,
}

impl Agenda {
    /// An agenda for a stratum that is one marked relation.
    pub fn of(stratum: &Stratum, catalog: &Catalog, settings: &Settings) -> Option<Self> {
        let ([id], []) = (&stratum.relations[..], &stratum.phases[..]) else { return None };
        let (_, best) =
            catalog.relations[*id].mark.filter(|_| settings.uses(Optimisation::BestFirst))?;
        let large = if settings.uses(Optimisation::SmallJobsInline) { LARGE } else { 2 };
        // Ranking runs the rules once more, and that must not make calls.
        let calls =
            |l: &Literal| matches!(l.kind, Kind::Call(Callee::Rules(_) | Callee::Host(_), _));
        let mut literals =
            stratum.rules.iter().flat_map(|rule| &rule.body).flat_map(Literal::flatten);
        let churn = (settings.uses(Optimisation::DependencyOrder) && !literals.any(calls))
            .then_some(if large == LARGE { CHURN } else { 1 });
        let (waiting, floor, turns) = Default::default();
        Some(Self {
            best,
            large,
            waiting,
            floor,
            worsening: true,
            rounds: 0,
            passed: 0,
            churn,
            turns,
        })
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty() || self.turns.as_ref().is_some_and(Turns::has_waiting)
    }

    /// Takes in a round's new rows, and leaves in their place those whose turn it is.
    pub fn exchange(
        &mut self,
        evaluator: &mut Evaluator,
        stratum: &Stratum,
        delta: &mut Index,
    ) -> Result<()> {
        let table = evaluator.tables[stratum.relations[0]].rows();
        let least = if self.large == LARGE { LARGE } else { 0 };
        if let Some(churn) = &mut self.churn
            && (!self.worsening || least == 0)
            && self.passed >= *churn * table.len() + least
            && self.turns.as_ref().is_none_or(Turns::is_ranked)
        {
            self.waiting.extend(self.turns.iter_mut().flat_map(Turns::take_waiting));
            self.turns = Some(Turns::new(table, std::mem::take(&mut self.waiting)));
            (self.passed, *churn) = (0, 2 * *churn);
        }
        match &mut self.turns {
            Some(turns) => evaluator.take_turn(turns, stratum, delta)?,
            None => self.best_first(delta, table, evaluator.values),
        }
        self.passed += delta.len();
        Ok(())
    }

    fn best_first(&mut self, delta: &mut Index, table: &Index, values: &Values) {
        let beats = |a, b| self.best.beats(values, a, b);
        let fresh = || (0..delta.groups()).filter_map(|group| delta.group(group).1.only());
        let top = fresh().reduce(|top, value| if beats(value, top) { value } else { top });
        self.worsening &= !top.zip(self.floor).is_some_and(|(top, floor)| beats(top, floor));
        let worth_sorting =
            self.worsening && delta.len() >= self.large && fresh().any(|value| Some(value) != top);
        if !self.has_waiting() && !worth_sorting {
            self.floor = top;
            return;
        }
        for (key, value) in (0..delta.groups()).map(|group| delta.group(group)) {
            self.waiting.extend(key.iter().copied().chain(value.only()));
        }
        delta.clear();

        let (width, rows) = (delta.width(), self.waiting.len() / delta.width());
        self.rounds += 1;
        let bar = (self.worsening && rows >= self.large && !self.rounds.is_multiple_of(PATIENCE))
            .then(|| {
                let sample = self.waiting.chunks(width).step_by(rows.div_ceil(SAMPLE));
                let mut sample: Vec<_> = sample.map(|row| row[width - 1]).collect();
                sample.sort_unstable_by(|&a, &b| beats(b, a).cmp(&beats(a, b)));
                sample[sample.len() / SHARE]
            });
        let (mut kept, mut floor) = (0, None);
        for start in (0..self.waiting.len()).step_by(width) {
            let (key, value) =
                (&self.waiting[start..start + width - 1], self.waiting[start + width - 1]);
            if bar.is_some_and(|bar| beats(bar, value)) {
                (0..width).for_each(|at| self.waiting[kept + at] = self.waiting[start + at]);
                kept += width;
            } else if table.find(key).is_some_and(|current| current.contains(value)) {
                delta.add(key, value);
                floor = floor.filter(|&floor| beats(floor, value)).or(Some(value));
            }
        }
        self.waiting.truncate(kept);
        self.floor = floor;
    }
}
