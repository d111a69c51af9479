"""Convolution is the same Θ applied to every patch of a picture. Pooling keeps the largest sums.

A picture is a column of values in the order channel, row, column. A convolutional layer cuts it
into patches and treats each patch as one more example, so z = Θ · patches, as in any other layer.
Each row of Θ is a filter, and its sums form a map, which is a channel for the next layer.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array

Shape = tuple[int, int, int]  # Channels, height and width.


@dataclass(frozen=True)
class Convolution:
    """Filters of side x side pixels, placed `stride` apart, and pooled in pool x pool squares."""

    takes: Shape
    filters: int
    side: int = 3
    stride: int = 1
    pool: int = 2

    @cached_property
    def gives(self) -> Shape:
        """The pooled maps. A patch or a square that would cross the edge is left out."""
        _, height, width = ((size - self.side) // self.stride + 1 for size in self.takes)
        return self.filters, height // self.pool, width // self.pool

    @property
    def places(self) -> int:
        """How many patches one picture has."""
        _, height, width = self.gives
        return height * width * self.pool**2

    @property
    def theta_shape(self) -> tuple[int, int]:
        return self.filters, 1 + self.takes[0] * self.side**2

    def patches(self, inputs: Array) -> Array:
        """From a column for each picture to a column for each patch, under the row of ones."""
        return inputs.take(self._input_rows, axis=0).reshape(len(self._input_rows), -1)

    def pooled(self, z: Array) -> Array:
        """The largest z of each square, with a column for each picture again.

        Every g rises with z, so pooling before g gives the same a as pooling after it.
        """
        return self._squares(z).max(axis=1).reshape(-1, z.shape[1] // self.places)

    def unpooled(self, delta: Array, z: Array) -> Array:
        """δ goes back to the largest z of each square. Equal ones share it."""
        squares = self._squares(z)
        won = squares == squares.max(axis=1, keepdims=True)
        winners = won.sum(axis=1, keepdims=True, dtype=np.min_scalar_type(self.pool**2))
        return (won * (delta.reshape(winners.shape) / winners)).reshape(z.shape)

    def gradient(self, delta: Array, patches: Array) -> Array:
        """δ · patchesᵀ, as in any layer. With so many columns, this order is a third quicker."""
        return patches.dot(delta.T).T

    def add_up(self, delta: Array) -> Array:
        """δ goes back from the patches: a pixel gets the sum over every patch that it was in."""
        copies = delta.reshape(-1, delta.shape[1] // self.places)
        copies = np.vstack([copies, np.zeros_like(copies[0])])
        return copies.take(self._copies_of_pixels, axis=0).sum(axis=0)

    def maps(self, z: Array) -> Array:
        """z, or its δ, as filters x height x width x pictures."""
        filters, height, width = self.gives
        squares = z.reshape(filters, self.pool, self.pool, height, width, -1)
        in_place = squares.transpose(0, 3, 1, 4, 2, 5)
        return in_place.reshape(filters, height * self.pool, width * self.pool, -1)

    def _squares(self, z: Array) -> Array:
        return z.reshape(self.filters, self.pool**2, -1)

    @cached_property
    def _input_rows(self) -> Array:
        """For each theta of a filter, and each place, the row of the inputs that it multiplies.

        The places list every square's top left corner, then every top right one, and so on, which
        makes pooling a maximum along one axis.
        """
        side, stride, pool, (_, height, width) = self.side, self.stride, self.pool, self.gives
        rows = 1 + np.arange(math.prod(self.takes)).reshape(self.takes)
        windows = sliding_window_view(rows, (side, side), axis=(1, 2))[:, ::stride, ::stride]
        windows = windows[:, : height * pool, : width * pool]
        # The axes: channel; a square's row, and the row within it; the same for columns; and the
        # row and column within the patch.
        windows = windows.reshape(-1, height, pool, width, pool, side, side)
        by_weight = windows.transpose(0, 5, 6, 2, 4, 1, 3).reshape(-1, self.places)
        return np.vstack([np.zeros_like(by_weight[0]), by_weight])  # The bias takes the ones.

    @cached_property
    def _copies_of_pixels(self) -> Array:
        """Where in the patches each pixel went, as their first pixel, their second, and so on.

        A pixel near an edge is in fewer patches. Its gaps hold -1, the row of zeros in `add_up`.
        """
        pixels = self._input_rows[1:].reshape(-1, self.side**2, self.places) - 1
        found = np.full((self.side**2, math.prod(self.takes)), -1)
        within_patch = np.arange(self.side**2)[:, None]
        found[within_patch, pixels] = np.arange(pixels.size).reshape(pixels.shape)
        return found
