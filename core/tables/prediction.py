"""Using a trained table model on new rows."""

from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from thetalab.core.csv_output import to_csv
from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, finish, part
from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.scoring.scores import decide
from thetalab.core.wording import listed, quoted

from .preparing import roles
from .preparing.encoding import encode
from .preparing.preprocessing import Feature, NumberFeature, Preprocessing, TextFeature
from .table import Column, Remarks, Table
from .text import label_key
from .training.answers import class_probabilities, predicted_numbers
from .unit_changes import check_renamed, check_unit

DIVERGED = "This model's training diverged, so its answers are not to be trusted."
_BLOCK_NUMBERS = 2**21
_FAR_SPREADS = 10


@dataclass(frozen=True, eq=False)
class Predictions:
    table: Table
    classes: tuple[str, ...]
    probabilities: Array  # Rows x classes, of which a number has none.
    predicted: Array  # Class numbers, or the target's values.
    identifiers: tuple[Column, ...]  # Columns that say which row is which.
    notes: list[str]
    number: str = ""  # A numeric target's name.

    @cached_property
    def labels(self) -> list[Any]:
        """Class names, or numbers."""
        if not self.classes:
            return list(self.predicted.tolist())
        return [self.classes[label] for label in self.predicted.tolist()]

    def columns(self, rows: slice = slice(None)) -> list[tuple[str, list[Any]]]:
        chances = zip(self.classes, self.probabilities[rows].round(8).T.tolist(), strict=True)
        return [
            ("file row", self.table.row_numbers[rows].tolist()),
            *((column.name, column.texts(rows)) for column in self.identifiers),
            (f"predicted {self.number or 'class'}", self.labels[rows]),
            *((f"probability of {name}", values) for name, values in chances),
        ]

    def records(self) -> list[dict[str, Any]]:
        numbers = self.table.row_numbers.tolist()
        if not self.classes:
            return [{"row": n, "value": v} for n, v in zip(numbers, self.labels, strict=True)]
        chances = pd.DataFrame(self.probabilities, columns=list(self.classes)).to_dict("records")
        return [
            {"row": number, "label": label, "probabilities": by_class}
            for number, label, by_class in zip(numbers, self.labels, chances, strict=True)
        ]

    def csv(self) -> str:
        header, columns = zip(*self.columns(), strict=True)
        return to_csv(header, zip(*columns, strict=True))


def has_diverged(model: Model) -> bool:
    return str(model.record.get("outcome")) == "diverged"


def predict(model: Model, table: Table) -> Predictions:
    """Columns are matched by name. Their order, and any others, make no difference."""
    return finish(predicting(model, table))


def predicting(model: Model, table: Table) -> Generator[Step, None, Predictions]:
    preprocessing = Preprocessing.of(model)
    features, number, network = preprocessing.features, preprocessing.number, model.network
    if not table.has_header and len(table) > 1:
        # Names such as 2023 and 2024 look like a row of data to anyone but the model.
        headed = table.below_first_row()
        table = headed if {feature.name for feature in features} <= set(headed.names) else table
    matched = _matched(preprocessing, table, model.classes)
    columns = [
        column.as_labels() if isinstance(feature, TextFeature) else column
        for feature, column in zip(features, matched, strict=True)
    ]
    unit_notes = [
        note
        for feature, column in zip(features, columns, strict=True)
        if isinstance(feature, NumberFeature) and not column.is_text
        for note in check_unit(feature, column)
    ]
    count = 1 + len(table) * network.sizes[0] // _BLOCK_NUMBERS
    blocks = []
    for index, rows in enumerate(np.array_split(np.arange(len(table)), min(count, len(table)))):
        done = index / count
        x = yield from part(encode(features, columns, rows, network.thetas.dtype), done, done)
        work = predicted_numbers(network, x, number) if number else class_probabilities(network, x)
        blocks.append((yield from part(work, done, done)))
    if number:
        probabilities, predicted = np.empty((len(table), 0)), np.concatenate(blocks)
    else:
        probabilities = np.vstack(blocks)
        predicted = decide(probabilities, preprocessing.positive, preprocessing.threshold)
    used = set(matched)
    identifiers = tuple(
        column
        for column in table.columns
        if column not in used and column.distinct > 0 and roles.names_rows(column, table)
    )
    notes = [
        *[DIVERGED] * has_diverged(model),
        *_threshold_notes(preprocessing, model.classes),
        *unit_notes,
        *table.notes,
        *(n for f, c in zip(features, columns, strict=True) for n in _notes(f, c)),
    ]
    name = number.name if number else ""
    return Predictions(table, model.classes, probabilities, predicted, identifiers, notes, name)


