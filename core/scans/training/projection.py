"""Linear preprocessing, which helps training and then disappears into Θ₁."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from thetalab.core.jobs import Step
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.steps import in_steps

_SAMPLE = 1024  # rows that choose the directions of a whitening


class Projection(NamedTuple):
    """x · matrix + shift"""

    matrix: Array
    shift: Array

    def apply(self, x: Array) -> Array:
        return x.astype(np.float32) @ self.matrix + self.shift

    def fold_into(self, network: Network) -> Network:
        """The network that does to x what this one does to `apply(x)`."""
        first, *later = network.matrices
        bias, weights = first[:, 0], first[:, 1:]
        folded = np.column_stack([bias + weights @ self.shift, weights @ self.matrix.T])
        matrices = [theta.astype(np.float32, copy=False) for theta in (folded, *later)]
        return Network.from_matrices(matrices, network.activations, network.output)


def whiten(x: Array, count: int, seed: int) -> Generator[Step, None, tuple[Projection, Array]]:
    """Project x onto `count` uncorrelated directions of variance 1. Gives the projected x too.

    Random mixes of the rows lie close to the leading principal components, and cost far less.
    """
    random = np.random.default_rng(seed)
    sample = x[random.permutation(len(x))[:_SAMPLE]].astype(np.float32)
    sample -= sample.mean(axis=0)
    directions = (random.standard_normal((count, len(sample)), np.float32) @ sample).T
    mixed = yield from in_steps("Whitening the pixels", lambda rows: rows @ directions, x)
    mean = mixed.mean(axis=0)
    mixed -= mean
    yield Step(1, "Whitening the pixels")
    variances, axes = np.linalg.eigh((mixed.T @ mixed).astype(np.float64) / len(x))
    # The floor keeps rounding noise small where the scans have fewer directions than were asked.
    rescale = (axes / np.sqrt(variances + 1e-5 * variances.max() + 1)).astype(np.float32)
    return Projection(directions @ rescale, -mean @ rescale), mixed @ rescale


def factorise(network: Network, rank: int) -> tuple[Projection, Network]:
    """Undo a folding, for a Θ₁ of at most that rank. The two factors are far smaller than Θ₁."""
    first, *later = network.matrices
    weights = first[:, 1:].astype(np.float64)
    units = np.linalg.eigh(weights @ weights.T)[1][:, -rank:]
    narrow = np.column_stack([first[:, 0], units]).astype(np.float32)
    projection = Projection((weights.T @ units).astype(np.float32), np.zeros(rank, np.float32))
    return projection, Network.from_matrices([narrow, *later], network.activations, network.output)
