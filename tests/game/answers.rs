//! `solve` where positions repeat, against fixed players, and beyond what can be listed.

use crate::tiny::{DRAW, PLAYERS, Spot, Tiny, scaled};
use crate::{ENDLESS, NIM, example, game, json};
use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::game::{Game, Player, Policy, Simulate, Solution, Solve};

fn solved(game: &Game, change: impl FnOnce(&mut Solve)) -> ludolog::Result<Solution> {
    let mut options = Solve::default();
    change(&mut options);
    game.solve(&options)
}

#[track_caller]
fn assert_worth(solution: ludolog::Result<Solution>, value: f64, tiny: &Tiny) {
    let values = solution.unwrap_or_else(|error| panic!("{error}\n{}", tiny.rules(0))).values;
    let is_right = (values[0].1 - value).abs() < 1e-6 && (values[1].1 - (4.0 - value)).abs() < 1e-6;
    assert!(is_right, "{values:?} for {value} in\n{}", tiny.rules(0));
}

#[test]
fn cycles_have_the_value_of_the_best_plan_against_the_best_answer() {
    let mut kinds = [0; 3];
    for seed in scaled(120) {
        let tiny =
            Tiny::new(&mut Rng::with_seed(seed), 3 + seed as usize % 4, 2, seed % 3 > 0, true);
        if !tiny.can_end() {
            continue;
        }
        let value = tiny.value();
        let solution = solved(&game(&tiny.rules(0)), |_| {});
        kinds[0] += u32::from(solution.as_ref().is_ok_and(|it| it.endless));
        kinds[1 + usize::from(value > DRAW)] += u32::from((value - DRAW).abs() > 0.01);
        assert_worth(solution, value, &tiny);
    }
    assert!(kinds.iter().all(|&count| count > 5), "{kinds:?}");
}

#[test]
fn so_do_cycles_that_are_seldom_left() {
    for seed in scaled(40) {
        let mut tiny = Tiny::new(&mut Rng::with_seed(seed), 4, 2, true, true);
        // Heads stays in the game, and comes up too often for any sweeps. Tails ends it.
        for spot in &mut tiny.0 {
            let Spot::Turn(_, heads, moves) = spot else { continue };
            *heads *= 100_000;
            moves.iter_mut().for_each(|it| it.to = [it.to[0] % 4, 4 + it.to[1] % 3]);
        }
        assert_worth(
            solved(&game(&tiny.rules(0)), |it| it.max_positions = 100),
            tiny.value(),
            &tiny,
        );
    }
}

#[test]
fn larger_cycles_have_the_value_of_plain_iteration() {
    for seed in scaled(20) {
        let mut tiny = Tiny::new(&mut Rng::with_seed(seed), 30, 3, seed % 4 > 0, true);
        tiny.0.splice(30.., [2.0, 3.0, 4.0].map(Spot::End));
        if tiny.can_end() {
            let (near, value) = (tiny.iterated(1_500)[0], tiny.iterated(3_000)[0]);
            if value - near < 1e-8 {
                assert_worth(solved(&game(&tiny.rules(0)), |_| {}), value, &tiny);
            }
        }
    }
}

#[test]
fn a_policy_keeps_the_value_against_the_best_answer() {
    for seed in scaled(60) {
        let tiny =
            Tiny::new(&mut Rng::with_seed(seed), 4 + seed as usize % 20, 3, seed % 2 > 0, true);
        let game = game(&tiny.rules(0));
        let solution = solved(&game, |it| it.policy = true).unwrap();
        for who in PLAYERS.into_iter().filter(|_| tiny.can_end()) {
            let answered = solved(&game, |it| {
                (it.players, it.policies) = (
                    vec![(who.into(), Player::Policy(0))],
                    Vec::from_iter(solution.policy.clone()),
                );
            });
            assert_worth(answered, solution.values[0].1, &tiny);
        }
    }
}

