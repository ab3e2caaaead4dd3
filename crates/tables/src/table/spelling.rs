//! Numbers as they are typed into tables.

use std::borrow::Cow;

const FRACTIONS: [(char, u64, u64); 9] = [
    ('½', 1, 2),
    ('⅓', 1, 3),
    ('⅔', 2, 3),
    ('¼', 1, 4),
    ('¾', 3, 4),
    ('⅛', 1, 8),
    ('⅜', 3, 8),
    ('⅝', 5, 8),
    ('⅞', 7, 8),
];

/// The number in a cell, however it is spelled: `0,5`, `½`, `1/2`, `2x`, `50%`.
#[doc(hidden)]
pub fn number(text: &str) -> Option<f64> {
    let plain = plain_number(text)?;
    let (above, below) = plain.split_once('/').unwrap_or((&plain, "1"));
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|n| n.is_finite())
}

/// Spells a cell's number plainly and exactly: as a decimal, or as a fraction of two.
///
/// A lone comma is a decimal comma; ask [`is_ambiguous`] first where thousands are plausible.
#[doc(hidden)]
pub fn plain_number(text: &str) -> Option<Cow<'_, str>> {
    if is_decimal(text) {
        return Some(text.into());
    }
    let text = text.trim_start_matches('\'').replace('−', "-").replace('⁄', "/");
    let times = ['x', 'X', '×', '*'];
    let text = text.trim();
    let text = text.strip_prefix(times).or(text.strip_suffix(times)).unwrap_or(text).trim();
    let plain = if let Some(percent) = text.strip_suffix('%') {
        format!("{}/100", decimal(percent)?)
    } else if let Some(&(sign, above, below)) = FRACTIONS.iter().find(|f| text.ends_with(f.0)) {
        mixed(text.strip_suffix(sign)?, above, below)?
    } else if let Some((above, below)) = text.split_once('/') {
        match above.trim().split_once(' ') {
            Some((whole, above)) => mixed(whole, above.parse().ok()?, below.trim().parse().ok()?)?,
            None => format!("{}/{}", decimal(above)?, decimal(below)?),
        }
    } else {
        decimal(text)?
    };
    Some(plain.into())
}

/// Whether `text` is like `1,250` or `1.250`: a thousand and more in one country, and a little
/// over one in the next.
#[doc(hidden)]
pub fn is_ambiguous(text: &str) -> bool {
    let groups = text.trim().trim_start_matches(['-', '+']).split_once([',', '.']);
    groups.is_some_and(|(first, second)| in_thousands(&[first, second]))
}

fn is_decimal(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok()
}

fn in_thousands(groups: &[&str]) -> bool {
    let digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    let lead = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    digits && lead && groups[1..].iter().all(|group| group.len() == 3)
}

/// A whole number, which may be left out, and a fraction after it.
fn mixed(whole: &str, above: u64, below: u64) -> Option<String> {
    let whole: u64 = if whole.trim().is_empty() { 0 } else { whole.trim().parse().ok()? };
    Some(format!("{}/{below}", whole.checked_mul(below)?.checked_add(above)?))
}

/// Drops the marks between thousands, and makes a decimal comma a point.
fn decimal(text: &str) -> Option<String> {
    let text = text.trim();
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let point = text.rfind([',', '.']).filter(|&at| !text[..at].contains(&text[at..=at]));
    let (whole, part) = point.map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])));
    let groups: Vec<_> = whole.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    let plain = match part {
        Some(part) => format!("{sign}{}.{part}", groups.concat()),
        None => format!("{sign}{}", groups.concat()),
    };
    ((groups.len() == 1 || in_thousands(&groups)) && is_decimal(&plain)).then_some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_its_value() {
        for half in ["0.5", ".5", "0,5", "½", "1/2", "1 / 2", "½×", "x0,5", "0.5 X", "50 %", "5E-1"]
        {
            assert_eq!(number(half), Some(0.5), "{half}");
        }
        let others = [("1½", 1.5), ("1 1/2", 1.5), ("−2", -2.0), ("1 200", 1200.0)];
        let grouped = [("1,000,000", 1e6), ("1.200,5", 1200.5), ("1,200.5", 1200.5)];
        for (text, value) in others.into_iter().chain(grouped) {
            assert_eq!(number(text), Some(value), "{text}");
        }
        for wrong in ["", "x", "-", "inf", "NaN", "1/0", "1,2,3", "1 2", "2-Jan", "1e999", "1/2/24"]
        {
            assert_eq!(number(wrong), None, "{wrong}");
        }
    }

    #[test]
    fn only_one_group_of_three_is_ambiguous() {
        let texts = ["1,250", "12.000", "0,625", "1.25", "1,000,000", "1250"];
        assert_eq!(texts.map(is_ambiguous), [true, true, false, false, false, false]);
    }
}
