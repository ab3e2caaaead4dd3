//! Paths and soft-locks, against exhaustive play of one step at a time.

use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::grid::{Cell, Maze, Pos, Route, Verdict};
use pathfinding::prelude::{bfs, bfs_reach};
use std::collections::{HashMap, HashSet};

pub const EXAMPLE: &str =
    "[[f, f, f, f, f], [w, w, k, w, f], [dl, w, w, w, f], [f, w, s, w, f], [f, f, f, d, f]]";

pub const EXAMPLE_PATH: &str = "[[0,0],[1,0],[2,0],[2,1],[2,0],[3,0],[4,0],[4,1],[4,2],[4,3],\
                                [4,4],[3,4],[2,4],[2,3],[2,4],[1,4],[0,4],[0,3],[0,2]]";

/// A game in a maze of at most 64 cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game {
    at: Pos,
    /// A bit for each cell whose item was taken or whose small door was opened.
    used: u64,
    pub won: bool,
}

impl Game {
    fn start(maze: &Maze, at: Pos) -> Self {
        let item = matches!(maze.cell(at), Some(Cell::Key(_) | Cell::SmallKey | Cell::Sword));
        Self { at, used: u64::from(item) << (at.y * 8 + at.x), won: false }
    }

    fn count(self, maze: &Maze, cell: Cell) -> usize {
        let mut used = self.used;
        let bits = std::iter::from_fn(|| {
            let bit = used.checked_ilog2()?;
            used ^= 1 << bit;
            Some(bit as i32)
        });
        bits.filter(|bit| maze.cell(Pos::new(bit % 8, bit / 8)) == Some(cell)).count()
    }

    fn step(self, maze: &Maze, to: Pos) -> Option<Self> {
        let cell = maze.cell(to).filter(|_| !self.won && self.at.neighbours().contains(&to))?;
        let (count, bit) = (|cell| self.count(maze, cell), 1 << (to.y * 8 + to.x));
        let (allowed, mark) = match cell {
            Cell::Wall => (false, 0),
            Cell::Floor => (true, 0),
            Cell::Door(colour) => (count(Cell::Key(colour)) > 0, 0),
            Cell::Lord => (count(Cell::Sword) > 0, 0),
            Cell::SmallDoor => (self.used & bit != 0 || count(Cell::SmallKey) > count(cell), bit),
            _ => (true, bit),
        };
        allowed.then_some(Self { at: to, used: self.used | mark, won: cell == Cell::Lord })
    }

    fn next(self, maze: &Maze) -> Vec<Self> {
        self.at.neighbours().into_iter().filter_map(|to| self.step(maze, to)).collect()
    }

    /// The game at the end of a path, all of whose steps must be legal.
    pub fn replay(maze: &Maze, path: &[Pos]) -> Self {
        let step = |game: Self, &to| game.step(maze, to).expect("a legal step");
        path[1..].iter().fold(Self::start(maze, path[0]), step)
    }
}

/// A small dungeon, with some of `things`, and a start that is in no wall.
pub fn dungeon(rng: &mut Rng, things: &str) -> (Maze, String, Pos) {
    let (width, height) = (rng.usize(2..=7), rng.usize(1..=4));
    let mut cells = vec!["s", "dl"];
    cells.extend(things.split(' ').filter(|_| rng.u8(..3) > 0));
    cells.resize_with(width * height, || if rng.u8(..3) == 0 { "w" } else { "f" });
    rng.shuffle(&mut cells);
    let open: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != "w").collect();
    let start = rng.choice(open).unwrap();
    let rows: Vec<_> = cells.chunks(width).map(|row| format!("[{}]", row.join(", "))).collect();
    let text = format!("[{}]", rows.join(",\n "));
    (Maze::parse(&*text).unwrap(), text, Pos::new((start % width) as i32, (start / width) as i32))
}

pub const MIXES: [&str; 4] =
    ["k d d d", "k1 d1 k2 d2 d1 k d k8 d8 d3", "sk sd sd sk sd sd", "sk sd k d sd sk sd dl s sk"];

#[test]
fn the_example_takes_its_19_rooms() {
    let Route::Path(path) = Maze::parse(EXAMPLE).unwrap().solve(Pos::new(0, 0)).unwrap() else {
        panic!()
    };
    let pairs: Vec<_> = path.iter().map(|pos| [pos.x, pos.y]).collect();
    assert_eq!((pairs.len(), serde_json::to_string(&pairs).unwrap().as_str()), (19, EXAMPLE_PATH));
}

#[test]
fn the_path_is_the_first_shortest_of_plain_search() {
    let (mut rng, mut solved) = (Rng::with_seed(3), 0);
    for round in 0..2000 {
        let (maze, text, start) = dungeon(&mut rng, MIXES[round % 4]);
        let plain = bfs(&Game::start(&maze, start), |game| game.next(&maze), |game| game.won);
        let plain = plain.map(|games| games.iter().map(|game| game.at).collect::<Vec<_>>());
        match maze.solve(start).unwrap() {
            Route::Path(path) => {
                assert_eq!(Some(path), plain, "from {start} in\n{text}");
                solved += 1;
            }
            Route::Blocked(reason) => assert_eq!(None, plain, "{reason} from {start} in\n{text}"),
        }
    }
    assert!((600..1400).contains(&solved), "{solved}");
}

/// Every game that can come about, split into those that can still be won and the rest.
fn exhaust(maze: &Maze, start: Pos) -> (HashSet<Game>, Vec<Game>) {
    let mut games: Vec<_> = bfs_reach(Game::start(maze, start), |game| game.next(maze)).collect();
    let mut before: HashMap<_, Vec<_>> = HashMap::new();
    for &game in &games {
        game.next(maze).into_iter().for_each(|next| before.entry(next).or_default().push(game));
    }
    let mut stack: Vec<_> = games.iter().copied().filter(|game| game.won).collect();
    let mut winnable = HashSet::new();
    while let Some(game) = stack.pop() {
        winnable.insert(game);
        stack.extend(before.remove(&game).unwrap_or_default());
    }
    games.retain(|game| !winnable.contains(game));
    (winnable, games)
}

