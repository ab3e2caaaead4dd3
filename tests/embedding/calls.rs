//! Long and endless chains of calls.

use crate::{ask, assert_refused, world};

#[test]
fn a_chain_of_a_million_calls_needs_no_deep_stack() {
    let chain = || {
        let mut world = world("total(0) := 0. total(N) := N + total(N - 1) :- N > 0.");
        ask(&mut world, "T = total(1000000)")
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(chain).unwrap();
    assert_eq!(thread.join().unwrap(), "500000500000");
}

#[test]
fn a_runaway_chain_reaches_a_named_limit() {
    let world = &mut world("up(N) := up(N + 1). twice(N) := 2 * N :- N > 0.");
    world.settings_mut().max_memory = 1 << 20;
    assert_refused(world.query::<i64>("X = up(0)"), "Settings::max_memory");
    world.settings_mut().max_depth = 1_000;
    assert_refused(world.query::<i64>("X = up(0)"), "Settings::max_depth");
    assert_eq!(ask(world, "X = twice(4)"), "8");
}

#[test]
fn a_called_relation_without_rules_has_no_answers() {
    assert_eq!(ask(&mut world(":- mode next(+, -)."), "member(A, [1, 2]), next(A, B)"), "");
}

#[test]
fn a_call_sees_the_facts_of_its_own_question() {
    let world = &mut world(":- dynamic power/2. blow(U) := 2 * P :- power(U, P).");
    for power in [1, 2] {
        world.clear("power").unwrap();
        world.insert("power", ("orc", power)).unwrap();
        assert_eq!(ask(world, "B = blow(orc)"), (2 * power).to_string());
    }
}
