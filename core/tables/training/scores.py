"""How well a network's answers match the true classes or numbers."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from thetalab.core import metrics
from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.nn import Network, Progress, Training
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.preparing.preprocessing import NumberFeature
from thetalab.core.tables.table import LARGEST_NUMBER


def outcome_of(training: Training, progress: Progress) -> str:
    """The training's, but a cost that ends far above its start has also "diverged"."""
    has_risen = progress.cost > 2 * max(training.history[0].cost, 0.5)
    return "diverged" if has_risen else training.outcome


def _outputs(network: Network, x: Array) -> Generator[Step, None, Array]:
    blocks = []
    for start in range(0, len(x), network.block_size):
        yield Step(start / len(x), "Scoring the rows")
        with np.errstate(all="ignore"):
            blocks.append(network.predict(x[start : start + network.block_size]))
    return np.vstack(blocks, dtype=np.float64)


def predicted_numbers(
    network: Network, x: Array, target: NumberFeature
) -> Generator[Step, None, Array]:
    """In the target's own unit. Runaway thetas still give finite numbers."""
    outputs = np.nan_to_num((yield from _outputs(network, x))[:, 0])
    return target.unscaled(outputs.clip(-LARGEST_NUMBER, LARGEST_NUMBER))


def class_probabilities(network: Network, x: Array) -> Generator[Step, None, Array]:
    """Rows x classes. A single output unit gives the second class's probability."""
    outputs = yield from _outputs(network, x)
    outputs[np.isnan(outputs)] = 1 / max(2, outputs.shape[1])  # Runaway thetas know nothing.
    return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs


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


def amount(value: float) -> str:
    """A number in the target's unit, to four significant digits or its last whole one."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:z.4g}"


def decide(probabilities: Array, positive: int, threshold: float) -> Array:
    if probabilities.shape[1] > 2:
        return probabilities.argmax(axis=1)
    return np.where(probabilities[:, positive] > threshold, positive, 1 - positive)


def percent(share: float) -> str:
    return "undefined" if np.isnan(share) else f"{share:.1%}"


def _share(hits: Array) -> float:
    return float(hits.mean()) if len(hits) else float("nan")
