//! Random programs with state, declarations, calls, constraints and the libraries.

use crate::goals::same_answers;
use crate::harness::{Case, Tally, Verdict, check_with, require, same};
use crate::model::generate::{self, BY, MATH, game, pick};
use crate::model::naive::Fact;
use crate::model::primitives::{aggregate, arithmetic};
use crate::model::search::{Calls, Open};
use crate::model::tree::{Role, Row, Term};
use crate::programs::same_facts;
use crate::proofs::{fact, goal, rule_of};
use ludolog::lang::{Explanation, Reason, World};
use ludolog::{ErrorKind, Result};
use std::collections::BTreeSet;

const TICKS: u64 = 4;

fn check(count: u64, ticks: u64, property: impl Fn(&mut Case) -> Verdict) -> Tally {
    check_with(count, ticks, |rng| game(rng, ticks), property)
}

/// Asks some of the calls that the model has answered.
fn same_calls(case: &mut Case, world: &mut World, tick: Option<u64>) -> Verdict {
    let mut calls = Vec::from_iter(case.model.calls.iter().filter(|(call, _)| call.0.1 == tick));
    case.rng.shuffle(&mut calls);
    for (((id, _), given), rows) in calls.into_iter().take(8) {
        let relation = &case.program.relations[*id];
        let mut args: Vec<_> =
            given.iter().map(|value| Term::Constant(value.clone()).to_string()).collect();
        args.extend((given.len()..relation.arity).map(|at| format!("X{at}")));
        let value =
            args.pop_if(|_| relation.role == Role::Function).map(|value| format!(" = {value}"));
        let text = case.program.atom(*id, "n", &args) + &value.unwrap_or_default();
        let found: Vec<Row> = world.query(&text)?.collect::<Result<_>>()?;
        same(
            &format!("call: {text} at {tick:?}"),
            found,
            rows.iter().map(|row| row[given.len()..].to_vec()).collect(),
        )?;
    }
    Ok(())
}

fn agrees(case: &mut Case, ticks: u64) -> Verdict {
    let mut world = case.world();
    same_calls(case, &mut world, None)?;
    for tick in 0..ticks {
        case.edit_state(&mut world, tick)?;
        if case.rng.u32(..4) == 0 {
            let settings = world.settings().clone();
            world = World::restore(&case.compiled, world.save())?;
            *world.settings_mut() = settings;
        }
        world.step()?;
        same_facts(case, &mut world, Some(tick))?;
        same_calls(case, &mut world, Some(tick))?;
    }
    let goal = generate::goal(&mut case.rng, case.program);
    same_answers(case, &mut world, &goal, ticks.checked_sub(1))?;
    case.count_features();
    same_facts(case, &mut world, None)
}

#[test]
fn calls_and_declarations_give_the_naive_facts() {
    let tally = check(500, 0, |case| agrees(case, 0));
    tally.at_least(
        10,
        ["call", "recursive call", "shared cycle", "marked call", "call denies itself"],
    );
    tally.at_least(10, ["function", "Function", "if", "Constraint", "answered"]);
    tally.at_least(3, ["phases", "marked key", "built key", "inf", "pick", "shuffle", "long Cons"]);
    tally.at_least(3, ["Wide column", "Symbol column", "edge of a word", "atom_number"]);
    tally.at_least(3, BY.map(|name| format!("{name}:")));
    tally.at_least(3, MATH.map(|(name, arity)| format!("{name}/{arity}")));
}

#[test]
fn so_does_state_that_the_host_edits_and_saves() {
    let tally = check(250, TICKS, |case| agrees(case, TICKS));
    tally.at_least(5, ["State", "removal", "earlier call", "n-3", "line"]);
    tally.at_least(5, ["+=", "-=", "count", "lookup", "default"]);
}

#[test]
fn the_first_violation_stops_the_world_where_it_was() {
    let tally = check(200, TICKS, |case| {
        let mut world = case.world();
        world.settings_mut().lenient = false;
        for tick in [None].into_iter().chain((0..TICKS).map(Some)) {
            tick.map_or(Ok(()), |tick| case.edit_state(&mut world, tick))?;
            let before = world.save();
            let outcome = if tick.is_some() { world.step().map(drop) } else { world.evaluate() };
            let broken = Vec::from_iter(case.model.broken.iter().filter(|broken| broken.0 == tick));
            broken.iter().for_each(|broken| case.tally.add(broken.1, true));
            let Err(error) = outcome else {
                same("unnoticed", broken, Vec::new())?;
                continue;
            };
            let doubtful = case.model.ambiguous && error.to_string().contains("two values");
            require(doubtful || !broken.is_empty(), || format!("unfounded: {error}"))?;
            same("kind", error.kind(), ErrorKind::Violation)?;
            return same("state", world.save(), before);
        }
        case.tally.add("sound", true);
        same_facts(case, &mut world, Some(TICKS - 1))
    });
    tally.at_least(5, ["key", "type", "never", "sound"]);
}

