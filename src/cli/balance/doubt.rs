//! What the balance commands say beside shares that are not exact.

use crate::Result;
use crate::balance::Record;
use crate::cli::shared::Context;
use crate::cli::shared::cells::rounder;
use crate::export::{Cell, Format, Kind};

/// Keeps a share that is not all or none from being rounded to one of them, at four decimals.
pub(super) fn off_the_ends(share: f64) -> f64 {
    if share > 0.0 && share < 1.0 { share.clamp(1e-4, 1.0 - 1e-4) } else { share }
}

/// As [`rounder`], for shares, scores and their errors.
pub(super) fn share_rounder(context: &Context) -> Result<impl Fn(f64) -> Cell<'static>> {
    let (round, is_text) = (rounder(context, 4)?, context.row_format()? == Format::Text);
    Ok(move |share| round(if is_text { off_the_ends(share) } else { share }))
}

pub(super) fn verdict(is_sure: bool) -> Cell<'static> {
    if is_sure { "sure" } else { "unsure" }.into()
}

/// The last columns of a table: the pairs that never met, and the plays that did not end. Scripts
/// get both for any shares with errors, and people only those that hold something.
pub(super) struct Gaps {
    estimated: bool,
    unfinished: bool,
}

impl Gaps {
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>, context: &Context) -> Self {
        let is_text = matches!(context.row_format(), Ok(Format::Text));
        let mut gaps = Self { estimated: false, unfinished: false };
        for record in records {
            let always = !is_text && record.error > 0.0;
            gaps.estimated |= always || record.estimated > 0;
            gaps.unfinished |= always || record.unfinished > 0.0;
        }
        gaps
    }

    fn kept<T>(&self, both: [T; 2]) -> impl Iterator<Item = T> {
        both.into_iter().zip([self.estimated, self.unfinished]).filter(|it| it.1).map(|it| it.0)
    }

    pub fn columns<'a>(&self) -> impl Iterator<Item = (&'a str, Kind)> {
        self.kept([("estimated", Kind::Int), ("unfinished", Kind::Float)])
    }

    pub fn cells<'a>(
        &self,
        estimated: u64,
        unfinished: Cell<'a>,
    ) -> impl Iterator<Item = Cell<'a>> {
        self.kept([Cell::Int(estimated.cast_signed()), unfinished])
    }

    /// What those columns mean, with each line after a line break.
    pub fn legend(&self) -> String {
        String::from_iter(self.kept([
            "\n`estimated` counts the pairs that never met, whose shares follow from the other results.",
            "\n`unfinished` is the part of the plays that did not end. Each counts as half a win.",
        ]))
    }
}
