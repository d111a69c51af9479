"""The decision surface and the hidden layer's space, whose lines can be dragged."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from thetalab.core.gates import INPUTS, ROW_NAMES, Circuit, lines
from thetalab.core.gates.lines import HANDLE_SHARES, SPAN
from thetalab.core.gates.notation import GateUnit, units_of
from thetalab.core.nn import Network, forward
from thetalab.core.nn.arrays import Array
from thetalab.core.nn.passes import with_bias
from thetalab.core.plane import grid
from thetalab.labs.lab import Drag, Lab
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.palette import BLUE, ORANGE
from thetalab.labs.panels.plots import (
    CLASS_COLOURS,
    PlotLayer,
    axis,
    draggable,
    field,
    line,
    marks,
    plot,
)

from .bench import Bench
from .pictures import HEIGHT, four_points

SIDE = 49
PLANE = grid(SPAN, SPAN, SIDE)
GRIP_SHARES = np.linspace(0, 1, 60)[:, None]
NEAR = 0.2  # A hand this near a handle holds it. It is about a fingertip on a phone.
HINT = "Drag a line to slide it, or one of its handles to turn it"

Motion = Callable[[Array], dict[int, float]]  # From where the hand is, to the thetas that change.


class Planes:
    def __init__(self, lab: Lab, bench: Bench) -> None:
        self.lab, self.bench = lab, bench
        self._motion: Motion | None = None

    def of_inputs(self, circuit: Circuit) -> Panel:
        layers = four_points(circuit, INPUTS, self.bench.has_goal, legend=True)
        description = f"It puts {circuit.right.sum()} of the 4 points on the wanted side."
        if circuit.hopeless:
            for rows in ([0, 3], [1, 2]):
                colour = CLASS_COLOURS[circuit.gate.wanted[rows[0]]]
                layers.insert(0, line(INPUTS[rows], colour, dashed=True))
            layers.append(marks(np.array([[0.5, 0.5]]), size=0.25, labels=["they cross"]))
            description += " The line between the 1s crosses the line between the 0s."
        return self._plane("Decision surface", 0, layers, description)

    def of_hidden_layer(self, circuit: Circuit) -> Panel | None:
        """Where the hidden layer moves the four points to, and the output's line there."""
        if not circuit.has_hidden_layer:
            return None
        layers = four_points(circuit, circuit.values[0].a.T, self.bench.has_goal, ROW_NAMES)
        description = f"One line puts {circuit.right.sum()} of the 4 points on the wanted side."
        return self._plane("Hidden layer's space", 1, layers, description)

    def _plane(self, title: str, layer: int, points: list[PlotLayer], description: str) -> Panel:
        """The plane of one layer's inputs, with that layer's lines."""
        network = self.bench.player.network
        units = [unit for unit in units_of(network) if unit.layer == layer]
        output = forward(network.layers[layer:], with_bias(PLANE.T))[-1]
        z, h = output.z.reshape(SIDE, SIDE), output.a.reshape(SIDE, SIDE)
        answers = field(2 * h - 1, BLUE, ORANGE, contours=()) | {"series": "h", "range": (0, 1)}
        layers, grips = [answers], [np.empty((0, 2))]
        curved = len(units) > 1
        if curved:  # Traced on z, which has more shades near the border than a saturated h.
            layers.append(field(np.tanh(z / max(abs(z).max() / 2, 0.01)), ""))
            grips += [lines.crossings(PLANE, z)] * self._may_slide(units_of(network)[-1])
        for unit in units:
            if (ends := lines.ends_of(network.thetas[unit.thetas])) is None:
                continue
            handles = lines.along(ends, HANDLE_SHARES)
            layers.append(line(ends, dashed=curved) | {"series": f"line of {unit.name}"})
            layers.append(marks(handles[:1], "none", size=0.2, labels=[unit.name] * curved))
            grips += [lines.along(ends, GRIP_SHARES)] * self._may_slide(unit)
            if self._may_turn(unit):
                layers.append(marks(handles, size=0.3, fill=0))
        x, y = (axis(name, *SPAN, [0, 1]) for name in units[0].inputs)
        layers += points
        panel = plot(title, x, y, layers, description=description, height=HEIGHT, square=True)
        if all(map(self.bench.is_hidden, range(len(network.thetas)))):
            return panel
        command = self.lab.drag(f"line-{layer}", partial(self._drag, layer))
        return draggable(panel, command, HINT, np.vstack(grips))

    def _may_slide(self, unit: GateUnit) -> bool:
        return not self.bench.is_hidden(unit.thetas[0])

    def _may_turn(self, unit: GateUnit) -> bool:
        return not any(map(self.bench.is_hidden, unit.thetas))

    def _drag(self, layer: int, drag: Drag) -> None:
        point = np.clip([drag.x, drag.y], SPAN[0] + 0.01, SPAN[1] - 0.01)
        if drag.phase == "start":
            self.bench.player.pause()
            self._motion = self._grip(self.bench.player.network.copy(), layer, point)
        elif drag.phase == "end":
            self._motion = None
        elif self._motion:
            self.bench.move({at: round(theta, 2) for at, theta in self._motion(point).items()})

    def _grip(self, network: Network, layer: int, start: Array) -> Motion | None:
        """What a hand that comes down here holds: a handle, a line, or else the curved border."""
        *_, output = units = units_of(network)
        visible = [
            (lines.distance(thetas, start), unit, ends)
            for unit in units
            if unit.layer == layer and self._may_slide(unit)
            if (ends := lines.ends_of(thetas := network.thetas[unit.thetas])) is not None
        ]
        if not visible or (layer < output.layer and min(visible)[0] > NEAR):
            return _sliding(network, layer, output, start) if self._may_slide(output) else None
        _, unit, ends = min(visible)
        thetas, handles = network.thetas[unit.thetas], lines.along(ends, HANDLE_SHARES)
        gaps = np.hypot(*(handles - start).T)
        # On a short line the handles give way, so that its middle can still be held.
        if gaps.min() > min(NEAR, gaps.max() / 3) or not self._may_turn(unit):
            return _sliding(network, layer, unit, start)
        pivot = handles[gaps.argmax()]
        return lambda now: _named(unit.thetas, lines.turned(thetas, pivot, start, now))


def _sliding(network: Network, layer: int, unit: GateUnit, start: Array) -> Motion:
    """The unit's bias changes so that its z under the hand stays what it was."""

    def z_at(point: Array) -> float:
        values = forward(network.layers[layer:], with_bias(point[:, None]))
        return float(values[unit.layer - layer].z[unit.place, 0])

    bias = unit.thetas[0]
    return lambda now: {bias: float(network.thetas[bias]) + z_at(start) - z_at(now)}


def _named(places: Sequence[int], thetas: Array) -> dict[int, float]:
    return dict(zip(places, thetas.tolist(), strict=True))
