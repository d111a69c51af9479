"""Find the brain in a whole T1 head.

The skull is dark and the scalp's fat is bright, so what has the brain's shades is joined to the
rest of the head only by thin bridges. Shrinking breaks them. The largest part is then grown back.
"""

from collections.abc import Generator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from thetalab.core.nn.arrays import Array

from .volume import Volume

Mask = NDArray[np.bool_]

GRID_MM = 1.5
_FINDING = "Finding the brain"
NOT_FOUND = "No brain could be told from the rest of this head. That needs a whole T1 scan."
CUT_OFF = "Too much of the brain lies outside the scan."
NOT_T1 = "Its white matter is not brighter than its cortex, so it is not a T1 scan."


class _Attempt(NamedTuple):
    darkest: float  # tissue, as a share of the white matter's level
    shrinking: float  # millimetres


# Grey matter is half as bright as white on one scanner, and nearly as bright on another.
_ATTEMPTS = (_Attempt(0.5, 3), _Attempt(0.6, 3), _Attempt(0.7, 3), _Attempt(0.78, 4.5))
_ROUGH = _Attempt(0.65, 4.5)
_DARKEST_CORTEX, _FAT = 0.3, 1.3  # shares of the white matter's level
_GYRI_MM, _CORTEX_MM, _SULCI_MM, _NERVES_MM = 4.5, 6, 9, 6
_WIDTH_MM, _LENGTH_MM, _MOST_ML = (105, 175), (130, 215), 2100  # of any adult's brain
_LEAST_HEIGHT_MM, _MOST_CUT_CM2 = 90, 30  # clinical scans may lack the crown or the base
_BRIGHTEST_BORDER = 0.55  # fluid and bone lie around a brain


class FoundBrain(NamedTuple):
    """Arrays on a grid of about GRID_MM that covers the volume."""

    head: Array  # 0 for air and 1 for white matter
    black: float  # air, in the volume's own numbers
    white: Array  # white matter above that, which drifts with the distance from the coils
    mask: Mask  # the best guess, even if it is refused
    refusal: str


def find_brain(volume: Volume) -> Generator[str, None, FoundBrain]:
    levels = yield from _on_grid(volume)
    black = float(np.quantile(levels[::3, ::3, ::3], 0.02))
    levels = levels - black
    white = np.full_like(levels, _central_level(levels))
    # A rough brain shows how the brightness drifts, and evening that out gives a better one.
    for _ in range(3):
        core = yield from _core(levels / white, _ROUGH)
        if not core.any():
            return FoundBrain(levels / white, black, white, core, NOT_FOUND)
        white = yield from _white_level(levels, core)
    head, mask, near = levels / white, np.zeros_like(core), _box_around(core, 36)
    guesses = []
    for attempt in _ATTEMPTS:
        guess = yield from _brain(head[near], attempt)
        guesses.append((_border_level(head[near], guess), guess))
    border, mask[near] = min(guesses, key=lambda pair: pair[0])
    yield _FINDING
    refusal = ""
    if border > _BRIGHTEST_BORDER:
        refusal = NOT_FOUND
    elif _is_cut_off(mask):
        refusal = CUT_OFF
    elif not _is_t1(head[near], mask[near]):
        refusal = NOT_T1
    return FoundBrain(head, black, white, mask, refusal)


def is_stripped_t1(volume: Volume) -> Generator[str, None, bool]:
    """For a volume that holds a brain and nothing else."""
    levels = yield from _on_grid(volume)
    levels = levels - np.quantile(levels[::3, ::3, ::3], 0.1)
    tissue = levels > _DARKEST_CORTEX * _central_level(levels)
    if not tissue.any():
        return False
    near = _box_around(tissue, 3)
    yield _FINDING
    return _is_t1(levels[near], _without_holes(tissue[near]))


def _on_grid(volume: Volume) -> Generator[str, None, Array]:
    """Resized a plane at a time, which needs no second copy of a large volume."""
    width, length, height = np.maximum(volume.extent / GRID_MM, 1).round().astype(int).tolist()
    planes = []
    for number, plane in enumerate(np.moveaxis(volume.voxels, 2, 0)):
        planes.append(_resized(plane, width, length).ravel())
        if number % 16 == 0:
            yield _FINDING
    levels = _resized(np.stack(planes, axis=1), width * length, height)
    return levels.reshape(width, length, height)


def _resized(plane: Array, rows: int, columns: int) -> Array:
    image = Image.fromarray(plane.astype(np.float32))
    return np.asarray(image.resize((columns, rows), Image.Resampling.BILINEAR))


def _voxels(millimetres: float) -> int:
    return round(millimetres / GRID_MM)


def _central_level(levels: Array) -> float:
    """The white matter's level, from a box under the crown: the neck may be in view too."""
    solid = levels >= min(levels.mean(), levels.max())
    areas = solid.sum(axis=(0, 1))
    crown = np.flatnonzero(areas > areas.max() / 4)[-1]
    heights = slice(max(0, crown - _voxels(70)), crown + 1)
    x, y, _ = (int(indices.mean()) for indices in np.nonzero(solid[:, :, heights]))
    reach = _voxels(35)
    box = levels[max(0, x - reach) : x + reach, max(0, y - reach) : y + reach, heights]
    return float(np.quantile(box, 0.7)) or 1.0


def _ball(millimetres: float) -> Mask:
    reach = _voxels(millimetres)
    return np.linalg.norm(np.indices([2 * reach + 1] * 3) - reach, axis=0) < reach + 0.3


