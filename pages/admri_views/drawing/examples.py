"""With no upload: the class averages, to show what the networks measure."""

import streamlit as st

from thetalab.core.jobs import finish
from thetalab.core.model import Model
from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.predicting.classify import Subject, average_scans, classify
from thetalab.core.scans.predicting.models import SHIPPED, shipped_model
from thetalab.core.scans.predicting.standing import cohort_of
from thetalab.core.scans.training.scores import held_out_of
from thetalab.pages.admri_views.kept.models import TITLES, compared
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.live.corner import saving_images
from thetalab.pages.ui.text import prose

from .card import show_card
from .pictures import show_scan
from .strip import about_the_dots, show_strip

_LESSON = (
    "These are the four classes' average slices. From left to right, the dark spaces of fluid "
    "widen. They also widen with age, and the classes overlap, so a scan can be placed among these "
    "people but not diagnosed."
)
_LINES = "A line marks the middle of each class, which says little where the dots are few."
_BLURRED = "It is a blur, not a real scan, so it need not score as those people do."


def show_examples(controls: Controls, chosen: str) -> None:
    choices = {"all": "All four"} | {name: name.capitalize() for name in CLASSES}
    label = "No scan to hand? Try the average of a class"
    name = controls.choice("example", label, choices, "all", "pills", wrap=True)
    if name == "all":
        _show_all(compared(chosen)[chosen])
    else:
        average = average_scans().take([CLASSES.index(name)])
        results = {key: finish(classify(model, average)) for key, model in compared(chosen).items()}
        note = f"The average of all {name} training slices. {_BLURRED}"
        if name in CLASSES[2:] and chosen == "calibrated":
            note += f" So few people are {name} that a commoner class is likelier even here."
        show_card(Subject(name, [0]), results, chosen, "average", note)
    if controls.shows("record", "The models' accuracies"):
        _show_record(controls)


def _show_all(model: Model) -> None:
    with st.container(border=True):
        st.subheader("What there is to see: fluid where there was brain", anchor=False)
        pictures, words = st.columns([3, 2], gap="medium")
        words.markdown(_LESSON)
        with pictures, saving_images("Average scans", "averages").grid(4, min_column_width=50):
            for name, average in zip(CLASSES, average_scans().aligned, strict=True):
                show_scan(average, name)
        if model.classes == CLASSES and (cohort := cohort_of(model)):
            everyone = cohort.place([1, 0, 0, 0])
            show_strip(everyone, "everyone", placed=False)
            st.caption(f"{prose(about_the_dots(everyone))} {_LINES}")


def _show_record(controls: Controls) -> None:
    """The shipped models' held-out accuracies, and the way to their confusion matrices."""
    sentences = []
    for name in SHIPPED:
        held_out = held_out_of(shipped_model(name))
        met, new = (held_out[split].confusion for split in ("slice", "person"))
        sentences.append(
            f"{TITLES[name]} is right on **{met.trace() / met.sum():.0%}** of new slices of people "
            f"it has met, and **{new.trace() / new.sum():.0%}** for new people."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("  \n".join(sentences), width="content")
        st.button(
            "See the confusion matrices",
            icon=":material/grid_on:",
            on_click=controls.assign,
            args=({"view": "scores"},),
        )
