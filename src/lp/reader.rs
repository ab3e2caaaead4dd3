//! Reads the LP format as lp_solve 5.5.2 does.
//!
//! Invariant: where lp_solve reads a model, this reads the same one or refuses it. Its surprises
//! are kept, with a warning. After a mistake, reading goes on at the next `;`.

use super::lexer::{INFINITE, Kind, Lexer, Relation};
use super::model::{Interval, Model, OrderedSet, Row, merged};
use super::statement::{Keyword, Statement, Sum, maximizes};
use crate::term::Span;
use crate::{Diagnostic, Error, Result, Source};
use rustc_hash::{FxHashMap, FxHashSet};

/// Reading stops after this many errors and warnings are in hand, if one is an error.
const MOST_NOTES: usize = 1000;

type Step = Result<(), Diagnostic>;

impl Model {
    /// Reads lp_solve's LP format.
    ///
    /// ```
    /// let model = ludolog::lp::Model::parse("max: 3 x; limit: 2 x <= 9;\nint x;")?;
    /// assert_eq!(model.solve()?.objective, Some(12.0));
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        let source = &source.into();
        let mut reader = Reader {
            source,
            model: Self::new(),
            notes: Vec::new(),
            rows: FxHashMap::default(),
            bounded_below: FxHashSet::default(),
            negative: Vec::new(),
            freed: FxHashSet::default(),
            sets: None,
        };
        let mut lexer = Lexer::new(source);
        for number in 0usize.. {
            let mut statement = Statement::new(source, lexer.statement(&mut reader.notes));
            let read = match number {
                0 => reader.objective(&mut statement),
                _ if statement.peek().kind == Kind::End => break,
                _ => reader.statement(&mut statement),
            };
            if let Err(error) = read {
                reader.notes.push(error);
                if reader.notes.len() >= MOST_NOTES {
                    break;
                }
            }
        }
        reader.finish()
    }
}

struct Reader<'a> {
    source: &'a Source,
    model: Model,
    notes: Vec<Diagnostic>,
    /// The first row of each name.
    rows: FxHashMap<&'a str, usize>,
    /// Variables whose default lower bound has been replaced.
    bounded_below: FxHashSet<usize>,
    /// Negative upper bounds, which contradict the default lower bound if that stays.
    negative: Vec<(usize, Span)>,
    freed: FxHashSet<usize>,
    /// Inside a section of ordered sets, the width that its keyword gave.
    sets: Option<Option<usize>>,
}

