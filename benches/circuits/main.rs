//! Circuits beside OpenSpiel and SWI-Prolog. `docs/performance.md` gives the method.
//!
//! With `GDL` set to a folder, it also surveys the games there.

#[path = "../common/mod.rs"]
mod common;

use common::{Options, best_cpu, best_wall, figure, or_missing, peer, table};
use ludolog::game::{Backend, Explore, Game, Simulate, Simulation};
use ludolog::lang::{Program, World};
use ludolog::{Result, Source};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Our file and plays, and OpenSpiel's game and plays.
const GAMES: [(&str, u64, &str, u64); 4] = [
    ("tictactoe.dl", 40_000_000, "tic_tac_toe", 1_000_000),
    ("connect4.dl", 10_000_000, "connect_four(columns=8,rows=6)", 120_000),
    ("breakthrough.dl", 1_000_000, "breakthrough", 25_000),
    ("othello.dl", 600_000, "othello", 5_000),
];

fn main() -> Result<()> {
    let options = Options::from_args();
    let mut tables = Vec::new();
    for (name, case) in [("plays", plays as fn(&_) -> _), ("ratios", ratios), ("explore", explore)]
    {
        tables.extend(options.wants(name).then(|| case(&options)).transpose()?);
    }
    options.publish("circuits", &tables.join("\n"));
    if let Some(folder) = std::env::var_os("GDL").filter(|_| options.wants("survey")) {
        options.publish("circuits-survey", &survey(Path::new(&folder))?);
    }
    Ok(())
}

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/circuits").join(name)
}

fn game(source: Source, threads: usize) -> Result<Game> {
    let mut world = World::new(&Program::compile(source)?);
    world.settings_mut().threads = threads;
    Ok(Game::new(&world)?.with_backend(Backend::Circuit))
}

/// Everything from reading the rules on.
fn simulate(path: &Path, plays: u64, threads: usize) -> Result<Simulation> {
    game(Source::read(path)?, threads)?.simulate(&Simulate::new(plays))?.finished()
}

fn plays(options: &Options) -> Result<String> {
    let (scale, runs) = if options.small { (200, 1) } else { (1, 2) };
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for (name, plays, other, other_plays) in GAMES {
        let (plays, other_plays) = (plays / scale, other_plays / scale);
        let (time, found) = best_cpu(runs, || simulate(&file(name), plays, 1));
        let found = found?;
        assert_eq!((found.engine, found.unfinished), ("circuit", 0));
        let mean = found.player("first").and_then(|first| first.score).expect("it scores").mean;
        let mut command = Command::new("python3");
        command.arg(file("spiel.py")).args([other, &other_plays.to_string()]);
        let theirs =
            (0..runs).filter_map(|_| peer(&mut command)).min_by(|[a, _], [b, _]| a.total_cmp(b));
        if let Some([_, other]) = theirs {
            // A result is from -1 to 1, so this is at least four standard errors.
            assert!(
                (mean - other).abs() < 4.2 / (other_plays as f64).sqrt(),
                "{name}: {mean} and {other}"
            );
        }
        let (ours, speed) =
            (plays as f64 / time, theirs.map(|[time, _]| other_plays as f64 / time));
        ratios.push(speed.map(|speed| ours / speed));
        let means =
            theirs.map_or(format!("{mean:.3}"), |[_, other]| format!("{mean:.3} and {other:.3}"));
        rows.push(vec![
            format!("`{name}`"),
            figure(ours),
            or_missing(speed),
            or_missing(speed.map(|s| ours / s)),
            means,
        ]);
    }
    let mean = ratios.into_iter().product::<Option<f64>>().map(|all| all.powf(0.25));
    rows.push(vec![
        "Geometric mean".into(),
        String::new(),
        String::new(),
        or_missing(mean),
        String::new(),
    ]);
    Ok(table(&["Random plays a second", "Circuit", "OpenSpiel", "Ratio", "Mean results"], &rows))
}

