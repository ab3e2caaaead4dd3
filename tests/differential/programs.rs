//! Random programs, evaluated whole.

use crate::harness::{Case, Verdict, check, modes, rows, same};
use crate::model::generate::{AGGREGATES, BINARY, SIGNS, UNARY};
use ludolog::lang::World;

/// Compares the relations that have no ticks, or those that have.
pub fn same_facts(case: &Case, world: &mut World, tick: Option<u64>) -> Verdict {
    for ((id, _), expected) in case.model.tables.iter().filter(|(when, _)| when.1 == tick) {
        let name = case.program.relations[*id].signature();
        let what = format!("facts: {name} at {tick:?} without {:?}", world.settings().disabled);
        same(&what, rows(world, &name)?, expected.iter().cloned().collect())?;
    }
    Ok(())
}

#[test]
fn every_mode_and_every_order_gives_the_naive_facts_and_warnings() {
    let modes = modes();
    let tally = check(2_000, 0, |case| {
        let warned: Vec<_> = case.model.warned.keys().copied().collect();
        for mode in [0, case.rng.usize(1..modes.len())] {
            let mut world = World::new(&case.compiled);
            *world.settings_mut() = modes[mode].clone();
            same_facts(case, &mut world, None)?;
            let what = format!("warnings: without {:?}", modes[mode].disabled);
            same(&what, &case.blamed(&world.take_warnings()), &warned)?;
            if mode == 0 {
                world.settings_mut().strict = true;
                same("strict", world.evaluate().is_ok(), warned.is_empty())?;
                case.shuffle()?;
            }
        }
        case.count_features();
        let derives = case.model.fired.iter().any(|&at| !case.program.rules[at].body.is_empty());
        case.tally.add("derives", derives);
        case.tally.add("warns", !warned.is_empty());
        case.tally.add("empty relation", case.model.tables.values().any(|rows| rows.is_empty()));
        Ok(())
    });
    tally.at_least(1_400, ["derives"]);
    tally.at_least(
        200,
        ["warns", "empty relation", "recursion", "not", "not _", "not group", "choice"],
    );
    tally.at_least(100, ["#min", "#max", "marked recursion", "repeat", "arity 0", "wide", "="]);
    tally.at_least(20, ["nested aggregate", "aggregated choice", "template", "float", "extreme"]);
    tally.at_least(20, ["List", "Cons", "Tuple", "Compound", "divisor", "tag"]);
    tally.at_least(20, ["between", "member", "length", "nth0", "x", "y", "z", "random"]);
    tally.at_least(20, SIGNS);
    tally.at_least(20, AGGREGATES.map(|name| format!("{name}:")));
    tally.at_least(20, BINARY.map(|name| format!("{name}/2")));
    tally.at_least(20, UNARY.map(|name| format!("{name}/1")));
}
