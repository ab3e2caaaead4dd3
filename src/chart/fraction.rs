//! Exact multipliers.

use crate::{Diagnostic, Error, Result};
use num_bigint::BigUint;
use num_rational::Ratio;
use num_traits::{One, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

/// An exact fraction that is not negative. It reads `0.625` or `5/8`, and prints in lowest terms.
///
/// ```
/// let resisted: ludolog::chart::Fraction = "0.625".parse()?;
/// assert_eq!((resisted.to_string().as_str(), resisted.to_f64()), ("5/8", 0.625));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fraction(pub(super) Ratio<BigUint>);

impl Fraction {
    /// The nearest float, which is infinite for a huge fraction.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().expect("the denominator is not 0")
    }

    pub(super) fn numerator(&self) -> &BigUint {
        self.0.numer()
    }

    pub(super) fn denominator(&self) -> &BigUint {
        self.0.denom()
    }

    pub(super) fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// How this compares with 1.
    pub(super) fn against_one(&self) -> Ordering {
        self.numerator().cmp(self.denominator())
    }

    /// The reciprocal of a fraction that is not 0.
    pub(super) fn inverse(&self) -> Self {
        Self(self.0.recip())
    }

    /// The length of the longer of numerator and denominator.
    pub(super) fn bits(&self) -> u64 {
        self.numerator().bits().max(self.denominator().bits())
    }

    /// How the product of some powers compares with `other`, by cross-multiplication.
    pub(super) fn compare_product(powers: &[(&Self, u32)], other: &Self) -> Ordering {
        let (mut left, mut right) = (other.denominator().clone(), other.numerator().clone());
        for &(factor, count) in powers {
            for (side, part) in
                [(&mut left, factor.numerator()), (&mut right, factor.denominator())]
            {
                if !part.is_one() {
                    *side *= part.pow(count);
                }
            }
        }
        left.cmp(&right)
    }
}

impl From<u32> for Fraction {
    fn from(whole: u32) -> Self {
        Self(Ratio::from_integer(whole.into()))
    }
}

impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let decimal = |text: &str| {
            let (whole, part) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
            let digits = [whole, part].concat();
            let number =
                digits.parse().ok().filter(|_| digits.bytes().all(|b| b.is_ascii_digit()))?;
            Some(Ratio::new(number, BigUint::from(10u8).pow(part.len().try_into().ok()?)))
        };
        let value = match text.split_once('/') {
            None => decimal(text),
            Some((over, under)) => {
                decimal(over).zip(decimal(under).filter(|d| !d.is_zero())).map(|(a, b)| a / b)
            }
        };
        let error = || Diagnostic::error(format!("`{text}` is not a multiplier"));
        value.map(Self).ok_or_else(|| error().help("write a number such as 2, 0.625 or 1/2").into())
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        Self::compare_product(&[(self, 1)], other)
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
