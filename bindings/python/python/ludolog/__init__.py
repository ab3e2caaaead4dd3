"""A Datalog-style relational engine for game rules.

A symbol is a `str`, a list a `list`, a tuple a `tuple`, and `pos(1, 2)` is `Term("pos", (1, 2))`.
"""

from ._core import (
    Game,
    Matchups,
    Opponent,
    Position,
    Program,
    Term,
    World,
    __version__,
    parse,
    show,
)
from ._plain import Error, Explanation, Report, RuleWarning

__all__ = [
    "Error",
    "Explanation",
    "Game",
    "Matchups",
    "Opponent",
    "Position",
    "Program",
    "Report",
    "RuleWarning",
    "Term",
    "World",
    "__version__",
    "parse",
    "show",
]
