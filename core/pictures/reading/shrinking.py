"""What is kept of a picture once it is decoded: a few kilobytes, however large it was."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageStat

from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.picture_set import as_pixels
from thetalab.core.reading.images import upright
from thetalab.core.scans.preparing.preparation import plain_resize

PREVIEW_SIDE = 64
BLANK = "The picture is blank: it has one colour all over."
_NOISE = 3  # Levels of 255. Compression leaves differences of this size.
_WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)  # 12-bit pictures are stored in 16 bits too.


class SmallPicture(NamedTuple):
    name: str
    preview: Array  # Channels x rows x columns. A grey picture has one channel.
    thumbnail: Array  # For finding copies.
    blank: bool
    burst: str = ""  # Shared by the frames of one animation, which must stay together.


def small_picture(name: str, image: Image.Image, side: int = PREVIEW_SIDE) -> SmallPicture:
    image.draft(None, (4 * PREVIEW_SIDE,) * 2)  # A large JPEG can be decoded at up to an eighth.
    image, opacity, _ = upright(image, "L" if image.mode in ("1", "L") else "RGB", to_bytes)
    if opacity:
        image = _on_plain_ground(image, opacity)
    small = image.resize([min(side, each) for each in image.size], Image.Resampling.BILINEAR)
    preview = as_pixels(small)
    if len(preview) > 1 and np.ptp(preview, axis=0).max() <= _NOISE:
        preview = as_pixels(small.convert("L"))
    blank = bool(np.ptp(preview, axis=(1, 2)).max() <= _NOISE)
    return SmallPicture(name, preview, thumbnail(image), blank)


def _on_plain_ground(image: Image.Image, opacity: Image.Image) -> Image.Image:
    """White, unless what is drawn is so pale that it would vanish there."""
    is_pale = opacity.getbbox() and min(ImageStat.Stat(image, opacity).mean) > 225
    ground = Image.new(image.mode, image.size, "black" if is_pale else "white")
    return Image.composite(image, ground, opacity)


def to_bytes(values: Array) -> Image.Image:
    """Dark pictures stay dark, because brightness may be what tells the classes apart."""
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    levels -= min(0, levels.min())
    brightest = float(levels.max())
    levels *= 255 / next((white for white in _WHITES if white >= brightest), brightest)
    return Image.fromarray(levels.round().astype(np.uint8))


def thumbnail(image: Image.Image) -> Array:
    """All that the search for copies needs of a picture."""
    return plain_resize(image.convert("L"))
