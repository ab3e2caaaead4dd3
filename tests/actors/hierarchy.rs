//! Deep hierarchies, under a limit on facts that a list of everyone's ancestors would break.

use crate::read;
use ludolog::lang::{Program, World};

const DEPTH: u32 = 3_000;

/// A world in which each actor has claimed the next, all in one tick.
fn chain() -> World {
    let mut world = World::new(&Program::compile(":- include(library(actors)).").unwrap());
    world.settings_mut().max_facts = 12 * u64::from(DEPTH);
    world.extend("alive", 0..=DEPTH).unwrap();
    world.extend("setChild", (0..DEPTH).map(|actor| (actor, actor + 1))).unwrap();
    assert_eq!(settle(&mut world).len(), DEPTH as usize);
    world
}

/// The links once the waiting events have taken effect.
fn settle(world: &mut World) -> Vec<(u32, u32)> {
    world.step().unwrap();
    world.step().unwrap();
    read(world, "parent")
}

#[test]
fn the_deepest_actor_adopts_a_crowd() {
    let (mut world, crowd) = (chain(), DEPTH + 1..=2 * DEPTH);
    world.extend("alive", crowd.clone()).unwrap();
    world.extend("setChild", crowd.map(|child| (DEPTH, child))).unwrap();
    assert_eq!(settle(&mut world).len(), 2 * DEPTH as usize);
}

#[test]
fn the_deepest_actor_cannot_adopt_the_root() {
    let mut world = chain();
    let before = settle(&mut world);
    world.insert("setChild", (DEPTH, 0)).unwrap();
    assert_eq!(settle(&mut world), before);
}

#[test]
fn a_despawn_reaches_the_bottom_in_one_tick() {
    let mut world = chain();
    world.insert("despawn", 2).unwrap();
    settle(&mut world);
    assert_eq!(read::<u32, Vec<_>>(&mut world, "alive"), [0, 1]);
    assert_eq!(settle(&mut world), [(0, 1)]);
}
