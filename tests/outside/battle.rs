//! Battles against the course's files, SWI-Prolog and DuckDB.

#[path = "../battle/cases.rs"]
mod cases;
#[path = "../battle/prolog.rs"]
mod prolog;

use crate::common::{Scratch, ludolog, program, run, shared};
use fastrand::Rng;
use ludolog::facts::Facts;
use serde_json::Value;
use std::path::Path;
use std::process::Command;

fn our_answers(facts: &str, goals: &str) -> String {
    run(program().args(["query", "--format", "json", "--facts", facts]), goals).ok()
}

fn prolog_answers(facts: &str, goals: &str) -> String {
    run(&mut prolog::with_predicates("answer_goals", Path::new(facts)), goals).ok()
}

#[test]
fn the_44_goals_match_on_the_course_file() {
    let table = std::fs::read_to_string(shared("cases/battle.tsv")).unwrap();
    let (facts, goals) = (shared("data/course/pokemon_data.pl"), cases::goals(&table));
    cases::assert_answers(&table, &our_answers(&facts, &goals));
    cases::assert_answers(&table, &prolog_answers(&facts, &goals));
}

/// A goal of each predicate, in a random mode.
fn random_goals(facts: &Facts, rng: &mut Rng) -> Vec<String> {
    let species: Vec<_> = facts.species().iter().map(|species| species.name.clone()).collect();
    let trainers: Vec<_> = facts.trainers().iter().map(|trainer| trainer.name.clone()).collect();
    let types = facts.chart().types();
    let mut name = |names: &[String], variable: &str| match rng.u8(..3) {
        0 if !variable.is_empty() => variable.to_owned(),
        _ => ludolog::Value::from(&*names[rng.usize(..names.len())]).to_string(),
    };
    // Both sides open would give a million answers on a large roster.
    let one = name(&species, "One");
    let two = name(&species, if one == "One" { "" } else { "Two" });
    let (attacking, defending) = (name(types, "Attacking"), name(types, "Defending"));
    let (first, second) = (name(&trainers, "First"), name(&trainers, "Second"));
    // Naming two teams of different sizes is an error here, and a failure in Prolog.
    let size = |name: &str| Some(facts[facts.find_trainer(name).ok()?].team.len());
    let is_unequal = size(&first).zip(size(&second)).is_some_and(|(a, b)| a != b);
    let second = if is_unequal { "Second".to_owned() } else { second };
    let enemy = name(&species, "");
    let mut list = |names: &[String], sizes| {
        let mut names: Vec<_> = names.iter().map(|name| ludolog::Value::from(&**name)).collect();
        rng.shuffle(&mut names);
        ludolog::Value::list(names.into_iter().take(rng.usize(sizes)))
    };
    let (typing, liked, disliked) = (list(types, 1..3), list(types, 0..5), list(types, 0..4));
    let names = list(&species, 0..12);
    let [level, other] =
        [(); 2].map(|()| [rng.u32(..3), rng.u32(..101), rng.u32(..3000)][rng.usize(..3)]);
    let (criterion, count) = (["h", "a", "d"][rng.usize(..3)], rng.usize(..30));
    vec![
        format!("find_pokemon_evolution({level}, {one}, Evolved)"),
        format!("pokemon_level_stats({level}, {one}, Hp, Attack, Defense)"),
        format!("single_type_multiplier({attacking}, {defending}, M)"),
        format!("type_multiplier({attacking}, {typing}, M)"),
        format!("pokemon_type_multiplier({one}, {two}, M)"),
        format!("pokemon_type_multiplier({one}, {two}, 2.0)"),
        format!("pokemon_attack({one}, {level}, {two}, {other}, Damage)"),
        format!("pokemon_fight({one}, {level}, {two}, {other}, Hp1, Hp2, Rounds)"),
        format!("pokemon_fight({one}, {level}, {two}, {level}, Hp1, Hp2, 4)"),
        format!("pokemon_tournament({first}, {second}, Winners)"),
        format!("best_pokemon({enemy}, {level}, Hp, Best)"),
        format!("best_pokemon_team({first}, Team)"),
        format!("pokemon_types({liked}, {names}, Matching)"),
        format!("generate_pokemon_team({liked}, {disliked}, {criterion}, {count}, Team)"),
    ]
}

