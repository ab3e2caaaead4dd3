//! A simulation claims no more than its plays show, and no less.

use crate::{game, json, with};
use ludolog::game::{Backend, Game, Player, Simulate, Simulation, Vary};
use ludolog::lang::{Predicate, Program, World};

/// One roll picks the seat that scores: each seat with its weight and its prize.
fn lottery(seats: &[(u32, u32)], score: &str) -> Game {
    let facts = seats
        .iter()
        .zip('a'..)
        .map(|((weight, prize), who)| format!("seat({who}, {weight}, {prize}). "));
    game(&format!(
        "{} legal[0](P, go) :- seat(P, _, _).  chance[0](die, P, W) :- seat(P, W, _).
        over[n] :- does[n](_, _).  {score}",
        String::from_iter(facts)
    ))
}

const STATED: &str = "score[n](P, N) :- does[n](die, P), seat(P, _, N).";
const EARNED: &str = ":- state gold(who -> coins).  gold[0](P, 0) :- seat(P, _, _).
    gold[n](P, G + N) :- does[n](die, P), seat(P, _, N), gold[n-1](P, G).
    score[n](P, G) :- gold[n](P, G).";
/// Nothing in the rules says how large this is.
const COUNTED: &str =
    "score[n](P, C) :- does[n](die, P), seat(P, _, N), C = count : { between(1, N, _) }.";

/// In how many of some seeds an edge is called.
fn called(game: &Game, plays: u64, seeds: u64) -> usize {
    let backend = if plays > 50 { Backend::Circuit } else { Backend::Rules };
    let has_edge = |&seed: &u64| {
        let game = with(game, |settings| settings.seed = seed).with_backend(backend);
        !game.simulate(&Simulate::new(plays)).unwrap().edges.is_empty()
    };
    (0..seeds).filter(has_edge).count()
}

/// `SEEDS` sets how many. The limit leaves room for the luck of that many.
#[test]
fn a_fair_game_is_called_unfair_at_most_one_time_in_twenty() {
    let seeds = std::env::var("SEEDS").map_or(60, |count| count.parse().unwrap());
    let most = 0.05 * seeds as f64 + 2.0 * (0.05 * seeds as f64).sqrt();
    let games: [(&[_], _); 8] = [
        (&[(1, 1); 2], STATED),
        (&[(1, 1); 3], STATED),
        (&[(1, 1); 6], STATED),
        (&[(999, 1), (1, 999)], STATED),
        (&[(20, 1), (4, 5), (1, 20)], STATED),
        (&[(1, 1); 2], EARNED),
        (&[(99, 1), (1, 99)], EARNED),
        (&[(3, 1), (1, 3)], COUNTED),
    ];
    let (sizes, mut total) = ([1, 2, 3, 7, 20, 100, 1_000], 0);
    for (seats, score) in games {
        let game = lottery(seats, score);
        let counts = sizes.map(|plays| called(&game, plays, seeds));
        println!("{seats:?}: {counts:?} of {seeds}");
        assert!(counts.iter().all(|&count| count as f64 <= most), "{seats:?} {score}: {counts:?}");
        total += counts.iter().sum::<usize>();
    }
    assert!(total as f64 <= 0.05 * (games.len() * sizes.len()) as f64 * seeds as f64, "{total}");
}

#[test]
fn a_real_edge_is_found() {
    for score in [STATED, EARNED, COUNTED] {
        for (odds, plays) in [(56, 1_000), (70, 100), (99, 20)] {
            let found = called(&lottery(&[(odds, 1), (100 - odds, 1)], score), plays, 40);
            println!("{odds}% in {plays} plays: {found} of 40");
            assert!(found >= 32, "{odds}% in {plays} plays of {score}: {found}");
        }
    }
}

#[test]
fn every_seat_is_compared_with_every_other() {
    let found = lottery(&[(3, 1), (1, 1), (3, 1)], STATED).simulate(&Simulate::new(2_000)).unwrap();
    let edges: serde_json::Value = serde_json::from_str(&json(&found.edges)).unwrap();
    assert_eq!(found.edges.len(), 2);
    for edge in edges.as_array().unwrap() {
        assert_eq!(
            Vec::from_iter(edge.as_object().unwrap().keys()),
            ["player", "over", "lead", "low", "high"]
        );
        let [low, high] = ["low", "high"].map(|key| edge[key].as_f64().unwrap());
        assert!(edge["over"] == "b" && (low..high).contains(&(2.0 / 7.0)), "{edge}");
    }
}

#[test]
fn no_edge_is_called_while_unfinished_plays_could_reverse_it() {
    let edges = |stalls: u32| {
        let rules = format!(
            "legal[0](ann, go). legal[0](bob, go). chance[0](die, ends, 10). chance[0](die, stalls, {stalls}).
            over[n] :- does[n](die, ends).  score[n](ann, 1)."
        );
        game(&rules).simulate(&Simulate::new(1_000)).unwrap().edges.len()
    };
    assert_eq!([1, 7, 10, 40].map(edges), [1, 1, 0, 0]);
}

