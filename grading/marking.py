"""One row for each hand-in: its points with their reasons, or why it has none."""

import logging
from collections import defaultdict
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field

from thetalab.core.hand_in import name_key
from thetalab.core.jobs import Step
from thetalab.core.lessons.lesson import Lesson
from thetalab.core.tables import Table

from .folder import FoundFile
from .goals import Claim
from .reading import HandIn, Refusal, Status, is_stray, read_hand_in
from .workers import OWN_FAULT, rulings

OWN_WORDS = 40  # Two people do not write the same sentence of so many characters by chance.


@dataclass
class Mark:
    file: str
    student: str = ""
    status: Status = "marked"
    reasons: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # By the keys of the questions.
    links: dict[str, str] = field(default_factory=dict)  # By the keys of the goals.
    earned: dict[str, float] | None = None  # By the keys of both. None if the row does not count.
    checksum: str = ""

    @property
    def points(self) -> float | None:
        return None if self.earned is None else round(sum(self.earned.values()), 9)


def points_by_hand(lesson: Lesson) -> float:
    return sum(question.points for question in lesson.questions if question.kind == "sentence")


def points_by_machine(lesson: Lesson) -> float:
    return round(lesson.points - points_by_hand(lesson), 9)


class Marker:
    """With `anyway`, hand-ins from another version or name of the lesson are marked too."""

    def __init__(self, lesson: Lesson, table: Table | None, seconds: float, anyway: bool) -> None:
        self.lesson, self._table, self._seconds, self._anyway = lesson, table, seconds, anyway
        self.strays: list[str] = []

    def mark_all(self, files: Iterable[FoundFile]) -> Generator[Step, None, list[Mark]]:
        marks: list[Mark] = []
        claims: list[tuple[Mark, Claim]] = []
        for file in files:
            yield Step(0, f"Reading {file.name}")
            if is_stray(file):
                self.strays.append(file.name)
                continue
            marks.append(mark := Mark(file.name))
            try:
                claims += [(mark, claim) for claim in self._mark(mark, read_hand_in(file))]
            except Refusal as refusal:
                mark.student = mark.student or refusal.student
                mark.status, mark.reasons = refusal.status, [str(refusal)]
            except Exception:  # It must not cost the rest of the class their marks.
                logging.getLogger(__name__).exception("Marking %r failed", file.name)
                mark.status, mark.reasons = "broken", [OWN_FAULT]
        yield from self._mark_runs(claims)
        _count_each_student_once(marks)
        self._note_same_words(marks)
        return sorted(marks, key=lambda m: (not m.student, name_key(m.student), m.earned is None))

    def _mark(self, mark: Mark, hand_in: HandIn) -> list[Claim]:
        """All but the runs, which it returns."""
        lesson, earned, claims = self.lesson, dict[str, float](), []
        mark.student, mark.answers = hand_in.student, hand_in.answers
        mark.checksum = hand_in.checksum
        self._check_lesson(mark, hand_in)
        for question in lesson.questions:
            answer = hand_in.answers.get(question.key, "")
            if question.kind != "sentence" and question.points:
                earned[question.key] = question.points * question.is_right(answer)
            if question.points and (not answer or earned.get(question.key) == 0):
                mark.reasons.append(f"“{question.key}”: {'Wrong' if answer else 'No'} answer.")
        for step in lesson.steps:
            for goal in step.goals:
                earned[goal.key] = 0
                if handed := hand_in.attempts.get(goal.key):
                    claims.append(Claim(step, goal, lesson.opening(step, hand_in.student), handed))
                    mark.links[goal.key] = f"/{step.page}?{handed.link}"
                else:
                    mark.reasons.append(f"“{goal.key}”: Not reached.")
        mark.earned = earned
        return claims

    def _mark_runs(self, claims: list[tuple[Mark, Claim]]) -> Generator[Step]:
        ruled = {}
        for place, ruling in rulings([claim for _, claim in claims], self._table, self._seconds):
            ruled[place] = ruling
            yield Step(len(ruled) / len(claims), f"Replayed {len(ruled):,} of {len(claims):,} runs")
        for place, (mark, claim) in enumerate(claims):
            (met, reason, needs_look), goal = ruled[place], claim.goal
            mark.earned = (mark.earned or {}) | {goal.key: goal.points * met}
            mark.reasons += [f"“{goal.key}”: {reason}"] * bool(reason)
            mark.status = "check" if needs_look else mark.status

    def _check_lesson(self, mark: Mark, hand_in: HandIn) -> None:
        """A lesson that was only renamed is the same lesson."""
        lesson = self.lesson
        if hand_in.fingerprint == lesson.fingerprint:
            return
        keys = {each.key for each in lesson.questions} | {goal.key for goal in lesson.goals}
        if hand_in.lesson != lesson.name and keys.isdisjoint([*hand_in.answers, *hand_in.attempts]):
            raise Refusal("wrong lesson", f"It is for the lesson “{hand_in.lesson}”.")
        status: Status = "changed lesson" if hand_in.lesson == lesson.name else "wrong lesson"
        cause = f"It is for “{hand_in.lesson}” with other questions, goals or settings than these."
        if not self._anyway:
            raise Refusal(status, f"{cause} Mark it with that file, or with --anyway.")
        mark.status = "check"
        mark.reasons.append(cause)

    def _note_same_words(self, marks: list[Mark]) -> None:
        """Both keep their points, since nothing says who copied whom."""
        keys = [question.key for question in self.lesson.questions if question.kind == "sentence"]
        alike: dict[object, list[Mark]] = defaultdict(list)
        for mark in marks:
            words = [name_key(mark.answers.get(key, "")) for key in keys]
            if mark.earned is None:
                continue
            if len("".join(words)) >= OWN_WORDS:
                alike[tuple(words)].append(mark)
            elif any(words) and mark.links:  # A few words are chance, unless all else agrees too.
                alike[str((sorted(mark.answers.items()), sorted(mark.links.items())))].append(mark)
        for group in alike.values():
            for mark in group if len(group) > 1 else []:
                others = [other.student for other in group if other is not mark]
                more = f" and {len(others) - 3} more" * (len(others) > 3)
                mark.status = "check"
                mark.reasons.insert(
                    0, f"The same written answers as {', '.join(others[:3])}{more}."
                )


def _count_each_student_once(marks: list[Mark]) -> None:
    """The file with the most points counts, or of equals the one that says most."""
    by_student: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.earned is not None:
            by_student[name_key(mark.student)].append(mark)
    for own in by_student.values():
        best = max(own, key=lambda mark: (mark.points, sum(map(len, mark.answers.values()))))
        for mark in own:
            if mark is best:
                continue
            cause = f"The same hand-in as {best.file}."
            if mark.checksum != best.checksum:
                cause = (
                    f"{best.file} has the same name, and counts. This would get {mark.points:g}."
                )
            mark.status, mark.reasons, mark.earned = "doubled", [cause], None