#[test]
fn random_goals_agree_with_prolog() {
    let scratch = Scratch::new();
    let national = scratch.file("national.pl", prolog::facts("national"));
    let [small, large] =
        ["", "_large"].map(|end| shared(&format!("data/course/pokemon_data{end}.pl")));
    for (path, rounds) in [(small, 40), (large, 20), (national, 8)] {
        let (facts, rng) = (Facts::load(&path).unwrap(), &mut Rng::with_seed(rounds));
        let mut goals: Vec<_> = (0..rounds).flat_map(|_| random_goals(&facts, rng)).collect();
        if facts.species().len() < 200 {
            goals.push("pokemon_fight(One, 31, Two, 29, Hp1, Hp2, Rounds)".into());
            goals.push("pokemon_attack(One, 3, Two, 77, Damage)".into());
            goals.push("best_pokemon(Enemy, 23, Hp, Best)".into());
        }
        let input = goals.join(".\n") + ".\n";
        let [ours, theirs] = [our_answers, prolog_answers].map(|answers| {
            let parse = |line| serde_json::from_str::<Value>(line).unwrap();
            answers(&path, &input).lines().map(parse).collect::<Vec<_>>()
        });
        assert_eq!((ours.len(), theirs.len()), (goals.len(), goals.len()));
        assert!(ours.iter().filter(|answers| answers.get(0).is_some()).count() > goals.len() / 2);
        for ((goal, ours), theirs) in goals.iter().zip(ours).zip(theirs) {
            assert!(ours == theirs, "{goal} on {path}:\n{ours}\n{theirs}");
        }
    }
}

#[test]
fn the_prolog_dump_loads_and_holds_what_prolog_derives() {
    let scratch = Scratch::new();
    let folder = scratch.path("dump");
    ludolog(&["dump", "--all", "--levels", "9..10", "--format", "prolog", "-o", &folder]).ok();
    let goal = format!(
        "expand_file_name('{folder}/*.pl', Files), length(Files, 17), load_files(dumped:Files, []),
         forall(member(Goal, [single_type_multiplier(_, _, _), pokemon_type_multiplier(_, _, _),
                              type_multiplier(_, [ground, grass], _), pokemon_tournament(_, _, _),
                              best_pokemon_team(_, _), find_pokemon_evolution(10, _, _),
                              pokemon_level_stats(9, _, _, _, _), pokemon_attack(_, 9, _, 9, _),
                              pokemon_fight(_, 10, _, 10, _, _, _), best_pokemon(_, 10, _, _)]),
                (predicate_property(dumped:Goal, implementation_module(dumped)),
                 findall(Goal, Goal, Rows), findall(Goal, dumped:Goal, Rows),
                 length(Rows, Count), write(Count), write(' ')))"
    );
    let facts = shared("data/course/pokemon_data.pl");
    let output = run(&mut prolog::with_predicates(&goal, Path::new(&facts)), "");
    assert_eq!(output.stderr, "");
    assert_eq!(output.ok(), "324 4900 18 25 5 70 70 4900 4900 70 ");
}

#[test]
fn the_parquet_dump_opens_in_duckdb_and_equals_the_json_one() {
    let scratch = Scratch::new();
    let folder = scratch.path("dump");
    for format in ["parquet", "json"] {
        ludolog(&["dump", "--all", "--levels", "1..3", "--format", format, "-o", &folder]).ok();
    }
    let script = "
import duckdb, json, pathlib, sys
paths = list(pathlib.Path(sys.argv[1]).glob('*.parquet'))
for path in paths:
    table = duckdb.read_parquet(str(path))
    rows = [dict(zip(table.columns, row)) for row in table.fetchall()]
    assert rows and repr(rows) == repr(json.loads(path.with_suffix('.json').read_text())), path
print(len(paths))";
    assert_eq!(run(Command::new("python3").args(["-c", script, &folder]), "").ok(), "17\n");
}
