"""xlsx and ods workbooks, read by calamine."""

import io
import sys
import zipfile
import zlib
from xml.parsers.expat import ExpatError

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum, load_workbook

from thetalab.core.errors import InputError
from thetalab.core.limits import MB, limits
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.reading.sheet import (
    NOT_A_TABLE,
    RECALCULATE,
    TEXT,
    Sheet,
    check_size,
    check_text_size,
)
from thetalab.core.wording import quoted

from .survey import Survey, survey_ods, survey_xlsx

_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)
_BAD_CONTENT = (CalamineError, ExpatError, LookupError, ValueError)


def read_workbook(data: bytes) -> Sheet:
    """The largest visible sheet."""
    try:
        grid, survey, notes = _largest_sheet(data)
    except InputError:
        raise
    except (*_BAD_ZIP, *_BAD_CONTENT) as error:
        raise InputError(f"{NOT_A_TABLE}: it is a damaged workbook or another zip.") from error
    uncalculated = np.zeros(grid.shape, bool)
    for top, left, bottom, right in survey.uncalculated:
        uncalculated[top:bottom, left:right] = True
    grid[uncalculated] = ""
    filled = grid != ""
    if not filled.any():
        only_formulas = f"The workbook holds only formulas with no stored value. {RECALCULATE}"
        raise InputError(only_formulas if uncalculated.any() else "The workbook is empty.")
    _fill_merged_cells(grid, filled.sum(axis=1), survey)
    first = (filled | uncalculated).any(axis=0).argmax()
    cells = pd.DataFrame(grid[:, first:], dtype=TEXT)
    lengths = [cells.shape[1]] * len(cells)
    return Sheet(cells, lengths, None, notes, uncalculated=uncalculated[:, first:])


def _largest_sheet(data: bytes) -> tuple[Array, Survey, list[str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_parts(archive)
        # Opening an ods file expands it. An xlsx sheet is expanded only when it is asked for.
        surveys = survey_ods(archive) if "content.xml" in archive.namelist() else None
        book = load_workbook(io.BytesIO(data))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        found = surveys or survey_xlsx(archive, names)
    name = max(names, key=lambda name: found[name].rows * found[name].columns)
    grid = _grid(book.get_sheet_by_name(name, load_merged_cells=False), found[name])
    choice = f"Of {len(names)} sheets, the largest was read: {quoted(name)}."
    return grid, found[name], [choice] * (len(names) > 1)


def _check_parts(archive: zipfile.ZipFile) -> None:
    if len({"xl/workbook.xml", "content.xml"}.intersection(archive.namelist())) != 1:
        raise InputError(f"{NOT_A_TABLE}: it is a zip of something else.")
    if sum(part.file_size for part in archive.infolist()) > limits().zip_bytes:
        megabytes = limits().zip_bytes // MB
        raise InputError(f"The workbook unpacks to more than the limit of {megabytes:,} MB.")


def _grid(sheet: CalamineSheet, survey: Survey) -> Array:
    """Every cell from A1 on, as text."""
    grid = np.full((survey.rows, survey.columns), "", object)
    if sheet.start and sheet.end:
        columns = slice(sheet.start[1], sheet.end[1] + 1)
        for index, row in enumerate(sheet.iter_rows()):
            grid[index, columns] = list(map(_as_text, row))
    return grid


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return sys.intern(value)  # A text that is filled down is held once.
    text = str(value)
    if not isinstance(value, float):
        return text.removesuffix(" 00:00:00")  # A date may come with a time.
    # With exactly three decimals, it could be taken for thousands.
    return text + "0" if text[-4:-3] == "." else text.removesuffix(".0")


def _fill_merged_cells(grid: Array, filled_in_row: Array, survey: Survey) -> None:
    """A merged cell's value belongs to its whole range, as far as the table goes."""
    cells, text_bytes = 0, survey.text_bytes
    for top, left, bottom, right in survey.merged:
        block = grid[top:bottom, left:right]
        check_size(cells := cells + block.size, 1)
        if not (block.size and block[0, 0]):
            continue
        # Alone in its row, it is a title or a footnote.
        rows = filled_in_row[top:bottom] > (np.arange(len(block)) == 0)
        copies = int(rows.sum()) * block.shape[1]
        check_text_size(text_bytes := text_bytes + copies * len(block[0, 0].encode()))
        block[rows] = block[0, 0]
