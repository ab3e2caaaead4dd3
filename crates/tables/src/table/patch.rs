//! Changes some numbers in a table's file, and nothing else.

use super::is_ambiguous;
use crate::term::Span;
use crate::{Diagnostic, Error, Result, Source};
use std::path::Path;

/// A new number for the cell at `span`, which had `old`.
#[doc(hidden)]
pub struct Edit {
    pub span: Span,
    pub old: f64,
    pub new: f64,
    /// Whether the table writes `0,5`.
    pub decimal_comma: bool,
}

/// Whether [`patch`] takes this file.
#[doc(hidden)]
pub fn can_patch(file: &Path) -> bool {
    !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ods"))
}

/// The bytes of `file`, of which `source` is a table, after the edits; and any warnings.
#[doc(hidden)]
pub fn patch(file: &Path, source: &Source, edits: &[Edit]) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let bytes = source.origin().with_path(file).bytes()?;
    #[cfg(feature = "workbooks")]
    if let Some(patched) = super::Book::patch(file, &bytes, source, edits) {
        return patched;
    }
    let delimiter = source.cells().is_none().then(|| super::Rows::new(source).delimiter());
    let spelled = |edit: &Edit| (edit.span, spell(source.slice(edit.span), edit, delimiter));
    let mut texts = Vec::from_iter(edits.iter().map(spelled));
    texts.sort();
    let changed = || Error::input(format!("`{}` has changed since it was read", file.display()));
    Ok((splice(&bytes, source, &texts).ok_or_else(changed)?, Vec::new()))
}

/// Writes the new number as the old one is `written`: with its quotes, its sign of percent or
/// times, its decimal mark and at least its decimals. JSON has no `delimiter`.
fn spell(written: &str, edit: &Edit, delimiter: Option<u8>) -> String {
    let is_part = |c: char| c.is_numeric() || "+-−.,".contains(c);
    let rest = written.trim_start_matches(|c| !is_part(c));
    let digits = rest.trim_end_matches(|c| !is_part(c));
    let (before, after) = (&written[..written.len() - rest.len()], &rest[digits.len()..]);
    let scale = if after.contains('%') { 100.0 } else { 1.0 };
    let mark = digits.rfind(['.', ',']).filter(|&at| {
        let (whole, part) =
            (digits[..at].replace(|c: char| !c.is_ascii_digit(), ""), &digits[at + 1..]);
        let as_decimal = format!("0{whole}.{part}").parse::<f64>().unwrap_or(f64::NAN);
        !part.contains(['e', 'E'])
            && (as_decimal - edit.old.abs() * scale).abs() <= 1e-9 * as_decimal
    });
    let mut text = match scale {
        1.0 => edit.new.to_string(),
        // The point is moved in the digits, since 0.07 * 100 is not 7.
        _ => format!("{}e2", edit.new).parse::<f64>().unwrap_or(edit.new * scale).to_string(),
    };
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, part)| part.len());
    let least = mark.map_or(0, |at| digits.len() - at - 1);
    if least > 0 && !text.contains('.') {
        text.push('.');
    }
    text += &"0".repeat(least.saturating_sub(decimals(&text)));
    let has_comma = mark.map_or(edit.decimal_comma, |at| digits[at..].starts_with(','));
    // A fourth decimal keeps `1,125` from looking like thousands.
    if is_ambiguous(&text) && delimiter.is_some() && !(mark.is_some() && is_ambiguous(digits)) {
        text.push('0');
    }
    let text = format!("{before}{}{after}", if has_comma { text.replace('.', ",") } else { text });
    if delimiter == Some(b',') && text.contains(',') && !before.contains('"') {
        format!("\"{text}\"")
    } else {
        text
    }
}

/// Puts texts, which are in order, in the place of their spans. `source` was decoded from `bytes`
/// and has lost their byte-order mark and line ends, so a span is found again by its line.
fn splice(bytes: &[u8], source: &Source, texts: &[(Span, String)]) -> Option<Vec<u8>> {
    let encoding = source.encoding().unless_marked(bytes);
    let raw = encoding.verbatim(bytes);
    if Source::new("", &*raw).text() != source.text() {
        return None;
    }
    // What is left of the decoded text and of the bytes, and how much of the source has been passed.
    let (mut rest, mut bytes, mut passed) = (&*raw, bytes, 0);
    let mut advance = |offset: u32| {
        let mut after = if passed == 0 { rest.trim_start_matches('\u{feff}') } else { rest };
        for (index, line) in source.text().get(passed..offset as usize)?.split('\n').enumerate() {
            if index > 0 {
                after = ["\r\r\n", "\r\n", "\r", "\n"]
                    .iter()
                    .find_map(|end| after.strip_prefix(end))?;
            }
            after = after.strip_prefix(line)?;
        }
        let size = encoding.encode(&rest[..rest.len() - after.len()]).len();
        (rest, passed) = (after, offset as usize);
        bytes.split_off(..size)
    };
    let mut patched = Vec::new();
    for (span, text) in texts {
        patched.extend(advance(span.start)?);
        advance(span.end)?;
        patched.extend(encoding.encode(text));
    }
    patched.extend(bytes);
    Some(patched)
}
