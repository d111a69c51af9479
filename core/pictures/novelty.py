"""Whether a new picture is unlike anything in training.

A picture is reduced to a few traits: its shades and colours, its roughness, and how well the
training pictures' main patterns can rebuild it. It is unfamiliar if these lie far from the
training pictures' own. This tells one kind of picture from another, and no more: a photograph
of a dog is familiar to a network that was trained on photographs of cats.
"""

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.stacks.filters import smoothed

Summary = dict[str, Array]

_SIDE = 14
_SAMPLE = 2000
_MOST_PATTERNS = 32
_PICTURES_A_PATTERN = 8  # so that a pattern blends many pictures, and shows none of them
_LEAST_SPREAD = 0.06  # of any trait
_WELL_REBUILT = 2.3  # the first trait, when a third of the picture's contrast is left over
_LEAST_FAR = 3.5  # spreads
_SHARE_BEYOND, _ROOM = 0.01, 1.15


def summarise(pixels: Array) -> Summary:
    """From the training pictures: pictures x channels x rows x columns, 0 to 255."""
    sample = pixels[np.random.default_rng(0).permutation(len(pixels))[:_SAMPLE]]
    # Patterns rebuild their own pictures too well, so the other half sets what is usual.
    fitted, others = _outlines(sample[::2]), sample[1::2] if len(sample) > 1 else sample
    mean = fitted.mean(axis=0)
    count = min(_MOST_PATTERNS, len(fitted) // _PICTURES_A_PATTERN)
    patterns = np.linalg.eigh((fitted - mean).T @ (fitted - mean))[1][:, ::-1][:, :count]
    summary = {"mean": mean, "patterns": patterns.copy()}
    traits = _traits(summary, others)
    summary["usual"] = traits.mean(axis=0)
    spread = np.atleast_2d(np.cov(traits, rowvar=False, bias=True))
    # A few pictures understate the spread, and suggest ties between traits that are not there.
    spread += np.diag(np.diag(spread) * 12 / len(traits) + _LEAST_SPREAD**2 + 2 / len(traits) ** 2)
    # Frames of one video hardly differ, but tomorrow the camera and the light will have changed.
    dimming = (_traits(summary, 0.88 * others) - traits).mean(axis=0)
    spread += np.outer(dimming, dimming)
    spread[0, 0] += (max(0, _WELL_REBUILT - summary["usual"][0]) / _LEAST_FAR) ** 2
    summary["weights"] = np.linalg.inv(spread)
    far = np.quantile(_distances(summary, traits), 1 - _SHARE_BEYOND)
    summary["limit"] = np.array([_ROOM * max(far, _LEAST_FAR)])
    return summary


def unfamiliar(summary: Summary, pixels: Array) -> Array:
    """True or False for each picture, laid out as the training pictures were."""
    blocks = np.array_split(pixels, len(pixels) // _SAMPLE + 1)
    traits = np.concatenate([_traits(summary, block) for block in blocks])
    return _distances(summary, traits) > summary["limit"]


def _outlines(pixels: Array) -> Array:
    """Small grey pictures with their brightness and contrast taken out, as rows."""
    rows = smoothed(pixels.mean(axis=1, dtype=np.float32), 0.5, (_SIDE, _SIDE))
    rows = rows.reshape(len(pixels), _SIDE**2)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / (rows.std(axis=1, keepdims=True) + 2)


def _traits(summary: Summary, pixels: Array) -> Array:
    """A row for each picture. A difference of 1 in any trait is a large one."""
    values = pixels.astype(np.float32) / 255
    grey = values.mean(axis=1)
    outlines = _outlines(pixels) - summary["mean"]
    left_over = outlines - outlines @ summary["patterns"] @ summary["patterns"].T
    contrast = grey.std(axis=(1, 2)) + 0.005
    fine = np.abs(grey - smoothed(grey, 1.0)).mean(axis=(1, 2)) + 0.001
    rim = np.concatenate([grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]], axis=1)
    colours = values.mean(axis=(2, 3))
    return np.column_stack(
        [
            4 * np.sqrt(left_over.std(axis=1)),
            np.log(contrast) / 2,
            np.log(fine / contrast) / 2,
            grey.mean(axis=(1, 2)),
            rim.mean(axis=1),
            rim.std(axis=1) * 2,
            np.ptp(values, axis=1).mean(axis=(1, 2)),
            colours[:, 1:] - colours[:, :1],
        ]
    )


def _distances(summary: Summary, traits: Array) -> Array:
    """Mahalanobis distances: how many of the training pictures' spreads from their usual."""
    away = traits - summary["usual"]
    return np.sqrt(np.vecdot(away @ summary["weights"], away))
