"""Where the lines, marks and ticks of a plot go in a report's SVG."""

import math
from typing import NamedTuple

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.plots import PlotAxis, PlotLayer

WIDTH, HEIGHT = 340, 250
_RIGHT, _TOP, _BOTTOM = 16, 8, 40
_DIGIT_WIDTH = 6.2
_TICKS = 5


class Drawing(NamedTuple):
    """In pixels. The places of ticks and paths count from the corner of the box."""

    size: tuple[int, int]
    box: tuple[int, int, int, int]  # Left, top, width and height.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    paths: list[tuple[PlotLayer, str]]


def lay_out(plot: Panel) -> Drawing:
    x, y = plot["x"], plot["y"]
    across, up = _ticks(x), _ticks(y)
    left = round(26 + _DIGIT_WIDTH * max(map(len, up.values()), default=0))
    width, height = WIDTH - left - _RIGHT, HEIGHT - _TOP - _BOTTOM

    def rightward(values: Array | float) -> Array:
        return np.round(width * _share(x, values), 1)

    def downward(values: Array | float) -> Array:
        return np.round(height * (1 - _share(y, values)), 1)

    paths = []
    for layer in plot["layers"]:
        points = layer["points"][np.isfinite(layer["points"]).all(axis=1)]
        xs, ys = rightward(points[:, 0]), downward(points[:, 1])
        paths.append((layer, _path(layer, [f"{a:g} {b:g}" for a, b in zip(xs, ys, strict=True)])))
    stride = 2 if _DIGIT_WIDTH * sum(len(text) + 1 for text in across.values()) > width else 1
    return Drawing(
        (WIDTH, HEIGHT),
        (left, _TOP, width, height),
        [(float(rightward(value)), text) for value, text in across.items()][::stride],
        [(float(downward(value)), text) for value, text in up.items()],
        paths,
    )


def _share(axis: PlotAxis, values: Array | float) -> Array:
    return (np.asarray(values, float) - axis["low"]) / (axis["high"] - axis["low"])


def _path(layer: PlotLayer, places: list[str]) -> str:
    """A mark is a line of no length, whose round or square ends give it its shape."""
    if layer["draw"] == "marks":
        return "".join(f"M{place}h0" for place in places)
    return "M" + "L".join(places) if places else ""


def _ticks(axis: PlotAxis) -> dict[float, str]:
    """Round numbers, unless the axis brings its own."""
    low, high, values = axis["low"], axis["high"], axis["ticks"]
    if not values:
        rough = max(axis.get("leastStep", 0), (high - low) / _TICKS)
        power = 10.0 ** math.floor(math.log10(rough))
        step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= 0.8 * rough)
        values = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return {value: f"{value:z,.10g}".replace("-", "−") for value in values}
