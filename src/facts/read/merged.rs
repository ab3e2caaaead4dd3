//! Makes one entrant of the rows that a name is merged over.
//!
//! Invariant: no number is lost. A row that has one of its own, or a form, stays a row.

use super::sheet::{Row, Sheet};
use crate::facts::headings::FORM;
use crate::facts::place::Name;
use crate::facts::problems::{LeftOut, Problems};
use crate::table;

/// The texts of the column `list` are joined, as in `grass/poison`. Other texts below an entrant's
/// first row are left out as notes.
pub(super) fn fold(sheet: &mut Sheet, name: usize, list: Option<usize>, problems: &mut Problems) {
    let forms = sheet.columns(FORM);
    sheet.rows.dedup_by(|row: &mut Row, first: &mut Row| {
        if row.text(name).is_empty() || !row.0[name].is_at(&first.get(name)) {
            return false;
        }
        let is_own =
            |(at, cell): &(usize, &Name)| !cell.value.is_empty() && !cell.is_at(&first.get(*at));
        let own = Vec::from_iter(row.0.iter().enumerate().filter(is_own));
        if own.iter().any(|(at, cell)| forms.contains(at) || table::number(&cell.value).is_some()) {
            return false;
        }
        if let Some((_, note)) = own.iter().find(|(at, _)| Some(*at) != list) {
            problems.leave_out(LeftOut::Rows, *note);
        }
        if let Some((at, item)) = own.iter().find(|(at, _)| Some(*at) == list) {
            first.0[*at].value = format!("{}/{}", first.text(*at), item.value).into();
        }
        true
    });
}
