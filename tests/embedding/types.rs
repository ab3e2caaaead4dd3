//! The host's own types as facts and answers.

use crate::{ask, assert_refused, world};
use ludolog::{Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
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
