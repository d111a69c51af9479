"""The shipped models' held-out scores, under a leaky split and an honest one. Needs no data."""

from functools import partial
from typing import Any

import streamlit as st

from thetalab.core.scans.labels import CLASSES
from thetalab.core.scans.predicting.models import SHIPPED, age_finding, shipped_model
from thetalab.core.scans.training.scores import SPLITS, HeldOut, held_out_of, reliability
from thetalab.labs.panels.palette import BLUE, GREY
from thetalab.pages.ui.charts import show_figure
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.live import show as show_panels

from .drawing.held_out import figures_table, show_headline
from .kept.models import MODEL_HELP, TITLES

_WHY = {
    "classic": (
        "The 6,400 slices come from only 200 people, so when slices are held out at random, the "
        "network has already seen their near-identical neighbours and simply **recognises the "
        "person**. Hold out whole people and that shortcut is gone, which is what a real new "
        "patient would be like."
    ),
    "calibrated": (
        "The 6,400 slices come from only 200 people, and a large network scores well on held-out "
        "slices just by **recognising the person**. This one is kept too small to do that, so "
        "meeting someone before barely helps it, and its score holds up on new people."
    ),
}
_CAVEAT = "Only two people are in the moderate class, so nothing here validates it."
_NEVER_SAID = " Mild and moderate get a share of the probability, but never the largest."


def show(controls: Controls) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: TITLES[name] for name in SHIPPED}
        name = controls.choice("scored", "Model", titles, "classic", "segments", help=MODEL_HELP)
        cells = {"counts": "Counts", "shares": "Row shares"}
        tip = "Row shares show where each true class's slices went."
        shares = (
            controls.choice("cells", "Cells", cells, "counts", "segments", help=tip) == "shares"
        )
    held_out = held_out_of(shipped_model(name))
    for column, split in zip(st.columns(2, gap="large"), ("slice", "person"), strict=True):
        with column:
            counts = held_out[split].confusion
            show_headline(SPLITS[split], counts)
            confusion_table(
                counts,
                CLASSES,
                key=f"admri_{split}",
                shares=shares,
                caption=f"{TITLES[name]}. {SPLITS[split]}",
            )
    st.markdown(_WHY[name])
    st.markdown(age_finding(name))
    st.caption(_CAVEAT + (_NEVER_SAID if not held_out["person"].confusion[:, 2:].any() else ""))
    details = st.expander(
        "How far can it be trusted on new people?", key="admri_trust", on_change="rerun"
    )
    if details.open:
        with details:
            _show_trust(name, held_out["person"])


def _show_trust(name: str, held_out: HeldOut) -> None:
    figures, diagram = st.columns(2, gap="large")
    with figures:
        work = partial(figures_table, held_out, CLASSES)
        if scores := run_job("admri_figures", name, work, shared=True):
            show_panels(scores | {"caption": f"{TITLES[name]}. New people"}, "admri_figures")
        repeats = len(held_out.probabilities)
        st.caption(
            "Five folds by person"
            + (f", repeated {repeats} times; the matrix shows the first" if repeats > 1 else "")
            + ". Intervals come from resampling people. AUC is the chance that someone with "
            "dementia is ranked above someone without."
        )
    with diagram:
        _reliability_diagram(held_out)
        st.caption(
            "Do its probabilities mean what they say? On the dotted line, slices that are "
            "given 70% come from people with dementia 70% of the time."
        )


def _reliability_diagram(held_out: HeldOut) -> None:
    bins = reliability(held_out)
    ideal = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": {"color": GREY, "dash": "dot"}}
    found = {
        "x": bins.said,
        "y": bins.happened,
        "mode": "lines+markers",
        "line": {"color": BLUE},
        "marker": {"size": 4 + 30 * bins.shares**0.5},
        "hovertemplate": "Said %{x:.0%}, happened %{y:.0%}<extra></extra>",
    }
    share = {"range": [-0.05, 1.05], "tickformat": ".0%", "zeroline": False}
    layout: dict[str, Any] = {
        "xaxis": {"title": "Probability given to any dementia", **share},
        "yaxis": {"title": "Share that had it", **share},
    }
    columns = [
        (layout["xaxis"]["title"], bins.said),
        (layout["yaxis"]["title"], bins.happened),
        ("Share of all predictions", bins.shares),
    ]
    alt = "Reliability diagram"
    show_figure([ideal, found], layout, key="admri_reliability", alt=alt, columns=columns)
