"""For each picture, the few others that are worth a closer look.

A picture's traits do not change when it is turned or mirrored. Some change when it is shifted or
cropped, so a sample of the set is altered in those ways, and a picture's code is the mixtures of
traits that tell pictures apart best in spite of it (Fisher's discriminant).
"""

from collections.abc import Generator

import numpy as np
from scipy.linalg import eigh

from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed, unit
from thetalab.core.stacks.steps import in_steps

from .views import framing, places, rings, series, warped

_TEXT = "Looking for copies"
_SIDE = 24
_CODE_LENGTH = 48
_ALTERED = 1024
_COMPARISONS_A_STEP = 6_000_000
_RINGS = rings(_SIDE, np.linspace(0.1, 0.85, 6), framing())
_WINDOW = np.cos(np.hypot(*places(_SIDE)[:2]).clip(0, 1) * np.pi / 2).reshape(_SIDE, _SIDE)
_FREQUENCIES = rings(_SIDE, np.linspace(0.12, 0.72, 6), framing(1 / _SIDE, 1 / _SIDE))[:, ::2]


def find_candidates(thumbnails: Array, count: int) -> Generator[Step, None, tuple[Array, Array]]:
    """Pictures x `count`: the rows of other pictures, and how alike their codes are."""
    mean, mixtures = yield from part(_steady_mixtures(thumbnails), 0, 0.05)
    coding = in_steps(_TEXT, lambda block: unit((_traits(block) - mean) @ mixtures), thumbnails)
    codes = yield from part(coding, 0.05, 0.4)
    nearest = np.empty((len(codes), count), np.intp)
    scores = np.empty(nearest.shape, np.float32)
    random = np.random.default_rng(0)
    blocks = np.array_split(np.arange(len(codes)), len(codes) ** 2 // _COMPARISONS_A_STEP + 1)
    for rows in blocks:
        yield Step(0.4 + 0.6 * rows[0] / len(codes), _TEXT)
        likeness = codes[rows] @ codes.T
        likeness[np.arange(len(rows)), rows] = -2
        nearest[rows] = np.argpartition(likeness, -count)[:, -count:]
        # One stranger shows whether a large family really stands apart from the rest.
        nearest[rows, 0] = (rows + random.integers(1, len(codes), len(rows))) % len(codes)
        scores[rows] = np.take_along_axis(likeness, nearest[rows], axis=1)
    return nearest, scores


def _traits(thumbnails: Array) -> Array:
    shades = smoothed(thumbnails, 0.6, (_SIDE, _SIDE))
    edges = np.sqrt(np.hypot(*np.gradient(shades, axis=(1, 2))) + 0.5)
    traits = []
    for view in map(_standardised, (shades, edges)):
        round_middle = series(view, _RINGS)
        round_middle /= np.sqrt(np.abs(round_middle) + 0.1)
        between_rings = round_middle[:, 1:5, 1:] * round_middle[:, 1:5, :-1].conj()
        # The sizes of a picture's frequencies do not change when it is shifted.
        spectrum = np.fft.fftshift(np.abs(np.fft.fft2(view * _WINDOW)), axes=(1, 2))
        spectrum = np.abs(series(np.sqrt(spectrum), _FREQUENCIES))
        traits += [round_middle[:, 0].real, np.abs(round_middle[:, 1:]), spectrum]
        traits += [between_rings.real, np.abs(between_rings.imag)]
        traits.append(np.sort(view[:, _WINDOW > 0.3])[:, 10::30])
    return np.hstack([trait.reshape(len(thumbnails), -1) for trait in traits])


def _standardised(pictures: Array) -> Array:
    """By the middle alone, since turning a picture changes its corners."""
    middle = pictures[:, _WINDOW > 0.3][:, None]
    mean, spread = middle.mean(axis=2, keepdims=True), middle.std(axis=2, keepdims=True)
    return (pictures - mean) / (spread + 0.1)


def _steady_mixtures(thumbnails: Array) -> Generator[Step, None, tuple[Array, Array]]:
    random = np.random.default_rng(0)
    sample = thumbnails[np.resize(random.permutation(len(thumbnails)), _ALTERED)]
    before = yield from part(in_steps(_TEXT, _traits, sample), 0, 0.4)
    altering = in_steps(_TEXT, lambda block: _traits(_altered(block, random)), sample)
    after = yield from part(altering, 0.4, 1)
    both = np.cov(np.vstack([before, after]), rowvar=False)
    change = np.cov(after - before, rowvar=False)
    change += np.diag(0.1 * np.diag(change) + 1e-4)
    ratios, mixtures = eigh(both, change)
    # No one mixture may outweigh the rest, however steady it is.
    mixtures /= np.maximum(ratios, 1) ** 0.25
    return before.mean(axis=0), mixtures[:, -_CODE_LENGTH:].astype(np.float32)


def _altered(thumbnails: Array, random: np.random.Generator) -> Array:
    count, side, _ = thumbnails.shape
    poses = np.eye(3) * random.uniform(0.8, 1.15, (count, 1, 1))
    poses[:, :2] += random.normal(0, (0.04, 0.04, 0.09), (count, 2, 3))
    levels, _ = warped(thumbnails.astype(np.float32), poses, side)
    levels *= random.uniform(0.7, 1.4, (count, 1)).astype(np.float32)
    return levels.clip(0, 255).reshape(thumbnails.shape)
