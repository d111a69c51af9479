"""The file of "Save my work": a table, the choices about it, its runs and its model.

It is a zip that holds the table's own file and a model file, so their readers and limits apply.
Columns go by name, and every setting is spelt out, so that no later default changes its meaning.
"""

import io
import zipfile
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, model_validator

from thetalab.core.errors import InputError
from thetalab.core.files import check_upload_size
from thetalab.core.limits import MB
from thetalab.core.model import Model, load_model, model_bytes
from thetalab.core.nn import Progress
from thetalab.core.nn.training import MOST_REPORTS, Outcome
from thetalab.core.scoring.scores import Scores

from .comparison import Summary
from .preparing.preprocessing import Feature, NumberFeature, Preprocessing, input_names
from .reading.files import read_file
from .reading.wisconsin import wisconsin
from .table import Table
from .training.recipe import Recipe
from .training.run import Run

WORK_VERSION = 1
SUFFIX = ".thetalab"
MOST_PAST_RUNS = 12
_LARGEST_MANIFEST = 8 * MB

Cost = Annotated[FiniteFloat, Field(ge=0)]
Report = tuple[NonNegativeInt, Cost, Cost | None]


class NamedChoices(BaseModel, frozen=True):
    target: str
    task: Annotated[str, Field(pattern="^(classes|number)$")]
    positive: str | None  # None leaves it to our guess.
    left_out: tuple[str, ...]
    group: str | Literal[False] | None  # False splits by row, and None leaves it to our guess.

    @property
    def columns(self) -> set[str]:
        return {self.target, *self.left_out, *([self.group] if self.group else [])}


class SavedRun(BaseModel, frozen=True):
    """What was trained, and how the training went."""

    choices: NamedChoices
    recipe: Recipe
    history: Annotated[tuple[Report, ...], Field(max_length=MOST_REPORTS + 1)] = ()
    outcome: Outcome = "running"

    @model_validator(mode="after")
    def _history_fits(self) -> Self:
        epochs = [epoch for epoch, _, _ in self.history]
        is_classic = self.recipe.split == "classic"
        if (
            epochs != sorted({0, *epochs})[: len(epochs)]
            or max(epochs, default=0) > self.recipe.epochs
            or any((validation is None) != is_classic for _, _, validation in self.history)
            or (self.outcome != "running" and not epochs)
        ):
            raise ValueError("The history does not fit the recipe.")
        return self

    @property
    def untrained(self) -> "SavedRun":
        return SavedRun(choices=self.choices, recipe=self.recipe)

    @property
    def reports(self) -> list[Progress]:
        return [Progress(*report) for report in self.history]


class _ListedRun(SavedRun, frozen=True):
    number: Annotated[int, Field(ge=1, le=10**9)]
    kept: NonNegativeInt  # A place in the history.
    validation: FiniteFloat | Literal["scores"] | None


class _WorkVersion(BaseModel):
    version: Annotated[int, Field(ge=1)]


class _WorkManifest(_WorkVersion):
    table: Annotated[str, Field(min_length=1, max_length=1000)] | None  # None is the bundled data.
    threshold: Annotated[float, Field(ge=0, le=1)]
    current: SavedRun
    test_rows: str
    runs: Annotated[list[_ListedRun], Field(max_length=MOST_PAST_RUNS)]


class TableFile(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True, eq=False)
class SavedWork:
    """`file` is what `table` was read from, or None for the bundled data."""

    table: Table
    file: TableFile | None
    current: SavedRun
    threshold: float
    past_runs: dict[int, tuple[NamedChoices, Summary]]
    model: Model | None = None
    test_rows: str = ""  # The `split_digest` of the run that made the model.

    def resume(self, run: Run) -> bool:
        """Give a fresh run the saved thetas, unless it has other inputs or test rows."""
        if not (model := self.model):
            return False
        ours, theirs, saved = run.network, model.network, Preprocessing.of(model)
        fits = (
            (run.recipe, split_digest(run)) == (self.current.recipe, self.test_rows)
            and (run.dataset.target, run.dataset.classes) == (saved.target, model.classes)
            and _are_alike([*run.features, run.number], [*saved.features, saved.number])
            and (ours.sizes, ours.activations) == (theirs.sizes, theirs.activations)
        )
        if fits:
            run.training.adopt(theirs.thetas, self.current.reports, self.current.outcome)
        return fits


