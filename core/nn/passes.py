"""The forward pass and backpropagation.

Here every array has a row for each unit and a column for each example. They are made once and
refilled by each pass, so afterwards any z, a, δ or gradient can be read from `Passes.layers`.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .activations import ACTIVATIONS
from .arrays import Array, quickest_product
from .outputs import OUTPUTS

if TYPE_CHECKING:
    from .network import Network


class Passes:
    """Both passes of one network, over batches of `rows` examples."""

    def __init__(
        self,
        network: "Network",
        rows: int,
        gradient: Array | None = None,
        dropout: "Dropout | None" = None,
    ) -> None:
        self.rows = rows
        self.gradient = np.empty_like(network.thetas) if gradient is None else gradient
        self.output = OUTPUTS[network.output]
        thetas, gradients = network.layers, network.as_layers(self.gradient)
        self.hidden = [
            HiddenLayer(thetas[index], gradients[index], rows, activation, dropout)
            for index, activation in enumerate(network.activations)
        ]
        self.last = Layer(thetas[-1], gradients[-1], rows)
        self.layers: list[Layer] = [*self.hidden, self.last]

    def forward(self, inputs: Array) -> Array:
        """Layer by layer, z = Θ · [1, a] and a = g(z). `inputs` begins with its row of ones."""
        for layer in self.hidden:
            layer.received = inputs
            layer.product(layer.theta, inputs, layer.z)
            layer.g(layer.z, layer.a)
            if layer.dropout:
                layer.drop_units(layer.dropout)
            inputs = layer.sent
        last = self.last
        last.received = inputs
        last.product(last.theta, inputs, last.z)
        self.output.apply(last.z, last.a)
        return last.a

    def backward(self, y: Array, shares: Array) -> Array:
        """The gradient of the cost, after `forward`. δ is the cost's derivative by z.

        `shares` is each example's share of the cost: 1 / m, unless examples are weighted.
        """
        after = self.last
        np.subtract(after.a, y, after.delta)  # δ = h - y
        after.delta *= shares
        after.product(after.delta, after.received.T, after.gradient)  # ∂J/∂Θ = δ · [1, a]ᵀ
        for layer in self.hidden[::-1]:
            after.theta.T.dot(after.delta, out=layer.returned)  # δ = (Θᵀ · next δ) g'(z)
            layer.g_slope(layer.a, layer.slope)
            layer.delta *= layer.slope
            if layer.dropout:
                layer.delta *= layer.kept
            layer.product(layer.delta, layer.received.T, layer.gradient)
            after = layer
        return self.gradient


class Dropout(NamedTuple):
    rate: float
    random: "np.random.Generator"


class Layer:
    """One layer's thetas, and its values for a batch of examples."""

    received: Array  # What the layer before it sent.

    def __init__(self, theta: Array, gradient: Array, rows: int) -> None:
        self.theta = theta
        self.gradient = gradient
        self.product = quickest_product(theta, rows)  # product(A, B, out): out = A · B
        self.z = np.empty((len(theta), rows), theta.dtype)
        self.sent = np.empty((1 + len(theta), rows), theta.dtype)
        self.sent[0] = 1  # The next layer's bias multiplies these ones.
        self.a = self.sent[1:]
        self.returned = np.empty_like(self.sent)
        self.delta = self.returned[1:]  # Row 0 belongs to the ones, which learn nothing.


class HiddenLayer(Layer):
    def __init__(
        self, theta: Array, gradient: Array, rows: int, activation: str, dropout: Dropout | None
    ) -> None:
        super().__init__(theta, gradient, rows)
        self.g, self.g_slope = ACTIVATIONS[activation]
        self.slope = np.empty_like(self.z)
        self.dropout = dropout
        if dropout:
            self.a = np.empty_like(self.z)  # Apart from `sent`: the slope needs a undropped.
            self.kept = np.empty_like(self.z)

    def drop_units(self, dropout: Dropout) -> None:
        """Silence units at random, and scale up the rest so that the mean stays the same."""
        dropout.random.random(dtype=self.kept.dtype, out=self.kept)
        np.greater_equal(self.kept, dropout.rate, self.kept)
        self.kept *= 1 / (1 - dropout.rate)
        np.multiply(self.a, self.kept, self.sent[1:])
