"""Sort DICOM files into stacks of slices, and take the T1 from a study that has several."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from posixpath import dirname
from typing import NamedTuple, TypeVar

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.checks import check_size
from thetalab.core.reading.listing import ListedFile
from thetalab.core.scans.reading.formats import is_dicom

from .dicom import T1, Frame, SeriesHeader, read_frames, read_pixels
from .volume import Volume, upright

Member = TypeVar("Member")

_TO_RIGHT_FRONT_UP = np.array([-1, -1, 1])  # from DICOM's left, back and up
_PLANES = ("sagittal", "coronal", "axial")
_SAME_PLACE_MM, _WIDEST_FILLED_MM, _HEAD_MM = 0.05, 8, 80
_FEWEST_SLICES = 10  # of a series that is taken in place of its study's others
_MOST_LISTED = 20
GAPS = "Some of its slices are missing. Give all the files of the series."


class _Slice(NamedTuple):
    file: int  # its place in the list of files
    name: str
    content: int  # a hash of the file
    frame: Frame
    depth: float  # millimetres through the stack


class Stack(NamedTuple):
    """Parallel slices of one series, in spatial order, with no two in one place."""

    slices: list[_Slice]
    repeats: int = 0  # slices left out, since an earlier one lies in their place
    folder: str = ""  # where the same series was found in several

    @property
    def header(self) -> SeriesHeader:
        return self.slices[0].frame.header

    @property
    def name(self) -> str:
        return min(each.name for each in self.slices)

    @property
    def first_file(self) -> int:
        return min(each.file for each in self.slices)

    @property
    def depths(self) -> Array:
        return np.array([each.depth for each in self.slices])

    @property
    def plane(self) -> str:
        return _PLANES[np.abs(self.slices[0].frame.axes[2]).argmax()]

    @property
    def title(self) -> str:
        header = self.header
        description = f"“{header.description}”" if header.description else ""
        return " ".join(filter(None, ["Series", header.number, description]))


def survey(files: Sequence[ListedFile], start: int) -> Generator[str, None, dict[int, list[Stack]]]:
    """For each DICOM file from `start` on, the stacks to choose among there, best first.

    A study's stacks go to its first file, and its other files get none. A file that cannot be read
    is left out.
    """
    series: dict[Hashable, list[_Slice]] = defaultdict(list)
    studies: dict[int, list[Stack]] = {}
    for number in range(start, len(files)):
        name, slices = files[number].name, []
        yield f"Sorting file {number + 1:,} of {len(files):,} into series"
        try:
            if not is_dicom(name, data := files[number].read()):
                continue
            for frame in read_frames(data):
                slices.append(_placed(number, name, hash(data), frame))
                if frame.number % 20 == 19:
                    yield f"Sorting frame {frame.number + 1:,}"
        except InputError:
            continue
        studies[number] = []
        for each in slices:
            header = each.frame.header
            alone = len(slices) > 1 or header.series is None or each.frame.position is None
            series[header, number if alone else None].append(each)
    stacks = [stack for slices in series.values() for stack in _stacks(slices)]
    for study in _grouped(stacks, lambda stack: (stack.header.study, stack.folder)):
        for rivals in [study] if _is_one_visit(study) else _grouped(study, lambda s: s.first_file):
            studies[min(stack.first_file for stack in rivals)] += sorted(rivals, key=_rank)
    return studies


def _is_one_visit(study: list[Stack]) -> bool:
    """With a volume to take. If series share a number, many people may share a made-up UID."""
    headers = [stack.header for stack in study if len(stack.slices) >= _FEWEST_SLICES]
    numbers, series = {each.number for each in headers}, {each.series for each in headers}
    distinct = len(numbers) >= len(series) and len(set(headers)) == len(headers)
    return bool(headers) and headers[0].study is not None and distinct


def _grouped(members: Iterable[Member], key: Callable[[Member], Hashable]) -> list[list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return list(groups.values())


def _placed(file: int, name: str, content: int, frame: Frame) -> _Slice:
    normal = frame.axes[2] / np.linalg.norm(frame.axes[2])
    depth = 0.0 if frame.position is None else frame.position @ normal
    return _Slice(file, name, content, frame, depth)


def _stacks(slices: list[_Slice]) -> list[Stack]:
    """One, unless slices share places: then they may be two people under one made-up UID."""
    stack = _ordered(slices)
    if not stack.repeats:
        return [stack]
    if len(folders := _grouped(slices, lambda each: dirname(each.name))) > 1:
        found = (stack for folder in folders for stack in _stacks(folder))
        return [stack._replace(folder=dirname(stack.name)) for stack in found]
    if len(stack.slices) > 1:
        return [stack]
    if len({each.file for each in slices}) > 1:
        return [Stack([each]) for each in slices]
    gap = float(np.linalg.norm(slices[0].frame.axes[2]))  # The frames have only their order.
    return [Stack([each._replace(depth=gap * each.frame.number) for each in slices])]


def _ordered(slices: list[_Slice]) -> Stack:
    places: list[list[_Slice]] = []
    for each in sorted(slices, key=lambda each: each.depth):
        if not places or each.depth - places[-1][0].depth > _SAME_PLACE_MM:
            places.append([])
        places[-1].append(each)
    firsts = [
        min(place, key=lambda s: (s.frame.instance, s.frame.number, s.name)) for place in places
    ]
    return Stack(firsts, repeats=len(slices) - len(firsts))


def _rank(stack: Stack) -> tuple[object, ...]:
    """The training scans are thin-sliced T1s without dye."""
    header, count = stack.header, len(stack.slices)
    spans_a_head = count >= _FEWEST_SLICES and np.ptp(stack.depths) >= _HEAD_MM
    return (
        header.kind not in (T1, ""),
        not spans_a_head,
        header.kind != T1,
        header.with_dye,
        header.derived,
        -count,
        stack.name,
    )


def notes_on(taken: Stack, stacks: list[Stack]) -> tuple[str, ...]:
    """What was left out or made up, and the list of a study's series."""
    notes = []
    if len(stacks) > 1:
        choice = f"{taken.title} was taken. To use another, give its files alone."
        if taken.header.kind not in (T1, ""):
            choice = "None is a T1 scan."
        notes.append(f"The study has {len(stacks):,} series. {choice}")
        listed = sorted(stacks[:_MOST_LISTED], key=lambda stack: stack.header.number.zfill(12))
        notes += [_described(stack) for stack in listed]
        if len(stacks) > _MOST_LISTED:
            notes.append(f"Only {_MOST_LISTED} series are listed.")
    if taken.header.with_dye:
        notes.append("It seems to have been taken with contrast dye. No training scan was.")
    if taken.repeats:
        notes.append("Several slices lie in the same place, and only the first of each was used.")
    if _grid(taken.depths) is not None:
        notes.append("Its slices are unevenly spaced. The gaps were filled from their neighbours.")
    return tuple(notes)


