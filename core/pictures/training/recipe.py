"""The options of a run on pictures, and the network and training that they describe."""

import math
from dataclasses import dataclass
from functools import partial
from operator import index

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.limits import check_network_size
from thetalab.core.nn import Convolution, Examples, Network, Training, TrainingRecipe, sizes_of
from thetalab.core.nn.convolution import Shape

from .augmenting import augmented

MOST_LAYERS = 64
_LISTS = ("filters", "layers")


@dataclass(frozen=True)
class PictureRecipe:
    """`filters` has a count for each convolutional layer, and `layers` for each dense one."""

    filters: tuple[int, ...] = (16, 32)
    layers: tuple[int, ...] = (64,)
    epochs: int = 8
    learning_rate: float = 0.005
    batch_size: int = 32
    augment: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        try:
            for name in _LISTS:
                object.__setattr__(self, name, tuple(map(index, getattr(self, name))))
            for name in ("epochs", "batch_size", "seed"):
                object.__setattr__(self, name, index(getattr(self, name)))
        except TypeError:
            kind = "whole numbers, such as (16, 32)" if name in _LISTS else "a whole number"
            raise InputError(f"Give {name} as {kind}.") from None
        if len(self.layers) > MOST_LAYERS or min((*self.filters, *self.layers), default=1) < 1:
            raise InputError(
                f"There can be up to {MOST_LAYERS} dense layers, and every layer needs at least "
                "one filter or unit."
            )
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be between 0 and {2**32 - 1:,}.")
        try:
            self._for_training()
        except ValueError as error:
            raise InputError(str(error)) from None

    def convolutions(self, shape: Shape) -> tuple[Convolution, ...]:
        """The first filters are 5 x 5 and the later ones 3 x 3. Each layer halves the maps."""
        found: list[Convolution] = []
        for filters in self.filters:
            takes, side = (found[-1].gives, 3) if found else (shape, 5)
            if min(Convolution(takes, filters, side).gives[1:]) < 1:
                raise InputError(
                    f"Pictures of {shape[2]} x {shape[1]} pixels have room for only {len(found)} "
                    "convolutional layers, because each layer halves them."
                )
            found.append(Convolution(takes, filters, side))
        return tuple(found)

    def network(self, shape: Shape, classes: int) -> Network:
        convolutions = self.convolutions(shape)
        first = sizes_of(convolutions) if convolutions else (math.prod(shape),)
        sizes = (*first, *self.layers, classes)
        check_network_size(sizes, convolutions)
        return Network.random(
            sizes, "relu", "softmax", seed=self.seed, dtype=np.float32, convolutions=convolutions
        )

    def training(
        self, network: Network, shape: Shape, examples: Examples, validation: Examples | None = None
    ) -> Training:
        vary = partial(augmented, shape) if self.augment else None
        return Training(network, examples, self._for_training(), validation, vary)

    def _for_training(self) -> TrainingRecipe:
        return TrainingRecipe(
            "adam", self.learning_rate, self.epochs, self.batch_size, seed=self.seed, settle=True
        )
