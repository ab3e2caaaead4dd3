//! Arithmetic and comparison on whole columns. If any match has no result, the column has none.

use super::batch::{Column, Matches};
use crate::eval::arithmetic::{Operand, order};
use crate::rule::{Comparison, Expr};
use crate::store::{Values, View, Word};
use crate::vocabulary::Operator::{self, *};
use std::borrow::Cow;

pub(super) struct Numbers<'a> {
    pub matches: &'a Matches<'a>,
    pub regs: &'a [Word],
    pub values: &'a Values,
}

/// An operand of every match. What all share is kept once, and a register's column is not copied.
#[derive(Clone)]
enum Side<'a> {
    Same(Operand),
    Each(Cow<'a, Column>),
}

impl Side<'_> {
    #[inline(always)]
    fn get(&self, row: usize, values: &Values) -> Operand {
        match self {
            Self::Same(operand) => *operand,
            Self::Each(column) => column.get(row, values),
        }
    }

    fn ints(&self) -> Option<Run<'_, i64>> {
        match self {
            Self::Same(Operand::Int(int)) => Some(Run::Same(*int)),
            Self::Each(column) => match &**column {
                Column::Ints(ints) => Some(Run::Each(ints)),
                _ => None,
            },
            Self::Same(_) => None,
        }
    }

    fn is_numbers(&self) -> bool {
        match self {
            Self::Same(operand) => !matches!(operand, Operand::Other(_)),
            Self::Each(column) => column.is_numbers(),
        }
    }
}

#[derive(Clone, Copy)]
enum Run<'a, T> {
    Same(T),
    Each(&'a [T]),
}

/// Combines two runs of `len` numbers, in a tight loop for each of their shapes.
#[inline(always)]
fn zip<T: Copy, U: Clone>(
    x: Run<T>,
    y: Run<T>,
    len: usize,
    mut with: impl FnMut(T, T) -> U,
) -> Vec<U> {
    match (x, y) {
        (Run::Same(x), Run::Same(y)) => vec![with(x, y); len],
        (Run::Same(x), Run::Each(y)) => y.iter().map(|&y| with(x, y)).collect(),
        (Run::Each(x), Run::Same(y)) => x.iter().map(|&x| with(x, y)).collect(),
        (Run::Each(x), Run::Each(y)) => x.iter().zip(y).map(|(&x, &y)| with(x, y)).collect(),
    }
}

impl<'a> Numbers<'a> {
    /// The value of an expression for each match.
    pub fn evaluate(&self, expr: &Expr) -> Option<Column> {
        if let Some(words) = self.step(expr) {
            return Some(Column::Words(words));
        }
        Some(match self.side(expr)? {
            Side::Each(column) => column.into_owned(),
            Side::Same(Operand::Int(int)) => Column::Ints(vec![int; self.matches.len]),
            Side::Same(Operand::Float(float)) => Column::Floats(vec![float; self.matches.len]),
            Side::Same(other) => Column::Mixed(vec![other; self.matches.len]),
        })
    }

    /// The sum or difference of two registers, if all is small. Such a number is mostly a key or a
    /// leaf next, so it is made as a word.
    fn step(&self, expr: &Expr) -> Option<Vec<Word>> {
        let Expr::Binary(operator @ (Add | Subtract), sides) = expr else { return None };
        let [Expr::Reg(a), Expr::Reg(b)] = **sides else { return None };
        let small = |reg| match self.matches.column(reg) {
            Some(Column::Words(words)) => all_small(words).then_some(Run::Each(&words[..])),
            Some(_) => None,
            None => self.regs[reg].as_small().map(|_| Run::Same(self.regs[reg])),
        };
        let (a, b, len, zero) = (small(a)?, small(b)?, self.matches.len, Word::ZERO.0);
        // A result that is not small ends up among the other words, even where it wraps.
        let words = match operator {
            Add => zip(a, b, len, |a, b| Word((a.0 + b.0).wrapping_sub(zero))),
            _ => zip(a, b, len, |a, b| Word((a.0 + zero).wrapping_sub(b.0))),
        };
        all_small(&words).then_some(words)
    }

