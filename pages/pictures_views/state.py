"""What the Pictures page remembers for a visitor, and the ways in which that changes."""

from dataclasses import dataclass

from thetalab.core.model import Model
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.picture_set import PictureSet
from thetalab.labs.settings import Settings, one_of
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.state import state_of


@dataclass
class PicturesState:
    own: PictureSet | None = None
    loaded_model: tuple[str, Model] | None = None  # With its file's name.

    def pictures(self, settings: Settings) -> PictureSet:
        """A link cannot carry a visitor's own pictures, so for others it opens the digits."""
        wanted = settings.value("set", "digits", one_of(["digits", "own"]))
        return self.own if self.own and wanted == "own" else digits()


def current_pictures(controls: Controls) -> PictureSet:
    return state_of(PicturesState).pictures(controls.link)


def use_pictures(pictures: PictureSet | None) -> None:
    """Switch to the visitor's own pictures, or let go of them."""
    state_of(PicturesState).own = pictures
    Controls("pictures").assign({"set": "own" if pictures else None, "epoch": None})
