"""Find altered copies: propose a few candidates for each picture, and look closely at the best."""

from collections.abc import Generator

import numpy as np

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.groups import joined
from thetalab.core.stacks.steps import in_steps

from . import matching
from .candidates import find_candidates
from .families import is_rich, with_stragglers, within_families
from .padding import is_padded, without_padding
from .turning import find_turned

_TEXT = "Comparing pictures that look alike"
_PAIRS = 100_000  # candidates in all, so a small set is searched more thoroughly
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 6, 40
_MOST_PLAIN = 20_000  # views; the search for turned copies takes the square of their number
_ROUNDS = 6
_LIKENESS = 0.5  # how much the codes count, beside the rough match, in choosing whom to try
_WORTH_A_LOOK = 0.55


def link_copies(thumbnails: Array, known: Array, bursts: Array) -> Generator[Step, None, Array]:
    """The `known` groups, joined wherever one holds a copy of a picture in another."""
    count = len(thumbnails)
    # A padded picture is searched for twice, since what looks like padding may be its background.
    padded = np.flatnonzero((yield from part(in_steps(_TEXT, is_padded, thumbnails), 0, 0.03)))
    views, owners = thumbnails, np.concatenate([np.arange(count), padded])
    if len(padded):
        painting = in_steps(_TEXT, lambda rows: without_padding(thumbnails[rows]), padded)
        views = np.concatenate([thumbnails, (yield from part(painting, 0.03, 0.05))])
    rows = np.arange(len(views))
    most = min(max(_PAIRS // len(views), _FEWEST_CANDIDATES), _MOST_CANDIDATES, len(views) - 1)
    candidates, likeness = yield from part(find_candidates(views, most), 0.05, 0.3)
    coarse = yield from part(in_steps(_TEXT, matching.outlines, views), 0.3, 0.32)
    rich = yield from part(in_steps(_TEXT, is_rich, thumbnails), 0.32, 0.33)
    middles = yield from part(in_steps(_TEXT, matching.middles, coarse), 0.33, 0.34)
    ends = np.stack(np.broadcast_arrays(owners[:, None], owners[candidates]), axis=2)
    # Two bursts are known to be separate takes, however alike the desk makes them.
    untried = (bursts[ends] < 0).any(axis=2)

    def in_place(block: Array) -> Array:
        return matching.agreement_in_place(coarse[block], coarse[candidates[block]])

    def roughly(block: Array) -> Array:
        return np.stack(matching.rough_poses(coarse[block], middles[candidates[block]]), axis=2)

    # Plain shapes all match once they are moved, so only this can find their copies.
    lengths = 1 - (yield from part(in_steps(_TEXT, in_place, rows), 0.34, 0.38))
    unmoved = yield from within_families(
        ends[untried], lengths[untried], known, rich, Step(0.38, _TEXT)
    )
    rough = yield from part(in_steps(_TEXT, roughly, rows), 0.38, 0.6)
    untried &= rough[..., 0] > _WORTH_A_LOOK

    def closely(tries: Array) -> Array:
        row, column = tries.T
        poses = matching.poses_of(rough[row, column, 1].astype(np.intp))
        pairs = np.column_stack([row, candidates[row, column]])
        return matching.agreement(views, coarse, pairs, poses)

    ids, pairs, lengths = known, np.empty((0, 2), np.intp), np.empty(0)
    framed = np.empty(0, bool)  # Both views are padded, so they agree in part whatever they show.
    for done in range(_ROUNDS):
        # Each picture tries its likeliest candidate outside its group. Lone ones soon give up.
        untried &= ids[ends[..., 0]] != ids[ends[..., 1]]
        patient = done < 1 + most // 10
        trying = untried.any(axis=1) & (patient | (np.bincount(ids)[ids[owners]] > 1))
        if not trying.any():
            break
        best = np.where(untried, rough[..., 0] + _LIKENESS * likeness, -np.inf).argmax(axis=1)
        tries = np.column_stack([rows, best])[trying]
        untried[*tries.T] = False
        start, stop = 1 - 0.4 / 2**done, 1 - 0.2 / 2**done
        scores = yield from part(in_steps(_TEXT, closely, tries), start, stop)
        pairs, lengths = np.vstack([pairs, ends[*tries.T]]), np.append(lengths, 1 - scores)
        framed = np.append(framed, np.isin([tries[:, 0], candidates[*tries.T]], padded).all(axis=0))
        links = yield from within_families(pairs, lengths, known, rich, Step(stop, _TEXT))
        ids = joined(known, links)
    ids = joined(ids, unmoved)
    ids = yield from with_stragglers(ids, pairs[~framed], lengths[~framed], Step(1, _TEXT))
    plain = ~rich[owners]
    if not 1 < plain.sum() <= _MOST_PLAIN:
        return ids
    pairs, lengths = yield from part(find_turned(views[plain]), 1, 1)
    pairs, ids = owners[plain][pairs], np.unique(ids, return_inverse=True)[1]
    free = (bursts[pairs] < 0).any(axis=1)
    turned = yield from within_families(pairs[free], lengths[free], ids, rich, Step(1, _TEXT))
    return joined(ids, turned)
