"""Edit one case's measurements, and watch the answer move."""

import math
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from thetalab.core.nn.arrays import Array
from thetalab.core.scoring.scores import AnyScores, NumberScores, decide
from thetalab.core.tables import Column, Run, predict_case
from thetalab.core.tables.preparing.preprocessing import Feature, TextFeature
from thetalab.core.tables.training.parts import Part
from thetalab.core.wording import amount
from thetalab.labs.panels import layout
from thetalab.pages.ui.live.corner import saving_as
from thetalab.pages.ui.text import plain, spoken

from .shared.trial import Trial
from .shared.widgets import MOST_ROWS

EDITABLE = 6
MOST_CLASSES = 6


def show(trial: Trial, scores: dict[Part, AnyScores], by_importance: list[str]) -> None:
    run, controls = trial.run, trial.opened.controls
    table = run.dataset.table
    features = {feature.name: feature for feature in run.features}
    settings = {name: f"column{number}" for number, name in enumerate(table.names, 1)}

    def undo() -> None:
        controls.assign(dict.fromkeys(settings.values()))

    cases = _cases(run, scores[run.tuning_part])
    rows = {int(table.row_numbers[row]): row for row in cases}
    labels = {number: f"Row {number}: {cases[row]}" for number, row in rows.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = controls.choice(
            "case", "Case", labels, next(iter(rows)), on_change=undo, width=280
        )
        if "case" not in controls.link.values:  # Edits belong to the case they were made on.
            undo()
        edited = [name for name in by_importance if settings[name] in controls.link.values]
        extra = st.multiselect(
            "More columns to edit",
            list(features),
            placeholder="The most important are shown",
            select_all=False,
        )
        st.button("Undo edits", icon=":material/undo:", on_click=undo, disabled=not edited)

    original = {name: _value(f, table.column(name), rows[number]) for name, f in features.items()}
    case, answer = dict(original), st.container()
    pin = partial(controls.assign, {"case": number})
    look: dict[str, Any] = {"on_change": pin, "label_visibility": "collapsed"}
    with st.grid(3, min_column_width=200, gap="medium"):
        for name in dict.fromkeys([*by_importance[:EDITABLE], *extra, *edited]):
            feature, value, setting = features[name], original[name], (settings[name], spoken(name))
            cell = st.container(gap="xxsmall")
            if controls.shows(*setting):
                cell.markdown(plain(name))
            with cell:
                if isinstance(feature, TextFeature):
                    levels = {level: level for level in (*feature.levels, str(value))}
                    case[name] = controls.choice(*setting, levels, str(value), **look)
                else:
                    low, high, step = _range(table.column(name), float(value))
                    case[name] = controls.slider(
                        *setting, low, high, float(value), step=step, format="%.5g", **look
                    )
    model = run.model(scores=scores)
    now, before = predict_case(model, case), predict_case(model, original)
    with answer:
        if model.classes:
            _show_probabilities(model.classes, now, before)
            if (threshold := trial.threshold()) != 0.5:
                (label,) = decide(now[None], run.dataset.positive, threshold)
                st.caption(f"At your threshold of {threshold:g}: {plain(model.classes[label])}.")
        else:
            change = "+" * bool(now[0] >= before[0]) + amount(now[0] - before[0])
            name = f"Predicted {plain(run.dataset.target)}"
            st.metric(name, amount(now[0]), change, "off", border=True)


def _cases(run: Run, scores: AnyScores) -> dict[int, str]:
    """Table rows with their true answers. The furthest off, or the least certain, come first."""
    if isinstance(scores, NumberScores):
        order = scores.mistakes[:MOST_ROWS]
        answers = list(map(amount, scores.labels[order]))
    else:
        order = np.argsort(scores.probabilities.max(axis=1), kind="stable")[:MOST_ROWS]
        answers = [run.dataset.classes[label] for label in scores.labels[order]]
    rows = run.dataset.rows[run.parts[run.tuning_part][order]].tolist()
    return dict(zip(rows, answers, strict=True))


def _value(feature: Feature, column: Column, row: int) -> float | str:
    if isinstance(feature, TextFeature):
        return column.texts(slice(row, row + 1))[0] or feature.levels[feature.fill]
    return feature.fill if np.isnan(column.values[row]) else float(column.values[row])


def _range(column: Column, value: float) -> tuple[float, float, float]:
    """Round ends that take in the whole column, and a round step."""
    known = column.values[~column.missing]
    low, high = float(known.min(initial=value)), float(known.max(initial=value))
    high = high if high > low else low + max(1, abs(low))
    step = max(10.0 ** math.floor(math.log10(high - low) - 2), float(column.is_whole))
    return min(low, math.floor(low / step) * step), max(high, math.ceil(high / step) * step), step


def _show_probabilities(classes: tuple[str, ...], now: Array, before: Array) -> None:
    shown = np.sort(np.argsort(-np.maximum(now, before))[:MOST_CLASSES])
    rows = [
        [classes[index], f"{now[index]:.1%}", f"{100 * (now[index] - before[index]):+.1f}"]
        for index in shown
    ]
    saved = layout.table("An edited case", ["Class", "Probability", "Change in points"], rows)
    with saving_as(saved, "trainer:case").grid(
        min(3, len(rows)), min_column_width=140, border=True
    ):
        for index, (name, probability, change) in zip(shown, rows, strict=True):
            with st.container(gap="xsmall"):
                st.metric(f"Probability of {plain(name)}", probability, f"{change} points", "off")
                st.progress(float(np.clip(now[index], 0, 1)))
