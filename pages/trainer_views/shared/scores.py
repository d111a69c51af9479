"""One set of rows' scores: the figures, the confusion matrix and the ROC curve."""

import numpy as np
import streamlit as st

from thetalab.core.scoring.scores import AnyScores, NumberScores, Scores
from thetalab.core.tables import Dataset
from thetalab.core.tables.training.parts import Part
from thetalab.core.wording import percent
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.palette import BLUE, GREY, ORANGE
from thetalab.labs.panels.plots import axis, line, marks, plot
from thetalab.pages.ui.confusion import confusion_table
from thetalab.pages.ui.live import show
from thetalab.pages.ui.text import plain

from .fairness import show_hint
from .numbers import show_number_scores
from .widgets import fitted

MOST_ROC_POINTS = 500
MOST_CLASSES_BESIDE = 4  # A larger matrix needs the whole width.
PARTS = {
    "test": (
        "Test",
        "The network never learnt from these rows. To keep this score honest, choose your "
        "settings by the validation cost, or under Compare.",
    ),
    "validation": ("Validation", "These rows are for choosing, so the test rows stay untouched."),
    "train": ("Training", "The network learnt from these rows, so this score flatters it."),
}


def show_scores(scores: AnyScores, dataset: Dataset, part: Part) -> None:
    if isinstance(scores, NumberScores):
        show_number_scores(scores, dataset.target, *PARTS[part])
    else:
        _show_class_scores(scores, dataset.classes, *PARTS[part])
    if part != "train":
        show_hint(dataset, scores.headline, len(scores.labels))


def _show_class_scores(scores: Scores, classes: tuple[str, ...], name: str, about: str) -> None:
    positive, rows = plain(classes[scores.positive]), len(scores.labels)
    beside = len(classes) <= MOST_CLASSES_BESIDE
    figures, *matrix, curve = st.columns([1, 1.3, 1.1] if beside else 2)
    with figures:
        st.metric(f"{name} accuracy", percent(scores.accuracy), help=about)
        with st.container(horizontal=True):
            found = f"The share of {positive} rows that it finds."
            st.metric("Sensitivity", percent(scores.sensitivity), help=found)
            cleared = "The share of the other rows that it clears."
            st.metric("Specificity", percent(scores.specificity), help=cleared)
        threshold = f", above {scores.threshold:g}" if scores.threshold != 0.5 else ""
        st.caption(
            f"{rows - len(scores.mistakes):,} of {rows:,} rows right.  \n"
            f"Positive means {positive}{threshold}."
        )
    with matrix[0] if beside else st.container():
        confusion_table(scores.confusion, classes, key="trainer:confusion", caption=f"{name} rows")
    if roc := roc_plot(scores, classes, f"{name} rows", fitted(14)):
        with curve:
            show(roc, key="trainer:roc")


def roc_plot(
    scores: Scores, classes: tuple[str, ...], rows: str, height: float = 0
) -> Panel | None:
    if np.isnan(scores.auc):
        return None
    curve = 100 * np.column_stack(scores.roc[:2])
    kept = np.unique(np.linspace(0, len(curve) - 1, MOST_ROC_POINTS).round().astype(int))
    chosen = 100 * np.array([[1 - scores.specificity, scores.sensitivity]])
    return plot(
        f"ROC curve, area {scores.auc:.3f}",
        axis("False alarms, %", -3, 103),
        axis("Found, %", -3, 103),
        [
            line(np.array([[0, 0], [100, 100]]), GREY, dashed=True),
            line(curve[kept], BLUE) | {"series": "Curve"},
            marks(chosen, colour=ORANGE) | {"series": "Threshold in use"},
        ],
        description=f"ROC curve with an area of {scores.auc:.3f}",
        height=height,
    ) | {"caption": f"{rows}: {classes[scores.positive][:40]}"}
