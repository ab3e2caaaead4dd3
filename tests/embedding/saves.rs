//! Saved worlds and edited rules. The saved text and the random numbers here may never change.

use crate::{ask, assert_refused, world};
use ludolog::Value;
use ludolog::lang::{Program, World};

const RULES: &str = "
    :- dynamic spark[n]/1.
    beside(barn, shed). beside(shed, mill).
    lit[n](B) :- (spark[n](B) ; lit[n-1](A), beside(A, B)).
    ash[n](B, R) :- lit[n-2](B), random(<B, n>, 1000, R).";

const VERSION_1: &str = include_str!("../data/world-v1.ron");

#[test]
fn a_version_1_world_goes_on() {
    let world = &mut World::restore(&Program::compile(RULES).unwrap(), VERSION_1).unwrap();
    assert_eq!((world.tick(), world.settings().seed), (Some(1), 7));
    assert_eq!(ask(world, "lit(B)"), "shed");
    world.step().unwrap();
    assert_eq!(ask(world, "lit(B)"), "'Old Inn'; <1, 2.0>");
    assert_eq!(ask(world, "ash(B, R)"), "barn 668");
}

#[test]
fn random_numbers_are_the_same_in_every_version() {
    let goal = "nth0(I, [0, 0.0, a, [1], <1>, f(1, b)], _Key), random(_Key, 1000000, R)";
    let mut world = world("");
    assert_eq!(ask(&mut world, goal), "0 269130; 1 835702; 2 25659; 3 521315; 4 732140; 5 13107");
    world.settings_mut().seed = 1;
    assert_eq!(ask(&mut world, goal), "0 341631; 1 900610; 2 378698; 3 120706; 4 938578; 5 296629");
}

#[test]
fn random_numbers_are_even() {
    let mut world = world("roll(K, R) :- between(1, 6000, K), random(K, 6, R).");
    let goal = "between(0, 5, Face), _N = count : { roll(_, Face) }, abs(_N - 1000) < 100";
    assert_eq!(ask(&mut world, goal), "0; 1; 2; 3; 4; 5");
}

#[test]
fn a_damaged_or_newer_save_is_refused() {
    let program = Program::compile(RULES).unwrap();
    let restore = |text: &str| World::restore(&program, text);
    for length in 0..VERSION_1.trim_end().len() {
        assert_refused(restore(&VERSION_1[..length]), "not a whole saved world");
    }
    let edits = [
        ("version: 1", "version: 4, novelty: 4", "use a newer ludolog"),
        ("[barn]", "[barn, 2]", "2 columns instead of 1"),
        ("[barn]", "[Barn]", "not a row of `lit/1`"),
        ("\"lit\"", "\"lid\"", "no place for the saved `lid[n]/1`"),
        ("ticks: 2", "ticks: 18446744073709551615", "this many ticks"),
        ("ticks: 2", "ticks: 1", "more ticks than were played"),
        ("\"spark\"", "\"lit\"", "twice"),
    ];
    for (old, new, words) in edits {
        assert_refused(restore(&VERSION_1.replace(old, new)), words);
    }
}

#[test]
fn awkward_values_survive_a_save() {
    let deepest = (0..256).fold(Value::Int(1), |inner, _| Value::list([inner]));
    let words =
        ["n", "not", "", "\"{X}\"\r\n", "\u{feff}\u{2028}\0", "[]", "count"].map(Value::from);
    let sums = ["+", "min", "not"].map(|name| Value::compound(name, [1.into(), (-2).into()]));
    let mut saved = world(":- dynamic p/2.");
    saved.extend("p", words.iter().chain(&sums).chain([&deepest]).map(|v| (v, 5e-324))).unwrap();
    let mut restored = World::restore(saved.program(), saved.save()).unwrap();
    assert_eq!(ask(&mut restored, "p(A, B)"), ask(&mut saved, "p(A, B)"));
}

#[test]
fn edited_rules_go_on_from_the_same_state() {
    let mut world = world("hp[0](9). hp[n](H - D) :- hp[n-1](H), hurt(D). old[n](1).");
    world.insert("hurt", 1).unwrap();
    (0..3).for_each(|_| _ = world.step().unwrap());
    let edited = Program::compile("hp[0](9). hp[n](H - 3 * D) :- hp[n-1](H), hurt(D).").unwrap();
    world.set_program(&edited).unwrap();
    assert_eq!(ask(&mut world, "hp(H)"), "7");
    assert!(world.why("hp(7)").unwrap().holds());
    assert!(world.take_warnings()[0].message().contains("`old/1`"));
    assert_eq!(world.step().unwrap(), 3);
    assert_eq!(ask(&mut world, "hp(H)"), "4");
}

#[test]
fn values_in_use_outlive_many_collections() {
    let padding = "x".repeat(1_000);
    let mut world = world(&format!(
        "name[n](f([\"{{n}}{padding}\"], n + 0.5)).
         kept[n](X) :- (name[n](X), n mod 100 == 0 ; kept[n-1](X)).
         late[n](F) :- name[n-3](f([_], F)), pinned(<F0>), F0 > 0."
    ));
    world.insert("pinned", ((1.5,),)).unwrap();
    for tick in 0..600 {
        world.step().unwrap();
        let late = if tick < 3 { String::new() } else { format!("{}.5", tick - 3) };
        assert_eq!(ask(&mut world, "late(F)"), late);
    }
    let kept = (0..6).map(|at| format!("'{}{padding}' {0}.5", at * 100));
    assert_eq!(ask(&mut world, "kept(f([S], F))"), kept.collect::<Vec<_>>().join("; "));
}
