"""Setting a theta in the network diagram: by dragging its edge, or in the form under it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from thetalab.core.nn import Network

from .lab import Lab
from .settings import record, within
from .timeline import LARGEST_THETA, THETA

_INDEX = within(0, 10**6)
_REQUEST = record(_INDEX, _INDEX, _INDEX, THETA, separator=",")


def weight_editor(
    lab: Lab, network: Callable[[], Network], set_theta: Callable[[int, float], object]
) -> dict[str, Any]:
    """The `editors` of `network_diagram`. `set_theta` gets a place in `thetas`, and a value."""

    def change(request: tuple[Any, ...]) -> None:
        layer, unit, source, value = request
        places = network().as_matrices(np.arange(len(network().thetas)))
        # The network may have changed since the frame that the browser was looking at.
        if layer < len(places) and np.less((unit, source), places[layer].shape).all():
            set_theta(int(places[layer][unit, source]), value)

    lab.offer("theta", change, _REQUEST)
    return {"largestTheta": LARGEST_THETA}
