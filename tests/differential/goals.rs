//! Goals with constants, for which the engine derives only a part of each relation.

use crate::harness::{Case, Verdict, check, check_with, same};
use crate::model::generate::{self, pick};
use crate::model::naive::derive;
use crate::model::tree::{Literal, Program, Relation, Row, Rule, Term, Variable};
use fastrand::Rng;
use ludolog::lang::{self, Optimisation, World};
use ludolog::{Result, Value};
use std::collections::BTreeSet;

/// Asks a goal, which is a rule whose head lists the goal's variables.
pub fn same_answers(case: &mut Case, world: &mut World, goal: &Rule, tick: Option<u64>) -> Verdict {
    let text = case.program.body(&goal.body, &mut case.rng);
    let Some((found, _)) = derive(case.program, &case.model.tables, goal, tick) else {
        return Ok(());
    };
    let answers =
        world.query::<Row>(&*text).map_err(|error| format!("refused: {text}: {error}"))?;
    let column = |name: &String| goal.args.iter().position(|arg| arg.to_string() == *name).unwrap();
    let columns: Vec<_> = answers.variables().iter().map(column).collect();
    same("columns", columns.len(), goal.args.len())?;
    let arrange = |row: Row| columns.iter().map(|&at| row[at].clone()).collect();
    let expected: BTreeSet<Row> = found.into_iter().map(|(row, _)| arrange(row)).collect();
    let mut answers: Vec<_> = answers.collect::<Result<_>>()?;
    // A lone host predicate keeps its own order.
    if text.starts_with("tag") || text.starts_with("divisor") {
        answers.sort();
    }
    case.tally.add("answered", !expected.is_empty());
    same(&format!("answers: {text}"), answers, expected.into_iter().collect())
}

/// A world to which the program's facts are given by the host instead.
fn with_inserted_facts(case: &mut Case) -> Result<World> {
    let mut world = case.world();
    for (id, relation) in case.program.relations.iter().enumerate() {
        let facts = case.program.rules.iter().filter(|rule| rule.relation == id);
        world.clear(&relation.signature())?;
        world.extend(&relation.signature(), facts.filter_map(Rule::row))?;
    }
    Ok(world)
}

#[test]
fn random_goals_agree() {
    let tally = check(200, 0, |case| {
        let mut world = case.world();
        for _ in 0..4 {
            let goal = generate::goal(&mut case.rng, case.program);
            same_answers(case, &mut world, &goal, None)?;
        }
        let unfounded = |rule: &usize| !case.model.warned.contains_key(rule);
        let mut warnings = world.take_warnings();
        // Those on the first line are about the goals themselves.
        warnings.retain(|warning| warning.place().is_some_and(|place| place.1 > 1));
        same("warnings", case.blamed(&warnings).into_iter().find(unfounded), None)
    });
    tally.at_least(200, ["answered"]);
}

fn variable(number: usize) -> Term {
    Term::Variable(Variable { depth: 0, number, anonymous: false })
}

/// Rules in the shapes that can be factored, and near misses of them.
fn recursion(rng: &mut Rng) -> Program {
    let arity = pick(rng, &[2, 2, 3]);
    let shapes = [("e", 2, 0), ("f", 1, 0), ("g", arity, 0), ("p", arity, 1), ("q", arity, 2)];
    let relation = |(name, arity, level)| Relation { name, arity, level, ..Relation::default() };
    let (relations, domain) = (shapes.map(relation).to_vec(), (0..4).map(Value::Int).collect());
    let mut program = Program { relations, domain, ..Program::default() };
    for (id, most) in [7, 4, 5, 3, 2].into_iter().enumerate() {
        for _ in 0..rng.usize(most / 2..most) {
            program.rules.push(Rule::fact(id, None, generate::row(rng, &program, id)));
        }
    }
    let atom = |relation, args| Literal::Atom { relation, lag: 0, args };
    let rule = |relation, args, body| Rule { relation, args, body, ..Rule::default() };
    let head: Vec<_> = (0..arity).map(variable).collect();
    let with = |column: usize, term: &Term| {
        let mut args = head.clone();
        args[column] = term.clone();
        args
    };
    program.rules.push(rule(3, head.clone(), vec![atom(2, head.clone())]));
    for relation in [3, 3, 4, 3].into_iter().take(rng.usize(1..5)) {
        let (column, other, middle) = (rng.usize(..arity), rng.usize(..arity), variable(arity));
        let mut body = vec![atom(3, with(column, &middle))];
        body.push(match rng.u32(..4) {
            0 if other != column => atom(pick(rng, &[3, relation]), with(other, &middle)),
            1 => atom(0, vec![head[column].clone(), middle]),
            _ => atom(0, vec![middle, head[column].clone()]),
        });
        let (any, constant) = (variable(rng.usize(..=arity)), Term::Constant(rng.i64(0..4).into()));
        match rng.u32(..12) {
            0 => body.push(atom(1, vec![any])),
            1 => body.push(Literal::Not(atom(1, vec![any]).into())),
            2 => body.push(Literal::Compare("!=", any, head[other].clone())),
            3 => body.push(Literal::Equal(any, constant)),
            4 => body.push(atom(3, with(other, &constant))),
            5 => body.push(atom(3, head.iter().rev().cloned().collect())),
            6 => body.push(atom(3, with(other, &any))),
            _ => {}
        }
        let args = if rng.u32(..8) == 0 { with(other, &head[0]) } else { head.clone() };
        program.rules.push(rule(relation, args, body));
    }
    program
}

