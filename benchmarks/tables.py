"""Reading, cross-validation, sweeps, prediction and export, on small and large tables."""

import io
import math
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas

from thetalab.core.jobs import finish
from thetalab.core.splits import folds
from thetalab.core.tables import Dataset, comparison, predict, prepare, read_table, train
from thetalab.core.tables.export import export
from thetalab.core.tables.reading.wisconsin import FILE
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
        yield _workbook(10_000)
        million = made_up_table(1_000_000, folder / "million.csv")
        yield from _by_command("1,000,000 x 30", million, folder)


def made_up_table(count: int, path: Path) -> Path:
    """An identifier, 30 measurements, and a class that depends on three of them."""
    random = np.random.default_rng(0)
    x = random.standard_normal((30, count)).round(4)
    ill = x[0] * x[1] + x[2] + 0.3 * random.standard_normal(count) > 0
    columns = {f"x{index}": values for index, values in enumerate(x)}
    table = {"id": np.arange(count), **columns, "class": np.where(ill, "ill", "well")}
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
    batch = loop.batch_size or fitted
    peer = MLPClassifier(
        recipe.layers,
        alpha=loop.l2 * batch,
        batch_size=batch,
        learning_rate_init=recipe.learning_rate,
        max_iter=recipe.epochs,
        n_iter_no_change=recipe.epochs,
        random_state=0,
    )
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
