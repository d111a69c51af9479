"""A training run that can be played, paused and stepped."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from thetalab.core.errors import InputError
from thetalab.core.jobs import Job
from thetalab.core.nn import Training
from thetalab.core.nn.training import MOST_REPORTS

from .panels.layout import Panel
from .timeline import Target, Timeline

FRAME_SECONDS = 1 / 30  # What `pace` and `budget` call a frame, however often one is drawn.
MOST_CATCHING_UP = 8  # In frames.
PATIENCE_SECONDS = 0.02  # A frame waits this long for its training, then shows what there is.


class DirectJob:
    """A `Job` with no thread: whoever waits for it does the work."""

    error: InputError | None = None

    def __init__(self, work: Iterator[Any]) -> None:
        self._work, self._steps_left = work, 0.0

    def allow(self, steps: float) -> None:
        self._steps_left = steps

    def watch(self) -> None:
        """Nothing runs unwatched."""

    def wait(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while self._steps_left > 0 and time.monotonic() < until:
            try:
                self._steps_left -= next(self._work) is not None
            except StopIteration:
                self._steps_left = 0
        return self._steps_left <= 0


class Player:
    """Trains `pace` reports a frame, and only while frames are asked for.

    `budget` caps a frame's training time, in seconds. The training takes turns in the shared pool,
    unless `job` is `DirectJob`, as it is in a lab. Give a `Timeline` to replay a link's changes.
    """

    def __init__(
        self,
        run: Training | Timeline,
        playing: bool = False,
        pace: int = 5,
        budget: float = 1.0,
        job: Callable[[Iterator[Any]], Job[None] | DirectJob] = Job,
    ) -> None:
        self.timeline = run if isinstance(run, Timeline) else Timeline(run)
        self.training, self.trail = self.timeline.training, self.timeline.trail
        self.network, self.history = self.training.network, self.training.history
        self.pace, self.budget = pace, budget
        self._wants_to_play, self._sought = playing, 0
        self._advanced: float | None = None
        self._job = job(self.timeline.steps())

    @property
    def finished(self) -> bool:
        return bool(self.error) or (self.training.outcome != "running" and not self.busy)

    @property
    def playing(self) -> bool:
        return self._wants_to_play and not self.finished

    @property
    def busy(self) -> bool:
        """Whether training is in hand, or waiting for its turn."""
        return not self._job.wait(0)

    @property
    def seeking(self) -> bool:
        return self.timeline.epoch < self._sought and not self.finished

    @property
    def error(self) -> InputError | None:
        return self._job.error

    @property
    def link_values(self) -> dict[str, object]:
        """What a link needs to replay this run: its changes and, at rest, its epoch."""
        values: dict[str, object] = {"changes": self.timeline.changes or None}
        if not (self.playing or self.busy or self.seeking):
            epoch = self.timeline.epoch
            untouched = all(change.epoch != epoch for change in self.timeline.changes)
            # A run that has diverged shows the epoch before the one that its link has to reach.
            values["epoch"] = epoch + (self.training.outcome == "diverged" and untouched) or None
        return values

    def play(self) -> None:
        self._wants_to_play, self._sought = True, 0

    def pause(self) -> None:
        self._wants_to_play, self._advanced, self._sought = False, None, 0
        self._grant(1 if self.timeline.waiting else 0)

    def step(self) -> None:
        self.pause()
        self._grant(1)

    def seek(self, epoch: int) -> None:
        """Train at full speed as far as this epoch, and rest there."""
        recipe, self._sought = self.training.recipe, epoch
        interval = recipe.report_every or math.ceil(recipe.epochs / MOST_REPORTS)
        self._grant(math.ceil((epoch - self.timeline.epoch) / interval))

    def rush(self, seconds: float) -> None:
        """Play at full speed, and wait so long for the end. A short run then needs no frames."""
        self.play()
        self.pace = self.training.recipe.epochs
        self._grant(self.pace + 1, seconds)

    def advance(self) -> None:
        """One frame's training. A late frame does more, so that a run takes about as long."""
        if not self.playing:
            if self.busy or self.seeking:  # A long step is in hand.
                self._job.watch()
                self._job.wait(3 * PATIENCE_SECONDS)
            return
        now = time.monotonic()
        frames = (now - self._advanced) / FRAME_SECONDS if self._advanced else 1
        self._advanced = now
        affordable = self.budget * len(self.history) / max(self.training.seconds, 1e-9)
        self._grant(max(1, round(min(self.pace * min(frames, MOST_CATCHING_UP), affordable))))

    def change(self, target: Target, value: float) -> None:
        """Set one theta, or the learning rate. Training goes on from there."""
        self.timeline.add(target, value)
        if self.timeline.waiting and not (self.playing or self.busy):
            self._grant(1)

    def transport(self, readouts: Mapping[str, str], label: str = "Play") -> Panel:
        """The buttons, which send "play", "pause", "step" and "reset", and some figures."""
        return {
            "kind": "transport",
            "label": label,
            "playing": self.playing or self.seeking,
            "finished": self.finished,
            "readouts": {"Epoch": f"{self.timeline.epoch:,}", **readouts},
        }

    def _grant(self, reports: int, patience: float = PATIENCE_SECONDS) -> None:
        self._job.allow(reports)
        self._job.wait(patience)
