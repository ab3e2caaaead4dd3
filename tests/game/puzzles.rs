//! The first goal, the number of ways to it, costs, and a pack of levels.

use crate::tiny::scaled;
use crate::{NIM, game, json, with};
use fastrand::Rng;
use ludolog::ErrorKind;
use ludolog::game::{Backend, Exploration, Explore, Game, Solve, Vary};
use std::collections::BTreeMap;

fn explored(game: &Game, change: impl FnOnce(&mut Explore)) -> Exploration {
    let mut options = Explore::default();
    change(&mut options);
    game.explore(&options).unwrap()
}

/// The cost and the length of a best play, and how many there are.
type Best = (u64, u64, u64);

fn best(found: &Exploration) -> Option<Best> {
    found
        .goal
        .as_ref()
        .map(|play| (found.cost.unwrap_or(0.0) as u64, play.length(), found.ways.unwrap()))
}

/// Follows every play from room 0 for as many ticks as can matter. The last two rooms are goals, and
/// every third is a slide, on which a die chooses among doors to later rooms.
fn counted(doors: &[(usize, usize, u64)], rooms: usize, costs: bool) -> Option<Best> {
    let (mut plays, mut ended) = (BTreeMap::from([((0, 0, 0), 1)]), BTreeMap::new());
    for _ in 0..=rooms * 3 {
        for ((room, cost, length), count) in std::mem::take(&mut plays) {
            if room >= rooms - 2 {
                *ended.entry((cost, length)).or_insert(0) += count;
                continue;
            }
            for &(_, to, toll) in doors.iter().filter(|door| door.0 == room) {
                let next = (to, cost + toll * u64::from(costs), length + u64::from(room % 3 != 2));
                *plays.entry(next).or_insert(0_u128) += count;
            }
        }
    }
    ended.pop_first().map(|((cost, length), count)| (cost, length, count as u64))
}

#[test]
fn the_best_plays_are_counted_as_by_following_every_play() {
    let mut several = 0;
    for seed in scaled(24) {
        let (mut rng, rooms, mut doors) = (Rng::with_seed(seed), 11, Vec::new());
        for room in (0..rooms - 2).flat_map(|room| [room; 3]) {
            let to = rng.usize(if room % 3 == 2 { room + 1 } else { 0 }..rooms.min(room + 4));
            doors.push((room, to, rng.u64(..3)));
        }
        let facts = doors
            .iter()
            .enumerate()
            .map(|(at, (from, to, toll))| format!("door({at}, {from}, {to}, {toll}). "));
        let rules = String::from_iter(facts)
            + ":- state at(-> room).  at[0](0).  :- settle at[n](R), R mod 3 == 2.
            legal[n](you, D) :- at[n](R), door(D, R, _, _).
            chance[n](slide, D, 1) :- at[n](R), R mod 3 == 2, door(D, R, _, _).
            at[n](To) :- does[n](_, D), door(D, _, To, _).  toll[n](T) :- does[n](_, D), door(D, _, _, T).
            over[n] :- at[n](R), R >= 9.";
        for (costs, first) in [(false, false), (false, true), (true, false), (true, true)] {
            let game =
                game(&rules).with_backend([Backend::Rules, Backend::Circuit][seed as usize % 2]);
            let found =
                explored(&game, |it| (it.first, it.cost) = (first, costs.then(|| "toll".into())));
            assert_eq!(best(&found), counted(&doors, rooms, costs), "{costs} {first} {rules}");
            several += u32::from(found.ways > Some(1));
        }
    }
    assert!(several > 16, "{several}");
}

const COUNTER: &str = ":- state at(-> x).  at[0](0).  legal[n](you, D) :- member(D, [1, 2, 7]).
    at[n](X + D) :- does[n](you, D), at[n-1](X).  over[n] :- at[n](10).
    mana[n](step, 0.1) :- does[n](you, 1).  mana[n](leap, 0.2) :- does[n](you, 2).  mana[n](far, 5) :- does[n](you, 7).";

#[test]
fn the_first_goal_ends_the_work_in_a_game_without_end() {
    let found = explored(&game(COUNTER), |it| it.first = true);
    assert!(
        best(&found) == Some((0, 3, 6)) && found.stopped.is_none() && !found.complete,
        "{found:?}"
    );
    assert!(
        json(&found)
            .ends_with(r#""length":3,"ways":6},"stuck":null,"violation":null,"unused":null}"#)
    );
    // A limit that comes after the goal's distance takes nothing away, and one before it the count.
    let limited = |most| explored(&game(COUNTER), |it| (it.first, it.max_positions) = (true, most));
    let ways =
        Vec::from_iter((1..30).map(limited).map(|found| (found.ways, found.stopped.is_some())));
    assert!(
        ways.iter().all(|it| matches!(it, (None, true) | (Some(6), false)))
            && ways[0].1
            && !ways[28].1,
        "{ways:?}"
    );
}

#[test]
fn costs_are_numbers_from_nought_and_equal_sums_of_decimals_are_equal() {
    let costs = |rules: &str, name: &str| {
        let mut options = Explore::default();
        (options.first, options.cost) = (true, Some(name.into()));
        game(rules).explore(&options)
    };
    let found = costs(COUNTER, "mana").unwrap();
    assert_eq!((found.cost, found.goal.unwrap().length(), found.ways), (Some(1.0), 5, Some(1)));
    assert!(costs(COUNTER, "manna").unwrap_err().to_string().contains("did you mean `mana`"));
    let error = costs(&COUNTER.replace("far, 5", "far, -5"), "mana").unwrap_err();
    assert!(error.to_string().contains("the cost is `-5` at tick 1"), "{error}");
    let broken = costs(&format!("{COUNTER} :- never at[n](4)."), "mana").unwrap();
    assert!(broken.goal.is_none() && broken.violation.unwrap().play.length() == 2);
}

#[test]
fn each_value_gets_its_own_answer_on_any_number_of_threads() {
    let vary: Vary = "heap(b, [1, 3, 60, 4])".parse().unwrap();
    let (mut explore, mut solve) = (Explore::default(), Solve::default());
    (explore.max_positions, solve.max_positions, solve.policy) = (100, 100, true);
    let answers = |threads| {
        let game = with(&game(NIM), |settings| settings.threads = threads);
        let explored =
            game.explore_each(&vary, &explore).into_iter().map(|found| found.unwrap().complete);
        let solved = game
            .solve_each(&vary, &solve)
            .into_iter()
            .map(|it| it.map(|it| it.values[0].1).map_err(|it| it.kind()));
        Vec::from_iter(explored.zip(solved))
    };
    let known = [(true, Ok(1.0)), (true, Ok(0.0)), (false, Err(ErrorKind::Limit)), (true, Ok(1.0))];
    assert_eq!([answers(1), answers(3)], [known, known]);
}
