//! Worlds that are edited, stepped, cloned, saved and interrupted.

use crate::goals::same_answers;
use crate::harness::{Case, Verdict, check, same};
use crate::model::generate;
use crate::model::naive::Model;
use crate::model::tree::{Program, Row, Rule};
use crate::programs::same_facts;
use ludolog::lang::{Cancel, World};
use ludolog::{Result, Value};

const TICKS: u64 = 5;

/// Leaves enough unused values behind that the next question reclaims them.
fn litter(case: &Case, world: &mut World) -> Result<()> {
    let Some(relation) = case.program.relations.iter().find(|r| r.arity > 0) else { return Ok(()) };
    let mut row = vec![Value::Int(0); relation.arity];
    row[0] = Value::list((0..20).map(|at| at.to_string().repeat(10_000).into()));
    world.remove(&relation.signature(), row).map(drop)
}

/// Makes one random change to both the world and the program.
fn edit(case: &mut Case, world: &mut World, edited: &mut Program) -> Verdict {
    let id = case.rng.usize(..edited.relations.len());
    let (name, row) = (edited.relations[id].signature(), generate::row(&mut case.rng, edited, id));
    let before = edited.rules.len();
    match case.rng.u32(..8) {
        0 => {
            edited.rules.retain(|rule| rule.relation != id || rule.row().is_none());
            world.clear(&name)?;
        }
        1..4 => {
            edited.rules.retain(|rule| rule.relation != id || rule.row().as_ref() != Some(&row));
            same("removed", world.remove(&name, &row)?, edited.rules.len() < before)?;
            case.tally.add("removal", edited.rules.len() < before);
        }
        _ => {
            world.insert(&name, &row)?;
            edited.rules.push(Rule::fact(id, None, row));
        }
    }
    Ok(())
}

#[test]
fn an_edited_world_is_as_one_that_started_so() {
    let tally = check(80, 0, |case| {
        let (mut world, mut edited) = (case.world(), case.program.clone());
        for round in 0..4 {
            let mut earlier = world.clone();
            (0..3).try_for_each(|_| edit(case, &mut world, &mut edited))?;
            if round == 2 {
                same_facts(case, &mut earlier, None)?;
                litter(case, &mut world)?;
            }
            let Some(model) = Model::of(&edited, 0) else { return Ok(()) };
            case.tally.add("change", model.tables != case.model.tables);
            case.model = model;
            let goal = generate::goal(&mut case.rng, case.program);
            same_answers(case, &mut world, &goal, None)?;
            if round > 0 {
                same_facts(case, &mut world, None)?;
            }
        }
        same_facts(case, &mut World::restore(&case.compiled, world.save())?, None)
    });
    tally.at_least(50, ["removal", "change"]);
}

fn same_changes(case: &mut Case, world: &World, tick: u64) -> Verdict {
    for (id, relation) in case.program.relations.iter().enumerate().filter(|(_, r)| r.timed) {
        let at = |tick| case.model.tables.get(&(id, tick)).cloned().unwrap_or_default();
        let (now, before, name) = (at(Some(tick)), at(tick.checked_sub(1)), relation.signature());
        let appeared: Vec<Row> = world.appeared(&name)?.collect::<Result<_>>()?;
        let vanished: Vec<Row> = world.vanished(&name)?.collect::<Result<_>>()?;
        case.tally.add("appeared", tick > 0 && !appeared.is_empty());
        case.tally.add("vanished", !vanished.is_empty());
        same("appeared", appeared, now.difference(&before).cloned().collect())?;
        same("vanished", vanished, before.difference(&now).cloned().collect())?;
    }
    Ok(())
}

/// Tries a step that is likely to fail, and goes back to before it if it does not.
fn stumble(case: &mut Case, world: &mut World) -> Verdict {
    let (before, settings) = (world.clone(), world.settings().clone());
    let cancel = Cancel::default();
    cancel.cancel();
    match case.rng.u32(..3) {
        0 => world.settings_mut().cancel = Some(cancel),
        _ => world.settings_mut().max_facts = case.rng.u64(..12),
    }
    if world.step().is_ok() {
        *world = before;
        return Ok(());
    }
    *world.settings_mut() = settings;
    case.tally.add("failed step", true);
    same("state", world.save(), before.save())?;
    world.tick().map_or(Ok(()), |tick| same_facts(case, world, Some(tick)))
}

#[test]
fn ticks_agree_whatever_happens_between_them() {
    let tally = check(150, TICKS, |case| {
        // Half of the timed facts come as events instead of being stated.
        let (mut stated, mut events) = (case.program.clone(), Vec::new());
        let is_event =
            |rule: &mut Rule| rule.only_at.is_some() && rule.row().is_some() && case.rng.bool();
        events.extend(stated.rules.extract_if(.., is_event));
        let mut compile = || crate::harness::compile(&stated, &mut case.rng).map(|both| both.0);
        let programs = [compile()?, compile()?];
        let mut world = case.world();
        world.set_program(&programs[0])?;
        for tick in 0..TICKS {
            for event in events.iter().filter(|event| event.only_at == Some(tick)) {
                world
                    .insert(&stated.relations[event.relation].signature(), event.row().unwrap())?;
            }
            match case.rng.u32(..8) {
                0 => {
                    let saved = world.save();
                    world = World::restore(&programs[1], &*saved)?;
                    same("saved again", world.save(), saved)?;
                }
                1 => world.set_program(&programs[1])?,
                2 => world = world.clone(),
                3 => _ = world.clone().step()?,
                4 => litter(case, &mut world)?,
                5 | 6 => stumble(case, &mut world)?,
                _ => {}
            }
            same("tick", world.step()?, tick)?;
            same_facts(case, &mut world, Some(tick))?;
            same_changes(case, &world, tick)?;
        }
        let goal = generate::goal(&mut case.rng, case.program);
        same_answers(case, &mut world, &goal, Some(TICKS - 1))?;
        case.count_features();
        same_facts(case, &mut world, None)
    });
    tally.at_least(30, ["n-1", "n-2", "n", "appeared", "vanished", "failed step"]);
    tally.at_least(10, ["fixed tick", "answered", "#min", "#max", "recursion"]);
}

#[test]
fn a_timed_rule_warns_once_and_strict_stops_at_that_tick() {
    let tally = check(80, TICKS, |case| {
        let (mut world, mut strict) = (case.world(), case.world());
        strict.settings_mut().strict = true;
        world.evaluate()?;
        let mut sound = strict.evaluate().is_ok();
        for tick in [None].into_iter().chain((0..TICKS).map(Some)) {
            if tick.is_some() {
                world.step()?;
                sound = sound && strict.step().is_ok();
            }
            let warned = case.model.warned.iter();
            let due: Vec<_> =
                warned.clone().filter(|(_, at)| **at == tick).map(|(rule, _)| *rule).collect();
            case.tally.add("late warning", tick > Some(0) && !due.is_empty());
            same("warnings", case.blamed(&world.take_warnings()), due)?;
            same("strict", sound, warned.clone().all(|(_, at)| *at > tick))?;
        }
        Ok(())
    });
    tally.at_least(5, ["late warning"]);
}
