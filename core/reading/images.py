"""Decode an ordinary picture file as a viewer would show it."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError

from thetalab.core.errors import InputError
from thetalab.core.limits import limits
from thetalab.core.nn.arrays import Array

from .checks import check_size, errors_reported_as

Page = TypeVar("Page")

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftyphevx")
_MOST_PAGES = 1000
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")
_PROFILE_MODES = {"GRAY": "L", "RGB ": "RGB", "CMYK": "CMYK"}
_NO_HEIC = (
    "This is a HEIC picture. Save it as PNG or JPEG, or install the pillow-heif package, which "
    "Theta Lab does not include because its decoders are under the GPL and LGPL."
)

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # we have our own limit


class Upright(NamedTuple):
    image: Image.Image
    opacity: Image.Image | None
    steps: tuple[str, ...]  # What was done to the file's pixels.


def read_pages(
    data: bytes, convert: Callable[[Image.Image, int], Page], if_unknown: str
) -> Iterator[Page]:
    """Calls `convert(image, 0)`, or for a multi-page TIFF or an animation with pages 1, 2, ..."""
    with errors_reported_as("The image is damaged or incomplete."):
        try:
            image = Image.open(io.BytesIO(data), formats=_formats_for(data))
            # MPO is a JPEG with further pictures, which are only previews.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                yield from (convert(page, number) for number, page in enumerate(_pages(image), 1))
            else:
                check_size(*image.size)
                yield convert(image, 0)
        except UnidentifiedImageError as error:
            raise InputError(if_unknown) from error
        except Image.DecompressionBombError as error:
            limit = f"{limits().image_pixels / 1e6:,.0f} megapixels"
            raise InputError(f"The image is over the limit of {limit}.") from error


def _formats_for(data: bytes) -> tuple[str, ...]:
    """No HEIC decoder has a permissive licence, so it is the user's choice to install one."""
    if data[4:12] not in _HEIC_BRANDS:
        return _FORMATS
    try:
        import pillow_heif
    except ImportError as error:
        raise InputError(_NO_HEIC) from error
    pillow_heif.register_heif_opener()
    return ("HEIF",)


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    pixels = 0
    for number, page in enumerate(ImageSequence.Iterator(image), 1):
        if number > _MOST_PAGES:
            raise InputError(f"The file has too many pages; the limit is {_MOST_PAGES:,}.")
        check_size(*page.size, before=pixels)
        pixels += page.width * page.height
        yield page.copy()


def upright(image: Image.Image, mode: str, to_bytes: Callable[[Array], Image.Image]) -> Upright:
    """The image in 8-bit sRGB, as "L" or "RGB". `to_bytes` scales one that has more levels."""
    image.load()
    steps = []
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
        steps.append("applied the file's rotation tag")
    profile = image.info.get("icc_profile")
    if image.mode in _DEEP_MODES:
        image = to_bytes(np.asarray(image))
        steps.append("scaled to 256 grey levels")
    opacity = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        opacity = image.getchannel("A")
    if mode == "L" and image.mode != "L":
        steps.append("converted to grey on black" if opacity else "converted to grey")
    if image.mode == "LAB" and mode == "L":
        image = image.getchannel(0)
    elif profile and image.mode != "LAB":
        try:
            image = _in_srgb(image, profile, mode)
            steps.append("applied the file's colour profile")
        except (OSError, ValueError, KeyError, ImageCms.PyCMSError):  # Viewers show it regardless.
            steps.append("ignored an unusable colour profile")
    return Upright(image.convert(mode), opacity, tuple(steps))


def _in_srgb(image: Image.Image, profile: bytes, wanted: str) -> Image.Image:
    """The shades that a viewer shows, in the colour space that a file with no profile has."""
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    mode = _PROFILE_MODES[source.profile.xcolor_space]
    if (mode == "CMYK") != (image.mode == "CMYK"):
        raise ValueError("The profile was left over from before a conversion.")
    srgb, intent = ImageCms.createProfile("sRGB"), ImageCms.Intent.RELATIVE_COLORIMETRIC
    flags = ImageCms.Flags.BLACKPOINTCOMPENSATION
    if mode == "CMYK" or mode == wanted == "RGB":
        transform = ImageCms.buildTransform(source, srgb, mode, "RGB", intent, flags)
        return transform.apply(image.convert(mode))
    if wanted == "RGB" and Image.getmodebase(image.mode) != "L":
        raise ValueError("A profile for greys would lose the colours.")
    # Only greys matter. The optimised transform is up to 10 levels out in the dark ones.
    flags |= ImageCms.Flags.NOOPTIMIZE
    greys = Image.frombytes("L", (256, 1), bytes(range(256))).convert(mode)
    shown = ImageCms.buildTransform(source, srgb, mode, "RGB", intent, flags).apply(greys)
    return image.convert("L").point(list(shown.convert("L").tobytes()))
