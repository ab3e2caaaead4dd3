//! What a change costs, counted in the rows that it visits.

use fastrand::Rng;
use ludolog::lang::{Program, World};
use ludolog::{Result, Value};

/// Holds the work of some changes to be about the same in a world and in one eight times its size,
/// and a small part of what deriving the larger took.
#[track_caller]
fn assert_flat(
    rules: &str,
    fill: fn(&mut World, u32) -> Result<()>,
    change: fn(&mut World, u32, &mut Rng) -> Result<()>,
) {
    let program = Program::compile(rules).unwrap();
    let [(_, small), (whole, large)] = [1_500, 12_000].map(|size| {
        let (mut world, mut rng) = (World::new(&program), Rng::with_seed(3));
        let mut frame = |world: &mut World| {
            let (before, snapshot) = (world.work(), world.clone());
            change(world, size, &mut rng)
                .and_then(|()| world.step())
                .and_then(|_| world.evaluate())
                .unwrap();
            drop(snapshot);
            world.work() - before
        };
        fill(&mut world, size).unwrap();
        let mut costs: Vec<_> = (0..60).map(|_| frame(&mut world)).collect();
        let whole = costs[..3].iter().sum::<u64>();
        costs[20..].sort_unstable();
        (whole, costs[55])
    });
    assert!(large <= 2 * small + 50 && 10 * large < whole, "{small} and {large} rows, of {whole}");
}

fn units(world: &mut World, size: u32) -> Result<()> {
    world.extend("hp", (0..size).map(|unit| (unit, 100 + unit % 1_000)))
}

fn hits(world: &mut World, size: u32, rng: &mut Rng) -> Result<()> {
    world.extend("hit", (0..3).map(|_| rng.u32(..size)))
}

#[test]
fn state_costs_its_writes() {
    let rules = ":- state hp(unit -> points: int).
        hp[n](U, H - 1) :- hit[n](U), hp[n-1](U, H), n > 0.
        hurt[n](U) :- hp[n](U, H), H mod 2 =:= 1.
        left[n](C, S) :- C = count : { hp[n](_, _) }, S = sum H : { hp[n](_, H) }.
        weakest[n](U) :- U = min V by H : { hp[n](V, H) }.
        :- never hp[n](_, H), H < 0.";
    assert_flat(rules, units, hits);
}

#[test]
fn a_counter_costs_its_additions() {
    let rules =
        ":- state hp(unit -> points: int = 5), blows(-> all: count), felt(unit -> times: count).
        hp[n](U) -= 1 :- hit[n](U).
        hp[n](U) -= 2 :- hit[n](U), hp[n-1](U) > 500.
        blows[n] += 1 :- hit[n](_).
        felt[n](U) += 1 :- hit[n](U).
        sore[n](U) :- hp[n](U, H), felt[n](U) > H mod 3.";
    assert_flat(rules, units, hits);
}

#[test]
fn facts_that_are_carried_by_hand_cost_their_changes() {
    let rules =
        "hp[n](U, H) :- hp[n-1](U, H), !hit[n](U). hp[n](U, H - 1) :- hp[n-1](U, H), hit[n](U).";
    assert_flat(rules, units, hits);
}

#[test]
fn a_deadline_costs_only_when_it_is_passed() {
    let rules = "hp[n](U, End) :- hp[n-1](U, End), End + 1 > n. hp[n](U, n + 5) :- hit[n](U).";
    assert_flat(rules, units, hits);
}

#[test]
fn neighbours_that_are_found_by_arithmetic_cost_the_moves() {
    let fill = |world: &mut World, size: u32| {
        world.extend("at", (0..size).map(|unit| (unit, unit % 50, unit / 50)))?;
        world.extend("team", (0..size).map(|unit| (unit, unit % 3)))
    };
    assert_flat(include_str!("../../../examples/data/field.dl"), fill, |world, size, rng| {
        world.insert("walk", (rng.u32(..size), rng.i32(-1..2), 1))
    });
}

#[test]
fn actors_cost_what_happens_to_them() {
    let fill = |world: &mut World, size| {
        world.extend("alive", 0..size)?;
        world.extend("position", (0..size).map(|actor| (actor, actor % 97)))
    };
    assert_flat(":- include(library(actors)).", fill, |world, size, rng| {
        world.insert("moveTo", (rng.u32(..size), rng.u32(..97)))?;
        world.insert("setChild", (rng.u32(..size), rng.u32(..size)))?;
        world.insert("spawn", (rng.u32(..size), "egg", 1))?;
        world.insert("despawn", rng.u32(..size))
    });
}

