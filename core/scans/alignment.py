"""Put a brain in the training frame: centred, at one size and at one brightness.

Position and size come from the outline alone, with ventricles and sulci filled in, so that lost
tissue inside the outline stays visible instead of being scaled away.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .scan_set import ALIGNED_SHAPE, Pixels
from .surroundings import clear_surroundings

WHITE_MATTER = 220  # grey level of the brightest tissue, once aligned
_EDGE = 0.1  # where the outline runs, as a share of the brightest tissue
_REACH = 2.15  # the frame reaches this many standard deviations from the outline's centre
_LARGEST_SIDE = 640  # anything larger is shrunk first


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Brain(NamedTuple):
    """A picture with nothing but its main shape left, and the frame around that shape."""

    image: Image.Image
    box: Box
    cleared: bool  # a frame, margin or caption was removed


def find_brain(image: Image.Image) -> Brain | None:
    """Locate the main bright shape, or give None if nothing stands out from the background."""
    factor = -(-max(image.size) // _LARGEST_SIDE)
    if factor > 1:
        return _find_in_large(image, factor)
    pixels = np.asarray(image)
    box = _outline_box(pixels, alone=True)
    if box:
        return Brain(image, box, cleared=False)
    pixels = clear_surroundings(pixels)
    box = _outline_box(pixels, alone=False)
    return Brain(Image.fromarray(pixels), box, cleared=True) if box else None


def _find_in_large(image: Image.Image, factor: int) -> Brain | None:
    """Search a shrunken copy, then look closer if the brain is a small part of it."""
    brain = find_brain(image.reduce(factor))
    if brain is None:
        return None
    left, top, right, bottom = (side * factor for side in brain.box)
    if max(right - left, bottom - top) > max(image.size) / 2:
        return brain
    around = (max(left - factor, 0), max(top - factor, 0))
    closer = find_brain(
        image.crop((*around, min(right + factor, image.width), min(bottom + factor, image.height)))
    )
    return closer._replace(cleared=True) if closer else brain


def _outline_box(pixels: Pixels, alone: bool) -> Box | None:
    """The frame around the bright pixels; if `alone`, only when they form one rounded shape."""
    sample = pixels[::3, ::3]
    bright = sample[sample > sample.max() // 3]
    if bright.size < 16:
        return None
    mask = pixels > int(_EDGE * 1.2 * bright.sum() / bright.size)
    across, down = _spans(mask), _spans(mask.T)
    if alone and not (_is_rounded(*across) and _is_rounded(*down) and sample.min() == 0):
        return None
    (left, right), (top, bottom) = _reach(*across[1:]), _reach(*down[1:])
    return Box(left, top, right, bottom)


Indices = NDArray[np.intp]


def _spans(mask: NDArray[np.bool_]) -> tuple[Indices, Indices, Indices]:
    """The rows that hold anything, with where each one's content starts and stops."""
    starts = mask.argmax(axis=1)
    rows = np.flatnonzero(starts | mask[:, 0])
    return rows, starts[rows], mask.shape[1] - mask[:, ::-1].argmax(axis=1)[rows]


def _is_rounded(rows: Indices, starts: Indices, stops: Indices) -> bool:
    """No gaps, narrow ends and no sudden bulges: so no frame, caption or second object."""
    widths = stops - starts
    widest, end = widths.max(), len(rows) // 12 + 1
    return bool(
        rows[-1] - rows[0] == len(rows) - 1
        and len(rows) > 4 * end
        and max(widths[0], widths[-1]) < 0.5 * widest
        and np.abs(widths[end + 1 : -end] - widths[end : -end - 1]).max() < 0.08 * widest + 3
    )


def _reach(starts: Indices, stops: Indices) -> tuple[float, float]:
    """Centre ± _REACH standard deviations of the filled spans: far steadier than their extremes."""
    area = int((stops - starts).sum())
    centre = int(stops @ stops - starts @ starts) / 2 / area
    second = int((stops * stops) @ stops - (starts * starts) @ starts) / 3 / area
    reach = _REACH * (second - centre**2) ** 0.5
    return centre - reach, centre + reach


def resample(brain: Brain, quarter_turns: int = 0) -> Pixels:
    """The brain in the training frame, turned anticlockwise."""
    image, box = brain.image, brain.box
    overhang = max(-box.left, -box.top, box.right - image.width, box.bottom - image.height)
    if overhang > 0:
        pad = int(overhang) + 1
        image = image.crop((-pad, -pad, image.width + pad, image.height + pad))
        box = Box(*(side + pad for side in box))
    size = ALIGNED_SHAPE if quarter_turns % 2 else ALIGNED_SHAPE[::-1]
    pixels = np.asarray(image.resize(size, Image.Resampling.BILINEAR, box))
    return _level(np.rot90(pixels, quarter_turns) if quarter_turns else pixels)


def _level(pixels: Pixels) -> Pixels:
    """Scale so that white matter, the brightest quarter bar its very top, is WHITE_MATTER."""
    ranked = np.sort(pixels[::2, ::2], axis=None, kind="stable")
    white = ranked[int(0.8 * ranked.size) : int(0.97 * ranked.size)]
    gain = np.float32(WHITE_MATTER * white.size / max(int(white.sum()), 1))
    levelled: Pixels = np.minimum(pixels * gain + 0.5, 255).astype(np.uint8)
    return levelled
