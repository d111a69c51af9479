"""Colouring a picture by values that speak for an answer or against it."""

import numpy as np
from PIL import Image, ImageColor

from thetalab.core.nn.arrays import Array
from thetalab.labs.panels.palette import ORANGE, SKY

FOR, AGAINST = (np.array(ImageColor.getrgb(colour)) for colour in (SKY, ORANGE))


def with_heat(picture: Array, heat: Array) -> Array:
    """A grey picture, dimmed, and blue where the heat is positive, orange where it is negative."""
    size = round(picture.shape[1] * 104 / picture.shape[0]), 104
    grey = np.asarray(Image.fromarray(picture).resize(size))[..., None] * 0.5
    smooth = Image.fromarray(heat.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)
    return tinted(grey, np.asarray(smooth))


def tinted(grey: Array, values: Array) -> Array:
    strength = np.clip(values / (np.quantile(np.abs(values), 0.99) or 1), -1, 1)[..., None]
    colour = np.where(strength > 0, FOR, AGAINST)
    return (grey + np.abs(strength) * (colour - grey)).astype(np.uint8)