    fn side(&self, expr: &Expr) -> Option<Side<'a>> {
        let column = match expr {
            Expr::Reg(reg) => match self.matches.column(*reg) {
                Some(Column::Words(words)) => self.decoded(words),
                Some(column) => return Some(Side::Each(Cow::Borrowed(column))),
                None => return Some(Side::Same(Operand::of(self.regs[*reg], self.values))),
            },
            Expr::Fit(column, value) => {
                let value = self.side(value)?;
                self.each(|row| value.get(row, self.values).fitted(column, self.values).ok())?
            }
            Expr::Unary(operator, operand) => match self.side(operand)? {
                Side::Same(a) => return operator.apply(a, a).ok().map(Side::Same),
                a => self.apply(*operator, Side::clone(&a), a)?,
            },
            Expr::Binary(operator, sides) => {
                match (self.operand(*operator, &sides[0])?, self.operand(*operator, &sides[1])?) {
                    (Side::Same(a), Side::Same(b)) => {
                        return operator.apply(a, b).ok().map(Side::Same);
                    }
                    (a, b) => self.apply(*operator, a, b)?,
                }
            }
        };
        Some(Side::Each(Cow::Owned(column)))
    }

    /// Division makes floats of integers anyway, and that is quicker from their words.
    fn operand(&self, operator: Operator, expr: &Expr) -> Option<Side<'a>> {
        if let (Divide, Expr::Reg(reg)) = (operator, expr)
            && let Some(Column::Words(words)) = self.matches.column(*reg)
            && all_small(words)
        {
            let float = |word: &Word| f64::from(word.0.wrapping_sub(Word::ZERO.0) as i32);
            return Some(Side::Each(Cow::Owned(Column::Floats(words.iter().map(float).collect()))));
        }
        self.side(expr)
    }

    fn decoded(&self, words: &[Word]) -> Column {
        if all_small(words) {
            return Column::Ints(words.iter().map(|word| word.as_small().unwrap_or(0)).collect());
        }
        // No value is a NaN, so that can stand for whatever is not a float.
        let float = |&word: &Word| match self.values.view(word) {
            View::Float(float) => float.0,
            _ => f64::NAN,
        };
        let floats: Vec<_> = words.iter().map(float).collect();
        if all_finite(&floats) {
            return Column::Floats(floats);
        }
        Column::of(words.iter().map(|&word| Operand::of(word, self.values)).collect())
    }

    fn each(&self, value: impl Fn(usize) -> Option<Operand>) -> Option<Column> {
        (0..self.matches.len).map(value).collect::<Option<_>>().map(Column::of)
    }

    fn apply(&self, operator: Operator, a: Side, b: Side) -> Option<Column> {
        let len = self.matches.len;
        if let (Some(x), Some(y)) = (a.ints(), b.ints())
            && operator != Divide
        {
            let ints = match operator {
                Add => on_integers(x, y, len, |x, y| Add.on_integers(x, y)),
                Subtract => on_integers(x, y, len, |x, y| Subtract.on_integers(x, y)),
                Multiply => on_integers(x, y, len, |x, y| Multiply.on_integers(x, y)),
                _ => on_integers(x, y, len, |x, y| operator.on_integers(x, y)),
            };
            if ints.is_some() {
                return ints;
            }
        } else if matches!(operator, Add | Subtract | Multiply | Divide)
            && a.is_numbers()
            && b.is_numbers()
        {
            return match operator {
                Add => on_floats(a, b, |x, y| x + y),
                Subtract => on_floats(a, b, |x, y| x - y),
                Multiply => on_floats(a, b, |x, y| x * y),
                _ => on_floats(a, b, |x, y| x / y),
            };
        }
        self.each(|row| operator.apply(a.get(row, self.values), b.get(row, self.values)).ok())
    }

    /// Whether a comparison holds for each match.
    pub fn compare(&self, comparison: Comparison, left: &Expr, right: &Expr) -> Option<Vec<bool>> {
        let (a, b) = (self.side(left)?, self.side(right)?);
        if let (Some(x), Some(y)) = (a.ints(), b.ints()) {
            let [less, equal, greater] = [0, 1, 2].map(|x: u8| comparison.holds(x.cmp(&1)));
            let holds = |x, y| (less & (x < y)) | (equal & (x == y)) | (greater & (x > y));
            return Some(zip(x, y, self.matches.len, holds));
        }
        let holds = |row| match (comparison, a.get(row, self.values), b.get(row, self.values)) {
            (Comparison::Identical, a, b) => a == b,
            (Comparison::Different, a, b) => a != b,
            (_, a, b) => comparison.holds(order(a, b, self.values)),
        };
        Some((0..self.matches.len).map(holds).collect())
    }
}

fn all_small(words: &[Word]) -> bool {
    Word(words.iter().fold(0, |all, word| all | word.0)).as_small().is_some()
}

/// Multiplying by zero leaves a bit of the exponent only in what is not finite.
fn all_finite(floats: &[f64]) -> bool {
    floats.iter().fold(0, |all, float| all | (float * 0.0).to_bits()) << 1 == 0
}

#[inline(always)]
fn on_integers(
    x: Run<i64>,
    y: Run<i64>,
    len: usize,
    apply: impl Fn(i64, i64) -> Option<i64>,
) -> Option<Column> {
    let mut all = true;
    let ints = zip(x, y, len, |x, y| {
        let result = apply(x, y);
        all &= result.is_some();
        result.unwrap_or(0)
    });
    all.then_some(Column::Ints(ints))
}

/// Division by zero is not finite either. Adding zero turns `-0.0` into `0.0`.
#[inline(always)]
fn on_floats(a: Side, b: Side, apply: impl Fn(f64, f64) -> f64) -> Option<Column> {
    let (float, own) = (|it: Operand| it.float(), |it| Column::floats(it).into_owned());
    let floats = match (a, b) {
        (Side::Each(x), Side::Each(y)) => {
            let (mut x, y) = (own(x), Column::floats(y));
            x.iter_mut().zip(&*y).for_each(|(x, &y)| *x = apply(*x, y) + 0.0);
            x
        }
        (Side::Each(x), Side::Same(y)) => {
            let (mut x, y) = (own(x), float(y)?);
            x.iter_mut().for_each(|x| *x = apply(*x, y) + 0.0);
            x
        }
        (Side::Same(x), Side::Each(y)) => {
            let (x, mut y) = (float(x)?, own(y));
            y.iter_mut().for_each(|y| *y = apply(x, *y) + 0.0);
            y
        }
        (Side::Same(_), Side::Same(_)) => unreachable!("that is computed once"),
    };
    all_finite(&floats).then_some(Column::Floats(floats))
}
