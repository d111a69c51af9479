"""Weka's ARFF files, dense or sparse. SciPy's reader takes neither sparse rows nor free text."""

import re
from collections.abc import Iterator

from thetalab.core.errors import InputError
from thetalab.core.tables.reading.sheet import Sheet, sheet_of_rows
from thetalab.core.wording import quoted

_START = re.compile(r"\s*@(relation|attribute)\s", re.I)
_WORD = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|%.*|[^\s,{}]+""")

Lines = Iterator[tuple[int, list[str]]]


def is_arff(text: Iterator[str]) -> bool:
    lines = (line for line in text if line.strip() and not line.lstrip().startswith("%"))
    return bool(_START.match(next(lines, "")))


def read_arff(text: Iterator[str]) -> Sheet:
    lines = enumerate(map(_words, text), 1)
    names: list[str] = []
    blanks: list[str] = []
    labels: list[int] = []
    for number, words in lines:
        keyword = words[0].lower() if words else ""
        if keyword == "@data" and names:
            sheet = sheet_of_rows(_rows(lines, number, blanks), ",")
            return sheet._replace(header=names, labels=tuple(labels))
        if keyword == "@attribute":
            if len(words) < 3 or words[2].lower() == "relational":
                raise InputError(f"The attribute on line {number} is not a column of a table.")
            levels = words[3:-1] if words[2] == "{" else []
            labels += [len(names)] * (len(levels) > 2)
            names.append(_unquoted(words[1]))
            blanks.append(_unquoted(levels[0]) if levels else "0")
    raise InputError("This ARFF file lacks its @attribute lines or its @data line.")


def _words(line: str) -> list[str]:
    words = _WORD.findall(line)
    return words[:-1] if words and words[-1].startswith("%") else words


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return re.sub(r"\\(['\"\\%])", r"\1", word[1:-1]) if is_quoted else word


def _rows(lines: Lines, header_lines: int, blanks: list[str]) -> Iterator[list[str]]:
    """One for each line of the file, so that messages can count lines."""
    yield from [[]] * header_lines
    for number, words in lines:
        if words[-3::2] == ["{", "}"]:  # The row's weight.
            words = words[:-3]
        if words[:1] != ["{"]:
            yield list(map(_unquoted, words))
            continue
        row = blanks.copy()  # A sparse row names only the cells that differ from these.
        for place, word in zip(words[1:-1:2], words[2::2], strict=False):
            if not place.isdecimal() or int(place[:9]) >= len(row) or word == "}":
                raise InputError(f"Line {number} has no value for a column {quoted(place)}.")
            row[int(place)] = _unquoted(word)
        yield row
