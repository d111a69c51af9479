"""Makes a Table of what a Python user has at hand: a DataFrame, an array or lists."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.reading.cells import interpret
from thetalab.core.tables.reading.sheet import TEXT, check_size
from thetalab.core.tables.table import LARGEST_NUMBER, Remarks, Table
from thetalab.core.wording import quoted

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def as_table(data: Any, name: str = "table") -> Table:
    """Numbers and categories are taken as they are, and the rest is read like a file's cells.

    Rows are numbered from 0. An index that has a name, or holds dates, becomes a column.
    """
    if isinstance(data, Table):
        return data
    frame = as_frame(data)
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        taken = set(frame.index.names) & set(frame.columns)
        frame = frame.reset_index(drop=bool(taken))
    return frame_table(frame, name)


def frame_table(frame: pd.DataFrame, name: str = "table") -> Table:
    """A table of just the frame's columns."""
    check_size(*frame.shape)
    names = pd.Index([str(column) for column in frame.columns])
    if names.has_duplicates:
        twice = quoted(names[names.duplicated()][0])
        raise InputError(f"Two columns are called {twice}. Rename one.")
    columns = dict(frame.set_axis(names, axis=1).reset_index(drop=True).items())
    values: dict[str, Any] = {n: _floats(c) for n, c in columns.items() if _holds_numbers(c)}
    remarks = {n: _remarks(n, numbers) for n, numbers in values.items()}
    for n in [n for n, c in columns.items() if c.dtype == "category"]:
        values[n] = columns[n].cat.remove_unused_categories().cat.rename_categories(str)
        remarks[n] = Remarks(not_numbers=f"Column {quoted(n)} holds categories, not numbers.")
    if texts := {n: c.astype(str).fillna("") for n, c in columns.items() if n not in values}:
        read, said = interpret(pd.DataFrame(texts).astype(TEXT), ",")
        values, remarks = values | dict(read.items()), remarks | said
    return Table(name, pd.DataFrame({n: values[n] for n in names}, copy=False), remarks)


def as_frame(data: Any) -> pd.DataFrame:
    """Columns without names are called x0, x1, ... A flat list is one column."""
    if hasattr(type(data), "toarray"):
        raise InputError("A sparse matrix is not supported. Pass X.toarray().")
    if isinstance(data, pd.Series):
        data = data.to_frame()
    elif isinstance(data, dict):
        if len({np.size(column) for column in data.values()}) > 1:
            raise InputError("The columns must all have the same length.")
        data = pd.DataFrame(data)
    elif isinstance(data, list) and data and isinstance(data[0], dict):
        data = pd.DataFrame(data)
    elif not isinstance(data, pd.DataFrame):
        if hasattr(data, "columns") and hasattr(data, "to_pandas"):  # Polars and Arrow.
            return as_frame(data.to_pandas())
        data = pd.DataFrame(_rows(data), copy=False)
    if not data.size:
        raise InputError(
            f"The data is empty: {data.shape[1]} feature(s) (shape={data.shape}) while a minimum "
            "of 1 is required, and at least one row."
        )
    if data.columns.equals(pd.RangeIndex(data.shape[1])):
        return data.rename(columns=lambda place: f"x{place}")
    return data


def has_names(table: Table) -> bool:
    return table.names != [f"x{place}" for place in range(len(table.names))]


def as_column(y: Any, rows: int, role: str = "y") -> pd.Series:
    """The targets or the groups, matched with the rows by position."""
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    values = y if isinstance(y, pd.Series) else np.asarray(y, object if type(y) is list else None)
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{role} must have one value for each of the {rows:,} rows, but its shape is "
            f"{values.shape}."
        )
    column = values if isinstance(values, pd.Series) else pd.Series(values.ravel())
    return column.infer_objects().reset_index(drop=True).rename(name if type(name) is str else role)


def _rows(data: Any) -> Array:
    # As objects, the numbers in a list keep their type beside text.
    rows = np.asarray(data, object if isinstance(data, list | tuple) else None)
    if rows.ndim not in (1, 2) or (rows.ndim == 1 and rows.size and np.ndim(rows[0])):
        raise InputError(
            "The data must be a table: rows of equal length, with a value for each column."
        )
    return rows


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {quoted(str(column.name))}.")
    if column.dtype == object:
        return infer_dtype(column) in _NUMBERS
    return column.dtype.kind == "m" or (is_numeric_dtype(column) and not is_bool_dtype(column))


def _floats(column: pd.Series) -> Array:
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    return np.asarray(column.to_numpy(float, na_value=np.nan))


def _remarks(name: str, numbers: Array) -> Remarks:
    huge = np.flatnonzero(np.abs(numbers) > LARGEST_NUMBER)
    if not len(huge):
        return Remarks()
    return Remarks(
        problem=f"Column {quoted(name)} has {numbers[huge[0]]:g} in row {huge[0]}, which is too "
        "large to use. Correct it or make it NaN."
    )
