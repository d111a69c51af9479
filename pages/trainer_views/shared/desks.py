"""Each table has a desk, which keeps its runs and settings while another table is on show.

Streamlit keeps every widget's callback until the visitor leaves, so none may hold on to a table.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from thetalab.core.model import Model
from thetalab.core.tables import Recipe, Table
from thetalab.core.tables.comparison import Summary
from thetalab.core.tables.saved_work import SavedWork, TableFile
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import forget_job
from thetalab.pages.ui.shell.lesson import leave_lesson, lesson_table, open_lesson
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.uploader import forget_upload

from .open_table import ColumnChoices, OpenTable
from .trial import Trial

TABLE_UPLOAD = "trainer:table:upload"
_JOBS = ("dataset", "parts", "start", "scores", "rivals", "importance", "predictions")
_LONG_JOBS = ("by rows", "sweep", "folds", "folds by row")


class PastRun(NamedTuple):
    choices: ColumnChoices
    summary: Summary


@dataclass(eq=False)
class Desk:
    opened: OpenTable = field(default_factory=OpenTable)
    file: TableFile | None = None  # What an upload was read from.
    trial: Trial | None = None
    identity: tuple[ColumnChoices, Recipe] | None = None  # Of the run that the link describes.
    epoch: int | None = None  # Where the link has that run paused. None is its end.
    threshold: float = 0.5
    past_runs: dict[int, PastRun] = field(default_factory=dict)  # By their numbers, from 1.
    settings: dict[str, str] | None = None  # The page's link, when this table was last on show.
    reopening: SavedWork | None = None  # Until its run has been put back.

    @property
    def holds_work(self) -> bool:
        """Anything more than the one run that a link brings back."""
        runs = [(choices, summary.recipe) for choices, summary in list(self.past_runs.values())]
        from_file = self.file or self.reopening or (self.trial and self.trial.is_reopened)
        return bool(from_file) or any(run != self.identity for run in runs)


@dataclass
class TrainerState:
    bundled: Desk = field(default_factory=Desk)
    upload: Desk | None = None
    upload_is_aside: bool = False
    lesson: Desk | None = None
    lesson_name: str = ""  # Whose desk that is.
    in_lesson: bool = False
    confirmed: object = None  # The long comparison that the visitor agreed to start.
    loaded_model: tuple[str, Model] | None = None  # With its file's name.
    new_rows: Table | None = None  # To predict.

    @property
    def desk(self) -> Desk:
        """The one on show."""
        if self.in_lesson and self.lesson:
            return self.lesson
        return self.upload if self.upload and not self.upload_is_aside else self.bundled

    @property
    def trial(self) -> Trial | None:
        return self.desk.trial

    @property
    def epoch(self) -> int | None:
        return self.desk.epoch

    @property
    def past_runs(self) -> dict[int, PastRun]:
        return self.desk.past_runs

    @property
    def holds_work(self) -> bool:
        desks = filter(None, (self.bundled, self.upload, self.lesson))
        return any(desk.holds_work for desk in desks) or bool(self.loaded_model or self.new_rows)


def current_table(controls: Controls) -> OpenTable:
    """A lesson, or somebody's link, is not about the upload, so that is set aside."""
    state, link, lesson = state_of(TrainerState), controls.link, open_lesson(controls)
    state.in_lesson = bool(lesson)
    if lesson:
        table = lesson_table(controls)
        is_open = state.lesson and state.lesson_name == lesson.name
        if not is_open or (table and table is not state.desk.opened.table):
            state.lesson, state.lesson_name = Desk(OpenTable(table, private=False)), lesson.name
    elif link.is_new and link.values.keys() - {"view", "present"}:
        state.upload_is_aside = True
    link.is_new = False
    return state.desk.opened


def turn_to(upload: bool) -> None:
    """Show the upload, or the bundled data, as it was left."""
    state, controls = state_of(TrainerState), Controls("trainer")
    screen = {name: controls.link.values.get(name) for name in ("view", "present")}
    leave_lesson(controls)
    state.in_lesson, state.upload_is_aside = False, not upload
    if (settings := state.desk.settings) is not None:
        # The address bar follows in the trainer's next run, as another page may be open now.
        controls.link.assign({**dict.fromkeys(controls.link.values), **settings, **screen})


def use_table(table: Table, file: TableFile) -> None:
    """Show an upload, in place of the last one and all that came of it."""
    use_desk(Desk(OpenTable(table), file))
    Controls("trainer").assign({"threshold": None, "epoch": None})


def use_desk(desk: Desk) -> None:
    state = state_of(TrainerState)
    state.loaded_model, state.new_rows = None, None
    forget_upload("trainer:model:upload")
    forget_upload("trainer:rows:upload")
    _forget_jobs()
    if desk.file:
        state.upload = desk
    else:
        state.bundled = desk
    turn_to(upload=bool(desk.file))


def remove_upload() -> None:
    state = state_of(TrainerState)
    if state.desk is state.upload:
        turn_to(upload=False)
    state.upload = None
    forget_upload(TABLE_UPLOAD)
    _forget_jobs()


def _forget_jobs() -> None:
    for key in (*_JOBS, *_LONG_JOBS):
        forget_job(f"trainer:{key}")
