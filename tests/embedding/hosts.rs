//! Host predicates.

use crate::{ask, assert_refused};
use ludolog::lang::{Predicate, Program, World};
use ludolog::{Error, Result};

fn hosted(rules: &str) -> Result<World> {
    let predicates = [
        Predicate::new("weight(?Thing, -Weight)", |call| {
            [("sword", 2.0), ("axe", 3.5), ("sword", 2.0)]
                .into_iter()
                .try_for_each(|row| call.answer(row))
        }),
        Predicate::new("double(+N, -Twice)", |call| {
            assert!(call.value(1).is_none(), "a result is never shown to the host");
            let n: u8 = call.input(0)?;
            call.answer((n, 2 * i64::from(n)))
        }),
        Predicate::new("broken(+N)", |_| Err(Error::input("the disc is full"))),
        Predicate::new("narrow(-A, -B)", |call| call.answer(1)),
    ];
    Ok(World::new(&Program::builder().source(rules).predicates(predicates).compile()?))
}

#[test]
fn only_written_constants_match_leniently() {
    let world = &mut hosted("w(2). name('SWORD').").unwrap();
    assert_eq!(ask(world, "weight(T, 2)"), "sword");
    assert_eq!(ask(world, "weight('SWORD', W)"), "2.0");
    assert_eq!(ask(world, "double(2.0, D)"), "4");
    for goal in ["w(W), weight(T, W)", "name(T), weight(T, W)", "W = 2, weight(T, W)"] {
        assert_eq!(ask(world, goal), "", "{goal}");
    }
}

#[test]
fn a_lone_call_keeps_its_order_without_repeats() {
    let world = &mut hosted("").unwrap();
    assert_eq!(ask(world, "weight(T, _)"), "sword; axe");
    assert_eq!(ask(world, "weight(T, _W), _W > 0"), "axe; sword");
    assert_eq!(ask(world, "N = count : { weight(_, _) }"), "2");
}

#[test]
fn modes_decide_the_order_and_what_is_safe() {
    let world = &mut hosted("n(1). n(2). r(C) :- double(B, C), double(A, B), n(A).").unwrap();
    assert_eq!(ask(world, "r(C)"), "4; 8");
    assert_eq!(ask(world, "n(A), n(B), double(A, B)"), "1 2");
    assert_refused(hosted("r(N) :- double(N, 4)."), "needs `N` to be given");
    let faulty = Predicate::new("f(A)", |_| Ok(()));
    assert_refused(Program::builder().predicates([faulty]).compile(), "cannot read `f(A)`");
}

#[test]
fn a_misfit_is_an_error_where_it_is_written_and_no_answer_elsewhere() {
    let world = &mut hosted("n(a). n(300). n(3).").unwrap();
    assert_eq!(ask(world, "n(N), double(N, D)"), "3 6");
    assert_refused(world.query::<i64>("double(a, D)"), "1:8: error: argument 1 of `double`");
    assert_refused(world.query::<()>("broken(1)"), "the disc is full");
    assert_refused(world.query::<()>("narrow(_, _)"), "answered with 1 values");
}

#[test]
fn a_relation_hides_a_predicate() {
    let world =
        &mut hosted("r(X) :- double(X, _), length(X, _). double(a, b). length(a, c).").unwrap();
    assert_eq!(ask(world, "r(X)"), "a");
}

#[test]
fn worlds_and_programs_move_between_threads() {
    let mut world = hosted("r(D) :- double(4, D).").unwrap();
    let program = world.program().clone();
    let both = move || ask(&mut world, "r(D)") + &ask(&mut World::new(&program), "r(D)");
    assert_eq!(std::thread::spawn(both).join().unwrap(), "88");
}
