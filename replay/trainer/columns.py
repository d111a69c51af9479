"""A link's choices about a table's columns, and the dataset that they make of it."""

from collections.abc import Generator
from functools import cached_property
from typing import Any, NamedTuple

from thetalab.core.jobs import Step
from thetalab.core.tables import Dataset, Table
from thetalab.core.tables.preparing import roles
from thetalab.core.tables.preparing.dataset import preparing
from thetalab.core.tables.preparing.groups import NO_GROUPS
from thetalab.core.tables.preparing.target import TASKS
from thetalab.core.tables.reading.wisconsin import wisconsin
from thetalab.core.tables.table import MOST_LEVELS
from thetalab.labs.settings import Settings, one_of, within


class ColumnChoices(NamedTuple):
    upload: int  # Tells one upload from another. 0 is the bundled data.
    target: int  # Columns are numbered from 1.
    positive: str | None
    flipped: tuple[int, ...]  # The columns for which the visitor overruled our guess.
    task: str | None = None  # "classes" or "number". None leaves it to our guess.
    group: int | None = None  # A column, or 0 to split by rows. None leaves it to our guess.

    @property
    def link_values(self) -> dict[str, object]:
        named = {"target": self.target, "task": self.task, "group": self.group}
        return named | {"positive": self.positive, "flip": self.flipped or None}


class LinkedTable:
    """A table, or else the bundled one, whose target is not a choice."""

    def __init__(self, table: Table | None = None, upload: int = 1) -> None:
        self.table, self.upload = (table, upload) if table else (wisconsin(), 0)

    @cached_property
    def guessed_target(self) -> int:
        return 1 + self.table.columns.index(roles.guess_target(self.table))

    @cached_property
    def guessed_left_out(self) -> set[int]:
        columns = enumerate(self.table.columns, 1)
        return {number for number, c in columns if roles.reason_to_leave_out(c, self.table)}

    def choices_in(self, settings: Settings) -> ColumnChoices:
        columns, target = self.table.columns, self.guessed_target
        column_number = within(1, len(columns))
        task = group = None
        if self.upload:
            target = settings.value("target", target, column_number)
            task = settings.value("task", None, one_of(TASKS))
            group = settings.value("group", None, within(0, len(columns)))

        def known_class(text: str) -> str:
            column = columns[target - 1]
            is_number = (task or roles.guess_task(column)) == "number"
            if is_number or column.distinct > MOST_LEVELS or text not in column.categories[1]:
                raise ValueError(text)
            return text

        def column_numbers(text: str) -> tuple[int, ...]:
            return tuple(sorted(set(map(column_number, text.split(",")))))

        positive = settings.value("positive", None, known_class)
        flipped = settings.items("flip", column_numbers)
        return ColumnChoices(self.upload, target, positive, flipped, task, group)

    def keywords(self, choices: ColumnChoices) -> dict[str, Any]:
        """The choices as the Python API takes them."""
        names, flipped = self.table.names, set(choices.flipped) - {choices.target}
        return {
            "target": names[choices.target - 1],
            "positive": choices.positive,
            "keep": [names[number - 1] for number in flipped & self.guessed_left_out],
            "drop": [names[number - 1] for number in flipped - self.guessed_left_out],
            "task": choices.task,
            "group": None if choices.group is None else [NO_GROUPS, *names][choices.group],
        }

    def preparing(self, choices: ColumnChoices) -> Generator[Step, None, Dataset]:
        return preparing(self.table, **self.keywords(choices))
