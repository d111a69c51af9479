"""The default recipe for a set of pictures."""

from thetalab.core.pictures.picture_set import USUAL_SIDE, PictureSet

from .recipe import PictureRecipe

# For sets below each size. A small set gives few steps in an epoch, so it needs more epochs.
_EPOCHS = {100: 100, 400: 50, 1000: 30, 2000: 20, 10_000: 12}
_ENOUGH_SYMBOLS = 3000
_VERY_MANY = 20_000


def suited_recipe(pictures: PictureSet) -> PictureRecipe:
    """Tiny pictures are mostly centred symbols. In larger ones, the object may be anywhere."""
    count, is_tiny = len(pictures), pictures.shape.rows < USUAL_SIDE
    epochs = 4 if count >= _VERY_MANY else PictureRecipe.epochs
    augment = count < max(_EPOCHS)
    if is_tiny and count >= _ENOUGH_SYMBOLS:
        return PictureRecipe(epochs=epochs, augment=augment)
    return PictureRecipe(
        filters=PictureRecipe.filters if is_tiny else (16, 32, 64),
        epochs=next((more for size, more in _EPOCHS.items() if count < size), epochs),
        learning_rate=0.002,
        batch_size=16 if count < 2000 else 32,
        augment=augment,
    )
