//! Games as users write them, beside straight Rust, a stepped world and OpenSpiel.
//! `docs/performance.md` gives the method.

mod cases;
#[path = "../common/mod.rs"]
mod common;
mod deck;
mod measure;
mod world;

use cases::{ALL, BACKGAMMON, Case, DECK, HEARTS, PIG, TILES, file};
use common::{Options, best_wall, figure, or_missing, peer, table};
use ludolog::game::{Backend, Game, Simulation};
use ludolog::lang::{Optimisation, Program, Settings, World};
use ludolog::{Result, Source, Value};
use measure::{Run, Sample, timed};
use std::process::Command;
use world::by_world;

fn main() -> Result<()> {
    let options = Options::from_args();
    // About how many seconds a run takes.
    let goal = if options.small { 0.01 } else { 1.0 };
    let mut tables = Vec::new();
    if options.wants("straight") {
        tables.push(straight(goal)?);
    }
    // A game's name asks for its row alone.
    let cases =
        Vec::from_iter(ALL.iter().filter(|it| options.wants(&format!("games/{}", it.name))));
    if !cases.is_empty() {
        tables.push(games(&cases, goal)?);
    }
    for (name, case) in
        [("spiel", spiel as fn(_) -> _), ("positions", positions), ("threads", threads)]
    {
        if options.wants(name) {
            tables.push(case(goal)?);
        }
    }
    options.publish("plays", &tables.join("\n"));
    Ok(())
}

fn simulate(case: &Case, backend: Backend, goal: f64) -> Result<Run<Simulation>> {
    timed(goal, |plays| case.simulate(plays, backend, |_| {}))
}

/// The deck builder beside the same ticks in Rust.
fn straight(goal: f64) -> Result<String> {
    let ours = simulate(&DECK, Backend::Rules, 2.0 * goal)?;
    let rust = timed(goal, |plays| Ok(deck::play(plays)))?;
    let row = |name: &str, plays: u64, speed: f64, wins: u64, length: f64| {
        let share = wins as f64 / plays as f64;
        // The known figures are rounded, so they count as those of few plays.
        let known = |mean, spread| Sample { count: 100_000, mean, spread };
        Sample::new(plays, share).assert_agrees(known(0.743, 0.44), name);
        Sample::new(plays, length).assert_agrees(known(239.0, 52.0), name);
        let figures = [speed, 1e9 / (speed * length), rust.plays_a_second() / speed];
        let figures = figures.into_iter().chain([100.0 * share, length]).map(figure);
        [name.to_owned()].into_iter().chain(figures).collect()
    };
    let wins = ours.found.player("first").expect("it has a seat").wins;
    let (rust_wins, ticks) = rust.found;
    let rust_length = ticks as f64 / rust.plays as f64;
    let rows = [
        row("Rules", ours.plays, ours.plays_a_second(), wins, Sample::lengths(&ours.found).mean),
        row("Straight Rust", rust.plays, rust.plays_a_second(), rust_wins, rust_length),
    ];
    let heads = [
        "The deck builder",
        "Plays a second",
        "ns a tick",
        "Time over Rust's",
        "First seat wins, %",
        "Ticks a play",
    ];
    Ok(table(&heads, &rows))
}

/// Each game with and without machine code, beside a stepped world.
fn games(cases: &[&Case], goal: f64) -> Result<String> {
    let mut rows = Vec::new();
    for case in cases {
        let ours = simulate(case, Backend::Rules, goal)?;
        let lengths = Sample::lengths(&ours.found);
        let disable = |settings: &mut Settings| settings.disabled.push(Optimisation::MachineCode);
        let portable = timed(goal / 2.0, |plays| case.simulate(plays, Backend::Rules, disable))?;
        let world = timed(goal / 2.0, |plays| by_world(&case.game(|_| {})?, plays, case.players))?;
        let world_lengths = Sample::of(world.found.lengths.iter().map(|&length| (length, 1)));

        // A length leaves out cascades. The world's plays say how many ticks those add.
        let counted = world_lengths.mean * world.plays as f64;
        let stretch = 1.0 + world.found.cascades as f64 / counted;
        let tick = |seconds: f64, sample: Sample| {
            lengths.assert_agrees(sample, case.name);
            1e9 * seconds / (sample.count as f64 * sample.mean * stretch)
        };
        let ours = tick(ours.seconds, lengths);
        rows.push(vec![
            format!("`{}`", case.name),
            figure(lengths.mean * stretch),
            figure(ours),
            figure(tick(portable.seconds, Sample::lengths(&portable.found))),
            figure(tick(world.seconds, world_lengths) / ours),
        ]);
    }
    let heads =
        ["Game", "Ticks a play", "ns a tick", "Without machine code", "Speed over a world's"];
    Ok(table(&heads, &rows))
}

/// Our game, its first player, OpenSpiel's game, and whether a roll takes a tick of its own.
const SPIEL: [(Case, &str, &str, bool); 4] = [
    (PIG, "first", "pig(winscore=100)", false),
    (TILES, "you", "2048", true),
    (HEARTS, "north", "hearts", true),
    (BACKGAMMON, "first", "backgammon", true),
];