def _described(stack: Stack) -> str:
    count = len(stack.slices)
    kind = (stack.header.kind or "kind not stated") + (" with dye" if stack.header.with_dye else "")
    slices = f"{count:,} {stack.plane} slice{'s' if count > 1 else ''}"
    return f"{stack.title}: {kind}, {slices}, from {stack.name}."


def _is_even(depths: Array) -> bool:
    even = np.linspace(depths[0], depths[-1], len(depths))
    return len(depths) < 3 or bool(np.abs(depths - even).max() < (even[1] - even[0]) / 10)


def _grid(depths: Array) -> Array | None:
    """Even depths for an uneven stack, if its gaps are few and narrow enough to fill."""
    gaps = np.diff(depths)
    if _is_even(depths) or len(depths) < _FEWEST_SLICES or gaps.max() > _WIDEST_FILLED_MM:
        return None
    count = round(np.ptp(depths) / np.median(gaps)) + 1
    return np.linspace(depths[0], depths[-1], count) if count < 1.25 * len(depths) else None


def assemble(stack: Stack, files: Sequence[ListedFile]) -> Generator[str, None, Volume]:
    slices, depths, grid = stack.slices, stack.depths, _grid(stack.depths)
    count = len(slices) if grid is None else max(len(grid), len(slices))
    check_size(*stack.header.shape, count)
    voxels = np.empty((len(slices), *stack.header.shape[::-1]), np.float32)
    places = {(each.file, each.frame.number): place for place, each in enumerate(slices)}
    for file in sorted({each.file for each in slices}):
        try:
            for number, pixels in enumerate(read_pixels(files[file].read())):
                yield f"Reading {len(slices):,} slices"
                if (file, number) in places:
                    voxels[places[file, number]] = pixels
        except InputError as error:
            name = files[file].name
            raise InputError(f"{name}: {error}" if name != stack.name else str(error)) from error
    if grid is not None:
        voxels, depths = (yield from _resampled(voxels, depths, grid)), grid
    axes = slices[0].frame.axes.copy()
    if len(depths) > 1:
        axes[2] *= np.ptp(depths) / (len(depths) - 1) / np.linalg.norm(axes[2])
    volume = upright(voxels.T, (axes * _TO_RIGHT_FRONT_UP).T)
    if (kind := stack.header.kind) not in (T1, ""):
        reason = f"Its header gives the kind of scan as {kind}. The models know only T1 MRI scans."
        return volume._replace(refusal=reason)
    if _is_even(depths):
        return volume
    if stack.plane != "axial":
        return volume._replace(refusal=GAPS)
    return volume._replace(depths=np.sort(depths * np.sign(axes[2, 2])))


def _resampled(voxels: Array, depths: Array, grid: Array) -> Generator[str, None, Array]:
    even = np.empty((len(grid), *voxels.shape[1:]), np.float32)
    for number, place in enumerate(np.interp(grid, depths, np.arange(len(depths)))):
        yield "Filling gaps"
        below = min(int(place), len(depths) - 2)
        even[number] = voxels[below] + (place - below) * (voxels[below + 1] - voxels[below])
    return even