fn ratios(options: &Options) -> Result<String> {
    let (plays, rounds) = if options.small { (70_000, 1) } else { (12_000_000, 7) };
    let run = |name, threads| {
        let play = || simulate(&file(name), plays, threads).expect("the game is sound");
        let (elapsed, (processor, found)) = best_wall(1, || best_cpu(1, play));
        (elapsed, processor, found)
    };
    // The three take turns, so that a busy moment spoils one round and not one side.
    let round = |_| {
        let (_, gdl, theirs) = run("connect4.kif", 1);
        let (one, own, ours) = run("connect4.dl", 1);
        let (two, _, both) = run("connect4.dl", 2);
        assert_eq!(ours.length, theirs.length, "the same names and moves make the same plays");
        assert_eq!(ours.players, both.players);
        (own / gdl, one / two)
    };
    let (languages, threads): (Vec<_>, Vec<_>) = (0..rounds).map(round).unzip();
    let row = |what: &str, mut ratios: Vec<f64>| {
        ratios.sort_by(f64::total_cmp);
        let figures = [rounds / 2, 0, rounds - 1].map(|at| figure(ratios[at]));
        [what.to_owned()].into_iter().chain(figures).collect()
    };
    let rows = [
        row("Time in our language over time in GDL", languages),
        row("Speed of two threads over one", threads),
    ];
    Ok(table(&["Connect Four", "Median", "Least", "Most"], &rows))
}

fn explore(options: &Options) -> Result<String> {
    let (width, known) = if options.small { (3, 360) } else { (5, 1_814_400) };
    let text = std::fs::read_to_string(file("sliding.dl"))?
        .replace("width(5)", &format!("width({width})"));
    let (time, found) = best_cpu(3, || game(text.as_str().into(), 1)?.explore(&Explore::default()));
    let found = found?;
    assert_eq!((found.positions, found.complete), (known, true));
    let theirs =
        peer(Command::new("swipl").arg("-O").arg(file("sliding.pl")).arg(width.to_string()));
    let theirs = theirs.map(|[positions, depth, seconds]| {
        assert_eq!([positions, depth], [known, found.depth].map(|count| count as f64));
        seconds
    });
    let row = vec![
        format!("{known} positions of sliding tiles"),
        figure(time),
        or_missing(theirs),
        or_missing(theirs.map(|theirs| theirs / time)),
    ];
    Ok(table(&["Seconds to explore", "Circuit", "SWI-Prolog", "Ratio"], &[row]))
}

/// How many of a folder's games have a circuit, and their speeds in runs of half a second or more.
fn survey(folder: &Path) -> Result<String> {
    let mut paths =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "kif"));
    paths.sort();
    let (mut speeds, mut slowest_refusal) = (Vec::new(), 0.0_f64);
    for path in &paths {
        let mut plays = 1_024;
        loop {
            match best_cpu(1, || simulate(path, plays, 1)) {
                (time, Ok(_)) if time < 0.5 => {
                    plays = (plays as f64 * (0.8 / time).min(50.0)) as u64
                }
                (time, Ok(found)) if found.engine == "circuit" => {
                    break speeds.push(plays as f64 / time);
                }
                (time, outcome) => {
                    let why = outcome.err().map_or("the rules played".into(), |e| e.to_string());
                    eprintln!("{}: {why}", path.display());
                    // Other errors are limits that the rule engine reaches too.
                    if why.contains("has no circuit") {
                        slowest_refusal = slowest_refusal.max(time);
                    }
                    break;
                }
            }
        }
    }
    speeds.sort_by(f64::total_cmp);
    let part = |share: f64| {
        or_missing(speeds.get((share * (speeds.len() as f64 - 1.0)).round() as usize).copied())
    };
    let mut row = vec![format!("{} of {}", speeds.len(), paths.len()), figure(slowest_refusal)];
    row.extend([0.0, 0.25, 0.5, 0.75, 1.0].map(part));
    let heads = [
        "Games with a circuit",
        "Longest refusal, s",
        "Plays a second: least",
        "Lower quartile",
        "Median",
        "Upper quartile",
        "Most",
    ];
    Ok(table(&heads, &[row]))
}
