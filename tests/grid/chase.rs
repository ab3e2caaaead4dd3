//! The field and the chase, against twins that follow the manual word for word.

use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::grid::{Chase, Field, Pos, Room};
use std::collections::{BTreeMap, BTreeSet};

/// A move as plain data: the enemy, from, to and the cost.
pub type Step = (usize, Pos, Pos, u32);

pub fn steps(moves: &[ludolog::grid::Move]) -> Vec<Step> {
    moves.iter().map(|step| (step.enemy, step.from, step.to, step.cost)).collect()
}

pub fn tiles(field: &Field) -> impl Iterator<Item = Pos> + use<> {
    let (width, height) = (field.width() as i32, field.height() as i32);
    (0..height).flat_map(move |y| (0..width).map(move |x| Pos::new(x, y)))
}

/// A small room in which up to nine free tiles in ten hold an enemy.
pub fn crowded(rng: &mut Rng) -> (Field, Pos, Option<u32>, Vec<Pos>) {
    let mut field = Field::new(rng.u32(1..12), rng.u32(1..12)).unwrap();
    let mut free: Vec<_> = tiles(&field).collect();
    rng.shuffle(&mut free);
    let player = free.pop().unwrap();
    for wall in free.split_off(free.len() * rng.usize(65..=100) / 100) {
        field.set_obstacle(wall, true).unwrap();
    }
    free.truncate(free.len() * rng.usize(10..=90) / 100);
    (field, player, rng.bool().then(|| rng.u32(0..9)), free)
}

fn plain_field(field: &Field, sources: &[Pos], visibility: Option<u32>) -> BTreeMap<Pos, u32> {
    let mut distances: BTreeMap<_, _> = sources.iter().map(|&source| (source, 0)).collect();
    let mut ring = sources.to_vec();
    for distance in 1..visibility.unwrap_or(u32::MAX) {
        ring = ring.iter().flat_map(|pos| pos.neighbours()).collect();
        ring.retain(|&pos| {
            field.is_floor(pos)
                && !distances.contains_key(&pos)
                && distances.insert(pos, distance).is_none()
        });
        if ring.is_empty() {
            break;
        }
    }
    distances
}

/// The candidates, and the moves in the order decided.
fn plain_tick(
    field: &Field,
    player: Pos,
    visibility: Option<u32>,
    enemies: &[Pos],
) -> (Vec<Step>, Vec<Step>) {
    let (near, all) =
        (plain_field(field, &[player], visibility), plain_field(field, &[player], None));
    let mut candidates = Vec::new();
    for (enemy, &from) in
        enemies.iter().enumerate().filter(|(_, from)| !from.neighbours().contains(&player))
    {
        candidates.extend(
            from.neighbours().iter().filter_map(|to| Some((enemy, from, *to, *near.get(to)?))),
        );
    }
    let (mut stayed, mut moves) = (BTreeSet::new(), Vec::<Step>::new());
    for distance in all.values().collect::<BTreeSet<_>>() {
        let options = |enemy: usize| {
            let own = candidates.iter().copied().filter(|step| step.0 == enemy);
            let least = own.clone().map(|step| step.3).min();
            let kept = own.filter(|step| Some(step.3) == least && !stayed.contains(&step.2));
            (enemy, kept.collect::<Vec<_>>())
        };
        let mut ring: Vec<_> = (0..enemies.len())
            .filter(|&enemy| all.get(&enemies[enemy]) == Some(distance))
            .map(options)
            .collect();
        ring.sort_by_key(|(enemy, options)| (options.len(), *enemy));
        for (enemy, options) in ring {
            match options.into_iter().find(|step| moves.iter().all(|made| made.2 != step.2)) {
                Some(step) => moves.push(step),
                None => drop(stayed.insert(enemies[enemy])),
            }
        }
    }
    (candidates, moves)
}

