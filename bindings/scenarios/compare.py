"""Holds one language's runner to the table: `compare.py COMMAND...`."""

import json
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def agrees(answer: str, expected: str) -> bool:
    """JSON is compared as data, since each language spells its numbers in its own way."""
    if expected.endswith("…"):
        return answer.startswith(expected[:-1])
    if expected.startswith(("{", "[{")) and answer.startswith(("{", "[{")):
        return bool(json.loads(answer) == json.loads(expected))
    return answer == expected


def main(command: list[str]) -> int:
    lines = (FOLDER / "table.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    output = subprocess.run(
        command, cwd=FOLDER, stdout=subprocess.PIPE, check=True
    ).stdout
    answers = output.decode().splitlines()
    wrong = [
        (row, it)
        for row, it in zip(rows, answers, strict=True)
        if not agrees(it, row[-1])
    ]
    for row, answer in wrong:
        print(
            " ".join(row[:-1]),
            f"  expected {row[-1]}",
            f"  but got  {answer}",
            sep="\n",
        )
    print(
        f"{Path(command[-1]).name}: {len(rows) - len(wrong)} of {len(rows)} answers agree"
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
