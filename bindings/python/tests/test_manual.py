"""Runs the Python of the manual."""

import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("page", "printed"),
    [("python.md", "door(hall, stairs)  given"), ("card-game.md", ": 1.0}")],
)
def test_a_pages_python_runs(
    page: str,
    printed: str,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
) -> None:
    monkeypatch.chdir(REPOSITORY)
    text = Path("docs", page).read_text(encoding="utf-8")
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, {})  # noqa: S102
    assert printed in capsys.readouterr().out
