//! Recurrences, ground rules, values that keep improving, and long lists.

use super::{agreed, pick, world};
use crate::harness::seeds;
use fastrand::Rng;
use ludolog::lang::Optimisation;
use std::fmt::Write;

#[test]
fn rules_that_are_woken_by_their_constants_derive_the_same() {
    let mut derived = 0;
    for seed in seeds(40) {
        let (rng, mut text) =
            (&mut Rng::with_seed(seed), "out(0, 0). out(1, 0). out(0, 1).\n".to_owned());
        for _ in 0..40 {
            let [a, b, c, d, e] = [(); 5].map(|()| rng.u32(..5));
            _ = match rng.u32(..5) {
                0 => writeln!(text, "out({a}, X) :- out({b}, X), out({c}, {d})."),
                1 => writeln!(text, "out(X, {a}) :- out(X, X), out(X, {b})."),
                _ => writeln!(text, "out({a}, {b}) :- out({c}, {d}), out({e}, {c})."),
            };
        }
        derived += agreed(&text, &[Optimisation::WakeByConstants]).rows.len() - 3;
    }
    assert!(derived > 200, "{derived}");
}

#[test]
fn the_order_of_dependencies_gives_the_same_best_values() {
    let rules = [
        "out(X, 0) :- e(X, _, _). out(Y, #max(D + W)) :- out(X, D), e(X, Y, W), X < Y.",
        "out(0, 0). out(Y, #min(D - W)) :- out(X, D), e(X, Y, W), X < Y.",
        "out(0, 0). out(Y, #max(D + W)) :- out(X, D), e(X, Y, W), X < Y.
         out(Y + 100, #max(D)) :- out(X, D), e(X, Y, _), D > 40.",
        "out(X, X) :- e(X, _, _). out(Y, #max(min(D + W, 90))) :- out(X, D), e(X, Y, W).",
        "out(1, X) :- e(X, _, _), X < 3. out(#max(A + B), Y) :- out(A, X), out(B, X - 1), e(X, Y, _), X < Y.",
    ];
    for seed in seeds(60) {
        let (rng, mut text) = (&mut Rng::with_seed(seed), String::new());
        for from in 0..50 {
            for to in [from + 1, from + rng.i32(1..6), from + rng.i32(-2..20)] {
                _ = write!(text, "e({from}, {to}, {}). ", rng.u32(1..4));
            }
        }
        text += rules[seed as usize % rules.len()];
        assert!(agreed(&text, &[Optimisation::BestFirst]).rows.len() > 40);
    }
}

#[test]
fn a_longest_path_passes_each_value_on_a_few_times() {
    let passed = |disabled: &[Optimisation], start: &str| {
        let mut world = world(
            &format!(
                "e(X, X + D) :- between(1, 600, X), between(1, 2, D).
                 {start}. out(Y, #max(D + 1)) :- out(X, D), e(X, Y)."
            ),
            disabled,
        );
        world.settings_mut().profile = true;
        assert!(world.holds("out", (602, 600)).unwrap());
        world.profile().last().unwrap().rows
    };
    for start in ["out(X, 0) :- e(X, _)", "out(1, 0)"] {
        assert!(passed(&[], start) < 10_000);
        assert!(passed(&[Optimisation::DependencyOrder], start) > 60_000);
    }
}

#[test]
fn unrolled_lists_give_the_same_items() {
    let bodies = [
        "nth0(K, L, X)",
        "nth1(K, L, X)",
        "nth0(X, L, K)",
        "nth1(X, L, K)",
        "nth0(I, L, K), nth0(I + 1, L, X)",
        "member(K, L), X = 1",
        "length(L, K), X = 1",
        "X = count : { member(K, L) }",
    ];
    let mut found = 0;
    for seed in seeds(64) {
        let rng = &mut Rng::with_seed(seed);
        let item = |rng: &mut Rng| match rng.u32(..9) {
            0 => pick(rng, &["a", "3.0", "[3]"]).to_owned(),
            _ => rng.u32(..30).to_string(),
        };
        let mut text =
            ":- use_module(library(lists)).\nk(a). k(3.0). k(K) :- between(-1, 62, K). l(7). "
                .to_owned();
        for _ in 0..3 {
            let items: Vec<_> = (0..rng.usize(..60)).map(|_| item(rng)).collect();
            text += &format!("l([{}]). ", items.join(", "));
        }
        text += &format!("out(L, K, X) :- l(L), k(K), {}.", bodies[seed as usize % bodies.len()]);
        found += agreed(&text, &[Optimisation::UnrolledLists]).rows.len();
    }
    assert!(found > 3_000, "{found}");
}

#[test]
fn a_plan_that_overruns_is_made_again() {
    let text = "unit(U) :- between(1, 400, U).
        at[0](U, 0) :- unit(U).    at[n](U, U + n) :- at[n-1](U, _).
        squad[0](U, U) :- unit(U). squad[n](U, U mod 2) :- squad[n-1](U, _).
        meet[n](A, B) :- at[n](A, C), at[n](B, C), squad[n](A, T), squad[n](B, T).";
    let plans = |disabled: &[Optimisation]| {
        let mut world = world(text, disabled);
        (0..4).for_each(|_| _ = world.step().unwrap());
        assert_eq!(world.facts::<()>("meet").unwrap().len(), 400);
        world.plans()
    };
    // Sets are intersected from the smaller one, so it is plain loops that go wrong here.
    let plain = [Optimisation::WholeSets, Optimisation::Updates, Optimisation::Replanning];
    assert_ne!(plans(&plain[..2]), plans(&plain));
}

/// The last fact of `out` by some rules, and the work that it took.
fn last_and_work(text: &str) -> (Vec<i64>, u64) {
    let mut world = world(text, &[]);
    world.settings_mut().max_work = 5_000_000;
    let rows = world.facts("out").unwrap_or_else(|error| panic!("{error}\n{text}"));
    (rows.last().unwrap().unwrap(), world.work())
}

#[test]
fn a_recurrence_costs_its_length_whatever_its_terms_and_their_order() {
    // The planner is told of a long range, of which only the start is reached.
    let ranges = [
        "between($K, 3000000, N), N =< 300",
        "between($K, 300, N)",
        "top(M), between($K, M, N), N =< 300",
        "number(N), N >= $K, N =< 300",
        "number(M), N = M + $K, N =< 300",
    ];
    for seed in seeds(40) {
        let (rng, terms) = (&mut Rng::with_seed(seed), 1 + seed as usize % 8);
        let mut body: Vec<_> =
            (1..=terms).map(|back| format!("out(N - {back}, A{back})")).collect();
        body.push(ranges[seed as usize % ranges.len()].replace("$K", &terms.to_string()));
        rng.shuffle(&mut body);
        let sum: Vec<_> = (1..=terms).map(|back| format!("A{back}")).collect();
        let text = format!(
            "top(3000000). number(N) :- between(0, 20000, N). out(N, 1) :- between(0, {}, N).
             out(N, ({}) mod 1009) :- {}.",
            terms - 1,
            sum.join(" + "),
            body.join(", ")
        );
        let mut plain = vec![1; terms];
        (terms..=300).for_each(|at| plain.push(plain[at - terms..].iter().sum::<i64>() % 1009));
        let (last, work) = last_and_work(&text);
        assert_eq!(last, [300, plain[300]], "{text}");
        // Each term may search a few times through all the numbers before it sorts them.
        let once =
            if text.contains("number(N), N") || text.contains("number(M)") { 100_000 } else { 0 };
        assert!(work < (once + 300 * 40) * terms as u64, "{work} for {text}");
    }
}

#[test]
fn recurrences_that_divide_or_have_two_indexes_cost_their_answers() {
    for (rules, answers) in [
        ("out(1, 1). out(N, (A + B) mod 97) :- between(2, 3000, N), out(N - 1, A), out(N // 2, B).", 3_000),
        (
            "out(0, 1). out(N, (A + B + C) mod 97) :- out(N // 2, A), out(N // 3, B), out((N - 1) // 5, C), between(1, 3000, N).",
            3_000,
        ),
        (
            "out(0, Y, 1) :- between(0, 49, Y). out(X, 0, 1) :- between(0, 59, X).
             out(X, Y, (A + B + C) mod 97) :- out(X - 1, Y, A), out(X, Y - 1, B), out(X - 1, Y - 1, C),
                 between(1, 59, X), between(1, 49, Y).",
            3_000,
        ),
    ] {
        let (_, work) = last_and_work(rules);
        assert!(work < 100 * answers, "{work} for {rules}");
    }
}

#[test]
fn a_range_that_is_narrowed_by_a_quotient_keeps_its_answers_and_warnings() {
    let (mut found, mut warned) = (0, 0);
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let dividend =
            pick(rng, &["N", "(N + 3)", "(2 - N)", "(N * 3)", "(N // 2)", "(N * N)", "7"]);
        let divisor = pick(rng, &["1", "2", "3", "-2", "-5", "0", "N", "(N + 50)", "2.0"]);
        let sign = pick(rng, &["=", "=:=", "<", ">=", "=<"]);
        let text = format!(
            "k(-7). k(-1). k(0). k(1). k(2.0). k(2.5). k(6). k(none).
             out(K, N) :- k(K), between(-40, 40, N), K {sign} {dividend} // {divisor}."
        );
        let outcome = agreed(&text, &[Optimisation::Narrowing]);
        found += usize::from(!outcome.rows.is_empty());
        warned += usize::from(outcome.warns);
    }
    assert!(found > 90 && warned > 20, "{found} {warned}");
}
