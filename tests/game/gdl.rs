//! The reader of GDL.

use crate::json;
use ludolog::game::{Explore, Game, Simulate, Solve};
use ludolog::lang::{Program, World};
use ludolog::{Source, Value};

fn read(text: &str) -> ludolog::Result<Game> {
    Game::compile(Source::new("game.kif", text))
}

fn moves(text: &str) -> String {
    Value::list(read(text).unwrap().start().unwrap().moves("r").to_vec()).to_string()
}

#[test]
fn names_are_folded_and_nothing_is_arithmetic_or_the_tick() {
    let text = "(LEGAL R (Min 1 2)) (legal r n) (legal r 007) (legal r -3) (legal r 1.5) (legal r (+ 1 1))";
    assert_eq!(moves(text), "[-3, '007', '1.5', n, '+'(1, 1), min(1, 2)]");
    assert_eq!(
        moves("(p 1) (<= (legal r (max ?X ?x)) (p ?x)) ; a comment (\r(legal r (a))"),
        "[a, max(1, 1)]"
    );
}

#[test]
fn the_names_of_the_rule_language_are_the_games_own() {
    let text = "over (score r 5) (chance d 1 1) (forall 1 2) (true_a 9) (init (a 1))
        (<= (legal r ?x) (true (a ?x)) over (score r 5) (forall 1 2) (not (between 1 3 2)) (not fail))";
    let start = read(text).unwrap().start().unwrap();
    assert!(start.choices().len() == 1 && start.scores().unwrap().is_empty());
    assert_eq!(moves(text), "[1]");
}

#[test]
fn or_not_and_distinct_nest() {
    let text = "(d 1) (d 2) (d 3) (d 4) (e 2 2) (e 3 1)
        (<= (legal r ?x) (d ?x) (not (or (not (distinct ?x 1)) (e ?x ?x))) (or (e ?x ?y) (not (e ?z ?z))))
        (<= (legal r none) (or))";
    assert_eq!(moves(text), "[3]");
}

#[test]
fn a_relation_too_large_to_list_is_called() {
    let digits = String::from_iter((1..=40).map(|digit| format!("(d {digit}) ")));
    let text = format!(
        "{digits} (init (at 1)) (init (at 2))
        (<= (apart ?a ?b ?c ?d ?e ?f ?g) (d ?a) (d ?b) (d ?c) (d ?d) (d ?e) (d ?f) (same ?g ?a) (distinct ?a ?b))
        (<= (same ?x ?x) (d ?x))
        (<= (legal r (go ?x ?y ?z)) (true (at ?x)) (true (at ?y)) (apart ?x ?y 3 4 5 6 ?z))"
    );
    assert_eq!(moves(&text), "[go(1, 2, 1), go(2, 1, 2)]");
}

#[test]
fn only_a_role_moves_and_scores() {
    for more in ["", "(<= (legal r wait) (legal ghost go) (goal ghost 1))"] {
        let text =
            format!("(role r) (is r) (is ghost) (<= (legal ?p go) (is ?p)) (goal ghost 1) {more}");
        let start = read(&text).unwrap().start().unwrap();
        assert!(start.choices().len() == 1 && start.scores().unwrap().is_empty());
        assert_eq!(start.moves("r").len(), 1 + usize::from(!more.is_empty()));
    }
}

const COUNTER: &str = "(role r) (init (at 0)) (succ 0 1) (succ 1 2) (legal r left) (legal r right)
    (<= (next (at ?y)) (true (at ?x)) (succ ?x ?y))
    (<= terminal (true (at 2))) (<= (goal r 100) terminal)";

#[test]
fn a_position_is_all_its_true_facts() {
    let positions = |more: &str| {
        read(&format!("{COUNTER} {more}")).unwrap().explore(&Explore::default()).unwrap().positions
    };
    assert_eq!(positions(""), 3);
    assert_eq!(positions("(<= (next (last ?m)) (does r ?m))"), 5);
    assert_eq!(positions("(<= (next ?m) (does r ?m)) (<= (next ?f) (true ?f) (legal r ?f))"), 6);
    assert_eq!(positions("(<= (base ?any) (role r)) (<= (input ?r ?m) (hint ?r)) (hint ?free)"), 3);
}

