//! The Rust against the rule programs, and the predicates that offer it to rules.

use crate::chase::{Step, crowded, steps, tiles};
use crate::maze::{EXAMPLE, EXAMPLE_PATH, Game, MIXES, dungeon};
use fastrand::Rng;
use ludolog::grid::{Chase, Pos, Route};
use ludolog::lang::{Program, World};
use ludolog::{ErrorKind, Result, Value};
use serde::de::DeserializeOwned;

fn world(rules: &str) -> World {
    let builder = Program::builder().source(rules).predicates(ludolog::bridge::grid::predicates());
    let program = builder.compile().unwrap();
    assert!(program.warnings().is_empty(), "{:?}", program.warnings());
    World::new(&program)
}

fn facts<T: DeserializeOwned>(world: &mut World, relation: &str) -> Vec<T> {
    world.facts(relation).unwrap().collect::<Result<_>>().unwrap()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// The same room through the predicates.
const THROUGH_PREDICATES: &str = "
    grid(grid(W, H, Walls)) :- grid_size(W, H), Walls = list T : { obstacle(T) }.
    hero(player(T)) :- player(T).
    hero(player(T, V)) :- player(T, V).
    tick(Cs, Ms) :- grid(G), hero(P), Es = list enemy(I, T) : { enemy(I, T) }, chase(G, P, Es, Cs, Ms).
    candidate(I, F, T, C) :- tick(Cs, _), member(move(I, F, T, C), Cs).
    decided(I, F, T, C) :- tick(_, Ms), member(move(I, F, T, C), Ms).
    flooded(T, N) :- grid(G), player(P), distance_field(G, [P], Ds), member(distance(T, N), Ds).";

#[test]
fn crowded_rooms_have_the_rule_programs_field_and_candidates() {
    let (mut rng, mut compared) = (Rng::with_seed(6), 0);
    let mut world = world(&format!(":- include(library(chase)).\n{THROUGH_PREDICATES}"));
    for _ in 0..150 {
        let (field, player, visibility, enemies) = crowded(&mut rng);
        for relation in ["grid_size", "obstacle", "player/1", "player/2", "enemy"] {
            world.clear(relation).unwrap();
        }
        world.insert("grid_size", (field.width(), field.height())).unwrap();
        let walls = tiles(&field).filter(|&pos| !field.is_floor(pos));
        world.extend("obstacle", walls.map(|pos| (pos,))).unwrap();
        match visibility {
            Some(visibility) => world.insert("player", (player, visibility)).unwrap(),
            None => world.insert("player", (player,)).unwrap(),
        }
        world.extend("enemy", enemies.iter().enumerate()).unwrap();

        let mut chase = Chase::new(field);
        let moves = sorted(steps(chase.tick(player, visibility, &enemies).unwrap()));
        let (distances, candidates) =
            (sorted(chase.field().distances()), sorted(steps(chase.candidates())));
        assert_eq!(facts::<(Pos, u32)>(&mut world, "distance"), distances);
        assert_eq!(facts::<Step>(&mut world, "move"), candidates);
        assert_eq!(facts::<Step>(&mut world, "candidate"), candidates);
        assert_eq!(facts::<Step>(&mut world, "decided"), moves);
        if visibility.is_none() {
            assert_eq!(facts::<(Pos, u32)>(&mut world, "flooded"), distances);
        }
        compared += candidates.len();
    }
    assert!(compared > 2000 && world.take_warnings().is_empty(), "{compared}");
}

#[test]
fn paths_are_as_short_as_the_rule_programs_and_both_are_legal() {
    let (mut rng, mut solved, mut world) =
        (Rng::with_seed(7), 0, world(":- include(library(maze))."));
    for round in 0..240 {
        let (maze, text, start) = dungeon(&mut rng, MIXES[round % 4]);
        let cell = |x, y| maze.cell(Pos::new(x as i32, y as i32)).unwrap().to_string();
        let row = |y| (0..maze.width()).map(|x| cell(x, y)).collect::<Vec<_>>();
        ["maze", "start"].into_iter().try_for_each(|relation| world.clear(relation)).unwrap();
        world.insert("maze", ((0..maze.height()).map(row).collect::<Vec<_>>(),)).unwrap();
        world.insert("start", (start,)).unwrap();

        let (numbers, route): (Vec<_>, Vec<_>) =
            facts::<(usize, Pos)>(&mut world, "route").into_iter().unzip();
        let shortest = facts::<usize>(&mut world, "shortest");
        let Route::Path(path) = maze.solve(start).unwrap() else {
            assert!(route.is_empty() && shortest.is_empty(), "from {start} in\n{text}");
            continue;
        };
        assert_eq!(shortest, [path.len() - 1], "from {start} in\n{text}");
        assert!(numbers.into_iter().eq(0..path.len()), "from {start} in\n{text}");
        for walk in [path, route] {
            assert!(walk[0] == start && Game::replay(&maze, &walk).won, "from {start} in\n{text}");
        }
        solved += 1;
    }
    assert!((60..180).contains(&solved) && world.take_warnings().is_empty(), "{solved}");
}

/// A goal's answers, as text without spaces.
fn ask(goal: &str) -> Result<Vec<String>> {
    let text = |row: Vec<Value>| {
        row.iter().map(|value| value.to_string().replace(' ', "")).collect::<Vec<_>>().join(" ")
    };
    world("").query(goal)?.map(|row| row.map(text)).collect()
}

#[test]
fn mazepath_gives_the_path_or_no_answer() {
    assert_eq!(ask(&format!("mazepath(0, 0, {EXAMPLE}, Path)")).unwrap(), [EXAMPLE_PATH]);
    assert!(ask("mazepath(0, 0, [[f, d, k, s, dl]], Path)").unwrap().is_empty());
    assert_eq!(
        ask("between(-1, 1, X), mazepath(X, 0, [[w, s, dl]], P)").unwrap(),
        ["1 [[1,0],[2,0]]"]
    );
}

#[test]
fn a_faulty_argument_is_an_error_with_its_place() {
    for (goal, column, message) in [
        ("mazepath(0, 0, [[f, x]], P)", 16, "`x` at (1, 0) is not a cell"),
        ("mazepath(0, 0, [[f, f], [f]], P)", 16, "row 1 has 1 cell, but row 0 has 2"),
        ("mazepath(0, 0, [f], P)", 16, "expected a list, found `f`"),
        ("mazepath(0, 0, [], P)", 16, "a grid of 0 x 0 has no tiles"),
        ("mazepath(0, 0, [[w]], P)", 10, "the start at (0, 0) is in a wall"),
        ("member(M, [[[x]]]), mazepath(0, 0, M, P)", 21, "`x` at (0, 0) is not a cell"),
        (
            "distance_field(grid(2, 2, [pos(0, 0)]), [pos(0, 0)], D)",
            41,
            "the source at (0, 0) is on an obstacle",
        ),
        (
            "chase(grid(2, 1, []), pos(0, 0), [], C, M)",
            23,
            "expected `player(Tile)` or `player(Tile, Visibility)`, found `pos(0, 0)`",
        ),
        (
            "chase(grid(3, 1, []), player(pos(0, 0)), [enemy(a, pos(1, 0)), enemy(a, pos(2, 0))], C, M)",
            42,
            "two enemies have the id `a`",
        ),
    ] {
        let error = ask(goal).unwrap_err();
        let mistake = &error.diagnostics()[0];
        assert_eq!(
            (mistake.place().map(|place| place.2), mistake.message()),
            (Some(column), message)
        );
    }
    assert_eq!(
        ask("distance_field(grid(5000, 1, []), [], D)").unwrap_err().kind(),
        ErrorKind::Limit
    );
}
