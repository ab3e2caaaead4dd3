//! Worlds that follow their changes, against worlds that derive everything afresh.

mod twins;
mod work;

use crate::harness::{EAGER, Tally, check_with, seeds};
use crate::model::generate;
use crate::model::tree::Role;
use fastrand::Rng;
use ludolog::Value;
use ludolog::lang::{Optimisation, Program, World};
use twins::Twins;

#[test]
fn random_programs_stay_as_if_derived_afresh() {
    for (ticks, games) in [(0, false), (4, false), (4, true)] {
        let generate = |rng: &mut Rng| {
            if games { generate::game(rng, ticks) } else { generate::program(rng, ticks) }
        };
        let tally = check_with(70, ticks, generate, |case| {
            let (program, first) = (case.program, case.compiled.clone());
            case.shuffle()?;
            let row = |rng: &mut Rng| {
                let id = rng
                    .usize(..program.relations.len())
                    .min(rng.usize(..program.relations.len() + 2));
                // A function has no name that a host could give facts to.
                let id = if program.relations[id].role == Role::Function { 0 } else { id };
                (program.relations[id].signature(), generate::row(rng, program, id))
            };
            let programs = [first, case.compiled.clone()];
            Twins::new(programs, case.rng.fork(), &row, true).play(0, 40, case.tally)
        });
        tally.at_least(500, ["changed", "removed"]);
        tally.at_least(45, ["rollback", "restore", "new rules", "finished"]);
        tally.at_least(20, (ticks > 0).then_some("failed step"));
    }
}

/// Rules, and what the host edits: each relation with the range of each column.
type Scene = (&'static str, &'static [(&'static str, &'static [i64])]);

const EDGES: &[(&str, &[i64])] =
    &[("edge", &[N, N]), ("edge", &[N, N]), ("edge", &[N, N]), ("root", &[N])];
const ROADS: &[(&str, &[i64])] = &[("road", &[N, N, 4]), ("road", &[N, N, 4]), ("root", &[N])];
/// Stands for the size of the scene.
const N: i64 = -1;

