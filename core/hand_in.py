"""Writing a hand-in, which a browser does too. docs/file-formats.md describes the format."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from typing import TypedDict

from .errors import InputError

KIND = "Theta Lab hand-in"
VERSION = 1
SUFFIX = ".hand-in.json"
LONGEST_NAME = 100
LONGEST_ANSWER = 2000
MOST_SEED = 9999  # Every page takes the seeds from 1 to this.


class Attempt(TypedDict):
    """The run that met a goal. It holds no score."""

    link: str
    thetas: str  # In Base64, or "" for a large network.


def tidy_name(name: str) -> str:
    """With single spaces, and with no character that cannot be seen."""
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    return " ".join("".join(filter(str.isprintable, spaced)).split())


def name_key(name: str) -> str:
    """The same for every spelling of a name that differs only in case, spaces or encoding."""
    return tidy_name(tidy_name(name).casefold())


def seed_for(name: str) -> int:
    return 1 + int(hashlib.sha256(name_key(name).encode()).hexdigest(), 16) % MOST_SEED


def write_hand_in(
    lesson: str,
    fingerprint: str,
    student: str,
    answers: Mapping[str, str],
    attempts: Mapping[str, Attempt],
) -> bytes:
    """`answers` and `attempts` go by the keys of the lesson's questions and goals."""
    if not 1 <= len(student := tidy_name(student)) <= LONGEST_NAME:
        raise InputError(f"A hand-in needs your name, in up to {LONGEST_NAME} characters.")
    if any(len(answer) > LONGEST_ANSWER for answer in answers.values()):
        raise InputError(f"An answer can have up to {LONGEST_ANSWER:,} characters.")
    content = {
        "kind": KIND,
        "version": VERSION,
        "lesson": lesson,
        "fingerprint": fingerprint,
        "student": student,
        "answers": dict(answers),
        "attempts": dict(attempts),
    }
    # A browser can send half of a character, which no file can hold.
    content = json.loads(json.dumps(content, ensure_ascii=False).encode(errors="replace"))
    signed = content | {"checksum": checksum(content)}
    return json.dumps(signed, indent=1, ensure_ascii=False).encode() + b"\n"


def checksum(content: Mapping[str, object]) -> str:
    """It shows an edit made by hand. It has no secret, so a program can make a new one."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def hand_in_name(lesson: str, student: str) -> str:
    """A file name that any system takes."""
    return "-".join(re.findall(r"\w+", f"{lesson[:30]} {name_key(student)}"))[:60] + SUFFIX
