//! The number theory that turns products into sums: shared bases and bracketed logarithms.
//!
//! Nothing here factors into primes, so a multiplier may have any number of digits.

use super::Fraction;
use num_bigint::BigUint;
use num_integer::Integer;
use num_rational::Ratio;
use num_traits::{One, ToPrimitive, Zero};
use std::cmp::Ordering;

/// A logarithm is counted in units of 2 to the minus this.
pub(super) const LOG_BITS: u32 = 48;

/// Pairwise coprime numbers above 1, of whose powers each of some positive fractions is a product.
/// They serve as primes do: such a product has only one set of exponents.
pub(super) fn coprime_base<'a>(values: impl Iterator<Item = &'a Fraction>) -> Vec<BigUint> {
    let parts = values.flat_map(|value| [value.numerator(), value.denominator()]);
    let mut pending: Vec<BigUint> = parts.filter(|part| !part.is_one()).cloned().collect();
    let mut base: Vec<BigUint> = Vec::new();
    while let Some(number) = pending.pop() {
        let gcds = base.iter().map(|member| member.gcd(&number));
        match gcds.enumerate().find(|(_, shared)| !shared.is_one()) {
            None => base.push(number),
            Some((index, shared)) => {
                let parts = [base.swap_remove(index) / &shared, number / &shared, shared];
                pending.extend(parts.into_iter().filter(|part| !part.is_one()));
            }
        }
    }
    base
}

/// How often `base`, which is above 1, divides the numerator of a positive fraction, less how
/// often it divides the denominator.
pub(super) fn exponent(value: &Fraction, base: &BigUint) -> i64 {
    let times = |number: &BigUint| {
        let divide =
            |number: &BigUint| Some(number.div_rem(base)).filter(|(_, left)| left.is_zero());
        std::iter::successors(divide(number), |(quotient, _)| divide(quotient)).count() as i64
    };
    times(value.numerator()) - times(value.denominator())
}

/// The product of some powers, in lowest terms. Cancelling before raising keeps it quick.
pub(super) fn product(powers: &[(&Fraction, u32)]) -> Fraction {
    if powers.iter().any(|(factor, _)| factor.is_zero()) {
        return 0.into();
    }
    let (mut over, mut under) = (BigUint::one(), BigUint::one());
    for base in coprime_base(powers.iter().map(|power| power.0)) {
        let total: i64 = powers.iter().map(|&(of, n)| exponent(of, &base) * i64::from(n)).sum();
        *(if total > 0 { &mut over } else { &mut under }) *= base.pow(total.unsigned_abs() as u32);
    }
    Fraction(Ratio::new_raw(over, under))
}

/// The largest fraction above 1 of which every one of some positive fractions is a whole power.
/// If they are all 1, that is taken to be 2.
pub(super) fn common_base(values: &[Fraction]) -> Option<Fraction> {
    let mut above_one = values.iter().filter_map(|value| match value.against_one() {
        Ordering::Less => Some(value.inverse()),
        Ordering::Equal => None,
        Ordering::Greater => Some(value.clone()),
    });
    let first = above_one.next().unwrap_or_else(|| 2.into());
    // Euclid's algorithm on the exponents, which fails as soon as a division leaves a remainder.
    above_one.try_fold(first, |mut a, mut b| {
        while a.numerator() != b.numerator() {
            if a.numerator() < b.numerator() {
                std::mem::swap(&mut a, &mut b);
            }
            let (over, left) = a.numerator().div_rem(b.numerator());
            let (under, right) = a.denominator().div_rem(b.denominator());
            if !left.is_zero() || !right.is_zero() || over <= under {
                return None;
            }
            a = Fraction(Ratio::new_raw(over, under));
        }
        (a.denominator() == b.denominator()).then_some(a)
    })
}

/// The power of a [`common_base`] that gives `value`.
pub(super) fn power_of(value: &Fraction, base: &Fraction) -> i64 {
    exponent(value, base.numerator())
}

/// Two numbers between which the base-2 logarithm of a positive fraction lies, in units of
/// [`LOG_BITS`]. They have its sign, and are equal for a power of 2.
pub(super) fn log2(value: &Fraction) -> (i128, i128) {
    let (over, under) = (whole_log2(value.numerator()), whole_log2(value.denominator()));
    let (low, high) = (over.0 - under.1, over.1 - under.0);
    if value.against_one().is_ge() { (low.max(0), high) } else { (low, high.min(0)) }
}

/// The base-2 logarithm of a positive fraction, roughly.
pub(super) fn rough_log2(value: &Fraction) -> f64 {
    let (low, high) = log2(value);
    (low + high) as f64 / (2u64 << LOG_BITS) as f64
}

fn whole_log2(number: &BigUint) -> (i128, i128) {
    let whole = number.bits() - 1;
    let mut log = i128::from(whole);
    if number.count_ones() == 1 {
        return (log << LOG_BITS, log << LOG_BITS);
    }
    // The leading bits, as a number in [1, 2) with 63 bits after the point.
    let mut leading = ((number << 63u8) >> whole).to_u128().expect("64 bits remain");
    for _ in 0..LOG_BITS {
        // Squaring doubles the logarithm, which brings its next bit before the point.
        leading = (leading * leading) >> 63;
        let bit = leading >> 64;
        leading >>= bit;
        log = 2 * log + bit as i128;
    }
    // Every truncation lowers the result. They lose under 2^-60 in all, and the bits not computed
    // are worth under one unit.
    (log, log + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fractions(text: &str) -> Vec<Fraction> {
        text.split(' ').map(|word| word.parse().unwrap()).collect()
    }

    #[test]
    fn finds_a_common_base_only_where_there_is_one() {
        let base = |text| common_base(&fractions(text)).map(|base| base.to_string());
        assert_eq!(base("0.625 1 1.6 0.390625").as_deref(), Some("8/5"));
        assert_eq!(base("8 1/32").as_deref(), Some("2"));
        assert_eq!(base("4 16").as_deref(), Some("4"));
        for unrelated in ["2 3", "1.5 3", "9/8 3/2", "9/2 3/2", "2 6", "4/3 2"] {
            assert_eq!(base(unrelated), None, "{unrelated}");
        }
    }

    #[test]
    fn logarithms_are_bracketed() {
        // log2(3) and log2(10), times 2^48 and rounded down.
        for (number, truth) in [(3, 446127282977750), (10, 935039633142894)] {
            let (low, high) = log2(&number.into());
            assert!(low <= truth && truth < high && high - low <= 2, "{low} {high}");
        }
        assert_eq!(log2(&fractions("1/8")[0]), (-3 << LOG_BITS, -3 << LOG_BITS));
        assert_eq!(log2(&fractions("1.000000000000000000000001")[0]).0, 0);
    }

    #[test]
    fn cancelled_products_equal_plain_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut random = || Fraction(Ratio::new(rng.u32(0..40).into(), rng.u32(1..40).into()));
            let factors = [random(), random(), random()];
            let powers = factors.each_ref().map(|factor| (factor, rng.u32(1..5)));
            let plain = powers.iter().map(|(factor, n)| factor.0.pow(*n as i32)).product();
            assert_eq!(product(&powers).to_string(), Fraction(plain).to_string());
        }
    }
}
