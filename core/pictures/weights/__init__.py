"""The network that the Pictures page opens on: the default recipe, trained on the digits.

`python -m thetalab.core.pictures.weights` trains it again.
"""

from functools import cache
from pathlib import Path

from thetalab.core.model import load_model
from thetalab.core.nn import Progress
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.training.run import PictureRun
from thetalab.core.pictures.training.suiting import suited_recipe

FILE = Path(__file__).with_name("digits.npz")


def default_run() -> PictureRun:
    return PictureRun(digits(), suited_recipe(digits()))


@cache
def trained_digits() -> PictureRun:
    """A finished run like any other, so its scores are computed on its own test digits."""
    model, run = load_model(FILE, "pictures"), default_run()
    history = [Progress(*report) for report in model.record["history"]]
    run.training.adopt(model.network.thetas, history)
    return run
