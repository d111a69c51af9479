"""Blurring, resizing and scaling many small pictures at once.

Saved models depend on these exact weights, which are not those of Pillow's or SciPy's filters.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thetalab.core.nn.arrays import Array


def smoothed(pictures: Array, width: float, shape: tuple[int, int] | None = None) -> Array:
    """A picture or a stack of them, blurred by a Gaussian, and resized if a shape is given."""
    before = pictures.shape[-2:]
    down, across = (_gaussian(*sides, width) for sides in zip(before, shape or before, strict=True))
    return down @ pictures.astype(np.float32, copy=False) @ across.T


@cache
def _gaussian(before: int, after: int, width: float) -> Array:
    """A matrix that resamples a line of pixels, with a Gaussian `width` new pixels wide."""
    old = (np.arange(before) + 0.5) * after / before
    distance = (old - (np.arange(after)[:, None] + 0.5)) / width
    weights = np.exp(-(distance**2) / 2) * (np.abs(distance) < 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def to_pixels(levels: Array) -> NDArray[np.uint8]:
    """Round to the nearest grey level from 0 to 255. This overwrites `levels`."""
    levels += 0.5
    return levels.clip(0, 255, out=levels).astype(np.uint8)


def as_stack(images: Sequence[Image.Image]) -> NDArray[np.uint8]:
    """Grey pictures of one size, as n x height x width."""
    width, height = images[0].size
    pixels = b"".join(image.tobytes() for image in images)
    return np.frombuffer(pixels, np.uint8).reshape(len(images), height, width)


def unit(rows: Array) -> Array:
    """Rows scaled to length 1. A row that is only rounding noise stays near 0."""
    rows = rows.astype(np.float32, copy=False)
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 0.01)[:, None]
