//! Rooms and mazes as people write them, and each mistake with its place.

use crate::chase::tiles;
use crate::common::repo;
use fastrand::Rng;
use ludolog::grid::{Maze, Pos, Room};
use ludolog::{Error, ErrorKind, Source};

/// Each diagnostic as `LINE:COLUMN MESSAGE`.
fn listed(error: Error) -> String {
    let line = |mistake: &ludolog::Diagnostic| {
        let (_, line, column) = mistake.place().expect("every mistake has a place");
        format!("{line}:{column} {}", mistake.message())
    };
    error.diagnostics().iter().map(line).collect::<Vec<_>>().join(" | ")
}

#[test]
fn three_notations_give_one_room() {
    for (file, ids, sight) in [
        ("pl", ["rat", "bat"], Some(9)),
        ("ron", ["rat", "bat"], Some(9)),
        ("txt", ["r", "b"], None),
    ] {
        let room = Room::parse(Source::read(repo(&format!("examples/data/room.{file}"))).unwrap())
            .unwrap();
        let walls: Vec<_> = tiles(&room.field).filter(|&pos| !room.field.is_floor(pos)).collect();
        assert_eq!((room.field.width(), room.field.height()), (9, 4));
        assert_eq!(walls, [0, 1, 3].map(|y| Pos::new(3, y)));
        assert_eq!((room.player, room.visibility), (Pos::new(1, 1), sight));
        assert_eq!(room.enemies, [Pos::new(5, 1), Pos::new(5, 3)]);
        assert_eq!(room.ids, ids);
    }
}

