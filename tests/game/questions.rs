//! Events, measures, logs, kept plays and varied facts, against games whose answers are known.

use crate::{example, game, json, with};
use ludolog::game::{Backend, Estimate, Game, Heading, Player, Simulate, Simulation, Vary};
use ludolog::{ErrorKind, Value};

/// Four rolls of a die. `you` win if any is a six.
const ROLLS: &str = "
    :- state gold(who -> amount: int), sixes(-> seen: count).  gold[0](you, 0).
    chance[n](die, Face, 1) :- between(1, 6, Face).
    rolled[n](you, Face) :- does[n](die, Face).
    gold[n](you) += Face :- rolled[n](_, Face).
    sixes[n] += 1 :- rolled[n](_, 6).
    round[n](1900 + n // 2).
    over[4].  score[n](you, 1) :- sixes[n](_).";

fn watching(plays: u64, events: &str, measures: &str) -> Simulate {
    let mut options = Simulate::new(plays);
    [options.events, options.measures] =
        [events, measures].map(|it| it.split_whitespace().map(String::from).collect());
    options
}

#[track_caller]
fn found(game: &Game, options: &Simulate) -> Simulation {
    game.simulate(options).and_then(Simulation::finished).unwrap_or_else(|error| panic!("{error}"))
}

fn holds(estimate: Estimate, known: f64) -> bool {
    (estimate.low..=estimate.high).contains(&known)
}

/// Within twice the bounds, which luck leaves once in 10,000 times.
#[track_caller]
fn assert_near(estimate: Estimate, known: f64) {
    assert!(
        (estimate.mean - known).abs() <= estimate.high - estimate.low,
        "{estimate:?} for {known}"
    );
}

/// The chance of a given face in so many rolls.
fn any_in(rolls: i32) -> f64 {
    1.0 - (5.0_f64 / 6.0).powi(rolls)
}

/// For a face other than six: its chance, its mean first roll, and the score with it and without.
fn known() -> [f64; 4] {
    let first: f64 = (1..=4).map(|at| f64::from(at) * (any_in(at) - any_in(at - 1))).sum();
    let without = 1.0 - 0.8_f64.powi(4);
    [any_in(4), first / any_in(4), (any_in(4) - without * (1.0 - any_in(4))) / any_in(4), without]
}

#[test]
fn events_and_measures_have_the_figures_of_four_dice() {
    for backend in [Backend::Rules, Backend::Circuit] {
        let found =
            found(&game(ROLLS).with_backend(backend), &watching(20_000, "rolled", "gold sixes"));
        let ([share, first, with, without], one, six) =
            (known(), &found.events[0], &found.events[5]);
        assert_eq!(one.name(), "rolled(you, 1)");
        let all =
            [one.share, one.first, one.with.unwrap(), one.without.unwrap(), one.effect.unwrap()];
        all.into_iter()
            .zip([share, first, with, without, with - without])
            .for_each(|(a, b)| assert_near(a, b));
        assert!((one.times - 4.0 / 6.0 / share).abs() < 0.02 && found.pooled.is_empty());
        assert_eq!((six.effect.unwrap().mean, six.plays), (1.0, found.players[0].wins));
        assert_eq!(found.ranked_events()[0], six);

        let [gold, sixes] = &found.measures[..] else { panic!("{:?}", found.measures) };
        assert_near(gold.value.unwrap(), 14.0);
        assert_eq!(gold.quantiles.unwrap().0, [8.0, 12.0, 14.0, 16.0, 20.0]);
        assert_eq!(gold.series[2].quantiles.0, [3.0, 5.0, 7.0, 9.0, 11.0]);
        assert!(
            gold.series
                .iter()
                .all(|it| it.plays == 20_000 && (it.mean - 3.5 * it.at as f64).abs() < 0.1)
        );
        assert_eq!((gold.histogram[0].from, gold.histogram.len(), gold.series.len()), (4.0, 21, 5));
        // A count without a row is 0.
        assert_near(sixes.value.unwrap(), 4.0 / 6.0);
        assert_eq!(
            (sixes.plays, sixes.series[0].plays, sixes.series[0].mean),
            (20_000, 20_000, 0.0)
        );
    }
}

#[test]
fn bounds_hold_nineteen_times_in_twenty() {
    // The seats share their dice, which is the worst case for pooling them.
    let shared = game(&format!(
        "{ROLLS} rolled[n](me, Face) :- does[n](die, Face).  score[n](me, 1) :- sixes[n](_)."
    ));
    let (shared, [share, first, with, without]) = (shared.with_backend(Backend::Rules), known());
    for plays in [6, 60] {
        let mut misses = [0; 8];
        for seed in 0..200 {
            let game = crate::with(&shared, |settings| settings.seed = seed);
            let found = found(&game, &watching(plays, "rolled", "gold"));
            let [one, pooled] = ["rolled(you, 1)", "rolled(_, 1)"]
                .map(|name| found.ranked_events().into_iter().find(|it| it.name() == name));
            let Some((one, pooled)) = one.zip(pooled) else { continue };
            let figures = [
                (Some(one.share), share),
                (Some(one.first), first),
                (one.with, with),
                (one.without, without),
                (one.effect, with - without),
                (pooled.with, with),
                (pooled.effect, with - without),
                (found.measures[0].value, 2.0 * 14.0),
            ];
            for (count, (estimate, known)) in misses.iter_mut().zip(figures) {
                *count += u32::from(estimate.is_some_and(|it| !holds(it, known)));
            }
        }
        // With a chance of 5%, 17 misses come up once in forty times.
        assert!(misses.iter().all(|&count| count < 17), "{plays}: {misses:?}");
    }
}

#[test]
fn a_clock_tells_time_and_length() {
    for backend in [Backend::Rules, Backend::Circuit] {
        let mut options = watching(2_000, "over", "gold");
        options.clock = Some("round".into());
        let found = found(&game(ROLLS).with_backend(backend), &options);
        assert_eq!((found.length.unwrap().mean, found.events[0].first.mean), (1902.0, 1902.0));
        // A round's value is that of its last tick.
        let series = found.measures[0].series.iter().map(|it| (it.at, (it.mean / 3.5).round()));
        assert_eq!(Vec::from_iter(series), [(1900, 1.0), (1901, 3.0), (1902, 4.0)]);
    }
}

#[test]
fn a_clock_of_years_has_each_of_them_however_late_it_starts() {
    let mut options = watching(5, "", "gold");
    options.clock = Some("year".into());
    let found = found(&game(&format!("{ROLLS} year[n](1998 + n) :- n > 0.")), &options);
    assert!(
        Vec::from_iter(found.measures[0].series.iter().map(|it| it.at))
            .ends_with(&[1999, 2000, 2001, 2002])
    );
}

#[test]
fn a_long_series_is_thinned_and_floats_do_not_depend_on_the_threads() {
    let walk = game(
        ":- state at(-> place: float).  at[0](0).  chance[n](coin, Step, 1) :- member(Step, [0.37, -1.3]).
        at[n](X * 0.99 + Step) :- at[n-1](X), does[n](coin, Step).  over[n] :- at[n](X), X < -45.  score[n](you, X) :- at[n](X).",
    );
    let mut options = watching(600, "does", "at");
    (options.ticks, options.keep) = (230, true);
    let [one, three] =
        [1, 3].map(|threads| found(&with(&walk, |it| it.threads = threads), &options));
    assert!(json(&one) == json(&three) && one.kept == three.kept && one.unfinished > 0);
    let times = Vec::from_iter(one.measures[0].series.iter().map(|it| it.at));
    assert_eq!(
        (times.len(), &times[99..103], one.measures[0].plays),
        (114, &[99, 100, 110, 120][..], 600)
    );
    assert!((one.measures[0].series[100].mean + 46.5 * (1.0 - 0.99_f64.powi(100))).abs() < 1.0);
}

#[test]
fn watching_changes_no_play() {
    let (pig, mut options) = (
        example("pig.dl").with_backend(Backend::Rules),
        watching(30, "legal does chance prefer", "score saved"),
    );
    options.players = vec![("ann".into(), "search:20,depth=3,estimate=saved".parse().unwrap())];
    options.others = Player::Rules;
    let watched = found(&pig, &options);
    assert_eq!(
        watched.measures.iter().map(|it| it.plays).collect::<Vec<_>>(),
        [watched.players[0].wins, watched.players[1].wins, 30, 30]
    );
    (options.events, options.measures) = Default::default();
    let plain = found(&pig, &options);
    assert_eq!((watched.players, watched.length), (plain.players, plain.length));
}

#[test]
fn a_log_has_each_play_in_order_also_where_plays_share_a_lane() {
    let coin = "chance[n](coin, Side, 1) :- member(Side, [on, off]).  over[n] :- does[n](coin, off).  score[n](you, n).";
    let (coin, mut options) =
        (with(&game(coin), |it| it.threads = 3), watching(70_000, "does", ""));
    let (mut lengths, on) =
        (Vec::new(), Heading::Times(Value::compound("does", ["coin".into(), "on".into()])));
    options.keep = true;
    let logged = coin.simulate_logged(&options, |play| {
        let figure =
            |heading: &Heading| play.figures().find(|it| it.0 == heading).map_or(0.0, |it| it.1);
        assert_eq!(
            [figure(&on) + 1.0, figure(&Heading::Score("you".into()))],
            [play.length as f64; 2]
        );
        lengths.push(play.length);
        assert_eq!(play.number, lengths.len() as u64);
        Ok(())
    });
    let (logged, plain) =
        (logged.unwrap(), found(&coin.clone().with_backend(Backend::Circuit), &options));
    assert_eq!((&logged.events, &logged.kept, lengths.len()), (&plain.events, &plain.kept, 70_000));
    for number in [1, 2_049, 70_000] {
        assert_eq!(coin.play_of(&options, number).unwrap().length(), lengths[number as usize - 1]);
    }
    let most = lengths.iter().max().unwrap();
    let first = lengths.iter().position(|it| it == most).unwrap() as u64 + 1;
    assert_eq!(
        (plain.kept[1].name, plain.kept[1].number, plain.kept[1].play.length()),
        ("longest", first, *most)
    );
    assert!(coin.play_of(&options, 0).is_err() && coin.play_of(&options, 70_001).is_err());
    let refused =
        coin.simulate_logged(&options, |_| Err(ludolog::Error::input("the disk is full")));
    assert_eq!(refused.unwrap_err().to_string(), "error: the disk is full");
}

#[test]
fn an_endless_combination_is_named() {
    let rules = ":- state mana(-> ready).  legal[0](you, M) :- member(M, [cast, quit]).
        mana[n](yes) :- does[n](you, cast) ; does[n](you, untap).  mana[n](no) :- does[n](you, tap).
        legal[n](you, tap) :- mana[n](yes).  legal[n](you, untap) :- mana[n](no).  over[n] :- does[n](you, quit).";
    for backend in [Backend::Rules, Backend::Circuit] {
        let mut options = Simulate::new(20);
        options.ticks = 21;
        let text = found(&game(rules).with_backend(backend), &options).repeats.unwrap().to_string();
        assert!(
            text.ends_with("kept repeating you: tap (10 times), you: untap (10 times)."),
            "{text}"
        );
    }
}

#[test]
fn what_cannot_be_watched_gets_its_cause_and_a_fix() {
    let more = "faces[n](F) :- between(1, n, F).  name[n](bob).  left[n](4 - n).  half[n](n / 2).  twice[n](X) := 2 * X.
        size(3).  wide[n](K, 1) :- between(1, 10001, K).  wide[n](1).";
    let cases = [
        ("roled", "", "", "did you mean `rolled`?"),
        ("size", "", "", "`size/1` has no ticks"),
        ("rolled(you)", "", "", "write `rolled`"),
        ("twice", "", "", "is a function"),
        ("wide", "", "", "add the arity"),
        ("wide/2", "", "", "limit of 10000 facts of events, most of them of `wide`"),
        ("", "wide/2", "", "limit of 1000 keys"),
        ("", "over", "", "`over/0` has other columns"),
        ("", "name", "", "the measure `name` is not a number but `bob` at tick 0"),
        ("", "faces", "", "`faces` has two values, `1` and `2`, at tick 2"),
        ("", "", "left", "goes back from 4 to 3 at tick 1"),
        ("", "", "half", "is `0.5` at tick 1"),
        ("", "", "faces", "has two values"),
    ];
    for (backend, (events, measures, clock, words)) in
        [Backend::Rules, Backend::Circuit].into_iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let mut options = watching(3, events, measures);
        options.clock = Some(clock.to_owned()).filter(|it| !it.is_empty());
        let error = game(&format!("{ROLLS} {more}"))
            .with_backend(backend)
            .simulate(&options)
            .and_then(Simulation::finished)
            .unwrap_err();
        assert!(
            error.to_string().contains(words) && error.to_string().contains("help:"),
            "{error}"
        );
        assert_eq!(error.kind() == ErrorKind::Limit, words.contains("limit"));
    }
}

