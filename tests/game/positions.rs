//! Exploring, against a plain search over whole worlds that follows the definition of a position.

use crate::{game, json};
use fastrand::Rng;
use ludolog::game::{Backend, Explore, Game};
use ludolog::lang::World;
use ludolog::{ErrorKind, Value};
use std::collections::{HashSet, VecDeque};

/// A random game, with what the plain search has to know about it.
struct Sample {
    rules: String,
    /// How far back each of `p0` to `p3` is read; `p0` is state.
    lags: [usize; 4],
    /// From this tick on, no fact is still to come.
    settled: u64,
}

fn sample(rng: &mut Rng) -> Sample {
    let mut lags = [1, 0, 0, 0];
    // A body for a head that comes after the first `known` relations.
    let mut body = |rng: &mut Rng, known: usize| {
        let mut literals = vec!["between(0, 2, X)".to_owned()];
        for _ in 0..rng.usize(1..=2) {
            let (relation, not) = (rng.usize(..4), if rng.u8(..3) == 0 { "!" } else { "" });
            let lag = if relation < known && rng.u8(..3) > 0 { 0 } else { 1 + rng.usize(..5) / 4 };
            let arg = ["X", "X", "(X + 1) mod 3", "1"][rng.usize(..4)];
            if rng.u8(..3) == 0 || literals.len() == known + 1 && known == 0 {
                literals.push(format!("{not}does[n](_, {arg})"));
                continue;
            }
            lags[relation] = lags[relation].max(lag);
            let tick = if lag == 0 { "n".into() } else { format!("n-{lag}") };
            literals.push(format!("{not}p{relation}[{tick}]({arg})"));
        }
        literals.join(", ")
    };
    let mut rules = ":- state p0(x). :- dynamic does[n]/2, chance[n]/3.\n".to_owned();
    rules += &format!("p0[n](X) :- {}.\n!p0[n](X) :- {}.\n", body(rng, 0), body(rng, 0));
    for relation in [1, 2, 2, 3] {
        rules += &format!("p{relation}[n](X) :- {}.\n", body(rng, relation));
    }
    rules += &format!("legal[n](a, 0).\nlegal[n](a, X) :- {}.\n", body(rng, 4));
    rules += &format!("legal[n](b, X) :- {}.\n", body(rng, 4));
    rules += &format!("over[n] :- {}, X = 2, p0[n](0), p0[n](1).\n", body(rng, 4));
    rules += &format!("score[n](a, 1) :- {}.\n", body(rng, 4));
    if rng.u8(..4) == 0 {
        rules += &format!("chance[n](die, X, 1) :- {}.\n", body(rng, 4));
    }
    if rng.u8(..3) == 0 {
        rules += &format!(":- never {}, p0[n](X), p0[n](2), X < 2.\n", body(rng, 4));
    }
    let settled = [0, 0, 2][rng.usize(..3)];
    rules += &format!("p{}[{settled}](1).\n", rng.usize(..4));
    Sample { rules, lags, settled }
}

fn rows(world: &mut World, goal: &str) -> Vec<Vec<Value>> {
    world.query(goal).unwrap().into_vec().unwrap()
}

