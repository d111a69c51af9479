"""Training, validation and test pictures. A group is never cut in two."""

from typing import Literal

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.core.splits import group_folds, group_split, split

Part = Literal["train", "validation", "test"]
Parts = dict[Part, Array]  # Positions in a set.

FEWEST_GROUPS = 2  # In each class: one to learn from, and one to be tested on.
TEST_SHARE = 0.2
_ENOUGH_TO_VALIDATE = 400  # Pictures.
_FEWEST_TO_SPARE = 5  # Groups in the usual class.


def split_pictures(pictures: PictureSet, seed: int) -> Parts:
    check_classes(pictures)
    rest, test = _hold_out(pictures, np.arange(len(pictures)), TEST_SHARE, seed)
    if not len(test):
        raise InputError(
            "No picture can be held out for testing, because the classes' pictures are copies or "
            "near copies of each other. Add more varied pictures."
        )
    return _with_validation(pictures, rest, test, seed)


def fold_parts(pictures: PictureSet, count: int, seed: int) -> list[Parts]:
    """Every picture is a test picture in one of them."""
    check_classes(pictures)
    folds = group_folds(pictures.labels, count, seed, pictures.groups)
    return [_with_validation(pictures, rest, test, seed) for rest, test in folds]


def check_classes(pictures: PictureSet) -> None:
    if len(pictures.classes) < 2:
        raise InputError("Training needs at least two classes.")
    for name, count, groups in zip(
        pictures.classes, pictures.counts, pictures.group_counts, strict=True
    ):
        if count < FEWEST_GROUPS:
            has = "only one usable picture" if count else "no usable picture"
            raise InputError(f"The class “{name}” has {has}. Add more, or remove the class.")
        if groups < FEWEST_GROUPS:
            raise InputError(
                f"The {count:,} pictures of “{name}” are copies or frames of one scene, so none "
                "is left for a fair test. Add pictures of it from another place or angle."
            )


def _with_validation(pictures: PictureSet, rest: Array, test: Array, seed: int) -> Parts:
    """A set that is too small to spare any has no validation part."""
    owned = np.unique(np.column_stack([pictures.labels, pictures.groups])[rest], axis=0)
    if np.median(np.bincount(owned[:, 0])) < _FEWEST_TO_SPARE:
        return {"train": rest, "test": test}
    share = float(np.clip(_ENOUGH_TO_VALIDATE / len(rest), 0.05, 0.2))
    train, validation = _hold_out(pictures, rest, share, seed)
    parts: Parts = {"train": train, "validation": validation, "test": test}
    return {part: rows for part, rows in parts.items() if len(rows)}


def _hold_out(pictures: PictureSet, rows: Array, share: float, seed: int) -> tuple[Array, Array]:
    """Every class keeps pictures to learn from and, if it can, has some held out."""
    labels, groups = pictures.labels[rows], pictures.groups[rows]
    held, count = np.zeros(len(rows), bool), len(np.unique(groups))
    if count > len(np.unique(labels)):
        is_grouped = count < len(rows)
        cut = group_split(labels, share, seed, groups) if is_grouped else split(labels, share, seed)
        held[cut.test] = True
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    for own in members:
        if not held[own].any():
            numbers, sizes = np.unique(groups[own], return_counts=True)
            held[groups == numbers[sizes.argmin()]] = True
    for own in members:
        if held[own].all():
            held[groups == np.bincount(groups[own]).argmax()] = False
    return rows[~held], rows[held]
