//! Positions, and where their tiles lie in a flat array.
//!
//! Invariant: every tile of the grid has four neighbours in the array, because a border of
//! unused tiles surrounds it. Searches close the border and never test a coordinate.

use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The greatest width, and the greatest height, of a grid.
pub const MAX_SIDE: u32 = 4096;

/// A tile of a grid. To the rule language it is `pos(X, Y)`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename = "pos")]
pub struct Pos {
    /// The column, from 0 at the left.
    pub x: i32,
    /// The row, from 0 at the top.
    pub y: i32,
}

impl Pos {
    /// The tile in column `x` of row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// A position from numbers that were written, which may be far outside every grid.
    pub(crate) fn checked(x: i64, y: i64) -> Result<Self> {
        let pos = x.try_into().ok().zip(y.try_into().ok()).map(|(x, y)| Self::new(x, y));
        pos.ok_or_else(|| Error::input(format!("({x}, {y}) is outside the grid")))
    }

    /// The four neighbours, in the order +x, −x, +y, −y. They may lie outside the grid.
    pub fn neighbours(self) -> [Self; 4] {
        [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .map(|(x, y)| Self::new(self.x.wrapping_add(x), self.y.wrapping_add(y)))
    }
}

impl fmt::Display for Pos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// The size of a grid, within the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub width: u32,
    pub height: u32,
    stride: u32,
}

impl Layout {
    pub fn new(width: i64, height: i64) -> Result<Self> {
        if width <= 0 || height <= 0 {
            return Err(Error::input(format!("a grid of {width} x {height} has no tiles")));
        }
        if width.max(height) > i64::from(MAX_SIDE) {
            return Err(Error::limit(format!(
                "a grid of {width} x {height} is over the limit of {MAX_SIDE} x {MAX_SIDE}"
            )));
        }
        // One border column serves both sides. Long rows get a few more, because rows that are
        // nearly a power of two apart crowd into the same few sets of the processor's cache.
        let (width, height) = (width as u32, height as u32);
        let stride = if width < 256 { width + 1 } else { (width + 17).next_multiple_of(32) - 16 };
        Ok(Self { width, height, stride })
    }

    /// How far apart the rows are.
    pub fn stride(self) -> usize {
        self.stride as usize
    }

    /// The length of the array, border included.
    pub fn len(self) -> usize {
        self.stride() * (self.height as usize + 2)
    }

    /// Where `pos` is in the array, if it is in the grid.
    #[inline]
    pub fn tile(self, pos: Pos) -> Option<usize> {
        // A negative coordinate becomes one that is too large.
        let (x, y) = (pos.x as u32, pos.y as u32);
        (x < self.width && y < self.height).then(|| (y as usize + 1) * self.stride() + x as usize)
    }

    /// Like [`Self::tile`], with an error about `who` if it is outside.
    pub fn locate(self, who: impl fmt::Display, pos: Pos) -> Result<usize> {
        self.tile(pos).ok_or_else(|| Error::input(self.outside(who, pos)))
    }

    /// Says that `who` is not in the grid.
    pub fn outside(self, who: impl fmt::Display, pos: Pos) -> String {
        let last = Pos::new(self.width as i32 - 1, self.height as i32 - 1);
        format!("{who} at {pos} is outside the grid, which runs from (0, 0) to {last}")
    }

    pub fn pos(self, tile: usize) -> Pos {
        let (tile, stride) = (tile as u32, self.stride() as u32);
        Pos::new((tile % stride) as i32, (tile / stride) as i32 - 1)
    }

    /// The neighbours of a tile of the grid, in the order of [`Pos::neighbours`].
    #[inline]
    pub fn neighbours(self, tile: usize) -> [usize; 4] {
        [tile + 1, tile - 1, tile + self.stride(), tile - self.stride()]
    }

    /// The tiles of each row.
    pub fn rows(self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (1..=self.height as usize)
            .map(move |row| row * self.stride()..row * self.stride() + self.width as usize)
    }
}
