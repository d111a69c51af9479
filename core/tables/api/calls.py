"""The calls that a Python user starts with. Each takes a table in whatever form they have it."""

import io
import os
from dataclasses import replace
from typing import Any, get_type_hints

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.model import Model
from thetalab.core.tables import prediction
from thetalab.core.tables.preparing import dataset as datasets
from thetalab.core.tables.preparing import roles
from thetalab.core.tables.preparing.dataset import CHOICES, Dataset, target_and_task
from thetalab.core.tables.preparing.preprocessing import Preprocessing
from thetalab.core.tables.preparing.target import Target, find_class, guess_positive
from thetalab.core.tables.reading.wisconsin import NAME, wisconsin
from thetalab.core.tables.table import Column, Table
from thetalab.core.tables.training.parts import encode_parts
from thetalab.core.tables.training.recipe import Recipe, suited_recipe
from thetalab.core.tables.training.run import Run
from thetalab.core.wording import listed, quoted

from .arrays import as_column, as_table, frame_table, has_names

FEWEST_TO_SPLIT = 20


def read_table(source: Any, name: str = "") -> Table:
    """From a file or its path or bytes, a DataFrame or an array. "wdbc" is the bundled data."""
    if isinstance(source, io.IOBase):
        content = source.read()
        source = content.encode() if isinstance(content, str) else content
    if not isinstance(source, str | bytes | os.PathLike):
        return as_table(source, name or "table")
    if source == NAME:
        return wisconsin()
    from thetalab.core.tables.reading.files import read_file  # Its parsers are slow to import.

    return read_file(source, name)


def prepare(table: Any, *choices: Any, **named_choices: Any) -> Dataset:
    """The choices are `target`, `positive`, `keep`, `drop`, `task` and `group`."""
    named_choices |= dict(zip(CHOICES, choices, strict=False))
    table, named_choices = _by_name(read_table(table), named_choices)
    return datasets.prepare(table, **named_choices)


def predict(model: Model, table: Any) -> prediction.Predictions:
    """Columns are matched by name. An array's are matched by position."""
    if not isinstance(model, Model):
        raise InputError("Predict with a model, from `run.model()` or `load_model(path)`.")
    names = {feature.name for feature in Preprocessing.of(model).features}
    is_flat = isinstance(table, list | tuple | np.ndarray) and all(map(np.isscalar, table))
    rows = read_table([table] if is_flat and len(names) > 1 else table)
    if not has_names(rows) and not names <= set(rows.names):
        rows = replace(rows, has_header=False)
    return prediction.predict(model, rows)


def train(data: Any, y: Any = None, recipe: Recipe | None = None, **changes: Any) -> Run:
    """Train to the end on a Dataset, on a table, or on the rows `data` with the targets `y`.

    `y` may also be a column's name. `changes` are fields of `Recipe`, such as `layers=(32, 16)`,
    and choices of `prepare`, such as `task="number"`.
    """
    if isinstance(y, Recipe):
        y, recipe = None, y
    if not isinstance(recipe, Recipe | None):
        raise InputError("`recipe` must be a Recipe. Give settings by name, as in layers=(8, 4).")
    choices = {name: changes.pop(name) for name in CHOICES if name in changes}
    if isinstance(data, Dataset):
        if choices or y is not None:
            raise InputError("This dataset has its target and columns. Choose them in `prepare`.")
        dataset = data
    else:
        table = read_table(data)
        if isinstance(y, str):
            choices["target"] = y
        elif y is not None:
            table, choices = _with_targets(table, y, choices)
        table, choices = _by_name(table, choices)
        if len(table) < FEWEST_TO_SPLIT and not isinstance(data, Table | str | bytes | os.PathLike):
            return train_on_all(_small_dataset(table, **choices), recipe, changes)
        dataset = datasets.prepare(table, **choices)
    recipe = _changed(recipe or suited_recipe(len(dataset), dataset.task), changes)
    return finish(Run(dataset, recipe).steps())


def train_on_all(dataset: Dataset, recipe: Recipe | None, changes: dict[str, Any]) -> Run:
    """A run with nothing held out."""
    suited = suited_recipe(len(dataset), dataset.task)
    if len(dataset) < FEWEST_TO_SPLIT:  # The usual penalty would outweigh so few rows.
        suited = replace(suited, l2=0, epochs=500)
    recipe = _changed(recipe or suited, changes)
    if recipe.patience:
        raise InputError("Early stopping needs validation rows, and there are too few to hold out.")
    encoded = finish(encode_parts(dataset, recipe, {"train": np.arange(len(dataset))}))
    return finish(Run(dataset, recipe, encoded).steps())


