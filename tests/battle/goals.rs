//! The battle predicates as goals of `query`.

use crate::common::{Scratch, ludolog, program, run};
use crate::{cases, on_small_game};

#[track_caller]
fn answers(goal: &str) -> String {
    ludolog(&["query", goal, "--format", "json"]).ok().trim_end().to_owned()
}

#[test]
fn the_44_goals_match_bit_for_bit() {
    let table = include_str!("cases.tsv");
    let output = run(program().args(["query", "--format", "json"]), &cases::goals(table));
    cases::assert_answers(table, &output.ok());
}

#[test]
fn a_given_result_filters_and_a_written_number_matches_by_value() {
    assert_eq!(answers("single_type_multiplier(fire, grass, 2)"), "[{}]");
    assert_eq!(answers("pokemon_level_stats(30.0, squirtle, 104.0, _, _)"), "[{}]");
    assert_eq!(answers("pokemon_fight(pikachu, 15, ekans, 12, _, _, 7)"), "[]");
    let sources = r#"[{"From":"charmander"},{"From":"charmeleon"}]"#;
    assert_eq!(answers("find_pokemon_evolution(20, From, 'Charmeleon')"), sources);
    assert_eq!(answers("evolution_closure(From, charizard, 36)"), sources);
    assert_eq!(answers("pokemon_evolution(From, charizard, _)"), r#"[{"From":"charmeleon"}]"#);
    assert_eq!(answers("pokemon_stats(P, [fire, ice], 38, _, _)"), r#"[{"P":"vulpix"}]"#);
    assert_eq!(answers("pokemon_stats(_, [ice, fire], _, _, _)"), "[]");
}

#[test]
fn stored_and_derived_relations_are_offered() {
    assert!(answers("pokemon_types(Types)").starts_with(r#"[{"Types":["normal","fire","#));
    assert!(answers("type_chart_attack(ghost, Row)").starts_with(r#"[{"Row":[0.0,1.0,"#));
    assert_eq!(answers("pokemon_trainer(T, _, [18, 33, 42, 33])"), r#"[{"T":"brock"}]"#);
    assert_eq!(answers("trainer_lineup(ash, 4, _, E, L)"), r#"[{"E":"blastoise","L":50}]"#);
}

#[test]
fn a_wrong_written_argument_is_an_error_at_its_place() {
    for (goal, column, message) in [
        ("pokemon_level_stats(5, pikchu, H, A, D)", 24, "did you mean `pikachu`?"),
        ("best_pokemon(E, 5, H, lapris)", 23, "did you mean `lapras`?"),
        ("pokemon_tournament(ash, mysty, W)", 25, "did you mean `misty`?"),
        ("type_multiplier(T, [fire, watr], M)", 20, "did you mean `water`?"),
        ("type_multiplier(T, [fire, fire], M)", 20, "one or two distinct types"),
        ("type_multiplier(T, fire, M)", 20, "one or two distinct types"),
        ("pokemon_level_stats(-1, P, H, A, D)", 21, "a level"),
        ("pokemon_level_stats(2.5, P, H, A, D)", 21, "a level"),
        ("pokemon_level_stats(1, 25, H, A, D)", 24, "a species"),
        ("generate_pokemon_team([fire], [], x, 4, T)", 35, "`h`, `a` or `d`"),
    ] {
        let error = ludolog(&["query", goal]).fails(1);
        assert!(error.contains(&format!(":1:{column}: ")) && error.contains(message), "{error}");
    }
    let error = ludolog(&["query", "best_pokemon(onix, 1000000001, H, B)"]).fails(3);
    assert!(error.contains("the limit on levels"));
    let error = on_small_game(&["query", "pokemon_tournament(ann, bob, W)"]).fails(1);
    assert!(error.contains("`ann` has 2 and `bob` has 1"));
}

#[test]
fn a_wrong_value_from_a_variable_has_no_answer() {
    assert_eq!(answers("P = pikchu, pokemon_level_stats(5, P, H, A, D)"), "[]");
    assert_eq!(answers("L = -1, pokemon_level_stats(L, P, H, A, D)"), "[]");
    let goal = "pokemon_trainer(T, _, _), pokemon_tournament(ann, T, _)";
    assert_eq!(on_small_game(&["query", goal, "--format", "json"]).ok(), "[{\"T\":\"ann\"}]\n");
}

#[test]
fn facts_are_loaded_only_if_a_goal_needs_them() {
    let scratch = Scratch::new();
    let broken = scratch.file("broken.pl", "pokemon_stats(");
    ludolog(&["query", "X = 1", "--facts", &broken]).ok();
    let error = ludolog(&["query", "P = onix, pokemon_stats(P, _, _, _, _)", "--facts", &broken]);
    assert!(error.fails(1).contains("broken.pl:1:"));
}