#[test]
fn bounds_have_no_width_only_if_nothing_was_random() {
    let is_exact = |more: &str, kind| {
        let rules =
            format!("legal[0](you, a). over[n] :- does[n](_, _). score[n](you, 1.0e30). {more}");
        let mut options = Simulate::new(30);
        (options.others, options.moves) = (kind, true);
        let found = game(&rules).simulate(&options).unwrap();
        let (score, lead) = (found.players[0].score.unwrap(), found.moves[0].lead.unwrap());
        assert_eq!([score.mean, found.moves[0].mean.unwrap(), lead.mean], [1e30, 1e30, 0.0]);
        assert_eq!([lead.low == lead.high, found.unseen == 0.0], [score.low == score.high; 2]);
        assert!(found.unseen == 0.0 || (found.unseen * 30.0 - 3.0).abs() < 0.2);
        score.low == score.high
    };
    let script = "legal[0](you, b). prefer[n](you, a, 2).";
    assert!(is_exact("chance[0](die, 6, 5).", Player::Random) && is_exact(script, Player::Rules));
    for more in
        [script, "chance[0](die, 1, 1). chance[0](die, 2, 1).", "over[n] :- random(n, 9, 9)."]
    {
        assert!(!is_exact(more, Player::Random), "{more}");
    }
}

fn with_moves(rules: &str, plays: u64, seed: u64) -> Simulation {
    let mut options = Simulate::new(plays);
    options.moves = true;
    with(&game(rules), |settings| settings.seed = seed).simulate(&options).unwrap()
}

#[test]
fn a_move_that_every_play_has_leads_by_nothing() {
    let rules = "legal[n](you, wait).  chance[n](die, F, 1) :- between(1, 2, F).
        over[n] :- does[n](die, 1).  score[n](you, n).";
    let found = with_moves(rules, 500, 0);
    let wait = &found.moves[0];
    assert_eq!((wait.plays, wait.lead.unwrap().mean), (500, 0.0));
    assert!(wait.chosen > 900 && wait.mean == Some(found.players[0].score.unwrap().mean));
}

#[test]
fn a_good_move_ranks_above_lucky_ones_and_its_bounds_hold_its_lead() {
    // Each of four moves wins as often as its number says, and many rare ones half the time.
    let rules = "chance[0](deal, H, W) :- member(<H, W>, [<usual, 9>, <rare, 1>]).
        legal[1](you, M) :- does[n](deal, usual), between(1, 4, M).
        legal[1](you, odd(M)) :- does[n](deal, rare), between(1, 40, M).
        chance[1](die, F, 1) :- between(1, 10, F).  over[2].
        score[n](you, 1) :- does[n](die, F), does[n](you, M), (M = odd(_), F =< 5 ; member(M, [1, 2, 3, 4]), F =< 2 * M).";
    let mut held = 0;
    for seed in 0..20 {
        let found = with_moves(rules, 400, seed);
        let best = found.ranked_moves()[0];
        assert_eq!(best.choice, 4.into());
        assert!(found.moves.iter().any(|one| one.plays == 1 && one.mean > best.mean));
        held += usize::from(best.lead.is_some_and(|lead| (lead.low..lead.high).contains(&0.3)));
    }
    assert!(held >= 18, "{held}");
}

#[test]
fn no_edge_is_called_while_unfinished_plays_could_score_any_amount() {
    let game = game(
        ":- state g(who -> v: int).  legal[n](ann, go). legal[n](bob, go).
        chance[0](die, short, 9). chance[0](die, long, 1).  g[n](ann) += 1 :- does[n](die, short).
        g[n](bob) += 1 :- does[n](bob, go), !does[n](die, short).
        over[n] :- g[n](ann, 1) ; g[n](bob, 50).  score[n](P, V) :- g[n](P, V).",
    );
    let mut options = Simulate::new(500);
    assert_eq!(game.simulate(&options).unwrap().edges[0].who, "bob".into());
    options.ticks = 40;
    let cut = game.simulate(&options).unwrap();
    assert!(cut.edges.is_empty() && cut.verdict()[0].contains("unfinished plays could score"));
}

#[test]
fn varied_runs_share_the_chance_of_a_false_edge() {
    let fair = game(
        "coin(1).  legal[0](ann, go). legal[0](bob, go).  over[1].
        chance[0](die(C), P, 1) :- coin(C), legal[0](P, _).  score[n](P, 1) :- does[n](die(_), P).",
    );
    let vary: Vary = "coin(1..20)".parse().unwrap();
    let has_edge = |&seed: &u64| {
        let game = with(&fair, |settings| settings.seed = seed).with_backend(Backend::Rules);
        let run = |value| game.varied(&vary, value).unwrap().simulate(&Simulate::new(17)).unwrap();
        vary.values().iter().any(|value| !run(value).edges.is_empty())
    };
    assert!((0..20).filter(has_edge).count() <= 3);
}

#[test]
fn a_rare_prize_is_allowed_for_however_it_is_written() {
    let edges = |body: &str| {
        let rules = format!(
            "legal[0](ann, go). legal[0](bob, go).  chance[0](die, ann, 1.0e9). chance[0](die, bob, 1).
            over[1].  score[n](ann, 1) :- does[n](die, ann).  score[n](bob, S) :- does[n](die, bob), {body}."
        );
        let prize = Predicate::new("prize(?Who, -Worth)", |call| call.answer(("bob", 999)));
        let program = Program::builder().predicates([prize]).source(rules).compile().unwrap();
        let game = Game::new(&World::new(&program)).unwrap();
        game.simulate(&Simulate::new(100)).unwrap().edges.len()
    };
    for body in [
        "S = 10 ** 3 - 1",
        "S = sqrt(998001)",
        "debt(D), S = abs(D).  debt(-999)",
        "won(prize(S)).  won(prize(999))",
        "won(prize(S)).  won(prize(N + 1)) :- member(N, [0, 998])",
        "member(<bob, S>, [<ann, 1>, <bob, 999>])",
        "all(L), member(S, L).  all([1, 999])",
        "all([_, S]).  all([1, 999])",
        "prize(bob, S)",
    ] {
        assert_eq!(edges(body), 0, "{body}");
    }
    assert_eq!(edges("won(prize(S)).  won(prize(1)). won(cost(999))"), 1);
}
