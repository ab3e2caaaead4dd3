"""Times a peer's solver, and nothing else, on some LP files.

Usage: charts.py lp_solve|highs RUNS TIME_LIMIT FILE...

Prints the peer's version, then a line for each model: the least processor seconds of RUNS solves,
and the optimum, `infeasible` or `unfinished`. Prints nothing if the peer is not installed.
"""

import ctypes
import ctypes.util
import importlib
import shutil
import subprocess
import sys
import time
from collections.abc import Callable

Solver = Callable[[str], tuple[float, str]]


def lp_solve(limit: int) -> tuple[str, Solver]:
    """lp_solve's own library, so that no process start is timed."""
    library = ctypes.CDLL(
        ctypes.util.find_library("lpsolve55") or "/usr/lib/lp_solve/liblpsolve55.so"
    )
    library.read_LP.restype = ctypes.c_void_p
    library.get_objective.restype = ctypes.c_double
    version = [ctypes.c_int() for _ in range(4)]
    library.lp_solve_version(*map(ctypes.byref, version))

    def solve(path: str) -> tuple[float, str]:
        model = ctypes.c_void_p(library.read_LP(path.encode(), 0, b""))
        if not model:
            sys.exit(f"lp_solve cannot read {path}")
        library.set_timeout(model, ctypes.c_long(limit))
        start = time.process_time()
        status = library.solve(model)
        seconds = time.process_time() - start
        answers = {0: str(round(library.get_objective(model))), 2: "infeasible"}
        library.delete_lp(model)
        return seconds, answers.get(status, "unfinished")

    return "lp_solve " + ".".join(str(part.value) for part in version), solve


def highs(limit: int) -> tuple[str, Solver]:
    """HiGHS on one thread. It does not read lp_solve's format, so lp_solve converts to MPS."""
    highspy = importlib.import_module("highspy")
    if shutil.which("lp_solve") is None:
        raise FileNotFoundError("lp_solve")

    def solve(path: str) -> tuple[float, str]:
        subprocess.run(
            ["lp_solve", "-S0", "-parse_only", path, "-wfmps", f"{path}.mps"],
            check=True,
        )
        solver = highspy.Highs()
        for option, value in [
            ("output_flag", False),
            ("threads", 1),
            ("time_limit", float(limit)),
        ]:
            solver.setOptionValue(option, value)
        solver.readModel(f"{path}.mps")
        start = time.process_time()
        solver.run()
        seconds = time.process_time() - start
        status = solver.getModelStatus()
        if status == highspy.HighsModelStatus.kOptimal:
            return seconds, str(round(solver.getObjectiveValue()))
        return (
            seconds,
            "infeasible"
            if status == highspy.HighsModelStatus.kInfeasible
            else "unfinished",
        )

    return f"HiGHS {highspy.Highs().version()}", solve


def main() -> None:
    peer, runs, limit, *paths = sys.argv[1:]
    try:
        version, solve = {"lp_solve": lp_solve, "highs": highs}[peer](int(limit))
    except (ImportError, OSError):
        return
    print(version)
    for path in paths:
        print(*min(solve(path) for _ in range(int(runs))))


if __name__ == "__main__":
    main()
