"""Changes made in the middle of a run, each at its epoch, so that a link can replay them."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.nn import Progress, Training
from thetalab.core.nn.arrays import Array

from .settings import Check, in_url, list_of, record, within

MOST_CHANGES = 100
LARGEST_THETA = 100.0
THETA = within(-LARGEST_THETA, LARGEST_THETA)  # The check of a theta that is set by hand.

Target = int | Literal["rate"]  # A theta's place, or the learning rate.
Measure = Callable[[], tuple[float, float | None]]  # The network's two costs, as it stands.


class Change(NamedTuple):
    """It is made after `epoch` epochs. A link writes it as 120_rate_0.3 or 150_4_-2.5."""

    epoch: int
    target: Target
    value: float


def changes_within(epochs: int, thetas: int, rate: Check[float]) -> Check[tuple[Change, ...]]:
    """The check of a link's changes, for a run of this size. `rate` checks a learning rate."""

    def check(text: str) -> Change:
        epoch, target, value = record(within(0, epochs), str, str)(text)
        if target == "rate":
            return Change(epoch, "rate", rate(value))
        return Change(epoch, within(0, thetas - 1)(target), THETA(value))

    return list_of(check, MOST_CHANGES)


class Timeline:
    """Steps a training, and makes each change between two reports, when its epoch comes.

    With `measure`, the curve gets a point for the costs just after a theta has been changed. With
    `keep_trail`, `trail` lists each report's thetas.
    """

    def __init__(
        self,
        training: Training,
        changes: Iterable[Change] = (),
        measure: Measure | None = None,
        keep_trail: bool = False,
    ) -> None:
        self.training, self._measure = training, measure
        self.changes = sorted(changes, key=lambda change: change.epoch)
        self.trail = [training.network.thetas.copy()] if keep_trail else []
        self.waiting: dict[Target, float] = {}  # Asked for while an epoch was under way.
        self._curve = array("d", np.array(training.history, float).ravel())
        self._at_report, self._made_until = True, -1
        self._lock = Lock()  # The steps may be taken in another thread.
        self._make_due()

    @property
    def epoch(self) -> int:
        return self.training.history[-1].epoch

    @property
    def curve(self) -> Array:
        """A row for each report, like `Progress`."""
        return np.frombuffer(self._curve.tobytes()).reshape(-1, 3)

    def add(self, target: Target, value: float) -> None:
        """Make a change now or, if an epoch is under way, at the next report."""
        with self._lock:
            others = [c for c in self.changes if (c.epoch, c.target) != (self.epoch, target)]
            if len(others) + len(self.waiting.keys() - {target}) >= MOST_CHANGES:
                raise InputError(f"A link holds {MOST_CHANGES} changes. Reset to make more.")
            self.waiting[target] = float(str(in_url(value)))  # Exactly what the link will say.
            if self._at_report:
                self._make_due()

    def steps(self) -> Iterator[Progress | None]:
        steps = self.training.steps()
        while self.training.outcome == "running":
            with self._lock:
                self._at_report = False
            while (progress := next(steps)) is None:
                yield None
            with self._lock:
                self._at_report = True
                if progress.epoch > self._made_until:
                    self._curve.extend(np.array(progress, float))
                else:  # It diverged, which undid this epoch's changes.
                    self._made_until -= 1
                self._make_due()
            if self.trail:
                self.trail.append(self.training.network.thetas.copy())
            yield progress

    def _make_due(self) -> None:
        epoch = self.epoch
        due = [change for change in self.changes if self._made_until < change.epoch <= epoch]
        if self.waiting:
            new = [Change(epoch, *asked) for asked in self.waiting.items()]
            kept = [c for c in self.changes if c.epoch != epoch or c.target not in self.waiting]
            self.changes = sorted(kept + new, key=lambda change: change.epoch)
            due, self.waiting = due + new, {}
        self._made_until = epoch
        for _, target, value in due:
            if target == "rate":
                self.training.learning_rate = value
            else:
                self.training.set_theta(target, value)
        if self._measure and any(change.target != "rate" for change in due):
            if len(self._curve) > 3 and self._curve[-6] == epoch:
                del self._curve[-3:]  # The costs after an earlier change at this epoch.
            self._curve.extend(np.array([epoch, *self._measure()], float))
