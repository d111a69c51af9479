"""Panels of text, and the rows and columns that arrange panels. Sizes are in rem."""

from collections.abc import Sequence
from typing import Any, Literal

Panel = dict[str, Any]
Tone = Literal["plain", "faint", "right", "wrong"]
PanelCell = str | dict[str, Any]


def row(*panels: Panel | None, grow: float = 1) -> Panel:
    """Side by side, sharing the width by their `grow`. On a narrow screen they wrap.

    None draws nothing but holds a place, so a panel can come and go without disturbing the rest.
    """
    return {"kind": "row", "panels": list(panels), "grow": grow}


def column(*panels: Panel | None, grow: float = 1) -> Panel:
    return row(*panels, grow=grow) | {"kind": "column"}


def bar(*panels: Panel | None, spread: bool = False) -> Panel:
    """Inputs and buttons in a line that wraps. With `spread`, all but the first go to its end."""
    return row(*panels) | {"kind": "bar", "spread": spread}


def tiles(*panels: Panel | None, least: float = 7) -> Panel:
    """Inputs in columns of equal width, as many as fit at `least` rem each."""
    return row(*panels) | {"kind": "tiles", "least": least}


def card(title: str, *panels: Panel | None) -> Panel | None:
    """A column in a frame, unless it would be empty."""
    return row(*panels) | {"kind": "card", "title": title} if any(panels) else None


def paragraph(text: str, tone: Tone = "plain") -> Panel:
    return {"kind": "paragraph", "text": text, "tone": tone}


def cell(text: str, tone: Tone = "plain") -> PanelCell:
    return {"text": text, "tone": tone}


def button(text: str, label: str, command: str, value: object) -> PanelCell:
    """A cell that sends a command, as `Lab.offer` names it. `label` says what it does."""
    return {"text": text, "label": label, "command": command, "value": value}


def table(
    title: str,
    head: Sequence[str],
    rows: Sequence[Sequence[PanelCell]],
    *,
    lit: int | None = None,
    grow: float = 1,
) -> Panel:
    return {"kind": "table", "title": title, "head": head, "rows": rows, "lit": lit, "grow": grow}


def notes(
    title: str, words: str, formulas: Sequence[str] = (), *, height: float = 0, grow: float = 1
) -> Panel:
    """Some lines of maths, and a sentence about them."""
    content = {"title": title, "words": words, "formulas": formulas}
    return {"kind": "notes", **content, "height": height, "grow": grow}
