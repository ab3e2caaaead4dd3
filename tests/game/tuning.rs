//! `Game::tune`, on games whose best design is known.

use crate::{game, json, with};
use ludolog::Value;
use ludolog::game::{Aim, Game, Tune, Tuned};

/// `you` win with the chance that `odds` gives in percent, and `them` otherwise. No two chances share their dice.
const COIN: &str = "
    chance[0](coin(P), heads, P) :- odds(P).  chance[0](coin(P), tails, 100 - P) :- odds(P).  over[1].
    score[n](you, 1) :- does[n](_, heads).  score[n](them, 1) :- does[n](_, tails).";

fn coin(rules: &str) -> Game {
    game(&format!("{COIN} {rules}"))
}

fn for_you(plays: u64) -> Tune {
    Tune::new(Aim::For("you".into()), plays)
}

#[track_caller]
fn tuned(game: &Game, options: &Tune) -> Tuned {
    let found = game.tune(options).unwrap_or_else(|error| panic!("{error}"));
    assert!(
        found.plays <= options.simulate.plays && 5 * found.fresh.plays >= options.simulate.plays
    );
    found
}

fn values(found: &Tuned) -> String {
    Vec::from_iter(found.chosen.iter().map(|it| it.1.to_string())).join(" ")
}

#[test]
fn a_race_finds_the_best_names_its_equals_and_tells_a_knob_that_does_nothing() {
    let cards = coin(
        "worth(imp, 30). worth(elf, 70). worth(orc, 70). worth(rat, 50).  option(card, C) :- worth(C, _).
        option(back, red). option(back, blue).  odds(P) :- chosen(card, C), worth(C, P).",
    );
    let [one, three] =
        [1, 3].map(|threads| tuned(&with(&cards, |it| it.threads = threads), &for_you(8_000)));
    assert_eq!(json(&one), json(&three));
    assert_eq!(
        (values(&one), &one.idle, &one.unclear),
        ("blue elf".into(), &vec!["back".into()], &vec![])
    );
    let tied = one.contenders.iter().filter(|it| it.is_tied).map(|it| it.chosen[1].1.to_string());
    assert_eq!((Vec::from_iter(tied).len(), one.contenders.len(), one.complete), (3, 7, true));
    assert!(one.figure.low < 0.7 && 0.7 < one.figure.high && cards.take_warnings().is_empty());
}

#[test]
fn among_equal_designs_the_figure_is_not_the_luckiest_and_no_effect_is_claimed() {
    let same = game(
        "option(name, K) :- between(1, 8, K).  over[1].  score[n](you, 1) :- does[n](_, heads).
        chance[0](coin(K), Side, 1) :- chosen(name, K), member(Side, [heads, tails]).",
    );
    let all =
        Vec::from_iter((0..40).map(|seed| tuned(&with(&same, |it| it.seed = seed), &for_you(500))));
    // The luckiest of eight would be near 0.6, and this mean has an error of 0.008.
    let mean = all.iter().map(|it| it.figure.mean).sum::<f64>() / 40.0;
    assert!((mean - 0.5).abs() < 0.025, "{mean}");
    assert!(all.iter().filter(|it| it.unclear != [Value::from("name")]).count() <= 4);
}

#[test]
fn a_model_finds_the_top_of_a_million_designs() {
    let hill = coin(
        "top(a, 17). top(b, 62). top(c, 85).  option(K, V) :- top(K, _), between(0, 99, V).
        odds(P) :- D = sum abs(V - T) : { top(K, T), chosen(K, V) }, P = 95 - D // 3.",
    );
    let found = tuned(&hill, &for_you(20_000));
    assert!(found.figure.mean > 0.9 && found.tried < 400 && !found.complete, "{}", json(&found));
}

