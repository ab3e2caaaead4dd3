//! Reads the LP format as lp_solve 5.5.2 does.
//!
//! Invariant: where lp_solve reads a model, this reads the same one or refuses it. Its surprises
//! are kept, with a warning. After a mistake, reading goes on at the next `;`.

use super::lexer::{INFINITE, Kind, Lexer, Relation, means_infinity};
use super::model::{Interval, Model, OrderedSet, Row, Terms, merged};
use super::number::Number;
use super::statement::{Keyword, Statement, Sum, maximizes};
use crate::term::Span;
use crate::{Diagnostic, Error, Result, Source};
use rustc_hash::{FxHashMap, FxHashSet};

/// Reading stops after this many errors and warnings are in hand, if one is an error.
const MOST_NOTES: usize = 1000;

impl Model {
    /// Reads lp_solve's LP format.
    ///
    /// ```
    /// let model = ludolog_lp::Model::parse("max: 3 x; limit: 2 x <= 9;\nint x;")?;
    /// assert_eq!(model.solve()?.objective, Some(12.0));
    /// # Ok::<(), ludolog_lp::Error>(())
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
            early: FxHashMap::default(),
            sets: Vec::new(),
            section: None,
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
    /// The declarations of names that have not been used yet.
    early: FxHashMap<&'a str, Vec<(Keyword, Span)>>,
    /// Each ordered set's width and members, which may be used only later.
    sets: Vec<(usize, Vec<(&'a str, Span)>)>,
    /// Inside a section of ordered sets, the width that its keyword gave.
    section: Option<Option<usize>>,
}

impl<'a> Reader<'a> {
    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.notes.push(self.source.warning(span, message));
    }

    fn finish(mut self) -> Result<Model> {
        let mut unused: Vec<_> = self.early.iter().map(|(&name, all)| (name, all[0].1)).collect();
        for (width, names) in std::mem::take(&mut self.sets) {
            let members = names.iter().filter_map(|member| self.model.find(member.0)).collect();
            unused.extend(names.into_iter().filter(|member| self.model.find(member.0).is_none()));
            self.model.sets.push(OrderedSet { members, width });
        }
        unused.sort_by_key(|pair| pair.1.start);
        for (name, span) in unused.into_iter().take(MOST_NOTES) {
            let warning =
                self.source.warning(span, format!("`{name}` is not used, and is ignored"));
            let names = self.model.variables.iter().map(|variable| variable.name.as_str());
            self.notes.push(warning.suggest(name, names));
        }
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

    fn terms(&mut self, sum: &Sum<'a>) -> Terms {
        sum.terms.iter().map(|(name, at, by)| (self.variable(name, *at), by.clone())).collect()
    }

    /// One term for each variable.
    fn added_up(&self, terms: Terms, span: Span) -> Result<Terms, Diagnostic> {
        let terms = merged(terms);
        let Some(&(index, _)) = terms.iter().find(|(_, by)| !by.is_finite()) else {
            return Ok(terms);
        };
        let name = &self.model.variables[index].name;
        Err(self.source.error(span, format!("the coefficients of `{name}` add up to infinity")))
    }

    /// The index of a variable. A new one starts as its earlier declarations say.
    fn variable(&mut self, name: &'a str, span: Span) -> usize {
        self.model.find(name).unwrap_or_else(|| {
            if means_infinity(name) {
                let warning = self.source.warning(span, format!("`{name}` is a variable here"));
                self.notes.push(warning.help("infinity is `+inf` or `-inf`, with no space"));
            }
            let index = self.model.variable(name);
            for (keyword, span) in self.early.remove(name).unwrap_or_default() {
                self.declare(keyword, name, span);
            }
            index
        })
    }

    fn objective(&mut self, statement: &mut Statement<'a>) -> Result<(), Diagnostic> {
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
        let terms = self.terms(&sum);
        self.model.objective = self.added_up(terms, span)?;
        self.model.constant = sum.constant;
        Ok(())
    }

    fn statement(&mut self, statement: &mut Statement<'a>) -> Result<(), Diagnostic> {
        let span = statement.peek().span;
        match (statement.keyword(), self.section) {
            (Some(Keyword::SemiContinuous), _) => {
                let word = self.source.slice(span);
                let message = format!("semi-continuous variables (`{word}`) are not supported");
                let help = "use a `bin` variable b, with `x <= HIGH b` and `x >= LOW b`";
                Err(self.source.error(span, message).help(help))
            }
            (Some(Keyword::Sets(width)), _) | (None, Some(width)) => {
                self.section = Some(width);
                self.ordered_set(statement, width)
            }
            (Some(keyword), _) => {
                self.section = None;
                while let Some((name, span)) = statement.name() {
                    self.declare(keyword, name, span);
                    statement.eat(Kind::Comma);
                }
                statement.end()
            }
            (None, None) => self.constraint(statement),
        }
    }

    fn constraint(&mut self, statement: &mut Statement<'a>) -> Result<(), Diagnostic> {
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
            terms = self.terms(&right);
            limits = vec![(relation.flipped(), &left.constant - &right.constant)];
            if let Some(second) = statement.relation() {
                let last = side(statement)?;
                if !last.terms.is_empty() {
                    let error = self.source.error(span, "the ends of a range must be numbers");
                    return Err(error.help("is a `;` missing?"));
                }
                limits.push((second, &last.constant - &right.constant));
            }
        } else {
            terms = self.terms(&left);
            terms.extend(self.terms(&right).into_iter().map(|(index, by)| (index, -&by)));
            limits = vec![(relation, &right.constant - &left.constant)];
        }
        statement.end()?;
        if limits.iter().any(|limit| limit.1.float().is_nan()) {
            return Err(self.source.error(span, "both sides of this comparison are infinite"));
        }
        match (label, &terms[..]) {
            (_, []) => self.warn(span, "this constraint has no variable, and is ignored"),
            (None, [(index, by)]) if !by.is_zero() => {
                limits.into_iter().for_each(|limit| self.add_bound(*index, by, limit, span));
            }
            _ => {
                let terms = self.added_up(terms, span)?;
                let (number, mut range) = (self.model.rows.len(), Interval::of(..));
                limits
                    .into_iter()
                    .for_each(|(relation, limit)| range.narrow(interval(relation, limit)));
                label.map(|name| self.rows.entry(name).or_insert(number));
                let name = label.map_or_else(|| format!("R{}", number + 1), str::to_owned);
                self.model.rows.push(Row { name, terms, range });
            }
        }
        Ok(())
    }

    /// Tightens a variable's range. The first lower bound replaces the default of 0.
    fn add_bound(
        &mut self,
        index: usize,
        by: &Number,
        (relation, limit): (Relation, Number),
        at: Span,
    ) {
        let relation = if by.float() < 0.0 { relation.flipped() } else { relation };
        let new = interval(relation, &widened(limit) / by);
        let range = &mut self.model.variables[index].range;
        if relation != Relation::AtMost && self.bounded_below.insert(index) {
            range.low = f64::NEG_INFINITY.into();
        }
        if new.high.float() < 0.0 {
            self.negative.push((index, at));
        }
        range.narrow(new);
    }

    /// Reads `name: <= 6;`, which gives an earlier row its other end.
    fn add_range(
        &mut self,
        name: &str,
        relation: Relation,
        end: &Sum<'_>,
        span: Span,
    ) -> Result<(), Diagnostic> {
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
            Relation::AtMost if range.high.float() == f64::INFINITY => Ok(()),
            Relation::AtLeast if range.low.float() == f64::NEG_INFINITY => Ok(()),
            _ => Err(error(format!("`{name}` already has a limit on this side"))),
        }?;
        range.narrow(interval(relation, end.constant.clone()));
        Ok(())
    }