const SCENES: [Scene; 11] = [
    (
        "reach(X) :- root(X), X mod 16 =:= 0. reach(Y) :- reach(X), edge(X, Y).
         lost(X) :- edge(X, _), !reach(X). size(S) :- S = count : { reach(_) }.",
        EDGES,
    ),
    (
        "even(X, X) :- root(X), X < 3. odd(R, Y) :- even(R, X), edge(X, Y). even(R, Y) :- odd(R, X), edge(X, Y), X != Y.
         both(X, Z) :- edge(X, Z), X < 9, Z < 12. both(X, Z) :- both(X, Y), both(Y, Z).",
        EDGES,
    ),
    (
        "far(X, 0) :- root(X), X mod 8 =:= 0. far(Y, #min(D + W)) :- far(X, D), road(X, Y, W).
         near(X) :- far(X, D), D < 3. cheap(X, #min(W)) :- road(X, _, W). top(#max(D)) :- far(_, D).",
        ROADS,
    ),
    (
        "wide(X, 9) :- root(X), X < 9. wide(Y, #max(min(D, W))) :- wide(X, D), road(X, Y, W).
         low(X, 9) :- root(X), X < 9. low(Y, #min(min(D, W))) :- low(X, D), road(X, Y, W).",
        ROADS,
    ),
    (
        "out(X, S) :- road(X, _, _), S = sum W : { road(X, _, W) }.
         two(X, S) :- root(X), S = sum 6 // W : { road(X, Y, _), road(Y, _, W), !root(Y) }.
         safe(X) :- root(X), forall(road(X, Y, _), (root(Y) ; road(Y, X, _))).
         best(X, Y) :- root(X), Y = min Z by W : { road(X, Z, W) }.
         next(X + 1, f(Y)) :- road(X, Y, 0), !road(Y + 1, _, 1).
         all(C, S, L, H) :- C = count : { root(_) }, S = sum W : { road(_, _, W) }, L = min X by W : { road(X, _, W) },
            H = max X + Y : { road(X, Y, _), root(Y) }.
         load(W, C, M) :- between(0, 4, W), C = count : { road(_, _, W) }, M = max Y : { road(_, Y, W) }.",
        ROADS,
    ),
    (
        "step(1). step(-1). at(U, pos(X, W)) :- road(U, X, W).
         beside(U, C) :- at(U, pos(X, Y)), C = count : { step(D), at(_, pos(X + D, Y)) }.
         alone(U) :- at(U, pos(X, Y)), root(U), !(at(V, pos(A, B)), V != U, abs(X - A) + abs(Y - B) =< 1).
         share(U, S) :- root(U), road(U, X, W), S = sum 6 // (A - X) : { road(_, A, W), A =< X + 1, A >= X - 1, !root(A) }.
         odd(U, 6 // W) :- road(U, X, W), X < 9, !(root(A), A // 2 =:= X).
         held(U) :- root(U), forall(road(U, X, _), (root(A), abs(A - X) =:= 1)).
         far(X) :- root(X), X < 3. far(Y) :- far(X), road(X, Y, W), !(root(A), A =:= Y + W - X).",
        ROADS,
    ),
    (
        ":- state hp(unit -> points: int), buff(unit -> until), home(unit -> x, y).
         :- dynamic hit[n]/2, bless[n]/2.
         power(A) := 1 + B :- (armed(A, X) -> B = max Y : { armed(A, Y) } ; B = 0).
         guard[n](U) := C :- C = count : { buff[n](U, _) }.
         hp[n](U, H - D) :- hp[n-1](U, H), hit[n](_, U), D = sum power(A) - guard[n-1](U) : { hit[n](A, U) }, D < H.
         !hp[n](U, _) :- hp[n-1](U, H), hit[n](_, U), D = sum power(A) : { hit[n](A, U) }, D >= H + 2.
         buff[n](U, n + T) :- bless[n](U, _), T = max X : { bless[n](U, X) }.
         !buff[n](U, _) :- buff[n-1](U, End), End =< n.
         shielded[n](U) :- hp[n](U, _), guard[n](U) > 0.
         weakest[n](U) :- U = min V by H : { hp[n](V, H) }.
         column[n](X, U) :- home[n](U, X, _), hp[n-2](U, H), H > 2, random(U, 3, 0).
         :- never hp[n](U, 3), home[n](U, 1, 1), buff[n](U, _).",
        &[("hp", &[N, 9]), ("hp", &[N, 9]), ("home", &[N, 3, 3]), ("hit", &[N, N]), ("bless", &[N, 9]), ("armed", &[N, 3])],
    ),
    (
        ":- dynamic light[n]/2, douse[n]/1.
         lit[n](X, n + T) :- light[n](X, T), T != 7.
         lit[n](X, n + 2.5) :- light[n](X, 7), X mod 4 =:= 0.
         lit[n](X, End) :- lit[n-1](X, End), End > n, !douse[n](X).
         due[n](X) :- date(X, D), n - 2 < D, D + 1 =< n + 4, n > 3.
         now[n](X) :- date(X, D), D =:= n. odd[n](X) :- date(X, _), n mod 8 < 3. age[n](X, n - D) :- date(X, D), X < 4.
         date_seen[5](X) :- date(X, _). date_seen[n](X) :- date_seen[n-1](X), !lit[n](X, _).
         glow[n](X) :- lit[n](X, _), X mod 8 =:= 0. glow[n](Y) :- glow[n](X), date(X, Y).",
        &[("light", &[N, 30]), ("light", &[N, 9]), ("douse", &[N]), ("date", &[N, 40])],
    ),
    (
        ":- state hp(unit -> points: int = 9), pile(who, card -> copies: count), bank(-> coins).
         :- dynamic hit[n]/2, draw[n]/2.
         hp[n](U) -= 1 + A mod 3 :- hit[n](A, U).
         hp[n](U) += 1 :- armed(U, K), K > 0, hp[n-1](U) < 8.
         !hp[n](U, _) :- hp[n-1](U, H), H < 3.
         pile[n](P, C) += 1 :- draw[n](P, C).
         pile[n](P, C) -= K :- hit[n](_, P), pile[n-1](P, C, K).
         bank[n] += K :- armed(_, K).
         weak[n](U) :- armed(U, _), hp[n](U) < 7 + pile[n](U, 0).",
        &[("hp", &[N, 9]), ("pile", &[N, 3, 3]), ("hit", &[N, N]), ("draw", &[N, 3]), ("armed", &[N, 3])],
    ),
    (
        ":- include(library(actors)).",
        &[("alive", &[N]), ("alive", &[N]), ("moveTo", &[N, 9]), ("despawn", &[N]), ("setChild", &[N, N]), ("spawn", &[N, 2, 9]), ("stack", &[N, N])],
    ),
    (
        ":- relation owner(item -> who, since), worth(item -> coins: 0..5).
         owner(I, W, 1) :- edge(I, W), root(I), root(W), I < 9.
         worth(I, #min(W mod 7)) :- edge(I, W), root(I), I < 12.
         rich(W) :- owner(I, W, _), worth(I, C), C > 1.
         mark(X, 1) :- root(X). mark(X, 0) :- edge(X, _), !mark(X, 1).",
        EDGES,
    ),
];

#[test]
fn larger_worlds_stay_as_if_derived_afresh() {
    let mut tally = Tally::default();
    for (seed, (number, (rules, edited))) in
        seeds(4).flat_map(|seed| SCENES.iter().enumerate().map(move |scene| (seed, scene)))
    {
        let (size, insist) =
            [(12, true), (400, false), (60, true), (150, false)][seed as usize % 4];
        let row = |rng: &mut Rng| {
            let (name, ranges) = generate::pick(rng, edited);
            let row = ranges
                .iter()
                .map(|&range| Value::Int(rng.i64(0..if range == N { size } else { range })));
            (format!("{name}/{}", ranges.len()), row.collect())
        };
        let programs = [0, 1].map(|_| Program::compile(*rules).unwrap());
        let outcome = Twins::new(programs, Rng::with_seed(seed), &row, insist).play(
            3 * size as usize,
            60,
            &mut tally,
        );
        outcome.unwrap_or_else(|error| panic!("scene {number}, seed {seed}: {error}"));
    }
    tally.at_least(200, ["changed", "removed"]);
    tally.at_least(38, ["finished"]);
    tally.at_least(10, ["rollback", "restore", "new rules", "failed step", "less work"]);
}

#[test]
fn an_update_meets_the_same_arithmetic_without_a_result() -> ludolog::Result<()> {
    let bodies = [
        "late(X), G = 6 // X, M = max V : { p(G, V) }, M > 9",
        "late(X), G = 6 // X, C = count : { p(G, _) }, C > 9",
        "late(_), half(H), between(1, H, G), M = min V : { p(G, V) }, M > 9",
        "half(H), !(p(_, _) ; late(X), between(1, H, X))",
    ];
    for body in bodies {
        let text =
            format!("half(2.5).  late(X) :- hit(X).  out :- {body}.  :- dynamic hit/1, p/2.");
        let program = Program::compile(text)?;
        for disabled in [&[Optimisation::Updates][..], &EAGER, &EAGER[..1]] {
            let mut world = World::new(&program);
            world.settings_mut().disabled = disabled.to_vec();
            for value in 0..4 {
                world.insert("p", (1, value))?;
                world.evaluate()?;
            }
            world.take_warnings();
            world.insert("hit", 0)?;
            world.evaluate()?;
            assert_eq!(world.take_warnings().len(), 1, "{body} without {disabled:?}");
        }
    }
    Ok(())
}
