"""From files to a ScanSet: read the pictures, prepare them in batches, and keep small copies."""

from collections.abc import Generator, Hashable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, in_parallel
from thetalab.core.limits import limits
from thetalab.core.reading.listing import ListedFile, Source, list_files

from .labels import UNLABELLED, label_from_path
from .preparing.preparation import Scan, in_training_range, prepare
from .reading.formats import is_dicom, is_volume_file, read_pictures
from .reading.pictures import Picture
from .scan_set import ALIGNED_SHAPE, PLAIN_SHAPE, Problem, ScanSet, VolumeRecord, VolumeSlice

if TYPE_CHECKING:
    from .volumes.series import Stack
    from .volumes.volume import Cut

Result = TypeVar("Result")
_Cutting = Generator[str, None, tuple[str, "Cut"]]
Heads = dict[Hashable, tuple[str, "Cut"]]  # by the names and contents of their files

_BATCH_PICTURES, _BATCH_PIXELS = 64, 2_400_000  # under a tenth of a second's work
_PREVIEWS = 200
_MOST_HEADS = 20  # remembered, at 3 MB each


class _Found(NamedTuple):
    """A picture or a problem. With neither, `activity` may say what is taking so long."""

    number: int  # of its file
    name: str
    picture: Picture | None = None
    record: VolumeRecord | None = None
    problem: str = ""
    activity: str = ""


def read_scans(
    sources: Iterable[Source], *, plain: bool = True, heads: Heads | None = None
) -> Generator[Step, None, ScanSet]:
    """Read pictures, volumes, classic pickles, folders and zips, given as paths or MemoryFiles.

    A file that cannot be read becomes one of the set's `problems`, and the rest go on.
    Without `plain`, that column's pictures are 0 x 0, which saves a quarter of the time.
    A whole head takes seconds. Give the same `heads` again, and those in it are not cut afresh.
    """
    kept = _Kept()

    def prepared(batch: list[_Found]) -> Iterable[tuple[_Found, Scan | None]]:
        pictures = [found.picture for found in batch if found.picture]
        scans = prepare(pictures, plain=plain, previews=len(kept.scans) < _PREVIEWS)
        return zip_longest(batch, scans)  # Only the last of a batch can lack a picture.

    with ExitStack() as archives:
        files = yield from list_files(sources, archives)
        everything = _read(files, kept, {} if heads is None else heads)
        batches = in_parallel(prepared, _batches(everything))
        for found, scan in chain.from_iterable(batches):
            kept.add(found, scan)
            text = found.activity or f"Reading file {found.number + 1:,} of {len(files):,}"
            yield Step(found.number / len(files), text)
    return kept.finish(PLAIN_SHAPE if plain else (0, 0))


def _read(files: list[ListedFile], kept: "_Kept", heads: Heads) -> Iterator[_Found]:
    """Most slices of a volume are dropped, so they count towards the limit only once kept."""
    reader, lone_pictures, most = _Reader(files, heads), 0, limits().zip_files

    def check_room() -> None:
        if lone_pictures + kept.volume_slices >= most:
            raise InputError(f"The limit is {most:,} scans at a time.")

    for number, file in enumerate(files):
        try:
            check_room()
            for found in reader.read(number):
                check_room()
                if found.picture and not found.picture.origin.in_volume:
                    lone_pictures += 1
                yield found
        except InputError as error:
            yield _Found(number, file.name, problem=str(error))
    for removed in heads.keys() - reader.heads_met:
        heads.pop(removed, None)


