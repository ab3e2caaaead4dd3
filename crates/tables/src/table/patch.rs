//! Changes some cells of a table's file, or some pieces of any text, and nothing else.

use super::is_ambiguous;
use crate::export::spell::{delimited, json};
use crate::term::Span;
use crate::{Diagnostic, Error, InputPath, Result, Source, Value};
use std::path::Path;

/// Something new for one place in a file, of which `source` is the text or a table.
#[doc(hidden)]
pub struct Edit {
    pub source: Source,
    pub span: Span,
    pub new: Content,
}

/// What an [`Edit`] writes.
#[doc(hidden)]
pub enum Content {
    /// A number that is spelt as the `old` one is. `decimal_comma` if the table writes `0,5`.
    Number { old: f64, new: f64, decimal_comma: bool },
    /// A cell's number or name, in its usual spelling.
    Value(Value),
    /// Just this text.
    Text(String),
}

impl Edit {
    fn refusal(&self, message: String, help: &str) -> Error {
        self.source.error(self.span, message).help(help).into()
    }

    /// A workbook and JSON store no empty cell, so there is none to write in.
    fn missing(&self) -> Error {
        self.refusal("a cell that is to change is empty here".into(), "give it a value")
    }

    /// The place in a sheet, and its new number.
    #[cfg(feature = "workbooks")]
    pub(super) fn in_sheet(&self) -> Result<((u32, u32), f64)> {
        let (place, _) = self
            .source
            .cell_at(self.span)
            .filter(|it| !it.1.is_empty())
            .ok_or_else(|| self.missing())?;
        match &self.new {
            Content::Number { new, .. } => Ok((place, *new)),
            Content::Value(value) if let Some(new) = value.as_number() => Ok((place, new)),
            _ => Err(self.refusal(
                "only numbers can be written into a workbook".into(),
                "save this sheet as CSV",
            )),
        }
    }

    /// JSON has no `delimiter`.
    fn text(&self, delimiter: Option<u8>) -> Result<String> {
        let (written, mut out) = (self.source.slice(self.span), Vec::new());
        match &self.new {
            Content::Text(text) => return Ok(text.clone()),
            _ if delimiter.is_none() && written.starts_with(['{', '[']) => {
                return Err(self.missing());
            }
            &Content::Number { old, new, decimal_comma } => {
                return Ok(spell(written, [old, new], decimal_comma, delimiter));
            }
            Content::Value(value) if value.as_number().is_none() && value.as_symbol().is_none() => {
                return Err(self.refusal(
                    format!("a cell cannot hold `{value}`"),
                    "state this fact in the rules",
                ));
            }
            Content::Value(value) => match delimiter {
                None => json(&mut out, value.into()),
                Some(b'\t') => delimited::<b'\t'>(&mut out, value.into()),
                Some(b'|') => delimited::<b'|'>(&mut out, value.into()),
                Some(_) => delimited::<b','>(&mut out, value.into()),
            },
        }
        Ok(String::from_utf8_lossy(&out).into())
    }
}

/// Whether [`patch`] takes this file.
#[doc(hidden)]
pub fn can_patch(file: &Path) -> bool {
    !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ods"))
}

/// The bytes of `file` after edits of its text or its tables; and any warnings.
#[doc(hidden)]
pub fn patch(file: &InputPath, edits: &[Edit]) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let bytes = file.bytes()?;
    let Some(Edit { source, .. }) = edits.first() else { return Ok((bytes, Vec::new())) };
    #[cfg(feature = "workbooks")]
    if let Some(patched) = super::Book::patch(file, &bytes, edits) {
        return patched;
    }
    let delimiter = source.cells().is_none().then(|| super::Rows::new(source).delimiter());
    let mut texts = Error::all(edits.iter().map(|edit| Ok((edit.span, edit.text(delimiter)?))))?;
    texts.sort();
    texts.dedup();
    let changed =
        || Error::input(format!("`{}` has changed since it was read", file.path.display()));
    Ok((splice(&bytes, source, &texts).ok_or_else(changed)?, Vec::new()))
}

/// Writes the new number as the old one is `written`: with its quotes, its sign of percent or
/// times, its decimal mark and at least its decimals. JSON has no `delimiter`.
fn spell(
    written: &str,
    [old, new]: [f64; 2],
    decimal_comma: bool,
    delimiter: Option<u8>,
) -> String {
    let is_part = |c: char| c.is_numeric() || "+-−.,".contains(c);
    let rest = written.trim_start_matches(|c| !is_part(c));
    let digits = rest.trim_end_matches(|c| !is_part(c));
    let (before, after) = (&written[..written.len() - rest.len()], &rest[digits.len()..]);
    let scale = if after.contains('%') { 100.0 } else { 1.0 };
    let mark = digits.rfind(['.', ',']).filter(|&at| {
        let (whole, part) =
            (digits[..at].replace(|c: char| !c.is_ascii_digit(), ""), &digits[at + 1..]);
        let as_decimal = format!("0{whole}.{part}").parse::<f64>().unwrap_or(f64::NAN);
        !part.contains(['e', 'E']) && (as_decimal - old.abs() * scale).abs() <= 1e-9 * as_decimal
    });
    let mut text = match scale {
        1.0 => new.to_string(),
        // The point is moved in the digits, since 0.07 * 100 is not 7.
        _ => format!("{new}e2").parse::<f64>().unwrap_or(new * scale).to_string(),
    };
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, part)| part.len());
    let least = mark.map_or(0, |at| digits.len() - at - 1);
    if least > 0 && !text.contains('.') {
        text.push('.');
    }
    text += &"0".repeat(least.saturating_sub(decimals(&text)));
    let has_comma = mark.map_or(decimal_comma, |at| digits[at..].starts_with(','));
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
    let (mut patched, line_end) = (Vec::new(), if raw.contains("\r\n") { "\r\n" } else { "\n" });
    for (span, text) in texts {
        patched.extend(advance(span.start)?);
        advance(span.end)?;
        patched.extend(encoding.encode(&text.replace('\n', line_end)));
    }
    patched.extend(bytes);
    Some(patched)
}
