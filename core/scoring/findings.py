"""What went wrong in a run, in the words that every diagnosis uses."""

from typing import NamedTuple

import numpy as np

from thetalab.core.nn import Examples, Network, Progress, Training
from thetalab.core.wording import figure


class Finding(NamedTuple):
    name: str
    evidence: str
    advice: str


def outcome_of(training: Training, progress: Progress) -> str:
    """The training's, but a cost that ends far above its start has also "diverged"."""
    has_risen = progress.cost > 2 * max(training.history[0].cost, 0.5)
    return "diverged" if has_risen else training.outcome


def cost_of_guessing(network: Network, examples: Examples) -> float:
    """Of always giving the mean, or the classes' shares."""
    if network.output == "linear":
        return float(examples.y.var() / 2)
    shares = np.bincount(examples.y, examples.weights)
    shares = shares[shares > 0] / shares.sum()
    return float(-shares @ np.log(shares))


def how_it_diverged(training: Training, kept: Progress, guessing: float) -> str:
    if training.outcome == "diverged":
        worth = "They are of no use: their" if kept.cost >= guessing else "Their"
        return (
            f"The cost blew up after epoch {training.history[-1].epoch:,}, so training stopped "
            f"with the thetas of epoch {kept.epoch:,}. {worth} cost is {figure(kept.cost)}, and "
            f"guessing would cost {figure(guessing)}."
        )
    return f"The cost rose from {figure(training.history[0].cost)} to {figure(kept.cost)}."


def suggest(remedies: dict[str, bool]) -> str:
    *others, last = [remedy for remedy, applies in remedies.items() if applies] or ["another seed"]
    return f"Try {', '.join(others)} or {last}." if others else f"Try {last}."
