//! Says why a maze that cannot be won cannot be.
//!
//! It follows what is missing: the sword is behind a door, whose key is behind another door, and
//! so on, until something is absent, walled off or behind a door already named.

use super::cell::{Cell, SWORD, SmallSet};
use super::places::{Places, Reach};
use std::collections::VecDeque;

/// Why no game from the tile `start` is won. The caller knows that none is.
pub(super) fn explain(places: &Places, start: usize) -> String {
    let maze = places.maze;
    if maze.find(Cell::Lord).next().is_none() {
        return "the maze has no dungeon lord".into();
    }
    if maze.find(Cell::Sword).next().is_none() {
        return "the maze has no sword, without which the dungeon lord cannot be faced".into();
    }
    // First blame what no number of small keys would mend.
    let generous = places.reach(start, SmallSet::MAX);
    if !generous.wins {
        return chain(places, start, &generous, SmallSet::MAX);
    }
    let mut first_tiles = places.first_tiles(start);
    first_tiles.retain(|&first_tile| places.reach(first_tile, SmallSet::MAX).wins);
    if first_tiles.is_empty() {
        let (lock, pos) = (maze.cells[start].noun(), maze.layout.pos(start));
        return format!(
            "the start is on {lock} at {pos}, which cannot be entered again once it is left, \
             and no first step leads to both the sword and a dungeon lord"
        );
    }
    let frugal = first_tiles.iter().map(|&first_tile| (first_tile, places.reach(first_tile, 0)));
    let (first_tile, reach) =
        frugal.max_by_key(|(_, reach)| reach.small_keys).expect("one would win");
    let shortage = match (maze.small_keys.len(), reach.small_keys) {
        (0, _) => "the maze has no small key",
        (_, 0) => "no small key is within reach",
        _ => "the small keys run out, in whatever order they are spent",
    };
    format!("{}; {shortage}", chain(places, first_tile, &reach, 0))
}

/// Names each thing that is wanted and what keeps it out of `reach`, up to a root cause.
fn chain(places: &Places, first_tile: usize, reach: &Reach, opened: SmallSet) -> String {
    let maze = places.maze;
    let barriers = first_barriers(places, first_tile, reach, opened);
    let at = |tile: usize| format!("{} at {}", maze.cells[tile].noun(), maze.layout.pos(tile));
    let mut wanted = if reach.items & SWORD == 0 { Cell::Sword } else { Cell::Lord };
    let (mut clauses, mut named) = (Vec::new(), Vec::new());
    let last = loop {
        named.push(wanted);
        let nearest = maze.find(wanted).min_by_key(|&tile| barriers[places.of(tile)].cost);
        let Some(tile) = nearest else {
            break format!("the maze has no {}", wanted.noun().trim_start_matches("the "));
        };
        let Some(barrier) = barriers[places.of(tile)].first else {
            break format!("{} is walled off from the start", at(tile));
        };
        let barrier = places.tile(barrier as usize);
        match maze.cells[barrier] {
            Cell::Door(colour) if wanted == Cell::Key(colour) => {
                break format!(
                    "{} is behind its own door at {}",
                    at(tile),
                    maze.layout.pos(barrier)
                );
            }
            Cell::Door(colour) if !named.contains(&Cell::Key(colour)) => wanted = Cell::Key(colour),
            Cell::Lord => {
                break format!("{} is behind {}, who cannot be passed", at(tile), at(barrier));
            }
            _ => break format!("{} is behind {}", at(tile), at(barrier)),
        }
        clauses.push(format!("{} is behind {}", at(tile), at(barrier)));
    };
    clauses.push(last);
    clauses.join("; ")
}

/// The way to a place that passes the fewest shut locks.
#[derive(Clone, Copy)]
struct Way {
    cost: u32,
    /// The first shut lock on it, not counting the place itself.
    first: Option<u32>,
}

/// The best way to each place. One past a dungeon lord is the last resort, since no key helps.
fn first_barriers(places: &Places, first_tile: usize, reach: &Reach, opened: SmallSet) -> Vec<Way> {
    let origin = places.of(first_tile);
    let shut = |place: usize| match places.cell(place) {
        _ if place == origin => false,
        Cell::Lord => true,
        Cell::SmallDoor => opened == 0,
        cell => cell.lock() & !reach.items != 0,
    };
    let mut ways = vec![Way { cost: u32::MAX, first: None }; places.len()];
    ways[origin].cost = 0;
    let (mut queue, mut lords) = (VecDeque::from([origin]), VecDeque::new());
    while let Some(place) = queue.pop_front().or_else(|| lords.pop_front()) {
        let Way { mut cost, mut first } = ways[place];
        if shut(place) && places.cell(place) == Cell::Lord {
            (cost, first) = (cost.max(places.len() as u32) + 1, Some(place as u32));
        } else if shut(place) {
            (cost, first) = (cost + 1, first.or(Some(place as u32)));
        }
        for next in places.neighbours(place) {
            if ways[next].cost == u32::MAX {
                ways[next] = Way { cost, first };
                match places.cell(next) {
                    Cell::Lord => lords.push_back(next),
                    _ if shut(next) => queue.push_back(next),
                    _ => queue.push_front(next),
                }
            }
        }
    }
    ways
}
