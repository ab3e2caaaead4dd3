//! The host's own types as facts and answers.

use crate::{ask, assert_refused, world};
use ludolog::lang::Sorted;
use ludolog::{Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pos {
    x: i32,
    y: i32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Item {
    FireBall,
    Key(u8),
    Pair(bool, char),
    Chest { at: Pos },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Id(u64);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, written: &str) {
    let mut world = world(":- dynamic p/2.");
    world.insert("p", (0, &value)).unwrap();
    assert_eq!(ask(&mut world, "p(_, V)"), written);
    let read: Vec<(u8, T)> = world.facts("p").unwrap().collect::<Result<_>>().unwrap();
    assert_eq!(read, [(0, value)]);
}

#[test]
fn values_come_back_as_they_went_in() {
    round_trip(i64::MIN, "-9223372036854775808");
    round_trip(0.1_f32, "0.1");
    round_trip(2.0, "2.0");
    round_trip("It's".to_owned(), "'It\\'s'");
    round_trip([Some(Id(7)), None], "<7, null>");
    round_trip(vec![Item::FireBall, Item::Key(3)], "[fire_ball, key(3)]");
    round_trip(Item::Pair(true, 'é'), "pair(true, 'é')");
    round_trip(Item::Chest { at: Pos { x: 1, y: -2 } }, "chest(pos(1, -2))");
    round_trip(BTreeMap::from([(1, ()), (2, ())]), "[<1, <>>, <2, <>>]");
    round_trip(Marker, "marker");
    let parts = [Value::tuple([]), Value::list([]), Value::compound("F", [0.5.into()])];
    round_trip(Value::tuple(parts), "<<>, [], 'F'(0.5)>");
}

#[test]
fn a_struct_is_a_row_and_takes_variables_by_name() {
    let mut world = world(":- dynamic at/2.");
    world.insert("at", Pos { x: 1, y: 2 }).unwrap();
    let mut first = |goal| world.query::<Pos>(goal).unwrap().next().unwrap().unwrap();
    assert_eq!(first("at(A, B)"), Pos { x: 1, y: 2 });
    assert_eq!(first("at(Y, X)"), Pos { x: 2, y: 1 });
    assert_eq!(first("at(_A, _B), P = pos(_B, _B)"), Pos { x: 2, y: 2 });
}

#[test]
fn a_mismatch_names_its_column() {
    fn read<T: DeserializeOwned>(goal: &str) -> Result<T> {
        world("p(1, hall, 300, 2.5, <1, 2, 3>).").query(goal)?.next().unwrap()
    }
    assert_refused(read::<(u8, u8)>("p(A, Room, _, _, _)"), "column 2 (`Room`)");
    assert_refused(read::<(u8, u8)>("p(A, _, Big, _, _)"), "column 2 (`Big`)");
    assert_refused(read::<i64>("p(_, _, _, Half, _)"), "column 1 (`Half`)");
    assert_refused(read::<(u8, Pos)>("p(A, _, _, _, At)"), "column 2 (`At`)");
    assert_refused(read::<Item>("p(_, Room, _, _, _)"), "unknown variant `hall`");
    assert_refused(read::<(u8, u8, u8)>("p(A, B, _, _, _)"), "has 2 columns");
    // This is the float next above `i64::MAX`.
    assert_refused(read::<i64>("X = 9223372036854775808.0"), "column 1");
    assert_refused(read::<f32>("X = 1.0e300"), "column 1");
}

#[test]
fn a_faulty_row_adds_nothing() {
    let mut world = world(":- dynamic p/1.");
    assert_refused(world.extend("p", [1.0, f64::NAN]), "not a finite number");
    assert_refused(world.extend("p", [1, u64::MAX]), "does not fit");
    assert_refused(world.extend("p", [vec![1], vec![1, 2]]), "2 columns instead of 1");
    assert_refused(world.insert("p/1", (1, 2)), "2 columns instead of 1");
    assert_refused(world.insert("p", (1, 2)), "did you mean `p/1`");
    assert_eq!(ask(&mut world, "p(X)"), "");
}

fn first<T: DeserializeOwned>(goal: &str) -> Result<T> {
    world("").query(goal)?.next().unwrap()
}

#[test]
fn a_skipped_field_keeps_its_place() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Buff {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attack: Option<i32>,
        defense: Option<i32>,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Spell {
        Ward {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            turns: Option<i32>,
            power: i32,
        },
    }
    round_trip(Buff { attack: None, defense: Some(5) }, "buff(null, 5)");
    round_trip(Spell::Ward { turns: None, power: 2 }, "ward(null, 2)");
    let mut world = world(":- dynamic p/2.");
    world.insert("p", Buff { attack: None, defense: Some(5) }).unwrap();
    assert_eq!(ask(&mut world, "p(A, D)"), "null 5");
}

#[test]
fn no_hash_order_reaches_a_value() {
    let pairs = Vec::from_iter((0..20).map(|n| format!("<{n}, {}>", -n))).join(", ");
    round_trip(HashMap::<_, _>::from_iter((0..20).map(|n| (n, -n))), &format!("[{pairs}]"));
    round_trip(Sorted(HashSet::<_>::from_iter(0..20)), &format!("{:?}", Vec::from_iter(0..20)));
    assert_eq!(first::<Sorted<Vec<u8>>>("X = [1, 2]").unwrap().0, [1, 2]);
}

#[test]
fn a_renamed_variant_is_kept_where_serde_shows_that_it_is_one() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Name {
        Fire,
        #[serde(rename = "'Fire'")]
        Quoted,
        #[serde(rename = "Mr. Mime")]
        Mime,
    }
    round_trip((Name::Fire, Name::Mime), "<fire, 'Mr. Mime'>");
    round_trip(Name::Quoted, "'Fire'");
}

#[test]
fn an_alias_is_a_name_and_not_a_field() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Unit {
        id: i32,
        #[serde(alias = "health")]
        hp: i32,
    }
    for goal in ["A = 1, B = 9", "Hp = 9, Id = 1", "Health = 9, Id = 1", "U = unit(1, 9)"] {
        assert_eq!(first::<Unit>(goal).unwrap(), Unit { id: 1, hp: 9 }, "{goal}");
    }
    assert_refused(first::<Unit>("A = 1, B = 9, C = 2"), "3 columns, but the type takes 2");
    assert_refused(first::<Unit>("A = 1"), "has 1 column");
    assert_refused(first::<Unit>("Id = 1, Hp = 2, Health = 3"), "the type takes 2");
}

#[test]
fn an_enum_of_any_tagging_is_the_right_variant_or_an_error() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Nothing,
        Flag(bool),
        Count(i64),
        Text(String),
        At(Pos),
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Event {
        Hit { at: Pos, hard: bool },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "with")]
    enum Adjacent {
        Hit(i32),
    }
    round_trip((Loose::Flag(true), Loose::Count(2), Loose::Text("a".into())), "<true, 2, a>");
    assert_eq!(first::<Loose>("X = null").unwrap(), Loose::Nothing);
    assert_refused(first::<Loose>("X = size(1, 2)"), "would not see the name");
    assert_refused(first::<Loose>("W = 1, H = 2"), "reads one column");
    let hit = || Event::Hit { at: Pos { x: 1, y: 2 }, hard: true };
    round_trip(hit(), "event('Hit', pos(1, 2), true)");
    assert_eq!(first::<Event>("A = 'Hit', B = pos(1, 2), C = true").unwrap(), hit());
    assert_refused(first::<(Adjacent,)>("X = adjacent(hit, 1)"), "column 1");
}
