"""The lessons on offer, and the form in which a static site carries them."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from .lesson import Condition, Goal, Lesson, LessonStep, Question


class Course(NamedTuple):
    teachers: tuple[Lesson, ...] = ()
    bundled: tuple[Lesson, ...] = ()

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        return self.teachers + self.bundled

    def find(self, name: str | None) -> Lesson | None:
        return next((lesson for lesson in self.lessons if lesson.name == name), None)

    def after(self, lesson: Lesson) -> Lesson | None:
        """The next one by the same author."""
        series = self.teachers if lesson in self.teachers else self.bundled
        return next(iter(series[series.index(lesson) + 1 :]), None)

    def only(self, wanted: Callable[[Lesson], bool]) -> "Course":
        return Course(*(tuple(filter(wanted, series)) for series in self))

    def published(self) -> str:
        """As JSON that anyone may read: without paths, or the answers that earn points."""
        return json.dumps([list(map(_public, series)) for series in self])


def published_course(text: str) -> Course:
    return Course(*(tuple(map(_lesson, series)) for series in json.loads(text)))


def _public(lesson: Lesson) -> Lesson:
    def blank(question: Question) -> Question:
        return question._replace(right=(), tolerance=0.0) if question.points else question

    steps = (step._replace(questions=tuple(map(blank, step.questions))) for step in lesson.steps)
    return lesson._replace(steps=tuple(steps), table=None)


def _lesson(fields: list[Any]) -> Lesson:
    lesson = Lesson(*fields)
    return lesson._replace(steps=tuple(_step(LessonStep._make(step)) for step in lesson.steps))


def _step(step: LessonStep) -> LessonStep:
    goals = (
        goal._replace(conditions=tuple(map(Condition._make, goal.conditions)))
        for goal in map(Goal._make, step.goals)
    )
    return step._replace(questions=tuple(map(Question._make, step.questions)), goals=tuple(goals))
