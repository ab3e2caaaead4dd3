//! Reads from the rules how small and how large the numbers in a column can be.
//!
//! It follows a value back through copies, structures and arithmetic to constants, given facts and
//! the host's answers, and ignores conditions. No rule is evaluated.

use super::lookups::Id;
use crate::World;
use crate::host::{Argument, Mode, Predicate};
use crate::rule::{Callee, Expr, Kind, Literal, Reg, RelationId, Shape};
use crate::store::{View, Word};
use crate::vocabulary::{Builtin, Function, Operator};
use crate::{Error, Value};
use rustc_hash::FxHashMap;

/// The most steps in all, and in one chain.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 48;

/// Some numbers, by the least and the greatest. With `low` above `high` there are none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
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

/// A step from a value to one inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// To any item of a list.
    Item,
    /// To a part of a compound of this name, or of a tuple.
    Part(Option<Word>, usize),
}

/// A relation, one of its columns, the way from that to the numbers, and the words that its columns
/// must have, or [`Word::NONE`].
type Question = (RelationId, usize, Vec<Step>, Vec<Word>);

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
    /// The range of the column that follows `key`, in the rows of a relation that begin with that. The rows of
    /// `input` are the beginnings of those of `offers`.
    #[doc(hidden)]
    pub fn range(&self, Id(id): Id, key: &[Value], Id(input): Id, offers: &[Id]) -> Range {
        let word = |value: &Value| self.values.find(View::Symbol(value.as_symbol()?));
        let key = Vec::from_iter(key.iter().map(|value| word(value).unwrap_or(Word::NONE)));
        let (answers, earlier) = Default::default();
        let mut reader =
            Reader { world: self, input, offers, answers, earlier, steps: 0, depth: 0 };
        // The second pass sees one step of each sum that grows from tick to tick.
        let mut pass = || {
            (reader.earlier, reader.steps) = (std::mem::take(&mut reader.answers), 0);
            reader.column((id, key.len(), Vec::new(), key.clone()))
        };
        pass().join(pass())
    }
}

/// Whether some words can be those that are wanted.
fn fits(words: impl IntoIterator<Item = Word>, wanted: &[Word]) -> bool {
    words.into_iter().zip(wanted).all(|(a, &b)| a == b || a == Word::NONE || b == Word::NONE)
}

