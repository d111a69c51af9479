"""Tell a family of copies from pictures that merely look alike.

No one threshold can: two people's 1s agree better than a photograph and its small copy do. But a
family stands apart. Its members are joined by links much shorter than any that leads out of it.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from thetalab.core.jobs import Step
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed

from .matching import outlines

_LONGEST_LINK = 0.3  # a link's length is 1 less the pictures' correlation
_APART = 1.9  # the shortest link out of a family, against the longest within it
_ROUNDING = 0.004  # shorter links than this are all as good
_LINKS_A_STEP = 20_000
_MANY = 64  # pictures in a family
_CLOSE = 0.06
_MANY_SHADES, _MANY_WAVES = 3.5, 12


def is_rich(thumbnails: Array) -> Array:
    """A photograph is. A drawn shape has few shades, and a regular pattern few frequencies."""
    shades = smoothed(thumbnails, 0.4, (25, 25)).reshape(len(thumbnails), -1)
    darkest, brightest = np.quantile(shades, (0.01, 0.99), axis=1, keepdims=True)
    bins = ((shades - darkest) * 16 / (brightest - darkest + 4)).clip(0, 15).astype(np.uint8)
    counts = (bins[:, None] == np.arange(16, dtype=np.uint8)[:, None]).sum(axis=2)
    power = np.abs(np.fft.fft2(outlines(thumbnails))).reshape(len(thumbnails), -1) ** 2
    return (_effective_number(counts) > _MANY_SHADES) & (_effective_number(power) > _MANY_WAVES)


def _effective_number(amounts: Array) -> Array:
    """For each row, how many equal amounts would be as evenly spread."""
    return amounts.sum(axis=1) ** 2 / (np.vecdot(amounts, amounts) + 1e-3)


@dataclass(slots=True)
class _Cluster:
    pictures: int
    rich: int  # of those pictures
    waiting: list[int]  # links that hold it together, but are not yet within a family
    links: int = 0
    total: float = 0  # of their lengths
    longest: float = 0

    def is_family(self, way_out: float, everyone: int) -> bool:
        if way_out + _ROUNDING < _APART * (self.longest + _ROUNDING):
            return False
        if self.pictures <= min(max(everyone // 12, 3), _MANY):
            return True
        # All the circles of a set stand apart too, and each is a zoomed copy of the others.
        # So is every picture that was taken against one backdrop.
        return (
            2 * self.rich > self.pictures
            and self.total <= _CLOSE * self.links
            and self.pictures < 0.7 * everyone
        )


def within_families(
    pairs: Array, lengths: Array, known: Array, rich: Array, step: Step
) -> Generator[Step, None, Array]:
    """The pairs that hold families together. `known` numbers the groups found so far, from 0.

    Clusters are merged along ever longer links, as in Kruskal's method.
    """
    sizes, riches = np.bincount(known).tolist(), np.bincount(known, rich).tolist()
    clusters = [_Cluster(size, many, []) for size, many in zip(sizes, riches, strict=True)]
    parents, kept = list(range(len(clusters))), []
    ends = known[pairs]

    def close(cluster: _Cluster, way_out: float) -> None:
        if cluster.longest <= _LONGEST_LINK and cluster.is_family(way_out, len(known)):
            kept.extend(cluster.waiting)
            cluster.waiting.clear()

    for done, link in enumerate(np.argsort(lengths, kind="stable").tolist()):
        if done % _LINKS_A_STEP == 0:
            yield step
        first, second = (_root(parents, end) for end in ends[link].tolist())
        if first == second:
            continue
        if clusters[first].pictures < clusters[second].pictures:
            first, second = second, first
        large, small, length = clusters[first], clusters[second], float(lengths[link])
        close(large, length)
        close(small, length)
        parents[second] = first
        large.pictures += small.pictures
        large.rich += small.rich
        large.waiting += [*small.waiting, link]
        large.links += small.links + 1
        large.total += small.total + length
        large.longest = length
    for node in {_root(parents, node) for node in range(len(clusters))}:
        close(clusters[node], 1)
    return pairs[np.array(kept, np.intp)]


def with_stragglers(
    ids: Array, pairs: Array, lengths: Array, step: Step
) -> Generator[Step, None, Array]:
    """The groups, also joined by links that are short for this set, while the groups stay small.

    Among varied photographs a fair match is rare, and more likely a copy than not. Among digits
    nearly every picture has one, so nothing more is joined.
    """
    between = ids[pairs[:, 0]] != ids[pairs[:, 1]]
    pairs, lengths = pairs[between], lengths[between]
    if not len(pairs):
        return ids
    short = np.count_nonzero(lengths < _LONGEST_LINK * min(1, np.median(lengths)) ** 2)
    parents, sizes = list(range(ids.max() + 1)), np.bincount(ids).tolist()
    for done, ends in enumerate(ids[pairs[np.argsort(lengths)[:short]]].tolist()):
        if done % _LINKS_A_STEP == 0:
            yield step
        first, second = (_root(parents, end) for end in ends)
        if first != second and sizes[first] + sizes[second] <= min(len(ids) // 6, _MANY):
            parents[second] = first
            sizes[first] += sizes[second]
    return np.array([_root(parents, node) for node in ids.tolist()])


def _root(parents: list[int], node: int) -> int:
    while parents[node] != node:
        node = parents[node]
    return node


def links_within(numbers: Array) -> Array:
    """Pairs that join each picture to the first with its number, unless that is -1."""
    _, firsts, which = np.unique(numbers, return_index=True, return_inverse=True)
    return np.column_stack([firsts[which], np.arange(len(numbers))])[numbers >= 0]