#[test]
fn a_reused_field_equals_the_plain_one_as_obstacles_change() {
    let mut rng = Rng::with_seed(1);
    // Rows of 256 tiles or more have a wider border.
    let mut sizes = vec![(1, 1), (255, 3), (256, 3), (271, 2), (272, 2)];
    sizes.resize_with(40, || (rng.u32(1..30), rng.u32(1..30)));
    for (width, height) in sizes {
        let mut field = Field::new(width, height).unwrap();
        let all: Vec<_> = tiles(&field).collect();
        for _ in 0..12 {
            for _ in 0..all.len() / 8 {
                field.set_obstacle(all[rng.usize(..all.len())], rng.u8(..3) == 0).unwrap();
            }
            let picks = (0..rng.u8(..4)).map(|_| all[rng.usize(..all.len())]);
            let sources: Vec<_> = picks.filter(|&pos| field.is_floor(pos)).collect();
            let visibility = (rng.u8(..3) > 0).then(|| rng.u32(0..6));
            field.spread(&sources, visibility).unwrap();
            let expected = plain_field(&field, &sources, visibility);
            assert!(all.iter().all(|pos| field.distance(*pos) == expected.get(pos).copied()));
            assert_eq!(field.distances().count(), expected.len());
            assert_eq!(field.distances().collect::<BTreeMap<_, _>>(), expected);
            assert!(field.distances().is_sorted_by_key(|(_, steps)| steps));
        }
    }
}

#[test]
fn crowds_move_as_the_plain_rules_say_and_never_collide() {
    let (mut rng, mut moved) = (Rng::with_seed(2), 0);
    for _ in 0..200 {
        let (field, player, visibility, mut enemies) = crowded(&mut rng);
        let mut chase = Chase::new(field);
        for _ in 0..4 {
            let (candidates, expected) = plain_tick(chase.field(), player, visibility, &enemies);
            let moves = steps(chase.tick(player, visibility, &enemies).unwrap());
            assert_eq!((&steps(chase.candidates()), &moves), (&candidates, &expected));
            for (enemy, _, to, _) in moves {
                assert!(to != player && !enemies.contains(&to) && chase.field().is_floor(to));
                enemies[enemy] = to;
                moved += 1;
            }
        }
    }
    assert!(moved > 2000, "{moved}");
}

/// Where the enemies of a room stand after one tick.
fn after(room: &str) -> Vec<(i32, i32)> {
    let mut room = Room::parse(room).unwrap();
    for step in Chase::new(room.field).tick(room.player, room.visibility, &room.enemies).unwrap() {
        room.enemies[step.enemy] = step.to;
    }
    room.enemies.iter().map(|pos| (pos.x, pos.y)).collect()
}

#[test]
fn a_queue_in_a_corridor_advances_together_until_it_arrives() {
    assert_eq!(after("abc..@"), [(1, 0), (2, 0), (3, 0)]);
    assert_eq!(after("@..abc"), [(2, 0), (3, 0), (4, 0)]);
    assert_eq!(after("@ab.c"), [(1, 0), (2, 0), (3, 0)]);
}

#[test]
fn the_enemy_with_fewer_options_decides_first() {
    // `a` would take the tile to its left, which is the only one for `b`.
    assert_eq!(after("@.\n.a\nb."), [(1, 0), (0, 1)]);
}

#[test]
fn an_enemy_steps_only_onto_a_tile_below_the_visibility() {
    let room = |sight| format!("grid_size(9, 1). player(pos(0, 0), {sight}). enemy(e, pos(5, 0)).");
    assert_eq!((after(&room(5)), after(&room(4))), (vec![(4, 0)], vec![(5, 0)]));
}

#[test]
fn a_refused_tick_names_its_cause_and_harms_nothing() {
    let at = |x| Pos::new(x, 0);
    let mut chase = Chase::new(Field::new(6, 1).unwrap());
    chase.field_mut().set_obstacle(at(5), true).unwrap();
    for (player, enemies, message) in [
        (-1, [2, 3], "the player at (-1, 0) is outside the grid, which runs from (0, 0) to (5, 0)"),
        (5, [2, 3], "the player at (5, 0) is on an obstacle"),
        (0, [2, 5], "enemy 1 at (5, 0) is on an obstacle"),
        (0, [2, 2], "enemy 1 and enemy 0 are both at (2, 0)"),
        (0, [2, 0], "enemy 1 and the player are both at (0, 0)"),
    ] {
        let error = chase.tick(at(player), None, &enemies.map(at)).unwrap_err();
        assert_eq!(error.diagnostics()[0].message(), message);
        assert_eq!(chase.tick(at(0), None, &[at(2), at(3)]).unwrap().len(), 2);
    }
}

#[test]
fn a_side_is_from_1_to_4096() {
    assert!(Field::new(4096, 1).is_ok() && Field::new(1, 4096).is_ok());
    assert_eq!(Field::new(0, 3).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(Field::new(3, 4097).unwrap_err().kind(), ErrorKind::Limit);
}
