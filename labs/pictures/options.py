"""The Pictures page's settings. The recipe that suits the pictures supplies the defaults."""

from dataclasses import replace

from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.labs.panels.inputs import number, segments, slider, toggle
from thetalab.labs.settings import Settings, list_of, within

MOST_LAYERS = 3
FILTERS = (1, 2, 4, 8, 12, 16, 24, 32, 48, 64)
UNITS = (0, 2, 4, 8, 16, 32, 64, 128)
RATES = (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.03, 0.1, 0.3)
EPOCHS = (1, 2, 4, 8, 12, 20, 30, 50, 100)

RECIPE = ("conv", "layers", "rate", "epochs", "augment", "seed", "epoch")  # As a link has it.

SET = segments("set", "Train on", {"digits": "Digits", "own": "Your pictures"})
SEED = number("seed", "Seed", 0, 999_999, inline=True, help="Decides the split and the start.")
AUGMENT = toggle(
    "augment",
    "Augmentation",
    help="Turns, stretches and shifts the training pictures a little, anew for each batch.",
)
COMPARE = toggle(
    "compare",
    "Compare dense with convolutional",
    help="Also trains the other kind of network, with the same settings.",
)
SHIFT = slider("shift", "Shift sideways", -6, 6, 1, unit=" px", help="Moves the network's input.")


def recipe_in(settings: Settings, suited: PictureRecipe) -> PictureRecipe:
    value = settings.value
    return replace(
        suited,
        filters=value("conv", suited.filters, list_of(within(1, FILTERS[-1]), MOST_LAYERS)),
        layers=value("layers", suited.layers, list_of(within(1, UNITS[-1]), MOST_LAYERS)),
        learning_rate=value("rate", suited.learning_rate, within(RATES[0], RATES[-1])),
        epochs=value("epochs", suited.epochs, within(1, max(EPOCHS[-1], suited.epochs))),
        augment=value("augment", suited.augment, AUGMENT.check),
        seed=value("seed", suited.seed, SEED.check),
    )


def epoch_in(settings: Settings, recipe: PictureRecipe) -> int | None:
    """Where the link has its run paused. None is the run's end."""
    return settings.value("epoch", None, within(0, recipe.epochs))
