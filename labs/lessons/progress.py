"""What a student has done in a lesson, and how it is kept. See docs/file-formats.md."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from thetalab.core.errors import InputError
from thetalab.core.hand_in import Attempt

VERSION = 1
Values = dict[str, str]  # A link's.


@dataclass
class LessonWork:
    step: int = 0  # The last one that was open, from 0.
    answers: dict[str, str] = field(default_factory=dict)  # By the questions' keys.
    attempts: dict[str, Attempt] = field(default_factory=dict)  # By the goals' stamps.
    left: dict[str, Values] = field(default_factory=dict)  # Each step's page as it was left.


def dump_progress(student: str, work: Mapping[str, LessonWork], aside: Mapping[str, Values]) -> str:
    lessons = {name: asdict(each) for name, each in work.items()}
    return json.dumps({"version": VERSION, "student": student, "lessons": lessons, "aside": aside})


def load_progress(text: str) -> tuple[str, dict[str, LessonWork], dict[str, Values]]:
    try:
        saved = json.loads(text)
        if saved["version"] != VERSION:
            raise InputError("The progress in lessons was kept by another version of Theta Lab.")
        work = {
            name: LessonWork(
                max(0, int(each["step"])),
                _texts(each["answers"]),
                {
                    stamp: {"link": str(run["link"]), "thetas": str(run["thetas"])}
                    for stamp, run in each["attempts"].items()
                },
                {step: _texts(values) for step, values in each["left"].items()},
            )
            for name, each in saved["lessons"].items()
        }
        return str(saved["student"]), work, {page: _texts(v) for page, v in saved["aside"].items()}
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise InputError("The progress in lessons that was kept is damaged.") from None


def _texts(values: Any) -> Values:
    return {name: str(value) for name, value in values.items()}
