"""What stands beside a score, so that it is not taken for more than it is."""

import numpy as np
import streamlit as st

from thetalab.core.scoring.scores import HEADLINES, AnyScores, headline_text
from thetalab.core.tables import Dataset, Run
from thetalab.core.tables.prediction import DIVERGED
from thetalab.pages.ui.text import prose

from .state import long_job
from .trial import Trial

MOST_WARNINGS = 3
BY_ROW = "Rows that belong together fall on both sides of this split, so it can reward memory."


def show_give_aways(dataset: Dataset) -> None:
    for warning in dataset.warnings[:MOST_WARNINGS]:
        st.warning(prose(warning), icon=":material/warning:")


def show_divergence(run: Run) -> None:
    if run.outcome == "diverged":
        st.warning(DIVERGED, icon=":material/warning:")


def show_hint(dataset: Dataset, score: float, rows: int) -> None:
    if hint := dataset.hint(score, rows):
        st.info(hint, icon=":material/search:")


def show_both_splits(trial: Trial, test: AnyScores) -> None:
    """The fair test score beside that of a split by row, where the two differ."""
    dataset, run, groups = trial.dataset, trial.run, trial.dataset.grouping.groups
    if groups is None:
        if trial.choices.group is not None:
            st.caption(f"{dataset.grouping.finding} If rows belong together, it rewards memory.")
        return
    with st.container(border=True):
        about, fair, by_row = st.columns([2.4, 1, 1], vertical_alignment="center")
    about.markdown(prose(dataset.grouping.finding) + " You can change this under Your table.")
    held_out = "The test rows come in unbroken blocks, so chance moves this score a lot."
    if dataset.split_by == "groups":
        count = len(np.unique(groups[run.parts["test"]]))
        held_out = f"Groups in the test rows: {count:,}. With few, chance moves this score a lot."
    task = dataset.task
    fair.metric(f"Fair {HEADLINES[task]}", headline_text(test.headline, task), help=held_out)
    with by_row:
        if scores := scores_by_row(trial):
            st.metric("If split by row", headline_text(scores.headline, task), help=BY_ROW)


def scores_by_row(trial: Trial) -> AnyScores | None:
    """None while they are awaited, and for a run that has not ended or is split by row anyway."""
    run = trial.run
    if not trial.has_ended or run.dataset.split_by == "rows":
        return None
    scores = long_job(trial, "by rows", run.recipe, run.scoring_by_rows, trial.seconds)
    return scores.at(trial.threshold()) if scores else None
