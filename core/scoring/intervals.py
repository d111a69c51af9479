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
        return Estimate(share, wilson_interval(share, len(right)))
    if not np.ptp(groups):
        return Estimate(share)
    return Estimate(share, wilson_interval(share, effective_rows(right, groups)))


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
    margin = _margin_of_mean(deviations, groups)
    rows = area * (1 - area) * (1.96 / margin) ** 2 if margin > 1e-9 else fewest
    return Estimate(area, wilson_interval(area, rows))


def r2_estimate(true: Array, predicted: Array, groups: Array | None = None) -> Estimate:
    value, groups = metrics.r2(true, predicted), _or_rows(groups, true)
    if math.isnan(value) or not np.ptp(groups):
        return Estimate(value)
    return Estimate(value, r2_interval(true, predicted, groups))


def error_estimate(residuals: Array, power: int, groups: Array | None = None) -> Estimate:
    """The MAE for a `power` of 1 and the RMSE for 2, by the delta method on its logarithm."""
    errors, groups = np.abs(residuals) ** power, _or_rows(groups, residuals)
    value = float(errors.mean() ** (1 / power))
    if not (value and np.ptp(groups)):
        return Estimate(value)
    factor = math.exp(_margin_of_mean(errors / errors.mean() - 1, groups) / power)
    return Estimate(value, (value / factor, value * factor))


def _or_rows(groups: Array | None, values: Array) -> Array:
    return np.arange(len(values)) if groups is None else groups


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """The 95% interval for a share that was measured on so many independent rows."""
    p, n, z = share, rows, 1.96
    centre = (n * p + z**2 / 2) / (n + z**2)
    margin = z * math.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def effective_rows(right: Array, groups: Array) -> float:
    """How many independent rows would measure the share that is `right` as well as these do.

    The rows of a group tend to be right or wrong together, so they count for less.
    """
    if not np.ptp(groups):
        return 1
    share, margin = float(right.mean()), _margin_of_mean(right - right.mean(), groups)
    if not margin:  # Nothing shows how alike a group's rows are, so each group counts once.
        return len(np.unique(groups))
    return float(np.clip(share * (1 - share) * (1.96 / margin) ** 2, 1, len(right)))


def r2_interval(true: Array, predicted: Array, groups: Array) -> tuple[float, float]:
    """The 95% interval, by the delta method on the logarithm of 1 - R²."""
    errors, spreads = (true - predicted) ** 2, (true - true.mean()) ** 2
    if not (errors.any() and spreads.any()):
        return metrics.r2(true, predicted), metrics.r2(true, predicted)
    factor = math.exp(_margin_of_mean(errors / errors.mean() - spreads / spreads.mean(), groups))
    unexplained = 1 - metrics.r2(true, predicted)
    return 1 - unexplained * factor, 1 - unexplained / factor


def _margin_of_mean(deviations: Array, groups: Array) -> float:
    """Half the width of a mean's 95% interval, where only the groups are independent."""
    from scipy.special import stdtrit

    totals = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    error = math.sqrt(len(totals) * totals.var(ddof=1)) / len(deviations)
    return float(stdtrit(len(totals) - 1, 0.975) * error)
