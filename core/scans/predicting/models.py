"""Where a scan model comes from: the package, a file, or a pair of classic thetas."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from thetalab.core.errors import InputError
from thetalab.core.limits import check_network_size
from thetalab.core.model import Model, load_model
from thetalab.core.nn import Network
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.labels import CLASSES, CLASSIC_ORDER
from thetalab.core.scans.preparing.features import FEATURES
from thetalab.core.scans.scan_model import features_of
from thetalab.core.scans.scan_set import Pixels
from thetalab.core.scans.training.projection import Projection
from thetalab.core.scans.training.scores import held_out_of, least_auc_without, score

from .validation import check_scan_model

SHIPPED = ("calibrated", "classic")
YOUNGER_CONTROLS = 28  # non-demented people under 60 in the public set; which ones is not known


def shipped_file(name: str) -> Path:
    return Path(__file__).parents[1] / "weights" / f"{name}.npz"


@cache
def shipped_model(name: str) -> Model:
    return _unfolded(load_model(shipped_file(name)))


def class_averages() -> dict[str, Pixels]:
    """The mean aligned training slice of each class."""
    return dict(zip(CLASSES, shipped_model("calibrated").record["averages"], strict=True))


def age_finding(name: str) -> str:
    """How much of a shipped model's AUC may be age."""
    held_out = held_out_of(shipped_model(name))["person"]
    area = score(held_out, CLASSES).person_auc
    return (
        "Part of the score is age. Everyone here with dementia is 60 or over, but "
        f"{YOUNGER_CONTROLS} of the 100 people without it are younger, and fluid spaces widen with "
        "age in healthy brains too. This network ranks a new person with dementia above one "
        f"without {area:.0%} of the time, which is an AUC of {area:.2f}. Without the younger "
        f"people that could be as low as {least_auc_without(held_out, YOUNGER_CONTROLS):.2f}. "
        "This is the worst case, since the set does not say who they are."
    )


def load_scan_model(source: str | os.PathLike[str] | bytes) -> Model:
    """Read and check a path or a file's bytes."""
    model = load_model(source, "scans")
    check_scan_model(model)
    return _unfolded(model)


@np.errstate(all="ignore")  # Thetas that overflow are refused when they are used.
def _unfolded(model: Model) -> Model:
    """A file may hold Θ₁ as two thin factors, of which one is its `projection`."""
    preprocessing = dict(model.preprocessing)
    if not (stored := preprocessing.pop("projection", None)):
        return model
    check_network_size((features_of(model).size, *model.network.sizes[1:]))
    network = Projection(**stored).fold_into(model.network)
    return replace(model, network=network, preprocessing=preprocessing)


def model_from_thetas(theta_1: Array, theta_2: Array) -> Model:
    """The tutorial's conventions: raw 50 x 50 pixels, sigmoids, and its own order of classes."""

    def fit(first: Array, second: Array) -> bool:
        inputs = 1 + FEATURES["plain"].size
        return first.shape[1:] == (inputs,) and second.shape == (len(CLASSES), 1 + len(first))

    if not (theta_1.size and fit(theta_1, theta_2)):
        one, two = (" x ".join(map(str, theta.shape)) for theta in (theta_1, theta_2))
        advice = (
            "They are swapped: give the one with 2501 columns first."
            if fit(theta_2, theta_1)
            else "With h hidden units they must be h x 2501 and 4 x (h + 1)."
        )
        raise InputError(f"Theta 1 is {one} and theta 2 is {two}. {advice}")
    check_network_size((theta_1.shape[1] - 1, len(theta_1), len(theta_2)))
    in_our_order = theta_2[[CLASSIC_ORDER.index(name) for name in CLASSES]]
    network = Network.from_matrices([theta_1, in_our_order], ["sigmoid"])
    if not np.isfinite(network.thetas).all():
        raise InputError("These thetas hold missing or infinite values.")
    return Model("scans", network, CLASSES, {"features": "plain", "raw_outputs": True})
