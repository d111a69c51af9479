"""The training loop: epochs, reports of the cost, and the decision to stop."""

import math
import time
from collections.abc import Generator, Iterator
from typing import Literal, NamedTuple

import numpy as np

from .arrays import Array
from .descent import Descent, Variation
from .examples import Batch, Examples
from .network import Network
from .recipe import TrainingRecipe
from .solvers import SOLVERS

MOST_REPORTS = 500
RUNAWAY = 1e6  # A cost this many times the first has diverged, finite or not.
PAUSE_EVERY_SECONDS = 0.02

Outcome = Literal["running", "finished", "converged", "stopped early", "diverged"]


class Progress(NamedTuple):
    """The costs, without penalties, of the thetas after `epoch` epochs."""

    epoch: int
    cost: float
    validation_cost: float | None


class Training:
    """Trains a network as far as it is iterated: `for progress in Training(...)`.

    The network gets its new thetas at each report, so it always matches one.
    `learning_rate` may be changed on the way. `vary` changes each batch before it is learnt.
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        recipe: TrainingRecipe,
        validation: Examples | None = None,
        vary: Variation | None = None,
    ) -> None:
        if recipe.patience and validation is None:
            raise ValueError("Early stopping needs validation examples.")
        self.network, self.recipe, self.learning_rate = network, recipe, recipe.learning_rate
        self.outcome: Outcome = "running"
        self._history: list[Progress] = []
        self._kept = 0
        self._is_behind = False  # The descent has yet to reach an adopted history's last epoch.
        self.seconds = 0.0
        random = np.random.default_rng(recipe.seed)
        self._measured = Batch.of(network, examples)
        self._descent = Descent(network.copy(), self._measured, recipe, random, vary)
        # Reporting should cost far less than learning, so a big job measures one fixed sample.
        most_rows = min(2000, max(256, 10**9 // network.products))
        if len(examples.x) > most_rows:
            sample = random.choice(len(examples.x), most_rows, replace=False)
            self._measured = Batch.of(network, examples.take(sample))
        self._validation = validation and Batch.of(network, validation)

    @property
    def history(self) -> list[Progress]:
        """The reports so far, from epoch 0."""
        for _ in self.start():
            pass
        return self._history

    @property
    def kept(self) -> Progress:
        """The report whose thetas the run ends with."""
        return self.history[self._kept]

    def __iter__(self) -> Iterator[Progress]:
        return filter(None, self.steps())

    def run(self) -> "Training":
        """Train to the end."""
        for _ in self:
            pass
        return self

    def start(self) -> Iterator[None]:
        """Make the report for epoch 0, with pauses, unless it has been made."""
        return iter(()) if self._history else self._timed(self._report(0))

    def steps(self) -> Generator[Progress | None]:
        """Yields each report, and None in between, often enough for other work to get its turn."""
        yield from self.start()
        while self.outcome == "running":
            yield from self._timed(self._up_to_next_report())
            yield self._history[-1]

    def set_theta(self, index: int, value: float) -> None:
        """Change one theta by hand. Training goes on from there."""
        self.network.thetas[index] = value
        if self.outcome == "running":
            self._descent.network.thetas[index] = value

    def adopt(self, thetas: Array, history: list[Progress], outcome: Outcome = "finished") -> None:
        """Take the result of the same run made earlier. One that was "running" can go on."""
        self._history, self._kept_thetas = history, thetas
        self._kept = len(history) - 1
        if self.recipe.patience:
            self._kept = int(np.argmin([report.validation_cost or 0 for report in history]))
        if outcome == "running":
            self.network.thetas[:], self._is_behind = thetas, True
        else:
            self._end(outcome)

    def _catch_up(self) -> Generator[None]:
        """Make the adopted epochs again, for the optimiser's memory and the random numbers."""
        thetas = self._descent.network.thetas
        for epoch in range(self._history[-1].epoch):
            if epoch == self.kept.epoch:
                self._kept_thetas = thetas.copy()
            yield from self._epoch(epoch)
        thetas[:], self._is_behind = self.network.thetas, False

    def _epoch(self, epoch: int) -> Generator[None]:
        if self.recipe.optimiser not in SOLVERS:
            yield from self._descent.epoch(self.learning_rate * self.recipe.share_of_rate(epoch))
        elif not self._descent.converged:
            yield from self._descent.solver_iteration()

    def _up_to_next_report(self) -> Generator[None]:
        recipe, descent, epoch = self.recipe, self._descent, self._history[-1].epoch
        interval = recipe.report_every or math.ceil(recipe.epochs / MOST_REPORTS)
        if self._is_behind:
            yield from self._catch_up()
        for _ in range(min(interval, recipe.epochs - epoch)):
            yield from self._epoch(epoch)
            if descent.converged:
                break
            epoch += 1
        yield from self._report(epoch)

    def _report(self, epoch: int) -> Generator[None]:
        """Measure the costs, and decide whether to go on."""
        descent, patience = self._descent, self.recipe.patience
        cost = yield from descent.loss(self._measured)
        validation_cost = (yield from descent.loss(self._validation)) if self._validation else None
        progress = Progress(epoch, cost, validation_cost)
        if epoch and self._has_diverged(progress):
            self._end("diverged")
            return
        self._record(progress)
        if patience and epoch - self.kept.epoch >= patience:
            self._end("stopped early")
        elif descent.converged:
            self._end("converged")
        elif epoch >= self.recipe.epochs:
            self._end("finished")

    def _record(self, progress: Progress) -> None:
        """Keep the latest thetas to end with or, when stopping early, the best so far."""
        self.network.thetas[:] = self._descent.network.thetas
        # A solver may converge without another step, and that epoch has its report already.
        if not self._history or progress.epoch > self._history[-1].epoch:
            self._history.append(progress)
        only_if_better = self.recipe.patience and progress.epoch > 0
        if only_if_better and (progress.validation_cost or 0) >= (self.kept.validation_cost or 0):
            return
        self._kept, self._kept_thetas = len(self._history) - 1, self.network.thetas.copy()

    def _has_diverged(self, progress: Progress) -> bool:
        return not (
            progress.cost <= RUNAWAY * max(1, self._history[0].cost)  # False for NaN too.
            and math.isfinite(progress.validation_cost or 0)
            and np.isfinite(self._descent.network.thetas).all()
        )

    def _end(self, outcome: Outcome) -> None:
        self.network.thetas[:] = self._kept_thetas
        self.outcome = outcome
        del self._descent, self._measured, self._validation, self._kept_thetas  # Frees the memory.

    def _timed(self, work: Iterator[None]) -> Generator[None]:
        """Do the work in short stretches, and add their time to `seconds`."""
        while True:
            started = time.perf_counter()
            with np.errstate(all="ignore"):  # Overflow is an outcome, "diverged", not a warning.
                paused = any(time.perf_counter() > started + PAUSE_EVERY_SECONDS for _ in work)
            self.seconds += time.perf_counter() - started
            if not paused:
                return
            yield
