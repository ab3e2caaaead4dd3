//! Reads from the rules how small and how large the numbers in a column can be.
//!
//! It follows a value back through copies and plain arithmetic to constants and given facts, and
//! ignores conditions. Nothing is evaluated.

use super::layout::Id;
use crate::Value;
use crate::lang::World;
use crate::lang::rule::{Callee, Expr, Kind, Literal, Reg, RelationId};
use crate::lang::store::{View, Word};
use crate::lang::vocabulary::{Builtin, Function, Operator};
use rustc_hash::FxHashMap;

/// The most steps in all, and in one chain.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 48;

/// Some numbers, by the least and the greatest. With `low` above `high` there are none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
    /// Whether there may be others, which the rules do not show.
    pub is_open: bool,
}

impl Range {
    pub const NONE: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, is_open: false };
    pub const UNKNOWN: Self = Self { is_open: true, ..Self::NONE };

    /// This, stretched to hold a number.
    pub fn with(self, number: f64) -> Self {
        Self { low: self.low.min(number), high: self.high.max(number), ..self }
    }

    pub fn join(self, other: Self) -> Self {
        let is_open = self.is_open || other.is_open;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), is_open }
    }

    /// The results of an operation that is monotone in each operand.
    fn combined(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        let none = Self { is_open: self.is_open || other.is_open, ..Self::NONE };
        if self.low > self.high || other.low > other.high {
            return none;
        }
        let corners =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| operation(a, b)));
        corners.into_iter().flatten().fold(none, Self::with)
    }
}

/// A relation, one of its columns, and the words that its columns must have, or [`Word::NONE`].
type Question = (RelationId, usize, Vec<Word>);

struct Reader<'a> {
    world: &'a World,
    input: RelationId,
    offers: &'a [Id],
    answers: FxHashMap<Question, Range>,
    /// Those of the pass before, which stand in where a question leads back to itself.
    earlier: FxHashMap<Question, Range>,
    steps: usize,
    depth: usize,
}

impl World {
    /// The range of the second column of a relation, in the rows that begin with `key`. The rows of
    /// `input` are the beginnings of those of `offers`.
    pub(crate) fn range(&self, Id(id): Id, key: &Value, Id(input): Id, offers: &[Id]) -> Range {
        let key = key.as_symbol().and_then(|text| self.values.find(View::Symbol(text)));
        let (answers, earlier) = Default::default();
        let mut reader =
            Reader { world: self, input, offers, answers, earlier, steps: 0, depth: 0 };
        // The second pass sees one step of each sum that grows from tick to tick.
        let mut pass = || {
            (reader.earlier, reader.steps) = (std::mem::take(&mut reader.answers), 0);
            reader.column((id, 1, vec![key.unwrap_or(Word::NONE)]))
        };
        pass().join(pass())
    }
}

/// Whether some words can be those that are wanted.
fn fits(words: impl IntoIterator<Item = Word>, wanted: &[Word]) -> bool {
    words.into_iter().zip(wanted).all(|(a, &b)| a == b || a == Word::NONE || b == Word::NONE)
}

