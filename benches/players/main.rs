//! How strong the search is, and how long exact answers take, on one thread.

#[path = "../plays/cases.rs"]
#[allow(dead_code, reason = "only the deck builder is played here")]
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod matches;
#[path = "../common/rival.rs"]
mod rival;

use common::{best_cpu, figure};
use ludolog::game::{Explore, Game, Player, Simulate, Solve, Vary};
use ludolog::lang::{Program, World};
use ludolog::{Result, Source};
use std::time::Duration;

fn main() -> Result<()> {
    let options = common::Options::from_args();
    let (plays, millis) = if options.small { (2, 1) } else { (40, 30) };
    let matches = matches::table(&options, plays, Duration::from_millis(millis))?;
    let mut rows = Vec::new();
    let cases: [(_, fn(_) -> _); 4] =
        [("deck", deck), ("pig", pig), ("fives", fives), ("pack", pack)];
    for (_, case) in cases.into_iter().filter(|case| options.wants(case.0)) {
        let (seconds, found) = best_cpu(1, || case(options.small));
        let [work, answer]: [String; 2] = found?;
        rows.push(vec![work, answer, figure(seconds)]);
    }
    let answers = common::table(&["Work", "Answer", "Seconds"], &rows);
    options.publish("players", &format!("{matches}\n{answers}"));
    Ok(())
}

fn on_one_thread(mut world: World) -> Result<Game> {
    world.settings_mut().threads = 1;
    Game::new(&world)
}

fn game(source: impl Into<Source>) -> Result<Game> {
    on_one_thread(World::new(&Program::compile(source)?))
}

/// Both seats have the big-money script, so that is all that the search's trials know.
fn deck(small: bool) -> Result<[String; 2]> {
    let (trials, plays) = if small { (10, 1) } else { (1_000, 10) };
    let mut world = cases::DECK.game(|_| {})?.world().clone();
    world.clear("entrant/2")?;
    world.extend("entrant/2", [("first", "bigmoney"), ("second", "bigmoney")])?;
    let (game, mut wins, mut draws) = (on_one_thread(world)?, 0, 0);
    for seat in ["first", "second"] {
        let mut options = Simulate::new(plays);
        (options.others, options.players) =
            (Player::Rules, vec![(seat.into(), Player::Search(trials))]);
        let found = game.simulate(&options)?.finished()?;
        (wins, draws) = (wins + found.player(seat).expect("it plays").wins, draws + found.draws);
    }
    let work =
        format!("{} plays of the deck builder, `search:{trials}` against big money", 2 * plays);
    Ok([work, format!("{wins}–{draws}–{}", 2 * plays - wins - draws)])
}

fn pig(small: bool) -> Result<[String; 2]> {
    let (goal, known) = if small { (2, 6.0 / 7.0) } else { (100, 0.530_592_7) };
    let rules = include_str!("pig.dl").replace("goal(100)", &format!("goal({goal})"));
    let value = game(rules)?.solve(&Solve::default())?.values[0].1;
    assert!((value - known).abs() < 1e-6, "{value}");
    Ok([format!("Solving Pig to {goal}"), format!("{value:.6}")])
}

fn fives(small: bool) -> Result<[String; 2]> {
    let (side, mut options) = (if small { 4 } else { 5 }, Solve::default());
    options.max_positions = if small { 50_000 } else { options.max_positions };
    let solution = game(matches::connect_four(side, side))?.solve(&options)?;
    assert!(solution.values.iter().all(|value| value.1 == 0.0), "{solution:?}");
    Ok([format!("Solving Connect Four on {side} by {side}"), "a draw".into()])
}

fn pack(small: bool) -> Result<[String; 2]> {
    let levels = if small { 3 } else { 100 };
    let vary: Vary = format!("level(1..{levels})").parse()?;
    let runs = game(Source::read(cases::file("../players/sokoban.dl"))?)?
        .explore_each(&vary, &Explore::default());
    let runs = runs.into_iter().collect::<Result<Vec<_>>>()?;
    assert!(runs.iter().all(|found| found.complete));
    let solvable = runs.iter().filter(|found| found.goal.is_some()).count();
    let positions: u64 = runs.iter().map(|found| found.positions).sum();
    Ok([
        format!("Exploring {levels} levels of Sokoban, {positions} positions"),
        format!("{solvable} can be solved"),
    ])
}
