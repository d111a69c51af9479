"""A table made ready to learn from: a target of classes or numbers, and the features."""

from collections.abc import Collection, Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.table import MOST_LEVELS, Column, Table
from thetalab.core.wording import quoted

from . import roles
from .groups import NO_GROUPS, Grouping, finding_groups
from .leaks import give_away_warnings, near_perfect_hint
from .target import TASKS, find_class, guess_positive, read_classes, read_numbers

CHOICES = ("target", "positive", "keep", "drop", "task", "group")  # Those of `preparing`.
_UNLIKE_BLOCK = (
    "An R² below 0 means that the errors are larger than the target's spread within a held-out "
    "block. That spread can be small, and one block can be unlike all the training rows, so "
    "compare the RMSE with the baselines' and cross-validate before you judge the network."
)


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    target: str
    classes: tuple[str, ...]  # Empty if the target is a number.
    positive: int
    rows: Array  # The table's rows that have a target.
    labels: Array  # Their class numbers, or the target's values.
    features: tuple[Column, ...]
    left_out: dict[str, str]  # The reason for each column.
    rare: dict[str, int] = field(default_factory=dict)  # Classes set aside, with their rows.
    grouping: Grouping = field(default_factory=Grouping)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def task(self) -> str:
        return "classes" if self.classes else "number"

    @property
    def split_by(self) -> str:
        return self.grouping.split_by

    @property
    def feature_names(self) -> list[str]:
        return [column.name for column in self.features]

    @property
    def inputs(self) -> int:
        """How many inputs the features become, at most."""
        return sum(min(c.distinct, MOST_LEVELS) if c.is_text else 1 for c in self.features)

    @property
    def counts(self) -> list[int]:
        return list(map(int, np.bincount(self.labels))) if self.classes else []

    @property
    def notes(self) -> list[str]:
        notes = list(self.table.notes)
        if unlabelled := len(self.table) - len(self) - sum(self.rare.values()):
            advice = " If a class is called NA or the like, rename it." if self.classes else ""
            notes.append(
                f"Rows skipped because {quoted(self.target)} is missing: {unlabelled:,}.{advice}"
            )
        if self.rare:
            named = ", ".join(
                f"{count} {'row' if count == 1 else 'rows'} of {quoted(name)}"
                for name, count in self.rare.items()
            )
            notes.append(f"Set aside, as too few to split: {named}.")
        return notes

    @cached_property
    def warnings(self) -> list[str]:
        return give_away_warnings(self.features, self.rows, self.labels)

    def hint(self, score: float, rows: int) -> str:
        """For a held-out score that is nearly perfect, or an R² below 0 in blocks."""
        if score < 0 and self.split_by == "blocks":
            return _UNLIKE_BLOCK
        return "" if self.warnings else near_perfect_hint(score, rows)

    def by_rows(self) -> "Dataset":
        """The same data, to be split as if no rows belonged together."""
        return replace(self, grouping=Grouping())

    def with_positive_first(self) -> "Dataset":
        """The same data, with the positive class coded 0."""
        if not self.classes:
            return self
        order = np.argsort(np.arange(len(self.classes)) != self.positive, kind="stable")
        classes = tuple(self.classes[index] for index in order)
        return replace(self, classes=classes, positive=0, labels=np.argsort(order)[self.labels])


def prepare(table: Table, *choices: Any, **named_choices: Any) -> Dataset:
    """`preparing`, run to its end."""
    return finish(preparing(table, *choices, **named_choices))


def preparing(
    table: Table,
    target: str | None = None,
    positive: str | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    task: str | None = None,
    group: str | None = None,
) -> Generator[Step, None, Dataset]:
    """Whatever is not given is guessed. `keep` and `drop` overrule the guess for a column.

    `task` is "classes" or "number". `group` is the column whose rows belong together, or "none".
    """
    if len(table.columns) < 2:
        raise InputError(
            "This file is not a table to learn from: it has only one column. "
            "Columns must be separated by commas, semicolons or tabs."
        )
    column, task = target_and_task(table, target, task)
    found = read_numbers(column) if task == "number" else read_classes(column)
    rows, labels, classes, rare = found
    if positive is not None:
        chosen = find_class(positive, found)
    else:
        chosen = guess_positive(found) if classes else 0
    left_out = _left_out(table, column, keep, drop)
    # A column that is to group the rows need not be fit to learn from.
    grouper = {table.column(group).name: ""} if group and group.casefold() != NO_GROUPS else {}
    grouping = yield from finding_groups(
        table, column.name, labels, _features(table, column, left_out | grouper), rows, group
    )
    if grouping.column and grouping.column not in {table.column(name).name for name in keep}:
        left_out.setdefault(grouping.column, "it groups the rows")
    features = _features(table, column, left_out)
    return Dataset(
        table, column.name, classes, chosen, rows, labels, features, left_out, rare, grouping
    )


def target_and_task(table: Table, target: str | None, task: str | None) -> tuple[Column, str]:
    column = roles.guess_target(table) if target is None else table.column(target)
    task = task or roles.guess_task(column)
    if task not in TASKS:
        raise InputError(f"The task must be {' or '.join(TASKS)}.")
    return column, task


def _features(table: Table, target: Column, left_out: dict[str, str]) -> tuple[Column, ...]:
    features = tuple(c for c in table.columns if c is not target and c.name not in left_out)
    if not features:
        reasons = "; ".join(f"{quoted(name)}: {why}" for name, why in list(left_out.items())[:4])
        raise InputError(f"No column is left to learn from ({reasons}). Keep one, or add some.")
    for feature in features:
        if feature.remarks.problem:
            raise InputError(f"{feature.remarks.problem} Or leave the column out.")
    return features


def _left_out(
    table: Table, target: Column, keep: Collection[str], drop: Collection[str]
) -> dict[str, str]:
    """The reason for each."""
    kept, dropped = ({table.column(name).name for name in names} for names in (keep, drop))
    if target.name in dropped:
        raise InputError(f"{quoted(target.name)} is the target. Choose another to leave it out.")
    reasons = {
        column.name: "your choice"
        if column.name in dropped
        else roles.reason_to_leave_out(column, table)
        for column in table.columns
        if column is not target and (column.name not in kept or column.name in dropped)
    }
    return {name: reason for name, reason in reasons.items() if reason}
