"""Take the model away, load one back, and predict new rows."""

from collections.abc import Callable, Generator, Hashable
from functools import partial
from pathlib import Path

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.jobs import Step
from thetalab.core.model import Model, load_model
from thetalab.core.scoring.scores import AnyScores
from thetalab.core.tables import Predictions, Table, read_table
from thetalab.core.tables.export import export
from thetalab.core.tables.prediction import DIVERGED, has_diverged, predicting
from thetalab.core.tables.preparing.preprocessing import Preprocessing
from thetalab.core.tables.training.parts import Part
from thetalab.core.wording import listed
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.notebooks import exercise_button, notebook_button
from thetalab.pages.ui.report import report_button
from thetalab.pages.ui.shell.lesson import open_lesson
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import plain, prose
from thetalab.pages.ui.uploader import forget_upload, upload_one

from .report import Scored, run_report
from .shared.fairness import scores_by_row
from .shared.live import show_findings, show_player, show_waiting
from .shared.numbers import current_rivals
from .shared.state import TrainerState, current_scores
from .shared.trial import Trial
from .shared.widgets import MOST_ROWS, show_rows

FORMS = {
    ".npz": ("Model file", "To load back here, or for `thetalab predict-table`."),
    ".py": ("NumPy script", "Runs without Theta Lab: `python model.py rows.csv`."),
    ".onnx": ("ONNX", "For other languages and runtimes."),
}


def show(trial: Trial) -> None:
    if not trial.has_ended:
        show_player(trial)
    scores, loaded = current_scores(trial), state_of(TrainerState).loaded_model
    model: Model | None = None
    if loaded:
        name, model = loaded
        if has_diverged(model):
            st.warning(DIVERGED, icon=":material/warning:")
    elif scores:
        name, model = "", trial.run.model(trial.threshold(), scores)
        show_findings(trial)
    else:
        show_waiting(trial)
    taking, loading = st.columns(2, gap="large")
    with loading:
        st.subheader("Load a model", anchor=False)
        upload_one("trainer:model:upload", "A model file (.npz) that you saved", _load)
    if model:
        with taking:
            if scores and not loaded:
                _show_write_ups(trial, scores)
            _show_downloads(model, name)
        _show_predictions(model, model if loaded else trial.moment)


def _load(data: bytes, name: str) -> None:
    model = load_model(data, "table")
    Preprocessing.of(model)
    state_of(TrainerState).loaded_model = name, model


def _unload() -> None:
    state_of(TrainerState).loaded_model = None
    forget_upload("trainer:model:upload")


def _receive_rows(data: bytes, name: str) -> None:
    state_of(TrainerState).new_rows = read_table(data, name)


def _show_write_ups(trial: Trial, scores: dict[Part, AnyScores]) -> None:
    st.subheader("Download the run", anchor=False)
    run, buttons = trial.run, st.container(horizontal=True)
    with st.container():  # For the progress of comparisons that the first view has not yet made.
        rivals = current_rivals(trial) if run.number else None
        by_row = scores_by_row(trial)
    scored = Scored(
        {part: each.at(trial.threshold()) for part, each in scores.items()}, rivals, by_row
    )
    with buttons:
        report_button(partial(run_report, run, scored), run.dataset.target)
        notebook_button(_notebook_writer(trial))
    exercise_button()


def _notebook_writer(trial: Trial) -> Callable[[], bytes]:
    """A lesson's table goes into the notebook, since the student has no file of it."""
    run, threshold, lesson = trial.run, trial.threshold(), open_lesson(trial.controls)
    choices = trial.opened.keywords(trial.choices)

    def write() -> bytes:
        from thetalab.core.notebooks.writing import table_notebook

        content = Path(lesson.table).read_bytes() if lesson and lesson.table else None
        return table_notebook(run, choices, threshold, content)

    return write


def _show_downloads(model: Model, name: str) -> None:
    st.subheader("Download the model", anchor=False)
    sizes = model.network.sizes
    shape = "-".join(map(str, sizes)) if len(sizes) < 12 else f"{len(sizes) - 1}-layer"
    origin = f"loaded from {plain(name)}" if name else "that you trained"
    threshold = Preprocessing.of(model).threshold
    deciding = f" and a decision threshold of {threshold:g}" if threshold != 0.5 else ""
    st.markdown(f"The {shape} network {origin}, with its preprocessing{deciding}.")
    with st.container(horizontal=True):
        for suffix, (label, about) in FORMS.items():
            st.download_button(
                label,
                partial(export, model, suffix),
                f"model{suffix}",
                "application/octet-stream",
                help=about,
                icon=":material/download:",
                on_click="ignore",
            )
    if name:
        label = "Use my trained network instead"
        st.button(label, type="tertiary", icon=":material/undo:", on_click=_unload)


def _show_predictions(model: Model, origin: Hashable) -> None:
    st.subheader("Predict new rows", anchor=False)
    preprocessing = Preprocessing.of(model)
    needed = listed([feature.name for feature in preprocessing.features], 4)
    st.markdown(prose(f"It needs the columns {needed}, in any order."))
    upload_one("trainer:rows:upload", "A table of new rows", _receive_rows)
    if not (table := state_of(TrainerState).new_rows):
        return
    identity = origin, preprocessing.threshold, table
    if not (result := run_job("trainer:predictions", identity, partial(_predicting, model, table))):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Predictions as CSV",
            lambda: result.csv().encode("utf-8-sig"),
            "predictions.csv",
            "text/csv",
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
        cut = f"; the first {MOST_ROWS} are shown" if len(table) > MOST_ROWS else ""
        st.markdown(f"Rows predicted from {plain(table.name)}: {len(table):,}{cut}.")
    if result.notes:
        st.info(prose(" ".join(result.notes[:12])), icon=":material/info:")
    show_rows(result.columns(slice(MOST_ROWS)), "Predictions", height=260, saves=False)


def _predicting(model: Model, table: Table) -> Generator[Step, None, Predictions]:
    try:
        return (yield from predicting(model, table))
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
