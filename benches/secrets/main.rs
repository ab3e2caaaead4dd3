//! Games with secrets, on one thread: how long an equilibrium takes, and how strong the search is.

#[path = "../common/mod.rs"]
mod common;
mod games;
mod matches;
#[path = "../common/rival.rs"]
mod rival;

use common::{best_cpu, figure};
use ludolog::bridge::Loader;
use ludolog::game::{Game, Player, Simulate, Solve};
use ludolog::{Result, Source};
use std::process::Command;

fn main() -> Result<()> {
    let options = common::Options::from_args();
    let tables = [equilibria(&options)?, matches::table(&options)?, scripts(&options)?];
    options.publish("secrets", &tables.join("\n"));
    Ok(())
}

fn equilibria(options: &common::Options) -> Result<String> {
    let (mut rows, within) = (Vec::new(), if options.small { 0.2 } else { 0.001 });
    let pairs = [games::kuhn(), games::plain_leduc(), games::leduc(), games::goofspiel()];
    let values = [-1.0 / 18.0, -0.085_606, -0.085_606, 0.0];
    for (pair, value) in pairs.into_iter().zip(values).filter(|_| options.wants("solve")) {
        let mut solve = Solve::default();
        solve.within = Some(within);
        let (ours, solution) = best_cpu(3, || Game::compile(&*pair.rules)?.solve(&solve));
        let solution = solution?;
        assert!((solution.values[0].1 - value).abs() <= within, "{solution:?}");
        let mut row =
            vec![pair.name.into(), solution.views.expect("it is hidden").to_string(), figure(ours)];
        let within = within.to_string();
        match common::peer(Command::new("python3").args([
            games::SPIEL,
            "solve",
            pair.theirs,
            &within,
        ])) {
            Some([theirs]) => row.extend([figure(theirs), format!("{}×", figure(theirs / ours))]),
            None => row.push("not installed".into()),
        }
        rows.push(row);
    }
    Ok(common::table(&["Game", "Views", "Our seconds", "OpenSpiel's CFR+", "Ratio"], &rows))
}

/// `search:1000` against each game's script, in both seats.
fn scripts(options: &common::Options) -> Result<String> {
    let cases =
        [("letters-hidden.dl", ["p1", "p2"], 2_000), ("deck/hidden.dl", ["first", "second"], 25)];
    let mut rows = Vec::new();
    for (file, seats, plays) in cases.into_iter().filter(|case| options.wants(case.0)) {
        let (trials, plays) = if options.small { (10, 1) } else { (1_000, plays) };
        let path = format!("{}/examples/games/{file}", env!("CARGO_MANIFEST_DIR"));
        let (mut world, _) = Loader::default().source(Source::read(path)?).world()?;
        world.settings_mut().threads = 1;
        let (game, mut results, mut guesses) = (Game::new(&world)?, [0; 3], [0; 2]);
        let (seconds, played) = best_cpu(1, || {
            [seats, [seats[1], seats[0]]].into_iter().try_for_each(|[us, them]| {
                let mut simulate = Simulate::new(plays);
                (simulate.others, simulate.players) =
                    (Player::Rules, vec![(us.into(), Player::Search(trials))]);
                let found = game.simulate(&simulate)?.finished()?;
                let [wins, losses] =
                    [us, them].map(|who| found.player(who).map_or(0, |it| it.wins));
                results =
                    [results[0] + wins, results[1] + plays - wins - losses, results[2] + losses];
                found
                    .guesses
                    .iter()
                    .for_each(|it| guesses = [guesses[0] + it.blind, guesses[1] + it.moves]);
                Ok::<_, ludolog::Error>(())
            })
        });
        played?;
        let ([wins, draws, losses], [blind, moves]) = (results, guesses);
        let score = (wins as f64 + draws as f64 / 2.0) / (2 * plays) as f64;
        rows.push(vec![
            format!("`{file}`"),
            format!("{wins}–{draws}–{losses}"),
            format!("{:.0}%", 100.0 * score),
            format!("{blind} of {moves}"),
            figure(seconds / (2 * plays) as f64),
        ]);
    }
    Ok(common::table(&["Game", "Won–drawn–lost", "Score", "Blind moves", "Seconds a play"], &rows))
}
