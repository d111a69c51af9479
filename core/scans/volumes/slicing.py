"""From a volume to axial slices: as they are if the skull is off, and else cut out of the head."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence

import numpy as np
from scipy import ndimage

from thetalab.core.nn.arrays import Array
from thetalab.core.reading.listing import ListedFile
from thetalab.core.scans.preparing.preparation import prepare
from thetalab.core.scans.preparing.quality import POOR_COPY
from thetalab.core.scans.preparing.reference import SKULL
from thetalab.core.scans.reading.pictures import Origin, Picture, stretch_to_bytes
from thetalab.core.scans.scan_set import OutlinedSlice, VolumeRecord

from .brain import FoundBrain, find_brain, is_stripped_t1
from .pose import Pose, find_pose, sampled
from .series import GAPS, Stack, assemble, notes_on
from .volume import ORIENTED, Cut, Volume

OTHER_PLANE = "Its header says that this is a {} slice. The models know only axial ones."
THIN = "Its {} slices cover too little of a head to be cut into axial ones."
UNLIKE = "Too few slices of what was taken for its brain look like the training slices."
CUT_OUT = "brain cut out of the whole head"

_MOST_SLICES, _LARGEST_SIDE = 512, 1024
_SMALLEST_HEAD_MM, _LARGEST_VIEW_MM, _THICKEST_MM = (105, 130, 60), 420, 8
_HEIGHTS_MM = range(-26, 32)  # above the brain's centre: more than the training slices span
_OUTLINED_MM = (-12, 0, 12, 24)
_MOST_TRIED = 3


def cut_study(
    stacks: list[Stack], files: Sequence[ListedFile]
) -> Generator[str, None, tuple[str, Cut]]:
    """The name and slices of the best stack. A T1 can be of the neck, so the next are tried too."""
    tried: list[tuple[str, Cut]] = []
    for stack in stacks[:_MOST_TRIED]:
        if tried and stack.header.kind != stacks[0].header.kind:
            break
        pictures, record = yield from cut_volume((yield from assemble(stack, files)))
        tried.append((stack.name, Cut(pictures, record._replace(notes=notes_on(stack, stacks)))))
        if not pictures[0].refusal:
            return tried[-1]
    return tried[0]


def cut_volume(volume: Volume) -> Generator[str, None, Cut]:
    extent, count = volume.extent, volume.voxels.shape[2]
    if refused := _refused_unseen(volume):
        return Cut([refused])
    is_head_sized = (extent >= _SMALLEST_HEAD_MM).all() and extent.max() <= _LARGEST_VIEW_MM
    if is_head_sized and not (yield from _is_stripped(volume)):
        if _has_gaps(volume):
            return Cut([_middle(volume, 2, GAPS)])
        return (yield from _cut_head(volume))
    pictures = []
    for index in range(0, count, -(-count // _MOST_SLICES)):
        yield "Cutting slices"
        pictures.append(_axial(volume, index))
    return Cut(pictures)


def _refused_unseen(volume: Volume) -> Picture | None:
    shape, extent = volume.voxels.shape, volume.extent
    for axis, plane in enumerate(("sagittal", "coronal")):
        if shape[axis] == 1 or extent[axis] < 0.4 * np.delete(extent, axis).min():
            reason = (OTHER_PLANE if shape[axis] == 1 else THIN).format(plane)
            return _middle(volume, axis, volume.refusal or reason)
    return _middle(volume, 2, volume.refusal) if volume.refusal else None


def _middle(volume: Volume, axis: int, refusal: str) -> Picture:
    """Something to show beside a refusal."""
    count = volume.voxels.shape[axis]
    if axis == 2:
        return _axial(volume, count // 2)._replace(refusal=refusal)
    image = stretch_to_bytes(volume.voxels.take(count // 2, axis).T[::-1])
    origin = Origin("middle slice", depth=0.0) if count > 1 else Origin()
    return Picture(image, (ORIENTED,), origin, refusal)


def _axial(volume: Volume, index: int) -> Picture:
    voxels, spacing = volume.voxels, volume.spacing
    size = np.array(voxels.shape[:2]) * (spacing[:2] / spacing[:2].min()).clip(max=5)
    width, height = (max(1, round(side)) for side in size * min(1, _LARGEST_SIDE / size.max()))
    image = stretch_to_bytes(voxels[:, :, index].T).resize((width, height))
    depth = index * spacing[2] if volume.depths is None else volume.depths[index]
    origin = Origin(f"slice {index + 1}", depth=float(depth)) if voxels.shape[2] > 1 else Origin()
    return Picture(image, (ORIENTED,), origin)


def _is_stripped(volume: Volume) -> Generator[str, None, bool]:
    """Whether more of its slices pass as they are than show a skull, and it looks like a T1.

    A FLAIR slice can pass too. So a brain in doubt is evened out and judged like a head.
    """
    indices = range(0, volume.voxels.shape[2], max(1, round(5 / volume.spacing[2])))
    refusals = yield from _refusals(_axial(volume, index) for index in indices)
    if refusals[""] <= refusals[SKULL]:
        return False
    return _has_gaps(volume) or (yield from is_stripped_t1(volume))


def _has_gaps(volume: Volume) -> bool:
    return volume.depths is not None or volume.spacing.max() > _THICKEST_MM


def _refusals(pictures: Iterable[Picture]) -> Generator[str, None, Counter[str]]:
    """How often each is given. A poor copy of a true slice counts as passing, which is ""."""
    refusals: Counter[str] = Counter()
    for picture in pictures:
        yield "Checking slices"
        (scan,) = prepare([picture], plain=False, previews=False)
        refusals["" if scan.refusal in POOR_COPY else scan.refusal] += 1
    return refusals


def _cut_head(volume: Volume) -> Generator[str, None, Cut]:
    brain = yield from find_brain(volume)
    soft_mask = ndimage.gaussian_filter(brain.mask.astype(np.float32), 1)  # for a smooth outline
    if brain.refusal:
        pose = Pose.of_scanner(volume.extent)
    else:
        pose = yield from find_pose(brain, volume.extent)
    planes = [("Axial", pose.plane(height)) for height in _OUTLINED_MM]
    outlines = []
    for caption, places in [*planes, *pose.upright_planes().items()]:
        yield "Drawing the outline"
        shades, inside = _sliced(volume, brain, soft_mask, places)
        outlines.append(OutlinedSlice(caption, (190 * shades.clip(0, 1.34)).astype("u1"), inside))
    record = VolumeRecord(outlines=tuple(outlines))
    if brain.refusal:
        return Cut([_middle(volume, 2, brain.refusal)], record)
    tilt = np.degrees(pose.turn.magnitude())
    steps = (ORIENTED, CUT_OUT, "brightness evened out", f"levelled by {tilt:.0f}°")
    pictures = []
    for number, height in enumerate(_HEIGHTS_MM, 1):
        yield "Cutting slices"
        shades, inside = _sliced(volume, brain, soft_mask, pose.plane(height))
        image = stretch_to_bytes(shades.clip(0, 1.3) * inside)
        pictures.append(Picture(image, steps, Origin(f"slice {number}", depth=float(height))))
    # An outline that is wrong can still let a stray slice pass.
    if (yield from _refusals(pictures[::4]))[""] < 2:
        pictures = [pictures[len(pictures) // 2]._replace(refusal=UNLIKE)]
    return Cut(pictures, record)


def _sliced(
    volume: Volume, brain: FoundBrain, soft_mask: Array, places: Array
) -> tuple[Array, Array]:
    """The shades at these places, with white matter at 1, and which of them are in the brain."""
    levels, white, inside = (
        sampled(values, volume.extent, places) for values in (volume.voxels, brain.white, soft_mask)
    )
    shades = np.divide(levels - brain.black, white, out=np.zeros_like(white), where=white > 0)
    return shades, inside > 0.35
