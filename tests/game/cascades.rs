//! `:- settle`: ticks that pass by themselves, on both engines.

use ludolog::game::{Backend, Explore, Game, Player, Simulate, Solve};
use ludolog::{ErrorKind, Value};

/// A bomb wins in one move, after four ticks of falling. Tapping wins in two.
const BOMB: &str = "
    :- state fuse(-> left: count), taps(-> made: count).  :- settle fuse[n](_).
    legal[n](you, M) :- member(M, [bomb, tap]).
    fuse[n](4) :- does[n](you, bomb).  fuse[n] -= 1 :- fuse[n-1](_).
    taps[n] += 1 :- does[n](you, tap).
    over[n] :- taps[n](2) ; fuse[n-1](1).
    score[n](you, 1) :- over[n].";

fn both(rules: &str) -> [Game; 2] {
    [Backend::Rules, Backend::Circuit]
        .map(|backend| Game::compile(rules).unwrap().with_backend(backend))
}

fn within<T: Default>(set: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    set(&mut options);
    options
}

#[test]
fn a_shortest_play_counts_only_the_other_ticks() {
    for game in both(BOMB) {
        for ticks in [None, Some(1)] {
            let found = game.explore(&within(|it: &mut Explore| it.ticks = ticks)).unwrap();
            let play = found.goal.unwrap();
            assert_eq!((play.length(), play.ticks.len(), found.dead_ends), (1, 5, 0));
            assert_eq!(play.to_string(), "does[1](you, bomb).\n");
            assert!(game.replay(&play).unwrap().holds("over", ()).unwrap());
        }
        let solution = game.solve(&within(|it: &mut Solve| it.ticks = Some(1))).unwrap();
        assert_eq!((solution.values[0].1, solution.best), (1.0, vec!["bomb".into()]));
    }
}

#[test]
fn so_do_the_length_of_a_play_and_its_limit() {
    let [plain, fast] = both(BOMB).map(|game| {
        let mut options = Simulate::new(400);
        let whole = game.simulate(&options).unwrap();
        options.ticks = 1;
        let cut = game.simulate(&options).unwrap();
        options.others = Player::Search(20);
        let searched = game.simulate(&options).unwrap();
        [whole, cut, searched].map(|it| serde_json::json!(it))
    });
    assert_eq!((&plain[0]["length"]["min"], &plain[0]["length"]["max"]), (&1.into(), &2.into()));
    assert!((150..250).contains(&plain[1]["unfinished"].as_u64().unwrap()));
    assert_eq!(plain[2]["unfinished"], 0);
    for (plain, fast) in plain.iter().zip(&fast) {
        assert_eq!(fast["engine"], "circuit");
        assert!(["length", "unfinished", "players"].iter().all(|key| plain[key] == fast[key]));
    }
}

#[test]
fn a_host_plays_a_cascade_tick_by_tick() {
    let mut position =
        Game::compile(BOMB).unwrap().start().unwrap().after([("you", "bomb")]).unwrap();
    assert!(position.after([("you", "tap")]).is_err());
    while position.is_settling() {
        assert!(position.choices().is_empty());
        position = position.after::<Value, Value>([]).unwrap();
    }
    assert!(position.is_over() && position.tick() == 5);
}

#[test]
fn dice_roll_in_a_cascade_that_may_repeat() {
    // Rerolling every 3 leaves 1 or 2, each half of the time.
    let rules = ":- state face(-> value).  :- settle face[n](3).
        legal[n](you, M) :- member(M, [roll, keep]).  chance[n](die, F, 1) :- face[n](3), between(1, 3, F).
        face[n](3) :- does[n](you, roll).  face[n](1) :- does[n](you, keep).  face[n](F) :- does[n](die, F).
        over[n] :- face[n](F), F < 3.  score[n](you, F) :- face[n](F), F < 3.";
    for game in both(rules) {
        let solution = game.solve(&within(|it: &mut Solve| it.ticks = Some(1))).unwrap();
        assert_eq!((solution.values[0].1, solution.cut_off), (1.5, 0.0));
        let found = game.explore(&Explore::default()).unwrap();
        assert!(found.complete && found.depth == 1);
    }
}

