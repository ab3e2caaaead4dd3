//! Rooms kept in files.
//!
//! Each of the three notations only fills a [`Draft`], with places. What makes a room sound is
//! checked once, here.

mod facts;
mod picture;
mod ron;

use super::layout::Layout;
use super::text::{Mistakes, uncommented};
use super::{Field, Pos};
use crate::term::Span;
use crate::{Error, Result, Source};
use rustc_hash::FxHashMap;

/// What a room file holds: all that a [`Chase`](super::Chase) needs.
///
/// ```
/// use ludolog::grid::{Chase, Pos, Room};
///
/// let room = Room::parse("grid_size(9, 6). player(pos(1, 1), 7). enemy(rat, pos(5, 1)).")?;
/// let mut chase = Chase::new(room.field);
/// let moves = chase.tick(room.player, room.visibility, &room.enemies)?;
/// assert_eq!((room.ids[moves[0].enemy].as_str(), moves[0].to), ("rat", Pos::new(4, 1)));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Room {
    /// The size and the obstacles.
    pub field: Field,
    /// Where the player stands.
    pub player: Pos,
    /// Enemies step only onto tiles whose distance is below this. `None` means no limit.
    pub visibility: Option<u32>,
    /// Where each enemy stands, in the order listed.
    pub enemies: Vec<Pos>,
    /// The id of each of `enemies`.
    pub ids: Vec<String>,
}

impl Room {
    /// Reads facts, RON or an ASCII picture; the text shows which it is.
    ///
    /// # Errors
    /// Every mistake, with its place: bad syntax, no size or no player, anything outside the grid
    /// or on an obstacle, a repeated id, two actors on one tile.
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        let source = source.into();
        let (mut draft, mut mistakes) = (Draft::default(), Mistakes::new(&source));
        let marks = || uncommented(source.text()).map(|(_, c)| c).filter(|c| !c.is_whitespace());
        // RON names its fields, as in `player:`. The only colon among facts is a directive's.
        let mut pairs = marks().zip(marks().skip(1));
        if !source.text().contains('(') || !marks().any(|c| c == '(') {
            picture::read(&mut draft, &mut mistakes)?;
        } else if pairs
            .find(|&(c, _)| matches!(c, ':' | '.' | '"' | '\''))
            .is_some_and(|(c, next)| c == ':' && next != '-')
        {
            ron::read(&mut draft, &mut mistakes)?;
        } else {
            facts::read(&mut draft, &mut mistakes)?;
        }
        draft.finish(&mut mistakes)
    }
}

/// Something as it was written, and where.
type Placed<T> = (T, Span);

/// A room as written. A `None` was written wrongly, and has been reported.
#[derive(Default)]
struct Draft {
    sizes: Vec<Placed<Option<Layout>>>,
    players: Vec<Placed<Option<Pos>>>,
    visibility: Option<u32>,
    obstacles: Vec<Placed<Pos>>,
    enemies: Vec<(Placed<String>, Placed<Pos>)>,
}

impl Draft {
    fn finish(self, mistakes: &mut Mistakes) -> Result<Room> {
        let layout = only(&self.sizes, "size", "write `grid_size(9, 6).`", mistakes)?;
        let help = "write `player(pos(1, 1)).` among facts, or draw `@` in a picture";
        let player = only(&self.players, "player", help, mistakes)?;
        self.check_ids(mistakes)?;
        let mut field = layout.map(|(layout, _)| Field::with_layout(layout));
        if let Some(field) = &mut field {
            self.place(field, player, mistakes)?;
        }
        mistakes.check()?;
        let (field, (player, _)) = field.zip(player).expect("what is missing was reported");
        let (ids, enemies) = self.enemies.into_iter().map(|(id, pos)| (id.0, pos.0)).unzip();
        Ok(Room { field, player, visibility: self.visibility, enemies, ids })
    }

    fn check_ids(&self, mistakes: &mut Mistakes) -> Result<()> {
        let (source, mut seen) = (mistakes.source, FxHashMap::default());
        for ((id, span), _) in &self.enemies {
            if let Some(earlier) = seen.insert(id, *span) {
                let line = source.position(earlier).0;
                let error =
                    source.error(*span, format!("the id `{id}` is already used on line {line}"));
                mistakes.add(error.help("give each enemy its own id"))?;
            }
        }
        Ok(())
    }

    fn place(
        &self,
        field: &mut Field,
        player: Option<Placed<Pos>>,
        mistakes: &mut Mistakes,
    ) -> Result<()> {
        let source = mistakes.source;
        for &(pos, span) in &self.obstacles {
            field.set_obstacle(pos, true).or_else(|error| mistakes.add(error.at(source, span)))?;
        }
        let name = |id: Option<&String>| id.map_or("the player".into(), |id| format!("`{id}`"));
        let enemies = self.enemies.iter().map(|((id, _), at)| (Some(id), *at));
        let mut standing = FxHashMap::default();
        for (id, (pos, span)) in player.map(|at| (None, at)).into_iter().chain(enemies) {
            if let Err(error) = field.stand(name(id), pos) {
                mistakes.add(error.at(source, span))?;
            } else if let Some(other) = standing.insert(pos, id) {
                let message = format!("{} and {} are both at {pos}", name(id), name(other));
                mistakes.add(source.error(span, message))?;
            }
        }
        Ok(())
    }
}

/// The one thing that a room must have exactly one of.
fn only<T: Copy>(
    written: &[Placed<Option<T>>],
    what: &str,
    help: &str,
    mistakes: &mut Mistakes,
) -> Result<Option<Placed<T>>> {
    let source = mistakes.source;
    let Some((&(first, span), others)) = written.split_first() else {
        mistakes
            .add(source.error(Span::default(), format!("this room has no {what}")).help(help))?;
        return Ok(None);
    };
    for &(_, other) in others {
        let line = source.position(span).0;
        mistakes
            .add(source.error(other, format!("this room already has a {what}, on line {line}")))?;
    }
    Ok(first.map(|first| (first, span)))
}

/// A visibility from the number that was written. No distance is as great as `u32::MAX`.
pub(crate) fn visibility(written: i64) -> Result<u32> {
    if written < 0 {
        return Err(Error::input(format!("the visibility is {written}, but cannot be below 0")));
    }
    Ok(written.try_into().unwrap_or(u32::MAX))
}
