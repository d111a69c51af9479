"""The recipe's controls. A preset supplies the defaults, and the URL holds what differs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.tables import Recipe
from thetalab.core.tables.training.presets import PRESETS
from thetalab.core.wording import figure
from thetalab.pages.ui.controls import Controls
from thetalab.replay.trainer.recipe import (
    BATCH_SIZES,
    DROPOUTS,
    EPOCHS,
    MORE_SETTINGS,
    MOST_LAYERS,
    MOST_SEED,
    PATIENCES,
    PENALTIES,
    RATES,
    UNITS,
    defaults_in,
    preset_recipe,
    recipe_in,
    url_values,
)

from .widgets import following

PRESET_NAMES = {
    "default": "Good defaults",
    "classic": "Classic tutorial",
    "divergence": "Divergence",
    "dead-relus": "Dead ReLUs",
    "vanishing-gradients": "Vanishing gradients",
    "unscaled-inputs": "Unscaled inputs",
    "underfitting": "Underfitting",
    "overfitting": "Overfitting",
}
ACTIVATIONS = {
    "relu": "ReLU",
    "leaky_relu": "Leaky ReLU",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "linear": "Linear",
}
OPTIMISERS = {
    "adam": "Adam",
    "momentum": "Momentum",
    "gd": "Gradient descent",
    "lbfgs": "L-BFGS",
    "tnc": "TNC",
}
STARTS = {"auto": "Auto", "lecun": "LeCun", "he": "He", "uniform": "Uniform"}
SPLITS = {"random": "Random", "classic": "Classic"}
LABELS = {  # Each setting's label and help.
    "rate": (
        "Learning rate",
        "The size of each step. Too small is slow, and too large overshoots.",
    ),
    "epochs": ("Epochs", "How many times the network goes through the training rows."),
    "activation": ("Activation", "What each hidden unit does to z."),
    "optimiser": ("Optimiser", "L-BFGS and TNC choose their own steps."),
    "l2": (
        "L2 penalty",
        "λ. Small weights overfit less. Auto is a fifth of the number of inputs, up to 10. "
        "For a numeric target, it follows the noise in the training rows.",
    ),
    "l1": ("L1 penalty", "λ. It pushes needless weights to 0."),
    "dropout": ("Dropout", "The share of hidden units silenced in each step."),
    "batch": ("Batch size", "How many rows each step learns from."),
    "start": ("Starting thetas", "How the random first thetas are drawn."),
    "split": (
        "Split",
        "Random: 64% training, 16% validation, 20% test. Classic: the first 80% train.",
    ),
    "patience": ("Early stopping", "Stop after so many epochs without a better validation cost."),
    "seed": ("Seed", "Decides the split and the starting thetas."),
    "scale": ("Scale the inputs", "To mean 0 and spread 1, measured on the training rows only."),
    "balance": ("Balance classes", "Rare classes count as much as common ones."),
}


def restore(controls: Controls, recipe: Recipe, suited: Recipe) -> None:
    """Put a recipe in the URL, as its preset or as its differences from the defaults."""
    preset = next((name for name in PRESETS if preset_recipe(name, suited) == recipe), "default")
    if "preset" in controls.link.hidden:
        preset = controls.link.values.get("preset", "default")
    base = url_values(preset_recipe(preset, suited))
    changes = {name: None if v == base[name] else v for name, v in url_values(recipe).items()}
    _start_from(controls, changes | {"preset": None if preset == "default" else preset})


def _start_from(controls: Controls, values: dict[str, Any]) -> None:
    """Hidden settings stay as they are, and hiding "More settings" hides all that it holds."""
    if "more" in controls.link.hidden:
        values = values | {name: controls.link.in_force[name] for name in MORE_SETTINGS}
    controls.start_from(values)


def recipe_controls(controls: Controls, suited: Recipe, task: str) -> Recipe:
    """`suited` holds the defaults for the table."""
    recipe, base = recipe_in(controls.link, suited, task), defaults_in(controls.link, suited)
    controls.link.write()  # A bad value has left it.
    # One control in a row beside the results, and two in a row above them on a phone.
    grid = st.grid(2, min_column_width=150, vertical_alignment="bottom")
    with grid:
        controls.choice(
            "preset",
            "Start from",
            PRESET_NAMES,
            "default",
            help="The last six each show one way in which training goes wrong.",
            on_change=lambda: _start_from(controls, dict.fromkeys(url_values(Recipe()))),
        )
        _tucked_away(controls, base, task)
        _ask(base, controls.steps, "rate", RATES, format_func=figure)
        _ask(base, controls.steps, "epochs", EPOCHS, format_func=figure)
    if controls.shows("layers", "Layers and units"):
        _layer_controls(controls, recipe.layers, grid)
    return recipe


def _ask(
    base: dict[str, Any], control: Callable[..., Any], name: str, *values: Any, **options: Any
) -> Any:
    """Draw one setting's control, with the preset's value as its default."""
    label, about = LABELS[name]
    return control(name, label, *values, base[name], help=about, **options)


def _tucked_away(controls: Controls, base: dict[str, Any], task: str) -> None:
    if controls.shows("more", "More settings"):
        more = st.popover(
            "More settings",
            icon=":material/tune:",
            width="stretch",
            on_change="rerun",
            key="trainer:more",
        )
        if more.open:
            with more, st.grid(2, width=480, min_column_width=140):
                return _other_controls(controls, base, task)
    return _other_controls(controls.unseen, base, task)


def _layer_controls(controls: Controls, layers: tuple[int, ...], grid: Any) -> None:
    def set_depth(depth: int) -> None:
        longer = layers + (layers[-1:] or Recipe.layers) * depth
        controls.assign({"layers": longer[:depth] or 0})

    def set_units(index: int, units: int) -> None:
        controls.assign({"layers": (*layers[:index], units, *layers[index + 1 :])})

    grid.slider(
        "Hidden layers",
        0,
        MOST_LAYERS,
        help="With none, the network is logistic regression, or linear regression for a number.",
        **following("trainer:depth", len(layers), set_depth),
    )
    with grid if len(layers) <= 3 else st.grid(2, min_column_width=90):
        for index, units in enumerate(layers):
            st.select_slider(
                f"Layer {index + 1} units",
                sorted({*UNITS, units}),
                **following(f"trainer:units:{index}", units, partial(set_units, index)),
            )


def _other_controls(controls: Controls, base: dict[str, Any], task: str) -> None:
    ask = partial(_ask, base)

    def steps(name: str, values: Sequence[Any], zero: str = "None", disabled: bool = False) -> Any:
        words = {value: str(value) for value in values} | {0: zero, "auto": "Auto"}
        return ask(controls.steps, name, values, format_func=words.get, disabled=disabled)

    ask(controls.choice, "activation", ACTIVATIONS)
    is_solver = ask(controls.choice, "optimiser", OPTIMISERS) in SOLVERS
    steps("l2", ("auto", *PENALTIES))
    steps("l1", PENALTIES)
    steps("dropout", DROPOUTS, disabled=is_solver)
    steps("batch", BATCH_SIZES, "All rows", disabled=is_solver)
    ask(controls.choice, "start", STARTS)
    split = ask(controls.choice, "split", SPLITS)
    steps("patience", PATIENCES, "Off", disabled=split == "classic")
    ask(controls.number, "seed", 0, MOST_SEED)
    ask(controls.toggle, "scale")
    ask(controls.toggle, "balance", disabled=task == "number")


def describe(recipe: Recipe, others: list[Recipe], suited: Recipe) -> str:
    """A recipe's layers, and whatever else sets it apart from the others."""
    defaults, everyone = url_values(suited), list(map(url_values, others))
    parts = ["layers " + "-".join(map(str, recipe.layers)) if recipe.layers else "no hidden layer"]
    for name, value in url_values(recipe).items():
        varies = any(other[name] != value for other in everyone)
        if name == "layers" or not varies or (value == defaults[name] and name != "rate"):
            continue
        if isinstance(value, bool):
            value = "on" if value else "off"
        text = f"{name} {value}".removesuffix(".0")
        parts.append((ACTIVATIONS | OPTIMISERS).get(value, text))
    return ", ".join(parts)
