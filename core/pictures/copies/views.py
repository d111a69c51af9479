"""Ways of looking at a stack of thumbnails that brightness, noise and compression hardly change.

Places in a picture run from -1 to 1, across and down. A *pose* is a 3 x 3 matrix that takes a
place (across, down, 1) in one picture to the same place in another.
"""

from functools import cache

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed

HARMONICS = 8
_NOISE = 0.5  # grey levels


def detail(thumbnails: Array, side: int, width: float) -> Array:
    """Features about `width` pixels wide at `side` x `side`, with faint and strong ones evened out.

    One strong edge, such as a horizon or the black corner of a turned copy, then counts for no
    more than its area.
    """
    sharp = smoothed(thumbnails, width, (side, side))
    sharp -= smoothed(sharp, 2.5 * width)
    power = smoothed(sharp**2, 3 * width)
    floor = 0.05 * power.mean(axis=(1, 2), keepdims=True) + _NOISE**2
    return sharp / np.sqrt(power + floor)


@cache
def places(side: int) -> Array:
    """3 x pixels: each pixel's middle as (across, down, 1)."""
    line = (np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1
    across, down = np.meshgrid(line, line)
    return np.stack([across.ravel(), down.ravel(), np.ones_like(down).ravel()])


def framing(across: float = 0, down: float = 0, size: float = 1) -> Array:
    """The pose that puts the middle at another place, and zooms."""
    return np.array([[size, 0, across], [0, size, down], [0, 0, 1]])


def warped(pictures: Array, poses: Array, side: int) -> tuple[Array, Array]:
    """Each picture as rows, read at the posed places of a grid, and which of those it covers."""
    count, size, _ = pictures.shape
    posed = poses[:, :2].astype(np.float32) @ places(side)
    covered = (np.abs(posed[:, 0]) < 0.96) & (np.abs(posed[:, 1]) < 0.96)
    posed = ((posed + 1) * (size / 2) - 0.5).clip(0, size - 1.001)
    whole = np.floor(posed)
    posed -= whole
    corner = (whole[:, 1] * size + whole[:, 0]).astype(np.intp)
    corner += np.arange(count)[:, None] * size**2
    flat = pictures.ravel()
    top, right, low, low_right = (flat[step:].take(corner) for step in (0, 1, size, size + 1))
    top += posed[:, 0] * (right - top)
    low += posed[:, 0] * (low_right - low)
    return top + posed[:, 1] * (low - top), covered


def rings(side: int, radii: Array, pose: Array) -> Array:
    """Pixels x harmonics x rings: weights that give the Fourier series round each ring.

    Turning a picture changes only the phases, and mirroring it reverses them. The rings lie
    where `pose` puts them.
    """
    across, down, _ = np.linalg.solve(pose, places(side))
    offset = across + 1j * down
    gap = radii[1] - radii[0]
    bands = np.exp(-2 * ((np.abs(offset)[:, None] - radii) / gap) ** 2)
    bands /= np.linalg.norm(bands, axis=0)
    waves = np.exp(-1j * np.angle(offset)[:, None] * np.arange(HARMONICS))
    return (waves[:, :, None] * bands[:, None]).astype(np.complex64, order="C")


def series(pictures: Array, weights: Array) -> Array:
    """Apply `rings`, in real arithmetic, which is twice as quick."""
    real = np.ascontiguousarray(weights).reshape(len(weights), -1).view(np.float32)
    sums = pictures.reshape(len(pictures), -1) @ real
    return sums.view(np.complex64).reshape(len(pictures), *weights.shape[1:])


def correlation(first: Array, second: Array) -> Array:
    """Of each pair of rows, which are taken to be centred already."""
    lengths = np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
    return np.vecdot(first, second) / (lengths + 1e-3)
