"""Whether a handed-in run meets its goal.

The run is made again from its link. Machines round differently, and an unstable run magnifies that
until it ends somewhere else. So if the replay misses, a twin starts from slightly moved thetas, and
shows how far rounding could have taken the run. Handed-in thetas within that reach are measured.
"""

import time
from base64 import b64decode
from collections.abc import Generator, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.lessons.lesson import Goal, LessonStep
from thetalab.core.measures import measure_text
from thetalab.core.nn.arrays import Array
from thetalab.core.tables import Table
from thetalab.labs.snapshot import MOST_THETA_BYTES, Snapshot
from thetalab.replay.runs import Replayer, Rerun

from .reading import HandedRun

NUDGES = {8: 1e-9, 4: 1e-5}  # Of the twin, by the bytes in a theta. Far more than any rounding.
REACH = 100  # Times as far as the twin strays.
UNSTABLE = 1e-3  # A twin that strays this far has gone its own way.
LAST_DIGITS = 1e-6  # Two machines' costs for the same thetas differ by less than this share.

Values = Mapping[str, object]


class Ruling(NamedTuple):
    met: bool
    reason: str
    needs_look: bool = False  # The replay could not confirm it.


class Referee:
    """For one lesson. Each run is given `seconds`, and equal links are replayed once."""

    def __init__(self, table: Table | None, seconds: float) -> None:
        self._replayer, self._seconds = Replayer(table), seconds
        self._ends: dict[object, Snapshot | None] = {}

    def judge(
        self, step: LessonStep, goal: Goal, opening: Mapping[str, str], handed: HandedRun
    ) -> Generator[None, None, Ruling]:
        """`opening` has the link values with which the step opens for this student."""
        page, link = step.page, dict(parse_qsl(handed.link, keep_blank_values=True))
        try:
            start = self._replayer.open(page, link).snapshot()
        except InputError as error:
            return Ruling(False, f"The run cannot be replayed. {error}")
        if changed := start.departures(opening, step.fixed):
            whose = ", so it may be another student's" * ("seed" in changed)
            return Ruling(False, f"The run changes the step's {' and '.join(changed)}{whose}.")
        end = yield from self._end(page, link)
        if end and _meets(goal, end.values):
            return Ruling(True, "")
        missed = Ruling(False, f"The replay gives {_figures(goal, end.values)}." if end else "")
        thetas = _thetas_in(handed, start.thetas)
        claimed = self._with_thetas(page, link, start.thetas if thetas is None else thetas)
        if thetas is not None and not _meets(goal, claimed):
            return missed if end else Ruling(False, f"Its thetas give {_figures(goal, claimed)}.")
        twin = end and (yield from self._end(page, link, nudged=True))
        if not (end and twin):
            slow = f"The replay was stopped, as it needs over {self._seconds:g} s"
            if thetas is None:
                return Ruling(False, f"{slow}. Allow it more with --seconds.", True)
            return Ruling(True, f"{slow}. The handed-in thetas meet the goal.", True)
        strayed = _distance(twin.thetas, end.thetas)
        if thetas is not None and _distance(thetas, end.thetas) <= max(1e-6, REACH * strayed):
            found = f"The handed-in thetas give {_figures(goal, claimed)}"
            return Ruling(True, f"{missed.reason} {found}, and rounding can explain the gap.")
        too_large = start.thetas.nbytes > MOST_THETA_BYTES
        if too_large and strayed > UNSTABLE and _meets(_but_scores(goal), claimed):
            doubt = "The run is unstable, and too large for its thetas to be handed in."
            return Ruling(True, f"{missed.reason} {doubt}", True)
        return missed

    def _end(
        self, page: str, link: dict[str, str], nudged: bool = False
    ) -> Generator[None, None, Snapshot | None]:
        """None if it takes too long."""
        if (key := (page, nudged, *sorted(link.items()))) not in self._ends:
            rerun = self._replayer.open(page, link)
            if nudged:
                thetas = rerun.training.network.thetas
                noise = np.random.default_rng(0).normal(0, NUDGES[thetas.itemsize], len(thetas))
                rerun = self._replayer.open(page, link, thetas + noise)
            self._ends[key] = yield from self._trained(rerun)
        return self._ends[key]

    def _trained(self, rerun: Rerun) -> Generator[None, None, Snapshot | None]:
        began = time.thread_time()  # A busy or sleeping machine then gives the same marks.
        for _ in rerun.train():
            spent, done = time.thread_time() - began, rerun.training.history[-1].epoch
            is_hopeless = (
                done and spent > 1 and spent * (rerun.epoch or 0) / done > 2 * self._seconds
            )
            if spent > self._seconds or is_hopeless:
                return None
            yield
        # Without the function, which holds on to the whole run.
        return rerun.snapshot()._replace(changed_since=lambda _: set())

    @np.errstate(all="ignore")
    def _with_thetas(self, page: str, link: dict[str, str], thetas: Array) -> Values:
        """The values of the link's run, had it ended with these thetas."""
        rerun = self._replayer.open(page, link, thetas)
        epoch = rerun.training.recipe.epochs if rerun.epoch is None else rerun.epoch
        values = {**rerun.snapshot().values, "epochs": epoch}
        rates = [c.value for c in rerun.changes if c.target == "rate" and c.epoch <= epoch]
        return values | ({"rate": rates[-1]} if rates else {})


def _is_rounded(measure: str) -> bool:
    return measure.endswith(("cost", "r2"))


def _meets(goal: Goal, values: Values) -> bool:
    def near(name: str) -> list[object]:
        value = values.get(name)
        if not (isinstance(value, float) and _is_rounded(name)):
            return [value]
        return [value, value * (1 - LAST_DIGITS), value * (1 + LAST_DIGITS)]

    return all(any(c.holds({c.name: value}) for value in near(c.name)) for c in goal.conditions)


def _but_scores(goal: Goal) -> Goal:
    kept = [c for c in goal.conditions if not (_is_rounded(c.name) or c.name.endswith("accuracy"))]
    return goal._replace(conditions=tuple(kept))


def _figures(goal: Goal, values: Values) -> str:
    names = dict.fromkeys(condition.name for condition in goal.conditions)
    return ", ".join(
        f"{name} {measure_text(name, values[name])}" if name in values else f"no {name}"
        for name in names
    )


def _thetas_in(handed: HandedRun, like: Array) -> Array | None:
    try:
        thetas = np.frombuffer(b64decode(handed.thetas), like.dtype.newbyteorder("<"))
    except ValueError:
        return None
    return thetas if thetas.shape == like.shape and np.isfinite(thetas).all() else None


@np.errstate(over="ignore")
def _distance(thetas: Array, replayed: Array) -> float:
    return float(np.abs(thetas - replayed).max() / max(1, np.abs(replayed).max()))