def predict_case(model: Model, case: Mapping[str, float | str]) -> Array:
    """Each class's probability, or the one number. A feature that is not given is missing."""
    features = Preprocessing.of(model).features
    kinds = {f.name: "category" if isinstance(f, TextFeature) else float for f in features}
    units = {f.name: Remarks(unit=f.unit or "") for f in features if isinstance(f, NumberFeature)}
    table = Table("case", pd.DataFrame([case], columns=list(kinds)).astype(kinds), units)
    result = predict(model, table)
    return result.probabilities[0] if model.classes else result.predicted


def _matched(preprocessing: Preprocessing, table: Table, classes: tuple[str, ...]) -> list[Column]:
    names = [feature.name for feature in preprocessing.features]
    if not table.has_header:
        return _placed(preprocessing, table, classes)
    found = [table.find(name) for name in names]
    if absent := [name for name, column in zip(names, found, strict=True) if column is None]:
        check_renamed(absent[0], table)
        raise InputError(f"The file lacks columns that the model needs: {listed(absent)}.")
    columns = [column for column in found if column is not None]
    known, uses = set(preprocessing.columns), Counter(columns)
    # The reader renames the second of two columns with one name.
    twins = {name.rpartition(" (column ")[0] for name in table.names if name not in known}
    for name, column in zip(names, columns, strict=True):
        if column.name in twins or uses[column] > 1:
            raise InputError(f"It is not clear which column is {quoted(name)}. Rename the others.")
    return columns


def _placed(preprocessing: Preprocessing, table: Table, classes: tuple[str, ...]) -> list[Column]:
    """Without names, the number of columns has to show which they are."""
    names = [feature.name for feature in preprocessing.features]
    layouts = [names, list(preprocessing.columns)]
    if classes and not any(label_key(name).lstrip("-")[:1].isdigit() for name in classes):
        # If the target were still there in another's place, its words would be noticed.
        layouts.append([name for name in preprocessing.columns if name != preprocessing.target])
    for layout in layouts:
        if len(layout) == len(table.columns):
            by_name = dict(zip(layout, table.columns, strict=True))
            return [by_name[name] for name in names]
    raise InputError(
        f"The file has no header and {len(table.columns)} columns. Add a header, or give the "
        f"model's {len(names)} features in order, or all {len(preprocessing.columns)} columns "
        "of the training file."
    )


def _threshold_notes(preprocessing: Preprocessing, classes: tuple[str, ...]) -> list[str]:
    if len(classes) != 2 or preprocessing.threshold == 0.5:
        return []
    positive = quoted(classes[preprocessing.positive])
    return [f"This model says {positive} above a probability of {preprocessing.threshold:g}."]


def _notes(feature: Feature, column: Column) -> list[str]:
    notes = []
    if gaps := np.count_nonzero(column.missing):
        notes.append(f"Missing values filled in {quoted(feature.name)}: {gaps:,}.")
    if isinstance(feature, TextFeature):
        codes, levels = column.categories
        places = feature.positions(levels)
        unknown = [level for level, place in zip(levels, places, strict=False) if place < 0]
        if rows := np.count_nonzero(places[codes] < 0):
            notes.append(
                f"The model has not met {listed(unknown)} in {quoted(feature.name)}, "
                f"so it ignored that column in {rows:,} of the rows."
            )
    elif feature.is_scaled:
        far = np.abs(column.values - feature.centre) > _FAR_SPREADS * feature.scale
        if np.count_nonzero(far) > (len(far) - gaps) / 2:
            notes.append(
                f"The numbers in {quoted(feature.name)} are far from the training rows', whose "
                f"mean is {feature.centre:.4g}. Check that they have the same unit."
            )
    return notes