#[test]
fn fixed_players_are_answered_as_well_as_can_be_and_have_their_exact_mean() {
    for seed in scaled(60) {
        let tiny = Tiny::new(
            &mut Rng::with_seed(seed),
            3 + seed as usize % 4,
            3,
            seed % 3 > 0,
            seed % 5 > 0,
        );
        let (game, by_script) = (game(&tiny.rules(0)), seed % 2 == 0);
        let (kind, mixes) =
            (if by_script { Player::Rules } else { Player::Random }, tiny.mixes(by_script));
        let value = tiny.plans(0, &mixes).iter().map(|plan| tiny.mean(plan)).fold(0.0, f64::max);
        let cases = [
            (solved(&game, |it| it.players = vec![("b".into(), kind)]), value),
            (solved(&game, |it| it.others = Some(kind)), tiny.mean(&mixes)),
        ];
        for (solution, value) in cases.into_iter().filter(|_| tiny.can_end()) {
            assert_worth(solution, value, &tiny);
        }
    }
}

#[test]
fn any_number_of_fixed_players_may_move_at_once() {
    let game = game(
        "legal[0](P, N) :- member(P, [a, b, c]), between(1, 3, N).  over[n] :- does[n](_, _).
        score[n](P, N) :- does[n](P, N), !(does[n](Q, N), Q != P).",
    );
    let all = solved(&game, |it| it.others = Some(Player::Random)).unwrap();
    assert!(all.values.len() == 3 && all.values.iter().all(|it| (it.1 - 8.0 / 9.0).abs() < 1e-12));
    let one =
        solved(&game, |it| it.players = ["a", "c"].map(|who| (who.into(), Player::Random)).into())
            .unwrap();
    assert!((one.values[1].1 - 12.0 / 9.0).abs() < 1e-12 && one.best == [3.into()], "{one:?}");
    let error = |kind, who: &str| {
        solved(&self::game(NIM), |it| it.players = vec![(who.into(), kind)])
            .unwrap_err()
            .to_string()
    };
    assert!(error(Player::Random, "anne").contains("did you mean `ann`"));
    assert!(error(Player::Search(5), "ann").contains("no exact odds"));
    assert!(error(Player::Policy(0), "ann").contains("no policy number 0"));
}

#[test]
fn depth_first_search_finds_the_value_and_the_moves_of_minimax() {
    let (mut deep, mut cyclic) = (0, 0);
    for seed in scaled(80) {
        let has_cycles = seed % 2 == 1;
        let tiny = Tiny::new(&mut Rng::with_seed(seed), 40, 3, false, has_cycles);
        let (game, values) = (game(&tiny.rules(0)), tiny.iterated(60));
        let whole = solved(&game, |_| {}).unwrap();
        let found = match solved(&game, |it| it.max_positions = whole.positions - 1) {
            Ok(found) => found,
            // It cannot prove that a play goes on for ever.
            Err(error) => {
                assert!(
                    error.kind() == ErrorKind::Limit
                        && error.to_string().contains("no value is known"),
                    "{error}"
                );
                continue;
            }
        };
        (deep, cyclic) = (deep + 1, cyclic + u32::from(has_cycles));
        let keeping = tiny.outcomes(0, &values).into_iter().zip(0..).filter(|it| it.0 == values[0]);
        let keeping = Vec::from_iter(keeping.map(|it| ludolog::Value::Int(it.1)));
        assert!(
            !found.best.is_empty() && found.best.iter().all(|it| keeping.contains(it)),
            "{found:?}"
        );
        assert!(
            has_cycles || found.best == keeping && whole.best == keeping,
            "{found:?} {keeping:?}"
        );
        assert_worth(Ok(found), values[0], &tiny);
    }
    assert!(deep > 35 && cyclic > 5, "{deep} {cyclic}");
}

