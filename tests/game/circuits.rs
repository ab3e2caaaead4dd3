//! A circuit and the rule engine give the same results.

use fastrand::Rng;
use ludolog::game::{Backend, Explore, Game, Player, Simulate, Solve};
use ludolog::lang::{Program, World};
use ludolog::{ErrorKind, Source};

/// A game on each engine. The circuit has three threads.
fn twins(source: impl Into<Source>, seed: u64) -> [Game; 2] {
    let program = Program::compile(source).unwrap_or_else(|error| panic!("{error}"));
    [(Backend::Rules, 1), (Backend::Circuit, 3)].map(|(backend, threads)| {
        let mut world = World::new(&program);
        (world.settings_mut().seed, world.settings_mut().threads) = (seed, threads);
        Game::new(&world).unwrap().with_backend(backend)
    })
}

/// Holds two simulations equal, and says whether a circuit played one and whether that was broken.
#[track_caller]
fn same_plays(twins: &[Game; 2], options: &Simulate, text: &str) -> (bool, bool) {
    let [plain, mut fast] = twins.each_ref().map(|game| game.simulate(options));
    let engine = fast.as_mut().map_or("", |fast| std::mem::replace(&mut fast.engine, "rules"));
    assert_eq!(format!("{fast:#?}"), format!("{plain:#?}"), "{options:?} of\n{text}");
    let [plain_advice, fast_advice] = twins.each_ref().map(|game| {
        let warnings = game.take_warnings().into_iter().map(|it| it.message().to_owned());
        Vec::from_iter(warnings.filter(|it| it.contains("`prefer`") || it.contains("never a")))
    });
    assert_eq!(fast_advice, plain_advice, "{text}");
    (engine == "circuit", fast.is_ok_and(|fast| fast.violation.is_some()))
}

#[track_caller]
fn same_walks(twins: &[Game; 2], goal: Option<&str>, text: &str) {
    let (mut explore, mut solve) = (Explore::default(), Solve::default());
    (explore.max_positions, explore.goal, solve.max_positions) = (150, goal.map(Source::from), 150);
    let [plain, fast] = twins.each_ref().map(|game| (game.explore(&explore), game.solve(&solve)));
    assert_eq!(format!("{fast:#?}"), format!("{plain:#?}"), "{goal:?} in\n{text}");
}

fn plays(count: u64, ticks: u64, others: Player) -> Simulate {
    let mut options = Simulate::new(count);
    (options.ticks, options.moves, options.others) = (ticks, true, others);
    options
}

