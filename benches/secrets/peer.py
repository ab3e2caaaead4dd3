"""OpenSpiel as a judge, a solver and a rival in games with secrets.

`peer.py judge GAME` reads a policy, as a line of JSON for each history and player with
a choice. It prints the number of views, the `nash_conv` and the first player's value.

`peer.py solve GAME E` prints the processor seconds that CFR+ takes to a `nash_conv`
of E, without those for measuring it.

`peer.py play GAME N` is an `ISMCTSBot` with N simulations. It reads a command from
each line. `new` starts a play, `think` prints a move and its processor seconds,
`result` prints the scores, and a number is a move or a roll that is made.
"""

import json
import sys
import time

import pyspiel  # type: ignore[import-not-found, unused-ignore]


def count_views(state: pyspiel.State, found: set[tuple[int, str]]) -> int:
    """Count the information states from here on, with those already found."""
    if state.is_player_node():
        found.add((state.current_player(), state.information_state_string()))
    for action in state.legal_actions():
        count_views(state.child(action), found)
    return len(found)


def judge(game: pyspiel.Game) -> None:
    """Hold the views to OpenSpiel's, one to one, and weigh the policy."""
    views: dict[str, str] = {}
    table: dict[str, list[tuple[int, float]]] = {}
    for line in sys.stdin:
        history, view, shares = json.loads(line)
        state = game.new_initial_state()
        for action in history:
            state.apply_action(action)
        theirs = state.information_state_string()
        if views.setdefault(view, theirs) != theirs:
            sys.exit(f"{view} is two information states")
        table[theirs] = sorted((action, share) for action, share in shares)
        if [action for action, _ in table[theirs]] != state.legal_actions():
            sys.exit(f"{view} has other moves")
    if len(views) != len(table):
        sys.exit(f"{len(views)} views are {len(table)} information states")
    policy = pyspiel.TabularPolicy(table)
    values = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True, 0.0)
    count = count_views(game.new_initial_state(), set())
    print(count, pyspiel.nash_conv(game, policy), values[0])


def solve(game: pyspiel.Game, within: float) -> None:
    """Run CFR+, and look at its mean policy each time that it has done 2% more."""
    solver, rounds, seconds = pyspiel.CFRPlusSolver(game), 0, 0.0
    while rounds == 0 or pyspiel.nash_conv(game, solver.average_policy()) > within:
        before = time.process_time()
        for _ in range(1 + rounds // 50):
            solver.evaluate_and_update_policy()
            rounds += 1
        seconds += time.process_time() - before
    print(seconds)


def play(game: pyspiel.Game, simulations: int) -> None:
    """Answer until the input ends."""
    bot = pyspiel.ISMCTSBot(
        1,
        pyspiel.RandomRolloutEvaluator(1, 1),
        # Half the spread of the scores.
        (game.max_utility() - game.min_utility()) / 2,
        simulations,
        -1,
        pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
        False,
        False,
    )
    state = game.new_initial_state()
    print("ready", flush=True)
    for line in map(str.strip, sys.stdin):
        if line == "new":
            state = game.new_initial_state()
        elif line == "result":
            print(json.dumps(state.returns()), flush=True)
        elif line == "think":
            before = time.process_time()
            print(bot.step(state), time.process_time() - before, flush=True)
        else:
            state.apply_action(int(line))


if __name__ == "__main__":
    loaded = pyspiel.load_game(sys.argv[2])
    if sys.argv[1] == "judge":
        judge(loaded)
    elif sys.argv[1] == "solve":
        solve(loaded, float(sys.argv[3]))
    else:
        play(loaded, int(sys.argv[3]))
