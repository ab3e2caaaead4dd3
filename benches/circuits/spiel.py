"""Random plays in OpenSpiel.

`spiel.py GAME PLAYS` has no Python within a play. It prints the processor seconds, and
the first player's mean result. Rolls before the first move are made once, and not timed.

With `--figures` Python steps whole plays. It prints a mean and a standard deviation for
the first player's result, for the number of moves, and for that of moves and rolls.
"""

import random
import statistics
import sys
import time

import pyspiel  # type: ignore[import-not-found, unused-ignore]


def roll(state: pyspiel.State, rng: random.Random) -> None:
    """Make all rolls up to the next move."""
    while state.is_chance_node():
        outcomes, weights = zip(*state.chance_outcomes(), strict=True)
        state.apply_action(rng.choices(outcomes, weights)[0])


def speed(name: str, plays: int) -> None:
    """Search with one simulation, which evaluates the start by so many random plays.

    The search cannot start at a roll. It refuses a game that scores on the way, which
    random bots play instead, at a few microseconds more for each play.
    """
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    roll(state, random.Random(1))
    before = time.process_time()
    if game.get_type().reward_model == pyspiel.GameType.RewardModel.TERMINAL:
        evaluator = pyspiel.RandomRolloutEvaluator(plays, 1)
        bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, 1, False)
        root = bot.mcts_search(state)
        mean = root.total_reward / root.explore_count
    else:
        seats = range(game.num_players())
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in seats]
        ends = (pyspiel.evaluate_bots(state.clone(), bots, i) for i in range(plays))
        mean = statistics.fmean(end[0] for end in ends)
    print(time.process_time() - before, mean)


def figures(name: str, plays: int) -> None:
    """Step so many random plays."""
    game, rng = pyspiel.load_game(name), random.Random(1)
    rows: list[tuple[float, int, int]] = []
    for _ in range(plays):
        state, moves = game.new_initial_state(), 0
        roll(state, rng)
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            moves += 1
            roll(state, rng)
        rows.append((state.returns()[0], moves, len(state.history())))
    for column in zip(*rows, strict=True):
        print(statistics.fmean(column), statistics.stdev(column))


if __name__ == "__main__":
    work = figures if "--figures" in sys.argv else speed
    work(sys.argv[1], int(sys.argv[2]))
