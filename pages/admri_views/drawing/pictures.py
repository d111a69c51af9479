"""Drawing scans, heat maps and weights."""

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from thetalab.core.scans.scan_set import ALIGNED_SHAPE, Pixels
from thetalab.pages.ui.heat import AGAINST, tinted

_HEIGHT = 312


def show_scan(pixels: Pixels, caption: str, framed: bool = False) -> None:
    """Fill the container's width. The caption is Markdown. `framed` pads to a scan's shape."""
    image = Image.fromarray(pixels)
    if framed:
        rows, columns = ALIGNED_SHAPE
        width = max(image.width, image.height * columns // rows)
        height = max(image.height, image.width * rows // columns)
        left, top = (image.width - width) // 2, (image.height - height) // 2
        image = image.crop((left, top, left + width, top + height))
    size = max(1, round(image.width * _HEIGHT / image.height)), _HEIGHT
    # A small input is shown with its pixels square, since that is all the network gets.
    smoothing = Image.Resampling.NEAREST if image.height < 100 else Image.Resampling.BICUBIC
    enlarged = image.resize(size, smoothing)
    st.image(enlarged, caption, width="stretch", output_format="JPEG", alt="A brain slice")


def with_outline(scan: Pixels, inside: NDArray[np.bool_]) -> Pixels:
    """The line lies just outside the region, so that it hides none of it."""
    grown = Image.fromarray(inside.astype(np.uint8)).filter(ImageFilter.MaxFilter(5))
    edge = np.asarray(grown) > inside
    return np.where(edge[..., None], AGAINST, scan[..., None]).astype(np.uint8)


def weights_picture(weights: NDArray[np.floating]) -> Image.Image:
    image = Image.fromarray(tinted(np.array(30.0), weights)).convert("RGBA")
    width = round(image.width * 120 / image.height)
    return image.resize((width, 120), Image.Resampling.NEAREST).crop((0, 0, width + 10, 120))
