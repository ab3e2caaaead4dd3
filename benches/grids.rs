//! Compares the distance field and the maze solver with peers, and times a tick as rooms grow.

mod common;

use bracket_pathfinding::prelude::{BaseMap, DijkstraMap, SmallVec};
use common::{Options, best_cpu, crate_version, figure, table};
use fastrand::Rng;
use ludolog::grid::{Cell, Chase, Field, Maze, Pos, Route};
use pathfinding::prelude::{bfs, bfs_reach, dijkstra_all};
use std::hint::black_box;

fn main() {
    let options = Options::from_args();
    let peers = ["bracket-pathfinding", "pathfinding"].map(crate_version).join(" and ");
    let mut page = format!("Peers: {peers}.\n\n");
    let cases = [("field", fields as fn(bool) -> String), ("tick", ticks), ("maze", mazes)];
    for (_, case) in cases.iter().filter(|(name, _)| options.wants(name)) {
        page += &(case(options.small) + "\n");
    }
    options.publish("grids", &page);
}

/// The least processor seconds of one call, in batches of 2 ms or more, over about half a second.
fn time<T>(small: bool, mut work: impl FnMut() -> T) -> f64 {
    let once = best_cpu(2, &mut work).0.max(1e-6);
    if small {
        return once;
    }
    let batch = (2e-3 / once).ceil();
    let run = || (0..batch as usize).for_each(|_| drop(black_box(work())));
    best_cpu(((0.5 / (once * batch)) as usize).max(5), run).0 / batch
}

fn against(ours: f64, theirs: f64, unit: f64) -> String {
    format!("{} ({}×)", figure(theirs * unit), figure(theirs / ours))
}

/// A square as the peers get it: a flat array with a border, so they test no coordinates either.
struct Square {
    side: usize,
    cells: Vec<Cell>,
}

impl Square {
    fn new(side: usize, mut cell: impl FnMut(Pos) -> Cell) -> Self {
        let mut square = Self { side, cells: vec![Cell::Wall; (side + 2) * (side + 2)] };
        for pos in square.positions() {
            square.set(pos, cell(pos));
        }
        square
    }

    /// A fifth of the tiles are walls, and none of those near `clear`.
    fn scattered(side: usize, clear: &[Pos]) -> Self {
        let mut rng = Rng::with_seed(1);
        Self::new(side, |pos| {
            let near = clear.iter().any(|at| (at.x - pos.x).abs().max((at.y - pos.y).abs()) <= 2);
            if rng.u8(..5) == 0 && !near { Cell::Wall } else { Cell::Floor }
        })
    }

    fn positions(&self) -> impl Iterator<Item = Pos> + use<> {
        let side = self.side as i32;
        (0..side).flat_map(move |y| (0..side).map(move |x| Pos::new(x, y)))
    }

    fn tile(&self, pos: Pos) -> u32 {
        ((pos.y + 1) * (self.side as i32 + 2) + pos.x + 1) as u32
    }

    fn get(&self, pos: Pos) -> Cell {
        self.cells[self.tile(pos) as usize]
    }

    fn set(&mut self, pos: Pos, cell: Cell) {
        let tile = self.tile(pos);
        self.cells[tile as usize] = cell;
    }

    fn exits(&self, tile: u32) -> impl Iterator<Item = u32> + '_ {
        let stride = self.side as u32 + 2;
        let around = [tile + 1, tile - 1, tile + stride, tile - stride];
        around.into_iter().filter(|&next| self.cells[next as usize] != Cell::Wall)
    }

    fn field(&self) -> Field {
        let mut field = Field::new(self.side as u32, self.side as u32).unwrap();
        for pos in self.positions() {
            field.set_obstacle(pos, self.get(pos) == Cell::Wall).unwrap();
        }
        field
    }
}

impl BaseMap for Square {
    fn get_available_exits(&self, tile: usize) -> SmallVec<[(usize, f32); 10]> {
        let mut exits = SmallVec::new();
        self.exits(tile as u32).for_each(|next| exits.push((next as usize, 1.0)));
        exits
    }
}

