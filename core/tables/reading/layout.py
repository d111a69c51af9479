"""Finds the header and the first data row, below any title, notes or row of units."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from thetalab.core.errors import InputError
from thetalab.core.tables.text import MISSING_NUMBERS, label_key
from thetalab.core.tables.units import is_unit
from thetalab.core.wording import tidy

HEAD_ROWS = 300  # How many rows the decisions are made from.
_NUMBER = re.compile(
    r"(?:[<>≤≥]=?\s?)?[$€£¥]?\s?[+\-−]?([.,]?\d[\d.,\s']*(e[+-]?\d+)?|inf(inity)?)", re.I
)
_NUMBER_WITH_UNIT = re.compile(_NUMBER.pattern + r"\s?[^\d\s_]{1,6}", re.I)
_YEAR_OR_WAVELENGTH = re.compile(r"[1-9][0-9]{2,3}")
_UNIT = re.compile(r"[(\[].*[)\]]|[cmkµ]?[mgl]|%|°[CF]|years?|text|string|float|int", re.I)

Row = list[str]


class Layout(NamedTuple):
    header: Row | None
    start: int  # The position of the first data row.
    width: int
    notes: list[str]
    units: tuple[str, ...] = ()  # From a row of units, for each column.


def filled(row: Row) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def find_layout(head: list[Row]) -> Layout:
    if not any(map(filled, head)):
        raise InputError("The file is empty.")
    sample = _Sample(head)
    header, start = sample.header_and_start()
    first = start if header is None else header
    notes = [f"The text above row {first + 1} was skipped."] * (min(sample.rows) < first)
    if header is None:
        return Layout(None, start, sample.width, [*notes, "The file has no header."])
    units: tuple[str, ...] = ()
    if start > header + 1:
        units = tuple(cell if is_unit(cell) else "" for cell in sample.rows[header + 1])
        notes.append(f"Row {start} was read as units or a second header, and skipped.")
    return Layout(sample.names(head[header]), start, sample.width, notes, units)


def column_names(layout: Layout) -> list[str]:
    """A different, tidy name for every column."""
    header = [*(layout.header or []), *[""] * layout.width][: layout.width]
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {place}"
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)


class _Sample:
    """The first rows. Their later half is taken to show what the data looks like."""

    def __init__(self, head: list[Row]) -> None:
        rows = {i: list(map(str.strip, row)) for i, row in enumerate(head) if filled(row)}
        later = list(rows)[len(rows) // 2 :]
        self.width = Counter(len(rows[i]) for i in later).most_common(1)[0][0]
        self.rows = {i: (row + [""] * self.width)[: self.width] for i, row in rows.items()}
        self.columns = list(zip(*(self.rows[i] for i in later), strict=True))
        kinds = enumerate(map(_number_kind, self.columns))
        self.numeric = {place: kind for place, kind in kinds if kind}
        used = sum(map(any, self.columns))
        fewest = max(min(used, 2), used * 0.6)
        self.wide = [i for i, row in self.rows.items() if filled(row) >= fewest]

    def header_and_start(self) -> tuple[int | None, int]:
        if worded := self._worded_rows_above_data():
            return self._among_worded_rows(worded)
        first = self.wide[0] if self.wide else min(self.rows)
        if self._names_columns(first):
            return first, first + 1
        # Rows with many gaps may come before the first well-filled one.
        return None, next(
            i for i in self.rows if i == first or self._repeats_a_label(i) or any(self._numbers(i))
        )

    def names(self, header: Row) -> Row:
        """The header's cells, one for each column."""
        used = max((place for place, cells in enumerate(self.columns, 1) if any(cells)), default=0)
        if len(header) >= used and not filled(header[self.width :]):
            return header
        first = self.columns[0]
        counts = all(map(str.isdecimal, first)) and first[-1] == str(len(self.rows) - 1)
        row_names = len(set(first)) == len(first) and (counts or 0 not in self.numeric)
        if len(header) == self.width - 1 and row_names:
            return ["", *header]  # R writes no name above its row names.
        raise InputError(
            f"The header has {len(header)} cells but the rows have {self.width}. Give each column "
            "one name, or check that the file is a CSV or TSV table."
        )

    def _numbers(self, index: int) -> list[bool]:
        """For each of a row's cells in a column of numbers, whether it is one."""
        row = self.rows[index]
        cells = ((row[place], kind) for place, kind in self.numeric.items() if _present(row[place]))
        return [bool(kind.fullmatch(cell) or _NUMBER.fullmatch(cell)) for cell, kind in cells]

    def _repeats_a_label(self, index: int) -> bool:
        return any(
            _present(cell) and place not in self.numeric and cell in self.columns[place]
            for place, cell in enumerate(self.rows[index])
        )

    def _worded_rows_above_data(self) -> list[int]:
        """Rows with words where the table has numbers."""
        worded, rows_of_numbers = [], 0
        for index in self.wide:
            numbers = self._numbers(index)
            if sum(numbers) < len(numbers) / 2:
                worded.append(index)
                rows_of_numbers = 0
            else:
                rows_of_numbers += 1
            # Above a narrow table, a note such as "Year,2024" looks like a row.
            if rows_of_numbers == (3 if self.width <= 3 else 1):
                break
        return worded

    def _among_worded_rows(self, worded: list[int]) -> tuple[int, int]:
        """The header, among a title, group names, names and units; and the row after them all."""
        worded = [index for index in worded if not self._repeats_a_label(index)] or worded[:1]
        block = [worded[-1]]
        while block[-1] - 1 in worded:
            block.append(block[-1] - 1)

        def likeness(index: int) -> tuple[int, int]:
            cells = set(self.rows[index]) - {""}
            return len(cells), -sum(1 for cell in cells if _UNIT.fullmatch(cell) or is_unit(cell))

        start = block[0] + 1
        if start in self.rows and start not in self.wide:  # Units for only a few columns.
            numbers = self._numbers(start)
            start += bool(numbers) and not any(numbers) and not self._repeats_a_label(start)
        return max(block, key=likeness), start

    def _names_columns(self, index: int) -> bool:
        """Whether the first row is a header, when words above numbers do not settle it."""
        row = self.rows[index]
        if len(row) > 2 and [cell for cell in row if cell] == list(map(str, range(filled(row)))):
            return True  # pandas numbers its unnamed columns.
        others = [other for i, other in self.rows.items() if i > index]
        if not others:
            return not self.numeric
        if self._holds_steps(row) and not any(map(self._holds_steps, others)):
            return True
        recurs = []
        for place, cell in enumerate(row):
            if place not in self.numeric and _present(cell):
                labels = {label_key(other[place]) for other in others}
                if not self.numeric or len(labels) <= len(others) / 4:
                    recurs.append(label_key(cell) in labels)
        if not self.numeric:
            return sum(recurs) < len(recurs) / 2
        # In a few rows, labels such as "9th" can pass for numbers with a unit.
        plain = (row[place] for place, kind in self.numeric.items() if kind is _NUMBER)
        worded = any(_present(cell) and not _NUMBER.fullmatch(cell) for cell in plain)
        return not any(recurs) and (bool(recurs) or worded)

    def _holds_steps(self, row: Row) -> bool:
        """Whether its numbers rise evenly, as years or wavelengths do above a wide table."""
        cells = [row[place] for place in self.numeric if _NUMBER.fullmatch(row[place])]
        if len(cells) < 3 or not all(map(_YEAR_OR_WAVELENGTH.fullmatch, cells)):
            return False
        steps = {int(later) - int(earlier) for earlier, later in pairwise(cells)}
        return len(steps) == 1 and min(steps) > 0


def _present(cell: str) -> bool:
    return cell.casefold() not in MISSING_NUMBERS


def _number_kind(cells: tuple[str, ...]) -> re.Pattern[str] | None:
    present = [cell for cell in cells[-30:] if _present(cell)]
    for kind in (_NUMBER, _NUMBER_WITH_UNIT):
        if sum(1 for cell in present if kind.fullmatch(cell)) > 0.7 * len(present):
            return kind
    return None
