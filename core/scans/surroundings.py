"""Remove what a screenshot puts around a scan: margins, frames, captions and colour bars."""

import numpy as np
from numpy.typing import NDArray

from .scan_set import Pixels

_SAME_SHADE = 10  # grey levels by which a margin may vary
_DARK = 20  # at most this bright counts as background


def clear_surroundings(pixels: Pixels) -> Pixels:
    """A copy in which everything but the largest shape that is not a rectangle is black."""
    from scipy import ndimage  # slow to import, and a clean scan never needs it

    pixels = _without_margin(pixels - pixels.min())
    threshold = min(_DARK, int(pixels.max()) // 10)
    shapes, _ = ndimage.label(pixels > threshold)
    boxes = ndimage.find_objects(shapes)
    areas = [shapes[box].size for box in boxes]
    for index in np.argsort(areas)[::-1][:20]:
        shape = shapes == index + 1
        if not _is_rectangle(shape[boxes[index]]):
            pixels[~ndimage.maximum_filter(_filled(shape), 3)] = 0
            return pixels
        pixels[shape] = 0
    return np.zeros_like(pixels)


def _without_margin(pixels: Pixels) -> Pixels:
    """Blacken the border's own shade wherever it reaches in from the edge."""
    from scipy import ndimage

    shade = int(np.median(_border(pixels)))
    if shade <= _SAME_SHADE:
        return pixels
    regions, _ = ndimage.label(np.abs(pixels.astype(np.int16) - shade) <= _SAME_SHADE)
    outside = np.zeros(regions.max() + 1, dtype=bool)
    outside[_border(regions)] = True
    outside[0] = False
    pixels[outside[regions]] = 0
    return pixels


def _border(values: NDArray[np.integer]) -> NDArray[np.integer]:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _filled(shape: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Every pixel with some of the shape to its left and right, or above and below it."""
    grow = np.logical_or.accumulate
    across = grow(shape, axis=1) & grow(shape[:, ::-1], axis=1)[:, ::-1]
    filled: NDArray[np.bool_] = across | (grow(shape, axis=0) & grow(shape[::-1], axis=0)[::-1])
    return filled


def _is_rectangle(shape: NDArray[np.bool_]) -> bool:
    """A frame or bar fills its box, a rule or corner hardly any of it; an oval fills 79%."""
    return not 0.5 < _filled(shape).mean() < 0.9