def _are_alike(*both: list[Feature | None]) -> bool:
    """Whether columns are filled, scaled and made into inputs in one way, but for rounding."""
    ours, theirs = (list(filter(None, features)) for features in both)

    def figures(feature: Feature) -> tuple[float, ...]:
        scaling = (feature.centre, feature.scale) if isinstance(feature, NumberFeature) else (0, 1)
        return feature.fill, *scaling

    return input_names(ours) == input_names(theirs) and all(
        np.allclose(figures(one), figures(other), rtol=1e-6, atol=1e-9 * figures(one)[2])
        for one, other in zip(ours, theirs, strict=False)
    )


def split_digest(run: Run) -> str:
    """Of the test rows' numbers in the file."""
    rows = run.dataset.table.row_numbers[run.dataset.rows[run.parts["test"]]]
    return sha256(np.sort(rows).astype("<i8").tobytes()).hexdigest()


def work_bytes(work: SavedWork) -> bytes:
    entries, runs = {}, []
    for number, (choices, summary) in work.past_runs.items():
        validation = summary.validation
        if isinstance(validation, Scores):
            rows = np.column_stack([validation.labels, validation.probabilities])
            entries[f"scores/{number}"] = rows.astype("<f8").tobytes()
        listed = summary._asdict() | {"number": number, "choices": choices}
        listed["kept"] = summary.history.index(summary.kept)
        listed["validation"] = "scores" if isinstance(validation, Scores) else validation
        runs.append(_ListedRun.model_validate(listed))
    manifest = _WorkManifest(
        version=WORK_VERSION,
        table=work.file.name if work.file else None,
        threshold=work.threshold,
        current=work.current,
        test_rows=work.test_rows,
        runs=runs,
    )
    entries["work.json"] = manifest.model_dump_json().encode()
    if work.file:
        entries["table"] = work.file.data
    if work.model:
        entries["model.npz"] = model_bytes(work.model)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return stream.getvalue()


def read_work(data: bytes) -> SavedWork:
    check_upload_size(len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _unpack(archive, len(data))
    except InputError:
        raise
    except Exception as error:  # A damaged zip or manifest can raise almost anything.
        raise InputError("This is not a file from Save my work, or it is damaged.") from error


def _unpack(archive: zipfile.ZipFile, size: int) -> SavedWork:
    if archive.getinfo("work.json").file_size > _LARGEST_MANIFEST:
        raise InputError(f"Its list of runs is over the limit of {_LARGEST_MANIFEST // MB} MB.")
    # So what is kept of a file is never more than the upload limit has counted.
    entries = archive.infolist()
    if sum(e.file_size for e in entries) > size or any(e.compress_type for e in entries):
        raise InputError("This file has been compressed since it was saved. Open the original.")
    text = archive.read("work.json")
    if _WorkVersion.model_validate_json(text).version > WORK_VERSION:
        raise InputError("A newer Theta Lab saved this work. Upgrade to open it.")
    manifest = _WorkManifest.model_validate_json(text)
    file = TableFile(manifest.table, archive.read("table")) if manifest.table else None
    table = read_file(file.data, file.name) if file else wisconsin()
    named = set().union(*(run.choices.columns for run in (manifest.current, *manifest.runs)))
    if unknown := named - set(table.names):
        table.column(min(unknown))  # Its error names the column, and those that there are.
    model = None
    if manifest.current.history:
        model = load_model(archive.read("model.npz"), "table")
        Preprocessing.of(model)
    runs = {run.number: (run.choices, _summary(run, archive)) for run in manifest.runs}
    return SavedWork(
        table, file, manifest.current, manifest.threshold, runs, model, manifest.test_rows
    )


def _summary(run: _ListedRun, archive: zipfile.ZipFile) -> Summary:
    validation: Scores | float | None
    if run.validation == "scores":
        rows = np.frombuffer(archive.read(f"scores/{run.number}"), "<f8").reshape(-1, 3)
        if not (rows.min() >= 0 and rows.max() <= 1):
            raise ValueError("These are not labels and probabilities.")
        validation = Scores(rows[:, 0].astype(int), rows[:, 1:], positive=1)
    else:
        validation = run.validation
    history = tuple(run.reports)
    task = run.choices.task
    return Summary(task, run.recipe, history, run.outcome, history[run.kept], validation)
