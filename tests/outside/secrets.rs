//! Games with secrets: OpenSpiel's judgement of our equilibria, and the public games in GDL-II.

#[path = "../../benches/secrets/games.rs"]
#[allow(dead_code, reason = "Hearts cannot be solved")]
mod games;

use crate::common::{self, shared};
use games::Pair;
use ludolog::game::{Game, Player, Position, Simulate, Solve};
use ludolog::{Source, Value};
use std::collections::HashMap;
use std::fmt::Write;
use std::process::Command;

/// By a player, a view and a move, as a policy has them.
type Shares = HashMap<[String; 3], f64>;

/// Writes a line for each choice from here on. OpenSpiel has the choosers of a tick move in turn.
fn list(
    pair: &Pair,
    shares: &Shares,
    position: &Position,
    way: (&[i64], &[(Value, Value)]),
    lines: &mut String,
) {
    let (history, done) = way;
    let Some(choice) = position.choices().get(done.len()) else {
        if !done.is_empty() {
            list(pair, shares, &position.after(done.to_vec()).unwrap(), (history, &[]), lines);
        }
        return;
    };
    if choice.weights.is_none() {
        let (who, view) =
            (choice.who.to_string(), position.view(choice.who.clone()).unwrap().to_string());
        let share = |what: &Value| {
            shares.get(&[who.clone(), view.clone(), what.to_string()]).copied().unwrap_or(0.0)
        };
        let own =
            Vec::from_iter(choice.options.iter().map(|what| ((pair.action)(what), share(what))));
        writeln!(lines, "{}", serde_json::json!([history, format!("{who} {view}"), own])).unwrap();
    }
    for what in &choice.options {
        let (history, done) = (
            [history, &[(pair.action)(what)]].concat(),
            [done, &[(choice.who.clone(), what.clone())]].concat(),
        );
        list(pair, shares, position, (&history, &done), lines);
    }
}

#[test]
fn open_spiel_confirms_our_views_values_and_policies() {
    for (pair, views, value) in [
        (games::kuhn(), 12, -1.0 / 18.0),
        (games::plain_leduc(), 288, -0.085_606),
        (games::leduc(), 936, -0.085_606),
        (games::goofspiel(), 2_124, 0.0),
    ] {
        let (game, mut options) = (Game::compile(&*pair.rules).unwrap(), Solve::default());
        (options.policy, options.within) = (true, Some(0.001));
        let (found, mut lines) = (game.solve(&options).unwrap(), String::new());
        let rows = found.policy.as_ref().unwrap().rows().map(|row| {
            let [who, what, share, view] = Vec::from_iter(row).try_into().unwrap();
            ([who, view, what].map(String::from), share.parse().unwrap())
        });
        list(&pair, &rows.collect(), &game.start().unwrap(), (&[], &[]), &mut lines);
        let answer =
            common::run(Command::new("python3").args([games::SPIEL, "judge", pair.theirs]), &lines)
                .ok();
        let figures =
            Vec::from_iter(answer.split_whitespace().map(|it| it.parse::<f64>().unwrap()));
        let (gap, ours) = (found.exploitability.unwrap(), found.values[0].1);
        assert_eq!((found.views, figures[0]), (Some(views), views as f64), "{}", pair.name);
        assert!(
            gap <= 0.001 && (gap / 1.05 - 1e-7..=gap + 1e-7).contains(&figures[1]),
            "{found:?} {answer}"
        );
        assert!(
            (ours - value).abs() <= gap + 1e-6 && (ours - figures[2]).abs() <= gap,
            "{found:?} {answer}"
        );
    }
}

fn read(path: &str) -> Game {
    Game::compile(Source::read(shared(path)).unwrap()).unwrap()
}

fn searched(game: &Game, plays: u64, trials: u64) -> ludolog::game::Simulation {
    let mut options = Simulate::new(plays);
    options.others = Player::Search(trials);
    game.simulate(&options).unwrap().finished().unwrap()
}

#[test]
fn every_public_game_plays_with_searching_players() {
    let names = std::fs::read_dir(shared("data/gdl-ii"))
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let names = Vec::from_iter(names.filter(|name| name.ends_with(".gdl")));
    assert!(names.len() >= 10);
    for name in names {
        let game = read(&format!("data/gdl-ii/{name}"));
        let (random, found) = (
            game.simulate(&Simulate::new(50)).unwrap().finished().unwrap(),
            searched(&game, 2, 20),
        );
        assert!(game.is_hidden() && random.unfinished + found.unfinished == 0, "{name}");
        assert_eq!(found.guesses.map(|it| it.blind), Some(0), "{name}");
    }
}

#[test]
fn monty_halls_candidate_switches() {
    let game = read("data/gdl-ii/MontyHall.gdl");
    let found = game.solve(&Solve::default()).unwrap();
    assert!((found.values[0].1 - 200.0 / 3.0).abs() < 1e-9 && found.best.len() == 3, "{found:?}");
    assert!((370..430).contains(&searched(&game, 600, 50).players[0].wins));
}

#[test]
fn the_pea_is_found_one_time_in_three() {
    assert!(
        (75..125)
            .contains(&searched(&read("faults/files/gdl2-sees/cups.kif"), 300, 50).players[0].wins)
    );
    assert_eq!(
        read("faults/files/gdl2-random/wager.kif").solve(&Solve::default()).unwrap().values[0].1,
        75.0
    );
}
