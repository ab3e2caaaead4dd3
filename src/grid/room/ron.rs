//! Reads a room from RON. Values are kept raw at first, since raw text knows its place.

use super::{Draft, Layout, Mistakes, Placed, Pos, visibility};
use crate::term::{Span, read_ron};
use crate::{Error, Result};
use ron::value::RawValue;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Room<'a> {
    #[serde(borrow)]
    grid_size: &'a RawValue,
    player: &'a RawValue,
    visibility: Option<&'a RawValue>,
    #[serde(default)]
    obstacles: Vec<&'a RawValue>,
    #[serde(default)]
    enemies: Vec<Enemy<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Enemy<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    pos: &'a RawValue,
}

pub(super) fn read(draft: &mut Draft, mistakes: &mut Mistakes) -> Result<()> {
    let room: Room = read_ron(mistakes.source)?;
    let pos = |raw: &RawValue| pair(raw).and_then(|(x, y)| Pos::checked(x, y));
    let size = |raw: &RawValue| pair(raw).and_then(|(width, height)| Layout::new(width, height));
    draft.sizes.push(value(room.grid_size, size, mistakes)?);
    draft.players.push(value(room.player, pos, mistakes)?);
    if let Some(raw) = room.visibility {
        let number = |raw: &RawValue| {
            visibility(raw.into_rust().map_err(|_| Error::input("expected a whole number"))?)
        };
        draft.visibility = value(raw, number, mistakes)?.0;
    }
    for raw in room.obstacles {
        if let (Some(pos), span) = value(raw, pos, mistakes)? {
            draft.obstacles.push((pos, span));
        }
    }
    let text = |raw: &RawValue| {
        raw.into_rust().map_err(|_| Error::input("expected an id in double quotes"))
    };
    for enemy in room.enemies {
        let (id, at) = (value(enemy.id, text, mistakes)?, value(enemy.pos, pos, mistakes)?);
        draft.enemies.extend(id.0.zip(at.0).map(|(name, pos)| ((name, id.1), (pos, at.1))));
    }
    Ok(())
}

/// Converts a raw value and finds its place; if it does not convert, notes the mistake.
fn value<T>(
    raw: &RawValue,
    convert: impl Fn(&RawValue) -> Result<T>,
    mistakes: &mut Mistakes,
) -> Result<Placed<Option<T>>> {
    let (source, text) = (mistakes.source, raw.trim().get_ron());
    let start = text.as_ptr().addr() - source.text().as_ptr().addr();
    let span = Span::new(start, start + text.len());
    match convert(raw) {
        Ok(value) => Ok((Some(value), span)),
        Err(error) => mistakes.add(error.at(source, span)).map(|()| (None, span)),
    }
}

/// Two numbers, as `(1, 2)` or as a [`Pos`] is saved, `(x: 1, y: 2)`.
fn pair(raw: &RawValue) -> Result<(i64, i64)> {
    let named = |_| raw.into_rust().map(|Pos { x, y }| (x.into(), y.into()));
    raw.into_rust()
        .or_else(named)
        .map_err(|_| Error::input("expected two whole numbers, such as `(1, 2)`"))
}
