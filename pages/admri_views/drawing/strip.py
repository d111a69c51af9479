"""A strip of dots by class: where a scan falls among the people that a model was tested on."""

from collections.abc import Mapping
from html import escape
from itertools import cycle

import numpy as np

from thetalab.core.nn.arrays import Array
from thetalab.core.scans.predicting.standing import Standing
from thetalab.labs.panels.layout import Panel
from thetalab.labs.panels.palette import GREY, SERIES
from thetalab.labs.panels.plots import axis, line, marks, plot
from thetalab.pages.ui.live.corner import saving_as

MOST_DOTS = 200  # in a row
_HEIGHTS = (34, 6, 48, 20, 62)  # Neighbours take turns at these, so that none hides another.
_STYLE = (
    "<style>.strip{display:grid;grid-template-columns:auto 1fr auto;column-gap:.8rem;"
    "align-items:center;margin-right:1.8rem;font-size:.9rem}"
    ".strip>div{position:relative;height:1.45rem}"
    ".strip>span{max-width:9rem;overflow-wrap:anywhere}"
    ".strip i{position:absolute;width:.45rem;height:.45rem;margin-left:-.22rem;"
    "border-radius:50%;background:var(--dot);opacity:.75}"
    ".strip hr{position:absolute;inset-block:0;margin:0;height:100%;border:0;"
    "border-left:2px solid;color:inherit}"
    ".strip small{position:absolute;transform:translateX(-50%);white-space:nowrap;"
    "font-size:.85rem}</style>"
)
_RULE = f"border-top:1px solid {GREY}55"
_TESTED = {
    "person": "from a network that had not met them",
    "group": "held out with its look-alikes",
    "slice": "from slices held out at random, which flatters the network",
}


def show_strip(standing: Standing, key: str, placed: bool = True) -> None:
    """A line marks the scan that is `placed`, with counts. Without one, each class's median."""
    cohort, own = standing.cohort, standing.own
    rows = [_row("", _labels({f"{own:.0%}": own}), "Higher than")] if placed else []
    classes = enumerate(standing.by_class.items())
    for (label, (name, (lower, total))), colour in zip(classes, cycle(SERIES)):
        if total:
            values = standing.others[cohort.labels == label]
            rule = f'<hr style="left:{own if placed else np.median(values):.1%}">'
            count = f"{lower:,} of {total:,}" if placed else f"{total:,}"
            rows.append(_row(name, _dots(values) + rule, count, f"--dot:{colour};{_RULE}"))
    rows.append(_row("", _labels({"0%": 0, "50%": 0.5, "100%": 1}), "", f"color:{GREY};{_RULE}"))
    strip = f'{_STYLE}<div class="strip">{"".join(rows)}</div>'
    saving_as(_as_plot(standing, placed), f"{key}:strip").html(strip)


def _as_plot(standing: Standing, placed: bool) -> Panel:
    """For saving. The classes run from the top down, as in the legend."""
    names, layers = list(standing.by_class), []
    for label, (name, colour) in enumerate(zip(names, cycle(SERIES))):
        values = _picked(standing.others[standing.cohort.labels == label])
        heights = len(names) - label + np.resize(_HEIGHTS, len(values)) / 100 - 0.34
        layers.append(
            marks(np.column_stack([100 * values, heights]), colour=colour, name=name, size=0.2)
        )
    measure = f"Probability of {standing.measure}, %"
    dots = [(layer["name"], x) for layer in layers for x, _ in layer["points"]]
    if placed:
        ends = np.array([[100 * standing.own, 0], [100 * standing.own, len(names) + 1]])
        layers.append(line(ends, name="This scan"))
        dots.append(("This scan", 100 * standing.own))
    up = axis("Class", 0.4, len(names) + 0.6, [])
    title = f"Held-out {standing.cohort.members}, by class"
    columns = [("Class", [name for name, _ in dots]), (measure, np.array([x for _, x in dots]))]
    return plot(title, axis(measure, -2, 102), up, layers, description="") | {"columns": columns}


def about_the_dots(standing: Standing) -> str:
    cohort = standing.cohort
    member = "person" if cohort.members == "people" else "scan"
    text = f"Each dot is a {member}'s probability of {standing.measure}, {_TESTED[cohort.split]}."
    crowded = np.bincount(cohort.labels).max() > MOST_DOTS
    return f"{text} A row shows at most {MOST_DOTS}, evenly picked." if crowded else text


def _row(name: str, drawing: str, count: str, style: str = "") -> str:
    middle = f'<div style="{style}">{drawing}</div>'
    return f'<span>{escape(name)}</span>{middle}<span style="text-align:right">{count}</span>'


def _labels(places: Mapping[str, float]) -> str:
    return "".join(f'<small style="left:{at:.1%}">{text}</small>' for text, at in places.items())


def _picked(values: Array) -> Array:
    places = np.linspace(0, len(values) - 1, min(len(values), MOST_DOTS)).round().astype(int)
    return np.sort(values)[places]


def _dots(values: Array) -> str:
    dots = zip(_picked(values), cycle(_HEIGHTS))
    return "".join(f'<i style="left:{value:.1%};top:{top}%"></i>' for value, top in dots)
