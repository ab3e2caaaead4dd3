//! The shortest path: a breadth-first search over pairs of an inventory and a cell.
//!
//! Each inventory gets a *layer* when it is first met: a copy of the maze, a byte a cell, in which
//! the locks that it opens are floor and the others are wall. Within a layer the search is a plain
//! flood; only a cell that changes the inventory, or ends the game, takes the slow way.
//!
//! Invariant: states are visited first in, first out, with neighbours in the usual order, so the
//! path is the first of the shortest ones in that order.

use super::cell::{Cell, Inventory};
use super::{Maze, Pos};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

// What a layer's byte says. Values below `CLOSED` are the direction in which a state was entered.
const CLOSED: u8 = 4;
/// Reached from another layer, or the start.
const ARRIVED: u8 = 5;
/// Entering changes the inventory or ends the game.
const EVENT: u8 = 6;
const UNSEEN: u8 = 0x80;

/// A state is its layer's offset in `marks`, plus its tile.
struct Search<'a> {
    maze: &'a Maze,
    marks: Vec<u8>,
    inventories: Vec<Inventory>,
    offsets: FxHashMap<Inventory, usize>,
    /// The state before each `ARRIVED` one, except the start.
    arrivals: FxHashMap<usize, usize>,
}

/// A shortest path from the tile `start` to a dungeon lord.
pub(super) fn shortest(maze: &Maze, start: usize) -> Result<Option<Vec<Pos>>> {
    let (offsets, arrivals) = Default::default();
    let mut search = Search { maze, marks: Vec::new(), inventories: Vec::new(), offsets, arrivals };
    let first = search.layer(maze.collect(Inventory::default(), start))? + start;
    search.marks[first] = ARRIVED;

    // Both buffers only grow; `count` says how much of `ring` is in use.
    let (mut ring, mut next, mut count) = (vec![first], Vec::new(), 1);
    while count > 0 {
        if next.len() < 4 * count {
            next.resize(8 * count, 0);
        }
        let mut tail = 0;
        for &state in &ring[..count] {
            let neighbours = maze.layout.neighbours(state);
            if !neighbours.iter().any(|&to| search.marks[to] == EVENT) {
                for (direction, to) in neighbours.into_iter().enumerate() {
                    next[tail] = to;
                    tail += visit(&mut search.marks[to], direction);
                }
                continue;
            }
            for (direction, to) in neighbours.into_iter().enumerate() {
                if search.marks[to] != EVENT {
                    next[tail] = to;
                    tail += visit(&mut search.marks[to], direction);
                } else if maze.cells[to % maze.cells.len()] == Cell::Lord {
                    return Ok(Some(search.path(state, to)));
                } else if let Some(arrival) = search.cross(state, to)? {
                    next[tail] = arrival;
                    tail += 1;
                }
            }
        }
        std::mem::swap(&mut ring, &mut next);
        count = tail;
    }
    Ok(None)
}

/// Marks a state as entered in `direction` if it was unseen, and returns 1 if so. No branch.
#[inline]
fn visit(mark: &mut u8, direction: usize) -> usize {
    let fresh = *mark >> 7;
    *mark = (*mark & !UNSEEN) | (fresh * direction as u8);
    usize::from(fresh)
}

impl Search<'_> {
    /// The offset of an inventory's layer, which is made if need be.
    fn layer(&mut self, inventory: Inventory) -> Result<usize> {
        if let Some(&offset) = self.offsets.get(&inventory) {
            return Ok(offset);
        }
        let (maze, offset) = (self.maze, self.marks.len());
        maze.check_states(self.inventories.len() + 1, maze.cells.len())?;
        if self.marks.try_reserve(maze.cells.len()).is_err() {
            return Err(Error::limit(format!(
                "the memory ran out after {offset} states of this maze"
            )));
        }
        self.marks.extend(
            maze.cells.iter().map(|&cell| if cell == Cell::Floor { UNSEEN } else { CLOSED }),
        );
        for tile in maze.features.iter().map(|&tile| tile as usize) {
            self.marks[offset + tile] = match maze.enter(inventory, tile) {
                None => CLOSED,
                Some(after) if after != inventory || maze.cells[tile] == Cell::Lord => EVENT,
                Some(_) => UNSEEN,
            };
        }
        self.inventories.push(inventory);
        self.offsets.insert(inventory, offset);
        Ok(offset)
    }

    /// Steps from a state onto an event of its layer, and returns the state reached if it is new.
    #[cold]
    fn cross(&mut self, from: usize, event: usize) -> Result<Option<usize>> {
        let size = self.maze.cells.len();
        let (before, tile) = (self.inventories[event / size], event % size);
        let after = self.maze.enter(before, tile).expect("an event can be entered");
        // Any later step onto this cell would arrive in the same state, and no sooner.
        self.marks[event] = CLOSED;
        let state = self.layer(after)? + tile;
        if self.marks[state] != UNSEEN {
            return Ok(None);
        }
        self.marks[state] = ARRIVED;
        self.arrivals.insert(state, from);
        Ok(Some(state))
    }

    /// The path that ends with a step from the state `last` onto `lord`.
    fn path(&self, last: usize, lord: usize) -> Vec<Pos> {
        let layout = self.maze.layout;
        let before = |&state: &usize| match self.marks[state] {
            ARRIVED => self.arrivals.get(&state).copied(),
            // Opposite directions differ in their lowest bit.
            direction => Some(layout.neighbours(state)[usize::from(direction ^ 1)]),
        };
        let states = std::iter::once(lord).chain(std::iter::successors(Some(last), before));
        let mut path: Vec<_> = states.map(|state| layout.pos(state % layout.len())).collect();
        path.reverse();
        path
    }
}
