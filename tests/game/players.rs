//! Simulations, the kinds of player, and the opponent that a host calls.

use crate::{ENDLESS, NIM, example, game, json, with};
use ludolog::game::{Player, Simulate, Vary};
use ludolog::lang::Cancel;
use ludolog::{ErrorKind, Value};
use std::time::Duration;

fn against(plays: u64, players: &[(&str, Player)]) -> Simulate {
    let mut options = Simulate::new(plays);
    options.players = players.iter().map(|&(who, kind)| (who.into(), kind)).collect();
    options
}

/// Guess a coin that `random/3` tosses in the same tick.
const GUESS: &str = "legal[n](you, Side) :- between(0, 1, Side).
    over[n] :- does[n](you, _).
    score[n](you, 1) :- does[n](you, Side), random(toss(n), 2, Side).";

#[test]
fn a_seed_gives_the_same_figures_on_any_number_of_threads() {
    let mut options = against(1_100, &[("ann", Player::Search(1))]);
    options.moves = true;
    let scaled = NIM.replace("score[n](Q, 1) :-", "score[n](Q, R / 7) :- random(n, 100, R),");
    let scaled = scaled.replace("(a, 3)", "(a, 1)").replace("(b, 4)", "(b, 2)");
    let run = |threads, seed| {
        let game =
            with(&game(&scaled), |settings| (settings.threads, settings.seed) = (threads, seed));
        json(&game.simulate(&options).unwrap())
    };
    let first = run(1, 0);
    assert!(first.starts_with(r#"{"plays":1100,"unfinished":0,"#), "{first}");
    assert_eq!(first, run(3, 0));
    assert_ne!(first, run(3, 1));
}

/// The scheme of `crates/game/src/draw.rs`, written out again from its description.
#[test]
fn random_moves_follow_the_documented_scheme() {
    assert_follows_the_scheme(2_500, 2_500);
    assert_follows_the_scheme(66_000, 2_048);
}

fn assert_follows_the_scheme(plays: u64, lanes: u64) {
    let stir = |key: u64, counter: u64| {
        let mut z = key.wrapping_add((counter.wrapping_add(1)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    };
    let (seed, you) = (9, b"you".map(u64::from).into_iter().fold(0, stir));
    let mut chosen = [0; 5];
    for (lane, step) in (0..plays).map(|play| (play % lanes, play / lanes * 2)) {
        let source = [0, 1, lane / 64, step, you].into_iter().fold(seed, stir);
        let bit =
            |attempt: u64, at: u64| (stir(source, attempt * 64 + at) >> (lane % 64) & 1) << at;
        let mut numbers = (0..).map(|attempt| bit(attempt, 0) + bit(attempt, 1) + bit(attempt, 2));
        chosen[numbers.find(|&number| number < 5).unwrap() as usize] += 1;
    }
    let game = game("legal[n](you, M) :- member(M, [e, d, c, b, a]). over[n] :- does[n](_, _).");
    let mut options = Simulate::new(plays);
    options.moves = true;
    let moves = with(&game, |settings| settings.seed = seed).simulate(&options).unwrap().moves;
    assert_eq!(Vec::from_iter(moves.iter().map(|one| one.chosen)), chosen);
    assert!(moves.iter().all(|one| one.offered == plays && one.mean == Some(0.0)));
}

#[test]
fn the_highest_score_wins_and_a_lone_player_needs_more_than_nothing() {
    let results = |scores: &str| {
        let found = game(&format!("legal[n](a, go). over[n] :- does[n](a, go). {scores}"));
        let found = found.simulate(&Simulate::new(3)).unwrap();
        (Vec::from_iter(found.players.iter().map(|player| player.wins)), found.draws)
    };
    assert_eq!(results(""), (vec![0], 0));
    assert_eq!(results("score[n](a, 0.5)."), (vec![3], 0));
    assert_eq!(results("score[n](b, -1)."), (vec![3, 0], 0));
    assert_eq!(results("score[n](b, 0)."), (vec![0, 0], 3));
    assert_eq!(results("score[n](a, 2). score[n](b, 2.0). score[n](c, 1)."), (vec![0, 0, 0], 3));
}

#[test]
fn unfinished_plays_have_no_scores_lengths_or_moves() {
    let mut options = Simulate::new(200);
    (options.ticks, options.moves) = (2, true);
    let found = game(&format!("{ENDLESS} over[n] :- gold[n](4).")).simulate(&options).unwrap();
    assert!((130..170).contains(&found.unfinished) && found.plays == 200, "{found:?}");
    assert_eq!(found.players[0].score.unwrap().mean, 4.0);
    assert_eq!(json(&found.length), r#"{"mean":2.0,"min":2,"max":2}"#);
    assert_eq!([found.moves[0].chosen, found.moves[1].chosen], [0, 2 * (200 - found.unfinished)]);

    let found = game("legal[n](you, go) :- !does[n](_, _).").simulate(&options).unwrap();
    let known = r#"{"plays":200,"unfinished":200,"draws":0,"length":null,"engine":"rules","players":{"you":{"wins":0,"mean":null,"low":null,"high":null}},"edges":[],"unseen":"#;
    assert!(json(&found).replace("circuit", "rules").starts_with(known), "{found:?}");
    assert_eq!(found.dead_ends, 200);
}

#[test]
fn a_scripted_player_follows_its_weights() {
    let rules = "legal[n](you, M) :- member(M, [a, b, c]). over[n] :- does[n](_, _).";
    let chosen = |prefer: &str| {
        let mut options = against(600, &[("you", Player::Rules)]);
        options.moves = true;
        let moves = game(&format!("{rules} {prefer}")).simulate(&options).unwrap().moves;
        Vec::from_iter(moves.iter().map(|one| (one.chosen as f64 / 100.0).round() as u8))
    };
    assert_eq!(
        chosen("prefer[n](you, a, 1). prefer[n](you, c, 2). prefer[n](you, c, 3)."),
        [1, 0, 5]
    );
    assert_eq!(chosen("prefer[n](you, illegal, 9). prefer[n](other, a, 9)."), [2, 2, 2]);
}

#[test]
fn search_beats_chance_but_sees_no_roll() {
    let wins = |rules: &str, who, plays, trials| {
        let found =
            game(rules).simulate(&against(plays, &[(who, Player::Search(trials))])).unwrap();
        found.player(who).unwrap().wins
    };
    assert_eq!(wins(NIM, "ann", 4, 400), 4);
    assert!((70..130).contains(&wins(GUESS, "you", 200, 10)));
}

#[test]
fn a_broken_constraint_gives_the_first_play_that_breaks_it_with_its_seed() {
    let game = game(&format!("{ENDLESS} :- never gold[n](7), random(n, 40, 0). over[n] :- n = 6."));
    let first = |threads, plays| {
        let found =
            with(&game, |settings| settings.threads = threads).simulate(&Simulate::new(plays));
        found.unwrap().violation.map(|found| (found.error.to_string(), found.play))
    };
    let (message, play) = first(1, 1_000).unwrap();
    assert_eq!(first(3, 1_000), Some((message.clone(), play.clone())));
    assert_eq!(game.replay(&play).unwrap_err().kind(), ErrorKind::Violation);
    let number: u64 =
        message.split("in play ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(number > 1 && first(2, number).is_some() && first(2, number - 1).is_none());
}

#[test]
fn cancelling_keeps_what_was_done() {
    let (cancel, done) = (Cancel::default(), std::sync::atomic::AtomicU64::new(0));
    let game = with(&game(&format!("{ENDLESS} over[n] :- gold[n](3).")), |s| {
        s.cancel = Some(cancel.clone())
    });
    let switch = cancel.clone();
    // A circuit finishes many plays at once.
    let game = game.with_backend(ludolog::game::Backend::Rules).with_progress(move |more| {
        if done.fetch_add(more, std::sync::atomic::Ordering::Relaxed) + more >= 20 {
            switch.cancel();
        }
    });
    let mut options = Simulate::new(1_000_000);
    options.ticks = 4;
    let found = game.simulate(&options).unwrap();
    assert_eq!((found.plays, found.finished().unwrap_err().kind()), (20, ErrorKind::Cancelled));
    cancel.reset();
    let found = game.explore(&Default::default()).unwrap();
    assert!(found.positions >= 20 && found.goal.is_some());
    assert_eq!(found.stopped.map(|error| error.kind()), Some(ErrorKind::Cancelled));
}

#[test]
fn a_fact_or_the_start_of_a_state_can_vary() {
    let values = |rules: &str, vary: &str| {
        let (game, vary) = (game(rules), vary.parse::<Vary>()?);
        let value = |value| Ok(game.varied(&vary, value)?.solve(&Default::default())?.values[0].1);
        vary.values().iter().map(value).collect::<ludolog::Result<Vec<_>>>()
    };
    assert_eq!(values(NIM, "heap(b, 2..4)").unwrap(), [1.0, 0.0, 1.0]);
    assert_eq!(values(NIM, "heap[0]([b, c], 4)").unwrap(), [1.0, 1.0]);
    let rules = "cost(ice, 1). cost(fire, 2). twice(S, 2 * C) :- cost(S, C). bell[0](1).
        legal[n](you, go). over[n] :- does[n](_, _). score[n](you, C) :- twice(fire, C).";
    assert_eq!(values(rules, "cost(fire, -1 .. 1)").unwrap(), [-2.0, 0.0, 2.0]);
    assert_eq!(values(rules, "cost(fire, [0.25])").unwrap(), [0.5]);
    let cards = ":- relation card(name -> cost, draws).  card(smithy, 4, 3).  card(moat, 2, 2).
        legal[n](you, go). over[n] :- does[n](_, _). score[n](you, 10 * C + D) :- card(smithy, C, D).";
    assert_eq!(values(cards, "card(smithy, cost: 1..3)").unwrap(), [13.0, 23.0, 33.0]);
    assert_eq!(values(cards, "card(draws: [7], name: smithy)").unwrap(), [47.0]);
    let named: Vary = "card(smithy, cost: 1..3)".parse().unwrap();
    assert_eq!(named.text(&2.into()), "card(smithy, cost: 2)");
    for (vary, why) in [
        ("card(smithy, cots: 1..3)", "did you mean `cost`"),
        ("card(cost: 1..3)", "2 facts match `card(cost: _)`"),
    ] {
        let error = values(cards, vary).unwrap_err().to_string();
        assert!(error.contains(why), "{vary}: {error}");
    }
    for (vary, why) in [
        ("cost(fier, 1..2)", "no fact matches `cost(fier, _)`"),
        ("cots(fire, 1..2)", "did you mean `cost/2`"),
        ("twice(fire, 1..2)", "derived by a rule"),
        ("bell(1..2)", "is not state"),
        ("cost(fire, 2)", "exactly one argument"),
        ("cost(fire, 2..1)", "no values"),
        ("cost(fire, 0.5..1.5)", "or one list"),
        ("cost(Spell, 1..2)", "plain values"),
        ("cost(_, 1..2)", "2 facts match"),
        ("cost(fire, 1..9223372036854775807)", "limit of 1000 values"),
    ] {
        let error = values(rules, vary).unwrap_err().to_string();
        assert!(error.contains(why), "{vary}: {error}");
    }
}

fn at(x: i64, y: i64) -> Value {
    Value::compound("at", [x.into(), y.into()])
}

#[test]
fn an_opponent_thinks_in_slices_and_blocks() {
    let mut position = example("tictactoe.dl").start().unwrap();
    for (who, square) in [("x", at(1, 1)), ("o", at(2, 2)), ("x", at(1, 2))] {
        position = position.after([(who, square)]).unwrap();
    }
    let mut opponent = position.opponent("o", 1).unwrap();
    opponent.think(Duration::ZERO).unwrap();
    assert!(opponent.trials() == 0 && position.moves("o").contains(opponent.best()));
    // Slices that end in the middle of trials change nothing.
    while opponent.trials() < 100 {
        opponent.think(Duration::from_micros(50)).unwrap();
    }
    let mut opponent = std::thread::spawn(|| opponent).join().unwrap();
    opponent.think_for_trials(300 - opponent.trials()).unwrap();
    assert_eq!(*opponent.best(), at(1, 3));
    assert_eq!(position.choose("o", Player::Search(300), 1).unwrap(), at(1, 3));
}

#[test]
fn a_position_refuses_what_is_not_legal_and_stays_as_it_was() {
    let start = example("tictactoe.dl").start().unwrap();
    let refusal =
        |moves: &[(&str, Value)]| start.after(moves.iter().cloned()).unwrap_err().to_string();
    assert!(refusal(&[("o", at(1, 1))]).contains("`at(1, 1)` is not legal for `o`"));
    assert!(refusal(&[("x", at(1, 1)), ("x", at(1, 2))]).contains("two moves"));
    assert!(refusal(&[]).contains("`x` needs a move"));
    let play = |squares: [Value; 3]| {
        ["x", "o", "x"]
            .into_iter()
            .zip(squares)
            .fold(start.clone(), |at, done| at.after([done]).unwrap())
    };
    assert_eq!(play([at(1, 1), at(2, 2), at(3, 3)]), play([at(3, 3), at(2, 2), at(1, 1)]));
    assert_ne!(play([at(1, 1), at(2, 2), at(3, 3)]), play([at(2, 2), at(1, 1), at(3, 3)]));
    assert_eq!(
        (start.board().unwrap().len(), json(&start.facts()[0].to_string())),
        (9, r#""turn(x)""#.into())
    );
}

#[test]
fn a_predicate_can_play_any_game_but_its_own() {
    use ludolog::game::Game;
    use ludolog::lang::{Predicate, Program, World};
    use std::sync::{Arc, OnceLock};
    let asking = |played: Arc<OnceLock<Game>>| {
        let count = Predicate::new("count(+Who, -Moves)", move |call| {
            call.answer(("you", played.get().unwrap().start()?.moves("ann").len()))
        });
        let rules = "legal[0](you, go).  over[1].  score[n](P, K) :- does[n](P, go), count(P, K).";
        let program = Program::builder().source(rules).predicates([count]).compile().unwrap();
        Game::new(&World::new(&program)).unwrap()
    };
    let scores = |game: &Game| game.start()?.after([("you", "go")])?.scores();
    assert_eq!(scores(&asking(Arc::new(game(NIM).into()))).unwrap(), [("you".into(), 7.0)]);
    let own = Arc::new(OnceLock::new());
    let error = scores(own.get_or_init(|| asking(own.clone()))).unwrap_err().to_string();
    assert!(error.contains("inside a host predicate of its own"), "{error}");
}

#[test]
fn a_host_that_gives_the_files_gives_the_policies_too() {
    use ludolog::host::{Options, Rules, Verb, playtest};
    let rules =
        "legal[0](you, K) :- between(1, 2, K).  over[1].  score[n](you, K) :- does[n](you, K).";
    let files = ludolog::InMemory::from_iter([(
        "low.csv",
        "player,move,value,legal[n],over[n],score[n],n\nyou,1,2,\"(you, 1) (you, 2)\",\"\",\"\",0\n",
    )]);
    let rules = Rules::compile(vec![("g.dl".into(), Some(rules.into()))], Some(files), Vec::new());
    let rules = rules.unwrap();
    let game = rules.game(&ludolog::lang::World::new(rules.program())).unwrap();
    let solve = |file: &str| {
        let options = Options::parse(&format!(r#"{{"players": "policy:{file}"}}"#)).unwrap();
        playtest(&game, Verb::Solve, options, false)
    };
    assert_eq!(solve("low.csv").unwrap().json["values"]["you"], 1.0);
    assert_eq!(
        solve("Cargo.toml").unwrap_err().kind(),
        ErrorKind::Io(std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_value_gets_the_same_dice_alone_as_among_others() {
    let dice = game(
        "most(6).  chance[0](die, F, 1) :- most(M), between(1, M, F).  over[1].
         score[n](you, F) :- does[n](die, F).",
    );
    let [alone, among] = ["most([5])", "most([5, 6])"].map(|text| {
        let varied = dice.varied(&text.parse().unwrap(), &5.into()).unwrap();
        varied.simulate(&Simulate::new(70_000)).unwrap().players[0].score.unwrap().mean
    });
    assert_eq!(alone, among);
}