fn edge(node: u32, number: u32, size: u32) -> (u32, u32) {
    (node, Rng::with_seed(u64::from(node * 8 + number)).u32(..size))
}

fn graph(world: &mut World, size: u32) -> Result<()> {
    world.extend(
        "edge",
        (0..size).flat_map(|node| (0..4).map(move |number| edge(node, number, size))),
    )
}

fn rewire(world: &mut World, size: u32, rng: &mut Rng) -> Result<()> {
    world.remove("edge", edge(rng.u32(1..size), rng.u32(..4), size))?;
    world.insert("edge", (rng.u32(..size), rng.u32(..size)))
}

#[test]
fn an_edit_costs_what_it_changes_through_recursion_negation_aggregates_and_marks() {
    for rules in [
        "reach(0). reach(Y) :- reach(X), edge(X, Y). lost(X) :- edge(X, _), !reach(X).",
        "far(0, 0). far(Y, #min(D + 1)) :- far(X, D), edge(X, Y).",
        "total(X, S) :- edge(X, _), S = sum Y : { edge(X, Y) }. least(X, #min(Y)) :- edge(X, Y).",
        "ends(T, C, L) :- between(0, 2, T), C = count : { edge(X, _), T = X mod 3 }, L = max Y : { edge(X, Y), T = X mod 3 }.",
        "tame(X) :- edge(X, _), forall(edge(X, Y), edge(Y, _)).",
    ] {
        assert_flat(rules, graph, rewire);
    }
}

#[test]
fn a_setting_discards_only_what_depends_on_it() -> Result<()> {
    let rules = "big(X, Y) :- between(1, 99, X), between(1, 99, Y), X < Y. roll(R) :- random(a, 1000000, R).";
    let mut world = World::new(&Program::compile(rules)?);
    let mut evaluate = |change: fn(&mut ludolog::lang::Settings)| {
        let before = world.work();
        change(world.settings_mut());
        world.evaluate()?;
        Ok::<_, ludolog::Error>((world.work() - before, world.facts::<u32>("roll")?.first()?))
    };
    let (whole, roll) = evaluate(|_| {})?;
    assert_eq!(
        evaluate(|settings| (settings.threads, settings.max_facts) = (2, 9_999))?,
        (0, roll)
    );
    let (rolling, other) = evaluate(|settings| settings.seed = 1)?;
    assert!(other != roll && 100 * rolling < whole);
    assert!(evaluate(|settings| settings.strict = true)?.0 > whole / 2);
    Ok(())
}

fn pos(x: u32, y: u32) -> Value {
    Value::compound("pos", [x, y].map(|part| Value::Int(part.into())))
}

/// Units on every other place of a strip.
fn strip(world: &mut World, size: u32) -> Result<()> {
    world.extend("at", (0..size).map(|unit| (unit, pos(unit % 50 * 2, unit / 50))))
}

fn jump(world: &mut World, size: u32, rng: &mut Rng) -> Result<()> {
    world.insert("at", (rng.u32(..size), pos(rng.u32(..100), rng.u32(..size / 50))))
}

#[test]
fn neighbours_in_compounds_cost_the_moves_whichever_way_they_were_first_found() {
    for near in [
        "near[n](U, V) :- at[n](U, pos(X, Y)), at[n](V, pos(X + 1, Y)).",
        "near[n](U, V) :- at[n](V, pos(X + 1, Y)), at[n](U, pos(X, Y)).",
        "free[n](U) :- at[n](U, pos(X, Y)), !at[n](_, pos(X + 1, Y)).",
        "near[n](U, V) :- at[n](U, pos(X, Y)), at[n](V, pos(X // 2, Y)).",
    ] {
        let rules = format!(":- state at(unit -> place). {near}");
        assert_flat(&rules, strip, jump);
        // Here only the old state is searched.
        assert_flat(&rules, strip, |world, size, rng| {
            world.remove("at", rng.u32(..size)).map(drop)
        });
    }
}

#[test]
fn an_aggregate_or_a_negation_over_neighbours_costs_the_moves() {
    for near in [
        "step(1, 0). step(0, 1). step(-1, 0).
         crowd[n](U, C) :- at[n](U, pos(X, Y)), C = count : { step(I, J), at[n](_, pos(X + I, Y + J)) }.",
        "alone[n](U) :- at[n](U, pos(X, Y)), !(at[n](V, pos(A, B)), V != U, abs(X - A) + abs(Y - B) =< 1).",
    ] {
        assert_flat(&format!(":- state at(unit -> place). {near}"), strip, jump);
    }
}
