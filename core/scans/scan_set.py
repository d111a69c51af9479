"""Many scans as one value, a column for each thing known about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thetalab.core.errors import InputError

from .labels import CLASSES, UNLABELLED, lie_loose

Pixels = NDArray[np.uint8]
Rows = NDArray[np.integer] | NDArray[np.bool_] | Sequence[int] | slice

PLAIN_SHAPE = (50, 50)
ALIGNED_SHAPE = (104, 88)


class Problem(NamedTuple):
    """A file that could not be read. `position` counts the scans that came before it."""

    name: str
    reason: str
    position: int


class OutlinedSlice(NamedTuple):
    """A cut through a whole head, with square pixels, and what was taken for its brain."""

    caption: str  # such as "Axial" or "Sagittal"
    pixels: Pixels
    brain: NDArray[np.bool_]  # of the same shape: draw its edge over the pixels


class VolumeRecord(NamedTuple):
    """What to tell the user about a volume from a scanner, whether it was answered or refused.

    `notes` are whole sentences, such as the list of a disc's series and which was taken. They can
    quote a series' description, so they are users' text. `outlines` is empty unless a brain was
    looked for inside a whole head.
    """

    notes: tuple[str, ...] = ()
    outlines: tuple[OutlinedSlice, ...] = ()


class VolumeSlice(NamedTuple):
    """A slice's place among others of one head. Its row is named `volume#slice 12`."""

    volume: str
    depth: float  # millimetres upwards
    record: VolumeRecord | None = None  # shared by the volume's slices; None for a TIFF's pages


@dataclass(frozen=True, eq=False)
class ScanSet:
    """Slices in the order they were read. No full-size image is kept."""

    names: list[str]
    labels: NDArray[np.int64]  # index into `classes`, or UNLABELLED
    plain: Pixels  # (n, 50, 50): the whole picture resized, as the classic recipe reads it
    aligned: Pixels  # (n, 104, 88): the brain centred, scaled and turned forehead down
    steps: list[tuple[str, ...]]  # what was done to each picture, beyond the routine
    refusals: list[str]  # why each is not a slice the models know, or ""
    volumes: list[VolumeSlice | None]  # for slices of a volume, or pages of one file
    previews: list[Pixels | None]  # the first scans as they came, at screen size
    problems: list[Problem] = field(default_factory=list)
    classes: tuple[str, ...] = CLASSES

    @classmethod
    def empty(cls) -> "ScanSet":
        plain, aligned = (np.zeros((0, *shape), np.uint8) for shape in (PLAIN_SHAPE, ALIGNED_SHAPE))
        return cls([], np.zeros(0, np.int64), plain, aligned, [], [], [], [])

    def __len__(self) -> int:
        return len(self.names)

    @property
    def accepted(self) -> NDArray[np.bool_]:
        return np.array([not reason for reason in self.refusals], dtype=bool)

    def volume_record(self, row: int) -> VolumeRecord | None:
        """None unless the scan was cut from a NIfTI, Analyze, MGZ or DICOM volume."""
        place = self.volumes[row]
        return place.record if place else None

    def require_some(self) -> None:
        """With nothing readable at all, the first problem becomes the error."""
        if len(self):
            return
        if not self.problems:
            raise InputError("No scans were found.")
        name, reason, _ = self.problems[0]
        others = len(self.problems) - 1
        more = f" Nor could {others:,} more be read." if others else ""
        raise InputError(f"{name}: {reason}{more}")

    def take(self, rows: Rows) -> "ScanSet":
        """The scans chosen by indices, a mask or a slice."""
        chosen = np.arange(len(self))[rows].tolist()
        return replace(
            self,
            names=[self.names[row] for row in chosen],
            labels=self.labels[rows],
            plain=self.plain[rows],
            aligned=self.aligned[rows],
            steps=[self.steps[row] for row in chosen],
            refusals=[self.refusals[row] for row in chosen],
            volumes=[self.volumes[row] for row in chosen],
            previews=[self.previews[row] for row in chosen],
        )

    def labelled(self) -> "ScanSet":
        """The scans that have a class. Folders with other names become classes of their own.

        A scan that lies beside such folders is left out, since it is in none of them.
        """
        self.require_some()
        known = self.labels != UNLABELLED
        if known.all():
            return self
        if len(np.unique(self.labels[known])) > 1:
            return self.take(known)
        if (loose := np.array(lie_loose(self.names)) & ~known).any():
            return self.take(~loose).labelled()
        folders = [PurePosixPath(name).parent.name for name in self.names]
        classes, labels = np.unique(folders, return_inverse=True)
        if len(classes) < 2:
            raise InputError(
                "These scans have no labels. Put them in one folder for each class, such as "
                "NonDemented, VeryMildDemented, MildDemented and ModerateDemented."
            )
        return replace(self, labels=labels, classes=tuple(classes.tolist()))
