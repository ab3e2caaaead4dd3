//! What a question asks of one entry of a profile.

use super::Fraction;
use crate::{Diagnostic, Error, Result};
use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

/// A limit on a multiplier. It reads `<=1/2`, `<1`, `=0`, `>=2` or `>1`, and prints in words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bound {
    /// `<`
    Below(Fraction),
    /// `<=`
    AtMost(Fraction),
    /// `=`
    Exactly(Fraction),
    /// `>=`
    AtLeast(Fraction),
    /// `>`
    Above(Fraction),
}

impl Bound {
    pub(super) fn value(&self) -> &Fraction {
        let (Self::Below(value)
        | Self::AtMost(value)
        | Self::Exactly(value)
        | Self::AtLeast(value)
        | Self::Above(value)) = self;
        value
    }

    /// Whether a multiplier that compares so with the value meets this bound.
    pub(super) fn allows(&self, order: Ordering) -> bool {
        match self {
            Self::Below(_) => order.is_lt(),
            Self::AtMost(_) => order.is_le(),
            Self::Exactly(_) => order.is_eq(),
            Self::AtLeast(_) => order.is_ge(),
            Self::Above(_) => order.is_gt(),
        }
    }
}

/// Bounds that mean the same together. Those that leave one value become one equation, which is
/// easier to reason about, or `<0` if they rule that value out.
pub(super) fn simplified(bounds: &[Bound]) -> Vec<Bound> {
    let pins = |bound: &&Bound| match bound {
        Bound::AtMost(value) => bounds.contains(&Bound::AtLeast(value.clone())),
        _ => matches!(bound, Bound::Exactly(_)),
    };
    let Some(value) = bounds.iter().find(pins).map(Bound::value) else { return bounds.to_vec() };
    let possible = bounds.iter().all(|bound| bound.allows(value.cmp(bound.value())));
    vec![if possible { Bound::Exactly(value.clone()) } else { Bound::Below(0.into()) }]
}

impl FromStr for Bound {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (sign, value) =
            text.split_at(text.find(|c| !"<=>≤≥ ".contains(c)).unwrap_or(text.len()));
        let bound = match sign.trim() {
            "<" => Self::Below,
            "<=" | "=<" | "≤" => Self::AtMost,
            "=" | "==" => Self::Exactly,
            ">=" | "≥" => Self::AtLeast,
            ">" => Self::Above,
            _ => {
                let help = "write `<`, `<=`, `=`, `>=` or `>` and a multiplier, such as `<=1/2`";
                return Err(Diagnostic::error(format!("`{text}` is not a bound"))
                    .help(help)
                    .into());
            }
        };
        value.parse().map(bound)
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::Below(_) => "less than",
            Self::AtMost(_) => "at most",
            Self::Exactly(_) => "exactly",
            Self::AtLeast(_) => "at least",
            Self::Above(_) => "more than",
        };
        write!(f, "{words} {}", self.value())
    }
}
