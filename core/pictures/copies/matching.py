"""Lay one picture over another as well as can be done, and say how well they then agree."""

from functools import cache
from itertools import product

import numpy as np

from thetalab.core.nn.arrays import Array

from .views import HARMONICS, correlation, detail, framing, places, rings, series, warped

_COARSE, _FINE = 20, 36  # pixels a side
_RADII = np.linspace(0.12, 0.72, 5)
_ANGLES = np.arange(32) * 2 * np.pi / 32
_TURNS = np.array(
    [[[np.cos(a), -np.sin(a), 0], [np.sin(a), np.cos(a), 0], [0, 0, 1]] for a in _ANGLES]
)
_MIRRORS = np.array([np.eye(3), np.diag([1, -1, 1])])
# Where the other picture may lie in this one: shifted, zoomed, or stretched, as is a turned copy
# of an oblong picture once both have been squeezed into squares.
_FRAMINGS = np.array(
    [framing(*middle) for middle in product((0, -0.1, 0.1, -0.2, 0.2), repeat=2)]
    + [framing(*each) for each in product((0, -0.1, 0.1), (0, -0.1, 0.1), (0.84, 1.19))]
    + [framing(size=0.72), framing(size=1.39)]
    + [turn @ np.diag([by, 1 / by, 1]) @ turn.T for turn in _TURNS[:16:2] for by in (1.15, 1.3)]
)
_HOPELESS = 0.6
_MOST_STRETCH = 2
_LEAST_OVERLAP = 0.45


def outlines(thumbnails: Array) -> Array:
    """The coarse detail, from which poses are found."""
    return detail(thumbnails, _COARSE, 0.8)


def middles(coarse: Array) -> Array:
    """What `rough_poses` needs of the other pictures."""
    return _of_length_one(series(coarse, _framed_rings()[:, 0]))


def rough_poses(coarse: Array, others: Array) -> tuple[Array, Array]:
    """Try every framing, angle and mirroring of each picture against each of its `others`.

    Gives each pair's best correlation, and a number that `poses_of` turns into its pose.
    """
    count, rivals = others.shape[:2]
    own = _of_length_one(series(coarse, _framed_rings())).transpose(0, 2, 3, 1)
    both_ways = np.stack([others.conj(), others], axis=2).reshape(count, 2 * rivals, HARMONICS, -1)
    products = both_ways.transpose(0, 2, 1, 3) @ np.ascontiguousarray(own)
    products = np.ascontiguousarray(products.transpose(0, 2, 3, 1)).view(np.float32)
    waves = np.exp(-1j * np.outer(_ANGLES, np.arange(HARMONICS))).astype(np.complex64)
    scores = products.reshape(-1, 2 * HARMONICS) @ waves.view(np.float32).T
    scores = scores.reshape(count, rivals, -1)
    best = scores.argmax(axis=2)
    return np.take_along_axis(scores, best[..., None], axis=2)[..., 0], best


def poses_of(numbers: Array) -> Array:
    """From a place in the other picture to the same place in this one."""
    mirrored, framed, turned = np.unravel_index(numbers, (2, len(_FRAMINGS), len(_TURNS)))
    return _FRAMINGS[framed] @ _TURNS[turned] @ _MIRRORS[mirrored]


def agreement_in_place(coarse: Array, others: Array) -> Array:
    """Each picture's correlation with its `others`, allowing only quarter turns and mirroring."""
    ways = [np.rot90(side, turns, (1, 2)) for side in (coarse, coarse.mT) for turns in range(4)]
    own = np.stack(ways, axis=1).reshape(len(coarse), 8, -1)
    return correlation(own[:, None], others.reshape(*others.shape[:2], 1, -1)).max(axis=2)


def agreement(thumbnails: Array, coarse: Array, pairs: Array, poses: Array) -> Array:
    """The correlation of each pair's fine detail, once its rough pose has been refined."""
    scores = np.zeros(len(pairs))
    poses, rough = _refined(coarse[pairs[:, 0]], coarse[pairs[:, 1]], poses, 4)
    if len(hopeful := np.flatnonzero(rough > _HOPELESS)):
        own, other = (detail(thumbnails[rows], _FINE, 0.8) for rows in pairs[hopeful].T)
        scores[hopeful] = _refined(own, other, poses[hopeful], 2)[1]
    return scores


def fit_to(model: Array, thumbnails: Array) -> tuple[Array, Array]:
    """The poses that lay each thumbnail over one model, and how well they then agree."""
    coarse, target = outlines(thumbnails), outlines(model[None])
    others = middles(target)[None].repeat(len(coarse), axis=0)
    poses = poses_of(rough_poses(coarse, others)[1][:, 0])
    # An oval's outline fits at any angle, so several are tried.
    tries = [_refined(coarse, target, poses @ turn, 2) for turn in _TURNS[::4]]
    best = np.argmax([scores for _, scores in tries], axis=0)
    poses = np.array([poses for poses, _ in tries])[best, np.arange(len(best))]
    return _refined(coarse, target, poses, 5)


def _refined(own: Array, other: Array, poses: Array, rounds: int) -> tuple[Array, Array]:
    """Better poses, by Lucas and Kanade's method, and the correlations that they give."""
    count, side, _ = other.shape
    target = other.reshape(count, -1)
    slopes = np.array(np.gradient(other, 2 / side, axis=(2, 1))).reshape(2, count, 1, -1)
    # How the picture changes with each of a pose's six numbers.
    changes = (slopes.swapaxes(0, 1) * places(side)).reshape(count, 6, -1)
    inverse = np.linalg.inv(changes @ changes.mT + np.eye(6, dtype=np.float32))
    for _ in range(rounds):
        seen, covered = warped(own, poses, side)
        step = inverse @ (changes @ ((target - seen) * covered)[..., None])
        poses = poses + poses[:, :, :2] @ (1.3 * step.reshape(-1, 2, 3))
    seen, covered = warped(own, poses, side)
    covered &= np.abs(places(side)[:2]).max(axis=0) < 0.96
    longest, shortest = np.linalg.svd(poses[:, :2, :2], compute_uv=False).T
    overlap = covered.mean(axis=1) * np.minimum(1, longest * shortest)
    plausible = (longest < _MOST_STRETCH * shortest) & (overlap > _LEAST_OVERLAP)
    return poses, plausible * correlation(seen * covered, target * covered)


def _of_length_one(coefficients: Array) -> Array:
    coefficients[..., 0, :] *= np.sqrt(0.5)  # The other harmonics each stand for two.
    return coefficients / (np.linalg.norm(coefficients, axis=(-2, -1), keepdims=True) + 1e-3)


@cache
def _framed_rings() -> Array:
    """Pixels x framings x harmonics x rings."""
    return np.stack([rings(_COARSE, _RADII, pose) for pose in _FRAMINGS], axis=1)
