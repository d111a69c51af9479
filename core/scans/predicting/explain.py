"""Pictures of what a scan model responds to."""

import numpy as np

from thetalab.core.model import Model
from thetalab.core.nn import Network, backward, forward
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.passes import with_bias
from thetalab.core.scans.scan_model import features_of
from thetalab.core.scans.scan_set import Pixels, ScanSet
from thetalab.core.stacks.filters import smoothed

_PATH_STEPS = 32
_MOST_UNITS_SHOWN = 24


def network_view(model: Model, scans: ScanSet) -> Pixels:
    """The pictures that the model's inputs are taken from."""
    features = features_of(model)
    return features.view(features.source(scans))


def heat_map(model: Model, scans: ScanSet, row: int, label: int) -> Array:
    """How far each pixel pushed towards a class (+) or away from it (-), lightly blurred."""
    pushes = contributions(model, scans, row, label)
    return smoothed(pushes[None], len(pushes) / 70)[0]


def contributions(model: Model, scans: ScanSet, row: int, label: int) -> Array:
    """Integrated gradients, from the average training scan (or from black) to this one.

    They add up to the change in the class's log probability, or in its logit for sigmoid outputs.
    """
    features = features_of(model)
    start = model.preprocessing.get("baseline")
    if start is None:
        start = np.zeros(features.shape, np.float32)
    change = features.maps(features.source(scans)[row : row + 1])[0] - start
    along = (np.arange(_PATH_STEPS)[:, None] + 0.5) / _PATH_STEPS
    path = features.pool(start[None]) + along * features.pool(change[None])
    pushes: Array = features.unpool(_mean_slope(model.network, path, label))[0] * change
    return np.nan_to_num(pushes.sum(axis=0))


@np.errstate(all="ignore")
def _mean_slope(network: Network, x: Array, label: int) -> Array:
    """Backpropagation, carried one layer further, to the inputs."""
    dtype = network.thetas.dtype
    values = forward(network.layers, with_bias(x.astype(dtype).T))
    outputs = values[-1].a
    chosen = np.eye(len(outputs), dtype=dtype)[:, [label]]
    # The last δ is y - h here: so d log p / dz for softmax, and just the chosen logit otherwise.
    y = chosen if network.output == "softmax" else outputs + chosen
    deltas, _ = backward(network.layers, values, y, np.full(len(x), -1 / len(x), dtype))
    return deltas[0].sum(axis=1) @ network.matrices[0][:, 1:]


def hidden_weights(model: Model) -> Array:
    """The first layer's units as pictures, those with the largest onward weights first.

    A model that reads tissue has the weights on fluid and on grey matter side by side.
    """
    first, *later = model.network.matrices
    influence = np.abs(later[0][:, 1:]).sum(axis=0) if later else np.zeros(len(first))
    units = np.argsort(-influence, kind="stable")[:_MOST_UNITS_SHOWN]
    weights = features_of(model).unpool(first[units, 1:])
    return np.concatenate(list(weights.swapaxes(0, 1)), axis=2)