def joined(table: Table, y: pd.Series, role: str = "target") -> Table:
    """The table with `y` as its last column, under a name that no other has."""
    name = str(y.name)
    while table.find(name):
        name = f"{name} ({role})"
    target = frame_table(y.to_frame(name))
    frame = pd.concat([table.frame, target.frame.set_axis(table.frame.index)], axis=1)
    return replace(table, frame=frame, remarks={**table.remarks, **target.remarks})


def whole_dataset(table: Table, target: Column, task: str, left_out: dict[str, str]) -> Dataset:
    """Every row that has a target, however rare its class."""
    rows = np.flatnonzero(~target.missing)
    classes: tuple[str, ...] = ()
    if task == "number":
        labels = target.numbers()[rows]
    else:
        codes, classes = target.categories
        labels = codes[rows].astype(np.intp)
    if not len(rows) or len(classes) == 1:
        found = "has only one class" if len(rows) else "is empty"
        raise InputError(f"The target {quoted(target.name)} {found}, so there is nothing to learn.")
    features = tuple(c for c in table.columns if c is not target and c.name not in left_out)
    if not features:
        raise InputError("No column is left to learn from.")
    for column in (*features, target):
        if column.remarks.problem:
            raise InputError(column.remarks.problem)
    positive = guess_positive(Target(rows, labels, classes, {})) if classes else 0
    return Dataset(table, target.name, classes, positive, rows, labels, features, left_out)


def _by_name(table: Table, choices: dict[str, Any]) -> tuple[Table, dict[str, Any]]:
    """The choices as names. A `group` with a value for each row becomes a column."""
    choices = dict(choices)
    if choices.get("positive") is not None:
        choices["positive"] = str(choices["positive"])
    if choices.get("target") is not None:
        choices["target"] = _name(table, choices["target"])
    for name in ("keep", "drop"):
        choices[name] = _names(table, choices.get(name))
    group = choices.get("group")
    if group is not None and np.ndim(group):
        if choices.get("target") is None:  # Before the new column can be taken for it.
            choices["target"] = roles.guess_target(table).name
        table = joined(table, as_column(group, len(table), "group"), "group")
        choices["group"] = table.names[-1]
        choices["drop"].append(table.names[-1])
    elif group is not None:
        choices["group"] = _name(table, group)
    return table, choices


def _name(table: Table, given: Any) -> str:
    """A number is a DataFrame's label or an array's index, never a count of columns from 1."""
    if isinstance(given, str):
        return given
    if found := table.find(str(given)) or (table.names[0] == "x0" and table.find(f"x{given}")):
        return found.name
    raise InputError(f"No column is called {given}. The columns are {listed(table.names, 12)}.")


def _names(table: Table, given: Any) -> list[str]:
    several = [] if given is None else [given] if np.isscalar(given) else given
    return [_name(table, each) for each in several]


def _with_targets(table: Table, y: Any, choices: dict[str, Any]) -> tuple[Table, dict[str, Any]]:
    if choices.get("target") is not None:
        raise InputError("Give either y or the target's name, not both.")
    # In an X, the numbers 0, 1, 2, ... are an input, though in a file they would count the rows.
    counting = [
        column.name
        for column in table.columns
        if roles.reason_to_leave_out(column, table) == "row index"
        and not roles.names_rows(column, table)
    ]
    table = joined(table, as_column(y, len(table)))
    keep = [*_names(table, choices.get("keep")), *counting]
    return table, choices | {"target": table.names[-1], "keep": keep}


def _small_dataset(table: Table, **choices: Any) -> Dataset:
    target, task = target_and_task(table, choices.get("target"), choices.get("task"))
    kept = {target, *map(table.column, choices.get("keep", ()))}
    names = [c for c in table.columns if c not in kept and roles.names_rows(c, table)]
    left_out = {column.name: "identifier" for column in names}
    left_out |= {table.column(name).name: "your choice" for name in choices.get("drop", ())}
    dataset = whole_dataset(table, target, task, left_out)
    if choices.get("positive") is None:
        return dataset
    found = Target(dataset.rows, dataset.labels, dataset.classes, {})
    return replace(dataset, positive=find_class(choices["positive"], found))


def _changed(recipe: Recipe, changes: dict[str, Any]) -> Recipe:
    if unknown := sorted(set(changes) - set(vars(recipe))):
        raise InputError(f"A recipe has no {quoted(unknown[0])}. It has {', '.join(vars(recipe))}.")
    # A grid search hands over NumPy's numbers, which a model file cannot hold.
    plain = {name: np.asarray(value).tolist() for name, value in changes.items()}
    if isinstance(plain.get("layers"), int):
        plain["layers"] = (plain["layers"],)
    kinds = get_type_hints(Recipe)
    for name, value in plain.items():
        try:
            plain[name] = TypeAdapter(kinds[name]).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise InputError(f"{name} cannot be {quoted(str(value))}. {reason}.") from None
    return replace(recipe, **plain)