impl Reader<'_> {
    fn word(&self, word: Word, path: &[Step]) -> Range {
        let values = &self.world.values;
        let part = |parts: &[Word], at: usize| {
            parts.get(at).map_or(Range::NONE, |&part| self.word(part, &path[1..]))
        };
        match (values.view(word), path) {
            (View::Int(int), []) => Range::NONE.with(int as f64),
            (View::Float(float), []) => Range::NONE.with(float.0),
            (View::Cons(..), [Step::Item, inner @ ..]) => {
                values.items(word).map(|it| self.word(it, inner)).fold(Range::NONE, Range::join)
            }
            (View::Tuple(parts), &[Step::Part(None, at), ..]) => part(parts, at),
            (View::Compound(own, parts), &[Step::Part(Some(name), at), ..]) if own == name => {
                part(parts, at)
            }
            _ => Range::NONE,
        }
    }

    fn column(&mut self, question: Question) -> Range {
        if let Some(&known) = self.answers.get(&question) {
            return known;
        }
        let earlier = self.earlier.get(&question).copied().unwrap_or(Range::NONE);
        self.answers.insert(question.clone(), earlier.join(Range::UNKNOWN));
        let ((id, at, path, wanted), world) = (&question, self.world);
        let (checked, mut range) = (&*world.program.0, Range::NONE);
        let original = checked.catalog.relations[*id].earlier.map(|(original, _)| original);
        let offers = self.offers.iter().map(|offer| offer.0).filter(|_| *id == self.input);
        for source in Vec::from_iter(offers.chain(original)) {
            range = range.join(self.column((source, *at, path.clone(), wanted.clone())));
        }
        let mut add = |row: &[Word]| {
            if fits(row.iter().copied(), wanted) {
                range = range.join(self.word(row[*at], path));
            }
        };
        world.given[*id].for_each_row(&mut add);
        let timed = checked.facts.iter().rev().take_while(|fact| fact.tick.is_some());
        timed.filter(|fact| fact.relation == *id).for_each(|fact| add(&fact.row));
        let rules = checked.strata[checked.stratum_of[*id]].all_rules();
        for rule in rules.filter(|rule| rule.head.relation == *id) {
            let (mut regs, args) = (rule.clause.initial.clone(), &rule.head.args);
            regs[crate::rule::TICK] = Word::NONE;
            if fits(args.iter().map(|&reg| regs[reg]), wanted) {
                let given = args.iter().zip(wanted).filter(|(_, word)| **word != Word::NONE);
                given.for_each(|(&reg, &word)| regs[reg] = word);
                range =
                    range.join(self.register(args[*at], path, &Vec::from_iter(&rule.body), &regs));
            }
        }
        self.answers.insert(question, range);
        range
    }

    /// What a body can put in a register, when some have the words in `regs`.
    fn register(&mut self, reg: Reg, path: &[Step], body: &[&Literal], regs: &[Word]) -> Range {
        if regs[reg] != Word::NONE {
            return self.word(regs[reg], path);
        } else if self.steps >= MOST_STEPS || self.depth >= DEEPEST {
            return Range::UNKNOWN;
        }
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let gives = |at: &usize| body[*at].regs.contains(&reg) && !body[*at].needs.contains(&reg);
        let ranges = (0..body.len()).filter(gives).map(|at| {
            self.literal(body[at], reg, path, &[&body[..at], &body[at + 1..]].concat(), regs)
        });
        // Beside a value that is worked out, a list of all numbers says little.
        let width = |range: &Range| Some(range.high - range.low).filter(|it| !it.is_nan());
        let order = |a: &Range, b: &Range| {
            let [a, b] = [a, b].map(|it| (!it.is_open, width(it).is_none(), width(it)));
            a.partial_cmp(&b).expect("no width is NaN")
        };
        let range = ranges.min_by(order).unwrap_or(Range::UNKNOWN);
        self.depth -= 1;
        range
    }

    fn literal(
        &mut self,
        literal: &Literal,
        reg: Reg,
        path: &[Step],
        rest: &[&Literal],
        regs: &[Word],
    ) -> Range {
        let place = |args: &[Reg]| args.iter().position(|&arg| arg == reg).expect("it gives it");
        if let Some((id, args)) = literal.read() {
            let wanted = args.iter().map(|&arg| regs[arg]).collect();
            return self.column((id, place(args), path.to_vec(), wanted));
        }
        let after = |step: Step| [&[step], path].concat();
        match &literal.kind {
            Kind::Same(a, b) => self.register(if *a == reg { *b } else { *a }, path, rest, regs),
            Kind::Structure { whole, shape, parts } => {
                // The tail of a list has no step: its items are the list's.
                let step = |at: usize| match *shape {
                    Shape::List => (at + 1 < parts.len()).then_some(Step::Item),
                    Shape::Tuple => Some(Step::Part(None, at)),
                    Shape::Compound(name) => Some(Step::Part(Some(name), at)),
                };
                if *whole != reg {
                    let path = step(place(parts)).map_or_else(|| path.to_vec(), after);
                    return self.register(*whole, &path, rest, regs);
                }
                let ranges = parts.iter().enumerate().filter_map(|(at, &part)| {
                    let inner = path.strip_prefix(step(at).as_slice())?;
                    Some(self.register(part, inner, rest, regs))
                });
                ranges.fold(Range::NONE, Range::join)
            }
            Kind::Call(Callee::Builtin(Builtin::Member), args) => {
                self.register(args[1], &after(Step::Item), rest, regs)
            }
            _ if !path.is_empty() => Range::UNKNOWN,
            Kind::Compute { expr, .. } => self.expr(expr, rest, regs),
            Kind::Call(Callee::Builtin(Builtin::Between), args) => self
                .register(args[0], path, rest, regs)
                .join(self.register(args[1], path, rest, regs)),
            Kind::Call(Callee::Builtin(Builtin::Random), args) => {
                self.register(args[1], path, rest, regs).with(0.0)
            }
            Kind::Call(Callee::Host(predicate), args) => {
                self.answered(predicate, place(args), args.iter().map(|&arg| regs[arg]))
            }
            Kind::Aggregate { function, value, group, .. } if *function != Function::Count => {
                group.choices.iter().fold(Range::UNKNOWN, |range, choice| {
                    range.join(self.register(*value, path, &Vec::from_iter(choice), regs))
                })
            }
            _ => Range::UNKNOWN,
        }
    }

    /// What a host's predicate gives for one argument, if the `known` ones are enough to ask it.
    fn answered(
        &mut self,
        predicate: &Predicate,
        at: usize,
        known: impl Iterator<Item = Word>,
    ) -> Range {
        let value = |word| (word != Word::NONE).then(|| self.world.values.export(word));
        let arguments =
            Vec::from_iter(known.map(|word| Argument { value: value(word), written: true }));
        let mut modes = predicate.modes().iter().zip(&arguments);
        if modes.any(|(mode, argument)| *mode == Mode::Given && argument.value.is_none()) {
            return Range::UNKNOWN;
        }
        let mut range = Range::NONE;
        let asked = predicate.ask(&arguments, &mut |row| {
            range = row[at].as_number().map_or(range, |number| range.with(number));
            self.steps += 1;
            if self.steps < MOST_STEPS { Ok(()) } else { Err(Error::limit("too many answers")) }
        });
        Range { is_open: asked.is_err(), ..range }
    }

    fn expr(&mut self, expr: &Expr, body: &[&Literal], regs: &[Word]) -> Range {
        let (operator, a, b) = match expr {
            Expr::Reg(reg) => return self.register(*reg, &[], body, regs),
            Expr::Fit(_, value) => return self.expr(value, body, regs),
            Expr::Unary(operator, a) => (operator, self.expr(a, body, regs), Range::NONE.with(0.0)),
            Expr::Binary(operator, sides) => {
                (operator, self.expr(&sides[0], body, regs), self.expr(&sides[1], body, regs))
            }
        };
        use Operator::*;
        let size = a.combined(Range::NONE.with(0.0), |a, _| a.abs());
        let size = if a.low < 0.0 && a.high > 0.0 { size.with(0.0) } else { size };
        let range = match operator {
            Plus | Float => a,
            Floor | Ceiling | Round | Truncate => {
                a.combined(b, |a, _| a.floor()).join(a.combined(b, |a, _| a.ceil()))
            }
            Negate => a.combined(b, |a, _| -a),
            Add => a.combined(b, |a, b| a + b),
            Subtract => a.combined(b, |a, b| a - b),
            Multiply => a.combined(b, |a, b| a * b),
            Divide if b.low * b.high > 0.0 => a.combined(b, |a, b| a / b),
            Quotient if b.low * b.high > 0.0 => a.combined(b, |a, b| (a / b).trunc()),
            Min => a.combined(b, f64::min),
            Max => a.combined(b, f64::max),
            Abs => size,
            Modulo => b.with(0.0),
            Sign | Sin | Cos => Range::NONE.with(-1.0).with(1.0),
            Sqrt => size.combined(b, |a, _| a.sqrt()),
            Exp => a.combined(b, |a, _| libm::exp(a)),
            Log if a.low > 0.0 => a.combined(b, |a, _| libm::log(a)),
            Power | Pow if a.low >= 0.0 => a.combined(b, libm::pow),
            Power | Pow => {
                size.combined(b, libm::pow).join(size.combined(b, |a, b| -libm::pow(a, b)))
            }
            ShiftLeft => a.combined(b, |a, b| a * libm::exp2(b)),
            ShiftRight => a.combined(b, |a, b| (a / libm::exp2(b)).floor()),
            _ => Range::UNKNOWN,
        };
        let is_endless = range.low == f64::NEG_INFINITY || range.high == f64::INFINITY;
        if is_endless { Range::UNKNOWN } else { range }
    }
}
