"""The options of the training loop."""

import math
from dataclasses import dataclass

from .optimisers import UPDATE_RULES
from .solvers import SOLVERS

OPTIMISERS = (*UPDATE_RULES, *SOLVERS)


@dataclass(frozen=True)
class TrainingRecipe:
    """For "tnc" and "lbfgs", an epoch is one iteration on the full batch.

    `patience` stops training after that many epochs without a better validation cost, and keeps
    the best thetas. `report_every` is in epochs; by default a run reports at most 500 times.
    `settle` lowers the learning rate in the second half of the run, so the last steps are small.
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
    settle: bool = False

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

    def share_of_rate(self, epochs_done: int) -> float:
        """What the learning rate is multiplied by in the next epoch."""
        return min(1, 2 * (1 - (epochs_done + 0.5) / self.epochs)) if self.settle else 1
