"""A network: its shape, and all its thetas in one flat vector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from .activations import ACTIVATIONS, linear_slope
from .arrays import Array
from .convolution import Convolution
from .outputs import OUTPUTS
from .passes import Layer, Values, forward, with_bias

STARTS = ("lecun", "he", "uniform")


def starting_theta(start: str, units: int, inputs: int, random: "np.random.RandomState") -> Array:
    """LeCun's variance, 1 / inputs, keeps z about as large as the inputs.

    He's is twice that, because a ReLU passes only half of its signal on.
    """
    if start == "uniform":
        return random.uniform(-0.12, 0.12, (units, 1 + inputs))
    weights = random.randn(units, inputs) / np.sqrt(inputs)
    if start == "he":
        weights *= np.sqrt(2)
    return np.hstack([np.zeros((units, 1)), weights])


def theta_shapes(
    sizes: Sequence[int], convolutions: Sequence[Convolution] = ()
) -> list[tuple[int, int]]:
    dense = [(units, 1 + inputs) for inputs, units in pairwise(sizes[len(convolutions) :])]
    return [convolution.theta_shape for convolution in convolutions] + dense


def count_thetas(sizes: Sequence[int], convolutions: Sequence[Convolution] = ()) -> int:
    return sum(rows * columns for rows, columns in theta_shapes(sizes, convolutions))


def sizes_of(convolutions: Sequence[Convolution]) -> tuple[int, ...]:
    """How many values the first convolution takes, and how many each one gives."""
    shapes = [convolutions[0].takes, *(convolution.gives for convolution in convolutions)]
    return tuple(map(math.prod, shapes))


@dataclass(frozen=True, eq=False)
class Network:
    """`sizes` runs from the inputs to the outputs; `activations` names each hidden layer's.

    In a network for pictures the first layers are `convolutions`, whose sizes are `sizes_of` them.
    """

    sizes: tuple[int, ...]
    activations: tuple[str, ...]
    output: str
    thetas: Array
    convolutions: tuple[Convolution, ...] = ()

    def __post_init__(self) -> None:
        if len(self.sizes) < 2 or min(self.sizes) < 1:
            raise ValueError("A network needs inputs and outputs, and a unit in every layer.")
        if len(self.activations) != len(self.sizes) - 2:
            raise ValueError("A network needs one activation for each hidden layer.")
        if not set(self.activations) <= set(ACTIVATIONS):
            raise ValueError(f"The activations are {', '.join(ACTIVATIONS)}.")
        if self.output not in OUTPUTS:
            raise ValueError(f"The outputs are {', '.join(OUTPUTS)}.")
        if self.convolutions and not self._convolutions_fit():
            raise ValueError("Each convolution must fit what it takes, and a dense layer follows.")
        if self.thetas.shape != (needed := count_thetas(self.sizes, self.convolutions),):
            raise ValueError(f"These layers need {needed:,} thetas.")

    def _convolutions_fit(self) -> bool:
        each = self.convolutions
        return (
            all(min(*c.takes, c.side, c.stride, c.pool) > 0 and min(c.gives) > 0 for c in each)
            and all(before.gives == after.takes for before, after in pairwise(each))
            and sizes_of(each) == self.sizes[:-1][: 1 + len(each)]
        )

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
        convolutions: Sequence[Convolution] = (),
    ) -> "Network":
        """A network ready to train. Without `start`, each layer gets the one that suits it."""
        if isinstance(activations, str):
            activations = [activations] * (len(sizes) - 2)
        thetas = np.zeros(count_thetas(sizes, convolutions), dtype)
        network = cls(tuple(sizes), tuple(activations), output, thetas, tuple(convolutions))
        random = np.random.RandomState(seed)
        for theta, name in zip(network.matrices, [*activations, output], strict=True):
            suited = "he" if "relu" in name else "lecun"
            theta[:] = starting_theta(start or suited, len(theta), theta.shape[1] - 1, random)
        return network

    @classmethod
    def from_matrices(
        cls, matrices: Sequence[Array], activations: Sequence[str] = (), output: str = "sigmoid"
    ) -> "Network":
        """A network with copies of Θ₁, Θ₂, ..."""
        sizes = (matrices[0].shape[1] - 1, *map(len, matrices))
        thetas = np.concatenate(matrices, axis=None, dtype=np.result_type(np.float32, *matrices))
        return cls(sizes, tuple(activations), output, thetas)

    def copy(self) -> "Network":
        return replace(self, thetas=self.thetas.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied one by one, the layers' matrices would stop being views of `thetas`.
        return Network, (self.sizes, self.activations, self.output, self.thetas, self.convolutions)

    def as_matrices(self, flat: Array) -> list[Array]:
        """Cut a vector with a value for each theta into views shaped like Θ₁, Θ₂, ..."""
        matrices = []
        for rows, columns in theta_shapes(self.sizes, self.convolutions):
            matrices.append(flat[: rows * columns].reshape(rows, columns))
            flat = flat[rows * columns :]
        return matrices

    @property
    def matrices(self) -> list[Array]:
        """Θ₁, Θ₂, ... They are views of `thetas`, so a change to either shows in both."""
        return self.as_matrices(self.thetas)

    @cached_property
    def layers(self) -> list[Layer]:
        functions = [ACTIVATIONS[name] for name in self.activations]
        functions.append((OUTPUTS[self.output][0], linear_slope))  # h - y needs no further slope.
        parts = zip_longest(self.matrices, functions, self.convolutions)
        return [Layer(theta, g, slope, convolution) for theta, (g, slope), convolution in parts]

    @cached_property
    def is_weight(self) -> Array:
        """1 for each weight in `thetas`, and 0 for each bias."""
        mask = np.ones_like(self.thetas)
        for matrix in self.as_matrices(mask):
            matrix[:, 0] = 0
        return mask

    @cached_property
    def products(self) -> int:
        """The multiplications that one example takes. A filter's are repeated for each patch."""
        return sum(
            layer.theta.size * (layer.convolution.places if layer.convolution else 1)
            for layer in self.layers
        )

    @cached_property
    def block_size(self) -> int:
        """How many examples to pass at once: few enough to fit the CPU's cache, and to be quick."""
        if self.convolutions:
            return 1 + 2**21 // max(c.places * max(c.theta_shape) for c in self.convolutions)
        return min(max(512, 2**16 // max(8, *self.sizes[1:])), 1 + 2**30 // len(self.thetas))

    def last_values(self, inputs: Array) -> Values:
        """Like `forward(...)[-1]`, without the memory that the other layers' values take."""
        for layer in self.layers[:-1]:
            inputs = with_bias(forward([layer], inputs)[0].a)
        return forward(self.layers[-1:], inputs)[0]

    @np.errstate(over="ignore")  # e⁻ᶻ may reach infinity, and then g(z) is rightly 0.
    def predict(self, x: Array) -> Array:
        """The answers h, m x outputs, for m x inputs."""
        size = self.block_size
        h = np.empty((len(x), self.sizes[-1]), self.thetas.dtype)
        for at in range(0, len(x), size):
            inputs = with_bias(np.asarray(x[at : at + size], h.dtype).T)
            h[at : at + size] = self.last_values(inputs).a.T
        return h