impl Reader<'_> {
    fn word(&self, word: Word) -> Range {
        match self.world.values.view(word) {
            View::Int(int) => Range::NONE.with(int as f64),
            View::Float(float) => Range::NONE.with(float.0),
            _ => Range::NONE,
        }
    }

    fn column(&mut self, question: Question) -> Range {
        if let Some(&known) = self.answers.get(&question) {
            return known;
        }
        let earlier = self.earlier.get(&question).copied().unwrap_or(Range::NONE);
        self.answers.insert(question.clone(), earlier.join(Range::UNKNOWN));
        let ((id, at, wanted), world) = (&question, self.world);
        let (checked, mut range) = (&*world.program.0, Range::NONE);
        let original = checked.catalog.relations[*id].earlier.map(|(original, _)| original);
        let offers = self.offers.iter().map(|offer| offer.0).filter(|_| *id == self.input);
        for source in Vec::from_iter(offers.chain(original)) {
            range = range.join(self.column((source, *at, wanted.clone())));
        }
        let mut add = |row: &[Word]| {
            if fits(row.iter().copied(), wanted) {
                range = range.join(self.word(row[*at]));
            }
        };
        world.given[*id].for_each_row(&mut add);
        let timed = checked.facts.iter().rev().take_while(|fact| fact.tick.is_some());
        timed.filter(|fact| fact.relation == *id).for_each(|fact| add(&fact.row));
        let rules = checked.strata[checked.stratum_of[*id]].all_rules();
        for rule in rules.filter(|rule| rule.head.relation == *id) {
            let (mut regs, args) = (rule.clause.initial.clone(), &rule.head.args);
            regs[crate::lang::rule::TICK] = Word::NONE;
            if fits(args.iter().map(|&reg| regs[reg]), wanted) {
                let given = args.iter().zip(wanted).filter(|(_, word)| **word != Word::NONE);
                given.for_each(|(&reg, &word)| regs[reg] = word);
                range = range.join(self.register(args[*at], &Vec::from_iter(&rule.body), &regs));
            }
        }
        self.answers.insert(question, range);
        range
    }

    /// What a body can put in a register, when some have the words in `regs`.
    fn register(&mut self, reg: Reg, body: &[&Literal], regs: &[Word]) -> Range {
        if regs[reg] != Word::NONE {
            return self.word(regs[reg]);
        } else if self.steps >= MOST_STEPS || self.depth >= DEEPEST {
            return Range::UNKNOWN;
        }
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let gives = |at: &usize| body[*at].regs.contains(&reg) && !body[*at].needs.contains(&reg);
        let ranges = (0..body.len())
            .filter(gives)
            .map(|at| self.literal(body[at], reg, &[&body[..at], &body[at + 1..]].concat(), regs));
        // Beside a value that is worked out, a list of all numbers says little.
        let order =
            |range: &Range| (!range.is_open, ordered_float::OrderedFloat(range.high - range.low));
        let range = ranges.min_by_key(order).unwrap_or(Range::UNKNOWN);
        self.depth -= 1;
        range
    }

    fn literal(&mut self, literal: &Literal, reg: Reg, rest: &[&Literal], regs: &[Word]) -> Range {
        if let Some((id, args)) = literal.read() {
            let at = args.iter().position(|&arg| arg == reg).expect("it gives the register");
            return self.column((id, at, args.iter().map(|&arg| regs[arg]).collect()));
        }
        match &literal.kind {
            Kind::Same(a, b) => self.register(if *a == reg { *b } else { *a }, rest, regs),
            Kind::Compute { expr, .. } => self.expr(expr, rest, regs),
            Kind::Call(Callee::Builtin(Builtin::Between), args) => {
                self.register(args[0], rest, regs).join(self.register(args[1], rest, regs))
            }
            Kind::Call(Callee::Builtin(Builtin::Random), args) => {
                self.register(args[1], rest, regs).with(0.0)
            }
            Kind::Call(Callee::Builtin(Builtin::Member), args) if regs[args[1]] != Word::NONE => {
                let items = self.world.values.items(regs[args[1]]);
                items.fold(Range::NONE, |range, item| range.join(self.word(item)))
            }
            Kind::Aggregate { function, value, group, .. } if *function != Function::Count => {
                group.choices.iter().fold(Range::UNKNOWN, |range, choice| {
                    range.join(self.register(*value, &Vec::from_iter(choice), regs))
                })
            }
            _ => Range::UNKNOWN,
        }
    }

    fn expr(&mut self, expr: &Expr, body: &[&Literal], regs: &[Word]) -> Range {
        let (operator, a, b) = match expr {
            Expr::Reg(reg) => return self.register(*reg, body, regs),
            Expr::Fit(_, value) => return self.expr(value, body, regs),
            Expr::Unary(operator, a) => (operator, self.expr(a, body, regs), Range::NONE.with(0.0)),
            Expr::Binary(operator, sides) => {
                (operator, self.expr(&sides[0], body, regs), self.expr(&sides[1], body, regs))
            }
        };
        use Operator::*;
        match operator {
            Plus | Float => a,
            Floor | Ceiling | Round | Truncate => {
                a.combined(b, |a, _| a.floor()).join(a.combined(b, |a, _| a.ceil()))
            }
            Negate => a.combined(b, |a, _| -a),
            Add => a.combined(b, |a, b| a + b),
            Subtract => a.combined(b, |a, b| a - b),
            Multiply => a.combined(b, |a, b| a * b),
            Divide if b.low * b.high > 0.0 => a.combined(b, |a, b| a / b),
            Quotient if b.low * b.high > 0.0 => a.combined(b, |a, b| (a / b).floor()),
            Min => a.combined(b, f64::min),
            Max => a.combined(b, f64::max),
            _ => Range::UNKNOWN,
        }
    }
}
