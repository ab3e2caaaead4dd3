use crate::game::rules::Rules;
use crate::game::simulate::play_all;
use crate::game::{Game, Simulate};
use fearless_simd::Level;

#[test]
fn the_portable_code_plays_as_the_vector_code_and_the_rules() {
    let game = Game::compile(include_str!("../../../examples/games/tictactoe.dl")).unwrap();
    let options = Simulate { moves: true, ..Simulate::new(1_100) };
    let plain = play_all(&game, Rules::clone(&game.rules), &options).0;
    for level in [Level::fallback(), Level::baseline(), Level::new()] {
        let (tally, _) = game
            .simulate_with(&mut Rules::clone(&game.rules), &options, level)
            .unwrap()
            .expect("it has a circuit");
        assert_eq!(tally, plain, "{level:?}");
    }
}
