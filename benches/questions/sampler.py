"""Optuna's default sampler, which is told how each design that it asks for has done.

It reads a command from each line. `new SEED KNOB...` starts a study, in which a knob is
its number of values, with a `?` if they have no order. `ask` prints the place of a value
for each knob, a number is the score of that design, and `best` prints the best so far.
"""

import sys

import optuna  # type: ignore[import-not-found, unused-ignore]


def suggest(trial: optuna.Trial, name: str, knob: str) -> object:
    """Choose the place of one knob's value."""
    if knob.endswith("?"):
        return trial.suggest_categorical(name, range(int(knob[:-1])))
    return trial.suggest_int(name, 0, int(knob) - 1)


def main() -> None:
    """Answer commands until the input ends."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print("ready", flush=True)
    for line in sys.stdin:
        match line.split():
            case ["new", seed, *knobs]:
                sampler = optuna.samplers.TPESampler(seed=int(seed))
                study = optuna.create_study(direction="maximize", sampler=sampler)
            case ["ask"]:
                trial = study.ask()
                places = (suggest(trial, str(at), it) for at, it in enumerate(knobs))
                print(*places, flush=True)
            case ["best"]:
                print(*study.best_params.values(), flush=True)
            case _:
                study.tell(trial, float(line))


if __name__ == "__main__":
    main()
