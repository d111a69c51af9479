"""An ordinary picture file as upright 8-bit grey."""

from collections.abc import Iterator

from PIL import Image

from thetalab.core.reading.images import read_pages, upright

from .pictures import Origin, Picture, stretch_to_bytes

_UNKNOWN = (
    "This is not a JPEG, PNG, TIFF, BMP, GIF, WebP, AVIF, DICOM, NIfTI, Analyze, MGZ or classic "
    "pickle file."
)


def read_image(data: bytes) -> Iterator[Picture]:
    """One picture, or each page of a multi-page TIFF or an animation."""
    return read_pages(data, _grey_on_black, _UNKNOWN)


def _grey_on_black(image: Image.Image, page: int) -> Picture:
    """Pages count as a volume whose slices have no known depth."""
    grey, opacity, steps = upright(image, "L", stretch_to_bytes)
    if opacity:
        grey = Image.composite(grey, Image.new("L", grey.size), opacity)
    return Picture(grey, steps, Origin(f"page {page}", depth=0.0) if page else Origin())
