"""Reads a text file or a workbook into a Table."""

import os
from pathlib import Path

import pandas as pd

from thetalab.core.errors import InputError
from thetalab.core.files import check_upload_size, read_path
from thetalab.core.tables.table import Column, Remarks, Table
from thetalab.core.tables.units import heading_unit
from thetalab.core.wording import quoted

from .cells import interpret
from .formats.delimited import read_delimited
from .formats.workbook import read_workbook
from .layout import HEAD_ROWS, Layout, column_names, filled, find_layout
from .rows import data_rows
from .sheet import NOT_A_TABLE, RECALCULATE, Sheet

_HEAD_CELLS = 100_000
_MOST_WARNINGS = 10


def read_file(source: str | os.PathLike[str] | bytes, name: str = "") -> Table:
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    sheet = _sheet(source if isinstance(source, bytes) else read_path(source))
    layout = _layout(sheet)
    cells, skipped = data_rows(sheet, layout)
    names = column_names(layout)
    frame, remarks = interpret(cells.set_axis(names, axis=1), sheet.separator)
    for column, unit in zip(names, layout.units, strict=False):
        remarks[column] = remarks[column]._replace(unit=remarks[column].unit or heading_unit(unit))
    for column in (names[place] for place in sheet.labels):
        labels = Column(frame[column], remarks[column]).as_labels()
        frame[column], remarks[column] = labels.series, labels.remarks
    unusable = _uncalculated(sheet, frame)
    # Separators at the ends of lines make columns that nobody meant.
    width, header = layout.width, layout.header or []
    while width > 1 and not filled(header[width - 1 :]) and frame.iloc[:, width - 1].isna().all():
        width -= 1
    warnings = [f"In {quoted(c)}, {said.warning}." for c, said in remarks.items() if said.warning]
    notes = (*layout.notes, *sheet.notes, *skipped, *warnings[:_MOST_WARNINGS])
    return Table(name, frame.iloc[:, :width], remarks | unusable, layout.header is not None, notes)


def _layout(sheet: Sheet) -> Layout:
    if sheet.header:
        return Layout(sheet.header, 0, len(sheet.header), [])
    head = sheet.cells.head(min(HEAD_ROWS, 10 + _HEAD_CELLS // sheet.cells.shape[1]))
    rows = zip(head.to_numpy().tolist(), sheet.lengths, strict=False)
    return find_layout([row[:length] for row, length in rows])


def _uncalculated(sheet: Sheet, frame: pd.DataFrame) -> dict[str, Remarks]:
    """The columns whose gaps are really formulas."""
    if sheet.uncalculated is None:
        return {}
    return {
        name: Remarks(
            problem=f"Column {quoted(name)} has a formula with no stored value in row "
            f"{frame.index[formulas.argmax()]}. {RECALCULATE}"
        )
        for name, formulas in zip(frame, sheet.uncalculated[frame.index - 1].T, strict=False)
        if formulas.any()
    }


def _sheet(data: bytes) -> Sheet:
    check_upload_size(len(data))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{NOT_A_TABLE}: save an old or password-protected workbook as xlsx.")
    return read_workbook(data) if data.startswith(b"PK\x03\x04") else read_delimited(data)