/// OpenSpiel's plays a second, its first player's results, and its lengths in our ticks.
fn by_spiel(name: &str, rolls_count: bool, goal: f64) -> Option<(f64, Sample, Sample)> {
    let command = |plays: u64| {
        let mut command = Command::new("python3");
        command.arg(file("../circuits/spiel.py")).args([name, &plays.to_string()]);
        command
    };
    let count = 50 + (1_450.0 * goal) as u64;
    let figures: [f64; 6] = peer(command(count).arg("--figures"))?;
    let sample = |at: usize| Sample { count, mean: figures[at], spread: figures[at + 1] };
    let [first, _] = peer(&mut command(100))?;
    let plays = (100.0 * goal / first).ceil();
    let [seconds, _] = peer(&mut command(plays as u64))?;
    Some((plays / seconds, sample(0), sample(if rolls_count { 4 } else { 2 })))
}

fn spiel(goal: f64) -> Result<String> {
    let (mut rows, mut products) = (Vec::new(), [Some(1.0); 2]);
    for (case, first, name, rolls_count) in &SPIEL {
        let theirs = by_spiel(name, *rolls_count, goal);
        let runs = [simulate(case, Backend::Auto, goal)?, simulate(case, Backend::Rules, goal)?];
        let samples = runs.each_ref().map(|run| {
            let score = run.found.player(*first).and_then(|first| first.score).expect("it scores");
            [Sample::new(run.plays, score.mean), Sample::lengths(&run.found)]
        });
        let mut row = vec![format!("`{}`", case.name), or_missing(theirs.map(|theirs| theirs.0))];
        for (run, product) in runs.iter().zip(&mut products) {
            let ratio = theirs.map(|(speed, ..)| run.plays_a_second() / speed);
            *product = product.zip(ratio).map(|(product, ratio)| product * ratio);
            row.extend([figure(run.plays_a_second()), or_missing(ratio)]);
        }
        if let Some((_, results, lengths)) = theirs {
            for ours in samples {
                ours[0].assert_agrees(results, name);
                ours[1].assert_agrees(lengths, name);
            }
        }
        rows.push(row);
    }
    let [auto, rules] = products.map(|all| or_missing(all.map(|all: f64| all.powf(0.25))));
    rows.push(["Geometric mean", "", "", &auto, "", &rules].map(String::from).into());
    let heads = ["Random plays a second", "OpenSpiel", "`auto`", "Ratio", "`rules`", "Ratio"];
    Ok(table(&heads, &rows))
}

/// Random plays of Connect Four that leave each moment as it was. Both ways make the same moves.
fn positions(goal: f64) -> Result<String> {
    let source = || Source::read(file("../circuits/connect4.dl"));
    let seats = ["first", "second"].map(Value::from);
    let by_positions = |plays: u64| -> Result<u64> {
        let (start, mut rng) = (Game::compile(source()?)?.start()?, fastrand::Rng::with_seed(1));
        let mut ticks = 0;
        for _ in 0..plays {
            let (mut position, mut turns) = (start.clone(), seats.iter().cycle());
            while let Some(who) = turns.next().filter(|_| !position.is_over()) {
                let moves = position.moves(who.clone());
                let chosen = moves[rng.usize(..moves.len())].clone();
                position = position.after([(who.clone(), chosen)])?;
                ticks += 1;
            }
        }
        Ok(ticks)
    };
    let by_clones = |plays: u64| -> Result<u64> {
        let mut start = World::new(&Program::compile(source()?)?);
        start.settings_mut().threads = 1;
        start.step()?;
        let (mut rng, mut ticks) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..plays {
            let mut world = start.clone();
            while !world.holds("over", ())? {
                let legal: Vec<(Value, Value)> = world.facts("legal")?.into_vec()?;
                let mut next = world.clone();
                next.insert("does", &legal[rng.usize(..legal.len())])?;
                next.step()?;
                (world, ticks) = (next, ticks + 1);
            }
        }
        Ok(ticks)
    };
    let (ours, world) = (timed(goal, by_positions)?, timed(goal, by_clones)?);
    assert_eq!(by_positions(world.plays)?, world.found);
    let [ours, world] = [ours, world].map(|run| 1e9 * run.seconds / run.found as f64);
    let row = |name: &str, time: f64| vec![name.into(), figure(time), figure(world / time)];
    let rows =
        [row("`Position::after` with `moves`", ours), row("A `World`, cloned and stepped", world)];
    Ok(table(&["Connect Four", "ns a move", "Speed over the world's"], &rows))
}

fn threads(goal: f64) -> Result<String> {
    let plays = simulate(&DECK, Backend::Rules, 2.0 * goal)?.plays;
    let run = |threads| {
        let play = || DECK.simulate(plays, Backend::Rules, |settings| settings.threads = threads);
        let (seconds, found) = best_wall(1, play);
        found.map(|found| (seconds, found.players))
    };
    // The two take turns, so that a busy moment spoils one round and not one side.
    let round = |_| {
        let ((one, alone), (two, together)) = (run(1)?, run(2)?);
        assert_eq!(alone, together);
        Ok(one / two)
    };
    let mut ratios = (0..3).map(round).collect::<Result<Vec<_>>>()?;
    ratios.sort_by(f64::total_cmp);
    let mut row = vec!["Speed of two threads over one".to_owned()];
    row.extend([1, 0, 2].map(|at| figure(ratios[at])));
    Ok(table(&["The deck builder", "Median", "Least", "Most"], &[row]))
}