fn varied(texts: &[&str]) -> ludolog::Result<Vary> {
    texts[1..].iter().try_fold(texts[0].parse()?, |all: Vary, text| all.and(text.parse()?))
}

#[test]
fn several_facts_vary_together_and_other_columns_stay() {
    let cards = game(
        "card(imp, 1, 2, 3).  card(elf, 0, 0, 0).  legal[0](you, go).
        over[n] :- does[n](you, go).  score[n](you, 100 * A + 10 * B + C) :- card(imp, A, B, C).",
    );
    let vary = varied(&["card(imp, 4..5, _, _)", "card(imp, 1, [7, 9], _)"]).unwrap();
    let score = |value| {
        found(&cards.varied(&vary, value).unwrap(), &Simulate::new(1)).players[0]
            .score
            .unwrap()
            .mean
    };
    assert_eq!(Vec::from_iter(vary.values().iter().map(score)), [473.0, 493.0, 573.0, 593.0]);
    assert_eq!(vary.text(&vary.values()[1]), "card(imp, 4, _, _), card(imp, 1, 9, _)");
    let fault = |texts: &[&str]| {
        varied(texts).and_then(|it| cards.varied(&it, &it.values()[0])).unwrap_err().to_string()
    };
    assert!(fault(&["card(_, 1..2, _, _)"]).contains("2 facts match"));
    assert!(fault(&["card(imp, 1..2, _, _)", "card(imp, 3..4, 2, 3)"]).contains("varied twice"));
    assert!(
        fault(&["card(imp, 1..200, _, _)", "card(imp, _, 1..200, _)"])
            .contains("limit of 10000 combinations")
    );
}

#[test]
fn varied_games_roll_the_same_dice_however_long_their_plays_are() {
    let first = game(
        "rolls(1).  chance[n](die, F, 1) :- between(1, 6, F).  score[n](you, F) :- does[n](die, F), n = 1 ; score[n-1](you, F).  over[n] :- rolls(n).",
    );
    let vary: Vary = "rolls(1..2)".parse().unwrap();
    let played = |value| {
        found(
            &first.varied(&vary, value).unwrap().with_backend(Backend::Circuit),
            &Simulate::new(70_000),
        )
    };
    assert_eq!(
        played(&vary.values()[0]).players[0].score.unwrap().mean,
        played(&vary.values()[1]).players[0].score.unwrap().mean
    );
}