impl<'a> Reader<'a> {
    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.notes.push(self.source.warning(span, message));
    }

    fn finish(mut self) -> Result<Model> {
        for (index, span) in std::mem::take(&mut self.negative) {
            if !self.bounded_below.contains(&index) {
                let name = &self.model.variables[index].name;
                let message = format!("`{name}` is at least 0 by default, so this cannot hold");
                let help = format!("add `{name} >= -1e30;`");
                self.notes.push(self.source.warning(span, message).help(help));
            }
        }
        self.model.warnings = Error::check(self.notes)?;
        Ok(self.model)
    }

    fn terms(&mut self, sum: &Sum<'_>, sign: f64) -> Vec<(usize, f64)> {
        sum.terms.iter().map(|&(name, by)| (self.model.variable(name), sign * by)).collect()
    }

    fn objective(&mut self, statement: &mut Statement<'a>) -> Step {
        let span = statement.span();
        let missing = |span| {
            let error = self.source.error(span, "a model starts with its objective");
            error.help("write `max: 3 x + 2 y;`, or `min: ;` for none")
        };
        let label = statement.label(false);
        let direction = label.map(|(name, at)| maximizes(name).ok_or_else(|| missing(at)));
        let direction = direction.transpose()?;
        let sum = statement.sum()?.unwrap_or_default();
        if direction.is_none() && (statement.relation().is_some() || span.start == span.end) {
            return Err(missing(span));
        }
        statement.end()?;
        if !sum.constant.is_finite() {
            return Err(self.source.error(span, "the objective's constant cannot be infinite"));
        }
        if direction.is_none() && !sum.terms.is_empty() {
            self.warn(span, "an objective with no `min:` or `max:` is maximised");
        }
        self.model.maximize = direction.unwrap_or(true);
        self.model.objective = merged(self.terms(&sum, 1.0));
        self.model.constant = sum.constant;
        Ok(())
    }

    fn statement(&mut self, statement: &mut Statement<'a>) -> Step {
        let span = statement.peek().span;
        match (statement.keyword(), self.sets) {
            (Some(Keyword::SemiContinuous), _) => {
                let word = self.source.slice(span);
                let message = format!("semi-continuous variables (`{word}`) are not supported");
                let help = "use a `bin` variable b, with `x <= HIGH b` and `x >= LOW b`";
                Err(self.source.error(span, message).help(help))
            }
            (Some(Keyword::Sets(width)), _) | (None, Some(width)) => {
                self.sets = Some(width);
                self.ordered_set(statement, width)
            }
            (Some(keyword), _) => {
                self.sets = None;
                while let Some((name, span)) = statement.name() {
                    self.declare(keyword, name, span);
                    statement.eat(Kind::Comma);
                }
                statement.end()
            }
            (None, None) => self.constraint(statement),
        }
    }

    fn constraint(&mut self, statement: &mut Statement<'a>) -> Step {
        let span = statement.span();
        let label = statement.label(false);
        if let Some((_, at)) = label.filter(|(name, _)| maximizes(name).is_some()) {
            return Err(self.source.error(at, "a model has only one objective"));
        }
        let label = label.map(|(name, _)| name);
        let left = statement.sum()?;
        if left.is_none() && label.is_none() {
            return Err(statement.expected("a constraint or a declaration"));
        }
        let side = |statement: &mut Statement<'a>| {
            statement.sum()?.ok_or_else(|| statement.expected("a number or a variable"))
        };
        let relation = statement.relation().ok_or_else(|| statement.expected("a comparison"))?;
        let right = side(statement)?;
        let Some(left) = left else {
            statement.end()?;
            return self.add_range(label.unwrap_or_default(), relation, &right, span);
        };
        // The variables go to the left: `terms` is compared with each of `limits`.
        let (mut terms, mut limits);
        if left.terms.is_empty() {
            terms = self.terms(&right, 1.0);
            limits = vec![(relation.flipped(), left.constant - right.constant)];
            if let Some(second) = statement.relation() {
                let last = side(statement)?;
                if !last.terms.is_empty() {
                    let error = self.source.error(span, "the ends of a range must be numbers");
                    return Err(error.help("is a `;` missing?"));
                }
                limits.push((second, last.constant - right.constant));
            }
        } else {
            terms = self.terms(&left, 1.0);
            terms.extend(self.terms(&right, -1.0));
            limits = vec![(relation, right.constant - left.constant)];
        }
        statement.end()?;
        if limits.iter().any(|limit| limit.1.is_nan()) {
            return Err(self.source.error(span, "both sides of this comparison are infinite"));
        }
        let ranges = limits.iter().map(|&(relation, limit)| interval(relation, limit));
        let range = ranges.fold(Interval::of(..), Interval::meet);
        match (label, &terms[..]) {
            (_, []) => self.warn(span, "this constraint has no variable, and is ignored"),
            (None, &[(index, by)]) if by != 0.0 => {
                limits.iter().for_each(|&limit| self.add_bound(index, by, limit, span));
            }
            _ => {
                let number = self.model.rows.len();
                label.map(|name| self.rows.entry(name).or_insert(number));
                let name = label.map_or_else(|| format!("R{}", number + 1), str::to_owned);
                self.model.rows.push(Row { name, terms: merged(terms), range });
            }
        }
        Ok(())
    }

    /// Tightens a variable's range. The first lower bound replaces the default of 0.
    fn add_bound(&mut self, index: usize, by: f64, (relation, limit): (Relation, f64), at: Span) {
        let relation = if by < 0.0 { relation.flipped() } else { relation };
        let new = interval(relation, widened(limit) / by);
        let range = &mut self.model.variables[index].range;
        if relation != Relation::AtMost && self.bounded_below.insert(index) {
            range.low = f64::NEG_INFINITY;
        }
        *range = range.meet(new);
        if new.high < 0.0 {
            self.negative.push((index, at));
        }
    }

    /// Reads `name: <= 6;`, which gives an earlier row its other end.
    fn add_range(&mut self, name: &str, relation: Relation, end: &Sum<'_>, span: Span) -> Step {
        let error = |message: String| self.source.error(span, message);
        let Some(&row) = self.rows.get(name) else {
            let error = error(format!("no earlier constraint is named `{name}`"));
            let mut names: Vec<_> = self.rows.keys().copied().take(MOST_NOTES).collect();
            names.sort_unstable();
            return Err(error.suggest(name, names));
        };
        let range = &mut self.model.rows[row].range;
        match relation {
            _ if !end.terms.is_empty() => Err(error("the end of a range must be a number".into())),
            Relation::AtMost if range.high == f64::INFINITY => Ok(()),
            Relation::AtLeast if range.low == f64::NEG_INFINITY => Ok(()),
            _ => Err(error(format!("`{name}` already has a limit on this side"))),
        }?;
        *range = range.meet(interval(relation, end.constant));
        Ok(())
    }

    /// A declared variable, which some constraint or the objective must have used.
    fn known(&mut self, name: &str, span: Span) -> Option<usize> {
        let index = self.model.find(name);
        if index.is_none() && self.notes.len() < MOST_NOTES {
            let warning =
                self.source.warning(span, format!("`{name}` is not used, and is ignored"));
            let names = self.model.variables.iter().map(|variable| variable.name.as_str());
            self.notes.push(warning.suggest(name, names));
        }
        index
    }

    fn declare(&mut self, keyword: Keyword, name: &str, span: Span) {
        let Some(index) = self.known(name, span) else { return };
        let variable = &mut self.model.variables[index];
        if keyword != Keyword::Free && std::mem::replace(&mut variable.integer, true) {
            return self.warn(span, format!("`{name}` is already an integer, so this is ignored"));
        }
        let range = match keyword {
            Keyword::Free if self.freed.insert(index) => Interval::of(..),
            Keyword::Binary if self.freed.contains(&index) => {
                return self.warn(span, format!("`{name}` is free, so it may be any integer"));
            }
            Keyword::Binary => Interval::of(0.0..=1.0),
            _ => return,
        };
        self.bounded_below.insert(index);
        let old = std::mem::replace(&mut variable.range, range);
        if old != range && old != Interval::of(0.0..) {
            self.warn(span, format!("this replaces the earlier bounds of `{name}`"));
        }
    }

    /// Reads `name: x:1, y:2 <= 2:5;`. Weights give the order; the priority changes no optimum.
    fn ordered_set(&mut self, statement: &mut Statement<'a>, width: Option<usize>) -> Step {
        let span = statement.span();
        let number = |statement: &mut Statement<'a>| {
            statement.number().ok_or_else(|| statement.expected("a number"))
        };
        statement.label(true);
        let mut members = Vec::new();
        for position in 1u32.. {
            let Some((name, at)) = statement.name() else { break };
            let weighted = statement.eat(Kind::Colon);
            let weight = if weighted { number(statement)? } else { f64::from(position) };
            members.extend(self.known(name, at).map(|index| (weight, index)));
            statement.eat(Kind::Comma);
        }
        let width = match width {
            Some(width) => width as f64,
            None if statement.eat(Kind::Relation(Relation::AtMost)) => number(statement)?,
            None => return Err(statement.expected("`<= 1` or `<= 2`, the type of this set")),
        };
        if statement.eat(Kind::Colon) {
            number(statement)?;
        }
        statement.end()?;
        if width != 1.0 && width != 2.0 {
            return Err(self.source.error(span, "a special ordered set has type 1 or 2"));
        }
        members.sort_by(|a, b| a.0.total_cmp(&b.0));
        if width == 2.0 && members.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            let message = "two members of this `sos2` set have one weight, so it has no order";
            return Err(self.source.error(span, message));
        }
        let members: Vec<_> = members.into_iter().map(|(_, index)| index).collect();
        if members.iter().collect::<FxHashSet<_>>().len() < members.len() {
            return Err(self.source.error(span, "this special ordered set repeats a member"));
        }
        self.model.sets.push(OrderedSet { members, width: width as usize });
        Ok(())
    }
}

/// A limit, made infinite if it is large enough.
fn widened(limit: f64) -> f64 {
    if limit.abs() >= INFINITE { limit * f64::INFINITY } else { limit }
}

fn interval(relation: Relation, limit: f64) -> Interval {
    let limit = widened(limit);
    match relation {
        Relation::AtMost => Interval::of(..=limit),
        Relation::Equal => Interval::of(limit..=limit),
        Relation::AtLeast => Interval::of(limit..),
    }
}
