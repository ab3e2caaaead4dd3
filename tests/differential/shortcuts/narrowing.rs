//! Joins and aggregates under arithmetic, over numbers at every edge of it.

use super::{agreed, pick};
use crate::harness::{Tally, seeds};
use fastrand::Rng;
use ludolog::lang::Optimisation;

const AWKWARD: [&str; 18] = [
    "none",
    "f(1)",
    "2.0",
    "0.1",
    "0.30000000000000004",
    "1.0e-200",
    "1.0e300",
    "-1.0e300",
    "1073741823",
    "1073741824",
    "3037000500",
    "9007199254740991",
    "9007199254740992",
    "9007199254740993",
    "9007199254740992.0",
    "9223372036854775807",
    "-9223372036854775807",
    "4611686018427387904",
];

/// Facts for `a/3`, `b/3` and `c/2`, each with an id and some numbers.
pub fn facts(rng: &mut Rng, most: usize) -> String {
    let (style, awkward) = (rng.u32(..6), pick(rng, &[0, 0, 0, 1, 4, 20]));
    let base = pick(rng, &[0, 0, 0, 1_700_000_000_000_i64, (1 << 53) - 6]);
    let number = |rng: &mut Rng| match style {
        _ if rng.u32(..100) < awkward => pick(rng, &AWKWARD).to_owned(),
        0 => format!("{:?}", f64::from(rng.i32(-20..20)) / 10.0),
        1 if rng.bool() => format!("{:?}", f64::from(rng.i32(-12..12)) / 2.0),
        _ => (base + rng.i64(-6..7)).to_string(),
    };
    let mut text = String::new();
    for (name, count) in [("a", rng.usize(3..most / 3)), ("b", rng.usize(most / 2..most))] {
        for id in 0..count {
            let [x, y] = [(); 2].map(|()| number(rng));
            text += &format!("{name}({id}, {x}, {y}). ");
            let shape = pick(rng, &["pos", "pos", "pos", "other"]);
            text += &if name == "b" {
                format!("c({id}, {shape}({x}, <{y}, 1>)). ")
            } else {
                String::new()
            };
        }
    }
    text + "\n"
}

pub fn expression(rng: &mut Rng, variables: &[&str], depth: u32) -> String {
    let inner = |rng: &mut Rng| expression(rng, variables, depth - 1);
    match rng.u32(..16) {
        _ if depth == 0 => pick(rng, variables).to_owned(),
        0 | 1 => pick(rng, variables).to_owned(),
        2..=5 => {
            let operator = pick(rng, &["+", "-", "+", "-", "*", "/", "//", "mod", "**"]);
            format!("({} {operator} {})", inner(rng), pick(rng, &["1", "2", "2", "3", "0.1"]))
        }
        6..=10 => {
            format!("({} {} {})", inner(rng), pick(rng, &["+", "-", "-", "*", "/"]), inner(rng))
        }
        11 => format!("{}({}, {})", pick(rng, &["min", "max"]), inner(rng), inner(rng)),
        12 => format!("({0} * {0})", inner(rng)),
        _ => {
            let name = pick(rng, &["abs", "abs", "abs", "-", "floor", "round", "ceiling", "sqrt"]);
            format!("{name}({})", inner(rng))
        }
    }
}

/// A condition that ties `U` and `V` to `X` and `Y`.
fn condition(rng: &mut Rng, defined: &str) -> String {
    let sign = pick(rng, &["=:=", "==", "=", "<", "=<", ">", ">=", "=<"]);
    let radius = pick(rng, &["1", "2", "5", "0.2", "Y"]);
    let [own, given, mixed, other] =
        [&["U", "V"][..], &["X", "Y"], &["U", "X", "V", "Y"], &["U", "X"]]
            .map(|variables| expression(rng, variables, rng.clone().u32(..3)));
    match rng.u32(..11) {
        0..=2 => format!("{own} {sign} {given}"),
        3 => format!("{given} {sign} {own}"),
        4 | 5 => format!("{mixed} {sign} {radius} + 0"),
        6 => format!("{defined} = {other}, {defined} {sign} {given}"),
        7 => format!("{own} >= {given} - {radius}, {own} < {given} + {radius}"),
        8 => format!("abs(X - U) + abs(V - Y) {sign} {radius}"),
        9 => format!("sqrt((X - U) ** 2 + (V - Y) ** 2) {sign} {radius}"),
        _ => format!("max(abs(U - X), abs(Y - V)) {sign} {radius}"),
    }
}

fn source(rng: &mut Rng) -> &'static str {
    let sources = [
        "b(J, U, V)",
        "b(J, U, V)",
        "b(J, U, V)",
        "b(J, U, Y), V = U",
        "b(J, U, U), V = J",
        "c(J, pos(U, <V, _>))",
        "c(J, pos(X, <V, U>))",
        "between(-9, 9, U), J = 0, V = 1",
        "b(J, U, V), b(_, U - X, V + 1)",
    ];
    pick(rng, &sources)
}

