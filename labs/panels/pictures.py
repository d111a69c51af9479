"""Panels for networks that look at pictures: a pad to draw on, and each layer's maps."""

from collections.abc import Sequence

from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.drawing import MOST_POINTS, PAD

from .layout import Panel
from .plots import shades


def sketch_pad(
    name: str, title: str, drawing: str, *, live: bool = True, picture: Array | None = None
) -> Panel:
    """It sends the whole drawing, as `read_strokes` reads it, to the command `name`.

    If it is not `live`, it does so only when the pen lifts. An empty pad shows the `picture`,
    channels x rows x columns from 0 to 1. With no name, it only shows that.
    """
    limits = {"reach": PAD, "mostPoints": MOST_POINTS}
    content = {"drawing": drawing, "picture": None if picture is None else tiles_of(picture[None])}
    return {"kind": "pad", "name": name, "title": title, "live": live, **content, **limits}


def tiles_of(values: Array, scale: str = "grey") -> Panel:
    """Small pictures: count x channels x rows x columns, from -1 to 1.

    Three channels are red, green and blue. One is coloured by a scale of web/pictures/tiles.js.
    """
    return {"shape": values.shape, "values": shades(values), "scale": scale}


def layers_panel(
    title: str, stages: Sequence[Panel], *, description: str, height: float, grow: float = 1
) -> Panel:
    """Blocks of tiles side by side or, on a phone, one below another."""
    content = {"title": title, "stages": stages, "description": description}
    return {"kind": "layers", **content, "height": height, "grow": grow}
