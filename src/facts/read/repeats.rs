//! Gives names of their own to rows that share one, by the columns in which they differ.
//!
//! Invariant: rows that differ only in their stats keep the name, and so are refused as repeats.

use super::sheet::{Row, Sheet, is_nothing};
use crate::facts::problems::Problems;
use crate::table;
use rustc_hash::{FxHashMap, FxHashSet};

/// Headings of numbers that say which one a row is, and not how strong.
const ORDINALS: [&str; 13] = [
    "level",
    "lvl",
    "lv",
    "tier",
    "rank",
    "stars",
    "stage",
    "age",
    "era",
    "generation",
    "gen",
    "year",
    "id",
];

/// A longer text is a description.
const LONGEST_LABEL: usize = 40;

/// Two of `Outrider` become `Outrider (Early)` and `Outrider (Late)`, with one warning for all.
pub(super) fn tell_apart(
    sheet: &mut Sheet,
    name: usize,
    form: Option<usize>,
    problems: &mut Problems,
) {
    // A row that has a form has said which one it is.
    let is_open =
        |row: &Row| !row.text(name).is_empty() && form.is_none_or(|at| is_nothing(row.text(at)));
    let mut groups = FxHashMap::<_, Vec<usize>>::default();
    for (at, row) in sheet.rows.iter().enumerate().filter(|(_, row)| is_open(row)) {
        groups.entry(row.text(name)).or_default().push(at);
    }
    let mut groups = Vec::from_iter(groups.into_values().filter(|group| group.len() > 1));
    if groups.is_empty() {
        return;
    }
    groups.sort_unstable();
    let is_words = |&column: &usize| {
        let mut texts = sheet.rows.iter().map(|row| row.text(column));
        texts.all(|text| table::number(text).is_none() && text.chars().count() <= LONGEST_LABEL)
    };
    let others = (0..sheet.keys.len()).filter(|&column| column != name);
    let ordinals = ORDINALS.iter().filter_map(|word| sheet.keys.iter().position(|key| key == word));
    let columns = Vec::from_iter(others.filter(is_words).chain(ordinals));
    let mut is_told = false;
    for group in groups {
        let rows = Vec::from_iter(group.iter().map(|&at| &sheet.rows[at]));
        let Some(distinguishing) = distinguishing(&rows, &columns) else { continue };
        let own = |row: &&Row| match label(row, &distinguishing) {
            label if label.is_empty() => row.text(name).to_owned(),
            label => format!("{} ({label})", row.text(name)),
        };
        let names = Vec::from_iter(rows.iter().map(own));
        if !std::mem::replace(&mut is_told, true) {
            let message = format!(
                "rows that share a name are told apart by what differs, as `{}` and `{}` are",
                names[0], names[1]
            );
            problems.warn(rows[1].get(name).warning(message));
        }
        for (at, own) in group.into_iter().zip(names) {
            sheet.rows[at].0[name].value = own.into();
        }
    }
}

/// The first of `columns` in which all the rows differ, or else as many as it takes.
fn distinguishing(rows: &[&Row], columns: &[usize]) -> Option<Vec<usize>> {
    let kinds =
        |columns: &[usize]| FxHashSet::from_iter(rows.iter().map(|row| label(row, columns))).len();
    if let Some(&column) = columns.iter().find(|&&column| kinds(&[column]) == rows.len()) {
        return Some(vec![column]);
    }
    let (mut taken, mut most) = (Vec::new(), 1);
    for &column in columns {
        taken.push(column);
        match kinds(&taken) {
            all if all == rows.len() => return Some(taken),
            more if more > most => most = more,
            _ => drop(taken.pop()),
        }
    }
    None
}

fn label(row: &Row, columns: &[usize]) -> String {
    let texts = columns.iter().map(|&column| row.text(column));
    Vec::from_iter(texts.filter(|text| !is_nothing(text))).join(", ")
}
