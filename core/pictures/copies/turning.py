"""Turned copies of plain pictures, which all match one another once they may be moved and zoomed.

A turn about the middle keeps the shades at each distance from it, and those tell one disc from
the next.
"""

from collections.abc import Generator

import numpy as np

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed
from thetalab.core.stacks.steps import in_steps

from .views import framing, rings, series

_TEXT = "Looking for turned copies"
_SIDE = 24
_RINGS = rings(_SIDE, np.linspace(0.08, 0.8, 8), framing())
# On a square grid, a plain ground would otherwise seem to have waves.
_RINGS[:, 1:] -= _RINGS[:, :1] * (_RINGS[:, 1:].sum(axis=0) / _RINGS[:, :1].sum(axis=0))
_NEAREST = 8
_COMPARISONS_A_STEP = 6_000_000
_AS_A_LINK = 5  # Profiles say less than pictures do, so a difference between them counts for more.


def find_turned(thumbnails: Array) -> Generator[Step, None, tuple[Array, Array]]:
    """Links from each picture to the few with the nearest profiles, and the links' lengths."""
    profiles = yield from part(in_steps(_TEXT, _profiles, thumbnails), 0, 0.3)
    rows = profiles.reshape(len(profiles), -1)
    sizes, contrast = np.vecdot(rows, rows), (profiles[:, 1:] ** 2).sum(axis=(1, 2))
    count, pairs, lengths = min(_NEAREST, len(rows) - 1), [], []
    for own in np.array_split(np.arange(len(rows)), len(rows) ** 2 // _COMPARISONS_A_STEP + 1):
        yield Step(0.3 + 0.7 * own[0] / len(rows), _TEXT)
        distances = sizes - 2 * rows[own] @ rows.T
        distances[np.arange(len(own)), own] = np.inf
        first, second = own.repeat(count), np.argpartition(distances, count)[:, :count].ravel()
        gaps = rows[first] - rows[second]
        pairs.append(np.column_stack([first, second]))
        lengths.append(np.vecdot(gaps, gaps) / (contrast[first] + contrast[second] + 1e-6))
    return np.vstack(pairs), _AS_A_LINK * np.hstack(lengths)


def _profiles(thumbnails: Array) -> Array:
    """The strength of each wave round each ring, against the picture's brightness."""
    waves = np.abs(series(smoothed(thumbnails, 0.5, (_SIDE, _SIDE)), _RINGS))
    return waves / (waves[:, :1].mean(axis=2, keepdims=True) + 1)
