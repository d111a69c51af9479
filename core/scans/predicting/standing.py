"""Where an answer falls among the answers that a model gave to the people it was tested on."""

from typing import NamedTuple

import numpy as np

from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.training.scores import held_out_of, learnt_nothing, main_split


class Cohort(NamedTuple):
    """A model's held-out answers: one for each person or, if people are unknown, each scan."""

    classes: tuple[str, ...]
    split: str
    members: str  # "people" or "scans"
    labels: Array
    probabilities: Array  # members x classes

    def place(self, outputs: list[float]) -> "Standing":
        """By any dementia. With other classes, by the probability of the answer's own class."""
        if self.classes == CLASSES:
            return Standing(self, "any dementia", 1 - self.probabilities[:, 0], sum(outputs[1:]))
        label = outputs.index(max(outputs))
        return Standing(self, self.classes[label], self.probabilities[:, label], outputs[label])


class Standing(NamedTuple):
    cohort: Cohort
    measure: str
    others: Array  # the probability of `measure` for each member of the cohort
    own: float

    @property
    def higher_than(self) -> int:
        return int(np.count_nonzero(self.others < self.own))

    @property
    def by_class(self) -> dict[str, tuple[int, int]]:
        """How many of each class it is higher than, and out of how many."""
        labels, classes = self.cohort.labels, self.cohort.classes
        lower = np.bincount(labels[self.others < self.own], minlength=len(classes)).tolist()
        totals = np.bincount(labels, minlength=len(classes)).tolist()
        return dict(zip(classes, zip(lower, totals, strict=True), strict=True))

    @property
    def headline(self) -> str:
        among = f"{self.higher_than:,} of {len(self.others):,} {self.cohort.members}"
        return f"Scores higher for {self.measure} than {among}"


def cohort_of(model: Model) -> Cohort | None:
    """From the fairest split in the model's record, averaged over slices and repeats."""
    split = main_split(model)
    if split is None or model.preprocessing["raw_outputs"] or learnt_nothing(model):
        return None
    labels, people, repeats = held_out_of(model)[split]
    answers = repeats.mean(axis=0, dtype=np.float64)
    if people is None:
        return Cohort(model.classes, split, "scans", labels, answers)
    votes = [np.bincount(people, labels == label) for label in range(len(model.classes))]
    sums = np.column_stack([np.bincount(people, column) for column in answers.T])
    means = sums / np.bincount(people)[:, None]
    return Cohort(model.classes, split, "people", np.argmax(votes, axis=0), means)
