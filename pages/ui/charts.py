"""Plotly charts for results. Titles and series names may be users' text."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import streamlit as st

from core.metrics import Roc

from .link import presenting
from .palette import BLUE, GREY, SERIES
from .text import chart_text

DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def show_figure(
    traces: Sequence[dict[str, Any]],
    layout: dict[str, Any],
    *,
    key: str,
    alt: str,
    height: int = 260,
) -> None:
    """Draw traces given as plain dicts. Pass any users' text through `chart_text` first."""
    from plotly.graph_objects import Figure

    scale = 1.35 if presenting() else 1
    font = {"size": round(13 * scale)}
    layout = {
        "template": {},
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": font},
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "font": font,
        "dragmode": False,  # On a phone, a drag should scroll the page.
        **layout,
    }
    for name in ("xaxis", "yaxis"):
        axis = layout.get(name, {})
        title = {"text": axis.get("title", ""), "font": font, "standoff": 6}
        layout[name] = {"automargin": True, "tickfont": font, **axis, "title": title}
    # Validating a figure takes longer than all the rest of a page's run.
    figure = Figure({"data": list(traces), "layout": layout}, _validate=False)
    config = {"displayModeBar": False}
    st.plotly_chart(figure, key=key, alt=alt, height=round(height * scale), config=config)


def line_chart(
    series: Mapping[str, tuple[Any, Any]],
    x_title: str,
    y_title: str,
    *,
    key: str,
    log_x: bool = False,
    log_y: bool = False,
    markers: bool = False,
    height: int = 260,
) -> None:
    """One line for each name: (x values, y values)."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers" if markers else "lines",
            "name": chart_text(name),
            "x": np.asarray(x),
            "y": np.asarray(y),
            "line": {"color": colour, "dash": dash},
        }
        for (name, (x, y)), colour, dash in zip(series.items(), cycle(SERIES), cycle(DASHES))
    ]
    layout = {
        "xaxis": {"title": chart_text(x_title), "type": "log" if log_x else "linear"},
        "yaxis": {"title": chart_text(y_title), "type": "log" if log_y else "linear"},
    }
    show_figure(traces, layout, key=key, alt=f"{y_title} against {x_title}", height=height)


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
        "hoverinfo": "skip",
    }
    ticks = {"tickvals": rows, "ticktext": [chart_text(name[:40]) for name in names]}
    layout = {
        "xaxis": {"title": chart_text(title)},
        "yaxis": {"autorange": "reversed", "showgrid": False, "zeroline": False, **ticks},
    }
    show_figure([bars], layout, key=key, alt=title, height=70 + 24 * len(names))


def roc_chart(
    curve: Roc, *, key: str, point: tuple[float, float] | None = None, height: int = 260
) -> None:
    """`point` marks one threshold's (false positive rate, true positive rate)."""
    kept = np.unique(np.linspace(0, len(curve.thresholds) - 1, 500).round().astype(int))
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "x+y"}
    traces: list[dict[str, Any]] = [
        {**line, "x": [0, 1], "y": [0, 1], "line": {"color": GREY, "dash": "dot", "width": 1}},
        {**line, "x": curve[0][kept], "y": curve[1][kept], "line": {"color": BLUE}},
    ]
    if point:
        marker = {"color": SERIES[1], "size": 11, "symbol": "diamond"}
        traces.append({**line, "mode": "markers", "x": point[:1], "y": point[1:], "marker": marker})
    share = {"range": [-0.03, 1.03], "tickformat": ".0%", "zeroline": False}
    layout = {
        "xaxis": {"title": "False alarms (1 − specificity)", **share},
        "yaxis": {"title": "Found (sensitivity)", **share},
    }
    show_figure(traces, layout, key=key, alt="ROC curve", height=height)
