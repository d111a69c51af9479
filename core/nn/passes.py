"""The forward pass and backpropagation.

Every array of values has a row for each unit and a column for each example.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .convolution import Convolution


class Layer(NamedTuple):
    theta: Array  # Θ: a row for each unit, with its bias and then its weights.
    g: Callable[[Array], Array]  # The activation, a = g(z).
    slope: Callable[[Array], Array]  # g'(z), worked out from a.
    convolution: Convolution | None = None  # Only in a network for pictures.


class Values(NamedTuple):
    """What a layer took in, summed and gave out. Each example has a column."""

    inputs: Array
    z: Array
    a: Array


def with_bias(a: Array) -> Array:
    """a under a row of ones, which turns each bias into one more weight."""
    inputs = np.empty_like(a, shape=(1 + len(a), a.shape[1]))
    inputs[0] = 1
    inputs[1:] = a
    return inputs


def forward(layers: list[Layer], inputs: Array) -> list[Values]:
    """Each layer's values, given `with_bias(x)`. The last a is the answer, h."""
    values: list[Values] = []
    for layer in layers:
        if values:  # Each later layer takes in the a of the one before.
            inputs = with_bias(values[-1].a)
        if convolution := layer.convolution:
            inputs = convolution.patches(inputs)
        z = layer.theta.dot(inputs)
        a = layer.g(convolution.pooled(z) if convolution else z)
        values.append(Values(inputs, z, a))
    return values


def backward(
    layers: list[Layer], values: list[Values], y: Array, shares: Array
) -> tuple[list[Array], list[Array]]:
    """Each layer's δ = ∂J/∂z, and its gradient ∂J/∂Θ, where J is the cost.

    `values` come from `forward`, and y holds the right answers.
    `shares` is 1 / m for each of m examples, unless some count for more.
    """
    h = values[-1].a
    delta = (h - y) * shares  # The output's slope cancels against the loss's.
    deltas, gradients = [], []
    for l in reversed(range(len(layers))):
        if convolution := layers[l].convolution:
            delta = convolution.unpooled(delta, values[l].z)
            gradients.append(convolution.gradient(delta, values[l].inputs))
        else:
            # A theta's gradient is its unit's δ times its input, summed over examples.
            gradients.append(delta.dot(values[l].inputs.T))
        deltas.append(delta)
        if l > 0:
            # δ goes back along the weights. [1:] drops the row of the fixed ones.
            delta = layers[l].theta.T.dot(delta)[1:]
            if convolution:
                delta = convolution.add_up(delta)
            # Then it goes through the activation of the layer before.
            delta *= layers[l - 1].slope(values[l - 1].a)
    return deltas[::-1], gradients[::-1]
