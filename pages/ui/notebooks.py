"""The buttons that download Jupyter notebooks."""

from collections.abc import Callable

import streamlit as st

from thetalab.core.notebooks.writing import MIME_TYPE, exercise_notebook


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


def exercise_button() -> None:
    st.download_button(
        "Exercise: write backpropagation yourself",
        exercise_notebook,
        "backpropagation.ipynb",
        MIME_TYPE,
        type="tertiary",
        icon=":material/school:",
        on_click="ignore",
    )
