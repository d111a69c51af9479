"""Train a network on the Wisconsin breast cancer data, or on your own table."""

import streamlit as st

from thetalab.core.errors import InputError
from thetalab.core.tables import Dataset
from thetalab.core.tables.training.recipe import suited_recipe
from thetalab.pages.trainer_views import cases, compare, data, export, inside, train
from thetalab.pages.trainer_views.shared.desks import TrainerState, current_table
from thetalab.pages.trainer_views.shared.fairness import show_give_aways
from thetalab.pages.trainer_views.shared.recipe_controls import recipe_controls
from thetalab.pages.trainer_views.shared.saving import restore_recipe, show_save_button
from thetalab.pages.trainer_views.shared.state import (
    current_trial,
    follow_link,
    update_link,
)
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.shell.header import header
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import show_error

VIEWS = {
    "train": "Train",
    "inside": "Inside",
    "compare": "Compare",
    "cases": "Cases",
    "data": "Your table",
    "export": "Export",
}
RUN_VIEWS = {"train": train, "inside": inside, "compare": compare, "cases": cases, "export": export}

controls = Controls("trainer")
opened, state = current_table(controls), state_of(TrainerState)
title = "Your table" if opened.is_private else "Lesson's table"
with header(controls, title if opened.upload else "Breast cancer"):
    view = controls.choice(
        "view",
        "View",
        VIEWS,
        "train",
        "segments",
        label_visibility="collapsed",
        wrap=True,
        width="content" if controls.link.presenting else 450,
    )

choices = opened.choices()
side, main = st.columns([1, 3.9], gap="medium")
with main:
    with st.container():
        data.show_table_aside()
    dataset = opened.dataset(choices)
if dataset is None and state.desk.reopening:
    st.stop()  # Its settings wait for the table.
with side:
    if view == "data":
        data.show_picker(opened, choices, dataset)
        if opened.is_private and isinstance(dataset, Dataset):
            st.button(
                "Train on it", type="primary", on_click=controls.assign, args=({"view": None},)
            )
    task = dataset.task if isinstance(dataset, Dataset) else "classes"
    suited = suited_recipe(len(dataset if isinstance(dataset, Dataset) else opened.table), task)
    restore_recipe(controls, choices, suited)
    recipe = recipe_controls(controls.unseen if view == "data" else controls, suited, task)
    if view in ("data", "export") and not state.in_lesson:
        show_save_button(state.desk)
    is_explained = view == "train" and not (opened.upload or controls.link.presenting)
    if is_explained and isinstance(dataset, Dataset):
        count = len(dataset.features)
        means = f"{count} measurements" if count > 1 else "one measurement"
        st.caption(f"The network learns to tell malignant tumours from benign ones, by {means}.")

follow_link(opened, choices, recipe)
with main:
    try:
        if dataset is None:
            pass  # Its progress is on show.
        elif view == "data":
            data.show(opened, choices, dataset, recipe)
        elif isinstance(dataset, InputError):
            show_error(dataset)
            st.button("Choose the columns", on_click=controls.assign, args=({"view": "data"},))
        elif trial := current_trial(controls, opened, choices, dataset, recipe):
            with st.container():
                show_give_aways(dataset)
            RUN_VIEWS[view].show(trial)
            update_link(trial)
    except InputError as error:
        show_error(error)
