"""Earlier runs, sweeps and cross-validation. Nothing here looks at the test rows."""

from functools import partial

import streamlit as st

from thetalab.core.nn.solvers import SOLVERS
from thetalab.core.scoring.scores import HEADLINES, headline_text
from thetalab.core.tables import Recipe, comparison
from thetalab.core.tables.comparison import CrossValidation, Summary
from thetalab.core.tables.training.recipe import estimated_seconds, suited_recipe
from thetalab.core.wording import amount, figure
from thetalab.labs.panels.palette import BLUE
from thetalab.pages.ui.charts import line_chart, show_figure
from thetalab.pages.ui.controls import Controls
from thetalab.pages.ui.state import state_of
from thetalab.pages.ui.text import plain, prose

from .shared.fairness import BY_ROW, show_hint
from .shared.live import show_player
from .shared.open_table import ColumnChoices
from .shared.recipe_controls import describe, restore
from .shared.state import PastRun, TrainerState, current_scores, long_job
from .shared.trial import Trial

MOST_CURVES = 6
KINDS = {
    "runs": "Your runs",
    "rates": "Sweep learning rate",
    "depths": "Sweep depth",
    "folds": "Cross-validate",
}
BASELINES = {"classes": "logistic regression", "number": "linear regression"}
SWEEPS = {"rates": comparison.learning_rate_sweep, "depths": comparison.depth_sweep}


def show(trial: Trial) -> None:
    if not trial.has_ended:
        show_player(trial)
    current_scores(trial)  # This adds a run that has just ended to the list.
    kind = trial.controls.choice(
        "compare", "Comparison", KINDS, "runs", "pills", label_visibility="collapsed", wrap=True
    )
    if kind == "runs":
        _show_history(trial)
    elif kind == "folds":
        _show_cross_validation(trial)
    else:
        _show_sweep(trial, kind)


def _show_history(trial: Trial) -> None:
    entries = {
        f"Run {number}": run
        for number, run in reversed(state_of(TrainerState).past_runs.items())
        if (run.choices.upload, run.choices.target) == (trial.choices.upload, trial.choices.target)
        and run.summary.task == trial.dataset.task
    }
    if len(entries) < 2:
        st.caption("Move a slider: each run that ends is added here, to compare or restore.")
    if entries:
        _show_entries(trial, entries)


def _show_sweep(trial: Trial, kind: str) -> None:
    recipes = SWEEPS[kind](trial.run.recipe)
    if kind == "rates" and trial.run.recipe.optimiser in SOLVERS:
        st.info("This optimiser chooses its own steps, so the learning rate has no effect.")
        return
    seconds = sum(estimated_seconds(recipe, trial.dataset) for recipe in recipes)
    work = partial(comparison.sweep, trial.dataset, recipes)
    if summaries := long_job(trial, "sweep", tuple(recipes), work, seconds):
        names = [
            f"Rate {recipe.learning_rate:g}" if kind == "rates" else f"Depth {len(recipe.layers)}"
            for recipe in recipes
        ]
        runs = (PastRun(trial.choices, summary) for summary in summaries)
        _show_entries(trial, dict(zip(names, runs, strict=True)))


def _show_entries(trial: Trial, entries: dict[str, PastRun]) -> None:
    chart = st.container()
    recipes = [summary.recipe for _, summary in entries.values()]
    suited = suited_recipe(len(trial.dataset), trial.dataset.task)
    restore_run = partial(_restore, trial.controls, trial.opened.controls, suited)
    curves = {}
    listing = st.container(gap="xsmall")
    for place, (name, (choices, summary)) in enumerate(entries.items()):
        with listing.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if st.checkbox(name, place < MOST_CURVES, width=120):
                curves[name] = summary
            changed = f", columns changed: {len(choices.flipped)}" if choices.flipped else ""
            if choices.group != trial.choices.group:
                changed += ", split by row" if choices.group == 0 else ", other groups"
            st.caption(describe(summary.recipe, recipes, suited) + changed, width="stretch")
            st.markdown(_result(summary, trial), width="content")
            st.button(
                "Restore",
                key=f"trainer:restore:{name}",
                type="tertiary",
                icon=":material/history:",
                disabled=(choices, summary.recipe) == trial.identity,
                on_click=partial(restore_run, choices, summary.recipe),
            )
    if note := _threshold_note(trial):
        st.caption(note)
    headlines = [_headline(run.summary, trial) or 0 for run in entries.values()]
    show_hint(trial.dataset, max(headlines), len(trial.run.parts.get("validation", ())))
    with chart:
        training, validation = st.columns(2)
        with training:
            _cost_chart(curves, "Training cost", 1)
        with validation:
            _cost_chart(curves, "Validation cost", 2)


def _cost_chart(curves: dict[str, Summary], title: str, field: int) -> None:
    series = {
        name: ([p.epoch for p in summary.history], [p[field] for p in summary.history])
        for name, summary in curves.items()
    }
    line_chart(series, "Epoch", title, key=f"trainer:{title}", log_y=True, height=280)


def _headline(summary: Summary, trial: Trial) -> float | None:
    return summary.headline(trial.dataset.positive, trial.threshold())


