"""Learning from tables: read one, prepare it, train, compare, predict and export."""

import os

from .dataset import Dataset, prepare
from .prediction import Predictions, predict, predict_case
from .recipe import Recipe
from .run import Run, train
from .table import Column, Table
from .wisconsin import NAME, wisconsin

__all__ = [
    "Column",
    "Dataset",
    "Predictions",
    "Recipe",
    "Run",
    "Table",
    "predict",
    "predict_case",
    "prepare",
    "read_table",
    "train",
]


def read_table(source: str | os.PathLike[str] | bytes, name: str = "") -> Table:
    """A CSV, TSV or xlsx file, from its path or its bytes. "wdbc" is the bundled data."""
    if source == NAME:
        return wisconsin()
    from .reading import read_file  # Its parsers are slow to import.

    return read_file(source, name)
