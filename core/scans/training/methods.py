"""Three methods of training the one network on scans. Each sees only the rows it is given."""

import math
from collections.abc import Callable, Generator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step, part, training_steps
from thetalab.core.limits import check_network_size
from thetalab.core.metrics import log_loss
from thetalab.core.nn import Examples, Network, Training, TrainingRecipe
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.preparing.alignment import realigned
from thetalab.core.scans.preparing.features import FEATURES, TISSUE_LEVELS
from thetalab.core.scans.scan_set import Pixels
from thetalab.core.splits import folds
from thetalab.core.stacks.filters import smoothed, to_pixels
from thetalab.core.stacks.steps import in_steps

from .projection import Projection, whiten

TUTORIAL_ITERATIONS = 1000
COMPONENTS = 128
PENALTIES = (0.003, 0.03, 0.6)  # The last leaves little but the class frequencies.
_LOSS_TO_SPARE = 0.015
_MEMBERS = 5
_WHOLE_BRAIN = 1.5  # see _tissue_projection
_SHARPNESS_DOUBT, _CONTRAST_DOUBT = 15.0, 100.0
_SHADES = np.linspace(0, 1, 256)
# What viewers do: two gammas, and a window that raises the black level.
_CURVES = to_pixels(255 * np.array([_SHADES**0.7, _SHADES**1.4, (_SHADES - 0.12) / 0.88]))
_RESCALING = "Rescaling the inputs"


class Task(NamedTuple):
    """What to learn. `pictures[rows]` are the scans behind the inputs x."""

    x: Array
    labels: Array
    people: Array
    classes: tuple[str, ...]
    pictures: Pixels
    rows: Array
    seed: int
    epochs: int | None = None

    def take(self, rows: Array) -> "Task":
        x, labels, people = self.x[rows], self.labels[rows], self.people[rows]
        return self._replace(x=x, labels=labels, people=people, rows=self.rows[rows])


class Fitted(NamedTuple):
    network: Network
    choices: dict[str, Any]  # what the method decided, for the model's record


Fitting = Generator[Step, None, Fitted]


def classic_sizes(inputs: int, outputs: int) -> tuple[int, int, int]:
    sizes = inputs, inputs * 2 // 3 + outputs, outputs
    check_network_size(sizes)
    return sizes


def tutorial_training(examples: Examples, outputs: int, iterations: int, seed: int) -> Training:
    """Raw pixels, thetas within ±0.12, λ = 1 and TNC, exactly as the tutorial has them."""
    sizes = classic_sizes(examples.x.shape[1], outputs)
    network = Network.random(sizes, "sigmoid", "sigmoid", seed=seed, start="uniform")
    recipe = TrainingRecipe("tnc", epochs=iterations, l2=1 / len(examples.x), report_every=1)
    return Training(network, examples, recipe)


def fit_tutorial(task: Task) -> Fitting:
    examples, iterations = Examples(task.x, task.labels), task.epochs or TUTORIAL_ITERATIONS
    training = tutorial_training(examples, len(task.classes), iterations, task.seed)
    yield from _run(training)
    return Fitted(training.network, {"optimiser": "tnc", "epochs": training.kept.epoch})


def classic_start(inputs: int, hidden: int, outputs: int, seed: int) -> Network:
    """Hidden units that start off for nearly every scan, given whitened inputs.

    A unit that fires rarely fires for scans that look alike, which is all that it takes to
    recognise a person. Two epochs then do better than five from an ordinary start.
    """
    network = Network.random((inputs, hidden, outputs), "sigmoid", seed=seed, dtype=np.float32)
    network.matrices[0][:] *= 3
    network.matrices[0][:, 0] = -9
    network.matrices[1][:] *= 4  # So few units fire that each needs a larger say.
    return network


def classic_recipe(count: int, seed: int, epochs: int | None = None) -> TrainingRecipe:
    batch = 128
    stretch = math.ceil(80 * batch / count)  # the epochs in about 80 updates
    epochs = epochs or min(40, max(2, stretch))
    # A report measures the cost, which takes as long as a sixth of an epoch of the public set.
    return TrainingRecipe("adam", 0.025, epochs, batch, seed=seed, report_every=stretch)


