"""Comparing recipes without touching the test rows: sweeps and cross-validation."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from thetalab.core import metrics
from thetalab.core.jobs import Step, part
from thetalab.core.nn import Progress
from thetalab.core.nn.arrays import Array
from thetalab.core.scoring import intervals
from thetalab.core.scoring.scores import AnyScores, NumberScores, Scores

from .preparing.dataset import Dataset
from .preparing.encoding import input_spans
from .training.parts import Parts, encode_parts, split_rows, with_validation
from .training.recipe import Recipe
from .training.run import Run

SWEPT_RATES = (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0)
SWEPT_DEPTHS = (0, 1, 2, 3, 4, 6)
_STRETCHES = 20  # Of time, which an interval takes as independent of each other.


class Summary(NamedTuple):
    """What is worth keeping of a run. It holds no data, no thetas and no test score."""

    task: str
    recipe: Recipe
    history: tuple[Progress, ...]
    outcome: str
    kept: Progress
    validation: Scores | float | None  # The headline or, where a threshold can move it, the scores.

    def headline(self, positive: int, threshold: float) -> float | None:
        """The validation accuracy or R²."""
        if isinstance(self.validation, Scores):
            return replace(self.validation, positive=positive, threshold=threshold).accuracy
        return self.validation


def summarise(run: Run, scores: AnyScores | None) -> Summary:
    validation: Scores | float | None = scores.headline if scores else None
    if isinstance(scores, Scores) and len(run.dataset.classes) == 2:
        validation = scores
    history, kept = tuple(run.training.history), run.training.kept
    return Summary(run.dataset.task, run.recipe, history, run.outcome, kept, validation)


def learning_rate_sweep(recipe: Recipe) -> list[Recipe]:
    return [replace(recipe, learning_rate=rate) for rate in SWEPT_RATES]


def depth_sweep(recipe: Recipe) -> list[Recipe]:
    units = recipe.layers[:1] or Recipe.layers
    return [replace(recipe, layers=units * depth) for depth in SWEPT_DEPTHS]


def sweep(dataset: Dataset, recipes: Sequence[Recipe]) -> Generator[Step, None, list[Summary]]:
    """Always on the random split, since the classic one has no validation rows."""
    summaries = []
    for index, recipe in enumerate(replace(recipe, split="random") for recipe in recipes):
        start, stop = index / len(recipes), (index + 1) / len(recipes)
        encoded = yield from part(encode_parts(dataset, recipe), start, start)
        run = yield from part(Run(dataset, recipe, encoded).steps(), start, stop)
        scores = yield from part(run.scoring("validation"), stop, stop)
        summaries.append(summarise(run, scores))
    return summaries


@dataclass(frozen=True, eq=False)
class CrossValidation:
    folds: tuple[AnyScores, ...]
    groups: Array | None = None  # Of the folds' rows, in the same order.
    diverged: int = 0  # In so many folds.
    in_blocks: bool = False

    @property
    def warning(self) -> str:
        if not self.diverged:
            return ""
        return (
            f"Training diverged in {self.diverged} of {len(self.folds)} folds, so the "
            "cross-validated score is that of a broken network. Try a lower learning rate."
        )

    def at(self, threshold: float) -> "CrossValidation":
        return replace(self, folds=tuple(fold.at(threshold) for fold in self.folds))

    @cached_property
    def labels(self) -> Array:
        return np.concatenate([fold.labels for fold in self.folds])

    @cached_property
    def predicted(self) -> Array:
        return np.concatenate([fold.predicted for fold in self.folds])

    @property
    def rows(self) -> int:
        return len(self.labels)

    @property
    def accuracy(self) -> float:
        """The folds' mean. Folds of whole groups can differ in size, so there each row counts."""
        if self.groups is None:
            return float(np.mean([fold.headline for fold in self.folds]))
        return metrics.accuracy(self.labels, self.predicted)

    @property
    def r2(self) -> float:
        """Over all held-out rows together, since a small fold's own variance is erratic."""
        return metrics.r2(*self._to_explain)

    @property
    def _to_explain(self) -> tuple[Array, Array]:
        """The true and predicted numbers, which in blocks count from each block's own mean.

        Otherwise, knowing only the level of a drifting series would score well.
        """
        if not self.in_blocks:
            return self.labels, self.predicted
        levels = np.concatenate([np.full(len(f.labels), f.labels.mean()) for f in self.folds])
        return self.labels - levels, self.predicted - levels

    @property
    def rmse(self) -> float:
        return metrics.rmse(self.labels, self.predicted)

    @property
    def headline(self) -> float:
        return self.r2 if isinstance(self.folds[0], NumberScores) else self.accuracy

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The headline's 95% interval, in which rows of one group are not independent.

        The folds' own spread is no guide: they share most of their training rows, and often
        agree exactly.
        """
        if isinstance(self.folds[0], NumberScores):
            groups = np.arange(self.rows) if self.groups is None else self.groups
            return intervals.r2_interval(*self._to_explain, groups)
        rows: float = self.rows
        if self.groups is not None:
            rows = intervals.effective_rows(self.labels == self.predicted, self.groups)
        return intervals.wilson_interval(self.accuracy, rows)


def cross_validation(
    dataset: Dataset, recipe: Recipe, count: int = 5, rows: Array | None = None
) -> Generator[Step, None, CrossValidation]:
    """Each fold fits its own preprocessing and network. `rows` are all of them unless given."""
    rows = np.arange(len(dataset)) if rows is None else rows
    groups = None if dataset.grouping.groups is None else dataset.grouping.groups[rows]
    splits = replace(dataset.grouping, groups=groups).folds(
        dataset.labels[rows], count, recipe.seed
    )
    scores, diverged = [], 0
    for index, (rest, held_out) in enumerate(splits):
        parts: Parts = {"train": rows[rest], "test": rows[held_out]}
        if recipe.patience:
            parts = with_validation(dataset, rows[rest], rows[held_out], recipe.seed)
        start, stop = index / count, (index + 1) / count
        encoded = yield from part(encode_parts(dataset, recipe, parts), start, start)
        run = Run(dataset, recipe, encoded)
        for step in run.steps():
            yield Step(start + step.fraction / count, f"Fold {index + 1} of {count}")
        scores.append((yield from part(run.scoring("test"), stop, stop)))
        diverged += run.outcome == "diverged"
    if groups is not None:
        groups = groups[np.concatenate([split.test for split in splits])]
        if dataset.split_by == "blocks":
            groups = stretches(groups)
    return CrossValidation(tuple(scores), groups, diverged, dataset.split_by == "blocks")


def stretches(times: Array) -> Array:
    """The stretch of time that each row falls in."""
    moments, order = np.unique(times, return_inverse=True)
    return order * _STRETCHES // len(moments)


def baseline_recipe(dataset: Dataset, recipe: Recipe) -> Recipe:
    """Least squares, or logistic regression with λ = 1, on scaled inputs and run to convergence.

    It takes only the recipe's split and class weights, so that a bad choice cannot hobble it.
    """
    return Recipe(
        layers=(),
        optimiser="lbfgs",
        epochs=1000,
        l2=1 if dataset.classes else 0,
        balance=recipe.balance,
        split=recipe.split,
        seed=recipe.seed,
    )


def simple_rivals(run: Run) -> Generator[Step, None, dict[str, NumberScores]]:
    """For a number: the test scores of two simple models, fitted on the run's training rows."""
    dataset, encoded = run.dataset, run.encoded
    recipe = baseline_recipe(dataset, run.recipe)
    if not run.recipe.scale:
        encoded = yield from part(encode_parts(dataset, recipe, run.parts), 0, 0)
    linear = Run(dataset, recipe, encoded)
    for step in linear.steps():
        yield Step(step.fraction, "Fitting a linear regression")
    scores = yield from part(linear.scoring("test"), 1, 1)
    mean = np.full(len(scores.labels), dataset.labels[run.parts["train"]].mean())
    answers = {"Linear regression": scores.predicted, "Always the mean": mean}
    return {name: NumberScores(scores.labels, each) for name, each in answers.items()}


