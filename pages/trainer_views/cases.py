"""Which rows it gets wrong, which columns it leans on, and what if one row were different."""

import streamlit as st

from thetalab.core.nn.arrays import Array
from thetalab.core.scoring.scores import AnyScores, NumberScores, Scores
from thetalab.core.tables.comparison import permutation_importance
from thetalab.core.wording import amount
from thetalab.pages.ui.charts import bar_chart
from thetalab.pages.ui.jobs import run_job
from thetalab.pages.ui.text import plain

from . import what_if
from .shared.fairness import show_divergence
from .shared.live import show_player, show_waiting
from .shared.scores import show_scores
from .shared.state import current_scores
from .shared.trial import Trial
from .shared.widgets import MOST_ROWS, NamedCells, cells_of, show_rows

KINDS = {
    "mistakes": "Threshold and mistakes",
    "importance": "Important columns",
    "edit": "Edit a case",
}
MOST_BARS = 15


def show(trial: Trial) -> None:
    if not trial.has_ended:
        show_player(trial)
    if not (all_scores := current_scores(trial)):
        show_waiting(trial)
        return
    with st.container():
        show_divergence(trial.run)
    scores = all_scores[trial.run.tuning_part]
    kinds = KINDS | ({"mistakes": "Largest errors"} if trial.run.number else {})
    kind = trial.controls.choice(
        "cases", "Question", kinds, "mistakes", "pills", label_visibility="collapsed", wrap=True
    )
    if trial.run.tuning_part == "train":
        st.caption("The classic split has no validation rows, so these are training rows.")
    if kind == "mistakes":
        _show_mistakes(trial, scores)
        return
    rises = run_job(
        "trainer:importance",
        trial.moment,
        lambda: permutation_importance(trial.run),
        shared=trial.may_share,
    )
    if rises and kind == "importance":
        _show_importance(rises, trial.run.tuning_part, "RMSE" if trial.run.number else "cost")
    elif rises:
        what_if.show(trial, all_scores, list(rises))


def _show_mistakes(trial: Trial, scores: AnyScores) -> None:
    dataset, part = trial.run.dataset, trial.run.tuning_part
    if isinstance(scores, Scores):
        about = (
            f"A row is called {plain(dataset.classes[dataset.positive])} above this probability. "
            "Lower it to miss fewer, at the price of more false alarms."
        )
        scores = scores.at(trial.threshold(drawn=True, help=about))
    show_scores(scores, dataset, part)
    count, wrong = len(scores.mistakes), scores.mistakes[:MOST_ROWS]
    if not count:
        st.markdown("It gets all of these rows right.")
        return
    cut = f"; the first {MOST_ROWS} are shown" if count > MOST_ROWS else ""
    if isinstance(scores, NumberScores):
        st.markdown(f"**Errors in {count:,} rows**, the largest first{cut}")
        alt, answers = "Errors", _number_answers(scores, wrong)
    else:
        st.markdown(f"**Misclassified rows: {count:,}**, the most confident first{cut}")
        alt, answers = "Misclassified rows", _class_answers(scores, wrong, dataset.classes)
    rows = dataset.rows[trial.run.parts[part][wrong]]
    numbers = ("File row", dataset.table.row_numbers[rows].tolist())
    show_rows([numbers, *answers, *cells_of(dataset.features, rows)], alt)


def _class_answers(scores: Scores, wrong: Array, classes: tuple[str, ...]) -> list[NamedCells]:
    predicted = scores.predicted[wrong]
    return [
        ("True class", [classes[label] for label in scores.labels[wrong]]),
        ("Predicted", [classes[label] for label in predicted]),
        ("Its probability", [f"{p:.1%}" for p in scores.probabilities[wrong, predicted]]),
    ]


def _number_answers(scores: NumberScores, wrong: Array) -> list[NamedCells]:
    columns = {"True": scores.labels, "Predicted": scores.predicted, "Residual": scores.residuals}
    return [(name, list(map(amount, values[wrong]))) for name, values in columns.items()]


def _show_importance(rises: dict[str, float], part: str, error: str) -> None:
    st.markdown("Shuffle one column, and see how much worse the network does without it.")
    names = list(rises)[:MOST_BARS]
    title = f"Rise in {'training' if part == 'train' else part} {error}"
    bar_chart(
        names, [rises[name] for name in names], title, key="trainer:rises", number_format=".3f"
    )
    st.caption(
        f"The top {len(names)} of {len(rises):,} columns. Columns that say the same thing cover "
        "for each other, so each of them can look unimportant."
    )
