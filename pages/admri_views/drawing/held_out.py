"""Drawing held-out scores, for the scores, leakage and train views."""

import math
from collections.abc import Generator

import streamlit as st

from thetalab.core.jobs import Step
from thetalab.core.nn.arrays import Array
from thetalab.core.scans.training.scores import HeldOut, ScanScores, baseline, intervals, score
from thetalab.labs.panels.layout import Panel, table

_MEASURES = (
    ("Slices right", ".1%"),
    ("Log loss (lower is better)", ".3f"),
    ("AUC for any dementia, by person", ".3f"),
)


def show_headline(title: str, counts: Array) -> None:
    total = counts.sum()
    st.subheader(f"{title}: {counts.trace() / total:.0%} right", anchor=False)
    st.caption(
        f"{total:,} held-out slices. Always answering the commonest class "
        f"gets {counts.sum(axis=1).max() / total:.0%}."
    )


def figures_table(held_out: HeldOut, classes: tuple[str, ...]) -> Generator[Step, None, Panel]:
    """The scores, their intervals and what guessing gets."""
    unknown = ScanScores(math.nan, math.nan, math.nan)
    columns = (
        score(held_out, classes),
        *((yield from intervals(held_out, classes)) or (unknown, unknown)),
    )
    rows = []
    for (title, style), value, low, high, guess in zip(
        _MEASURES, *columns, baseline(held_out), strict=True
    ):
        if not math.isnan(value):
            ends = "unknown" if math.isnan(low) else f"{low:{style}} to {high:{style}}"
            rows.append([title, f"{value:{style}}", ends, f"{guess:{style}}"])
    return table("Held-out scores", ["Measure", "Score", "95% interval", "Guessing"], rows)
