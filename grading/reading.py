"""From a file to a hand-in, or to the cause of its refusal."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from thetalab.core.errors import InputError
from thetalab.core.hand_in import KIND, LONGEST_ANSWER, LONGEST_NAME, VERSION, checksum, tidy_name
from thetalab.core.limits import MB
from thetalab.labs.snapshot import MOST_THETA_BYTES

from .folder import MOST_BYTES, FoundFile

Status = Literal[
    "marked", "check", "doubled", "edited", "broken", "too large", "wrong lesson", "changed lesson"
]


class Refusal(InputError):
    def __init__(self, status: Status, cause: str, student: str = "") -> None:
        super().__init__(cause)
        self.status: Status = status
        self.student = student


class HandedRun(BaseModel):
    link: Annotated[str, Field(max_length=20_000)]
    thetas: Annotated[str, Field(max_length=2 * MOST_THETA_BYTES)]


class HandIn(BaseModel):
    model_config = ConfigDict(strict=True)

    lesson: Annotated[str, Field(max_length=300)]
    fingerprint: str
    student: Annotated[str, Field(max_length=LONGEST_NAME, pattern=r"\S")]
    answers: dict[str, Annotated[str, Field(max_length=LONGEST_ANSWER)]]
    attempts: dict[str, HandedRun]
    checksum: str


def is_stray(file: FoundFile) -> bool:
    """Whether neither its name nor its content says that it is meant as a hand-in."""
    is_named = "hand-in.json" in file.name.lower().rpartition("/")[2].replace("_", "-")
    has_mark = KIND.encode() in file.data.replace(b"\0", b"")  # Notepad can save UTF-16.
    is_json = file.name.lower().endswith(".json")
    return not (file.fault or is_named or has_mark or (is_json and _parsed(file) is None))


def read_hand_in(file: FoundFile) -> HandIn:
    if file.fault:
        raise Refusal("broken", file.fault)
    if len(file.data) > MOST_BYTES:
        raise Refusal("too large", f"A hand-in has at most {MOST_BYTES // MB} MB.")
    content = _parsed(file)
    if not isinstance(content, dict) or content.get("kind") != KIND:
        state = "cut short, or saved by another program" if file.data else "empty"
        raise Refusal("broken", f"The file is {state}. Ask for the file as it was downloaded.")
    student = content.get("student")
    student = tidy_name(student)[:LONGEST_NAME] if isinstance(student, str) else ""
    if type(version := content.get("version")) is int and version > VERSION:
        cause = f"It is in format {version}, from a newer Theta Lab. Upgrade yours to mark it."
        raise Refusal("broken", cause, student)
    if content.get("checksum") != checksum({k: v for k, v in content.items() if k != "checksum"}):
        raise Refusal("edited", "The file was changed after it was downloaded.", student)
    try:
        return HandIn.model_validate(content | {"student": student})
    except ValidationError as error:
        part = error.errors()[0]["loc"][0]
        raise Refusal("edited", f"Its “{part}” is not as Theta Lab writes it.", student) from None


def _parsed(file: FoundFile) -> object:
    try:
        return json.loads(file.data)
    except (ValueError, RecursionError):
        return None
