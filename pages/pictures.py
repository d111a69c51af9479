"""Draw for a convolutional network, and train one on digits or on your own pictures."""

from collections.abc import Callable
from functools import partial

from thetalab.core.errors import InputError
from thetalab.pages.pictures_views.lab import PicturesLab
from thetalab.pages.pictures_views.own import data, results, use
from thetalab.pages.pictures_views.state import PicturesState
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.live import show_lab
from thetalab.pages.ui.shell.header import header
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import show_error

VIEWS = {
    "draw": "Draw",
    "train": "Train",
    "data": "Your pictures",
    "results": "Results",
    "use": "Use it",
}
OTHER_VIEWS: dict[str, Callable[[Controls], None]] = {
    "data": data.show,
    "results": results.show,
    "use": use.show,
}

controls = Controls("pictures")
with header(controls, "Pictures"):
    view = controls.choice(
        "view", "View", VIEWS, "draw", "segments", label_visibility="collapsed", wrap=True
    )
try:
    if view in OTHER_VIEWS:
        OTHER_VIEWS[view](controls)
    else:
        show_lab(controls, partial(PicturesLab, state_of(PicturesState)))
except InputError as error:
    show_error(error)
