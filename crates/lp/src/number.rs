//! The numbers of a model, which mean exactly what was written: `0.1` is one tenth.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::ops::{Add, Div, Neg, Sub};

/// Every whole number up to this size is a float.
pub(super) const LARGEST_WHOLE: f64 = (1u64 << 53) as f64;

/// A decimal of up to this many digits is the shortest one that reads as its float.
const SAFE_DIGITS: usize = 15;

/// A fraction with its nearest float. It may also be infinite, or not a number.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Number {
    float: f64,
    /// The value, unless it is the decimal that `float` prints as.
    fraction: Option<Box<BigRational>>,
}

impl Number {
    /// Reads an unsigned decimal. Beyond the range of floats it is infinite, or 0.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let float: f64 = text.parse().ok()?;
        let short = text.len() <= SAFE_DIGITS && float.is_normal();
        let plain = short || float == 0.0 || float.is_infinite();
        if plain { Some(float.into()) } else { decimal(text).map(Self::from) }
    }

    /// The nearest float.
    pub(super) fn float(&self) -> f64 {
        self.float
    }

    /// Floats that lie at or below this number, and at or above it.
    pub(super) fn enclosure(&self) -> (f64, f64) {
        match self.is_small_whole() || self.float.is_infinite() {
            true => (self.float, self.float),
            false => (self.float.next_down(), self.float.next_up()),
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        self.float.is_finite()
    }

    pub(super) fn is_zero(&self) -> bool {
        self.float == 0.0 && self.fraction.is_none()
    }

    fn is_small_whole(&self) -> bool {
        self.fraction.is_none() && self.float.fract() == 0.0 && self.float.abs() <= LARGEST_WHOLE
    }

    /// The value of a finite number.
    pub(super) fn exact(&self) -> BigRational {
        match &self.fraction {
            Some(fraction) => (**fraction).clone(),
            None if self.is_small_whole() => BigInt::from(self.float as i64).into(),
            None => decimal(&format!("{:e}", self.float)).expect("the number is finite"),
        }
    }

    /// Whether this has no finite decimal form, as 2/3 has none.
    pub(super) fn recurs(&self) -> bool {
        self.fraction.as_deref().is_some_and(|fraction| digits(fraction).is_none())
    }

    /// The nearest multiple of `step` below this, or above it if `upwards`.
    pub(super) fn rounded(&self, step: &BigRational, upwards: bool) -> Self {
        if !self.is_finite() || step.is_one() && self.is_small_whole() {
            return self.clone();
        }
        let steps = self.exact() / step;
        (if upwards { steps.ceil() } else { steps.floor() } * step).into()
    }
}

/// The greatest fraction of which all these finite numbers are multiples, unless all are 0.
pub(super) fn common_step<'a>(numbers: impl Iterator<Item = &'a Number>) -> Option<BigRational> {
    let (over, under) = numbers
        .map(Number::exact)
        .fold((BigInt::ZERO, BigInt::one()), |all, n| (all.0.gcd(n.numer()), all.1.lcm(n.denom())));
    (!over.is_zero()).then(|| BigRational::new(over, under))
}

fn decimal(text: &str) -> Option<BigRational> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, part) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: BigInt = [whole, part].concat().parse().ok()?;
    let exponent = exponent.parse::<i64>().ok()? - part.len() as i64;
    let power = BigInt::from(10).pow(exponent.unsigned_abs());
    Some(if exponent < 0 { BigRational::new(digits, power) } else { (digits * power).into() })
}

/// A fraction as digits and how many of them stand after the point, if it is a decimal.
fn digits(fraction: &BigRational) -> Option<(BigInt, u64)> {
    let mut places = fraction.denom().bits();
    let (factor, rest) = BigInt::from(10).pow(places).div_rem(fraction.denom());
    let mut digits = fraction.numer() * factor;
    while places > 0 && (&digits % 10u8).is_zero() {
        (digits, places) = (digits / 10u8, places - 1);
    }
    rest.is_zero().then_some((digits, places))
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        Self { float: float + 0.0, fraction: None }
    }
}

impl From<BigRational> for Number {
    fn from(fraction: BigRational) -> Self {
        let plain = Self::from(fraction.to_f64().expect("the denominator is not 0"));
        if !plain.is_finite() || plain.exact() == fraction {
            return plain;
        }
        Self { fraction: Some(Box::new(fraction)), ..plain }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.float.partial_cmp(&other.float)? {
            Ordering::Equal if self != other => Some(self.exact().cmp(&other.exact())),
            order => Some(order),
        }
    }
}

impl Neg for &Number {
    type Output = Number;

    fn neg(self) -> Number {
        let fraction = self.fraction.as_deref().map(|fraction| Box::new(-fraction));
        Number { fraction, ..Number::from(-self.float) }
    }
}

impl Add for &Number {
    type Output = Number;

    fn add(self, other: Self) -> Number {
        match (self, other) {
            (zero, sum) | (sum, zero) if zero.is_zero() => sum.clone(),
            _ if self.is_finite() && other.is_finite() => (self.exact() + other.exact()).into(),
            _ => (self.float + other.float).into(),
        }
    }
}

impl Sub for &Number {
    type Output = Number;

    fn sub(self, other: Self) -> Number {
        self + &-other
    }
}

impl Div for &Number {
    type Output = Number;

    /// Divides by a finite number other than 0.
    fn div(self, by: Self) -> Number {
        match self.is_finite() {
            true if *by == 1.0.into() => self.clone(),
            true => (self.exact() / by.exact()).into(),
            false => (self.float / by.float).into(),
        }
    }
}

/// Prints a decimal in full, and any other number as its float.
impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.float == 0.0 || (1e-5..1e15).contains(&self.float.abs());
        match self.fraction.as_deref().and_then(digits) {
            Some((digits, 0)) => Display::fmt(&digits, f),
            Some((digits, places)) => Display::fmt(&digits, f).and(write!(f, "e-{places}")),
            None if plain => Display::fmt(&self.float, f),
            None => fmt::LowerExp::fmt(&self.float, f),
        }
    }
}
