"""The run that the link describes: starting it, scoring it, and keeping it among the past runs."""

from collections.abc import Callable, Generator, Hashable
from functools import partial
from typing import TypeVar

import streamlit as st

from thetalab.core.jobs import Step
from thetalab.core.scoring.scores import AnyScores
from thetalab.core.tables import Dataset, Recipe, Run
from thetalab.core.tables.comparison import summarise
from thetalab.core.tables.saved_work import MOST_PAST_RUNS
from thetalab.core.tables.training.parts import EncodedParts, Part, encode_parts
from thetalab.labs.player import Player
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import QUICK_SECONDS, forget_job, run_job
from thetalab.pages.ui.state import state_of
from thetalab.replay.trainer.recipe import epoch_in
from thetalab.replay.trainer.snapshot import snapshot_of

from .desks import Desk, PastRun, TrainerState
from .open_table import ColumnChoices, OpenTable
from .trial import LONGEST_UNASKED, Trial

Result = TypeVar("Result")

REPLAY_FRAMES = 100
UNLIKE_SAVED = (
    "The saved model does not fit the rows and columns as they are prepared now, so the run is "
    "trained again. The saved model is in the Export view."
)


def encoded_parts(choices: ColumnChoices, dataset: Dataset, recipe: Recipe) -> EncodedParts | None:
    """None while a large table is still being encoded."""
    identity = choices, recipe.split, recipe.seed, recipe.scale
    return run_job(
        "trainer:parts", identity, lambda: encode_parts(dataset, recipe), shared=not choices.upload
    )


def follow_link(opened: OpenTable, choices: ColumnChoices, recipe: Recipe) -> None:
    """Drop a trial that the link no longer describes."""
    desk, controls, identity = state_of(TrainerState).desk, opened.controls, (choices, recipe)
    if identity != desk.identity and "epoch" not in controls.link.unchecked:
        controls.assign({"epoch": None})  # It was the last run's, and did not come with this one.
    epoch = epoch_in(controls.link)
    if (identity, epoch) != (desk.identity, desk.epoch):
        desk.trial, desk.identity, desk.epoch = None, identity, epoch
    desk.settings = Controls("trainer").link.values


def update_link(trial: Trial) -> None:
    """A paused run puts its epoch in the link."""
    desk, player = state_of(TrainerState).desk, trial.player
    if player.playing or player.finished:
        desk.epoch = None
    elif trial.has_result:
        desk.epoch = player.timeline.epoch
    trial.opened.controls.assign({"epoch": desk.epoch})
    desk.settings, desk.threshold = trial.controls.link.values, trial.threshold()


def current_trial(
    controls: Controls, opened: OpenTable, choices: ColumnChoices, dataset: Dataset, recipe: Recipe
) -> Trial | None:
    desk, identity = state_of(TrainerState).desk, (choices, recipe)
    if desk.trial:
        if desk.trial.player.seeking:
            desk.trial.player.advance()  # It rests while no board is on show.
        return desk.trial
    if not (encoded := encoded_parts(choices, dataset, recipe)):
        return None
    # A paused or reopened run is the visitor's own: a shared one must not change.
    is_own = opened.upload or desk.epoch is not None or desk.reopening
    finished = [] if is_own else _finished_runs(identity)
    work = partial(_new_run, dataset, recipe, encoded)
    if not (run := finished[0] if finished else run_job("trainer:start", identity, work)):
        return None
    forget_job("trainer:start")  # The trial takes the run over.
    is_reopened = _resume(desk, run)
    player = Player(run.training, pace=max(1, min(recipe.epochs, 500) // REPLAY_FRAMES))
    desk.trial = trial = Trial(controls, opened, choices, dataset, run, player, is_reopened)
    if trial.seconds_to(desk.epoch) <= LONGEST_UNASKED:
        if desk.epoch is None:
            player.rush(QUICK_SECONDS)
        else:
            player.seek(desk.epoch)
    return trial


def _resume(desk: Desk, run: Run) -> bool:
    """Give a run its saved thetas, if it is being reopened."""
    saved, desk.reopening = desk.reopening, None
    if not (saved and saved.model):
        return False
    if saved.resume(run):
        return True
    state_of(TrainerState).loaded_model = "your saved work", saved.model
    st.toast(UNLIKE_SAVED, icon=":material/warning:", duration="infinite")
    return False


def _new_run(dataset: Dataset, recipe: Recipe, encoded: EncodedParts) -> Generator[Step, None, Run]:
    """With its first costs measured, which takes a while for a large network and table."""
    run = Run(dataset, recipe, encoded)
    for _ in run.training.start():
        yield Step(0, "Measuring the first cost")
    return run


def long_job(
    trial: Trial,
    name: str,
    details: Hashable,
    work: Callable[[], Generator[Step, None, Result]],
    seconds: float,
) -> Result | None:
    """Long work waits for a click, so that no link can start it."""
    identity = trial.choices, details

    def confirm() -> None:
        state_of(TrainerState).confirmed = identity

    if seconds > LONGEST_UNASKED and state_of(TrainerState).confirmed != identity:
        st.caption(f"Comparing needs more training, which could take {seconds / 60:,.1f} minutes.")
        st.button("Start", icon=":material/play_arrow:", on_click=confirm)
        return None
    return run_job(f"trainer:{name}", identity, work, shared=trial.is_bundled)


def reset() -> None:
    """Back to the first thetas."""
    desk = state_of(TrainerState).desk
    desk.opened.controls.assign({"epoch": 0})
    desk.trial = None


def current_scores(trial: Trial) -> dict[Part, AnyScores] | None:
    """None until the network holds still and has been scored. A run that has ended is kept."""
    if not trial.has_result:
        return None
    scores = run_job("trainer:scores", trial.moment, trial.run.score_all, shared=trial.may_share)
    if scores and trial.has_ended:
        _keep(PastRun(trial.choices, summarise(trial.run, scores.get("validation"))))
        if trial.may_share:
            _finished_runs(trial.identity)[:] = [trial.run]
    if scores and not trial.opened.is_private:  # For a lesson's goals.
        measured = trial.opened, trial.choices, trial.run, scores, trial.threshold()
        trial.controls.link.report(partial(snapshot_of, *measured))
    return scores


def _keep(run: PastRun) -> None:
    past = state_of(TrainerState).past_runs
    known = [(choices, summary.recipe) for choices, summary in past.values()]
    if (run.choices, run.summary.recipe) not in known:
        past[1 + max(past, default=0)] = run
    if len(past) > MOST_PAST_RUNS:
        del past[min(past)]


@st.cache_resource(max_entries=16, show_spinner=False)
def _finished_runs(identity: Hashable) -> list[Run]:
    """Holds a run on the bundled data, once any visitor has trained it to its end."""
    return []
