"""The run on screen, with the choices that it came from and the player that drives it."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from thetalab.core.nn import Examples
from thetalab.core.tables import Dataset, Run
from thetalab.core.tables.diagnosis import inspected_examples
from thetalab.core.tables.training.recipe import estimated_seconds
from thetalab.labs.player import Player
from thetalab.pages.ui.controls import Controls

from .open_table import ColumnChoices, OpenTable

LONGEST_UNASKED = 20  # Seconds. Longer work waits for a click, so that no link can start it.


@dataclass(frozen=True)
class Trial:
    controls: Controls
    opened: OpenTable
    choices: ColumnChoices
    dataset: Dataset
    run: Run
    player: Player
    is_reopened: bool = False  # Its thetas came from a file, so they may be anything.

    @property
    def identity(self) -> Hashable:
        return self.choices, self.run.recipe

    @property
    def moment(self) -> Hashable:
        """Changes whenever the thetas do."""
        training = self.run.training
        return self.identity, len(training.history), training.outcome, self.is_reopened

    @property
    def is_bundled(self) -> bool:
        return not self.opened.upload

    @property
    def seconds(self) -> float:
        return estimated_seconds(self.run.recipe, self.dataset)

    def seconds_to(self, epoch: int | None) -> float:
        """None is the end."""
        return self.seconds * (1 if epoch is None else min(1, epoch / self.run.recipe.epochs))

    @property
    def is_moving(self) -> bool:
        return self.player.playing or self.player.busy or self.player.seeking

    @property
    def has_result(self) -> bool:
        """Whether there is something to score, and it will hold still."""
        started = len(self.run.training.history) > 1 or self.has_ended
        return started and not self.is_moving

    @property
    def has_ended(self) -> bool:
        return self.player.finished and not self.player.error

    @property
    def may_share(self) -> bool:
        """A network that is only paused may move again, so what is learnt from it is not shared."""
        return self.is_bundled and self.has_ended and not self.is_reopened

    @cached_property
    def inspected(self) -> Examples:
        return inspected_examples(self.run)

    def threshold(self, drawn: bool = False, **options: Any) -> float:
        """Only for two classes, and only where there are validation rows to choose it on."""
        if len(self.dataset.classes) != 2 or "validation" not in self.run.parts:
            return 0.5
        controls = self.opened.controls if drawn else self.opened.unseen
        return controls.slider("threshold", "Decision threshold", 0.01, 0.99, 0.5, **options)