#[test]
fn narrowed_lookups_give_the_same_facts_and_warnings() {
    let mut tally = Tally::default();
    for seed in seeds(700) {
        let rng = &mut Rng::with_seed(seed);
        let mut inner = format!("{}, {}", source(rng), condition(rng, "D"));
        if rng.u32(..3) == 0 {
            inner += &format!(", {}", condition(rng, "E"));
        }
        let rule = match rng.u32(..7) {
            0 => format!("out(I) :- a(I, X, Y), \\+ ({inner})."),
            1 => format!("out(I, N) :- a(I, X, Y), N = count : {{ {inner} }}."),
            2 => format!("out(I) :- a(I, X, Y), {inner}."),
            3 => format!(
                "out(I, X, Y) :- a(I, X, Y). out(J, V, U) :- out(_, X, Y), {}.",
                inner.replace("b(", "out(")
            ),
            _ => format!("out(I, J, U) :- a(I, X, Y), {inner}."),
        };
        let outcome = agreed(&(facts(rng, 45) + &rule), &[Optimisation::Narrowing]);
        let searches = outcome.plans.contains("search ");
        tally.add("finds", searches && !outcome.rows.is_empty());
        tally.add("warns", searches && outcome.warns);
        tally.add("in a compound", outcome.plans.contains("search c("));
        tally.add("as it grows", outcome.plans.contains("search out("));
    }
    tally.at_least(300, ["finds"]);
    tally.at_least(30, ["warns", "in a compound", "as it grows"]);
}

#[test]
fn solved_sums_give_the_same_facts_and_warnings() {
    let mut tally = Tally::default();
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let mut equation = |unknown: &str| {
            let mut side = unknown.to_owned();
            for _ in 0..rng.u32(1..3) {
                let known = expression(rng, &["X", "Y", "1"], seed as u32 % 2);
                side = match rng.u32(..5) {
                    0 => format!("({known} - {side})"),
                    1 => format!("({known} + {side})"),
                    2 => format!("(-({side}))"),
                    _ => format!("({side} {} {known})", pick(rng, &["+", "-"])),
                };
            }
            format!("{} {} {side}", pick(rng, &["X", "Y"]), pick(rng, &["=", "=:=", "=="]))
        };
        let inner = match seed % 3 {
            0 => format!("(J, U, V), {}, {}", equation("U"), equation("V")),
            1 => format!("(J, U, V), {}, 6 // V > -9", equation("U")),
            _ => format!("(J, U, U), V = J, {}", equation("U")),
        };
        // The last rule brings other values into a column that had only integers.
        let rule = match rng.u32(..4) {
            0 => format!("out(I) :- a(I, X, Y), \\+ (b{inner})."),
            1 => format!(
                "out(I, X, Y) :- b(I, X, Y). out(J, V, U) :- out(_, X, Y), out{inner}.
                 out(I, X, Y) :- out(I, _, _), a(I, X, Y)."
            ),
            _ => format!("out(I, J, U) :- a(I, X, Y), b{inner}."),
        };
        // Few awkward numbers are in `b`, since one is enough to rule out solving.
        let awkward = [(); 2].map(|()| pick(rng, &[&AWKWARD[..], &["1"; 18]].concat()));
        let text = format!("{}a(1, {}). {rule}", facts(rng, 45), awkward.join(", "));
        let outcome = agreed(&text, &[Optimisation::Narrowing]);
        let solves = outcome.plans.contains("solving for");
        tally.add("finds", solves && !outcome.rows.is_empty());
        tally.add("warns", solves && outcome.warns);
    }
    tally.at_least(15, ["finds", "warns"]);
}

#[test]
fn aggregates_in_order_give_the_same_facts_and_warnings() {
    let functions = [
        "count",
        "sum V",
        "sum J * 2",
        "mean V",
        "min V",
        "max V",
        "max J by V",
        "min J by V",
        "list V",
    ];
    let mut tally = Tally::default();
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let [own, given] =
            [["U", "V"], ["X", "Y"]].map(|names| expression(rng, &names, seed as u32 % 2));
        let sign = pick(rng, &["<", "=<", ">", ">="]);
        let limit = match rng.u32(..6) {
            0 => format!("{given} {sign} {own}"),
            1 => format!("{own} {sign} {given}, {own} =< X + 4"),
            2 => format!("(<U, J>) {sign} (<X, I>)"),
            3 => format!("L = {given} + 1, {own} {sign} L"),
            _ => format!("{own} {sign} {given}"),
        };
        let more =
            pick(rng, &["", "", "", ", J mod 2 =:= I mod 2", ", V > 0", ", J != I", ", V < I"]);
        let function = pick(rng, &functions);
        let rule =
            format!("out(I, R) :- a(I, X, Y), R = {function} : {{ b(J, U, V), {limit}{more} }}.");
        let outcome = agreed(
            &(facts(rng, 40) + &rule),
            &[Optimisation::OrderedAggregates, Optimisation::Narrowing],
        );
        let climbs = outcome.plans.contains("in order over");
        tally.add(function, climbs && !outcome.rows.is_empty());
        tally.add("warns", climbs && outcome.warns);
    }
    tally.at_least(20, functions.into_iter().chain(["warns"]));
}

#[test]
fn cycles_that_are_closed_from_either_side_give_the_same_facts() {
    let rules = [
        "out(A, B, C, U + V + W) :- b(U, A, B), b(V, B, C), b(W, C, A).",
        "out(A) :- b(_, A, B), b(V, B, C), b(W, C, A), V < W.",
        "out(A, C) :- a(_, A, B), b(_, B, C), e(C, A).",
        "out(I, N) :- a(I, A, B), N = count : { b(_, B, C), b(_, C, A) }.",
        "out(A, B) :- a(_, A, B). out(C, B) :- out(A, B), b(_, B, C), b(_, A, C).",
    ];
    let mut tally = Tally::default();
    for seed in seeds(100) {
        let rule = rules[seed as usize % rules.len()];
        let text = facts(&mut Rng::with_seed(seed), 70) + "e(X, Y) :- b(_, Y, X). " + rule;
        let outcome = agreed(&text, &[Optimisation::Forks]);
        tally.add("forks", outcome.plans.contains("whichever") && !outcome.rows.is_empty());
    }
    tally.at_least(30, ["forks"]);
}
