"""The controls of the recipe. Each puts its value in the link."""

from collections.abc import Callable, Sequence
from functools import partial

from thetalab.core.pictures.recipe import PictureRecipe
from thetalab.labs.lab import Lab
from thetalab.labs.panels.inputs import slider
from thetalab.labs.panels.layout import Panel, column, tiles
from thetalab.labs.pictures import options
from thetalab.labs.settings import Number, in_url

_HELP = {
    "conv": "Each layer finds patterns in the maps of the one before. With none, it is dense.",
    "filters": "Each filter looks for one pattern, everywhere in the picture.",
    "layers": "These units see all the maps at once.",
    "rate": "The size of each step. Too small is slow, and too large overshoots.",
    "epochs": "How many times the network goes through the training pictures.",
}


def recipe_sliders(lab: Lab, recipe: PictureRecipe, suited: PictureRecipe) -> list[Panel | None]:
    settings, filters, layers = lab.settings, recipe.filters, recipe.layers or (0,)

    def assign(name: str, value: object) -> None:
        if in_url(value) != in_url(settings.in_force[name]):
            settings.assign({name: value, "epoch": None})

    def set_depth(depth: int) -> None:
        assign("conv", (*filters, *suited.filters[len(filters) :], *[32] * depth)[:depth])

    def set_size(name: str, sizes: Sequence[int], at: int, size: int) -> None:
        assign(name, [each for each in (*sizes[:at], size, *sizes[at + 1 :]) if each])

    def steps(
        name: str,
        label: str,
        values: Sequence[Number],
        value: Number,
        action: Callable[[Number], None] | None = None,
    ) -> Panel:
        """A slider over listed values. One from a link takes the place of the nearest."""
        place = min(range(len(values)), key=lambda at: abs(values[at] - value))
        scale = slider(name, label, 0, len(values) - 1, 1, help=_HELP[name.split()[0]])
        change = action or partial(assign, name)
        return lab.input(scale, place, lambda at: change(values[at]), text=f"{value:g}")

    depths = range(options.MOST_LAYERS + 1)
    convolution, dense, rate, epochs = None, None, None, None
    if settings.shows("conv", "Convolutional layers and filters"):
        convolution = tiles(
            steps("conv", "Convolutional layers", depths, len(filters), set_depth),
            *(
                steps(
                    f"filters {at + 1}",
                    f"Filters in layer {at + 1}",
                    options.FILTERS,
                    size,
                    partial(set_size, "conv", filters, at),
                )
                for at, size in enumerate(filters)
            ),
            least=9,
        )
    if settings.shows("layers", "Dense units"):
        dense = column(
            *(
                steps(
                    f"layers {at + 1}",
                    f"Dense units in layer {at + 1}" if len(layers) > 1 else "Dense units",
                    options.UNITS,
                    size,
                    partial(set_size, "layers", layers, at),
                )
                for at, size in enumerate(layers)
            )
        )
    if settings.shows("rate", "Learning rate"):
        rate = steps("rate", "Learning rate", options.RATES, recipe.learning_rate)
    if settings.shows("epochs", "Epochs"):
        epochs = steps("epochs", "Epochs", options.EPOCHS, recipe.epochs)
    return [
        convolution,
        tiles(dense, rate, epochs, least=9) if dense or rate or epochs else None,
        lab.control(options.SEED, recipe.seed, partial(assign, "seed")),
        lab.control(options.AUGMENT, recipe.augment, partial(assign, "augment")),
    ]
