//! Holds a world to the program's `:- expect` directives, and explains each that is not met.

use super::{Explanation, Reason, Step};
use crate::term::{Span, Term, TermKind, read_goal};
use crate::{Diagnostic, Result, Source, Value};
use crate::{Program, World};
use std::fmt;

/// A proof of what holds instead is followed this far down. `why` gives the rest.
const PROOF_DEPTH: usize = 4;
/// So many facts are named that hold in place of one.
const MOST_RIVALS: usize = 5;

/// Something that a test says, and that is not so. It prints as its error and then its reasons.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unmet {
    /// Where it is written, and what holds instead.
    pub error: Diagnostic,
    /// Why it does not hold, and then why the other does.
    pub reasons: Vec<Explanation>,
}

impl Unmet {
    #[doc(hidden)]
    pub fn new(error: Diagnostic, reasons: Vec<Explanation>) -> Self {
        Self { error, reasons }
    }
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.error)?;
        let reasons: Vec<_> = self.reasons.iter().map(Explanation::to_string).collect();
        reasons.iter().flat_map(|text| text.lines()).try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl Program {
    /// How many times it says `:- expect`.
    pub fn expectations(&self) -> usize {
        self.0.expected.len()
    }

    /// The latest tick that an expectation, a fact or a rule names, with its place.
    #[doc(hidden)]
    pub fn last_tick_named(&self) -> Option<(u64, &Source, Span)> {
        fn latest(term: &Term) -> Option<(u64, Span)> {
            let own = match &term.kind {
                TermKind::Timed(_, tick) if let TermKind::Int(number @ 0..) = tick.kind => {
                    Some((number as u64, tick.span))
                }
                _ => None,
            };
            term.children().filter_map(latest).chain(own).max()
        }
        let expected = self
            .0
            .expected
            .iter()
            .filter_map(|(source, body)| latest(body).map(|(tick, span)| (tick, source, span)));
        let stated = self.0.facts.last().and_then(|it| Some((it.tick?, &it.source, it.span)));
        let clauses = self.0.strata.iter().flat_map(|stratum| &stratum.rules).map(|it| &it.clause);
        let ruled = clauses.filter_map(|it| Some((it.only_at?, &it.source, it.head_span)));
        expected.chain(stated).chain(ruled).max_by_key(|named| named.0)
    }

    /// Where a fact of a timed relation is stated for a tick, or else the first rule for that tick.
    #[doc(hidden)]
    pub fn place_at(&self, name: &str, row: &[Value], tick: u64) -> Option<(&Source, Span)> {
        let id = self.0.catalog.find(name, row.len())?;
        let facts = self.0.facts.iter().filter(|it| (it.relation, it.tick) == (id, Some(tick)));
        let mut facts =
            facts.filter(|it| it.row.iter().map(|&w| self.0.values.export(w)).eq(row.to_vec()));
        let rules = self.0.strata[self.0.stratum_of[id]].rules.iter();
        let mut rules =
            rules.filter(|it| (it.head.relation, it.clause.only_at) == (id, Some(tick)));
        let ruled = || rules.next().map(|rule| (&rule.clause.source, rule.clause.head_span));
        facts.next().map(|fact| (&fact.source, fact.span)).or_else(ruled)
    }
}

impl World {
    /// The expectations that do not hold now. It fails if one is no sound goal.
    #[doc(hidden)]
    pub fn unmet(&mut self) -> Result<Vec<Unmet>> {
        let program = self.program.clone();
        let judge = |(source, body): &(Source, Term)| {
            if self.query_term::<()>((source, body.clone()))?.len() > 0 {
                return Ok(None);
            }
            let absence = self.why_term((source, body.clone()))?;
            let error = source.error(body.span, "this is expected, but does not hold");
            self.explain(error, absence, self.compared(source, body)).map(Some)
        };
        Ok(crate::Error::all(program.0.expected.iter().map(judge))?.into_iter().flatten().collect())
    }

