//! One cell of a chart: a float for the fights, and its exact spelling for the solver.

use std::borrow::Cow;

/// A multiplier. It may be out of range until validation has seen it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Multiplier {
    pub value: f64,
    /// `D` or `D/D`, where `D` is digits with an optional point and no needless zeros.
    pub written: Cow<'static, str>,
}

impl Multiplier {
    pub(super) const NEUTRAL: Self = Self { value: 1.0, written: Cow::Borrowed("1") };

    /// From a plain number such as `0.625` or `1e-3`, or a fraction of two such.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let Some((above, below)) = text.split_once('/') else { return Self::decimal(text) };
        Some(Self::fraction(Self::decimal(above)?, Self::decimal(below)?))
    }

    /// From a plain number of hundredths.
    pub(super) fn percent(text: &str) -> Option<Self> {
        Self::decimal(&format!("{text}e-2"))
    }

    fn decimal(text: &str) -> Option<Self> {
        let text = text.trim();
        let value: f64 = text.parse().ok()?;
        if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return Some(value.into());
        }
        let (whole, part) = text.split_once('.').unwrap_or((text, ""));
        let whole = Some(whole.trim_start_matches('0')).filter(|w| !w.is_empty()).unwrap_or("0");
        let written = match part.trim_end_matches('0') {
            "" => whole.to_owned(),
            part => format!("{whole}.{part}"),
        };
        Some(Self { value, written: written.into() })
    }

    fn fraction(above: Self, below: Self) -> Self {
        if below.written == "1" {
            return above;
        }
        let written = format!("{}/{}", above.written, below.written);
        Self { value: above.value / below.value + 0.0, written: written.into() }
    }

    /// The reciprocal; an immunity becomes a weakness of 2.
    pub(super) fn inverse(&self) -> Self {
        if self.value == 0.0 {
            return 2.0.into();
        }
        let (above, below) = self.written.split_once('/').unwrap_or((&self.written, "1"));
        let part = |text| Self::decimal(text).expect("a valid cell is spelled in decimals");
        let inverse = Self::fraction(part(below), part(above));
        // The reciprocal of a power of two is exact, and reads better as a decimal.
        let power_of_two = |m: &Self| m.value.to_bits() << 12 == 0 && *m == m.value.into();
        let short = (1.0 / 1024.0..=1024.0).contains(&self.value);
        if short && power_of_two(self) { inverse.value.into() } else { inverse }
    }
}

impl From<f64> for Multiplier {
    /// Takes the float as the shortest decimal that reads back to it.
    fn from(value: f64) -> Self {
        let value = value + 0.0;
        Self { value, written: value.to_string().into() }
    }
}

#[cfg(test)]
mod tests {
    use super::Multiplier;

    #[test]
    fn spelling_is_exact_and_inverts_exactly() {
        let cases = [
            ("00.6250", 0.625, "0.625", "1/0.625"),
            ("1 / 3", 1.0 / 3.0, "1/3", "3"),
            (".5", 0.5, "0.5", "2"),
            ("2.0", 2.0, "2", "0.5"),
            ("1e-3", 0.001, "0.001", "1/0.001"),
            ("0.50000000000000000001", 0.5, "0.50000000000000000001", "1/0.50000000000000000001"),
            ("-0.0", 0.0, "0", "2"),
        ];
        for (text, value, written, inverse) in cases {
            let cell = Multiplier::parse(text).unwrap();
            assert_eq!((cell.value, &*cell.written), (value, written));
            assert_eq!(cell.inverse().written, inverse);
        }
        assert_eq!(Multiplier::parse("half"), None);
    }
}
