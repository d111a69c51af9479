"""Small pictures in a grid, and a bar for each class's probability."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st
from PIL import Image

from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.layout import Panel
from thetalab.labs.pictures.stages import percent

from .live import show

MOST_BARS = 10


class Tile(NamedTuple):
    image: Image.Image
    about: str  # For a screen reader, and for a pointer that rests on it.
    lines: tuple[str, ...] = ()


def gallery(label: str, tiles: dict[int, Tile], size: float) -> Panel:
    """`size` is the least width of a picture, in rem."""
    listed = [
        {"id": number, "source": _source(image), "about": about, "lines": lines}
        for number, (image, about, lines) in tiles.items()
    ]
    return {"kind": "gallery", "label": label, "tiles": listed, "size": size}


def show_gallery(
    key: str,
    label: str,
    numbers: Sequence[int],
    tile: Callable[[int], Tile],
    *,
    picked: int | None,
    pick: Callable[[int], None],
    size: float = 3.2,
    at_once: int = 20,
) -> None:
    """A page at a time. Only the tiles on show are made."""
    grid, pages = st.container(), -(-len(numbers) // at_once)
    page = st.pagination(pages, max_visible_pages=5, key=f"{key}:{pages}") if pages > 1 else 1
    tiles = {number: tile(number) for number in numbers[(page - 1) * at_once :][:at_once]}
    with grid:
        panel = gallery(label, tiles, size) | {"selectable": True, "picked": picked}
        show(panel, key, {"pick": pick})


def share_bars(classes: Sequence[str], probabilities: Array) -> Panel:
    """In the classes' own order, so that a live view keeps still. Of many, the likeliest."""
    likeliest = (-probabilities).argsort(kind="stable")[:MOST_BARS].tolist()
    shown = sorted(likeliest) if len(classes) <= MOST_BARS else likeliest
    return {
        "kind": "shares",
        "names": [classes[label] for label in shown],
        "shares": probabilities[shown].round(3).tolist(),
        "texts": [percent(probabilities[label]) for label in shown],
        "lit": shown.index(likeliest[0]),
    }


def _source(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
