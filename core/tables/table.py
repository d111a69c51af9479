"""A table in memory: a DataFrame of numbers and categories, and what reading it found out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.wording import listed, quoted

from .text import BOUND, MISSING_TEXT, SECTION, name_key, number_text
from .units import heading_unit, split_unit

LARGEST_NUMBER = 1e30  # Leaves room for sums in float32.
MOST_LEVELS = 100  # Of one text feature, and of the target.
_CODE = re.compile(r"0\d+|.*[^\d\s.,'eE+\-−].*")  # "01" or "2A", but not "1.0".


def has_fractions(numbers: Array) -> bool:
    return bool(np.any(np.floor(numbers) < numbers))


class Remarks(NamedTuple):
    """What the file said about a column, beyond its values."""

    note: str = ""  # How the cells were tidied.
    problem: str = ""  # Why they cannot be trusted as a feature.
    not_numbers: str = ""  # In a text column, the first cell that is not a number.
    written: pd.Series | None = None  # The numbers as spelt, where they may be names, like 007.
    unit: str = ""  # From the cells, or else from a row of units.
    warning: str = ""  # The part of the note that is worth telling unasked.


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table. Its series holds floats or, for text, categories."""

    series: pd.Series
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def name(self) -> str:
        return str(self.series.name)

    @property
    def is_text(self) -> bool:
        return isinstance(self.series.dtype, pd.CategoricalDtype)

    @property
    def unit(self) -> str:
        """From the cells, a row of units or the name. Empty if there is none, and for text."""
        return "" if self.is_text else self.remarks.unit or heading_unit(split_unit(self.name)[1])

    @cached_property
    def levels(self) -> tuple[str, ...] | None:
        return tuple(self.series.cat.categories.tolist()) if self.is_text else None

    @cached_property
    def values(self) -> Array:
        """Numbers, with NaN for a gap; or for text, positions in `levels`, with -1 for a gap."""
        return np.asarray(self.series.cat.codes.astype(int) if self.is_text else self.series)

    @cached_property
    def missing(self) -> Array:
        return self.values < 0 if self.is_text else np.isnan(self.values)

    @cached_property
    def distinct(self) -> int:
        count = len(np.unique(self.values[~self.missing]))
        return len(self.categories[1]) if count == 1 else count  # It may be 1.1 and 1.10.

    @cached_property
    def is_whole(self) -> bool:
        return not self.is_text and not has_fractions(self.values)

    @cached_property
    def categories(self) -> tuple[Array, tuple[str, ...]]:
        """The column as text: each row's position among the levels, and the levels."""
        if self.levels is not None:
            return self.values, self.levels
        keys, written = self.series.factorize(sort=True)[0], self.remarks.written
        if written is not None and not self.is_whole:  # 1.10 comes after 1.1, and is another.
            is_section = written.str.fullmatch(SECTION.pattern) & written.str.endswith("0")
            keys = 2 * keys + is_section.to_numpy(bool)
        found, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
        first_rows = first_rows[found >= 0]
        return codes - int(self.missing.any()), tuple(
            text if _CODE.fullmatch(text) or SECTION.fullmatch(text) else number_text(number)
            for text, number in zip(self.texts(first_rows), self.values[first_rows], strict=True)
        )

    def as_labels(self) -> "Column":
        """For a column known to hold labels, which in a few rows may be just "1st" or "None"."""
        if self.remarks.written is None:
            return self
        labels = self.remarks.written.astype(str).rename(self.name)
        return Column(
            labels.mask(labels.str.lower().isin(MISSING_TEXT - {"na"})).astype("category")
        )

    def numbers(self) -> Array:
        if self.remarks.problem:
            raise InputError(self.remarks.problem)
        if self.levels is None:
            return self.values
        try:  # In a few rows, numbers such as "<2" look like categories.
            numbers = [float(re.sub(BOUND, "", level)) for level in self.levels]
        except ValueError:
            fault = self.remarks.not_numbers or f"Column {quoted(self.name)} should hold numbers."
            raise InputError(fault) from None
        return np.array([*numbers, np.nan])[self.values]

    def texts(self, rows: Array | slice = slice(None)) -> list[str]:
        """The cells for display; a missing one is empty."""
        shown = self.series if self.remarks.written is None else self.remarks.written
        return [
            "" if gap else cell if isinstance(cell, str) else number_text(cell)
            for cell, gap in zip(shown.iloc[rows].tolist(), self.missing[rows], strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame  # Its index is each row's number in the file, as a spreadsheet counts.
    remarks: Mapping[str, Remarks] = field(default_factory=dict)  # By column name.
    has_header: bool = True
    notes: tuple[str, ...] = ()  # What the reader skipped or decided.

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns.tolist())

    @property
    def row_numbers(self) -> Array:
        return np.asarray(self.frame.index)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(
            Column(series, self.remarks.get(name, Remarks())) for name, series in self.frame.items()
        )

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(name_key(column.name), []).append(column)
        return found

    def below_first_row(self) -> "Table":
        """The same table, with its first row taken as the header."""
        names = [column.texts(slice(1))[0] for column in self.columns]
        remarks = {
            name: old if old.written is None else old._replace(written=old.written.iloc[1:])
            for name, old in zip(names, (column.remarks for column in self.columns), strict=True)
        }
        return Table(self.name, self.frame.iloc[1:].set_axis(names, axis=1), remarks)

    def find(self, name: str) -> Column | None:
        """The column of that name, or the one that differs only in case, spaces or `_`."""
        similar = self._by_key.get(name_key(name), [])
        matches = [column for column in similar if column.name == name] or similar
        if len(matches) > 1:
            names = listed([column.name for column in matches])
            raise InputError(f"{quoted(name)} could be any of the columns {names}. Rename them.")
        return matches[0] if matches else None

    def column(self, name: str) -> Column:
        """Like `find`, but it also takes a column's number, and fails if there is no match."""
        column = self.find(name)
        if column is None and name.isdecimal() and 1 <= int(name[:9]) <= len(self.columns):
            column = self.columns[int(name) - 1]
        if column is None:
            raise InputError(
                f"There is no column {quoted(name)}. The columns are {listed(self.names, 12)}."
            )
        return column
