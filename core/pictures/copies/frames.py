"""Frames of one video, which lie next to each other in the set and drift slowly."""

from collections.abc import Generator

import numpy as np
from scipy.ndimage import binary_opening, find_objects, label, maximum_filter, median_filter

from thetalab.core.jobs import Step
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed
from thetalab.core.stacks.steps import in_steps

_TEXT = "Looking for frames of one video"
_LAGS = np.array([-24, -12, -6, 7, 13, 25])
_DRIFTING, _DRIFTING_NEARBY = 0.75, 0.62  # a step, against the distance to pictures further on
_DRIFTING_WITHIN = 0.8  # a run's steps, against its own pictures a few places apart
_RECOGNISABLE = 0.7  # a step, against the picture's own contrast
_STILL = 0.1  # a step, against the distance between any two pictures
_CUT = 3  # a step, against the longest of those round it


def link_frames(thumbnails: Array) -> Generator[Step, None, Array]:
    """Pairs of consecutive rows.

    Pictures of one class also lie together and look alike, but a picture is no more like the next
    than like the tenth after it. A frame is.
    """
    count = len(thumbnails)
    small = yield from in_steps(_TEXT, lambda block: smoothed(block, 0.6, (12, 12)), thumbnails)
    small, rows = small.reshape(count, -1), np.arange(count - 1)

    def distances(others: Array) -> Array:
        return (small[rows] - small[others % count]).std(axis=1)

    step = distances(rows + 1)
    further = np.median([distances(rows + lag) for lag in _LAGS], axis=0) + 1e-3
    anywhere = np.median(distances(np.random.default_rng(0).permutation(count - 1)))
    nearby = median_filter(step / further, 5, mode="mirror")
    drifting = (step < _DRIFTING * further) & (nearby < _DRIFTING_NEARBY)
    drifting = binary_opening(drifting & (step < _RECOGNISABLE * small[rows].std(axis=1)), [1] * 3)
    longest = maximum_filter(step, footprint=[1, 1, 1, 0, 1, 1, 1], mode="mirror")
    drifting &= step < _CUT * longest
    for (run,) in find_objects(label(drifting)[0]):
        drifting[run] = _drifts(small[run.start : run.stop + 1])
    linked = rows[drifting | (step < _STILL * anywhere)]
    return np.column_stack([linked, linked + 1])


def _drifts(run: Array) -> bool:
    """A small class, such as one person's 0s, also stands out from what lies round it."""
    apart = [(run[lag:] - run[:-lag]).std(axis=1) for lag in range(1, min(7, len(run)))]
    return len(apart) < 2 or bool(apart[0].mean() < _DRIFTING_WITHIN * np.hstack(apart[1:]).mean())
