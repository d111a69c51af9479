"""How a run shows itself: a line of text, or HTML for a notebook."""

from collections.abc import Iterable
from html import escape

import numpy as np

from thetalab.core.nn import Training
from thetalab.core.scoring.findings import Finding
from thetalab.core.scoring.scores import HEADLINES, AnyScores, NumberScores, headline_text
from thetalab.core.tables.preparing.dataset import Dataset
from thetalab.core.wording import amount, figure, quoted

from .parts import Part

_PART_NAMES = {"train": "Training", "validation": "Validation", "test": "Test"}
_NOTHING_HELD_OUT = (
    "There are too few rows to hold any out, so this is a training score. "
    "It does not show how the network does on new rows."
)
_BLUE, _ORANGE = "#2f7ed8", "#d9730d"  # Both are legible on light and on dark.
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 410, 24, 150


def describe(
    dataset: Dataset, training: Training, outcome: str, part: Part, scores: AnyScores
) -> str:
    score = f"{HEADLINES[dataset.task]} {headline_text(scores.headline, dataset.task)}"
    return f"<Run: {_title(dataset, training, outcome)}; {_PART_NAMES[part].lower()} {score}>"


def as_html(
    dataset: Dataset,
    training: Training,
    outcome: str,
    scores: dict[Part, AnyScores],
    by_rows: AnyScores | None,
    findings: list[Finding],
) -> str:
    """`by_rows` is the test score that a split by row gives."""
    named = {_PART_NAMES[part]: each for part, each in scores.items()}
    if by_rows:
        named["Test, if split by row (unfair)"] = by_rows
    if test := scores.get("test"):
        remarks = [dataset.grouping.finding, dataset.hint(test.headline, len(test.labels))]
    else:
        remarks = [_NOTHING_HELD_OUT]
    remarks += [*dataset.warnings[:3], *dataset.notes]
    remarks += [f"{name}: {evidence} {advice}" for name, evidence, advice in findings]
    return (
        # The two classes keep a notebook from reading dollar signs in users' text as maths.
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 44em">'
        f"<p><b>{escape(_title(dataset, training, outcome))}</b></p>"
        f"{_table(named)}{_curves(training)}"
        f"{''.join(f'<p>{escape(remark)}</p>' for remark in remarks if remark)}</div>"
    )


def _title(dataset: Dataset, training: Training, outcome: str) -> str:
    sizes = "-".join(map(str, training.network.sizes))
    state = "paused" if outcome == "running" else outcome
    epoch = training.history[-1].epoch
    return f"{sizes} network for {quoted(dataset.target)}, {state} at epoch {epoch:,}"


def _table(named: dict[str, AnyScores]) -> str:
    figures = {name: _figures(scores) for name, scores in named.items()}
    body = "".join(_row("td", [name, *row.values()]) for name, row in figures.items())
    head = _row("th", ["Part", *figures["Training"]])
    return f'<table style="color: inherit"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _figures(scores: AnyScores) -> dict[str, str]:
    rows = {"Rows": f"{len(scores.labels):,}"}
    if isinstance(scores, NumberScores):
        r2 = headline_text(scores.r2, "number")
        return rows | {"R²": r2, "RMSE": amount(scores.rmse), "MAE": amount(scores.mae)}
    accuracy = headline_text(scores.accuracy, "classes")
    return rows | {"Accuracy": accuracy, "Log loss": figure(scores.log_loss)}


def _row(tag: str, cells: Iterable[str]) -> str:
    style = 'style="text-align: right; padding: 0.2em 0.6em"'
    return f"<tr>{''.join(f'<{tag} {style}>{cell}</{tag}>' for cell in cells)}</tr>"


def _curves(training: Training) -> str:
    """The costs against the epoch, as SVG."""
    epochs, *costs = np.array(training.history, float).T
    if len(epochs) < 2:
        return ""
    highest = np.nanmax(costs) or 1
    across = _LEFT + (_RIGHT - _LEFT) * epochs / epochs[-1]
    shapes = [
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="currentColor"/>',
        _label(_LEFT - 6, _TOP + 8, figure(highest)),
        _label(_LEFT - 6, _BOTTOM, "0"),
        _label(_RIGHT, _BOTTOM + 16, f"epoch {epochs[-1]:,.0f}"),
    ]
    styles = [("Training cost", _BLUE, 290), ("Validation cost", _ORANGE, _RIGHT)]
    for curve, (name, colour, place) in zip(costs, styles, strict=True):
        if not np.isnan(curve).all():
            down = _BOTTOM - (_BOTTOM - _TOP) * curve / highest
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across, down, strict=True))
            line = f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
            shapes += [line, _label(place, 14, name, colour)]
    return (
        '<svg viewBox="0 0 420 172" width="420" style="max-width: 100%; margin-top: 0.8em" '
        f'role="img" aria-label="The cost at each epoch">{"".join(shapes)}</svg>'
    )


def _label(x: int, y: int, text: str, colour: str = "currentColor") -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}" font-size="12" text-anchor="end">{text}</text>'
