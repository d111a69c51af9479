"""Slices of one person's brain, which are not copies but share their folds."""

from collections.abc import Generator
from functools import cache

import numpy as np

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.people.grouping import link_slices
from thetalab.core.scans.preparing.alignment import in_usual_place
from thetalab.core.scans.preparing.preparation import plain_resize
from thetalab.core.scans.preparing.reference import shipped_reference
from thetalab.core.stacks.filters import to_pixels
from thetalab.core.stacks.groups import joined
from thetalab.core.stacks.steps import in_steps

from .families import is_rich, links_within
from .matching import fit_to
from .views import warped

_TEXT = "Looking for brain slices"
_SAMPLE = 64
_LIKE_A_BRAIN, _SURELY_A_BRAIN = 0.85, 0.93  # correlations with the average slice


def find_owners(thumbnails: Array) -> Generator[Step, None, Array]:
    """A number for each person, and -1 for a picture that is not a slice like the MRI set's."""
    owners = np.full(len(thumbnails), -1)
    sample = thumbnails[np.random.default_rng(0).permutation(len(thumbnails))[:_SAMPLE]]
    if np.mean(_fitted(sample)[1] > _SURELY_A_BRAIN) < 0.05:
        return owners

    def straightened(block: Array) -> Array:
        poses, scores = _fitted(block)
        levels, _ = warped(block.astype(np.float32), poses, block.shape[1])
        return to_pixels(levels * (scores > _LIKE_A_BRAIN)[:, None]).reshape(block.shape)

    upright = yield from part(in_steps(_TEXT, straightened, thumbnails), 0, 0.4)
    brains = np.flatnonzero(upright.any(axis=(1, 2)))
    # The average slice is symmetric, and cannot say which way round a slice belongs.
    both_ways = np.concatenate([upright[brains], upright[brains, :, ::-1]])
    ids, _ = yield from part(link_slices(both_ways), 0.4, 0.85)
    ids = joined(ids, np.arange(len(ids)).reshape(2, -1).T)[: len(brains)]
    ids = np.unique(ids, return_inverse=True)[1]
    # Straightening can slip, so slices that came upright are better compared as they came. With
    # turned copies that fails visibly: some match nothing, and those at one angle form a crowd.
    plain, _ = yield from part(link_slices(thumbnails[brains]), 0.85, 1)
    if plain.max() <= ids.max() and np.bincount(plain).max() <= 1.5 * np.bincount(ids).max():
        ids = joined(ids, links_within(plain))
    owners[brains] = ids
    return owners


def _fitted(thumbnails: Array) -> tuple[Array, Array]:
    poses, scores = fit_to(_average_slice(), thumbnails)
    return poses, scores * is_rich(thumbnails)  # A plain ring has much the same outline.


@cache
def _average_slice() -> Array:
    return plain_resize(in_usual_place(shipped_reference().template))