def _result(summary: Summary, trial: Trial) -> str:
    if summary.outcome == "diverged":
        return ":material/warning: Diverged"
    headline, task = _headline(summary, trial), summary.task
    if headline is None:
        return "No validation rows"
    cost = figure(summary.kept.validation_cost or 0)
    return f"Validation cost **{cost}**, {HEADLINES[task]} **{headline_text(headline, task)}**"


def _threshold_note(trial: Trial) -> str:
    if (threshold := trial.threshold()) == 0.5:
        return ""
    positive = plain(trial.dataset.classes[trial.dataset.positive])
    return f"Accuracies are at your threshold from Cases: {positive} above {threshold:g}."


def _restore(
    page: Controls, table: Controls, suited: Recipe, choices: ColumnChoices, recipe: Recipe
) -> None:
    restore(page, recipe, suited)
    table.start_from({"flip": choices.flipped or None, "positive": choices.positive})
    table.assign({"task": choices.task, "group": choices.group})


def _show_cross_validation(trial: Trial) -> None:
    count = trial.controls.steps(
        "folds",
        "Folds",
        (3, 5, 10),
        5,
        width=240,
        help="The rows are dealt into parts. Each part scores a network trained on the rest.",
    )
    recipe = trial.run.recipe
    work = partial(comparison.against_baseline, trial.dataset, recipe, count)
    results = long_job(trial, "folds", (recipe, count), work, trial.seconds * count)
    if not results:
        return
    task, name = trial.dataset.task, HEADLINES[trial.dataset.task]
    ours, baseline = (result.at(trial.threshold()) for result in results)
    rival = BASELINES[task]
    named = {"Your network": ours, rival.capitalize(): baseline}
    is_grouped = trial.dataset.split_by != "rows"
    columns = st.columns(2 + is_grouped)
    for column, (title, result) in zip(columns, named.items(), strict=False):
        column.metric(title, headline_text(result.headline, task))
        low, high = (headline_text(end, task) for end in result.interval)
        error = f". RMSE {amount(result.rmse)}" if task == "number" else ""
        column.caption(f"95% interval {low} to {high}{error}")
    _interval_chart(named, task)
    if ours.warning:
        st.warning(ours.warning, icon=":material/warning:")
    else:
        st.markdown(_verdict(ours, baseline, rival, bool(recipe.layers)))
    st.caption(
        f"The {name} over {ours.rows:,} rows; the test rows take no part. Small dots are single "
        f"folds. The baseline is trained until it converges. {_threshold_note(trial)}"
    )
    show_hint(trial.dataset, ours.headline, ours.rows)
    if is_grouped:
        st.caption(prose(trial.dataset.grouping.finding) + " The intervals allow for that.")
        with columns[-1]:
            _show_folds_by_row(trial, count)


def _show_folds_by_row(trial: Trial, count: int) -> None:
    dataset, recipe = trial.dataset, trial.run.recipe
    work = partial(comparison.folds_by_row, dataset, recipe, count)
    if result := long_job(trial, "folds by row", (recipe, count), work, trial.seconds * count):
        score = headline_text(result.at(trial.threshold()).headline, dataset.task)
        st.metric("Your network, if split by row", score)
        st.caption(BY_ROW)


def _verdict(ours: CrossValidation, baseline: CrossValidation, rival: str, hidden: bool) -> str:
    if not hidden:
        return (
            f"With no hidden layer, your network is {rival} too. Any difference comes from its "
            "penalty, or from how far it was trained."
        )
    if ours.interval[0] > baseline.interval[1]:
        return f"Your network is clearly better than {rival}."
    if ours.interval[1] < baseline.interval[0]:
        return f"Your network is clearly worse than {rival}."
    return "The intervals overlap: neither is clearly better on this many rows."


def _interval_chart(results: dict[str, CrossValidation], task: str) -> None:
    traces = []
    for name, result in results.items():
        for x, mode, size in (
            (result.interval, "lines", 0),
            ([fold.headline for fold in result.folds], "markers", 6),
            ([result.headline], "markers", 15),
        ):
            points = {"type": "scatter", "mode": mode, "x": list(x), "y": [name] * len(x)}
            style = {"marker": {"color": BLUE, "size": size}, "line": {"color": BLUE}}
            traces.append(points | style | {"hoverinfo": "x"})
    title, ticks = ("R²", ".2f") if task == "number" else ("Accuracy", ".1%")
    layout = {"xaxis": {"title": title, "tickformat": ticks}, "yaxis": {"range": [1.5, -0.5]}}
    lows, highs = zip(*(result.interval for result in results.values()), strict=True)
    folds = zip(*(result.folds for result in results.values()), strict=True)
    columns = [
        ("Model", list(results)),
        (title, [result.headline for result in results.values()]),
        ("95% interval from", lows),
        ("95% interval to", highs),
        *((f"Fold {at}", [each.headline for each in fold]) for at, fold in enumerate(folds, 1)),
    ]
    alt = f"Cross-validated {HEADLINES[task]}: 95% intervals and single folds"
    show_figure(traces, layout, key="trainer:intervals", alt=alt, height=170, columns=columns)
