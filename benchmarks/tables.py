"""Reading, cross-validation, sweeps, prediction and export, on small and large tables."""

import io
import json
import math
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from harness import THETALAB

from thetalab.core.jobs import finish
from thetalab.core.nn import TrainingRecipe
from thetalab.core.splits import folds
from thetalab.core.tables import (
    Dataset,
    Recipe,
    Run,
    comparison,
    predict,
    prepare,
    read_table,
    train,
)
from thetalab.core.tables.export import export
from thetalab.core.tables.reading.wisconsin import FILE
from thetalab.core.tables.training.parts import encode_parts, split_rows
from thetalab.core.tables.training.recipe import suited_recipe

from .measure import US, Row, compared, duration, race, run_command, timed

MOST_MEGABYTES = 3 * 1024


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = made_up_table(100_000, folder / "large.csv")
        for size, path in (("569 x 30", FILE), ("100,000 x 30", large)):
            yield from _in_python(size, path)
            yield from _by_command(size, path, folder)
        for count in (500, 100_000):
            yield _file_to_scores(count, folder)
        yield _workbook(10_000)
        million = made_up_table(1_000_000, folder / "million.csv")
        yield from _by_command("1,000,000 x 30", million, folder)


def made_up_table(count: int, path: Path, task: str = "classes") -> Path:
    """An identifier, 30 measurements, and a class or number that depends on three of them."""
    random = np.random.default_rng(0)
    x = random.standard_normal((30, count)).round(4)
    y = x[0] * x[1] + x[2] + 0.3 * random.standard_normal(count)
    columns = {f"x{index}": values for index, values in enumerate(x)}
    target = np.where(y > 0, "ill", "well") if task == "classes" else y.round(4)
    table = {"id": np.arange(count), **columns, "target": target}
    pandas.DataFrame(table).to_csv(path, index=False)
    return path


def _in_python(size: str, path: Path) -> Iterator[Row]:
    seconds, read = race(
        {
            US: lambda: read_table(path),
            "pandas": lambda: pandas.read_csv(path),
            "pandas with Arrow": lambda: pandas.read_csv(path, engine="pyarrow"),
        }
    )
    table = read[US]
    assert np.allclose(table.frame.iloc[:, 2], read["pandas"].iloc[:, 2])
    yield compared(f"Read a {size} CSV", seconds, {})

    dataset, recipe = prepare(table), suited_recipe(len(table))
    yield _cross_validation(size, dataset)
    recipes = comparison.learning_rate_sweep(recipe)
    yield timed(
        f"Sweep 6 learning rates, {size}", lambda: finish(comparison.sweep(dataset, recipes)), 1
    )
    run = train(dataset)
    yield timed(
        f"Permutation importance, {size}", lambda: finish(comparison.permutation_importance(run))
    )
    model = run.model()
    yield timed(f"Predict {size} and write the CSV", lambda: predict(model, table).csv())
    model = train(dataset, layers=(16,) if path == FILE else (512, 512), epochs=1).model()
    for suffix in (".npz", ".py", ".onnx"):
        work = f"Export {len(model.network.thetas):,} thetas as {suffix}"
        yield timed(work, lambda suffix=suffix: export(model, suffix))


def _cross_validation(size: str, dataset: Dataset) -> Row:
    from sklearn.model_selection import cross_val_score
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    recipe, fitted = suited_recipe(len(dataset)), math.ceil(len(dataset) * 4 / 5)
    loop = recipe.for_training(fitted, dataset.inputs)
    peer = MLPClassifier(**_mlp_settings(recipe, loop, fitted))
    dtype = train(dataset, epochs=1).network.thetas.dtype
    x = dataset.table.frame[dataset.feature_names].to_numpy(dtype)
    same = folds(dataset.labels, 5, recipe.seed)
    pipeline = make_pipeline(StandardScaler(), peer)
    with warnings.catch_warnings(action="ignore"):  # It warns on reaching the last epoch.
        seconds, scores = race(
            {
                US: lambda: finish(comparison.cross_validation(dataset, recipe)).accuracy,
                "scikit-learn": lambda: cross_val_score(
                    pipeline, x, dataset.labels, cv=same
                ).mean(),
            },
            repeats=3 if len(dataset) < 10_000 else 1,
        )
    assert abs(scores[US] - scores["scikit-learn"]) < 0.02, scores
    return compared(f"5-fold cross-validation, {size}", seconds, {"scikit-learn": 2})


