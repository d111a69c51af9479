"""Signs that a score comes from a column that would not be known in time."""

from collections.abc import Sequence

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.tables.table import MOST_LEVELS, Column
from thetalab.core.wording import quoted

NEAR_PERFECT = 0.99
_CHECKED_ROWS = 5000
_FEWEST_FOR_HINT = 30  # Fewer held-out rows are all right by luck too often.
_ADVICE = "Leave it out unless you would know it before you know the answer."


def give_away_warnings(features: Sequence[Column], rows: Array, target: Array) -> list[str]:
    """One for each column that alone tells the `target` of `rows`: class numbers, or floats."""
    sample = np.random.default_rng(0).permutation(len(rows))[:_CHECKED_ROWS]
    rows, target = rows[sample], target[sample]
    does = "predicts the number" if target.dtype.kind == "f" else "tells the classes apart"
    return [
        f"Column {quoted(column.name)} gives the target away: alone, it {does}. {_ADVICE}"
        for column in features
        if _gives_away(column, rows, target, len(features))
    ]


def near_perfect_hint(score: float, rows: int) -> str:
    """For an accuracy or an R² on so many held-out rows. Empty if there is nothing to say."""
    if not score >= NEAR_PERFECT or rows < _FEWEST_FOR_HINT:
        return ""
    return (
        "This score is nearly perfect. Some tables are that easy, but check for a leak: a column "
        "that is only known after the answer, or rows of one subject on both sides of the split."
    )


def _gives_away(column: Column, rows: Array, target: Array, columns: int) -> bool:
    filled = ~column.missing[rows]
    values, known = column.values[rows][filled], target[filled]
    if target.dtype.kind == "f":
        # The only input of a curve is meant to predict it.
        enough = columns > 1 and len(known) >= max(20, len(rows) / 5) and np.ptp(known) > 0
        return bool(enough and _predicts(values, known, column.is_text))
    if not filled.all() and _beyond_luck(target, columns) and _explains(filled.astype(int), target):
        return True
    enough = len(known) >= len(rows) / 5 and _beyond_luck(known, columns)
    return bool(enough and _separates(values, known, column.is_text))


def _beyond_luck(labels: Array, columns: int) -> bool:
    """With too few rows, one of the columns could sort them by chance."""
    counts = np.bincount(labels)
    counts = counts[counts > 0]
    return bool(-counts @ np.log(counts / len(labels)) >= np.log(100 * columns))


def _separates(values: Array, labels: Array, is_text: bool) -> bool:
    codes = np.unique(values, return_inverse=True)[1]
    if codes.max() < len(labels) / 5 and codes.max() <= MOST_LEVELS:
        return _explains(codes, labels)
    if is_text:
        return False
    # Put the classes in order along the column, and give each a stretch as long as its count.
    counts = np.bincount(labels)
    order = np.argsort(np.bincount(labels, codes) / np.maximum(counts, 1))
    cuts = np.sort(codes)[np.cumsum(counts[order])[:-1].clip(max=len(labels) - 1)]
    return _explains(np.searchsorted(cuts, codes, side="right"), labels)


def _explains(groups: Array, labels: Array) -> bool:
    """Whether knowing the group gets 99% of every class right, on average."""
    counts = np.bincount(labels)
    cells = np.bincount(groups * len(counts) + labels, minlength=(groups.max() + 1) * len(counts))
    shares = cells.reshape(-1, len(counts)) / np.maximum(counts, 1)
    return bool(shares.max(axis=1).sum() >= NEAR_PERFECT * np.count_nonzero(counts))


def _predicts(values: Array, numbers: Array, is_text: bool) -> bool:
    """Whether rows with the same or the next value have nearly the same target, by rank."""
    order = np.argsort(values, kind="stable")
    ranks = np.searchsorted(np.sort(numbers), numbers[order])
    steps = np.diff(ranks)
    if is_text:
        steps = steps[np.diff(values[order]) == 0]
    unexplained = np.mean(steps**2.0) / 2 if len(steps) > len(ranks) / 2 else np.inf
    return bool(unexplained <= (1 - NEAR_PERFECT) * ranks.var())
