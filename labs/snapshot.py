"""A run as it stands. A goal ticks by this on the page, and is marked by it after a replay."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from thetalab.core.hand_in import Attempt
from thetalab.core.nn.arrays import Array

from .settings import PERSONAL, Settings, in_url

MOST_THETA_BYTES = 400_000  # A hand-in leaves out the thetas of a larger network.
_NO_PART_OF_A_RUN = ("lesson", *PERSONAL)


class Snapshot(NamedTuple):
    link: dict[str, str]  # Enough to repeat the run as far as this moment.
    values: Mapping[str, object]  # The settings in force, and the measures.
    thetas: Array
    # The controls whose values differ between a step's settings and this run's.
    changed_since: Callable[[Settings], set[str]]

    def departures(self, opening: Mapping[str, str], fixed: Iterable[str] = ()) -> list[str]:
        """The controls that a step hides or fixes, and that this run has changed all the same."""
        step = Settings(dict(opening))
        return sorted({*step.hidden, *fixed} & self.changed_since(step))

    def attempt(self) -> Attempt:
        """What a hand-in keeps of this moment."""
        data = self.thetas.astype(self.thetas.dtype.newbyteorder("<")).tobytes()
        link = {name: text for name, text in self.link.items() if name not in _NO_PART_OF_A_RUN}
        return {
            "link": urlencode(link, safe=","),
            "thetas": b64encode(data).decode() if len(data) <= MOST_THETA_BYTES else "",
        }


def as_in_link(values: Mapping[str, object]) -> dict[str, str]:
    return {name: text for name, value in values.items() if (text := in_url(value)) is not None}


def differing(first: Mapping[str, object], second: Mapping[str, object]) -> set[str]:
    return {name for name in first if first[name] != second[name]}