    /// Adds to an error the `values` that were compared, or else what holds instead, and the reason
    /// for the first such fact.
    fn explain(
        &mut self,
        error: Diagnostic,
        absence: Explanation,
        values: Vec<String>,
    ) -> Result<Unmet> {
        let steps = absence.steps();
        let instead =
            steps.iter().filter(|it| matches!(it.reason, Reason::Instead | Reason::Beats));
        let mut rivals: Vec<_> = instead.map(|step| step.text.clone()).collect();
        let mut verb = "holds instead";
        if rivals.is_empty()
            && let Some(absent) =
                steps.iter().find(|step| step.relation.is_some() && step.reason == Reason::Absent)
        {
            rivals = self.nearest_facts(absent)?;
        } else if rivals.is_empty() {
            (rivals, verb) = (Vec::from_iter(obstacle(steps)), "holds");
        }
        rivals.dedup();
        // A value that only GDL can spell is no goal, and then there is no proof to add.
        let proof = rivals.first().and_then(|fact| self.why(fact).ok()).filter(Explanation::holds);
        let has_fact = |proof: &Explanation| proof.steps().iter().any(|it| it.relation.is_some());
        let proof = proof.filter(|proof| values.is_empty() || has_fact(proof));
        let proof = proof.map(|proof| proof.cut_below(PROOF_DEPTH));
        // The proof has values where a negation had `_`.
        proof.iter().for_each(|proof| rivals[0].clone_from(&proof.steps()[0].text));
        let facts = rivals.iter().take(MOST_RIVALS).map(|fact| format!("`{fact}` {verb}"));
        let notes = if values.is_empty() { facts.collect() } else { values };
        // That a goal of one literal stops at that literal is no news.
        let is_bare = matches!(steps[0].premises[..], [only]
            if steps[only].reason == Reason::Stops && steps[only].place.is_none() && steps[only].text == steps[0].text);
        Ok(Unmet {
            error: notes.into_iter().fold(error, Diagnostic::note),
            reasons: (!is_bare).then_some(absence).into_iter().chain(proof).collect(),
        })
    }

    /// The facts that agree with an absent one in the most of its first columns, and at least one
    /// unless it has only that.
    fn nearest_facts(&mut self, absent: &Step) -> Result<Vec<String>> {
        let (Some(name), Some(args)) = (&absent.relation, &absent.args) else {
            return Ok(Vec::new());
        };
        let Some(id) = self.catalog().find(name, args.len()) else { return Ok(Vec::new()) };
        let table = match (absent.tick, self.tick()) {
            (Some(tick), Some(now)) => self.table_at(id, (now - tick) as usize),
            _ => self.tables[id].clone(),
        };
        let wanted =
            args.iter().map(|value| self.values.import(value)).collect::<Result<Vec<_>>>()?;
        let (mut most, mut rows) = (usize::from(args.len() > 1), Vec::new());
        table.rows().for_each_row(|row| {
            let shared = row.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
            if shared > most {
                (most, rows) = (shared, Vec::new());
            }
            if shared == most {
                rows.push(row.to_vec());
            }
        });
        rows.sort_unstable_by(|a, b| self.values.compare_rows(a, b));
        let relation = &self.catalog().relations[id];
        let shown = rows.iter().take(MOST_RIVALS);
        Ok(shown.map(|row| relation.show(row, absent.tick, &self.values)).collect())
    }
}

/// Where a goal stops at a negation, what that denies; at anything else, the last fact before it.
fn obstacle(steps: &[Step]) -> Option<String> {
    let stop = steps.iter().find(|step| step.reason == Reason::Stops)?;
    let read = |text: &str| read_goal(&text.into()).ok();
    if let TermKind::Operator("!", denied) = read(&stop.text)?.kind {
        let Span { start, end } = denied.first()?.span;
        return Some(stop.text[start as usize..end as usize].to_owned());
    }
    let is_fact = |text: &&String| {
        read(text)
            .is_some_and(|term| matches!(term.kind, TermKind::Timed(..) | TermKind::Compound(..)))
    };
    stop.premises.iter().rev().map(|&at| &steps[at].text).find(is_fact).cloned()
}
