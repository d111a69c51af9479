"""Poor copies of a true slice: sharpen those that can be saved, and name the fault of the rest.

The calibrated network tells fluid from grey matter by shade, so it needs more of a copy than the
classic networks, which see only 50 x 50 pixels.
"""

from typing import NamedTuple

import numpy as np

from thetalab.core.scans.scan_set import Pixels
from thetalab.core.stacks.filters import smoothed, to_pixels

from .alignment import level, white_matter
from .contrast import RADIUS, ranked_shades
from .reference import SOFTEST, sharpness, shipped_reference

_ADVICE = "Give a better copy, or use the classic model, which needs less detail."
TOO_SMALL = f"The brain is too few pixels across for its fluid to be measured. {_ADVICE}"
BLURRED = f"It is so blurred that its fluid runs into the tissue around it. {_ADVICE}"
OVEREXPOSED = f"Its white matter is all one shade, as when a copy is too bright. {_ADVICE}"
_WIDEN = "Save it with a wider window or less contrast, or use the classic model."
WHITES_CLIPPED = f"Its brightest tissue is clipped to one shade, which cannot be undone. {_WIDEN}"
BLACKS_CLIPPED = f"Its fluid is clipped to pure black, which cannot be undone. {_WIDEN}"
CLIPPED = (WHITES_CLIPPED, BLACKS_CLIPPED)
POOR_COPY = (TOO_SMALL, BLURRED, OVEREXPOSED, *CLIPPED)

_LEAST_SCALE = 0.75  # a training picture at about 88 x 88
_SAVABLE = 0.88  # of the least sharp training slice
_USUAL_SHARPNESS, _SHARPENING = 0.86, 2.5
_ALLOWED_FOR = (1.0, 1.3)  # scales: training already allows for 128 x 128 copies
_LEAST_SHADES = 6  # grey levels across the white matter; training slices have 9 or more
_LEAST_TOP_SHADES = 3  # across the brightest fifth of the brain; training slices have 6 or more
_MOST_BLACK = 0.01  # of the middle of the brain; training slices have none
_MIDDLE = RADIUS < 0.5


class Copy(NamedTuple):
    """How good a copy of its slice one aligned picture is."""

    sharpness: float
    shades: int  # across its white matter
    top_shades: int
    black: float

    def fault(self, scale: float, thumbnail: bool) -> str:
        """Why it is too poor, or "". `scale` is the file's pixels for each aligned pixel.

        A classic data set's `thumbnail` is as good as that format gets, so its size is let pass.
        """
        if scale < _LEAST_SCALE and not thumbnail:
            return TOO_SMALL
        if self.sharpness < (SOFTEST if thumbnail else _SAVABLE) * _least_sharpness():
            return BLURRED
        return OVEREXPOSED if self.shades < _LEAST_SHADES else ""

    def clipping(self, thumbnail: bool) -> str:
        """Which end of its shades a window has cut off, or "". Shrinking alone can make black."""
        if self.top_shades < _LEAST_TOP_SHADES:
            return WHITES_CLIPPED
        return BLACKS_CLIPPED if self.black > _MOST_BLACK and not thumbnail else ""

    def is_soft(self, scale: float) -> bool:
        """Softer than any training slice, and not one of the copies that training allows for."""
        allowed_for = _ALLOWED_FOR[0] < scale < _ALLOWED_FOR[1]
        return not allowed_for and self.sharpness < _least_sharpness() - 1e-6


def measure_copies(aligned: Pixels) -> list[Copy]:
    shades = np.ptp(white_matter(aligned), axis=1)
    ranked = ranked_shades(aligned)
    top_shades = ranked[:, int(0.97 * ranked.shape[1])] - ranked[:, int(0.8 * ranked.shape[1])]
    black = (aligned[:, _MIDDLE] <= 1).mean(axis=1)
    measures = sharpness(aligned), shades, top_shades, black
    return list(map(Copy, *(measure.tolist() for measure in measures)))


def sharpened(picture: Pixels, copy: Copy) -> Pixels:
    """An unsharp mask, as strong as the copy is soft."""
    amount = _SHARPENING * (_USUAL_SHARPNESS - copy.sharpness)
    return level(to_pixels(picture + amount * (picture - smoothed(picture, 1.0)))[None])[0]


def _least_sharpness() -> float:
    """Of any training slice."""
    return float(shipped_reference().least_sharpness) / SOFTEST
