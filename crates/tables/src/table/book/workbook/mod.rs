//! Reads `.xlsx` and `.ods` workbooks, first as they are stored and then as tables.
//!
//! Invariant: nothing is expanded in memory before its size has been found to be within the limit.

mod calculate;
mod dependents;
mod formula;
mod grid;
mod names;
mod ods;
mod patch;
mod xlsx;
mod xml;

pub(super) use patch::patch;

use super::{Budget, Kind, MOST_BYTES, Sheet, about, too_large};
use crate::{Diagnostic, Result};
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn sheets(file: &crate::InputPath, kind: Kind) -> Result<Vec<Sheet>> {
    let (place, bytes) = (file.path.display().to_string(), file.bytes()?);
    let grids = check_size(&bytes).and_then(|mut archive| match kind {
        Kind::Ods => ods::grids(&bytes, &mut archive),
        _ => xlsx::grids(&bytes, &mut archive).map(|(grids, _)| grids),
    });
    let (grids, mut budget) = (grids.map_err(|error| about(&place, error))?, Budget::default());
    let sheet = |grid: grid::Grid| Sheet {
        cells: grid.cells(&mut budget),
        name: grid.name,
        is_hidden: grid.is_hidden,
    };
    Ok(grids.into_iter().map(sheet).collect())
}

fn damaged(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("it is damaged, locked by a password, or not a workbook ({cause})"))
}

/// Unpacks everything and keeps nothing, since the sizes that an archive declares may be false.
fn check_size(bytes: &[u8]) -> Result<Archive<'_>, Diagnostic> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = MOST_BYTES as u64;
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(damaged)?;
        if part.size() > left {
            return Err(too_large());
        }
        let size = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(archive)
}