#[test]
fn softlocks_agree_with_exhaustive_play_and_replay() {
    let (mut rng, mut safe, mut by_doors) = (Rng::with_seed(4), 0, [0; 8]);
    for round in 0..1500 {
        let (maze, text, start) = dungeon(&mut rng, MIXES[[0, 2, 2, 2, 3][round % 5]]);
        let (winnable, lost) = exhaust(&maze, start);
        let context = format!("from {start} in\n{text}");
        match maze.find_softlock(start).unwrap() {
            Verdict::Blocked(_) => assert!(winnable.is_empty(), "{context}"),
            Verdict::Safe => {
                assert!(lost.is_empty(), "{context}");
                safe += 1;
            }
            Verdict::Softlock(lock) => {
                let (end, last) = (Game::replay(&maze, &lock.path), lock.path.len() - 1);
                assert!(lock.path[0] == start && lost.contains(&end), "{context}");
                assert!(winnable.contains(&Game::replay(&maze, &lock.path[..last])), "{context}");
                let opened = |game: &Game| game.count(&maze, Cell::SmallDoor);
                assert_eq!(opened(&end), lock.doors.len(), "{context}");
                assert_eq!(lost.iter().map(opened).min(), Some(lock.doors.len()), "{context}");
                by_doors[lock.doors.len()] += 1;
            }
        }
    }
    assert!(safe > 200 && by_doors[..3].iter().all(|&count| count >= 5), "{safe} {by_doors:?}");
}

#[test]
fn the_reason_follows_what_is_missing_to_its_cause() {
    for (text, x, reason) in [
        ("f s", 0, "the maze has no dungeon lord"),
        ("f dl", 0, "the maze has no sword, without which the dungeon lord cannot be faced"),
        ("s w dl", 0, "the dungeon lord at (2, 0) is walled off from the start"),
        (
            "f dl s",
            0,
            "the sword at (2, 0) is behind the dungeon lord at (1, 0), who cannot be passed",
        ),
        (
            "s d dl",
            0,
            "the dungeon lord at (2, 0) is behind the door at (1, 0); the maze has no key",
        ),
        (
            "k d2 s dl",
            0,
            "the sword at (2, 0) is behind the door d2 at (1, 0); the maze has no key k2",
        ),
        (
            "f d k s dl",
            0,
            "the sword at (3, 0) is behind the door at (1, 0); the key at (2, 0) is behind its own door at (1, 0)",
        ),
        (
            "k1 d2 s d1 k2 dl",
            2,
            "the dungeon lord at (5, 0) is behind the door d1 at (3, 0); the key k1 at (0, 0) is behind the door d2 at (1, 0); the key k2 at (4, 0) is behind the door d1 at (3, 0)",
        ),
        (
            "s sd sk dl",
            0,
            "the dungeon lord at (3, 0) is behind the small door at (1, 0); no small key is within reach",
        ),
        (
            "sk sd s sd dl",
            0,
            "the sword at (2, 0) is behind the small door at (1, 0); the small keys run out, in whatever order they are spent",
        ),
        (
            "s d f dl",
            1,
            "the start is on the door at (1, 0), which cannot be entered again once it is left, and no first step leads to both the sword and a dungeon lord",
        ),
    ] {
        let route = Maze::parse(text).unwrap().solve(Pos::new(x, 0)).unwrap();
        assert_eq!(route, Route::Blocked(reason.into()), "{text}");
    }
}

/// A corridor of small keys, with a small door on a cupboard below every other one.
fn cupboards(keys: usize, end: &str) -> Maze {
    let text = format!("{}{end}\n{}w w", "sk f f f ".repeat(keys), "sd w sd w ".repeat(keys));
    Maze::parse(text).unwrap()
}

#[test]
fn searches_stop_at_the_limit_on_states() {
    let start = Pos::new(0, 0);
    let mut maze = cupboards(10, "s dl");
    maze.set_max_states(10_000);
    let error = maze.solve(start).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("the limit of 10000 states"), "{error}");
    assert_eq!(maze.find_softlock(start).unwrap(), Verdict::Safe);
}

#[test]
fn a_hopeless_maze_gets_its_reason_however_many_ways_there_are_to_play() {
    let maze = cupboards(30, "s w");
    let reason = "the maze has no dungeon lord";
    assert_eq!(maze.find_softlock(Pos::new(0, 0)).unwrap(), Verdict::Blocked(reason.into()));
    assert_eq!(maze.solve(Pos::new(0, 0)).unwrap(), Route::Blocked(reason.into()));
}

#[test]
fn there_are_128_small_doors_at_most() {
    let corridor = |doors| Maze::parse(format!("{}s dl", "sk sd ".repeat(doors)));
    let maze = corridor(128).unwrap();
    assert!(matches!(maze.solve(Pos::new(0, 0)).unwrap(), Route::Path(path) if path.len() == 258));
    assert_eq!(maze.find_softlock(Pos::new(0, 0)).unwrap(), Verdict::Safe);
    assert_eq!(corridor(129).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn cells_must_fill_rows_and_have_real_colours() {
    for (width, cells) in [(2, &[Cell::Floor; 3][..]), (0, &[]), (1, &[]), (1, &[Cell::Door(200)])]
    {
        assert_eq!(Maze::new(width, cells).unwrap_err().kind(), ErrorKind::Input);
    }
}