#[test]
fn a_never_keeps_a_deck_its_size_and_an_order_an_order() {
    let play = "legal[0](you, go).  over[n] :- does[n](you, go).";
    let deck = game(&format!(
        "{play} option(C, K) :- between(1, 9, C), between(0, 3, K).
        :- never S = sum K : {{ chosen(C, K), C > 0 }}, S != 7.  score[n](you, S) :- S = sum C * K : {{ chosen(C, K) }}."
    ));
    assert_eq!(values(&tuned(&deck, &for_you(12_000))), "0 0 0 0 0 0 1 3 3");
    let order = game(&format!(
        "{play} option(Place, C) :- between(1, 4, Place), member(C, [a, b, c, d]).
        :- never chosen(P, C), chosen(Q, C), P < Q.  score[n](you, S) :- S = count : {{ chosen(P, C), chosen(Q, D), P < Q, C > D }}."
    ));
    assert_eq!(values(&tuned(&order, &for_you(2_000))), "d c b a");
}

#[test]
fn seats_are_evened_and_aims_are_met_together() {
    let duel = game(
        "odds(10). rounds(1). prize(1).  :- state gold(who -> amount: int).  gold[0](you, 0).  gold[0](them, 0).
        chance[n](coin, heads, P) :- odds(P).  chance[n](coin, tails, 100 - P) :- odds(P).  over[n] :- rounds(n).
        gold[n](you) += K :- does[n](_, heads), prize(K).  score[n](you, 1) :- does[n](_, heads).  score[n](them, 1) :- does[n](_, tails).",
    );
    let mut options = Tune::new(Aim::Even, 20_000);
    options.aims.extend([Aim::Near("length".into(), 3.0), Aim::Near("gold(you)".into(), 6.0)]);
    options.vary = ["odds([10, 30, 50, 70])", "rounds(1..5)", "prize(1..6)"]
        .map(|it| it.parse().unwrap())
        .into();
    let found = tuned(&duel, &options);
    assert_eq!(found.clauses, ["odds(50).", "rounds(3).", "prize(4)."]);
    assert!(
        found.aims[0].figure.low == 0.0
            && found.aims[1].figure.mean == 3.0
            && (found.aims[2].figure.mean - 6.0).abs() < 0.3
    );
}

#[test]
fn a_design_gains_nothing_by_leaving_its_losses_unfinished() {
    let stalls = game(
        "option(plan, fair). option(plan, stall).  chosen(plan, stall).  chance[0](die, F, 1) :- between(1, 4, F).
        over[n] :- chosen(plan, fair), n = 1 ; does[n](die, 1).  score[n](you, 1) :- does[n](die, F), F < 3.",
    );
    assert_eq!(values(&tuned(&stalls, &for_you(2_000))), "fair");
}

#[test]
fn what_cannot_be_tuned_gets_its_cause_and_a_fix() {
    let knob = "option(p, P) :- between(1, 3, P).  odds(P) :- chosen(p, P).";
    let cases = [
        ("odds(1).".to_owned(), "there is nothing to tune"),
        ("odds(1).  option(p, 1).".into(), "no rule reads `chosen(Knob, Value)`"),
        ("odds(P) :- chosen(_, P).".into(), "`option` has no facts"),
        (format!("{knob} odds(P) :- chosen(price, P)."), "the knob `price` has no options"),
        (format!("{knob} :- never odds(P), P < 9."), "every one of the 3 choices is forbidden"),
        (format!("{knob} chosen(p, P) :- between(1, 1, P)."), "a rule derives `chosen(p, 1)`"),
    ];
    for (rules, words) in cases {
        let error = coin(&rules).tune(&for_you(100)).unwrap_err().to_string();
        assert!(error.contains(words) && error.contains("help:"), "{error}");
    }
    let fault = |more: &str, aim| {
        coin(&format!("{knob} {more}")).tune(&Tune::new(aim, 4_000)).unwrap_err().to_string()
    };
    assert!(fault("", Aim::For("yuo".into())).contains("did you mean `you`?"));
    assert!(fault("", Aim::Near("gold".into(), 1.0)).contains("no relation `gold`"));
    assert!(
        fault("", Aim::Near("score(nobody)".into(), 1.0)).contains("a value for `score(nobody)`")
    );
    let broken = fault(":- never over[n], odds(2).", Aim::Even);
    assert!(
        broken.contains("must never hold") && broken.contains("with `chosen(p, 2)`"),
        "{broken}"
    );
}