/// Checks that each step holds in the model, and follows from its premises.
fn replay(case: &mut Case, why: &Explanation) -> Verdict {
    let (program, tables) = (case.program, &case.model.tables);
    let (steps, mut calls) = (why.steps(), Calls::new(program, tables));
    calls.repeats = true;
    // A function that is written out is no premise.
    let shown = |fact: &Fact| program.relations[fact.0.0].role != Role::Function;
    let totals = steps.iter().filter(|step| step.reason == Reason::Total);
    let summands = BTreeSet::from_iter(totals.flat_map(|total| &total.premises));
    for (at, step) in steps.iter().enumerate() {
        if matches!(step.reason, Reason::Condition | Reason::Goal | Reason::Default) {
            continue;
        }
        let (when @ (id, tick), row) = fact(case, step).ok_or(format!("not a fact: {step}"))?;
        let (relation, below) =
            (&program.relations[id], step.premises.iter().map(|&at| &steps[at]));
        let given = row[..relation.given().unwrap_or(0)].to_vec();
        let holds = match relation.given() {
            Some(_) => calls.solve(&(when, given.clone())).is_none_or(|rows| rows.contains(&row)),
            None => tables[&when].contains(&row),
        };
        // A best value may rest on one that is beaten in the end.
        if relation.mark.is_some() {
            // The beaten values of a call are forgotten.
            let mut cycle = program.relations.iter().filter(|other| other.level == relation.level);
            let is_called = cycle.any(|other| other.mark.is_some() && other.given().is_some());
            require(step.reason != Reason::Remembered || is_called, || {
                format!("unproven: {step}")
            })?;
            continue;
        }
        // An amount is no fact, and nor is a write that amounts go onto.
        require(holds || summands.contains(&at), || format!("false: {step}"))?;
        let premises: BTreeSet<_> = below
            .filter(|step| step.reason != Reason::Condition)
            .filter_map(|step| fact(case, step))
            .filter(shown)
            .collect();
        let follows = match step.reason {
            Reason::Given if step.place.is_none() => program.edits.iter().any(|edit| {
                (edit.relation, Some(edit.tick), edit.row.as_ref()) == (id, tick, Some(&row))
            }),
            Reason::Given | Reason::Rule => {
                let rule = rule_of(case, step);
                let Some((ways, _)) = calls.derive(rule, tick, &given, &Open::default()) else {
                    continue;
                };
                let width = row.len() - usize::from(rule.sign.is_some());
                let mut ways = ways.into_iter().filter(|(made, _)| {
                    relation.admit(&made[..width]).as_deref() == Some(&row[..width])
                        && made[width..] == row[width..]
                });
                rule.relation == id
                    && !rule.removes
                    && ways.any(|way| way.1.into_iter().filter(shown).eq(premises.iter().cloned()))
            }
            Reason::Unchanged => {
                (step.since.unwrap()..tick.unwrap())
                    .all(|tick| tables[&(id, Some(tick))].contains(&row))
                    && premises == [((id, step.since), row)].into()
            }
            Reason::Total => {
                let value = |&at: &usize| match &steps[at].args {
                    Some(args) => args.last().cloned(),
                    None => Some(relation.fallback().unwrap_or(0.into())),
                };
                let values: Vec<_> = step.premises.iter().filter_map(value).collect();
                let sum = aggregate("sum", values[1..].to_vec()).flatten();
                let base = relation.value_type().and_then(|kind| kind.admit(&values[0]));
                base.zip(sum).and_then(|(base, sum)| arithmetic("+", &[base, sum])).as_ref()
                    == row.last()
            }
            _ => false,
        };
        require(follows, || format!("does not follow: {step}"))?;
        case.tally.add(&format!("{:?}", step.reason), true);
        case.tally.add("call", relation.given().is_some());
    }
    Ok(())
}

#[test]
fn proofs_replay_through_state_and_calls() {
    let tally = check(120, TICKS, |case| {
        // What a lenient world drops was derived all the same, so only sound programs are asked.
        if !case.model.broken.is_empty() || case.model.ambiguous {
            return Ok(());
        }
        let mut world = case.world();
        world.settings_mut().history = TICKS as usize;
        for tick in 0..TICKS {
            case.edit_state(&mut world, tick)?;
            world.step()?;
        }
        let answers = case.model.calls.iter().map(|(call, rows)| (&call.0, rows));
        let all = case
            .model
            .tables
            .iter()
            .chain(answers)
            .filter(|(when, _)| case.program.relations[when.0].level > 0);
        let mut facts: Vec<Fact> =
            all.flat_map(|(when, rows)| rows.iter().map(|row| (*when, row.clone()))).collect();
        case.rng.shuffle(&mut facts);
        // Few facts are totals, so those of counters are asked in any case.
        let adds = |id| case.program.rules.iter().any(|it| it.relation == id && it.sign.is_some());
        let counters = facts.iter().skip(8).filter(|fact| adds(fact.0.0)).take(8);
        for wanted in Vec::from_iter(facts.iter().take(8).chain(counters)) {
            let why = world.why(goal(case, wanted))?;
            require(why.holds(), || format!("unproven: {why}"))?;
            replay(case, &why).map_err(|error| format!("{error}\n{why}"))?;
        }
        for _ in 0..4 {
            let when = pick(&mut case.rng, &Vec::from_iter(case.model.tables.keys().copied()));
            let row = generate::row(&mut case.rng, case.program, when.0);
            let why = world.why(goal(case, &(when, row.clone())))?;
            same(&format!("holds: {why}"), why.holds(), case.model.tables[&when].contains(&row))?;
        }
        same_facts(case, &mut world, Some(TICKS - 1))
    });
    tally.at_least(10, ["Rule", "Unchanged", "call"]);
    tally.at_least(3, ["Total"]);
}
