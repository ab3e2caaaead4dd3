//! The distance field: a breadth-first search with no branch on what a neighbour holds.
//!
//! Invariant: `unseen` equals `floor` except at the tiles in `queue[..reached]`, and a floor tile
//! that is not unseen has its distance in `steps`. So `steps` is never cleared, and the next
//! search undoes the last in time that follows its area.

use super::layout::{Layout, Pos};
use crate::{Error, Result};
use std::fmt;
use std::mem::take;

/// Restoring one tile costs about as much as copying this many.
const TILES_COPIED_FOR_ONE: usize = 32;

/// A grid's obstacles, and the number of steps round them to the nearest source.
///
/// All its memory, ten bytes a tile, is allocated by [`Field::new`].
///
/// ```
/// use ludolog::grid::{Field, Pos};
///
/// let mut field = Field::new(3, 2)?;
/// field.set_obstacle(Pos::new(1, 0), true)?;
/// field.spread(&[Pos::new(0, 0)], None)?;
/// assert_eq!(field.distance(Pos::new(2, 0)), Some(4));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone)]
pub struct Field {
    layout: Layout,
    /// 1 for a tile that can be walked on; 0 for an obstacle or the border.
    floor: Vec<u8>,
    unseen: Vec<u8>,
    steps: Vec<u32>,
    queue: Vec<u32>,
    reached: usize,
    /// For each set of directions, the offsets to just those neighbours, then filler.
    offsets: [[u32; 4]; 16],
}

impl Field {
    /// A grid without obstacles, in which no tile has a distance yet.
    ///
    /// # Errors
    /// If a side is 0 or over [`MAX_SIDE`](super::MAX_SIDE).
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::checked(width.into(), height.into())
    }

    /// Like [`Self::new`], from numbers that were written.
    pub(crate) fn checked(width: i64, height: i64) -> Result<Self> {
        Layout::new(width, height).map(Self::with_layout)
    }

    pub(super) fn with_layout(layout: Layout) -> Self {
        let mut floor = vec![0; layout.len()];
        layout.rows().for_each(|row| floor[row].fill(1));
        let (steps, queue) = (vec![0; layout.len()], vec![0; layout.len()]);
        let origin = layout.stride();
        let around = layout.neighbours(origin).map(|next| next.wrapping_sub(origin) as u32);
        let offsets = std::array::from_fn(|set| {
            let mut chosen = (0..4).filter(|way| set >> way & 1 == 1).map(|way| around[way]);
            std::array::from_fn(|_| chosen.next().unwrap_or(0))
        });
        Self { layout, unseen: floor.clone(), floor, steps, queue, reached: 0, offsets }
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.layout.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.layout.height
    }

    /// Places or removes an obstacle. Distances take it into account from the next spread.
    ///
    /// # Errors
    /// If `pos` is outside the grid.
    pub fn set_obstacle(&mut self, pos: Pos, present: bool) -> Result<()> {
        let tile = self.layout.locate("the obstacle", pos)?;
        let floor = u8::from(!present);
        if self.floor[tile] != floor {
            (self.floor[tile], self.unseen[tile]) = (floor, floor);
        }
        Ok(())
    }

    /// Whether `pos` is in the grid and free of obstacles.
    pub fn is_floor(&self, pos: Pos) -> bool {
        self.layout.tile(pos).is_some_and(|tile| self.floor[tile] == 1)
    }

    /// Counts the steps from the nearest of `sources`, forgetting all earlier distances.
    ///
    /// The sources get 0. With a `visibility`, other tiles get a distance only if it is below
    /// that, and the time taken follows their number and not the grid's size.
    ///
    /// # Errors
    /// If a source is outside the grid or on an obstacle. The field is then as it was.
    pub fn spread(&mut self, sources: &[Pos], visibility: Option<u32>) -> Result<()> {
        for &source in sources {
            self.stand("the source", source)?;
        }
        self.forget();
        for tile in sources.iter().filter_map(|&source| self.layout.tile(source)) {
            self.queue[self.reached] = tile as u32;
            self.reached += usize::from(take(&mut self.unseen[tile]));
        }
        self.flood(visibility.map_or(u32::MAX, |visibility| visibility.saturating_sub(1)));
        Ok(())
    }

    /// The steps from the nearest source, or `None` if the last spread did not reach `pos`.
    #[inline]
    pub fn distance(&self, pos: Pos) -> Option<u32> {
        self.steps_to(self.layout.tile(pos)?)
    }

    /// Every tile that has a distance, nearest first.
    pub fn distances(&self) -> impl Iterator<Item = (Pos, u32)> + '_ {
        let tiles = self.queue[..self.reached].iter().map(|&tile| tile as usize);
        tiles.filter_map(|tile| Some((self.layout.pos(tile), self.steps_to(tile)?)))
    }

    pub(super) fn layout(&self) -> Layout {
        self.layout
    }

    #[inline]
    pub(super) fn steps_to(&self, tile: usize) -> Option<u32> {
        (self.floor[tile] > self.unseen[tile]).then(|| self.steps[tile])
    }

    /// The tile at `pos`, or an error about `who` if nobody can stand there.
    pub(crate) fn stand(&self, who: impl fmt::Display, pos: Pos) -> Result<usize> {
        match self.layout.locate(&who, pos)? {
            tile if self.floor[tile] == 1 => Ok(tile),
            _ => Err(Error::input(format!("{who} at {pos} is on an obstacle"))),
        }
    }

    fn forget(&mut self) {
        let reached = take(&mut self.reached);
        if reached * TILES_COPIED_FOR_ONE > self.floor.len() {
            self.unseen.copy_from_slice(&self.floor);
        } else {
            for &tile in &self.queue[..reached] {
                self.unseen[tile as usize] = self.floor[tile as usize];
            }
        }
    }

    /// Searches outward from the queued tiles, as far as the distance `last`.
    fn flood(&mut self, last: u32) {
        let (layout, len) = (self.layout, self.floor.len());
        let (unseen, steps) = (&mut self.unseen[..len], &mut self.steps[..len]);
        let queue = &mut self.queue[..len];
        let (mut head, mut tail, mut distance) = (0, self.reached, 0);
        while head < tail && distance < last {
            let ring = head..tail;
            head = tail;
            for index in ring {
                let tile = queue[index] as usize;
                steps[tile] = distance;
                // Walls are random to the branch predictor. So four tiles are always written to
                // the queue, the unseen ones first, and the border leaves room for the excess.
                let [a, b, c, d] =
                    layout.neighbours(tile).map(|next| usize::from(take(&mut unseen[next])));
                let fresh = self.offsets[(a + 2 * b + 4 * (c + 2 * d)) % 16];
                queue[tail..tail + 4]
                    .copy_from_slice(&fresh.map(|by| by.wrapping_add(tile as u32)));
                tail += a + b + c + d;
            }
            distance += 1;
        }
        for &tile in &queue[head..tail] {
            steps[tile as usize] = distance;
        }
        self.reached = tail;
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { width, height, .. } = self.layout;
        f.debug_struct("Field")
            .field("width", &width)
            .field("height", &height)
            .finish_non_exhaustive()
    }
}
