//! Goals without constants, which rules' own constants and small relations restrict; and alternatives.

use super::{pick, warnings, world};
use crate::harness::seeds;
use crate::model::tree::Row;
use fastrand::Rng;
use ludolog::lang::{Optimisation, World};
use ludolog::{ErrorKind, Result};

const STEPS: [&str; 3] =
    ["reach(A, B), link(B, C)", "link(A, B), reach(B, C)", "reach(A, B), reach(B, C)"];

fn ask(world: &mut World, goal: &str) -> Result<Vec<Row>> {
    world.query(goal)?.collect()
}

#[test]
fn opened_relations_give_the_same_answers_and_warnings() {
    let bodies = [
        "reach(1, Y)",
        "reach(Y, 2)",
        "one(X), reach(X, Y)",
        "reach(X, Y), few(X)",
        "near(X), reach(Y, X)",
        "reach(1, X), reach(X, Y)",
        "link(Y, _), \\+ reach(3, Y)",
        "few(X), reach(X, Y), \\+ near(Y)",
        "few(X), reach(X, Y), \\+ reach(Y, X)",
        "Y = count : { reach(0, _) }",
        "Y = sum Z : { few(X), reach(X, Z) }",
        "one(X), reach(X, Z), Y = 12 // Z",
        "ratio(1, Y)",
        "pair(2, Y)",
        "near(Y)",
        "link(X, _), reach(X, Y)",
        "link(X, Y), reach(Y, X)",
        "link(_, Y), \\+ reach(Y, _)",
        "link(X, _), Y = sum Z : { reach(X, Z) }",
        "link(X, Y), pair(Y, X)",
    ];
    let (mut answered, mut warned) = (0, 0);
    for seed in seeds(200) {
        let rng = &mut Rng::with_seed(seed);
        let mut text: String =
            (0..14).map(|_| format!("link({}, {}). ", rng.u32(..9), rng.u32(..9))).collect();
        text += &format!(
            "one({}). few(2). few(5). reach(7, 1). out(99).
             reach(A, B) :- link(A, B). reach(A, C) :- {}.
             near(Y) :- reach(4, Y).
             ratio(A, 6 // B) :- reach(A, B).
             pair(A, B) :- link(A, _), reach(_, B), \\+ reach(A, B).
             out(Y) :- {}.
             out(Y) :- {}.
             top(Y) :- link(Y, _), \\+ out(Y).",
            rng.u32(..9),
            pick(rng, &STEPS),
            pick(rng, &bodies),
            pick(rng, &bodies),
        );
        let goal = pick(
            rng,
            &["out(Y)", "out(Y)", "top(Y)", "out(X), reach(X, Y)", "few(X), reach(X, Y)"],
        );
        let run = |disabled: &[Optimisation]| {
            let mut world = world(&text, disabled);
            (
                ask(&mut world, goal).unwrap(),
                warnings(&mut world),
                ask(&mut world, "top(Y)").unwrap(),
            )
        };
        let plain = run(&[Optimisation::Demand]);
        assert_eq!(run(&[Optimisation::SmallJobsInline]), plain, "{goal} of {text}");
        answered += usize::from(plain.0.len() > 1);
        warned += usize::from(!plain.1.is_empty());
    }
    assert!(answered > 120 && warned > 15, "{answered} {warned}");
}

#[test]
fn constants_in_bodies_and_small_relations_restrict() {
    let bodies = ["reach(0, Y)", "start(X), reach(X, Y)", "reach(X, Y), start(X)", "via(Y)"];
    for (step, body) in STEPS.iter().flat_map(|step| bodies.map(|body| (step, body))) {
        let text = format!(
            "link(X, X + 1) :- between(0, 999, X). reach(A, B) :- link(A, B). reach(A, C) :- {step}.
             start(0). via(Y) :- reach(0, Y). out(Y) :- {body}."
        );
        let mut world = world(&text, &[]);
        // The closure has half a million facts.
        world.settings_mut().max_facts = 10_000;
        assert_eq!(ask(&mut world, "out(Y)").unwrap().len(), 1_000, "{text}");
        assert_eq!(world.evaluate().unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_goal_gives_way_to_the_whole_where_that_is_quicker() {
    // Demand passes on every pair of numbers, as it comes to `next` last.
    let text = "n(0, X) :- between(1, 1500, X). next(X, X + 1) :- n(_, X).
                out(K, Y) :- n(K, X), n(K, Y), next(X, Y).";
    for (disabled, expected) in
        [(&[][..], Ok(1_499)), (&[Optimisation::Alternative], Err(ErrorKind::Limit))]
    {
        let mut world = world(text, disabled);
        world.settings_mut().max_facts = 500_000;
        let found = ask(&mut world, "out(0, Y)").map(|rows| rows.len());
        assert_eq!(found.map_err(|error| error.kind()), expected);
    }
}

/// A track of 4,000 steps with a stop at every 1,000th, and so many more stops off the track.
fn track(step: &str, reader: &str, more: u32) -> String {
    format!(
        "track(I, I + 1) :- between(0, 3999, I).
         stop(I) :- between(0, 4000, I), I mod 1000 =:= 0.
         stop(I) :- between(10001, 10000 + {more}, I).
         ahead(A, B) :- track(A, B).
         ahead(A, C) :- {step}.
         {reader}."
    )
}

const AHEAD: [&str; 3] = [
    "track(A, B), !stop(B), ahead(B, C)",
    "ahead(A, B), !stop(B), track(B, C)",
    "ahead(A, B), !stop(B), ahead(B, C)",
];

#[test]
fn a_relation_of_any_size_restricts() {
    let readers = [
        ("out(A, B) :- stop(A), ahead(A, B), stop(B)", 4),
        ("out(A, B) :- ahead(A, B), stop(A)", 4_000),
        ("out(A, B) :- ahead(A, B), stop(B)", 4_000),
        ("via(A, B) :- ahead(A, B). out(A, B) :- track(B, _), stop(A), via(A, B), stop(B)", 3),
        ("out(A, N) :- stop(A), N = count : { ahead(A, _) }, N > 0", 4),
        ("out(A, B) :- stop(A), track(A, B), !ahead(B, A)", 4),
    ];
    for (at, (reader, answers)) in readers.into_iter().enumerate() {
        for number in [at, at + 1] {
            let text = track(AHEAD[number % 3], reader, [0, 300, 5_000][(at + number) % 3]);
            let mut world = world(&text, &[]);
            assert_eq!(ask(&mut world, "out(A, B)").unwrap().len(), answers, "{text}");
            // All of `ahead` is two million facts.
            assert!(world.work() < 1_000_000, "{} for {text}", world.work());
        }
    }
}

/// Rules that read a product of a million facts.
fn product(reader: &str) -> String {
    format!(
        "unit(U) :- between(1, 1000, U). sees(U, U + 1) :- unit(U).
         pair(A, B) :- unit(A), unit(B), A != B. out(A) :- {reader}."
    )
}

#[test]
fn a_large_relation_restricts_a_product_and_where_the_whole_meets_a_limit() {
    for (disabled, expected) in
        [(&[][..], Ok(999)), (&[Optimisation::WideDemand], Err(ErrorKind::Limit))]
    {
        let mut world = world(&product("sees(A, B), pair(A, B)"), disabled);
        world.settings_mut().max_facts = 50_000;
        let found = ask(&mut world, "out(A)").map(|rows| rows.len());
        assert_eq!(found.map_err(|error| error.kind()), expected);
    }
}

#[test]
fn a_large_relation_that_restricts_nothing_costs_little() {
    let [raced, plain] = [&[][..], &[Optimisation::WideDemand]].map(|disabled| {
        let mut world = world(&product("unit(A), pair(A, _)"), disabled);
        assert_eq!(ask(&mut world, "out(A)").unwrap().len(), 1_000);
        world.work()
    });
    assert!(plain < raced && raced < plain + plain / 5, "{raced} and {plain}");
}

#[test]
fn goals_that_are_asked_again_and_again_come_to_keep_the_whole() {
    let mut world = world(&product("sees(A, B), pair(A, B)"), &[]);
    let mut work = || {
        let before = world.work();
        assert_eq!(ask(&mut world, "out(A)").unwrap().len(), 999);
        world.work() - before
    };
    assert!(work() > 100_000 && (0..20).any(|_| work() < 10_000));
}
