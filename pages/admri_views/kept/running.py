"""The training run in hand. It goes on in every view of the page."""

from collections.abc import Generator
from functools import partial

import streamlit as st

from thetalab.core.jobs import Step, part
from thetalab.core.model import Model
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.scans.training.train import ScanRecipe, train_scans
from thetalab.pages.ui.jobs import forget_job, job_failed, run_job

from .people import finding_people, roster_of, show_doubt
from .state import OWN_TITLES, ScanRun, mri_state

_JOB = "admri_training"


def start_run(scans: ScanSet, recipe: ScanRecipe) -> None:
    if not is_busy() and not mri_state().is_full:
        forget_job(_JOB)
        mri_state().training = ScanRun(roster_of(scans), recipe)


def is_busy() -> bool:
    """A stopped run counts, since starting another would lose it."""
    return mri_state().training is not None and not job_failed(_JOB)


def show_run() -> None:
    state, box = mri_state(), st.empty()
    if (run := state.training) is None:
        return
    with box.container(border=True):
        about = st.empty()
        model = run_job(_JOB, run, partial(_train, run), heavy=True, discard=_end_run)
        text = f"Training the {run.recipe.method} recipe on {len(run.roster.scans):,} slices"
        pauses = ". You can use any view meanwhile, but it pauses while you are on another page."
        about.caption(text + (" failed." if job_failed(_JOB) else pauses))
        show_doubt(run.roster.people)
    if model:
        _end_run()
        name = state.add_model(model)
        box.empty()
        st.toast(f"Training has finished: **{OWN_TITLES[name]}**.", icon=":material/check:")


def _train(run: ScanRun) -> Generator[Step, None, Model]:
    people = yield from part(finding_people(run.roster), 0, 0.1)
    return (yield from part(train_scans(run.roster.scans, people, run.recipe), 0.1, 1))


def _end_run() -> None:
    mri_state().training = None
    forget_job(_JOB)
