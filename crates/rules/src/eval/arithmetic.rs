//! Arithmetic and comparison. Whatever has no result is a [`Failure`], in every kind of build.

use super::capped::brief;
use crate::Value;
use crate::column::Column;
use crate::rule::{Comparison, Expr};
use crate::store::{Values, View, Word};
use crate::term::compare_int_float;
use crate::vocabulary::Operator::{self, *};
use std::cmp::Ordering;

pub(super) const OVERFLOW: &str = "it is too large";
pub(super) const NOT_A_NUMBER: &str = "it needs numbers";
pub(super) const NOT_AN_INTEGER: &str = "it needs integers";
const BY_ZERO: &str = "it divides by zero";
const NOT_REAL: &str = "it is not a real number";

impl Operator {
    /// The result for integers, where it is an integer that fits. A unary operator ignores `b`.
    #[inline(always)]
    pub(crate) fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply => a.checked_mul(b),
            Quotient => a.checked_div(b),
            Modulo if b == 0 => None,
            Modulo => Some(a.wrapping_rem(b))
                .map(|r| if r != 0 && (r < 0) != (b < 0) { r + b } else { r }),
            Power | Pow if b < 0 => None,
            // Only 0, 1 and -1 survive a large exponent, and then only its parity counts.
            Power | Pow => a.checked_pow(if b > 64 { 64 + (b % 2) as u32 } else { b as u32 }),
            Min => Some(a.min(b)),
            Max => Some(a.max(b)),
            Negate => a.checked_neg(),
            Abs => a.checked_abs(),
            Plus | Floor | Ceiling | Round | Truncate => Some(a),
            Sign => Some(a.signum()),
            Gcd => gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok(),
            BitAnd => Some(a & b),
            BitOr => Some(a | b),
            BitXor => Some(a ^ b),
            BitNot => Some(!a),
            BitCount => Some(a.count_ones().into()),
            ShiftLeft | ShiftRight if b < 0 => None,
            ShiftLeft => Some(if b < 64 { a << b } else { 0 }),
            ShiftRight => Some(a >> b.min(63)),
            Divide | Sqrt | Float | Exp | Log | Sin | Cos | Atan2 | Hypot => None,
        }
    }

    pub(super) fn apply(self, a: Operand, b: Operand) -> Result<Operand, &'static str> {
        let (Some(x), Some(y)) = (a.float(), b.float()) else { return Err(NOT_A_NUMBER) };
        let to_integer =
            |whole: f64| i64::try_from(whole as i128).map(Operand::Int).map_err(|_| OVERFLOW);
        let float = match (self, a, b) {
            (Divide | Quotient | Modulo, ..) if y == 0.0 => return Err(BY_ZERO),
            (Power | Pow, ..) if x == 0.0 && y < 0.0 => return Err(BY_ZERO),
            (Divide, ..) => x / y,
            (Sqrt, ..) => x.sqrt(),
            (Power | Pow, _, Operand::Int(..0)) => libm::pow(x, y),
            (Float, ..) => x,
            (Exp, ..) => libm::exp(x),
            (Log, ..) if x <= 0.0 => return Err(NOT_REAL),
            (Log, ..) => libm::log(x),
            (Sin, ..) => libm::sin(x),
            (Cos, ..) => libm::cos(x),
            (Atan2, ..) => libm::atan2(x, y),
            (Hypot, ..) => libm::hypot(x, y),
            (ShiftLeft | ShiftRight, _, Operand::Int(..0)) => {
                return Err("it shifts by less than 0");
            }
            (_, Operand::Int(a), Operand::Int(b)) => {
                return self.on_integers(a, b).map(Operand::Int).ok_or(OVERFLOW);
            }
            (Quotient | Modulo | Gcd | BitAnd | BitOr | BitXor | BitNot | BitCount, ..)
            | (ShiftLeft | ShiftRight, ..) => return Err(NOT_AN_INTEGER),
            (Min | Max, ..) => {
                // Of equal numbers the float is the lesser, as in the total order.
                let tie = matches!(a, Operand::Int(_)).cmp(&matches!(b, Operand::Int(_)));
                return Ok(if a.by_value(b).then(tie).is_le() == (self == Min) { a } else { b });
            }
            (Floor, ..) => return to_integer(x.floor()),
            (Ceiling, ..) => return to_integer(x.ceil()),
            (Round, ..) => return to_integer(x.round()),
            (Truncate, ..) => return to_integer(x.trunc()),
            (Sign, ..) if x == 0.0 => x,
            (Sign, ..) => x.signum(),
            (Power | Pow, ..) => libm::pow(x, y),
            (Add, ..) => x + y,
            (Subtract, ..) => x - y,
            (Multiply, ..) => x * y,
            (Negate, ..) => -x,
            (Plus, ..) => x,
            (Abs, ..) => x.abs(),
        };
        Operand::finite(float)
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// A number that is not interned, or any other value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Int(i64),
    Float(f64),
    Other(Word),
}

