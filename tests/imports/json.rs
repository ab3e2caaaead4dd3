//! JSON as games keep it.

use crate::common::Scratch;
use crate::{relation, roster, species};
use ludolog::Value;
use ludolog::facts::{Facts, Roster};

fn read(name: &str, text: &str) -> String {
    roster(&Roster::load(Scratch::new().file(name, text)).unwrap())
}

#[test]
fn every_shape_gives_the_same_roster() {
    let (imp, orc) =
        (r#"{"name": "Imp", "base": {"hp": 1}}"#, r#"{"name": "Orc", "base": {"hp": 2}}"#);
    let keyed = r#""Imp": {"base": {"hp": 1}}, "Orc": {"base": {"hp": 2}}"#;
    for (name, text) in [
        ("a.json", format!("[null, {imp}, null, {orc}]")),
        ("a.jsonl", format!("{imp}\r\n\r\n{orc}\r\n")),
        ("a.json", format!("{imp}\n{orc}")),
        ("a.json", format!("{{{keyed}}}")),
        ("a.json", format!(r#"{{"version": 2, "meta": {{"by": "me"}}, "data": {{{keyed}}}}}"#)),
        ("a.json", format!(r#"{{"data": {{{keyed}}}}}"#)),
        ("a.json", format!(r#"{{"data": {{"units": [{imp}, {orc}]}}}}"#)),
        ("a.json", r#"{"$schema": "x", "Imp": {"hp": 1}, "Orc": {"hp": 2}}"#.into()),
        ("a.json", r#"[{"name": {"en": "Imp"}, "hp": 1}, {"hp": 2, "name": "Orc"}]"#.into()),
    ] {
        assert_eq!(read(name, &text), "Imp: hp=1; Orc: hp=2", "{text}");
    }
    assert_eq!(read("a.jsonl", imp), "Imp: hp=1");
    let with_ids = format!(r#"{{"a": {imp}, "b": {orc}}}"#);
    assert_eq!(read("a.json", &with_ids), "Imp: id='a' hp=1; Orc: id='b' hp=2");
}

#[test]
fn an_objects_own_text_names_it_before_that_of_a_part() {
    let armed = r#"[{"weapon": {"name": "Axe", "kind": "edge"}, "id": "orc"}]"#;
    assert_eq!(read("a.json", armed), "orc: weapon_name='Axe' kind='edge'");
    let keyed = r#"{"orc": {"hp": 1, "weapon": {"name": "Axe"}}}"#;
    assert_eq!(read("a.json", keyed), "orc: hp=1 weapon_name='Axe'");
    let wrapped = r#"[{"id": "rec1", "fields": {"Name": "Orc"}}]"#;
    assert_eq!(read("a.json", wrapped), "Orc: id='rec1'");
    let shared = r#"[{"side": "a", "card": {"name": "X"}}, {"side": "a", "card": {"name": "Y"}}]"#;
    assert_eq!(read("a.json", shared), "X: side='a'; Y: side='a'");
}

#[test]
fn only_a_key_that_names_comes_before_a_nested_name_or_an_id() {
    for (text, expected) in [
        (r#"[{"text": "Small.", "monster": {"name": "imp"}}]"#, "imp: text='Small.'"),
        (r#"[{"iconName": "a", "foe": {"name": "imp"}}]"#, "imp: icon_name='a'"),
        (r#"[{"title": "imp", "weapon": {"name": "Axe"}}]"#, "imp: weapon_name='Axe'"),
        (r#"{"imp": {"hp": 1, "spriteName": "a.png"}}"#, "imp: hp=1 sprite_name='a.png'"),
        (r#"{"imp": {"hp": 1, "weapon_name": "Axe"}}"#, "imp: hp=1 weapon_name='Axe'"),
        (r#"{"u": {"iconName": "a", "displayName": "imp"}}"#, "imp: id='u' icon_name='a'"),
        (r#"{"7": {"rarity": "rare", "card": {"name": "imp"}}}"#, "imp: id=7 rarity='rare'"),
    ] {
        assert_eq!(read("a.json", text), expected);
    }
}

#[test]
fn numbers_that_are_saved_as_text_are_stats_unless_they_are_codes() {
    for (one, other, expected) in [
        ("2.50", "1.25", "a: p=2.5; b: p=1.25"),
        ("3.00", "3", "a: p=3; b: p=3"),
        ("1e3", "1.50", "a: p=1000; b: p=1.5"),
        ("1.1", "1.10", "a: p='1.1'; b: p='1.10'"),
    ] {
        let text = format!(r#"[{{"name": "a", "p": "{one}"}}, {{"name": "b", "p": "{other}"}}]"#);
        assert_eq!(read("a.json", &text), expected);
    }
}

#[test]
fn each_number_of_a_list_is_a_stat() {
    let text = r#"[{"name": "a", "p": [9, 0.5]}, {"name": "b", "p": []}, {"name": "c", "p": [null, "2"]}]"#;
    assert_eq!(read("a.json", text), "a: p_1=9 p_2=0.5; b:; c: p_2=2");
}

#[test]
fn species_may_have_translated_names_unused_types_and_teams() {
    let text = r#"{"species": [
        {"name": {"en": "Kit", "fr": "Chat"}, "types": ["fire", "none"], "hp": 4, "atk": 5, "def": 6},
        {"name": {"fr": "Bec", "en": "Auk"}, "types": ["ice", null], "hp": 7, "atk": 8, "def": 9}],
        "trainers": [{"trainer": "Ann", "team": ["Kit", "Auk"], "levels": [3, 4]}]}"#;
    let facts = Facts::load(Scratch::new().file("a.json", text)).unwrap();
    assert_eq!(species(&facts), ["Kit fire 4", "Auk ice 7"]);
    assert_eq!(crate::trainers(&facts), ["Ann: Kit 3, Auk 4"]);
}

#[test]
fn a_value_keeps_its_type() {
    let text = r#"[{"a": 2.0, "b": 1e19, "c": 18446744073709551617, "d": "007", "e": " é\n", "f": {"g": -3}},
        {"a": 1.125, "b": 9007199254740993, "c": "'=1", "d": "7", "e": true, "f": null}]"#;
    let (rows, warnings) = relation(&Scratch::new().file("t.json", text), false).unwrap();
    let expected: [[Value; 6]; 2] = [
        [
            2.0.into(),
            1e19.into(),
            "18446744073709551617".into(),
            "007".into(),
            " é\n".into(),
            (-3).into(),
        ],
        [
            1.125.into(),
            9_007_199_254_740_993_i64.into(),
            "'=1".into(),
            "7".into(),
            "true".into(),
            "".into(),
        ],
    ];
    assert_eq!(rows, expected);
    crate::assert_warns(&warnings, &["t.json:2:62: warning: this cell is saved as text"]);
    let text =
        r#"[{"name": "a", "hp": "45", "code": "007"}, {"name": "b", "hp": 3, "code": "12"}]"#;
    assert_eq!(read("a.json", text), "a: hp=45 code='007'; b: hp=3 code='12'");
}

#[test]
fn a_mistake_is_shown_where_the_file_has_it() {
    let refusal =
        |text: &str| Roster::load(Scratch::new().file("a.json", text)).unwrap_err().to_string();
    let error =
        refusal("{\"cards\": [\n {\"name\": \"a\", \"x\": 1, \"y\": 2},\n  {\"x\": 3, \"y\": 4}]}");
    assert!(
        error.contains("a.json:3:3: error: this entrant has no name\n  3 |   {\"x\": 3,"),
        "{error}"
    );
    assert!(refusal("[{\"name\": \"a\"},\n 7]").contains("a.json:2:2: error: expected an array"));
    let deep = format!("[{}1{}]", r#"{"a":"#.repeat(500), "}".repeat(500));
    assert!(refusal(&deep).contains("deeper than the limit of 128"));
}
