//! Holds beliefs to Bayes's rule, worked out by hand.

use super::belief::Belief;
use crate::rules::Rules;
use crate::state::State;
use crate::{Game, Player, Value, View};

/// Ann is dealt `SIZE` of `CARDS` cards unseen, and shows them one by one: an even one while she has any.
const SHOWING: &str = ":- hidden.  :- state stock(card), hand(card), dealt(-> cards: int).
    stock[0](C) :- between(1, CARDS, C).  dealt[0](0).
    chance[n](dealer, C, 1 + C mod 3) :- dealt[n] < SIZE, stock[n](C).
    !stock[n](C) :- does[n](dealer, C).  hand[n](C) :- does[n](dealer, C).
    dealt[n] += 1 :- does[n](dealer, _).
    even[n](C) :- hand[n](C), C mod 2 = 0.
    legal[n](ann, C) :- dealt[n](SIZE), (even[n](C) ; hand[n](C), !even[n](_)).
    !hand[n](C) :- does[n](ann, C).
    sees[n](bob, C) :- does[n](ann, C).";

fn showing(cards: i64, size: u64) -> Game {
    Game::compile(SHOWING.replace("CARDS", &cards.to_string()).replace("SIZE", &size.to_string()))
        .unwrap()
}

/// Bob's view after so many random ticks.
fn view(game: &Game, seed: u64, ticks: u64) -> View {
    let mut position = game.start().unwrap();
    for _ in 0..ticks {
        let choose = |who: &Value| {
            (who.clone(), position.choose(who.clone(), Player::Random, seed).unwrap())
        };
        position = position
            .after(Vec::from_iter(position.choices().iter().map(|it| choose(&it.who))))
            .unwrap();
    }
    position.view("bob").unwrap()
}

/// The facts and the weight of each position that a belief of some width finds, told the view in parts.
fn believed(
    game: &Game,
    view: &View,
    (width, seed): (usize, u64),
    part: usize,
) -> Vec<(Vec<Value>, f64)> {
    let (mut belief, mut engine) =
        (Belief::new(&view.who, false, width, seed), Rules::clone(&game.rules));
    let mut told = View::new(view.who.clone());
    for ticks in view.ticks.chunks(part) {
        told.ticks.extend_from_slice(ticks);
        belief.see(&told);
        while !belief.is_done() {
            belief.step(&mut engine).unwrap();
        }
    }
    let facts = belief.particles.iter().map(|particle| {
        engine.restore(&particle.place.frame);
        (engine.ticker.carried(), particle.weight)
    });
    facts.collect()
}

/// How likely each card is to be in the hand.
fn in_hand(positions: &[(Vec<Value>, f64)], cards: i64) -> Vec<f64> {
    let odds = |card| {
        positions
            .iter()
            .filter(|it| it.0.contains(&Value::compound("hand", [Value::Int(card)])))
            .map(|it| it.1)
            .sum()
    };
    (1..=cards).map(odds).collect()
}

/// The same, over every deal, where some cards have been shown.
fn by_hand(cards: i64, size: usize, shown: &[i64]) -> Vec<f64> {
    let mut deals = vec![(Vec::new(), 1.0)];
    for _ in 0..size {
        let longer = deals.iter().flat_map(|(hand, odds): &(Vec<i64>, f64)| {
            let stock = (1..=cards).filter(move |card| !hand.contains(card));
            let total: i64 = stock.clone().map(|card| 1 + card % 3).sum();
            stock.map(move |card| {
                ([hand, &[card][..]].concat(), odds * (1 + card % 3) as f64 / total as f64)
            })
        });
        deals = longer.collect();
    }
    for card in shown {
        for (hand, odds) in &mut deals {
            let evens = Vec::from_iter(hand.iter().copied().filter(|it| it % 2 == 0));
            let legal = if evens.is_empty() { &*hand } else { &evens };
            *odds *= if legal.contains(card) { 1.0 / legal.len() as f64 } else { 0.0 };
            hand.retain(|other| other != card);
        }
    }
    let sum = |wanted: &dyn Fn(&[i64]) -> bool| {
        deals.iter().filter(|it| wanted(&it.0)).map(|it| it.1).sum::<f64>()
    };
    (1..=cards).map(|card| sum(&|hand| hand.contains(&card)) / sum(&|_| true)).collect()
}

fn shown(view: &View) -> Vec<i64> {
    view.ticks.iter().flat_map(|it| &it.sees).filter_map(Value::as_int).collect()
}

fn furthest(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn a_wide_belief_is_exact() {
    let game = showing(8, 4);
    for seed in 0..8 {
        let view = view(&game, seed, 4 + seed % 4);
        let found = in_hand(&believed(&game, &view, (100, seed), 100), 8);
        assert!(furthest(&found, &by_hand(8, 4, &shown(&view))) < 1e-12, "{view}");
    }
}

#[test]
fn a_narrow_one_is_nearly_right_on_average() {
    let game = showing(14, 4);
    for seed in 0..3 {
        let (view, runs) = (view(&game, seed, 4 + seed), 100);
        let all = (0..runs).flat_map(|run| believed(&game, &view, (32, run), 100));
        let found =
            in_hand(&Vec::from_iter(all.map(|(facts, weight)| (facts, weight / runs as f64))), 14);
        let exact = by_hand(14, 4, &shown(&view));
        assert!(furthest(&found, &exact) < 0.06, "{view}\n{found:?}\n{exact:?}");
    }
}

#[test]
fn it_outlives_a_deal_that_no_guess_would_hit_however_it_is_told() {
    let game = showing(60, 12);
    for seed in 0..3 {
        let view = view(&game, seed, 22);
        let whole = believed(&game, &view, (32, seed), 100);
        let has_left = |facts: &[Value], card: &i64| {
            !facts.contains(&Value::compound("stock", [Value::Int(*card)]))
        };
        assert!(
            !whole.is_empty()
                && whole.iter().all(|it| shown(&view).iter().all(|card| has_left(&it.0, card)))
        );
        assert_eq!(whole, believed(&game, &view, (32, seed), 1));
    }
}
