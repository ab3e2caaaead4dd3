//! Finds every way in which each piece can match, over all the ticks that there can be.
//!
//! A denied row is taken to be absent, so the tables are an over-estimate. Each match is met once,
//! and becomes a term of its head's formula.

use super::bounds::integers;
use super::formulas::Formula;
use super::lower::{Item, Piece, Read, Sign};
use super::net::Wire;
use super::table::{BEYOND, UNSEEN};
use super::{Grounder, Outcome, Refusal};
use crate::eval::{Budget, beside_failures, widen};
use crate::plan::Plan;
use crate::rule::{Clause, Kind, Reg};
use crate::store::{Relation, Word};
use std::ops::ControlFlow;

/// The most combinations of literals that fail together, in one piece.
const COMBINATIONS: usize = 64;

impl Grounder<'_> {
    /// Joins the rows that a piece has not seen, and says whether there were any.
    pub fn join(&mut self, piece: &mut Piece) -> Outcome<bool> {
        let size = |item: &Item| item.joins().map_or(0, |table| self.tables[table].possible.len());
        let unseen = || piece.body.iter().zip(&piece.seen).any(|(item, &seen)| size(item) > seen);
        let starved = || piece.body.iter().any(|item| item.joins().is_some() && size(item) == 0);
        if !piece.seen.is_empty() && !unseen() || starved() {
            return Ok(false);
        }
        // One more than the items, so that even an empty body is seen to have run.
        let sizes: Vec<_> = piece.body.iter().map(size).chain([0]).collect();
        piece.body.iter().filter_map(Item::joins).for_each(|table| self.publish(table));
        let mut matches = Vec::new();
        if piece.seen.is_empty() {
            let plan = self.plan(&piece.clause, &piece.body, None, &[]);
            piece.failed = self.matches(&plan, &piece.clause, &mut matches)?;
            self.record(piece, &matches, 0)?;
        }
        for at in (0..piece.seen.len()).filter(|&at| sizes[at] > piece.seen[at]) {
            let table = &self.tables[piece.body[at].joins().expect("it has rows")];
            self.world.tables[table.latest] =
                Relation::new(table.index_until(piece.seen[at], sizes[at]));
            let kept = piece.plans[at].take().filter(|plan| plan.suits(&self.world.tables, 0));
            let plan = kept.unwrap_or_else(|| self.plan(&piece.clause, &piece.body, Some(at), &[]));
            self.spend(4)?;
            let failed = self.matches(&plan, &piece.clause, &mut matches)?;
            piece.failed.extend(failed);
            piece.plans[at] = Some(plan);
            self.record(piece, &matches, at)?;
        }
        piece.seen = sizes;
        Ok(true)
    }

    /// Hands a table's new rows to the evaluator.
    fn publish(&mut self, table: usize) {
        let table = &mut self.tables[table];
        let (from, to) = (table.published, table.possible.len());
        if from < to {
            self.world.tables[table.whole].absorb(&table.index_until(from, to), false);
            table.published = to;
        }
    }

    /// A plan for a body, one of whose items may read only its latest rows.
    fn plan(
        &mut self,
        clause: &Clause,
        body: &[Item],
        latest: Option<usize>,
        failing: &[usize],
    ) -> Plan {
        let others = (0..body.len()).filter(|&at| {
            Some(at) != latest && (body[at].read.is_none() || body[at].joins().is_some())
        });
        let literal = |at: usize| {
            let mut literal = body[at].literal.clone();
            if let (Kind::Atom(atom), Some(table)) = (&mut literal.kind, body[at].joins()) {
                let table = &self.tables[table];
                atom.relation = if Some(at) == latest { table.latest } else { table.whole };
                // The table of a call can be joined from any side.
                literal.needs.clear();
            }
            literal
        };
        let literals = Vec::from_iter(latest.into_iter().chain(others).map(literal));
        let mut evaluator = self.world.evaluator(&self.catalog, &mut self.budget, None);
        evaluator.plan_matches(clause, literals.iter().collect(), &[], failing)
    }

    /// Replaces `found` by the registers of every match, and gives the literals that failed.
    fn matches(
        &mut self,
        plan: &Plan,
        clause: &Clause,
        found: &mut Vec<Word>,
    ) -> Outcome<Vec<usize>> {
        let (mut cost, left) = (0, self.left);
        let each = 1 + clause.initial.len() as u64 / 32;
        found.clear();
        let visits = self.visits.saturating_sub(self.budget.done() as u64);
        let search = |budget: &mut Budget| {
            self.world.evaluator(&self.catalog, budget, None).matches(plan, clause, &[], |one| {
                found.extend(&one.regs[..clause.initial.len()]);
                cost += each;
                if cost > left { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        };
        let failed = self.budget.watched(move |work| work as u64 > visits, search)?;
        let failed = failed.ok_or(Refusal::Rows(None))?;
        self.spend(cost).map(|()| failed)
    }

    /// Makes terms of the matches in which the items before `first_new` have old rows.
    fn record(&mut self, piece: &Piece, matches: &[Word], first_new: usize) -> Outcome<()> {
        let (mut term, mut row) = (Vec::new(), Vec::new());
        'matches: for regs in matches.chunks(piece.clause.initial.len()) {
            term.clear();
            for (at, item) in piece.body.iter().enumerate() {
                let Some(read) = item.read else { continue };
                let (fact, place) = self.read(read, fill(&mut row, &item.literal.regs, regs));
                if at < first_new && read.sign != Sign::Denied && place >= piece.seen[at] {
                    continue 'matches;
                }
                term.extend((read.sign != Sign::Guides).then_some(fact));
            }
            let head = self.conclude(piece.head.0, fill(&mut row, &piece.head.1, regs))?;
            [head]
                .into_iter()
                .chain(piece.fired)
                .for_each(|fact| self.formulas.derive(fact, &term));
        }
        Ok(())
    }

    /// What an item says of a row, and the row's place among the possible ones.
    fn read(&mut self, Read { table, lag, sign }: Read, row: &[Word]) -> (Wire, usize) {
        let table = &mut self.tables[table];
        let number = table.mention(row, &mut self.formulas);
        let mut fact = table.facts[number];
        if lag > 0 {
            let new = || self.formulas.define(Formula::Earlier(fact, lag));
            fact = *self.earlier.entry((fact, lag)).or_insert_with(new);
        }
        (fact.negated_if(sign == Sign::Denied), table.places[number] as usize)
    }

    /// The fact of a derived row, which becomes possible unless it is beyond the bounds.
    fn conclude(&mut self, table: usize, row: &[Word]) -> Outcome<Wire> {
        let table = &mut self.tables[table];
        let (number, mut cost) = (table.mention(row, &mut self.formulas), 0);
        let fact = table.facts[number];
        if table.places[number] == UNSEEN {
            let fits = table.bounded.iter().all(|&(column, at)| {
                let ((low, high), parts) = integers(row[column], &self.world.values);
                cost += parts / 8;
                low > high || self.bounds.ranges[at].0 <= low && high <= self.bounds.ranges[at].1
            });
            if fits {
                table.allow(row, &mut self.formulas);
            } else {
                table.places[number] = BEYOND;
                table.beyond.push(number);
            }
        }
        self.spend(cost).map(|()| fact)
    }

    /// A fact that holds at least wherever a piece's arithmetic has no result, and the evaluator
    /// would say so.
    pub fn failures(&mut self, piece: &Piece) -> Outcome<Wire> {
        let (alarm, mut matches, mut row) = (self.formulas.fact(), Vec::new(), Vec::new());
        let mut combinations: Vec<_> = piece.failed.iter().map(|&id| vec![id]).collect();
        combinations.sort_unstable();
        combinations.dedup();
        for tried in 0.. {
            let Some(failing) = combinations.get(tried).cloned() else { break };
            let is_outer = |id: &usize| piece.body.iter().any(|item| item.literal.id == *id);
            if tried == COMBINATIONS || !failing.iter().all(is_outer) {
                let place = piece.clause.place();
                return Err(Refusal::Rules(format!("arithmetic at {place} may have no result")));
            }
            let literals = piece.body.iter().map(|item| &item.literal).collect();
            let order = beside_failures(&self.catalog, &piece.clause, literals, &failing);
            let mut body = Vec::from_iter(&piece.body);
            body.retain(|item| order.iter().any(|other| std::ptr::eq(*other, &item.literal)));
            let body: Vec<_> = body.into_iter().cloned().collect();
            let plan = self.plan(&piece.clause, &body, None, &failing);
            widen(&mut combinations, &failing, self.matches(&plan, &piece.clause, &mut matches)?);
            for regs in matches.chunks(piece.clause.initial.len()) {
                let reads = body.iter().filter_map(|item| Some((item.read?, &item.literal.regs)));
                let term = reads.map(|(read, args)| self.read(read, fill(&mut row, args, regs)).0);
                let term = Vec::from_iter(term);
                self.formulas.derive(alarm, &term);
            }
        }
        Ok(alarm)
    }
}

fn fill<'a>(row: &'a mut Vec<Word>, args: &[Reg], regs: &[Word]) -> &'a [Word] {
    row.clear();
    row.extend(args.iter().map(|&reg| regs[reg]));
    row
}
