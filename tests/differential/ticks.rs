//! Random programs as games: compiled ticks against a stepped world, the bulk engine and circuits.

use crate::harness::{Case, Verdict, check_with, require, rows, same, seeds};
use crate::model::generate::{self, pick};
use crate::model::host_predicates;
use crate::model::tree::{self, LINE, Role, Row};
use fastrand::Rng;
use ludolog::game::{Backend, Explore, Game, Position, Simulate, Solve};
use ludolog::lang::{Optimisation, Program, World};
use ludolog::{Diagnostic, Error, ErrorKind, Result, Value};
use std::collections::BTreeSet;

/// The ticks at which a program states facts. Plays go on for longer.
const TICKS: u64 = 3;

fn program(rng: &mut Rng) -> tree::Program {
    if rng.u32(..3) == 0 { generate::program(rng, TICKS) } else { generate::game(rng, TICKS) }
}

/// Mostly one without the commonest of the things that no circuit can do.
fn finite_program(rng: &mut Rng) -> tree::Program {
    let beyond = ["random", "pick", "shuffle", "list:", "list by:", "mean:", "earlier call"];
    loop {
        let found = program(rng);
        let mut features = found.rules.iter().flat_map(|rule| found.features(rule));
        if !features.any(|it| beyond.contains(&&*it)) || rng.u32(..8) == 0 {
            return found;
        }
    }
}

