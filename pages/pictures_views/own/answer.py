"""One picture in full: what the network saw, where it looked, and what it answers."""

import numpy as np
from PIL import Image

from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.pictures.picture_set import as_image
from thetalab.core.pictures.predicting import heat_map
from thetalab.core.wording import quoted
from thetalab.labs.panels.layout import Panel, column, paragraph, tiles
from thetalab.pages.ui.gallery import Tile, gallery, share_bars
from thetalab.pages.ui.heat import with_heat


def explained(model: Model, pixels: Array, probabilities: Array) -> Panel:
    label, seen = int(probabilities.argmax()), as_image(pixels)
    answer, heat = quoted(model.classes[label]), heat_map(model, pixels, label)
    heated = Image.fromarray(with_heat(np.asarray(seen.convert("L")), heat))
    both = {
        0: Tile(seen, "The picture as the network sees it", ("What it sees",)),
        1: Tile(heated, f"A heat map for {answer}", ("Heat map",)),
    }
    key = (
        f"Blue parts speak for {answer}: covering them makes the network less sure. Orange parts "
        "speak against it."
    )
    pictures = column(gallery("The picture", both, 6) | {"fills": True}, paragraph(key, "faint"))
    return tiles(share_bars(model.classes, probabilities), pictures, least=15)
