"""What a lesson is, once it has been read. This also runs in a browser."""

import json
import math
import operator
import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from thetalab.core.hand_in import seed_for

# Each item is a string, or a list of a tag, an address (for a link) and more such items.
Rich = list[Any]

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": math.isclose,
    "!=": lambda a, b: not math.isclose(a, b),
}


class Question(NamedTuple):
    key: str  # Its wording, with a number added if the lesson repeats that.
    text: str
    kind: Literal["choice", "number", "sentence"]
    options: tuple[str, ...]
    right: tuple[str, ...]  # The right options, or the right number. A sentence has none.
    tolerance: float
    points: float
    line: int

    @property
    def is_prediction(self) -> bool:
        """It earns nothing, so the lesson's last step may tell the answer."""
        return bool(self.right) and not self.points

    def is_right(self, answer: str) -> bool:
        if self.kind != "number":
            return answer in self.right
        given = readings(answer)
        if self.right[0].endswith("%") and "%" not in answer:
            given = [each / 100 if abs(each) > 1 else each for each in given]  # "95" for 95%.
        return any(
            abs(each - right) <= self.tolerance + 1e-9 * abs(right)
            for each in given
            for right in readings(self.right[0])
        )


class Condition(NamedTuple):
    name: str  # Of a measure or a setting.
    comparison: str
    value: str

    def holds(self, values: Mapping[str, object]) -> bool:
        """`values` has numbers, or text as in a link. A missing one meets no condition."""
        if (value := values.get(self.name)) is None:
            return False
        text = str(int(value) if isinstance(value, bool) else value)
        found, wanted = number_in(text), number_in(self.value)
        if found is not None and wanted is not None:
            return COMPARISONS[self.comparison](found, wanted)
        if wanted is not None and isinstance(value, float):  # Not finite.
            return False
        return self.comparison == ("=" if text.casefold() == self.value.casefold() else "!=")


class Goal(NamedTuple):
    key: str
    text: str
    conditions: tuple[Condition, ...]
    points: float
    line: int  # Of its conditions.

    def is_met(self, values: Mapping[str, object]) -> bool:
        return all(condition.holds(values) for condition in self.conditions)


class LessonStep(NamedTuple):
    title: str
    page: str
    settings: dict[str, str]
    hidden: tuple[str, ...]
    fixed: tuple[str, ...]  # Settings that its goals take as given, though their controls show.
    continues: bool  # It has the state of the step before, and leaves the page as it finds it.
    text: Rich
    questions: tuple[Question, ...]
    goals: tuple[Goal, ...]
    lines: dict[str, int]  # Of "page", and of each "settings.rate" and "hide.rate".


class Lesson(NamedTuple):
    name: str  # As in a link.
    title: str
    summary: str
    steps: tuple[LessonStep, ...]
    table: str | None  # The path of its own table, for the trainer.
    seeded: bool  # The student's name chooses the seed.
    table_line: int = 0
    table_digest: str = ""

    @property
    def questions(self) -> list[Question]:
        return [question for step in self.steps for question in step.questions]

    @property
    def goals(self) -> list[Goal]:
        return [goal for step in self.steps for goal in step.goals]

    @property
    def points(self) -> float:
        return sum(q.points for q in self.questions) + sum(goal.points for goal in self.goals)

    @property
    def fingerprint(self) -> str:
        """Of what a student is asked to do. Text, points and right answers are no part of it."""
        tasks = [
            [[q.key, q.kind, q.options] for q in self.questions],
            [[goal.key, goal.conditions] for goal in self.goals],
            [[s.page, s.settings, s.hidden, s.fixed] for s in self.steps if s.goals],
        ]
        return digest([self.seeded, tasks, *filter(None, [self.table_digest])])

    @property
    def link(self) -> dict[str, str]:
        """The values of a link that starts it, on its first step's page."""
        return {"lesson": self.name} | self._replace(seeded=False).opening(self.steps[0], "")

    def opening(self, step: LessonStep, student: str) -> dict[str, str]:
        """The link values with which a step opens for this student."""
        values, hidden = dict(step.settings), set(step.hidden)
        if self.seeded and step.page != "admri":
            values["seed"] = str(seed_for(student))
            hidden.add("seed")
        return values | ({"hide": ",".join(sorted(hidden))} if hidden else {})


def digest(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def readings(text: str) -> list[float]:
    """What a typed number may mean. "0,5" is a half, but "1,250" is also over a thousand."""
    text = normalize("NFKC", text).strip()
    spellings = [text.replace(",", ".")]
    if re.fullmatch(r"\D?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?", text):
        spellings.append(re.sub("[, ]", "", text))
    return [number for number in map(number_in, spellings) if number is not None]


def number_in(text: str) -> float | None:
    """A finite number, also as in "−3" or "95%"."""
    text = normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    if "_" in text:
        return None
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        return None
    return number / (100 if text.endswith("%") else 1) if math.isfinite(number) else None
