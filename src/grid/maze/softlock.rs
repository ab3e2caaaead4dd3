//! Finds a way of playing that loses a dungeon that could have been won.
//!
//! The only choices that cannot be taken back are which small doors to open, and the first step
//! off a locked start. So the search is over sets of opened doors, not over walks; the walk that
//! shows a soft-lock is worked out afterwards.

use super::cell::{Cell, Inventory, SmallSet};
use super::places::{Places, Reach};
use super::{Maze, Softlock};
use crate::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A tile from which the player set out, and the small doors opened since.
type Stage = (usize, SmallSet);

/// Decides which stages of a game can still be won, and remembers.
pub(super) struct Game<'a> {
    places: &'a Places<'a>,
    known: FxHashMap<Stage, Analysis>,
    judged: usize,
}

#[derive(Clone, Copy)]
struct Analysis {
    winnable: bool,
    /// The small doors that can be opened next, unless no choice can matter any more.
    choices: SmallSet,
}

impl<'a> Game<'a> {
    pub fn new(places: &'a Places<'a>) -> Self {
        Self { places, known: FxHashMap::default(), judged: 0 }
    }

    /// Whether some way of playing from the tile `start` wins.
    pub fn solvable(&mut self, start: usize) -> Result<bool> {
        for first_tile in self.places.first_tiles(start) {
            // What cannot be won with every small door open needs no search.
            let hope = self.places.reach(first_tile, SmallSet::MAX).wins;
            if hope && self.analyse((first_tile, 0))?.winnable {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A way to lose a solvable dungeon, with as few small doors opened as any.
    pub fn softlock(&mut self, start: usize) -> Result<Option<Softlock>> {
        let first_tiles = self.places.first_tiles(start).into_iter();
        let mut queue: VecDeque<_> =
            first_tiles.map(|first_tile| (first_tile, 0, Vec::new())).collect();
        let mut queued = FxHashSet::default();
        while let Some((first_tile, opened, order)) = queue.pop_front() {
            let analysis = self.analyse((first_tile, opened))?;
            if !analysis.winnable {
                return Ok(Some(play(self.places.maze, start, first_tile, &order)));
            }
            for door in members(analysis.choices) {
                if queued.insert((first_tile, opened | 1 << door)) {
                    self.places.maze.check_states(queued.len(), self.places.len())?;
                    queue.push_back((
                        first_tile,
                        opened | 1 << door,
                        [&order[..], &[door]].concat(),
                    ));
                }
            }
        }
        Ok(None)
    }

    /// Recurses once for each small door at most.
    fn analyse(&mut self, stage @ (first_tile, opened): Stage) -> Result<Analysis> {
        if let Some(&analysis) = self.known.get(&stage) {
            return Ok(analysis);
        }
        let maze = self.places.maze;
        self.judged += 1;
        maze.check_states(self.judged, self.places.len())?;
        let Reach { wins, small_keys, shut, .. } = self.places.reach(first_tile, opened);
        let mut analysis = Analysis { winnable: wins, choices: 0 };
        if wins || small_keys == opened.count_ones() {
            // The game is won, or there is no key to spend.
        } else if small_keys as usize >= maze.small_doors.len() {
            // With a key for every door, the order of opening them cannot matter.
            analysis.winnable = self.places.reach(first_tile, SmallSet::MAX).wins;
        } else {
            analysis.choices = shut;
            for door in members(shut) {
                if self.analyse((first_tile, opened | 1 << door))?.winnable {
                    analysis.winnable = true;
                    break;
                }
            }
        }
        self.known.insert(stage, analysis);
        Ok(analysis)
    }
}

fn members(set: SmallSet) -> impl Iterator<Item = u8> {
    let rest = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    rest.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as u8)
}

/// Walks from `start` by way of `first_tile` through the small doors numbered in `order`.
fn play(maze: &Maze, start: usize, first_tile: usize, order: &[u8]) -> Softlock {
    let mut walk = Walk { maze, tiles: vec![start], inventory: Inventory::default() };
    walk.tiles.extend((first_tile != start).then_some(first_tile));
    walk.inventory = maze.collect(walk.inventory, first_tile);
    let doors: Vec<_> = order.iter().map(|&door| maze.small_doors[usize::from(door)]).collect();
    for &door in &doors {
        while !walk.go(|tile, _| tile == door) {
            let before = walk.inventory;
            let found = walk.go(|tile, after| maze.cells[tile].is_free() && after != before);
            assert!(found, "a door that can be opened is open to one who has collected everything");
        }
    }
    let positions =
        |tiles: Vec<usize>| tiles.into_iter().map(|tile| maze.layout.pos(tile)).collect();
    Softlock { path: positions(walk.tiles), doors: positions(doors) }
}

struct Walk<'a> {
    maze: &'a Maze,
    tiles: Vec<usize>,
    inventory: Inventory,
}

impl Walk<'_> {
    /// Goes to the nearest tile that is `wanted`, given what entering it would leave in hand, and
    /// spends no small key on the way. Returns whether there is one.
    fn go(&mut self, wanted: impl Fn(usize, Inventory) -> bool) -> bool {
        const UNSEEN: u8 = 4;
        let (maze, from) = (self.maze, *self.tiles.last().expect("a walk has its start"));
        let mut entered = vec![UNSEEN; maze.cells.len()];
        let mut queue = VecDeque::from([from]);
        while let Some(tile) = queue.pop_front() {
            for (direction, next) in maze.layout.neighbours(tile).into_iter().enumerate() {
                if entered[next] != UNSEEN || next == from || maze.cells[next] == Cell::Lord {
                    continue;
                }
                let Some(after) = maze.enter(self.inventory, next) else { continue };
                entered[next] = direction as u8;
                if wanted(next, after) {
                    self.follow(from, next, &entered);
                    return true;
                } else if after.opened == self.inventory.opened {
                    queue.push_back(next);
                }
            }
        }
        false
    }

    fn follow(&mut self, from: usize, mut to: usize, entered: &[u8]) {
        let first = self.tiles.len();
        while to != from {
            self.tiles.push(to);
            to = self.maze.layout.neighbours(to)[usize::from(entered[to] ^ 1)];
        }
        self.tiles[first..].reverse();
        for &tile in &self.tiles[first..] {
            self.inventory = self.maze.enter(self.inventory, tile).expect("the way was open");
        }
    }
}
