//! Random programs as games: compiled ticks against a stepped world, the bulk engine and circuits.

use crate::harness::{Case, Tally, Verdict, check_with, require, rows, same};
use crate::model::generate::{self, pick};
use crate::model::host_predicates;
use crate::model::tree::{Role, Row, Term};
use ludolog::game::{Backend, Explore, Game, Player, Position, Simulate, Solve};
use ludolog::lang::{Optimisation, Program, World};
use ludolog::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeSet;

/// The ticks at which a program states facts. Plays go on for longer.
const TICKS: u64 = 3;

fn check(count: u64, property: impl Fn(&mut Case) -> Verdict) -> Tally {
    let generate = |rng: &mut fastrand::Rng| match rng.u32(..3) {
        0 => generate::program(rng, TICKS),
        _ => generate::game(rng, TICKS),
    };
    check_with(count, TICKS, generate, property)
}

/// Rules by which moves and rolls add, remove and write facts. The board shows every timed fact, and
/// some of them decide the moves, the script, the end and the scores.
fn as_a_game(case: &mut Case) -> String {
    let (program, rng) = (case.program, &mut case.rng);
    let mut text = ":- dynamic does[n]/2, show[n]/3, over[n]/0, prefer[n]/3.\n\
        legal[n](you, wait).  waited[n] :- does[n](you, wait).  score[n](you, 1) :- waited[n].\n"
        .to_owned();
    let timed = program.relations.iter().enumerate().filter(|(_, it)| it.timed && it.is_listed());
    for (id, relation) in timed {
        let args = Vec::from_iter((0..relation.arity).map(|at| format!("A{at}")));
        let (atom, fact) = (program.atom(id, "n", &args), format!("[{}]", args.join(", ")));
        text += &format!("show[n]({id}, 0, {fact}) :- {atom}.\n");
        text += &match rng.u32(..12) {
            0 | 1 => format!("legal[n](you, saw({id}, {fact})) :- {atom}.\n"),
            2 => format!("prefer[n](you, wait, K) :- K = count : {{ {atom} }}.\n"),
            3 => format!("score[n](other{id}, K) :- K = count : {{ {atom} }}.\n"),
            4 => format!("over[n] :- waited[n], waited[n-1], {atom}.\n"),
            5 => format!("show[n]({id}, 1, {fact}) :- {}.\n", program.atom(id, "n-1", &args)),
            _ => String::new(),
        };
        for number in 0..if relation.mark.is_some() { 0 } else { rng.usize(..3) } {
            let row = generate::row(rng, program, id).into_iter();
            let head = program.atom(
                id,
                "n",
                &Vec::from_iter(row.map(|it| Term::Constant(it).to_string())),
            );
            let (who, what) = (pick(rng, &["you", "you", "die"]), format!("put({id}, {number})"));
            let not = if relation.role == Role::State && rng.u32(..3) == 0 { "!" } else { "" };
            text += &format!("{not}{head} :- does[n]({who}, {what}).\n");
            text += &match who {
                "die" => {
                    format!("chance[n](die, {what}, {}).  chance[n](die, none, 2).\n", number + 1)
                }
                _ => format!("legal[n](you, {what}).\n"),
            };
        }
    }
    text
}

/// A world of the game under random settings, which may have been edited and may have played, and its text.
fn world(case: &mut Case) -> Verdict<Option<(World, String)>> {
    let added = as_a_game(case);
    let text = case.program.text(&mut case.rng).0;
    let builder = Program::builder().source(&*text).source(&*added);
    let program = match builder.predicates(host_predicates()).compile() {
        Err(error) if error.to_string().contains("this gives only") => return Ok(None),
        other => other?,
    };
    let mut world = World::new(&program);
    let settings = world.settings_mut();
    (settings.seed, settings.max_work) = (case.rng.u64(..4), 3_000_000);
    (settings.lenient, settings.strict) = (case.rng.u32(..4) > 0, case.rng.u32(..4) == 0);
    case.edit_state(&mut world, 0)?;
    for _ in 0..pick(&mut case.rng, &[0, 0, 0, 1, 3]) {
        let mut next = world.clone();
        for (id, relation) in case.program.relations.iter().enumerate() {
            if relation.timed && relation.is_listed() && case.rng.u32(..3) == 0 {
                let row = generate::row(&mut case.rng, case.program, id);
                _ = next.insert(&relation.signature(), &row);
            }
        }
        if next.step().is_ok() {
            world = next;
        }
    }
    Ok(Some((world, text + &added)))
}

fn without(world: &World, disabled: &[Optimisation]) -> Result<Game> {
    let mut world = world.clone();
    world.settings_mut().disabled = disabled.to_vec();
    Ok(Game::new(&world)?.with_backend(Backend::Rules))
}

/// Machine code is made at once without the first, and never without the second.
const NATIVE: &[Optimisation] = &[Optimisation::SmallJobsInline];
const INTERPRETED: &[Optimisation] = &[Optimisation::MachineCode];

/// The lines of the rules that met arithmetic without a result.
fn blamed(warnings: Vec<Diagnostic>) -> impl Iterator<Item = usize> {
    let failures = warnings.into_iter().filter(|it| it.message().contains("has no result"));
    failures.map(|warning| warning.place().unwrap().1)
}

