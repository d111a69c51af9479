"""Put a brain in the training frame: centred, at one size and at one brightness.

Position and size come from the outline alone, with ventricles and sulci filled in, so that lost
tissue inside the outline stays visible instead of being scaled away.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .scan_set import ALIGNED_SHAPE, Pixels
from .surroundings import clear_surroundings

WHITE_MATTER = 220  # grey level of the brightest tissue, once aligned
_EDGE = 0.2  # the outline's grey level as a share of the tissue's: above JPEG ringing
_REACH = 2.17  # the frame reaches this many standard deviations from the outline's centre
_LARGEST_SIDE = 640  # anything larger is shrunk first
_LEAST_LEAN = 0.025  # correlation of x with y inside the outline: a tilt of about 3.5 degrees
_VISIBLE = 40  # grey levels

USUAL_PLACE = (0.076, 0.048, 0.912, 0.949)  # the box in a training picture, as shares of its sides
CLEARED = "cleared the margin, frame or captions"
STRAIGHTENED = "straightened"
CROPPED = "cropped to the brain"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Brain(NamedTuple):
    """A picture with nothing but its main shape left, and the frame around that shape."""

    image: Image.Image
    box: Box
    steps: tuple[str, ...] = ()


class _Outline(NamedTuple):
    box: Box
    tilt: float  # degrees clockwise from the nearest axis
    alone: bool  # the bright pixels form one rounded shape on black


def find_brain(image: Image.Image) -> Brain | None:
    """Locate the main bright shape, or give None if nothing stands out from the background."""
    factor = -(-max(image.size) // _LARGEST_SIDE)
    if factor > 1:
        return _find_in_large(image, factor)
    pixels = np.asarray(image)
    outline = _outline(pixels)
    steps: tuple[str, ...] = ()
    if not (outline and outline.alone):
        cleared = clear_surroundings(pixels)
        if np.count_nonzero(pixels - cleared > _VISIBLE) > 0.001 * pixels.size:
            steps += (CLEARED,)
        image, outline = Image.fromarray(cleared), _outline(cleared)
    if outline and outline.tilt:
        image = image.rotate(outline.tilt, Image.Resampling.BICUBIC, expand=True)
        outline, steps = _outline(np.asarray(image)), (*steps, STRAIGHTENED)
    if outline is None:
        return None
    places = zip(outline.box, image.size * 2, USUAL_PLACE, strict=True)
    if any(abs(side / size - usual) > 0.06 for side, size, usual in places):
        steps += (CROPPED,)
    return Brain(image, outline.box, steps)


def _find_in_large(image: Image.Image, factor: int) -> Brain | None:
    """Search a shrunken copy, then look closer if the brain is a small part of it."""
    brain = find_brain(image.reduce(factor))
    if brain is None or STRAIGHTENED in brain.steps:
        return brain
    left, top, right, bottom = (side * factor for side in brain.box)
    if max(right - left, bottom - top) > max(image.size) / 2:
        return brain
    around = (max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height))
    closer = find_brain(image.crop(around))
    return closer._replace(steps=brain.steps) if closer else brain


def _outline(pixels: Pixels) -> _Outline | None:
    sample = pixels[::3, ::3].ravel()
    bright = sample[sample > sample.max() // 3]
    if bright.size < 16:
        return None
    mask = pixels > int(_EDGE * bright.sum() / bright.size)
    across, down = _spans(mask), _spans(mask.T)
    (x, width), (y, height) = _moments(*across[1:]), _moments(*down[1:])
    return _Outline(
        Box(x - _REACH * width, y - _REACH * height, x + _REACH * width, y + _REACH * height),
        _tilt(across, x, y, width, height),
        _is_rounded(*across) and _is_rounded(*down) and sample.min() == 0,
    )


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
        rows[-1] - rows[0] <= len(rows) + 1
        and len(rows) > 4 * end
        and max(widths[0], widths[-1]) < 0.5 * widest
        and np.abs(widths[end + 1 : -end] - widths[end : -end - 1]).max() < 0.15 * widest + 2
    )


def _moments(starts: Indices, stops: Indices) -> tuple[float, float]:
    """Centre and standard deviation of the filled spans: far steadier than their extremes."""
    area = int((stops - starts).sum())
    centre = int(stops @ stops - starts @ starts) / 2 / area
    second = int((stops * stops) @ stops - (starts * starts) @ starts) / 3 / area
    return centre, math.sqrt(second - centre**2)


def _tilt(
    spans: tuple[Indices, Indices, Indices], x: float, y: float, width: float, height: float
) -> float:
    """The lean of the outline's long axis, or 0 if training slices lean as much."""
    rows, starts, stops = spans
    widths = stops - starts
    covariance = float((widths * (rows + 0.5 - y)) @ ((starts + stops) / 2 - x) / widths.sum())
    if abs(covariance) < _LEAST_LEAN * width * height:
        return 0.0
    long_axis = math.degrees(math.atan2(2 * covariance, width**2 - height**2)) / 2
    return (long_axis + 45) % 90 - 45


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


def in_usual_place(aligned: Pixels) -> Image.Image:
    """An aligned brain on the black canvas of a training picture."""
    left, top, right, bottom = USUAL_PLACE
    width, height = ALIGNED_SHAPE[1] / (right - left), ALIGNED_SHAPE[0] / (bottom - top)
    return Image.fromarray(aligned).crop(
        (-left * width, -top * height, (1 - left) * width, (1 - top) * height)
    )


def _level(pixels: Pixels) -> Pixels:
    """Scale so that white matter, the brightest quarter bar its very top, is WHITE_MATTER."""
    ranked = np.sort(pixels[::2, ::2], axis=None, kind="stable")
    white = ranked[int(0.8 * ranked.size) : int(0.97 * ranked.size)]
    gain = np.float32(WHITE_MATTER * white.size / max(int(white.sum()), 1))
    levelled: Pixels = np.minimum(pixels * gain + 0.5, 255).astype(np.uint8)
    return levelled
