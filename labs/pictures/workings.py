"""The arithmetic behind one pixel of a map, in figures that add up as they are shown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.pictures import tiles_of
from thetalab.labs.panels.plots import shades

from .stages import Stage, percent, scaled

MOST_TERMS = 25  # Written out in one grid.
MOST_LINES = 12


class Spot(NamedTuple):
    """A pixel of a stage. `part` is the incoming map to write out; -1 is the one that adds most."""

    stage: int
    map: int
    row: int = 0
    column: int = 0
    part: int = -1

    @property
    def place(self) -> tuple[int, int, int]:
        return self.map, self.row, self.column


class Workings(NamedTuple):
    """`boxes` outline what the pixel looks at: a stage, a map (-1 for all), a corner and a side.

    `lines` lead to it from the pixels that matter most: a stage, a place, and a signed strength.
    """

    title: str
    words: str
    items: list[Panel | str]  # Grids, figures, and the signs between them.
    parts: Panel | None
    boxes: list[list[int]]
    lines: list[list[float]]


def spot_in(stages: Sequence[Stage], spot: Spot | None) -> Spot:
    """The spot if this network has it, and otherwise the first layer's brightest pixel."""
    if spot and 0 < spot.stage < len(stages):
        sizes = (*stages[spot.stage].values.shape, len(stages[spot.stage - 1].values))
        if all(index < size for index, size in zip(spot[1:], sizes, strict=True)):
            return spot
    values = stages[1].values
    return Spot(1, *map(int, np.unravel_index(values.argmax(), values.shape)))


def workings(stages: Sequence[Stage], spot: Spot, classes: Sequence[str]) -> Workings:
    stage, before = stages[spot.stage], stages[spot.stage - 1]
    assert stage.layer
    boxes, value = _seen_from(stages, spot), stage.values[spot.place]
    title = f"{stage.title}, map {spot.map + 1}, row {spot.row + 1}, column {spot.column + 1}"
    inputs, (top, left, side) = before.values, boxes[0][2:] if boxes else (0, 0, 0)
    if boxes:
        inputs = inputs[:, top : top + side, left : left + side]
    if stage.kind == "pooling":
        square = _grid("Square", inputs[spot.map], "glow")
        row, column = divmod(int(inputs[spot.map].argmax()), side)
        line = [spot.stage - 1, spot.map, top + row, left + column, 1.0]
        words = "Pooling keeps the largest value of each square, so a small shift changes little."
        return Workings(title, words, [square, "→", _figure("Largest", value)], None, boxes, [line])

    assert stage.z is not None
    theta = stage.layer.theta[spot.map]
    weights = theta[1:].reshape(inputs.shape)
    z, bias = hundredths(stage.z[spot.place]), hundredths(theta[0])
    items, parts = _sum(inputs, weights, z - bias, spot.part, stage.kind, before.kind)
    items += ["+", _figure("Bias", bias / 100), "=", _figure("z", z / 100), "→"]
    if stage.kind == "output":
        title, items = f"Answer {classes[spot.map]}", [*items, _figure("Softmax", percent(value))]
        words = (
            "Softmax turns the answers' z into probabilities: each eᶻ, over the sum of them all."
        )
    elif stage.kind == "dense":
        title, items = f"Dense unit {spot.map + 1}", [*items, _figure("ReLU", value)]
        words = "A dense unit has a weight of its own for every value of the layer before."
    else:
        items.append(_figure("ReLU", value))
        words = "The same filter is laid on every patch. ReLU turns a sum below 0 into 0."
        if parts:
            source = "colour" if before.kind == "picture" else "incoming map"
            words = f"This filter has a slice for each {source}. Press one to see its numbers."
        if before.kind == "picture" and before.values.min() < 0:
            words += " The usual colour counts as 0."
    products = inputs * weights
    if stage.kind == "convolution":  # A line from the middle of each map's patch.
        products, top, left = products.sum((1, 2), keepdims=True), top + side // 2, left + side // 2
    if before.kind == "picture":  # Its colours are shown as one tile.
        products = products.sum(axis=0, keepdims=True)
    return Workings(title, words, items, parts, boxes, _lines(spot.stage - 1, products, top, left))


def hundredths(value: float) -> int:
    return round(100 * float(value))


