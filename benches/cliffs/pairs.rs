//! The pairs. Both spellings of each share some rules, and must give the same answers.

/// What is asked of a program.
#[derive(Clone, Copy)]
pub enum Ask {
    /// The relation `out`.
    Facts,
    Goal(&'static str),
    /// A goal, which the twin answers after evaluating everything.
    Whole(&'static str),
    /// The relation `out` after so many ticks.
    Ticks(usize),
    /// The proof of the last fact of `out`.
    Why,
}

pub struct Pair {
    pub name: &'static str,
    /// What `$N` stands for.
    pub size: usize,
    pub ask: Ask,
    pub shared: &'static str,
    pub natural: &'static str,
    pub tuned: &'static str,
}

const fn pair(
    name: &'static str,
    size: usize,
    ask: Ask,
    [shared, natural, tuned]: [&'static str; 3],
) -> Pair {
    Pair { name, size, ask, shared, natural, tuned }
}

const FIBONACCI: &str = "s(1, 1, 0). s(N + 1, (A + B) mod 1000003, A) :- s(N, A, B), N < $N.
    out(N, A) :- s(N, A, _).";
const SEEDS: &str = "out(0, 0). out(1, 1).";
const SCORES: &str = "score(P, S) :- between(1, $N, P), random(P, 1000000, S).";
/// Each distinct score with the one above it, by sorting them into a list.
const NEXT: &str = "one(S) :- score(_, S). sorted(L) :- L = list S : { one(S) }.
    rest(L) :- sorted(L). rest(T) :- rest([_ | T]). out(S, M) :- rest([S, M | _]).";
const TILES: &str = "tile(X, Y) :- between(1, $N, X), between(1, $N, Y).";
const UNITS: &str =
    "at(U, X, Y) :- between(1, $N, U), random(<U, x>, 1000, X), random(<U, y>, 1000, Y).";
const REACH: &str = "link(X, X + 1) :- between(1, $N, X). start(1).
    reach(X, Y) :- link(X, Y). reach(X, Z) :- reach(X, Y), link(Y, Z).";
const FROM_ONE: &str = "out(Y) :- link(1, Y). out(Z) :- out(Y), link(Y, Z).";

#[rustfmt::skip]
pub const PAIRS: [Pair; 33] = [
    pair("Recurrence, `N - 1`", 10_000, Ask::Facts, [SEEDS,
        "out(N + 1, (A + B) mod 1000003) :- out(N, A), out(N - 1, B), N < $N.", FIBONACCI]),
    pair("Recurrence over `between`", 10_000, Ask::Facts, [SEEDS,
        "out(N, (A + B) mod 1000003) :- between(2, $N, N), out(N - 1, A), out(N - 2, B).", FIBONACCI]),
    pair("Recurrence, `M =:= N + 1`", 10_000, Ask::Facts, [SEEDS,
        "out(M + 1, (A + B) mod 1000003) :- out(N, A), out(M, B), M =:= N + 1, M < $N.", FIBONACCI]),
    pair("Recurrence of four terms", 10_000, Ask::Facts, ["",
        "out(N, 1) :- between(0, 3, N).
         out(N, (A + B + C + D) mod 1009) :- out(N - 4, D), out(N - 1, A), between(4, $N, N), out(N - 3, C), out(N - 2, B).",
        "s(3, 1, 1, 1, 1). s(N + 1, (A + B + C + D) mod 1009, A, B, C) :- s(N, A, B, C, D), N < $N.
         out(N, 1) :- between(0, 2, N). out(N, A) :- s(N, A, _, _, _)."]),
    pair("Recurrence, `N // 2`", 10_000, Ask::Facts, ["out(1, 1).",
        "out(N, (A + B) mod 1009) :- between(2, $N, N), out(N - 1, A), out(N // 2, B).",
        "half(N, N // 2) :- between(2, $N, N). out(N, (A + B) mod 1009) :- half(N, H), out(N - 1, A), out(H, B)."]),
    pair("Flood fill, `X - DX`", 200, Ask::Facts, [
        "open(X, Y) :- between(1, $N, X), between(1, $N, Y), (X * 7 + Y * 3) mod 11 > 0.
         step(1, 0). step(-1, 0). step(0, 1). step(0, -1). out(1, 1).",
        "out(X, Y) :- open(X, Y), step(DX, DY), out(X - DX, Y - DY).",
        "out(U, V) :- out(X, Y), step(DX, DY), U = X + DX, V = Y + DY, open(U, V)."]),
    pair("Equal scores, `=:=`", 10_000, Ask::Facts, [SCORES,
        "out(A, B) :- score(A, X), score(B, Y), X =:= Y, A < B.",
        "out(A, B) :- score(A, X), score(B, X), A < B."]),
    pair("Equal bands, `X // 10`", 10_000, Ask::Facts, [SCORES,
        "out(A, B) :- score(A, X), score(B, Y), X // 10 = Y // 10, A < B.",
        "band(P, S // 10) :- score(P, S). out(A, B) :- band(A, K), band(B, K), A < B."]),
    pair("Part of a compound", 10_000, Ask::Facts, [
        "at(U, pos(X, Y)) :- between(1, $N, U), random(<U, x>, 100000, X), random(<U, y>, 100000, Y).",
        "out(A, B) :- at(A, pos(X, _)), at(B, pos(X, _)), A < B.",
        "column(U, X) :- at(U, pos(X, _)). out(A, B) :- column(A, X), column(B, X), A < B."]),
    pair("Range", 10_000, Ask::Facts, ["at(U, X) :- between(1, $N, U), random(U, 100000, X).",
        "out(A, B) :- at(A, X), at(B, X2), X2 >= X - 3, X2 =< X + 3.",
        "out(A, B) :- at(A, X), between(X - 3, X + 3, X2), at(B, X2)."]),
    pair("Tiles at distance 1", 80, Ask::Facts, [TILES,
        "out(X, Y, U, V) :- tile(X, Y), tile(U, V), abs(X - U) + abs(Y - V) =:= 1.",
        "d(1, 0). d(-1, 0). d(0, 1). d(0, -1).
         out(X, Y, U, V) :- tile(X, Y), d(DX, DY), U = X + DX, V = Y + DY, tile(U, V)."]),
    pair("Tiles within a radius", 80, Ask::Facts, [TILES,
        "radius(2). out(X, Y, U, V) :- radius(R), tile(X, Y), tile(U, V), abs(X - U) + abs(Y - V) =< R.",
        "d(X, Y) :- between(-2, 2, X), between(-2, 2, Y), abs(X) + abs(Y) =< 2.
         out(X, Y, U, V) :- tile(X, Y), d(DX, DY), U = X + DX, V = Y + DY, tile(U, V)."]),
    pair("Units within a circle", 10_000, Ask::Facts, [UNITS,
        "out(A, B) :- at(A, X, Y), at(B, U, V), DX = X - U, DY = Y - V, sqrt(DX * DX + DY * DY) < 8.",
        "cell(X // 8, Y // 8, A, X, Y) :- at(A, X, Y). d(X, Y) :- between(-1, 1, X), between(-1, 1, Y).
         out(A, B) :- cell(I, J, A, X, Y), d(DI, DJ), cell(I + DI, J + DJ, B, U, V),
             (X - U) * (X - U) + (Y - V) * (Y - V) < 64."]),
    pair("Rank by `count`", 10_000, Ask::Facts, [SCORES,
        "out(P, R + 1) :- score(P, S), R = count : { score(_, S2), S2 > S }.",
        "walk(L, 1) :- L = list 0 - S : { score(_, S) }. walk(T, R + 1) :- walk([_ | T], R).
         first(0 - S, #min(R)) :- walk([S | _], R). out(P, R) :- score(P, S), first(S, R)."]),
    pair("Running `sum`", 10_000, Ask::Facts, [SCORES,
        "out(P, T) :- score(P, _), T = sum S : { score(Q, S), Q =< P }.",
        "out(1, S) :- score(1, S). out(P + 1, T + S) :- out(P, T), score(P + 1, S)."]),
    pair("Next above, by `min`", 10_000, Ask::Facts, [SCORES,
        "out(S, M) :- score(_, S), M = min S2 : { score(_, S2), S2 > S }.", NEXT]),
    pair("Best, by negation", 10_000, Ask::Facts, ["score(P, P // 2) :- between(1, $N, P).",
        "out(P) :- score(P, S), \\+ (score(_, S2), S2 > S).",
        "top(M) :- M = max S : { score(_, S) }. out(P) :- top(M), score(P, M)."]),
    pair("Constant in a body", 10_000, Ask::Goal("out(Y)"), [REACH, "out(Y) :- reach(1, Y).", FROM_ONE]),
    pair("Relation of one row", 10_000, Ask::Goal("out(Y)"), [REACH, "out(Y) :- start(X), reach(X, Y).", FROM_ONE]),
    pair("Relation of many rows", 100_000, Ask::Goal("out(A, B)"), [
        "track(I, I + 1) :- between(0, $N - 1, I).
         stop(I) :- between(0, $N, I), I mod 5000 =:= 0. stop(I) :- between(200000, 201000, I).",
        "ahead(A, B) :- track(A, B). ahead(A, C) :- track(A, B), !stop(B), ahead(B, C).
         out(A, B) :- stop(A), ahead(A, B), stop(B).",
        "ahead(A, B) :- stop(A), track(A, B). ahead(A, C) :- ahead(A, B), !stop(B), track(B, C).
         out(A, B) :- ahead(A, B), stop(B)."]),
    pair("Goal through arithmetic", 15_000, Ask::Whole("p(3, X)"), [
        "num(0). num(N + 1) :- num(N), N < $N. next(X, Y) :- num(X), Y = X + 1, num(Y).
         p(3, 0). p(W, Y) :- p(W, X), next(X, Y).", "", "% whole"]),
    pair("Goal through compounds", 100, Ask::Whole("reach(pos(40, 40))"), [
        "cell(pos(X, Y)) :- between(1, $N, X), between(1, $N, Y).
         step(pos(X, Y), pos(X + 1, Y)) :- cell(pos(X, Y)), cell(pos(X + 1, Y)).
         step(pos(X, Y), pos(X, Y + 1)) :- cell(pos(X, Y)), cell(pos(X, Y + 1)).
         reach(pos(1, 1)). reach(Q) :- reach(P), step(P, Q).", "", "% whole"]),
    pair("Goal that demands every pair", 20_000, Ask::Whole("out(0, Y)"), [
        "n(0, X) :- between(1, $N, X). next(X, X + 1) :- n(_, X).
         out(K, Y) :- n(K, X), n(K, Y), next(X, Y).", "", "% whole"]),
    pair("Any three on a tile", 20_000, Ask::Facts, ["on(U, X) :- between(1, $N, U), random(U, 50, X).",
        "out(X) :- between(0, 49, X), on(U, X), on(V, X), on(W, X), U < V, V < W.",
        "out(X) :- between(0, 49, X), K = count : { on(_, X) }, K > 2."]),
    pair("Share of a side's total", 10_000, Ask::Facts, ["unit(U, U mod 2, H) :- between(1, $N, U), random(U, 100, H).",
        "out(U, H / T) :- unit(U, Side, H), T = sum K : { unit(_, Side, K) }.",
        "total(Side, T) :- between(0, 1, Side), T = sum K : { unit(_, Side, K) }.
         out(U, H / T) :- unit(U, Side, H), total(Side, T)."]),
    pair("World that changes its shape", 3_000, Ask::Ticks(100), [
        "unit(U) :- between(1, $N, U). at[n](U, C) :- at[n-1](U, _), random(<U, n>, 100000, C).
         squad[n](U, U mod 2) :- squad[n-1](U, _).
         out[n](A, B) :- at[n](A, C), at[n](B, C), squad[n](A, T), squad[n](B, T), A < B.",
        "at[0](U, 0) :- unit(U). squad[0](U, U) :- unit(U).",
        "at[0](U, U) :- unit(U). squad[0](U, U mod 2) :- unit(U)."]),
    pair("Frames with compounds", 70_000, Ask::Ticks(200), [
        "mover[n](U) :- between(1, 25, K), U = (n * 7919 + K * 104729) mod $N + 1.",
        ":- state at(unit -> place). at[0](U, pos(U mod 500 * 2, U // 500)) :- between(1, $N, U).
         at[n](U, pos(X + 1, Y)) :- mover[n](U), at[n-1](U, pos(X, Y)).
         out[n](U, V) :- at[n](U, pos(X, Y)), at[n](V, pos(X + 1, Y)).",
        ":- state at(unit -> x, y). at[0](U, U mod 500 * 2, U // 500) :- between(1, $N, U).
         at[n](U, X + 1, Y) :- mover[n](U), at[n-1](U, X, Y).
         out[n](U, V) :- at[n](U, X, Y), at[n](V, X + 1, Y)."]),
    pair("Triangles at a hub", 20_000, Ask::Facts, [
        "e(0, X) :- between(1, $N, X). e(X, 0) :- between(1, $N, X). e(X, X + 1) :- between(1, $N - 1, X).",
        "out(A, B, C) :- e(A, B), e(B, C), e(C, A).",
        "t(A, B) :- e(A, B), A > 0, B > 0. out(0, A, B) :- t(A, B). out(B, 0, A) :- t(A, B). out(A, B, 0) :- t(A, B)."]),
    pair("Triangles at a hub, with weights", 20_000, Ask::Facts, [
        "e(0, X, 1) :- between(1, $N, X). e(X, 0, 2) :- between(1, $N, X). e(X, X + 1, 3) :- between(1, $N - 1, X).",
        "out(A, B, C, U + V + W) :- e(A, B, U), e(B, C, V), e(C, A, W).",
        "t(A, B, U + V + W) :- e(A, B, U), A > 0, B > 0, e(B, 0, V), e(0, A, W).
         out(0, A, B, S) :- t(A, B, S). out(B, 0, A, S) :- t(A, B, S). out(A, B, 0, S) :- t(A, B, S)."]),
    pair("Ground rules", 3_000, Ask::Goal("out"), ["",
        "has(i1). out :- has(i$N).\nhas(i$I) :- has(i$P), has(i$H).",
        "q1. out :- q$N.\nq$I :- q$P, q$H."]),
    pair("`nth0` by index", 20_000, Ask::Facts, ["order(L) :- L = list P : { between(1, $N, P) }.",
        "out(P, Q) :- order(L), nth0(I, L, P), nth0(I + 1, L, Q).",
        "item(I, P) :- order(L), nth0(I, L, P). out(P, Q) :- item(I, P), item(I + 1, Q)."]),
    pair("Longest chain, `#max`", 10_000, Ask::Facts, [
        "needs(X, X + 1) :- between(1, $N, X). out(Y, #max(D + 1)) :- out(X, D), needs(X, Y).",
        "out(X, 0) :- needs(X, _).", "out(X, 0) :- needs(X, _), \\+ needs(_, X)."]),
    pair("`why` with a sum in the head", 20_000, Ask::Why, ["out(0).",
        "out(N + 1) :- out(N), N < $N.",
        "next(N, N + 1) :- between(0, $N - 1, N). out(M) :- out(N), next(N, M)."]),
];
