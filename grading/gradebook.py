"""The marks as a CSV file for a spreadsheet."""

import re
from collections.abc import Iterator, Sequence

from thetalab.core.csv_output import to_csv
from thetalab.core.lessons.lesson import Lesson

from .marking import Mark, points_by_hand, points_by_machine

# Excel would make a date of "4-2" or "1/2", and drop digits from a student's number.
_REWRITTEN = re.compile(r"\d+ ?[-/:] ?\d[-/:\d ]*|0\d+|\d{12,}", re.ASCII)


def gradebook(lesson: Lesson, marks: Sequence[Mark]) -> bytes:
    """The byte order mark is how Excel knows UTF-8."""
    header = [_as_written(title) for title, _ in _cells(lesson, Mark(""))]
    rows = [[_as_written(cell) for _, cell in _cells(lesson, mark)] for mark in marks]
    return to_csv(header, rows).encode("utf-8-sig")


def _cells(lesson: Lesson, mark: Mark) -> Iterator[tuple[str, object]]:
    yield from {
        "student": mark.student,
        "status": mark.status,
        "points": mark.points,
        "out of": points_by_machine(lesson),
        "to mark by hand": points_by_hand(lesson),
        "reasons": " ".join(mark.reasons),
        "file": mark.file,
    }.items()
    earned = mark.earned or {}
    for step in lesson.steps:
        tasks = [(q.line, q.key, q.points, mark.answers.get(q.key)) for q in step.questions]
        tasks += [(g.line, g.key, g.points, mark.links.get(g.key)) for g in step.goals]
        for _, key, points, work in sorted(tasks, key=lambda task: task[0]):
            yield key, work
            if points:
                yield f"points of {points:g}: {key}", earned.get(key)


def _as_written(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if not isinstance(cell, str):
        return cell
    # Where Excel parts cells at semicolons, what follows one or a new line could start a formula.
    text = re.sub(r';(?=["=+@-])', "; ", "".join(c if c.isprintable() else " " for c in cell))
    return f"'{text}" if _REWRITTEN.fullmatch(text) else text
