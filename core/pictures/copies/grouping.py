"""Give each picture a group number, from pixels and order alone. No label is ever seen."""

from collections.abc import Generator

import numpy as np

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.groups import joined

from .brains import find_owners
from .families import links_within
from .frames import link_frames
from .searching import link_copies


def find_groups(thumbnails: Array, bursts: Array | None = None) -> Generator[Step, None, Array]:
    """Group numbers from 0. Pictures with one number in `bursts` stay together; -1 is none."""
    first: dict[int, int] = {}
    ids = np.array([first.setdefault(hash(t.tobytes()), row) for row, t in enumerate(thumbnails)])
    bursts = np.full(len(ids), -1) if bursts is None else bursts
    ids = joined(ids, links_within(bursts))
    if ids.max() > ids.min():
        people = yield from part(find_owners(thumbnails), 0, 0.15)
        frames = yield from part(link_frames(thumbnails), 0.15, 0.17)
        # The MRI set is in order of depth, which looks like a drift from one person to the next.
        unexplained = (bursts < 0) & (people < 0)
        ids = joined(
            ids, np.vstack([links_within(people), frames[unexplained[frames].all(axis=1)]])
        )
        distinct = np.array(list(first.values()))
        known = _from_zero(ids[distinct])
        found = yield from part(link_copies(thumbnails[distinct], known, bursts[distinct]), 0.17, 1)
        ids = joined(ids, distinct[links_within(found)])
    return _from_zero(ids)


def _from_zero(ids: Array) -> Array:
    return np.unique(ids, return_inverse=True)[1]
