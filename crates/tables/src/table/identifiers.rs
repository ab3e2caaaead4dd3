//! Finds the cells of a column that are spelled apart but would be one number.
//!
//! `007` beside `7`, or `1e5` beside `10e4`, shows that the column holds names, and its cells of
//! such a spelling stay text. Alone, `07` is as likely a month, and is the number 7. `1.10` beside
//! `1.1` may be a version or a price, so it stays a number and is pointed out.

use super::rows::{Cell, Rows};
use crate::term::{CellKind, Span};
use crate::{Diagnostic, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// What one table's columns showed.
#[derive(Clone, Debug, Default)]
pub(super) struct Identifiers {
    /// The spellings that stay text, in every column, so that they still join.
    pub texts: Arc<FxHashSet<String>>,
    /// A warning for each column that has such a pair.
    pub doubts: Vec<(usize, Diagnostic)>,
    /// The integers that are read from a cell such as `007`: its column, and the first such cell.
    pub padded: Vec<(usize, i64, Span)>,
    /// A warning for each column with such a cell whose number is spelled otherwise elsewhere.
    pub twins: Vec<(usize, Diagnostic)>,
}

/// A spelling of a number that has a shorter one.
#[derive(Clone, Copy, PartialEq)]
enum Odd {
    /// `007`
    Padded,
    /// `10e4`
    Exponent,
    /// `1.10`
    Trailing,
}

fn odd(text: &str) -> Option<Odd> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match text.split_once(['e', 'E', '.']) {
        None => (text.len() > 1 && text.starts_with('0') && digits(text)).then_some(Odd::Padded),
        Some((before, after)) if !(digits(before) && digits(after)) => None,
        Some(_) if !text.contains('.') => Some(Odd::Exponent),
        Some((_, after)) => (after.len() > 1 && after.ends_with('0')).then_some(Odd::Trailing),
    }
}

/// Whether text such as `007` or `1e5` would lose something as a number. The last zero of `1.10`
/// counts only where it is not `among_numbers`.
pub(super) fn is_code(text: &str, among_numbers: bool) -> bool {
    odd(text).is_some_and(|odd| odd != Odd::Trailing || !among_numbers)
}

/// Whether text is such as `007`, which no program writes for a number.
#[doc(hidden)]
pub fn is_padded(text: &str) -> bool {
    odd(text) == Some(Odd::Padded)
}

/// The first two texts that are spelled apart but are one decimal, as `1.1` and `1.10` are.
#[doc(hidden)]
pub fn twin_decimals<'t>(mut texts: impl Iterator<Item = &'t str>) -> Option<[&'t str; 2]> {
    let mut firsts = FxHashMap::default();
    texts.find_map(|text| {
        let (_, bits) = number(text).filter(|(is_whole, _)| !is_whole)?;
        let first = *firsts.entry((bits, text.contains('.'))).or_insert(text);
        (first != text).then_some([first, text])
    })
}

/// How many characters follow the point, if there is one.
fn decimals(text: &str) -> Option<usize> {
    text.bytes().rev().position(|byte| byte == b'.')
}

/// Whether a text might hold such a pair. Most tables do not, and are spared two more readings.
fn may_hold_pair(text: &str) -> bool {
    let (bytes, digit) = (text.as_bytes(), |byte: u8| byte.is_ascii_digit());
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'.');
    let [_, second, third] = [0, 1, 2].map(|skip| bytes.get(skip..).unwrap_or_default());
    // Without branches, so that it runs on vectors.
    let has_name = bytes.iter().zip(second).zip(third).fold(false, |found, ((&a, &b), &c)| {
        found | (digit(c) & ((!in_word(a) & (b == b'0')) | (digit(a) & (b | 0x20 == b'e'))))
    });
    if has_name || matches!(bytes, [b'0', b'0'..=b'9', ..]) {
        return true;
    }
    // `1.10` has a twin only where the count of decimals varies.
    let (mut first, mut varies, mut has_trailing) = (None, false, false);
    for (point, _) in text.match_indices('.') {
        let after = &bytes[point + 1..];
        let count = after.iter().take_while(|&&byte| in_word(byte)).count();
        varies |= *first.get_or_insert(count) != count;
        has_trailing |= count > 1 && after[count - 1] == b'0';
    }
    varies && has_trailing
}

/// What the cells that are one number share: whether it is whole, and its bits.
fn number(text: &str) -> Option<(bool, u64)> {
    let float =
        || text.parse::<f64>().ok().filter(|n| n.is_finite() && text.contains(['.', 'e', 'E']));
    match text.parse::<i64>() {
        Ok(int) => Some((true, int.cast_unsigned())),
        Err(_) => Some((false, float()?.to_bits())),
    }
}

/// Looks through the data rows of a table.
pub(super) fn find(source: &Source, rows: Rows) -> Identifiers {
    if source.cells().is_some() {
        // The file says what is text. Delimited text beside it follows, so that the two join.
        let mut texts = FxHashSet::default();
        rows.scan(|row| {
            let codes = row.iter().filter(|c| c.kind == CellKind::Text && is_code(&c.text, true));
            texts.extend(codes.map(|cell| cell.text.to_string()));
        });
        return Identifiers { texts: texts.into(), ..Identifiers::default() };
    }
    if may_hold_pair(source.text()) { search(source, rows) } else { Identifiers::default() }
}

