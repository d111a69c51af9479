"""What a network learns from."""

from typing import NamedTuple

import numpy as np

from .arrays import Array


class Examples(NamedTuple):
    """m examples, one in each row.

    x is m x inputs. y is m x outputs, or m values: the targets of a single output unit, or class
    numbers if there are several units. `weights` says how much each example counts.
    """

    x: Array
    y: Array
    weights: Array | None = None

    def take(self, rows: Array) -> "Examples":
        weights = None if self.weights is None else self.weights[rows]
        return Examples(self.x[rows], self.y[rows], weights)

    def targets(self, outputs: int) -> Array:
        """y as m x outputs, with class numbers one-hot."""
        if self.y.ndim == 1 and outputs > 1:
            one_hot: Array = self.y[:, None] == np.arange(outputs)
            return one_hot
        return self.y.reshape(len(self.y), outputs)


def balanced_weights(labels: Array) -> Array:
    """Example weights under which every class counts the same in all."""
    counts = np.bincount(labels)
    weights: Array = len(labels) / (np.count_nonzero(counts) * counts[labels])
    return weights


def with_bias(x: Array, dtype: np.dtype[np.floating]) -> Array:
    """x with a first column of ones, which turns each bias into one more weight."""
    inputs = np.empty((len(x), 1 + x.shape[1]), dtype)
    inputs[:, 0] = 1
    inputs[:, 1:] = x
    return inputs
