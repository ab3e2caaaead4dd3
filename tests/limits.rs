//! Each documented limit stops the program, with its number, inside a cap on memory and time.

#![cfg(all(target_os = "linux", feature = "cli"))]

mod common;

use common::{Scratch, shell};

/// Runs `ludolog ARGUMENTS` with 512 MiB of memory and 30 s of processor time.
#[track_caller]
fn assert_capped(scratch: &Scratch, arguments: &str, named: &str) {
    let script = format!("ulimit -v 524288 && ulimit -t 30 && ludolog --threads 1 {arguments}");
    let run = shell(&scratch.path(""), &script);
    assert_eq!(run.code, Some(3), "{arguments}: {}", run.stdout);
    assert!(run.stdout.contains(named), "{arguments}: {}", run.stdout);
}

/// The same, where the last argument names a file that holds `text`.
#[track_caller]
fn assert_refused(arguments: &str, text: impl AsRef<[u8]>, named: &str) {
    let scratch = Scratch::new();
    scratch.file(arguments.rsplit(' ').next().unwrap(), text);
    assert_capped(&scratch, arguments, named);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_file_over_a_gibibyte_is_not_read() {
    let scratch = Scratch::new();
    let sparse = std::fs::File::create(scratch.file("in/big.csv", "")).unwrap();
    sparse.set_len((1 << 30) + 1).unwrap();
    for command in
        ["run", "check", "rank --facts", "types profile ice --chart", "lp", "maze", "chase"]
    {
        assert_capped(&scratch, &format!("{command} in/big.csv"), "1 GiB");
    }
    assert_capped(&scratch, "query true --input in", "1 GiB");
    assert_capped(&scratch, "query true --input in/big.csv", "1 GiB");
}

#[test]
fn nesting_is_limited_however_it_is_written() {
    let deep = |open: &str, close: &str| open.repeat(50_000) + "1" + &close.repeat(50_000);
    for term in [deep("f(", ")"), deep("[", "]"), deep("(", ")"), deep("- ", ""), deep("1+", "")] {
        assert_refused("run a.dl", format!("p({term})."), "256");
    }
    assert_refused("rank --facts a.pl", format!("pokemon_types({}).", deep("[", "]")), "256");
    assert_refused("run a.dl", "deep(zero). deep([X]) :- deep(X).", "256");
}

#[test]
fn a_game_is_limited_in_species_types_and_typings() {
    let header = "name,type1,type2,hp,attack,defense\n";
    let species = lines(100_001, |n| format!("s{n},ice,,1,1,1"));
    assert_refused("rank --facts a.csv", format!("{header}{species}"), "limit of 100,000");

    let chart = |size| {
        let names: String = (0..size).map(|n| format!(",t{n}")).collect();
        format!("{names}\n{}", lines(size, |n| format!("t{n}{}", ",1".repeat(size))))
    };
    assert_refused("types profile t0 --chart a.csv", chart(257), "limit of 256");

    let scratch = Scratch::new();
    let typings = lines(2_001, |n| format!("s{n},t{},t{},1,1,1", n % 50, 50 + n / 50));
    scratch.file("species.csv", format!("{header}{typings}"));
    scratch.file("chart.csv", chart(100));
    assert_capped(&scratch, "rank --facts .", "limit of 2,000");
}

#[test]
fn levels_and_stats_are_limited() {
    let table = "name,type,hp,attack,defense\na,ice,1000001,1,1";
    assert_refused("rank --facts a.csv", table, "limit of 1,000,000");
    assert_capped(&Scratch::new(), "fight mew:1000000001 mew:1", "levels, 1000000000");
}

#[test]
fn a_grid_is_limited() {
    assert_refused("chase a.pl", "grid_size(2000000000, 2000000000).", "limit of 4096");
    assert_refused("chase a.txt", ".\n".repeat(4_097), "limit of 4096");
    assert_refused("maze a.txt", "f ".repeat(4_097), "limit of 4096");
}

#[test]
fn runaway_rules_stop() {
    let count = "up(0). up(X + 1) :- up(X).";
    assert_refused("run --max-rounds 5000 a.dl", count, "5000 rounds");
    assert_refused("run --max-time 0.05 a.dl", count, "0.05 seconds");
    let product = "d(X) :- between(1, 2000, X). all(A, B, C) :- d(A), d(B), d(C).";
    assert_refused("run --max-facts 100000 a.dl", product, "100000 facts");
    for rules in [r#"s(ab). s("{X}{X}") :- s(X)."#, "l([]). l([a|L]) :- l(L). l([b|L]) :- l(L)."] {
        assert_refused("run --max-memory 2M a.dl", rules, "bytes of memory");
    }
    assert_refused("run a.dl", "t(a). t(f(X, X)) :- t(X).", "limit of 100000000");
}

#[test]
fn a_value_of_shared_parts_is_not_spelt_out_in_memory() {
    let tree = "t(0, a). t(N + 1, f(X, X)) :- t(N, X), N < 24.";
    assert_refused(
        "run --max-memory 1M a.dl",
        format!(r#"{tree} s("{{X}}") :- t(24, X)."#),
        "bytes",
    );
    let scratch = Scratch::new();
    scratch.file("a.dl", format!("{tree} s(X + 1) :- t(24, X)."));
    let warned =
        shell(&scratch.path(""), "ulimit -v 524288 && ludolog --threads 1 run --count a.dl").ok();
    assert!(warned.contains("… + 1` has no result") && warned.len() < 1_000, "{warned:.1000}");
}

#[test]
fn a_solver_stops() {
    let endless = "min: x; a: 1 <= 3 x - 3 y + z <= 2; b: z - 3 w = 0;\nint x, y, z, w;";
    assert_refused("lp --time-limit 0.1 a.lp", endless, "time limit of 0.1 s");
    for command in ["types solve best-defense", "equilibrium"] {
        assert_capped(&Scratch::new(), &format!("{command} --time-limit 0"), "time limit");
    }
}

#[test]
fn a_game_without_end_is_limited_in_positions_and_memory() {
    let endless =
        ":- state at(-> x).  at[0](0).  legal[n](me, go(D)) :- at[n](_), between(1, 9, D).
        at[n](2 * X + D) :- does[n](_, go(D)), at[n-1](X).
        over[n] :- at[n](-1).  score[n](me, 1) :- over[n].";
    for command in ["explore", "solve"] {
        assert_refused(&format!("game {command} --max-positions 900 a.dl"), endless, "900");
        assert_refused(&format!("game {command} --max-memory 200K a.dl"), endless, "memory");
    }
}

#[test]
fn the_default_limit_on_memory_keeps_within_what_the_system_allows() {
    let scratch = Scratch::new();
    scratch.file(
        "a.dl",
        r#"legal[0](you, go).  over[n] :- s[n](b).
        s[n](ab) :- does[n](you, go).  s[n]("{X}{X}") :- s[n](X)."#,
    );
    let script = "ulimit -v 400000 && ludolog game simulate a.dl --threads 8 --engine rules";
    let run = shell(&scratch.path(""), script);
    assert_eq!(run.code, Some(3), "{}", run.stdout);
    assert!(run.stdout.contains("bytes of memory"), "{}", run.stdout);
}

#[test]
fn pairs_that_outgrow_their_share_of_the_memory_are_played_alone() {
    let scratch = Scratch::new();
    scratch.file("roster.csv", "name,power\na,1\nb,2\nc,3\n");
    scratch.file(
        "a.dl",
        ":- dynamic entrant/2.  legal[0](first, go).  legal[0](second, go).
        up[n](f(X)) :- does[n](first, go), between(1, 3000, X).  over[n] :- up[n](_).
        score[n](P, 1) :- over[n], entrant(P, a).",
    );
    let rank = |options: &str| {
        let script = format!("ludolog rank --facts roster.csv --game a.dl --plays 2 {options}");
        shell(&scratch.path(""), &script)
    };
    assert_eq!(
        rank("--threads 3 --max-memory 400K").ok(),
        rank("--threads 1 --max-memory 400K").ok()
    );
    assert_eq!(rank("--threads 3 --max-memory 130K").code, Some(3));
}

#[test]
fn a_long_walk_says_before_it_starts_that_it_covers_one_seed() {
    let scratch = Scratch::new();
    scratch.file("a.dl", "legal[n](you, wait).  over[n] :- does[n](you, wait), random(n, 6, 7).");
    // The cap ends the program without a word, long before its positions do.
    let script = "ulimit -c 0 && ulimit -t 2 && ludolog game explore a.dl";
    let run = shell(&scratch.path(""), script);
    assert!(run.stdout.starts_with("warning: the rules use `random/3`"), "{}", run.stdout);
}

#[test]
fn what_is_asked_of_a_game_is_limited() {
    let walk = ":- state at(-> x).  at[0](0).  a(0).  b(0).  legal[n](you, go).
        chance[n](die, D, 1) :- between(1, 200, D).  at[n] += D :- does[n](die, D).
        seen[n](X, 1) :- at[n](X).  over[n] :- n >= 500.  score[n](you, A + B) :- over[n], a(A), b(B).";
    for (options, named) in [
        ("--vary 'a(1..1000000000000)'", "1000 values"),
        ("--vary 'a(1..1000)' --vary 'b(1..1000)'", "10000 combinations"),
        ("--event seen", "10000 facts of events"),
        ("--measure seen", "1000 keys"),
        ("--event seen --plays 5 --log log.csv", "1000 columns"),
    ] {
        assert_refused(&format!("game simulate --engine rules {options} a.dl"), walk, named);
    }
    for [knobs, values] in [[1_001, 2], [101, 1_000]] {
        let options = format!("option(K, V) :- between(1, {knobs}, K), between(1, {values}, V).");
        let rules = format!("{walk}  {options}  score[0](you, V) :- chosen(1, V).");
        assert_refused("game tune --for you a.dl", rules, "1000 knobs and 100000 values");
    }
    assert_refused("test a.dl", "a[0]. a[n] :- a[n-1]. :- expect a[2000000].", "1000000 ticks");
}

#[test]
fn a_game_that_is_too_large_to_solve_is_refused() {
    let crowd =
        "legal[n](P, M) :- between(1, 12, P), between(1, 10, M).  over[n] :- does[n](_, _).";
    assert_refused("game explore a.dl", crowd, "10000000 combinations");
    let secrets = ":- hidden.  legal[n](P, M) :- between(1, 2, P), between(1, 6, M).
        sees[n](P, M mod 2) :- does[n](3 - P, M), between(1, 2, P).  over[30].
        score[n](P, 1) :- over[n], does[n](P, 1).  score[n](P, 0) :- over[n], does[n](P, M), M > 1.";
    assert_refused("game solve a.dl", secrets, "nodes");
}

#[test]
fn tables_and_levels_are_refused_before_they_are_spread_out() {
    let nested = r#"{"y":"#.repeat(100_000) + "1" + &"}".repeat(100_000);
    assert_refused("check a.json", format!(r#"[{{"name":"a","x":{nested}}}]"#), "limit of 128");
    let sparse = lines(3_000, |n| format!(r#"{{"name":"n{n}","k{n}":1}}"#));
    assert_refused("check a.jsonl", sparse, "1,000,000 empty cells");

    let scratch = Scratch::new();
    scratch.file("a.xsb", "19999999#\n##");
    scratch.file("a.dl", ":- grid(level, 'a.xsb').");
    assert_capped(&scratch, "run a.dl", "20000000 tiles");
}
