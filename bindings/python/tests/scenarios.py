"""Prints Python's answer to each command of the table in `bindings/scenarios`."""

import json
from pathlib import Path
from typing import Any

import ludolog
from ludolog import Game, Position, Program, World, parse, show


def broken(_: int) -> bool:
    raise ValueError("it is broken")


def load(file: str) -> Program:
    return Program.load(
        file, predicates={"twice(+N, -M)": lambda n: 2 * n, "broken(+N)": broken}
    )


def shown(rows: Any) -> str:
    return show([list(row) for row in rows])


class Host:
    program: Program
    world: World
    snapshot: World
    game: Game
    position: Position

    def run(self, command: list[str]) -> object:
        match command:
            case ["world", file, settings]:
                self.program = load(file)
                self.world = World(self.program, **json.loads(settings))
            case ["rules", file]:
                self.program = load(file)
                self.world.set_program(self.program)
            case ["configure", settings]:
                self.world.configure(**json.loads(settings))
            case ["insert", relation, rows]:
                self.world.extend(relation, parse(rows))
            case ["clear", relation]:
                self.world.clear(relation)
            case ["copy"]:
                self.snapshot = self.world.copy()
            case ["rollback"]:
                self.world = self.snapshot.copy()
            case ["reopen"]:
                self.world = World.restore(self.program, self.world.save())
            case ["game"]:
                self.game = Game(self.world)
                self.position = self.game.start()
            case _:
                return self.ask(command)
        return "ok"

    def ask(self, command: list[str]) -> object:
        match command:
            case ["remove" | "holds" as method, relation, row]:
                return show(getattr(self.world, method)(relation, parse(row)))
            case ["step"]:
                return self.world.step()
            case ["facts" | "appeared" | "vanished" as method, relation]:
                return shown(getattr(self.world, method)(relation))
            case ["of", relation, key]:
                return shown(self.world.facts_of(relation, parse(key)))
            case ["query", goal]:
                return shown(answer.values() for answer in self.world.query(goal))
            case ["why", goal]:
                return str(self.world.why(goal)).replace("\n", " | ")
            case ["checksum"]:
                return f"{self.world.checksum():016x}"
        return self.play(command)

    def play(self, command: list[str]) -> object:
        match command:
            case ["playtest", verb, options]:
                return json.dumps(getattr(self.game, verb)(**json.loads(options)))
            case ["moves", who]:
                return show(self.position.moves(parse(who)))
            case ["after", moves]:
                self.position = self.position.after(dict(parse(moves)))
                return self.position.tick
            case ["think", who, seed, trials]:
                opponent = self.position.opponent(parse(who), seed=int(seed))
                opponent.think_for_trials(int(trials))
                return show(opponent.best())
            case ["playout", seed]:
                play: list[Any] = []
                while movers := self.position.movers:
                    done = {
                        who: self.position.choose(who, seed=int(seed)) for who in movers
                    }
                    self.position = self.position.after(done)
                    play += done.items()
                return shown(play)
            case ["scores"]:
                return shown(self.position.scores.items())
            case ["board"]:
                return shown(self.position.board())
            case ["view", who]:
                return shown(
                    [
                        it["tick"],
                        [] if it["did"] is None else [it["did"]],
                        it["sees"],
                        it["legal"],
                    ]
                    for it in self.position.view(parse(who))
                )
        raise ValueError(f"there is no command {command}")


if __name__ == "__main__":
    host = Host()
    for line in Path("table.tsv").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            try:
                print(host.run(line.split("\t")[:-1]))
            except ludolog.Error as error:
                print(f"error {error.kind}: {str(error).splitlines()[0]}")
