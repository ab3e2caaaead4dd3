//! Sums of probabilities, and the decimals that stand for them.

/// Values that differ by less than this part of the largest score count as equal, since sums of
/// probabilities are rounded.
pub(super) const TOLERANCE: f64 = 1e-12;

/// The probability of each roll of some dice. The last die changes fastest.
pub(super) fn rolls(dice: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
    dice.fold(vec![1.0], |odds, weights| {
        // Scaling by a power of two is exact, and keeps the sum of any weights finite.
        let exponent = libm::frexp(weights.iter().copied().fold(0.0, f64::max)).1;
        let weights = Vec::from_iter(weights.iter().map(|&weight| libm::scalbn(weight, -exponent)));
        let total: f64 = weights.iter().sum();
        odds.iter().flat_map(|odds| weights.iter().map(move |w| odds * w / total)).collect()
    })
}

/// The mean of some values, each with its probability.
pub(super) fn expected(rolls: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    // Counting from the first value keeps a sure thing exact.
    let base = rolls.clone().next().map_or(0.0, |(value, _)| value);
    let (mut mean, mut plain, mut size) = (base, 0.0_f64, 0.0);
    for (value, odds) in rolls {
        mean += if value == base { 0.0 } else { odds * (value - base) };
        (plain, size) = (plain + odds * value, size + (odds * value).abs());
    }
    if plain.abs() <= TOLERANCE * size {
        // Gains and losses cancel, and only rounding is left.
        0.0
    } else if !mean.is_finite() || plain.abs() < 1e-4 * base.abs() {
        // The first value is too large to count from.
        plain
    } else {
        mean
    }
}

/// A sum of probabilities as the short decimal that it is but for rounding, if there is one.
pub(super) fn tidy(value: f64) -> f64 {
    let short = format!("{value:.8e}").parse().unwrap_or(value);
    if value.fract() != 0.0 && (short - value).abs() <= TOLERANCE / 16.0 * value.abs() {
        short
    } else {
        value
    }
}

/// The shortest decimal between two bounds, or within rounding of them.
pub(super) fn shortest([low, high]: [f64; 2]) -> f64 {
    let slack = TOLERANCE / 16.0 * low.abs().max(high.abs());
    let middle = low / 2.0 + high / 2.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    [0.0]
        .into_iter()
        .chain(rounded)
        .find(|it| (low - slack..=high + slack).contains(it))
        .unwrap_or(middle)
}

/// Bounds as people read them: rounded outwards, so that they still hold.
pub(super) fn in_words([low, high]: [f64; 2]) -> Option<String> {
    let size = [low, high]
        .into_iter()
        .filter(|it| it.is_finite())
        .fold(0.0, |size, it| it.abs().max(size));
    let width = if low < high && (high - low).is_finite() { high - low } else { size };
    let digits = (3.0 - libm::log10(width).floor()).clamp(0.0, 15.0);
    let outwards = |bound: f64, round: fn(f64) -> f64| match bound.fract() == 0.0 {
        true => bound + 0.0,
        false => round(bound * libm::exp10(digits)) / libm::exp10(digits) + 0.0,
    };
    let (least, most) = (outwards(low, f64::floor), outwards(high, f64::ceil));
    match (low.is_finite(), high.is_finite()) {
        (true, true) => Some(format!("at least {least} and at most {most}")),
        (true, false) => Some(format!("at least {least}")),
        (false, true) => Some(format!("at most {most}")),
        (false, false) => None,
    }
}
