"""The training loop."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Literal, NamedTuple

import numpy as np

from .examples import Examples
from .network import Network
from .objective import Batch, Objective
from .optimisers import UPDATE_RULES, in_blocks
from .passes import Dropout
from .solvers import SOLVERS, solver_iterations

OPTIMISERS = (*UPDATE_RULES, *SOLVERS)
MOST_REPORTS = 500
RUNAWAY = 1e6  # A cost this many times the first has diverged, finite or not.

Outcome = Literal["running", "finished", "converged", "stopped early", "diverged"]


@dataclass(frozen=True)
class Settings:
    """How to train. For "tnc" and "lbfgs" an epoch is an iteration on the full batch.

    `patience` stops training after that many epochs without a better validation cost, and keeps
    the best thetas. `report_every` is in epochs; by default a run reports at most 500 times.
    """

    optimiser: str = "adam"
    learning_rate: float = 0.01
    epochs: int = 200
    batch_size: int | None = None
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    patience: int | None = None
    seed: int = 0
    report_every: int | None = None

    def __post_init__(self) -> None:
        if self.optimiser not in OPTIMISERS:
            raise ValueError(f"The optimisers are {', '.join(OPTIMISERS)}.")
        if not 0 < self.learning_rate < math.inf:
            raise ValueError("The learning rate must be a number above 0.")
        for name in ("epochs", "batch_size", "patience", "report_every"):
            if (count := getattr(self, name)) is not None and count < 1:
                raise ValueError(f"The {name.replace('_', ' ')} setting must be at least 1.")
        if not (0 <= self.l1 < math.inf and 0 <= self.l2 < math.inf):
            raise ValueError("The L1 and L2 penalties must be numbers from 0 up.")
        if not 0 <= self.dropout < 1:
            raise ValueError("Dropout must be at least 0 and below 1.")
        if self.optimiser in SOLVERS and self.dropout:
            raise ValueError("TNC and L-BFGS need the same cost each time, so no dropout.")


class Progress(NamedTuple):
    """The costs, without penalties, of the thetas after `epoch` epochs."""

    epoch: int
    cost: float
    validation_cost: float | None


class Training:
    """Trains a network in place, as far as it is iterated: `for progress in Training(...)`.

    `history` begins with epoch 0. `learning_rate` and the thetas may be changed between reports.
    """

    def __init__(
        self,
        network: Network,
        examples: Examples,
        settings: Settings,
        validation: Examples | None = None,
    ) -> None:
        if settings.patience and validation is None:
            raise ValueError("Early stopping needs validation examples.")
        started = time.perf_counter()
        self.network, self.settings = network, settings
        self.learning_rate = settings.learning_rate
        self.outcome: Outcome = "running"
        self._random = np.random.default_rng(settings.seed)
        dropout = Dropout(settings.dropout, self._random) if settings.dropout else None
        self.objective = self._measured = Objective(
            network, examples, settings.l1, settings.l2, dropout
        )
        # Reporting should cost far less than learning, so a big job measures one fixed sample.
        most_rows = min(2000, max(256, 10**9 // len(network.thetas)))
        if len(examples.x) > most_rows:
            sample = self._random.choice(len(examples.x), most_rows, replace=False)
            self._measured = Objective(network, examples.take(sample))
        self._validation = None if validation is None else Objective(network, validation)
        self._solver, self._rules = None, []
        if settings.optimiser in SOLVERS:
            self._solver = solver_iterations(settings.optimiser, self.objective)
        else:
            self._rules = in_blocks(settings.optimiser, network.thetas, self.objective.gradient)
        self.history = [self._measure(0)]
        self.kept = self.history[0]  # The report whose thetas a stopped run ends with.
        self._kept_thetas = network.thetas.copy()
        self.seconds = time.perf_counter() - started

    def _descend(self, epochs: int) -> int:
        """For each batch of each epoch, find the gradient and update the thetas."""
        learning_rate = np.array(self.learning_rate, self.network.thetas.dtype)
        for batch in self._batches(epochs):
            self.objective.find_gradient(batch)
            for rule in self._rules:
                rule.update(learning_rate)
        return epochs

    def _batches(self, epochs: int) -> Iterator[list[Batch]]:
        count, size = len(self.objective.x), self.settings.batch_size
        if size is None or size >= count:
            return repeat(self.objective.everything, epochs)
        orders = (self._random.permutation(count) for _ in range(epochs))
        starts = range(0, count, size)
        return (self.objective.batch(order[at : at + size]) for order in orders for at in starts)

    def __iter__(self) -> "Training":
        return self

    @np.errstate(all="ignore")  # Overflow is an outcome here, "diverged", not a warning.
    def __next__(self) -> Progress:
        """Train up to the next report."""
        if self.outcome != "running":
            raise StopIteration
        started, settings, epoch = time.perf_counter(), self.settings, self.history[-1].epoch
        interval = settings.report_every or math.ceil(settings.epochs / MOST_REPORTS)
        wanted = min(interval, settings.epochs - epoch)
        done = len([*islice(self._solver, wanted)]) if self._solver else self._descend(wanted)
        progress = self._measure(epoch + done)
        outcome = self._judge(progress, converged=done < wanted)
        if outcome != "running":
            self.network.thetas[:] = self._kept_thetas
            self._solver, self._rules = None, []  # Frees the optimiser's memory.
        if done and outcome != "diverged":
            self.history.append(progress)
        self.seconds += time.perf_counter() - started
        self.outcome = outcome
        return self.history[-1]

    def run(self) -> "Training":
        """Train to the end."""
        for _ in self:
            pass
        return self

    @np.errstate(all="ignore")
    def _measure(self, epoch: int) -> Progress:
        validation_cost = self._validation.cost() if self._validation else None
        return Progress(epoch, self._measured.cost(), validation_cost)

    def _judge(self, progress: Progress, converged: bool) -> Outcome:
        """Keep these thetas if they are the ones to end with, and say whether to go on."""
        patience, validation_cost = self.settings.patience, progress.validation_cost or 0
        bounded = progress.cost <= RUNAWAY * max(1, self.history[0].cost)  # False for NaN too.
        if not (bounded and validation_cost < math.inf and np.isfinite(self.network.thetas).all()):
            return "diverged"
        if not patience or validation_cost < (self.kept.validation_cost or 0):
            self.kept = progress
            self._kept_thetas[:] = self.network.thetas
        elif progress.epoch - self.kept.epoch >= patience:
            return "stopped early"
        if converged:
            return "converged"
        return "finished" if progress.epoch >= self.settings.epochs else "running"