const TWO_KNOBS: &str = "option(K, V) :- member(K, [a, b]), between(1, 30, V).  chance[0](d, 1, 1).  over[n] :- does[n](d, 1).";

#[test]
fn a_needle_is_found_and_its_knobs_are_not_called_idle() {
    for wins in ["A = 17, B = 23", "A >= 27, B =< 2"] {
        let rules =
            format!("{TWO_KNOBS} score[n](you, 1) :- over[n], chosen(a, A), chosen(b, B), {wins}.");
        let found = tuned(&game(&rules), &for_you(8_000));
        assert!(found.figure.mean == 1.0 && found.idle.is_empty(), "{}", json(&found));
    }
}

#[test]
fn a_knob_that_matters_only_for_the_winner_is_not_called_idle() {
    let corner = game(&format!(
        "{TWO_KNOBS} option(c, V) :- between(1, 99, V).
        score[n](you, S) :- over[n], chosen(a, A), chosen(b, B), (A = 30, B =< 2 -> S = 50 ; S = A)."
    ));
    for seed in 0..3 {
        let found = tuned(&with(&corner, |it| it.seed = seed), &for_you(3_000));
        assert!(found.idle.contains(&"c".into()), "{}", json(&found));
        assert!(found.figure.mean < 50.0 || !found.idle.contains(&"b".into()), "{}", json(&found));
    }
}

#[test]
fn a_seat_that_a_design_lacks_is_not_its_loser_but_one_that_never_scores_is() {
    let table = game(
        "seats(2).  weight(1, 5). weight(2, 5). weight(3, 3).  over[1].  score[n](P, 1) :- does[n](die, P).
        chance[0](die, P, W) :- seats(N), weight(P, W), P =< N.",
    );
    let mut options = Tune::new(Aim::Even, 10_000);
    options.vary.push("seats(1..3)".parse().unwrap());
    assert_eq!(values(&tuned(&table, &options)), "2");
}

#[test]
fn a_measure_without_a_row_has_no_value_unless_it_is_a_count() {
    let shop = game(
        ":- state bag(item -> copies: count).  price(3).  chance[0](die, F, 1) :- between(1, 6, F).  over[1].
        left[n](F + 2) :- does[n](die, F), price(P), F >= P.  bag[n](gem) += 1 :- left[n](_).",
    );
    let aiming = |name: &str, value| {
        let mut options = Tune::new(Aim::Near(name.into(), value), 4_000);
        options.vary.push("price([1, 4, 7])".parse().unwrap());
        shop.tune(&options).map(|found| values(&found)).unwrap_or_else(|error| error.to_string())
    };
    assert_eq!([aiming("left", 2.0), aiming("bag(gem)", 0.1), aiming("bag", 0.0)], ["1", "7", "7"]);
    assert!(aiming("bag(gme)", 1.0).contains("did you mean `bag(gem)`?"));
}

#[test]
fn a_jackpot_that_has_not_come_up_leaves_its_design_tied() {
    let lotto = game(
        "option(bet, sure). option(bet, lotto).  chance[0](die, hit, 1). chance[0](die, miss, 99999).  over[1].
        score[n](you, 1) :- over[n], chosen(bet, sure).  score[n](you, 500000) :- does[n](die, hit), chosen(bet, lotto).",
    );
    let found = tuned(&lotto, &for_you(500));
    assert!(values(&found) == "sure" && found.contenders[0].is_tied);
}