def fit_classic(task: Task) -> Fitting:
    """The tutorial's network, trained by Adam on whitened pixels."""
    count, seed = len(task.x), task.seed
    _, hidden, outputs = classic_sizes(task.x.shape[1], len(task.classes))
    components = min(COMPONENTS, max(2, count // 4))
    projection, x = yield from part(whiten(task.x, components, seed), 0, 0.2)
    network = classic_start(components, hidden, outputs, seed)
    recipe = classic_recipe(count, seed, task.epochs)
    yield from part(_run(Training(network, Examples(x, task.labels), recipe)), 0.2, 1)
    choices = {"optimiser": "adam", "epochs": recipe.epochs, "components": components}
    return Fitted(projection.fold_into(network), choices)


def _run(training: Training) -> Generator[Step, None, None]:
    yield from training_steps(training)
    if training.outcome == "diverged":
        raise InputError("Training diverged on these scans. Try another seed or recipe.")


def fit_calibrated(task: Task) -> Fitting:
    """Five small networks, each with a different fifth of the people left out, folded into one.

    The people left out choose the penalty: the strongest that costs almost nothing in log loss.
    """
    projection = yield from part(_tissue_projection(task), 0, 0)
    x = yield from part(in_steps(_RESCALING, projection.apply, task.x), 0, 0)
    people, epochs = len(np.unique(task.people)), task.epochs or 20
    # One imaginary person of no class in particular keeps a rare class from reaching zero.
    classes = len(task.classes)
    targets = (people * np.eye(classes)[task.labels] + 1 / classes) / (people + 1)
    groups = task.people if people > 1 else None
    inner = folds(task.labels, min(_MEMBERS, people if people > 1 else len(x)), task.seed, groups)
    members: list[list[Network]] = [[] for _ in PENALTIES]
    losses = np.zeros(len(PENALTIES))
    for number, (train, test) in enumerate(inner):
        network, examples = _member_start(task), Examples(x[train], targets[train])
        for place, penalty in enumerate(PENALTIES):  # Each carries on from the one before.
            done = (number + place / len(PENALTIES)) / len(inner)
            recipe = TrainingRecipe("lbfgs", epochs=epochs, l2=penalty, report_every=epochs)
            for _ in _run(Training(network, examples, recipe)):
                yield Step(done, f"Network {number + 1} of {len(inner)}, penalty {penalty:g}")
            members[place].append(network.copy())
            losses[place] += log_loss(task.labels[test], network.predict(x[test])) * len(test)
    chosen = np.flatnonzero(losses <= losses.min() + _LOSS_TO_SPARE * len(x))[-1]
    choices = {"optimiser": "lbfgs", "l2": PENALTIES[chosen]}
    return Fitted(projection.fold_into(side_by_side(members[chosen])), choices)


def _member_start(task: Task) -> Network:
    """The MRI classes have an order, so a single hidden unit, severity, has to serve them all."""
    outputs = len(task.classes)
    sizes = task.x.shape[1], 1 if task.classes == CLASSES else outputs - 1, outputs
    network = Network.random(sizes, "linear", "softmax", seed=task.seed, dtype=np.float32)
    shares = (np.bincount(task.labels, minlength=outputs) + 1) / len(task.x)
    network.matrices[1][:, 0] = np.log(shares)
    network.matrices[1][:, 1] = np.linspace(-1, 1, outputs)
    return network


def side_by_side(members: list[Network]) -> Network:
    """One network with all the members' hidden units. Its logits are the mean of theirs."""
    firsts, seconds = zip(*(member.matrices for member in members), strict=True)
    bias = np.sum([theta[:, :1] for theta in seconds], axis=0)
    second = np.hstack([bias, *(theta[:, 1:] for theta in seconds)]) / len(members)
    return Network.from_matrices([np.vstack(firsts), second], members[0].activations, "softmax")


def _tissue_projection(task: Task) -> Generator[Step, None, Projection]:
    """Rescale the inputs, so that an L2 penalty favours what is likely to hold for new people."""
    mean, deviation = task.x.mean(axis=0), task.x.std(axis=0).reshape(len(TISSUE_LEVELS), -1)
    # Regions at the edge barely vary, and should not be blown up to the size of the others.
    usual = deviation + deviation.mean(axis=1, keepdims=True) / 2 + 1e-6
    scale = np.diag(1 / usual.ravel())
    # Atrophy is widespread: penalise less the weights that are alike over all of a tissue.
    regions = deviation.shape[1]
    whole = np.kron(np.eye(len(deviation)), np.full((regions, regions), 1 / regions))
    matrix = scale @ (np.eye(len(scale)) + _WHOLE_BRAIN * whole)
    rescaled = yield from in_steps(_RESCALING, lambda x: (x - mean) @ matrix, task.x)
    matrix *= 2 / (np.sqrt(rescaled.var(axis=0).sum()) + 1e-6)
    # Resizing a picture softens it: penalise more the weights on whatever softening changes.
    sample = np.random.default_rng(task.seed).permutation(len(task.x))[:256]
    pictures = task.pictures[task.rows[sample]]
    soft = yield from in_steps(_RESCALING, _softened_inputs, pictures)
    # Likewise for what is left of a viewer's contrast curve once its gamma has been undone.
    left = yield from in_steps(_RESCALING, _changes_under_curves, pictures)
    changes = _SHARPNESS_DOUBT**0.5 * (soft - task.x[sample]), _CONTRAST_DOUBT**0.5 * left
    change = np.vstack(changes) @ matrix
    variances, axes = np.linalg.eigh(change.T @ change / len(sample))
    matrix = matrix @ (axes / np.sqrt(1 + np.abs(variances)))
    return Projection(matrix.astype(np.float32), (-mean @ matrix).astype(np.float32))


def _softened_inputs(aligned: Pixels) -> Array:
    return FEATURES["relative tissue"].of_pictures(to_pixels(smoothed(aligned, 0.5)))


def _changes_under_curves(aligned: Pixels) -> Array:
    """Each picture gets one curve. It is aligned afresh, since a curve also moves its outline."""
    curved = np.stack([curve[picture] for curve, picture in zip(cycle(_CURVES), aligned)])
    before, after = (
        FEATURES["relative tissue"].of_pictures(realigned(pictures))
        for pictures in (aligned, curved)
    )
    return after - before


class Method(NamedTuple):
    features: str
    fit: Callable[[Task], Fitting]


METHODS = {
    "calibrated": Method("relative tissue", fit_calibrated),
    "classic": Method("aligned", fit_classic),
    "tutorial": Method("plain", fit_tutorial),
}