class _Reader:
    """Reads each file by its format. The libraries for volumes are slow to import, so they wait."""

    def __init__(self, files: list[ListedFile], heads: Heads) -> None:
        self._files, self._heads = files, heads
        self.heads_met: set[Hashable] = set()
        self._studies: dict[int, list[Stack]] | None = None  # known from the first DICOM file on

    def read(self, number: int) -> Iterator[_Found]:
        file, found = self._files[number], _Found(number, self._files[number].name)
        if self._studies and number in self._studies:
            yield from self._study(found, self._studies[number])
        elif is_dicom(file.name, data := file.read()):
            yield from self._dicom(found, data)
        elif is_volume_file(data):
            key = file.name, hash(data), file.read_img and hash(file.read_img())
            yield from self._cut(found, key, _cut_file(file, data))
        elif file.name.lower().endswith(".img"):
            raise InputError("An .img file cannot be read alone. Give its .hdr file with it.")
        else:
            yield from (_Found(number, file.name, each) for each in read_pictures(file.name, data))

    def _dicom(self, found: _Found, data: bytes) -> Iterator[_Found]:
        from .volumes.dicom import read_frames
        from .volumes.series import survey

        if self._studies is None:
            self._studies = yield from _reported(found, survey(self._files, found.number))
        if found.number in self._studies:
            yield from self._study(found, self._studies[found.number])
        else:
            yield from (found for _ in read_frames(data))  # This raises what the survey met.

    def _study(self, found: _Found, stacks: "list[Stack]") -> Iterator[_Found]:
        from .volumes.slicing import cut_study

        if stacks:
            key = tuple((each.name, each.content) for stack in stacks for each in stack.slices)
            yield from self._cut(found, key, cut_study(stacks, self._files))
        elif self._studies and not any(self._studies.values()):
            raise InputError("This DICOM file holds no image.")

    def _cut(self, found: _Found, key: Hashable, cutting: _Cutting) -> Iterator[_Found]:
        name, cut = self._heads.get(key) or (yield from _reported(found, cutting))
        if cut.record.outlines and len(self.heads_met) < _MOST_HEADS:
            self._heads[key] = name, cut
            self.heads_met.add(key)
        yield from (_Found(found.number, name, picture, cut.record) for picture in cut.pictures)


def _cut_file(file: ListedFile, data: bytes) -> _Cutting:
    from .volumes.slicing import cut_volume
    from .volumes.volume_files import read_volume

    volume = yield from read_volume(data, file.read_img)
    return file.name, (yield from cut_volume(volume))


def _reported(found: _Found, work: Generator[str, None, Result]) -> Generator[_Found, None, Result]:
    while True:
        try:
            yield found._replace(activity=next(work))
        except StopIteration as end:
            return end.value


def _batches(everything: Iterable[_Found]) -> Iterator[list[_Found]]:
    """Anything but a picture ends its batch, since it may have taken long to find."""
    batch, pixels = [], 0
    for found in everything:
        batch.append(found)
        if found.picture:
            pixels += found.picture.image.width * found.picture.image.height
        if not found.picture or len(batch) == _BATCH_PICTURES or pixels > _BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch


class _Kept:
    """The ScanSet so far. A volume's slices wait until it is whole and the best can be chosen."""

    def __init__(self) -> None:
        self.scans = ScanSet.empty()
        self.volume_slices = 0
        self._file = _Found(-1, "")  # the last thing found in the file in hand
        self._volume: list[Scan] = []
        self._labels: list[int] = []
        self._plain, self._aligned = bytearray(), bytearray()  # these grow without a second copy

    def add(self, found: _Found, scan: Scan | None) -> None:
        if found.number != self._file.number:
            self._end_file()
        self._file = found
        if found.problem:
            self._volume = []
            self.scans.problems.append(Problem(found.name, found.problem, len(self.scans)))
        elif scan and scan.origin.in_volume:
            self._volume.append(scan)
        elif scan:
            self._add_row(scan)

    def finish(self, plain_shape: tuple[int, int]) -> ScanSet:
        self._end_file()
        return replace(
            self.scans,
            labels=np.array(self._labels, dtype=np.int64),
            plain=np.frombuffer(self._plain, np.uint8).reshape(len(self.scans), *plain_shape),
            aligned=np.frombuffer(self._aligned, np.uint8).reshape(-1, *ALIGNED_SHAPE),
        )

    def _end_file(self) -> None:
        if self._volume:
            for scan in in_training_range(self._volume):
                self._add_row(scan)
                self.volume_slices += 1
            self._volume = []

    def _add_row(self, scan: Scan) -> None:
        name, origin, scans = self._file.name, scan.origin, self.scans
        scans.previews.append(scan.preview if len(scans) < _PREVIEWS else None)
        scans.names.append(f"{name}#{origin.part}" if origin.part else name)
        scans.steps.append(scan.steps)
        scans.refusals.append(scan.refusal)
        place = VolumeSlice(name, origin.depth or 0.0, self._file.record)
        scans.volumes.append(place if origin.in_volume else None)
        self._labels.append(label_from_path(name) if origin.label == UNLABELLED else origin.label)
        self._plain += scan.plain.tobytes()
        self._aligned += scan.aligned.tobytes()
