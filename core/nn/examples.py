"""What a network learns from, and the batches in which it gets them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .network import Network
from .passes import with_bias


class Examples(NamedTuple):
    """m examples as people keep them, one in each row.

    x is m x inputs. y is m x outputs, or m values: the targets of a single output unit, or class
    numbers if there are several units. `weights` says how much each example counts.
    """

    x: Array
    y: Array
    weights: Array | None = None

    def take(self, rows: Array) -> "Examples":
        weights = None if self.weights is None else self.weights[rows]
        return Examples(self.x[rows], self.y[rows], weights)


class Batch(NamedTuple):
    """Examples as the passes take them, one in each column. `shares` add up to about 1."""

    inputs: Array  # x, under its row of ones.
    y: Array
    shares: Array

    @classmethod
    def of(cls, network: Network, examples: Examples) -> "Batch":
        x, y, weights = examples
        width, *_, outputs = network.sizes
        if x.shape[1:] != (width,) or not 0 < len(x) == len(y):
            raise ValueError(f"x must be m x {width}, with a y for each of its rows.")
        if y.ndim == 1 and outputs > 1:
            y = y[:, None] == np.arange(outputs)  # One-hot: 1 for the example's class, otherwise 0.
        weights = np.ones(len(x)) if weights is None else weights
        # Products are quickest on a small batch stored by input. A large one is picked by example.
        x = np.asarray(x, order="F" if len(x) <= network.block_size else "C")
        rows = x, y.reshape(len(x), outputs), weights / weights.sum()
        x, y, shares = (np.asarray(array, network.thetas.dtype).T for array in rows)
        return cls(with_bias(x), y, shares)

    def shuffled(self, size: int | None, random: "np.random.Generator") -> Iterator["Batch"]:
        """Mini-batches that hold each example once. Without a size, this whole batch."""
        inputs, y, shares = self
        if size is None or size >= len(shares):
            yield self
            return
        order = random.permutation(len(shares))
        by_example = np.ascontiguousarray(inputs.T)  # Whole rows are the quickest to pick out.
        for at in range(0, len(order), size):
            some = order[at : at + size]
            scale = len(order) / len(some)  # A mini-batch stands in for all the examples.
            yield Batch(by_example.take(some, axis=0).T, y[:, some], shares[some] * scale)

    def blocks(self, size: int) -> list["Batch"]:
        """Pieces whose costs and gradients add up to this batch's."""
        inputs, y, shares = self
        if len(shares) <= size:
            return [self]
        pieces = [slice(at, at + size) for at in range(0, len(shares), size)]
        return [Batch(inputs[:, piece], y[:, piece], shares[piece]) for piece in pieces]


def balanced_weights(labels: Array) -> Array:
    """Example weights under which every class counts the same in all."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])
