"""Drawing fields, points, curves and networks on a dark ground, which suits both themes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.palette import ORANGE, SKY

GROUND, INK = "#0C1B2A", "#EDF1F5"  # home.css repeats them.
FINENESS = 3  # Pillow's shapes have hard edges, so they are drawn larger and then shrunk.


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def places(self, shares: Array) -> Array:
        """`shares` run from 0 to 1, across and up."""
        return shares * [self.width, -self.height] + [self.left, self.top + self.height]


def square(x: float, y: float, side: float) -> Box:
    return Box(x - side / 2, y - side / 2, side, side)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.box = Box(0, 0, width, height)
        self._image = Image.new("RGB", (width * FINENESS, height * FINENESS), GROUND)
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def finished(self) -> Image.Image:
        return self._image.reduce(FINENESS)

    def field(
        self, box: Box, values: Array, strength: float = 1, positive: str = SKY, edge: bool = False
    ) -> None:
        """Values from -1 to 1, top row first. `edge` draws the line where they cross 0."""
        left, top, width, height = (round(FINENESS * length) for length in box)
        small = Image.fromarray(values.astype(np.float32))
        fine = np.asarray(small.resize((width, height), Image.Resampling.BICUBIC))[..., None]
        ground, ink, plus, minus = (
            np.array(ImageColor.getrgb(colour)) for colour in (GROUND, INK, positive, ORANGE)
        )
        share = strength * np.abs(fine).clip(0, 1)
        pixels = ground + share * (np.where(fine > 0, plus, minus) - ground)
        if edge:
            slope = np.hypot(*np.gradient(fine[..., 0]))[..., None]
            pixels = np.where(np.abs(fine) < 1.2 * FINENESS * slope, ink, pixels)
        self._image.paste(Image.fromarray(pixels.astype(np.uint8)), (left, top))

    def dots(self, places: Array, classes: Array, radius: float) -> None:
        """As on the boards, class 0 is an orange square and class 1 a blue circle."""
        for place, kind in zip(places, classes, strict=True):
            corners = FINENESS * np.concatenate([place - radius, place + radius])
            draw = self._pen.ellipse if kind else self._pen.rectangle
            draw(corners.tolist(), SKY if kind else ORANGE, GROUND, FINENESS)

    def line(self, places: Array, colour: str, width: float, opacity: float = 1) -> None:
        fill = (*ImageColor.getrgb(colour), round(255 * opacity))
        self._pen.line((FINENESS * places).ravel().tolist(), fill, round(FINENESS * width), "curve")

    def frame(self, box: Box) -> None:
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
        self.line(box.places(corners), INK, 1.5, 0.45)

    def network(
        self, box: Box, network: Network, maps: Sequence[Array], side: float, pen: float = 2
    ) -> None:
        """Each unit as the map of its values, and each weight as a line. `maps` is by layer."""
        columns = [
            box.places(np.column_stack([np.full(n, across), 1 - (np.arange(n) + 0.5) / n]))
            for across, n in zip(np.linspace(0, 1, len(network.sizes)), network.sizes, strict=True)
        ]
        half = np.array([side / 2, 0])
        for (sources, targets), theta in zip(pairwise(columns), network.matrices, strict=True):
            for (to, of), weight in np.ndenumerate(theta[:, 1:]):
                size = np.tanh(abs(weight) / 2.5)
                ends = np.array([sources[of] + half, targets[to] - half])
                self.line(ends, SKY if weight > 0 else ORANGE, pen * (0.4 + size), 0.8 * size)
        for column, layer in zip(columns, maps, strict=False):
            for (x, y), values in zip(column, layer, strict=True):
                self.field(square(x, y, side), values[::-1])
                self.frame(square(x, y, side))