/// The numbers of positions and endings and the depth, or else the length of a breaking play.
fn plain(game: &Game, sample: &Sample) -> Result<[u64; 3], usize> {
    let mut first = game.world().clone();
    first.step().map_err(|_| 0_usize)?;
    let (mut seen, mut waiting, mut found) = (HashSet::new(), VecDeque::new(), [0; 3]);
    let mut enter = |mut world: World, waiting: &mut VecDeque<World>| {
        let mut goals = ["legal(A, B)", "chance(A, B, C)", "over, A = 0", "score(A, B)"]
            .map(String::from)
            .to_vec();
        for (relation, &lag) in sample.lags.iter().enumerate() {
            let tick = |age| if age == 0 { "n".into() } else { format!("n-{age}") };
            goals.extend((0..lag).map(|age| format!("p{relation}[{}](A), B = 0", tick(age))));
        }
        let key: Vec<_> =
            goals.iter().map(|goal| rows(&mut world, &format!("{goal}, Z = 0"))).collect();
        if seen.insert((key, world.tick().unwrap().min(sample.settled))) {
            waiting.push_back(world);
        }
    };
    enter(first, &mut waiting);
    while let Some(mut world) = waiting.pop_front() {
        let (tick, over) = (world.tick().unwrap(), world.holds("over", ()).unwrap());
        found = [found[0] + 1, found[1] + u64::from(over), tick];
        let options = rows(&mut world, "legal(W, M) ; chance(W, M, _)");
        let joint = options.chunk_by(|a, b| a[0] == b[0]).fold(vec![vec![]], |before, own| {
            let with =
                |done: &Vec<_>| Vec::from_iter(own.iter().map(|one| [&done[..], &[one]].concat()));
            before.iter().flat_map(with).collect()
        });
        for done in joint.into_iter().filter(|_| !over) {
            let mut next = world.clone();
            next.extend("does", done).unwrap();
            next.step().map_err(|_| tick as usize + 1)?;
            enter(next, &mut waiting);
        }
    }
    Ok(found)
}

