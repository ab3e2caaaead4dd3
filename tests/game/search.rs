//! The search, held to exact answers.

use crate::tiny::{PLAYERS, Spot, Tiny, scaled};
use crate::{NIM, example, game, json, with};
use fastrand::Rng;
use ludolog::Value;
use ludolog::game::{Backend, Game, Player, Search, Simulate, Solve};

/// The move of a player at the start.
fn opening(game: &Game, who: &str, kind: &str, seed: u64) -> Value {
    game.start().unwrap().choose(who, kind.parse().unwrap(), seed).unwrap()
}

#[test]
fn its_loss_against_perfect_play_falls_with_more_trials() {
    let mut losses = [0.0; 3];
    for seed in scaled(25) {
        let tiny = Tiny::new(&mut Rng::with_seed(seed), 16, 4, seed % 3 > 0, false);
        let values = tiny.iterated(1);
        for start in 0..4 {
            let (game, Spot::Turn(who, ..)) = (game(&tiny.rules(start)), &tiny.0[start]) else {
                continue;
            };
            let solved = game.solve(&Solve::default()).unwrap().values[0].1;
            for (loss, trials) in losses.iter_mut().zip([4, 40, 1_000]) {
                let made =
                    opening(&game, PLAYERS[*who], &format!("search:{trials},trials=random"), seed);
                *loss +=
                    (tiny.outcomes(start, &values)[made.as_int().unwrap() as usize] - solved).abs();
            }
        }
    }
    assert!(losses[1] < losses[0] / 1.5 && losses[2] < losses[1] / 3.0, "{losses:?}");
}

/// Rock wins ten times as much, so the equilibrium has paper in 10 plays of 12.
const STAKES: &str = "stake(rock, scissors, 10). stake(scissors, paper, 1). stake(paper, rock, 1).
    other(ann, bob). other(bob, ann).
    legal[0](P, M) :- other(P, _), stake(M, _, _).
    over[n] :- does[n](_, _).
    score[n](P, S) :- other(P, Q), does[n](P, A), does[n](Q, B), stake(A, B, S).
    score[n](P, -S) :- other(P, Q), does[n](P, A), does[n](Q, B), stake(B, A, S).";

#[test]
fn simultaneous_moves_tend_to_the_equilibrium() {
    let start = game(STAKES).start().unwrap();
    let loss = |trials| {
        let made = Vec::from_iter(
            (0..600).map(|seed| start.choose("ann", Player::Search(trials), seed).unwrap()),
        );
        let [rock, paper, scissors] = ["rock", "paper", "scissors"]
            .map(|it| made.iter().filter(|&made| *made == it.into()).count() as f64 / 600.0);
        (10.0 * scissors - paper).max(rock - scissors).max(paper - 10.0 * rock)
    };
    let losses = [2, 20, 400].map(loss);
    assert!(losses[0] > losses[1] && losses[1] > losses[2] && losses[2] < 0.3, "{losses:?}");
}

/// A row of places with a prize or a pit at its end, which `fast` reaches sooner than `slow`.
fn corridor(score: &str) -> Game {
    game(&format!(
        ":- state at(-> x).  at[0](0).  stride(slow, 1).  stride(fast, 2).  stride(stay, 0).
        legal[n](you, M) :- stride(M, D), (D > 0 ; {score} > 0).
        at[n](X + D) :- does[n](you, M), stride(M, D), at[n-1](X).
        over[n] :- at[n](X), X >= 4.  score[n](you, {score}) :- over[n]."
    ))
}

#[test]
fn it_prefers_a_sooner_win_and_a_later_loss() {
    for seed in 0..10 {
        assert_eq!(opening(&corridor("1"), "you", "search:300", seed), "fast".into());
        assert_eq!(opening(&corridor("-1"), "you", "search:300", seed), "slow".into());
    }
}

#[test]
fn it_proves_what_it_can_and_keeps_that_for_the_next_move() {
    let mut position = game(NIM).start().unwrap();
    let mut ann = position.opponent("ann", 3).unwrap();
    ann.think(std::time::Duration::MAX).unwrap();
    assert!(ann.is_sure() && ann.best().to_string() == "take(b, 1)");
    // From here on it wins without another trial.
    loop {
        position = position.after([("ann", ann.best().clone())]).unwrap();
        let Some(reply) = position.moves("bob").first().cloned() else { break };
        position = position.after([("bob", reply)]).unwrap();
        ann.move_to(&position).unwrap();
        assert_eq!(ann.trials(), 0);
    }
    assert_eq!(position.scores().unwrap(), [("ann".into(), 1.0)]);
    // It can also go back, or to another game, and then starts afresh.
    ann.move_to(&game(NIM).start().unwrap()).unwrap();
    assert!(!ann.is_sure() && ann.decide().unwrap().to_string() == "take(b, 1)");
}

