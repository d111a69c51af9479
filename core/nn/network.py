"""A network: its shape, and all its thetas in one flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from .activations import ACTIVATIONS
from .arrays import Array
from .examples import with_bias
from .outputs import OUTPUTS
from .passes import Passes


def lecun_start(theta: Array, random: "np.random.RandomState") -> None:
    """Weights with variance 1 / inputs, which keeps z about as large as the inputs."""
    weights = theta[:, 1:]
    weights[:] = random.randn(*weights.shape) / np.sqrt(weights.shape[1])


def he_start(theta: Array, random: "np.random.RandomState") -> None:
    """Twice that variance, because a ReLU passes only half of its signal on."""
    lecun_start(theta, random)
    theta *= np.sqrt(2)


def uniform_start(theta: Array, random: "np.random.RandomState") -> None:
    """Weights and biases between -0.12 and 0.12."""
    theta[:] = random.uniform(-0.12, 0.12, theta.shape)


STARTS = {"lecun": lecun_start, "he": he_start, "uniform": uniform_start}


def count_thetas(sizes: Sequence[int]) -> int:
    return sum(units * (1 + inputs) for inputs, units in pairwise(sizes))


def _for_each_hidden_layer(activations: str | Sequence[str], count: int) -> tuple[str, ...]:
    return (activations,) * count if isinstance(activations, str) else tuple(activations)


@dataclass(frozen=True, eq=False)
class Network:
    """`sizes` runs from the inputs to the outputs; `activations` names each hidden layer's."""

    sizes: tuple[int, ...]
    activations: tuple[str, ...]
    output: str
    thetas: Array

    def __post_init__(self) -> None:
        if len(self.sizes) < 2 or min(self.sizes) < 1:
            raise ValueError("A network needs inputs and outputs, and a unit in every layer.")
        if len(self.activations) != len(self.sizes) - 2:
            raise ValueError("A network needs one activation for each hidden layer.")
        if not set(self.activations) <= set(ACTIVATIONS):
            raise ValueError(f"The activations are {', '.join(ACTIVATIONS)}.")
        if self.output not in OUTPUTS:
            raise ValueError(f"The outputs are {', '.join(OUTPUTS)}.")
        if self.thetas.shape != (count_thetas(self.sizes),):
            raise ValueError(f"These layers need {count_thetas(self.sizes):,} thetas.")

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        activations: str | Sequence[str] = "relu",
        output: str = "sigmoid",
        *,
        seed: int = 0,
        dtype: Any = np.float64,
        start: str | None = None,
    ) -> "Network":
        """A network ready to train. Without `start`, each layer gets the one that suits it."""
        hidden = _for_each_hidden_layer(activations, len(sizes) - 2)
        network = cls(tuple(sizes), hidden, output, np.zeros(count_thetas(sizes), dtype))
        random = np.random.RandomState(seed)
        for theta, name in zip(network.layers, (*hidden, output), strict=True):
            STARTS[start or ("he" if "relu" in name else "lecun")](theta, random)
        return network

    @classmethod
    def from_layers(
        cls,
        layers: Sequence[Any],
        activations: str | Sequence[str] = "sigmoid",
        output: str = "sigmoid",
    ) -> "Network":
        """A network with copies of the matrices Θ₁, Θ₂, ..."""
        matrices = [np.asarray(layer) for layer in layers]
        sizes = (matrices[0].shape[1] - 1, *(len(matrix) for matrix in matrices))
        dtype = np.result_type(np.float32, *matrices)
        thetas = np.concatenate([matrix.ravel() for matrix in matrices], dtype=dtype)
        return cls(sizes, _for_each_hidden_layer(activations, len(sizes) - 2), output, thetas)

    @cached_property
    def layers(self) -> list[Array]:
        """Θ₁, Θ₂, ...: views of `thetas`, each units x (1 + inputs), with the bias in column 0."""
        return self.as_layers(self.thetas)

    def as_layers(self, flat: Array) -> list[Array]:
        """Cut any vector with a value for each theta into views shaped like `layers`."""
        layers, start = [], 0
        for inputs, units in pairwise(self.sizes):
            stop = start + units * (1 + inputs)
            layers.append(flat[start:stop].reshape(units, 1 + inputs))
            start = stop
        return layers

    def copy(self) -> "Network":
        return replace(self, thetas=self.thetas.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied one by one, `layers` would stop being views of `thetas`.
        return Network, (self.sizes, self.activations, self.output, self.thetas)

    @cached_property
    def block_rows(self) -> int:
        """How many examples to pass at once, so that a layer's values stay in the CPU's cache."""
        return max(512, 2**16 // max(8, *self.sizes[1:]))

    def predict(self, x: Array) -> Array:
        """The outputs h, m x outputs, for m x inputs."""
        return self._last_layer(x, "a")

    def logits(self, x: Array) -> Array:
        """The last layer's z, m x outputs."""
        return self._last_layer(x, "z")

    @np.errstate(over="ignore")  # e⁻ᶻ may reach infinity, and then g(z) is rightly 0.
    def _last_layer(self, x: Array, value: str) -> Array:
        result = np.empty((len(x), self.sizes[-1]), self.thetas.dtype)
        passes = None
        for start in range(0, len(x), self.block_rows):
            inputs = with_bias(x[start : start + self.block_rows], result.dtype)
            if passes is None or passes.rows != len(inputs):
                passes = Passes(self, len(inputs))
            passes.forward(inputs.T)
            result[start : start + len(inputs)] = getattr(passes.last, value).T
        return result
