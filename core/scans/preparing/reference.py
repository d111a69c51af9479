"""What a training slice looks like, to tell which way is up and when not to answer.

Two sets of principal components are fitted to 32 x 32 thumbnails. One describes the whole
picture. The other describes the detail inside the brain, whatever its contrast: a smooth oval
is easy for the first to rebuild, but has none of the right detail.
"""

import io
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thetalab.core.files import write_whole
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.scan_set import ALIGNED_SHAPE, Pixels, ScanSet
from thetalab.core.stacks.filters import smoothed

REFERENCE_FILE = Path(__file__).parents[1] / "weights" / "reference.npz"
NOT_A_SCAN = "For other kinds of picture, use the Pictures page or thetalab train-pictures."
NO_BRAIN = (
    f"There is no rounded shape on a plain background, so this is not a brain slice. {NOT_A_SCAN}"
)
SKULL = "A bright rim surrounds it, as when the skull and scalp are still on."
WRONG_SHAPE = f"It does not have the shape and shading of an axial brain slice. {NOT_A_SCAN}"
WRONG_DETAIL = "Its inside is not that of an axial T1 slice at the level of the ventricles."
INVERTED = "Its ventricles are bright, as in a negative or a T2 scan. In a T1 scan they are dark."
SOFTEST = 0.72  # of the least sharp training slice: a 50 x 50 copy just passes

_SIDE = 32
_SHAPE_COMPONENTS, _DETAIL_COMPONENTS = 40, 20
_SHARE_REFUSED = 0.002  # of the training slices, by the detail check
_ROOM = 1.2  # other scanners may stray this much further than any training slice
_INVERTED = -0.1  # correlation with the average detail; every training slice's is positive
_CENTRED = np.arange(_SIDE) - (_SIDE - 1) / 2
_INSIDE = np.hypot(*np.meshgrid(_CENTRED, _CENTRED)) < 0.36 * _SIDE


class Reference(NamedTuple):
    template: Pixels  # the average aligned slice
    mean: Array
    shapes: Array  # (pixels, components)
    details: Array  # (inside pixels, components)
    most_error: float
    least_match: float
    most_rim: float
    least_sharpness: float


class Verdict(NamedTuple):
    quarter_turns: int  # anticlockwise, to bring the forehead down
    match: float  # the share of the detail that training slices explain, 0 to 1
    refusal: str  # the first check that the picture fails, or ""


def judge(aligned: Pixels, reference: Reference) -> list[Verdict]:
    """Find each picture's best turn, and whether it is then a slice like the training ones."""
    thumbnails = _thumbnails(aligned)
    turned = np.stack([np.rot90(thumbnails, turns, axes=(1, 2)) for turns in range(4)], axis=1)
    errors = _error(turned, reference.mean, reference.shapes)
    turns = errors.argmin(axis=1)
    detail = _detail(turned[np.arange(len(turns)), turns])
    match = _match(detail, reference.details)
    usual = _detail(reference.mean.reshape(1, _SIDE, _SIDE))
    failures = {
        NO_BRAIN: ~thumbnails.any(axis=(1, 2)),
        SKULL: _rim(aligned) > reference.most_rim,
        WRONG_SHAPE: errors.min(axis=1) > reference.most_error,
        WRONG_DETAIL: match < reference.least_match,
        INVERTED: (detail * usual).sum(axis=1) < _INVERTED,
    }
    refusals = np.select(list(failures.values()), list(failures), default="")
    return list(map(Verdict, turns.tolist(), match.tolist(), refusals.tolist()))


def fit_reference(scans: ScanSet) -> Reference:
    """Fit to slices and their mirror images. Nothing here is random, and no label is used."""
    thumbnails = _thumbnails(scans.aligned)
    thumbnails = np.concatenate([thumbnails, thumbnails[:, :, ::-1]])
    rows = thumbnails.reshape(len(thumbnails), -1)
    mean, detail = rows.mean(axis=0), _detail(thumbnails)
    shapes = _components(rows - mean, _SHAPE_COMPONENTS)
    details = _components(detail, _DETAIL_COMPONENTS)
    return Reference(
        template=scans.aligned.mean(axis=0).round().astype(np.uint8),
        mean=mean,
        shapes=shapes,
        details=details,
        most_error=_ROOM * float(_error(thumbnails, mean, shapes).max()),
        least_match=float(np.quantile(_match(detail, details), _SHARE_REFUSED)),
        most_rim=_ROOM * float(_rim(scans.aligned).max()),
        least_sharpness=SOFTEST * float(sharpness(scans.aligned).min()),
    )


def save_reference(reference: Reference) -> None:
    file = io.BytesIO()
    np.savez(file, **reference._asdict())
    write_whole(REFERENCE_FILE, file.getvalue())


@cache
def shipped_reference() -> Reference:
    with np.load(REFERENCE_FILE) as file:
        return Reference(**{name: file[name][()] for name in Reference._fields})


def _thumbnails(aligned: Pixels) -> Array:
    return smoothed(aligned, 0.42, (_SIDE, _SIDE)) / 255


def _detail(thumbnails: Array) -> Array:
    """The inside of each thumbnail less its own blur, scaled to length 1."""
    detail = (thumbnails - smoothed(thumbnails, 2.0))[:, _INSIDE]
    detail -= detail.mean(axis=1, keepdims=True)
    return detail / (np.linalg.norm(detail, axis=1, keepdims=True) + 1e-3)


def _components(rows: Array, count: int) -> Array:
    return np.linalg.eigh(rows.T @ rows)[1][:, -count:].astype(np.float32)


def _error(thumbnails: Array, mean: Array, shapes: Array) -> Array:
    """The mean distance, in grey levels from 0 to 1, from the nearest mix of training shapes."""
    rows = thumbnails.reshape(*thumbnails.shape[:-2], -1) - mean
    left = np.vecdot(rows, rows) - np.square(rows @ shapes).sum(axis=-1)
    return np.sqrt(np.abs(left) / _SIDE**2)


def _match(detail: Array, details: Array) -> Array:
    return np.square(detail @ details).sum(axis=1)


def sharpness(aligned: Pixels) -> Array:
    """How abruptly the slope changes along each picture's middle rows, whatever the contrast."""
    slopes = np.diff(aligned[:, 16:88:2, 14:74].astype(np.int16))
    return np.abs(np.diff(slopes)).sum(axis=(1, 2)) / (np.abs(slopes).sum(axis=(1, 2)) + 1)


def _rim(aligned: Pixels) -> Array:
    """How deep a dark gap lies under a bright edge, on nearly every ray from the outside in.

    Sulci make such a gap on some rays. Only bone makes one all the way round.
    """
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    radii = np.linspace(0.94, 0.63, 18)[:, None]
    rows = (ALIGNED_SHAPE[0] / 2 * (1 + radii * np.sin(angles))).astype(int)
    columns = (ALIGNED_SHAPE[1] / 2 * (1 + radii * np.cos(angles))).astype(int)
    rays = aligned[:, rows, columns].astype(np.float32)
    edge = np.maximum.accumulate(rays, axis=1)
    gaps = ((edge - rays) / (edge + 30)).max(axis=1)
    return np.sort(gaps, axis=1)[:, len(angles) // 7]
