//! Rules that name their own tables, grids and facts, from files that the host supplies.

use crate::{ask, assert_refused};
use ludolog::bridge::Loader;
use ludolog::facts::Facts;
use ludolog::lang::{InMemory, Program, World};
use ludolog::{Result, Source};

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
