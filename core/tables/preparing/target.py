"""What is to be predicted: a column read as classes or as numbers."""

import re
from typing import NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.table import MOST_LEVELS, Column
from thetalab.core.tables.text import label_key, name_words
from thetalab.core.wording import listed, quoted

TASKS = ("classes", "number")
FEWEST_IN_CLASS = 3  # One each for training, validation and test.
FEWEST_NUMBERS = 5

_POSITIVE_NAMES = ("malignant", "positive", "yes", "true", "1", "+", "case", "abnormal")
_NEGATIVE_NAME = re.compile(
    r"(healthy|normal|controls?|benign|negative|no|not|none|false|absent|absence|well|b|n|0)( .*)?"
    r"|.* (healthy|normal|controls?|benign|negative|free)|no[nt].+"
    r"|un(affected|infected|impaired)"
    r"|neg|hc|cn|nc|ctrl?|ctl|sham|placebo|ok|good|alive|living|wt|wild ?type|ham|legit(imate)?"
    r"|gesund|nein|kontrolle|sain|sano|negativ[oa]?|négatif"
)


class Target(NamedTuple):
    """A number has no classes."""

    rows: Array  # The table's rows that can be learnt from.
    labels: Array  # Their class numbers, or their values.
    classes: tuple[str, ...]
    rare: dict[str, int]  # The classes that were set aside, and how many rows each has.


def read_classes(column: Column) -> Target:
    name = quoted(column.name)
    if column.remarks.problem and not column.is_text:
        raise InputError(column.remarks.problem)
    codes, classes = column.categories
    counts = np.bincount(codes[codes >= 0], minlength=len(classes))
    common = np.flatnonzero(counts >= FEWEST_IN_CLASS)
    if len(classes) > MOST_LEVELS:
        raise InputError(
            f"The target {name} has {len(classes):,} different values; the limit is "
            f"{MOST_LEVELS} classes. Choose a column of classes, or predict a number."
        )
    if len(classes) < 2:
        found = f"has only one class, {quoted(classes[0])}" if classes else "is empty"
        raise InputError(f"The target {name} {found}. It needs two classes or more.")
    rare = {c: int(n) for c, n in zip(classes, counts, strict=True) if n < FEWEST_IN_CLASS}
    if len(common) < 2 or sum(rare.values()) > counts.sum() / 2:
        kind, verb = ("class", "is") if len(rare) == 1 else ("classes", "are")
        raise InputError(
            f"In {name}, {kind} {listed(list(rare))} {verb} too small to split: a class needs "
            f"{FEWEST_IN_CLASS} rows or more. Add rows, or choose another target."
        )
    rows = np.flatnonzero(np.isin(codes, common))
    kept = tuple(classes[code] for code in common)
    return Target(rows, np.searchsorted(common, codes[rows]), kept, rare)


def read_numbers(column: Column) -> Target:
    name = quoted(column.name)
    if column.levels and not any(re.search(r"\d", level) for level in column.levels):
        raise InputError(f"The target {name} holds text, so it cannot be predicted as a number.")
    values = column.numbers()
    rows = np.flatnonzero(~column.missing)
    if len(rows) < FEWEST_NUMBERS:
        raise InputError(
            f"The target {name} has too few numbers to split: it needs {FEWEST_NUMBERS} or more."
        )
    if column.distinct < 2:
        raise InputError(f"The target {name} is the same in every row, so it cannot be learnt.")
    return Target(rows, values[rows], (), {})


def guess_positive(target: Target) -> int:
    """The class that a test would look for: by name, or else the rarest that is not "healthy"."""
    keys = [label_key(name) for name in target.classes]
    for name in _POSITIVE_NAMES:
        if name in keys:
            return keys.index(name)
    counts = np.bincount(target.labels)

    def rank(index: int) -> tuple[bool, int, int]:
        words = " ".join(name_words(target.classes[index].casefold()))
        is_negative = keys[index] in ("-", "-1") or bool(_NEGATIVE_NAME.fullmatch(words))
        return is_negative, counts[index], -index

    return min(range(len(keys)), key=rank)


def find_class(name: str, target: Target) -> int:
    classes = target.classes
    if not classes:
        raise InputError("The target is a number, so it has no positive class.")
    if name in classes:
        return classes.index(name)
    keys = [label_key(option) for option in classes]
    if label_key(name) in map(label_key, target.rare):
        raise InputError(f"Class {quoted(name)} has under {FEWEST_IN_CLASS} rows, too few to use.")
    if label_key(name) not in keys:
        raise InputError(f"There is no class {quoted(name)}. The classes are {listed(classes)}.")
    return keys.index(label_key(name))
