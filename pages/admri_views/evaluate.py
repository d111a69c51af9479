"""Score a model on labelled scans, and look at what it got wrong."""

from collections.abc import Mapping

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from thetalab.core.errors import InputError
from thetalab.core.model import Model
from thetalab.core.scans.people.fingerprints import Overlap
from thetalab.core.scans.predicting.classify import Classified
from thetalab.core.scans.predicting.evaluation import ScoredScans, evaluate, main_part
from thetalab.core.scans.predicting.explain import hidden_weights
from thetalab.core.scans.predicting.models import SHIPPED
from thetalab.core.scans.scan_model import features_of
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.findings import show_reasons
from thetalab.pages.ui.live.corner import saving_images
from thetalab.pages.ui.text import prose, show_error

from .drawing.card import show_card
from .drawing.pictures import weights_picture
from .kept.data import labelled_scans, sources
from .kept.models import TITLES, choose_model, models
from .kept.results import classified, offer_csv

GALLERY = 50
FEWEST_FOR_A_SHARE = 20
PARTS = {
    Overlap.NEW: ("New people", "These people were not in the training data: a fair test."),
    Overlap.SAME_PERSON: (
        "People it has met",
        "It was trained on other slices of these people, so this score flatters it.",
    ),
    Overlap.SAME_SLICE: (
        "Training slices",
        "It was trained on these very slices: a training score, not a test. For a fair one, "
        "see Confusion matrices.",
    ),
    None: ("All scans", "These thetas do not record what they were trained on."),
}


def show(controls: Controls) -> None:
    scans = labelled_scans()
    toolbar = st.container(horizontal=True, vertical_alignment="bottom")
    with toolbar:
        chosen = choose_model(controls)
    model = models()[chosen]
    public = chosen in SHIPPED and sources()[:1] == ["public"]
    if scans and (results := classified("admri_evaluated", {chosen: model}, scans, public)):
        try:
            parts = evaluate(results[chosen])
        except InputError as error:
            show_error(error)
        else:
            with toolbar:
                part = _choose_part(controls, parts)
                offer_csv(results[chosen])
            _explore(controls, results, chosen, part)
        _show_refused(results[chosen])
    weights = st.expander("The hidden units' weights", key="admri_weights", on_change="rerun")
    if weights.open:
        with weights:
            _show_weights(model)


def _choose_part(controls: Controls, parts: list[ScoredScans]) -> ScoredScans:
    """Every kind of overlap is listed with its count."""
    named = {_link_name(part): part for part in parts}
    titles = {name: f"{PARTS[p.overlap][0]} ({len(p.numbers):,})" for name, p in named.items()}
    first = _link_name(main_part(parts))
    tip = "Scans that overlap with the model's training data are scored apart."
    return named[controls.choice("part", "Scans", titles, first, "segments", help=tip, wrap=True)]


def _link_name(part: ScoredScans) -> str:
    return "all" if part.overlap is None else part.overlap.name.lower()


def _show_refused(result: Classified) -> None:
    answered = result.answered.tolist()
    lines = [
        f"No. {number}, {name}: {result.scans.refusals[rows[0]]}"
        for number, (name, rows) in result.subjects.items()
        if not any(answered[row] for row in rows)
    ]
    show_reasons("scan", "refused, and not scored", lines, ":material/block:")


def _explore(
    controls: Controls, results: Mapping[str, Classified], chosen: str, part: ScoredScans
) -> None:
    result, classes = results[chosen], results[chosen].model.classes
    if not len(part.numbers):
        st.info("None of these scans is of that kind.", icon=":material/search_off:")
        return
    scores, gallery = st.columns([2, 3], gap="large")
    with scores:
        _show_score(result, part)
        table, shares = st.container(), controls.toggle("shares", "Row shares")
        with table:
            cell = confusion_table(
                part.confusion,
                classes,
                key="admri_evaluation",
                shares=shares,
                selectable=True,
                caption=f"{TITLES[chosen]}. {PARTS[part.overlap][0]}",
            )
        st.caption("Choose a cell to see its scans.")
    with gallery:
        positions = _choose_scans(controls, part, cell, classes)
        _show_gallery(result, part, positions)
    if len(positions):
        names = {n: f"{n}: {result.subjects[n].name}" for n in part.numbers[positions].tolist()}
        number = st.selectbox("Look closer at", names, format_func=names.__getitem__)
        show_card(result.subjects[number], results, chosen, "closer")


def _show_score(result: Classified, part: ScoredScans) -> None:
    count = len(part.numbers)
    if count < FEWEST_FOR_A_SHARE:
        score = f"{part.confusion.trace()} of {count}"
        remark = "So few scans say little about the model."
    else:
        score = f"{part.accuracy:.1%}"
        remark = f"Always giving the commonest class gets {part.baseline:.1%}."
    if any(result.scans.volumes):
        remark += " A volume counts as one scan."
    st.subheader(f"{score} right", anchor=False)
    st.caption(f"{PARTS[part.overlap][1]} {remark}")


def _choose_scans(
    controls: Controls, part: ScoredScans, cell: tuple[int, int] | None, classes: tuple[str, ...]
) -> NDArray[np.intp]:
    """Up to GALLERY random positions in the part."""
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.empty()
        mistakes = controls.toggle("mistakes", "Mistakes only", disabled=cell is not None)
        seed = abs(controls.value("shuffle", 0, int))
        again = {"shuffle": seed + 1}
        st.button("Shuffle", icon=":material/shuffle:", on_click=controls.assign, args=(again,))
    wanted, what = (part.labels != part.predicted) | (not mistakes), "scans"
    if cell:
        wanted = (part.labels == cell[0]) & (part.predicted == cell[1])
        what = prose(f"{classes[cell[0]]} scans called {classes[cell[1]]}")
    found = np.random.default_rng(seed).permutation(np.flatnonzero(wanted))
    title.markdown(f"**{min(len(found), GALLERY)} of {len(found):,} {what}**")
    return found[:GALLERY]


def _show_gallery(result: Classified, part: ScoredScans, positions: NDArray[np.intp]) -> None:
    classes = [prose(name) for name in result.model.classes]
    numbers = part.numbers[positions].tolist()
    captions = [
        f"No. {number}  \n{classes[label]}  \n"
        + (":material/check:" if label == predicted else ":material/close:")
        + (f" {classes[predicted]}" if label == predicted else f" **{classes[predicted]}**")
        for number, label, predicted in zip(
            numbers, part.labels[positions], part.predicted[positions], strict=True
        )
    ]
    if captions:
        st.caption("Under each scan: its number in the CSV and its label, then the prediction.")
        stacks = [result.subjects[number].rows for number in numbers]
        with st.container(height=390):
            middles = [rows[len(rows) // 2] for rows in stacks]
            st.image(list(result.scans.aligned[middles]), captions, width=110)


def _show_weights(model: Model) -> None:
    reads = "Brightness"
    if features_of(model).regions:
        reads = "The left half weighs fluid, and the right half grey matter. Tissue"
    st.caption(
        f"Each picture is one unit, the most influential first. {reads} under blue "
        "raises the unit's output; under orange, lowers it."
    )
    pictures = [weights_picture(weights) for weights in hidden_weights(model)]
    saving_images("The hidden units' weights", "weights").image(pictures, output_format="PNG")
