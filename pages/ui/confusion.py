"""The confusion matrix: a real table, which screen readers and keyboards can use."""

from collections.abc import Sequence

import numpy as np

from thetalab.core.metrics import precision_recall
from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.layout import Panel

from .live import show
from .state import ShellState, state_of


def confusion_panel(
    counts: Array,
    classes: Sequence[str],
    caption: str = "",
    shares: bool = False,
    per_class: bool = True,
) -> Panel:
    """Counts or row shares, with recall and precision. `caption` says what was counted."""
    row_shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    precision, recall = precision_recall(counts)
    return {
        "kind": "confusion",
        "title": "Confusion matrix",
        "caption": caption,
        "classes": list(classes),
        "texts": [
            _percentages(row) if shares else [f"{count:,}" for count in row]
            for row in (row_shares if shares else counts)
        ],
        "shades": row_shares.round(3).tolist(),
        "recall": _percentages(recall) if per_class else None,
        "precision": _percentages(precision) if per_class else None,
    }


def confusion_table(
    counts: Array,
    classes: Sequence[str],
    *,
    key: str,
    caption: str = "",
    shares: bool = False,
    per_class: bool = True,
    selectable: bool = False,
) -> tuple[int, int] | None:
    """Draw the matrix. Return the chosen (true, predicted)."""
    board = state_of(ShellState).boards[key]
    if board.chosen_cell not in list(np.ndindex(counts.shape)):
        board.chosen_cell = None

    def choose(cell: list[int]) -> None:
        row, column = cell
        board.chosen_cell = None if board.chosen_cell == (row, column) else (row, column)

    panel = confusion_panel(counts, classes, caption, shares, per_class)
    show(panel | {"selectable": selectable, "chosen": board.chosen_cell}, key, {"choose": choose})
    return board.chosen_cell


def _percentages(shares: Array) -> list[str]:
    return ["–" if np.isnan(share) else f"{share:.0%}" for share in shares]
