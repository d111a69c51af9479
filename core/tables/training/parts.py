"""A dataset's training, validation and test rows, encoded as a network's inputs."""

from collections.abc import Generator
from typing import Literal, NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.preparing.dataset import Dataset
from thetalab.core.tables.preparing.encoding import encode, fit_feature, fit_numbers
from thetalab.core.tables.preparing.preprocessing import Feature, NumberFeature
from thetalab.core.wording import listed

from .recipe import Recipe

Part = Literal["train", "validation", "test"]
Parts = dict[Part, Array]  # Positions among a dataset's rows.

HELD_OUT = 0.2
_FLOAT32_ROWS = 2000  # From here on, the speed of single precision is worth having.


class EncodedParts(NamedTuple):
    """Runs whose recipes have the same split, seed and scaling can share these."""

    parts: Parts
    features: tuple[Feature, ...]  # Fitted on the training rows alone.
    x: dict[Part, Array]
    number: NumberFeature | None = None  # How a numeric target is scaled, by the same rows.


def split_rows(dataset: Dataset, recipe: Recipe) -> Parts:
    if recipe.split == "random":
        rest, test = dataset.grouping.split(dataset.labels, HELD_OUT, recipe.seed)
        return with_validation(dataset, rest, test, recipe.seed)
    train, test = _first_and_last(dataset)
    unmet = np.setdiff1d(dataset.labels, dataset.labels[train]).tolist()
    if dataset.classes and unmet:
        raise InputError(
            "The classic split trains on the first 80% of the rows, which have no "
            f"{listed([dataset.classes[label] for label in unmet])}. Use the random split."
        )
    return {"train": train, "test": test}


def _first_and_last(dataset: Dataset) -> tuple[Array, Array]:
    """A group goes where its first row does, and blocks go by their time."""
    order = np.arange(len(dataset)) if dataset.grouping.groups is None else dataset.grouping.groups
    if dataset.split_by == "groups":
        _, firsts, owners = np.unique(order, return_index=True, return_inverse=True)
        order = firsts[owners]
    cut = np.sort(order)[int(len(order) * (1 - HELD_OUT))]
    is_early = order < cut if cut > order.min() else order == cut
    return np.flatnonzero(is_early), np.flatnonzero(~is_early)


def with_validation(dataset: Dataset, rest: Array, test: Array, seed: int) -> Parts:
    train, validation = dataset.grouping.split(dataset.labels, HELD_OUT, seed, rest)
    return {"train": train, "validation": validation, "test": test}


def encode_parts(
    dataset: Dataset, recipe: Recipe, parts: Parts | None = None
) -> Generator[Step, None, EncodedParts]:
    """Without `parts`, the rows are split as the recipe says."""
    parts = parts or split_rows(dataset, recipe)
    rows = {part: dataset.rows[positions] for part, positions in parts.items()}
    features = []
    for column in dataset.features:
        features.append(fit_feature(column, rows["train"], recipe.scale))
        yield Step(0, "Measuring the columns")
    dtype = np.float32 if len(dataset) > _FLOAT32_ROWS and recipe.scale else np.float64
    x = {}
    for part in parts:
        x[part] = yield from encode(features, dataset.features, rows[part], dtype)
    number = None
    if not dataset.classes:
        number = fit_numbers(dataset.table.column(dataset.target), rows["train"], scale=True)
    return EncodedParts(parts, tuple(features), x, number)
