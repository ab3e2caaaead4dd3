//! Each limit stops evaluation with an error, and leaves a world that still works.

use crate::{ask, assert_refused, world};
use ludolog::lang::{Cancel, Predicate, Program, Settings, World};
use ludolog::{ErrorKind, Value};
use std::time::Duration;

const FOR_EVER: &str = "between(1, 9223372036854775807, X)";

#[track_caller]
fn assert_stops(rules: &str, adjust: impl Fn(&mut Settings), words: &str) {
    let mut world = world(&format!("{rules} fine(1)."));
    adjust(world.settings_mut());
    let error = world.evaluate().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.diagnostics()[0].place().is_some(), "{error}");
    assert_refused::<()>(Err(error), words);
    assert_eq!(ask(&mut world, "fine(X)"), "1");
}

#[test]
fn facts_and_rounds() {
    let counting = "up(0). up(X + 1) :- up(X).";
    for rules in [counting, &format!("up(X) :- {FOR_EVER}.")] {
        assert_stops(rules, |s| s.max_facts = 500, "`up/1` reached the limit of 500 facts");
    }
    for rules in [counting, "up(#max(0)). up(#max(X + 1)) :- up(X)."] {
        assert_stops(rules, |s| s.max_rounds = 500, "`up/1` reached the limit of 500 rounds");
    }
}

#[test]
fn memory() {
    let hungry = [
        "up(a). up(\"{X}{X}\") :- up(X).".to_owned(),
        "up([]). up([0 | X]) :- up(X).".to_owned(),
        format!("up(L) :- L = list X : {{ {FOR_EVER} }}."),
        format!("up :- {FOR_EVER}, f(X) == a."),
    ];
    for rules in hungry {
        assert_stops(&rules, |s| s.max_memory = 200_000, "limit of 200000 bytes");
    }
}

#[test]
fn work_and_time() {
    let idle = ["X < 0", "!between(0, X, X)", "0 = count : { between(0, 9, _Y), X > 0 }"];
    for rules in idle.map(|test| format!("up :- {FOR_EVER}, {test}.")) {
        assert_stops(&rules, |s| s.max_time = Some(Duration::from_millis(20)), "0.02 seconds");
        assert_stops(&rules, |s| s.max_work = 50_000, "limit of 50000 units of work");
    }
}

#[test]
fn the_work_that_rules_need_is_the_same_on_any_number_of_threads() {
    let facts = "e(X, (X * 7 + K) mod 150) :- between(0, 149, X), between(1, 3, K).
        big(X, X mod 3) :- between(1, 600, X).";
    for rules in [
        "p(X, Y) :- e(X, _), e(Y, _), X + Y =:= X * Y.",
        "p(X, Y) :- e(X, Y). p(X, Z) :- p(X, Y), e(Y, Z), X != Z.",
        "p(X, N) :- big(X, K), N = count : { big(A, _), between(1, 9, B), A * B mod 3 =:= K }.",
        "p(X, f(Y)) :- big(X, _), e(Y, _), X * Y mod 9999 =:= 0.",
    ] {
        let program = Program::compile(format!("{facts} {rules}")).unwrap();
        let finishes = |threads, most| {
            let mut world = World::new(&program);
            (world.settings_mut().threads, world.settings_mut().max_work) = (threads, most);
            world.evaluate().is_ok()
        };
        let (mut short, mut enough) = (0, 1 << 19);
        while enough - short > 1 {
            let middle = (short + enough) / 2;
            *(if finishes(1, middle) { &mut enough } else { &mut short }) = middle;
        }
        // In the first, threads race to sort `e`, and one may scan it once more meanwhile.
        let slack = if rules.contains("X + Y") { enough / 4 } else { 0 };
        for threads in [1, 2, 5] {
            let fits = [enough + slack, short - slack].map(|most| finishes(threads, most));
            assert_eq!(fits, [true, false], "{threads}: {rules}");
        }
    }
}

#[test]
fn the_size_of_a_derived_value() {
    assert_stops("up(0). up(f(X)) :- up(X).", |_| {}, "256 levels");
    assert_stops("up(0). up(<X, X>) :- up(X).", |_| {}, "parts");
}

#[test]
fn a_host_call_is_held_to_the_limits_and_can_be_cancelled() {
    let cancel = Cancel::default();
    let switch = cancel.clone();
    let endless = Predicate::new("natural(-N)", move |call| {
        (0_i64..)
            .inspect(|&n| _ = (n == 9_000).then(|| switch.cancel()))
            .try_for_each(|n| call.answer(n))
    });
    let mut world = World::new(&Program::builder().predicates([endless]).compile().unwrap());
    world.settings_mut().cancel = Some(cancel.clone());
    assert_eq!(world.query::<i64>("natural(N)").unwrap_err().kind(), ErrorKind::Cancelled);
    cancel.reset();
    world.settings_mut().max_facts = 100;
    assert_eq!(world.query::<i64>("natural(N)").unwrap_err().kind(), ErrorKind::Limit);
}

/// Finds the largest rule of some shape that compiles, and uses it in every way on the stack that
/// Rust gives a new thread.
#[track_caller]
fn assert_largest_fits(at_least: usize, body: impl Fn(usize) -> String + Send + 'static) {
    let work = move || {
        let same = Predicate::new("same(+A, -B)", |call| call.answer([call.value(0); 2]));
        let builder = Program::builder().predicates([same]);
        let rules = |size| format!("e(1, 1). r(X0) :- e(X0, _), {}.", body(size));
        let compile = |size| builder.clone().source(rules(size)).compile();
        assert_eq!(compile(3_000).unwrap_err().kind(), ErrorKind::Limit);
        let sizes = Vec::from_iter(at_least..512);
        let largest = at_least + sizes.partition_point(|&size| compile(size).is_ok()) - 1;
        assert!(largest >= at_least, "refused: {}", rules(at_least));
        let mut world = World::new(&compile(largest).unwrap());
        assert_eq!(world.query::<Vec<Value>>("r(1)").unwrap().len(), 1);
        assert!(world.why("r(1)").unwrap().holds() && !world.why("r(2)").unwrap().holds());
        assert!(world.plans().contains("r/1"));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_longest_body_fits_the_stack() {
    for link in ["e(A, B)", "same(A, B)", "between(A, A, B)"] {
        let link =
            move |at| link.replace('A', &format!("X{at}")).replace('B', &format!("X{}", at + 1));
        assert_largest_fits(299, move |size| (0..size).map(link).collect::<Vec<_>>().join(", "));
    }
}

#[test]
fn the_deepest_term_fits_the_stack() {
    let nests = [
        (256, "Y = ", "[", "X0", "]"),
        (256, "Y = ", "f(", "1", ")"),
        (256, "Y = ", "abs(", "X0", ")"),
        (256, "Y = ", "", "X0", " + 1"),
        (100, "", "(", "e(1, 1)", ")"),
        (40, "", "!(e(_, _), !(e(_, _), ", "e(1, 1)", "))"),
        (50, "", "1 = count : { e(_, _), ", "e(1, 1)", " }"),
    ];
    for (at_least, start, open, middle, close) in nests {
        assert_largest_fits(at_least, move |size| {
            // A value may be exactly this deep, and the text around it a little deeper.
            let size = if size == 3_000 || !open.contains('[') { size } else { size.min(256) };
            format!("{start}{}{middle}{}", open.repeat(size), close.repeat(size))
        });
    }
}
