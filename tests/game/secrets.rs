//! Hidden games: views, players who are given nothing else, and the checks on the rules.

use crate::tiny::scaled;
use crate::veiled::{PLAYERS, Veiled};
use crate::{example, game, json, with};
use ludolog::game::{Effort, Explore, Game, Player, Position, Search, Simulate, Solve};
use ludolog::lang::{Program, World};
use std::collections::HashMap;

/// A card lies face down, and a hint is right three times in four.
const GUESS: &str = ":- hidden.  :- state secret(-> card).
    chance[0](card, C, 1) :- between(0, 9, C).
    secret[n](C) :- does[n](card, C).
    chance[n](hint, H, W) :- does[n](card, C), between(0, 9, H), (H = C -> W = 27 ; W = 1).
    sees[n](you, H) :- does[n](hint, H).
    legal[n](you, C) :- does[n](hint, _), between(0, 9, C).
    over[n] :- does[n](you, _).
    score[n](you, 1) :- does[n](you, secret[n]).";

fn played(game: &Game, plays: u64, kind: Player) -> ludolog::Result<ludolog::game::Simulation> {
    let mut options = Simulate::new(plays);
    options.others = kind;
    game.simulate(&options)?.finished()
}

/// A search that makes trials even in a game that it could solve, since it has a depth.
fn by_trials(trials: u64) -> Search {
    let mut search = Search::default();
    (search.effort, search.depth) = (Effort::Trials(trials), Some(1_000));
    search
}

fn warnings(game: &Game) -> Vec<String> {
    game.take_warnings().iter().map(ToString::to_string).collect()
}

/// Every position that can follow one, by every way.
fn all_after(position: &Position, found: &mut Vec<Position>) {
    found.push(position.clone());
    let ticks = position.choices().iter().fold(vec![Vec::new()], |ticks, choice| {
        let longer = |done: &Vec<_>| {
            Vec::from_iter(
                choice
                    .options
                    .iter()
                    .map(|it| [&done[..], &[(choice.who.clone(), it.clone())]].concat()),
            )
        };
        ticks.iter().flat_map(longer).collect()
    });
    for done in ticks.into_iter().filter(|done| !done.is_empty()) {
        all_after(&position.after(done).unwrap(), found);
    }
}

#[test]
fn a_view_holds_what_its_player_did_saw_and_may_do() {
    let mut position = example("kuhn.dl").start().unwrap();
    for who in ["ann", "bob"] {
        let die = position.choices()[0].who.clone();
        position = position.after([(die, if who == "ann" { "king" } else { "jack" })]).unwrap();
    }
    let position = position.after([("ann", "bet")]).unwrap();
    let [ann, bob] = PLAYERS.map(|who| position.view(who).unwrap());
    assert_eq!(ann.to_string(), "sees[1](card(king)) legal[2](bet, check) does[3](bet)");
    assert_eq!(bob.to_string(), "sees[2](card(jack)) sees[3](did(ann, bet)) legal[3](call, fold)");
    assert!(json(&bob).contains("jack") && !json(&bob).contains("king"));
}

#[test]
fn two_plays_with_one_view_and_seed_get_one_move() {
    let mut repeats = 0;
    for seed in scaled(12) {
        let (game, mut positions) = (game(&Veiled::new(seed).rules(true)), Vec::new());
        all_after(&game.start().unwrap(), &mut positions);
        let (mut moves, mut kept) = (HashMap::new(), HashMap::new());
        let mut search = by_trials(30);
        search.depth.take_if(|_| seed % 4 == 0);
        for (position, who) in positions.iter().flat_map(|it| PLAYERS.map(|who| (it, who))) {
            if position.moves(who).len() > 1 {
                let (view, made) = (
                    position.view(who).unwrap(),
                    position.choose(who, Player::Searching(search), seed).unwrap(),
                );
                // Nor does it matter what an opponent has been shown before, or whether it was ever shown a position.
                let old =
                    kept.entry(who).or_insert_with(|| game.opponent(&view, seed, search).unwrap());
                old.see(&view).unwrap();
                assert_eq!((old.decide().unwrap().clone(), old.is_blind()), (made.clone(), false));
                repeats += u32::from(moves.contains_key(&view));
                assert_eq!(*moves.entry(view).or_insert(made.clone()), made);
            }
        }
    }
    assert!(repeats > 50, "{repeats}");
}

