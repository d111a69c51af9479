"""Panels with two axes: the cost curves, the decision surface, and whatever else a page plots."""

import zlib
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from thetalab.core.nn import Progress
from thetalab.core.nn.arrays import Array

from .layout import Panel
from .packing import pack
from .palette import BLUE, GREEN, ORANGE

MarkShape = Literal["square", "circle", "triangle", "ring", "none"]
PlotAxis = dict[str, Any]
PlotLayer = dict[str, Any]  # A field, a line, some marks, or a still of several.
Item = TypeVar("Item")

CLASS_COLOURS = (ORANGE, BLUE, GREEN)
CLASS_SHAPES: tuple[MarkShape, ...] = ("square", "circle", "triangle")
MOST_CURVE_POINTS = 200


def axis(label: str, low: float, high: float, ticks: Sequence[float] | None = None) -> PlotAxis:
    return {"label": label, "low": float(low), "high": float(high), "ticks": ticks}


def shades(values: Array) -> Array:
    """Values from -1 to 1, as one byte each."""
    return np.rint(np.clip(np.nan_to_num(values), -1, 1) * 127).astype(np.int8)


def field(
    values: Array, positive: str, negative: str | None = None, contours: Sequence[float] = (0,)
) -> PlotLayer:
    """A square of values from -1 to 1 that fills the plot. Its first row is at the bottom."""
    colours = {"positive": positive, "negative": negative}
    return {"draw": "field", "values": shades(values), **colours, "contours": contours}


def line(
    points: Array, colour: str | None = None, name: str = "", dashed: bool = False
) -> PlotLayer:
    """`points` is n x 2. Without a colour it takes the text's. A name puts it in the legend."""
    return {"draw": "line", "points": points, "colour": colour, "name": name, "dashed": dashed}


def marks(
    points: Array,
    shape: MarkShape = "circle",
    colour: str | None = None,
    name: str = "",
    *,
    size: float = 0.4,
    fill: float = 1.0,
    labels: Sequence[str] = (),
) -> PlotLayer:
    """`size` is the radius. `fill` runs from hollow (0) to the full colour (1)."""
    style = {"shape": shape, "colour": colour, "size": size, "fill": fill}
    return {"draw": "marks", "points": points, "name": name, "labels": labels, **style}


def still(layers: Sequence[PlotLayer]) -> PlotLayer:
    """Layers that stay the same for many frames. The board paints them once, with no legend."""
    return {"draw": "still", "layers": layers, "version": zlib.crc32(pack(layers))}


def plot(
    title: str,
    x: PlotAxis,
    y: PlotAxis,
    layers: Sequence[PlotLayer],
    *,
    description: str,
    height: float = 16,
    grow: float = 1,
    square: bool = False,
) -> Panel:
    """`description` is for screen readers."""
    content = {"title": title, "x": x, "y": y, "layers": layers, "description": description}
    size = {"height": height, "grow": grow, "square": square}
    return {"kind": "plot", **content, **size}


def draggable(
    panel: Panel, command: str, hint: str, grips: Array | None = None, cursor: str = "grab"
) -> Panel:
    """A plot that reports a hand, or the arrow keys, to a command from `Lab.drag`.

    A drag may start near any of the n x 2 `grips` or, with none given, anywhere.
    """
    return panel | {"drag": {"command": command, "hint": hint, "grips": grips, "cursor": cursor}}


def decision_surface(
    title: str,
    x: PlotAxis,
    y: PlotAxis,
    margins: Array,
    layers: Sequence[PlotLayer],
    **options: Any,
) -> Panel:
    """`margins` has one square for a single output, or one for each class. Borders are at 0."""
    if len(margins) == 1:
        fields = [field(margins[0], BLUE, ORANGE)]
    else:
        fields = [field(*pair) for pair in zip(margins, CLASS_COLOURS, strict=True)]
    return plot(title, x, y, [*fields, *layers], square=True, **options)


def _stride(count: int) -> int:
    """It only ever doubles, so a growing line does not shimmer."""
    return 1 << (count // MOST_CURVE_POINTS).bit_length()


def thinned(items: Sequence[Item]) -> list[Item]:
    """Few enough to draw."""
    return [*items[:: _stride(len(items))], items[-1]]


def with_peaks(reports: Array) -> Array:
    """Like `thinned`, but each stretch that is left out keeps its highest costs."""
    count, stride = len(reports), _stride(len(reports))
    starts = np.arange(0, count, stride)
    stretches = reports[np.minimum(starts[:, None] + np.arange(stride), count - 1), 1:]
    peaks = starts[:, None] + stretches.argmax(axis=1)
    return reports[np.unique([*starts, *peaks.ravel(), count - 1])]


def cost_curves(
    history: Sequence[Progress] | Array,
    names: tuple[str, str] = ("Training", "Validation"),
    epochs: int | None = None,
    *,
    height: float = 16,
) -> Panel:
    """With `epochs` the axis is fixed. Without, it grows with the run."""
    reports = with_peaks(np.asarray(history, float))
    epoch, cost, validation_cost = reports[-1]
    curves = [line(reports[:, :2], BLUE, names[0])]
    description = f"{names[0]} cost {cost:.3g} at epoch {epoch:,.0f}"
    if not np.isnan(validation_cost):
        curves.append(line(reports[:, ::2], ORANGE, names[1], dashed=True))
        description += f"; {names[1].lower()} cost {validation_cost:.3g}"
    costs = reports[:, 1:]
    highest = np.max(costs, where=np.isfinite(costs), initial=1e-3)
    x = axis("Epoch", 0, epochs or max(10, epoch)) | {"leastStep": 1}
    y = axis("", 0, 1.08 * highest)
    return plot("Cost", x, y, curves, description=description, height=height)
