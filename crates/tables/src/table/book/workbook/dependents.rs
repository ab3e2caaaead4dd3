//! Finds the formulas whose values may change with some cells.

use super::calculate::{Key, sheet_of};
use super::formula::{Names, Token, tokens};
use super::grid::{Area, Grid};
use rustc_hash::{FxHashMap, FxHashSet};

/// Functions that read cells which they do not name.
const INDIRECT: [&str; 3] = ["INDIRECT", "OFFSET", "ANCHORARRAY"];

/// An area of fewer cells is filed under each of them. The larger ones are searched.
const SMALL: u64 = 64;

/// The formulas that read these cells, however indirectly, or of which that cannot be told.
pub(super) fn dependents(grids: &[Grid], names: &Names, changed: &[Key]) -> Vec<Key> {
    let mut by_cell = FxHashMap::<_, Vec<Key>>::default();
    let mut by_area = FxHashMap::<(usize, Area), Vec<Key>>::default();
    let mut waiting = changed.to_vec();
    for (sheet, grid) in grids.iter().enumerate().filter(|_| !changed.is_empty()) {
        for (at, cell) in grid.stored.iter().enumerate() {
            let Some(formula) = &cell.formula else { continue };
            let tokens = tokens(formula, names, cell.place.0);
            let Some(areas) = tokens.and_then(|tokens| areas(grids, sheet, tokens)) else {
                waiting.push((sheet, at));
                continue;
            };
            for read @ (other, Area { first, last }) in areas {
                if u64::from(last.0 - first.0 + 1) * u64::from(last.1 - first.1 + 1) >= SMALL {
                    by_area.entry(read).or_default().push((sheet, at));
                    continue;
                }
                for place in
                    (first.0..=last.0).flat_map(|row| (first.1..=last.1).map(move |c| (row, c)))
                {
                    by_cell.entry((other, place)).or_default().push((sheet, at));
                }
            }
        }
    }
    let (mut by_area, mut found) = (Vec::from_iter(by_area), FxHashSet::default());
    while let Some(key @ (sheet, at)) = waiting.pop() {
        if found.insert(key) {
            let place = grids[sheet].stored[at].place;
            waiting.extend(by_cell.remove(&(sheet, place)).unwrap_or_default());
            let hit =
                by_area.extract_if(.., |((other, area), _)| *other == sheet && area.has(place));
            waiting.extend(hit.flat_map(|(_, readers)| readers));
        }
    }
    let mut found = Vec::from_iter(found.into_iter().filter(|key| !changed.contains(key)));
    found.sort_unstable();
    found
}

/// What a formula on this sheet reads, if that can be told.
fn areas(grids: &[Grid], sheet: usize, tokens: Vec<Token>) -> Option<Vec<(usize, Area)>> {
    let mut areas = Vec::new();
    for token in tokens {
        match token {
            Token::Cells(name, area) => {
                areas.push((sheet_of(grids, sheet, name.as_deref())?, area))
            }
            Token::Call(name) if INDIRECT.contains(&&*name) => return None,
            _ => {}
        }
    }
    Some(areas)
}
