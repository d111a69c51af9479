"""Decode an ordinary picture file to upright 8-bit grey."""

import io
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..errors import InputError
from ..limits import limits
from .labels import UNLABELLED

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # we have our own limit


class Origin(NamedTuple):
    """What a file says about one of its pictures."""

    part: str = ""  # which row or slice, where the file holds several
    label: int = UNLABELLED
    depth: float | None = None  # millimetres up a volume
    series: int | None = None  # equal for the files of one DICOM series


class Picture(NamedTuple):
    """One grey picture from a file, and what was done to get it."""

    image: Image.Image
    steps: tuple[str, ...] = ()
    origin: Origin = Origin()
    refusal: str = ""


def check_pixels(count: int) -> None:
    if count > limits().image_pixels:
        raise InputError(
            f"The image has {count / 1e6:,.0f} megapixels; the limit is "
            f"{limits().image_pixels / 1e6:,.0f} megapixels."
        )


def stretch_to_bytes(values: NDArray[np.generic]) -> Image.Image:
    """Scale any numbers so that the darkest is 0 and the brightest 255, like the training scans."""
    levels = values.astype(np.float32)
    finite = np.isfinite(levels)
    darkest = levels.min(where=finite, initial=np.finfo(np.float32).max)
    levels[~finite] = darkest
    span = float(levels.max()) - float(darkest)
    if span > 0:
        levels = (levels / 2 - darkest / 2) / (span / 2) * 255 + 0.5  # halves cannot overflow
    else:
        levels[:] = 0
    return Image.fromarray(levels.astype(np.uint8))


def read_image(data: bytes) -> Picture:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        check_pixels(image.width * image.height)
        image.load()
        return _upright_grey(image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(
            f"The image is over the limit of {limits().image_pixels / 1e6:,.0f} megapixels."
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(
            "This is not a JPEG, PNG, TIFF, BMP, GIF, WebP, DICOM, NIfTI or classic pickle file."
        ) from error
    except Exception as error:  # each decoder has its own errors for damaged input
        raise InputError("The image is damaged or incomplete.") from error


def _upright_grey(image: Image.Image) -> Picture:
    steps = []
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
        steps.append("applied the file's rotation tag")
    if image.mode in _DEEP_MODES:
        image = stretch_to_bytes(np.asarray(image))
        steps.append("scaled to 256 grey levels")
    elif image.has_transparency_data:
        colour = image.convert("RGBA")
        image = Image.new("L", image.size)
        image.paste(colour.convert("L"), mask=colour)
        steps.append("converted to grey on black")
    elif image.mode != "L":
        image = image.getchannel(0) if image.mode == "LAB" else image.convert("L")
        steps.append("converted to grey")
    return Picture(image, tuple(steps))
