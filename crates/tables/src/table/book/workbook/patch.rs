//! Changes some numbers in an `.xlsx` file. Every other part, and the rest of each sheet's XML,
//! is copied as it is.
//!
//! Invariant: no formula keeps a value that the change may have outdated. It gets its new one, or
//! none and a request that whoever opens the file calculates it.

use super::dependents::dependents;
use super::grid::{Entry, Grid, Place, Stored};
use super::xml::{self, Tag};
use super::{Archive, calculate, check_size, damaged, formula, xlsx};
use crate::Diagnostic;
use crate::term::cell_name;
use quick_xml::escape::escape;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{Cursor, Write};
use std::ops::Range;

/// What the workbook's part lists before its `calcPr`.
const BEFORE_CALCULATION: [&str; 4] =
    ["sheets", "functionGroups", "externalReferences", "definedNames"];

/// The new text of each part that changes, by name; none for one that goes.
type Parts = FxHashMap<String, Option<String>>;

/// The workbook with these numbers on the sheet of this name, and warnings about its formulas.
pub(in crate::table::book) fn patch(
    bytes: &[u8],
    sheet: &str,
    numbers: &[(Place, f64)],
) -> Result<(Vec<u8>, Vec<Diagnostic>), Diagnostic> {
    let mut archive = check_size(bytes)?;
    let (mut grids, names) = xlsx::grids(bytes, &mut archive)?;
    let changed = || Diagnostic::error("it has changed since it was read");
    let own = grids.iter().position(|grid| grid.name == sheet).ok_or_else(changed)?;
    let (mut keys, mut warnings) = (Vec::new(), Vec::new());
    for &(place, number) in numbers {
        let at = grids[own].find(place).ok_or_else(changed)?;
        let new = Stored { place, entry: Entry::Number(number), formula: None };
        if let Some(formula) = std::mem::replace(&mut grids[own].stored[at], new).formula {
            let name = cell_name(place);
            let message = format!(
                "{name} of `{sheet}` held the formula `={formula}`, and gets a plain number"
            );
            warnings.push(Diagnostic::warning(message));
        }
        keys.push((own, at));
    }
    let loses_formula = !warnings.is_empty();
    let outdated = dependents(&grids, &names, &keys);
    let forget = |&(sheet, at): &(usize, usize)| {
        std::mem::replace(&mut grids[sheet].stored[at].entry, Entry::Uncalculated)
    };
    let old = Vec::from_iter(outdated.iter().map(forget));
    calculate::fill_in(&mut grids, &names);

    let entry = |(sheet, at): (usize, usize)| &grids[sheet].stored[at].entry;
    let name = |(sheet, at): (usize, usize)| {
        format!("{} of `{}`", cell_name(grids[sheet].stored[at].place), grids[sheet].name)
    };
    let differing = outdated.iter().zip(&old).filter(|(key, old)| entry(**key) != *old);
    let (unknown, known): (Vec<_>, Vec<_>) =
        differing.map(|(key, _)| *key).partition(|&key| *entry(key) == Entry::Uncalculated);
    let some = |keys: &[_]| match keys.len() {
        1 => format!("the formula in {}", name(keys[0])),
        count => format!("{count} formulas, such as that in {},", name(keys[0])),
    };
    if let Some(&key) = known.iter().find(|key| key.0 == own) {
        let message = format!("the change also alters {}, by its formula", name(key));
        let note = "the scores were found with its old value; `diff` shows them with the new one";
        warnings.push(Diagnostic::warning(message).note(note));
    }
    if !unknown.is_empty() {
        let message =
            format!("{} may depend on the change, and must be calculated again", some(&unknown));
        let help = "open the new file in a spreadsheet program and save it";
        warnings.push(Diagnostic::warning(message).help(help));
    }
    keys.extend(known.iter().chain(&unknown));
    let mut parts = sheet_parts(&mut archive, &grids, &keys)?;
    if !unknown.is_empty() {
        let (name, text) = xml::workbook(&mut archive)?;
        parts.insert(name, Some(asking_for_calculation(&text)));
    }
    if loses_formula {
        drop_chain(&mut archive, &mut parts)?;
    }
    Ok((repacked(&mut archive, &parts).map_err(damaged)?, warnings))
}

/// The sheets that hold these cells, with the values that `grids` has for them.
fn sheet_parts(
    archive: &mut Archive,
    grids: &[Grid],
    keys: &[(usize, usize)],
) -> Result<Parts, Diagnostic> {
    let (listed, mut parts) = (xml::sheets(archive)?, Parts::default());
    for (sheet, grid) in grids.iter().enumerate() {
        let own = keys.iter().filter(|key| key.0 == sheet);
        let places: FxHashSet<_> = own.map(|key| grid.stored[key.1].place).collect();
        if places.is_empty() {
            continue;
        }
        let part = listed.iter().find(|(name, _)| *name == grid.name);
        let (name, text) = xml::part(archive, part.map_or(&grid.name, |(_, part)| part))?;
        parts.insert(name, Some(rewritten(&text, grid, places)?));
    }
    Ok(parts)
}

