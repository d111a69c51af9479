"""A network that predicts one number from another is a curve."""

import numpy as np

from thetalab.core.jobs import finish
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.preparing.preprocessing import NumberFeature

from .answers import predicted_numbers
from .parts import Part
from .run import Run

_STEPS = 200


def has_curve(run: Run) -> bool:
    return bool(run.number) and [type(feature) for feature in run.features] == [NumberFeature]


def curve_points(run: Run, part: Part, most: int) -> Array:
    """Rows x (input, target), in their own units. A missing input is at its fill value."""
    (feature,), (x, labels) = run.features, run.sample(part, most)
    assert isinstance(feature, NumberFeature)
    return np.column_stack([feature.unscaled(x[:, 0].astype(float)), labels])


def fitted_curve(run: Run, network: Network, low: float, high: float) -> Array:
    """The same for the answers of the run's network, or of an earlier state of it."""
    (feature,), inputs = run.features, np.linspace(low, high, _STEPS)
    assert isinstance(feature, NumberFeature) and run.number
    answers = finish(predicted_numbers(network, feature.scaled(inputs)[:, None], run.number))
    return np.column_stack([inputs, answers])
