//! Rules that name their own tables, grids and facts, from files that the host supplies.

use crate::{ask, assert_refused};
use ludolog::bridge::Loader;
use ludolog::facts::Facts;
use ludolog::lang::{Program, World};
use ludolog::{Files, InMemory, InputPath, Result, Source};
use std::path::Path;

fn files(cost: u32) -> InMemory {
    InMemory::from_iter([
        (
            "game/cards.dl",
            ":- relation card(name -> cost: int).  :- input('../data/card.csv').".into(),
        ),
        ("data/card.csv", format!("Cost;Name\n{cost};imp\n5;ogre\n")),
        ("data/hp.csv", "rat,9".into()),
        ("data/map.txt", "#1\n\n2".into()),
        ("data/units.csv", "name,power\nimp,3".into()),
    ])
}

fn compile(rules: &str, cost: u32) -> Result<Program> {
    let builder = Program::builder().files(files(cost)).inputs(ludolog::table::read_inputs);
    builder.source(Source::new("game/main.dl", rules)).compile()
}

#[test]
fn tables_and_grids_are_facts_of_the_program() -> Result<()> {
    let rules = ":- include('cards.dl').  :- include('./cards.dl').  :- input('../data/hp.csv').
        :- grid(tile, '../data/map.txt').  :- state hp(unit -> points).  hp[n](rat) -= 1.";
    let mut world = World::new(&compile(rules, 2)?);
    world.step()?;
    world.step()?;
    assert_eq!(ask(&mut world, "card(C, K), hp(rat, H)"), "imp 2 7; ogre 5 7");
    assert_eq!(ask(&mut world, "tile(L, X, Y, C)"), "1 0 0 '#'; 1 1 0 '1'; 2 0 0 '2'");
    assert!(world.why("tile(2, 0, 0, '2')")?.to_string().ends_with("stated at data/map.txt:3"));
    // A save holds no table, so an edit of one reaches a saved game.
    let mut later = World::restore(&compile(rules, 3)?, world.save())?;
    assert_eq!(ask(&mut later, "card(imp, K), hp(rat, H)"), "3 7");
    Ok(())
}

#[test]
fn folders_json_and_rosters_come_from_the_host_too() -> Result<()> {
    let files = InMemory::from_iter([
        ("main.dl", ":- input('tables').  :- input('card.json').  :- facts('roster/all.pl')."),
        ("tables/a.csv", "1"),
        ("tables/b.tsv", "2"),
        ("tables/deeper/a.csv", "3"),
        ("card.json", r#"[{"name": "imp"}]"#),
        ("roster/all.pl", ":- include(moss).  pokemon_stats(ember, [fire], 5, 6, 7)."),
        ("roster/moss.pl", "pokemon_stats(moss, [grass], 4, 5, 6)."),
    ]);
    let rules = Source::read(InputPath::from("main.dl").within(files))?;
    let (mut world, _) = Loader::default().source(rules).world()?;
    assert_eq!(
        ask(&mut world, "a(A), b(B), card(C), stat(U, hp, H)"),
        "1 2 imp ember 5; 1 2 imp moss 4"
    );
    Ok(())
}

#[test]
fn a_host_needs_only_to_say_how_a_file_is_read() -> Result<()> {
    struct One;
    impl Files for One {
        fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
            if path.ends_with("a.dl") {
                Ok("a(1).".into())
            } else {
                Err(std::io::ErrorKind::NotFound.into())
            }
        }
    }
    // The two texts have one name, and are no file.
    let builder = Program::builder().files(One).source(":- include('a.dl').").source("b(2).");
    assert_eq!(ask(&mut World::new(&builder.compile()?), "a(A), b(B)"), "1 2");
    Ok(())
}

#[test]
fn an_error_is_data_and_names_the_setting_of_its_limit() -> Result<()> {
    let rules = Source::new("up.dl", "up(0).\nup(X + 1) :-\n  up(X).");
    let mut world = World::new(&Program::compile(rules)?);
    world.settings_mut().max_rounds = 9;
    let expected = serde_json::json!([{
        "severity": "error", "kind": "limit",
        "file": "up.dl", "line": 2, "column": 1, "end_line": 3, "end_column": 8,
        "message": "the rule for `up/1` reached the limit of 9 rounds",
        "notes": [], "help": ["bound what grows, or raise `Settings::max_rounds`"],
        "setting": "Settings::max_rounds",
    }]);
    assert_eq!(serde_json::to_value(world.evaluate().unwrap_err()).unwrap(), expected);
    Ok(())
}

#[test]
fn a_table_that_nothing_reads_is_an_error() {
    let builder = Program::builder().files(files(0)).source(":- input('data/hp.csv').");
    assert_refused(builder.compile(), ":1:4: error: nothing is there to read this table");
}

#[test]
fn rules_reach_only_the_files_of_their_host() {
    let real = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hilltop/units.csv");
    for directive in ["include(", "input(", "grid(tile, ", "facts("] {
        let rules = format!(":- {directive}'{real}').");
        let refused = Loader::default().files(files(0)).source(&*rules).compile();
        assert_refused(refused, ":1:");
    }
    assert!(Loader::default().source(format!(":- facts('{real}').")).compile().is_ok());
}

#[test]
fn a_loader_has_the_named_facts_unless_it_is_given_others() -> Result<()> {
    let rules = ":- facts('data/units.csv').  strong(U) :- stat(U, power, 3).  known(U) :- stat(U, hp, _), member(U, [imp, mew]).";
    let (mut named, _) = Loader::default().files(files(0)).source(rules).world()?;
    assert_eq!(ask(&mut named, "strong(U)"), "imp");
    let (mut given, _) = Loader::new(Facts::classic()).files(files(0)).source(rules).world()?;
    assert_eq!(ask(&mut given, "known(U)"), "mew");
    assert_refused(Program::compile(rules), "no predicate is there to read these facts");
    Ok(())
}