#[test]
fn the_figure_for_a_player_counts_its_unfinished_plays() {
    let half = game(
        "option(k, 1).  chance[0](die, F, 1) :- chosen(k, _), between(1, 2, F).  over[n] :- does[n](die, 1).  score[n](you, 30).",
    );
    let figure = tuned(&half, &for_you(2_000)).figure;
    assert!(figure.low < 15.0 && 15.0 < figure.high && figure.high < 18.0, "{figure:?}");
}

/// Each draws one of three cards, and scores its worth plus a coin. The effect of `imp` is its worth less 3.
const DRAW: &str = "
    seat(ann). seat(bob).  worth(imp, 9). worth(elf, 2). worth(orc, 4).  over[1].
    chance[0](draw(P), C, 1) :- seat(P), worth(C, _).  chance[0](coin(P), K, 1) :- seat(P), between(0, 1, K).
    drew[n](P, C) :- does[n](draw(P), C).  shown[n](C, up) :- drew[n](_, C).
    score[n](P, W + K) :- drew[n](P, C), worth(C, W), does[n](coin(P), K).";

fn for_effect(rules: &str, name: &str, value: f64) -> ludolog::Result<Tuned> {
    let mut options = Tune::new(Aim::Near(name.into(), value), 6_000);
    options.vary = vec!["worth(imp, 0..7)".parse()?];
    game(rules).tune(&options)
}

#[test]
fn an_aim_may_be_the_effect_of_an_event_which_fresh_plays_then_measure() {
    let alone = DRAW.replace("seat(bob).", "");
    let cases = [
        (DRAW, "drew(_, imp)", 0.0, "3"),
        (DRAW, "drew(bob, imp)", -2.0, "1"),
        (DRAW, "drew(_, elf)", -3.0, "6"),
        (&alone, "drew(_, imp)", 2.0, "5"),
    ];
    for (rules, name, value, best) in cases {
        let found = for_effect(rules, name, value).unwrap();
        assert_eq!((&*values(&found), found.aims[0].is_effect), (best, true), "{name}");
        assert!(found.figure.low < value && value < found.figure.high, "{:?}", found.figure);
        let own = if rules == alone { "drew(ann, imp)" } else { name };
        let row = found.fresh.ranked_events().into_iter().find(|it| it.name() == own);
        assert_eq!(row.unwrap().effect, Some(found.figure));
    }
}

#[test]
fn an_effect_counts_the_loser_who_has_neither_a_move_nor_a_score() {
    // So few plays leave one play to a part, and only its winner shows there.
    let duel = DRAW.replace("score[n](P, W + K)", "sum[n](P, W + K)")
        + "score[n](P, 1) :- sum[n](P, A), sum[n](_, B), A > B.";
    let mut options = Tune::new(Aim::Near("drew(_, imp)".into(), 0.5), 80);
    options.vary = vec!["worth(imp, [-9, 9])".parse().unwrap()];
    assert_eq!(values(&tuned(&game(&duel), &options)), "9");
}

#[test]
fn an_event_without_an_effect_is_an_error() {
    let always = format!("{DRAW} drew[n](P, breath) :- seat(P).");
    let cases = [
        ("drew(_, inp)", "did you mean `drew(_, imp)`?"),
        ("drw(_, imp)", "did you mean `drew`?"),
        ("drew(ann, _)", "names no measure or event"),
        ("shown(imp, up)", "`imp` is no player"),
        ("drew(_, breath)", "some without it"),
    ];
    for (name, words) in cases {
        let error = for_effect(&always, name, 0.0).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_host_aims_at_an_effect_by_the_same_name() {
    use ludolog::host::{Options, Verb, playtest};
    let options =
        r#"{"plays": 4000, "vary": "worth(imp, 0..7)", "even": true, "aims": {"drew(_, imp)": 1}}"#;
    let found = playtest(&game(DRAW), Verb::Tune, Options::parse(options).unwrap(), true).unwrap();
    assert_eq!(found.json["chosen"], serde_json::json!([["worth(imp)", 4]]));
    assert!(found.text.contains("The effect of drew(_, imp) is "), "{}", found.text);
}
