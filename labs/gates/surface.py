"""The cost over two chosen thetas, and the path that descent takes across it."""

import numpy as np

from thetalab.core.gates import Circuit
from thetalab.core.gates.landscape import cost_surface, spans_around
from thetalab.core.gates.notation import number, theta_names
from thetalab.labs.lab import Drag
from thetalab.labs.panels.inputs import select
from thetalab.labs.panels.layout import Panel, bar, column, notes, row
from thetalab.labs.panels.palette import BLUE, VERMILION
from thetalab.labs.panels.plots import (
    axis,
    cost_curves,
    draggable,
    field,
    line,
    marks,
    plot,
    thinned,
)

from .widgets import Widgets

CONTOURS = np.linspace(0.04, 0.96, 12).tolist()


def draw(widgets: Widgets, circuit: Circuit) -> Panel:
    player = widgets.bench.player
    surface, extremes = _surface(widgets, circuit)
    words = (
        f"The bluer a place is, the lower its cost, which here runs {extremes}. Descent follows "
        "the slope downhill. This is a slice through the other thetas' present values, so it "
        "changes shape as they learn too."
    )
    if "drag" in surface:
        words += " Drag the dot to start from another place."
    costs = cost_curves(player.timeline.curve, epochs=player.training.recipe.epochs)
    beside = row(widgets.planes.of_inputs(circuit), costs)
    return column(
        widgets.toolbar(widgets.presets()),
        widgets.let_it_learn(circuit),
        widgets.sliders(),
        row(surface, column(beside, notes("Reading the surface", words), grow=1.2)),
    )


def _surface(widgets: Widgets, circuit: Circuit) -> tuple[Panel, str]:
    """The plot, and the range of its costs in words."""
    lab, bench = widgets.lab, widgets.bench
    names = dict(enumerate(theta_names(circuit.network)))
    level = select("across", "Across", names, inline=True)
    across = lab.get(level, 0)
    upright = select("up", "Up", {at: n for at, n in names.items() if at != across}, inline=True)
    up = lab.get(upright, int(across != 1))
    path = np.array(thinned(bench.player.trail))[:, [across, up]]
    if not (lab.dragging and widgets.spans):  # The axes hold still under a hand.
        widgets.spans = spans_around(path)
    spans = widgets.spans
    costs = cost_surface(circuit.gate, circuit.network, (across, up), spans)
    # A square root spreads the contours over the valley floor, where descent spends its time.
    depths = 1 - np.sqrt((costs - costs.min()) / max(np.ptp(costs), 1e-9))
    layers = [
        field(depths, BLUE, contours=CONTOURS) | {"series": "cost", "numbers": costs},
        line(path, name="path"),
        marks(path[:1], "square", None, "start", size=0.35, fill=0),
        marks(path[-1:], "circle", VERMILION, "now", size=0.55),
    ]
    x, y = axis(names[across], *spans[0]), axis(names[up], *spans[1])
    extremes = f"from {number(costs.min(), 2)} to {number(costs.max(), 2)}"
    description = f"Costs {extremes} over {names[across]} and {names[up]}."
    panel = plot("Cost surface", x, y, layers, description=description, height=25, grow=1.1)
    panel["caption"] = f"Bluer is lower, {extremes}"
    panel["footer"] = bar(lab.control(level, across), lab.control(upright, up))
    if bench.is_hidden(across) or bench.is_hidden(up):
        return panel, extremes

    def move(drag: Drag) -> None:
        if drag.phase == "move":
            place = np.clip([drag.x, drag.y], *np.transpose(spans)).round(2)
            bench.move({across: place[0], up: place[1]})

    command = lab.drag("place", move)
    return draggable(panel, command, "Drag the dot to set both thetas", path[-1:]), extremes
