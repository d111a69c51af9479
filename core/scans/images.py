"""Decode an ordinary picture file to upright 8-bit grey."""

import io
import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..errors import InputError
from ..limits import limits
from .labels import UNLABELLED

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")
_LONGEST_SIDE = 65_535  # resizing takes memory in proportion to it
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


def check_size(*sides: int) -> None:
    if (count := math.prod(sides)) > limits().image_pixels:
        raise InputError(
            f"The image has {count / 1e6:,.1f} megapixels; the limit is "
            f"{limits().image_pixels / 1e6:,.0f} megapixels."
        )
    if max(sides) > _LONGEST_SIDE:
        raise InputError(
            f"The image is {max(sides):,} pixels long; the limit is {_LONGEST_SIDE:,}."
        )


def stretch_to_bytes(values: NDArray[np.generic]) -> Image.Image:
    """Scale any numbers so that the darkest is 0 and the brightest 255, like the training scans."""
    with np.errstate(all="ignore"):
        levels = values.astype(np.float32)
        levels -= levels.min(where=np.isfinite(levels), initial=np.inf)
        np.nan_to_num(levels, copy=False, posinf=0, neginf=0)
        lit = levels[::2, ::2][levels[::2, ::2] > 0]
        # A few hot pixels must not leave the tissue with a handful of grey levels.
        brightest = min(levels.max(), 2 * np.quantile(lit, 0.995)) if lit.size else 1
        levels.clip(0, brightest, out=levels)
        return Image.fromarray((levels / brightest * 255 + 0.5).astype(np.uint8))


def read_image(data: bytes) -> Picture:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        check_size(*image.size)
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
