//! `library(lists)` and `library(text)` against SWI-Prolog's predicates of the same names.

use crate::common::{Scratch, run};
use ludolog::Value;
use ludolog::lang::{Program, World};
use std::process::Command;

const LISTS: [&str; 6] =
    ["[]", "[a]", "[b, a, b]", "[1, 1, 2]", "[3, 2.0, 2, -1.5]", "[z, 1, 'A']"];
const TEXTS: [&str; 10] =
    ["''", "a", "abab", "'Old Inn'", "'Éaß'", "'ΟΣ'", "12", "2.5", "lv12", "2"];
#[rustfmt::skip]
const NUMERALS: [&str; 36] = [
    "'7'", "'007'", "'-3'", "'+3'", "'2.50'", "'1e3'", "'1.5e-3'", "'3 '", "a", "''", "'--3'", "'5.'",
    "'.5'", "'1.e5'", "'1e'", "'1.2.3'", "inf", "'0x1A'", "'-0xe'", "'0X1A'", "'0x'", "'0o17'", "'0b101'",
    "'0b2'", "'16\\'fe'", "'37\\'0'", "'0\\'a'", r"'0\'\'\''", r"'0\'\''", "'0\\'ab'", "'1_000'", "'1 000'", "'1__0'",
    "'1_0.5'", "'-9223372036854775808'", "'1e400'",
];

/// Goals whose one shown variable is `R`.
fn goals() -> Vec<String> {
    let over_lists = [
        "append($, [b, c], R)",
        "append([b], $, R)",
        "reverse($, R)",
        "msort($, R)",
        "last($, R)",
        "nth1(_I, $, _X), R = [_I, _X]",
        "nth1(2, $, R)",
        "nth1(R, $, b)",
        "select(b, $, R)",
        "select(_X, $, _L), R = [_X | _L]",
        "memberchk(a, $), R = yes",
        "memberchk(2, $), R = yes",
    ];
    let over_texts = [
        "atom_length($, R)",
        "atom_concat($, x, R)",
        "atom_concat(1, $, R)",
        "upcase_atom($, R)",
        "downcase_atom($, R)",
        "sub_atom($, _B, _L, _A, _S), R = [_B, _L, _A, _S]",
        "sub_atom($, R, _, _, ab)",
        "sub_atom($, _, 2, 0, R)",
        "sub_atom($, 1, _, 1, R)",
        "sub_atom($, R, _, _, 12)",
        "member(R, [2, 12, 2.5, '2', b]), sub_atom($, _, _, 0, R)",
        "member(R, [12, 112, 12.5, '12']), atom_concat(1, $, R)",
        "member(R, [12, 2.5, a]), downcase_atom($, R)",
    ];
    let families: [(&[&str], &[&str]); 5] = [
        (&over_lists, &LISTS),
        (&over_texts, &TEXTS),
        (&["atom_number($, R)"], &NUMERALS),
        (
            &["atom_number(R, $)", "atom_concat(a, $, R)", "atom_length($, R)"],
            &["12", "-2.5", "1.0e14", "1.0e15", "-1.25e300", "1.5e-10"],
        ),
        (&["sum_list($, R)"], &["[]", "[1, 2]", "[1, 0.5]", "[0.1, 0.2, 0.3]"]),
    ];
    let fill = |(goals, values): (&[&str], &[&str])| -> Vec<_> {
        goals.iter().flat_map(|goal| values.iter().map(|value| goal.replace('$', value))).collect()
    };
    families.into_iter().flat_map(fill).collect()
}

#[test]
fn lists_and_text_mean_what_they_do_in_prolog() {
    let (scratch, goals) = (Scratch::new(), goals());
    let show = |goal: &String| format!(":- findall(R, ({goal}), All), writeq(All), nl.\n");
    let opening = ":- encoding(utf8).\n:- style_check(-singleton).\n:- set_stream(user_output, encoding(utf8)).\n";
    let file =
        scratch.file("goals.pl", opening.to_owned() + &goals.iter().map(show).collect::<String>());
    let mut swipl = Command::new("swipl");
    let printed = run(swipl.env("LC_ALL", "C.UTF-8").args(["-q", "-g", "halt", &file]), "").stdout;
    assert_eq!(printed.lines().count(), goals.len(), "{printed}");

    let rules = ":- use_module(library(lists)). :- use_module(library(text)).";
    let mut world = World::new(&Program::compile(rules).unwrap());
    let mut answers = |goal: &str| world.query::<(Value,)>(goal).unwrap().into_vec().unwrap();
    let differ = |(goal, theirs): &(&String, &str)| {
        answers(goal) != answers(&format!("member(R, {theirs})"))
    };
    let differences: Vec<_> = goals.iter().zip(printed.lines()).filter(differ).collect();
    assert_eq!(differences, []);
}
