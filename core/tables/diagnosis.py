"""Reads a run's own numbers, and names what went wrong."""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from thetalab.core.nn import (
    Batch,
    Examples,
    Network,
    Progress,
    Training,
    TrainingRecipe,
    backward,
    forward,
    mean_loss,
)
from thetalab.core.nn.arrays import Array
from thetalab.core.scoring.findings import Finding, cost_of_guessing, how_it_diverged
from thetalab.core.wording import figure, quoted

from . import advice
from .preparing.preprocessing import Feature, input_names
from .table import LARGEST_NUMBER
from .training.recipe import Recipe

_SAMPLE_VALUES = 2**21  # Rows x units that an inspection may hold.
_HISTOGRAM_BINS = 20
_FEWEST_TO_JUDGE = 20  # Validation rows.


class Inspectable(Protocol):
    """What is read of a `Run`, which in turn shows its findings in a notebook."""

    recipe: Recipe
    features: tuple[Feature, ...]
    network: Network
    training: Training

    @property
    def outcome(self) -> str: ...

    @property
    def progress(self) -> Progress: ...

    def examples(self, part: Literal["train", "validation"], most: int) -> Examples: ...


class LayerReport(NamedTuple):
    gradient_size: float  # The root mean square of δ, the slope of a row's loss by z.
    units: int
    dead: int  # ReLUs that give 0 for every row.
    shares: Array  # A histogram of the activations...
    edges: Array  # ...and its bins.


class Diagnosis(NamedTuple):
    findings: list[Finding]  # None of them, for a healthy run.
    layers: list[LayerReport]  # The hidden layers, then the output.


