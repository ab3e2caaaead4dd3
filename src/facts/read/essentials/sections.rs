//! The lines of a PBS file: sections in square brackets, of `Key = value` lines.

use crate::Source;
use crate::facts::place::{At, Name};
use crate::facts::problems::{LeftOut, Problems};

/// A part of a line, at its place.
pub(super) type Text<'s> = At<'s, &'s str>;

/// A line without its comment.
#[derive(Clone, Copy)]
pub(super) enum Line<'s> {
    Title(&'s str),
    Entry(&'s str, &'s str),
    Other,
}

/// Each line that holds something, with its text.
pub(super) fn lines(source: &Source) -> impl Iterator<Item = (Line<'_>, &str)> {
    source.text().lines().filter_map(|whole| {
        // Joining files leaves a byte-order mark at the start of each part.
        let whole = whole.trim_start_matches('\u{feff}').trim();
        let text = whole.split('#').next().unwrap_or(whole).trim_end();
        // Version 18 lets a title hold a `#`.
        let title = [text, whole].iter().find_map(|text| text.strip_prefix('[')?.strip_suffix(']'));
        let line = match (title, text.split_once('=')) {
            (Some(title), _) => Line::Title(title),
            (_, Some((key, value))) => Line::Entry(key.trim(), value),
            _ => Line::Other,
        };
        (!text.is_empty()).then_some((line, text))
    })
}

pub(super) fn place<'s>(source: &'s Source, text: &'s str) -> Text<'s> {
    At::slice(source, text.trim())
}

/// The comma-separated parts of a value, in lower case. Empty ones keep their position.
pub(super) fn parts<'s>(source: &'s Source, value: &'s str) -> Vec<Name<'s>> {
    let parts = value.split(',').map(|part| place(source, part));
    parts.map(|part| part.with(part.value.trim_matches('"').to_lowercase().into())).collect()
}

pub(super) struct Section<'s> {
    pub source: &'s Source,
    title: &'s str,
    entries: Vec<(&'s str, &'s str)>,
}

pub(super) fn sections<'s>(source: &'s Source, problems: &mut Problems) -> Vec<Section<'s>> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, text) in lines(source) {
        match (line, sections.last_mut()) {
            (Line::Title(title), _) => sections.push(Section { source, title, entries: vec![] }),
            (Line::Entry(key, value), Some(section)) => section.entries.push((key, value)),
            (_, Some(_)) => {
                problems.add(place(source, text).error("expected `Key = value` or `[NAME]`"))
            }
            (_, None) => {
                problems.add(place(source, text).error("expected a `[NAME]` line before this"))
            }
        }
    }
    sections
}

impl<'s> Section<'s> {
    /// Every value of a key that may stand on several lines.
    pub(super) fn values(&self, key: &str) -> impl Iterator<Item = &'s str> {
        let entries = self.entries.iter().filter(move |(other, _)| other.eq_ignore_ascii_case(key));
        entries.map(|&(_, value)| value)
    }

    /// The value of any other key. Of several, the game takes the last.
    pub(super) fn value(&self, key: &str, problems: &mut Problems) -> Option<&'s str> {
        let last = self.values(key).last()?;
        for earlier in self.values(key).filter(|value| value.trim() != last.trim()) {
            problems.leave_out(LeftOut::Repeats, &place(self.source, earlier));
        }
        Some(last)
    }

    pub(super) fn list(&self, key: &str, problems: &mut Problems) -> Vec<Name<'s>> {
        let parts = self.value(key, problems).into_iter().flat_map(|v| parts(self.source, v));
        parts.filter(|part| !part.value.is_empty()).collect()
    }

    /// Before version 20 a section has a number for its title, and its name inside.
    pub(super) fn is_numbered(&self) -> bool {
        self.title.trim().parse::<u32>().is_ok()
    }

    pub(super) fn name(&self) -> Name<'s> {
        parts(self.source, self.values("InternalName").last().unwrap_or(self.title)).swap_remove(0)
    }
}