#[test]
fn a_search_knows_what_a_hint_shows_and_no_more() {
    let blind = GUESS
        .replace("sees[n](you, H)", "sees[n](you, shuffled)")
        .replace("does[n](hint, H).", "does[n](hint, _).");
    for (rules, wins) in
        [(GUESS, 270..330), (&blind, 20..60), (&GUESS.replace(":- hidden.", ""), 400..401)]
    {
        for kind in [Player::Search(200), Player::Searching(by_trials(200))] {
            let found = played(&game(rules), 400, kind).unwrap();
            assert!(wins.contains(&found.players[0].wins), "{found:?}");
            assert_eq!(
                found.guesses.map(|it| (it.moves, it.blind)),
                rules.contains("hidden").then_some((400, 0))
            );
        }
    }
    assert_eq!(game(GUESS).solve(&Solve::default()).unwrap().values[0].1, 0.75);
}

#[test]
fn in_a_small_game_it_bluffs_as_often_as_is_best() {
    let kuhn = example("kuhn.dl");
    let mut position = kuhn.start().unwrap();
    for card in ["queen", "jack"] {
        position = position.after([(position.choices()[0].who.clone(), card)]).unwrap();
    }
    let position = position.after([("ann", "check")]).unwrap();
    let bluffs =
        |seed: &u64| position.choose("bob", Player::Search(100), *seed).unwrap() == "bet".into();
    let count = (0..900).filter(bluffs).count();
    assert!((255..345).contains(&count), "{count}");
}

/// One card lies face down, and then three of the others are turned up in one tick.
const FLOP: &str = ":- hidden.  :- state secret(-> card), up(card).
    chance[0](hole, C, 1) :- between(1, 20, C).
    secret[n](C) :- does[n](hole, C).
    chance[n](flop(K), C, 1) :- does[n](hole, S), between(1, 3, K), between(1, 20, C), C \\= S.
    up[n](C) :- does[n](flop(_), C).
    sees[n](you, card(K, C)) :- does[n](flop(K), C).
    legal[2](you, M) :- member(M, [low, high]).  over[3].
    score[n](you, 1) :- does[n](you, M), (secret[n] > 10 -> M = high ; M = low).";

#[test]
fn rolls_that_are_seen_together_leave_the_secret_open() {
    let flop = game(FLOP);
    let found = played(&flop, 30, Player::Searching(by_trials(20))).unwrap();
    assert_eq!(found.guesses.map(|it| (it.moves, it.blind)), Some((30, 0)));
    assert!(found.players[0].wins < 27, "{found:?}");
    let cheat = game(&format!("{FLOP} prefer[n](you, high, 1) :- secret[n] > 10."));
    played(&cheat, 1, Player::Rules).unwrap();
    assert!(warnings(&cheat)[0].contains("`prefer` reads what `you` cannot see"));
}

#[test]
fn a_rare_secret_is_found_once_it_has_shown_itself() {
    let rare = game(
        ":- hidden.  :- state secret(-> card).
        chance[0](hole, C, W) :- between(1, 200, C), (C = 77 -> W = 1 ; W = 1000).
        secret[n](C) :- does[n](hole, C).
        legal[1](you, look).  sees[2](you, glow) :- secret[2](77).
        legal[2](you, M) :- member(M, [leave, take]).  over[3].
        score[n](you, 1) :- does[n](you, M), (secret[n](77) -> M = take ; M = leave).",
    );
    let position = rare.start().unwrap().after([("hole", 77)]).unwrap();
    let position = position.after([("you", "look")]).unwrap();
    for seed in 0..5 {
        let mut you = position.opponent_with("you", seed, by_trials(20)).unwrap();
        assert_eq!((you.decide().unwrap().clone(), you.is_blind()), ("take".into(), false));
    }
}

