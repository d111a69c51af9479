"""Turns a pen's strokes into a picture like MNIST's.

MNIST's digits were scaled to fit a box of 20 pixels, and put with their centre of mass in the
middle of 28. Here the pen's path is scaled first and inked afterwards, so a small drawing gets as
thick a line as a large one.
"""

import numpy as np

from thetalab.core.nn.arrays import Array

PAD = 1000  # A place on the pad is two whole numbers up to this, from the top left.
MOST_POINTS = 1500
SIDE, BOX = 28, 20
PEN_WIDTH = 2.6  # In pixels of 28: about the median of the bundled digits.
SMALLEST = 40  # On the pad. A smaller mark is a dot, and is not enlarged to fill the box.


def read_strokes(text: str) -> list[Array]:
    """Each stroke is n x 2. The text "1,2,3,4;5,6" is a line and a dot."""
    if text.count(",") + text.count(";") >= 2 * MOST_POINTS:
        raise ValueError("The drawing has too many points.")
    strokes = [[int(number) for number in part.split(",")] for part in text.split(";") if part]
    if not all(0 <= number <= PAD for stroke in strokes for number in stroke):
        raise ValueError("The drawing leaves the pad.")
    return [np.array(stroke, np.float32).reshape(-1, 2) for stroke in strokes]


def ink(strokes: list[Array], side: int = SIDE) -> Array:
    """A square picture, with 1 for ink and 0 for paper."""
    if not strokes:
        return np.zeros((side, side), np.float32)
    points, pen = np.concatenate(strokes), PEN_WIDTH * side / SIDE
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (BOX * side / SIDE - pen) / max(*(high - low), SMALLEST)
    paths = [(stroke - (low + high) / 2) * scale + side / 2 for stroke in strokes]
    picture = _trace(paths, side, pen)
    places = np.arange(side)
    centre = np.array([picture.sum(axis=0) @ places, picture.sum(axis=1) @ places]) / picture.sum()
    return shifted(picture, *np.rint(side / 2 - centre).astype(int))


def on_paper(drawing: str, side: int = SIDE, paper: float = 0) -> Array:
    """Bytes, for a network whose pictures' usual level is `paper`. On light paper, ink is black."""
    contrast = (0 if paper > 127 else 255) - paper
    return np.rint(paper + contrast * ink(read_strokes(drawing), side)).astype(np.uint8)


def shifted(pictures: Array, right: int, down: int = 0) -> Array:
    """Move pictures, whose last axes are rows and columns. Their edges fill the gap."""
    rows, columns = (np.arange(length) for length in pictures.shape[-2:])
    return pictures.take(rows - down, -2, mode="clip").take(columns - right, -1, mode="clip")


def _trace(paths: list[Array], side: int, pen: float) -> Array:
    """Ink each pixel by its distance from the nearest piece of a path. A place is x + iy."""
    lines = [path @ np.array([1, 1j], np.complex64) for path in paths]
    starts = np.concatenate(lines)
    steps = np.concatenate([np.diff(line, append=line[-1]) for line in lines])
    centres = np.arange(side, dtype=np.float32) + 0.5
    picture = np.empty((side, side), np.float32)
    for row, y in enumerate(centres):
        offsets = (centres + 1j * y)[:, None] - starts
        along = (offsets * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-9)
        distances = abs(offsets - along.clip(0, 1) * steps).min(axis=1)
        picture[row] = (pen / 2 + 0.5 - distances).clip(0, 1)
    return picture
