//! Reads a room from an ASCII picture: `.` floor, `#` an obstacle, `@` the player, and a letter
//! or a digit for each enemy.

use super::{Draft, Layout, Mistakes, Pos, uncommented};
use crate::Result;
use crate::term::Span;
use rustc_hash::FxHashMap;

pub(super) fn read(draft: &mut Draft, mistakes: &mut Mistakes) -> Result<()> {
    let source = mistakes.source;
    let (mut rows, mut row) = (Vec::new(), None::<(usize, Span)>);
    let mut gaps = Gaps::default();
    for (at, mark) in uncommented(source.text()).chain([(0, '\n')]) {
        if mark == '\n' {
            rows.extend(row.take());
        }
        if mark.is_whitespace() {
            continue;
        }
        let span = Span::new(at, at + mark.len_utf8());
        let (length, text) = row.get_or_insert((0, span));
        gaps.note(Span { start: text.end, end: span.start }, *length);
        let pos = Pos::new(*length as i32, rows.len() as i32);
        (*length, *text) = (*length + 1, text.to(span));
        Layout::new(*length as i64, rows.len() as i64 + 1)
            .map_err(|error| error.at(source, span))?;
        match mark {
            '.' => {}
            '#' => draft.obstacles.push((pos, span)),
            '@' => draft.players.push((Some(pos), span)),
            _ if mark.is_alphanumeric() => draft.enemies.push(((mark.into(), span), (pos, span))),
            _ => {
                let error =
                    source.error(span, format!("`{mark}` means nothing in a picture of a room"));
                mistakes.add(error.help("draw `.` for floor, `#` for an obstacle, `@` for the player and a letter for an enemy"))?;
            }
        }
    }
    if let Some(gap) = gaps.uneven {
        let error = source.error(gap, "a space in a picture could be floor or only spacing");
        mistakes.add(error.help("draw floor as `.`, and start a title with `%`"))?;
        return mistakes.check();
    }
    let width = mistakes.even(&rows)?;
    let Some(&(_, first)) = rows.first() else {
        let error = source.error(Span::default(), "this room is empty");
        return Err(error.help("write facts or RON, or draw a picture such as `@..#.r`").into());
    };
    let ragged = rows.iter().any(|&(length, _)| length != width);
    let layout = Layout::new(width as i64, rows.len() as i64).ok().filter(|_| !ragged);
    draft.sizes.push((layout, first));
    number_repeats(draft);
    Ok(())
}

/// Watches the space between tiles. Either all tiles are spaced alike, or a space is ambiguous.
#[derive(Default)]
struct Gaps {
    first: Option<Span>,
    uneven: Option<Span>,
}

impl Gaps {
    fn note(&mut self, gap: Span, x: usize) {
        if x == 0 {
            return;
        }
        let first = *self.first.get_or_insert(gap);
        let width = |gap: Span| gap.end - gap.start;
        if width(gap) != width(first) {
            self.uneven.get_or_insert(if width(gap) > width(first) { gap } else { first });
        }
    }
}

/// Three `g`s become `g1`, `g2` and `g3`.
fn number_repeats(draft: &mut Draft) {
    let mut counts: FxHashMap<String, (usize, usize)> = FxHashMap::default();
    for ((id, _), _) in &draft.enemies {
        counts.entry(id.clone()).or_default().0 += 1;
    }
    for ((id, _), _) in &mut draft.enemies {
        if let Some((2.., numbered)) = counts.get_mut(id) {
            *numbered += 1;
            *id += &numbered.to_string();
        }
    }
}