/// A world of the game under random settings, which may have been edited and may have played, and its text.
fn world(case: &mut Case, is_hidden: bool) -> Verdict<Option<(World, String)>> {
    let added = generate::moves(&mut case.rng, case.program, is_hidden);
    let text;
    (text, case.order) = case.program.text(&mut case.rng.fork());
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
    if case.rng.u32(..3) == 0 {
        let settings = world.settings().clone();
        world = World::restore(&program, world.save())?;
        *world.settings_mut() = settings;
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

/// A line and a column.
type Place = (usize, usize);

fn place(warning: &Diagnostic) -> Option<Place> {
    warning.place().map(|(_, line, column)| (line, column))
}

/// Where arithmetic had no result.
fn blamed(warnings: &[Diagnostic]) -> impl Iterator<Item = Place> {
    warnings.iter().filter(|it| it.message().contains("has no result")).filter_map(place)
}

/// Each player's moves and then each die's outcomes with their weights, as a world's rules give them.
fn offered(world: &mut World) -> Result<Vec<(Value, Value, Option<f64>)>> {
    if world.holds("over", ())? {
        return Ok(Vec::new());
    }
    let legal = if world.is_settling() { Vec::new() } else { rows(world, "legal")? };
    let option = |row: Row| (row[0].clone(), row[1].clone(), row.get(2).and_then(Value::as_number));
    let all = legal.into_iter().chain(rows(world, "chance")?).map(option);
    Ok(all.filter(|option| option.2 != Some(0.0)).collect())
}

/// Holds all that can be read of a position to a world's tick.
fn same_tick(position: &Position, world: &mut World) -> Verdict {
    let board = position.board()?.into_iter().map(Row::from);
    same("board", Vec::from_iter(board), rows(world, "show")?)?;
    let is_over = world.holds("over", ())?;
    same("over", position.is_over(), is_over)?;
    same("settling", position.is_settling(), world.is_settling() && !is_over)?;
    let options = position.choices().iter().flat_map(|choice| {
        let weight = |at: usize| choice.weights.as_ref().map(|weights| weights[at]);
        let options = choice.options.iter().enumerate();
        options.map(move |(at, option)| (choice.who.clone(), option.clone(), weight(at)))
    });
    same("options", Vec::from_iter(options), offered(world)?)?;
    if position.game().is_hidden() {
        let told = rows(world, "sees")?.into_iter().map(|row| row[1].clone());
        same("sees", position.view("you")?.ticks.pop().unwrap().sees, told.collect())?;
    }
    let scores = rows(world, "score")?.into_iter();
    let scores = scores.map(|it| (it[0].clone(), it[1].as_number().unwrap()));
    same("scores", position.scores()?, scores.collect())
}

/// Plays that branch, each both by positions and by stepped worlds.
#[derive(Default)]
struct Plays {
    seen: Vec<(Position, World)>,
    /// Whether positions are read only at the end, so that nothing derives what a tick does not need.
    is_lazy: bool,
    /// Whether the game has lower limits than the world.
    is_tight: bool,
    warned: BTreeSet<Place>,
    has_failed: bool,
    is_cut_short: bool,
    has_lone_call: bool,
}

impl Plays {
    /// Keeps a position and a world that have played the same tick, unless they have failed alike.
    fn add(
        &mut self,
        position: Result<Position>,
        mut world: World,
        stepped: Result<()>,
    ) -> Verdict {
        let is_read = !self.is_lazy || stepped.is_err();
        let position =
            position.and_then(|it| if is_read { it.board().map(|_| it) } else { Ok(it) });
        let is_limit = |error: &Error| error.kind() == ErrorKind::Limit;
        let is_ambiguous = |error: &Error| error.to_string().contains("has two values");
        self.warned.extend(blamed(&world.take_warnings()));
        match (position, stepped) {
            (_, Err(error)) if is_limit(&error) => self.is_cut_short = true,
            (Err(error), _) if is_limit(&error) && self.is_tight => self.is_cut_short = true,
            // Of two faults in one tick, either may be the first.
            (Err(_), Err(_)) => self.has_failed = true,
            // Only one of the two orders of a body may come to such a call.
            (Err(error), Ok(())) | (Ok(_), Err(error)) if is_ambiguous(&error) => {
                (self.is_cut_short, self.has_lone_call) = (true, true)
            }
            (Ok(position), Ok(())) => {
                if is_read {
                    same_tick(&position, &mut world)?;
                }
                self.seen.push((position, world));
            }
            (found, expected) => return Err(format!("fault: {found:?}, not {expected:?}").into()),
        }
        Ok(())
    }

    fn go_on(&mut self, case: &mut Case) -> Verdict {
        // Mostly the play goes on, and now and then it goes back.
        let back = if case.rng.u32(..4) == 0 { case.rng.usize(..self.seen.len()) } else { 0 };
        let (own, world) = &self.seen[self.seen.len() - 1 - back];
        // The same follows from equal positions, so the first of them stands for all.
        let (position, mut world) =
            (&self.seen.iter().find(|it| it.0 == *own).unwrap().0, world.clone());
        case.tally.add("equal at another tick", position.tick() != own.tick());
        let choices = position.choices().iter();
        let done =
            Vec::from_iter(choices.map(|it| (it.who.clone(), pick(&mut case.rng, &it.options))));
        if done.is_empty() && !position.is_settling() {
            return Ok(());
        }
        let stepped = world.extend::<&(Value, Value)>("does", &done).and_then(|()| world.step());
        self.add(position.after(done), world, stepped.map(drop))
    }

    fn play(&mut self, case: &mut Case, game: &Game, mut first: World) -> Verdict {
        let is_fresh = first.tick().is_none();
        let stepped = if is_fresh { first.step().map(drop) } else { Ok(()) };
        self.add(game.start(), first, stepped)?;
        for _ in 0..14 {
            if !self.seen.is_empty() && !self.is_cut_short {
                self.go_on(case)?;
            }
        }
        if self.is_lazy {
            case.rng.shuffle(&mut self.seen);
            self.seen.iter_mut().try_for_each(|(position, world)| same_tick(position, world))?;
        }
        if is_fresh && !self.has_failed && !self.is_cut_short {
            // A game keeps one warning for each place, which may be that of a clash or of a slip.
            let warnings = game.take_warnings();
            let hides = |place: &Place| self.warned.contains(place);
            let found = warnings.iter().filter_map(place).filter(hides).chain(blamed(&warnings));
            let lines = |place: Place| place.0;
            let expected = BTreeSet::from_iter(self.warned.iter().copied().map(lines));
            let found = BTreeSet::from_iter(found.map(lines));
            let is_called = |&line: &usize| {
                let rule = &case.program.rules[case.rule_on(line)];
                case.program.relations[rule.relation].given().is_some()
            };
            // As with two values, only one of the two orders of a body may come to a call that warns.
            self.has_lone_call =
                found != expected && found.symmetric_difference(&expected).all(is_called);
            if !self.has_lone_call {
                same("warnings", found, expected)?;
            }
        }
        Ok(())
    }

    fn count(&mut self, case: &mut Case) -> Result<()> {
        let mut met = BTreeSet::new();
        let mut note = |what, is_met: bool| met.extend(is_met.then_some(what));
        let is_long = self.seen.len() > 10;
        note("fault", self.has_failed);
        note("warning", !self.warned.is_empty());
        note("long", is_long);
        note("lone call", self.has_lone_call);
        note("lazy", is_long && self.is_lazy);
        note("tight", is_long && self.is_tight);
        for (position, world) in &mut self.seen {
            note("settling", position.is_settling());
            note(
                "two players",
                position.choices().iter().filter(|it| it.weights.is_none()).count() > 1,
            );
            note("told", position.game().is_hidden() && !rows(world, "sees")?.is_empty());
            for relation in case.program.relations.iter().filter(|it| it.timed && it.is_listed()) {
                let name = relation.signature();
                let gone = world.vanished::<Row>(&name)?.count();
                let count = world.facts::<Row>(&name)?.count();
                note("large state", relation.role == Role::State && count > 8);
                note("many removals", relation.role == Role::State && gone > 4);
                note("many lines", relation.name == LINE && count > 4);
            }
        }
        met.into_iter().for_each(|what| case.tally.add(what, true));
        Ok(())
    }
}

#[test]
fn positions_have_the_facts_and_the_faults_of_a_stepped_world() {
    let tally = check_with(260, TICKS, program, |case| {
        let is_hidden = case.rng.u32(..5) == 0;
        let Some((first, rules)) = world(case, is_hidden)? else { return Ok(()) };
        let (is_native, manner) = (case.rng.u32(..10) == 0, case.rng.u32(..4));
        let mut plays = Plays { is_lazy: manner == 0, is_tight: manner == 1, ..Plays::default() };
        let mut limited = first.clone();
        if plays.is_tight {
            // Instructions get fuel for half as many turns and calls, and then hand their stratum over.
            let settings = limited.settings_mut();
            (settings.max_rounds, settings.max_depth) = (case.rng.u64(8..60), case.rng.u64(4..8));
        }
        let game = without(&limited, if is_native { NATIVE } else { INTERPRETED })?;
        plays.play(case, &game, first).map_err(|error| format!("{error}\nwith\n{rules}"))?;
        case.count_features();
        case.tally.add("native", is_native);
        Ok(plays.count(case)?)
    });
    tally.at_least(5, ["fault", "warning", "native", "call", "recursive call", "function", "if"]);
    tally.at_least(5, ["State", "removal", "+=", "count", "lookup", "earlier call", "built key"]);
    tally.at_least(5, ["large state", "many removals", "many lines", "settling", "told"]);
    tally.at_least(10, ["lazy", "tight", "two players", "equal at another tick"]);
    tally.at_least(100, ["long"]);
    tally.at_most(seeds(260).end / 5_000, "lone call");
}

#[test]
fn every_engine_plays_explores_and_solves_alike() {
    let tally = check_with(50, TICKS, finite_program, |case| {
        let Some((mut world, rules)) = world(case, false)? else { return Ok(()) };
        let (mut plays, mut explore, mut solve) =
            (Simulate::new(6), Explore::default(), Solve::default());
        // Many of these games never end, so a trial needs a depth.
        plays.others = pick(&mut case.rng, &["random", "rules", "search:2,depth=4"]).parse()?;
        (plays.ticks, plays.moves, explore.max_positions, solve.max_positions) = (5, true, 25, 25);
        // Events are all that a circuit shows of the facts that decide no move and no score.
        let timed = case.program.relations.iter().filter(|it| it.timed && it.is_listed());
        plays.events = timed.map(|relation| relation.signature()).collect();
        explore.ticks = case.rng.bool().then_some(2);
        // With simultaneous moves, `solve` would first follow one endless play for a long way.
        solve.ticks = rules.contains("foe").then_some(2);
        explore.goal = case.rng.bool().then(|| "waited, show(_, 0, _)".into());
        let results = |game: Game| {
            let mut simulation = game.simulate(&plays);
            let engine = simulation.as_mut().map_or("", |it| std::mem::take(&mut it.engine));
            let (explored, mut solved) = (game.explore(&explore), game.solve(&solve));
            // Depth first it counts its work, which depends on how an engine's positions hash.
            solved.iter_mut().for_each(|it| it.positions = it.positions.min(solve.max_positions));
            let texts = [format!("{simulation:?}"), format!("{explored:?}"), format!("{solved:?}")];
            (texts, simulation.ok().filter(|_| engine == "circuit"))
        };
        let expected = results(without(&world, &[Optimisation::CompiledTicks])?).0;
        // A limit is reached sooner by the slower engine.
        if expected.iter().any(|text| text.contains("units of work")) {
            return Ok(());
        }
        let agree = |what: &str, found: [String; 3], excuses: &[&str]| {
            found.iter().zip(&expected).try_for_each(|(found, expected)| {
                let holds = found == expected || excuses.iter().any(|it| found.contains(it));
                require(holds, || format!("{what}: {found}\nexpected {expected}\nwith\n{rules}"))
            })
        };
        let game = without(&world, if case.rng.u32(..8) == 0 { NATIVE } else { INTERPRETED })?;
        agree("compiled", results(game).0, &[])?;
        // With little memory, a circuit that would be slow to build is refused.
        world.settings_mut().max_memory = 4 << 20;
        let (found, played) = results(without(&world, INTERPRETED)?.with_backend(Backend::Circuit));
        agree("circuit", found, &["has no circuit", "max_memory"])?;
        if let Some(played) = played {
            case.tally.add("circuit", true);
            case.tally.add("events", !played.events.is_empty());
            case.tally.add("broken", played.violation.is_some());
        }
        Ok(())
    });
    tally.at_least(10, ["circuit", "events"]);
    tally.at_least(2, ["broken"]);
}

#[test]
fn an_event_that_the_host_gave_a_derived_relation_lasts_one_tick() -> Result<()> {
    let rules = ":- dynamic does[n]/2, alarm[n]/0.  :- state fire(room).  legal[n](you, wait).
        alarm[n] :- fire[n](_).  show[n](0, 0, bell) :- alarm[n].  legal[n](you, run) :- alarm[n].";
    let mut world = World::new(&Program::compile(rules)?);
    world.step()?;
    world.insert("alarm", ())?;
    world.step()?;
    let game = Game::new(&world)?;
    let start = game.start()?;
    assert_eq!((start.moves("you").len(), start.board()?.len()), (2, 1));
    let next = start.after([("you", "wait")])?;
    assert_eq!((next.moves("you").len(), next.board()?.len()), (1, 0));
    for backend in [Backend::Rules, Backend::Circuit] {
        assert_eq!(game.clone().with_backend(backend).explore(&Explore::default())?.positions, 2);
    }
    Ok(())
}

#[test]
fn ticks_that_a_later_call_tells_apart_are_different_positions() -> Result<()> {
    let cases = [
        ("f[0](a).  won[n] :- f[n-3](a).", "won", 3),
        ("f[2](a).  won[n] :- f[n-1](a).", "won", 3),
        ("f[n](X) :- X = a.  won[n] :- f[n-3](a).", "won", 3),
        ("f[n](X) :- X = a.", "f[n-4](a)", 4),
        ("g[1](X) := X.  f[n](X) :- g[n-2](X) = a.  won[n] :- f[n-1](a).", "won", 4),
    ];
    for (rules, goal, ticks) in cases {
        let rules =
            format!(":- dynamic does[n]/2.  :- mode f[n](+).  legal[n](you, wait).  {rules}");
        let mut explore = Explore::default();
        explore.goal = Some(goal.into());
        let found = Game::compile(&*rules)?.explore(&explore)?.goal;
        assert_eq!(found.map(|play| play.ticks.len()), Some(ticks), "{rules}");
    }
    Ok(())
}

#[test]
fn both_engines_count_the_past_that_only_an_uncalled_rule_reads() -> Result<()> {
    let game = Game::compile(
        ":- dynamic does[n]/2.  legal[n](you, Move) :- member(Move, [wait, go]).
         gone[n] :- does[n](you, go).  late[n](X) := X :- gone[n-3].",
    )?;
    for backend in [Backend::Rules, Backend::Circuit] {
        assert_eq!(game.clone().with_backend(backend).explore(&Explore::default())?.positions, 8);
    }
    Ok(())
}

#[test]
fn a_circuit_meets_arithmetic_that_guards_a_recursive_call() -> Result<()> {
    let game = Game::compile(
        ":- dynamic does[n]/2, step/1.  legal[n](you, wait).  score[n](you, 1).  over[3].
         last(A) := A :- last(A - 1) = B, step(B), member(A, [0, 1, 2]).
         over[1] :- a mod 4 = X, X > 0, !(2 < last(2)).",
    )?;
    for backend in [Backend::Rules, Backend::Circuit] {
        let found = game.clone().with_backend(backend).simulate(&Simulate::new(6))?;
        assert_eq!(found.violation.map(|it| it.play.ticks.len()), Some(1), "{backend:?}");
    }
    Ok(())
}
