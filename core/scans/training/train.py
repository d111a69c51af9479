"""From labelled scans to a model that carries its own held-out predictions."""

import time
from collections.abc import Generator
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part
from thetalab.core.model import Model
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.people.fingerprints import take_fingerprints
from thetalab.core.scans.people.grouping import People
from thetalab.core.scans.preparing.features import FEATURES
from thetalab.core.scans.preparing.preparation import shows_one_shape
from thetalab.core.scans.scan_model import MOST_CLASSES, MOST_SCANS, as_shares
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.splits import folds, split
from thetalab.core.stacks.steps import in_steps

from .methods import METHODS, Fitted, Task
from .scores import MOST_REPEATS, HeldOut

TEST_SHARE = 0.2
FEWEST_SCANS = 8
_MOST_LEFT_OUT = 0.1  # with more, what is left would not stand for the set


@dataclass(frozen=True)
class ScanRecipe:
    """Without `folds`, a fifth is held out, and the model is the one that was scored on it.

    With `folds`, every scan is held out once in each repeat, and the model then trains on all.
    """

    method: str = "calibrated"
    split: str = "person"
    folds: int | None = None
    repeats: int = 1
    seed: int = 0
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"The recipes are {', '.join(METHODS)}.")
        if self.split not in ("person", "slice"):
            raise InputError("The split is by person or by slice.")
        if not 0 <= self.seed <= 10**9:
            raise InputError("The seed must be between 0 and 1,000,000,000.")
        if self.epochs is not None and self.epochs < 1:
            raise InputError("There must be at least 1 epoch.")
        if self.folds is not None and self.folds < 2:
            raise InputError("There must be at least 2 folds.")
        if not 1 <= self.repeats <= (MOST_REPEATS if self.folds else 1):
            raise InputError(f"Repeats need folds, and must be between 1 and {MOST_REPEATS}.")


def train_scans(scans: ScanSet, people: People, recipe: ScanRecipe) -> Generator[Step, None, Model]:
    """`people` comes from `find_people` or `read_people`."""
    check_trainable(scans)
    name = METHODS[recipe.method].features
    if name != "plain" and not (usable := shows_one_shape(scans)).all():
        raise InputError(f"Training cannot use {_unusable(scans, usable)} Leave those out.")
    if recipe.split == "person" and not people.can_split:
        raise InputError(
            f"These scans cannot be split by person. {people.doubt or 'They are all one person.'} "
            "Give a table of files and people, or split by slice."
        )
    features, everyone = FEATURES[name], np.arange(len(scans))
    reading = in_steps("Preparing the inputs", features.of_pictures, features.source(scans))
    x = yield from part(reading, 0, 0.1)
    seed, epochs = recipe.seed, recipe.epochs
    task = Task(x, scans.labels, people.ids, scans.classes, scans.aligned, everyone, seed, epochs)
    groups = people.ids if recipe.split == "person" else None

    if recipe.folds:
        predictions = yield from part(_cross_validate(task, recipe, groups), 0.1, 0.75)
        train = test = everyone
        fitted, seconds = yield from part(fit(recipe.method, task, train), 0.75, 0.9)
    else:
        train, test = split(scans.labels, TEST_SHARE, seed, groups)
        fitted, seconds = yield from part(fit(recipe.method, task, train), 0.1, 0.8)
        predictions = (yield from part(predict(fitted.network, x, test), 0.8, 0.9))[None]

    fingerprints = yield from part(take_fingerprints(scans.aligned, train), 0.9, 1)
    owners = np.unique(people.ids[test], return_inverse=True)[1].astype(np.int32)
    held_out = HeldOut(
        scans.labels[test].astype(np.int8), None if people.doubt else owners, predictions
    )
    kind = "group" if recipe.split == "person" and people.doubt else recipe.split
    sample = features.source(scans)[np.random.default_rng(0).permutation(train)[:256]]
    baseline = features.maps(sample).mean(axis=0, dtype=np.float32)
    options = asdict(recipe)
    record = {
        "plan": {"recipe": options.pop("method"), **options},
        "settings": fitted.choices,
        "seconds": seconds,
        "held_out": {kind: held_out._asdict()},
        "fingerprints": fingerprints._asdict(),
    }
    preprocessing = {"features": name, "raw_outputs": False, "baseline": baseline}
    return Model("scans", fitted.network, scans.classes, preprocessing, record)


def with_one_brain(scans: ScanSet) -> tuple[ScanSet, str]:
    """The scans less a few that show no brain or several, and a note on those, or ""."""
    usable = shows_one_shape(scans)
    if usable.all():
        return scans, ""
    if usable.mean() < 1 - _MOST_LEFT_OUT:
        raise InputError(
            f"This is not a set of single brain slices. It has {_unusable(scans, usable)}"
        )
    return scans.take(usable), f"Left out {_unusable(scans, usable)}"


def _unusable(scans: ScanSet, usable: NDArray[np.bool_]) -> str:
    rows = np.flatnonzero(~usable)
    return (
        f"{len(rows):,} of {len(scans):,} pictures with no brain or with several, "
        f"such as {scans.names[rows[0]]}. {scans.refusals[rows[0]]}"
    )


def check_trainable(scans: ScanSet) -> None:
    if not FEWEST_SCANS <= len(scans) <= MOST_SCANS:
        needs = f"at least {FEWEST_SCANS} scans and at most {MOST_SCANS:,}"
        raise InputError(f"Training takes {needs}; there are {len(scans):,}.")
    if scans.labels.min() < 0:
        raise InputError("Some of these scans have no class. Train on the labelled ones.")
    if len(np.unique(scans.labels)) < 2:
        raise InputError("All these scans are of one class. Training needs at least two.")
    if len(scans.classes) > MOST_CLASSES:
        raise InputError(
            f"These scans are in {len(scans.classes):,} folders. Each folder is a class, "
            f"and the limit is {MOST_CLASSES}."
        )


def fit(method: str, task: Task, rows: Array) -> Generator[Step, None, tuple[Fitted, float]]:
    """Fit on those rows alone. The seconds leave out any time spent waiting between steps."""
    yield Step(0, "Starting")
    started, seconds = time.perf_counter(), 0.0
    work = METHODS[method].fit(task.take(rows))
    try:
        while True:
            step = next(work)
            seconds += time.perf_counter() - started
            yield step
            started = time.perf_counter()
    except StopIteration as end:
        return end.value, seconds + time.perf_counter() - started


def predict(network: Network, x: Array, rows: Array) -> Generator[Step, None, Array]:
    outputs = yield from in_steps("Testing", lambda block: network.predict(x[block]), rows)
    return as_shares(outputs).astype(np.float32)


def _cross_validate(
    task: Task, recipe: ScanRecipe, groups: Array | None
) -> Generator[Step, None, Array]:
    """Repeat r assigns the folds with the seed + r."""
    rounds = [
        (repeat, fold)
        for repeat in range(recipe.repeats)
        for fold in folds(task.labels, recipe.folds or 0, recipe.seed + repeat, groups)
    ]
    predictions = np.empty((recipe.repeats, len(task.x), len(task.classes)), np.float32)
    for done, (repeat, (train, test)) in enumerate(rounds):
        start, middle, stop = (done + np.array([0, 0.8, 1])) / len(rounds)
        fitted, _ = yield from part(fit(recipe.method, task, train), start, middle)
        testing = predict(fitted.network, task.x, test)
        predictions[repeat, test] = yield from part(testing, middle, stop)
    return predictions
