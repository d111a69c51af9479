"""Undo a viewer's contrast curve, so that a shade means the same tissue in every picture.

Saved models depend on these exact numbers.
"""

import numpy as np

from thetalab.core.scans.scan_set import ALIGNED_SHAPE, Pixels
from thetalab.core.stacks.filters import to_pixels

_DOWN, _ACROSS = np.meshgrid(*(np.linspace(-1, 1, side) for side in ALIGNED_SHAPE), indexing="ij")
RADIUS = np.hypot(_DOWN, _ACROSS)  # of each aligned pixel; the brain's edge is at about 0.92
_INSIDE = np.flatnonzero(RADIUS < 0.85)
# Two bands of the brain's pixels, ranked by shade, and their means in a typical training slice.
# The bright one stops short of the top, which a narrow window clips.
_DARK_BAND, _BRIGHT_BAND = (0.2, 0.5), (0.6, 0.8)
_USUAL_DARK, _USUAL_BRIGHT = 140.5, 207.0


def standard_contrast(aligned: Pixels) -> Pixels:
    """Each picture under the one curve, gain · shadeᵖᵒʷᵉʳ, that gives both bands their usual mean.

    Two such curves in a row make a third, so whatever gamma came before is cancelled.
    """
    ranked = ranked_shades(aligned)
    dark, bright = (
        ranked[:, int(low * len(_INSIDE)) : int(high * len(_INSIDE))].mean(axis=1).clip(1)[:, None]
        for low, high in (_DARK_BAND, _BRIGHT_BAND)
    )
    # The floor is for a flat picture, which has no contrast to stretch.
    power = np.log(_USUAL_BRIGHT / _USUAL_DARK) / np.log(bright / dark).clip(0.05)
    curves = to_pixels(_USUAL_BRIGHT * (np.arange(256) / bright) ** power)
    standard = np.empty_like(aligned)
    for curve, picture, result in zip(curves, aligned, standard, strict=True):
        curve.take(picture, out=result)
    return standard


def ranked_shades(aligned: Pixels) -> Pixels:
    """Each brain's pixels, bar those at its edge, in ascending order."""
    return np.sort(aligned.reshape(len(aligned), RADIUS.size).take(_INSIDE, axis=1), kind="stable")
