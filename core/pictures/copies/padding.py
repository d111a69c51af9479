"""The black or white corners and bands that turning and shifting leave round a copy."""

import numpy as np
from scipy import ndimage

from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed, to_pixels

from .views import places, warped

_WITHIN_A_PICTURE = np.pad(np.ones((1, 3, 3), bool), ((1, 1), (0, 0), (0, 0)))


def is_padded(thumbnails: Array) -> Array:
    """A thing on a plain background is not: it leaves more of the frame empty."""
    shown = ~_padding(thumbnails)
    share = shown.mean(axis=(1, 2))
    sides = shown[:, :2], shown[:, -2:], shown[:, :, :2], shown[:, :, -2:]
    reaches_every_side = np.all([side.any(axis=(1, 2)) for side in sides], axis=0)
    return (share < 0.99) & (share > np.where(reaches_every_side, 0.42, 0.7))


def without_padding(thumbnails: Array) -> Array:
    """Paint it over with the shades nearby, and bring the rest to the middle of the frame."""
    count, side, _ = thumbnails.shape
    padding = _padding(thumbnails)
    shown = ~ndimage.binary_dilation(padding, _WITHIN_A_PICTURE, iterations=2)
    sums, weights = (
        smoothed(each, 1.5) + smoothed(each, 8) / 1000 for each in (thumbnails * shown, shown)
    )
    painted = np.where(shown, thumbnails, sums / (weights + 1e-9))
    rest = ~padding.reshape(count, -1)
    poses = np.eye(3) * np.sqrt(rest.mean(axis=1))[:, None, None]
    poses[:, :, 2] = rest @ places(side).T / rest.sum(axis=1, keepdims=True)
    return to_pixels(warped(painted, poses, side)[0]).reshape(thumbnails.shape)


def _padding(thumbnails: Array) -> Array:
    """What has the shade that the corners share, and is joined to one of them."""
    corners = thumbnails[:, [0, 0, -1, -1], [0, -1, 0, -1]].astype(np.int16)
    votes = (np.abs(corners[:, None] - corners[:, :, None]) <= 2).sum(axis=2)
    shade = np.take_along_axis(corners, votes.argmax(axis=1)[:, None], axis=1)[:, :, None]
    # Clear sky is also flat, so a shade that is neither black nor white needs every corner.
    needed = np.where((shade <= 4) | (shade >= 251), 2, 4)
    flat = (np.abs(thumbnails - shade) <= 4) & (votes.max(axis=1)[:, None, None] >= needed)
    seeds = np.zeros_like(flat)
    seeds[:, [0, 0, -1, -1], [0, -1, 0, -1]] = True
    regions, _ = ndimage.label(flat, _WITHIN_A_PICTURE)
    return flat & np.isin(regions, regions[seeds])
