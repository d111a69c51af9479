"""Gather small pictures into a labelled set of one shape, and find which must stay together."""

import os
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.listing import MemoryFile, Source

from . import digits
from .copies import find_groups
from .picture_set import MOST_PREVIEWS, USUAL_SIDE, PictureSet, Shape, Skipped, none_usable
from .preparation import resized
from .reading import SmallPicture, folder_classes, read_pictures
from .reading.classes import natural_order
from .reading.shrinking import BLANK, PREVIEW_SIDE

SMALLEST_SIDE = 16
MOST_CLASSES = 1000
_DIGIT_SIDE = 28
_NO_CLASS = "It is in no class's folder."


def read_named(
    paths: Sequence[str | os.PathLike[str]], side: int | None = None
) -> Generator[Step, None, PictureSet]:
    """The set in these paths. "digits" is the bundled one, unless a folder here has that name."""
    if list(paths) != [digits.NAME] or os.path.isdir(digits.NAME):
        return (yield from read_set(paths, side))
    _check_side(side)
    bundled = digits.digits()
    pixels = yield from resized(list(bundled.pixels), Shape(1, *[side or _DIGIT_SIDE] * 2))
    return replace(bundled, pixels=pixels, previews=pixels)


def read_set(
    sources: Sequence[Source], side: int | None = None
) -> Generator[Step, None, PictureSet]:
    """Class folders, in a folder or a zip, as a set."""
    _check_side(side)
    pictures, skipped = yield from part(read_pictures(sources, side or USUAL_SIDE), 0, 0.6)
    if not pictures:
        raise InputError(none_usable(skipped))
    labels = folder_classes(_from_own_folder([picture.name for picture in pictures], sources))
    if len(set(labels) - {""}) < 2:
        raise InputError(
            "Training needs at least two classes. Put each class's pictures in a folder that is "
            "named after it."
            + (f" Left out {skipped[0].name}: {skipped[0].reason}" if skipped else "")
        )
    found = yield from part(gather(pictures, labels, side=side), 0.6, 1)
    return replace(found, skipped=(*skipped, *found.skipped))


def gather(
    pictures: Sequence[SmallPicture],
    labels: Sequence[str],
    bursts: Sequence[int] | None = None,
    classes: Sequence[str] | None = None,
    side: int | None = None,
) -> Generator[Step, None, PictureSet]:
    """The pictures in the order of their names, less the blank ones and those labelled "".

    Pictures with the same number in `bursts` stay together, unless it is -1.
    """
    _check_side(side)
    classes = classes or sorted(set(labels) - {""}, key=natural_order)
    if len(classes) > MOST_CLASSES:
        raise InputError(f"There are {len(classes):,} classes; the limit is {MOST_CLASSES:,}.")
    kept, skipped = {}, []
    for at, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        if picture.blank or not label:
            skipped.append(Skipped(picture.name, BLANK if label else _NO_CLASS))
        else:
            kept[at] = natural_order(picture.name)
        if at % 2000 == 0:
            yield Step(0, "Sorting the pictures")
    if not kept:
        raise InputError(none_usable(skipped))
    order = sorted(kept, key=kept.__getitem__)
    pictures, number_of = [pictures[at] for at in order], {c: n for n, c in enumerate(classes)}
    together = _burst_numbers(pictures, [bursts[at] if bursts is not None else -1 for at in order])
    thumbnails = np.array([picture.thumbnail for picture in pictures])
    groups = yield from part(find_groups(thumbnails, together), 0, 0.9)
    pixels, previews = yield from part(_stacked([each.preview for each in pictures], side), 0.9, 1)
    return PictureSet(
        pixels,
        np.array([number_of[labels[at]] for at in order]),
        tuple(classes),
        tuple(picture.name for picture in pictures),
        previews,
        groups,
        tuple(skipped),
    )


def suited_shape(previews: Sequence[Array], side: int | None = None) -> Shape:
    """How a network sees these. A stray picture decides neither the size nor the colour."""
    channels = 3 if np.mean([len(picture) > 1 for picture in previews]) > 0.01 else 1
    side = side or (_DIGIT_SIDE if _usual_side(previews) <= _DIGIT_SIDE else USUAL_SIDE)
    return Shape(channels, side, side)


def _from_own_folder(names: list[str], sources: Sequence[Source]) -> list[str]:
    """Where a given folder lies says nothing: Desktop/cats and Downloads/dogs are cats and dogs."""
    paths = (Path(source) for source in sources if not isinstance(source, MemoryFile))
    given = {path.as_posix(): path.name for path in paths if path.name and path.is_dir()}

    def shortened(name: str) -> str:
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in given:
                return given[folder] + name.removeprefix(folder)
        return name

    return list(map(shortened, names))


def _check_side(side: int | None) -> None:
    if side is not None and not SMALLEST_SIDE <= side <= PREVIEW_SIDE:
        raise InputError(f"The size must be from {SMALLEST_SIDE} to {PREVIEW_SIDE} pixels.")


def _burst_numbers(pictures: Sequence[SmallPicture], given: list[int]) -> Array:
    keys = [n if n >= 0 else picture.burst for picture, n in zip(pictures, given, strict=True)]
    numbers = {key: number for number, key in enumerate(keys)} | {"": -1}
    return np.array([numbers[key] for key in keys])


def _stacked(small: list[Array], side: int | None) -> Generator[Step, None, tuple[Array, Array]]:
    """A set's pixels and previews."""
    shape = suited_shape(small, side)
    pixels = yield from resized(small, shape)
    if _usual_side(small) <= shape.rows or len(small) > MOST_PREVIEWS:
        return pixels, pixels
    return pixels, (yield from resized(small, Shape(shape.channels, PREVIEW_SIDE, PREVIEW_SIDE)))


def _usual_side(previews: Sequence[Array]) -> float:
    return float(np.median([max(picture.shape[1:]) for picture in previews]))
