"""Whether a handed-in run meets its goal.

The run is made again from its link. Machines round differently, and an unstable run magnifies that
until it ends somewhere else. So if the replay misses, a twin starts from slightly moved thetas, and
shows how far rounding could have taken the run. Handed-in thetas within that reach are measured.
"""

import time
from base64 import b64decode
from collections.abc import Mapping
from functools import lru_cache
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
SCORE_SLACK = 0.01  # Rounding may move a score this much, and twice as far as the twin's.
LAST_DIGITS = 1e-6  # Two machines' costs for the same thetas differ by less than this share.

Values = Mapping[str, object]


class Claim(NamedTuple):
    """`opening` has the link values with which the step opens for this student."""

    step: LessonStep
    goal: Goal
    opening: Mapping[str, str]
    handed: HandedRun


class Ruling(NamedTuple):
    met: bool
    reason: str
    needs_look: bool = False  # The replay could not confirm it.


class Referee:
    """For one lesson. Each run is given `seconds`, and equal links are replayed once."""

    def __init__(self, table: Table | None, seconds: float) -> None:
        self._replayer, self._seconds = Replayer(table), seconds
        self._ends: dict[object, Snapshot | None] = {}
        self._start = lru_cache(1)(lambda page, link: self._open(page, link).snapshot())

    def judge(self, claim: Claim) -> Ruling:
        step, goal, opening, handed = claim
        page, link = step.page, handed.link
        try:
            start = self._start(page, link)
        except InputError as error:
            return Ruling(False, f"The run cannot be replayed. {error}")
        if changed := start.departures(opening, step.fixed):
            whose = ", so it may be another student's" * ("seed" in changed)
            return Ruling(False, f"The run changes the step's {' and '.join(changed)}{whose}.")
        end = self._end(page, link)
        if end and _meets(goal, end.values):
            return Ruling(True, "")
        missed = Ruling(False, f"The replay gives {_figures(goal, end.values)}." if end else "")
        thetas = _thetas_in(handed, start.thetas)
        claimed = self._with_thetas(page, link, start.thetas if thetas is None else thetas, end)
        if thetas is not None and not _meets(goal, claimed):
            return missed if end else Ruling(False, f"Its thetas give {_figures(goal, claimed)}.")
        twin = end and self._end(page, link, nudged=True)
        if not (end and twin):
            slow = f"The replay was stopped, as it needs over {self._seconds:g} s"
            if thetas is None:
                return Ruling(False, f"{slow}. Allow it more with --seconds.", True)
            return Ruling(True, f"{slow}. The handed-in thetas meet the goal.", True)
        strayed = _distance(twin.thetas, end.thetas)
        if thetas is not None and _distance(thetas, end.thetas) <= max(1e-6, REACH * strayed):
            found = f"{missed.reason} The handed-in thetas give {_figures(goal, claimed)}"
            if _scores_alike(goal, claimed, end.values, twin.values):
                return Ruling(True, f"{found}, and rounding can explain the gap.")
            return Ruling(True, f"{found}, a wider gap than rounding usually makes.", True)
        too_large = start.thetas.nbytes > MOST_THETA_BYTES
        if too_large and strayed > UNSTABLE and _meets(_but_scores(goal), claimed):
            doubt = "The run is unstable, and too large for its thetas to be handed in."
            return Ruling(True, f"{missed.reason} {doubt}", True)
        return missed

    def _open(self, page: str, link: str, thetas: Array | None = None) -> Rerun:
        return self._replayer.open(page, dict(parse_qsl(link, keep_blank_values=True)), thetas)

    def _end(self, page: str, link: str, nudged: bool = False) -> Snapshot | None:
        """None if it takes too long."""
        if (key := (page, link, nudged)) not in self._ends:
            rerun = self._open(page, link)
            if nudged:
                thetas = rerun.training.network.thetas
                noise = np.random.default_rng(0).normal(0, NUDGES[thetas.itemsize], len(thetas))
                rerun = self._open(page, link, thetas + noise)
            self._ends[key] = self._trained(rerun)
        return self._ends[key]

    def _trained(self, rerun: Rerun) -> Snapshot | None:
        began = time.thread_time()  # A busy or sleeping machine then gives the same marks.
        for _ in rerun.train():
            spent, done = time.thread_time() - began, rerun.training.history[-1].epoch
            is_hopeless = (
                done and spent > 1 and spent * (rerun.epoch or 0) / done > 2 * self._seconds
            )
            if spent > self._seconds or is_hopeless:
                return None
        # Without the function, which holds on to the whole run.
        return rerun.snapshot()._replace(changed_since=lambda _: set())

    @np.errstate(all="ignore")
    def _with_thetas(self, page: str, link: str, thetas: Array, end: Snapshot | None) -> Values:
        """The values of the link's run, had it ended with these thetas."""
        rerun = self._open(page, link, thetas)
        values = dict(rerun.snapshot().values)
        if rerun.epoch is None:
            return values | {
                "epochs": end.values["epochs"] if end else rerun.training.recipe.epochs
            }
        rates = [c.value for c in rerun.changes if c.target == "rate" and c.epoch <= rerun.epoch]
        return values | {"epochs": rerun.epoch} | ({"rate": rates[-1]} if rates else {})


def _is_rounded(measure: str) -> bool:
    return measure.endswith(("cost", "r2"))


def _is_score(measure: str) -> bool:
    return _is_rounded(measure) or measure.endswith("accuracy")


def _scores_alike(goal: Goal, claimed: Values, replay: Values, twin: Values) -> bool:
    """A run's thetas can stray so far that any others are as near, while its scores stay close."""
    names = {condition.name for condition in goal.conditions if _is_score(condition.name)}
    scores = np.array([[each[name] for name in names] for each in (claimed, twin, replay)], float)
    gaps, twins_gaps = abs(scores[:2] - scores[2])
    return bool(np.all(gaps <= SCORE_SLACK + 2 * twins_gaps))


def _meets(goal: Goal, values: Values) -> bool:
    def near(name: str) -> list[object]:
        value = values.get(name)
        if not (isinstance(value, float) and _is_rounded(name)):
            return [value]
        return [value, value * (1 - LAST_DIGITS), value * (1 + LAST_DIGITS)]

    return all(any(c.holds({c.name: value}) for value in near(c.name)) for c in goal.conditions)


def _but_scores(goal: Goal) -> Goal:
    kept = [c for c in goal.conditions if not _is_score(c.name)]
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
