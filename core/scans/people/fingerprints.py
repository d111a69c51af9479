"""Short codes of a slice's fine detail: its folds, which differ between people as fingerprints do.

The details of neighbouring slices of one person correlate at about 0.9, and those of two people
at 0.55 or less. A code keeps that correlation in 192 bytes, too few to rebuild the picture from.
"""

import hashlib
from collections.abc import Generator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.preparing.features import thumbnails
from thetalab.core.scans.scan_set import PLAIN_SHAPE, Pixels
from thetalab.core.stacks.filters import smoothed, unit
from thetalab.core.stacks.steps import in_steps

CODE_LENGTH = 192
DETAIL_LENGTH = PLAIN_SHAPE[0] * PLAIN_SHAPE[1]
SAME_PERSON, SAME_SLICE = 0.7, 0.967  # correlations between codes
_SAMPLE = 1024  # slices that give the mean detail
_TAKING = "Taking each slice's fingerprint"


class Overlap(IntEnum):
    NEW = 0
    SAME_PERSON = 1
    SAME_SLICE = 2


class Fingerprints(NamedTuple):
    mean: Array  # the detail that the slices have in common
    codes: Array  # n x CODE_LENGTH, int8


def take_fingerprints(aligned: Pixels, rows: Array) -> Generator[Step, None, Fingerprints]:
    sample = yield from part(in_steps(_TAKING, thumbnails, aligned[_sample(rows)]), 0, 0.05)
    mean = yield from part(mean_detail(sample), 0.05, 0.1)
    encoding = in_steps(_TAKING, lambda block: encode(aligned[block], mean), rows)
    return Fingerprints(mean, (yield from part(encoding, 0.1, 1)))


def overlap(known: Fingerprints, aligned: Pixels) -> Generator[Step, None, Array]:
    """Each slice's Overlap with the known slices."""
    encoding = in_steps(_TAKING, lambda block: encode(block, known.mean), aligned)
    own = yield from part(encoding, 0, 0.3)
    found = yield from part(_look_up(own, known.codes), 0.3, 0.5)
    if len(rest := np.flatnonzero(found != Overlap.SAME_SLICE)):  # Viewers often swap the sides.
        encoding = in_steps(_TAKING, lambda rows: encode(aligned[rows, :, ::-1], known.mean), rest)
        mirrored = yield from part(encoding, 0.5, 0.8)
        found_mirrored = yield from part(_look_up(mirrored, known.codes), 0.8, 1)
        found[rest] = np.maximum(found[rest], found_mirrored)
    # A slice too far from any known slice may still adjoin another of these that was matched.
    matched = np.flatnonzero(found)
    while len(matched) and len(rest := np.flatnonzero(found == Overlap.NEW)):
        adjoining = yield from part(_look_up(own[rest], own[matched]), 1, 1)
        matched = rest[adjoining != Overlap.NEW]
        found[matched] = Overlap.SAME_PERSON
    return found


def _look_up(queries: Array, known: Array) -> Generator[Step, None, Array]:
    """Each query code's Overlap with the known code that is most like it."""
    text = "Comparing fingerprints"
    yield Step(0, text)
    columns = unit(known).T
    best = yield from in_steps(text, lambda block: (unit(block) @ columns).max(axis=1), queries)
    return np.digitize(best, (SAME_PERSON, SAME_SLICE))


def encode(aligned: Pixels, mean: Array) -> Array:
    """A picture in which no brain was found is blank. Its code is all 0, which matches nothing."""
    found = codes(details(thumbnails(aligned), mean))
    found[~aligned.any(axis=(1, 2))] = 0
    return found


def details(pictures: Pixels, mean: Array | float = 0.0) -> Array:
    """50 x 50 pictures less their own blur and the set's mean, as rows of length 1."""
    values = pictures.astype(np.float32)
    values -= smoothed(values, 1.25)
    rows = values.reshape(-1, DETAIL_LENGTH)
    return unit(unit(rows) - mean)


def mean_detail(pictures: Pixels) -> Generator[Step, None, Array]:
    sample = yield from in_steps(_TAKING, details, pictures[_sample(np.arange(len(pictures)))])
    return sample.mean(axis=0)


def codes(detail: Array) -> Array:
    """Random ±1 sums of the detail, which keep the angles between rows, rounded to bytes."""
    return as_bytes(detail @ _signs())


def as_bytes(rows: Array) -> Array:
    """Rows scaled to fill int8. Only their directions matter."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    return np.rint(rows * (127 / (largest + 1e-12))).astype(np.int8)


def _sample(rows: Array) -> Array:
    return np.random.default_rng(0).permutation(rows)[:_SAMPLE]


@cache
def _signs() -> Array:
    # Saved codes need these same signs for ever, which a hash promises and NumPy does not.
    stream = hashlib.shake_128(b"Theta Lab").digest(DETAIL_LENGTH * CODE_LENGTH // 8)
    bits = np.unpackbits(np.frombuffer(stream, np.uint8)).reshape(DETAIL_LENGTH, CODE_LENGTH)
    return bits.astype(np.float32) * 2 - 1
