//! `dump`. SWI-Prolog and DuckDB read its files in `tests/outside`.

use crate::common::{Scratch, program};
use crate::{ludolog, on_small_game};
use ludolog::battle::Battles;
use ludolog::facts::Facts;
use std::io::Read;
use std::process::Stdio;

#[derive(serde::Deserialize, Debug, PartialEq)]
struct Row {
    pokemon1: String,
    level1: u32,
    pokemon2: String,
    hp1: f64,
    hp2: f64,
    rounds: u64,
}

#[test]
fn fights_read_back_bit_for_bit_in_order() {
    let battles = Battles::new(Facts::classic());
    let (facts, mut expected) = (battles.facts(), Vec::new());
    for level1 in 0..=1 {
        for one in facts.species_ids() {
            for two in facts.species_ids() {
                let fight = battles.fight(one, level1, two, level1).unwrap();
                let [pokemon1, pokemon2] = fight.species.map(|id| facts[id].name.clone());
                let ([hp1, hp2], rounds) = (fight.hp, fight.rounds);
                expected.push(Row { pokemon1, level1, pokemon2, hp1, hp2, rounds });
            }
        }
    }
    let dump = |options| ludolog(&format!("dump pokemon_fight --levels 0..1 {options}")).ok();
    assert!(ron::from_str::<Vec<Row>>(&dump("--format ron")).unwrap() == expected);
    assert!(serde_json::from_str::<Vec<Row>>(&dump("--format json")).unwrap() == expected);
    let text = dump("--threads 1");
    let mut table = csv::Reader::from_reader(text.as_bytes());
    assert!(table.deserialize::<Row>().map(Result::unwrap).eq(expected));
    assert!(text == dump("--threads 3"));
}

#[test]
fn all_writes_a_file_for_each_relation() {
    let scratch = Scratch::new();
    let count = |folder| std::fs::read_dir(scratch.path(folder)).unwrap().count();
    on_small_game(&["dump", "--all", "-o", &scratch.path("a/b")]).ok();
    on_small_game(&["dump", "--all", "-o", &scratch.path("c"), "--levels", "10..30"]).ok();
    assert_eq!((count("a/b"), count("c")), (12, 17));
    let read = |name| std::fs::read_to_string(scratch.path(&format!("c/{name}.csv"))).unwrap();
    assert_eq!(read("type_multiplier").lines().count(), 1 + 2 * 4);
    assert_eq!(read("best_pokemon").lines().count(), 1 + 3 * 21);
    assert!(read("trainer_lineup").contains("\nann,2,egg,Type: Null,30\n"));
    assert_eq!(read("pokemon_tournament").lines().count(), 1 + 2, "unequal teams are left out");
    assert!(!read("pokemon_stats").contains("\n=1+1"), "a name is never a live formula");
}

#[test]
fn the_stored_relations_load_again_as_facts() {
    let stored = "pokemon_stats pokemon_evolution pokemon_types type_chart_attack pokemon_trainer";
    let dumps = stored.split(' ').map(|name| on_small_game(&["dump", name, "--format", "prolog"]));
    let scratch = Scratch::new();
    let copy = scratch.file("copy.pl", dumps.map(|dump| dump.ok()).collect::<String>());
    for line in [&["dump", "pokemon_fight", "--levels", "33"][..], &["dump", "trainer_lineup"]] {
        let again = crate::common::ludolog(&[line, &["--facts", &copy]].concat());
        assert_eq!(again.ok(), on_small_game(line).ok());
    }
}

#[test]
fn the_extension_picks_the_format_unless_one_is_given() {
    let scratch = Scratch::new();
    let path = scratch.path("steps.jsonl");
    for (extra, start) in [(&[][..], "{\"from\":"), (&["--format", "tsv"], "from\tto\t")] {
        on_small_game(&[&["dump", "pokemon_evolution", "-o", &path], extra].concat()).ok();
        assert!(std::fs::read_to_string(&path).unwrap().starts_with(start));
    }
}

#[test]
fn an_endless_dump_streams_and_stops_at_a_closed_pipe() {
    let mut command = program();
    command.args(["dump", "pokemon_fight", "--levels", "1..1000000000"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 1000]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn levels_that_a_relation_does_not_take_are_only_a_warning() {
    let run = ludolog("dump pokemon_stats --levels 5..6");
    assert!(run.stderr.starts_with("warning: `pokemon_stats` takes no level"));
    assert_eq!(run.ok(), ludolog("dump pokemon_stats").ok());
}

#[test]
fn a_wrong_request_says_what_to_do() {
    assert!(ludolog("dump pokemon_figth").fails(1).contains("did you mean `pokemon_fight`?"));
    assert!(ludolog("dump pokemon_fight").fails(2).contains("--levels"));
    assert!(ludolog("dump generate_pokemon_team").fails(2).contains("ludolog query"));
    assert!(ludolog("dump --all -o -").fails(2).contains("folder"));
}