fn fields(small: bool) -> String {
    let row = |&side: &usize| {
        let source = Pos::new(side as i32 / 2, side as i32 / 2);
        let square = Square::scattered(side, &[source]);
        let first = square.tile(source);

        let mut field = square.field();
        let ours = time(small, || field.spread(&[source], None).unwrap());

        let mut map = DijkstraMap::new_empty(side + 2, side + 2, f32::MAX);
        let bracket = time(small, || {
            DijkstraMap::clear(&mut map);
            map.map[first as usize] = 0.0;
            DijkstraMap::build(&mut map, &[first as usize], &square);
        });

        let all = || dijkstra_all(&first, |&tile| square.exits(tile).map(|next| (next, 1u32)));
        let dijkstra = time(small, all);

        // `bfs_reach` gives no distances, so its callback keeps them.
        let mut steps = vec![u32::MAX; square.cells.len()];
        let reach = time(small, || {
            steps.fill(u32::MAX);
            steps[first as usize] = 0;
            let successors = |&tile: &u32| {
                let further = steps[tile as usize] + 1;
                for next in square.exits(tile) {
                    steps[next as usize] = further.min(steps[next as usize]);
                }
                square.exits(tile)
            };
            bfs_reach(first, successors).count()
        });

        let costs = all();
        assert!(costs.len() > side * side / 2, "the source is not walled in");
        for pos in square.positions() {
            let (tile, distance) = (square.tile(pos) as usize, field.distance(pos));
            assert_eq!(distance.map_or(f32::MAX, |steps| steps as f32), map.map[tile]);
            assert_eq!(distance.unwrap_or(u32::MAX), steps[tile]);
            assert_eq!(
                distance.filter(|&steps| steps > 0),
                costs.get(&(tile as u32)).map(|to| to.1)
            );
        }
        let peers = [bracket, dijkstra, reach].map(|theirs| against(ours, theirs, 1e6));
        [format!("{side} × {side}"), figure(ours * 1e6)].into_iter().chain(peers).collect()
    };
    let sides: &[usize] = if small { &[16, 64] } else { &[64, 256, 1024] };
    let header = [
        "Distance field, µs",
        "ludolog",
        "bracket-pathfinding",
        "pathfinding `dijkstra_all`",
        "pathfinding `bfs_reach`",
    ];
    table(&header, &sides.iter().map(row).collect::<Vec<_>>())
}

/// The same 64 × 64 scene in the middle of ever larger rooms.
fn ticks(small: bool) -> String {
    const SCENE: usize = 64;
    const CASES: [(u32, usize); 4] = [(8, 10), (8, 1000), (30, 10), (30, 1000)];
    let player = Pos::new(32, 32);
    let scene = Square::scattered(SCENE, &[player]);
    let mut free: Vec<_> =
        scene.positions().filter(|&pos| scene.get(pos) == Cell::Floor && pos != player).collect();
    Rng::with_seed(2).shuffle(&mut free);
    let mut answers = [const { None }; CASES.len()];
    let row = |&side: &usize| {
        let margin = (side - SCENE) as i32 / 2;
        let shift = |pos: Pos| Pos::new(pos.x + margin, pos.y + margin);
        let mut field = Square::scattered(side, &[]).field();
        for pos in scene.positions() {
            field.set_obstacle(shift(pos), scene.get(pos) == Cell::Wall).unwrap();
        }
        let mut chase = Chase::new(field);
        let cells = CASES.iter().zip(&mut answers).map(|(&(visibility, count), answer)| {
            let enemies: Vec<_> = free[..count].iter().copied().map(shift).collect();
            let mut tick = || chase.tick(shift(player), Some(visibility), &enemies).unwrap().len();
            let seconds = time(small, &mut tick);
            assert_eq!(tick(), *answer.get_or_insert(tick()), "the room's size changes no move");
            figure(seconds * 1e6)
        });
        std::iter::once(format!("{side} × {side}")).chain(cells).collect()
    };
    let sides: &[usize] = if small { &[64, 128] } else { &[64, 256, 1024, 4096] };
    let rows: Vec<_> = sides.iter().map(row).collect();
    let cases =
        CASES.map(|(visibility, count)| format!("Visibility {visibility}, {count} enemies"));
    let header: Vec<_> =
        ["One tick, µs"].into_iter().chain(cases.iter().map(String::as_str)).collect();
    table(&header, &rows)
}

