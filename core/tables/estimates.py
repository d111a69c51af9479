"""A run's test scores with their intervals."""

from thetalab.core.nn.arrays import Array
from thetalab.core.scoring import intervals
from thetalab.core.scoring.intervals import Estimate
from thetalab.core.scoring.scores import AnyScores, NumberScores

from .comparison import stretches
from .training.run import Run


def estimates(run: Run, test: AnyScores) -> dict[str, Estimate]:
    """By the names that the page gives them. Rows that belong together count for less."""
    groups = _test_groups(run)
    if isinstance(test, NumberScores):
        return {
            "R²": intervals.r2_estimate(test.labels, test.predicted, groups),
            "RMSE": intervals.error_estimate(test.residuals, 2, groups),
            "MAE": intervals.error_estimate(test.residuals, 1, groups),
        }
    positive, called = test.labels == test.positive, test.predicted == test.positive

    def share(right: Array, among: Array) -> Estimate:
        return intervals.share_estimate(right[among], None if groups is None else groups[among])

    return {
        "Accuracy": intervals.share_estimate(test.labels == test.predicted, groups),
        "Sensitivity": share(called, positive),
        "Specificity": share(~called, ~positive),
        "ROC area": intervals.auc_estimate(positive, test.probabilities[:, test.positive], groups),
    }


def _test_groups(run: Run) -> Array | None:
    groups = run.dataset.grouping.groups
    if groups is None:
        return None
    return (stretches(groups) if run.dataset.split_by == "blocks" else groups)[run.parts["test"]]
