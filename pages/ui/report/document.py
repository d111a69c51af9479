"""What a report holds, and the button that downloads it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from thetalab.core.nn import Training
from thetalab.core.scoring.findings import Finding
from thetalab.core.scoring.intervals import Estimate
from thetalab.labs.panels.layout import Panel, table

from .figures import lay_out

Block = str | Panel | None  # A paragraph; a plot, table, matrix, `facts` or a row of them; nothing.

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Report(NamedTuple):
    """All text is plain, and may be the user's."""

    title: str
    summary: str
    warnings: Sequence[str]
    sections: Mapping[str, Sequence[Block]]


def facts(values: Mapping[str, object]) -> Panel:
    """Names beside their values. One whose value is None or empty is left out."""
    shown = {name: value for name, value in values.items() if value not in (None, "")}
    return {"kind": "facts", "values": shown}


def scores_table(
    title: str, estimates: Iterable[tuple[str, Estimate, Callable[[float], str]]]
) -> Panel:
    """Each score comes with its name, and the function that the page writes it with."""
    rows = [
        [name, write(each.value), " to ".join(map(write, each.interval or ())) or "unknown"]
        for name, each, write in estimates
    ]
    return table(title, ["Measure", "Score", "95% interval"], rows)


def run_warnings(training: Training, findings: Iterable[Finding]) -> list[str]:
    epoch, epochs = training.history[-1].epoch, training.recipe.epochs
    paused = [f"The run was paused at epoch {epoch:,} of {epochs:,}."]
    found = [f"{name}. {evidence} {advice}" for name, evidence, advice in findings]
    return paused * (training.outcome == "running") + found


def as_html(report: Report) -> str:
    made = f"Theta Lab {version('thetalab')} on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC"
    template = _TEMPLATES.get_template("report.html")
    return template.render(report=report, made=made, lay_out=lay_out)


def report_button(make: Callable[[], Report], subject: str) -> None:
    """`make` runs on the click, outside any script. `subject` begins the file's name."""
    words = re.findall(r"[^\W_]+", subject[:60].lower())
    st.download_button(
        "Report",
        lambda: as_html(make()).encode(),
        "-".join([*words, "report.html"]),
        "text/html",
        help="One page with the data, settings, figures, scores and warnings, to read or print.",
        icon=":material/description:",
        on_click="ignore",
    )
