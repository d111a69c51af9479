"""The network of the page's link, once it has been trained: its model, scores and findings."""

from collections.abc import Generator
from copy import copy
from typing import NamedTuple

import streamlit as st

from thetalab.core.jobs import Step
from thetalab.core.model import Model
from thetalab.core.pictures.digits import digits
from thetalab.core.pictures.training.diagnosis import diagnose
from thetalab.core.pictures.training.run import PictureRun, PictureScores
from thetalab.core.scoring.findings import Finding
from thetalab.pages.pictures_views.state import (
    PicturesState,
    current_pictures,
    switch_to,
    trained_run,
)
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.state import state_of

from .state import own_state

SCORING = "pictures:scoring"
SETS = {"digits": "Trained on digits", "own": "Trained on yours"}


class Trained(NamedTuple):
    run: PictureRun
    model: Model
    test: PictureScores
    findings: list[Finding]


def current(controls: Controls) -> Trained | None:
    """Until there is one, this shows why not."""
    with st.container():
        _show_origin(controls)
    with st.container():
        if not (run := trained_run(controls)):
            if (trial := state_of(PicturesState).trial) and trial.is_moving:
                st.button("Watch it learn", on_click=controls.assign, args=({"view": "train"},))
            return None
        epoch, paused = run.progress.epoch, run.outcome == "running"
        if paused:
            st.caption(f"Training is paused at epoch {epoch:,} of {run.recipe.epochs:,}.")
        shared = run.pictures is digits() and not paused
        return run_job(SCORING, (run, epoch), lambda: _scoring(run), shared=shared)


def _show_origin(controls: Controls) -> None:
    """Say so if this is not the network that the visitor may take it for."""
    state = own_state()
    if has_own := state_of(PicturesState).own is not None:
        controls.choice(
            "set",
            "Trained on",
            SETS,
            "digits",
            "segments",
            label_visibility="collapsed",
            on_change=lambda: switch_to(controls, controls.link.values.get("set", "digits")),
        )
    if current_pictures(controls) is not digits():
        is_behind = state.trained != state.collection.contents
        text = "You have changed your pictures since this network was trained."
    else:
        is_behind = bool(state.collection.samples) and not has_own
        text = "This network knows the digits. You have not trained one on your pictures yet."
    if is_behind:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(text, icon=":material/update:")
            st.button("Train on your pictures", on_click=_retrain, args=(controls,))


def _retrain(controls: Controls) -> None:
    own_state().wanted = own_state().collection
    controls.assign({"view": "data"})


def _scoring(run: PictureRun) -> Generator[Step, None, Trained]:
    run = copy(run)
    run.network = run.network.copy()  # A paused run may go on while this is under way.
    scores = yield from run.score_all()
    model = run.model(scores)
    yield Step(1, "Looking for trouble")
    return Trained(run, model, scores["test"], diagnose(run, scores))
