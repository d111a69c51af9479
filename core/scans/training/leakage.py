"""The leakage lesson: one network, scored under a random split and under a split by person."""

from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part
from thetalab.core.metrics import confusion_matrix
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.people.fingerprints import details, mean_detail
from thetalab.core.scans.people.grouping import People, commonest_labels
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.splits import Split, split
from thetalab.core.stacks.steps import in_steps

from .methods import Task
from .train import TEST_SHARE, check_trainable, fit, predict

EXAMPLES = 12


class Neighbour(NamedTuple):
    """A test slice and the training slice most like it, as rows of the scans."""

    test: int
    train: int
    correlation: float


class SplitResult(NamedTuple):
    confusion: Array
    neighbours: list[Neighbour]

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())


class Leakage(NamedTuple):
    by_slice: SplitResult
    by_person: SplitResult | None = None  # None if the groups cannot be split at all


def shuffle_labels(labels: Array, people: People, seed: int) -> Array:
    """Shuffle the labels among the people, so that they say nothing about any brain."""
    random = np.random.default_rng([seed, 1])  # A stream apart from the split's.
    if not people.can_split:
        return random.permutation(labels)
    return random.permutation(commonest_labels(people.ids, labels))[people.ids]


def leakage_lesson(
    scans: ScanSet, people: People, random_labels: bool = False, seed: int = 0
) -> Generator[Step, None, Leakage]:
    """Train the classic network twice, on plain pixels, so that any kind of slice will do."""
    check_trainable(scans)
    labels = shuffle_labels(scans.labels, people, seed) if random_labels else scans.labels
    x, everyone = scans.plain.reshape(len(scans), -1), np.arange(len(scans))
    task = Task(x, labels, people.ids, scans.classes, scans.plain, everyone, seed)
    splits = [split(labels, TEST_SHARE, seed)]
    if people.can_split:
        with suppress(InputError):  # With one person in each class, nobody can be held out.
            splits.append(split(labels, TEST_SHARE, seed, people.ids))
    # The same test slices on both sides show best how much the split alone changes.
    in_both = np.intersect1d(splits[0].test, splits[-1].test)
    results = []
    for number, rows in enumerate(splits):
        choices = in_both if len(in_both) else rows.test
        examples = np.random.default_rng(seed).permutation(choices)[:EXAMPLES]
        work = _train_and_test(task, rows, examples)
        results.append((yield from part(work, number / len(splits), (number + 1) / len(splits))))
    return Leakage(*results)


def _train_and_test(task: Task, rows: Split, examples: Array) -> Generator[Step, None, SplitResult]:
    fitted, _ = yield from part(fit("classic", task, rows.train), 0, 0.7)
    outputs = yield from part(predict(fitted.network, task.x, rows.test), 0.7, 0.8)
    confusion = confusion_matrix(task.labels[rows.test], outputs.argmax(axis=1), len(task.classes))
    mean = yield from part(mean_detail(task.pictures), 0.8, 0.8)
    shown, text = details(task.pictures[examples], mean).T, "Finding the nearest training slices"
    comparing = in_steps(
        text, lambda block: details(task.pictures[block], mean) @ shown, rows.train
    )
    likeness = yield from part(comparing, 0.8, 1)
    found = examples, rows.train[likeness.argmax(axis=0)], likeness.max(axis=0)
    neighbours = [Neighbour(int(a), int(b), float(c)) for a, b, c in zip(*found, strict=True)]
    return SplitResult(confusion, neighbours)
