"""An epoch of learning.

These methods are generators. A bare `yield` only marks a place where a long run may be paused, so
the maths reads the same without them.
"""

from collections.abc import Callable, Generator

import numpy as np

from .arrays import Array
from .cost import loss_gradient, mean_loss, penalty, penalty_gradient
from .examples import Batch
from .network import Network
from .optimisers import UPDATE_RULES, update
from .passes import Layer, with_bias
from .recipe import TrainingRecipe
from .solvers import SOLVERS, solve

_PART = 2**15  # This many thetas are updated at once, which fits the CPU's cache.

# Gives a batch's inputs a fresh random change, such as a small shift of each picture.
Variation = Callable[[Array, "np.random.Generator"], Array]


def with_dropout(layer: Layer, rate: float, m: int, random: "np.random.Generator") -> Layer:
    """For m examples, silence units at random, and scale up the rest to keep the mean."""
    theta, g, slope, convolution = layer
    if convolution:  # Neighbours in a map are alike, so they would stand in for a silent one.
        return layer
    kept = random.random((len(theta), m), theta.dtype) >= rate
    scale = kept.astype(theta.dtype) / (1 - rate)
    # The slope needs the a that g gave, so it undoes the scaling first.
    return Layer(theta, lambda z: g(z) * scale, lambda a: slope(a * (1 - rate)) * scale)


class Descent:
    """Moves a network's thetas downhill on some examples."""

    def __init__(
        self,
        network: Network,
        examples: Batch,
        recipe: TrainingRecipe,
        random: "np.random.Generator",
        vary: Variation | None = None,
    ) -> None:
        self.network, self.examples, self.recipe, self.random = network, examples, recipe, random
        self.vary, self.converged = vary, False
        if recipe.optimiser in SOLVERS:
            self.solver = solve(recipe.optimiser, network.thetas.astype(float))
        else:
            parts = [slice(at, at + _PART) for at in range(0, len(network.thetas), _PART)]
            rule = UPDATE_RULES[recipe.optimiser]
            self.parts = [(part, network.thetas[part], rule()) for part in parts]

    def epoch(self, alpha: float) -> Generator[None]:
        """For each batch, find the gradient, and take a step of size α against it."""
        for batch in self.examples.shuffled(self.recipe.batch_size, self.random):
            if self.vary:
                batch = batch._replace(inputs=with_bias(self.vary(batch.inputs[1:], self.random)))
            gradient = yield from self.gradient(batch)
            for part, thetas, rule in self.parts:
                update(thetas, gradient[part], rule, alpha)

    def solver_iteration(self) -> Generator[None]:
        """In place of an epoch, answer the solver's questions until it has settled on a step."""
        kind, self.network.thetas[:] = next(self.solver)
        while kind == "trial":
            cost = yield from self.loss(self.examples)
            cost += penalty(self.network, self.recipe.l1, self.recipe.l2)
            gradient = yield from self.gradient(self.examples)
            kind, self.network.thetas[:] = self.solver.send((cost, gradient.astype(float)))
        self.converged = kind == "converged"

    def loss(self, batch: Batch) -> Generator[None, None, float]:
        total = 0.0
        for block in batch.blocks(self.network.block_size):
            total += mean_loss(self.network, block)
            yield
        return total

    def gradient(self, batch: Batch) -> Generator[None, None, Array]:
        """∂J/∂θ for a batch: the sum of its blocks' gradients, plus the penalty's."""
        blocks = batch.blocks(self.network.block_size)
        total = self._block_gradient(blocks[0])
        for block in blocks[1:]:
            yield
            total += self._block_gradient(block)
        if self.recipe.l1 or self.recipe.l2:
            total += penalty_gradient(self.network, self.recipe.l1, self.recipe.l2)
        yield
        return total

    def _block_gradient(self, block: Batch) -> Array:
        layers = self.network.layers
        if rate := self.recipe.dropout:
            *hidden, last = layers
            m = len(block.shares)
            layers = [*(with_dropout(layer, rate, m, self.random) for layer in hidden), last]
        return loss_gradient(layers, block)