def inspected_examples(run: Inspectable) -> Examples:
    rows = int(np.clip(_SAMPLE_VALUES // sum(run.network.sizes), 32, 2000))
    return run.examples("train", most=rows)


@np.errstate(all="ignore")
def layer_reports(network: Network, examples: Examples) -> list[LayerReport]:
    """The hidden layers, then the output."""
    inputs, y, shares = Batch.of(network, examples)
    values = forward(network.layers, inputs)
    deltas, _ = backward(network.layers, values, y, shares)
    layers = []
    functions = (*network.activations, network.output)
    for layer, delta, activation in zip(values, deltas, functions, strict=True):
        a, delta = _bounded(layer.a), _bounded(delta) * len(shares)
        dead = int(np.sum(a.max(axis=1) <= 0)) if activation == "relu" else 0
        size = float(np.sqrt(np.mean(delta**2)))
        layers.append(LayerReport(size, len(a), dead, *_histogram(a, activation)))
    return layers


def _bounded(values: Array) -> Array:
    return np.nan_to_num(values.astype(np.float64)).clip(-LARGEST_NUMBER, LARGEST_NUMBER)


def diagnose(run: Inspectable) -> Diagnosis:
    examples = inspected_examples(run)
    layers = layer_reports(run.network, examples)
    guessing = cost_of_guessing(run.network, examples)
    # The first cause explains whatever symptoms follow it, so only that one is named.
    trouble = (
        _divergence(run, guessing)
        or _dead_relus(run, layers)
        or _vanishing_gradients(run, layers, guessing)
        or _overfitting(run)
        or _underfitting(run, examples, guessing)
        or _no_better_than_guessing(run)
    )
    return Diagnosis([f for f in (_unscaled_inputs(run, examples.x), trouble) if f], layers)


def _cost_without_hidden_layers(network: Network, examples: Examples) -> float:
    """What a quick linear fit reaches. Its penalty keeps it from just memorising the rows."""
    rows, inputs = examples.x.shape
    x = examples.x.astype(float)
    x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    line = Network.random((inputs, network.sizes[-1]), output=network.output)
    line.thetas[:] = 0
    recipe = TrainingRecipe("lbfgs", epochs=15, l2=inputs / 5 / rows, report_every=15)
    return Training(line, examples._replace(x=x), recipe).run().kept.cost


def _histogram(a: Array, function: str) -> tuple[Array, Array]:
    bounds = {"softmax": (0, 1), "sigmoid": (0, 1), "tanh": (-1, 1)}
    low, high = bounds.get(function, (min(0, a.min()), max(1, a.max())))
    counts, edges = np.histogram(a, _HISTOGRAM_BINS, (low, high))
    return counts / a.size, edges


def _divergence(run: Inspectable, guessing: float) -> Finding | None:
    if run.outcome != "diverged":
        return None
    evidence = how_it_diverged(run.training, run.progress, guessing)
    return Finding("Divergence", evidence, advice.for_divergence(run.recipe))


def _dead_relus(run: Inspectable, layers: list[LayerReport]) -> Finding | None:
    number, worst = max(enumerate(layers, 1), key=lambda item: item[1].dead / item[1].units)
    if worst.dead <= worst.units / 2:
        return None
    return Finding(
        "Dead ReLUs",
        f"In hidden layer {number}, {worst.dead} of {worst.units} units give 0 for every row. "
        "Their slope is 0 too, so they have stopped learning.",
        advice.for_dead_relus(run.recipe),
    )


def _vanishing_gradients(
    run: Inspectable, layers: list[LayerReport], guessing: float
) -> Finding | None:
    first, largest = layers[0].gradient_size, max(layer.gradient_size for layer in layers)
    if first >= largest / 100 or run.progress.cost < 0.5 * guessing:
        return None
    if len(layers) == 2 and run.recipe.scale:
        return None  # One layer's gradient is small only where the penalty has emptied it.
    size = "all but zero"
    if first > largest / 1e9:
        size = f"{largest / first:,.0f} times smaller than the largest layer's"
    return Finding(
        "Vanishing gradients",
        f"The first layer's gradient is {size}, so it barely learns.",
        advice.for_vanishing_gradients(run.recipe),
    )


def _unscaled_inputs(run: Inspectable, x: Array) -> Finding | None:
    sizes = np.sqrt(np.mean(np.square(x, dtype=np.float64), axis=0))
    largest, smallest = int(sizes.argmax()), int(np.where(sizes > 0, sizes, np.inf).argmin())
    if run.recipe.scale or sizes[largest] <= min(30, 100 * sizes[smallest]):
        return None
    names = [quoted(name) for name in input_names(run.features)]
    return Finding(
        "Unscaled inputs",
        f"Values of {names[largest]} are about {figure(sizes[largest])}, and those of "
        f"{names[smallest]} about {figure(sizes[smallest])}. Large inputs drown out the rest, and "
        "make the path of training erratic.",
        "Turn on scaling.",
    )


def _overfitting(run: Inspectable) -> Finding | None:
    kept = run.progress
    if kept.validation_cost is None:
        return None
    best = min(run.training.history, key=lambda progress: progress.validation_cost or 0)
    lowest = best.validation_cost or 0
    turned_up = kept.validation_cost > max(1.25 * lowest, lowest + 0.05)
    if not (turned_up and kept.cost < min(best.cost, kept.validation_cost / 2)):
        return None
    return Finding(
        "Overfitting",
        f"The validation cost was lowest at epoch {best.epoch:,} ({figure(lowest)}), then rose to "
        f"{figure(kept.validation_cost)}, while the training cost fell to {figure(kept.cost)}.",
        f"It is memorising its training rows. {advice.for_overfitting(run.recipe)}",
    )


def _no_better_than_guessing(run: Inspectable) -> Finding | None:
    """Overfitting with no turn in the validation cost, which was never low."""
    _, cost, validation_cost = run.progress
    if validation_cost is None:
        return None
    examples = run.examples("validation", 2000)
    guessing = cost_of_guessing(run.network, examples)
    if len(examples.y) < _FEWEST_TO_JUDGE or not guessing or validation_cost < max(cost, guessing):
        return None
    return Finding(
        "Overfitting",
        f"The training cost is {figure(cost)}, but the validation cost is "
        f"{figure(validation_cost)}, and guessing would cost {figure(guessing)} there.",
        f"What it has learnt does not hold for new rows. {advice.for_overfitting(run.recipe)} "
        "If nothing helps, these columns may not predict the target.",
    )


def _underfitting(run: Inspectable, examples: Examples, guessing: float) -> Finding | None:
    training = run.training
    first, cost = training.history[0].cost, run.progress.cost
    if cost <= 0.1 * guessing or not guessing:
        return None
    trend = _trend(training, guessing)
    linear = _cost_without_hidden_layers(run.network, examples)
    # The history's cost may be of other sampled rows, so the two are compared on these.
    behind = mean_loss(run.network, Batch.of(run.network, examples)) - linear > 0.15 * guessing
    if not behind and set(run.network.activations) <= {"linear"}:
        trend = "level"  # No straight line does much better, however long it trains.
    stuck = cost > 0.9 * first and cost > 0.5 * guessing
    # On noisy data the best cost is high too, so a high cost that has settled is not enough.
    gaining = trend == "falling" and not _validation_has_turned(training)
    if not (behind or stuck or cost >= (0.5 if gaining else 0.9) * guessing):
        return None
    evidence = (
        f"Even on its training rows the cost is {figure(cost)}, and guessing would cost "
        f"{figure(guessing)}."
    )
    is_number = run.network.output == "linear"
    if behind:
        rival = "Linear" if is_number else "Logistic"
        evidence += f" {rival} regression reaches {figure(linear)}."
    remedy = advice.for_underfitting(run.recipe, trend, training.outcome)
    if trend == "level" and not behind:
        aim = "predict the target" if is_number else "tell the classes apart"
        remedy += f" If nothing helps, these columns may not {aim}."
    return Finding("Underfitting", evidence, remedy)


def _validation_has_turned(training: Training) -> bool:
    """It rose in the last quarter of the run, so more epochs would only help the training rows."""
    late = training.history[(len(training.history) - 1) * 3 // 4 :]
    return (late[-1].validation_cost or 0) > (late[0].validation_cost or 0)


def _trend(training: Training, guessing: float) -> advice.Trend:
    """What the cost did in the last quarter of the run."""
    costs = np.array([progress.cost for progress in training.history])
    late = costs[(len(costs) - 1) * 3 // 4 :]
    changes = np.diff(late)
    if training.outcome == "converged" or not len(changes):
        return "level"
    if changes.max() > 0.1 * guessing:
        return "jumping"
    if late[-1] < 0.98 * late[0]:
        return "falling"
    # A run that has settled made nearly all of its progress early.
    steady = changes.max() <= 0 and late[0] - late[-1] >= 0.1 * (costs[0] - costs[-1])
    return "creeping" if steady else "level"