impl Operand {
    #[inline(always)]
    pub fn of(word: Word, values: &Values) -> Self {
        match values.view(word) {
            View::Int(int) => Self::Int(int),
            View::Float(float) => Self::Float(float.0),
            _ => Self::Other(word),
        }
    }

    pub fn finite(float: f64) -> Result<Self, &'static str> {
        match float {
            _ if float.is_nan() => Err(NOT_REAL),
            _ if float.is_infinite() => Err(OVERFLOW),
            _ => Ok(Self::Float(float + 0.0)),
        }
    }

    pub fn float(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            Self::Other(_) => None,
        }
    }

    /// Orders numbers by value, and before anything else.
    fn by_value(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(&b),
            (Self::Int(a), Self::Float(b)) => compare_int_float(a, b),
            (Self::Float(a), Self::Int(b)) => compare_int_float(b, a).reverse(),
            _ => other.float().is_some().cmp(&self.float().is_some()),
        }
    }

    /// This as a declared column holds it.
    pub fn fitted(self, column: &Column, values: &Values) -> Result<Self, Failure> {
        let view = match self {
            Self::Int(int) => View::Int(int),
            Self::Float(float) => View::float(float),
            Self::Other(word) => values.view(word),
        };
        match column.kind.admit(view, values) {
            Some(View::Float(float)) => Ok(Self::Float(float.0)),
            Some(_) => Ok(self),
            None => Err(Failure::Misfit(column.refusal(brief(self.export(values))).into())),
        }
    }

    pub fn export(self, values: &Values) -> Value {
        match self {
            Self::Int(int) => Value::Int(int),
            Self::Float(float) => Value::Float(float),
            Self::Other(word) => values.export(word),
        }
    }
}

/// Why a value is missing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Failure {
    /// A column refuses it, in these words.
    Misfit(Box<str>),
    /// An operation has no result: its name, its operands and the reason.
    Undefined(Box<(&'static str, Vec<Value>, &'static str)>),
}

impl Failure {
    pub fn new(operation: &'static str, operands: Vec<Value>, reason: &'static str) -> Self {
        Self::Undefined(Box::new((operation, operands, reason)))
    }

    pub fn is_misfit(&self) -> bool {
        matches!(self, Self::Misfit(_))
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (operation, operands, reason) = match self {
            Self::Misfit(refusal) => return f.write_str(refusal),
            Self::Undefined(details) => &**details,
        };
        let operands: Vec<_> = operands.iter().map(brief).collect();
        let infix = *operation == "mod" || !operation.starts_with(char::is_alphabetic);
        match (*operation, &operands[..]) {
            ("|", [tail]) => write!(f, "`[_ | {tail}]`"),
            (_, [a, b]) if infix => write!(f, "`{a} {operation} {b}`"),
            (_, []) => write!(f, "this `{operation}`"),
            _ => write!(f, "`{operation}({})`", operands.join(", ")),
        }?;
        write!(f, " has no result: {reason}")
    }
}

/// The value of an expression in which everything is a small integer. [`evaluate`] is its twin.
#[inline(always)]
pub(crate) fn integer(expr: &Expr, regs: &[Word]) -> Option<i64> {
    fn operation(expr: &Expr, regs: &[Word]) -> Option<i64> {
        match expr {
            Expr::Binary(operator, sides) => {
                operator.on_integers(integer(&sides[0], regs)?, integer(&sides[1], regs)?)
            }
            Expr::Unary(operator, operand) => operator.on_integers(integer(operand, regs)?, 0),
            Expr::Fit(column, value) => {
                integer(value, regs).filter(|&int| column.kind.holds_integer(int))
            }
            Expr::Reg(reg) => regs[*reg].as_small(),
        }
    }
    if let Expr::Reg(reg) = expr { regs[*reg].as_small() } else { operation(expr, regs) }
}

/// The value of a float that is made with the four basic operations. [`evaluate`] is its twin.
#[inline]
pub(crate) fn real(expr: &Expr, regs: &[Word], values: &Values) -> Option<f64> {
    /// A number, or NaN for none, and whether it is a float. An integer is exact.
    fn number(expr: &Expr, regs: &[Word], values: &Values) -> (f64, bool) {
        const NONE: (f64, bool) = (f64::NAN, true);
        let side = |expr: &Expr| match expr {
            Expr::Reg(reg) => match regs[*reg].as_small() {
                Some(int) => (int as f64, false),
                None if let View::Float(float) = values.view(regs[*reg]) => (float.0, true),
                None => NONE,
            },
            _ => number(expr, regs, values),
        };
        let Expr::Binary(operator, sides) = expr else { return NONE };
        let ((x, is_x), (y, is_y)) = (side(&sides[0]), side(&sides[1]));
        let (result, is_float) = match operator {
            Add => (x + y, is_x | is_y),
            Subtract => (x - y, is_x | is_y),
            Multiply => (x * y, is_x | is_y),
            Divide => (x / y, true),
            _ => NONE,
        };
        let most = if is_float { f64::MAX } else { (1_u64 << 52) as f64 };
        if result.abs() <= most { (result + 0.0, is_float) } else { NONE }
    }
    if let Expr::Fit(column, value) = expr {
        let float = real(value, regs, values)?;
        return column.kind.admit(View::float(float), values).map(|_| float);
    }
    let (result, is_float) = number(expr, regs, values);
    (is_float && !result.is_nan()).then_some(result)
}

