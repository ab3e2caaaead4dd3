//! State and columns that are new to a running world, or to an old save.

use crate::{ask, assert_refused, world};
use ludolog::Result;
use ludolog::lang::{Program, World};

/// A world under new rules in both ways, each with its warnings.
fn under(rules: &str, old: &World) -> Result<[(World, Vec<String>); 2]> {
    let (program, mut moved) = (Program::compile(rules)?, old.clone());
    moved.set_program(&program)?;
    Ok([moved, World::restore(&program, old.save())?].map(|mut world| {
        let warnings = world.take_warnings().iter().map(|it| it.message().to_owned()).collect();
        (world, warnings)
    }))
}

fn played(rules: &str, ticks: u64) -> World {
    let mut world = world(rules);
    (0..ticks).for_each(|_| _ = world.step().unwrap());
    world
}

#[test]
fn new_state_starts_from_the_state_as_it_stands() -> Result<()> {
    let old = ":- state hp(unit -> points).  hp[0](rat, 9). hp[0](bat, 4). !hp[1](bat, _). hp[2](imp, 6).";
    let new = format!(
        "{old} :- state hunger(unit -> level), day(-> number), kills(unit -> all: count), mood(unit).
         hunger[0](U, H) :- hp[0](U, H).  hunger[n](U) += 1 :- hunger[n-1](U, _).
         day[0](1).  :- never hp[n](imp, _), n = 0."
    );
    for (mut world, warnings) in under(&new, &played(old, 4))? {
        assert!(warnings.contains(&"`mood/1` is new, and starts empty".to_owned()), "{warnings:?}");
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_eq!(ask(&mut world, "hunger(U, H), day(D)"), "imp 6 1; rat 9 1");
        assert_eq!(world.step()?, 4);
        assert_eq!(ask(&mut world, "hunger(U, H), hp(U, P)"), "imp 7 6; rat 10 9");
    }
    Ok(())
}

#[test]
fn state_that_has_emptied_is_not_started_again() -> Result<()> {
    let rules = ":- state lamp(room).  lamp[0](hall).  !lamp[1](_).";
    for (mut world, warnings) in under(rules, &played(rules, 3))? {
        assert_eq!((ask(&mut world, "lamp(R)"), warnings), (String::new(), Vec::new()));
    }
    Ok(())
}

#[test]
fn a_new_column_starts_from_its_default() -> Result<()> {
    let mut old = played(
        ":- state unit(name -> hp).  :- relation door(from, to).  unit[0](rat, 9). unit[0](bat, 4).",
        2,
    );
    old.insert("door", ("hall", "vault"))?;
    old.insert("unit", ("imp", 6))?;
    old.remove("unit", "bat")?;
    let new = ":- state unit(name -> mana: int = 5, hp).  :- relation door(from, to, lock = none).";
    for (mut world, warnings) in under(new, &old)? {
        assert_eq!(warnings, [""; 0]);
        world.step()?;
        assert_eq!(ask(&mut world, "unit(U, M, H)"), "imp 5 6; rat 5 9");
        assert_eq!(ask(&mut world, "door(A, B, L)"), "hall vault none");
    }
    let bare = Program::compile(":- state unit(name -> mana, hp).  :- dynamic door/2.")?;
    assert_refused(World::restore(&bare, old.save()), "give each new column of `unit/3` a default");
    Ok(())
}

#[test]
fn names_tell_which_of_several_defaults_is_new() -> Result<()> {
    let old = played(":- state unit(name -> hp = 1).  unit[0](rat, 9).", 1);
    assert!(old.save().contains("version: 3"));
    let new = ":- state unit(name -> mana = 5, hp = 1, rage: count).";
    for (mut world, warnings) in under(new, &old)? {
        assert_eq!(
            (ask(&mut world, "unit(U, M, H, R)"), warnings),
            ("rat 5 9 0".into(), Vec::new())
        );
    }
    // A save without defaults has no names, and only the running world knows them.
    let [(mut moved, none), (_, doubts)] =
        under(new, &played(":- state unit(name -> hp).  unit[0](rat, 9).", 1))?;
    assert_eq!((ask(&mut moved, "unit(U, M, H, R)"), none), ("rat 5 9 0".into(), Vec::new()));
    assert_eq!(doubts, ["`unit/4` is taken to have gained `hp` and `rage`"]);
    Ok(())
}
