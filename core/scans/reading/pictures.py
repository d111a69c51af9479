"""What every reader gives, and what the readers share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thetalab.core.scans.labels import UNLABELLED


class Origin(NamedTuple):
    """What a file says about one of its pictures."""

    part: str = ""  # which row or slice, where the file holds several
    label: int = UNLABELLED
    depth: float | None = None  # millimetres up a volume

    @property
    def in_volume(self) -> bool:
        """Whether the file holds other slices of the same head."""
        return bool(self.part) and self.depth is not None


class Picture(NamedTuple):
    """One grey picture from a file, and what was done to get it."""

    image: Image.Image
    steps: tuple[str, ...] = ()
    origin: Origin = Origin()
    refusal: str = ""
    thumbnail: bool = False  # a row of a classic data set, which is always 50 x 50


def stretch_to_bytes(values: NDArray[np.generic]) -> Image.Image:
    """Scale any numbers so that the darkest is 0 and the brightest 255, like the training scans."""
    with np.errstate(all="ignore"):
        levels = values.astype(np.float32)
        levels -= levels.min(where=np.isfinite(levels), initial=np.inf)
        np.nan_to_num(levels, copy=False, posinf=0, neginf=0)
        # Hot pixels, a white frame or captions must not leave the tissue a handful of grey levels.
        sample, highest = levels[::2, ::2], levels.max()
        lit = sample[(sample > 0) & (sample < highest)]
        brightest = min(highest, 2 * np.quantile(lit, 0.995)) if lit.size else highest or 1
        levels.clip(0, brightest, out=levels)
        return Image.fromarray((levels / brightest * 255 + 0.5).astype(np.uint8))
