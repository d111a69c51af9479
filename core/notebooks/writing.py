"""Jupyter notebooks that repeat a run through the public API.

Users' text enters only as literals made by `repr` in code cells, never in Markdown or a comment.
"""

import base64
import json
import textwrap
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from thetalab.core.nn import Training
from thetalab.core.pictures.digits import NAME as DIGITS
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.tables import Run
from thetalab.core.tables.reading.wisconsin import NAME, wisconsin

Cell = dict[str, Any]


def exercise_notebook() -> bytes:
    return files(__package__).joinpath("backpropagation.ipynb").read_bytes()


def table_notebook(
    run: Run, choices: Mapping[str, Any], threshold: float = 0.5, content: bytes | None = None
) -> bytes:
    """`choices` are those of `prepare`. `content` is a table's file that the reader does not have.

    An upload is only named, so passing the notebook on does not pass the rows on.
    """
    dataset, table = run.dataset, run.dataset.table
    if table is wisconsin():
        where, reading = "The breast cancer table comes with Theta Lab.", repr(NAME)
    elif content is None:
        where = (
            "Your rows are not in this notebook. Put their file beside it, or give its path. If "
            "you have only your saved work, unzip that: its file `table` is the one."
        )
        reading = repr(table.name)
    else:
        where, reading = "The table is packed into the next cell.", "zlib.decompress(packed)"
    chosen = {**choices, "target": dataset.target, "task": dataset.task}
    if dataset.classes:
        chosen["positive"] = dataset.classes[dataset.positive]
    chosen = {name: value for name, value in chosen.items() if value not in (None, [], ())}
    measure = "r2" if run.number else "accuracy"
    deciding = f", threshold={threshold!r}" if threshold != 0.5 else ""
    return _notebook(
        _introduction(),
        _code("from thetalab import core", "from thetalab.core.tables import Run"),
        _text("## The data", where),
        *([_packed(content)] if content else []),
        _code(f"table = core.read_table({reading})", "table.frame.head()"),
        _text("These are the choices that were made on the page. The rest is guessed, as it was."),
        _code(_call("dataset = core.prepare", chosen, "table"), "dataset.feature_names"),
        _text("## Training", "The seed decides the split, the first thetas and the batches."),
        _code(_call("recipe = core.Recipe", asdict(run.recipe))),
        _code("run = Run(dataset, recipe)", *_loop(run.training), "run"),
        *_scoring(f'"test"{deciding}', measure, run.score("test", threshold).headline),
        _text("## Using the model", "`core.save_model(model, path)` would write it to a file."),
        _code(
            f"model = run.model({deciding[2:]})",
            f"core.predict(model, table).{'predicted' if run.number else 'labels'}[:5]",
        ),
    )


def picture_notebook(run: PictureRun, source: str = DIGITS) -> bytes:
    """`source` names the bundled digits, or a zip or folder of class folders."""
    where, size = "The digits come with Theta Lab.", ""
    if source != DIGITS:
        where = (
            "Your pictures are not in this notebook. Put their zip beside it, or give its path. "
            "They are searched for copies and split afresh, so the score can differ."
        )
        size = f", size={run.pictures.shape.columns}"
    return _notebook(
        _introduction(),
        _code(
            "from thetalab import core",
            "from thetalab.core.pictures.training.recipe import PictureRecipe",
            "from thetalab.core.pictures.training.run import PictureRun",
        ),
        _text("## The pictures", where),
        _code(f"pictures = core.read_pictures({source!r}{size})", "pictures"),
        _text("## Training", "The seed decides the split, the first thetas and the batches."),
        _code(_call("recipe = PictureRecipe", asdict(run.recipe))),
        _code("run = PictureRun(pictures, recipe)", *_loop(run.training), "run"),
        *_scoring('"test"', "accuracy", run.score("test").accuracy),
        _text("## Mistakes", "Each row is a true class, and each column an answer."),
        _code("scores.confusion"),
    )


def _introduction() -> Cell:
    return _text(
        "# A run from Theta Lab",
        f"This notebook repeats a run that was made with Theta Lab {version('thetalab')}. Run it "
        "where Theta Lab is installed. Then change a setting, and run it again.",
    )


def _loop(training: Training) -> list[str]:
    """A run that was paused on the page stops at the same epoch."""
    if training.outcome != "running":
        return ["run.training.run()"]
    epoch = training.history[-1].epoch
    return ["for progress in run.training:", f"    if progress.epoch >= {epoch}:", "        break"]


def _scoring(arguments: str, measure: str, on_page: float) -> list[Cell]:
    return [
        _text(
            "## The score",
            "The network was not trained on the test part. Another processor rounds differently, "
            "which can move the score a little.",
        ),
        _code(
            f"scores = run.score({arguments})",
            f'print(f"Test {measure}: {{scores.{measure}:.4f}}. On the page: {on_page:.4f}.")',
        ),
    ]


def _packed(content: bytes) -> Cell:
    lines = textwrap.wrap(base64.b64encode(zlib.compress(content)).decode(), 96)
    cell = _code(
        "import base64", "import zlib", "", 'packed = base64.b64decode("""', *lines, '""")'
    )
    return cell | {"metadata": {"jupyter": {"source_hidden": True}}}


def _call(start: str, named: Mapping[str, Any], *first: str) -> str:
    arguments = [*first, *(f"{name}={value!r}" for name, value in named.items())]
    return "\n".join([f"{start}(", *(f"    {argument}," for argument in arguments), ")"])


def _text(*paragraphs: str) -> Cell:
    return {"cell_type": "markdown", "source": "\n\n".join(paragraphs)}


def _code(*lines: str) -> Cell:
    return {"cell_type": "code", "source": "\n".join(lines), "outputs": [], "execution_count": None}


def _notebook(*cells: Cell) -> bytes:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [{"id": f"cell-{at}", "metadata": {}, **cell} for at, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1).encode()
