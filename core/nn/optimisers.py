"""Update rules: each moves the thetas against their gradient, in place."""

import math

import numpy as np

from .arrays import Array

CACHE_BLOCK = 2**15


class GradientDescent:
    def __init__(self, thetas: Array, gradient: Array, step: Array) -> None:
        self.thetas, self.gradient, self.step = thetas, gradient, step

    def update(self, learning_rate: Array) -> None:
        """θ ← θ - α ∂J/∂θ"""
        np.multiply(self.gradient, learning_rate, self.step)
        self.thetas -= self.step


class Momentum(GradientDescent):
    def __init__(self, thetas: Array, gradient: Array, step: Array) -> None:
        super().__init__(thetas, gradient, step)
        self.velocity = np.zeros(len(thetas), thetas.dtype)

    def update(self, learning_rate: Array) -> None:
        """v ← 0.9 v + ∂J/∂θ, then θ ← θ - α v"""
        self.velocity *= 0.9
        self.velocity += self.gradient
        np.multiply(self.velocity, learning_rate, self.step)
        self.thetas -= self.step


class Adam(GradientDescent):
    def __init__(self, thetas: Array, gradient: Array, step: Array) -> None:
        super().__init__(thetas, gradient, step)
        self.gradients = np.zeros(len(thetas), thetas.dtype)
        self.squares = np.zeros(len(thetas), thetas.dtype)
        self.updates = 0

    def update(self, learning_rate: Array) -> None:
        """θ ← θ - α m / (√v + ε), where m and v are fading means of ∂J/∂θ and of its square."""
        step = self.step
        self.gradients *= 0.9
        self.gradients += self.gradient
        self.squares *= 0.999
        self.squares += np.square(self.gradient, step)

        # Those are fading sums. These two numbers turn them into means.
        self.updates += 1
        to_m = (1 - 0.9) / (1 - 0.9**self.updates)
        to_root_v = math.sqrt((1 - 0.999) / (1 - 0.999**self.updates))

        np.sqrt(self.squares, step)
        step += 1e-8 / to_root_v
        np.divide(self.gradients, step, step)
        step *= float(learning_rate) * to_m / to_root_v
        self.thetas -= step


UPDATE_RULES = {"gd": GradientDescent, "momentum": Momentum, "adam": Adam}


def in_blocks(name: str, thetas: Array, gradient: Array) -> list[GradientDescent]:
    """One rule for each block of thetas, so that a whole update happens in the CPU's cache."""
    step = np.empty_like(thetas[:CACHE_BLOCK])
    blocks = [slice(start, start + CACHE_BLOCK) for start in range(0, len(thetas), CACHE_BLOCK)]
    rule = UPDATE_RULES[name]
    return [rule(thetas[block], gradient[block], step[: len(thetas[block])]) for block in blocks]
