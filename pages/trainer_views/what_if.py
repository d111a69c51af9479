"""Edit one case's measurements, and watch the probabilities move."""

from functools import partial

import numpy as np
import streamlit as st

from core.nn.arrays import Array
from core.tables import Column, predict_case
from core.tables.encoding import Feature, TextFeature
from pages.ui.controls import Controls
from pages.ui.text import plain

from .rows import MOST_ROWS
from .state import remembered
from .trial import Trial

EDITABLE = 6
MOST_CLASSES = 6


def show(trial: Trial, by_importance: list[str]) -> None:
    run, controls = trial.run, trial.setup.source.controls
    dataset, table = run.dataset, run.dataset.table
    features = {feature.name: feature for feature in run.features}

    def undo() -> None:
        controls.assign({name: None for name in controls.link.values if name.startswith("column")})

    cases = _cases(trial)
    numbers = {int(table.row_numbers[row]): row for row in cases}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {number: f"Row {number}: {cases[row]}" for number, row in numbers.items()}
        row = numbers[
            controls.choice("case", "Case", labels, next(iter(labels)), on_change=undo, width=280)
        ]
        edited = [n for n in by_importance if _setting(trial, n) in controls.link.values]
        extra = st.multiselect(
            "More columns to edit", sorted(features), placeholder="The six most important are shown"
        )
        st.button("Undo edits", icon=":material/undo:", on_click=undo, disabled=not edited)

    original = {
        name: _value(feature, table.column(name), row) for name, feature in features.items()
    }
    case, answer = dict(original), st.container()
    with st.grid(3, min_column_width=200, gap="medium"):
        for name in dict.fromkeys([*by_importance[:EDITABLE], *extra, *edited]):
            edit = partial(_edit, controls, _setting(trial, name))
            case[name] = edit(features[name], table.column(name), original[name])
    model = remembered("model", trial.moment, run.model)
    with answer:
        _show_probabilities(
            dataset.classes, predict_case(model, case), predict_case(model, original)
        )


def _setting(trial: Trial, name: str) -> str:
    return f"column{1 + trial.run.dataset.table.names.index(name)}"


def _cases(trial: Trial) -> dict[int, str]:
    """Table rows with their true classes: the least certain first, since they move the most."""
    run, scores = trial.run, trial.scores(trial.run.tuning_part)
    order = np.argsort(scores.probabilities.max(axis=1), kind="stable")[:MOST_ROWS]
    rows = run.dataset.rows[run.parts[run.tuning_part][order]].tolist()
    return {
        row: run.dataset.classes[label]
        for row, label in zip(rows, scores.labels[order], strict=True)
    }


def _value(feature: Feature, column: Column, row: int) -> float | str:
    if isinstance(feature, TextFeature):
        return column.texts(slice(row, row + 1))[0] or feature.levels[feature.fill]
    return feature.fill if np.isnan(column.values[row]) else float(column.values[row])


def _edit(
    controls: Controls, setting: str, feature: Feature, column: Column, value: float | str
) -> float | str:
    label = plain(feature.name)
    if isinstance(feature, TextFeature):
        levels = {level: level for level in (*feature.levels, str(value))}
        return controls.choice(setting, label, levels, str(value))
    known = column.values[~column.missing]
    low, high = float(known.min(initial=value)), float(known.max(initial=value))
    high = high if high > low else low + max(1, abs(low))
    step = max(10 ** np.floor(np.log10(high - low) - 2), float(column.is_whole))
    low, high = (
        float(f"{edge * step:.10g}") for edge in (np.floor(low / step), np.ceil(high / step))
    )
    low, high = min(low, float(value)), max(high, float(value))
    return controls.slider(setting, label, low, high, float(value), step=float(step), format="%.5g")


def _show_probabilities(classes: tuple[str, ...], now: Array, before: Array) -> None:
    shown = np.sort(np.argsort(-np.maximum(now, before))[:MOST_CLASSES])
    with st.grid(min(3, len(shown)), min_column_width=140, border=True):
        for index in shown:
            with st.container(gap="xsmall"):
                change = 100 * (now[index] - before[index])
                st.metric(
                    f"Probability of {plain(classes[index])}",
                    f"{now[index]:.1%}",
                    f"{change:+.1f} points",
                    "off",
                )
                st.progress(float(np.clip(now[index], 0, 1)))
