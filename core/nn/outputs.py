"""Output layers: each function h = g(z) beside its loss.

The pairs are chosen so that the loss's derivative by z is always h - y. Losses work from z, not
from h: a saturated h rounds to exactly 0 or 1, whose logarithm is not finite. Arrays have a row
for each output unit and a column for each example; a loss has one value for each example.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .activations import linear, sigmoid
from .arrays import Array


def binary_cross_entropy(z: Array, y: Array) -> Array:
    """-Σ y log h + (1 - y) log(1 - h), which equals Σ max(z, 0) - y z + log(1 + e^-|z|)"""
    losses: Array = np.maximum(z, 0) - y * z + np.log1p(np.exp(-np.abs(z)))
    return losses.sum(axis=0)


def softmax(z: Array, out: Array) -> None:
    """hₖ = e^zₖ / Σⱼ e^zⱼ"""
    np.subtract(z, np.maximum.reduce(z), out)  # The same h, and e^z cannot overflow.
    np.exp(out, out)
    out /= np.add.reduce(out)


def cross_entropy(z: Array, y: Array) -> Array:
    """-Σ y log h, where log h = z - log Σ e^z"""
    z = z - z.max(axis=0)
    losses: Array = y * (np.log(np.exp(z).sum(axis=0)) - z)
    return losses.sum(axis=0)


def squared_error(z: Array, y: Array) -> Array:
    """½ Σ (h - y)², where h = z"""
    losses: Array = np.square(z - y) / 2
    return losses.sum(axis=0)


class Output(NamedTuple):
    apply: Callable[[Array, Array], None]
    loss: Callable[[Array, Array], Array]


OUTPUTS = {
    "sigmoid": Output(sigmoid, binary_cross_entropy),
    "softmax": Output(softmax, cross_entropy),
    "linear": Output(linear, squared_error),
}