#[test]
fn random_games_have_the_positions_of_a_plain_search() {
    let scale = std::env::var("LUDOLOG_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let (mut rng, mut broken, mut large, mut ended) = (Rng::with_seed(16), 0, 0, 0);
    for _ in 0..60 * scale {
        let sample = sample(&mut rng);
        let (game, mut options) = (game(&sample.rules), Explore::default());
        options.max_positions = 150;
        let found =
            game.clone().with_backend(ludolog::game::Backend::Rules).explore(&options).unwrap();
        let ours = match &found.violation {
            _ if found.stopped.is_some() => continue,
            Some(violation) => {
                let replayed = game.replay(&violation.play).map(drop).map_err(|error| error.kind());
                assert_eq!(replayed, Err(ErrorKind::Violation), "{}", sample.rules);
                Err(violation.play.ticks.len())
            }
            None => Ok([found.positions, found.endings, found.depth]),
        };
        assert_eq!(ours, plain(&game, &sample), "{}", sample.rules);
        if let Some(play) = &found.goal {
            assert!(game.replay(play).unwrap().holds("over", ()).unwrap(), "{}", sample.rules);
        }
        broken += usize::from(ours.is_err());
        large += usize::from(found.positions > 10);
        ended += usize::from(found.endings > 0);
    }
    assert!(broken >= 3 && large >= 10 && ended >= 5, "{broken} {large} {ended}");
}

#[test]
fn a_large_relation_follows_what_it_reads_the_tick_and_its_calls() {
    for wide in [
        "wide[n](X + 100 * L) :- lit[n](L), between(0, 99, X).",
        "wide[n](X + 100 * L) :- lit[n-1](L), between(0, 99, X).",
        "wide[n](X + n) :- between(0, 99, X).",
        "wide[n](X) :- between(0, 99, X). wide[2](100).",
        ":- mode up[n](+, -). up[n](X, X + 100 * L) :- lit[n](L). wide[n](Y) :- between(0, 99, X), up[n](X, Y).",
    ] {
        let game =
            game(&format!("{SWITCH} {wide} score[n](you, S) :- S = sum X : {{ wide[n](X) }}."));
        let (mut position, mut world) = (game.start().unwrap(), game.world().clone());
        world.step().unwrap();
        for made in ["wait", "wait", "wait", "flip", "wait", "flip", "flip"] {
            position = position.after([("you", made)]).unwrap();
            world.insert("does", ("you", made)).unwrap();
            world.step().unwrap();
            let known = rows(&mut world, "score(W, S)")[0][1].as_number();
            assert_eq!(Some(position.scores().unwrap()[0].1), known, "{wide}");
        }
    }
}

const SWITCH: &str = "
    :- state lit(-> level).  lit[0](0).
    legal[n](you, Move) :- member(Move, [flip, wait]).
    lit[n](1 - L) :- does[n](you, flip), lit[n-1](L).";

fn explore(rules: &str, goal: Option<&str>) -> ludolog::game::Exploration {
    let mut options = Explore::default();
    (options.goal, options.max_positions) = (goal.map(Into::into), 100);
    game(rules).explore(&options).unwrap()
}

#[test]
fn the_tick_counts_only_where_it_can_matter() {
    let positions = |more: &str| explore(&format!("{SWITCH} {more}"), None).positions;
    assert_eq!(positions(""), 2);
    assert_eq!(positions("over[n] :- n >= 3."), 7);
    assert_eq!(positions("bell[3]. lit[n](0) :- bell[n], does[n](you, wait), lit[n-1](0)."), 7);
    assert_eq!(positions("stamp[n](n)."), 100);
}

#[test]
fn a_goal_and_a_constraint_may_read_the_move_into_a_known_position() {
    let found = explore(SWITCH, Some("does(you, wait), lit(1)"));
    assert_eq!(json(&found.goal), r#"[{"you":"flip"},{"you":"wait"}]"#);
    assert_eq!((found.positions, found.stuck.unwrap().positions), (3, 0));
    // Only whether it holds is part of the position, not for which values.
    assert_eq!(explore(SWITCH, Some("does(you, Move), lit(0)")).positions, 3);
    assert_eq!(
        explore(SWITCH, Some("lit[n-2](1), lit[n-1](0), lit(1)")).goal.unwrap().ticks.len(),
        3
    );

    let found = explore(&format!("{SWITCH} :- never does[n](you, flip), lit[n](0)."), None);
    assert_eq!(json(&found.violation.unwrap().play), r#"[{"you":"flip"},{"you":"flip"}]"#);
    assert!(!found.complete && found.stuck.is_none());
}

#[test]
fn keys_and_types_are_violations_too_even_at_the_start() {
    let length =
        |more: &str| explore(&format!("{SWITCH} {more}"), None).violation.unwrap().play.ticks.len();
    assert_eq!(length("lit[n](5) :- does[n](you, _), lit[n-1](1)."), 2);
    assert_eq!(length(":- relation dim[n](level: 0..0). dim[n](L) :- lit[n](L)."), 1);
    assert_eq!(length(":- relation does[n](who, move: [flip])."), 1);
    assert_eq!(length(":- never lit[n](0)."), 0);
    assert_eq!(length("odd(1). :- never odd(_)."), 0);
}

#[test]
fn a_rule_is_unused_only_if_its_body_never_holds() {
    let more = "\nsame[n] :- lit[n](_).\nsame[n] :- lit[n](1).\nsame[n] :- lit[n](L), L > 1.
        again[n] :- does[n](you, wait), lit[n](1) ; lit[n](L), L < 0.
        size(1).\nbig(S) :- size(S), S > 1.\nsame[n] :- big(_).";
    let lines = explore(&format!("{SWITCH}{more}"), None).unused;
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| line.rsplit(':').next().unwrap())),
        ["7", "10", "11"]
    );
}

