"""A network's answers for encoded rows, a block at a time."""

from collections.abc import Generator

import numpy as np

from thetalab.core.jobs import Step
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.tables.preparing.preprocessing import NumberFeature
from thetalab.core.tables.table import LARGEST_NUMBER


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
