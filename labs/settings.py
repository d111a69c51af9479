"""A link's values, and the checks on them. Labs and the dashboard's `Controls` share both.

A check is a function that reads text, and raises ValueError if it is not a usable value.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlencode

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)
Check = Callable[[str], Value]
Measuring = Callable[[], Any]  # Gives a Snapshot, or None while there is nothing to measure.

PERSONAL = ("present", "built", "draft", "explored", "at")  # A visitor's own screen and progress.


@dataclass
class Settings:
    """One page's settings, as they are written in its link."""

    values: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # Of the controls drawn so far.
    unchecked: set[str] = field(default_factory=set)  # Came from a URL, and not yet checked.
    refused: list[str] = field(default_factory=list)  # Of those, the bad ones not yet reported.
    in_force: dict[str, object] = field(default_factory=dict)  # As last read, defaults included.
    aside: dict[str, str] = field(default_factory=dict)  # The visitor's own, during a lesson.
    watcher: Callable[[Measuring], None] | None = None  # An open lesson, which has goals to tick.

    def open(self, values: Mapping[str, str]) -> None:
        """Take the values of a URL."""
        if "lesson" not in values:
            self.aside = {}
        elif self.values and "lesson" not in self.values:
            self.aside = self.values
        self.values, self.unchecked = dict(values), set(values)

    def value(self, name: str, default: Value, check: Check[Value]) -> Value:
        """A bad value leaves the link, and the default takes its place."""
        value = default
        if (text := self.values.get(name)) is not None:
            try:
                value = check(text)
            except ValueError:
                self.refused += {name} & self.unchecked
                self.assign({name: None})
            self.unchecked.discard(name)
        self.in_force[name] = value
        return value

    def items(self, name: str, check: Check[tuple[Value, ...]]) -> tuple[Value, ...]:
        """A list that is empty by default."""
        return self.value(name, (), check)

    def assign(self, values: Mapping[str, object]) -> None:
        """None restores a default."""
        texts = self.values | {name: in_url(value) for name, value in values.items()}
        self.values = {name: text for name, text in texts.items() if text is not None}
        self.unchecked -= values.keys()

    def start_from(self, values: Mapping[str, object]) -> None:
        """Like `assign`, for a preset: hidden settings stay as they are, whatever the defaults."""
        hidden = values.keys() & self.hidden
        self.assign({**values, **{n: self.in_force.get(n, self.values.get(n)) for n in hidden}})

    def shows(self, name: str, label: str) -> bool:
        """Whether to draw something. Asking lets a teacher hide it from a link."""
        self.labels[name] = label
        return name not in self.hidden

    def report(self, measure: Measuring) -> None:
        """Offer the page's measures. They are worked out only if a lesson has a goal open."""
        if self.watcher:
            self.watcher(measure)

    def to_share(self, hidden: Sequence[str]) -> str:
        """The query of a link for others."""
        values = {
            name: text for name, text in self.values.items() if name not in ("hide", *PERSONAL)
        }
        return urlencode(values | ({"hide": ",".join(hidden)} if hidden else {}), safe=",")

    @property
    def hidden(self) -> list[str]:
        return sorted(set(self.values.get("hide", "").split(",")) - {""})

    @property
    def presenting(self) -> bool:
        return self.values.get("present") == "1"


def refusal(name: str) -> str:
    return f"The link's {name} is not a usable value, so the default is used."


def in_url(value: object, separator: str = ",") -> str | None:
    """A list is written "4,2", a list of records "0_1.5,4_-2", and an empty list "0"."""
    if isinstance(value, bool | float):
        return f"{value:.10g}"
    if isinstance(value, tuple | list):
        return separator.join(str(in_url(item, "_")) for item in value) or "0"
    return None if value is None else str(value)


def within(low: Number, high: Number) -> Check[Number]:
    """A whole number if `low` is one."""

    def check(text: str) -> Number:
        value = type(low)(text)
        if not low <= value <= high:
            raise ValueError(text)
        return value

    return check


def one_of(values: Sequence[Value]) -> Check[Value]:
    def check(text: str) -> Value:
        for value in values:
            if text == in_url(value):
                return value
        for value in values:  # Another spelling of a number, such as 1e-3.
            if isinstance(value, int | float) and math.isclose(value, float(text)):
                return value
        raise ValueError(text)

    return check


def some_of(values: Sequence[str]) -> Check[tuple[str, ...]]:
    """One or more of the values, which come back in their own order."""

    def check(text: str) -> tuple[str, ...]:
        named = set(map(one_of(values), text.split(",")))
        return tuple(value for value in values if value in named)

    return check


def list_of(each: Check[Value], most: int) -> Check[tuple[Value, ...]]:
    def check(text: str) -> tuple[Value, ...]:
        items = [] if text == "0" else text.split(",")
        if len(items) > most:
            raise ValueError(text)
        return tuple(map(each, items))

    return check


def record(*fields: Check[Any], separator: str = "_") -> Check[tuple[Any, ...]]:
    """Several values, each with its own check."""

    def check(text: str) -> tuple[Any, ...]:
        return tuple(read(part) for read, part in zip(fields, text.split(separator), strict=True))

    return check
