"""Convolutional networks beside PyTorch: the same start, pictures, batches, epochs and threads."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import ndimage

from thetalab.core.nn import Examples, TrainingRecipe
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.training.recipe import PictureRecipe

from . import peers
from .measure import Row, compared
from .network import train_all

LAYOUTS = {
    "PyTorch": partial(peers.pytorch, layout="contiguous_format"),
    "PyTorch, channels last": peers.pytorch,
}
CASES = [  # Pictures, their channels and side, and the recipe.
    (3500, 1, 28, PictureRecipe()),
    (3500, 1, 28, PictureRecipe((8,), (32,))),
    (3500, 3, 32, PictureRecipe(epochs=4)),
    (400, 3, 64, PictureRecipe((16, 32, 32), learning_rate=0.002)),
]


def tinted_digits(count: int, channels: int, side: int) -> Examples:
    random, bundled = np.random.default_rng(0), digits()
    rows = random.permutation(len(bundled.labels))[:count]
    x = ndimage.zoom(bundled.pixels[rows], (1, 1, side / 28, side / 28), order=1) / 255
    x = x * random.uniform(0.7, 1, (count, channels, 1, 1))
    return Examples(x.reshape(count, -1).astype(np.float32), bundled.labels[rows].astype(int))


def rows() -> Iterator[Row]:
    for count, channels, side, recipe in CASES:
        network = recipe.network((channels, side, side), 10)
        rate, epochs = recipe.learning_rate, recipe.epochs
        # PyTorch measures no cost on the way, so we measure it only before and after.
        settings = TrainingRecipe("adam", rate, epochs, 32, report_every=epochs, settle=True)
        examples = tinted_digits(count, channels, side)
        seconds, memory = train_all(LAYOUTS, network, examples, settings, tolerance=0.15)
        filters = ", ".join(map(str, recipe.filters))
        shape = f"{side} x {side} x {channels}"
        work = f"{count:,} pictures of {shape}, filters {filters}, {epochs} epochs"
        yield compared(work, seconds, dict.fromkeys(LAYOUTS, 1.5), memory)