def against_baseline(
    dataset: Dataset, recipe: Recipe, count: int = 5
) -> Generator[Step, None, tuple[CrossValidation, CrossValidation]]:
    """The recipe and the baseline on the same folds, which leave out the recipe's test rows."""
    rows = _untested_rows(dataset, recipe)
    plain = baseline_recipe(dataset, recipe)
    ours = yield from part(cross_validation(dataset, recipe, count, rows), 0, 0.7)
    theirs = yield from part(cross_validation(dataset, plain, count, rows), 0.7, 1)
    return ours, theirs


def folds_by_row(
    dataset: Dataset, recipe: Recipe, count: int = 5
) -> Generator[Step, None, CrossValidation]:
    """On the same rows as `against_baseline`, but in folds that ignore their groups."""
    return cross_validation(dataset.by_rows(), recipe, count, _untested_rows(dataset, recipe))


def _untested_rows(dataset: Dataset, recipe: Recipe) -> Array:
    return np.setdiff1d(np.arange(len(dataset)), split_rows(dataset, recipe)["test"])


def permutation_importance(run: Run) -> Generator[Step, None, dict[str, float]]:
    """The rise in validation cost, or RMSE, when each column is shuffled, the largest first."""
    most = int(np.clip(2**20 // run.network.sizes[0], 100, 5000))
    x, labels = run.sample(run.tuning_part, most)
    random = np.random.default_rng(run.recipe.seed)
    repeats = int(np.clip(min(most, 2000) // len(x), 1, 20))
    x, labels = np.tile(x, (repeats, 1)), np.tile(labels, repeats)
    before = (yield from part(run.scoring_rows(x, labels), 0, 0)).error
    rises: dict[str, float] = {}
    for feature, span in zip(run.features, input_spans(run.features), strict=True):
        original = x[:, span].copy()
        x[:, span] = original[random.permutation(len(x))]
        done = len(rises) / len(run.features)
        shuffled = yield from part(run.scoring_rows(x, labels), done, done)
        rises[feature.name] = shuffled.error - before
        x[:, span] = original
    return dict(sorted(rises.items(), key=lambda item: -item[1]))
