"""Rows as a grid, and a widget for part of a setting."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from thetalab.core.csv_output import to_csv
from thetalab.core.nn.arrays import Array
from thetalab.core.tables import Column
from thetalab.core.tables.text import name_words
from thetalab.pages.ui.state import ShellState, state_of

MOST_ROWS = 200
MOST_COLUMNS = 60

Value = TypeVar("Value")
NamedCells = tuple[str, Sequence[Any]]


def show_rows(
    columns: Sequence[NamedCells], alt: str, height: Any = "auto", saves: bool = True
) -> None:
    """The grid draws every cell and name as plain text."""
    # Positions stand in for the names, which may repeat.
    cells = {str(place): values for place, (_, values) in enumerate(columns)}
    names = {str(place): name for place, (name, _) in enumerate(columns)}
    with st.container(gap=None, horizontal_alignment="right"):
        st.dataframe(cells, height=height, hide_index=True, column_config=names, alt=alt)
        if saves:
            st.download_button(
                ":small[Save as CSV]",
                partial(_as_csv, list(names.values()), list(cells.values())),
                "-".join(name_words(alt.replace("'", ""))) + ".csv",
                "text/csv",
                type="tertiary",
                icon=":material/download:",
                on_click="ignore",
            )


def _as_csv(names: list[str], columns: list[Sequence[Any]]) -> bytes:
    return to_csv(names, zip(*columns, strict=True)).encode("utf-8-sig")


def cells_of(columns: Sequence[Column], rows: Array) -> list[NamedCells]:
    return [(column.name, column.texts(rows)) for column in columns[:MOST_COLUMNS]]


def fitted(height: float) -> float:
    """A plot's height in rem. Present enlarges the rem, and a view must still fit a projector."""
    return height * (0.8 if state_of(ShellState).presenting else 1)


def following(key: str, value: Value, changed: Callable[[Value], object]) -> dict[str, Any]:
    """Keywords for a widget that shows part of a setting: it follows `value` and reports edits."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: changed(st.session_state[key])}
