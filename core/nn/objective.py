"""What training minimises: the cost of a network on some examples, plus its penalties.

J(Θ) = mean loss + l1 Σ|θ| + (l2 / 2) Σθ², where the sums leave out the biases.
"""

from functools import cached_property

import numpy as np

from .arrays import Array
from .examples import Examples, with_bias
from .network import Network
from .passes import Dropout, Passes

Batch = tuple[Passes, Array, Array, Array]  # The passes to use, inputs, y and shares.


class Objective:
    """Always evaluated at the network's current thetas."""

    def __init__(
        self,
        network: Network,
        examples: Examples,
        l1: float = 0.0,
        l2: float = 0.0,
        dropout: Dropout | None = None,
    ) -> None:
        if examples.x.shape[1:] != network.sizes[:1] or not 0 < len(examples.x) == len(examples.y):
            raise ValueError(f"x must be m x {network.sizes[0]}, with a y for each of its rows.")
        dtype = network.thetas.dtype
        self.network, self.l1, self.l2, self.dropout = network, l1, l2, dropout
        self.x = np.ascontiguousarray(examples.x)
        self.y = np.ascontiguousarray(examples.targets(network.sizes[-1]).T, dtype)
        weights = np.ones(len(examples.x)) if examples.weights is None else examples.weights
        self.weights = (weights / weights.mean()).astype(dtype)[None]
        self.gradient = np.empty_like(network.thetas)
        self._passes: dict[tuple[int, bool], Passes] = {}

    def cost(self) -> float:
        """The mean loss. It has no penalties and no dropout, so that costs can be compared."""
        cost = 0.0
        for passes, inputs, y, shares in self._blocks_without_dropout:
            passes.forward(inputs)
            cost += float(passes.output.loss(passes.last.z, y) @ shares[0])
        return cost

    def penalty(self) -> float:
        if not (self.l1 or self.l2):
            return 0.0
        weights = self._weights_alone()
        return float(self.l1 * np.abs(weights).sum() + self.l2 / 2 * (weights @ weights))

    def find_gradient(self, blocks: list[Batch]) -> Array:
        """Fill `gradient` with ∂J/∂Θ over some blocks of examples."""
        total = None
        for passes, inputs, y, shares in blocks:
            passes.forward(inputs)
            passes.backward(y, shares)
            if len(blocks) > 1:
                total = (
                    self.gradient.copy() if total is None else np.add(total, self.gradient, total)
                )
        if total is not None:
            self.gradient[:] = total
        if self.l1:
            self.gradient += self.l1 * np.sign(self._weights_alone())
        if self.l2:
            weights = self._weights_alone()
            weights *= self.l2
            self.gradient += weights
        return self.gradient

    def inspect(self) -> Passes:
        """Both passes over all the examples at once, for looking at. Penalties are left out."""
        passes = Passes(self.network, len(self.x))
        with np.errstate(over="ignore"):
            passes.forward(self._inputs.T)
        passes.backward(self.y, self.weights / len(self.x))
        return passes

    @cached_property
    def everything(self) -> list[Batch]:
        """The full batch."""
        inputs = self._inputs
        if len(inputs) <= self.network.block_rows:
            inputs = np.asfortranarray(inputs)  # A small copy, in the order that passes read it.
        return self._blocks(inputs, self.y, self.weights / len(inputs), self.dropout)

    def batch(self, rows: Array) -> list[Batch]:
        """A mini-batch."""
        shares = self.weights.take(rows, 1) / len(rows)
        inputs = with_bias(self.x.take(rows, 0), self.gradient.dtype)
        return self._blocks(inputs, self.y.take(rows, 1), shares, self.dropout)

    @cached_property
    def _inputs(self) -> Array:
        return with_bias(self.x, self.gradient.dtype)

    @cached_property
    def _blocks_without_dropout(self) -> list[Batch]:
        return self._blocks(self._inputs, self.y, self.weights / len(self.x), None)

    def _blocks(
        self, inputs: Array, y: Array, shares: Array, dropout: Dropout | None
    ) -> list[Batch]:
        """Cut a batch into blocks, so that memory does not grow with examples x units."""
        blocks = []
        for start in range(0, len(inputs), self.network.block_rows):
            rows = slice(start, start + self.network.block_rows)
            block = inputs[rows]
            key = (len(block), dropout is None)
            if key not in self._passes:
                self._passes[key] = Passes(self.network, len(block), self.gradient, dropout)
            blocks.append((self._passes[key], block.T, y[:, rows], shares[:, rows]))
        return blocks

    @cached_property
    def _biases(self) -> Array:
        positions = self.network.as_layers(np.arange(len(self.gradient), dtype=np.int32))
        return np.concatenate([layer[:, 0] for layer in positions], dtype=np.intp)

    @cached_property
    def _scratch(self) -> Array:
        return np.empty_like(self.gradient)

    def _weights_alone(self) -> Array:
        self._scratch[:] = self.network.thetas
        self._scratch[self._biases] = 0
        return self._scratch


def finite_differences(objective: Objective, step: float = 1e-6) -> Array:
    """The gradient without backpropagation: (J(θ + ε) - J(θ - ε)) / 2ε, a theta at a time."""
    thetas = objective.network.thetas
    slopes = np.empty_like(thetas)
    for index, theta in enumerate(thetas.copy()):
        thetas[index] = theta + step
        above = objective.cost() + objective.penalty()
        thetas[index] = theta - step
        below = objective.cost() + objective.penalty()
        thetas[index] = theta
        slopes[index] = (above - below) / (2 * step)
    return slopes
