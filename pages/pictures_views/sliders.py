"""The controls of the recipe. Each puts its value in the link."""

from collections.abc import Callable, Sequence
from functools import partial

from thetalab.core.pictures.training.recipe import PictureRecipe
from thetalab.labs.lab import Lab
from thetalab.labs.panels.inputs import slider
from thetalab.labs.panels.layout import Panel, tiles
from thetalab.labs.pictures import options
from thetalab.labs.settings import Number, in_url

Inputs = list[Panel | None]

_HELP = {
    "conv": "Each layer finds patterns in the maps of the one before. With none, it is dense.",
    "Filters": "Each filter looks for one pattern, everywhere in the picture.",
    "Dense units": "These units see all the maps at once.",
    "rate": "The size of each step. Too small is slow, and too large overshoots.",
    "epochs": "How many times the network goes through the training pictures.",
}


def recipe_sliders(lab: Lab, recipe: PictureRecipe, suited: PictureRecipe) -> Panel | None:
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
        scale = slider(name, label, 0, len(values) - 1, 1, help=_HELP[name.rstrip(" 123")])
        change = action or partial(assign, name)
        return lab.input(scale, place, lambda at: change(values[at]), text=f"{value:g}")

    def sizes(name: str, label: str, values: Sequence[int], now: Sequence[int]) -> Inputs:
        """A slider for each layer. A missing layer holds its place, so the others keep theirs."""
        inputs: Inputs = [None] * options.MOST_LAYERS
        for at, size in enumerate(now):
            text = f"{label} in layer {at + 1}" if len(now) > 1 else label
            change = partial(set_size, name, now, at)
            inputs[at] = steps(f"{label} {at + 1}", text, values, size, change)
        return inputs

    inputs: Inputs = []
    if settings.shows("conv", "Convolutional layers and filters"):
        depths = range(options.MOST_LAYERS + 1)
        inputs.append(steps("conv", "Convolutional layers", depths, len(filters), set_depth))
        inputs += sizes("conv", "Filters", options.FILTERS, filters)
    if settings.shows("layers", "Dense units"):
        inputs += sizes("layers", "Dense units", options.UNITS, layers)
    if settings.shows("rate", "Learning rate"):
        inputs.append(steps("rate", "Learning rate", options.RATES, recipe.learning_rate))
    if settings.shows("epochs", "Epochs"):
        inputs.append(steps("epochs", "Epochs", options.EPOCHS, recipe.epochs))
    inputs.append(lab.control(options.SEED, recipe.seed, partial(assign, "seed")))
    inputs.append(lab.control(options.AUGMENT, recipe.augment, partial(assign, "augment")))
    return tiles(*inputs, least=9) if any(inputs) else None
