"""How well a network's answers match the true classes or numbers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from thetalab.core import metrics
from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.wording import percent


@dataclass(frozen=True, eq=False)
class Scores:
    """With two classes, a row is called positive when its probability is above `threshold`."""

    labels: Array
    probabilities: Array
    positive: int
    threshold: float = 0.5

    def at(self, threshold: float) -> "Scores":
        if not 0 <= threshold <= 1:
            raise InputError("The threshold is a probability, so it must be from 0 to 1.")
        return replace(self, threshold=threshold)

    @cached_property
    def predicted(self) -> Array:
        return decide(self.probabilities, self.positive, self.threshold)

    @property
    def accuracy(self) -> float:
        return metrics.accuracy(self.labels, self.predicted)

    @property
    def headline(self) -> float:
        """The one figure by which runs are compared."""
        return self.accuracy

    @property
    def error(self) -> float:
        return self.log_loss

    @property
    def confusion(self) -> Array:
        return metrics.confusion_matrix(self.labels, self.predicted, self.probabilities.shape[1])

    @property
    def sensitivity(self) -> float:
        """The share of positive rows that were found."""
        return _share((self.predicted == self.positive)[self.labels == self.positive])

    @property
    def specificity(self) -> float:
        """The share of the other rows that were not called positive."""
        return _share((self.predicted != self.positive)[self.labels != self.positive])

    @property
    def roc(self) -> metrics.Roc:
        return metrics.roc_curve(self.labels == self.positive, self.probabilities[:, self.positive])

    @property
    def auc(self) -> float:
        return metrics.auc(self.labels == self.positive, self.probabilities[:, self.positive])

    @property
    def log_loss(self) -> float:
        return metrics.log_loss(self.labels, self.probabilities)

    @property
    def mistakes(self) -> Array:
        """Positions of the misclassified rows, the most confident first."""
        wrong = np.flatnonzero(self.predicted != self.labels)
        return wrong[np.argsort(self.probabilities[wrong, self.labels[wrong]], kind="stable")]


@dataclass(frozen=True, eq=False)
class NumberScores:
    """For a numeric target, in its own unit."""

    labels: Array
    predicted: Array

    def at(self, threshold: float) -> "NumberScores":
        """A number has no threshold."""
        return self

    @property
    def residuals(self) -> Array:
        return self.labels - self.predicted

    @property
    def rmse(self) -> float:
        return metrics.rmse(self.labels, self.predicted)

    @property
    def mae(self) -> float:
        return metrics.mae(self.labels, self.predicted)

    @property
    def r2(self) -> float:
        return metrics.r2(self.labels, self.predicted)

    @property
    def headline(self) -> float:
        return self.r2

    @property
    def error(self) -> float:
        return self.rmse

    @property
    def mistakes(self) -> Array:
        """Positions of all the rows, the furthest off first."""
        return np.argsort(-np.abs(self.residuals), kind="stable")


AnyScores = Scores | NumberScores
HEADLINES = {"classes": "accuracy", "number": "R²"}


def headline_text(value: float, task: str) -> str:
    """An accuracy or an R², as it is shown everywhere."""
    if task == "classes" or np.isnan(value):
        return percent(value)
    return f"{value:z.3f}" if value > -1000 else f"{value:.3g}"


def decide(probabilities: Array, positive: int, threshold: float) -> Array:
    if probabilities.shape[1] > 2:
        return probabilities.argmax(axis=1)
    return np.where(probabilities[:, positive] > threshold, positive, 1 - positive)


def _share(hits: Array) -> float:
    return float(hits.mean()) if len(hits) else float("nan")
