"""The default recipe for a set of pictures."""

import numpy as np

from .picture_set import PictureSet
from .recipe import PictureRecipe


def suited_recipe(pictures: PictureSet) -> PictureRecipe:
    """A small set gives few steps in an epoch, so it gets more epochs, and augmentation."""
    count = len(pictures)
    if count >= 3000:
        return PictureRecipe()
    return PictureRecipe(
        epochs=int(np.clip(20_000 // count, 10, 60)), learning_rate=0.003, augment=True
    )
