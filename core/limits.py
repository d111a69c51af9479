"""How much one visitor may ask of the machine."""

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from .errors import InputError
from .nn import Convolution, count_thetas

GUESTS_ONLY_VARIABLE = "THETALAB_GUESTS_ONLY"
MB = 2**20


class Limits(NamedTuple):
    upload_bytes: int
    image_pixels: int
    zip_files: int
    zip_bytes: int
    table_cells: int
    thetas: int
    table_text_bytes: int


OWNER = Limits(1024 * MB, 100_000_000, 100_000, 4096 * MB, 50_000_000, 20_000_000, 2048 * MB)
GUEST = Limits(50 * MB, 25_000_000, 10_000, 200 * MB, 2_000_000, 5_000_000, 100 * MB)


# Whom the code in hand works for. The server sets it for a request, and a job for its own steps.
for_guest: ContextVar[bool] = ContextVar("for_guest")
# Asked where that is not set. Streamlit starts a page's threads, so the server answers for them.
page_is_a_guests: Callable[[], bool] = lambda: False  # noqa: E731


def is_guest() -> bool:
    """Whether this work is for anyone but the person at the machine."""
    if os.environ.get(GUESTS_ONLY_VARIABLE) == "1":
        return True
    known = for_guest.get(None)
    return page_is_a_guests() if known is None else known


def limits() -> Limits:
    return GUEST if is_guest() else OWNER


def check_network_size(sizes: Sequence[int], convolutions: Sequence[Convolution] = ()) -> None:
    """Refuse a network with too many thetas or patches, before any of them is made."""
    if (thetas := count_thetas(sizes, convolutions)) > limits().thetas:
        raise InputError(f"That network has {thetas:,} thetas; the limit is {limits().thetas:,}.")
    # Few thetas can still take much memory, because a filter is applied at every place.
    if (values := sum(c.places * sum(c.theta_shape) for c in convolutions)) > limits().thetas:
        raise InputError(
            f"That network's patches and maps hold {values:,} values for each picture; "
            f"the limit is {limits().thetas:,}."
        )
