"""A picture that a Python program holds already."""

from typing import Any

import numpy as np
from PIL import Image

from thetalab.core.errors import InputError
from thetalab.core.reading.checks import check_size, errors_reported_as

from .shrinking import SmallPicture, small_picture, to_bytes

_CHANNELS = (1, 3, 4)
_SHAPES = (
    "A picture must be a Pillow image, or an array of rows x columns, with or without 3 colours. "
    "To classify several, use classify(*pictures)."
)


def from_array(name: str, picture: Any) -> SmallPicture:
    """Colours may be the first axis or the last. Values run from 0 to 255, or floats to 1."""
    if isinstance(picture, Image.Image):
        check_size(*picture.size)
        with errors_reported_as("The image is closed, damaged or incomplete."):
            return small_picture(name, picture.copy())
    with errors_reported_as(_SHAPES):
        values = np.asarray(picture)
    if values.ndim == 3 and values.shape[2] not in _CHANNELS and len(values) in (1, 3):
        values = values.transpose(1, 2, 0)
    has_shape = values.ndim == 2 or (values.ndim == 3 and values.shape[2] in _CHANNELS)
    if not (has_shape and values.size and values.dtype.kind in "biuf"):
        raise InputError(_SHAPES)
    check_size(*values.shape[:2])
    if values.shape[2:] == (1,):
        values = values[:, :, 0]
    image = Image.fromarray(values) if values.dtype == np.uint8 else to_bytes(values)
    return small_picture(name, image)
