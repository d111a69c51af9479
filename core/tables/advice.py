"""What to try against each kind of trouble. It never suggests what the recipe already does."""

from typing import Literal

from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.scoring.findings import suggest

from .training.recipe import Recipe

Trend = Literal["falling", "creeping", "jumping", "level"]
_NARROW = 8  # Units in a layer.


def for_divergence(recipe: Recipe) -> str:
    if not _has_rate(recipe):
        return suggest({"scaling": not recipe.scale, "Adam": True})
    lower = f"a learning rate of {min(recipe.learning_rate / 100, 0.1):g}"
    return f"Each step overshoots. {suggest({lower: True, 'scaling': not recipe.scale})}"


def for_dead_relus(recipe: Recipe) -> str:
    """A narrow layer can be dead from the start, and then smaller steps do not help."""
    is_narrow = min(recipe.layers) < _NARROW
    highest_safe = Recipe.learning_rate if is_narrow else 0.001
    return suggest(
        {
            "more units in each layer": is_narrow,
            "a lower learning rate": _has_rate(recipe) and recipe.learning_rate > highest_safe,
            "a smaller penalty": _has_penalty(recipe),
            "scaling": not recipe.scale,
            "leaky ReLU": True,
        }
    )


def for_vanishing_gradients(recipe: Recipe) -> str:
    saturates = recipe.activation in ("sigmoid", "tanh")
    cause = "a small slope" if saturates else "small weights, and some units pass none of it on"
    remedies = {
        "more units in each layer": not saturates and min(recipe.layers) < _NARROW,
        "fewer layers": len(recipe.layers) > 1,
        "ReLU": saturates,
        "leaky ReLU": recipe.activation == "relu",
        "Adam": recipe.optimiser in ("gd", "momentum"),
        "He's starting thetas": recipe.start == "uniform",
        "a smaller penalty": _has_penalty(recipe) or (recipe.l2 is None and not saturates),
        "scaling": not recipe.scale,
    }
    return f"Each layer multiplies it by {cause}. {suggest(remedies)}"


def for_overfitting(recipe: Recipe) -> str:
    return suggest(
        {
            "an L2 penalty" if recipe.l2 == 0 else "a larger L2 penalty": True,
            "early stopping": not recipe.patience,
            "fewer units": bool(recipe.layers),
        }
    )


def for_underfitting(recipe: Recipe, trend: Trend, outcome: str) -> str:
    if outcome == "running":
        return "Training has not ended yet. Let it go on."
    if trend == "jumping" and _has_rate(recipe):
        return "The cost jumps up and down. Try a lower learning rate."
    longer = "more patience" if outcome == "stopped early" else "more epochs"
    if trend == "falling":
        remedies = {longer: True, "a higher learning rate": _has_rate(recipe)}
        return f"It is still improving. {suggest(remedies)}"
    if trend == "creeping" and _has_rate(recipe):
        usual = 0.1 if recipe.optimiser == "gd" else Recipe.learning_rate
        higher = f"a learning rate of {max(recipe.learning_rate * 10, usual):g}"
        remedies = {higher: True, "Adam": recipe.optimiser != "adam", longer: True}
        return f"The steps are too small to get far. {suggest(remedies)}"
    is_linear = recipe.activation == "linear"
    return suggest(
        {
            "a smaller penalty": _has_penalty(recipe) or recipe.l2 is None,
            "less dropout": recipe.dropout > 0,
            "a hidden layer": not recipe.layers,
            "ReLU": bool(recipe.layers) and is_linear,
            "more units": bool(recipe.layers) and not is_linear,
            "another learning rate": _has_rate(recipe),
        }
    )


def _has_rate(recipe: Recipe) -> bool:
    """The solvers find each step's length themselves."""
    return recipe.optimiser not in SOLVERS


def _has_penalty(recipe: Recipe) -> bool:
    """One that the user chose."""
    return bool(recipe.l1 or recipe.l2)