#[test]
fn each_of_three_players_aims_at_its_own_result() {
    // If `a` passes, `b` takes what is best for `b`, although the other choice would hurt `a`.
    let game = game(
        "legal[0](a, take). legal[0](a, pass).  legal[n](b, M) :- does[n](a, pass), member(M, [kind, cruel]).
        pays(take, 2, 0, 3).  pays(kind, 5, 4, 0).  pays(cruel, 0, 1, 6).
        over[n] :- does[n](_, M), pays(M, _, _, _).
        score[n](P, S) :- does[n](_, M), pays(M, A, B, C), member(<P, S>, [<a, A>, <b, B>, <c, C>]).",
    );
    assert!((0..10).all(|seed| opening(&game, "a", "search:200", seed) == "pass".into()));
}

/// Only the right move in each of 30 ticks opens a lock, and a bribe at the start is worth a little.
const LOCK: &str = ":- state right(-> moves: int = 0).
    legal[0](you, bribe).  legal[n](you, M) :- member(M, [yes, no]).
    right[n] += 1 :- does[n](you, yes).
    over[n] :- does[n](you, bribe) ; n = 30.
    score[n](you, 1) :- does[n](you, bribe).  score[n](you, 10) :- right[n](30).
    prefer[n](you, yes, 1).  lead[n](you, 100 * R) :- right[n](R).";

#[test]
fn trials_follow_the_script_or_stop_at_an_estimate() {
    let game = game(LOCK);
    let cases = [
        ("", "yes"),
        (",trials=random", "bribe"),
        (",trials=random,depth=3", "bribe"),
        (", Trials=Random, depth=3, estimate=lead", "yes"),
    ];
    for (options, known) in cases {
        let kind = format!("search:200{options}");
        assert_eq!(opening(&game, "you", &kind, 1), known.into(), "{kind}");
        let mut plays = Simulate::new(1);
        plays.others = kind.parse().unwrap();
        let length = game.simulate(&plays).unwrap().length.unwrap().max;
        assert_eq!(length, if known == "yes" { 30 } else { 1 }, "{kind}");
    }
    // No estimate counts for more than a win.
    let sure = self::game(&LOCK.replace("(you, 1) :- does", "(you, 10) :- does"));
    assert_eq!(opening(&sure, "you", "search:200,depth=3,estimate=lead", 1), "bribe".into());
    let error = game
        .start()
        .unwrap()
        .choose("you", "search:9,estimate=laed".parse().unwrap(), 1)
        .unwrap_err();
    assert!(error.to_string().contains("did you mean `lead`"), "{error}");
}

#[test]
fn a_search_reads_as_it_prints() {
    for text in ["search:5", "search:0.5ms", "search:2000ms,trials=random,depth=4,estimate=myLead"]
    {
        assert_eq!(text.parse::<Player>().unwrap().to_string(), text);
    }
    assert_eq!(
        " Search: 2s , trials=rules".parse::<Player>().unwrap().to_string(),
        "search:2000ms"
    );
    assert_eq!("search:5,trials=rules".parse::<Player>().unwrap(), Player::Search(5));
    for text in [
        "search",
        "search:0",
        "search:-1ms",
        "search:infs",
        "search:5,",
        "search:5,depth=0",
        "search:5,estimate=",
    ] {
        assert!(text.parse::<Player>().is_err(), "{text}");
    }
    let (game, mut options) = (game(NIM), Simulate::new(1));
    options.others = "search:1ms".parse().unwrap();
    game.simulate(&options).unwrap();
    assert!(game.take_warnings().iter().any(|it| it.message().contains("cannot be repeated")));
}

#[test]
fn narrow_and_wide_rounds_play_the_trials_of_compiled_ticks() {
    for (name, trials, ticks) in
        [("tictactoe.dl", 700, 9), ("pig.dl", 300, 12), ("pig.dl", 6_500, 5)]
    {
        let mut options = Simulate::new(2);
        (options.others, options.moves, options.ticks) = (Player::Search(trials), true, ticks);
        let [plain, fast] =
            [(Backend::Rules, 1), (Backend::Circuit, 2)].map(|(backend, threads)| {
                with(&example(name), |settings| settings.threads = threads)
                    .with_backend(backend)
                    .simulate(&options)
                    .unwrap()
            });
        assert_eq!(
            (fast.engine, json(&fast).replace("circuit", "rules")),
            ("circuit", json(&plain))
        );
    }
}

#[test]
fn an_opponent_makes_the_same_moves_with_a_circuit_and_without() {
    let played = |backend| {
        let game = example("pig.dl").with_backend(backend);
        assert_eq!(game.prepare_search(&Search::default()), backend == Backend::Circuit);
        let (mut position, mut moves) = (game.start().unwrap(), Vec::new());
        let mut ann = position.opponent("ann", 5).unwrap();
        while !position.is_over() {
            let done = Vec::from_iter(position.choices().iter().map(|choice| {
                let what = match choice.who == "ann".into() {
                    true => ann
                        .move_to(&position)
                        .and_then(|()| ann.think_for_trials(48))
                        .map(|()| ann.best().clone()),
                    false => position.choose(choice.who.clone(), Player::Random, 5),
                };
                (choice.who.clone(), what.unwrap())
            }));
            position = position.after(done.clone()).unwrap();
            moves.push(done);
        }
        moves
    };
    assert_eq!(played(Backend::Circuit), played(Backend::Rules));
}