def _file_to_scores(count: int, folder: Path) -> Row:
    """Two whole processes. Each fits five folds, one held-out split and a linear regression."""
    path, plan = made_up_table(count, folder / "number.csv", "number"), folder / "plan.json"
    _write_plan(prepare(read_table(path), task="number"), plan)
    peer = "pandas and scikit-learn"
    commands = {
        US: [*THETALAB, "train-table", path, "--task", "number", "--folds", "5", "--json"],
        peer: [sys.executable, Path(__file__).with_name("regression_script.py"), path, plan],
    }
    seconds, printed = race(
        {
            name: partial(subprocess.run, command, check=True, capture_output=True)
            for name, command in commands.items()
        },
        repeats=3 if count < 10_000 else 1,
    )
    ours, theirs = (json.loads(printed[name].stdout) for name in commands)
    assert abs(ours["cv_r2"] - theirs["cv_r2"]) < 0.03, (ours["cv_r2"], theirs)
    assert abs(ours["baselines"]["linear"]["r2"] - theirs["linear_r2"]) < 0.001, theirs
    work = f"Regression and cross-validation, file to scores, {count:,} x 30"
    return compared(work, seconds, {peer: 3})


def _write_plan(dataset: Dataset, path: Path) -> None:
    """The rows and settings of our command's six networks, for `regression_script.py`."""
    recipe = suited_recipe(len(dataset), "number")
    splits = [fold._asdict() for fold in dataset.grouping.folds(dataset.labels, 5, recipe.seed)]
    networks, used = [], {}
    for index, parts in enumerate([*splits, split_rows(dataset, recipe)]):
        run = Run(dataset, recipe, finish(encode_parts(dataset, recipe, parts)))
        networks.append(_mlp_settings(recipe, run.training.recipe, len(parts["train"])))
        used |= {f"{part} {index}": positions for part, positions in parts.items()}
    path.write_text(json.dumps({"dtype": run.network.thetas.dtype.name, "networks": networks}))
    np.savez(path.with_suffix(".npz"), **used)


def _mlp_settings(recipe: Recipe, loop: TrainingRecipe, rows: int) -> dict[str, Any]:
    """The same training in scikit-learn's words. Its penalty is for a batch."""
    batch = loop.batch_size or rows
    return {
        "hidden_layer_sizes": recipe.layers,
        "activation": recipe.activation,
        "alpha": loop.l2 * batch,
        "batch_size": batch,
        "shuffle": batch < rows,
        "learning_rate_init": loop.learning_rate,
        "max_iter": loop.epochs,
        "n_iter_no_change": loop.epochs,
        "random_state": 0,
    }


def _workbook(count: int) -> Row:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append([f"x{index}" for index in range(30)])
    for values in np.random.default_rng(0).standard_normal((count, 30)).round(4).tolist():
        sheet.append(values)
    book.save(file := io.BytesIO())
    seconds, _ = race(
        {
            US: lambda: read_table(file.getvalue()),
            "pandas": lambda: pandas.read_excel(file),
            "pandas with calamine": lambda: pandas.read_excel(file, engine="calamine"),
        }
    )
    return compared(f"Read a {count:,} x 30 xlsx", seconds, {})


def _by_command(size: str, path: Path, folder: Path) -> Iterator[Row]:
    model = folder / "model.npz"
    for arguments in (
        ["train-table", path, "--out", model],
        ["predict-table", model, path, "--out", folder / "predictions.csv"],
    ):
        _, seconds, megabytes = run_command(*arguments)
        work = f"`thetalab {arguments[0]}`, {size}"
        yield Row(
            work,
            duration(seconds),
            "",
            "under 3 GB",
            megabytes < MOST_MEGABYTES,
            f"{megabytes:,.0f} MB",
        )