def _box_around(mask: Mask, millimetres: float) -> tuple[slice, ...]:
    margin = _voxels(millimetres)
    (box,) = ndimage.find_objects(mask.view(np.uint8))
    return tuple(slice(max(0, side.start - margin), side.stop + margin) for side in box)


def _tissue(head: Array, attempt: _Attempt) -> Mask:
    return (head > attempt.darkest) & (head < _FAT)


def _core(head: Array, attempt: _Attempt) -> Generator[str, None, Mask]:
    """The largest part that is left of the tissue once it has shrunk."""
    yield _FINDING
    shrunk = ndimage.binary_erosion(_tissue(head, attempt), _ball(attempt.shrinking))
    yield _FINDING
    parts, _ = ndimage.label(shrunk)
    return parts == 1 + np.bincount(parts[shrunk], minlength=2)[1:].argmax()


def _white_level(levels: Array, core: Mask) -> Generator[str, None, Array]:
    """A quadratic through the logarithms of the core's brighter half."""
    axes = np.ix_(*(np.linspace(-1, 1, side, dtype=np.float32) for side in levels.shape))
    terms = [a * b for a, b in combinations_with_replacement([np.ones(1, np.float32), *axes], 2)]
    places = tuple(indices[::5] for indices in np.nonzero(core))
    inputs = np.column_stack([np.broadcast_to(term, levels.shape)[places] for term in terms])
    logarithms = np.log(np.abs(levels[places]))
    bright = np.ones(len(inputs), bool)
    for _ in range(6):
        weights = np.linalg.lstsq(inputs[bright], logarithms[bright])[0]
        fitted = inputs @ weights
        bright = logarithms - fitted >= np.median(logarithms - fitted)
    yield _FINDING
    everywhere = sum(weight * term for weight, term in zip(weights, terms, strict=True))
    # Far from the brain a quadratic runs wild.
    return np.exp(np.clip(everywhere, fitted.min() - 0.1, fitted.max() + 0.1))


def _brain(head: Array, attempt: _Attempt) -> Generator[str, None, Mask]:
    """The core, grown back along the gyri and through the cortex."""
    core = yield from _core(head, attempt)
    brain = ndimage.binary_dilation(core, _ball(attempt.shrinking))
    yield _FINDING
    tissue = _tissue(head, attempt)
    brain = ndimage.binary_dilation(brain, iterations=_voxels(_GYRI_MM), mask=tissue)
    # Shades only darken from the white matter to the skull, so what brightens again is beyond it.
    for _ in range(_voxels(_CORTEX_MM)):
        yield _FINDING
        beside = ndimage.grey_dilation(head * brain, footprint=_ball(GRID_MM))
        brain |= (head > _DARKEST_CORTEX) & (head < np.minimum(1.03 * beside, _FAT))
    return (yield from _rounded(brain))


def _rounded(brain: Mask) -> Generator[str, None, Mask]:
    """With its sulci and ventricles filled in, and without nerves and veins."""
    margin = _voxels(_SULCI_MM)
    brain = np.pad(brain, margin)
    for change, millimetres in (
        (ndimage.binary_dilation, _SULCI_MM),
        (ndimage.binary_erosion, _SULCI_MM + _NERVES_MM),
        (ndimage.binary_dilation, _NERVES_MM),
    ):
        yield _FINDING
        brain = change(brain, _ball(3), iterations=round(millimetres / 3))
        if millimetres == _SULCI_MM:
            brain = _without_holes(brain)
    return brain[margin:-margin, margin:-margin, margin:-margin]


def _without_holes(brain: Mask) -> Mask:
    """Filled slice by slice, since the ventricles open downwards."""
    return np.dstack([ndimage.binary_fill_holes(plane) for plane in brain.transpose(2, 0, 1)])


def _border_level(head: Array, mask: Mask) -> float:
    """Brighter if the outline cuts the cortex or strays into fat. Infinite if no brain's size."""
    width, length = (GRID_MM * mask.any(axis=others).sum() for others in ((1, 2), (0, 2)))
    border = ndimage.binary_dilation(mask) & ~mask
    plausible = (
        _WIDTH_MM[0] < width < _WIDTH_MM[1]
        and _LENGTH_MM[0] < length < _LENGTH_MM[1]
        and mask.sum() * GRID_MM**3 / 1000 < _MOST_ML
    )
    return float(head[border].mean()) if plausible and border.any() else np.inf


def _is_cut_off(mask: Mask) -> bool:
    sides = mask[0], mask[-1], mask[:, 0], mask[:, -1]
    widest_cut = max(side.sum() for side in sides) * GRID_MM**2 / 100
    return widest_cut > _MOST_CUT_CM2 or GRID_MM * mask.any(axis=(0, 1)).sum() < _LEAST_HEIGHT_MM


def _is_t1(head: Array, mask: Mask) -> bool:
    """In T2, FLAIR and CT scans, the cortex is brighter than the white matter under it."""
    depth = ndimage.distance_transform_cdt(mask, "taxicab") * GRID_MM
    upper = np.arange(mask.shape[2]) > np.nonzero(mask)[2].mean()
    cortex, under = (head[upper & (depth > a) & (depth <= b)] for a, b in ((3, 9), (18, 33)))
    return bool(under.size and np.quantile(cortex, 0.75) <= np.median(under))
