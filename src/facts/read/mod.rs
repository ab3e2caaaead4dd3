//! Tells which kind of source a file or folder is, and hands it to its reader.

mod prolog;
pub(super) mod ron;

use super::draft::{ChartDraft, Draft};
use super::{Chart, Facts, validate};
use crate::{Result, Source};
use std::path::Path;

pub(super) fn facts_at(path: &Path) -> Result<Facts> {
    facts(&Source::read(path)?)
}

pub(super) fn facts(source: &Source) -> Result<Facts> {
    validate::facts(draft(source)?)
}

pub(super) fn chart_at(path: &Path) -> Result<Chart> {
    chart(&Source::read(path)?)
}

pub(super) fn chart(source: &Source) -> Result<Chart> {
    let draft = draft(source)?;
    let chart = draft.chart.unwrap_or_else(|| ChartDraft::Ready(Chart::gen6()));
    validate::chart_alone(chart, draft.problems)
}

fn draft(source: &Source) -> Result<Draft<'_>> {
    if prolog::recognises(source.text()) { Ok(prolog::read(source)) } else { ron::read(source) }
}
