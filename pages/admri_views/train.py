"""Train a model on labelled scans, download it, and load it again."""

from collections.abc import Generator
from functools import partial

import streamlit as st

from thetalab.core.jobs import Step
from thetalab.core.limits import is_guest
from thetalab.core.model import model_bytes
from thetalab.core.scans.scan_set import ScanSet
from thetalab.core.scans.training.methods import TUTORIAL_ITERATIONS
from thetalab.core.scans.training.scores import (
    LEARNT_NOTHING,
    SPLITS,
    held_out_of,
    learnt_nothing,
    main_split,
)
from thetalab.core.scans.training.train import ScanRecipe, with_one_brain
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.live import show as show_panels
from thetalab.pages.ui.report import report_button
from thetalab.pages.ui.text import prose

from .drawing.held_out import figures_table, show_headline
from .drawing.report import scan_report
from .kept.data import scans_to_train_on
from .kept.models import offer_loading
from .kept.people import offer_people_table
from .kept.running import is_busy, start_run
from .kept.state import NO_ROOM, OWN_TITLES, mri_state

_METHODS = {"calibrated": "Calibrated", "classic": "Classic", "tutorial": "Tutorial (TNC)"}
_ABOUT = {
    "calibrated": "A small network that reads fluid and grey matter, built for new people.",
    "classic": "The 2500-1670-4 sigmoid network, trained by Adam on whitened pixels in seconds.",
    "tutorial": (
        "The 2500-1670-4 network exactly as the tutorial trains it. "
        "It needs about 1 GB of memory, and hours for all its iterations."
    ),
}
_WARNINGS = {
    "slice": "The network met these people in training, so this score flatters it.",
    "group": "The groups may not be people, so this score may flatter it.",
}


def show(controls: Controls) -> None:
    state, scans = mri_state(), scans_to_train_on()
    left_out = st.container()
    toolbar, about = st.container(horizontal=True, vertical_alignment="bottom"), st.empty()
    with toolbar:
        recipe = _choose_recipe(controls)
        if scans and recipe.method != "tutorial":  # which reads the whole picture
            with left_out:
                scans = _with_brains(scans)
        offer_people_table(controls)
        st.button(
            "Train",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not scans or state.is_full or is_busy(),
            on_click=start_run,
            args=(scans, recipe),
        )
        offer_loading(controls)
    about.caption(NO_ROOM if state.is_full else _ABOUT[recipe.method])
    if state.own_models:
        _show_model(controls, _choose_own_model())
    elif scans and not state.training:
        st.info("Press *Train*. A fifth of the scans is held out to test the result.")


def _with_brains(scans: ScanSet) -> ScanSet | None:
    def work() -> Generator[Step, None, tuple[ScanSet, str]]:
        yield Step(0, "Looking for pictures with no brain")
        return with_one_brain(scans)

    usable, note = run_job("admri_usable", scans, work) or (None, "")
    if note:
        st.warning(prose(note), icon=":material/block:")
    return usable


def _choose_recipe(controls: Controls) -> ScanRecipe:
    methods = dict(_METHODS)
    if is_guest():
        del methods["tutorial"]
    method = controls.choice("recipe", "Recipe", methods, "calibrated", "segments")
    splits = {"person": "People", "slice": "Slices"}
    tip = "Only holding out whole people shows how it would do on someone new."
    split = controls.choice("split", "Hold out", splits, "person", "segments", help=tip)
    seed = controls.number("seed", "Seed", 0, 999_999, 0, width=130, help="Decides the split.")
    epochs, most = None, TUTORIAL_ITERATIONS
    if method == "tutorial":
        epochs = controls.number("iterations", "Iterations", 1, most, most, width=140)
    return ScanRecipe(method, split, seed=seed, epochs=epochs)


def _choose_own_model() -> str:
    state, box = mri_state(), st.container()
    if len(state.own_models) > 1:
        key = f"admri:own:{state.shown_model}"
        box.pills(
            "Your models",
            list(state.own_models),
            default=state.shown_model,
            required=True,
            format_func=OWN_TITLES.__getitem__,
            key=key,
            on_change=lambda: setattr(state, "shown_model", st.session_state[key]),
        )
    return state.shown_model


def _remove(controls: Controls, name: str) -> None:
    mri_state().remove_model(name)
    if controls.link.values.get("model") == name:
        controls.assign({"model": None})


def _show_model(controls: Controls, name: str) -> None:
    model = mri_state().own_models[name]
    matrix, figures = st.columns(2, gap="large")
    held_out, split = held_out_of(model), main_split(model)
    with figures if split else matrix:
        shape = "-".join(map(str, model.network.sizes))
        st.subheader(f"{OWN_TITLES[name]}: {shape}", anchor=False)
        if split:
            work = partial(figures_table, held_out[split], model.classes)
            with st.container():  # One element, be it the progress bar or the table.
                if scores := run_job("admri_own_figures", model, work):
                    show_panels(scores | {"caption": SPLITS[split]}, "admri_own_figures")
        if learnt_nothing(model):
            st.warning(LEARNT_NOTHING, icon=":material/warning:")
        elif split in _WARNINGS:
            st.caption(f":material/warning: {_WARNINGS[split]}")
        with st.container(horizontal=True):
            st.download_button(
                "Download",
                partial(model_bytes, model),
                "scan-model.npz",
                on_click="ignore",
                icon=":material/download:",
                help="It is not kept for long after you leave. Load the file to use it again.",
            )
            if split and scores:
                warning = LEARNT_NOTHING if learnt_nothing(model) else _WARNINGS.get(split, "")
                report_button(partial(scan_report, model, split, scores, warning), "scan model")
            use = {"view": "classify", "model": name}
            st.button("Classify with it", on_click=controls.assign, args=(use,))
            remove = partial(_remove, controls, name)
            st.button("Remove", f"admri:remove:{name}", icon=":material/delete:", on_click=remove)
    if split:
        with matrix:
            counts = held_out[split].confusion
            show_headline(SPLITS[split], counts)
            confusion_table(counts, model.classes, key="admri_trained", caption=SPLITS[split])
