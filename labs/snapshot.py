"""A run as it stands. A goal ticks by this on the page, and is marked by it after a replay."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from thetalab.core.hand_in import Attempt
from thetalab.core.nn.arrays import Array

from .settings import Settings, in_url

MOST_THETAS_HANDED_IN = 50_000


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

    @np.errstate(over="ignore")
    def attempt(self) -> Attempt:
        """What a hand-in keeps of this moment."""
        few = len(self.thetas) <= MOST_THETAS_HANDED_IN
        thetas = b64encode(self.thetas.astype("<f4").tobytes()).decode() if few else ""
        return {"link": urlencode(self.link, safe=","), "thetas": thetas}


def as_in_link(values: Mapping[str, object]) -> dict[str, str]:
    return {name: text for name, value in values.items() if (text := in_url(value)) is not None}


def differing(first: Mapping[str, object], second: Mapping[str, object]) -> set[str]:
    return {name for name in first if first[name] != second[name]}