#[test]
fn work_that_is_cut_short_gives_bounds_that_hold() {
    let pig = example("pig.dl");
    let value = solved(&pig, |_| {}).unwrap().values[0].1;
    let mut widths = Vec::new();
    for most in [20, 200, 900] {
        let error = solved(&pig, |it| it.max_positions = most).unwrap_err();
        let text = error.to_string();
        let (_, bounds) =
            text.split_once("`ann` scores at least ").unwrap_or_else(|| panic!("{text}"));
        let words = Vec::from_iter(bounds.split_whitespace());
        let [low, high] = [words[0], words[4]].map(|it| it.parse::<f64>().unwrap());
        assert!(error.kind() == ErrorKind::Limit && (low..=high).contains(&value), "{text}");
        widths.push(high - low);
    }
    assert!(widths.is_sorted_by(|a, b| a >= b) && widths[2] < widths[0], "{widths:?}");
    // Staying for ever is worth -1.5 here, which only the endings show.
    let far = ":- state at(-> x).  at[0](0).  legal[n](a, D) :- member(D, [0, 1]).  over[n] :- at[n](900).
        at[n](X + D) :- does[n](a, D), at[n-1](X).  score[n](a, -2) :- over[n].  score[n](b, -1) :- over[n].";
    assert_eq!(solved(&game(far), |_| {}).unwrap().values[0].1, -1.5);
    let error = solved(&game(far), |it| it.max_positions = 5).unwrap_err();
    assert!(error.to_string().contains("at least -2 and at most 0"), "{error}");
    let error = solved(&game(ENDLESS), |it| it.max_positions = 100).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit && error.to_string().contains("searched depth first"),
        "{error}"
    );
}