/// Scattered walls, and a wall down the middle with one door. Each thing lies far from the last.
fn cavern(side: usize) -> Square {
    let (last, half) = (side as i32 - 1, side as i32 / 2);
    let things = [
        (Pos::new(0, 0), Cell::Floor),
        (Pos::new(0, last), Cell::Key(0)),
        (Pos::new(half, 2), Cell::Door(0)),
        (Pos::new(last, last), Cell::Sword),
        (Pos::new(4, 0), Cell::Lord),
    ];
    let mut square = Square::scattered(side, &things.map(|(pos, _)| pos));
    (0..=last).for_each(|y| square.set(Pos::new(half, y), Cell::Wall));
    things.into_iter().for_each(|(pos, cell)| square.set(pos, cell));
    square
}

/// Corridors dug depth first, with one way between any two cells.
fn labyrinth(side: usize) -> Square {
    let (mut square, mut rng) = (Square::new(side, |_| Cell::Wall), Rng::with_seed(3));
    let (mut trail, mut dead_ends, mut digging) = (vec![Pos::new(0, 0)], Vec::new(), true);
    square.set(trail[0], Cell::Floor);
    while let Some(&here) = trail.last() {
        let inside = |at: i32| (0..side as i32).contains(&at);
        let ways =
            here.neighbours().map(|gap| (gap, Pos::new(2 * gap.x - here.x, 2 * gap.y - here.y)));
        let undug =
            |(_, to): &(Pos, Pos)| inside(to.x) && inside(to.y) && square.get(*to) == Cell::Wall;
        let way = rng.choice(ways.into_iter().filter(undug).collect::<Vec<_>>());
        if let Some((gap, to)) = way {
            square.set(gap, Cell::Floor);
            square.set(to, Cell::Floor);
            trail.push(to);
        } else {
            dead_ends.extend(digging.then_some((trail.len(), here)));
            trail.pop();
        }
        digging = way.is_some();
    }
    dead_ends.sort_unstable();
    let [key, sword, lord] =
        [1, 4, 2].map(|quarters| dead_ends[(dead_ends.len() - 1) * quarters / 4].1);
    let door = sword.neighbours().into_iter().find(|&pos| square.get(pos) == Cell::Floor).unwrap();
    for (pos, cell) in
        [(key, Cell::Key(0)), (door, Cell::Door(0)), (sword, Cell::Sword), (lord, Cell::Lord)]
    {
        square.set(pos, cell);
    }
    square
}

fn mazes(small: bool) -> String {
    const KEY: u32 = 1 << 30;
    const SWORD: u32 = 1 << 31;
    const TILE: u32 = KEY - 1;
    let side = if small { 40 } else { 1000 };
    let row = |(name, square): (&str, Square)| {
        let start = Pos::new(0, 0);
        let cells: Vec<_> = square.positions().map(|pos| square.get(pos)).collect();
        let maze = Maze::new(side as u32, &cells).unwrap();
        let (ours, route) = best_cpu(9, || maze.solve(start).unwrap());

        // The peer's state is one word: the tile, with a bit for the key and one for the sword.
        let cells = &square.cells;
        let successors = |&state: &u32| {
            square.exits(state & TILE).filter_map(move |next| {
                let carried = next | state & !TILE;
                match cells[next as usize] {
                    Cell::Key(_) => Some(carried | KEY),
                    Cell::Sword => Some(carried | SWORD),
                    Cell::Door(_) if state & KEY == 0 => None,
                    Cell::Lord if state & SWORD == 0 => None,
                    _ => Some(carried),
                }
            })
        };
        let won = |&state: &u32| cells[(state & TILE) as usize] == Cell::Lord;
        let (theirs, states) = best_cpu(9, || bfs(&square.tile(start), successors, won).unwrap());

        let Route::Path(path) = route else { panic!("the maze has a path: {route:?}") };
        assert!(
            path.iter().map(|&pos| square.tile(pos)).eq(states.iter().map(|state| state & TILE))
        );
        let steps = (path.len() - 1).to_string();
        vec![name.to_owned(), steps, figure(ours * 1e3), against(ours, theirs, 1e3)]
    };
    let rows = [("Cavern", cavern(side)), ("Labyrinth", labyrinth(side))].map(row);
    table(
        &[&format!("Maze of {side} × {side}, ms"), "Steps", "ludolog", "pathfinding `bfs`"],
        &rows,
    )
}
