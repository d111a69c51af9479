"""What the MRI page remembers for one visitor. Results are kept by the jobs that made them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from thetalab.core.errors import InputError
from thetalab.core.model import Model
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.loading import Heads
from thetalab.core.scans.scan_set import ScanSet
from thetalab.pages.ui.jobs import forget_job
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.uploader import NamedFiles, forget_upload

if TYPE_CHECKING:  # The first view does not wait for the training code to be imported.
    from thetalab.core.scans.people.grouping import People
    from thetalab.core.scans.training.train import ScanRecipe

OWN_TITLES = {"own": "Your model"} | {f"own{n}": f"Your model {n}" for n in range(2, 6)}
NO_ROOM = f"You have {len(OWN_TITLES)} models, which is the limit. Remove one in the Train view."


@dataclass(eq=False)
class Roster:
    """A set of scans and, once they have been found, its people."""

    scans: ScanSet
    table: bytes | None
    people: "People | None" = None


@dataclass(frozen=True, eq=False)
class ScanRun:
    """One press of Train. It keeps its own scans, so nothing loaded later can restart it."""

    roster: Roster
    recipe: "ScanRecipe"


@dataclass
class MriState:
    to_classify: tuple[MemoryFile, ...] = ()
    heads_to_classify: Heads = field(default_factory=dict)
    ticked: set[str] = field(default_factory=set)  # names in the table of answers
    untickings: int = 0
    labelled: tuple[MemoryFile, ...] = ()
    labelled_heads: Heads = field(default_factory=dict)
    source: str = "upload"  # of the labelled scans: "upload", "classify" or "public"
    classify_offered: bool = False  # "Evaluate these" has made the uploads to classify a source.
    downloading: bool = False
    people_table: bytes | None = None
    roster: Roster | None = None
    own_models: dict[str, Model] = field(default_factory=dict)  # by the keys of OWN_TITLES
    shown_model: str = ""  # in the Train view
    thetas: dict[int, tuple[str, Array]] = field(default_factory=dict)  # half of a classic pair
    training: ScanRun | None = None  # from pressing Train until it ends or is discarded
    leakage_started: bool = False
    leakage_example: int = 0

    def use_to_classify(self, files: NamedFiles) -> None:
        self.to_classify = tuple(MemoryFile(*file) for file in files)
        for job in ("scans", "classified", "table"):
            forget_job(f"admri_{job}")
        if not files:
            self.untick()
            self.classify_offered, self.heads_to_classify = False, {}
        if self.source == "classify":
            self.use_source("classify" if files else "upload")

    def untick(self) -> None:
        self.ticked = set()
        self.untickings += 1

    def use_labelled(self, files: NamedFiles) -> None:
        self.labelled = tuple(MemoryFile(*file) for file in files)
        if not files:
            self.labelled_heads = {}
        forget_job("admri_upload")
        self.use_source("upload")

    def use_source(self, source: str) -> None:
        self.source, self.roster, self.leakage_started = source, None, False
        for job in ("labelled", "usable", "evaluated", "people", "leakage"):
            forget_job(f"admri_{job}")

    @property
    def is_full(self) -> bool:
        return len(self.own_models) == len(OWN_TITLES)

    @property
    def has_room(self) -> bool:
        """For another model, besides one that is being trained."""
        return len(self.own_models) + (self.training is not None) < len(OWN_TITLES)

    def add_model(self, model: Model) -> str:
        """Keep it beside the others, and return its key."""
        if not self.has_room:
            raise InputError(NO_ROOM)
        self.shown_model = next(name for name in OWN_TITLES if name not in self.own_models)
        self.own_models[self.shown_model] = model
        return self.shown_model

    def remove_model(self, name: str) -> None:
        self.own_models.pop(name, None)
        self.shown_model = next(reversed(self.own_models), "")
        forget_upload(f"admri:{name}")
        for job in ("classified", "table", "evaluated", "own_figures"):
            forget_job(f"admri_{job}")


def mri_state() -> MriState:
    return state_of(MriState)