#[test]
fn rooms_may_be_written_loosely() {
    for text in [
        ":- dynamic enemy/2.\nenemy(g1, pos(2, 0)). enemy('g2', pos(0, 1)). player(pos(0, 0)). grid_size(3, 2).",
        "% two goblins (small)\n\n  @ . g \n  g . .",
        "#![enable(implicit_some)] Room(player: (x: 0, y: 0), grid_size: (3, 2), visibility: None,
         enemies: [(id: \"g1\", pos: (2, 0)), (pos: (0, 1), id: \"g2\")])",
    ] {
        let room = Room::parse(text).unwrap();
        assert_eq!(room.ids, ["g1", "g2"]);
        assert_eq!(room.enemies, [Pos::new(2, 0), Pos::new(0, 1)]);
    }
}

#[test]
fn each_mistake_in_a_room_has_its_place() {
    let outside = "is outside the grid, which runs from (0, 0) to (2, 2)";
    for (facts, expected) in [
        ("", "1:1 this room has no player".to_owned()),
        ("player(pos(3, 0)).", format!("2:8 the player at (3, 0) {outside}")),
        (
            "player(pos(0, 0)). obstacle(pos(0, -1)).",
            format!("2:29 the obstacle at (0, -1) {outside}"),
        ),
        ("player(pos(0, 0)). enemy(a, pos(0, 3)).", format!("2:29 `a` at (0, 3) {outside}")),
        ("player(pos(0, 9999999999)).", "2:1 (0, 9999999999) is outside the grid".into()),
        (
            "player(pos(0, 0)). obstacle(pos(0, 0)).",
            "2:8 the player at (0, 0) is on an obstacle".into(),
        ),
        (
            "player(pos(0, 0)). enemy(a, pos(1, 0)). obstacle(pos(1, 0)).",
            "2:29 `a` at (1, 0) is on an obstacle".into(),
        ),
        (
            "player(pos(0, 0)). enemy(a, pos(0, 0)).",
            "2:29 `a` and the player are both at (0, 0)".into(),
        ),
        (
            "player(pos(0, 0)). enemy(a, pos(1, 0)).\nenemy(a, pos(2, 0)).\nenemy(b, pos(2, 0)).",
            "3:7 the id `a` is already used on line 2 | 4:10 `b` and `a` are both at (2, 0)".into(),
        ),
        (
            "player(pos(0, 0)). player(pos(1, 1)).",
            "2:27 this room already has a player, on line 2".into(),
        ),
        ("player(pos(0, 0), -1).", "2:19 the visibility is -1, but cannot be below 0".into()),
        (
            "player(pos(0, a)). obstacel(pos(1, 1)).",
            "2:15 expected a whole number | 2:20 a room has no fact `obstacel/1`".into(),
        ),
    ] {
        assert_eq!(
            listed(Room::parse(format!("grid_size(3, 3).\n{facts}")).unwrap_err()),
            expected
        );
    }
    for (text, expected) in [
        ("", "1:1 this room is empty"),
        ("player(pos(0, 0)).", "1:1 this room has no size"),
        ("..r", "1:1 this room has no player"),
        ("@.@", "1:3 this room already has a player, on line 1"),
        (
            "@.?\n..\n...",
            "1:3 `?` means nothing in a picture of a room | 2:1 row 1 has 2 cells, but row 0 has 3",
        ),
        ("#####\n#@ r#", "2:3 a space in a picture could be floor or only spacing"),
        (
            "(grid_size: (2, 2), player: (0, 0),\n obstacles: [(0, 0), 7])",
            "1:29 the player at (0, 0) is on an obstacle | 2:22 expected two whole numbers, such as `(1, 2)`",
        ),
    ] {
        assert_eq!(listed(Room::parse(text).unwrap_err()), expected);
    }
}

#[test]
fn mazes_may_be_written_loosely() {
    for text in [
        "[[f, k1], [s, dl]]",
        "% [a comment]\nmaze([\n  [f, k1], /* one */\n  ['s', dl],\n]).",
        "{\"maze\": [[\"f\", \"k1\"], [\"s\", \"dl\"]]}",
        "[f, k1]\n[s, dl]",
        "f k1\n\n  S   DL  ",
        "sep=;\n;;;\n;\"f\";k1;\n;s;dl;\n",
        "The first level,,\n,,\n,f,k1\n,s,dl",
        "f\tk1\r\ns\tdl\r\n",
        "f, k1 // the entrance\ns, dl",
    ] {
        let maze = Maze::parse(text).unwrap();
        let cells = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(x, y)| maze.cell(Pos::new(x, y)).unwrap().to_string());
        assert_eq!((maze.width(), maze.height(), cells.join(" ").as_str()), (2, 2, "f k1 s dl"));
    }
}

#[test]
fn each_mistake_in_a_maze_has_its_place() {
    for (text, expected) in [
        ("", "1:1 this maze has no cells"),
        ("[[]]", "1:1 this maze has no cells"),
        ("f\nf f\nf f", "1:1 row 0 has 1 cell, but row 1 has 2"),
        ("[[f, f],\n [f]]", "2:2 row 1 has 1 cell, but row 0 has 2"),
        ("f x\nk9 f", "1:3 `x` at (1, 0) is not a cell | 2:1 `k9` at (0, 1) is not a cell"),
        ("f,,f\nf,f,", "1:4 there is an empty cell before this one"),
        (",f,f\nf,f,", "2:1 this row starts further left than the first"),
        ("x x\nf f", "1:1 nothing in this row is a cell"),
        ("[[f, f]", "1:1 this `[` is never closed"),
        ("[[f, f, [f, f]]", "1:9 a row holds cells, not lists; is a `]` missing?"),
        ("[[f], f, [f]]", "1:7 this is outside every row"),
        ("[[f]] [[f]]", "1:7 the maze has already ended"),
    ] {
        assert_eq!(listed(Maze::parse(text).unwrap_err()), expected, "{text}");
    }
    let maze = Maze::parse("f f\nf w").unwrap();
    let refusal = |x, y| listed(maze.solve(Pos::new(x, y)).unwrap_err());
    assert_eq!(refusal(1, 1), "2:3 the start at (1, 1) is in a wall");
    assert_eq!(
        refusal(2, 0),
        "1:3 the start at (2, 0) is outside the grid, which runs from (0, 0) to (1, 1)"
    );
}

#[test]
fn files_over_the_size_limit_are_refused() {
    let mazes = ["f ", "f\n"].map(|cell| Maze::parse(cell.repeat(4097)).unwrap_err());
    let rooms = [".".repeat(4097), ".\n".repeat(4097), "grid_size(4097, 1).".into()];
    for error in mazes.into_iter().chain(rooms.map(|text| Room::parse(text).unwrap_err())) {
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(listed(error).contains("limit of 4096"));
    }
    assert_eq!(Maze::parse("f ".repeat(4096)).unwrap().width(), 4096);
    assert_eq!(Maze::parse("f x\n".repeat(4000)).unwrap_err().diagnostics().len(), 100);
}

#[test]
fn damaged_files_load_or_fail_with_a_place() {
    let (mut rng, marks) =
        (Rng::with_seed(5), "[](),.:;%/*\"'\n\t -9#@éfw".chars().collect::<Vec<_>>());
    let mut loaded = 0;
    for file in ["room.pl", "room.ron", "room.txt", "maze.txt"] {
        let sample = std::fs::read_to_string(repo("examples/data").join(file)).unwrap();
        for _ in 0..400 {
            let mut text: Vec<char> = sample.chars().collect();
            for _ in 0..rng.u8(1..4) {
                let at = rng.usize(..text.len());
                text.splice(
                    at..at + rng.usize(..2),
                    rng.bool().then(|| marks[rng.usize(..marks.len())]),
                );
            }
            let text = String::from_iter(text);
            for outcome in [Room::parse(&*text).map(drop), Maze::parse(&*text).map(drop)] {
                loaded += usize::from(outcome.map_err(listed).is_ok());
            }
        }
    }
    assert!(loaded > 100, "{loaded}");
}
