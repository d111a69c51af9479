"""One student's way through lessons: where a link leads, which goals are met, what is handed in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from thetalab.core.hand_in import Attempt, hand_in_name, write_hand_in
from thetalab.core.lessons.course import Course
from thetalab.core.lessons.lesson import Goal, Lesson, LessonStep, digest
from thetalab.labs.settings import Measuring, Settings

from .progress import LessonWork, Values, dump_progress, load_progress

NOT_STATE = ("lesson", "at", "present")


class Destination(NamedTuple):
    page: str
    values: Values


class Position(NamedTuple):
    lesson: Lesson
    number: int  # From 0. A link's `at` counts from 1.

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.number]

    @property
    def is_last(self) -> bool:
        return self.number == len(self.lesson.steps) - 1


class Sighting(NamedTuple):
    """The run in view, while a goal is open."""

    values: Mapping[str, object]
    departures: list[str]


class Guide:
    """`links` has each page's settings. The host opens the destinations that methods return."""

    def __init__(self, course: Course, links: Mapping[str, Settings]) -> None:
        self.course, self.links = course, links
        self.student = ""
        self.work: dict[str, LessonWork] = defaultdict(LessonWork)
        self.sighting: Sighting | None = None
        self._in_lesson = False

    def position(self, page: str, values: Values) -> Position | None:
        """The step that a link is at, if it is one that `arrive` would leave as it is."""
        if not (lesson := self.course.find(values.get("lesson"))):
            return None
        for number, step in enumerate(lesson.steps):
            if (values.get("at"), page) == (str(number + 1), step.page):
                seed = lesson.opening(step, self.student).get("seed")
                if not lesson.seeded or values.get("seed") == seed:
                    return Position(lesson, number)
        return None

    def arrive(self, page: str, values: Values) -> Destination:
        """Where a link leads. One that names only a lesson starts it, or takes it up again."""
        self.links[page].watcher = lambda measure: self._watch(page, measure)
        self._in_lesson = "lesson" in values
        position = self.position(page, values)
        self._release(but=page, for_lesson=position is not None)
        if position:
            self._note(position, values)
            return Destination(page, values)
        if not (lesson := self.course.find(values.get("lesson"))):
            return Destination(page, {n: v for n, v in values.items() if n not in ("lesson", "at")})
        work = self.work[lesson.name]
        if work.step >= len(lesson.steps) - 1:
            self._begin_again(lesson)
        given = _state(values)
        here = [number for number, step in enumerate(lesson.steps) if step.page == page]
        if not here or given in ({}, _state(lesson.link)) or lesson.seeded:
            return self.go(Position(lesson, work.step), Destination(page, values))
        position = Position(lesson, here[0])  # The link has settings of its own.
        self._note(position, given)
        return self.go(position, Destination(page, values))

    def go(self, to: Position, here: Destination) -> Destination:
        """A step opens as it was left, or else as the lesson prepares it."""
        work, opening = self.work[to.lesson.name], to.lesson.opening(to.step, self.student)
        state = work.left.get(self._stage(to), opening)
        self._note(to, state)
        self.sighting = None
        named = {"lesson": to.lesson.name, "at": str(to.number + 1)}
        return Destination(to.step.page, named | state | _display(here.values))

    def start(self, lesson: Lesson, here: Destination) -> Destination:
        return self.arrive(here.page, {"lesson": lesson.name} | _display(here.values))

    def reset(self, position: Position, here: Destination) -> Destination:
        self.work[position.lesson.name].left.pop(self._stage(position), None)
        return self.go(position, here)

    def leave(self, here: Destination) -> Destination:
        """Back to the student's own settings."""
        return Destination(here.page, _state(self.links[here.page].aside) | _display(here.values))

    def note_page(self, page: str) -> None:
        """Remember the page as it stands, for when the student comes back to its step."""
        values = self.links[page].values
        if position := self.position(page, values):
            self.work[position.lesson.name].left[self._stage(position)] = _state(values)

    def attempt(self, position: Position, goal: Goal) -> Attempt | None:
        """The run that met a goal."""
        return self.work[position.lesson.name].attempts.get(self._stamp(position, goal))

    def answers(self, lesson: Lesson) -> dict[str, str]:
        """But for blank ones, and options that the teacher has since taken out."""
        given = self.work[lesson.name].answers
        return {
            question.key: answer
            for question in lesson.questions
            if (answer := given.get(question.key, "").strip())
            and (answer in question.options or not question.options)
        }

    def attempts(self, lesson: Lesson) -> dict[str, Attempt]:
        return {
            goal.key: attempt
            for number, step in enumerate(lesson.steps)
            for goal in step.goals
            if (attempt := self.attempt(Position(lesson, number), goal))
        }

    def hand_in(self, lesson: Lesson) -> tuple[str, bytes]:
        """The file's name and content."""
        work = self.answers(lesson), self.attempts(lesson)
        content = write_hand_in(lesson.name, lesson.fingerprint, self.student, *work)
        return hand_in_name(lesson.name, self.student), content

    def dump(self) -> str:
        aside = {}
        for page, link in self.links.items():  # Any step of an open lesson may take a page over.
            is_own = self._in_lesson and "lesson" not in link.values
            if values := link.aside or (link.values if is_own else {}):
                aside[page] = values
        return dump_progress(self.student, self.work, aside)

    def load(self, text: str) -> None:
        self.student, work, aside = load_progress(text)
        self.work = defaultdict(LessonWork, work)
        for page, link in self.links.items():
            link.aside = link.aside or aside.get(page, {})

    def _watch(self, page: str, measure: Measuring) -> None:
        if not (position := self.position(page, self.links[page].values)):
            return
        lesson, step = position.lesson, position.step
        goals = [goal for goal in step.goals if not self.attempt(position, goal)]
        if not goals or (lesson.seeded and not self.student):
            return
        if not (snapshot := measure()):
            self.sighting = None
            return
        values = snapshot.values
        met = [goal for goal in goals if goal.is_met(values)]
        opening = lesson.opening(step, self.student)
        departures = snapshot.departures(opening, step.fixed) if met else []
        self.sighting = Sighting(values, departures)
        for goal in [] if departures else met:
            self.work[lesson.name].attempts[self._stamp(position, goal)] = snapshot.attempt()

    def _begin_again(self, lesson: Lesson) -> None:
        """Predictions go, with the pages that would give them away. Work for points stays."""
        work = self.work[lesson.name]
        work.step = 0
        for number, step in enumerate(lesson.steps):
            for question in step.questions:
                if question.is_prediction:
                    work.answers.pop(question.key, None)
                    work.left.pop(self._stage(Position(lesson, number)), None)

    def _note(self, position: Position, values: Values) -> None:
        work = self.work[position.lesson.name]
        work.step, work.left[self._stage(position)] = position.number, _state(values)

    def _release(self, but: str, for_lesson: bool) -> None:
        """Give other pages their own settings back, unless one has a lesson that is to go on."""
        for page, link in list(self.links.items()):
            if page != but and "lesson" in link.values:
                at = self.position(page, link.values)
                tells = at and at.is_last and any(q.is_prediction for q in at.lesson.questions)
                self.note_page(page)
                if for_lesson or tells or not at:
                    link.open(link.aside)

    def _stage(self, position: Position) -> str:
        """The same for steps that continue one another."""
        lesson, step = position.lesson, position.step
        count = sum(not each.continues for each in lesson.steps[: position.number + 1])
        return digest([count, step.page, lesson.opening(step, self.student)])

    def _stamp(self, position: Position, goal: Goal) -> str:
        """It changes with whatever could make a met goal unmet: an edit, or a seed from a name."""
        lesson, step = position.lesson, position.step
        terms = [
            goal.key,
            goal.conditions,
            step.page,
            step.fixed,
            lesson.opening(step, self.student),
        ]
        return digest([*terms, lesson.table_digest] if lesson.table else terms)


def _state(values: Values) -> Values:
    return {name: value for name, value in values.items() if name not in NOT_STATE}


def _display(values: Values) -> Values:
    return {"present": values["present"]} if "present" in values else {}
