//! Dungeons of keys, doors, a sword and a lord: their rules, and the questions asked of them.
//!
//! [`Maze::enter`] is the one statement of what a step does. `search` counts steps over cells;
//! `softlock` and `reason` need no distances, and work on the much smaller graph of `places`.

mod cell;
mod places;
mod read;
mod reason;
mod search;
mod softlock;

pub use cell::Cell;
pub(crate) use read::unknown_cell;

use super::layout::{Layout, Pos};
use crate::{Diagnostic, Error, Result, Source};
use cell::{Inventory, LAST_COLOUR, SmallSet};
use places::Places;
use softlock::Game;
use std::cell::LazyCell;
use std::fmt;

/// Keeping track of an inventory costs about as much as this many states.
const LEAST_STATES_AN_INVENTORY: usize = 1024;

/// A dungeon. Entering a cell collects what is in it, and so does starting there.
///
/// ```
/// use ludolog::grid::{Maze, Pos, Route};
///
/// let maze = Maze::parse("s f dl")?;
/// let Route::Path(path) = maze.solve(Pos::new(1, 0))? else { panic!("there is a way") };
/// assert_eq!(path, [1, 0, 1, 2].map(|x| Pos::new(x, 0)));
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone)]
pub struct Maze {
    layout: Layout,
    /// By tile; the border is wall.
    cells: Vec<Cell>,
    /// The tiles that are neither floor nor wall, ascending like the next two.
    features: Vec<u32>,
    small_keys: Vec<usize>,
    small_doors: Vec<usize>,
    /// The items that some lock asks for. To carry any other would only multiply the states.
    useful: u16,
    max_states: u64,
    /// The text that it was read from, for pointing at a bad start.
    source: Option<Source>,
}

/// The answer of [`Maze::solve`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// A shortest path to a dungeon lord, both ends included.
    Path(Vec<Pos>),
    /// There is none. The text, which is for people, says what is out of reach and why.
    Blocked(String),
}

/// The answer of [`Maze::find_softlock`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// However the dungeon is played, it can still be won.
    Safe,
    /// It can be won, but not after this play.
    Softlock(Softlock),
    /// It cannot be won at all, for this reason.
    Blocked(String),
}

/// A way of playing that makes a solvable dungeon unsolvable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Softlock {
    /// Every cell walked, from the start. The last step is the one that loses the game.
    pub path: Vec<Pos>,
    /// The small doors opened on the way, in order. No soft-lock opens fewer.
    pub doors: Vec<Pos>,
}

impl Maze {
    /// How many states a search may take on, unless [`Maze::set_max_states`] says otherwise.
    pub const DEFAULT_MAX_STATES: u64 = 1 << 30;

    /// A maze of `cells`, given row by row.
    ///
    /// # Errors
    /// If the cells do not fill whole rows, a colour is over 8, a side is over
    /// [`MAX_SIDE`](super::MAX_SIDE), or there are over 128 small keys or small doors.
    pub fn new(width: u32, cells: &[Cell]) -> Result<Self> {
        if !cells.len().is_multiple_of(width as usize) {
            return Err(Error::input(format!("{} cells do not fill rows of {width}", cells.len())));
        }
        let layout = Layout::new(width.into(), cells.len() as i64 / i64::from(width.max(1)))?;
        let mut tiles = vec![Cell::Wall; layout.len()];
        for (range, row) in layout.rows().zip(cells.chunks(width as usize)) {
            tiles[range].copy_from_slice(row);
        }
        let features = (0..layout.len() as u32)
            .filter(|&tile| !matches!(tiles[tile as usize], Cell::Floor | Cell::Wall))
            .collect();
        let mut maze = Self {
            layout,
            cells: tiles,
            features,
            small_keys: Vec::new(),
            small_doors: Vec::new(),
            useful: 0,
            max_states: Self::DEFAULT_MAX_STATES,
            source: None,
        };
        for tile in maze.features.iter().map(|&tile| tile as usize) {
            match maze.cells[tile] {
                cell @ (Cell::Key(colour) | Cell::Door(colour)) if colour > LAST_COLOUR => {
                    let pos = layout.pos(tile);
                    return Err(Error::input(format!(
                        "`{cell}` at {pos} has a colour over {LAST_COLOUR}"
                    )));
                }
                Cell::SmallKey => maze.small_keys.push(tile),
                Cell::SmallDoor => maze.small_doors.push(tile),
                cell => maze.useful |= cell.lock(),
            }
        }
        for (name, count) in [("keys", maze.small_keys.len()), ("doors", maze.small_doors.len())] {
            let most = SmallSet::BITS as usize;
            if count > most {
                return Err(Error::limit(format!(
                    "{count} small {name} are over the limit of {most}"
                )));
            }
        }
        Ok(maze)
    }

    /// Reads a nested list such as `[[f, s], [w, dl]]`, or a row of cells on each line, separated
    /// by spaces, commas, semicolons or tabs.
    ///
    /// # Errors
    /// Every unknown cell and ragged row, with its place; and the limits of [`Maze::new`].
    pub fn parse(source: impl Into<Source>) -> Result<Self> {
        let source = source.into();
        Ok(Self { source: Some(source.clone()), ..read::maze(&source)? })
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.layout.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.layout.height
    }