/// Holds a position to a world's tick, and gives both unless they have failed alike.
fn same_tick(
    position: Result<Position>,
    mut world: World,
    stepped: Result<()>,
) -> Verdict<Option<(Position, World)>> {
    let position = position.and_then(|position| Ok((position.board()?, position)));
    let (board, position) = match (position, stepped) {
        (Ok(found), Ok(())) => found,
        (found, expected) => {
            let [found, expected] = [found.err(), expected.err()];
            // Of two faults in one tick, either may be the first.
            require(found.is_some() && expected.is_some(), || {
                format!("fault: {found:?}, not {expected:?}")
            })?;
            return Ok(None);
        }
    };
    same("board", Vec::from_iter(board.into_iter().map(Row::from)), rows(&mut world, "show")?)?;
    same("over", position.is_over(), world.holds("over", ())?)?;
    let moves = rows(&mut world, "legal")?.into_iter().map(|row| row[1].clone());
    same("moves", position.moves("you").to_vec(), moves.filter(|_| !position.is_over()).collect())?;
    let scores = rows(&mut world, "score")?
        .into_iter()
        .map(|it| (it[0].clone(), it[1].as_number().unwrap()));
    same("scores", position.scores()?, scores.collect())?;
    Ok(Some((position, world)))
}

#[test]
fn positions_have_the_facts_and_the_faults_of_a_stepped_world() {
    let tally = check(300, |case| {
        let Some((mut first, rules)) = world(case)? else { return Ok(()) };
        let is_native = case.rng.u32(..10) == 0;
        let game = without(&first, if is_native { NATIVE } else { INTERPRETED })?;
        let is_fresh = first.tick().is_none();
        let (mut expected, mut seen, mut failed) = (BTreeSet::new(), Vec::new(), false);
        let mut tick =
            |position, mut world: World, stepped: Result<()>, seen: &mut Vec<_>| -> Verdict {
                if stepped.as_ref().is_err_and(|error: &Error| error.kind() == ErrorKind::Limit) {
                    failed = true;
                    return Ok(());
                }
                expected.extend(blamed(world.take_warnings()));
                let found = same_tick(position, world, stepped)
                    .map_err(|it| format!("{it}\nwith\n{rules}"))?;
                failed |= found.is_none();
                seen.extend(found);
                Ok(())
            };
        let stepped = if is_fresh { first.step().map(drop) } else { Ok(()) };
        tick(game.start(), first, stepped, &mut seen)?;
        for _ in 0..if seen.is_empty() { 0 } else { 14 } {
            // Mostly the play goes on, and now and then it goes back.
            let back = if case.rng.u32(..4) == 0 { case.rng.usize(..seen.len()) } else { 0 };
            let (position, mut world) = seen[seen.len() - 1 - back].clone();
            let choices = position.choices().iter();
            let done = Vec::from_iter(
                choices.map(|it| (it.who.clone(), pick(&mut case.rng, &it.options))),
            );
            if !done.is_empty() {
                let stepped =
                    world.extend::<&(Value, Value)>("does", &done).and_then(|()| world.step());
                tick(position.after(done), world, stepped.map(drop), &mut seen)?;
            }
        }
        if is_fresh && !failed {
            same("warnings", blamed(game.take_warnings()).collect(), expected.clone())?;
        }
        case.count_features();
        for (what, met) in
            [("fault", failed), ("warning", !expected.is_empty()), ("native", is_native)]
        {
            case.tally.add(what, met);
        }
        case.tally.add("long", seen.len() > 10);
        Ok(())
    });
    tally.at_least(5, ["fault", "warning", "native", "call", "recursive call", "function", "if"]);
    tally.at_least(5, ["State", "removal", "+=", "count", "lookup", "earlier call"]);
    tally.at_least(100, ["long"]);
}

#[test]
fn every_engine_plays_explores_and_solves_alike() {
    let tally = check(60, |case| {
        let Some((world, rules)) = world(case)? else { return Ok(()) };
        let (mut plays, mut explore, mut solve) =
            (Simulate::new(6), Explore::default(), Solve::default());
        plays.others = pick(&mut case.rng, &[Player::Random, Player::Rules, Player::Search(2)]);
        (plays.ticks, plays.moves, explore.max_positions, solve.max_positions) = (5, true, 25, 25);
        explore.ticks = case.rng.bool().then_some(2);
        explore.goal = case.rng.bool().then(|| "waited, show(_, 0, _)".into());
        let results = |game: &Game| -> Result<_> {
            let mut simulation = game.simulate(&plays)?;
            let engine = std::mem::take(&mut simulation.engine);
            let is_broken = simulation.violation.is_some();
            Ok((
                format!("{simulation:?}\n{:?}\n{:?}", game.explore(&explore), game.solve(&solve)),
                engine,
                is_broken,
            ))
        };
        let text = |game: &Game| results(game).map_or_else(|error| error.to_string(), |it| it.0);
        let expected = text(&without(&world, &[Optimisation::CompiledTicks])?);
        // A limit is reached sooner by the slower engine.
        if expected.contains("units of work") {
            return Ok(());
        }
        let game = without(&world, if case.rng.u32(..8) == 0 { NATIVE } else { INTERPRETED })?;
        let found = text(&game);
        require(found == expected, || {
            format!("compiled: {found}\nexpected {expected}\nwith\n{rules}")
        })?;
        if let Ok((found, engine, is_broken)) = results(&game.with_backend(Backend::Circuit)) {
            let is_same = found == expected || found.contains("has no circuit");
            require(is_same, || format!("circuit: {found}\nexpected {expected}\nwith\n{rules}"))?;
            case.tally.add("circuit", engine == "circuit");
            case.tally.add("broken", is_broken);
        }
        Ok(())
    });
    tally.at_least(2, ["circuit", "broken"]);
}
