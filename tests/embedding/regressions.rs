//! Programs that the random tests once shrank a failure to.

use crate::{ask, world};

#[test]
fn a_tuple_may_follow_an_operator_in_an_aggregated_value() {
    let mut world = world("p(1). r(L) :- L = list <1, 2> // <1, 2> : { p(_) }.");
    assert_eq!(ask(&mut world, "r(L)"), "[]");
}

#[test]
fn a_match_does_not_hide_failed_arithmetic_in_a_negated_group() {
    let mut world = world("s(1). s(a). r :- !(s(X), _ is X * X).");
    world.evaluate().unwrap();
    assert_eq!(world.take_warnings().len(), 1);
}

#[test]
fn failed_arithmetic_counts_through_any_choice_of_a_group() {
    for choices in ["none(X) ; p(X)", "p(X) ; none(X)"] {
        let rule = format!("r(N) :- N = count : {{ p(X), 1 / X > 0, ({choices}) }}.");
        let mut world = world(&format!("p(0). p(1). none(7). {rule}"));
        assert_eq!(ask(&mut world, "r(N)"), "1");
        assert_eq!(world.take_warnings().len(), 1, "{choices}");
    }
}
