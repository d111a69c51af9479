"""`check_gradient`: finds the layer in which a student's backpropagation goes wrong, and why.

It makes each usual slip on purpose, and looks for the one that gives the student's numbers.
"""

import inspect
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.nn import Batch, Examples, Network, backward, finite_differences, forward
from thetalab.core.nn.activations import sigmoid, sigmoid_slope
from thetalab.core.nn.arrays import Array

LAMBDA = 0.7
# Sizes and examples. In the first network a missing transpose still gives numbers to recognise.
# In the others every size differs, so that nothing is right by coincidence.
_TRIALS = (((3, 3, 3, 3), 4), ((2, 5, 4, 3), 7), ((4, 2, 1), 6))

SLIPS = {
    "sign": "the sign. The gradient points uphill, so the last δ is h − y, not y − h.",
    "transpose": "a transpose. δ goes back through Θᵀ, and a gradient is δ @ inputs.T, in the "
    "shape of its Θ.",
    "1/m": "a missing 1/m. The cost is a mean over the m examples, so divide by m once.",
    "1/m twice": "dividing by m more than once.",
    "slope": "the slope. A hidden layer's δ is multiplied by g′(z), which is a * (1 − a).",
    "output slope": "a slope in the last δ. With this cost it cancels, which leaves h − y.",
    "bias row": "the row that is dropped from Θᵀ @ δ. The bias is the first one, so keep [1:].",
    "shapes": "a bias row that is missing or was not dropped, or * where matrices need @.",
    "bias": "the gradient of the biases, in column 0. Their input is the row of ones.",
    "penalised bias": "a penalised bias. The penalty leaves out column 0 of each Θ.",
    "no penalty": "a missing penalty. Each weight's gradient gains λ/m times that weight.",
    "penalty size": "the size of the penalty. The slope of λ/2m θ² is λ/m θ.",
    "penalty sign": "the sign of the penalty. It is added to the gradient.",
}

Guess = tuple[tuple[str, ...], Array]  # Some slips, and what they lead to.


@dataclass(frozen=True, repr=False)
class GradientCheck:
    """True if all is right. `layer` counts from 1, and `slips` are keys of SLIPS."""

    passed: bool
    message: str
    layer: int | None = None
    slips: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


_IN_ROWS = GradientCheck(
    False,
    "Not yet. Your function expects a row for each example, and here each example is a column. "
    "Start it with `x, y = x.T, y.T`, or turn your matrices round.",
)


def check_gradient(function: Callable[..., Any]) -> GradientCheck:
    """Compare `function(thetas, x, y, lam)` with finite differences, on small sigmoid networks.

    `thetas` is a list of matrices with the biases in column 0, and x and y have a column for each
    of m examples. The function returns a gradient for each matrix. The cost is the mean
    cross-entropy plus lam/2m Σθ² over the weights. A function without `lam` has no penalty.
    """
    if _takes(function, 4):
        penalties: tuple[float | None, ...] = (0.0, LAMBDA)
    elif _takes(function, 3):
        penalties = (None,)
    else:
        raise InputError("Give a function that takes (thetas, x, y, lam), without calling it.")
    trials = [_Trial(sizes, m, lam) for lam, (sizes, m) in product(penalties, _TRIALS)]
    for trial in trials:
        if not (check := _check(function, trial)):
            return _IN_ROWS if _expects_rows(function, trials[1]) else check
    return check


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