#[test]
fn its_plays_do_not_depend_on_the_threads() {
    let letters = example("letters-hidden.dl");
    let [one, two] = [1, 2].map(|threads| {
        json(&played(&with(&letters, |it| it.threads = threads), 20, Player::Search(40)).unwrap())
    });
    assert!(one == two && one.contains(r#""blind":0"#), "{one}");
    assert_eq!(warnings(&letters), [""; 0]);
}

#[test]
fn many_dice_at_once_are_fitted_one_by_one() {
    let cups = game(
        ":- hidden.  :- state shows(die -> face).
        chance[0](die(D), F, 1) :- between(1, 20, D), between(1, 6, F).
        shows[n](D, F) :- does[n](die(D), F).
        sees[n](you, shows(D, F)) :- does[n](die(D), F), D =< 10.
        legal[1](you, F) :- between(1, 6, F).
        over[2].  score[n](you, 1) :- does[n](you, shows[n](7)).",
    );
    assert_eq!(played(&cups, 10, Player::Searching(by_trials(30))).unwrap().players[0].wins, 10);
}

#[test]
fn a_search_that_finds_no_position_moves_at_random_and_is_counted() {
    // Only one deal in 10^12 gives this number, and a near miss shows nothing.
    let lock = game(
        ":- hidden.  :- state code(-> number: int).  code[0](0).
        chance[n](wheel(W), D, 1) :- n < 1, between(0, 11, W), between(0, 9, D).
        code[n](S) :- does[n](wheel(0), _), S = sum V : { does[n](wheel(W), D), V = D * 10 ** W }.
        sees[1](you, code[1]).
        legal[1](you, M) :- member(M, [left, right]).  over[2].",
    );
    let found = played(&lock, 1, Player::Search(10)).unwrap();
    assert_eq!(found.guesses.map(|it| (it.moves, it.blind)), Some((1, 1)));
    assert!(warnings(&lock)[0].contains("no position that fits its view for 1 of 1 moves"));
}

#[test]
fn a_secret_that_chance_has_not_dealt_is_refused() {
    let seeded = game(
        ":- hidden.  secret(S) :- random(card, 10, S).  sees[0](you, nothing).
        prefer[0](you, S, 1) :- secret(S).
        legal[0](you, K) :- between(0, 9, K).  over[1].  score[n](you, 1) :- does[n](you, K), secret(K).",
    );
    assert!(played(&seeded, 5, Player::Rules).is_ok());
    assert!(warnings(&seeded)[0].contains("nothing checks whether `prefer` reads a secret"));
    let errors = [
        played(&seeded, 5, Player::Search(5)).unwrap_err(),
        seeded.solve(&Solve::default()).unwrap_err(),
        seeded.start().unwrap().opponent("you", 0).unwrap_err(),
    ];
    assert!(
        errors.iter().all(|error| error.to_string().contains("deal by `chance`")),
        "{errors:?}"
    );
    let mut world = World::new(&Program::compile(GUESS).unwrap());
    world.step().unwrap();
    world.insert("does/2", ("card", 3)).unwrap();
    world.step().unwrap();
    let error = played(&Game::new(&world).unwrap(), 5, Player::Search(5)).unwrap_err();
    assert!(error.to_string().contains("starts at tick 1"), "{error}");
}

#[test]
fn a_script_that_reads_a_secret_is_shown_two_plays() {
    let honest = game(&format!("{GUESS} prefer[n](you, H, 1) :- sees[n](you, H)."));
    let cheat = game(&format!("{GUESS} prefer[n](you, secret[n], 1)."));
    for (game, count) in [(&honest, 0), (&cheat, 1)] {
        played(game, 5, Player::Rules).unwrap();
        assert_eq!(warnings(game).len(), count);
        game.explore(&Explore::default()).unwrap();
        let found = warnings(game);
        let plays =
            "after `card: 0; hint: 0` it plays `0`\n  note: after `card: 1; hint: 0` it plays `1`";
        assert!(found.len() == count && found.iter().all(|it| it.contains(plays)), "{found:?}");
    }
}

#[test]
fn exploring_finds_every_such_script() {
    let mut kinds = [0; 2];
    for seed in scaled(40) {
        // It prefers its first move at just one node.
        let veiled = Veiled::new(seed);
        let Some(node) = veiled.0.iter().rposition(|it| it.moves[0] > 1) else { continue };
        let (game, mut positions) = (
            game(&format!("{} prefer[n](ann, 1, 1) :- at[n]({node}).", veiled.rules(true))),
            Vec::new(),
        );
        all_after(&game.start().unwrap(), &mut positions);
        let there = positions
            .iter()
            .find(|it| it.facts()[0].to_string() == format!("at({node})"))
            .unwrap()
            .view("ann")
            .unwrap();
        let cheats = positions.iter().filter(|it| it.view("ann").unwrap() == there).count() > 1;
        game.explore(&Explore::default()).unwrap();
        assert_eq!(warnings(&game).iter().any(|it| it.contains("cannot see")), cheats, "{seed}");
        kinds[usize::from(cheats)] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 3), "{kinds:?}");
}

#[test]
fn telling_a_stranger_or_nobody_gets_a_warning() {
    let told = |rules: &str| {
        let game = game(rules);
        played(&game, 1, Player::Random).unwrap();
        warnings(&game).join("\n")
    };
    assert_eq!(told(GUESS), "");
    let misspelt = told(&GUESS.replace("sees[n](you", "sees[n](yuo"));
    for words in ["tells `yuo`, who is no player", "did you mean `you`?", "tells `you` nothing"] {
        assert!(misspelt.contains(words), "{misspelt}");
    }
    assert!(
        told(&GUESS.replace("sees[n](you", "hears[n](you"))
            .contains("no rule says what a player `sees`")
    );
    assert!(told(&format!("{GUESS} sees[n](you, card, 1).")).contains("so `sees/3` means nothing"));
    // Without the directive, `sees` is the author's own.
    assert_eq!(told(&GUESS.replace("sees[n](you", "sees[n](yuo").replace(":- hidden.", "")), "");
}

#[cfg(feature = "cli")]
#[test]
fn a_person_is_shown_a_view_until_the_end() {
    use crate::common::{Scratch, program, run};
    let scratch = Scratch::new();
    let rules = GUESS
        .replace("card, C, 1) :- between(0, 9, C)", "card, 7, 1)")
        .replace("H = C", "H = 2")
        .replace("W = 1", "W = 0");
    let file =
        scratch.file("guess.dl", rules + "show[n](0, 0, secret[n]).  show[n](you, 5, 5, back).");
    let input = format!("why secret(_)\nsave {}\n11\n3\nwhy secret(_)\n", scratch.path("play.dl"));
    let out = run(program().args(["game", "play", &file, "--seed", "1"]), &input).ok();
    let (during, after) = out.split_once("The whole play").unwrap();
    assert!(
        during.contains("2. you sees 2\n")
            && during.contains("back")
            && during.matches("could tell a secret").count() == 2,
        "{out}"
    );
    assert!(during.matches(" 7").count() == 1 && !during.contains("card"), "{out}");
    assert!(after.contains("1. card: 7") && after.contains("secret[3](7)"), "{out}");
}

#[cfg(feature = "cli")]
#[test]
fn the_second_person_of_a_tick_takes_back_only_that_tick() {
    use crate::common::{Scratch, program, run};
    let scratch = Scratch::new();
    let file = scratch.file(
        "hands.dl",
        ":- hidden.  player(ann). player(bob).
        legal[n](P, M) :- player(P), member(M, [left, right]).
        sees[n](P, did(M)) :- does[n](P, M).  over[2].",
    );
    let args = ["game", "play", &file, "--as", "ann", "--as", "bob"];
    let out = run(program().args(args), "left\nleft\nleft\nundo\nright\nright\n").ok();
    let whole = out.split_once("The whole play").unwrap().1;
    assert!(whole.contains("1. ann: left, bob: left\n2. ann: right, bob: right\n"), "{out}");
}
