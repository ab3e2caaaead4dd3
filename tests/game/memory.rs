//! One limit on memory holds for all threads, and for all that is kept.

use crate::{game, json, with};
use ludolog::game::{Backend, Game, Player, Simulate, Solve};

fn limited(game: &Game, bytes: u64, threads: usize) -> Game {
    with(game, |settings| (settings.max_memory, settings.threads) = (bytes, threads))
        .with_backend(Backend::Rules)
}

#[track_caller]
fn assert_stops(game: &Game, options: &Simulate) {
    let stopped = game.simulate(options).unwrap().stopped.expect("it is stopped");
    assert!(stopped.to_string().contains("bytes of memory"), "{stopped}");
}

#[test]
fn what_fits_on_one_thread_fits_on_any_number() {
    let game = game(
        "legal[0](you, 1).  legal[0](you, 2).
        up[n](f(K, X)) :- does[n](you, K), between(1, 3000, X).
        over[n] :- up[n](_).  score[n](you, K) :- up[n](f(K, 1)).",
    );
    let options = Simulate::new(8);
    let played = |threads| limited(&game, 600_000, threads).simulate(&options).unwrap();
    assert_eq!(json(&played(4).finished().unwrap()), json(&played(1)));
    // So a quarter of the limit was too little for each of the four.
    assert_stops(&limited(&game, 150_000, 1), &options);
    assert_stops(&limited(&game, 150_000, 4), &options);
}

#[test]
fn the_values_of_a_long_play_and_the_tree_of_a_search_count() {
    let hoard = game(
        ":- state bag(-> items).  bag[0]([]).  legal[n](you, go).
        bag[n]([n | L]) :- does[n](you, go), bag[n-1](L).",
    );
    assert_stops(&limited(&hoard, 50_000, 1), &Simulate::new(1));
    let wide = game(
        ":- state at(-> x).  at[0](0).  legal[n](you, D) :- between(1, 30, D).
        at[n](30 * X + D) :- does[n](you, D), at[n-1](X).  over[n] :- at[n](X), X > 999.",
    );
    let mut options = Simulate::new(1);
    options.others = Player::Search(500);
    assert_stops(&limited(&wide, 50_000, 1), &options);
}

#[test]
fn rolls_that_lead_to_known_positions_count() {
    let dice = game(
        ":- state at(-> x).  at[0](0).
        legal[n](you, X) :- at[n](0), between(1, 50, X).
        chance[n](d(I), F, F + X) :- at[n](X), X > 0, between(1, 3, I), between(1, 10, F).
        at[n](X) :- does[n](you, X).  over[n] :- does[n](d(1), _).",
    );
    let error = limited(&dice, 60_000, 1).solve(&Solve::default()).unwrap_err();
    assert!(error.to_string().contains("the game goes beyond the limit of 60000 bytes"), "{error}");
}

#[test]
fn the_remembered_answers_of_a_function_make_way() {
    let game = game(
        ":- state turn(-> v: int = 0).  :- state total(-> v).
        plus(X, Y) := X + Y :- X > 0.
        legal[n](you, go).  turn[n] += 1 :- does[n](you, go).  over[n] :- turn[n] >= 200.
        total[n] += S :- turn[n-1](T), S = max plus(K, T) : { between(1, 500, K) }.
        score[n](you, S) :- total[n](S).",
    );
    let played = limited(&game, 2_000_000, 1).simulate(&Simulate::new(1)).unwrap();
    assert_eq!(json(&played.finished().unwrap()), json(&game.simulate(&Simulate::new(1)).unwrap()));
}
