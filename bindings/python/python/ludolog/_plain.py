"""The classes that only hold data."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _core


class Error(Exception):
    """Bad input, a broken declaration or a limit. It prints as the command line's errors do."""

    def __init__(
        self,
        message: str,
        kind: str = "input",
        diagnostics: Sequence[dict[str, Any]] = (),
        result: Any = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        """`input`, `limit`, `violation`, `cancelled` or `io`."""
        self.diagnostics = list(diagnostics)
        """Each mistake, with its `file`, `line`, `column`, `message`, `notes` and `help`."""
        self.result = result
        """What a playtest had found when it stopped, such as the play that broke a rule."""


class RuleWarning(UserWarning):
    """Something in the rules or their tables that is legal, but probably a slip."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """A proof, or the reasons that there is none. It prints as a tree."""

    holds: bool
    steps: list[dict[str, Any]]
    text: str

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Report:
    """A page of charts that needs no network. A notebook shows it."""

    html: str
    text: str = ""
    """What the command line prints."""
    result: Any = field(default=None)
    """The same as data."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, all or nothing."""
        _core.write(path, self.html)

    def __repr__(self) -> str:
        return self.text or f"<Report of {len(self.html)} characters>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 48rem; border: 0"
        page = html.escape(self.html)
        return (
            f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
        )
