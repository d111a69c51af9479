"""Give each picture a group number, from pixels and order alone. No label is ever seen."""

from collections.abc import Generator

import numpy as np
from PIL import Image

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.people.grouping import joined, link_slices
from thetalab.core.scans.preparing.alignment import align, find_brains
from thetalab.core.scans.preparing.preparation import plain_resize
from thetalab.core.scans.preparing.reference import judge, shipped_reference
from thetalab.core.scans.scan_set import PLAIN_SHAPE

from .frames import link_frames
from .searching import link_copies

THUMBNAIL_SHAPE = PLAIN_SHAPE


def thumbnail(image: Image.Image) -> Array:
    """All that `find_groups` needs of a picture."""
    return plain_resize(image.convert("L"))


def find_groups(thumbnails: Array, bursts: Array | None = None) -> Generator[Step, None, Array]:
    """Group numbers from 0. Pictures with one number in `bursts` stay together; -1 is none."""
    first: dict[int, int] = {}
    ids = np.array([first.setdefault(hash(t.tobytes()), row) for row, t in enumerate(thumbnails)])
    bursts = np.full(len(ids), -1) if bursts is None else bursts
    ids = joined(ids, _links_within(bursts))
    if ids.max() > ids.min():
        frames = yield from part(link_frames(thumbnails), 0, 0.02)
        ids = joined(ids, frames[(bursts[frames] < 0).all(axis=1)])
        if _shows_brains(thumbnails):
            people, _ = yield from part(link_slices(thumbnails), 0.02, 0.2)
            ids = joined(ids, _links_within(people))
        distinct = np.array(list(first.values()))
        known = _from_zero(ids[distinct])
        found = yield from part(link_copies(thumbnails[distinct], known, bursts[distinct]), 0.2, 1)
        ids = joined(ids, distinct[_links_within(found)])
    return _from_zero(ids)


def _from_zero(ids: Array) -> Array:
    return np.unique(ids, return_inverse=True)[1]


def _links_within(numbers: Array) -> Array:
    """Pairs that join each picture to the first with its number."""
    _, firsts, which = np.unique(numbers, return_index=True, return_inverse=True)
    return np.column_stack([firsts[which], np.arange(len(numbers))])[numbers >= 0]


def _shows_brains(thumbnails: Array) -> bool:
    sample = thumbnails[np.random.default_rng(0).permutation(len(thumbnails))[:32]]
    aligned = align(list(find_brains([Image.fromarray(picture) for picture in sample])))
    verdicts = judge(aligned, shipped_reference())
    return bool(np.mean([not verdict.refusal for verdict in verdicts]) > 0.1)
