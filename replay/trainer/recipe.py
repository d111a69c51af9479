"""The recipe in a trainer's link. A preset supplies the defaults, and the link overrides them."""

from typing import Any

from thetalab.core.nn import ACTIVATIONS, STARTS
from thetalab.core.nn.recipe import OPTIMISERS
from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.tables import Recipe
from thetalab.core.tables.training.presets import PRESETS
from thetalab.core.tables.training.recipe import SPLITS
from thetalab.labs.settings import Check, Settings, list_of, one_of, within

MOST_LAYERS = 8
UNITS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128)
RATES = (1e-5, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
EPOCHS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
PENALTIES = (0, 0.1, 0.3, 1, 3, 10, 30, 100)
DROPOUTS = (0, 0.1, 0.2, 0.3, 0.5)
BATCH_SIZES = ("auto", 8, 16, 32, 64, 128, 256, 1024, 0)
PATIENCES = (0, 5, 10, 20, 50, 100)
MOST_SEED = 999_999

CHECKS: dict[str, Check[Any]] = {
    "layers": list_of(within(1, UNITS[-1]), MOST_LAYERS),
    "rate": one_of(RATES),
    "epochs": one_of(EPOCHS),
    "activation": one_of(list(ACTIVATIONS)),
    "optimiser": one_of(OPTIMISERS),
    "l2": one_of(("auto", *PENALTIES)),
    "l1": one_of(PENALTIES),
    "dropout": one_of(DROPOUTS),
    "batch": one_of(BATCH_SIZES),
    "start": one_of(("auto", *STARTS)),
    "split": one_of(SPLITS),
    "patience": one_of(PATIENCES),
    "seed": within(0, MOST_SEED),
    "scale": one_of([False, True]),
    "balance": one_of([False, True]),
}
MORE_SETTINGS = tuple(name for name in CHECKS if name not in ("layers", "rate", "epochs"))
_RENAMED = {"learning_rate": "rate", "batch_size": "batch"}


def url_values(recipe: Recipe) -> dict[str, Any]:
    values = {_RENAMED.get(name, name): value for name, value in vars(recipe).items()}
    values = {name: "auto" if value is None else value for name, value in values.items()}
    return values | {"layers": recipe.layers or 0, "patience": recipe.patience or 0}


def preset_recipe(name: str, suited: Recipe) -> Recipe:
    """`suited` holds the defaults for the table."""
    return suited if name == "default" else PRESETS[name]


def defaults_in(settings: Settings, suited: Recipe) -> dict[str, Any]:
    preset = settings.value("preset", "default", one_of(list(PRESETS)))
    return url_values(preset_recipe(preset, suited))


def recipe_in(settings: Settings, suited: Recipe, task: str) -> Recipe:
    """A setting that cannot apply, such as dropout under L-BFGS, is left off."""
    defaults = defaults_in(settings, suited)
    read = {name: settings.value(name, defaults[name], check) for name, check in CHECKS.items()}
    values: dict[str, Any] = {name: None if v == "auto" else v for name, v in read.items()}
    values |= {
        "layers": values["layers"] or (),
        "dropout": 0 if values["optimiser"] in SOLVERS else values["dropout"],
        "patience": None if values["split"] == "classic" else values["patience"] or None,
        "balance": values["balance"] and task != "number",
    }
    return Recipe(**{field: values[_RENAMED.get(field, field)] for field in vars(suited)})


def epoch_in(settings: Settings) -> int | None:
    """Where the run is paused. None is its end."""
    return settings.value("epoch", None, within(0, EPOCHS[-1]))
