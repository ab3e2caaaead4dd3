//! Gives names of their own to the rows of a species table that share a name and differ in form.
//!
//! Invariant: a name that stands on one row only is never changed.

use super::sheet::{Row, is_nothing};
use crate::facts::place::Name;
use rustc_hash::FxHashMap;

/// The name of each row that shares one, by the shared name and the form, both in lower case.
/// The blank form stands for the row that has none, or else for the first.
#[derive(Default)]
pub(super) struct Forms(FxHashMap<(String, String), String>);

impl Forms {
    /// `Puddlop` in the form `Calm` becomes `Puddlop (Calm)`, and in the form `Mega Puddlop` just
    /// that. A row without a form keeps the name.
    pub(super) fn rename(rows: &mut [Row], name: usize, form: usize) -> Self {
        let mut counts = FxHashMap::<_, usize>::default();
        rows.iter().for_each(|row| *counts.entry(row.text(name).to_owned()).or_default() += 1);
        let mut names = FxHashMap::default();
        for row in rows {
            let (shared, label) = (row.text(name), row.text(form));
            if shared.is_empty() || counts[shared] == 1 {
                continue;
            }
            let (lower, lower_label) = (shared.to_lowercase(), label.to_lowercase());
            if is_nothing(label) || lower_label == lower {
                names.insert((lower, String::new()), shared.to_owned());
                continue;
            }
            let is_whole_name = format!(" {lower_label} ")
                .replace('-', " ")
                .contains(&format!(" {} ", lower.replace('-', " ")));
            let own = match is_whole_name && !counts.contains_key(label) {
                true => label.to_owned(),
                false => format!("{shared} ({label})"),
            };
            names.entry((lower.clone(), String::new())).or_insert_with(|| own.clone());
            names.insert((lower, lower_label), own.clone());
            row.0[name].value = own.into();
        }
        Self(names)
    }

    /// What a reference to a species means: the form of this label if it has one, or its plain one.
    pub(super) fn find<'s>(&self, species: Name<'s>, form: &str) -> Name<'s> {
        let named = |form: &str| self.0.get(&(species.value.to_lowercase(), form.to_lowercase()));
        match named(form).or_else(|| named("")) {
            Some(own) => species.with(own.clone().into()),
            None => species,
        }
    }
}