#[test]
fn bound_goals_on_every_shape_of_recursion_agree() {
    let tally = check_with(150, 0, recursion, |case| {
        let mut world = with_inserted_facts(case)?;
        let arity = case.program.relations[3].arity;
        for given in 1..1 << arity {
            let relation = pick(&mut case.rng, &[3, 3, 4]);
            let arg = |at: usize| match given >> at & 1 {
                1 => Term::Constant(case.rng.i64(0..4).into()),
                _ => variable(at),
            };
            let args: Vec<_> = (0..arity).map(arg).collect();
            let open = args.iter().flat_map(Term::variables).map(Term::Variable).collect();
            let body = vec![Literal::Atom { relation, lag: 0, args }];
            let goal = Rule { relation, args: open, body, ..Rule::default() };
            same_answers(case, &mut world, &goal, None)?;
        }
        Ok(())
    });
    tally.at_least(200, ["answered"]);
}

#[test]
fn goals_that_whole_relations_restrict_agree() {
    let tally = check_with(200, 0, recursion, |case| {
        let mut world = with_inserted_facts(case)?;
        let head: Vec<_> = (0..case.program.relations[3].arity).map(variable).collect();
        let atom =
            |relation, args: &[Term]| Literal::Atom { relation, lag: 0, args: args.to_vec() };
        // Under `strict` only the wide rewriting is made, and here it goes first.
        world.settings_mut().strict = true;
        world.settings_mut().disabled = vec![Optimisation::SmallJobsInline];
        for shape in 0..5 {
            let read = atom(pick(&mut case.rng, &[3, 3, 4]), &head);
            let [a, b] = [(); 2].map(|()| pick(&mut case.rng, &head));
            let body = match shape {
                0 => vec![atom(1, &[a]), read],
                1 => vec![atom(1, &[a]), read, atom(1, &[b])],
                2 => vec![read, atom(0, &[a, b])],
                3 => vec![atom(2, &head), read],
                _ => vec![atom(2, &head), Literal::Not(read.into())],
            };
            let goal = Rule { relation: 3, args: head.clone(), body, ..Rule::default() };
            let mut world = world.clone();
            same_answers(case, &mut world, &goal, None)?;
            // What was restricted is still to be derived.
            let before = world.work();
            world.facts::<Row>(&case.program.relations[3].signature())?;
            case.tally.add("restricted", world.work() > before);
        }
        Ok(())
    });
    tally.at_least(300, ["answered", "restricted"]);
}

#[test]
fn a_bound_goal_costs_what_it_reaches() {
    let steps = ["reach(A, B), link(B, C)", "link(A, B), reach(B, C)", "reach(A, B), reach(B, C)"];
    let goals = [
        ("reach(0, X)", 1_000),
        ("reach(X, 1000)", 1_000),
        ("reach(0, 1000)", 1),
        ("reach(1000, 0)", 0),
        ("X = 0, reach(X, Y)", 1_000),
        ("reach(0, X), reach(X, 1000)", 999),
        ("from_start(1000)", 1),
        ("member(X, [990, 995]), reach(X, Y)", 15),
        ("reach(0, X), !reach(500, X)", 500),
        ("N = count : { reach(0, _) }, N == 1000", 1),
    ];
    for step in steps {
        let rules = format!(
            "reach(A, B) :- link(A, B). reach(A, C) :- {step}. from_start(X) :- reach(0, X)."
        );
        let mut linked = World::new(&lang::Program::compile(rules).unwrap());
        // The closure has half a million facts.
        linked.extend("link", (0..1_000).map(|at| (at, at + 1))).unwrap();
        linked.settings_mut().max_facts = 10_000;
        for (goal, count) in goals {
            let found = linked.clone().query::<Row>(goal).map(|answers| answers.len());
            assert_eq!(found.map_err(|error| error.to_string()), Ok(count), "{goal} with {step}");
        }
        assert_eq!(linked.evaluate().unwrap_err().kind(), ludolog::ErrorKind::Limit);
    }
}

#[test]
fn a_recursive_atom_guards_arithmetic_for_a_goal_too() -> Result<()> {
    let rules = "step(1, a).  step(1, 0).  s(X, max(2, Y)) :- step(_, Y), s(X, Y).";
    for (facts, answers, warnings) in [("s(7, 0).", 1, 0), ("s(7, a).", 0, 1)] {
        let mut world = World::new(&lang::Program::compile(format!("{rules} {facts}"))?);
        assert_eq!(world.query::<Row>("s(X, 2)")?.count(), answers, "{facts}");
        assert_eq!(world.take_warnings().len(), warnings, "{facts}");
    }
    Ok(())
}

#[test]
fn a_recursive_call_guards_arithmetic_in_a_later_group() -> Result<()> {
    let rules = ":- mode down(+, -).  down(N, N) :- N > 0.  down(N, M) :- N > 0, down(N - 1, M).
        q(0).  q(2).  q(3).  wanted(0, 1).  wanted(2, 0).  wanted(3, 1).";
    let cases = [
        ("down(3, A), S = sum 6 // (A - 1) : { q(_) }", Some("`6 // 0`")),
        ("down(3, A), !(q(X), X // (A - 1) > 9), S = 0", Some("`0 // 0`")),
        ("down(3, A), S = sum 6 // (A * (A - 2)) : { q(A) }, wanted(A, W), W > 0", None),
    ];
    for (body, failure) in cases {
        let program = lang::Program::compile(format!("{rules} p(A, S) :- {body}."))?;
        let mut world = World::new(&program);
        world.evaluate()?;
        let warnings = world.take_warnings();
        let found = warnings.iter().filter_map(|it| it.message().split_once(" has no result"));
        assert_eq!(Vec::from_iter(found.map(|it| it.0)), Vec::from_iter(failure), "{body}");
    }
    Ok(())
}
