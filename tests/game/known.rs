//! Figures that are known from elsewhere, or can be worked out by hand.

use crate::{ENDLESS, NIM, example, game, json};
use ludolog::game::{Explore, Simulate, Solve};

#[test]
fn tic_tac_toe_has_its_known_positions_value_and_odds() {
    let game = example("tictactoe.dl");
    let found = game.explore(&Explore::default()).unwrap();
    assert_eq!((found.positions, found.endings, found.dead_ends, found.depth), (5_478, 958, 0, 9));
    assert!(found.complete && found.unused.is_empty(), "{found:?}");
    assert_eq!((found.goal.unwrap().ticks.len(), found.stuck.unwrap().positions), (5, 0));

    let solution = game.solve(&Solve::default()).unwrap();
    assert_eq!(solution.values, [("o".into(), 0.5), ("x".into(), 0.5)]);
    assert_eq!(solution.best.len(), 9);

    // At random the first player wins 737 of 1,260 plays, and 160 are drawn.
    let plays = game.simulate(&Simulate::new(1_000)).unwrap().finished().unwrap();
    let score = plays.player("x").unwrap().score.unwrap();
    assert!((score.low..score.high).contains(&(817.0 / 1_260.0)), "{score:?}");
    assert!(plays.edge.is_some_and(|edge| edge.who == "x".into() && edge.lead.low > 0.0));
}

#[test]
#[expect(clippy::mutable_key_type, reason = "a position's hash leaves out what can change")]
fn connect_four_has_its_known_positions_after_each_move() {
    let game = example("connect4.kif");
    let mut level = std::collections::HashSet::from([game.start().unwrap()]);
    for known in [7, 49, 238] {
        let after = level.iter().flat_map(|position| {
            let mover = position.choices().iter().find(|choice| choice.options.len() > 1).unwrap();
            mover.options.iter().map(|drop| position.after([(mover.who.clone(), drop.clone())]))
        });
        level = after.map(Result::unwrap).collect();
        assert_eq!(level.len(), known);
    }
    let length = game.simulate(&Simulate::new(100)).unwrap().length.unwrap();
    assert!(length.min >= 7 && (19.0..24.0).contains(&length.mean), "{length:?}");
}

fn solved(rules: &str, ticks: Option<u64>) -> Result<String, String> {
    let mut options = Solve::default();
    options.ticks = ticks;
    game(rules).solve(&options).map(|solution| json(&solution)).map_err(|error| error.to_string())
}

#[test]
fn nim_is_won_by_making_the_heaps_equal() {
    let known = r#"{"values":{"ann":1.0,"bob":0.0},"best":[{"functor":"take","args":["b",1]}]}"#;
    assert_eq!(solved(NIM, None).unwrap(), known);
}

