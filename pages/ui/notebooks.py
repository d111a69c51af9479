"""The buttons that download Jupyter notebooks. Their writer is slow to import, so it waits."""

from collections.abc import Callable

import streamlit as st

MIME_TYPE = "application/x-ipynb+json"


def notebook_button(make: Callable[[], bytes]) -> None:
    """`make` runs on the click, outside any script."""
    st.download_button(
        "Download as notebook",
        make,
        "run.ipynb",
        MIME_TYPE,
        help="Python code that repeats this run, for Jupyter.",
        icon=":material/code:",
        on_click="ignore",
    )


def _exercise() -> bytes:
    from thetalab.core.notebooks.writing import exercise_notebook

    return exercise_notebook()


def exercise_button() -> None:
    st.download_button(
        "Exercise: write backpropagation yourself",
        _exercise,
        "backpropagation.ipynb",
        MIME_TYPE,
        type="tertiary",
        icon=":material/school:",
        on_click="ignore",
    )
