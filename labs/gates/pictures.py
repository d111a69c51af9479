"""Panels that show a circuit and take no input."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from thetalab.core.gates import INPUTS, ROW_NAMES, Circuit
from thetalab.core.gates.circuits import UNDECIDED
from thetalab.core.gates.notation import (
    number,
    sum_in_symbols,
    units_of,
    worked_sigmoid,
    worked_sum,
)
from thetalab.core.nn import Network
from thetalab.core.nn.activations import sigmoid
from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.diagram import Detail
from thetalab.labs.panels.layout import Panel, notes
from thetalab.labs.panels.palette import GREY, VERMILION
from thetalab.labs.panels.plots import (
    CLASS_COLOURS,
    CLASS_SHAPES,
    PlotLayer,
    axis,
    line,
    marks,
    plot,
)

HEIGHT = 18.5
READINGS = {
    0: "That is below 0.5, so it reads as 0.",
    1: "That is above 0.5, so it reads as 1.",
    UNDECIDED: "That is neither clearly above 0.5 nor below it, so this row is undecided.",
}


def unit_names(network: Network) -> list[list[str]]:
    return [["x₁", "x₂"], *([["a₁", "a₂"]] if network.activations else []), ["h"]]


def detail_of(circuit: Circuit, row: int) -> Detail:
    """Each unit's name, and its value for this row."""
    layers = [INPUTS[row], *(layer.a[:, row] for layer in circuit.values)]
    values = {
        (index, place): number(value)
        for index, layer in enumerate(layers)
        for place, value in enumerate(layer)
    }
    return Detail(unit_names(circuit.network), values)


def formula(circuit: Circuit, row: int) -> Panel:
    *hidden, output = units_of(circuit.network)
    total = partial(worked_sum, circuit.network, values=circuit.values, row=row, places=2)
    lines = [f"{unit.name} = {total(unit, squeezed=True)}" for unit in hidden]
    lines = lines or [f"z = {sum_in_symbols(output)}"]
    lines += [f"z = {total(output)}", f"h = g(z) = {worked_sigmoid(circuit.z[row], 3)}"]
    x1, x2 = INPUTS[row]
    title = f"The formula for x₁ = {x1}, x₂ = {x2}"
    return notes(title, READINGS[circuit.answers[row]], lines, grow=1.3)


def sigmoid_curve(circuit: Circuit, has_goal: bool) -> Panel:
    reach = max(6.0, 2 * float(np.ceil(np.abs(circuit.z).max() / 2 + 0.5)))
    z = np.linspace(-reach, reach, 121)
    curve = np.column_stack([z, sigmoid(z)])
    threshold = line(np.array([[-reach, 0.5], [reach, 0.5]]), GREY, dashed=True)
    points = np.column_stack([circuit.z, circuit.h])
    return plot(
        "On the sigmoid",
        axis("z", -reach, reach),
        axis("h", -0.08, 1.2, [0, 0.5, 1]),
        [
            threshold,
            line(curve) | {"series": "sigmoid"},
            *four_points(circuit, points, has_goal, ROW_NAMES),
        ],
        description="The four rows on the curve h = g(z). The truth table has their values.",
        height=HEIGHT,
    )


def four_points(
    circuit: Circuit,
    points: Array,
    has_goal: bool,
    labels: Sequence[str] = (),
    legend: bool = False,
) -> list[PlotLayer]:
    """With a goal they show what is wanted, and otherwise what the thetas answer."""
    bits = np.array(circuit.gate.wanted) if has_goal else circuit.answers
    layers = [
        marks(points[bits == y], CLASS_SHAPES[y], CLASS_COLOURS[y], str(y) * legend, size=0.5)
        for y in (0, 1)
    ]
    layers.append(marks(points[bits == UNDECIDED], "triangle", GREY, size=0.5))
    if has_goal:
        layers.append(marks(points[circuit.wrong], "ring", VERMILION, "wrong" * legend, size=0.85))
    captions = marks(points, "none", size=0.6, labels=labels)
    return [*layers, captions | {"series": "rows" if labels else ""}]