/// A sheet's XML with the cells at `places` as `grid` has them.
fn rewritten(text: &str, grid: &Grid, mut places: FxHashSet<Place>) -> Result<String, Diagnostic> {
    // A row or a cell that does not say where it is follows the one before.
    let (mut next_row, mut next) = (0, (0, 0));
    // The shared formulas whose first cell, which spells them for the others, has become a number.
    let (mut edits, mut orphaned) = (Vec::new(), FxHashSet::default());
    let mut arrays = Vec::new();
    let numbers = places
        .iter()
        .filter(|&&at| grid.find(at).is_some_and(|at| grid.stored[at].formula.is_none()));
    let numbers = Vec::from_iter(numbers.copied());
    for tag in xml::tags(text) {
        if tag.is("row") {
            let row = tag
                .get("r")
                .and_then(|r| r.parse::<u32>().ok()?.checked_sub(1))
                .unwrap_or(next_row);
            (next_row, next) = (row.saturating_add(1), (row, 0));
        }
        if tag.is("f") && tag.get("si").is_none() {
            arrays.extend(tag.get("ref").and_then(|area| formula::area(&area)));
        }
        if !tag.is("c") {
            continue;
        }
        let place =
            tag.get("r").and_then(|name| formula::area(&name)).map_or(next, |area| area.first);
        next = (next.0, place.1 + 1);
        let is_changed = places.remove(&place);
        let Some(at) = grid.find(place).filter(|_| is_changed || !orphaned.is_empty()) else {
            continue;
        };
        let (cell, whole) = (&grid.stored[at], tag.element(text));
        let inside = &text[whole.clone()];
        let old = xml::tags(inside).find(|tag| tag.is("f"));
        let shared = old.as_ref().and_then(|old| old.get("si"));
        let prefix = tag.prefix();
        let formula = match (&old, &cell.formula) {
            (Some(_), Some(formula)) if shared.as_ref().is_some_and(|id| orphaned.contains(id)) => {
                format!("<{prefix}f>{}</{prefix}f>", escape(&**formula))
            }
            _ if !is_changed => continue,
            (Some(old), Some(_)) => inside[old.element(inside)].to_owned(),
            (Some(old), None) if shared.is_some() && old.get("ref").is_some() => {
                orphaned.extend(shared);
                String::new()
            }
            _ => String::new(),
        };
        let element = match (is_changed, old) {
            (false, Some(old)) => spliced(inside, [(old.element(inside), formula)]),
            _ => cell_element(&tag, &formula, &cell.entry),
        };
        edits.push((whole, element));
    }
    let is_in_array =
        |place: &Place| arrays.iter().any(|area| area.first != area.last && area.has(*place));
    if let Some(place) = numbers.into_iter().filter(is_in_array).min() {
        return Err(Diagnostic::error(format!(
            "{} is part of a formula that fills several cells",
            cell_name(place)
        )));
    }
    match places.into_iter().min() {
        Some(place) => Err(damaged(format_args!("{} is not where it should be", cell_name(place)))),
        None => Ok(spliced(text, edits)),
    }
}

/// A cell with the attributes of `tag`, but for those that describe its old value.
fn cell_element(tag: &Tag, formula: &str, entry: &Entry) -> String {
    let (kind, value) = match entry {
        Entry::Number(number) => ("", Some(number.to_string())),
        Entry::Bool(truth) => (r#" t="b""#, Some(u8::from(*truth).to_string())),
        Entry::Text(text) => (r#" t="str""#, Some(escape(&**text).into_owned())),
        _ => ("", None),
    };
    let (prefix, own) = (
        tag.prefix(),
        tag.attributes_but(if formula.is_empty() { &["t", "cm", "vm"] } else { &["t", "vm"] }),
    );
    let value = value.map_or(String::new(), |value| format!("<{prefix}v>{value}</{prefix}v>"));
    format!("<{prefix}c{own}{kind}>{formula}{value}</{prefix}c>")
}

fn asking_for_calculation(book: &str) -> String {
    let asking = |tag: &Tag, others: &str| {
        format!(r#"<{}calcPr{others} fullCalcOnLoad="1"/>"#, tag.prefix())
    };
    let own = xml::tags(book).find(|tag| tag.is("calcPr"));
    let changed =
        own.map(|tag| (tag.element(book), asking(&tag, &tag.attributes_but(&["fullCalcOnLoad"]))));
    let added = || {
        let last = xml::tags(book)
            .filter(|tag| BEFORE_CALCULATION.iter().any(|name| tag.is(name)))
            .last()?;
        let end = last.element(book).end;
        Some((end..end, asking(&last, "")))
    };
    spliced(book, changed.or_else(added))
}

/// Excel takes a file for damaged if its list of formulas names a cell that has none, and makes
/// the list anew if there is none.
fn drop_chain(archive: &mut Archive, parts: &mut Parts) -> Result<(), Diagnostic> {
    let is_chain = |tag: &Tag| {
        ["Type", "ContentType"]
            .iter()
            .any(|name| tag.get(name).is_some_and(|kind| kind.contains("calcChain")))
    };
    let (book, _) = xml::workbook(archive)?;
    let (name, links) = xml::links(archive, &book)?;
    let Some(chain) = xml::tags(&links).find(is_chain).map(|link| xml::target(&name, &link)) else {
        return Ok(());
    };
    parts.insert(xml::part(archive, &chain).map_or(chain, |(name, _)| name), None);
    for (name, text) in [(name, links), xml::part(archive, "[Content_Types].xml")?] {
        let gone = xml::tags(&text).filter(is_chain).map(|tag| (tag.element(&text), String::new()));
        parts.insert(name, Some(spliced(&text, gone)));
    }
    Ok(())
}

/// `text` with other texts in the place of these ranges, which are in order.
fn spliced(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut result, mut from) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([text.get(from..range.start).unwrap_or(""), &new]);
        from = from.max(range.end);
    }
    result + &text[from..]
}

fn repacked(archive: &mut Archive, parts: &Parts) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for at in 0..archive.len() {
        let part = archive.by_index_raw(at)?;
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        match parts.get(&name) {
            None => writer.raw_copy_file(part)?,
            Some(Some(text)) => {
                writer.start_file(name, part.options())?;
                writer.write_all(text.as_bytes())?;
            }
            Some(None) => {}
        }
    }
    Ok(writer.finish()?.into_inner())
}