/// `$` stands for a digit from 0 to 3, and `@` for a condition.
const FRAME: &str = "
    :- dynamic does[n]/2.  :- state on(place).  :- state gold(who -> amount).  :- state turn(-> who).
    :- state held(place -> copies: count).
    place(X) :- between(0, 3, X).  rival(a, b).  rival(b, a).  link($, $).  link($, $).  link($, $).
    link(X, (X + 1) mod 4) :- place(X).  twice(X) := 2 * X :- X > 0.  twice(X) := 0 :- X =< 0.
    on[0]($).  gold[0](a, $).  gold[0](b, 1).  turn[0](a).
    turn[n](Q) :- turn[n-1](P), rival(P, Q).
    legal[n](P, flip(X)) :- turn[n](P), place(X), (X = $ ; X = $ ; @).
    on[n](X) :- does[n](_, flip(X)), !on[n-1](X).
    !on[n](X) :- does[n](_, flip(X)), on[n-1](X).
    reach[n](X) :- on[n](X), X < 2.
    reach[n](Y) :- reach[n](X), link(X, Y), !on[n](Y).
    far[n](X, #min(0)) :- on[n](X).
    far[n](Y, #min(D + 1)) :- far[n](X, D), link(X, Y).
    :- mode lit[n](+, -).  :- mode pays[n](+).
    lit[n](X, X) :- on[n](X).  lit[n](X, Z) :- link(X, Y), on[n](Y), lit[n](Y, Z).
    pays[n](0).  pays[n](N) :- on[n](K), K > 0, K =< N, pays[n](N - K).
    worth[n](X) := C :- C = count : { on[n](Y), Y >= X }.
    top[n](#max(X)) :- on[n](X).
    over[n] :- place(X), X = $, @, @, turn[n](b).";

/// Each may read `X`, which is a place.
const CONDITIONS: [&str; 30] = [
    "lit[n](X, Y?), Y? != X",
    "!lit[n-1](X, $)",
    "pays[n](X + $)",
    "worth[n](X) > $",
    "worth[n-1](X - 1) < 2",
    "X = count : { lit[n]($, _) }",
    "gold[n](a) > X",
    "held[n](X) > 0",
    "on[n](X)",
    "!on[n](X)",
    "on[n-1](X)",
    "!on[n-2]($)",
    "reach[n](X)",
    "!reach[n](_)",
    "far[n](X, $)",
    "top[n](X)",
    "n mod 3 == X",
    "does[n](_, flip($))",
    "gold[n](a, G?), G? > X + $",
    "gold[n](b, G?), twice(G?) < X + $",
    "!(on[n](Y?), Y? > X)",
    "!(link(X, Y?), !on[n](Y?))",
    "!(place(Y?), Y? == n)",
    "X = count : { on[n](_) }",
    "C? = count : { on[n](Y?) ; reach[n](Y?) }, C? > $",
    "C? = count : { link(X, Y?), !on[n](Y?) }, C? < $",
    "S? = sum 2 * Y? - 3 : { on[n](Y?) }, S? < X",
    "X = max Y? : { reach[n](Y?) }",
    "M? = min D? : { far[n](Y?, D?), Y? > X }, M? > 0",
    "on[n](Y?), link(Y?, Z?), reach[n](Z?), link(Z?, X)",
];

/// A game takes one line, or none, of each of these.
const PARTS: [&[&str]; 10] = [
    &[
        "gold[n](P, G + X - $) :- does[n](P, flip(X)), gold[n-1](P, G).",
        "gold[n](P, (G + X) mod 5) :- does[n](P, flip(X)), gold[n-1](P, G), @.",
        "gold[n](P, G + C) :- turn[n](P), gold[n-1](P, G), C = count : { on[n-1](_) }.",
    ],
    &[
        "held[n](X) += 1 :- does[n](_, flip(X)), held[n-1](X) < 2.  held[n](X) -= K :- on[n](X), held[n-1](X, K), X = $.",
        "gold[n](P) += 1 :- does[n](P, flip(X)), on[n-1](Y), Y > X.  gold[n](a) -= $ :- does[n](_, flip($)).",
    ],
    &[
        "chance[n](die, flip(X), X) :- place(X), @.",
        "chance[n](die, X, 0.3 * X) :- place(X), @.  on[n](X) :- does[n](die, X).",
        "chance[n](die, X, G) :- gold[n](P, G), G > 0, (P = a, X = 0 ; P = b, X = 1).  !on[n](X) :- does[n](die, X).",
    ],
    &["legal[n](P, flip(X)) :- rival(P, _), place(X), @.", "legal[n](c, wait) :- place(X), @."],
    &[
        "score[n](P, G) :- gold[n](P, G).",
        "score[n](a, 1) :- on[n]($).  score[n](b, 1) :- !score[n](a, 1).",
        "score[n](P, G / 2) :- gold[n](P, G), turn[n](P).  score[n](b, X) :- top[n](X), turn[n](a).",
    ],
    &["over[n] :- n > 4 + $.", "over[n] :- gold[n](_, G), abs(G) > 4.", "over[4] :- on[n]($)."],
    &["on[2]($).", "!on[3](X) :- place(X), @.", "unused[n](X) :- place(X), @, @, @."],
    &[
        "prefer[n](P, flip(X), X) :- turn[n](P), place(X), @.  prefer[n](a, flip(X), 5) :- on[n](X).",
        "prefer[n](P, flip(X), X / 4) :- turn[n](P), place(X), @.",
    ],
    &[
        ":- settle on[n](3).  !on[n](3) :- on[n-1](3).",
        ":- settle on[n](X), X > 1, @.  !on[n](X) :- on[n-1](X), X > 1, !does[n](_, flip(_)).",
    ],
    // These can go wrong.
    &[
        ":- never place(X), X = $, @, @, on[n](0), on[n](3).",
        "gold[n](a, 9) :- does[n](a, flip($)), on[n](0), on[n](3).",
        ":- relation small(size: 0..2).  small[n](C) :- C = count : { on[n](_) }.",
        "over[n] :- on[n](3), gold[n](a, G), 6 // (G - $) == 7.",
        "both[n](X) := Y :- on[n](Y), Y > X.  over[n] :- on[n](0), both[n](1) == 7.",
        "score[n](c, X) :- on[n](X), X > 1.",
        "held[n](0) -= 1 :- does[n](a, flip(3)), on[n](0).",
    ],
];

/// Under one seed these are constants.
const ROLLS: [&str; 3] = [
    "link(X, Y) :- place(X), random(X, 4, Y).",
    "on[0](X) :- random(start, 4, X).",
    "legal[n](P, flip(X)) :- turn[n](P), gold[n](P, G), random(<P, G>, 4, X).",
];

fn random_game(rng: &mut Rng) -> String {
    let mut lines = vec![FRAME];
    for (at, part) in PARTS.iter().enumerate() {
        let choice = rng.usize(..part.len() + if at == PARTS.len() - 1 { 8 } else { 1 });
        lines.extend(part.get(choice));
    }
    let mut text = String::new();
    for (at, piece) in lines.join("\n").split('@').enumerate() {
        if at > 0 {
            text += &CONDITIONS[rng.usize(..CONDITIONS.len())].replace('?', &at.to_string());
        }
        text += piece;
    }
    text.chars().map(|letter| if letter == '$' { rng.digit(4) } else { letter }).collect()
}

/// `GAMES` sets how many. Only a hundred or more are sure to include a broken one.
#[test]
fn random_games_play_and_explore_alike() {
    let count = std::env::var("GAMES").map_or(12, |count| count.parse().unwrap());
    let (mut tried, mut on_circuit, mut broken) = (0, 0, 0);
    for seed in 0..count {
        let text = random_game(&mut Rng::with_seed(seed));
        // Some conditions make a cycle through a negation.
        if Program::compile(&*text).is_err() {
            continue;
        }
        let twins = twins(&*text, seed);
        let kind = if text.contains("prefer") { Player::Rules } else { Player::Random };
        let (circuit, violation) = same_plays(&twins, &plays(70, 8, kind), &text);
        (tried, on_circuit) = (tried + 1, on_circuit + u64::from(circuit));
        broken += u64::from(circuit && violation);
        let (mut watching, turn) =
            (plays(70, [8, 125][seed as usize / 2 % 2], kind), seed as usize);
        let names = |names: &str| names.split(' ').map(String::from).collect();
        watching.events = names(["does on", "legal reach over", "gold turn"][turn % 3]);
        watching.measures = names(["gold", "held far", "gold top", "on", "held gold"][turn % 5]);
        watching.clock = [None, Some("round"), None, Some("top")][turn % 4].map(String::from);
        watching.keep = true;
        let timed = format!("{text}\nround[n](95 + 3 * (n // 2)) :- turn[n](a).");
        same_plays(&self::twins(&*timed, seed), &watching, &timed);
        let search =
            ["search:4", "search:100,trials=random", "search:150,depth=3"][seed as usize % 3];
        same_plays(&twins, &plays(2, 5, search.parse().unwrap()), &text);
        let goal = [None, Some("on[n](X), does[n](b, flip(X))")][seed as usize % 2];
        same_walks(&twins, goal, &text);
        let rolled = format!("{text}\n{}", ROLLS[seed as usize % ROLLS.len()]);
        same_walks(&self::twins(&*rolled, seed), goal, &rolled);
    }
    assert!(
        tried > count / 2 && on_circuit > tried * 3 / 4 && (broken > 0 || count < 100),
        "{tried} {on_circuit} {broken}"
    );
}

#[test]
fn a_cascade_that_counts_without_end_needs_no_wire_for_each_number() {
    let counting = |most: u32| {
        format!(
            ":- state count(-> amount).  count[0](0).  legal[n](you, M) :- between(1, 40, M).
            :- state lit.  lit[n] :- does[n](you, 7).  :- settle lit[n], count[n](C), C < {most}.
            count[n](C + 1) :- lit[n-1], count[n-1](C).  over[n] :- does[n](you, M), M != 7.
            over[n] :- count[n]({most})."
        )
    };
    let (long, endless) = (counting(300), counting(1_000_000));
    let options = plays(70, 8, Player::Random);
    assert_eq!(same_plays(&twins(&*long, 1), &options, &long), (true, false));

    let mut world = World::new(&Program::compile(&*endless).unwrap());
    world.settings_mut().max_memory = 4 << 20;
    let games = [Backend::Rules, Backend::Circuit]
        .map(|backend| Game::new(&world).unwrap().with_backend(backend));
    assert_eq!(same_plays(&games, &options, &endless), (true, true));
}

const NIM: &str = "
    :- dynamic does[n]/2.  :- state heap(name -> size).  :- state turn(-> who).
    other(ann, bob). other(bob, ann).  heap[0](a, 3). heap[0](b, 4). turn[0](ann).
    legal[n](P, take(H, K)) :- turn[n](P), heap[n](H, S), between(1, S, K).
    heap[n](H, S - K) :- does[n](_, take(H, K)), heap[n-1](H, S).
    turn[n](Q) :- does[n](P, _), other(P, Q).
    over[n] :- !legal[n](_, _).
    score[n](Q, 1) :- over[n], turn[n](P), other(P, Q).";

const COIN: &str = "
    :- dynamic does[n]/2.  :- state heads(-> count).  heads[0](0).
    chance[n](coin, heads, 1).  chance[n](coin, tails, 2).
    heads[n](H + 1) :- does[n](coin, heads), heads[n-1](H).
    over[n] :- does[n](coin, tails).
    score[n](you, H) :- heads[n](H).";

#[test]
fn a_walk_that_ends_early_has_met_the_same_faults() {
    let start = ":- state at(-> place).  at[0](0).  at[n](X) :- does[n](a, X).
        legal[n](a, X) :- at[n](0), between(1, 200, X).";
    let crowd = "legal[n](P, wait) :- at[n](1), member(P, [b, c]).";
    for (more, broken) in [(crowd, 9), ("", 149), ("", 150), ("", 151)] {
        let text = format!("{start} {more} :- never at[n]({broken}).");
        same_walks(&twins(&*text, 1), None, &text);
    }
}

#[test]
fn lanes_take_several_plays() {
    for (text, count) in [(NIM, 0), (NIM, 1), (NIM, 2_500), (COIN, 2_100)] {
        let (circuit, broken) = same_plays(&twins(text, 5), &plays(count, 6, Player::Random), text);
        assert!(circuit && !broken);
    }
}

#[test]
fn several_groups_of_lanes_share_the_threads() {
    let text = "legal[n](you, X) :- between(1, 3, X).  over[n] :- does[n](_, _).
        score[n](you, X) :- does[n](_, X).";
    assert!(same_plays(&twins(text, 2), &plays(66_000, 6, Player::Random), text).0);
}

#[test]
fn a_rare_violation_is_that_of_the_first_play_to_break() {
    let text = format!("{COIN} :- never heads[n](7).");
    assert_eq!(
        same_plays(&twins(&*text, 1), &plays(50_000, 99, Player::Random), &text),
        (true, true)
    );
}

#[test]
fn a_world_in_the_middle_of_a_game_goes_on_from_there() {
    let mut world =
        World::new(&Program::compile(format!("{NIM} over[n] :- n > 3, heap[n-2](a, 3).")).unwrap());
    world.step().unwrap();
    world.extend("does", [("ann", "pass")]).unwrap();
    world.step().unwrap();
    let twins =
        [Backend::Rules, Backend::Circuit].map(|b| Game::new(&world).unwrap().with_backend(b));
    assert!(same_plays(&twins, &plays(200, 99, Player::Random), NIM).0);
    same_walks(&twins, None, NIM);
}

#[test]
fn a_game_without_a_circuit_is_played_by_its_rules_or_says_why() {
    let cases = [
        ("over[n] :- random(n, 9, 0).", "random numbers"),
        ("over[n] :- M = mean S : { heap[n](_, S) }, M < 1.", "takes a `mean`"),
        (
            ":- mode wins[n](+).  wins[n](N) :- heap[n](_, K), K > 0, K =< N, !wins[n](N - K).
            over[n] :- wins[n](1).",
            "negates or aggregates over itself",
        ),
        ("size[n](H) := S :- heap[n](H, S).  over[n] :- size[n-2](a) == 0.", "more than a tick"),
        ("over[n] :- M = sum S / 2 : { heap[n](_, S) }, M < 1.", "more than small integers"),
        (
            "over[n] :- heap[n](a, S), ratio(S) > 9.  ratio(S) := 6 // (S - 9) :- S > 0.  heap[9](a, 9).",
            "divides by zero",
        ),
    ];
    for (rule, why) in cases {
        let game = Game::compile(format!("{NIM} {rule}")).unwrap();
        assert_eq!(game.simulate(&Simulate::new(2_000)).unwrap().engine, "rules");
        let error = game.with_backend(Backend::Circuit).simulate(&Simulate::new(5)).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(why), "{error}");
    }
}

#[test]
fn a_state_without_end_has_no_circuit() {
    let text = ":- dynamic does[n]/2.  :- state path(-> steps).  path[0]([]).
        legal[n](you, left).  legal[n](you, right).
        path[n]([M | P]) :- does[n](you, M), path[n-1](P).
        over[n] :- path[n]([left, left | _]).";
    let game = Game::compile(text).unwrap();
    assert_eq!(game.simulate(&Simulate::new(5_000)).unwrap().engine, "rules");
    assert!(game.take_warnings().is_empty());
    let small = crate::with(&game, |settings| settings.max_memory = 2 << 20);
    let error = small.with_backend(Backend::Circuit).simulate(&Simulate::new(5)).unwrap_err();
    assert!(error.to_string().contains("16384 rows; `path/1` grows the most"), "{error}");
}

#[test]
fn arithmetic_without_a_result_stops_a_playtest_with_its_play() {
    let text = format!("{COIN} over[n] :- heads[n](H), 6 // (H - 3) == 7.");
    let (twins, options) = (twins(&*text, 1), plays(500, 99, Player::Random));
    assert_eq!(same_plays(&twins, &options, &text), (true, true));
    same_walks(&twins, None, &text);
    for game in &twins {
        let simulated = game.simulate(&options).unwrap().violation;
        for found in [simulated, game.explore(&Explore::default()).unwrap().violation] {
            let found = found.unwrap();
            assert!(found.error.to_string().contains("divides by zero"), "{}", found.error);
            assert_eq!(found.play.ticks.len(), 3);
        }
        assert_eq!(game.solve(&Solve::default()).unwrap_err().kind(), ErrorKind::Violation);
    }

    let warns = |game: &Game| game.take_warnings().iter().any(|w| w.message().contains("by zero"));
    let lenient = crate::with(&twins[0], |settings| settings.lenient = true);
    assert_eq!(lenient.simulate(&options).unwrap().finished().unwrap().plays, 500);
    assert!(warns(&lenient));
    let hosted = (0..3).try_fold(twins[0].start().unwrap(), |at, _| at.after([("coin", "heads")]));
    assert!(hosted.is_ok() && warns(&twins[0]));
}

#[test]
fn auto_builds_a_circuit_only_for_work_that_repays_it() {
    let game = Game::compile(NIM).unwrap();
    let engine = |options| game.simulate(&options).unwrap().engine;
    assert_eq!(engine(Simulate::new(100)), "rules");
    assert_eq!(engine(Simulate::new(20_000)), "circuit");
    assert_eq!(engine(plays(100, 99, Player::Search(20))), "rules");
}

#[test]
fn a_profile_names_the_costliest_rule_and_changes_no_play() {
    let costly = "over[n] :- heap[n](_, S), between(1, 300, X), S * X == -1.";
    let game = Game::compile(format!("{NIM}\n{costly}")).unwrap();
    let counted = crate::with(&game, |settings| settings.profile = true);
    let [plain, found] = [game, counted].map(|it| it.simulate(&Simulate::new(300)).unwrap());
    assert!(plain.profile.is_empty() && found.players == plain.players);
    let (first, line) = (&found.profile[0], NIM.lines().count() + 1);
    assert!(first.share > 0.8 && first.place.ends_with(&format!(":{line}")), "{first:?}");
    assert!((found.profile.iter().map(|it| it.share).sum::<f64>() - 1.0).abs() < 1e-9);
}
