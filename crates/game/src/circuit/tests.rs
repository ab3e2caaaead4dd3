use crate::Result;
use crate::engine::Engine;
use crate::graph::{Job, Pace};
use crate::plays::play_all;
use crate::rules::Rules;
use crate::{Exploration, Explore, Game, Simulate};
use fearless_simd::Level;
use std::sync::Mutex;

#[test]
fn the_portable_code_plays_as_the_vector_code_and_the_rules() {
    let game = Game::compile(include_str!("../../../../examples/games/tictactoe.dl")).unwrap();
    let options = Simulate { moves: true, ..Simulate::new(1_100) };
    let (engine, watch, gates) = (&*game.rules, &Default::default(), &[None, None]);
    let plain =
        play_all(&game, &crate::worker::Job { engine, options: &options, watch, gates }, None).0;
    for level in [Level::fallback(), Level::baseline(), Level::new()] {
        let (tally, _) = game
            .simulate_with(&mut Rules::clone(&game.rules), &options, watch, level)
            .unwrap()
            .expect("it has a circuit");
        assert_eq!(tally, plain, "{level:?}");
    }
}

/// Explores, and gives for each walk that was begun whether a circuit made it, and its ticks.
struct Walks(Mutex<Vec<(bool, u64)>>);

impl Job for Walks {
    type Output = Exploration;
    const WATCHES: bool = true;

    fn run<E: Engine>(&self, game: &Game, engine: &mut E, pace: Pace<E>) -> Result<Exploration> {
        let mut played = 0;
        let found = Explore::default().run(game, engine, &mut |engine, ticks, ahead| {
            played = ticks;
            pace(engine, ticks, ahead)
        });
        self.0.lock().unwrap().push((std::any::type_name::<E>().ends_with("Circuit"), played));
        found
    }
}

fn walks(rules: &str) -> (u64, Vec<(bool, u64)>) {
    let (game, walks) = (Game::compile(rules).unwrap(), Walks(Mutex::default()));
    let found = game.walk(Rules::clone(&game.rules), &walks).unwrap();
    (found.positions, walks.0.into_inner().unwrap())
}

#[test]
fn a_circuit_leaves_a_narrow_walk_to_the_rules_and_keeps_a_wide_one() {
    let (positions, narrow) = walks(
        ":- state at(-> x).  at[0](0).  legal[n](you, 1).  legal[n](you, 2).
        at[n](X + D) :- does[n](you, D), at[n-1](X).  over[n] :- at[n](X), X >= 3000.",
    );
    assert_eq!((positions, narrow.last()), (3_002, Some(&(false, 6_000))));
    assert!(narrow.iter().all(|&(by_circuit, ticks)| !by_circuit || ticks < 3_000), "{narrow:?}");
    let (positions, wide) = walks(include_str!("../../../../examples/games/tictactoe.dl"));
    assert!(positions == 5_478 && matches!(wide[..], [(true, _), (false, ..2_000)]), "{wide:?}");
}
