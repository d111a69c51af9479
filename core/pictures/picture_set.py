"""Pictures of one size, with their names and classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from thetalab.core.nn.arrays import Array

USUAL_SIDE = 32
MOST_PREVIEWS = 10_000


class Shape(NamedTuple):
    channels: int  # 1 for grey, 3 for red, green and blue.
    rows: int
    columns: int


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class PictureSet:
    """`pixels` is pictures x channels x rows x columns, from 0 to 255, as a network sees them.

    `previews` is laid out alike. It shows people large pictures in more detail; for small or very
    many pictures it is `pixels` itself.
    """

    pixels: Array
    labels: Array  # Positions in `classes`.
    classes: tuple[str, ...]
    names: tuple[str, ...]
    previews: Array
    groups: Array  # Copies of a picture share its number, and stay on one side of a split.
    skipped: tuple[Skipped, ...] = ()

    @classmethod
    def of(
        cls, pixels: Array, labels: Array, classes: Sequence[str], names: Sequence[str] = ()
    ) -> "PictureSet":
        """A set of pictures that need no resizing, and are known to have no copies."""
        names = names or [f"picture {number}" for number in range(len(pixels))]
        return cls(pixels, labels, tuple(classes), tuple(names), pixels, np.arange(len(pixels)))

    def __len__(self) -> int:
        return len(self.pixels)

    def __repr__(self) -> str:
        channels, rows, columns = self.shape
        return (
            f"<{len(self):,} {'grey' if channels == 1 else 'colour'} pictures of {columns} x "
            f"{rows} in {len(self.classes):,} classes, {len(self.skipped):,} skipped>"
        )

    @property
    def shape(self) -> Shape:
        return Shape(*self.pixels.shape[1:])

    @property
    def counts(self) -> Array:
        """How many pictures each class has."""
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def group_counts(self) -> Array:
        """How many groups each class has pictures in."""
        pairs = np.unique(self.groups.astype(np.int64) * len(self.classes) + self.labels)
        return np.bincount(pairs % len(self.classes), minlength=len(self.classes))

    def take(self, positions: Array) -> "PictureSet":
        pixels = self.pixels[positions]
        return replace(
            self,
            pixels=pixels,
            labels=self.labels[positions],
            names=tuple(np.array(self.names, object)[positions]),
            previews=pixels if self.previews is self.pixels else self.previews[positions],
            groups=self.groups[positions],
        )


def none_usable(skipped: Sequence[Skipped]) -> str:
    if not skipped:
        return "There are no pictures."
    return f"No picture could be used. {skipped[0].name}: {skipped[0].reason}"


def as_image(picture: Array) -> Image.Image:
    """One picture of a set, to show or save."""
    return Image.fromarray(picture[0] if len(picture) == 1 else picture.transpose(1, 2, 0))


def as_pixels(image: Image.Image) -> Array:
    """A grey or RGB image as channels x rows x columns."""
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)
