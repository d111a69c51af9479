"""Convolution is the same Θ applied to every patch of a picture. Pooling keeps the largest sums.

A picture is a column of values in the order channel, row, column. A convolutional layer cuts it
into patches and treats each patch as one more example, so z = Θ · patches, as in any other layer.
Each row of Θ is a filter, and its sums form a map, which is a channel for the next layer.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array

Shape = tuple[int, int, int]  # Channels, height and width.


class Convolution(NamedTuple):
    """Filters of side x side pixels, placed `stride` apart, and pooled in pool x pool squares."""

    takes: Shape
    filters: int
    side: int = 3
    stride: int = 1
    pool: int = 2

    @property
    def gives(self) -> Shape:
        """The pooled maps. A patch or a square that would cross the edge is left out."""
        _, height, width = ((size - self.side) // self.stride + 1 for size in self.takes)
        return self.filters, height // self.pool, width // self.pool

    @property
    def theta_shape(self) -> tuple[int, int]:
        return self.filters, 1 + self.takes[0] * self.side**2

    def patches(self, inputs: Array) -> Array:
        """From a column for each picture to a column for each patch, under the row of ones."""
        windows = self._windows(inputs[1:].copy())
        patches = np.empty((self.theta_shape[1], windows[0, 0, 0].size), inputs.dtype)
        patches[0] = 1
        patches[1:].reshape(windows.shape)[:] = windows
        return patches

    def add_up(self, delta: Array) -> Array:
        """δ goes back from the patches: a pixel gets the sum over every patch that it was in."""
        pictures = np.zeros((np.prod(self.takes), delta.shape[1] // self.places), delta.dtype)
        windows = self._windows(pictures)
        delta = delta.reshape(windows.shape)
        for row, column in np.ndindex(self.side, self.side):  # Patches overlap, so take turns.
            windows[:, row, column] += delta[:, row, column]
        return pictures

    def pooled(self, z: Array) -> Array:
        """The largest z of each square, with a column for each picture again."""
        return self._squares(z).max(axis=1).reshape(-1, z.shape[1] // self.places)

    def unpooled(self, delta: Array, z: Array) -> Array:
        """δ goes back to the largest z of each square. Equal ones share it."""
        squares = self._squares(z)
        won = squares == squares.max(axis=1, keepdims=True)
        share = delta.reshape(self.filters, 1, -1) / won.sum(axis=1, keepdims=True, dtype=np.uint8)
        return (won * share).reshape(z.shape)

    def maps(self, z: Array) -> Array:
        """z, or its δ, as filters x height x width x pictures."""
        filters, height, width = self.gives
        squares = z.reshape(filters, self.pool, self.pool, height, width, -1)
        in_place = squares.transpose(0, 3, 1, 4, 2, 5)
        return in_place.reshape(filters, height * self.pool, width * self.pool, -1)

    @property
    def places(self) -> int:
        """How many patches one picture has."""
        _, height, width = self.gives
        return height * width * self.pool**2

    def _squares(self, z: Array) -> Array:
        return z.reshape(self.filters, self.pool**2, -1)

    def _windows(self, pictures: Array) -> Array:
        """A view of every patch, in the order that makes pooling a maximum along one axis.

        The axes are the channel, row and column within the patch; the patch's row and column
        within its pooling square; that square's row and column; and the picture.
        """
        side, stride, pool, (_, height, width) = self.side, self.stride, self.pool, self.gives
        pictures = pictures.reshape(*self.takes, -1)
        windows = sliding_window_view(pictures, (side, side), axis=(1, 2), writeable=True)
        windows = windows[:, ::stride, ::stride][:, : height * pool, : width * pool]
        windows = windows.reshape(len(pictures), height, pool, width, pool, -1, side, side)
        return windows.transpose(0, 6, 7, 2, 4, 1, 3, 5)
