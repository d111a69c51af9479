"""Which slices belong to one person, from pixels alone, and whether that can be believed.

Neighbouring slices share their fine detail, so a person is a chain of closely correlated slices.
Short codes propose pairs, a tile at a time, and the full detail decides.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.scan_set import Pixels, ScanSet
from thetalab.core.stacks.filters import unit
from thetalab.core.stacks.groups import joined
from thetalab.core.stacks.steps import in_steps

from .fingerprints import (
    SAME_PERSON,
    as_bytes,
    codes,
    details,
    encode,
    mean_detail,
    take_fingerprints,
)

LINK = 0.63  # details that correlate better than this are one person's
_NEAR_MISS = 0.57  # better than any two people in the public set
_PROPOSE = 0.52  # a code's correlation is within about 0.05 of the detail's
_TILE, _PAIRS = 1024, 512
_PROBES = 40
_ANGLES = (*range(-24, 25, 4), 180)


@dataclass(frozen=True, eq=False)
class People:
    """`ids` numbers each scan's group from 0. `doubt` says why the groups may not be people."""

    ids: Array
    doubt: str = ""

    @property
    def groups(self) -> int:
        return int(self.ids.max()) + 1

    @property
    def can_split(self) -> bool:
        """Whether whole groups can be held out, leaving enough on both sides."""
        return self.groups > 1 and not (self.doubt and _largest_share(self.ids) > 0.5)


def find_people(scans: ScanSet) -> Generator[Step, None, People]:
    ids, near_misses = yield from part(link_slices(scans.plain), 0, 0.7)
    doubt = _doubt(ids, near_misses, scans.labels)
    if not doubt and (yield from part(_share_with_copies(scans.aligned, ids), 0.7, 1)) > 0.05:
        doubt = "Some scans are turned, mirrored or zoomed copies of scans in other groups."
    return People(ids, doubt)


def link_slices(plain: Pixels) -> Generator[Step, None, tuple[Array, Array]]:
    """Each slice's group, and the pairs of slices that came close to being linked."""
    count, text = len(plain), "Finding each slice's fine detail"
    mean = yield from part(mean_detail(plain), 0, 0.05)
    finding = in_steps(text, lambda block: as_bytes(details(block, mean)), plain)
    detail = yield from part(finding, 0.05, 0.3)
    short = yield from part(in_steps(text, lambda block: unit(codes(block)), detail), 0.3, 0.4)

    ids, near_misses = np.arange(count), [np.empty((0, 2), np.intp)]
    tiles = [(top, left) for top in range(0, count, _TILE) for left in range(top, count, _TILE)]
    for done, (top, left) in enumerate(tiles):
        yield (step := Step(0.4 + 0.6 * done / len(tiles), "Matching neighbouring slices"))
        alike = short[top : top + _TILE] @ short[left : left + _TILE].T > _PROPOSE
        down, across = np.divmod(np.flatnonzero(alike), alike.shape[1])
        pairs = np.column_stack([top + down, left + across])
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        # Pairs already in one group need no check, so a heap of copies costs no more than a chain.
        while len(pairs := pairs[ids[pairs[:, 0]] != ids[pairs[:, 1]]]):
            yield step
            batch, pairs = pairs[:_PAIRS], pairs[_PAIRS:]
            correlation = np.vecdot(unit(detail[batch[:, 0]]), unit(detail[batch[:, 1]]))
            ids = joined(ids, batch[correlation > LINK])
            near_misses.append(batch[correlation > _NEAR_MISS])
    near = np.concatenate(near_misses)
    return np.unique(ids, return_inverse=True)[1], near[ids[near[:, 0]] != ids[near[:, 1]]]


def _largest_share(ids: Array) -> float:
    return float(np.bincount(ids).max() / len(ids))


def commonest_labels(ids: Array, labels: Array) -> Array:
    """One label for each group."""
    kinds = int(labels.max()) + 1
    votes = np.bincount(ids * kinds + labels, minlength=(ids.max() + 1) * kinds)
    return votes.reshape(-1, kinds).argmax(axis=1)


def _doubt(ids: Array, near_misses: Array, labels: Array) -> str:
    sizes, labels = np.bincount(ids), np.unique(labels, return_inverse=True)[1]
    mixed = np.mean(commonest_labels(ids, labels)[ids] != labels)
    if (largest := _largest_share(ids)) > 0.5 and (mixed or len(sizes) == 1):
        return f"{largest:.0%} of the scans look alike enough to form one giant group."
    if mixed > 0.02:
        return f"{mixed:.0%} of the scans are grouped with scans of another class."
    if (alone := np.mean(sizes[ids] == 1)) > 0.1:
        return (
            f"{alone:.0%} of the scans match no other, as happens with augmented copies "
            "and with slices that are far apart."
        )
    if len(np.unique(ids[near_misses])) > 0.01 * len(sizes):
        return "Some groups nearly match another, as happens when slices between them are missing."
    return ""


def _share_with_copies(aligned: Pixels, ids: Array) -> Generator[Step, None, float]:
    """Turn and mirror a few scans every way, and see how many then match another group."""
    known = yield from part(take_fingerprints(aligned, np.arange(len(ids))), 0, 0.7)
    columns = unit(known.codes).T
    found: list[bool] = []
    for row in np.random.default_rng(0).permutation(len(ids))[:_PROBES]:
        yield Step(0.7 + 0.3 * len(found) / _PROBES, "Looking for altered copies")
        picture = Image.fromarray(aligned[row])
        turned = np.array([picture.rotate(angle, Image.Resampling.BILINEAR) for angle in _ANGLES])
        copies = np.concatenate([turned, turned[:, :, ::-1]])
        likeness = unit(encode(copies, known.mean)) @ columns
        found.append(likeness[:, ids != ids[row]].max(initial=0) > SAME_PERSON)
    return float(np.mean(found))
