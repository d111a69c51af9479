"""What every decoder needs: the limit on pixels, and one message for damaged input."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from thetalab.core.errors import InputError
from thetalab.core.limits import is_guest, limits

_LONGEST_SIDE = 65_535  # resizing takes memory in proportion to it


@contextmanager
def errors_reported_as(message: str) -> Iterator[None]:
    """Decoders raise many kinds of error on damaged input, and some quote private headers."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(message) from error


def check_size(*sides: int, before: int = 0) -> None:
    """`before` counts the pixels of the file's earlier pages."""
    if (count := before + math.prod(sides)) > limits().image_pixels:
        size = f"{count / 1e6:,.1f} megapixels"
        limit = f"the limit is {limits().image_pixels / 1e6:,.0f} megapixels."
        if sides[2:] in ((), (1,)):
            raise InputError(f"The image has {size}; {limit}")
        shape = " x ".join(map(str, sides))
        advice = " Theta Lab on your own computer takes larger ones." if is_guest() else ""
        raise InputError(f"The volume's {shape} voxels make {size}; {limit}{advice}")
    if max(sides) > _LONGEST_SIDE:
        raise InputError(
            f"The image is {max(sides):,} pixels long; the limit is {_LONGEST_SIDE:,}."
        )