class _Trial:
    def __init__(self, sizes: tuple[int, ...], m: int, lam: float | None) -> None:
        random = np.random.default_rng(0)
        self.m, self.lam, self.network = m, lam, Network.random(sizes, "sigmoid")
        self.network.thetas[:] = random.normal(size=len(self.network.thetas))
        x, y = random.normal(size=(m, sizes[0])), random.integers(2, size=(m, sizes[-1]))
        self.batch = Batch.of(self.network, Examples(x, y))
        self.loss_slopes = self.network.as_matrices(finite_differences(self.network, self.batch))

    def arguments(self) -> list[Any]:
        """Fresh copies of thetas, x, y and perhaps lam."""
        thetas, (inputs, y, _) = list(self.network.copy().matrices), self.batch
        return [thetas, inputs[1:].copy(), y.copy(), *[self.lam] * (self.lam is not None)]

    def guesses(self, l: int) -> list[Guess]:
        """The right gradient first, and then wrong ones, those with the fewest slips first."""
        if self.lam:  # The rest has passed by now.
            found = [(slips, self.loss_slopes[l] + each) for slips, each in self._penalties(l)]
        else:
            found = [((), self.loss_slopes[l]), *self._without_penalty(l)]
        return sorted(found, key=lambda guess: len(guess[0]))

    def _penalties(self, l: int) -> Iterator[Guess]:
        theta, m = self.network.matrices[l], self.m
        weights = self.network.as_matrices(self.network.is_weight)[l] * theta
        factors = [((), 1.0), (("1/m",), m), (("penalty sign",), -1), (("no penalty",), 0)]
        factors += [(("penalty size",), 2), (("penalty size",), 0.5), (("1/m twice",), 1 / m)]
        for slips, factor in factors:
            yield slips, factor * LAMBDA / m * weights
            yield (*slips, "penalised bias"), factor * LAMBDA / m * theta

    def _without_penalty(self, l: int) -> Iterator[Guess]:
        layers, (inputs, y, shares), m = self.network.layers, self.batch, self.m
        values = forward(layers, inputs)
        deltas, (inputs, _, a) = backward(layers, values, y, shares)[0], values[l]
        changed: list[Guess] = [((), deltas[l])]
        if l == len(layers) - 1:
            changed.append((("output slope",), deltas[l] * sigmoid_slope(a)))
        else:
            theta, later = layers[l + 1].theta, deltas[l + 1]
            for slope in (1, sigmoid_slope(sigmoid(a)), sigmoid_slope(values[l].z)):
                changed.append((("slope",), theta[:, 1:].T @ later * slope))
            changed.append((("bias row",), theta[:, :-1].T @ later * sigmoid_slope(a)))
            if len(theta) == len(a):
                changed.append((("transpose",), theta[:, 1:] @ later * sigmoid_slope(a)))
        turned: list[Guess] = [((), inputs.T), *[(("transpose",), inputs)] * (len(inputs) == m)]
        signs = [((), 1), (("sign",), -1)]
        scales = [((), 1.0), (("1/m",), m), (("1/m twice",), 1 / m)]
        for (s1, delta), (s2, taken), (s3, sign), (s4, scale) in product(
            changed, turned, signs, scales
        ):
            gradient, slips = sign * scale * delta @ taken, (*s1, *s2, *s3, *s4)
            yield slips, gradient
            yield (*slips, "transpose"), gradient.T


def _expects_rows(function: Callable[..., Any], trial: _Trial) -> bool:
    """No two of the trial's sizes are equal, so the shapes can fit only one way round."""
    thetas, x, y, *lam = trial.arguments()
    try:
        shapes = [np.shape(each) for each in function(thetas, x.T, y.T, *lam)]
    except (ValueError, IndexError, TypeError):
        return False
    return shapes == [theta.shape for theta in trial.network.matrices] and _refuses(function, trial)


def _refuses(function: Callable[..., Any], trial: _Trial) -> bool:
    try:
        function(*trial.arguments())
    except (ValueError, IndexError):
        return True
    return False