#[test]
fn nothing_follows_before_the_first_move() {
    let game =
        read(&format!("{COUNTER} (next begun) (<= (next quiet) (not (does r left)))")).unwrap();
    let start = game.start().unwrap();
    assert_eq!(Value::list(start.facts()).to_string(), "[true_at(0)]");
    let mut world = game.replay(&game.explore(&Explore::default()).unwrap().goal.unwrap()).unwrap();
    assert_eq!(json(&world.facts::<Value>("true").unwrap().into_vec().unwrap()[0]), r#""begun""#);
    assert!(world.why("score(r, 100)").unwrap().to_string().contains("game.kif:3"));
}

#[test]
fn a_play_replays_as_a_rule_file_whatever_its_moves_are_called() {
    for name in ["n", "(min 1 n)", "(go (abs -1) n)", "007", "it's", "(- 1 2)"] {
        let text = format!(
            "(<= (legal n {name}) (not (true done))) (<= (next done) (does n {name})) (<= terminal (true done))"
        );
        let play = read(&text).unwrap().explore(&Explore::default()).unwrap().goal.unwrap();
        let builder =
            Program::builder().source(Source::new("game.GDL", text)).source(play.to_string());
        let mut world = World::new(&builder.compile().unwrap());
        (0..2).for_each(|_| _ = world.step().unwrap());
        assert!(world.holds("over", ()).unwrap(), "{play}");
    }
}

#[test]
fn messages_point_into_the_file() {
    for (text, message) in [
        ("(role r)\n  (legal r (a)", "game.kif:2:3: error: this `(` is never closed"),
        ("(role r))", "game.kif:1:9: error: this `)` closes nothing"),
        ("(legal r (?f 1))", "game.kif:1:11: error: expected a name after `(`"),
        ("(<= (legal a) b)", "game.kif:1:5: error: `legal` is written `(legal PLAYER MOVE)`"),
        ("(<= (true a) b)", "game.kif:1:5: error: a rule cannot derive `true`"),
        ("(<= a ?x)", "game.kif:1:7: error: expected a relation here, not a variable"),
        ("(<= a b (<= c d))", "game.kif:1:9: error: a rule cannot stand here"),
        (
            "(<= m (does r a))\n(<= terminal m)",
            "game.kif:2:14: error: `terminal` cannot depend on `does`",
        ),
        ("(<= (init a) (true b))", "game.kif:1:14: error: `init` cannot depend on the position"),
        ("(<= (legal r ?m) (true a))", "game.kif:1:14: error: `?m` is in the head"),
        ("(<= a (not b))\n(<= b (not a))", "depends on itself through this negation"),
        ("legal[n](a, b) :- c.", "this is not GDL"),
        (&"(a ".repeat(100_000), "nested beyond the limit of 128 levels"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn solved(name: &str, text: &str) -> String {
    let solution =
        Game::compile(Source::new(name, text)).unwrap().solve(&Solve::default()).unwrap();
    let solution = serde_json::json!(solution);
    format!("{} {}", solution["values"], solution["best"])
}

#[test]
fn every_spelling_is_the_same_game() {
    let kif = "; Take a prize, but not the cursed one.
        (role r) (prize tin 10) (prize gold 60) (prize skull 90) (prize ash 99) (cursed skull)
        (<= (legal r (take ?p)) (prize ?p ?n) (not (cursed ?p)) (distinct ?p ash))
        (<= (next (has ?p)) (does r (take ?p)))
        (<= terminal (or (true (has tin)) (and (true (has ?p)) (prize ?p 60))))
        (<= (goal r ?n) (true (has ?p)) (prize ?p ?n))";
    let stanford = "%% Take a prize (one).
        role(r) prize(tin,10) prize(gold,60) prize(skull,90) prize(ash,99) cursed(skull)
        legal(r,take(P)) :- prize(P,N) &
            ~cursed(P) & distinct(P,ash)
        next(has(P)) :- does(r,take(P))
        terminal :- true(has(tin)) | true(has(P)) & prize(P,60)
        goal(r,N) :- true(has(P)) & prize(P,N)";
    let prolog = "role(r). prize(tin, 10). prize('gold', 60). prize(skull, 90). prize(ash, 99).
        cursed(skull). /* Not this one; nor ash. */
        legal(r, take(P)) :- prize(P, _), prize(_, _), \\+ cursed(P), P \\= ash.
        next(has(_P)) :- does(r, take(_P)).
        terminal :- true(has(P)), (P == tin ; prize(P, 60), not(cursed(P))).
        goal(r, N) :- true(has(P)), prize(P, N).";
    let files = [
        ("a.kif", kif),
        ("a.lisp", kif),
        ("a.hrf", stanford),
        ("a.gdl", stanford),
        ("a.gdl", prolog),
    ];
    for (name, text) in files {
        assert_eq!(
            solved(name, text),
            r#"{"r":60.0} [{"functor":"take","args":["gold"]}]"#,
            "{text}"
        );
    }
}

#[test]
fn infix_mistakes_have_their_places() {
    let error = read("role(r\nlegal(r,a) :- b c\nnext(a) :- b &\n").unwrap_err().to_string();
    for message in ["2:1: error: expected `)`", "2:17: error: expected `&`", "but the file ends"] {
        assert!(error.contains(message), "{error}");
    }
    for nest in ["f(", "~", "(b | b & ", "or(b | b & "] {
        let error = read(&format!("a :- {}", nest.repeat(10_000))).unwrap_err().to_string();
        assert!(error.contains("nested beyond the limit"), "{nest}");
    }
}

#[test]
fn the_role_random_is_a_fair_die() {
    let text =
        "(role r) (role random) (face 1) (face 2) (face 3) (face 4) (legal r safe) (legal r bet)
        (<= (legal ?who (roll ?f)) (role ?who) (distinct ?who r) (face ?f))
        (<= (next won) (does r bet) (not (does random (roll 1))))
        (<= (next kept) (does r safe)) (next done) (<= terminal (true done))
        (<= (goal ?who 100) (role ?who) (true won)) (<= (goal r 40) (true kept))
        (<= (goal r 0) (not (true won)) (not (true kept)))";
    assert_eq!(solved("a.kif", text), r#"{"r":75.0} ["bet"]"#);
    assert_eq!(warnings(text), [""; 0]);
}

/// What exploring a game warns of.
fn warnings(text: &str) -> Vec<String> {
    let game = read(text).unwrap();
    game.explore(&Explore::default()).unwrap();
    game.take_warnings().iter().map(|warning| warning.message().to_owned()).collect()
}

#[test]
fn a_game_that_gdl_does_not_allow_gets_a_warning() {
    let with = |more: &str| warnings(&format!("{COUNTER} {more}"));
    let [no_move, no_goal] = ["the role `b` has no legal move", "the role `b` has no goal"];
    assert_eq!(with("(role b) (legal b wait) (goal b 0)"), [""; 0]);
    assert_eq!(with("(role b) (goal b 0)"), [no_move]);
    assert_eq!(with("(role b) (goal b 0) (<= (legal b wait) (true (at 0)))"), [no_move]);
    assert_eq!(with("(role b) (legal b wait)"), [no_goal]);
    assert_eq!(with("(role b) (legal b wait) (<= (goal b 0) (true (at 1)))"), [no_goal]);
    for goal in ["(goal b 150)", "(worth 150) (<= (goal b ?n) (worth ?n))"] {
        let found = with(&format!("(role b) (legal b wait) {goal}"));
        assert_eq!(found, ["the goal `150` is not from 0 to 100"]);
    }
    assert_eq!(
        with("(role b) (legal b wait) (goal b 0) (goal b 50)"),
        ["a role has several goals at one ending"]
    );
    let several =
        read(&format!("{COUNTER} (role b) (legal b wait) (goal b 0) (goal b 50)")).unwrap();
    assert_eq!(
        several.simulate(&Simulate::new(5_000)).unwrap().player("b").unwrap().score.unwrap().mean,
        25.0
    );
}