def adding_up(terms: Array, total: int) -> Array:
    """The terms in hundredths. Those nearest to a half are rounded the way that makes `total`."""
    exact = 100 * terms.astype(float).ravel()
    rounded = np.rint(exact)
    missing = int(total - rounded.sum())
    order = np.lexsort((np.sign(missing) * (rounded - exact), exact == 0))  # A 0 stays 0.
    np.add.at(rounded, np.resize(order, abs(missing)), np.sign(missing))
    return rounded.reshape(terms.shape)


def _sum(
    inputs: Array, weights: Array, total: int, part: int, kind: str, source: str
) -> tuple[list[Panel | str], Panel | None]:
    """Some of the products in full, the sum of the others, and each incoming map's share."""
    products, (count, rows, columns) = inputs * weights, inputs.shape
    shares = adding_up(products.sum(axis=(1, 2)), total)
    names = ["Patch", "Filter"] if kind == "convolution" else ["Values", "Weights"]
    scale = "signed" if inputs.min() < 0 else "grey" if source == "picture" else "glow"
    by_map = kind == "convolution" or 1 < rows * columns <= MOST_TERMS
    if by_map:
        part = part if part >= 0 else int(abs(shares).argmax())
        grids = [inputs[part], weights[part], adding_up(products[part], int(shares[part])) / 100]
        others = f"{count - 1} other {'colours' if source == 'picture' else 'maps'}" * (count > 1)
        if count > 1:
            colours = ("red", "green", "blue")
            names[0] += f", {colours[part]}" if source == "picture" else f", map {part + 1}"
    else:
        largest = np.argsort(-abs(products), axis=None, kind="stable")[:MOST_TERMS]
        terms = np.append(products.take(largest), np.delete(products, largest).sum())
        grids = [inputs.take(largest), weights.take(largest), adding_up(terms, total)[:-1] / 100]
        others = f"{products.size - len(largest):,} smaller" * (products.size > len(largest))
    written = hundredths(grids[2].sum())
    items: list[Panel | str] = [
        _grid(names[0], grids[0], scale),
        "×",
        # Beside a large value, two decimals of a weight would not account for the product.
        _grid(names[1], grids[1], "signed", finely=abs(grids[0]).max() > 2),
        "=",
        _grid("Products" if by_map or not others else "Largest products", grids[2], "signed"),
        "→",
        _figure("Their sum", written / 100),
    ]
    if others:
        items += ["+", _figure(others, (total - written) / 100)]
    if rows * columns == 1 or (count == 1 and by_map):
        return items, None
    return items, {
        "inputs": tiles_of(scaled(inputs)[:, None], scale),
        "weights": tiles_of(scaled(weights)[:, None], "signed"),
        "texts": [_text(share / 100) for share in shares],
        "chosen": part if by_map else None,
    }


def _seen_from(stages: Sequence[Stage], spot: Spot) -> list[list[int]]:
    """The square that a pixel depends on in each earlier stage, nearest first."""
    boxes, top, left, side, only = [], spot.row, spot.column, 1, spot.map
    for at in range(spot.stage, 0, -1):
        layer = stages[at].layer
        if not (layer and (convolution := layer.convolution)):
            break
        if stages[at].kind == "pooling":
            step = reach = convolution.pool
        else:
            step, reach, only = convolution.stride, convolution.side, -1
        top, left, side = top * step, left * step, (side - 1) * step + reach
        boxes.append([at - 1, only, top, left, side])
    return boxes


def _lines(stage: int, products: Array, top: int, left: int) -> list[list[float]]:
    strengths = scaled(products)
    largest = np.argsort(-abs(strengths), axis=None)[:MOST_LINES]
    places = np.transpose(np.unravel_index(largest, products.shape)) + np.array([0, top, left])
    pairs = zip(places.tolist(), strengths.take(largest).tolist(), strict=True)
    return [[stage, *place, round(strength, 2)] for place, strength in pairs if strength]


def _grid(label: str, values: Array, scale: str, finely: bool = False) -> Panel:
    columns = values.shape[1] if values.ndim == 2 else min(5, len(values))
    texts = [_finely(value) if finely else _text(value) for value in values.flat]
    cells = {"texts": texts, "shades": shades(scaled(values))}
    return {"label": label, "columns": columns, "scale": scale, **cells}


def _figure(label: str, value: float | str) -> Panel:
    return {"label": label, "text": value if isinstance(value, str) else _text(value)}


def _text(value: float) -> str:
    return f"{hundredths(value) / 100:.2f}".replace("-", "−") if hundredths(value) else "0"


def _finely(value: float) -> str:
    """Three decimals in the room of two: −.308."""
    return re.sub(r"\b0\.", ".", f"{value:z.3f}").replace("-", "−")
