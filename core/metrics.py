"""Scores for predictions. Labels are class numbers, counted from 0."""

import math
from typing import NamedTuple

import numpy as np

from thetalab.core.nn.arrays import Array


def accuracy(labels: Array, predicted: Array) -> float:
    return float(np.mean(labels == predicted))


def confusion_matrix(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts, with a row for each true class and a column for each predicted class."""
    cells = np.asarray(labels, np.intp) * classes + np.asarray(predicted, np.intp)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


@np.errstate(invalid="ignore")
def precision_recall(confusion: Array) -> tuple[Array, Array]:
    """Both for each class. NaN where a class was never predicted, or never occurs."""
    right = np.diag(confusion)
    return right / confusion.sum(axis=0), right / confusion.sum(axis=1)


class Roc(NamedTuple):
    false_positive_rate: Array
    true_positive_rate: Array
    thresholds: Array


@np.errstate(invalid="ignore")
def roc_curve(positive: Array, scores: Array) -> Roc:
    """The rates when scores at or above each threshold count as positive."""
    thresholds, ranks = np.unique(scores, return_inverse=True)
    positive = np.asarray(positive, bool)

    def rate(members: Array) -> Array:
        passed = np.cumsum(np.bincount(ranks[members], minlength=len(thresholds) + 1)[::-1])
        return passed / passed[-1]

    return Roc(rate(~positive), rate(positive), np.append(np.inf, thresholds[::-1]))


def auc(positive: Array, scores: Array) -> float:
    """The chance that a positive example outscores a negative one. NaN without both kinds."""
    curve = roc_curve(positive, scores)
    return float(np.trapezoid(curve.true_positive_rate, curve.false_positive_rate))


def log_loss(labels: Array, probabilities: Array) -> float:
    """The mean of -log(probability given to the true class), for m x classes probabilities."""
    given = probabilities[np.arange(len(labels)), labels].astype(np.float64)
    return float(-np.log(np.maximum(given, np.finfo(np.float64).eps)).mean())


def rmse(true: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((true - predicted) ** 2)))


def mae(true: Array, predicted: Array) -> float:
    return float(np.mean(np.abs(true - predicted)))


def r2(true: Array, predicted: Array) -> float:
    """The share of the true values' variance that is explained. NaN if they are all equal."""
    return float(1 - np.mean((true - predicted) ** 2) / true.var()) if np.ptp(true) else math.nan