#[test]
fn dead_ends_and_endings_that_miss_the_goal_are_stuck() {
    let rules = "legal[n](you, Way) :- n = 0, member(Way, [pit, trap, win]).
        over[n] :- does[n](you, Way), Way != pit.";
    let found = explore(rules, Some("does(you, win)"));
    assert_eq!((found.positions, found.endings, found.dead_ends), (4, 2, 1));
    assert_eq!(json(&found.stuck), r#"{"positions":2,"play":[{"you":"pit"}]}"#);
}

#[test]
fn a_game_may_start_from_a_world_that_has_played() {
    let mut world = game(crate::NIM).world().clone();
    world.step().unwrap();
    world.insert("does", ("ann", Value::compound("take", ["b".into(), 3.into()]))).unwrap();
    world.step().unwrap();
    let game = Game::new(&world).unwrap();
    assert_eq!(
        json(&game.solve(&Default::default()).unwrap().best),
        r#"[{"functor":"take","args":["a",2]}]"#
    );
    let play = game.explore(&Explore::default()).unwrap().goal.unwrap();
    assert_eq!(play.to_string(), "does[2](bob, take(a, 3)).\ndoes[3](ann, take(b, 1)).\n");
}

#[test]
fn a_large_state_that_is_read_by_value_can_be_rewritten_at_once() {
    let game = game(
        ":- state cell(id -> colour).  cell[0](K, red) :- between(1, 3000, K).
        legal[n](you, paint(C, N)) :- member(C, [red, blue]), N = count : { cell[n](_, C) }.
        cell[n](K, blue) :- does[n](you, _), cell[n-1](K, red), K mod 3 > 0.",
    );
    let (start, names) = (game.start().unwrap(), |moves: &[Value]| {
        Vec::from_iter(moves.iter().map(Value::to_string))
    });
    let next = start.after([("you", start.moves("you")[0].clone())]).unwrap();
    assert_eq!(names(next.moves("you")), ["paint(blue, 2000)", "paint(red, 1000)"]);
}

#[test]
fn a_call_of_an_earlier_tick_keeps_the_first_ticks_apart() {
    let start = ":- dynamic does[n]/2, q[n]/1.  :- mode p[n](+).  legal[n](a, wait).  score[n](a, 1) :- over[n].";
    for (rules, ticks) in [
        ("p[n](X) :- !q[n](X).  over[n] :- p[n-3](1).", 3),
        ("p[2](X) :- X > 0.  over[n] :- p[n-3](1).", 5),
        (":- mode r[n](+).  r[n](X) :- X > 0.  p[n](X) :- r[n-2](X).  over[n] :- p[n-2](1).", 4),
    ] {
        for backend in [Backend::Auto, Backend::Rules] {
            let game = game(&format!("{start} {rules}")).with_backend(backend);
            let found = game.explore(&Explore::default()).unwrap();
            assert_eq!(found.goal.map(|play| play.ticks.len()), Some(ticks), "{rules}");
            assert_eq!(json(&game.solve(&Default::default()).unwrap().values), r#"[["a",1.0]]"#);
        }
    }
}

/// Every tick makes floats, compounds and moves that no other has, and reads some from two ticks ago.
const DRIFT: &str = ":- hidden.  :- state dot(id -> place).
    dot[0](K, at(K * 0.25, [K])) :- between(1, 12, K).
    legal[n](you, push(X * S)) :- dot[n](1, at(X, _)), member(S, [0.001, -0.0007]).
    dot[n](K, at(X + D + 0.01, [X])) :- does[n](you, push(D)), dot[n-1](K, at(X, _)).
    sees[n](you, was(P)) :- dot[n-2](2, P), n mod 50 =:= 0.
    show[n](K, 0, P) :- dot[n](K, P).";

#[test]
fn a_long_game_frees_its_values_and_keeps_those_of_old_positions() {
    let (plain, mut rng) = (game(DRIFT), Rng::with_seed(5));
    let tight = crate::with(&plain, |settings| settings.max_memory = 1 << 20);
    let mut kept = vec![[&plain, &tight].map(|game| game.start().unwrap())];
    let mut now = kept[0].clone();
    for tick in 0..1_500 {
        let pick = rng.usize(..2);
        now = now.map(|it| it.after([("you", it.moves("you")[pick].clone())]).unwrap());
        match rng.u8(..100) {
            0 => kept.push(now.clone()),
            1 if tick < 300 => now = kept[rng.usize(..kept.len())].clone(),
            2 => assert!(now[1] != kept[0][1]),
            _ => {}
        }
    }
    kept.push(now);
    for pair in kept {
        let [expected, found] = pair.map(|old| {
            let step = || old.after([("you", old.moves("you")[0].clone())]).unwrap();
            assert!(step() == step());
            (old.facts(), step().board().unwrap(), step().view("you").unwrap().to_string())
        });
        assert_eq!(found, expected);
    }
}
