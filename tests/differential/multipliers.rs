//! The multiplier and evolution rules in the rule language, against those that crepe compiles.

use crate::harness::seeds;
use crate::model::generate::pick;
use crate::model::tree::Row;
use fastrand::Rng;
use ludolog::battle::Battles;
use ludolog::bridge::battle::predicates;
use ludolog::facts::{Chart, Facts, Stats};
use ludolog::lang::{Program, World};

/// The first step listed wins, and a relation has no order, so the host numbers the steps.
const EVOLVING: &str = "
    :- include(library(multipliers)).
    :- dynamic step/4.
    level(L) :- (member(L, [1, 16, 36, 100]) ; pokemon_trainer(_, _, Ls), member(L, Ls)).
    taken(L, From, #min(Place)) :- level(L), step(Place, From, _, Needed), Needed =< L.
    find_pokemon_evolution(L, S, S) :- level(L), pokemon_stats(S, _, _, _, _), !taken(L, S, _).
    find_pokemon_evolution(L, S, End) :-
        taken(L, S, Place), step(Place, S, Next, _), find_pokemon_evolution(L, Next, End).
    trainer_lineup(T, I + 1, S, End, L) :-
        pokemon_trainer(T, Team, Levels), nth0(I, Team, S), nth0(I, Levels, L),
        find_pokemon_evolution(L, S, End).";

/// The number of rows of each goal, on which both agree.
fn agree(facts: Facts, every: usize) -> [usize; 6] {
    let battles = Battles::new(facts.clone());
    let world = |rules| {
        let program = Program::builder().source(rules).predicates(predicates(&battles));
        World::new(&program.compile().unwrap())
    };
    let (mut written, mut compiled) = (world(EVOLVING), world(""));
    let steps = facts.evolutions().iter().enumerate();
    let steps =
        steps.map(|(at, step)| (at, &facts[step.from].name, &facts[step.to].name, step.level));
    written.extend("step", steps).unwrap();
    let attackers = facts.species().iter().step_by(every).map(|species| (&*species.name).into());
    let attacker = |name: ludolog::Value| format!("A = {name}");
    let attackers = attackers.map(attacker).collect::<Vec<_>>().join(" ; ");
    let goals = [
        "single_type_multiplier(A, D, M)",
        "pokemon_stats(_, D, _, _, _), type_multiplier(A, D, M)",
        &format!("({attackers}), pokemon_type_multiplier(A, D, M)"),
        "evolution_closure(From, To, Level)",
        "member(L, [1, 16, 36, 100]), find_pokemon_evolution(L, From, To)",
        "trainer_lineup(Trainer, Slot, Species, Evolved, Level)",
    ];
    goals.map(|goal| {
        let [ours, theirs] = [&mut written, &mut compiled].map(|world| {
            let mut rows: Vec<Row> = world.query(goal).unwrap().map(Result::unwrap).collect();
            rows.sort();
            rows
        });
        assert!(ours == theirs, "{goal} on\n{}", facts.to_ron());
        ours.len()
    })
}

#[test]
fn on_both_rosters() {
    assert!(!agree(Facts::classic(), 1).contains(&0));
    assert!(!agree(Facts::national(), 100)[..5].contains(&0));
}

#[test]
fn on_random_facts() {
    for seed in seeds(15) {
        let mut rng = Rng::with_seed(seed);
        let (types, names) = (["a", "b", "c", "d"], ["s", "t", "u", "v", "w", "x", "y"]);
        let cells = types.map(|_| types.map(|_| pick(&mut rng, &[0.0, 0.1, 1.0 / 3.0, 1.0, 1.6])));
        let mut builder = Facts::builder();
        builder.chart(Chart::new(&types, &cells).unwrap());
        for (at, name) in names.into_iter().enumerate() {
            let mut typing = types;
            rng.shuffle(&mut typing);
            builder.species(name, &typing[..rng.usize(1..3)], Stats::new(1, 1, 1));
            let mut later = names[at + 1..].to_vec();
            rng.shuffle(&mut later);
            for to in later.into_iter().take(rng.usize(1..4)) {
                builder.evolution(name, to, rng.u32(1..50));
            }
        }
        builder.trainer("keeper", [0; 3].map(|_| (pick(&mut rng, &names), rng.u32(1..50))));
        assert!(!agree(builder.build().unwrap(), 1).contains(&0));
    }
}
