//! The card games of `examples/games` play as their longer forms do, which have no counters.

use crate::common::{ludolog, repo, shared};

/// The figures of a simulation, whichever engine played it.
fn simulated(files: &[String], options: &str) -> serde_json::Value {
    let mut args = vec!["game", "simulate", "--format", "json", "--moves"];
    args.extend(files.iter().map(String::as_str).chain(options.split(' ')));
    let mut figures: serde_json::Value = serde_json::from_str(&ludolog(&args).ok()).unwrap();
    figures.as_object_mut().unwrap().remove("engine");
    figures
}

fn example(name: &str) -> String {
    repo("examples/games").join(name).display().to_string()
}

#[track_caller]
fn assert_a_third_shorter(new: &str, old: &str) {
    let [new, old] = [new, old].map(|path| std::fs::read_to_string(path).unwrap());
    assert!(3 * new.len() <= 2 * old.len() && 3 * new.lines().count() <= 2 * old.lines().count());
}

#[test]
fn the_deck_builder_plays_the_same_plays() {
    let old = |name| shared(&format!("games/deck/{name}"));
    let mut files = Vec::from(["rules.dl", "bots.dl", "seats.dl"].map(old));
    files.extend([
        format!("--input={}", old("card.csv")),
        format!("--facts={}", old("strategies.csv")),
    ]);
    for options in ["--player rules --plays 6 --engine rules", "--plays 3 --engine rules"] {
        assert_eq!(simulated(&[example("deck/match.dl")], options), simulated(&files, options));
    }
    assert_a_third_shorter(&example("deck/rules.dl"), &files[0]);
}

#[test]
fn so_does_the_game_of_letters() {
    let new = [example("letters.dl"), example("letters-bot.dl")];
    let old = ["games/letters.dl", "games/letters-bot.dl"].map(shared);
    for options in ["--player rules --plays 150 --engine rules", "--plays 150 --engine rules"] {
        assert_eq!(simulated(&new, options), simulated(&old, options));
    }
    let four = "--plays 60 --engine rules --vary players([4]) --format=json";
    let printed = |files: &[String]| {
        ludolog(&Vec::from_iter(["game", "simulate", &files[0]].into_iter().chain(four.split(' '))))
            .ok()
    };
    assert_eq!(printed(&new), printed(&old));
    assert_a_third_shorter(&new[0], &old[0]);
}