fn search(source: &Source, rows: Rows) -> Identifiers {
    // For each column, the first odd cell of each number.
    let mut columns: Vec<FxHashMap<(bool, u64), Span>> = Vec::new();
    rows.clone().scan(|row| {
        columns.resize_with(columns.len().max(row.len()), Default::default);
        for (cell, firsts) in row.iter().zip(&mut columns) {
            if let Some(number) = odd(&cell.text).and_then(|_| number(&cell.text)) {
                firsts.entry(number).or_insert(cell.span);
            }
        }
    });
    let written = |span| source.slice(span).trim_matches('"');
    // For each column, a pair and whether it shows names. One that does is preferred.
    let mut pairs: Vec<Option<(Span, Cell, bool)>> = vec![None; columns.len()];
    rows.clone().scan(|row| {
        for ((cell, firsts), pair) in row.iter().zip(&columns).zip(&mut pairs) {
            if !firsts.is_empty()
                && let Some(&first) = number(&cell.text).and_then(|number| firsts.get(&number))
                && written(first) != cell.text
            {
                let is_name = matches!(
                    (odd(written(first)), odd(&cell.text)),
                    (Some(Odd::Padded), _) | (Some(Odd::Exponent), Some(Odd::Exponent))
                );
                let is_version = || {
                    let counts = (decimals(written(first)), decimals(&cell.text));
                    matches!(counts, (Some(one), Some(other)) if one != other)
                };
                if pair.as_ref().map_or_else(|| is_name || is_version(), |pair| is_name && !pair.2)
                {
                    *pair = Some((first, cell.clone(), is_name));
                }
            }
        }
    });
    let mut texts = FxHashSet::default();
    if pairs.iter().flatten().any(|pair| pair.2) {
        rows.scan(|row| {
            let names = row.iter().zip(&pairs).filter(|(_, pair)| matches!(pair, Some((.., true))));
            let kept = names.filter(|(cell, _)| is_code(&cell.text, true));
            texts.extend(kept.map(|(cell, _)| cell.text.to_string()));
        });
    }
    let mut padded = Vec::new();
    for (column, firsts) in columns.iter().enumerate() {
        let whole =
            firsts.iter().filter(|&(number, &span)| number.0 && !texts.contains(written(span)));
        padded.extend(whole.map(|(number, &span)| (column, number.1.cast_signed(), span)));
    }
    padded.sort_by_key(|&(.., span)| span.start);
    let doubts = pairs.into_iter().enumerate().filter_map(|(column, pair)| {
        let (first, other, is_name) = pair?;
        let line = source.position(other.span).0;
        let both = format!("`{}` and `{}` on line {line}", written(first), other.text);
        let warning = match is_name {
            true => source
                .warning(
                    first,
                    format!("{both} would be one number, so this and cells like it stay text"),
                )
                .help("if they are numbers, write each in one way"),
            false => source
                .warning(first, format!("{both} are read as one number"))
                .help("if they are names, put a letter before each; if not, write each in one way"),
        };
        Some((column, warning))
    });
    Identifiers { texts: texts.into(), doubts: doubts.collect(), padded, twins: Vec::new() }
}

/// For each table, the [`Identifiers::twins`] that these tables show together.
pub(super) fn twins(tables: &[(&Source, Rows, &Identifiers)]) -> Vec<Vec<(usize, Diagnostic)>> {
    let mut wanted: FxHashMap<i64, Vec<_>> = FxHashMap::default();
    for (table, (source, _, own)) in tables.iter().enumerate() {
        for &(column, int, span) in &own.padded {
            let text = source.slice(span).trim_matches('"');
            wanted
                .entry(int)
                .or_default()
                .extend((!own.texts.contains(text)).then_some((table, column, span, text)));
        }
    }
    let mut found: Vec<Vec<(usize, Diagnostic)>> = vec![Vec::new(); tables.len()];
    for (other, rows, own) in tables.iter().filter(|_| !wanted.is_empty()) {
        rows.clone().scan(|row| {
            let is_text =
                |cell: &Cell| cell.kind == CellKind::Text || own.texts.contains(&*cell.text);
            for cell in row.iter().filter(|cell| !is_text(cell)) {
                let same = cell.text.parse().ok().and_then(|int| wanted.get(&int));
                for &(table, column, span, text) in same.into_iter().flatten() {
                    if text != cell.text && found[table].iter().all(|told| told.0 != column) {
                        let (twin, place) = (&cell.text, other.place(cell.span));
                        let message =
                            format!("`{text}` and `{twin}` at {place} are read as one number");
                        let fix =
                            "declare this column with `:- relation`, as a `symbol` or as an `int`";
                        found[table]
                            .push((column, tables[table].0.warning(span, message).help(fix)));
                    }
                }
            }
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_look_misses_no_pair() {
        let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
        let cells =
            "a 0 00 7 07 +7 10 1e1 1E1 10e0 1e+1 10.0 10.00 10. 1.1 1.10 .10 0.10 1.1e0 11e-1";
        let cells: Vec<_> = cells.split(' ').collect();
        for _ in 0..5_000 {
            let column = (0..random.usize(2..5)).map(|_| *random.choice(&cells).unwrap());
            let source = Source::from(Vec::from_iter(column).join("\n"));
            let has_pair = !search(&source, Rows::new(&source)).doubts.is_empty();
            assert!(!has_pair || may_hold_pair(source.text()), "{:?}", source.text());
            found += usize::from(has_pair);
        }
        assert!(found > 200, "{found}");
    }
}
