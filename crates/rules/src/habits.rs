//! What people bring from Prolog that has no meaning here, and what to write instead.

use crate::Diagnostic;

/// These are errors, unless the program defines the name.
const REFUSED: [(&[&str], &str); 7] = [
    (
        &["assert", "asserta", "assertz", "retract", "retractall"],
        "derive the fact with a rule; for state that changes, declare it with `:- state`",
    ),
    (&["findall", "bagof", "setof"], "write `L = list X : { Body }`"),
    (&["aggregate_all"], "write `N = count : { Body }` or `S = sum X : { Body }`"),
    (&["forall"], "write `forall(Condition, Test)`, with brackets around several literals"),
    (
        &["write", "writeln", "print", "nl", "format"],
        "derive a relation and print that; a template such as \"{X} wins\" makes text",
    ),
    (&["call", "once", "maplist", "=.."], "name the relation itself"),
    (&["!"], "every rule applies, in no order; exclude a case with negation, `!p(X)`"),
];

/// These read as empty relations, which a host may supply, and so only get a warning.
const EMPTY: [(&[&str], usize, &str); 24] = [
    (&["dif"], 2, "write `X \\= Y`"),
    (&["memberchk"], 2, "write `member/2`"),
    (&["succ"], 2, "write `B = A + 1`"),
    (&["plus"], 3, "write `C = A + B`"),
    (&["compare"], 3, "write `A < B`, which orders all values"),
    (&["sort", "list_to_set"], 2, "write `Sorted = list X : { member(X, List) }`"),
    (&["keysort"], 2, "write `Sorted = list X by Key : { Body }`"),
    (&["predsort"], 3, "write `Sorted = list X by Key : { Body }`"),
    (&["sort"], 4, "write `Sorted = list X by Key : { Body }`"),
    (&["max_list"], 2, "write `Most = max X : { member(X, List) }`"),
    (&["min_list"], 2, "write `Least = min X : { member(X, List) }`"),
    (&["max_member", "min_member"], 2, "write `Most = max X : { member(X, List) }`, or `min`"),
    (&["sumlist"], 2, "write `sum_list/2`, from `library(lists)`"),
    (&["numlist"], 3, "write `List = list N : { between(Low, High, N) }`"),
    (&["include", "exclude"], 3, "write `Kept = list X : { member(X, List), Test }`"),
    (&["delete", "subtract", "intersection"], 3, "write `list X : { member(X, List), Test }`"),
    (&["foldl"], 4, "define a function that calls itself on the list's tail"),
    (&["random_between"], 3, "write `random(Key, N, R)`, which gives 0 to N-1"),
    (&["random"], 1, "write `random(Key, N, R)`, which gives 0 to N-1"),
    (&["random_member"], 2, "write `pick(Key, Pairs, Item)`, from `library(random)`"),
    (&["random_permutation"], 2, "write `shuffle(Key, List, Mixed)`, from `library(random)`"),
    (&["atomic_list_concat"], 2, "write a template, such as \"{A}{B}\""),
    (&["var", "nonvar", "ground"], 1, "leave it out: every variable has a value"),
    (
        &["atom", "atomic", "number", "integer", "float", "is_list", "compound"],
        1,
        "declare the column's type with `:- relation`, or match a pattern",
    ),
];

/// The error for a literal that only Prolog has.
pub(super) fn refused(name: &str) -> Option<Diagnostic> {
    let (_, fix) = REFUSED.iter().find(|(names, _)| names.contains(&name))?;
    let what = if name == "!" { "the cut".to_owned() } else { format!("`{name}`") };
    let error = Diagnostic::error(format!("{what} is Prolog, and has no meaning in these rules"));
    Some(error.help(*fix))
}

/// What to write for one of Prolog's predicates.
pub(super) fn predicate(name: &str, arity: usize) -> Option<&'static str> {
    let found = EMPTY.iter().find(|(names, known, _)| *known == arity && names.contains(&name));
    found.map(|(.., fix)| *fix)
}
