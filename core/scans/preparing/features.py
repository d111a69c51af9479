"""The ways in which a network reads a scan. None is fitted to any data.

Each turns a picture into maps, and then pools the maps into the network's inputs. Saved models
name their way, so changing one would change their answers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.scans.scan_set import ALIGNED_SHAPE, PLAIN_SHAPE, Pixels, ScanSet
from thetalab.core.stacks.filters import smoothed, to_pixels

from .contrast import standard_contrast

TISSUE_LEVELS = {"fluid": 70, "grey matter": 122}  # once aligned, with white matter at 220
_TISSUE_SPREAD = 44
_REGION = 8  # pixels a side


class Features(NamedTuple):
    source: Callable[[ScanSet], Pixels]
    maps: Callable[[Pixels], Array]  # n x maps x rows x columns
    regions: tuple[Array, Array] | None  # matrices that pool rows and columns; None keeps pixels
    shape: tuple[int, int, int]  # of one scan's maps
    view: Callable[[Pixels], Pixels] = lambda pictures: pictures  # as the maps see them

    @property
    def size(self) -> int:
        return self.pool(np.zeros((1, *self.shape), np.float32)).size

    def of_pictures(self, pictures: Pixels) -> Array:
        return self.pool(self.maps(pictures))

    def pool(self, maps: Array) -> Array:
        if self.regions:
            down, across = self.regions
            maps = down @ maps @ across.T
        return maps.reshape(len(maps), np.prod(maps.shape[1:]))

    def unpool(self, weights: Array) -> Array:
        """Weights on the inputs, as the weights on the maps that have the same effect."""
        if not self.regions:
            return weights.reshape(-1, *self.shape)
        down, across = self.regions
        pooled = weights.reshape(-1, self.shape[0], len(down), len(across))
        return down.T @ pooled @ across


def thumbnails(aligned: Pixels) -> Pixels:
    """Aligned scans at the classic 50 x 50."""
    return to_pixels(smoothed(aligned, 0.4, PLAIN_SHAPE))


def _tissue_maps(aligned: Pixels) -> Array:
    """How much each pixel looks like each tissue, from 0 to 1."""
    levels = np.array(list(TISSUE_LEVELS.values()), np.int16)[:, None, None]
    closeness = _TISSUE_SPREAD - np.abs(aligned[:, None] - levels)
    return closeness.clip(0, _TISSUE_SPREAD) * np.float32(1 / _TISSUE_SPREAD)


def _averaging(regions: Array) -> Array:
    members = regions == np.arange(regions.max() + 1)[:, None]
    return (members / members.sum(axis=1, keepdims=True)).astype(np.float32)


_ROWS, _COLUMNS = map(np.arange, ALIGNED_SHAPE)
# A region takes in its mirror image, so a scan gets the same answer with left and right swapped.
_MIRRORED_REGIONS = (
    _averaging(_ROWS // _REGION),
    _averaging(np.minimum(_COLUMNS, _COLUMNS[::-1]) // _REGION),
)

FEATURES = {
    "plain": Features(
        lambda scans: scans.plain, lambda plain: plain[:, None], None, (1, *PLAIN_SHAPE)
    ),
    "aligned": Features(
        lambda scans: scans.aligned,
        lambda aligned: thumbnails(aligned)[:, None],
        None,
        (1, *PLAIN_SHAPE),
        thumbnails,
    ),
    "relative tissue": Features(
        lambda scans: scans.aligned,
        lambda aligned: _tissue_maps(standard_contrast(aligned)),
        _MIRRORED_REGIONS,
        (len(TISSUE_LEVELS), *ALIGNED_SHAPE),
        standard_contrast,
    ),
    # Format 1's calibrated models read shades as they come.
    "tissue": Features(
        lambda scans: scans.aligned,
        _tissue_maps,
        _MIRRORED_REGIONS,
        (len(TISSUE_LEVELS), *ALIGNED_SHAPE),
    ),
}
