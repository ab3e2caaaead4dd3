//! Declared columns: their types on the way in, and their names in structs and tables.

use crate::{ask, assert_refused, world};
use ludolog::Source;
use ludolog::lang::World;
use ludolog::table::{Header, Table};
use serde::{Deserialize, Serialize};

const RULES: &str = ":- relation kind(name: symbol -> power: 0..9, speed: float).";

#[test]
fn a_row_of_the_wrong_type_is_refused_with_its_batch() {
    let world = &mut world(RULES);
    assert_refused(world.extend("kind", [("rat", 1, 2), ("ogre", 10, 1)]), "`power: 0..9`");
    assert_refused(world.insert("kind", (7, 1, 2)), "`name: symbol`");
    assert_eq!(ask(world, "kind(N, P, S)"), "");
    world.insert("kind", ("rat", 1, 2)).unwrap();
    assert_eq!(ask(world, "kind(N, P, S)"), "rat 1 2.0");
    assert!(world.holds("kind", ("rat", 1, 2)).unwrap());
    world.insert("kind", ("rat", 2, 2)).unwrap();
    assert_refused(world.evaluate(), "two facts for `rat`");
}

#[test]
fn a_structs_fields_find_their_columns_by_name() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Kind {
        speed: f64,
        name: String,
        power: u8,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Stats {
        speed: f64,
        power: f64,
    }
    #[derive(Serialize)]
    struct Slip {
        power: u8,
        name: String,
        pace: f64,
    }

    let (world, rat) = (&mut world(RULES), Kind { speed: 2.5, name: "rat".into(), power: 1 });
    world.insert("kind", &rat).unwrap();
    assert_eq!(ask(world, "kind(N, P, S)"), "rat 1 2.5");
    assert!(world.holds("kind", &rat).unwrap());
    assert_eq!(world.facts::<Kind>("kind").unwrap().first().unwrap().as_ref(), Some(&rat));
    let stats = world.facts_of::<Stats>("kind", "rat").unwrap().first().unwrap();
    assert_eq!(stats, Some(Stats { speed: 2.5, power: 1.0 }));
    assert_refused(world.insert("kind", Slip { power: 1, name: "bat".into(), pace: 1.0 }), "speed");
    assert!(world.remove("kind", &rat).unwrap());
}

fn load(text: &str, header: Header) -> ludolog::Result<World> {
    let mut world = world(RULES);
    let warnings = world.load_table(&Table::parse(Source::new("kind.csv", text), header)?)?;
    assert!(warnings.is_empty(), "{warnings:?}");
    Ok(world)
}

#[test]
fn a_header_finds_the_columns_in_any_order_and_case() {
    for header in [Header::Present, Header::Absent] {
        for title in ["", "Kinds\n", "Kinds,,\n,,\nas of May,,\n"] {
            let text = format!("{title}SPEED,Name,power\n2,007,03\n1.5,7,3.0\n");
            let world = &mut load(&text, header).unwrap();
            assert_eq!(ask(world, "kind(N, P, S)"), "'007' 3 2.0; '7' 3 1.5");
        }
    }
    assert_refused(load("power,name,pace\n1,rat,2\n", Header::Present), "speed");
    assert_refused(load("rat,1,2\nbat,many,2\n", Header::Absent), "kind.csv:2:5");
    assert_refused(load("rat,1,2\nrat,2,2\n", Header::Absent), "two facts for `rat`");
}

#[test]
fn a_number_that_two_tables_spell_apart_is_pointed_out() {
    let warnings = |rules: &str, other: &str| {
        let tables = [("agent.csv", "bond,007\n"), ("floor.csv", other)];
        let tables = tables
            .map(|(name, text)| Table::parse(Source::new(name, text), Header::Absent).unwrap());
        let loader = ludolog::bridge::Loader::new(ludolog::facts::Facts::classic());
        let (_, warnings) = loader.source(rules).tables(tables).world().unwrap();
        warnings.iter().map(|warning| warning.message().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(warnings("", "top,7\n"), ["`007` and `7` at floor.csv:1 are read as one number"]);
    assert_eq!(warnings("", "top,007\nlow,8\n"), [""; 0]);
    assert_eq!(warnings(":- relation agent(name, code: int).", "top,7\n"), [""; 0]);
    assert_eq!(warnings(":- relation agent(name, code: symbol).", "top,7\n"), [""; 0]);
}
