//! Playtesting on the rule engine. `docs/performance.md` gives the method.

mod common;
#[path = "common/world.rs"]
mod world;

use common::{Options, best_cpu, figure, peak, table};
use ludolog::game::{Backend, Exploration, Explore, Game, Player, Simulate};
use ludolog::{Result, Source};
use world::by_world;

const CONNECT_FOUR: &str = include_str!("../examples/games/connect4.kif");

fn main() -> Result<()> {
    let options = Options::from_args();
    // Memory comes first, since it is read from the process's peak.
    let memory = options.wants("memory").then(|| memory(&options)).transpose()?;
    let plays = options.wants("plays").then(|| plays(&options)).transpose()?;
    let growth = options.wants("growth").then(|| growth(&options)).transpose()?;
    options.publish(
        "games",
        &Vec::from_iter([plays, growth, memory].into_iter().flatten()).join("\n"),
    );
    Ok(())
}

fn by_rules(source: impl Into<Source>) -> Result<Game> {
    Ok(Game::compile(source)?.with_backend(Backend::Rules))
}

fn plays(options: &Options) -> Result<String> {
    let (count, runs) = if options.small { (200, 1) } else { (2_000, 3) };
    let game = by_rules(Source::new("connect4.kif", CONNECT_FOUR))?;
    let (ours, found) = best_cpu(runs, || game.simulate(&Simulate::new(count)));
    let (plain, stepped) = best_cpu(runs, || by_world(&game, count, Player::Random));
    let length = stepped?.lengths.iter().sum::<u64>() as f64 / count as f64;
    let lengths = [found?.finished()?.length.expect("every play ends").mean, length];
    assert!(lengths.iter().all(|length| (19.5..23.0).contains(length)), "{lengths:?}");
    let row = |name: &str, time: f64| {
        vec![name.into(), figure(count as f64 / time), figure(plain / time)]
    };
    let rows = [row("`simulate`", ours), row("A `World`, stepped", plain)];
    Ok(table(&["Connect Four from GDL", "Random plays a second", "Over the world's"], &rows))
}

fn explore(game: &Game) -> Exploration {
    let found = game.explore(&Explore::default()).expect("the game is sound");
    assert!(found.complete);
    found
}

fn growth(options: &Options) -> Result<String> {
    let mut rows = Vec::new();
    for side in if options.small { [10, 32] } else { [100, 500] } {
        let game = by_rules(format!(
            ":- state at(-> x, y).  at[0](0, 0).
             legal[n](you, <DX, DY>) :- member(<DX, DY>, [<1, 0>, <-1, 0>, <0, 1>, <0, -1>]).
             at[n]((X + DX) mod {side}, (Y + DY) mod {side}) :- does[n](you, <DX, DY>), at[n-1](X, Y)."
        ))?;
        let (time, found) = best_cpu(1, || explore(&game));
        assert_eq!(found.positions, side * side);
        rows.push(vec![found.positions.to_string(), figure(time * 1e6 / found.positions as f64)]);
    }
    Ok(table(&["Positions of a walk on a torus", "µs for each"], &rows))
}

fn memory(options: &Options) -> Result<String> {
    // The number of positions of 4 × 4 is known. On one column there is one for each height.
    let (columns, known) = if options.small {
        ("(column 1)", 5)
    } else {
        ("(column 1) (column 2) (column 3) (column 4)", 161_029)
    };
    let line =
        CONNECT_FOUR.lines().find(|line| line.starts_with("(column")).expect("it has columns");
    let text = CONNECT_FOUR.replace(line, columns).replace("?h 6", "?h 4");
    let (game, before) = (by_rules(Source::new("connect4.kif", text))?, peak());
    let (time, found) = best_cpu(1, || explore(&game));
    assert_eq!(found.positions, known);
    let bytes =
        peak().zip(before).map(|(after, before)| figure((after - before) as f64 / known as f64));
    let row = vec![
        known.to_string(),
        figure(time * 1e6 / known as f64),
        bytes.unwrap_or("not known".into()),
    ];
    Ok(table(&["Positions of Connect Four on 4 × 4", "µs for each", "Peak bytes for each"], &[row]))
}
