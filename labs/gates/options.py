"""The settings in a gates link, and their inputs."""

from typing import Any

from thetalab.core.gates import GATES, ROW_NAMES
from thetalab.core.gates.circuits import EPOCHS, HIDDEN_LAYER, ONE_UNIT
from thetalab.labs.panels.inputs import segments, select
from thetalab.labs.settings import Check, list_of, one_of, record
from thetalab.labs.timeline import THETA, changes_within

SIZES = {"unit": ONE_UNIT, "hidden": HIDDEN_LAYER}
THETAS = [f"t{index}" for index in range(9)]
RATES = (0.1, 0.3, 1.0, 2.0, 3.0, 10.0)
MOST_SEED = 9999

_VIEWS = {
    "explore": "Explore",
    "challenge": "Challenge",
    "steps": "Step through",
    "surface": "Cost surface",
}
_NETWORKS = {"unit": "One unit", "hidden": "Hidden layer"}

VIEW = segments("view", "View", _VIEWS, bare=True, tabs=True)
GATE = select("gate", "Gate", {name: f"Build {g.title}" for name, g in GATES.items()}, bare=True)
NETWORK = segments("network", "Network", _NETWORKS, inline=True)
RATE = select("rate", "Learning rate", {rate: f"{rate:g}" for rate in RATES}, bare=True)
ROW = segments("row", "Row", {name: f"Row {name[0]}, {name[1]}" for name in ROW_NAMES}, bare=True)

BUILT = list_of(one_of(list(GATES)), len(GATES))
RATE_CHANGES = changes_within(max(EPOCHS.values()), thetas=0, rate=RATE.check)


def thetas_check(count: int) -> Check[tuple[float, ...]]:
    return record(*[THETA] * count, separator=",")


def check_draft(text: str) -> tuple[Any, ...]:
    """A challenge that was left for another view: its gate, then its thetas."""
    gate, *thetas = text.split(",")
    if len(thetas) not in (3, 9):
        raise ValueError(text)
    return GATE.check(gate), *map(THETA, thetas)