def _check(function: Callable[..., Any], trial: _Trial) -> GradientCheck:
    thetas, arguments = trial.network.matrices, trial.arguments()
    try:
        answer = function(*arguments)
    except (ValueError, IndexError) as error:  # About shapes. Other faults need no help.
        return _shape_failure(function, trial, error)
    if changed := _changed(arguments, trial.arguments()):
        advice = "which would spoil training. Work on a copy, made with `.copy()`."
        return GradientCheck(False, f"Not yet. Your function changes its `{changed}`, {advice}")
    is_list = isinstance(answer, list | tuple)
    if is_list and any(isinstance(each, float) for each in answer):
        return GradientCheck(False, "Not yet. Return the list of gradients alone, with no cost.")
    if not is_list or len(answer) != len(thetas):
        need = f"a list with a gradient for each Θ, which is {len(thetas)} in this check"
        return GradientCheck(False, f"Not yet. Your function should return {need}.")
    if all(_same(gradient, trial.guesses(l)[0][1]) for l, gradient in enumerate(answer[::-1])):
        return GradientCheck(False, "Nearly. The gradients are in reverse order. Put Θ₁'s first.")
    # A wrong δ spoils every earlier layer, so the fault is in the last wrong one.
    for l in reversed(range(len(thetas))):
        given, guesses = np.asarray(answer[l]), trial.guesses(l)
        right = guesses[0][1]
        if _same(given, right):
            continue
        slips = next((slips for slips, guess in guesses if _same(given, guess)), ())
        if given.shape != right.shape:
            detail = f"Its gradient has the shape {given.shape}, and its Θ has {right.shape}."
            slips = slips or ("bias",) * _same(given, right[:, 1:])
        else:
            at = np.unravel_index(np.argmax(abs(given - right)), right.shape)
            detail = f"At [{at[0]}, {at[1]}] you have {given[at]:.4g}, not {right[at]:.4g}."
            slips = slips or ("bias",) * _same(given[:, 1:], right[:, 1:])
        return _wrong_layer(l + 1, len(thetas), detail, slips)
    return GradientCheck(True, "Right. Every layer's gradient agrees with finite differences.")


def _changed(used: list[Any], fresh: list[Any]) -> str:
    """The name of an argument that was edited in place."""
    for name, now, before in zip(("thetas", "x", "y"), used, fresh, strict=False):
        if len(now) != len(before) or not all(map(np.array_equal, now, before)):
            return name
    return ""


def _shape_failure(function: Callable[..., Any], trial: _Trial, error: Exception) -> GradientCheck:
    sizes, layers = trial.network.sizes, len(trial.network.matrices)
    frames, in_numpy = traceback.extract_tb(error.__traceback__), Path(np.__file__).parent
    line = [frame.line for frame in frames if in_numpy not in Path(frame.filename).parents][-1]
    shapes = ", ".join(str(theta.shape) for theta in trial.network.matrices)
    detail = (
        f"The line `{line}` stopped with “{str(error).strip()}”. The thetas had the shapes "
        f"{shapes}, and x had ({sizes[0]}, {trial.m})."
    )
    if isinstance(error, IndexError) or "unpack" in str(error):
        return GradientCheck(False, f"Not yet. {detail} Allow for any number of layers and units.")
    # If a single layer works, the fault lies in passing δ back. Any δ passes back through a square
    # Θ, and a single input can be multiplied with any number of rows.
    by_element = "broadcast" in str(error)
    single = _Trial((1, 3) if by_element else (2, 3), 7, trial.lam)
    slips = ("shapes",) if by_element else ("transpose", "shapes")
    return _wrong_layer(layers if _refuses(function, single) else layers - 1, layers, detail, slips)


def _wrong_layer(layer: int, layers: int, detail: str, slips: tuple[str, ...]) -> GradientCheck:
    slips = tuple(dict.fromkeys(slips))
    role = "the output layer" if layer == layers else "a hidden layer"
    lines = [f"Layer {layer} of {layers}, {role}, is wrong. {detail}"]
    openings = ["The likely slip is", *["Another may be"] * len(slips)]
    lines += [f"{start} {SLIPS[slip]}" for start, slip in zip(openings, slips, strict=False)] or [
        "None of the usual slips gives your numbers. Check the forward pass first."
    ]
    return GradientCheck(False, "\n".join(lines), layer, slips)


def _same(given: Any, right: Array) -> bool:
    return np.shape(given) == right.shape and np.allclose(given, right, rtol=1e-4, atol=1e-6)
