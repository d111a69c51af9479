"""The playground's settings. A preset supplies the defaults, and the rest of the link overrides."""

from dataclasses import replace
from typing import Any

from thetalab.core.nn import ACTIVATIONS, count_thetas
from thetalab.core.playground import FEATURES, POINT_SETS, PRESETS, REACH, PlaygroundRecipe
from thetalab.core.playground.features import CURVE_FEATURES
from thetalab.core.playground.recipe import MOST_LAYERS, MOST_UNITS
from thetalab.labs.panels.inputs import Input, number, select, several, slider, thumbnails
from thetalab.labs.settings import Settings, list_of, one_of, record, within
from thetalab.labs.timeline import THETA

from .pictures import thumbnail

MOST_OWN_POINTS = 150
MOST_SET_THETAS = 100
FIRST_POINTS = ((-1.5, -1.0, 0), (1.5, 1.0, 1))  # With no points at all there is nothing to learn.
RATES = (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
PENALTIES = {size: f"{size:g}" for size in (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)}

PRESET = select(
    "preset",
    "Preset",
    {name: preset.title for name, preset in PRESETS.items()},
    placeholder="Choose one…",
    inline=True,
)
DATA = thumbnails(
    "data",
    "Data",
    {name: point_set.title for name, point_set in POINT_SETS.items()},
    [thumbnail(name) for name in POINT_SETS],
)
INPUT_FEATURES = several(
    "features",
    "Inputs",
    {name: feature.label for name, feature in FEATURES.items()},
    help="What the network is told about each point. It needs at least one.",
)
SAMPLING: list[Input[Any]] = [
    slider("noise", "Noise", 0, 50, 1, help="How far the points are jostled."),
    slider("points", "Points", 50, 1000, 10),
    slider(
        "test",
        "Held out for testing",
        10,
        90,
        5,
        unit="%",
        help="The network never trains on these points. They are drawn hollow.",
    ),
]
SEED = number("seed", "Seed", 0, 9999, help="Decides the points and the starting weights.")
RATE = select(
    "rate",
    "Learning rate",
    {rate: f"{rate:g}" for rate in RATES},
    help="The size of each step. You can change it in the middle of a run.",
)
LEARNING: list[Input[Any]] = [
    select(
        "optimiser",
        "Optimiser",
        {"gd": "Descent", "momentum": "Momentum", "adam": "Adam"},
        help="The rule that turns gradients into steps.",
    ),
    select(
        "batch",
        "Batch size",
        {size: str(size or "All") for size in (0, 1, 4, 10, 32, 100)},
        help="How many points each update looks at. Small batches give more, noisier updates.",
    ),
    select("l1", "L1 penalty", PENALTIES, help="Pushes weights that are not needed to zero."),
    select(
        "l2",
        "L2 penalty",
        PENALTIES,
        help="Keeps all weights small, which makes the surface smoother.",
    ),
    select(
        "dropout",
        "Dropout",
        {share: f"{share:.0%}" for share in (0.0, 0.05, 0.1, 0.2, 0.3, 0.5)},
        help="The share of hidden units silenced at random in each update.",
    ),
]

ACTIVATION = one_of(list(ACTIVATIONS))
_LAYERS = list_of(within(1, MOST_UNITS), MOST_LAYERS)
_OWN = list_of(record(within(-REACH, REACH), within(-REACH, REACH), within(0, 2)), MOST_OWN_POINTS)


def recipe_in(settings: Settings) -> PlaygroundRecipe:
    base = PRESETS[settings.value("preset", "start", PRESET.check)].recipe
    plain: list[Input[Any]] = [DATA, INPUT_FEATURES, *SAMPLING, SEED, RATE, *LEARNING]
    values = {it.name: settings.value(it.name, getattr(base, it.name), it.check) for it in plain}
    layers = settings.value("layers", base.layers, _LAYERS)
    names = settings.value("activations", base.activations, list_of(ACTIVATION, MOST_LAYERS))
    activations = (*names, *(names[-1:] or ("tanh",)) * MOST_LAYERS)[: len(layers)]
    recipe = replace(base, **values, layers=layers, activations=activations)
    if POINT_SETS[recipe.data].is_curve:
        usable = tuple(name for name in recipe.features if name in CURVE_FEATURES)
        recipe = replace(recipe, features=usable or ("x1",))
    own = settings.items("own", _OWN)
    if recipe.data == "own" and not any(kind < 2 for _, _, kind in own):
        own = (*FIRST_POINTS, *own)[:MOST_OWN_POINTS]
    place = within(0, count_thetas(recipe.sizes) - 1)
    thetas = settings.items("thetas", list_of(record(place, THETA), MOST_SET_THETAS))
    return replace(recipe, own=own, thetas=tuple(dict(thetas).items()))