#[inline(always)]
pub(crate) fn evaluate(expr: &Expr, regs: &[Word], values: &Values) -> Result<Operand, Failure> {
    match expr {
        Expr::Reg(reg) => Ok(Operand::of(regs[*reg], values)),
        _ => operate(expr, regs, values),
    }
}

fn operate(expr: &Expr, regs: &[Word], values: &Values) -> Result<Operand, Failure> {
    let (operator, a, b) = match expr {
        Expr::Reg(_) => return evaluate(expr, regs, values),
        Expr::Fit(column, value) => return evaluate(value, regs, values)?.fitted(column, values),
        Expr::Unary(operator, operand) => (operator, evaluate(operand, regs, values)?, None),
        Expr::Binary(operator, sides) => {
            (operator, evaluate(&sides[0], regs, values)?, Some(evaluate(&sides[1], regs, values)?))
        }
    };
    operator.apply(a, b.unwrap_or(a)).map_err(|reason| {
        let operands = std::iter::once(a).chain(b).map(|operand| operand.export(values));
        Failure::new(operator.name(), operands.collect(), reason)
    })
}

pub(crate) fn compare(
    comparison: Comparison,
    [left, right]: [&Expr; 2],
    regs: &[Word],
    values: &Values,
) -> Result<bool, Failure> {
    Ok(match (comparison, evaluate(left, regs, values)?, evaluate(right, regs, values)?) {
        (Comparison::Identical, a, b) => a == b,
        (Comparison::Different, a, b) => a != b,
        (_, a, b) => comparison.holds(order(a, b, values)),
    })
}

/// The order that `<` means.
#[inline]
pub(super) fn order(a: Operand, b: Operand, values: &Values) -> Ordering {
    match (a, b) {
        (Operand::Other(a), Operand::Other(b)) => values.compare(a, b),
        _ => a.by_value(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::OPERATORS;

    #[test]
    fn the_integer_shortcut_agrees_with_the_general_path() {
        fn random(rng: &mut fastrand::Rng, depth: u32) -> Expr {
            let (_, arity, operator) = OPERATORS[rng.usize(..OPERATORS.len())];
            match arity {
                _ if depth == 0 => Expr::Reg(rng.usize(..7)),
                1 => Expr::Unary(operator, random(rng, depth - 1).into()),
                _ => Expr::Binary(operator, [random(rng, depth - 1), random(rng, 0)].into()),
            }
        }
        let regs = [0, 1, -1, 2, -7, 63, (1 << 30) - 1].map(|int| Word::small(int).unwrap());
        let (mut rng, values, mut shortcuts) = (fastrand::Rng::with_seed(4), Values::default(), 0);
        for _ in 0..20_000 {
            let expr = random(&mut rng, 3);
            if let Some(int) = integer(&expr, &regs) {
                assert_eq!(evaluate(&expr, &regs, &values), Ok(Operand::Int(int)), "{expr:?}");
                shortcuts += 1;
            }
        }
        assert!(shortcuts > 5_000);
        assert!(OPERATORS.iter().all(|&(name, _, operator)| operator.name() == name));
    }

    #[test]
    fn so_does_the_float_shortcut() {
        fn random(rng: &mut fastrand::Rng, depth: u32) -> Expr {
            if rng.u32(..=depth) == 0 {
                return Expr::Reg(rng.usize(..10));
            }
            let operator = [Add, Subtract, Multiply, Multiply, Divide, Min][rng.usize(..6)];
            Expr::Binary(operator, [random(rng, depth - 1), random(rng, depth - 1)].into())
        }
        let (mut rng, mut values, mut shortcuts) =
            (fastrand::Rng::with_seed(4), Values::default(), 0);
        let ints = [0, -3, (1 << 30) - 1, i64::MAX].map(Value::Int);
        let floats = [0.0, 0.1, -2.5, 1e300, 1e-300].map(Value::Float);
        let all = ints.into_iter().chain(floats).chain([Value::from("a")]);
        let regs = Vec::from_iter(all.map(|value| values.import(&value).unwrap()));
        for _ in 0..20_000 {
            let expr = random(&mut rng, 3);
            if let Some(float) = real(&expr, &regs, &values) {
                let plain = evaluate(&expr, &regs, &values);
                assert_eq!(format!("{plain:?}"), format!("Ok(Float({float:?}))"), "{expr:?}");
                shortcuts += 1;
            }
        }
        assert!(shortcuts > 2_000, "{shortcuts}");
    }
}