#[test]
fn a_player_chooses_without_seeing_the_roll() {
    let rules = "legal[n](you, Side) :- member(Side, [heads, tails]).
        chance[n](coin, heads, 0.25). chance[n](coin, tails, 0.75). chance[n](coin, edge, 0).
        over[n] :- does[n](you, _).
        score[n](you, 8) :- does[n](you, Side), does[n](coin, Side).";
    assert_eq!(solved(rules, None).unwrap(), r#"{"values":{"you":6.0},"best":["tails"]}"#);
    let score = game(rules).simulate(&Simulate::new(2_000)).unwrap().players[0].score.unwrap();
    assert!((score.low..score.high).contains(&4.0), "{score:?}");
}

#[test]
fn a_die_that_may_be_rolled_again_is_worth_four_and_two_thirds() {
    let rules = ":- state left(-> rolls).  :- state face(-> pips).  left[0](3).
        due[n] :- !does[n](die, _).
        chance[n](die, Pips, 1) :- due[n], between(1, 6, Pips).
        face[n](Pips) :- does[n](die, Pips).
        left[n](L - 1) :- does[n](die, _), left[n-1](L).
        legal[n](you, keep) :- !due[n].
        legal[n](you, again) :- !due[n], !left[n](0).
        over[n] :- does[n](you, keep).
        score[n](you, Pips) :- face[n](Pips).";
    let solution = game(rules).solve(&Solve::default()).unwrap();
    assert!((solution.values[0].1 - 14.0 / 3.0).abs() < 1e-12 && solution.best.is_empty());
}

/// The chance that whoever is to move wins Pig, by the usual iteration over its three numbers.
fn pig(target: usize) -> f64 {
    let mut wins = vec![vec![vec![0.0; target]; target]; target];
    for _ in 0..300 {
        for (own, other) in (0..target).flat_map(|own| (0..target).map(move |other| (own, other))) {
            for pot in 0..target - own {
                let on = |face| {
                    if own + pot + face >= target { 1.0 } else { wins[own][other][pot + face] }
                };
                let roll = ((2..=6).map(on).sum::<f64>() + 1.0 - wins[other][own][0]) / 6.0;
                let bank = if pot > 0 { 1.0 - wins[other][own + pot][0] } else { 0.0 };
                wins[own][other][pot] = f64::max(roll, bank);
            }
        }
    }
    wins[0][0][0]
}

#[test]
fn pig_has_the_value_of_plain_iteration_with_and_without_ticks() {
    let game = example("pig.dl").varied(&"target([7])".parse().unwrap(), &7.into()).unwrap();
    for ticks in [None, Some(u64::MAX)] {
        let mut options = Solve::default();
        options.ticks = ticks;
        let values = game.solve(&options).unwrap().values;
        assert!(
            (values[0].1 - pig(7)).abs() < 1e-9 && (values[0].1 + values[1].1 - 1.0).abs() < 1e-9
        );
    }
}

#[test]
fn a_game_that_is_cut_short_is_scored_as_it_stands() {
    let best = r#"[{"functor":"earn","args":[2]}]"#;
    assert_eq!(
        solved(ENDLESS, Some(5)).unwrap(),
        format!(r#"{{"values":{{"you":10.0}},"best":{best},"cut_off":1.0}}"#)
    );
    assert_eq!(
        solved(ENDLESS, Some(0)).unwrap(),
        r#"{"values":{"you":0.0},"best":[],"cut_off":1.0}"#
    );
}

#[test]
fn the_share_of_plays_that_are_cut_off_is_that_of_best_play() {
    let coin = "chance[n](coin, heads, 1).  chance[n](coin, tails, 3).
        over[n] :- does[n](coin, heads).  score[n](you, 1) :- over[n].";
    let value = |ticks| solved(coin, Some(ticks)).unwrap();
    assert_eq!(value(2), r#"{"values":{"you":0.4375},"best":[],"cut_off":0.5625}"#);
    assert_eq!(value(u64::MAX), r#"{"values":{"you":1.0},"best":[]}"#);
    let idle = "legal[n](you, idle).  legal[n](you, stop).  over[n] :- does[n](you, stop).";
    assert!(!solved(idle, Some(9)).unwrap().contains("cut_off"));
}

#[test]
fn rounding_and_overflow_leave_no_trace_in_a_value() {
    let value = |faces: &[(&str, &str)]| {
        let face = |(at, (weight, score)): (usize, &(&str, &str))| {
            format!("chance[0](d, {at}, {weight}).  score[n](you, {score}) :- does[n](d, {at}).")
        };
        let faces: String = faces.iter().enumerate().map(face).collect::<Vec<_>>().join("\n");
        let game = game(&format!("over[n] :- does[n](d, _).  {faces}"));
        game.solve(&Solve::default()).unwrap().values[0].1
    };
    let (win, loss, nothing) = (("1", "1"), ("1", "-1"), ("1", "0"));
    assert_eq!(value(&[win, win, win, loss, loss, loss]), 0.0);
    assert_eq!(value(&[&[win; 3][..], &[nothing; 7]].concat()), 0.3);
    assert_eq!(value(&[("1.0e308", "0"), ("1.0e308", "1")]), 0.5);
    assert_eq!(value(&[("5.0e-324", "0"), ("5.0e-324", "1")]), 0.5);
    assert_eq!(value(&[("1", "1.5e308"), ("3", "-1.5e308")]), -0.75e308);
    // A small chance is no noise.
    assert_eq!(value(&[win, ("1.0e20", "0")]), 1e-20);
}

#[test]
fn a_lone_player_who_can_go_round_gets_the_best_ending() {
    let game = example("sokoban.dl");
    let solution = game.solve(&Solve::default()).unwrap();
    assert_eq!(solution.values, [("you".into(), 1.0)]);
    let found = game.explore(&Explore::default()).unwrap();
    assert_eq!(found.goal.unwrap().ticks.len(), 7);

    let rules = ":- state at(-> room).  at[0](hall).  loot(den, 2). loot(vault, 9).
        way(hall, den). way(hall, stairs). way(stairs, hall). way(stairs, vault). way(hall, pit). way(pit, pit).
        legal[n](you, To) :- at[n](From), way(From, To).
        at[n](To) :- does[n](you, To).
        over[n] :- score[n](_, _).
        score[n](you, Worth) :- at[n](Room), loot(Room, Worth).";
    assert_eq!(solved(rules, None).unwrap(), r#"{"values":{"you":9.0},"best":["stairs"]}"#);
    assert_eq!(solved(rules, Some(1)).unwrap(), r#"{"values":{"you":2.0},"best":["den"]}"#);
}

#[test]
fn other_games_are_refused_with_the_reason() {
    let refusal =
        |more: &str| solved(&format!("over[n] :- does[n](_, _). {more}"), None).unwrap_err();
    assert!(refusal("legal[n](P, go) :- member(P, [a, b, c]).").contains("more than two players"));
    let together =
        "legal[n](P, M) :- member(P, [a, b]), between(1, 2, M). score[n](P, M) :- does[n](P, M).";
    assert!(refusal(together).contains("can end with 1 and 1, or with 2 and 2"));
    let unequal =
        "legal[n](a, M) :- between(1, 2, M). score[n](a, M) :- does[n](a, M). score[n](b, 0).";
    assert!(refusal(unequal).contains("can end with 1 and 0, or with 2 and 0"));
}
