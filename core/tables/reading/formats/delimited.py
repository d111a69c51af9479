"""Text files. chardet finds the encoding, CleverCSV the separator, and pandas the cells."""

import csv
import io
import re
import statistics
import threading
from itertools import islice
from typing import TextIO

import chardet
import clevercsv
import pandas as pd

from thetalab.core.errors import InputError
from thetalab.core.tables.reading.layout import HEAD_ROWS
from thetalab.core.tables.reading.sheet import NOT_A_TABLE, TEXT, Sheet, check_size

from .aligned import aligned_cell, read_aligned
from .arff import is_arff, read_arff

# A few accents cannot tell legacy code pages apart. A guess would spell one label differently
# from file to file, so there is only one to choose.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii", "cp1252")
_OTHER_FORMATS = ("{", "[{", "[[", "[\n", "<!", "<?", "<html", "%PDF")
_SAMPLE_CHARACTERS = 20_000
_LONG_CELL = re.compile(r'([^,;\t|"\n]{30})[^,;\t|"\n]+')
_ALIKE_DIGITS = str.maketrans("23456789", "11111111")
_DETECTING = threading.Lock()  # CleverCSV changes a global setting while it works.


def read_delimited(data: bytes) -> Sheet:
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError(f"{NOT_A_TABLE}, or its text needs saving as “CSV UTF-8”.")
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace")
    guess = "Read as Windows-1252. If letters look wrong, save as CSV UTF-8."
    return _read_text(text)._replace(notes=[guess] if encoding == "cp1252" else [])


def _read_text(text: TextIO) -> Sheet:
    if is_arff(_rewound(text)):
        return read_arff(_rewound(text))
    sample = _rewound(text).read(_SAMPLE_CHARACTERS)
    separator = _separator(sample)
    if cell := aligned_cell(sample + text.readline(_SAMPLE_CHARACTERS), separator):
        return read_aligned(_rewound(text), cell)
    try:
        lengths = _row_lengths(text, separator)
        cells = pd.read_csv(
            _rewound(text),
            sep=separator,
            names=range(max(lengths)),
            dtype=TEXT,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        _check_quotation_marks(text, separator)
        raise InputError(
            f"{NOT_A_TABLE}: a quotation mark is never closed, or a cell is enormous."
        ) from error
    return Sheet(cells, lengths, separator, [])


def _rewound(text: TextIO) -> TextIO:
    text.seek(0)
    return text


def _separator(sample: str) -> str:
    if sample.lstrip().startswith(_OTHER_FORMATS):
        raise InputError(f"{NOT_A_TABLE}: it looks like JSON, HTML, XML or PDF.")
    if not sample.strip():
        raise InputError("The file is empty.")
    # CleverCSV fails on a NUL, and can take minutes over a very long cell.
    sample = _LONG_CELL.sub(r"\1", sample.replace("\0", ""))
    sample = sample.translate(_ALIKE_DIGITS)  # It works out the type of each different cell.
    with _DETECTING:
        dialect = clevercsv.Detector().detect(sample, delimiters=",;\t|", method="consistency")
    return (dialect and dialect.delimiter) or ","


def _row_lengths(text: TextIO, separator: str) -> list[int]:
    """Counted first, since pandas fills up a short row without a word, and knows no limits."""
    rows = csv.reader(_rewound(text), delimiter=separator, skipinitialspace=True)
    lengths: list[int] = []
    while batch := list(map(len, islice(rows, 1000))):
        lengths += batch
        check_size(len(lengths) - HEAD_ROWS, statistics.mode(batch) or 1)
    # Every row will be as long as the longest, which may well be a title with many commas.
    check_size(len(lengths) // 4, max(lengths))
    if rows.line_num > len(lengths):  # Some cell runs over several lines.
        _check_quotation_marks(text, separator)
    return lengths


def _check_quotation_marks(text: TextIO, separator: str) -> None:
    """A stray one would swallow the rows after it."""
    rows = csv.reader(_rewound(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first_line = rows.line_num + 1
        try:
            if next(rows, None) is None:
                return
        except csv.Error:
            if rows.line_num > first_line:
                message = f"A quotation mark on line {first_line} is never properly closed."
                raise InputError(message) from None
