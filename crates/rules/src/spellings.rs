//! Notices symbols that look alike but differ in their Unicode form, and so never join.
//!
//! Symbols keep their bytes, since those decide their order and `random/3`.

use super::store::{Values, View};
use crate::{Diagnostic, Value};
use std::collections::BTreeMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// One file saved the other way can have any number of such symbols, and a few make the point.
const MOST_WARNINGS: usize = 5;
const MOST_REMEMBERED: usize = 10_000;

#[derive(Clone, Default)]
pub(super) struct Spellings {
    /// The symbols that are not in the composed form, by that form.
    unusual: std::sync::Arc<BTreeMap<String, String>>,
    warned: usize,
}

impl Spellings {
    /// Looks at the symbols that are new since the last call. Values must not be reclaimed before.
    pub fn review(&mut self, values: &mut Values, warnings: &mut Vec<Diagnostic>) {
        for word in std::mem::take(&mut values.accented) {
            let View::Symbol(text) = values.view(word) else { continue };
            let composed = if is_nfc(text) { text.to_owned() } else { text.nfc().collect() };
            let twin = match self.unusual.get(&composed) {
                Some(other) if other != text => Some(other.clone()),
                _ if composed == text => None,
                _ => values.find(View::Symbol(&composed)).map(|_| composed.clone()),
            };
            match twin {
                Some(twin) if self.warned < MOST_WARNINGS => {
                    self.warned += 1;
                    warnings.push(warning(text, &twin));
                }
                None if composed != text && self.unusual.len() < MOST_REMEMBERED => {
                    std::sync::Arc::make_mut(&mut self.unusual).insert(composed, text.to_owned());
                }
                _ => {}
            }
        }
    }
}

fn warning(one: &str, other: &str) -> Diagnostic {
    let mut forms = [one, other].map(|text| text.escape_default().to_string());
    forms.sort();
    let name = Value::from(one.nfc().collect::<String>());
    Diagnostic::warning(format!(
        "two symbols look like `{name}` but differ in their Unicode form, so they never match"
    ))
    .note(format!("one is `{}` and the other `{}`", forms[0], forms[1]))
    .help("save all files with composed accents (NFC)")
}