#[test]
fn a_rare_way_out_is_still_taken_in_the_end() {
    let rules = ":- state at(-> x).  at[0](0).  at[n]((X + 1) mod 3) :- at[n-1](X), does[n](_, _).
        chance[n](die, win, 1) :- at[n](0).  chance[n](die, again, 1.0e12).
        over[n] :- does[n](die, win).  score[n](you, 1) :- over[n].";
    assert_eq!(json(&solved(&game(rules), |_| {}).unwrap()), r#"{"values":{"you":1.0},"best":[]}"#);
    let slow =
        format!("{rules} chance[n](die, lose, 1) :- at[n](1).  over[n] :- does[n](die, lose).");
    let slow = slow.replace("(you, 1) :- over[n]", "(you, 1) :- does[n](die, win)");
    assert!((solved(&game(&slow), |_| {}).unwrap().values[0].1 - 0.5).abs() < 1e-9);
    // With a way to stay for ever as well, only the bounds are left.
    let idle = slow.replace(
        "(X + 1) mod 3) :- at[n-1](X), does[n](_, _)",
        "(X + D) mod 4) :- at[n-1](X), does[n](you, D)",
    );
    let idle = format!(
        "{idle} legal[n](you, 1).  legal[n](you, -1) :- at[n](3).  score[n](you, 0.5) :- does[n](die, lose)."
    );
    let error = solved(&game(&idle), |it| it.max_positions = 100).unwrap_err().to_string();
    assert!(error.contains("go round so often") && error.contains("at most 1"), "{error}");
}

#[test]
fn a_long_random_walk_is_solved_with_and_without_a_choice() {
    let walk = ":- state at(-> x).  at[0](300).  chance[n](coin, S, 1) :- member(S, [-1, 1]).
        legal[n](you, 1).  at[n](X + S * Bet) :- at[n-1](X), does[n](coin, S), does[n](you, Bet).
        over[n] :- at[n](X), (X =< 0 ; X >= 1000).  score[n](you, 1) :- at[n](X), X >= 1000.";
    assert_eq!(json(&solved(&game(walk), |_| {}).unwrap()), r#"{"values":{"you":0.3},"best":[1]}"#);
    // Every fair bet is as good, but one that can lose more than the player has is better.
    let bold = format!("{walk} legal[n](you, 2) :- at[n](X), X < 990.");
    let solution = solved(&game(&bold), |_| {}).unwrap();
    assert!((solution.values[0].1 - 301.0 / 1_001.0).abs() < 1e-6, "{solution:?}");
}

#[test]
fn depth_first_search_neither_loops_nor_forgets_the_draw() {
    let rooms = ":- state at(-> room).  at[0](0).  at[n](To) :- does[n](ann, go(To)).
        legal[n](ann, go(To)) :- at[n](R), (R < 2, To = 1 - R ; R = 0, between(2, 30, To) ; R > 1, To = 0).
        legal[n](ann, exit) :- at[n](R), R < 2.  over[n] :- does[n](ann, exit).";
    let deep =
        |scores: &str| solved(&game(&format!("{rooms} {scores}")), |it| it.max_positions = 20);
    assert_eq!(deep("score[n](ann, 1) :- over[n].").unwrap().best, ["exit".into()]);
    // Here `ann` gets half by staying for ever, which it cannot prove.
    let error = deep("score[n](bob, 1) :- over[n].").unwrap_err().to_string();
    assert!(error.contains("at least 0 and at most 1"), "{error}");
}

#[test]
fn a_policy_tells_apart_all_that_the_answer_depends_on() {
    let echo = "legal[n](P, M) :- member(P, [ann, bob]), member(M, [1, 1.0]).  over[2].
        prefer[n](bob, M, 1) :- does[n](bob, M).  score[2](ann, 1) :- does[n](ann, M), does[n](bob, M).";
    let (game, mut options) = (game(echo), Solve::default());
    (options.players, options.policy) = (vec![("bob".into(), Player::Rules)], true);
    let policy = game.solve(&options).unwrap().policy.unwrap();
    options.players.push(("ann".into(), Player::Policy(0)));
    options.policies.push(policy);
    assert_eq!(game.solve(&options).unwrap().values[0].1, 1.0);
    let mut plays = Simulate::new(40);
    (plays.players, plays.policies) = (options.players, options.policies);
    assert_eq!(game.simulate(&plays).unwrap().players[0].wins, 40);
}

#[test]
fn best_moves_make_progress_unless_it_is_best_never_to_end() {
    let rules = |score: i64| {
        format!(
            ":- state at(-> x).  at[0](0).  way(0, stay, 0). way(0, go, 1). way(1, back, 0). way(1, finish, 2).
            legal[n](you, M) :- at[n](X), way(X, M, _).  at[n](Y) :- does[n](you, M), at[n-1](X), way(X, M, Y).
            over[n] :- at[n](2).  score[n](you, {score}) :- over[n]."
        )
    };
    let found = |score| json(&solved(&game(&rules(score)), |_| {}).unwrap());
    assert_eq!(found(1), r#"{"values":{"you":1.0},"best":["go"]}"#);
    assert_eq!(found(0), r#"{"values":{"you":0.0},"best":["go"]}"#);
    assert_eq!(found(-1), r#"{"values":{"you":0.0},"best":["go","stay"],"endless":true}"#);
}

#[test]
fn a_policy_plays_as_it_was_solved_and_says_where_it_has_no_move() {
    let game = game(NIM);
    let policy = solved(&game, |it| it.policy = true).unwrap().policy.unwrap();
    let rows = Vec::from_iter(policy.rows().map(|row| Vec::from_iter(row.map(String::from))));
    assert_eq!(policy.columns(), ["player", "move", "value", "heap[n]", "turn[n]"]);
    assert_eq!(rows[0], ["ann", "take(b, 1)", "1", "(a, 3) (b, 4)", "ann"]);
    let played = |headings: &[&str], rows: &[Vec<String>]| {
        let mut options = Simulate::new(50);
        options.players = vec![("ann".into(), Player::Policy(0))];
        options.policies = vec![Policy::new("mine", headings, rows.to_vec())?];
        game.simulate(&options).map(|found| found.player("ann").unwrap().wins)
    };
    let retyped = Vec::from_iter(rows.iter().map(|row| {
        Vec::from_iter(row.iter().rev().map(|it| it.replace(", ", ",").replace("ann", "Ann")))
    }));
    assert_eq!(played(&["Turn[n]", " heap[n]", "Value", "MOVE", "Player"], &retyped).unwrap(), 50);
    let all = ["player", "move", "value", "heap[n]", "turn[n]"];
    let error =
        |headings: &[&str], rows: &[Vec<String>]| played(headings, rows).unwrap_err().to_string();
    assert!(
        error(&all, &rows[1..])
            .contains("no move for `ann` in this position: heap[n] (a, 3) (b, 4)")
    );
    assert!(error(&all[..4], &rows).contains("but a position has `heap[n]`, `turn[n]`"));
    assert!(error(&all[..1], &rows).contains("no column `move`"));
    let illegal = [Vec::from_iter(rows[0].iter().map(|it| it.replace("b, 1", "b, 9")))];
    assert!(error(&all, &illegal).contains("`take(b, 9)`, which is not legal"));
    assert!(error(&all, &[&rows[..], &illegal].concat()).contains("two moves"));
    assert_eq!(game.start().unwrap().follow("ann", &policy, 0).unwrap().to_string(), "take(b, 1)");
}
