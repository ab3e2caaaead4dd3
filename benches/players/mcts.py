"""OpenSpiel's `MCTSBot`, with its solver, as the rival in a match.

`mcts.py GAME SECONDS` reads a command from each line. `new` starts a play, `think`
makes and prints a move with the processor seconds that it took, and `result` prints
what the first player has won. Anything else is the other player's move.
"""

import sys
import time

import pyspiel  # type: ignore[import-not-found, unused-ignore]

EXPLORATION = 2.0
MEGABYTES = 1000


def name(state: pyspiel.State, action: int) -> str:
    """Spell a move without the mark of its player or of a capture."""
    return str(state.action_to_string(action)).lstrip("xo").rstrip("*")


def serve(game: pyspiel.Game, seconds: float) -> None:
    """Answer until the input ends."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, 1)
    policy = pyspiel.ChildSelectionPolicy.UCT
    bot = pyspiel.MCTSBot(
        game, evaluator, EXPLORATION, 10**9, MEGABYTES, True, 1, False, policy, seconds
    )
    state = game.new_initial_state()
    print("ready", flush=True)
    for line in map(str.strip, sys.stdin):
        if line == "new":
            state = game.new_initial_state()
        elif line == "result":
            print(state.returns()[0] if state.is_terminal() else "open", flush=True)
        elif line == "think":
            before = time.process_time()
            action = bot.step(state)
            print(name(state, action), time.process_time() - before, flush=True)
            state.apply_action(action)
        else:
            moves = {name(state, action): action for action in state.legal_actions()}
            state.apply_action(moves[line])


if __name__ == "__main__":
    serve(pyspiel.load_game(sys.argv[1]), float(sys.argv[2]))
