"""Who each scan belongs to, from the user's own table of files and people."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Generator, Iterator

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.tables import read_table
from thetalab.core.tables.table import Column, Table
from thetalab.core.tables.text import label_key, name_words
from thetalab.core.wording import listed, quoted

from .grouping import People

_PERSON_WORDS = (("person", "patient", "subject", "participant"), ("group",), ("id",))

PathParts = tuple[str, ...]


def read_people(
    source: str | os.PathLike[str] | bytes, scans: ScanSet
) -> Generator[Step, None, People]:
    """A path in the table need only end as the scan's own does."""
    table = read_table(source)
    reading, names = Step(0, "Reading the table of people"), []
    for written in scans.names:
        yield reading
        names.append(_parts(written))
    files = _file_column(table, {name[-1] for name in names})
    persons = _person_column(table, files)
    owners: dict[PathParts, set[str]] = defaultdict(set)
    paths: dict[PathParts, set[PathParts]] = defaultdict(set)  # by each of their endings
    for path, person in _rows(table, files, persons):
        yield reading
        if person:
            owners[path].add(label_key(person))
            for ending in _endings(path):
                paths[ending].add(path)

    found: list[str] = []
    claimed: dict[PathParts, PathParts] = {}
    for name, written in zip(names, scans.names, strict=True):
        yield Step(len(found) / len(names), "Finding each scan in the table")
        shown = quoted("/".join(written.split("/")[-2:]))
        ending = next((ending for ending in _endings(name) if ending in paths), ())
        # A file name alone is no match if both sides give a folder, and the folders differ.
        fits = [path for path in paths[ending] if len(ending) >= min(2, len(path), len(name))]
        if not fits:
            raise InputError(f"The table gives no person for {shown}.")
        path = min(fits, key=len)
        if claimed.setdefault(path, name) != name:
            raise InputError(
                f"The table's {quoted('/'.join(path[-3:]))} could be more than one scan. "
                "Give every scan a row, with its folders."
            )
        person, *others = set().union(*(owners[path] for path in fits))
        if others:
            raise InputError(f"The table gives more than one person for {shown}.")
        found.append(person)
    return People(np.unique(found, return_inverse=True)[1])


def _rows(table: Table, files: Column, persons: Column) -> Iterator[tuple[PathParts, str]]:
    # With text in every column, a table without a header looks as if it had one.
    if table.has_header:
        yield _parts(files.name), persons.name
    yield from zip(map(_parts, files.texts()), persons.texts(), strict=True)


def _file_column(table: Table, file_names: set[str]) -> Column:
    def matches(column: Column) -> int:
        return sum(_parts(level)[-1] in file_names for level in column.levels or ())

    best = max(table.columns, key=matches)
    if not matches(best):
        raise InputError(
            "No column of the table names these scans' files. It needs a column of file names, "
            f"such as {quoted(min(file_names))}, and a column of people."
        )
    return best


def _person_column(table: Table, files: Column) -> Column:
    others = [column for column in table.columns if column is not files]
    if len(others) == 1 and not {"label", "class", "diagnosis"} & set(name_words(others[0].name)):
        return others[0]
    for words in _PERSON_WORDS:
        named = [column for column in others if _is_named(column, words)]
        if len(named) == 1:
            return named[0]
        if named:
            break
    raise InputError(f"Name one column of the table “person”. It has {listed(table.names, 8)}.")


def _is_named(column: Column, words: tuple[str, ...]) -> bool:
    """As in "Patient" or "patient_id", but not "patient age"."""
    first, *rest = name_words(column.name) or [""]
    return first in words and set(rest) <= {"id", "no", "number", "name", "code"}


def _parts(path: str) -> PathParts:
    tidy = unicodedata.normalize("NFC", path).casefold().replace("\\", "/").removeprefix("./")
    return tuple(" ".join(folder.split()) for folder in tidy.split("/"))


def _endings(parts: PathParts) -> Iterator[PathParts]:
    """Longest first. Twenty folders are enough to tell any two real paths apart."""
    return (parts[start:] for start in range(max(0, len(parts) - 20), len(parts)))