    fn declare(&mut self, keyword: Keyword, name: &'a str, span: Span) {
        let Some(index) = self.model.find(name) else {
            return self.early.entry(name).or_default().push((keyword, span));
        };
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
        let old = std::mem::replace(&mut variable.range, range.clone());
        if old != range && old != Interval::of(0.0..) {
            self.warn(span, format!("this replaces the earlier bounds of `{name}`"));
        }
    }

    /// Reads `name: x:1, y:2 <= 2:5;`. Weights give the order; the priority changes no optimum.
    fn ordered_set(
        &mut self,
        statement: &mut Statement<'a>,
        width: Option<usize>,
    ) -> Result<(), Diagnostic> {
        let span = statement.span();
        let number = |statement: &mut Statement<'a>| {
            statement
                .number()?
                .map(|number| number.float())
                .ok_or_else(|| statement.expected("a number"))
        };
        statement.label(true);
        let mut members = Vec::new();
        for position in 1u32.. {
            let Some((name, at)) = statement.name() else { break };
            let weighted = statement.eat(Kind::Colon);
            let weight = if weighted { number(statement)? } else { f64::from(position) };
            members.push((weight, (name, at)));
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
        let members: Vec<_> = members.into_iter().map(|(_, member)| member).collect();
        if members.iter().map(|member| member.0).collect::<FxHashSet<_>>().len() < members.len() {
            return Err(self.source.error(span, "this special ordered set repeats a member"));
        }
        self.sets.push((width as usize, members));
        Ok(())
    }
}

/// A limit, made infinite if it is large enough.
fn widened(limit: Number) -> Number {
    if limit.float().abs() >= INFINITE { (limit.float() * f64::INFINITY).into() } else { limit }
}

fn interval(relation: Relation, limit: Number) -> Interval {
    let (limit, all) = (widened(limit), Interval::of(..));
    match relation {
        Relation::AtMost => Interval { high: limit, ..all },
        Relation::Equal => Interval { low: limit.clone(), high: limit },
        Relation::AtLeast => Interval { low: limit, ..all },
    }
}
