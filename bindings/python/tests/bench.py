"""Python's part in the benchmark of hosts. `benches/hosts/main.rs` describes the arguments."""

import json
import statistics
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from ludolog import Game, Program, World

Tables = list[tuple[str, list[tuple[int, ...]]]]


def best(runs: str, work: Callable[[], Any]) -> tuple[float, Any]:
    def once() -> tuple[float, Any]:
        start = perf_counter()
        answer = work()
        return perf_counter() - start, answer

    return min((once() for _ in range(int(runs))), key=lambda it: it[0])


def playtest(file: str, verb: str, options: str, runs: str) -> tuple[float, object]:
    given = json.loads(options)
    time, found = best(runs, lambda: getattr(Game.load(file), verb)(**given))
    return time, json.dumps(found)


def tables(group: str) -> Tables:
    found: Tables = []
    for line in group.splitlines():
        relation, width, *cells = line.split()
        found.append(
            (relation, list(zip(*[map(int, cells)] * int(width), strict=True)))
        )
    return found


def frames(rules: str, data: str) -> tuple[float, object]:
    setup, *rest = map(tables, Path(data).read_text().split("step\n")[:-1])
    world, total, times = World(Program.load(rules)), 0, []
    snapshots: deque[World] = deque(maxlen=8)
    for relation, rows in setup:
        world.extend(relation, rows)
    world.step()
    for frame in rest:
        start = perf_counter()
        snapshots.append(world.copy())
        for relation, rows in frame:
            world.extend(relation, rows)
        world.step()
        for relation in ("at", "hp", "engaged", "wounded"):
            for row in world.appeared(relation, sort=False):
                total += row[0]
            for row in world.vanished(relation, sort=False):
                total += row[0]
        times.append(perf_counter() - start)
    return statistics.median(times), f"{total} {world.checksum()}"


def rows(count: str, runs: str) -> tuple[float, object]:
    import pyarrow as pa

    ids = [at * 7919 % int(count) for at in range(int(count))]
    table = pa.table(
        {
            "id": ids,
            "kind": [f"kind{at % 1000}" for at in ids],
            "hp": [at % 97 for at in ids],
        }
    )
    program = Program.compile(":- relation unit(id: int, kind: symbol, hp: int).")

    def through() -> Any:
        world = World(program)
        world.extend("unit", table)
        return world.table("unit")

    time, out = best(runs, through)
    return time, f"{out.num_rows} {out['kind'][-1]} {out['hp'][-1]}"


def ours(game: Game, plays: int) -> int:
    steps, dice = 0, 1
    for _ in range(plays):
        position = game.start()
        while not position.over:
            who = ("first", "second")[position.tick % 2]
            moves, dice = position.moves(who), dice * 75 % 65537
            position = position.after({who: moves[dice % len(moves)]})
            steps += 1
    return steps


def theirs(game: Any, plays: int) -> int:
    steps, dice = 0, 1
    for _ in range(plays):
        state = game.new_initial_state()
        while not state.is_terminal():
            moves, dice = state.legal_actions(), dice * 75 % 65537
            state.apply_action(moves[dice % len(moves)])
            steps += 1
    return steps


def steps(file: str, plays: str, runs: str) -> tuple[float, object]:
    return best(runs, partial(ours, Game.load(file), int(plays)))


def spiel(plays: str, runs: str) -> tuple[float, object]:
    import pyspiel

    return best(runs, partial(theirs, pyspiel.load_game("connect_four"), int(plays)))


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](*sys.argv[2:]), sep="\n")
