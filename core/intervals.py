"""Held-out scores with their 95% intervals.

`groups` has a number for each row. Rows that share one are not independent, so they count for
less, and a single group gives no interval at all. With None, each row stands alone.
"""

import math
from typing import NamedTuple

import numpy as np

from thetalab.core import metrics
from thetalab.core.nn.arrays import Array


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None


def share_estimate(right: Array, groups: Array | None = None) -> Estimate:
    """The share of the rows that are `right`, with Wilson's interval."""
    if not len(right):
        return Estimate(math.nan)
    share = float(right.mean())
    if groups is None:
        return Estimate(share, metrics.wilson_interval(share, len(right)))
    if not np.ptp(groups):
        return Estimate(share)
    return Estimate(share, metrics.wilson_interval(share, metrics.effective_rows(right, groups)))


def auc_estimate(positive: Array, scores: Array, groups: Array | None = None) -> Estimate:
    """Wilson's interval, for as many rows as would give DeLong's variance."""
    area, groups = metrics.auc(positive, scores), _or_rows(groups, scores)
    fewest = min(len(np.unique(groups[side])) for side in (positive, ~positive))
    if fewest < 2:
        return Estimate(area)
    deviations = np.empty(len(scores))
    for side, sign in ((positive, 1), (~positive, -1)):
        others, own = np.sort(sign * scores[~side]), sign * scores[side]
        beaten = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / 2
        deviations[side] = (beaten / len(others) - area) / side.mean()
    margin = metrics.margin_of_mean(deviations, groups)
    rows = area * (1 - area) * (1.96 / margin) ** 2 if margin > 1e-9 else fewest
    return Estimate(area, metrics.wilson_interval(area, rows))


def r2_estimate(true: Array, predicted: Array, groups: Array | None = None) -> Estimate:
    value, groups = metrics.r2(true, predicted), _or_rows(groups, true)
    if math.isnan(value) or not np.ptp(groups):
        return Estimate(value)
    return Estimate(value, metrics.r2_interval(true, predicted, groups))


def error_estimate(residuals: Array, power: int, groups: Array | None = None) -> Estimate:
    """The MAE for a `power` of 1 and the RMSE for 2, by the delta method on its logarithm."""
    errors, groups = np.abs(residuals) ** power, _or_rows(groups, residuals)
    value = float(errors.mean() ** (1 / power))
    if not (value and np.ptp(groups)):
        return Estimate(value)
    factor = math.exp(metrics.margin_of_mean(errors / errors.mean() - 1, groups) / power)
    return Estimate(value, (value / factor, value * factor))


def _or_rows(groups: Array | None, values: Array) -> Array:
    return np.arange(len(values)) if groups is None else groups
