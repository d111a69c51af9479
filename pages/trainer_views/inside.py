"""Each layer's gradient and activations, live."""

import numpy as np
import streamlit as st

from thetalab.core.tables.diagnosis import LayerReport, layer_reports
from thetalab.labs.panels.layout import Panel, column, row
from thetalab.labs.panels.palette import BLUE
from thetalab.labs.panels.plots import axis, line, marks, plot

from .shared.live import show_findings, show_player
from .shared.state import current_scores
from .shared.trial import Trial
from .shared.widgets import fitted

IN_A_ROW = 4


def show(trial: Trial) -> None:
    tall, short = fitted(12), fitted(10.5)

    def panels() -> Panel:
        layers = layer_reports(trial.player.network, trial.inspected)
        names = [*(f"Layer {number}" for number in range(1, len(layers))), "Output"]
        histograms = [_histogram(*named, short) for named in zip(names, layers, strict=True)]
        across = IN_A_ROW - 1 if len(layers) in (5, 6, 9) else IN_A_ROW
        rows = (row(*histograms[at : at + across]) for at in range(0, len(layers), across))
        return column(_gradients(layers, tall), *rows)

    show_player(trial, panels)
    if current_scores(trial):
        findings = show_findings(trial)
        if trial.has_ended and not findings:
            st.success("No sign of trouble in this run.", icon=":material/check_circle:")
    st.caption(
        "The gradient δ flows from the output back to layer 1; a layer that gets little of it "
        "learns little. In the histograms, a pile at 0 is ReLUs that are off, and piles at both "
        "ends are saturated units, whose slope is nearly 0."
    )


def _gradients(layers: list[LayerReport], height: float) -> Panel:
    sizes = np.array([layer.gradient_size for layer in layers])
    powers = np.log10(np.maximum(sizes, sizes[sizes > 0].min(initial=1) / 100))
    numbers = list(range(1, len(layers) + 1))
    points, labels = np.column_stack([numbers, powers]), [f"{size:.2g}" for size in sizes]
    return plot(
        "Size of the gradient δ that reaches each layer",
        axis("Layer (the last is the output)", 0.5, len(layers) + 0.5, numbers),
        axis("Power of 10", min(-3, np.floor(powers.min() - 0.3)), max(1, powers.max() + 1)),
        [line(points, BLUE), marks(points, colour=BLUE, size=0.3, labels=labels)],
        description=f"Gradient sizes from layer 1 to the output: {', '.join(labels)}",
        height=height,
    ) | {"columns": [("Layer", numbers), ("Size of the gradient", sizes)]}


def _histogram(name: str, layer: LayerReport, height: float) -> Panel:
    # Up, across and down for each bar.
    x = np.repeat(layer.edges, 3)[1:-1]
    y = np.append(np.outer(100 * layer.shares, [0, 1, 1]), 0)
    dead = f", {layer.dead} of {layer.units} dead" if layer.dead else ""
    bars = {"From": layer.edges[:-1], "To": layer.edges[1:], "% of values": 100 * layer.shares}
    return plot(
        name + dead,
        axis("Activation", layer.edges[0], layer.edges[-1]),
        axis("% of values", 0, 1.1 * y.max()),
        [line(np.column_stack([x, y]), BLUE)],
        description=f"{name}: a histogram of activations from {x[0]:.2g} to {x[-1]:.2g}",
        height=height,
    ) | {"columns": list(bars.items())}
