"""Plotly charts for results. Titles and series names may be users' text."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import streamlit as st
from plotly.io.json import to_json_plotly

from thetalab.labs.panels.palette import BLUE, SERIES

from .live.corner import saving
from .state import ShellState, state_of
from .text import chart_text

DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def show_figure(
    traces: Sequence[dict[str, Any]],
    layout: dict[str, Any],
    *,
    key: str,
    alt: str,
    height: int = 260,
    columns: Sequence[tuple[str, Any]] | None = None,
    saved_layout: Mapping[str, Any] = {},
) -> None:
    """Draw traces given as plain dicts. Pass any users' text in them through `chart_text` first.

    The saved image has the plain text `alt` as its title, and `saved_layout` can add what the page
    says round the chart. The CSV has `columns`, as plain names and values, or else the traces.
    """
    scale = 1.35 if state_of(ShellState).presenting else 1
    saved = _layout(traces, layout | dict(saved_layout), 14)
    content = to_json_plotly({"layout": saved, "columns": columns})
    corner = {"kind": "chart", "title": alt, "content": content, "height": round(1.4 * height) + 50}
    with saving(corner, key):
        figure = {"data": list(traces), "layout": _layout(traces, layout, round(13 * scale))}
        config = {"displayModeBar": False}
        st.plotly_chart(figure, key=key, alt=alt, height=round(height * scale), config=config)


def _layout(traces: Sequence[dict[str, Any]], layout: dict[str, Any], size: int) -> dict[str, Any]:
    font = {"size": size}
    layout = {
        "template": {},
        "margin": {"l": 0, "r": 26, "t": 8, "b": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": font},
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "font": font,
        "dragmode": False,  # On a phone, a drag should scroll the page.
        **layout,
    }
    for name in ("xaxis", "yaxis"):
        axis = layout.get(name, {})
        title = {"text": axis.get("title", ""), "font": font, "standoff": 10}
        ticks = {"automargin": True, "tickfont": font}
        if axis.get("type") == "log":  # Otherwise every digit gets a tick, labelled by itself.
            ticks |= {"minorloglabels": "complete", "nticks": 3}
        layout[name] = {**ticks, **axis, "title": title}
    return layout


def line_chart(
    series: Mapping[str, tuple[Any, Any]],
    x_title: str,
    y_title: str,
    *,
    key: str,
    log_y: bool = False,
    height: int = 260,
) -> None:
    """One line for each name: (x values, y values)."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": chart_text(name),
            "x": np.asarray(x),
            "y": np.asarray(y),
            "line": {"color": colour, "dash": dash},
        }
        for (name, (x, y)), colour, dash in zip(series.items(), cycle(SERIES), cycle(DASHES))
    ]
    layout = {
        "xaxis": {"title": chart_text(x_title), "type": "linear"},
        "yaxis": {"title": chart_text(y_title), "type": "log" if log_y else "linear"},
    }
    alt, legend = f"{y_title} against {x_title.lower()}", {"showlegend": True}
    show_figure(traces, layout, key=key, alt=alt, height=height, saved_layout=legend)


def bar_chart(
    names: Sequence[str], values: Any, title: str, *, key: str, number_format: str = ".3g"
) -> None:
    """Horizontal bars, from the top down."""
    rows = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": np.asarray(values),
        "y": rows,
        "marker": {"color": BLUE},
        "texttemplate": f"%{{x:{number_format}}}",
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    low, high = np.min(values, initial=0), np.max(values, initial=0)
    room = 0.3 * (high - low) or 1  # For the number at a bar's end.
    ticks = {"tickvals": rows, "ticktext": [chart_text(name[:40]) for name in names]}
    layout = {
        "xaxis": {"title": chart_text(title), "range": [low - room * (low < 0), high + room]},
        "yaxis": {"autorange": "reversed", "showgrid": False, "zeroline": False, **ticks},
    }
    columns = [("Name", list(names)), (title, values)]
    show_figure([bars], layout, key=key, alt=title, height=70 + 24 * len(names), columns=columns)