#[test]
fn a_cascade_that_never_settles_is_reported_with_its_play() {
    let circle = "lit[n] :- does[n](you, go) ; lit[n-1].  on[n] :- lit[n], !on[n-1].";
    let growing =
        ":- state heat(-> up).  lit[n] :- does[n](you, go) ; lit[n-1].  heat[n] += 1 :- lit[n].";
    for (cascade, backend) in
        [(circle, Backend::Rules), (circle, Backend::Circuit), (growing, Backend::Rules)]
    {
        let rules = format!(
            "legal[n](you, go) :- began[n].  legal[n](you, start) :- !began[n].
            began[n] :- does[n](you, start).  :- settle lit[n].  {cascade}"
        );
        let game = Game::compile(rules).unwrap().with_backend(backend);
        let found = [
            game.explore(&Explore::default()).unwrap().violation,
            game.simulate(&Simulate::new(3)).unwrap().violation,
        ];
        for violation in found.map(Option::unwrap) {
            assert!(violation.error.to_string().contains("this cascade never settles"));
            assert_eq!(violation.play.to_string(), "does[1](you, start).\ndoes[2](you, go).\n");
            assert_eq!(violation.play.ticks.len(), 2);
        }
        assert_eq!(game.solve(&Solve::default()).unwrap_err().kind(), ErrorKind::Violation);
    }
}

/// Positions on a line, of which some settle: the length of a shortest play, by relaxing every step.
#[test]
fn random_graphs_have_the_distances_that_relaxation_gives() {
    const SIZE: usize = 12;
    let mut through_cascades = 0;
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let settles = Vec::from_iter((0..SIZE).map(|at| at < SIZE - 1 && rng.u32(..3) == 0));
        // A cascade leads only upwards, so it ends.
        let mut onward =
            |at: usize| (at, if settles[at] { rng.usize(at + 1..SIZE) } else { rng.usize(..SIZE) });
        let edges = Vec::from_iter((0..2 * (SIZE - 1)).map(|at| onward(at / 2)));
        let mut far = [u64::MAX; SIZE];
        far[0] = 0;
        for &(from, to) in edges.iter().cycle().take(SIZE * edges.len()) {
            far[to] = far[to].min(far[from].saturating_add((!settles[from]).into()));
        }
        let mut rules = format!(
            ":- state at(-> place).  :- dynamic loose/1.  :- settle at[n](P), loose(P).  at[0](0).
             legal[n](you, Q) :- at[n](P), edge(P, Q).  chance[n](die, Q, 1) :- at[n](P), loose(P), edge(P, Q).
             at[n](Q) :- does[n](_, Q).  over[n] :- at[n]({}).",
            SIZE - 1
        );
        rules.extend(edges.iter().map(|(from, to)| format!("edge({from}, {to}). ")));
        rules.extend((0..SIZE).filter(|&at| settles[at]).map(|at| format!("loose({at}). ")));
        for game in both(&rules) {
            let found = game.explore(&Explore::default()).unwrap();
            let reached = far.iter().filter(|&&far| far < u64::MAX);
            assert_eq!(
                (found.positions, found.depth),
                (reached.clone().count() as u64, *reached.max().unwrap())
            );
            assert_eq!(
                found.goal.as_ref().map_or(u64::MAX, |play| play.length()),
                far[SIZE - 1],
                "{rules}"
            );
            through_cascades +=
                found.goal.iter().filter(|play| play.length() < play.ticks.len() as u64).count();
        }
    }
    assert!(through_cascades >= 20, "{through_cascades}");
}

#[test]
fn a_cascade_that_never_settles_names_what_repeats() {
    let game = Game::compile(
        ":- state lit(-> lamp), waves(-> number: count).  :- settle lit[n](_).
        legal[n](you, go).  next(red, blue).  next(blue, red).
        lit[n](red) :- does[n](you, go).  lit[n](B) :- lit[n-1](A), next(A, B).
        waves[n] += 1 :- lit[n-1](_).",
    );
    let error = game.unwrap().simulate(&Simulate::new(1)).unwrap().violation.unwrap().error;
    let note = "these keep coming back: `lit(blue)`, `lit(red)`";
    assert!(error.diagnostics()[0].notes().any(|it| it == note), "{error}");
}

#[test]
fn a_test_of_a_game_need_not_state_a_move() {
    let rules = "legal[n](you, go).  over[n] :- does[n](you, go).  :- expect !over[0].";
    let mut world = ludolog::lang::World::new(&ludolog::lang::Program::compile(rules).unwrap());
    assert!(ludolog::game::test(&mut world, 0).unwrap().is_empty());
    assert_eq!(format!("{:?}", world.take_warnings()), "[]");
}
