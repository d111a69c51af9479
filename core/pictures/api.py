"""`core.read_pictures` and `core.train_pictures`."""

import os
from dataclasses import fields, replace
from typing import Any

from thetalab.core.errors import InputError
from thetalab.core.jobs import finish

from .gathering import gather, read_named
from .picture_set import PictureSet
from .reading.arrays import from_array
from .training.recipe import PictureRecipe
from .training.run import PictureRun
from .training.suiting import suited_recipe


def read_pictures(source: Any, labels: Any = None, *, size: int | None = None) -> PictureSet:
    """The bundled "digits", class folders in a folder or zip, or pictures with their `labels`.

    `size` is the side, in pixels, of the square that the network sees.
    """
    if isinstance(source, str | os.PathLike):
        if labels is not None:
            raise InputError("Files get their classes from their folders, so give no labels.")
        return finish(read_named([source], size))
    if not all(hasattr(each, "__len__") for each in (source, labels)) or len(source) != len(labels):
        raise InputError("Give a path, or some pictures and a label for each of them.")
    pictures = [from_array(f"picture {at}", picture) for at, picture in enumerate(source)]
    names = ["" if label is None or label != label else str(label) for label in labels]
    return finish(gather(pictures, names, side=size))


def train_pictures(source: Any, labels: Any = None, **changes: Any) -> PictureRun:
    """A finished run on a set, or on whatever `read_pictures` takes.

    `changes` are fields of `PictureRecipe`, in place of the ones that suit the set.
    """
    known = [field.name for field in fields(PictureRecipe)]
    if unknown := [name for name in changes if name not in known]:
        raise InputError(f"There is no option {unknown[0]}. The options are {', '.join(known)}.")
    is_set = isinstance(source, PictureSet) and labels is None
    pictures = source if is_set else read_pictures(source, labels)
    return finish(PictureRun(pictures, replace(suited_recipe(pictures), **changes)).steps())
