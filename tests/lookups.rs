//! `holds` and `facts_of` against a plain filter.

use ludolog::lang::{Program, World};

#[test]
fn a_lookup_equals_filtering_all_facts() {
    let rules = "first(#min(A), B, C) :- p(A, B, C).  middle(A, #max(B), C) :- p(A, B, C).
                     timed[n](A, B, C) :- p(C, B, A).  one(A) :- p(A, A, A).  none :- p(0, 0, 0).";
    let mut world = World::new(&Program::compile(rules).unwrap());
    let (mut rng, mut found) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..100 {
        let mut row = |width| (0..width).map(|_| rng.u8(..3)).collect::<Vec<_>>();
        world.insert("p", row(3)).unwrap();
        world.step().unwrap();
        world.remove("p", row(3)).unwrap();
        for name in ["p", "first", "middle", "timed", "one", "none"] {
            let arity = world.program().relation(name).unwrap().arity();
            for key in (0..=arity).map(&mut row) {
                let rest: Vec<Vec<u8>> = world.facts_of(name, &key).unwrap().into_vec().unwrap();
                let all: Vec<Vec<u8>> = world.facts(name).unwrap().into_vec().unwrap();
                let expected: Vec<_> =
                    all.iter().filter_map(|row| row.strip_prefix(&key[..])).collect();
                assert_eq!(rest, expected, "{name} {key:?}");
                let holds = world.holds(name, &key).ok();
                assert_eq!(holds, (key.len() == arity).then_some(!rest.is_empty()));
                found += rest.len();
            }
            assert!(world.facts_of::<()>(name, row(arity + 1)).is_err());
        }
    }
    assert!(found > 1_000, "{found}");
}
