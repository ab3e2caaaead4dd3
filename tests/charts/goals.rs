//! The chart's predicates, asked as goals.

use ludolog::facts::Chart;
use ludolog::lang::{Program, World};
use ludolog::{ErrorKind, Result, Value};

/// Every answer to a goal about gen2, sorted, on one line.
fn ask(rules: &str, goal: &str) -> Result<String> {
    let predicates = ludolog::bridge::chart::predicates(&Chart::gen2());
    let mut world = World::new(&Program::builder().source(rules).predicates(predicates).compile()?);
    let text = |row: Vec<Value>| match &row[..] {
        [only] => only.to_string(),
        _ => Value::tuple(row).to_string(),
    };
    let answers = world.query(goal)?.map(|row| row.map(text));
    let mut answers = answers.collect::<Result<Vec<_>>>()?;
    answers.sort();
    Ok(answers.join(" "))
}

#[test]
fn each_predicate_answers() {
    let cases = [
        ("defense_profile([water, 'Water', steel], ice, M)", "0.125"),
        ("defense_profile([ghost, dark], T, 0)", "fighting normal psychic"),
        ("attack_profile([ground, ground], steel, M)", "4.0"),
        ("smallest_combination(solid_defense, _, T)", "[ghost, dark]"),
        (
            "smallest_combination(Q, N, _)",
            "<best_defense, 8> <solid_defense, 2> <worst_attack, 20>",
        ),
        ("sized_combination(best_defense, 7, T)", ""),
        ("sized_combination(Q, 2, [ghost, dark])", "solid_defense"),
        ("question_conflict(worst_defense, E, R)", "<[normal], 'nothing is weak to normal'>"),
        ("question_conflict(best_defense, E, R)", ""),
        (
            "top_combination(S, 2, V, T)",
            "<attack, 89.125, [ground, ground]> <defense, 13.25, [ghost, dark]>",
        ),
        ("top_distinct_combination(attack, 2, _, T)", "[fighting, ground]"),
    ];
    for (goal, expected) in cases {
        assert_eq!(ask("", goal).unwrap(), expected, "{goal}");
    }
}

#[test]
fn a_bad_constant_is_an_error_and_a_bad_variable_has_no_answer() {
    let error = |goal| ask("", goal).unwrap_err().to_string();
    assert!(error("defense_profile([watr], T, M)").contains("did you mean `water`"));
    assert!(
        error("smallest_combination(best_defence, N, T)").contains("did you mean `best_defense`")
    );
    assert!(error("defense_profile([], T, M)").contains("at least one type"));
    let pairs = "pair([water]). pair([watr]). pair(['Water']). pair(3).";
    assert_eq!(ask(pairs, "pair(P), defense_profile(P, fire, _)").unwrap(), "[water]");
}

#[test]
fn a_multiplier_that_no_float_holds_is_a_limit() {
    for attacker in ["fire", "grass"] {
        let goal = format!("defense_profile([{}], {attacker}, M)", ["water"; 1100].join(", "));
        assert_eq!(ask("", &goal).unwrap_err().kind(), ErrorKind::Limit);
    }
}
