"""Finds the header and the first data row, below any title, notes or row of units."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from .table import MISSING_NUMBERS, label_key

HEAD_ROWS = 300  # How many rows the decisions are made from.
_MOST_TITLE_ROWS = 40
_NUMBER = re.compile(r"[$€£¥]?\s?[+\-−]?([.,]?\d[\d.,\s']*(e[+-]?\d+)?|inf(inity)?)", re.I)
_NUMBER_WITH_UNIT = re.compile(_NUMBER.pattern + r"\s?[^\d\s_]{1,6}", re.I)

Row = list[str]


class Layout(NamedTuple):
    header: Row | None
    start: int  # The position of the first data row.
    width: int
    notes: list[str]


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell and not cell.isspace())


def find_layout(head: list[Row]) -> Layout:
    rows = {index: [cell.strip() for cell in row] for index, row in enumerate(head) if filled(row)}
    body = list(rows.values())[len(rows) // 2 :]
    width = Counter(map(len, body)).most_common(1)[0][0]
    rows = {index: (row + [""] * width)[:width] for index, row in rows.items()}
    columns = list(zip(*list(rows.values())[len(rows) // 2 :], strict=True))
    numeric = {place: kind for place, cells in enumerate(columns) if (kind := _number_kind(cells))}
    used = sum(map(any, columns))
    wide = [index for index, row in rows.items() if filled(row) >= max(min(used, 2), used * 0.6)]

    first_data = next((i for i in wide if _holds_numbers(rows[i], numeric)), len(head))
    worded = [
        i for i in wide if i < min(first_data, _MOST_TITLE_ROWS) and _worded(rows[i], numeric)
    ]
    if worded:
        header, start = _among_worded_rows(rows, worded, columns)
    else:
        first = wide[0] if wide else min(rows)
        others = [row for index, row in rows.items() if index > first]
        if not _names_columns(rows[first], others, numeric):
            start = min(i for i in rows if i == first or _could_be_data(rows[i], columns))
            return Layout(None, start, width, [*_skipped(rows, start), "The file has no header."])
        header, start = first, first + 1

    notes = _skipped(rows, header)
    if start > header + 1:
        notes.append(f"Row {start} was read as units or a second header, and skipped.")
    names = head[header]
    if len(names) == width - 1 and any(columns[-1]) and len(set(columns[0])) == len(columns[0]):
        names = ["", *names]  # R writes no name above its row names.
    if len(rows) <= 2:  # One data row cannot outvote the header.
        width = max(width, max(place + 1 for place, name in enumerate(names) if name.strip()))
    return Layout(names, start, width, notes)


def column_names(layout: Layout) -> list[str]:
    """A different, tidy name for every column."""
    header = [*(layout.header or []), *[""] * layout.width][: layout.width]
    names: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())
        name = name or f"column {place}"
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)


def _present(cell: str) -> bool:
    return cell.casefold() not in MISSING_NUMBERS


def _number_kind(cells: tuple[str, ...]) -> re.Pattern[str] | None:
    present = [cell for cell in cells[-30:] if _present(cell)]
    for kind in (_NUMBER, _NUMBER_WITH_UNIT):
        if sum(1 for cell in present if kind.fullmatch(cell)) > 0.7 * len(present):
            return kind
    return None


def _numbers_in(row: Row, numeric: dict[int, re.Pattern[str]]) -> list[bool]:
    cells = ((row[place], kind) for place, kind in numeric.items() if _present(row[place]))
    return [bool(kind.fullmatch(cell) or _NUMBER.fullmatch(cell)) for cell, kind in cells]


def _holds_numbers(row: Row, numeric: dict[int, re.Pattern[str]]) -> bool:
    numbers = _numbers_in(row, numeric)
    # Above a narrow table, "Year,2024" is as likely a note as a row.
    return sum(numbers) > len(numbers) / 2 and (len(row) > 3 or all(row)) and len(row) > 2


def _worded(row: Row, numeric: dict[int, re.Pattern[str]]) -> bool:
    """Whether the row has words where the table has numbers."""
    numbers = _numbers_in(row, numeric)
    return sum(numbers) < len(numbers) / 2


def _could_be_data(row: Row, columns: list[tuple[str, ...]]) -> bool:
    """Whether the row repeats a word that the table has in the same column."""
    return any(
        _present(cell) and cell in cells and not _NUMBER.fullmatch(cell)
        for cell, cells in zip(row, columns, strict=True)
    )


def _among_worded_rows(
    rows: dict[int, Row], worded: list[int], columns: list[tuple[str, ...]]
) -> tuple[int, int]:
    """The header, among rows of group names, names and units; and the row after them all."""
    worded = [index for index in worded if not _could_be_data(rows[index], columns)] or worded[:1]
    block = [worded[-1]]
    while block[0] - 1 in worded:
        block.insert(0, block[0] - 1)
    header = max(block, key=lambda index: len(set(rows[index]) - {""}))
    start = block[-1] + 1
    below = rows.get(start, [])
    units = [
        not _NUMBER.match(cell) and len(cell) < 12
        for cell, cells in zip(below, columns, strict=False)
        if _present(cell) and _number_kind(cells)
    ]
    return header, start + (bool(units) and all(units) and not _could_be_data(below, columns))


def _names_columns(row: Row, others: list[Row], numeric: dict[int, re.Pattern[str]]) -> bool:
    """Whether a first row is a header, when words above numbers do not settle it."""
    if len(row) > 2 and [cell for cell in row if cell] == list(map(str, range(filled(row)))):
        return True  # pandas numbers its unnamed columns.
    if not others:
        return not numeric
    recurs = []
    for place, cell in enumerate(row):
        if place not in numeric and _present(cell):
            labels = {label_key(other[place]) for other in others}
            if not numeric or len(labels) <= len(others) / 4:
                recurs.append(label_key(cell) in labels)
    if numeric:
        return bool(recurs) and not any(recurs)
    return sum(recurs) < len(recurs) / 2


def _skipped(rows: dict[int, Row], first: int) -> list[str]:
    above = any(index < first for index in rows)
    return [f"The text above row {first + 1} was skipped."] if above else []
