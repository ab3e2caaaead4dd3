//! A maze as a graph of *places*, for questions in which the number of steps does not matter.
//!
//! A place is one locked cell (a door, a small door or a dungeon lord), or a whole connected area
//! of the cells between them. Every step can be walked back and picking a thing up never hurts, so
//! what a player can reach depends only on where they set out and which small doors they opened.

use super::Maze;
use super::cell::{Cell, SWORD, SmallSet};

/// The place of a wall.
const NOWHERE: u32 = u32::MAX;

pub(super) struct Places<'a> {
    pub maze: &'a Maze,
    place_of: Vec<u32>,
    /// A tile of each place.
    tiles: Vec<u32>,
    items: Vec<u16>,
    /// The place of each small key.
    small_keys: Vec<usize>,
    /// The neighbours of place `p` are `links[starts[p]..starts[p + 1]]`.
    starts: Vec<u32>,
    links: Vec<u32>,
}

/// What a player comes to by walking everywhere and opening no further small door.
pub(super) struct Reach {
    pub items: u16,
    pub small_keys: u32,
    /// The small doors that were seen and are shut.
    pub shut: SmallSet,
    /// Whether a dungeon lord can be entered.
    pub wins: bool,
}

impl<'a> Places<'a> {
    pub fn new(maze: &'a Maze) -> Self {
        let mut place_of = vec![NOWHERE; maze.cells.len()];
        let (mut tiles, mut items, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        for (first, &cell) in maze.cells.iter().enumerate() {
            if cell == Cell::Wall || place_of[first] != NOWHERE {
                continue;
            }
            let (place, mut found) = (tiles.len() as u32, 0);
            place_of[first] = place;
            stack.extend(cell.is_free().then_some(first as u32));
            while let Some(tile) = stack.pop() {
                found |= maze.cells[tile as usize].item();
                for next in maze.layout.neighbours(tile as usize) {
                    if maze.cells[next].is_free() && place_of[next] == NOWHERE {
                        place_of[next] = place;
                        stack.push(next as u32);
                    }
                }
            }
            tiles.push(first as u32);
            items.push(found);
        }
        let small_keys = maze.small_keys.iter().map(|&tile| place_of[tile] as usize).collect();
        let (starts, links) = link(maze, &place_of, tiles.len());
        Self { maze, place_of, tiles, items, small_keys, starts, links }
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    /// The place of a tile that is not a wall.
    pub fn of(&self, tile: usize) -> usize {
        self.place_of[tile] as usize
    }

    /// The only tile of a locked place, or some tile of an area.
    pub fn tile(&self, place: usize) -> usize {
        self.tiles[place] as usize
    }

    pub fn cell(&self, place: usize) -> Cell {
        self.maze.cells[self.tile(place)]
    }

    pub fn neighbours(&self, place: usize) -> impl Iterator<Item = usize> + '_ {
        let links = self.starts[place] as usize..self.starts[place + 1] as usize;
        self.links[links].iter().map(|&next| next as usize)
    }

    /// The tiles from which a game that begins on `start` can really set out. A locked start
    /// shuts behind the player, which makes the first step a choice.
    pub fn first_tiles(&self, start: usize) -> Vec<usize> {
        let free = |tile: &usize| self.maze.cells[*tile].is_free();
        if free(&start) {
            return vec![start];
        }
        self.maze.layout.neighbours(start).into_iter().filter(free).collect()
    }

    /// Walks everywhere from the tile `first_tile`, with just the small doors in `opened` open.
    pub fn reach(&self, first_tile: usize, opened: SmallSet) -> Reach {
        let mut seen = vec![false; self.len()];
        let mut stack = vec![self.of(first_tile)];
        seen[self.of(first_tile)] = true;
        let (mut items, mut shut, mut locked) = (0, 0, Vec::new());
        let mut lord = self.maze.cells[first_tile] == Cell::Lord;
        while let Some(place) = stack.pop() {
            if self.items[place] & !items != 0 {
                items |= self.items[place];
                stack.extend(locked.extract_if(.., |door| self.cell(*door).lock() & items != 0));
            }
            for next in self.neighbours(place) {
                if std::mem::replace(&mut seen[next], true) {
                    continue;
                }
                match self.cell(next) {
                    Cell::Lord => lord = true,
                    Cell::SmallDoor => match self.maze.small_door(self.tile(next)) {
                        door if opened & door == 0 => shut |= door,
                        _ => stack.push(next),
                    },
                    door if door.lock() & !items != 0 => locked.push(next),
                    _ => stack.push(next),
                }
            }
        }
        let small_keys = self.small_keys.iter().filter(|&&place| seen[place]).count() as u32;
        Reach { items, small_keys, shut, wins: lord && items & SWORD != 0 }
    }
}

/// Lists each place's neighbours. Two areas never touch, so every link has a locked end.
fn link(maze: &Maze, place_of: &[u32], places: usize) -> (Vec<u32>, Vec<u32>) {
    let links = || {
        let locks = maze.features.iter().map(|&tile| tile as usize);
        locks.filter(|&tile| !maze.cells[tile].is_free()).flat_map(|tile| {
            maze.layout.neighbours(tile).into_iter().flat_map(move |next| {
                let (here, there) = (place_of[tile], place_of[next]);
                let back = maze.cells[next].is_free().then_some((there, here));
                (there != NOWHERE).then_some((here, there)).into_iter().chain(back)
            })
        })
    };
    let mut starts = vec![0; places + 1];
    links().for_each(|(from, _)| starts[from as usize] += 1);
    for place in 0..places {
        starts[place + 1] += starts[place];
    }
    // Filling each list from its end leaves `starts` at the beginnings.
    let mut targets = vec![0; starts[places] as usize];
    for (from, to) in links() {
        starts[from as usize] -= 1;
        targets[starts[from as usize] as usize] = to;
    }
    (starts, targets)
}