    /// The cell at `pos`, if that is in the maze.
    pub fn cell(&self, pos: Pos) -> Option<Cell> {
        self.layout.tile(pos).map(|tile| self.cells[tile])
    }

    /// Bounds the time and memory of a search. A state takes about a byte.
    ///
    /// Each inventory that a search meets counts as one state for each cell (in
    /// [`Maze::find_softlock`], for each lock and each area between locks), and as 1,024 at least.
    pub fn set_max_states(&mut self, states: u64) {
        self.max_states = states;
    }

    /// A shortest way from `start` to a dungeon lord, or the reason why there is none.
    ///
    /// # Errors
    /// If `start` is outside the maze or in a wall, or the search needs too many states.
    pub fn solve(&self, start: Pos) -> Result<Route> {
        let start = self.start(start)?;
        // Whether there is any path is a far smaller question than which is shortest. A quick form
        // of it is worth asking first where many inventories could make a failing search long.
        let places = LazyCell::new(|| Places::new(self));
        let few = self.useful.count_ones() <= 2 && self.small_doors.is_empty();
        if few || places.reach(start, SmallSet::MAX).wins {
            match search::shortest(self, start) {
                Ok(Some(path)) => return Ok(Route::Path(path)),
                Err(limit) if Game::new(&places).solvable(start)? => return Err(limit),
                _ => {}
            }
        }
        Ok(Route::Blocked(reason::explain(&places, start)))
    }

    /// Finds a way of playing from `start` that makes the dungeon unsolvable, or proves that
    /// there is none.
    ///
    /// ```
    /// use ludolog::grid::{Maze, Pos, Verdict};
    ///
    /// let maze = Maze::parse("f sd sk s sd dl")?;
    /// let Verdict::Softlock(lock) = maze.find_softlock(Pos::new(2, 0))? else { panic!() };
    /// assert_eq!(lock.doors, [Pos::new(1, 0)]);
    /// # Ok::<(), ludolog::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Maze::solve`].
    pub fn find_softlock(&self, start: Pos) -> Result<Verdict> {
        let start = self.start(start)?;
        let places = Places::new(self);
        let mut game = Game::new(&places);
        if !game.solvable(start)? {
            return Ok(Verdict::Blocked(reason::explain(&places, start)));
        }
        Ok(game.softlock(start)?.map_or(Verdict::Safe, Verdict::Softlock))
    }

    fn start(&self, start: Pos) -> Result<usize> {
        let error = Error::input(match self.layout.tile(start) {
            Some(tile) if self.cells[tile] != Cell::Wall => return Ok(tile),
            Some(_) => format!("the start at {start} is in a wall"),
            None => self.layout.outside("the start", start),
        });
        let Some(source) = &self.source else { return Err(error) };
        let nearest = |at: i32, side: u32| at.clamp(0, side as i32 - 1) as usize;
        let (x, y) = (nearest(start.x, self.width()), nearest(start.y, self.height()));
        Err(error.at(source, read::place(source, y * self.width() as usize + x)))
    }

    /// What is in hand after stepping onto `tile`, if that step is allowed.
    fn enter(&self, mut inventory: Inventory, tile: usize) -> Option<Inventory> {
        match self.cells[tile] {
            Cell::Wall => None,
            Cell::SmallDoor => {
                let (door, spare) = (self.small_door(tile), inventory.spare());
                let open = inventory.opened & door != 0;
                inventory.opened |= door;
                (open || spare > 0).then_some(inventory)
            }
            cell => (cell.lock() & !inventory.items == 0).then(|| self.collect(inventory, tile)),
        }
    }

    /// What is in hand after picking up whatever lies on `tile`, if it can be of use.
    fn collect(&self, mut inventory: Inventory, tile: usize) -> Inventory {
        let cell = self.cells[tile];
        inventory.items |= cell.item() & self.useful;
        if cell == Cell::SmallKey
            && (inventory.found.count_ones() as usize) < self.small_doors.len()
        {
            inventory.found |= 1 << self.small_keys.partition_point(|&key| key < tile);
        }
        inventory
    }

    /// The set of just the small door on `tile`.
    fn small_door(&self, tile: usize) -> SmallSet {
        1 << self.small_doors.partition_point(|&door| door < tile)
    }

    /// The tiles of a cell other than floor or wall.
    fn find(&self, cell: Cell) -> impl Iterator<Item = usize> + '_ {
        let tiles = self.features.iter().map(|&tile| tile as usize);
        tiles.filter(move |&tile| self.cells[tile] == cell)
    }

    /// Fails if so many inventories, each with so many states, are over the limit.
    fn check_states(&self, inventories: usize, states: usize) -> Result<()> {
        if inventories as u64 * states.max(LEAST_STATES_AN_INVENTORY) as u64 <= self.max_states {
            return Ok(());
        }
        let message = format!("searching this maze passes the limit of {} states", self.max_states);
        let help = "raise it with `Maze::set_max_states`; a state takes a byte";
        Err(Diagnostic::error(message).limited_by("Maze::set_max_states").help_host(help).into())
    }
}

impl fmt::Debug for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { width, height, .. } = self.layout;
        f.debug_struct("Maze")
            .field("width", &width)
            .field("height", &height)
            .finish_non_exhaustive()
    }
}
