"""Augmentation: each batch is turned, scaled and shifted a little, so no picture is seen twice."""

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.nn.convolution import Shape

MOST_DEGREES = 12
MOST_STRETCH = 0.12
MOST_SHIFT = 0.08  # Of the picture's side.


def augmented(shape: Shape, x: Array, random: np.random.Generator) -> Array:
    """x has a column for each picture. All get the same change, which makes it quick.

    Nothing is mirrored, because that would change the meaning of a letter or an arrow.
    """
    angle, lean = np.radians(random.uniform(-MOST_DEGREES, MOST_DEGREES, 2))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle) + lean, np.cos(angle)]])
    stretch = 1 + random.uniform(-MOST_STRETCH, MOST_STRETCH, 2)
    shift = random.uniform(-MOST_SHIFT, MOST_SHIFT, 2) * shape[1:]
    return moved(shape, x, turn * stretch, shift)


def moved(shape: Shape, x: Array, matrix: Array, shift: Array) -> Array:
    """Each pixel p, counted from the centre, gets the value found at matrix · p - shift.

    That is a mix of the four nearest pixels. Beyond an edge, the edge's pixels go on.
    """
    channels, height, width = shape
    last = np.array([[height - 1], [width - 1]])
    places = np.indices((height, width)).reshape(2, -1) - last / 2
    places = np.clip(matrix.dot(places) - shift[:, None] + last / 2, 0, last)
    (top, left), (bottom, right) = np.floor(places).astype(int), np.ceil(places).astype(int)
    down, across = (places % 1).astype(x.dtype)[:, :, None]
    pixels = np.ascontiguousarray(x).reshape(channels, height * width, -1)

    def along(row: Array) -> Array:
        first, second = (pixels.take(row * width + column, axis=1) for column in (left, right))
        return first + (second - first) * across

    upper = along(top)
    return (upper + (along(bottom) - upper) * down).reshape(x.shape)
