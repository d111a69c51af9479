"""A small plot of each column against the target, a few at a time."""

import html
import math
from typing import Any

import numpy as np
import streamlit as st

from thetalab.core.tables import Column, Dataset, overview
from thetalab.labs.panels.palette import BLUE, SERIES
from thetalab.pages.ui.charts import show_figure
from thetalab.pages.ui.text import chart_text, plain, prose

_ACROSS = 3
_AT_A_TIME = 6
_HEIGHT = 150


def show(dataset: Dataset, upload: int) -> None:
    left_out = [c for c in dataset.table.columns if c.name in dataset.left_out and c.distinct]
    columns = [*dataset.features, *left_out]
    pages = math.ceil(len(columns) / _AT_A_TIME)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if dataset.classes:
            classes, names = overview.shown_classes(dataset, len(SERIES))
            _show_legend(names)
        else:
            sampled = f", for {overview.MOST_POINTS} rows" * (len(dataset) > overview.MOST_POINTS)
            st.markdown(f"{plain(dataset.target)} against each column{sampled}:")
        page = st.pagination(pages, key=f"trainer:plots:{upload}:{pages}") if pages > 1 else 1
    for place, column in enumerate(columns[(page - 1) * _AT_A_TIME : page * _AT_A_TIME]):
        if place % _ACROSS == 0:
            cells = st.columns(_ACROSS)
        with cells[place % _ACROSS], st.container(gap=None):
            _show_heading(column, column.name in dataset.left_out)
            if dataset.classes:
                plot = overview.class_bars(column, dataset.rows, classes)
                traces, measure = _bars(plot, names), "Rows"
                heights = [(f"Rows of {name}", y) for name, y in zip(names, plot.y, strict=False)]
            else:
                plot = overview.target_points(column, dataset.rows, dataset.labels)
                traces, measure = _points(plot), dataset.target
                heights = [(measure, plot.y)]
            values = [plot.names[round(x)] for x in plot.x] if plot.names else plot.x
            layout = _layout(plot)
            labelled = {
                "xaxis": layout["xaxis"] | {"title": chart_text(column.name[:60])},
                "yaxis": {"title": chart_text(measure[:40])},
                "showlegend": bool(dataset.classes),
            }
            show_figure(
                traces,
                layout,
                key=f"trainer:plot:{place}",
                alt=f"{dataset.target[:60]} against {column.name[:60]}",
                height=_HEIGHT,
                columns=[(column.name, values), *heights],
                saved_layout=labelled,
            )


def _show_legend(names: list[str]) -> None:
    keys = (
        f'<span style="color: {colour}">■</span>&nbsp;{html.escape(name[:40])}'
        for name, colour in zip(names, SERIES, strict=False)
    )
    st.html("Rows by value and class: " + " &ensp;".join(keys), width="content")


def _show_heading(column: Column, is_left_out: bool) -> None:
    gaps = np.count_nonzero(column.missing)
    facts = [overview.kind_of(column), f"{gaps:,} missing" if gaps else "no gaps"]
    facts += ["left out"] * is_left_out
    st.markdown(f"{plain(column.name[:60])}  \n:small[{prose(', '.join(facts))}]")


def _bars(plot: overview.ColumnPlot, names: list[str]) -> list[dict[str, Any]]:
    return [
        {"type": "bar", "name": chart_text(name), "x": plot.x, "y": counts}
        | {"marker": {"color": colour}, "hoverinfo": "y+name"}
        for name, counts, colour in zip(names, plot.y, SERIES, strict=False)
    ]


def _points(plot: overview.ColumnPlot) -> list[dict[str, Any]]:
    dots = {"type": "scatter", "mode": "markers", "hoverinfo": "y" if plot.names else "x+y"}
    return [dots | {"x": plot.x, "y": plot.y, "marker": {"color": BLUE, "size": 4, "opacity": 0.6}}]


def _layout(plot: overview.ColumnPlot) -> dict[str, Any]:
    across: dict[str, Any] = {"type": "linear", "zeroline": False}
    if plot.names:
        ticks = [chart_text(name if len(name) <= 10 else name[:9] + "…") for name in plot.names]
        across |= {"tickvals": list(range(len(ticks))), "ticktext": ticks}
    return {"barmode": "stack", "bargap": 0.1, "showlegend": False, "xaxis": across}
