//! Programs that are not games, and games that do not end.

use crate::{ENDLESS, game, with};
use ludolog::game::{Backend, Explore, Game, Player, Simulate, Solve};
use ludolog::lang::{Program, World};
use ludolog::{ErrorKind, Value};

#[test]
fn what_is_not_a_game_is_told_what_to_add() {
    for (rules, parts) in [
        ("link(a, b).", ["no rule says what is `legal`", "legal[n](Who, Move)"]),
        (
            "legal(you, go). over[n] :- does[n](_, _).",
            [":1:1: error: in a game, `legal/2` needs a tick", "legal[n]"],
        ),
        ("legal[n](go). over[n] :- does[n](_, _).", ["`legal/1` means nothing", "no rule says"]),
        ("legal[n](you, go).", ["no rule reads `does`", "does[n](_, go(Room))"]),
        (
            "legal[n](you, go). does[1](you, go).",
            [":1:20: error: `does` comes from", "`Game::replay`"],
        ),
        (
            ":- mode legal[n](+, -). legal[n](P, go) :- does[n](P, _).",
            ["cannot have a mode", "legal[n]"],
        ),
    ] {
        let error = Game::compile(rules).unwrap_err().to_string();
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn bad_scores_and_weights_are_errors_of_every_verb() {
    for (more, why) in [
        ("score[n](you, lots).", "`you` has the score `lots` at tick 1"),
        ("score[n](you, 1). score[n](you, 2).", "`you` has two scores, 1 and 2, at tick 1"),
        ("chance[n](die, 1, -1).", "`1` of `die` has the weight `-1` at tick 0"),
        ("chance[n](die, 1, often).", "has the weight `often`"),
        ("chance[n](die, 1, 1). chance[n](die, 1, 2).", "has two weights"),
        ("chance[n](you, 1, 1).", "`you` is a player and a die"),
    ] {
        let game = game(&format!("legal[n](you, go). over[n] :- does[n](_, _).\n{more}"));
        let errors = [
            game.explore(&Explore::default()).map(drop),
            game.solve(&Solve::default()).map(drop),
            game.simulate(&Simulate::new(2)).map(drop),
        ];
        for error in errors.map(Result::unwrap_err) {
            let text = error.to_string();
            assert!(
                text.contains(why) && text.contains(":2:1") && text.contains("help:"),
                "{text}"
            );
            assert_eq!(error.kind(), ErrorKind::Input);
        }
    }
}

#[test]
fn players_must_exist_and_have_what_their_kind_needs() {
    let refusal = |more: &str, who: &str, kind| {
        let mut options = Simulate::new(2);
        (options.ticks, options.players) = (3, vec![(who.into(), kind)]);
        game(&format!("{ENDLESS} {more}")).simulate(&options).unwrap_err().to_string()
    };
    assert!(refusal("", "yuo", Player::Random).contains("the players are `you`"));
    assert!(refusal("", "you", Player::Rules).contains("add `prefer[n]"));
    assert!(
        refusal("prefer[n](you, earn(1), -2).", "you", Player::Rules).contains("the weight `-2`")
    );
    assert!(["search", "search:0", "clever"].iter().all(|kind| kind.parse::<Player>().is_err()));
}

#[test]
fn a_space_without_end_reaches_a_named_limit() {
    let (game, mut options) = (game(ENDLESS), Explore::default());
    (options.goal, options.max_positions) = (Some("gold(9)".into()), 50);
    let found = game.explore(&options).unwrap();
    assert!(found.stopped.unwrap().to_string().contains("limit of 50 positions"));
    assert_eq!((found.positions, found.complete, found.goal.unwrap().ticks.len()), (50, false, 5));
    assert!(found.stuck.is_none());

    let error =
        with(&game, |settings| settings.max_memory = 20_000).solve(&Solve::default()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit && error.to_string().contains("20000 bytes"),
        "{error}"
    );

    let crowd = "legal[n](P, M) :- between(1, 70, P), between(1, 2, M). over[n] :- does[n](_, _).";
    let found = crate::game(crowd).explore(&Explore::default()).unwrap();
    assert!(found.stopped.unwrap().to_string().contains("10000000 combinations"));
}

#[test]
fn a_limit_that_is_just_met_is_not_reached() {
    let mut options = Explore::default();
    options.max_positions = game(crate::NIM).explore(&options).unwrap().positions;
    assert!(game(crate::NIM).explore(&options).unwrap().complete);
}

#[test]
fn exploring_warns_that_it_sees_the_rolls_of_random() {
    let game = game("legal[n](you, R) :- random(n, 6, R). over[n] :- does[n](_, _).");
    game.simulate(&Simulate::new(5)).unwrap();
    assert!(game.take_warnings().is_empty());
    assert_eq!(game.explore(&Explore::default()).unwrap().goal.unwrap().seed, Some(0));
    let [warning] = &game.take_warnings()[..] else { panic!("one warning") };
    assert!(
        warning.to_string().contains("only the seed 0")
            && warning.to_string().contains("chance[n]")
    );
}

/// The messages of the warnings that a few plays give, but for that about circuits.
fn advice(rules: &str, kind: Player) -> String {
    let (game, mut options) = (game(rules), Simulate::new(20));
    (options.others, options.ticks) = (kind, 2);
    game.simulate(&options).unwrap();
    let all = game.take_warnings().into_iter().map(|it| it.message().to_owned());
    all.filter(|it| !it.starts_with("no circuit")).collect()
}

#[test]
fn a_game_that_plays_but_not_as_meant_is_warned_of() {
    let base = "legal[0](P, buy(C)) :- member(P, [ann, bob]), member(C, [a, b]). over[n] :- does[n](_, _).";
    let (random, search) = (Player::Random, Player::Search(2));
    for (more, kind, why) in [
        (
            "prefer[n](ann, buy(a), 1). prefer[n](bob, a, 1).",
            Player::Rules,
            "0 of 20 choices, so `bob`",
        ),
        ("prefer[n](P, M, 1) :- legal[n](P, M).", Player::Rules, ""),
        (
            "score[n](ann, -3). score[n](robert, -5).",
            random,
            "`robert` has a score but never a move, and `bob`",
        ),
        ("score[n](ann, 1). score[n](bob, 1). score[n](bbo, 1).", random, "`bbo` has a score"),
        ("score[n](ann, 1). score[n](bob, 1). score[n](house, 1).", random, ""),
        ("score[n](ann, 1).", random, ""),
        (":- relation card(name -> cost). over[n] :- card(_, n).", random, "`card/2` is declared"),
        (":- relation card(name -> cost). card(a, 1). over[n] :- card(_, n).", random, ""),
        (
            "secret(S) :- random(k, 9, S). over[n] :- secret(n).",
            search,
            "sees its rolls in advance",
        ),
        ("secret(S) :- random(k, 9, S). over[n] :- secret(n).", random, ""),
        ("over[n] :- random(n, 9, 0).", search, ""),
    ] {
        let found = advice(&format!("{base} {more}"), kind);
        assert!(found.contains(why) && found.is_empty() == why.is_empty(), "{more}: {found}");
    }
}

#[test]
fn an_outcome_that_is_listed_several_times_is_warned_of() {
    let base = "card(1, hit). card(2, hit). card(3, miss). rank(jack, 1). rank(king, 2).
        :- state deck(card).  deck[0](C) :- card(C, _).  :- state top(-> card).  top[0](1).
        here[n](1).  over[n] :- does[n](_, _).";
    for (rule, merges) in [
        ("chance[0](d, K, 1) :- card(_, K).", true),
        ("chance[n](d, draw(K), 1) :- deck[n](C), card(C, K).", true),
        ("chance[n](d, A + B, 1) :- between(1, 6, A), between(1, 6, B).", true),
        ("chance[n](d, A // 2, 1) :- between(1, 6, A).", true),
        ("chance[n](d, K, 1) :- member(K, [hit, hit, miss]).", true),
        ("chance[0](d, R, 1) :- between(1, 6, F), (F >= 3 -> R = hit ; R = miss).", true),
        ("chance[n](d, R, 1) :- deck[n](C), (card(C, hit) -> R = yes ; R = no).", true),
        ("chance[n](d, R, 1) :- between(1, 6, A), S = A + 1, (S > 4 -> R = y ; R = z).", true),
        ("chance[0](d, hit, 1) :- between(1, 6, F), F >= 3.", true),
        ("chance[n](d, R, 1) :- top[n](C), (C > 1 -> R = hit ; R = miss).", false),
        ("chance[n](d, R, 1) :- deck[n](_), (top[n](1) -> R = hit ; R = miss).", false),
        ("chance[n](d, hit, 1) :- deck[n](C), C > 1.", false),
        ("chance[0](d, hit, 1). chance[0](d, hit, 1).", true),
        ("chance[n](d, hit, 1). chance[n](d, hit, 1).", true),
        ("chance[n](d, K, W) :- card(_, K), W = count : { card(_, K) }.", false),
        ("chance[n](d, R, 1) :- rank(R, _).", false),
        ("chance[n](d, C, 1) :- deck[n](C), card(C, _).", false),
        ("chance[n](d, K, 1) :- top[n](C), card(C, K).", false),
        ("chance[n](d, K, 1) :- here[n](C), card(C, K).", false),
        ("chance[n](d, F, 1) :- deck[n](_), between(1, 6, F).", false),
        ("chance[n](d, <A, B>, 1) :- between(1, 6, A), between(1, 6, B).", false),
        ("chance[n](d, 10 * A + B, 1) :- between(1, 6, A), between(1, 6, B).", false),
        ("chance[n](d, C + A, 1) :- top[n](C), between(1, 6, A).", false),
        ("chance[0](d, hit, 1). chance[1](d, hit, 1).", false),
    ] {
        let warnings = game(&format!("{base} {rule}")).take_warnings();
        assert_eq!(warnings.iter().any(|it| it.message().contains("only once")), merges, "{rule}");
    }
}

#[test]
fn a_play_quotes_what_its_rules_would_read_as_something_else() {
    let rules = "heal := 5.  cost(X) := X + 1 :- X > 0.  :- include(library(math)).
        :- dynamic move/1.  legal[0](P, M) :- move(M), P = 'heal'.  over[n] :- does[n](P, M), legal[n-1](P, M).";
    let symbols = ["heal", "n", "not", "table", "count", "mod", "is", "Big", "it's", "{X}", "12"]
        .map(Value::from);
    let nested = [Value::compound("use", symbols.clone()), Value::compound("cost", [1.into()])];
    for what in symbols.into_iter().chain(nested).chain([Value::compound("exp", [1.into()])]) {
        let world = |text: String| {
            let mut world = World::new(&Program::compile(text).unwrap());
            world.insert("move", [&what]).unwrap();
            world
        };
        let found = Game::new(&world(rules.into())).unwrap().explore(&Explore::default());
        let play = found.unwrap().goal.unwrap();
        let mut replayed = world(format!("{rules}\n{play}"));
        (0..2).for_each(|_| _ = replayed.step().unwrap());
        assert_eq!(replayed.facts::<()>("over").unwrap().into_vec().unwrap().len(), 1, "{play}");
    }
}

#[test]
fn a_walk_that_ends_at_a_violation_calls_no_rule_unused() {
    let clash = game(
        ":- state g(-> v).  legal[0](you, go).
        g[n](1) :- does[n](you, go).  g[n](2) :- does[n](you, go).",
    );
    let found = clash.explore(&Explore::default()).unwrap();
    assert!(found.violation.is_some() && found.unused.is_empty());
    assert!(crate::json(&found).ends_with(r#""unused":null}"#));
}

#[test]
fn arithmetic_without_a_result_at_the_start_counts_only_where_it_is_read() {
    let count = ":- state x(-> v).  x[0](0).  legal[n](you, M) :- member(M, [a, b]).
        x[n](X + 1) :- does[n](you, _), x[n-1](X).  over[n] :- x[n](3).
        score[n](you, 6 / X) :- x[n](X).";
    for (more, breaks) in [
        ("", false),
        ("show[n](1, 1, 6 // X) :- x[n](X), !does[n](_, _).", false),
        ("over[n] :- x[n](0).", true),
        ("legal[n](you, 6 // X) :- x[n](X).", true),
        (":- state y(-> v).  y[n](6 // X) :- x[n](X).", true),
        (":- never x[n](0).", true),
        ("prefer[n](you, a, 6 // X) :- x[n](X), !does[n](you, c).", true),
    ] {
        for backend in [Backend::Rules, Backend::Circuit] {
            let game = game(&format!("{count} {more}")).with_backend(backend);
            let mut options = Simulate::new(9);
            if more.starts_with("prefer") {
                options.others = Player::Rules;
            } else {
                let walk = game.explore(&Explore::default()).unwrap();
                assert_eq!(walk.violation.is_some(), breaks, "{more} {backend:?}");
            }
            let found = game.simulate(&options).unwrap();
            let mean = found.player("you").and_then(|you| you.score).map(|score| score.mean);
            assert_eq!(found.violation.is_some(), breaks, "{more} {backend:?}");
            assert_eq!(mean, (!breaks).then_some(2.0), "{more} {backend:?}");
        }
    }
}

#[test]
fn a_counter_that_leaves_its_type_names_the_addition() {
    let game = game(
        ":- state gold(-> v: count).  cost(sword, 3).  legal[n](you, buy(I)) :- cost(I, _).
        gold[n] -= C :- does[n](you, buy(I)), cost(I, C).",
    );
    let error = game.start().unwrap().after([("you", Value::compound("buy", ["sword".into()]))]);
    let text = error.map(drop).unwrap_err().to_string();
    assert!(text.contains(":2:9") && text.contains("with C = 3, I = sword"), "{text}");
}
