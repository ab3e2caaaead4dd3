//! `query --format plunit`, run by SWI-Prolog against a Prolog program of the same predicates.

use crate::common::{Run, Scratch, ludolog, program, repo, run};
use std::process::Command;

const GOALS: &str = "pokemon_fight(pikachu, 15, ekans, 12, Hp1, Hp2, Rounds)
    type_multiplier(T, [fire, flying], M), M >= 2, T != rock
    pokemon_stats(Found, [fire], Hp, _, _), not pokemon_evolution(Found, _, _), All = Hp / 2 - -1
    (best_pokemon(onix, 20, _, B) ; B = \"Mr. Mime\")
    type_multiplier(T, [grass, ground], 4), !pokemon_level_stats(5, mew, 111.0, _, _)
    pokemon_level_stats(5, Name, 110.0, _, _), !single_type_multiplier(fire, grass, 3)
    pokemon_evolution(mew, _, _)";

fn run_tests(rules: &str) -> Run {
    let scratch = Scratch::new();
    let stored = ["pokemon_stats", "pokemon_evolution", "pokemon_types", "type_chart_attack"];
    let facts = stored.map(|name| ludolog(&["dump", name, "--format", "prolog"]).ok()).concat();
    let tests = run(program().args(["query", "--format", "plunit"]), GOALS).ok();
    let files = [("facts.pl", &*facts), ("rules.pl", rules), ("tests.pl", &tests)];
    let [facts, rules, tests] = files.map(|(name, text)| scratch.file(name, text));
    run(Command::new("swipl").args(["-g", "run_tests", "-t", "halt", &facts, &rules, &tests]), "")
}

#[test]
fn the_tests_pass_on_a_right_program_and_fail_on_a_wrong_one() {
    let rules = std::fs::read_to_string(repo("benches/battles/battle.pl")).unwrap();
    let right = run_tests(&rules);
    assert!(format!("{right:?}").contains("All 7 tests passed"), "{right:?}");
    assert_ne!(run_tests(&rules.replace("Hp0 + 2 * Level", "Hp0 + 3 * Level")).code, Some(0));
}
