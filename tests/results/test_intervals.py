"""Intervals, against SciPy and against how often they hold the truth."""

import numpy as np
import pytest
from scipy import stats

from thetalab.core.scoring.intervals import (
    auc_estimate,
    error_estimate,
    r2_estimate,
    share_estimate,
)

ROWS, DRAWS = 240, 400
FOLDED_MEAN = (2 / np.pi) ** 0.5  # Of the size of a standard normal value.


def noise(random, groups):
    """Standard normal. Within a group, it is mostly shared."""
    if groups is None:
        return random.normal(size=ROWS)
    return 0.8 * random.normal(size=ROWS)[groups] + 0.6 * random.normal(size=ROWS)


def measures(random, groups, told):
    """Each estimate, with the value that endless rows would give."""
    signal, errors = noise(random, groups), noise(random, groups)
    positive = np.arange(ROWS) < ROWS / 3
    return {
        "share": (share_estimate(errors < 1, told), stats.norm.cdf(1)),
        "auc": (
            auc_estimate(positive, errors + 1.5 * positive, told),
            stats.norm.cdf(1.5 / 2**0.5),
        ),
        "r2": (r2_estimate(2 * signal + errors, 2 * signal, told), 0.8),
        "rmse": (error_estimate(errors, 2, told), 1),
        "mae": (error_estimate(errors, 1, told), FOLDED_MEAN),
    }


def coverage(groups, told):
    random = np.random.default_rng(0)
    draws = [measures(random, groups, told).values() for _ in range(DRAWS)]
    return np.mean([[e.interval[0] <= true <= e.interval[1] for e, true in d] for d in draws], 0)


@pytest.mark.parametrize("groups", [None, np.arange(ROWS) // 8], ids=["rows", "groups"])
def test_about_95_percent_of_intervals_hold_the_truth(groups):
    assert coverage(groups, groups) == pytest.approx(0.95, abs=0.04)


def test_ignoring_the_groups_would_not():
    assert coverage(np.arange(ROWS) // 8, None).max() < 0.8


@pytest.mark.parametrize("right", [0, 1, 17, 20])
def test_a_share_has_wilsons_interval(right):
    wanted = stats.binomtest(right, 20).proportion_ci(method="wilson")
    assert share_estimate(np.arange(20) < right).interval == pytest.approx(wanted, abs=1e-4)


def test_a_perfect_ranking_of_few_rows_is_not_certain():
    estimate = auc_estimate(np.arange(10) > 6, np.arange(10.0))
    assert estimate.value == pytest.approx(1) and estimate.interval[0] < 0.6


def test_one_group_gives_no_interval():
    values, one = np.arange(6.0), np.zeros(6, int)
    found = [
        share_estimate(values > 1, one),
        auc_estimate(values > 2, values, one),
        r2_estimate(values, values / 2, one),
        error_estimate(values, 2, one),
    ]
    assert [each.interval for each in found] == [None] * 4
